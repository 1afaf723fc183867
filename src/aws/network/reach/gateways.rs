//! Out of a VPC and into it: through internet gateways, NAT gateways and gateway endpoints.

use super::acls::{Client, Leg};
use super::address::{Address, Place};
use super::routes::Lookup;
use super::{Analysis, Gate, Hop, Outcome};
use crate::aws::network::Direction::{Egress, Ingress};
use crate::aws::network::{Link, NextHop, Route};
use crate::value::{ResourceId, Truth, Unknown};

const NAT: &str = "NAT gateway";
const NO_PRIVATE_ADDRESS: &str = "to an internet gateway, which carries no private address";

impl<'n> Analysis<'n, '_> {
    /// Also gives the address that the packets then come from.
    pub(super) fn outward(&self, source: &Place<'n>, to: &Address<'n>) -> (Vec<Hop>, Address<'n>) {
        let lookup = Lookup::new(source, to, Gate::Route);
        let mut seen = Vec::new();
        let mut hops = self.ipv6_address(source);
        hops.extend(self.groups(source, Egress, to.into()));
        hops.extend(self.acl(source, Egress, to, Leg::Request));
        hops.extend(self.beyond_vpc(lookup, &mut |route| match &route.next_hop {
            NextHop::InternetGateway | NextHop::EgressOnlyGateway => {
                seen.push(self.own_public_address(source));
                self.through_gateway(lookup, route)
            }
            NextHop::Nat(link) => {
                seen.push(self.nat_address(link));
                self.through_nat(lookup, route, link)
            }
            _ => {
                seen.push(Address::Somewhere);
                vec![aside(lookup, route)]
            }
        }));
        hops.extend(self.acl(source, Ingress, to, Leg::Reply(Client::at(source))));
        let seen = match seen.as_slice() {
            [only] => only.clone(),
            [] if source.host.is_some_and(|host| self.is_surely_public(host)) => {
                self.own_public_address(source)
            }
            _ => Address::Somewhere,
        };
        (hops, seen)
    }

    pub(super) fn through_gateway_endpoint(
        &self,
        source: &Place<'n>,
        endpoint: ResourceId,
    ) -> Vec<Hop> {
        let to = Address::Somewhere;
        let mut hops = self.groups(source, Egress, (&to).into());
        hops.extend(self.acl(source, Egress, &to, Leg::Request));
        hops.push(self.endpoint_route(source, endpoint));
        hops.extend(self.acl(source, Ingress, &to, Leg::Reply(Client::at(source))));
        hops
    }

    pub(super) fn inward(&self, from: &Address<'n>, destination: &Place<'n>) -> Vec<Hop> {
        let lookup = Lookup::new(destination, from, Gate::ReplyRoute);
        let mut hops = self.ipv6_address(destination);
        if from.is_public() && !self.is_in_vpc(destination, from) {
            hops.extend(self.public_address(destination));
            hops.extend(self.block_public_access(destination, Ingress));
        }
        hops.extend(self.acl(destination, Ingress, from, Leg::Request));
        hops.extend(self.groups(destination, Ingress, from.into()));
        hops.extend(self.acl(destination, Egress, from, Leg::Reply(Client::Outsider)));
        hops.extend(self.beyond_vpc(lookup, &mut |route| match &route.next_hop {
            NextHop::InternetGateway if from.is_public() => {
                vec![lookup.hop(route, Outcome::Passes, "to an internet gateway")]
            }
            NextHop::InternetGateway => vec![lookup.stop(route, NO_PRIVATE_ADDRESS)],
            NextHop::Nat(_) => {
                vec![lookup.stop(route, "to a NAT gateway, which lets no connection in")]
            }
            NextHop::EgressOnlyGateway => vec![lookup.stop(
                route,
                "to an egress-only gateway, which lets no connection in",
            )],
            _ => vec![aside(lookup, route)],
        }));
        hops
    }

    fn is_in_vpc(&self, place: &Place, address: &Address) -> bool {
        matches!(address, Address::Block(_))
            && self
                .vpc_ranges(place)
                .any(|range| self.holds(range, address).is_yes())
    }

    /// As [`Analysis::along_routes`], for an address that may turn out to lie in the VPC itself.
    fn beyond_vpc(
        &self,
        lookup: Lookup,
        follow: &mut dyn FnMut(&'n Route) -> Vec<Hop>,
    ) -> Vec<Hop> {
        let (Address::Block(_), Some(subnet)) = (lookup.destination, lookup.place.subnet) else {
            return self.along_routes(lookup, follow);
        };
        let is_local = match self.network.vpc(&subnet.vpc) {
            Some(_) => Truth::any(
                self.vpc_ranges(lookup.place)
                    .map(|range| self.holds(range, lookup.destination)),
            ),
            None if lookup.destination.is_public() => Truth::No,
            None => Truth::Depends(subnet.vpc.doubt()),
        };
        match is_local {
            Truth::Yes => vec![self.local_route(lookup, subnet)],
            Truth::Depends(why) if !lookup.destination.is_public() => vec![Hop::depends(
                lookup.gate,
                why,
                "the range may lie inside the VPC or outside it",
            )],
            _ => self.along_routes(lookup, follow),
        }
    }

    fn through_gateway(&self, lookup: Lookup, route: &Route) -> Vec<Hop> {
        if !lookup.destination.is_public() {
            return vec![lookup.stop(route, NO_PRIVATE_ADDRESS)];
        }
        let at_route = |hop: Hop| {
            hop.clue(
                route.definition.span(),
                "this route serves only hosts with a public address",
            )
        };
        let mut hops = vec![lookup.hop(route, Outcome::Passes, "to an internet gateway")];
        hops.extend(self.public_address(lookup.place).map(at_route));
        hops.extend(self.block_public_access(lookup.place, Egress));
        hops
    }

    pub(super) fn through_nat(
        &self,
        lookup: Lookup<'_, 'n>,
        route: &Route,
        link: &Link,
    ) -> Vec<Hop> {
        let Some(gateway) = self.network.nat_gateway(link) else {
            return vec![lookup.unfollowed(route, link.doubt())];
        };
        let (from, to) = (Address::Inside(*lookup.place), lookup.destination);
        let place = self.place(None, &gateway.subnet);
        let is_apart =
            place.subnet.map(|subnet| subnet.id) != lookup.place.subnet.map(|subnet| subnet.id);
        let onward = Lookup {
            place: &place,
            owner: NAT,
            destination: to,
            gate: Gate::NatRoute,
        };
        let mut hops = vec![lookup.hop(route, Outcome::Passes, "to a NAT gateway")];
        if is_apart {
            hops.extend(self.through_acl(&place, NAT, Ingress, &from, Leg::Request));
        }
        hops.extend(self.through_acl(&place, NAT, Egress, to, Leg::Request));
        let way_on = self.along_routes(onward, &mut |route| {
            vec![match &route.next_hop {
                NextHop::InternetGateway if !to.is_public() => {
                    onward.stop(route, NO_PRIVATE_ADDRESS)
                }
                NextHop::InternetGateway if gateway.is_public.is_no() => onward.stop(
                    route,
                    "to an internet gateway, which a private NAT gateway cannot use",
                ),
                NextHop::InternetGateway => onward.hop(
                    route,
                    Outcome::of(gateway.is_public.clone()),
                    "to an internet gateway",
                ),
                NextHop::Nat(next) if next.is(gateway.id).is_yes() => {
                    onward.stop(route, "back to the gateway itself")
                }
                _ => aside(onward, route),
            }]
        });
        let nat_gateway = Some(gateway.id);
        hops.extend(way_on.into_iter().map(|hop| Hop { nat_gateway, ..hop }));
        if to.is_public() {
            hops.extend(self.block_public_access(&place, Egress));
        }
        hops.extend(self.through_acl(&place, NAT, Ingress, to, Leg::Reply(Client::Managed)));
        if is_apart {
            let reply = Leg::Reply(Client::at(lookup.place));
            hops.extend(self.through_acl(&place, NAT, Egress, &from, reply));
        }
        hops
    }
}

/// For a route that leads neither to the internet nor to a known end.
fn aside(lookup: Lookup, route: &Route) -> Hop {
    match &route.next_hop {
        NextHop::Peering(_)
            if lookup.destination.is_public() && route.destination.is_everything() =>
        {
            lookup.stop(
                route,
                "over a peering, which does not lead on to the internet",
            )
        }
        NextHop::Unfollowed(why) => lookup.unfollowed(route, why.clone()),
        _ => lookup.unfollowed(
            route,
            Unknown::because(
                "the path beyond this route is not followed",
                route.definition.span(),
            ),
        ),
    }
}
