use crate::aws::network::{Blockage, BlockageKind, Blockages, Gate, Network, Purpose, Question};
use crate::check::{Check, Deployment, Finding, Repeats};
use crate::eval::Configuration;
use crate::source::Span;

pub fn define() -> Check {
    Check::new(
        "net-provisioner-unreachable",
        include_str!("README.md"),
        run,
    )
    .needs_whole_root()
    .repeats(Repeats::Pasted)
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    let config = deployment.config;
    for blockage in Blockages::of(config).of_kind(BlockageKind::Provisioner) {
        let label = format!("connects on {}", blockage.question.port);
        findings.push(match (late_attachment(config, blockage), blockage.connection.purpose) {
            (Some(span), _) => blockage
                .finding(config, "the provisioner runs before what it needs is attached", &label)
                .related(span, "this waits for the instance, which waits for its provisioner")
                .help("set it on the instance itself, or move the provisioner to a terraform_data that depends on the attachment"),
            (None, Purpose::Bastion) => blockage.finding(config, "the provisioner cannot reach its bastion", &label),
            (None, _) => blockage.finding(config, "the provisioner will time out", &label),
        });
    }
}

/// The attachment of a group or an address that would have let the provisioner in.
fn late_attachment<'c>(config: &'c Configuration<'c>, blockage: &Blockage) -> Option<Span> {
    let network = Network::of(config);
    let host = network.hosts.get(blockage.question.unfinished?)?;
    let attachments = if blockage.stop.gate == Gate::Address {
        &host.elastic_addresses
    } else {
        &host.groups
    };
    let late = attachments.iter().find_map(|attachment| attachment.late)?;
    let afterwards = network.reach(
        config,
        Question {
            unfinished: None,
            ..blockage.question
        },
    );
    (!afterwards.verdict().is_against()).then(|| config.resource(late).span())
}
