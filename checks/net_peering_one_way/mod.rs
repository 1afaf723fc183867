use itertools::Itertools;

use crate::aws::network::{
    Lack, Link, Network, NextHop, Part, Peering, Range, Route, RouteTable, TableUse, overlap,
};

use crate::check::{Cause, Check, Deployment, Finding, Repeats};
use crate::eval::Configuration;
use crate::value::ResourceId;

pub fn define() -> Check {
    Check::new("net-peering-one-way", include_str!("README.md"), run)
        .needs_whole_root()
        .repeats(Repeats::Pasted)
}

struct Peerings<'n, 'c> {
    config: &'c Configuration<'c>,
    network: &'n Network,
    usage: TableUse<'n>,
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    let config = deployment.config;
    let network = Network::of(config);
    if network.peerings.is_empty() {
        return;
    }
    let peerings = Peerings {
        config,
        network: &network,
        usage: TableUse::read(config, &network),
    };
    let over_peerings =
        network
            .routing
            .routes
            .iter()
            .filter_map(|(table, route)| match &route.next_hop {
                NextHop::Peering(link) if route.definition.present.is_yes() => {
                    Some((link.id()?, (table, route)))
                }
                _ => None,
            });
    let routes = over_peerings.into_group_map();
    for peering in network.peerings.values() {
        let routes = routes
            .get(&peering.id)
            .map(Vec::as_slice)
            .unwrap_or_default();
        if routes.is_empty() {
            findings.extend(peerings.check_unrouted(peering));
        }
        let mut sides = peering.sides().into_iter();
        findings.extend(
            sides.find_map(|(vpc, peer)| peerings.check_side(peering, vpc.id()?, peer, routes)),
        );
    }
}

impl Peerings<'_, '_> {
    /// Reports `vpc` if its peer routes to it, and it has no way back.
    fn check_side(
        &self,
        peering: &Peering,
        vpc: ResourceId,
        peer: &Link,
        routes: &[(&Link, &Route)],
    ) -> Option<Finding> {
        let tables = self.usage.tables.get(&vpc)?;
        let is_ours = |table: &Link| tables.iter().any(|own| !table.is(own.key).is_no());
        let (_, inbound) = routes.iter().find(|(table, _)| !is_ours(table))?;
        let has_subnets = self.usage.subnets.contains_key(&vpc);
        let (in_use, unused): (Vec<&RouteTable>, Vec<&RouteTable>) = tables
            .iter()
            .partition(|table| !has_subnets || self.usage.may_be_used(table));
        if in_use
            .iter()
            .any(|table| self.may_lead_to(table, peering, peer))
        {
            return None;
        }
        let (resource, vpc) = (self.config.resource(peering.id), self.config.resource(vpc));
        let doubt = in_use
            .iter()
            .find_map(|table| table.hidden_routes(self.config))
            .or_else(|| vpc.shared_outside())
            .or_else(|| resource.shared_outside());

        let message = format!(
            "connections over this peering will time out: no subnet of {vpc} has a route back"
        );
        let is_proven = doubt.is_none();
        let finding = Finding::broken(resource, resource.span(), message)
            .lacks([Lack::new(vpc, Part::Route, None)])
            .blames(resource)
            .unless_route_is_added(doubt)
            .related(
                inbound.definition.span(),
                "the other VPC routes over it here",
            );
        let mut finding = self.with_tables(finding, &in_use);
        if let Some((_, route)) = routes.iter().find(|(table, _)| is_ours(table)) {
            finding = finding.related(
                route.definition.span(),
                "this is for another range, or in a table that is not used",
            );
        }
        if let Some(table) = unused
            .iter()
            .find(|table| self.may_lead_to(table, peering, peer))
        {
            let table = self.config.resource(table.resource);
            finding = finding.related(
                table.span(),
                "has such a route, but no subnet uses this one's table",
            );
            if !is_proven {
                finding = finding.cause(Cause::of(table));
            }
        }
        Some(finding.help(
            "in the tables that this VPC's subnets use, route the other VPC's range to the peering",
        ))
    }

    /// A peering of two VPCs with subnets, over which neither routes.
    fn check_unrouted(&self, peering: &Peering) -> Option<Finding> {
        let resource = self.config.resource(peering.id);
        let mut tables: Vec<&RouteTable> = Vec::new();
        for (vpc, peer) in peering.sides() {
            let own = self.usage.tables.get(&vpc.id()?)?;
            if own
                .iter()
                .any(|table| self.may_lead_to(table, peering, peer))
            {
                return None;
            }
            tables.extend(own);
        }
        let mut vpcs = peering.sides().into_iter().filter_map(|(vpc, _)| vpc.id());
        let has_subnets = vpcs.any(|vpc| self.usage.subnets.contains_key(&vpc));
        if !has_subnets || resource.shared_outside().is_some() {
            return None;
        }
        let finding = Finding::broken(
            resource,
            resource.span(),
            "this peering will carry nothing: neither VPC has a route over it",
        )
        .unless(Some("one is added elsewhere"))
        .help("in the tables of each VPC, route the other's range to the peering");
        Some(self.with_tables(finding, &tables))
    }

    fn with_tables(&self, finding: Finding, tables: &[&RouteTable]) -> Finding {
        let lack = |table: &&RouteTable| {
            Lack::new(self.config.resource(table.resource), Part::Route, None)
        };
        let finding = finding.lacks(tables.iter().map(lack));
        let headers = tables
            .iter()
            .map(|table| self.config.resource(table.resource).span());
        headers.unique().take(4).fold(finding, |finding, span| {
            finding.related(span, "has no route to the other VPC")
        })
    }

    fn may_lead_to(&self, table: &RouteTable, peering: &Peering, peer: &Link) -> bool {
        let leads_there = |(route, _): (&Route, _)| {
            let may_cross = match &route.next_hop {
                NextHop::Peering(link) => !link.is(peering.id).is_no(),
                NextHop::Unfollowed(_) => true,
                _ => false,
            };
            may_cross && self.may_cover(&route.destination, peer)
        };
        table.propagation.is_some() || self.network.routing.routes.of(table.key).any(leads_there)
    }

    fn may_cover(&self, destination: &Range, peer: &Link) -> bool {
        let Some((net, vpc)) = destination.known().zip(self.network.vpc(peer)) else {
            return true;
        };
        vpc.ranges
            .iter()
            .any(|range| range.known().is_none_or(|range| overlap(net, range)))
    }
}
