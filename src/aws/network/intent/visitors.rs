//! The connections from the internet that a host's rules invite.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::tasks::containers;
use super::{Connection, Purpose, Survey};
use crate::aws::network::host::task_definition;
use crate::aws::network::{
    Direction, End, Family, Host, HostKind, NextHop, Peer, PeerKind, Port, Protocol, PublicAddress,
    Question, Rule, Subnet, Transport, is_private,
};
use crate::source::Span;
use crate::value::{ResourceId, Truth};

/// A host counts as reachable if any one of its open ports is, so a few are enough to try.
const MAX_INVITATIONS: usize = 16;
const AS_GROUPS_SAY: &str = "it is meant to be public, as its groups say";

/// The rules of each group that admit some public range.
type Invitations<'n> = FxHashMap<ResourceId, Vec<(&'n Rule, Family)>>;

impl<'n> Survey<'n, '_> {
    pub(super) fn visitors(&mut self) {
        let invitations = self.invitations();
        let forgotten = self.forgotten_invitation(&invitations);
        let destinations = self
            .connections
            .iter()
            .filter(|connection| connection.purpose == Purpose::Target);
        let targets: FxHashSet<End> = destinations
            .flat_map(|connection| &connection.ways)
            .map(|way| way.to)
            .collect();
        let is_alone = self
            .network
            .hosts
            .by_id
            .values()
            .map(|host| self.config.resource(host.id).span())
            .all_equal();
        for (host, _) in self.hosts().filter(|(host, _)| {
            matches!(
                host.kind,
                HostKind::Instance | HostKind::ScalingGroup | HostKind::Database
            )
        }) {
            let is_target = targets.contains(&End::Host(host.id));
            let implied = || self.implied_address(host, is_alone).filter(|_| !is_target);
            if let Some(span) = self.requested_address(host).or_else(implied) {
                self.invite(host, span, &invitations, Family::V4);
            }
            if host.kind == HostKind::Database && is_alone {
                self.invite_to_database(host);
            }
            if let Some(span) = self.dual_stack_address(host).filter(|_| !is_target) {
                self.invite(host, span, &invitations, Family::V6);
            }
            if let Some(rule) = forgotten.filter(|_| !is_target) {
                self.invite_to_ungrouped(host, rule);
            }
        }
        for (host, _) in self
            .hosts()
            .filter(|(host, _)| host.kind == HostKind::Tasks)
        {
            self.invite_to_containers(host, &invitations);
        }
    }

    fn invitations(&self) -> Invitations<'n> {
        let mut invitations = Invitations::default();
        for (owner, rule) in self.network.groups.rules.iter() {
            if let Some(key) = owner.id().filter(|_| rule.direction == Direction::Ingress) {
                let families = rule.peers.iter().filter_map(public_family).unique();
                invitations
                    .entry(key)
                    .or_default()
                    .extend(families.map(|family| (rule, family)));
            }
        }
        invitations
    }

    fn invite(&mut self, host: &Host, span: Span, invitations: &Invitations, family: Family) {
        let rules = host
            .groups
            .iter()
            .filter_map(|group| invitations.get(&group.link.id()?))
            .flatten();
        let ports: Vec<Port> = rules
            .filter(|(_, invited)| *invited == family)
            .filter_map(|(rule, _)| invited_port(host, rule))
            .unique()
            .take(MAX_INVITATIONS + 1)
            .collect();
        if ports.len() <= MAX_INVITATIONS {
            let ways = ports
                .into_iter()
                .map(|port| Question::new(End::Somewhere, End::Host(host.id), port).over(family));
            self.add(
                Connection::new(Purpose::Visitors, self.config.resource(host.id), span, ways)
                    .assuming(AS_GROUPS_SAY),
            );
        }
    }

    /// A public database with no other host beside it has only outside clients.
    fn invite_to_database(&mut self, host: &Host) {
        let Some(span) = self.requested_address(host) else {
            return;
        };
        let ways = Question::to_service(End::Somewhere, host);
        self.add(
            Connection::new(Purpose::Visitors, self.config.resource(host.id), span, ways)
                .assuming("its clients use its public address"),
        );
    }

    /// Public tasks with no balancer in front are called on their containers' own ports.
    fn invite_to_containers(&mut self, host: &Host, invitations: &Invitations) {
        let service = self.config.resource(host.id);
        let is_inviting = host
            .groups
            .iter()
            .filter_map(|group| invitations.get(&group.link.id()?))
            .any(|rules| !rules.is_empty());
        let is_direct = is_inviting && service.each("load_balancer").all().next().is_none();
        let Some(span) = self.requested_address(host).filter(|_| is_direct) else {
            return;
        };
        let containers = task_definition(service).map(containers).unwrap_or_default();
        let mappings = containers
            .iter()
            .flat_map(|container| container.each("portMappings").certain);
        let ports: Option<Vec<Port>> = mappings
            .map(|mapping| {
                let is_udp = mapping
                    .get("protocol")
                    .is_some_and(|name| name.as_str() == Some("udp"));
                Port::read(
                    &mapping.get("containerPort")?,
                    if is_udp {
                        Transport::Udp
                    } else {
                        Transport::Tcp
                    },
                )
            })
            .collect();
        let ways = ports
            .into_iter()
            .flatten()
            .map(|port| Question::new(End::Somewhere, End::Host(host.id), port));
        self.add(Connection::new(Purpose::Visitors, service, span, ways).assuming(AS_GROUPS_SAY));
    }

    /// A rule for the public in a group that nothing carries, or is ever handed.
    fn forgotten_invitation(&self, invitations: &Invitations<'n>) -> Option<&'n Rule> {
        let keys = self.network.groups.by_key.keys();
        keys.filter_map(|key| Some((*key, invitations.get(key)?.first()?.0)))
            .find(|(key, _)| self.network.is_unused_group(self.config, *key))
            .map(|(_, rule)| rule)
    }

    fn invite_to_ungrouped(&mut self, host: &Host, rule: &Rule) {
        let port = rule.only_port().filter(|_| {
            host.kind != HostKind::Database && host.groups.iter().all(|group| group.is_fallback)
        });
        let ways = port.map(|port| Question::new(End::Somewhere, End::Host(host.id), port));
        self.add(
            Connection::new(
                Purpose::Visitors,
                self.config.resource(host.id),
                host.groups_span,
                ways,
            )
            .also_at(rule.written.span(), "no host has this rule's group")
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
        let is_outsider = |peer: &Peer| matches!(&peer.kind, PeerKind::Range(range) if range.known().is_some_and(|net| net.prefix_len() > 16 && !is_private(net)));
        itertools::iproduct!(&host.groups, &host.ports).all(|(group, port)| {
            let mut rules =
                self.network
                    .groups
                    .candidates(&group.link, Direction::Ingress, *port, None);
            group.link.id().is_some() && rules.all(|(rule, _)| rule.peers.iter().all(is_outsider))
        })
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
        let routing = &self.network.routing;
        let tables = routing
            .tables_of(subnet)
            .into_iter()
            .filter_map(|table| table.link.id());
        tables
            .flat_map(|key| routing.routes.of(key))
            .any(|(route, _)| is_wanted(&route.next_hop))
    }
}

fn public_family(peer: &Peer) -> Option<Family> {
    match &peer.kind {
        PeerKind::Range(range) => range
            .known()
            .filter(|net| !is_private(*net))
            .map(Family::of),
        PeerKind::Group(_) => None,
    }
}

fn invited_port(host: &Host, rule: &Rule) -> Option<Port> {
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
