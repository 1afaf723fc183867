use crate::aws::network::{Blockage, BlockageKind, Blockages, Purpose, Via};
use crate::check::{Check, Deployment, Finding, Repeats};

pub fn define() -> Check {
    Check::new("net-no-internal-route", include_str!("README.md"), run)
        .needs_whole_root()
        .repeats(Repeats::Pasted)
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    let config = deployment.config;
    for blockage in Blockages::of(config).of_kind(BlockageKind::BetweenHosts) {
        let question = &blockage.question;
        let address = if question.via == Via::Public {
            "public"
        } else {
            "private"
        };
        let whose = if question.from == question.to {
            "its own".to_owned()
        } else {
            format!("the {}'s", Blockage::noun(config, question.to))
        };
        let outcome = match blockage.connection.purpose {
            Purpose::Command => "this command will time out".to_owned(),
            _ => format!(
                "the {} will time out",
                Blockage::noun(config, question.from)
            ),
        };
        findings.push(blockage.finding(
            config,
            &outcome,
            &format!("connects to {whose} {address} address on {}", question.port),
        ));
    }
}
