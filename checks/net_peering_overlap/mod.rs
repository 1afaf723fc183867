use itertools::{Itertools, iproduct};

use crate::aws::network::{Family, Link, Network, Range, overlap};
use crate::check::{Check, Deployment, Finding, Repeats};
use crate::eval::Configuration;

pub fn define() -> Check {
    Check::new("net-peering-overlap", include_str!("README.md"), run).repeats(Repeats::Pasted)
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    let config = deployment.config;
    let network = Network::of(config);
    for peering in network.peerings.values() {
        let [own, peers] =
            [&peering.requester, &peering.accepter].map(|vpc| ranges(config, &network, vpc));
        let resource = config.resource(peering.id);
        // Two ranges that conditions choose are usually chosen together, and so are not compared.
        let clash = |(own, peers): (&Range, &Range)| {
            let chosen = [own, peers]
                .into_iter()
                .filter(|range| range.known().is_none())
                .at_most_one()
                .ok()?;
            let [own, peers] = [own, peers].map(|range| range.in_each_branch(&resource.exists()));
            let clashes = |(one, other): &(Range, Range)| {
                one.known()
                    .zip(other.known())
                    .is_some_and(|(one, other)| overlap(one, other))
            };
            Some((iproduct!(own, peers).find(clashes)?, chosen.cloned()))
        };
        let Some(((one, other), chosen)) = iproduct!(&own, &peers).find_map(clash) else {
            continue;
        };
        let finding = Finding::refused(
            resource,
            resource.span_of("peer_vpc_id"),
            format!("this peering will fail: the VPCs' ranges {one} and {other} overlap"),
        )
        .related(one.value.span(), "the requester's range")
        .trace(other.value.origin(), "the accepter's range")
        .help("renumber one VPC, or join the two through PrivateLink");
        findings.push(match chosen {
            Some(chosen) => finding.in_branch(&one.value, &chosen.value),
            None => finding,
        });
    }
}

/// Those of a VPC that is created here, or the one by which it is looked up.
fn ranges<'c>(config: &'c Configuration<'c>, network: &Network, vpc: &Link) -> Vec<Range> {
    if !vpc.names_one(config) {
        return Vec::new();
    }
    let looked_up = || {
        let block = config
            .referent(&vpc.value)
            .filter(|source| source.is_data("aws_vpc"))?
            .get("cidr_block")?;
        Some(vec![Range::new(block, Family::V4)])
    };
    network
        .vpc(vpc)
        .map(|vpc| vpc.ranges.clone())
        .or_else(looked_up)
        .unwrap_or_default()
}
