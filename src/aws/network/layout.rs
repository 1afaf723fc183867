//! Questions about how a network is laid out, which hold whatever traffic it carries.

use std::collections::HashMap;

use ipnet::IpNet;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{
    Definition, Family, Host, Link, Network, NextHop, Route, RouteTable, Subnet, Target, Traffic,
    is_private,
};
use crate::eval::Configuration;

use crate::value::{ResourceId, Truth, Unknown};

/// Where a subnet sends IPv4 traffic for the internet.
pub enum Exit<'n> {
    InternetGateway(&'n Route),
    Nat(&'n Route, &'n Link),
    Nowhere {
        table: &'n RouteTable,
        /// Why a route may be added outside the scan.
        doubt: Option<Unknown>,
    },
    Unknown,
}

impl Network {
    pub fn exit_of<'c>(&self, config: &'c Configuration<'c>, subnet: &Subnet) -> Exit<'_> {
        let Some(table) = self
            .table_of(subnet)
            .filter(|table| table.propagation.is_none())
        else {
            return Exit::Unknown;
        };
        let outward: Vec<_> = self
            .routing
            .routes
            .of(table.key)
            .filter(|(route, _)| may_lead_outside(route))
            .collect();
        match outward.as_slice() {
            [] => Exit::Nowhere {
                table,
                doubt: self
                    .routing
                    .hidden_routes(table, config.resource(subnet.id)),
            },
            [(route, Truth::Yes)]
                if route.definition.present.is_yes() && route.destination.is_everything() =>
            {
                match &route.next_hop {
                    NextHop::InternetGateway => Exit::InternetGateway(route),
                    NextHop::Nat(gateway) => Exit::Nat(route, gateway),
                    _ => Exit::Unknown,
                }
            }
            _ => Exit::Unknown,
        }
    }

    /// The one table that a subnet is sure to use.
    fn table_of(&self, subnet: &Subnet) -> Option<&RouteTable> {
        match self.routing.tables_of(subnet).as_slice() {
            [only] if only.present.is_yes() => self.table(&only.link),
            _ => None,
        }
    }

    /// The subnets created here that a host is sure to be in.
    pub fn subnets_of<'n>(&'n self, host: &'n Host) -> impl Iterator<Item = &'n Subnet> {
        let certain = host.subnets.iter().filter(|member| member.present.is_yes());
        certain.filter_map(|member| self.subnet(&member.link))
    }
}

pub(super) fn may_lead_outside(route: &Route) -> bool {
    route.destination.family != Some(Family::V6)
        && !route.destination.known().is_some_and(is_private)
        && !matches!(route.next_hop, NextHop::Local | NextHop::Peering(_))
}

pub fn overlap(one: IpNet, other: IpNet) -> bool {
    one.contains(&other) || other.contains(&one)
}

impl Network {
    /// Every group rule and ACL entry, with the packets that it is about.
    pub fn filters(&self) -> impl Iterator<Item = (Filter, &Definition, &Traffic)> {
        let (rules, entries) = (self.groups.rules.items(), self.acls.entries.items());
        let rules = rules.map(|rule| (Filter::GroupRule, &rule.definition, &rule.traffic));
        rules.chain(entries.map(|entry| (Filter::AclEntry, &entry.definition, &entry.traffic)))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Filter {
    GroupRule,
    AclEntry,
}

impl Filter {
    pub fn noun(self) -> &'static str {
        match self {
            Filter::GroupRule => "rule",
            Filter::AclEntry => "ACL entry",
        }
    }
}

/// Which tables the subnets of each VPC that is created here may use.
pub struct TableUse<'n> {
    pub subnets: HashMap<ResourceId, Vec<&'n Subnet>>,
    pub tables: HashMap<ResourceId, Vec<&'n RouteTable>>,
    used: FxHashSet<ResourceId>,
    /// Some association names a table that cannot be told.
    any_may_be_used: bool,
}

impl<'n> TableUse<'n> {
    pub fn read<'c>(config: &'c Configuration<'c>, network: &'n Network) -> TableUse<'n> {
        let (subnets, tables) = (network.subnets.values(), network.routing.tables.values());
        let subnets = subnets.filter_map(|subnet| Some((subnet.vpc.id()?, subnet)));
        let tables = tables.filter_map(|table| Some((table.vpc.id()?, table)));
        let mut usage = TableUse {
            subnets: subnets.into_group_map(),
            tables: tables.into_group_map(),
            used: FxHashSet::default(),
            any_may_be_used: false,
        };
        let associations = config.of_types(&[
            "aws_route_table_association",
            "aws_main_route_table_association",
        ]);
        let associated =
            associations.map(|association| association.required_link("route_table_id"));
        let of_subnets = network
            .subnets
            .values()
            .flat_map(|subnet| network.routing.tables_of(subnet))
            .map(|member| member.link);
        for link in associated.chain(of_subnets) {
            match link.target {
                Target::Own(key) => usage.used.extend([key]),
                Target::Among(keys) => usage.used.extend(keys),
                Target::Anything => usage.any_may_be_used = true,
                Target::Foreign(_) => {}
            }
        }
        usage
    }

    pub fn may_be_used(&self, table: &RouteTable) -> bool {
        self.any_may_be_used || self.used.contains(&table.key)
    }
}
