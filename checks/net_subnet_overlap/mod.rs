use ipnet::IpNet;
use itertools::Itertools;

use crate::aws::network::{Network, Range, Subnet, overlap};
use crate::check::{Check, Deployment, Finding, Repeats};
use crate::eval::Configuration;
use crate::value::Value;

pub fn define() -> Check {
    Check::new("net-subnet-overlap", include_str!("README.md"), run).repeats(Repeats::Pasted)
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    let config = deployment.config;
    let network = Network::of(config);
    let subnets = network.subnets.values().filter(|subnet| {
        subnet.vpc.names_one(config) && !config.resource(subnet.id).is_representative()
    });
    let by_vpc = subnets
        .flat_map(|subnet| blocks(config, subnet))
        .into_group_map_by(|block| block.subnet.vpc.target.clone());
    for blocks in by_vpc
        .into_values()
        .sorted_by_key(|blocks| blocks.first().map(|block| block.subnet.id))
    {
        let (mut fixed, chosen): (Vec<_>, Vec<_>) = blocks
            .into_iter()
            .partition(|block| block.written.is_known());
        // Blocks nest or lie apart, so in this order each one follows those that hold it.
        fixed.sort_by_key(|block| (block.net.network(), block.net.prefix_len()));
        let mut widest: Vec<&Block> = Vec::new();
        for block in &fixed {
            match widest.last().filter(|outer| outer.net.contains(&block.net)) {
                Some(outer) => findings.extend(finding(config, block, outer)),
                None => widest.push(block),
            }
        }
        // Two ranges that conditions choose are usually chosen together, and so are not compared.
        for block in &chosen {
            let next = widest.partition_point(|other| other.net.broadcast() < block.net.network());
            let other = widest
                .get(next)
                .filter(|other| overlap(other.net, block.net));
            findings.extend(other.and_then(|other| finding(config, block, other)));
        }
    }
}

fn finding<'c>(config: &'c Configuration<'c>, block: &Block, outer: &Block) -> Option<Finding> {
    let (subnet, other) = (
        config.resource(block.subnet.id),
        config.resource(outer.subnet.id),
    );
    let both_exist = subnet.coexists_with(other)?;
    if !block.written.is_known() && !both_exist.is_yes() {
        return None;
    }
    let message = format!(
        "AWS will refuse this subnet: {} overlaps {}, another subnet of its VPC",
        block.range, outer.range
    );
    Some(
        Finding::refused(subnet, subnet.span_of(block.argument), message)
            .in_branch(&block.range.value, block.written)
            .related(
                other.span_of(outer.argument),
                format!("{other} has {}", outer.range),
            )
            .trace_value(&block.range.value)
            .help(
                "give each subnet its own range; cidrsubnets() lays out ranges of different sizes",
            ),
    )
}

struct Block<'n> {
    subnet: &'n Subnet,
    argument: &'static str,
    /// The argument's value, of which `range` may be one branch.
    written: &'n Value,
    range: Range,
    net: IpNet,
}

fn blocks<'n, 'c>(config: &'c Configuration<'c>, subnet: &'n Subnet) -> Vec<Block<'n>> {
    let mut blocks = Vec::new();
    for (argument, range) in [
        ("cidr_block", &subnet.ipv4),
        ("ipv6_cidr_block", &subnet.ipv6),
    ] {
        let Some(whole) = range else {
            continue;
        };
        for range in whole.in_each_branch(&config.resource(subnet.id).exists()) {
            blocks.extend(range.known().map(|net| Block {
                subnet,
                argument,
                written: &whole.value,
                range,
                net,
            }));
        }
    }
    blocks
}
