mod meant;

use crate::aws::iam::policy::{Clause, Item, Statement};
use crate::aws::iam::wildcard::has_wildcard;
use crate::check::policy::{self, Location, Site};
use crate::check::{Check, Claim, Deployment, Edit, Finding, Fix, Kind};
use meant::Meant;

pub fn define() -> Check {
    Check::new("iam-unknown-action", include_str!("README.md"), run)
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    policy::each_statement(deployment.config, |site, statement| {
        findings.extend(
            statement
                .actions
                .as_ref()
                .and_then(|clause| judge(site, statement, clause)),
        );
    });
}

struct UnknownAction<'a> {
    item: &'a Item,
    meant: Meant,
    claim: Claim,
}

fn judge(site: Site, statement: &Statement, clause: &Clause) -> Option<Finding> {
    let unknown: Vec<_> = clause
        .items
        .iter()
        .filter_map(|item| Some((item, Meant::of(item.as_str()?)?)))
        .collect();
    let is_whole = unknown.len() == clause.items.len() && !clause.negated;
    let rate = |(item, meant)| UnknownAction {
        claim: claim(site, statement, item, &meant, is_whole),
        item,
        meant,
    };
    let mut actions: Vec<UnknownAction> = unknown.into_iter().map(rate).collect();
    if actions.iter().any(|action| !action.claim.is_advice()) {
        actions.retain(|action| !action.claim.is_advice());
    }
    actions.sort_by_key(|action| {
        (
            std::cmp::Reverse(action.claim.level()),
            action.item.span().start,
        )
    });
    let (first, rest) = actions.split_first()?;
    let names = policy::list(actions.iter().map(|action| action.item));
    let outcome = if site.is_bucket_policy() && first.claim.kind == Kind::Refused {
        site.refusal().to_owned()
    } else if clause.negated {
        "NotAction exempts less than it seems to".to_owned()
    } else if is_whole {
        format!("this statement {} nothing", statement.verb())
    } else {
        format!("this statement {} less than it seems to", statement.verb())
    };
    let fact = if rest.is_empty() {
        "is not a known action"
    } else {
        "are not known actions"
    };
    let location = Location::item(statement, &clause.name, first.item);
    let mut finding = site
        .report(first.claim, &location, format!("{outcome}: {names} {fact}"))
        .label(label(&first.meant));
    for other in rest {
        finding = finding.related(other.item.span(), label(&other.meant));
    }
    let help = match first.meant.action() {
        Some(action) => format!("write {action}"),
        None => "look the action up in AWS's Service Authorization Reference; ignore this if it is newer than tfscan".to_owned(),
    };
    Some(
        finding
            .help(help)
            .fix(fix(&actions, statement.denies() == clause.negated)),
    )
}

fn claim(site: Site, statement: &Statement, item: &Item, meant: &Meant, is_whole: bool) -> Claim {
    let is_covered = |action: &str| {
        let mut alike = site
            .placed
            .policy
            .statements
            .iter()
            .filter(|other| other.effect == statement.effect);
        alike
            .any(|other| !other.listed_actions().is_empty() && other.covers_action(action).is_yes())
    };
    match meant {
        Meant::Typo(_) if site.is_bucket_policy() => Kind::Refused.proven(),
        _ if site.is_bucket_policy() => Kind::Refused.assumed(),
        Meant::NewService => Kind::Advice.assumed(),
        Meant::NewAction if is_spare_pattern(statement, item) => Kind::Advice.assumed(),
        _ if meant.action().is_some_and(is_covered) && !statement.listed_actions().is_empty() => {
            Kind::Advice.assumed()
        }
        Meant::Typo(_) if is_whole => Kind::Broken.proven(),
        _ => Kind::Broken.assumed(),
    }
}

/// Whether it is one of several patterns for a service, like `View*` beside `Get*` and `List*`, of which others match.
fn is_spare_pattern(statement: &Statement, item: &Item) -> bool {
    let service_of = |item: &Item| {
        item.as_str()
            .filter(|text| has_wildcard(text))?
            .split(':')
            .next()
            .map(str::to_lowercase)
    };
    let mut alike = statement
        .listed_actions()
        .iter()
        .filter(|other| service_of(other) == service_of(item));
    service_of(item).is_some() && alike.any(|other| !policy::described(other).is_empty())
}

fn label(meant: &Meant) -> String {
    match meant {
        Meant::Typo(action) | Meant::Similar(action) => format!("probably meant as {action}"),
        Meant::Operation(action) => format!("an API operation, which {action} allows"),
        Meant::NewAction => "the service has no such action".to_owned(),
        Meant::NewService => "no known service has this prefix".to_owned(),
    }
}

fn fix(actions: &[UnknownAction], widens: bool) -> Option<Fix> {
    let respell = |action: &UnknownAction| match &action.meant {
        Meant::Typo(meant) => Fix::replace_literal(action.item.value.origin(), meant),
        _ => None,
    };
    let edits: Vec<Edit> = actions
        .iter()
        .filter_map(respell)
        .flat_map(|fix| fix.edits)
        .collect();
    (!edits.is_empty()).then_some(Fix { edits, widens })
}
