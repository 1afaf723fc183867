use ipnet::IpNet;

use crate::aws::network::{Direction, Form, Network, Peer, PeerKind, Rule};
use crate::check::{Check, Deployment, Finding};
use crate::eval::Configuration;

pub fn define() -> Check {
    Check::new("net-invalid-peer", include_str!("README.md"), run)
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    let config = deployment.config;
    for (_, rule) in Network::of(config).groups.rules.iter() {
        findings.extend(check_missing(config, rule));
        findings.extend(
            rule.peers
                .iter()
                .find_map(|peer| check_group(config, rule, peer)),
        );
    }
}

/// A list that merely happens to be empty is how a module switches a rule off.
fn check_missing<'c>(config: &'c Configuration<'c>, rule: &Rule) -> Option<Finding> {
    let written = &rule.written;
    let resource = config.resource(written.resource);
    let is_written = |name: &str| match written.form {
        Form::Standalone => resource.argument_names().any(|own| own == name),
        Form::Inline => written.arguments.span_of(name) != written.span(),
        Form::Implied => true,
    };
    if !rule.peers.is_empty() || !is_written("from_port") || Peer::arguments().any(is_written) {
        return None;
    }
    let role = match rule.direction {
        Direction::Ingress => "source",
        Direction::Egress => "destination",
    };
    let finding = match written.form {
        Form::Inline => Finding::broken(
            resource,
            written.span(),
            format!("this rule will let nothing through: it names no {role}"),
        )
        .assumed(),
        _ => Finding::refused(
            resource,
            written.span(),
            format!("this rule will be refused: it names no {role}"),
        ),
    };
    Some(finding.help("name a CIDR block, a prefix list or a group"))
}

fn check_group<'c>(config: &'c Configuration<'c>, rule: &Rule, peer: &Peer) -> Option<Finding> {
    let PeerKind::Group(group) = &peer.kind else {
        return None;
    };
    let is_range = group
        .value
        .as_str()
        .is_some_and(|text| text.parse::<IpNet>().is_ok());
    (is_range && peer.argument != "self").then(|| {
        let message = format!(
            "AWS will refuse this rule: `{}` takes groups, and is given a CIDR block",
            peer.argument
        );
        Finding::refused(
            config.resource(rule.written.resource),
            rule.written.place_of(config, peer.argument),
            message,
        )
        .trace_value(&group.value)
        .help("move the range to the argument for CIDR blocks")
    })
}
