use rustc_hash::FxHashMap;

use crate::aws::network::{Form, Link, Network, Written};
use crate::check::{Check, Deployment, Finding, Kind};
use crate::eval::Resource;
use crate::source::Span;
use crate::value::{ResourceId, Truth};

pub fn define() -> Check {
    Check::new("net-inline-and-standalone", include_str!("README.md"), run)
}

/// A rule, an entry or a route, with the name of the nested blocks that could hold it.
struct Item<'n> {
    owner: &'n Link,
    block: &'static str,
    written: &'n Written,
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    let config = deployment.config;
    let network = Network::of(config);
    let rules = network.groups.rules.iter().map(|(owner, rule)| Item {
        owner,
        block: rule.direction.name(),
        written: &rule.written,
    });
    let entries = network.acls.entries.iter().map(|(owner, entry)| Item {
        owner,
        block: entry.direction.name(),
        written: &entry.written,
    });
    let routes = network.routing.routes.iter().map(|(owner, route)| Item {
        owner,
        block: "route",
        written: &route.written,
    });
    let mut check =
        |item: Item, declared: &dyn Fn(ResourceId) -> Option<ResourceId>, claims: &mut Claims| {
            if let Some(owner) = item
                .owner
                .id()
                .and_then(declared)
                .filter(|_| item.written.form == Form::Standalone)
            {
                let owner = config.resource(owner);
                let claim = *claims
                    .entry((owner.id(), item.block))
                    .or_insert_with(|| claim(owner, item.block));
                findings.extend(claim.and_then(|claim| finding(owner, claim, &item)));
            }
        };
    let mut claims = Claims::default();
    rules.for_each(|item| {
        check(
            item,
            &|key| Some(network.groups.by_key.get(&key)?.resource),
            &mut claims,
        )
    });
    entries.for_each(|item| {
        check(
            item,
            &|key| Some(network.acls.by_key.get(&key)?.resource),
            &mut claims,
        )
    });
    routes.for_each(|item| {
        check(
            item,
            &|key| Some(network.routing.tables.get(&key)?.resource),
            &mut claims,
        )
    });
}

type Claims = FxHashMap<(ResourceId, &'static str), Option<Span>>;

/// Where `owner` says that it alone decides what these blocks hold.
fn claim(owner: Resource, block: &str) -> Option<Span> {
    let blocks = owner.each(block);
    // `ingress = []` means none, whereas a dynamic block that yields none leaves the argument unset.
    let is_argument = owner.value_span(block) != owner.span_of(block);
    let is_emptied = is_argument && owner.get(block).is_some() && blocks.all().next().is_none();
    let is_claimed =
        blocks.any(|_| Truth::Yes).is_yes() || is_emptied || owner.is("aws_default_network_acl");
    (is_claimed && !owner.ignores_changes(block)).then(|| owner.span_of(block))
}

fn finding(owner: Resource, inline: Span, item: &Item) -> Option<Finding> {
    let Item { block, written, .. } = item;
    let has_unknown_direction = ["type", "egress"]
        .iter()
        .filter_map(|name| written.get(name))
        .any(|direction| !direction.is_known());
    let (claim, when) = match written.present {
        Truth::Yes => (Kind::Broken.proven(), ""),
        _ if has_unknown_direction => return None,
        _ => (Kind::Broken.assumed(), "if it is switched on, "),
    };
    let (noun, holder) = match (*block, owner.type_name().ends_with("acl")) {
        ("route", _) => ("route", "table"),
        (_, true) => ("entry", "ACL"),
        (_, false) => ("rule", "group"),
    };
    let message = format!(
        "{when}one apply will create this {noun} and the next will delete it: its {holder} manages `{block}` inline"
    );
    Some(
        Finding::new(
            claim,
            owner.config().resource(written.resource),
            written.span(),
            message,
        )
        .related(
            inline,
            format!("removes every {noun} that is not listed here"),
        )
        .help(format!(
            "write all of the {holder}'s `{block}` inline, or all as resources of their own"
        )),
    )
}
