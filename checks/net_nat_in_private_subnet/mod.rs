use crate::aws::network::Exit;
use crate::aws::network::{NatGateway, Network};
use crate::check::{Check, Deployment, Finding};
use crate::eval::Configuration;

pub fn define() -> Check {
    Check::new("net-nat-in-private-subnet", include_str!("README.md"), run).needs_whole_root()
}

/// A gateway may send its traffic on through another. No real chain is longer than this.
const MAX_CHAIN: usize = 4;

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    let network = Network::of(deployment.config);
    let public = network
        .nat_gateways
        .values()
        .filter(|gateway| gateway.is_public.is_yes());
    findings.extend(public.filter_map(|gateway| check(deployment.config, &network, gateway)));
}

fn check<'c>(
    config: &'c Configuration<'c>,
    network: &Network,
    gateway: &NatGateway,
) -> Option<Finding> {
    let subnet = network.subnet(&gateway.subnet)?;
    let (cause, doubt, span, label) = match network.exit_of(config, subnet) {
        Exit::Nat(route, _) if goes_in_circles(config, network, gateway) => (
            "its own subnet routes to a NAT gateway",
            None,
            route.written.span(),
            "that subnet's default route",
        ),
        Exit::Nowhere { table, doubt } => (
            "its subnet has no route to an internet gateway",
            doubt,
            config.resource(table.resource).span(),
            "that subnet uses this one's routes",
        ),
        _ => return None,
    };
    let resource = config.resource(gateway.id);
    Some(
        Finding::broken(
            resource,
            resource.span_of("subnet_id"),
            format!("nothing behind this NAT gateway will reach the internet: {cause}"),
        )
        .unless(doubt.map(|why| format!("one is added elsewhere ({why})")))
        .related(config.resource(subnet.id).span(), "it is in this subnet")
        .related(span, label)
        .help("put the gateway in a subnet that routes 0.0.0.0/0 to an internet gateway"),
    )
}

fn goes_in_circles<'c>(
    config: &'c Configuration<'c>,
    network: &Network,
    gateway: &NatGateway,
) -> bool {
    let next =
        |gateway: &&NatGateway| match network.exit_of(config, network.subnet(&gateway.subnet)?) {
            Exit::Nat(_, link) => network.nat_gateways.get(&link.id()?),
            _ => None,
        };
    std::iter::successors(Some(gateway), next)
        .nth(MAX_CHAIN)
        .is_some()
}
