//! Route tables, their routes, and the subnets that use them.

use std::collections::BTreeMap;

use super::group::hidden_additions;
use super::owned::Owned;
use super::{ENDPOINT, Family, Link, Member, ROUTE_TABLE, Range, Subnet, VPC, Written};
use crate::eval::{Configuration, Resource};
use crate::value::{ResourceId, Truth, Unknown, Value};

const TARGET_ARGUMENTS: [&str; 11] = [
    "gateway_id",
    "nat_gateway_id",
    "vpc_peering_connection_id",
    "egress_only_gateway_id",
    "transit_gateway_id",
    "vpc_endpoint_id",
    "network_interface_id",
    "instance_id",
    "local_gateway_id",
    "carrier_gateway_id",
    "core_network_arn",
];

#[derive(Default)]
pub struct Routing {
    /// Those that the configuration creates or adopts, and the first table of each VPC that it creates.
    pub tables: BTreeMap<ResourceId, RouteTable>,
    /// By table. The local route is left out.
    pub routes: Owned<Route>,
    /// The tables that are associated, by subnet.
    pub associations: Owned<Member>,
    /// The tables that are made the main one, by VPC.
    pub main_tables: Owned<Member>,
    /// The tables that route to a gateway endpoint, by endpoint.
    pub endpoint_tables: Owned<Member>,
}

pub struct RouteTable {
    pub key: ResourceId,
    /// What declares it: for a VPC's first table that nothing adopts, the VPC.
    pub resource: ResourceId,
    pub vpc: Link,
    /// Why routes may be learnt from a virtual private gateway.
    pub propagation: Option<Unknown>,
}

#[derive(Clone, Debug)]
pub struct Route {
    pub written: Written,
    pub destination: Range,
    /// By what the id names, in whichever argument it stands.
    pub next_hop: NextHop,
    /// The argument that names the next hop, and its value.
    pub target: Option<(&'static str, Value)>,
}

#[derive(Clone, Debug)]
pub enum NextHop {
    Local,
    InternetGateway,
    EgressOnlyGateway,
    Nat(Link),
    Peering(Link),
    /// A transit gateway, an appliance, or a target that is not known.
    Unfollowed(Unknown),
}

impl RouteTable {
    /// Why it may have routes that the scan cannot see.
    pub fn hidden_routes<'c>(&self, config: &'c Configuration<'c>) -> Option<Unknown> {
        hidden_additions(config.resource(self.resource), "route")
    }
}

impl Routing {
    pub(super) fn read<'c>(config: &'c Configuration<'c>) -> Routing {
        let mut routing = Routing::default();
        for vpc in config.of_type(VPC) {
            let key = vpc.id();
            routing.tables.insert(
                key,
                RouteTable {
                    key,
                    resource: key,
                    vpc: Link::own(key, vpc.span()),
                    propagation: None,
                },
            );
        }
        for table in config.of_types(&[ROUTE_TABLE, "aws_default_route_table"]) {
            routing.add_table(table);
        }
        for route in config.of_type("aws_route") {
            let owner = route.required_link("route_table_id");
            routing.add_route(config, Written::standalone(route, &owner), owner);
        }
        for propagation in config.of_type("aws_vpn_gateway_route_propagation") {
            let owner = propagation.required_link("route_table_id");
            for table in routing
                .tables
                .values_mut()
                .filter(|table| !owner.is(table.key).is_no())
            {
                table.propagation = Some(learnt_routes(propagation));
            }
        }
        routing.associations = associations(config, "aws_route_table_association", "subnet_id");
        routing.main_tables = associations(config, "aws_main_route_table_association", "vpc_id");
        routing.endpoint_tables = associations(
            config,
            "aws_vpc_endpoint_route_table_association",
            "vpc_endpoint_id",
        );
        for endpoint in config.of_type(ENDPOINT) {
            for table in endpoint.links("route_table_ids[]") {
                routing
                    .endpoint_tables
                    .push(Link::own(endpoint.id(), endpoint.span()), table);
            }
        }
        routing
    }

    fn add_table(&mut self, table: Resource) {
        let key = table.resolved(&[ROUTE_TABLE]).unwrap_or(table).id();
        let vpc = self
            .tables
            .remove(&key)
            .map_or_else(|| table.required_link("vpc_id"), |first| first.vpc);
        let propagation = table
            .each("propagating_vgws")
            .all()
            .next()
            .map(|_| learnt_routes(table));
        self.tables.insert(
            key,
            RouteTable {
                key,
                resource: table.id(),
                vpc,
                propagation,
            },
        );
        let owner = Link::own(key, table.span());
        for written in Written::inline(table, "route", &owner) {
            self.add_route(table.config(), written, owner.clone());
        }
    }

    fn add_route<'c>(&mut self, config: &'c Configuration<'c>, written: Written, owner: Link) {
        let target = written.first(&TARGET_ARGUMENTS);
        let next_hop = next_hop(config, &written);
        // More than one is set only where it is not known which of them is null.
        let destinations = [
            written
                .first(&["cidr_block", "destination_cidr_block"])
                .map(|(_, block)| Range::new(block, Family::V4)),
            written
                .first(&["ipv6_cidr_block", "destination_ipv6_cidr_block"])
                .map(|(_, block)| Range::new(block, Family::V6)),
            written
                .get("destination_prefix_list_id")
                .map(Range::prefix_list),
        ];
        for destination in destinations.into_iter().flatten() {
            self.routes.push(
                owner.clone(),
                Route {
                    written: written.clone(),
                    destination,
                    next_hop: next_hop.clone(),
                    target: target.clone(),
                },
            );
        }
    }

    /// Each table that a subnet may use, with whether it does. With no association, that is the main one.
    pub fn tables_of(&self, subnet: &Subnet) -> Vec<Member> {
        chosen(&self.associations, subnet.id, || match subnet.vpc.id() {
            Some(vpc) => chosen(&self.main_tables, vpc, || {
                vec![Member::certain(Link::own(vpc, subnet.vpc.value.span()))]
            }),
            None => vec![Member::certain(subnet.vpc.clone())],
        })
    }
}

