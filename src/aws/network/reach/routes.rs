//! Route tables: the longest prefix wins.

use super::address::{Address, Place};
use super::answer::{agreed, doubt_of, since};
use super::{Analysis, Gate, Hop, Outcome};
use crate::aws::network::{NextHop, Route, RouteTable, Subnet};
use crate::value::{ResourceId, Truth, Unknown};

/// A look-up in the table of one subnet.
#[derive(Clone, Copy)]
pub(super) struct Lookup<'a, 'n> {
    pub place: &'a Place<'n>,
    /// The noun for whose subnet it is.
    pub owner: &'a str,
    pub destination: &'a Address<'n>,
    pub gate: Gate,
}

impl<'a, 'n> Lookup<'a, 'n> {
    pub fn new(place: &'a Place<'n>, destination: &'a Address<'n>, gate: Gate) -> Self {
        Lookup {
            place,
            owner: place.noun(),
            destination,
            gate,
        }
    }

    pub fn stop(&self, route: &Route, effect: &str) -> Hop {
        self.hop(route, Outcome::Stops, effect)
    }

    /// A hop for a route that is taken. `effect` says where it leads.
    pub fn hop(&self, route: &Route, outcome: Outcome, effect: &str) -> Hop {
        let text = format!(
            "the {}'s subnet routes {} {effect}",
            self.owner, route.destination
        );
        Hop::new(self.gate, outcome, route.definition.span(), text)
            .within(route.definition.resource)
    }

    pub fn unfollowed(&self, route: &Route, why: Unknown) -> Hop {
        self.hop(
            route,
            Outcome::Depends(why),
            "to where it cannot be followed",
        )
    }
}

