use rustc_hash::{FxHashMap, FxHashSet};

use crate::aws::network::{Blockages, Connections, ENDPOINT, Exit, Gate, HostKind, Network};
use crate::check::{Check, Claim, Deployment, Finding, Kind, Repeats};
use crate::eval::Configuration;
use crate::source::Span;
use crate::value::{ResourceId, Value};

pub fn define() -> Check {
    Check::new(
        "net-function-in-public-subnet",
        include_str!("README.md"),
        run,
    )
    .needs_whole_root()
    .repeats(Repeats::Pasted)
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    let config = deployment.config;
    let network = Network::of(config);
    for host in network.hosts.of_kinds(&[HostKind::Function]) {
        let function = config.resource(host.id);
        let mut exits = network
            .subnets_of(host)
            .map(|subnet| (subnet, network.exit_of(config, subnet)));
        let Some((subnet, exit)) = exits.find(|(_, exit)| matches!(exit, Exit::InternetGateway(_)))
        else {
            continue;
        };
        let uses = config.model(Uses::read);
        let need = uses.without_address.get(&host.id);
        let has_other_use = uses.calls_inside.contains(&host.id)
            || subnet
                .vpc
                .id()
                .is_some_and(|vpc| uses.with_endpoints.contains(&vpc));
        let has_ipv6 = function.any_at("vpc_config.ipv6_allowed_for_dual_stack", Value::truth);
        if need.is_none() && (has_other_use || !has_ipv6.is_no()) {
            continue;
        }
        let claim = need.map_or(Kind::Broken.assumed(), |(claim, _)| *claim);
        let assumption = if claim.is_proven() {
            ""
        } else {
            ", if it makes any"
        };
        let message = format!(
            "this function's calls to the internet and to AWS will time out{assumption}: its subnet routes to an internet gateway, and a function has no public address"
        );
        let finding = Finding::new(claim, function, function.span_of("vpc_config"), message)
            .in_subnet(function, subnet, exit)
            .help("move the function to subnets that route to a NAT gateway, or add endpoints for the services that it calls");
        findings.push(need.iter().fold(finding, |finding, (_, span)| {
            finding.related(*span, "it needs a way out for this")
        }));
    }
}

/// What is known of why functions are in their VPCs.
struct Uses {
    /// For each host that lacks a public address which it needs: how sure that is, and what calls for it.
    without_address: FxHashMap<ResourceId, (Claim, Span)>,
    calls_inside: FxHashSet<ResourceId>,
    with_endpoints: FxHashSet<ResourceId>,
}

impl Uses {
    fn read<'c>(config: &'c Configuration<'c>) -> Uses {
        let (blockages, connections) = (Blockages::of(config), Connections::of(config));
        // The surest come first, and so must be the last to be inserted.
        let without_address = blockages.all().rev();
        let without_address =
            without_address.filter(|blockage| blockage.stop.gate == Gate::Address);
        let ways = connections
            .all
            .iter()
            .filter_map(|connection| connection.ways.first());
        Uses {
            without_address: without_address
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
