use rustc_hash::FxHashMap;

use crate::aws::iam::inventory::PolicyUse;
use crate::aws::iam::policy::{Item, Statement};
use crate::check::policy::{self, Location, Site};
use crate::check::{Check, Deployment, Finding, Fix, Kind};
use crate::value::Text;

pub fn define() -> Check {
    Check::new("iam-invalid-sid", include_str!("README.md"), run)
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    policy::each_policy(deployment.config, |site| {
        let mut seen = FxHashMap::default();
        for statement in &site.placed.policy.statements {
            let Some(sid) = &statement.sid else { continue };
            findings.extend(bad_character(site, statement, sid));
            let name = sid
                .as_str()
                .filter(|_| statement.present.is_yes() && sid.present.is_yes());
            if let Some(first) = name.and_then(|name| seen.insert(name, sid)) {
                findings.extend(repeated(site, statement, sid, first));
            }
        }
    });
}

fn is_for_iam(site: Site) -> bool {
    matches!(
        site.usage(),
        PolicyUse::Managed | PolicyUse::Inline(_) | PolicyUse::PermissionSet | PolicyUse::Trust
    )
}

fn location(statement: &Statement, sid: &Item) -> Option<Location> {
    Some(Location::item(
        statement,
        &statement.value.object()?.entry("Sid")?.key,
        sid,
    ))
}

fn bad_character(site: Site, statement: &Statement, sid: &Item) -> Option<Finding> {
    let is_allowed = |character: char| character.is_ascii_alphanumeric() || character == Text::GAP;
    let bad = sid
        .shape
        .skeleton()
        .chars()
        .find(|character| is_for_iam(site) && !is_allowed(*character))?;
    let message = format!(
        "{}: the Sid \"{}\" may hold only letters and digits",
        site.refusal(),
        sid.text()
    );
    let finding = site.report(
        Kind::Refused.proven(),
        &location(statement, sid)?.blaming(sid, &bad.to_string()),
        message,
    );
    Some(
        finding
            .label("not letters and digits alone")
            .help("remove the other characters")
            .fix(fix(site, sid)),
    )
}

/// Not in a document, whose Sids decide what another document overrides, nor where two Sids would become one.
fn fix(site: Site, sid: &Item) -> Option<Fix> {
    let cleaned = |sid: &Item| {
        sid.shape
            .skeleton()
            .replace(|character: char| !character.is_ascii_alphanumeric(), "")
    };
    let others = site
        .placed
        .policy
        .statements
        .iter()
        .filter_map(|statement| statement.sid.as_ref());
    let is_unique = others
        .filter(|other| cleaned(other) == cleaned(sid))
        .count()
        == 1;
    let is_safe = is_unique && !site.is_document() && sid.as_str().is_some();
    Fix::replace_literal(sid.value.origin(), cleaned(sid)).filter(|_| is_safe)
}

fn repeated(site: Site, statement: &Statement, sid: &Item, first: &Item) -> Option<Finding> {
    let (kind, outcome) = match site.usage() {
        _ if site.is_document() => (Kind::Invalid, "the provider will refuse this document"),
        PolicyUse::Resource("sns") => (Kind::Refused, "SNS will refuse this policy"),
        _ if is_for_iam(site) => (Kind::Refused, site.refusal()),
        _ => return None,
    };
    let message = format!("{outcome}: two statements have the Sid \"{}\"", sid.text());
    let finding = site
        .report(kind.proven(), &location(statement, sid)?, message)
        .help("give each statement a Sid of its own, or none");
    Some(if first.span() == sid.span() {
        finding.label("the same for each statement made here")
    } else {
        finding
            .label("used again")
            .related(first.span(), "first used here")
    })
}
