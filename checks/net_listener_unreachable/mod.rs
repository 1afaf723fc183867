use crate::aws::network::{BlockageKind, Blockages};
use crate::check::{Check, Deployment, Finding, Repeats};

pub fn define() -> Check {
    Check::new("net-listener-unreachable", include_str!("README.md"), run)
        .needs_whole_root()
        .repeats(Repeats::Pasted)
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    for blockage in Blockages::of(deployment.config).of_kind(BlockageKind::Listener) {
        let label = format!("listens on {}", blockage.question.port);
        let outcome = "no client can reach this listener";
        let finding = blockage.finding(deployment.config, outcome, &label);
        findings.push(finding.unless_in_service());
    }
}
