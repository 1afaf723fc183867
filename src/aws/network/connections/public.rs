//! The connections from the internet that a host's rules admit.

use ipnet::IpNet;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::tasks::containers;
use super::{Collector, Connection, Purpose};
use crate::aws::network::host::task_definition;
use crate::aws::network::{
    Direction, End, Family, Host, HostKind, NextHop, Peer, Port, Protocol, PublicAddress, Question,
    Range, Rule, Subnet, Transport, is_private,
};
use crate::source::Span;
use crate::value::{ResourceId, Truth, Value};

/// A host counts as reachable if any one of its open ports is, so a few are enough to try.
const MAX_PUBLIC_PORTS: usize = 16;
const AS_GROUPS_SAY: &str = "it is meant to be public, as its groups say";

/// The rules of each group that admit some public range.
type PublicRules<'n> = FxHashMap<ResourceId, Vec<(&'n Rule, Family)>>;

/// The first ports that are open to the public, for the hosts with the same groups and, if databases, the same ports.
type OpenPorts = FxHashMap<(Vec<ResourceId>, Option<Vec<Port>>, Family), Vec<Port>>;

impl<'n> Collector<'n, '_> {
    pub(super) fn public_access(&mut self) {
        let public_rules = self.public_rules();
        let mut known = OpenPorts::default();
        let mut open = |host: &Host, family| {
            let own_ports = (host.kind == HostKind::Database).then(|| host.ports.clone());
            let entry = known.entry((host.own_groups().collect(), own_ports, family));
            (entry.or_insert_with(|| open_ports(host, &public_rules, family))).clone()
        };
        let forgotten = self.unattached_public_rule(&public_rules);
        let destinations = self
            .connections
            .iter()
            .filter(|connection| connection.purpose == Purpose::Target);
        let targets: FxHashSet<End> = destinations
            .flat_map(|connection| &connection.ways)
            .map(|way| way.to)
            .collect();
        let is_alone = self
            .hosts()
            .map(|(_, resource)| resource.span())
            .all_equal();
        let kinds = &[
            HostKind::Instance,
            HostKind::ScalingGroup,
            HostKind::Database,
        ];
        for host in self.network.hosts.of_kinds(kinds) {
            let is_target = targets.contains(&End::Host(host.id));
            // A host that is called over IPv6 may do without an IPv4 address on purpose.
            let may_need_one = !is_target && !host.has_public_ipv6();
            let implied = || {
                self.implied_address(host, is_alone)
                    .filter(|_| may_need_one)
            };
            if let Some(span) = self.requested_address(host).or_else(implied) {
                self.public_ports(host, span, open(host, Family::V4), Family::V4);
            }
            if host.kind == HostKind::Database && is_alone {
                self.public_database(host);
            }
            if let Some(span) = self.dual_stack_address(host).filter(|_| !is_target) {
                self.public_ports(host, span, open(host, Family::V6), Family::V6);
            }
            if let Some(rule) = forgotten.filter(|_| !is_target) {
                self.public_without_group(host, rule);
            }
        }
        for host in self.network.hosts.of_kinds(&[HostKind::Tasks]) {
            self.public_containers(host, &public_rules);
        }
    }

    fn public_clients(
        &self,
        host: &Host,
        span: Span,
        ports: Vec<Port>,
        family: Family,
    ) -> Connection {
        let way = |port| Question::new(End::Somewhere, End::Host(host.id), port).over(family);
        let owner = self.config.resource(host.id);
        Connection::new(
            Purpose::PublicAccess,
            owner,
            span,
            ports.into_iter().map(way),
        )
    }

    fn public_rules(&self) -> PublicRules<'n> {
        let mut public_rules = PublicRules::default();
        let mut seen = FxHashSet::default();
        for (owner, rule) in self.network.groups.rules.iter() {
            if let Some(key) = owner.id().filter(|_| rule.direction == Direction::Ingress) {
                let families = rule.peers.iter().filter_map(|it| self.public_family(it));
                // One rule stands for all that differ only in their ranges.
                let families =
                    families.filter(|family| seen.insert((key, *family, rule.traffic.to_string())));
                public_rules
                    .entry(key)
                    .or_default()
                    .extend(families.map(|family| (rule, family)));
            }
        }
        public_rules
    }

    fn public_family(&self, peer: &Peer) -> Option<Family> {
        self.public_range(peer).map(Family::of)
    }

    /// A VPC may be numbered from a public range, whose addresses are then its own hosts'.
    fn public_range(&self, peer: &Peer) -> Option<IpNet> {
        let net = peer.range()?.known().filter(|net| !is_private(*net))?;
        let ranges = self.network.vpcs.values().flat_map(|vpc| &vpc.ranges);
        let is_own = ranges.filter_map(Range::known).any(|it| it.contains(&net));
        (!is_own).then_some(net)
    }

    fn public_ports(&mut self, host: &Host, span: Span, ports: Vec<Port>, family: Family) {
        if ports.len() <= MAX_PUBLIC_PORTS {
            self.add(
                self.public_clients(host, span, ports, family)
                    .assuming(AS_GROUPS_SAY),
            );
        }
    }

    /// A public database with no other host beside it has only outside clients.
    fn public_database(&mut self, host: &Host) {
        let Some(span) = self.requested_address(host) else {
            return;
        };
        let clients = self.public_clients(host, span, host.ports.clone(), Family::V4);
        self.add(clients.assuming("its clients use its public address"));
    }

    /// Public tasks with no balancer in front are called on their containers' own ports.
    fn public_containers(&mut self, host: &Host, public_rules: &PublicRules) {
        let service = self.config.resource(host.id);
        let mut rules = host.own_groups().filter_map(|key| public_rules.get(&key));
        let has_public_rule = rules.any(|rules| !rules.is_empty());
        let is_direct = has_public_rule && service.each("load_balancer").all().next().is_none();
        let Some(span) = self.requested_address(host).filter(|_| is_direct) else {
            return;
        };
        let containers = task_definition(service).map(containers).unwrap_or_default();
        let mappings = containers
            .iter()
            .flat_map(|container| container.each("portMappings").certain);
        let ports: Option<Vec<Port>> = mappings
            .map(|mapping| {
                let protocol = mapping.get("protocol");
                let transport = match protocol.as_ref().and_then(Value::as_str) {
                    Some("udp") => Transport::Udp,
                    _ => Transport::Tcp,
                };
                Port::read(&mapping.get("containerPort")?, transport)
            })
            .collect();
        let clients = self.public_clients(host, span, ports.unwrap_or_default(), Family::V4);
        self.add(clients.assuming(AS_GROUPS_SAY));
    }

    /// A rule for the public in a group that nothing carries, or is ever handed.
    fn unattached_public_rule(&self, public_rules: &PublicRules<'n>) -> Option<&'n Rule> {
        let keys = self.network.groups.by_key.keys();
        keys.filter_map(|key| Some((*key, public_rules.get(key)?.first()?.0)))
            .find(|(key, _)| self.network.is_unused_group(self.config, *key))
            .map(|(_, rule)| rule)
    }

    fn public_without_group(&mut self, host: &Host, rule: &Rule) {
        let port = rule.only_port().filter(|_| {
            host.kind != HostKind::Database && host.groups.iter().all(|group| group.is_fallback)
        });
        self.add(
            self.public_clients(host, host.groups_span, Vec::from_iter(port), Family::V4)
                .also_at(rule.definition.span(), "no host has this rule's group")
                .assuming("the group that nothing carries is meant for it"),
        );
    }

    /// Where the host itself asks for a public address.
    fn requested_address(&self, host: &Host) -> Option<Span> {
        if let PublicAddress::Stated(Truth::Yes, span) = host.public_address {
            return Some(span);
        }
        let mut elastic = host
            .elastic_addresses
            .iter()
            .filter(|address| address.present.is_yes());
        Some(self.config.resource(elastic.next()?.late?).span())
    }

    /// Rules for everyone are common on private hosts too, so they count only with a second sign: a subnet
    /// that hands out public addresses, or a gateway with no other host that could stand in front.
    fn implied_address(&self, host: &Host, is_alone: bool) -> Option<Span> {
        let resource = self.config.resource(host.id);
        if host.kind == HostKind::Database {
            return self
                .admits_only_outsiders(host)
                .then(|| resource.span_of("publicly_accessible"));
        }
        let is_meant_public = |subnet: &Subnet| {
            let is_mapped = matches!(host.public_address, PublicAddress::BySubnet)
                && subnet.maps_public_address.is_yes();
            let has_gateway = self.routes_to(subnet, |hop| matches!(hop, NextHop::InternetGateway));
            let is_behind_nat = self.routes_to(subnet, |hop| matches!(hop, NextHop::Nat(_)));
            let is_isolated = subnet
                .vpc
                .id()
                .is_some_and(|vpc| self.exits.is_isolated(vpc));
            (is_mapped && !is_behind_nat) || (is_alone && has_gateway && is_isolated)
        };
        let mut subnets = host
            .subnets
            .iter()
            .map(|subnet| self.network.subnet(&subnet.link));
        subnets
            .all(|subnet| subnet.is_some_and(is_meant_public))
            .then(|| resource.span_of("subnet_id"))
    }

    /// Whether every source that a service admits is a public range, which no neighbour is in.
    fn admits_only_outsiders(&self, host: &Host) -> bool {
        let is_outsider =
            |peer: &Peer| (self.public_range(peer)).is_some_and(|net| net.prefix_len() > 16);
        (host.has_only_own_groups() || host.ports.is_empty())
            && self.network.groups.sources_of(host).all(is_outsider)
    }

    /// Where an instance in a public subnet is given an IPv6 address.
    fn dual_stack_address(&self, host: &Host) -> Option<Span> {
        let subnet = self.network.subnet(&host.subnets.first()?.link)?;
        let span = match host.ipv6_address {
            PublicAddress::Stated(Truth::Yes, span) => span,
            PublicAddress::BySubnet if subnet.assigns_ipv6.is_yes() => {
                self.config.resource(host.id).span_of("subnet_id")
            }
            _ => return None,
        };
        self.routes_to(subnet, |hop| matches!(hop, NextHop::InternetGateway))
            .then_some(span)
    }

    fn routes_to(&self, subnet: &Subnet, is_wanted: impl Fn(&NextHop) -> bool) -> bool {
        let mut routes = self.network.routing.routes_of(subnet);
        routes.any(|route| is_wanted(&route.next_hop))
    }
}

fn open_ports(host: &Host, public_rules: &PublicRules, family: Family) -> Vec<Port> {
    let groups = host.own_groups().filter_map(|key| public_rules.get(&key));
    let rules = groups.flatten().filter(|(_, opened)| *opened == family);
    let ports = rules.filter_map(|(rule, _)| opened_port(host, rule));
    ports.unique().take(MAX_PUBLIC_PORTS + 1).collect()
}

fn opened_port(host: &Host, rule: &Rule) -> Option<Port> {
    match rule.traffic.protocol {
        _ if host.kind == HostKind::Database => host
            .ports
            .iter()
            .copied()
            .find(|port| rule.traffic.covers(*port).is_yes()),
        Protocol::Ported(transport) => Port::read(rule.traffic.from_port.as_ref()?, transport),
        _ => None,
    }
}
