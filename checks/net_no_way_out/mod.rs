use crate::aws::network::{
    Blockage, BlockageKind, Blockages, Certainty, Exit, Lack, NatGateway, Network, NextHop, Part,
    Purpose,
};
use crate::check::{Check, Deployment, Finding, Repeats};
use crate::eval::Configuration;

pub fn define() -> Check {
    Check::new("net-no-way-out", include_str!("README.md"), run)
        .needs_whole_root()
        .repeats(Repeats::Pasted)
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    let config = deployment.config;
    for blockage in Blockages::of(config).of_kind(BlockageKind::WayOut) {
        let (host, port) = (
            Blockage::noun(config, blockage.question.from),
            blockage.question.port,
        );
        let (outcome, label) = match blockage.connection.purpose {
            Purpose::ImagePull => (
                format!("the {host} cannot pull its images"),
                format!("needs its registry on {port}"),
            ),
            Purpose::AwsService(service) => (
                format!("the {host} cannot reach AWS's {service} service"),
                format!("needs {service} on {port}"),
            ),
            Purpose::AnyCall => (
                format!("the {host} will time out"),
                "these groups lack an egress rule".to_owned(),
            ),
            _ => (
                "this request will time out".to_owned(),
                format!("needs the internet on {port}"),
            ),
        };
        let may_be_supplied = matches!(blockage.certainty, Certainty::Unless(_));
        let finding = blockage.finding(config, &outcome, &label);
        findings.push(finding.unless_in_service_if(may_be_supplied));
    }
    // A workload that lacks its route tells the same fault better.
    if findings.iter().all(|finding| finding.cause.is_some()) {
        findings.extend(unrouted_gateway(config, &Network::of(config)));
    }
}

/// A NAT gateway that no route leads to, beside a subnet that has no way out.
fn unrouted_gateway<'c>(config: &'c Configuration<'c>, network: &Network) -> Option<Finding> {
    let mut next_hops = network.routing.routes.items().map(|route| &route.next_hop);
    if next_hops.any(|hop| matches!(hop, NextHop::Nat(_) | NextHop::Unfollowed(_))) {
        return None;
    }
    let is_unshared =
        |gateway: &&NatGateway| config.resource(gateway.id).shared_outside().is_none();
    let gateway = network.nat_gateways.values().find(is_unshared)?;
    let home = network.subnet(&gateway.subnet)?;
    let mut neighbours = network
        .subnets
        .values()
        .filter(|subnet| subnet.id != home.id && subnet.vpc.same_as(&home.vpc).is_yes());
    let (subnet, table) = neighbours.find_map(|subnet| match network.exit_of(config, subnet) {
        Exit::Nowhere { table, doubt: None } => {
            Some((config.resource(subnet.id), config.resource(table.resource)))
        }
        _ => None,
    })?;
    let resource = config.resource(gateway.id);
    Some(
        Finding::broken(
            resource,
            resource.span(),
            "this NAT gateway will carry nothing: no route leads to it",
        )
        .unless(Some("one is added elsewhere"))
        .lacks([Lack::new(table, Part::WayOut, None)])
        .related(subnet.span(), "this subnet has no way out")
        .related(table.span(), "its table has no default route")
        .help("route 0.0.0.0/0 to the gateway in the tables of the private subnets"),
    )
}
