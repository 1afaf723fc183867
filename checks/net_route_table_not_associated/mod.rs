use itertools::Itertools;

use crate::aws::network::{ENDPOINT, Exit, Lack, Network, Part, RouteTable, Subnet, TableUse};
use crate::check::{Check, Deployment, Finding, Kind, Remedy, Repeats};
use crate::eval::{Configuration, Resource};

pub fn define() -> Check {
    Check::new(
        "net-route-table-not-associated",
        include_str!("README.md"),
        run,
    )
    .never_proven()
    .needs_whole_root()
    .repeats(Repeats::Pasted)
}

const HELP: &str = "add an aws_route_table_association for each subnet that should use the table";

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    let config = deployment.config;
    let network = Network::of(config);
    let usage = TableUse::read(config, &network);
    let for_endpoints = network.routing.endpoint_tables.items();
    let for_endpoints = for_endpoints.filter_map(|table| table.link.id()).counts();
    findings.extend(
        config
            .of_type(ENDPOINT)
            .filter_map(|endpoint| check_endpoint(&network, endpoint)),
    );
    // In a VPC that is made elsewhere, a table may be meant for subnets that are too.
    let is_unassociated = |subnet: &&Subnet| {
        subnet.vpc.id().is_none() && !network.routing.associations.has(subnet.id)
    };
    if let Some(subnet) = network.subnets.values().find(is_unassociated) {
        let is_unused = |table: &&RouteTable| {
            table.vpc.same_as(&subnet.vpc).is_yes()
                && !usage.may_be_used(table)
                && has_routes(&network, table)
        };
        let unused = network.routing.tables.values().filter(is_unused);
        findings.extend(unused.filter_map(|table| check_table(config, table, Some(subnet))));
    }
    for vpc in network.vpcs.keys() {
        let (Some(subnets), Some(tables)) = (usage.subnets.get(vpc), usage.tables.get(vpc)) else {
            continue;
        };
        let (unassociated, associated): (Vec<&Subnet>, Vec<&Subnet>) = subnets
            .iter()
            .partition(|subnet| !network.routing.associations.has(subnet.id));
        let is_meant = |table: &&&RouteTable| {
            has_routes(&network, table) || for_endpoints.contains_key(&table.key)
        };
        let unused = tables
            .iter()
            .filter(|table| !usage.may_be_used(table))
            .filter(is_meant);
        let mut found: Vec<Finding> = unused
            .filter_map(|table| check_table(config, table, unassociated.first().copied()))
            .collect();
        if found.is_empty() {
            found = check_subnets(config, &network, &unassociated, &associated);
        }
        findings.append(&mut found);
    }
}

/// A gateway endpoint is nothing but routes, in the tables that it is associated with.
fn check_endpoint(network: &Network, endpoint: Resource) -> Option<Finding> {
    let is_gateway = endpoint
        .get("vpc_endpoint_type")
        .is_none_or(|kind| kind.as_str() == Some("Gateway"));
    let has_tables = endpoint
        .argument_names()
        .any(|name| name == "route_table_ids")
        || network.routing.endpoint_tables.has(endpoint.id());
    (is_gateway && !has_tables && endpoint.shared_outside().is_none()).then(|| {
        Finding::broken(
            endpoint,
            endpoint.span(),
            "this gateway endpoint will carry nothing: no route table is associated with it",
        )
        .unless(Some("that is done elsewhere"))
        .help("list the tables of its clients' subnets in route_table_ids")
    })
}

fn has_routes(network: &Network, table: &RouteTable) -> bool {
    let mut routes = network.routing.routes.of(table.key);
    routes.any(|(route, belongs)| belongs.is_yes() && route.definition.present.is_yes())
}

fn check_table<'c>(
    config: &'c Configuration<'c>,
    table: &RouteTable,
    subnet: Option<&Subnet>,
) -> Option<Finding> {
    let resource =
        Some(config.resource(table.resource)).filter(|resource| resource.is("aws_route_table"))?;
    let elsewhere = match resource.shared_outside() {
        None => "that is done elsewhere".to_owned(),
        Some(why) => subnet.map(|_| format!("that is done elsewhere ({why})"))?,
    };
    let message = "this table's routes will never apply: no subnet is associated with it";
    // Where every subnet has a table, this one is merely left over.
    let kind = if subnet.is_some() {
        Kind::Broken
    } else {
        Kind::Advice
    };
    let finding = Finding::new(kind.assumed(), resource, resource.span(), message)
        .unless(Some(elsewhere))
        .lacks([Lack::new(resource, Part::Route, None)])
        .label("is used by no subnet")
        .help(HELP);
    Some(match subnet {
        Some(subnet) => finding.blames(resource).related(
            config.resource(subnet.id).span(),
            "has no association, and so uses the VPC's main table",
        ),
        None => finding,
    })
}

/// Subnets that are left with no way out, though other instances of their block have a table.
fn check_subnets<'c>(
    config: &'c Configuration<'c>,
    network: &Network,
    unassociated: &[&Subnet],
    associated: &[&Subnet],
) -> Vec<Finding> {
    let block = |subnet: &Subnet| {
        let resource = config.resource(subnet.id);
        (
            resource.span(),
            resource
                .callers()
                .map(|call| call.header)
                .collect::<Vec<_>>(),
        )
    };
    let is_served = |subnet: &&&Subnet| {
        matches!(
            network.exit_of(config, subnet),
            Exit::InternetGateway(_) | Exit::Nat(..)
        )
    };
    let served = associated
        .iter()
        .filter(is_served)
        .into_group_map_by(|subnet| block(subnet));
    let check = |subnet: &&Subnet| {
        let sibling = config.resource(served.get(&block(subnet))?.first()?.id);
        let resource = config.resource(subnet.id);
        let message = "this subnet will have no way out: unlike others of its block, it is associated with no route table";
        let has_no_way_out = matches!(network.exit_of(config, subnet), Exit::Nowhere { .. });
        has_no_way_out.then(|| {
            Finding::broken(resource, resource.span(), message)
                .unless(Some("that is done elsewhere"))
                .lacks([Lack::new(resource, Part::WayOut, None)])
                .label(format!("{sibling} has a table"))
                .remedy(Remedy::RouteOut(resource.span()))
                .help(HELP)
        })
    };
    unassociated.iter().filter_map(check).collect()
}