/// What is associated with `key`, and the fallback unless something surely is.
pub(super) fn chosen(
    associations: &Owned<Member>,
    key: ResourceId,
    fallback: impl FnOnce() -> Vec<Member>,
) -> Vec<Member> {
    let given = |member: &Member, condition: Truth| Member {
        link: member.link.clone(),
        present: condition.and(member.present.clone()),
    };
    let mut members: Vec<Member> = associations
        .of(key)
        .map(|(member, belongs)| given(member, belongs))
        .collect();
    let has_none = !Truth::any(members.iter().map(|member| member.present.clone()));
    if has_none.is_no() {
        members.retain(|member| member.present.is_yes());
    } else {
        members.extend(
            fallback()
                .iter()
                .map(|member| given(member, has_none.clone())),
        );
    }
    members
}

fn associations<'c>(
    config: &'c Configuration<'c>,
    type_name: &str,
    argument: &'static str,
) -> Owned<Member> {
    let mut associations = Owned::default();
    for association in config.of_type(type_name) {
        if let Some(owner) = association.link(argument) {
            let link = association.required_link("route_table_id");
            let present = association.exists_given(&owner);
            associations.push(owner, Member { link, present });
        }
    }
    associations
}

fn learnt_routes(resource: Resource) -> Unknown {
    Unknown::because(
        "the table learns routes from a virtual private gateway",
        resource.span(),
    )
}

fn next_hop<'c>(config: &'c Configuration<'c>, written: &Written) -> NextHop {
    let unfollowed = |why: String| NextHop::Unfollowed(Unknown::because(why, written.span()));
    let mut targets = TARGET_ARGUMENTS
        .iter()
        .filter_map(|name| Some((*name, written.get(name)?)));
    let (Some((argument, value)), None) = (targets.next(), targets.next()) else {
        return unfollowed("the route's target is not known".to_owned());
    };
    let named = config.referent(&value).map(Resource::type_name);
    let literal = value.as_str().unwrap_or_default();
    match (named, argument) {
        _ if literal == "local" => NextHop::Local,
        (Some("aws_internet_gateway"), _) => NextHop::InternetGateway,
        (_, "gateway_id") if literal.starts_with("igw-") => NextHop::InternetGateway,
        (Some("aws_egress_only_internet_gateway"), _) | (_, "egress_only_gateway_id") => {
            NextHop::EgressOnlyGateway
        }
        (Some("aws_nat_gateway"), _) | (_, "nat_gateway_id") => {
            NextHop::Nat(Link::new(config, value, &["aws_nat_gateway"]))
        }
        (Some("aws_vpc_peering_connection"), _) | (_, "vpc_peering_connection_id") => {
            NextHop::Peering(Link::new(config, value, &["aws_vpc_peering_connection"]))
        }
        _ => unfollowed(format!("the path beyond `{argument}` is not followed")),
    }
}
