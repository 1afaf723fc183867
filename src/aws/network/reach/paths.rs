//! Which way a connection takes, and the way between two private addresses.

use ipnet::IpNet;

use super::acls::{Client, Leg};
use super::address::{Address, Place};
use super::groups::Remote;
use super::routes::Lookup;
use super::{Analysis, End, Gate, Hop, Outcome, Path, Via};
use crate::aws::network::Direction::{Egress, Ingress};
use crate::aws::network::{Direction, Family, Host, HostKind, Link, NextHop, Route};
use crate::source::Span;
use crate::value::{Truth, Unknown};

impl<'n> Analysis<'n, '_> {
    pub(super) fn paths(&self) -> Vec<Path> {
        let (sources, destinations) = (
            self.addresses(self.question.from),
            self.addresses(self.question.to),
        );
        let subnet = |address: &Address| match address {
            Address::Inside(place) => place.subnet.map(|subnet| subnet.id),
            _ => None,
        };
        let path = |(from, to)| Path {
            from_subnet: subnet(from),
            to_subnet: subnet(to),
            hops: self.hops(from, to),
        };
        itertools::iproduct!(&sources, &destinations)
            .map(path)
            .collect()
    }

    fn addresses(&self, end: End) -> Vec<Address<'n>> {
        match end {
            End::Host(id) => {
                let places = |host: &'n Host| {
                    host.subnets
                        .iter()
                        .map(move |subnet| Address::Inside(self.place(Some(host), &subnet.link)))
                };
                self.network
                    .hosts
                    .get(id)
                    .into_iter()
                    .flat_map(places)
                    .collect()
            }
            End::Range(net) => vec![self.locate(net)],
            End::Internet => vec![Address::Internet],
            End::Somewhere | End::ClientsOf(_) | End::Gateway(_) => vec![Address::Somewhere],
            End::Anyone | End::Neighbour | End::AnyEndpoint => vec![Address::Anyone],
        }
    }

    pub(super) fn place(&self, host: Option<&'n Host>, link: &'n Link) -> Place<'n> {
        let subnet = self.network.subnet(link);
        let fixed = host
            .and_then(|host| host.fixed_address.as_ref())
            .filter(|_| self.question.family == Family::V4);
        let range = fixed.or_else(|| subnet?.range(self.question.family));
        Place {
            host,
            link: Some(link),
            subnet,
            net: range.and_then(|range| range.known()),
        }
    }

    /// A range that lies in exactly one subnet is subject to that subnet's routes and ACL.
    fn locate(&self, net: IpNet) -> Address<'n> {
        let subnets = self.network.subnets.values();
        let holders = subnets.filter(|subnet| {
            subnet
                .range(self.question.family)
                .and_then(|range| range.known())
                .is_some_and(|block| block.contains(&net))
        });
        match itertools::Itertools::exactly_one(holders) {
            Ok(subnet) => Address::Inside(Place {
                host: None,
                link: None,
                subnet: Some(subnet),
                net: Some(net),
            }),
            Err(_) => Address::Block(net),
        }
    }

    fn hops(&self, from: &Address<'n>, to: &Address<'n>) -> Vec<Hop> {
        match (from, to) {
            (Address::Inside(source), Address::Inside(destination))
                if self.question.via == Via::Public =>
            {
                let (mut hops, seen) = self.outward(source, &self.own_public_address(destination));
                hops.extend(self.inward(&seen, destination));
                hops
            }
            (Address::Inside(source), Address::Inside(destination)) => {
                self.private(source, destination)
            }
            (Address::Inside(source), _) => match self.question.to {
                End::Anyone | End::AnyEndpoint => self.groups(source, Egress, to.into()),
                End::Gateway(endpoint) => self.through_gateway_endpoint(source, endpoint),
                _ => {
                    let mut hops = self.outward(source, to).0;
                    hops.extend(self.through_default_gateway(source));
                    hops
                }
            },
            (_, Address::Inside(destination)) => match self.question.from {
                End::Anyone | End::Neighbour => self.groups(destination, Ingress, from.into()),
                End::ClientsOf(balancer) => self.groups(
                    destination,
                    Ingress,
                    Remote {
                        address: from,
                        member: self.network.hosts.get(balancer),
                    },
                ),
                _ => self.inward(from, destination),
            },
            _ => vec![Hop::depends(
                Gate::Route,
                Unknown::because(
                    "neither end is in a subnet of this configuration",
                    Span::NOWHERE,
                ),
                "the path is not known",
            )],
        }
    }

    pub(super) fn groups(
        &self,
        place: &Place<'n>,
        direction: Direction,
        remote: Remote,
    ) -> Vec<Hop> {
        place
            .host
            .map(|host| self.through_groups(host, direction, &remote))
            .into_iter()
            .collect()
    }

    pub(super) fn acl(
        &self,
        place: &Place,
        direction: Direction,
        remote: &Address,
        leg: Leg,
    ) -> Vec<Hop> {
        self.through_acl(place, place.noun(), direction, remote, leg)
    }

    fn private(&self, source: &Place<'n>, destination: &Place<'n>) -> Vec<Hop> {
        let (from, to) = (Address::Inside(*source), Address::Inside(*destination));
        let is_one_instance = source
            .host
            .zip(destination.host)
            .is_some_and(|(own, other)| own.id == other.id && own.kind == HostKind::Instance);
        if let Some(host) = source
            .host
            .filter(|host| is_one_instance && !self.config.resource(host.id).is_representative())
        {
            return vec![
                Hop::new(
                    Gate::Route,
                    Outcome::Passes,
                    self.config.resource(host.id).span(),
                    "packets to its own private address never leave the instance",
                )
                .within(host.id),
            ];
        }
        let shares_subnet = match (
            source.subnet,
            destination.subnet,
            source.link.zip(destination.link),
        ) {
            (Some(own), Some(other), _) => (own.id == other.id).into(),
            (_, _, Some((own, other))) => own.same_as(other),
            _ => Truth::Depends(source.doubt()),
        };
        // A subnet's edge is crossed only if the ends are in different ones.
        let crossing = |hops: Vec<Hop>| match &shares_subnet {
            Truth::Yes => Vec::new(),
            Truth::No => hops,
            Truth::Depends(why) => hops
                .into_iter()
                .map(|hop| Hop {
                    outcome: Outcome::Depends(why.clone()),
                    ..hop
                })
                .collect(),
        };
        let reply = Leg::Reply(Client::at(source));
        let mut is_translated = false;
        let mut hops = self.groups(source, Egress, (&to).into());
        hops.extend(crossing(self.acl(source, Egress, &to, Leg::Request)));
        let forth = self.private_route(source, destination, Gate::Route, &mut is_translated);
        hops.extend(crossing(forth));
        if is_translated {
            return hops;
        }
        hops.extend(crossing(self.acl(
            destination,
            Ingress,
            &from,
            Leg::Request,
        )));
        hops.extend(self.groups(destination, Ingress, (&from).into()));
        hops.extend(crossing(self.acl(destination, Egress, &from, reply)));
        let back = self.private_route(destination, source, Gate::ReplyRoute, &mut is_translated);
        hops.extend(crossing(back));
        hops.extend(crossing(self.acl(source, Ingress, &to, reply)));
        hops
    }

    /// Sets `is_translated` if the packets may pass a NAT gateway, after which their source is not known.
    fn private_route(
        &self,
        place: &Place<'n>,
        other: &Place<'n>,
        gate: Gate,
        is_translated: &mut bool,
    ) -> Vec<Hop> {
        let destination = Address::Inside(*other);
        let lookup = Lookup::new(place, &destination, gate);
        let unknown = |why| {
            vec![Hop::depends(
                gate,
                why,
                "it is not known how the two subnets are joined",
            )]
        };
        let (Some(own), Some(others)) = (place.subnet, other.subnet) else {
            return unknown(if place.subnet.is_none() {
                place.doubt()
            } else {
                other.doubt()
            });
        };
        match own.vpc.same_as(&others.vpc) {
            Truth::Yes => Some(self.local_route(lookup, own))
                .into_iter()
                .filter(|hop| gate == Gate::Route || !matches!(hop.outcome, Outcome::Passes))
                .collect(),
            Truth::Depends(why) => unknown(why),
            Truth::No => self.along_routes(lookup, &mut |route| match &route.next_hop {
                NextHop::Peering(link) => {
                    vec![self.over_peering(lookup, route, link, [&own.vpc, &others.vpc])]
                }
                NextHop::Nat(link) => {
                    *is_translated = true;
                    self.through_nat(lookup, route, link)
                }
                NextHop::Unfollowed(why) => vec![lookup.unfollowed(route, why.clone())],
                NextHop::Local | NextHop::InternetGateway | NextHop::EgressOnlyGateway => {
                    vec![lookup.stop(route, "to a gateway, and not to the other VPC")]
                }
            }),
        }
    }

    fn over_peering(
        &self,
        lookup: Lookup,
        route: &Route,
        link: &Link,
        [own, other]: [&Link; 2],
    ) -> Hop {
        let Some(peering) = link.id().and_then(|id| self.network.peerings.get(&id)) else {
            return lookup.unfollowed(route, link.doubt());
        };
        let joined = peering.joins(own, other);
        let effect = if joined.is_no() {
            "over a peering with a third VPC"
        } else {
            "over a peering"
        };
        lookup.hop(route, Outcome::of(joined), effect)
    }
}
