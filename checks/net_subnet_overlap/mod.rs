use ipnet::IpNet;
use itertools::Itertools;

use crate::aws::network::{Network, Range, Subnet};
use crate::check::{Check, Deployment, Finding};

pub fn define() -> Check {
    Check::new("net-subnet-overlap", include_str!("README.md"), run)
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    let config = deployment.config;
    let network = Network::of(config);
    let subnets = network.subnets.values().filter(|subnet| {
        subnet.vpc.names_one(config) && !config.resource(subnet.id).is_representative()
    });
    let by_vpc = subnets
        .flat_map(blocks)
        .into_group_map_by(|block| block.subnet.vpc.target.clone());
    for mut blocks in by_vpc
        .into_values()
        .sorted_by_key(|blocks| blocks.first().map(|block| block.subnet.id))
    {
        // Blocks nest or lie apart, so in this order each one follows those that hold it.
        blocks.sort_by_key(|block| (block.net.network(), block.net.prefix_len()));
        let mut widest: Option<&Block> = None;
        for block in &blocks {
            let Some(outer) = widest.filter(|outer| outer.net.contains(&block.net)) else {
                widest = Some(block);
                continue;
            };
            let (subnet, other) = (
                config.resource(block.subnet.id),
                config.resource(outer.subnet.id),
            );
            if subnet.coexists_with(other).is_some() {
                let message = format!(
                    "AWS will refuse this subnet: {} overlaps {}, another subnet of its VPC",
                    block.range, outer.range
                );
                let finding = Finding::refused(subnet, subnet.span_of(block.argument), message)
                    .related(other.span_of(outer.argument), format!("{other} has {}", outer.range))
                    .trace_value(&block.range.value)
                    .help("give each subnet its own range; cidrsubnets() lays out ranges of different sizes");
                findings.push(finding);
            }
        }
    }
}

struct Block<'n> {
    subnet: &'n Subnet,
    argument: &'static str,
    range: &'n Range,
    net: IpNet,
}

fn blocks(subnet: &Subnet) -> impl Iterator<Item = Block<'_>> {
    let ranges = [
        ("cidr_block", &subnet.ipv4),
        ("ipv6_cidr_block", &subnet.ipv6),
    ];
    ranges.into_iter().filter_map(move |(argument, range)| {
        let range = range.as_ref()?;
        Some(Block {
            subnet,
            argument,
            range,
            net: range.known()?,
        })
    })
}
