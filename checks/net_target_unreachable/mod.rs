use crate::aws::network::{BlockageKind, Blockages, Certainty, Purpose};
use crate::check::{Check, Deployment, Finding, Repeats};

pub fn define() -> Check {
    Check::new("net-target-unreachable", include_str!("README.md"), run)
        .needs_whole_root()
        .repeats(Repeats::Pasted)
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    for blockage in Blockages::of(deployment.config).of_kind(BlockageKind::Target) {
        let port = blockage.question.port;
        let (outcome, label) = match blockage.connection.purpose {
            Purpose::HealthCheck => (
                "health checks of this target will time out",
                format!("is probed on {port}"),
            ),
            Purpose::PreservedClient => (
                "requests to this target will time out",
                format!("sees each client's own address on {port}"),
            ),
            _ => (
                "the load balancer cannot reach this target",
                format!("is sent traffic on {port}"),
            ),
        };
        let finding = blockage.finding(deployment.config, outcome, &label);
        let may_have_more_rules = matches!(blockage.certainty, Certainty::Unless(_));
        findings.push(finding.unless_in_service_if(may_have_more_rules));
    }
}
