use crate::aws::network::{Network, Written};
use crate::check::{Check, Deployment, Finding, Fix, Kind};
use crate::eval::Configuration;
use crate::source::Span;
use crate::value::Value;

pub fn define() -> Check {
    Check::new("net-route-target-argument", include_str!("README.md"), run)
}

struct Target {
    noun: &'static str,
    /// With the same name, or followed by `_accepter`.
    type_name: &'static str,
    id_prefix: &'static str,
    argument: &'static str,
}

const fn target(
    noun: &'static str,
    type_name: &'static str,
    id_prefix: &'static str,
    argument: &'static str,
) -> Target {
    Target {
        noun,
        type_name,
        id_prefix,
        argument,
    }
}

#[rustfmt::skip]
const TARGETS: [Target; 9] = [
    target("an internet gateway", "aws_internet_gateway", "igw-", "gateway_id"),
    target("a virtual private gateway", "aws_vpn_gateway", "vgw-", "gateway_id"),
    target("a NAT gateway", "aws_nat_gateway", "nat-", "nat_gateway_id"),
    target("an egress-only gateway", "aws_egress_only_internet_gateway", "eigw-", "egress_only_gateway_id"),
    target("a peering connection", "aws_vpc_peering_connection", "pcx-", "vpc_peering_connection_id"),
    target("a transit gateway", "aws_ec2_transit_gateway", "tgw-", "transit_gateway_id"),
    target("an endpoint", "aws_vpc_endpoint", "vpce-", "vpc_endpoint_id"),
    target("a network interface", "aws_network_interface", "eni-", "network_interface_id"),
    target("an instance", "aws_instance", "i-", "instance_id"),
];

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    let config = deployment.config;
    for (_, route) in Network::of(config).routing.routes.iter() {
        let Some((argument, id)) = &route.target else {
            continue;
        };
        if let Some(target) = target_of(config, id).filter(|target| target.argument != *argument) {
            findings.push(finding(config, &route.written, argument, id, target));
        }
    }
}

fn target_of<'c>(config: &'c Configuration<'c>, id: &Value) -> Option<&'static Target> {
    if let Some(text) = id.as_str() {
        return TARGETS
            .iter()
            .find(|target| text.starts_with(target.id_prefix));
    }
    let owner = config.resource(
        id.reference()
            .filter(|to| to.attribute() == "id")?
            .resource(),
    );
    TARGETS
        .iter()
        .find(|target| owner.type_name().trim_end_matches("_accepter") == target.type_name)
}

fn finding<'c>(
    config: &'c Configuration<'c>,
    written: &Written,
    argument: &str,
    id: &Value,
    target: &Target,
) -> Finding {
    // EC2 takes any target as a gateway, and then reports it under its proper name.
    let (kind, outcome) = if argument == "gateway_id" {
        (
            Kind::Broken,
            "this route will show as changed in every plan",
        )
    } else {
        (Kind::Refused, "this route will be refused, or never settle")
    };
    let span = written.arguments.span_of(argument);
    let finding = Finding::new(
        kind.proven(),
        config.resource(written.resource),
        written.place_of(config, argument),
        format!("{outcome}: `{argument}` is given {}", target.noun),
    )
    .trace_value(id);
    // Version 5 of the provider dropped `instance_id`.
    if target.argument == "instance_id" {
        return finding
            .help("give the instance's primary_network_interface_id in network_interface_id");
    }
    let is_free = written.arguments.span_of(target.argument) == written.span();
    let is_certain = is_free && is_assigned_directly(config, span, argument, id);
    finding
        .help(format!("use {}", target.argument))
        .fix(is_certain.then(|| Fix::replace(span, target.argument)))
}

/// Behind a condition or a variable, the same argument may rightly get another kind of id.
fn is_assigned_directly<'c>(
    config: &'c Configuration<'c>,
    name: Span,
    argument: &str,
    id: &Value,
) -> bool {
    let between = config
        .sources()
        .file(name.file)
        .text()
        .get(name.range().end..id.span().range().start);
    id.span().file == name.file
        && config.sources().snippet(name) == argument
        && between.is_some_and(|text| text.chars().all(|c| " \t=\"${".contains(c)))
}
