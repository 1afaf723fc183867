use crate::aws::network::{Exit, NatGateway, Network};
use crate::check::{Check, Deployment, Finding, Repeats};
use crate::eval::Configuration;

pub fn define() -> Check {
    Check::new("net-nat-in-private-subnet", include_str!("README.md"), run)
        .needs_whole_root()
        .repeats(Repeats::Pasted)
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
    let exit = network.exit_of(config, subnet);
    let cause = match exit {
        Exit::Nat(..) if goes_in_circles(config, network, gateway) => {
            "its own subnet routes to a NAT gateway"
        }
        Exit::Nowhere { .. } => "its subnet has no route to an internet gateway",
        _ => return None,
    };
    let resource = config.resource(gateway.id);
    Some(
        Finding::broken(
            resource,
            resource.span_of("subnet_id"),
            format!("nothing behind this NAT gateway will reach the internet: {cause}"),
        )
        .in_subnet(resource, subnet, exit)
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
            Exit::Nat(_, link) => network.nat_gateway(link),
            _ => None,
        };
    std::iter::successors(Some(gateway), next)
        .nth(MAX_CHAIN)
        .is_some()
}
