use std::cmp::Reverse;

use crate::aws::iam::policy::{Item, Statement};
use crate::aws::iam::validation::UnknownAction;
use crate::aws::iam::wildcard::has_wildcard;
use crate::check::policy::{self, Site};
use crate::check::{Check, Claim, Finding, Fix, Kind};

pub fn define() -> Check {
    let page = include_str!("README.md");
    Check::of_statements("iam-unknown-action", page, judge)
}

fn judge(site: Site, statement: &Statement) -> Option<Finding> {
    let clause = statement.actions.as_ref()?;
    let find_unknown = |item| Some((item, UnknownAction::of(Item::as_str(item)?)?));
    let mut unknown: Vec<_> = clause.items.iter().filter_map(find_unknown).collect();
    let is_whole = unknown.len() == clause.items.len() && !clause.negated;
    let claim_of = |(item, why): &(&Item, _)| claim(site, statement, item, why, is_whole);
    unknown.sort_by_cached_key(|each| (Reverse(claim_of(each).level()), each.0.span().start));
    let claim = claim_of(unknown.first()?);
    unknown.retain(|each| claim_of(each).is_advice() == claim.is_advice());
    let ((item, why), others) = unknown.split_first()?;
    let outcome = match claim.kind {
        Kind::Refused => site.refusal(),
        _ if clause.negated => "NotAction exempts less than it seems to",
        _ => statement.loss(is_whole),
    };
    let names = policy::list(unknown.iter().map(|(item, _)| *item));
    let message = match others {
        [] => format!("{outcome}: {names} is not a known action"),
        _ => format!("{outcome}: {names} are not known actions"),
    };
    let help = match why.correction() {
        Some(action) => format!("write {action}"),
        None => "look the action up in AWS's Service Authorization Reference; ignore this if it is newer than tfscan".to_owned(),
    };
    let mut finding = site.report(claim, statement.locate(item), message);
    for (item, why) in others {
        finding = finding.related(item.span(), label(why));
    }
    let fix = fix(&unknown, statement.denies() == clause.negated);
    Some(finding.label(label(why)).help(help).fix(fix))
}

fn claim(
    site: Site,
    statement: &Statement,
    item: &Item,
    why: &UnknownAction,
    is_whole: bool,
) -> Claim {
    let is_covered = |action: &str| {
        let lists_it =
            |it: &Statement| !it.listed_actions().is_empty() && it.covers_action(action).is_yes();
        let mut all = site.policy.statements.iter();
        !statement.listed_actions().is_empty()
            && all.any(|other| other.effect == statement.effect && lists_it(other))
    };
    let is_typo = matches!(why, UnknownAction::Typo(_));
    match why {
        _ if site.is_bucket_policy() => Kind::Refused.proven_if(is_typo),
        UnknownAction::NewService => Kind::Advice.assumed(),
        UnknownAction::NewAction if is_spare_pattern(statement, item) => Kind::Advice.assumed(),
        _ if why.correction().is_some_and(is_covered) => Kind::Advice.assumed(),
        _ => Kind::Broken.proven_if(is_typo && is_whole),
    }
}

/// Whether it is one of several patterns for a service, like `View*` beside `Get*` and `List*`, of which others match.
fn is_spare_pattern(statement: &Statement, item: &Item) -> bool {
    let service_of = |item: &Item| {
        let pattern = item.as_str().filter(|text| has_wildcard(text))?;
        pattern.split(':').next().map(str::to_lowercase)
    };
    let is_alike =
        |other: &Item| service_of(other) == service_of(item) && !other.actions().is_empty();
    service_of(item).is_some() && statement.listed_actions().iter().any(is_alike)
}

fn label(why: &UnknownAction) -> String {
    match (why, why.correction()) {
        (UnknownAction::Operation(action), _) => format!("an API operation, which {action} allows"),
        (UnknownAction::NewService, _) => "no known service has this prefix".to_owned(),
        (_, Some(action)) => format!("probably meant as {action}"),
        (_, None) => "the service has no such action".to_owned(),
    }
}

fn fix(unknown: &[(&Item, UnknownAction)], widens: bool) -> Option<Fix> {
    let fixes = unknown.iter().filter_map(|(item, why)| match why {
        UnknownAction::Typo(action) => Fix::replace_literal(item.value.origin(), action),
        _ => None,
    });
    let edits: Vec<_> = fixes.flat_map(|fix| fix.edits).collect();
    (!edits.is_empty()).then_some(Fix { edits, widens })
}
