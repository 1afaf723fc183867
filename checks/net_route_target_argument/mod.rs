use crate::aws::network::{Definition, Network, Route};
use crate::aws::services::{self, TypeFacts};
use crate::check::{Check, Deployment, Finding, Fix, Kind, Repeats};
use crate::eval::Configuration;
use crate::value::Value;

pub fn define() -> Check {
    Check::new("net-route-target-argument", include_str!("README.md"), run).repeats(Repeats::Pasted)
}

/// What a route may lead to, and the argument that takes it.
struct NextHop {
    facts: &'static TypeFacts,
    argument: &'static str,
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    let config = deployment.config;
    for route in Network::of(config).routing.routes.items() {
        let Some((argument, id)) = &route.target else {
            continue;
        };
        if let Some(target) = target_of(config, id).filter(|target| target.argument != *argument) {
            findings.push(finding(config, &route.definition, argument, id, &target));
        }
    }
}

fn target_of<'c>(config: &'c Configuration<'c>, id: &Value) -> Option<NextHop> {
    let mut targets = Route::target_arguments().flat_map(|site| {
        site.facts.to.iter().map(move |to| NextHop {
            facts: services::facts(to),
            argument: site.path,
        })
    });
    if let Some(text) = id.as_str() {
        return targets.find(|target| {
            target
                .facts
                .id_prefix
                .is_some_and(|prefix| text.starts_with(prefix))
        });
    }
    let owner = config.resource(
        id.reference()
            .filter(|to| to.attribute() == "id")?
            .resource(),
    );
    targets.find(|target| owner.type_name().trim_end_matches("_accepter") == target.facts.type_name)
}

fn finding<'c>(
    config: &'c Configuration<'c>,
    definition: &Definition,
    argument: &str,
    id: &Value,
    target: &NextHop,
) -> Finding {
    // EC2 takes any target as a gateway, and an internet gateway as a NAT gateway, and then reports it
    // under its proper name. No source says what it does with other pairs.
    let is_taken = argument == "gateway_id"
        || (argument == "nat_gateway_id" && target.argument == "gateway_id");
    let (claim, outcome) = match is_taken {
        true => (
            Kind::Broken.proven(),
            "this route will show as changed in every plan",
        ),
        false => (
            Kind::Refused.assumed(),
            "AWS will refuse this route, if it checks the kind of the id",
        ),
    };
    let span = definition.span_of(argument);
    let message = format!("{outcome}: `{argument}` is given {}", target.facts.a_noun());
    let finding = definition
        .finding_on_value(config, argument, claim, message)
        .trace_value(id);
    // Version 5 of the provider dropped `instance_id`.
    if target.argument == "instance_id" {
        return finding
            .help("give the instance's primary_network_interface_id in network_interface_id");
    }
    let is_free = definition.span_of(target.argument) == definition.span();
    // Behind a condition or a variable, the same argument may rightly get another kind of id.
    let is_certain = is_free && Fix::is_assigned_directly(config, span, id.span());
    finding
        .help(format!("use {}", target.argument))
        .fix(Fix::rename(config, span, argument, target.argument).filter(|_| is_certain))
}
