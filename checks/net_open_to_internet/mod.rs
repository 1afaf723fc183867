use std::cmp::Reverse;

use crate::aws::network::{
    Direction, End, Family, Host, HostKind, Network, Peer, Port, Protocol, Question, Range, Rule,
    SECURITY_GROUP, Transport, Verdict,
};
use crate::aws::services;
use crate::check::{Check, Deployment, Finding, Severity};
use crate::eval::Configuration;

pub fn define() -> Check {
    Check::new("net-open-to-internet", include_str!("README.md"), run)
        .security(Severity::High)
        .same_as(&[
            CHECKOV_SSH,
            CHECKOV_RDP,
            CHECKOV_EVERY_PORT,
            "AVD-AWS-0107",
            "AWS-0107",
            "aws-ec2-no-public-ingress-sgr",
            "aws-vpc-no-public-ingress-sgr",
            "aws-vpc-no-public-ingress-sg",
            "AWS006",
            "AWS008",
        ])
}

const CHECKOV_SSH: &str = "CKV_AWS_24";
const CHECKOV_RDP: &str = "CKV_AWS_25";
const CHECKOV_EVERY_PORT: &str = "CKV_AWS_277";

const SSH: u16 = 22;
const RDP: u16 = 3389;
/// Other products serve the public on this port too.
const SEARCH: u16 = 9200;

const HELP: &str = "admit only the ranges or the groups that need it";

/// A wider range holds a database's port by chance, and says nothing of what listens there.
const MAX_DELIBERATE_RANGE: i64 = 100;

/// What a rule opens that should not be.
struct Opening {
    what: String,
    /// The id of Checkov's check for just this, if it has one.
    checkov: Option<&'static str>,
    /// The port on which to look for a path to a host that is no managed service.
    /// `None` where a path would not prove a fault.
    probe: Option<Port>,
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    let config = deployment.config;
    let network = Network::of(config);

    for (owner, rule) in network.groups.rules.iter() {
        if rule.direction != Direction::Ingress || !has_known_direction(rule) {
            continue;
        }
        if !rule
            .peers
            .iter()
            .filter_map(Peer::range)
            .any(Range::is_everything)
        {
            continue;
        }
        let carriers = owner.id().map(|key| network.hosts.surely_carrying(key));
        let hosts: Vec<&Host> = carriers.into_iter().flatten().collect();
        let found = rule
            .peers
            .iter()
            .filter_map(|peer| check(config, &network, rule, peer, &hosts));
        findings.extend(found.min_by_key(|finding| Reverse(finding.claim.level())));
    }
}

fn check<'c>(
    config: &'c Configuration<'c>,
    network: &Network,
    rule: &Rule,
    peer: &Peer,
    hosts: &[&Host],
) -> Option<Finding> {
    let range = peer.range()?;
    let Opening {
        what,
        checkov,
        probe,
    } = range.is_everything().then(|| opening(rule, hosts))??;
    let is_certain = peer.present.is_yes() && rule.definition.present.is_yes();
    let probe = probe.filter(|_| is_certain);
    let is_exposed = |host: &&&Host| {
        probe.is_some_and(|port| is_reached(config, network, host, rule, range, port))
    };
    let resource = config.resource(rule.definition.resource);
    let span = rule.definition.span_of(peer.argument);
    let finding = match hosts.iter().find(is_exposed) {
        Some(host) => {
            let message = format!(
                "anyone on the internet can reach a public {} on {what}",
                host.kind.noun()
            );
            let label = "has this group, a public address, and a route to an internet gateway";
            Finding::exposed(resource, span, message)
                .related(config.resource(host.id).span(), label)
        }
        None => {
            let message =
                format!("any public host with this group is open to the internet on {what}");
            Finding::exposed(resource, span, message).assumed()
        }
    };
    let finding = finding.label(format!("admits {} from {range}", rule.traffic));
    let by_port = [CHECKOV_SSH, CHECKOV_RDP, CHECKOV_EVERY_PORT].into_iter();
    let finding = finding.unlike(by_port.filter(|id| Some(*id) != checkov));
    Some(finding.trace_value(&range.value).help(HELP))
}

fn has_known_direction(rule: &Rule) -> bool {
    rule.definition
        .get("type")
        .is_none_or(|direction| direction.is_known())
}

fn opening(rule: &Rule, hosts: &[&Host]) -> Option<Opening> {
    let (transport, ports) = match rule.traffic.protocol {
        Protocol::All => {
            return Some(Opening {
                what: "every port".to_owned(),
                checkov: Some(CHECKOV_EVERY_PORT),
                probe: Some(Port::tcp(SSH)),
            });
        }
        Protocol::Ported(transport) => (transport, rule.traffic.ports()?),
        _ => return None,
    };
    if *ports.start() <= 1 && *ports.end() >= 65535 {
        return Some(Opening {
            what: format!("every {transport} port"),
            checkov: Some(CHECKOV_EVERY_PORT),
            probe: Some(Port {
                transport,
                number: SSH,
            }),
        });
    }
    let is_deliberate = ports.end().saturating_sub(*ports.start()) <= MAX_DELIBERATE_RANGE;
    let is_opened = |number: u16| transport == Transport::Tcp && ports.contains(&i64::from(number));
    let guarded = &services::facts(SECURITY_GROUP).service().guarded_ports;
    let mut guarded = guarded
        .iter()
        .copied()
        .filter(|(number, _)| is_opened(*number) && (is_deliberate || [SSH, RDP].contains(number)));
    if let Some((number, service)) = guarded.next() {
        let checkov = match (number, guarded.next()) {
            (SSH, None) => Some(CHECKOV_SSH),
            (RDP, None) => Some(CHECKOV_RDP),
            _ => None,
        };
        return Some(Opening {
            what: format!("TCP {number}, the port of {service}"),
            checkov,
            probe: (number != SEARCH).then_some(Port::tcp(number)),
        });
    }
    let stores = hosts
        .iter()
        .filter(|host| matches!(host.kind, HostKind::Database | HostKind::Cache));
    let probe = *stores
        .flat_map(|host| &host.ports)
        .find(|port| is_opened(port.number))?;
    Some(Opening {
        what: "a database's port".to_owned(),
        checkov: None,
        probe: Some(probe),
    })
}

/// A balancer answers only on its listeners, and a managed service only on its own ports.
fn is_reached<'c>(
    config: &'c Configuration<'c>,
    network: &Network,
    host: &Host,
    rule: &Rule,
    range: &Range,
    probe: Port,
) -> bool {
    let ports = match host.kind {
        HostKind::Instance | HostKind::ScalingGroup | HostKind::Interface | HostKind::Tasks => {
            &[probe]
        }
        _ => host.ports.as_slice(),
    };
    ports
        .iter()
        .filter(|port| rule.traffic.covers(**port).is_yes())
        .any(|port| {
            let question = Question::new(End::Internet, End::Host(host.id), *port)
                .over(range.family.unwrap_or(Family::V4));
            matches!(
                network.reach(config, question).verdict(),
                Verdict::Reachable
            )
        })
}
