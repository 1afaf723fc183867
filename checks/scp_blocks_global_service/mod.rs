use itertools::Itertools;

use crate::aws::arn::Shape;
use crate::aws::iam::evaluate::Context;
use crate::aws::iam::global::{GLOBAL_SERVICES, GlobalService};
use crate::aws::iam::inventory::PolicyUse;
use crate::aws::iam::policy::{Condition, Item, Statement};
use crate::aws::region::Partition;
use crate::check::policy::Site;
use crate::check::{Check, Finding, Kind};
use crate::eval::Resource;
use crate::value::Truth;

pub fn define() -> Check {
    let page = include_str!("README.md");
    Check::of_statements("scp-blocks-global-service", page, judge)
}

const REGION: &str = "aws:RequestedRegion";

/// The services that nearly every account needs. Cutting off only others may well be meant.
const ESSENTIAL: [&str; 5] = ["iam", "route53", "cloudfront", "organizations", "support"];

fn judge(site: Site, statement: &Statement) -> Option<Finding> {
    if site.usage() != PolicyUse::Scp || !is_region_deny(statement) {
        return None;
    }
    let mut cut_off = Vec::from_iter(&GLOBAL_SERVICES);
    cut_off.retain(|service| denies(statement, service).is_yes());
    report(site.owner, statement, &cut_off)
}

fn region_tests(statement: &Statement) -> impl Iterator<Item = &Condition> {
    statement
        .conditions
        .iter()
        .filter(|condition| condition.is_on(REGION))
}

/// A Deny of everything, or of all but a list, by region. One that lists its actions means them.
fn is_region_deny(statement: &Statement) -> bool {
    let is_blanket = statement
        .actions
        .as_ref()
        .is_some_and(|actions| actions.negated)
        || statement.covers_action("any:Action").is_yes();
    let regions = || {
        region_tests(statement)
            .flat_map(|test| &test.values)
            .filter_map(Item::as_str)
    };
    // Other partitions serve their global services from regions of their own.
    let is_commercial = regions().all(|region| Partition::of_region(region).name == "aws");
    statement.denies()
        && statement.doubt.is_none()
        && region_tests(statement).next().is_some()
        && is_blanket
        && is_commercial
}

/// Other conditions only exempt some callers, so they are left out.
fn denies(statement: &Statement, service: &GlobalService) -> Truth {
    let mut context = Context::default();
    context.set(REGION, Shape::literal(service.home));
    Truth::all(region_tests(statement).map(|test| test.holds(&context, true)))
        .and(statement.covers_action(service.action))
        .and(statement.covers_resource(&Shape::literal("*"), &context, true))
}

fn report(policy: Resource, statement: &Statement, cut_off: &[&GlobalService]) -> Option<Finding> {
    let (first, test, actions) = (
        cut_off.first()?,
        region_tests(statement).next()?,
        statement.actions.as_ref()?,
    );
    let exempts_nobody = region_tests(statement).count() == statement.conditions.len();
    let claim = match first.prefix() {
        "iam" if exempts_nobody => Kind::Broken.proven(),
        prefix if ESSENTIAL.contains(&prefix) => Kind::Broken.assumed(),
        _ => Kind::Advice.assumed(),
    };
    let whom = if exempts_nobody {
        ""
    } else {
        " for all whom its other conditions do not exempt"
    };
    let homes = cut_off
        .iter()
        .map(|service| service.home)
        .dedup()
        .join(" and ");
    let message = format!(
        "this region deny also cuts off {}{whom}: their requests go to {homes}",
        names(cut_off)
    );
    let patterns = cut_off
        .iter()
        .map(|service| format!("\"{}:*\"", service.prefix()))
        .join(", ");
    let finding = Finding::new(claim, policy, actions.name.span(), message)
        .unless((claim == Kind::Broken.assumed()).then_some("the accounts do without them"))
        .label("global services are not exempt")
        .related(test.key.span(), format!("denies {homes}"))
        .help(format!("exempt them with NotAction: {patterns}"));
    Some(finding)
}

fn names(services: &[&GlobalService]) -> String {
    let (named, others) = services.split_at(services.len().min(4));
    let named = named.iter().map(|service| service.name).join(", ");
    if others.is_empty() {
        named
    } else {
        format!("{named} and {} more", others.len())
    }
}
