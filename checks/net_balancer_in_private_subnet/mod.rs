use rustc_hash::FxHashSet;

use crate::aws::network::Exit;
use crate::aws::network::{Host, HostKind, Network, PublicAddress, Subnet};
use crate::check::{Check, Deployment, Finding};
use crate::eval::Configuration;
use crate::value::{ResourceId, Truth};

pub fn define() -> Check {
    Check::new(
        "net-balancer-in-private-subnet",
        include_str!("README.md"),
        run,
    )
    .needs_whole_root()
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    let config = deployment.config;
    let network = Network::of(config);
    let fronts = config.arguments_where(|facts| facts.connects_privately);
    let fronted: FxHashSet<ResourceId> = fronts.flat_map(|named| named.value.mentions()).collect();
    for host in network
        .hosts
        .by_id
        .values()
        .filter(|host| is_public_balancer(host) && !fronted.contains(&host.id))
    {
        findings.extend(
            network
                .subnets_of(host)
                .find_map(|subnet| check(config, &network, host, subnet)),
        );
    }
}

fn is_public_balancer(host: &Host) -> bool {
    matches!(
        (host.kind, &host.public_address),
        (HostKind::Balancer(_), PublicAddress::Stated(Truth::Yes, _))
    )
}

fn check<'c>(
    config: &'c Configuration<'c>,
    network: &Network,
    host: &Host,
    subnet: &Subnet,
) -> Option<Finding> {
    let (doubt, span, label) = match network.exit_of(config, subnet) {
        Exit::Nat(route, _) => (
            None,
            route.written.span(),
            "replies leave through a NAT gateway instead",
        ),
        Exit::Nowhere { table, doubt } => (
            doubt,
            config.resource(table.resource).span(),
            "that subnet uses this one's routes",
        ),
        Exit::InternetGateway(_) | Exit::Unknown => return None,
    };
    let balancer = config.resource(host.id);
    let message = "clients of this internet-facing balancer will time out: a subnet of it has no route to an internet gateway";
    Some(
        Finding::broken(balancer, balancer.span_of("subnets"), message)
                .unless(doubt.map(|why| format!("one is added elsewhere ({why})")))
            .related(config.resource(subnet.id).span(), "it is in this subnet")
            .related(span, label)
            .help("list only subnets that route 0.0.0.0/0 to an internet gateway, or set internal = true"),
    )
}
