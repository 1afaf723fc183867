use rustc_hash::FxHashMap;

use crate::aws::iam::inventory::PolicyUse;
use crate::aws::iam::policy::{Item, Statement};
use crate::check::policy::Site;
use crate::check::{Check, Finding, Fix, Kind, Repeats};
use crate::value::Text;

pub fn define() -> Check {
    let page = include_str!("README.md");
    Check::of_policies("iam-invalid-sid", page, judge).repeats(Repeats::Pasted)
}

fn judge(site: Site) -> Vec<Finding> {
    let (mut findings, mut seen) = (Vec::new(), FxHashMap::default());
    for statement in &site.policy.statements {
        let Some(sid) = &statement.sid else { continue };
        findings.extend(bad_character(site, statement, sid));
        let is_there = statement.present.is_yes() && sid.present.is_yes();
        let name = sid.as_str().filter(|_| is_there);
        if let Some(first) = name.and_then(|name| seen.insert(name, sid)) {
            findings.extend(repeated(site, statement, sid, first));
        }
    }
    findings
}

fn bad_character(site: Site, statement: &Statement, sid: &Item) -> Option<Finding> {
    let mut characters = sid.shape.skeleton().chars();
    let bad = characters.find(|it| !it.is_ascii_alphanumeric() && *it != Text::GAP)?;
    site.usage().is_stored_by_iam().then(|| {
        let reason = format!(
            "the Sid \"{}\" may hold only letters and digits",
            sid.text()
        );
        let location = statement.locate(sid).blaming(sid, &bad.to_string());
        site.refuse(None, location, reason)
            .label("not letters and digits alone")
            .help("remove the other characters")
            .fix(fix(site, sid))
    })
}

/// Not in a document, whose Sids decide what another document overrides, nor where two Sids would become one.
fn fix(site: Site, sid: &Item) -> Option<Fix> {
    let is_bad = |character: char| !character.is_ascii_alphanumeric();
    let cleaned = |sid: &Item| sid.shape.skeleton().replace(is_bad, "");
    let all = site.policy.statements.iter().flat_map(|it| &it.sid);
    let is_unique = all.filter(|other| cleaned(other) == cleaned(sid)).count() == 1;
    let is_safe = is_unique && !site.policy.is_document() && sid.as_str().is_some();
    Fix::replace_literal(sid.value.origin(), cleaned(sid)).filter(|_| is_safe)
}

/// The provider looks at the Sids only when it reads the document.
fn refusal_of_document(site: Site) -> Kind {
    match site.owner.is_judged_at_apply(Some(&site.policy.source)) {
        true => Kind::Refused,
        false => Kind::Invalid,
    }
}

fn repeated(site: Site, statement: &Statement, sid: &Item, first: &Item) -> Option<Finding> {
    let (kind, outcome) = match site.usage() {
        _ if site.policy.is_document() => (
            refusal_of_document(site),
            "the provider will refuse this document",
        ),
        PolicyUse::Resource("sns") => (Kind::Refused, site.refusal()),
        usage if usage.is_stored_by_iam() => (Kind::Refused, site.refusal()),
        _ => return None,
    };
    let message = format!("{outcome}: two statements have the Sid \"{}\"", sid.text());
    let finding = site
        .report(kind.proven(), statement.locate(sid), message)
        .help("give each statement a Sid of its own, or none");
    Some(if first.span() == sid.span() {
        finding.label("the same for each statement made here")
    } else {
        finding
            .label("used again")
            .related(first.span(), "first used here")
    })
}
