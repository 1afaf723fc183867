use std::net::Ipv4Addr;

use ipnet::IpNet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::aws::network::{
    Direction, End, Gate, Host, HostKind, Link, Network, Path, Port, Protocol, Question, Rule,
    SECURITY_GROUP, Transport, Verdict,
};
use crate::aws::services;
use crate::check::{Check, Deployment, Finding, Kind, Repeats};
use crate::eval::{Configuration, Resource};
use crate::value::ResourceId;

pub fn define() -> Check {
    Check::new("net-tcp-instead-of-udp", include_str!("README.md"), run)
        .needs_whole_root()
        .repeats(Repeats::Pasted)
}

const DNS: u16 = 53;

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    let config = deployment.config;
    let network = Network::of(config);

    let mut lacks_udp = FxHashMap::default();
    for (owner, rule) in network.groups.rules.iter() {
        let Some((group, (number, service))) = owner.id().zip(udp_service(rule)) else {
            continue;
        };
        let lacks = lacks_udp.entry((group, rule.direction, number));
        if *lacks.or_insert_with(|| !may_pass_udp(config, &network, owner, rule.direction, number))
        {
            let message = format!(
                "{service} will not pass, if that is what this rule is for: it uses UDP {number}, and the group has a rule only for TCP"
            );
            let finding =
                rule.definition
                    .finding_at(config, "from_port", Kind::Broken.assumed(), message);
            findings.push(finding.help(format!("add the same rule for UDP {number}")));
        }
    }
    let resolvers = resolvers(config);
    for host in network.hosts.iter().filter(|host| {
        matches!(
            host.kind,
            HostKind::Instance | HostKind::ScalingGroup | HostKind::Tasks | HostKind::Function
        )
    }) {
        let options = network.own_vpc_of(host).and_then(|vpc| resolvers.get(&vpc));
        findings
            .extend(options.and_then(|options| check_resolvers(config, &network, host, *options)));
    }
}

/// The UDP service whose number the rule opens for TCP, and no other.
fn udp_service(rule: &Rule) -> Option<(u16, &'static str)> {
    let port = rule.only_port()?;
    let services = &services::facts(SECURITY_GROUP).service().udp_ports;
    services
        .iter()
        .copied()
        .find(|(number, _)| port == Port::tcp(*number))
}

/// By the group itself, or by another that its hosts carry.
fn may_pass_udp<'c>(
    config: &'c Configuration<'c>,
    network: &Network,
    group: &Link,
    direction: Direction,
    number: u16,
) -> bool {
    let may_pass = |group: &Link| {
        group.id().is_none()
            || network
                .groups
                .may_cover(group, direction, Port::udp(number))
    };
    let mut carriers = group
        .id()
        .into_iter()
        .flat_map(|key| network.hosts.surely_carrying(key))
        .peekable();
    // With no host in sight, any group that names the UDP port may be its companion.
    if carriers.peek().is_none()
        && config
            .model(NamedUdpPorts::read)
            .0
            .contains(&(direction, number.into()))
    {
        return true;
    }
    may_pass(group)
        || carriers
            .flat_map(|host| &host.groups)
            .any(|other| may_pass(&other.link))
}

struct NamedUdpPorts(FxHashSet<(Direction, i64)>);

impl NamedUdpPorts {
    fn read<'c>(config: &'c Configuration<'c>) -> NamedUdpPorts {
        let network = Network::of(config);
        let rules = network.groups.rules.items();
        let for_udp =
            rules.filter(|rule| matches!(rule.traffic.protocol, Protocol::Ported(Transport::Udp)));
        NamedUdpPorts(
            for_udp
                .filter_map(|rule| Some((rule.direction, *rule.traffic.ports()?.start())))
                .collect(),
        )
    }
}

/// The DHCP options of each VPC that has its own.
fn resolvers<'c>(config: &'c Configuration<'c>) -> FxHashMap<ResourceId, Resource<'c>> {
    let pair = |association: Resource<'c>| {
        let options = association.required_link("dhcp_options_id").id()?;
        let vpc = association.required_link("vpc_id").id()?;
        association
            .exists_with(config.resource(vpc))
            .is_yes()
            .then(|| (vpc, config.resource(options)))
    };
    config
        .of_type("aws_vpc_dhcp_options_association")
        .filter_map(pair)
        .collect()
}

/// A host whose filters let it ask its resolvers over TCP, and none of them over UDP.
fn check_resolvers<'c>(
    config: &'c Configuration<'c>,
    network: &Network,
    host: &Host,
    options: Resource<'c>,
) -> Option<Finding> {
    let listed = options.each("domain_name_servers");
    let servers: Vec<Ipv4Addr> = listed
        .all()
        .map(|server| server.as_str()?.parse().ok())
        .collect::<Option<_>>()?;
    let (mut is_proven, mut stop) = (true, None);
    for server in servers {
        // Nothing filters Amazon's own resolver, which is link-local or the third address of a VPC.
        if server.is_link_local() || (server.is_private() && server.octets()[3] % 16 == 2) {
            return None;
        }
        let (from, to) = (End::Host(host.id), End::Range(IpNet::V4(server.into())));
        let ask = |port| network.reach(config, Question::new(from, to, port));
        let over_udp = ask(Port::udp(DNS));
        if !over_udp.verdict().is_against() || ask(Port::tcp(DNS)).verdict().is_against() {
            return None;
        }
        is_proven &= matches!(over_udp.verdict(), Verdict::Blocked);
        stop = over_udp.paths.iter().find_map(Path::stop).cloned();
    }
    let stop = stop?;
    let hedge = if is_proven {
        ""
    } else {
        ", as far as can be seen"
    };
    let message = format!(
        "this {} will resolve no names{hedge}: DNS uses UDP, and only TCP gets through to its resolvers and back",
        host.kind.noun()
    );
    let fix = if stop.gate == Gate::Egress {
        "add an egress rule for UDP 53"
    } else {
        "allow UDP 53, and its replies, wherever TCP is allowed"
    };
    let claim = Kind::Broken.proven_if(is_proven);
    let finding = Finding::new(claim, config.resource(host.id), stop.span, message)
        .label(stop.text)
        .related(
            options.span_of("domain_name_servers"),
            "its VPC uses these resolvers",
        );
    Some(
        stop.clues
            .into_iter()
            .fold(finding, |finding, clue| {
                finding.related(clue.span, clue.text)
            })
            .help(fix),
    )
}
