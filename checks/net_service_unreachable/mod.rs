use crate::aws::network::{Blockage, BlockageKind, Blockages, End, Purpose};
use crate::check::{Check, Deployment, Finding, Repeats};

pub fn define() -> Check {
    Check::new("net-service-unreachable", include_str!("README.md"), run)
        .needs_whole_root()
        .repeats(Repeats::Pasted)
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    let config = deployment.config;
    let blockages = Blockages::of(config);
    for blockage in blockages.of_kind(BlockageKind::Service) {
        let question = &blockage.question;
        let (service, port) = (Blockage::noun(config, question.to), question.port);
        let listens = format!("the {service} listens on {port}");
        let connects = format!("connects to the {service} on {port}");
        findings.push(match (blockage.connection.purpose, question.from) {
            (Purpose::ServicePort | Purpose::Neighbours, _) => with_client(
                blockage.finding(
                    config,
                    &format!("nothing can connect to this {service}"),
                    &listens,
                ),
                blockage,
                &blockages,
            ),
            (Purpose::Servers, _) => blockage.finding(
                config,
                "the file system's servers cannot reach each other",
                &listens,
            ),
            (_, End::Host(_)) => blockage.finding(
                config,
                &format!(
                    "the {} cannot reach the {service}",
                    Blockage::noun(config, question.from)
                ),
                &connects,
            ),
            _ => blockage
                .finding(
                    config,
                    &format!("a function outside the VPC cannot reach the {service}"),
                    &connects,
                )
                .help(format!(
                    "give the function a vpc_config, with a group that the {service} admits"
                )),
        });
    }
}

/// Shows a client that the closed service will disappoint.
fn with_client(finding: Finding, closed: &Blockage, blockages: &Blockages) -> Finding {
    let is_client = |other: &&Blockage| {
        other.question.to == closed.question.to
            && matches!(
                other.connection.purpose,
                Purpose::Command | Purpose::Setting
            )
    };
    match blockages.all().find(is_client) {
        Some(client) => finding.related(client.connection.span(), "this client will time out"),
        None => finding,
    }
}
