use crate::aws::network::{Blockage, BlockageKind, Blockages};
use crate::check::{Check, Deployment, Finding, Repeats};

pub fn define() -> Check {
    Check::new(
        "net-public-host-unreachable",
        include_str!("README.md"),
        run,
    )
    .needs_whole_root()
    .never_proven()
    .repeats(Repeats::Pasted)
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    for blockage in Blockages::of(deployment.config).of_kind(BlockageKind::PublicAccess) {
        let outcome = format!(
            "the internet cannot reach this {}",
            Blockage::noun(deployment.config, blockage.question.to)
        );
        // That the host is meant to be public is never sure.
        findings.push(
            blockage
                .finding(deployment.config, &outcome, "is to be public")
                .assumed(),
        );
    }
}