impl<'n> Analysis<'n, '_> {
    /// Follows each route that the subnet may take, and keeps what they agree on.
    pub(super) fn along_routes(
        &self,
        lookup: Lookup,
        follow: &mut dyn FnMut(&'n Route) -> Vec<Hop>,
    ) -> Vec<Hop> {
        let unknown = |why| {
            vec![Hop::depends(
                lookup.gate,
                why,
                format!("the routes of the {}'s subnet are not known", lookup.owner),
            )]
        };
        let Some(subnet) = lookup.place.subnet else {
            return unknown(lookup.place.doubt());
        };
        let (mut alternatives, mut doubt) = (Vec::new(), None);
        for member in self.network.routing.tables_of(subnet) {
            doubt = doubt.or(doubt_of(&member.present));
            let Some(table) = self.network.table(&member.link) else {
                alternatives.push(unknown(member.link.doubt()));
                continue;
            };
            let routes = self.candidates(table, lookup.destination);
            doubt = doubt.or(routes.iter().find_map(|(_, applies)| doubt_of(applies)));
            let has_route = routes.iter().any(|(_, applies)| applies.is_yes());
            let mut outcomes: Vec<Vec<Hop>> =
                routes.iter().map(|(route, _)| follow(route)).collect();
            if !has_route {
                outcomes.push(vec![self.no_route(table, subnet, lookup)]);
            }
            if let Some(why) = table
                .propagation
                .clone()
                .filter(|_| !has_route || !lookup.destination.is_public())
            {
                outcomes.push(unknown(why));
            }
            let weakened = |hop: Hop| {
                if hop.gate == lookup.gate && matches!(hop.outcome, Outcome::Stops) {
                    hop.doubted(self.hidden_routes(table, subnet))
                } else {
                    hop
                }
            };
            alternatives.extend(
                outcomes
                    .into_iter()
                    .map(|hops| hops.into_iter().map(weakened).collect()),
            );
        }
        agreed(alternatives, lookup.gate, doubt)
    }

    /// The longest route that surely matches, and all that may beat it.
    fn candidates(&self, table: &RouteTable, destination: &Address) -> Vec<(&'n Route, Truth)> {
        let applies = |(route, belongs): (&'n Route, Truth)| {
            let holds = self.holds(&route.destination, destination);
            (
                route,
                holds.and(belongs).and(route.definition.present.clone()),
            )
        };
        let mut routes: Vec<_> = self
            .network
            .routing
            .routes
            .of(table.key)
            .map(applies)
            .collect();
        routes.retain(|(_, applies)| !applies.is_no());
        let length = |route: &Route| route.destination.known().map(|net| net.prefix_len());
        // A range that is not known, yet surely matches, is a VPC's or a subnet's, and so beats a default route.
        let longest = routes
            .iter()
            .filter(|(_, applies)| applies.is_yes())
            .map(|(route, _)| length(route).unwrap_or(1))
            .max();
        routes.retain(|(route, _)| length(route).is_none() || length(route) >= longest);
        routes
    }

    fn hidden_routes(&self, table: &RouteTable, subnet: &Subnet) -> Option<Unknown> {
        let subnet = self.config.resource(subnet.id);
        let why = self.network.routing.hidden_routes(table, subnet)?;
        Some(since("the subnet may have more routes", &why))
    }

    fn no_route(&self, table: &RouteTable, subnet: &Subnet, lookup: Lookup) -> Hop {
        let text = format!(
            "the {}'s subnet has no route to {}",
            lookup.owner,
            lookup.destination.describe()
        );
        let at_subnet = self.config.resource(subnet.id).span();
        if self.network.vpcs.contains_key(&table.resource) {
            let hop = Hop::new(lookup.gate, Outcome::Stops, at_subnet, text).within(subnet.id);
            return hop.clue(
                at_subnet,
                "has no table of its own, and so uses the VPC's main one",
            );
        }
        let at_table = self.config.resource(table.resource).span();
        Hop::new(lookup.gate, Outcome::Stops, at_table, text)
            .within(table.resource)
            .clue(at_subnet, "this subnet uses that table")
    }

    /// A gateway endpoint adds its routes only to the tables that it is associated with.
    pub(super) fn endpoint_route(&self, place: &Place, id: ResourceId) -> Hop {
        let Some(subnet) = place.subnet else {
            return Hop::depends(
                Gate::Route,
                place.doubt(),
                "the subnet's routes are not known",
            );
        };
        let endpoint = self.config.resource(id);
        let tables = self.network.routing.tables_of(subnet);
        let served = self
            .network
            .routing
            .endpoint_tables
            .of(id)
            .flat_map(|(served, belongs)| {
                tables.iter().map(move |table| {
                    Truth::all([
                        served.link.same_as(&table.link),
                        belongs.clone(),
                        served.present.clone(),
                        table.present.clone(),
                    ])
                })
            });
        let is_served = Truth::any(served);
        let verb = if is_served.is_no() { "is not" } else { "is" };
        let text = format!(
            "the gateway endpoint {verb} associated with the route table of the {}'s subnet",
            place.noun()
        );
        Hop::new(
            Gate::Route,
            Outcome::of(is_served),
            endpoint.span_of("route_table_ids"),
            text,
        )
        .within(id)
        .doubted(endpoint.shared_outside())
    }

    /// Within a VPC the local route serves, unless a narrower one leads through an appliance.
    pub(super) fn local_route(&self, lookup: Lookup, subnet: &Subnet) -> Hop {
        let is_narrower = |route: &Route| {
            route.destination.known().is_some_and(|net| {
                self.vpc_ranges(lookup.place)
                    .filter_map(|range| range.known())
                    .any(|block| block.contains(&net))
            })
        };
        for route in self.network.routing.routes_of(subnet) {
            if let NextHop::Unfollowed(why) = &route.next_hop
                && is_narrower(route)
                && !self.holds(&route.destination, lookup.destination).is_no()
            {
                return lookup.unfollowed(route, why.clone());
            }
        }
        Hop::new(
            lookup.gate,
            Outcome::Passes,
            subnet.vpc.value.span(),
            "both ends are in one VPC, whose local route joins them",
        )
    }
}
