use itertools::Itertools;

use crate::aws::network::{Family, Lack, Network, Part, Range, Subnet};
use crate::check::{Check, Deployment, Finding, Remedy, Repeats};
use crate::eval::{Configuration, Resource};

pub fn define() -> Check {
    Check::new("net-subnet-outside-vpc", include_str!("README.md"), run)
        .needs_whole_root()
        .repeats(Repeats::Pasted)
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
    let blocks = vpc
        .ranges
        .iter()
        .filter(|block| block.family == Some(Family::V4));
    let blocks: Vec<Range> = blocks.cloned().collect();
    let (subnet, vpc) = (config.resource(subnet.id), config.resource(vpc.id));
    let branches = |range: &Range| range.in_each_branch(&subnet.exists());
    // Only one of the two may be chosen by a condition: two choices are usually made together.
    let (primary, secondary) = blocks.split_first()?;
    let by_vpc = || {
        branches(primary).into_iter().find_map(|branch| {
            let finding = outside(
                subnet,
                range,
                vpc,
                &[std::slice::from_ref(&branch), secondary].concat(),
            )?;
            Some(finding.in_branch(&branch.value, &primary.value))
        })
    };
    let by_subnet = branches(range).into_iter().find_map(|branch| {
        Some(outside(subnet, &branch, vpc, &blocks)?.in_branch(&branch.value, &range.value))
    });
    by_subnet.or_else(by_vpc)
}

fn outside(subnet: Resource, range: &Range, vpc: Resource, blocks: &[Range]) -> Option<Finding> {
    let net = range.known().filter(|net| Family::of(*net) == Family::V4)?;
    if blocks
        .iter()
        .any(|block| block.known().is_none_or(|block| block.contains(&net)))
    {
        return None;
    }
    let message = format!(
        "AWS will refuse this subnet: {range} is not within its VPC's {}",
        blocks.iter().format(" or ")
    );
    let other_block = vpc
        .shared_outside()
        .map(|why| format!("the VPC gets another block elsewhere ({why})"));
    let help =
        "derive the range from the VPC's with cidrsubnet(), or add a secondary block to the VPC";
    let finding = Finding::refused(subnet, subnet.span_of("cidr_block"), message)
        .unless(other_block)
        .lacks([Lack::new(vpc, Part::Block, None)])
        .related(vpc.span_of("cidr_block"), "the VPC's range")
        .trace_value(&range.value)
        .remedy(Remedy::Renumber(vpc.span()));
    Some(finding.help(help))
}
