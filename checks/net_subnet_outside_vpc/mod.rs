use itertools::Itertools;

use crate::aws::network::{Family, Network, Subnet};
use crate::check::{Check, Deployment, Finding};
use crate::eval::Configuration;

pub fn define() -> Check {
    Check::new("net-subnet-outside-vpc", include_str!("README.md"), run).needs_whole_root()
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    let network = Network::of(deployment.config);
    findings.extend(
        network
            .subnets
            .values()
            .filter_map(|subnet| check(deployment.config, &network, subnet)),
    );
}

fn check<'c>(config: &'c Configuration<'c>, network: &Network, subnet: &Subnet) -> Option<Finding> {
    let (range, vpc) = (subnet.ipv4.as_ref()?, network.vpc(&subnet.vpc)?);
    let net = range.known().filter(|net| Family::of(*net) == Family::V4)?;
    let blocks = vpc
        .ranges
        .iter()
        .filter(|block| block.family == Some(Family::V4));
    if blocks
        .clone()
        .any(|block| block.known().is_none_or(|block| block.contains(&net)))
    {
        return None;
    }
    let (subnet, vpc) = (config.resource(subnet.id), config.resource(vpc.id));
    let message = format!(
        "AWS will refuse this subnet: {range} is not within its VPC's {}",
        blocks.format(" or ")
    );
    let other_block = vpc
        .exposure()
        .map(|why| format!("the VPC gets another block elsewhere ({why})"));
    Some(
        Finding::refused(subnet, subnet.span_of("cidr_block"), message)
            .unless(other_block)
            .related(vpc.span_of("cidr_block"), "the VPC's range")
            .trace_value(&range.value)
            .help("derive the range from the VPC's with cidrsubnet(), or add a secondary block to the VPC"),
    )
}
