use crate::aws::network::{Exit, Host, Network, Subnet};
use crate::check::{Check, Deployment, Finding, Repeats};
use crate::eval::Configuration;

pub fn define() -> Check {
    Check::new(
        "net-balancer-in-private-subnet",
        include_str!("README.md"),
        run,
    )
    .needs_whole_root()
    .repeats(Repeats::Pasted)
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    let config = deployment.config;
    let network = Network::of(config);

    for host in network.hosts.iter() {
        if host.is_internet_facing_balancer()
            && host.public_at().is_some()
            && !host.has_private_clients
        {
            let mut subnets = network.subnets_of(host);
            findings.extend(subnets.find_map(|subnet| check(config, &network, host, subnet)));
        }
    }
}

fn check<'c>(
    config: &'c Configuration<'c>,
    network: &Network,
    host: &Host,
    subnet: &Subnet,
) -> Option<Finding> {
    let exit = network.exit_of(config, subnet);
    if !matches!(exit, Exit::Nat(..) | Exit::Nowhere { .. }) {
        return None;
    }
    let balancer = config.resource(host.id);
    let message = "clients of this internet-facing balancer will time out: a subnet of it has no route to an internet gateway";
    Some(
        Finding::broken(balancer, balancer.span_of("subnets"), message)
                .in_subnet(balancer, subnet, exit)
            .help("list only subnets that route 0.0.0.0/0 to an internet gateway, or set internal = true"),
    )
}
