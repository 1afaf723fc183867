use std::net::IpAddr;

use ipnet::IpNet;

use crate::aws::network::{Family, Network, PeerKind, Range, Written};
use crate::check::{Check, Claim, Deployment, Finding, Kind};
use crate::eval::{Configuration, Resource};
use crate::source::Span;
use crate::value::{Reference, Value};

pub fn define() -> Check {
    Check::new("net-invalid-cidr", include_str!("README.md"), run)
}

/// What an argument takes.
#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Range(Family),
    EitherFamily,
    /// The IPv4 block of a VPC or a subnet.
    Block,
}

/// Beyond rules, ACL entries and routes: a type, the blocks and the argument that lead to a range, and what it takes.
#[rustfmt::skip]
const ARGUMENTS: [(&str, &[&str], Wanted); 14] = [
    ("aws_vpc", &["cidr_block"], Wanted::Block),
    ("aws_subnet", &["cidr_block"], Wanted::Block),
    ("aws_subnet", &["ipv6_cidr_block"], Wanted::Range(Family::V6)),
    ("aws_vpc_ipv4_cidr_block_association", &["cidr_block"], Wanted::Block),
    ("aws_ec2_managed_prefix_list", &["entry", "cidr"], Wanted::EitherFamily),
    ("aws_ec2_managed_prefix_list_entry", &["cidr"], Wanted::EitherFamily),
    ("aws_ec2_transit_gateway_route", &["destination_cidr_block"], Wanted::EitherFamily),
    ("aws_ec2_client_vpn_endpoint", &["client_cidr_block"], Wanted::EitherFamily),
    ("aws_ec2_client_vpn_route", &["destination_cidr_block"], Wanted::EitherFamily),
    ("aws_ec2_client_vpn_authorization_rule", &["target_network_cidr"], Wanted::EitherFamily),
    ("aws_vpn_connection_route", &["destination_cidr_block"], Wanted::EitherFamily),
    ("aws_eks_cluster", &["vpc_config", "public_access_cidrs"], Wanted::EitherFamily),
    ("aws_wafv2_ip_set", &["addresses"], Wanted::EitherFamily),
    ("aws_waf_ipset", &["ip_set_descriptors", "value"], Wanted::EitherFamily),
];

/// The provider passes these on as they are, and AWS may clear the host bits itself.
const LENIENT_ON_HOST_BITS: [&str; 7] = [
    "aws_network_acl_rule",
    "aws_ec2_managed_prefix_list",
    "aws_ec2_managed_prefix_list_entry",
    "aws_ec2_client_vpn_endpoint",
    "aws_vpn_connection_route",
    "aws_wafv2_ip_set",
    "aws_waf_ipset",
];

struct Defect {
    claim: Claim,
    message: String,
    help: String,
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    let config = deployment.config;
    check_network(config, findings);
    for (type_name, path, wanted) in ARGUMENTS {
        let Some((argument, nested)) = path.split_first() else {
            continue;
        };
        for resource in config.of_type(type_name) {
            let mut values: Vec<Value> = resource.each(argument).all().cloned().collect();
            for name in nested {
                values = values
                    .iter()
                    .flat_map(|block| block.each(name).all().cloned().collect::<Vec<_>>())
                    .collect();
            }
            let set = values.iter().filter(|value| value.as_str() != Some(""));
            findings.extend(
                set.filter_map(|value| check(resource, resource.span_of(argument), value, wanted)),
            );
        }
    }
}

fn check_network<'c>(config: &'c Configuration<'c>, findings: &mut Vec<Finding>) {
    let network = Network::of(config);
    let mut visit = |written: &Written, span: Span, range: &Range| {
        let resource = config.resource(written.resource);
        findings.extend(
            range
                .family
                .and_then(|family| check(resource, span, &range.value, Wanted::Range(family))),
        );
    };
    for (_, rule) in network.groups.rules.iter() {
        for peer in &rule.peers {
            if let PeerKind::Range(range) = &peer.kind {
                visit(
                    &rule.written,
                    rule.written.arguments.span_of(peer.argument),
                    range,
                );
            }
        }
    }
    for (_, entry) in network.acls.entries.iter() {
        visit(&entry.written, entry.written.span(), &entry.range);
    }
    for (_, route) in network.routing.routes.iter() {
        visit(&route.written, route.written.span(), &route.destination);
    }
}

