use crate::aws::iam::inventory::PolicyUse;
use crate::aws::iam::policy::Statement;
use crate::check::policy::Site;
use crate::check::{Check, Finding, Kind, Repeats, Severity};

pub fn define() -> Check {
    let page = include_str!("README.md");
    Check::of_statements("iam-allow-not-principal", page, judge)
        .security(Severity::Critical)
        .repeats(Repeats::Pasted)
}

fn judge(site: Site, statement: &Statement) -> Option<Finding> {
    let principals = statement.principals.as_ref().filter(|it| it.negated)?;
    let is_there = principals.items.iter().any(|it| it.1.present.is_yes());
    // Only a resource's policy admits anyone by this element.
    let (claim, whom) = match site.usage() {
        _ if !statement.allows() || !statement.is_certain() || !is_there => return None,
        PolicyUse::Key | PolicyUse::Resource(_) if statement.conditions.is_empty() => {
            (Kind::Exposed.proven(), "anyone")
        }
        PolicyUse::Key | PolicyUse::Resource(_) | PolicyUse::Unknown => {
            (Kind::Exposed.assumed(), "anyone who meets its conditions")
        }
        _ => return None,
    };
    let message = format!(
        "this statement admits {whom}: an Allow with NotPrincipal is for everyone who is not listed"
    );
    let finding = Finding::new(claim, site.owner, principals.name.span(), message)
        .label("everyone else, in any account")
        .related(site.placed.span, "the policy is applied here");
    Some(finding.help("list who is allowed under Principal, or make the statement a Deny"))
}
