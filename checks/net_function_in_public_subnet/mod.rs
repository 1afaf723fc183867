use crate::aws::network::ENDPOINT;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::aws::network::Exit;
use crate::aws::network::{Blockage, BlockageKind, Blockages, Gate, HostKind, Intentions, Network};
use crate::check::{Check, Claim, Deployment, Finding, Kind};
use crate::eval::{Configuration, Resource};
use crate::source::Span;
use crate::value::ResourceId;

pub fn define() -> Check {
    Check::new(
        "net-function-in-public-subnet",
        include_str!("README.md"),
        run,
    )
    .needs_whole_root()
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    let config = deployment.config;
    let network = Network::of(config);
    for host in network
        .hosts
        .by_id
        .values()
        .filter(|host| host.kind == HostKind::Function)
    {
        let function = config.resource(host.id);
        let Some((subnet, route)) =
            network
                .subnets_of(host)
                .find_map(|subnet| match network.exit_of(config, subnet) {
                    Exit::InternetGateway(route) => Some((subnet, route)),
                    _ => None,
                })
        else {
            continue;
        };
        let uses = config.model(Uses::read);
        let need = uses.stranded.get(&host.id);
        let has_other_use = uses.calls_inside.contains(&host.id)
            || subnet
                .vpc
                .id()
                .is_some_and(|vpc| uses.with_endpoints.contains(&vpc));
        if need.is_none() && (has_other_use || has_ipv6(function)) {
            continue;
        }
        let claim = need.map_or(Kind::Broken.assumed(), |(claim, _)| *claim);
        let message = "this function's calls to the internet and to AWS will time out: its subnet routes to an internet gateway, and a function has no public address";
        let finding = Finding::new(claim, function, function.span_of("vpc_config"), message)
            .related(config.resource(subnet.id).span(), "it is in this subnet")
            .related(route.written.span(), "this route serves only hosts with a public address")
            .help("move the function to subnets that route to a NAT gateway, or add endpoints for the services that it calls");
        findings.push(need.iter().fold(finding, |finding, (_, span)| {
            finding.related(*span, "it needs a way out for this")
        }));
    }
}

/// What is known of why functions are in their VPCs.
struct Uses {
    /// For each host that lacks a public address which it needs: how sure that is, and what calls for it.
    stranded: FxHashMap<ResourceId, (Claim, Span)>,
    calls_inside: FxHashSet<ResourceId>,
    with_endpoints: FxHashSet<ResourceId>,
}

impl Uses {
    fn read<'c>(config: &'c Configuration<'c>) -> Uses {
        let (blockages, intentions) = (Blockages::of(config), Intentions::of(config));
        let lacks_address = |blockage: &&Blockage| {
            blockage.kind == BlockageKind::Layout && blockage.stop.gate == Gate::Address
        };
        // The surest come first, and so must be the last to be inserted.
        let stranded = blockages.all.iter().rev().filter(lacks_address);
        let ways = intentions
            .connections
            .iter()
            .filter_map(|connection| connection.ways.first());
        Uses {
            stranded: stranded
                .filter_map(|blockage| {
                    Some((
                        blockage.question.from.host()?,
                        (blockage.claim(), blockage.connection.span()),
                    ))
                })
                .collect(),
            calls_inside: ways
                .filter_map(|way| way.to.host().and(way.from.host()))
                .collect(),
            with_endpoints: config
                .of_type(ENDPOINT)
                .filter_map(|endpoint| endpoint.required_link("vpc_id").id())
                .collect(),
        }
    }
}

fn has_ipv6(function: Resource) -> bool {
    let blocks = function.each("vpc_config");
    blocks
        .all()
        .filter_map(|block| block.get("ipv6_allowed_for_dual_stack"))
        .any(|flag| !flag.truth().is_no())
}