fn check(resource: Resource, span: Span, value: &Value, wanted: Wanted) -> Option<Finding> {
    let is_default = value.origin().root_default().is_some();
    let mut defect = match (value.as_str(), value.reference()) {
        // A default with no digit in it is there to be overridden.
        (Some(text), _) if is_default && !text.contains(|c: char| c.is_ascii_digit()) => {
            return None;
        }
        (Some(text), _) => in_text(text, wanted, resource)?,
        (_, Some(reference)) => in_reference(resource.config(), reference, wanted)?,
        _ => return None,
    };
    if value.origin().is_sensitive() {
        defect.message = "a sensitive value is not a range that this argument takes".to_owned();
        defect.help =
            "write a network address and a prefix length, in the argument for their family"
                .to_owned();
    }
    Some(
        Finding::new(defect.claim, resource, span, defect.message)
            .label("takes a CIDR block")
            .trace_value(value)
            .help(defect.help),
    )
}

fn refused(cause: String, help: impl Into<String>) -> Defect {
    Defect {
        claim: Kind::Refused.proven(),
        message: format!("this range will be refused: {cause}"),
        help: help.into(),
    }
}

/// The provider checks the form of a known range for most types.
fn malformed(defect: Defect, resource: Resource) -> Defect {
    if LENIENT_ON_HOST_BITS.contains(&resource.type_name()) {
        return defect;
    }
    Defect {
        claim: Kind::Invalid.proven(),
        ..defect
    }
}

fn in_text(text: &str, wanted: Wanted, resource: Resource) -> Option<Defect> {
    let Ok(net) = text.parse::<IpNet>() else {
        let cause = format!("{text:?} is not a CIDR block");
        return Some(malformed(refused(cause, help_for_unparsed(text)), resource));
    };
    if let Some(defect) = in_family(text, Family::of(net), wanted) {
        return Some(malformed(defect, resource));
    }
    if wanted == Wanted::Block && !(16..=28).contains(&net.prefix_len()) {
        let cause = format!(
            "{text} is a /{}, and VPCs and subnets run from /16 to /28",
            net.prefix_len()
        );
        return Some(refused(cause, "choose a prefix length from 16 to 28"));
    }
    if net == net.trunc() {
        return None;
    }
    let help = format!(
        "write {} for the network, or {} for the one address",
        net.trunc(),
        IpNet::from(net.addr())
    );
    if LENIENT_ON_HOST_BITS.contains(&resource.type_name()) {
        let message =
            format!("{text} has host bits set, so AWS will refuse it or store another range");
        return Some(Defect {
            claim: Kind::Refused.assumed(),
            message,
            help,
        });
    }
    let cause = format!("{text} has host bits set");
    Some(malformed(refused(cause, help), resource))
}

fn help_for_unparsed(text: &str) -> String {
    match text.parse::<IpAddr>() {
        Ok(address) => format!("write {} for the one address", IpNet::from(address)),
        Err(_) if text.starts_with("sg-") => {
            "name a group in the rule's argument for groups".to_owned()
        }
        Err(_) if text.starts_with("pl-") => {
            "name a prefix list in the argument for prefix lists".to_owned()
        }
        Err(_) if text.contains(',') => "give each range as a string of its own".to_owned(),
        Err(_) => "write an address and a prefix length, as in 10.0.0.0/16".to_owned(),
    }
}

fn in_family(shown: &str, family: Family, wanted: Wanted) -> Option<Defect> {
    let (has, takes) = match (family, wanted) {
        (Family::V6, Wanted::Range(Family::V4) | Wanted::Block) => ("IPv6", "IPv4"),
        (Family::V4, Wanted::Range(Family::V6)) => ("IPv4", "IPv6"),
        _ => return None,
    };
    Some(refused(
        format!("{shown} is {has}, and the argument takes {takes}"),
        format!("move it to the argument for {has} ranges"),
    ))
}

/// The name of some attributes says what they will hold.
fn in_reference<'c>(
    config: &'c Configuration<'c>,
    reference: &Reference,
    wanted: Wanted,
) -> Option<Defect> {
    match (
        config.resource(reference.resource()).type_name(),
        reference.attribute(),
    ) {
        (
            "aws_instance" | "aws_eip" | "aws_nat_gateway" | "aws_network_interface",
            "public_ip" | "private_ip",
        ) => Some(refused(
            "it is an address with no prefix length".to_owned(),
            "append /32",
        )),
        ("aws_security_group" | "aws_subnet" | "aws_vpc", "id") => Some(refused(
            "it is an id, not a CIDR block".to_owned(),
            "use the cidr_block attribute, or the rule's argument for groups",
        )),
        ("aws_subnet" | "aws_vpc", "ipv6_cidr_block") => in_family("it", Family::V6, wanted),
        _ => None,
    }
}
