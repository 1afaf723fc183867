//! The resource whose place or settings stop a connection, where that is not simply a missing rule.

use super::{Blockage, Certainty};
use crate::aws::network::{
    Direction, End, Family, Gate, HostKind, Network, Purpose, RouteTable, Via,
};
use crate::source::Span;
use crate::value::ResourceId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Culprit {
    /// A NAT gateway, a balancer or a function that is in the wrong subnet, a peering that is not
    /// routed, or a route table that is not associated.
    Resource(ResourceId),
    /// A rule of a group, by its resource and its header.
    Rule(ResourceId, Span),
}

impl Blockage {
    pub fn culprit(&self, network: &Network) -> Option<Culprit> {
        match self.stop.gate {
            Gate::Egress => rule_for_port_zero(network, self.question.from, Direction::Egress),
            Gate::Ingress => rule_for_port_zero(network, self.question.to, Direction::Ingress),
            _ => self
                .misplaced(network)
                .or_else(|| self.unused_table(network))
                .map(Culprit::Resource),
        }
    }

    fn misplaced(&self, network: &Network) -> Option<ResourceId> {
        let (question, stop) = (self.question, &self.stop);
        let vpc = |end| network.vpc_of(network.host(end)?);
        match stop.gate {
            Gate::NatRoute => stop.nat_gateway,
            Gate::ReplyRoute if self.connection.purpose == Purpose::Listener => {
                question.to.host().filter(|_| question.family == Family::V4)
            }
            Gate::Route | Gate::ReplyRoute if question.via == Via::Private => {
                let (from, to) = (vpc(question.from)?, vpc(question.to)?);
                let mut peerings = network.peerings.values();
                Some(
                    peerings
                        .find(|peering| peering.joins(from, to).is_yes())?
                        .id,
                )
            }
            Gate::Address => {
                let from = network.host(question.from)?;
                stop.resource
                    .filter(|id| *id == from.id && from.kind == HostKind::Function)
            }
            _ => None,
        }
    }

    /// That the table was meant for the subnet is a guess, which does not replace a proof.
    fn unused_table(&self, network: &Network) -> Option<ResourceId> {
        let is_routing = matches!(self.stop.gate, Gate::Route | Gate::ReplyRoute);
        let subnet = self
            .stop
            .resource
            .filter(|_| is_routing && !matches!(self.certainty, Certainty::Proven))?;
        Some(unused_way_out(network, network.subnets.get(&subnet)?.vpc.id()?)?.resource)
    }
}

fn rule_for_port_zero(network: &Network, end: End, direction: Direction) -> Option<Culprit> {
    let groups = network.host(end)?.groups.iter();
    let mut rules = groups.flat_map(|group| network.groups.for_port_zero(&group.link, direction));
    let definition = &rules.next()?.definition;
    Some(Culprit::Rule(definition.resource, definition.span()))
}

fn unused_way_out(network: &Network, vpc: ResourceId) -> Option<&RouteTable> {
    let routing = &network.routing;
    let is_unused = |table: &RouteTable| {
        let mut used = routing
            .associations
            .items()
            .chain(routing.main_tables.items());
        used.all(|used| used.link.is(table.key).is_no())
    };
    let leads_out = |table: &RouteTable| {
        let mut routes = routing.routes.of(table.key);
        routes.any(|(route, _)| {
            route.destination.is_everything() && route.definition.present.is_yes()
        })
    };
    routing.tables.values().find(|table| {
        table.key != vpc && table.vpc.id() == Some(vpc) && leads_out(table) && is_unused(table)
    })
}
