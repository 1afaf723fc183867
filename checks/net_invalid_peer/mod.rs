use ipnet::IpNet;

use crate::aws::network::{Direction, Form, Network, Peer, Rule};
use crate::check::{Cause, Check, Deployment, Finding, Kind, Repeats};
use crate::eval::Configuration;

pub fn define() -> Check {
    Check::new("net-invalid-peer", include_str!("README.md"), run).repeats(Repeats::Pasted)
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    let config = deployment.config;
    for rule in Network::of(config).groups.rules.items() {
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
    let definition = &rule.definition;
    let resource = config.resource(definition.resource);
    let is_written = |name: &str| match definition.form {
        Form::Standalone => resource.argument_names().any(|own| own == name),
        Form::Inline => definition.span_of(name) != definition.span(),
        Form::Implied => true,
    };
    if !rule.peers.is_empty() || !is_written("from_port") || Peer::arguments().any(is_written) {
        return None;
    }
    let role = match rule.direction {
        Direction::Ingress => "source",
        Direction::Egress => "destination",
    };
    let (claim, message) = match definition.form {
        Form::Inline => (
            Kind::Broken.assumed(),
            format!(
                "this rule names no {role}, so what it is for is blocked unless another covers it"
            ),
        ),
        _ => (
            Kind::Refused.proven(),
            format!("this rule will be refused: it names no {role}"),
        ),
    };
    // It says more than the provider's finding that one of several arguments is required.
    let omission = Cause::at(definition.span()).part(definition.span());
    let finding = definition.finding(config, claim, message).cause(omission);
    Some(finding.help("name a CIDR block, a prefix list or a group"))
}

fn check_group<'c>(config: &'c Configuration<'c>, rule: &Rule, peer: &Peer) -> Option<Finding> {
    let group = peer.group()?;
    let is_range = group
        .value
        .as_str()
        .is_some_and(|text| text.parse::<IpNet>().is_ok());
    (is_range && peer.argument != "self").then(|| {
        let message = format!(
            "AWS will refuse this rule: `{}` takes groups, and is given a CIDR block",
            peer.argument
        );
        rule.definition
            .finding_on_value(config, peer.argument, Kind::Refused.proven(), message)
            .trace_value(&group.value)
            .help("move the range to the argument for CIDR blocks")
    })
}
