use rustc_hash::FxHashMap;

use crate::aws::iam::POLICY_DOCUMENT;
use crate::aws::iam::inventory::PolicyUse;
use crate::aws::iam::policy::Statement;
use crate::check::Certainty::{Assumed, Proven};
use crate::check::policy::{Location, Site};
use crate::check::{Cause, Check, Finding, Kind};
use crate::eval::Configuration;
use crate::source::Span;
use crate::value::{Entry, StepKind};

pub fn define() -> Check {
    let page = include_str!("README.md");
    Check::of_statements("iam-missing-element", page, judge)
}

fn judge(site: Site, statement: &Statement) -> Vec<Finding> {
    if statement.doubt.is_some() {
        return Vec::new();
    }
    let missing = [missing_resource, missing_principal].map(|find| find(site, statement));
    let blame = |finding: Finding| finding.cause(Cause::at(statement.span()));
    missing.into_iter().flatten().map(blame).collect()
}

fn missing_resource(site: Site, statement: &Statement) -> Option<Finding> {
    if statement.resources.iter().any(|it| !it.items.is_empty()) {
        return None;
    }
    let (claim, outcome) = match site.usage() {
        usage if usage.is_identity() => (Kind::Refused.proven(), site.refusal()),
        PolicyUse::Resource("s3") => (Kind::Refused.proven(), site.refusal()),
        PolicyUse::Key => (Kind::Broken.assumed(), "KMS will ignore this statement"),
        PolicyUse::Scp
        | PolicyUse::Rcp
        | PolicyUse::Iot
        | PolicyUse::Resource("secretsmanager" | "sns") => {
            (Kind::Refused.assumed(), site.refusal())
        }
        _ => return None,
    };
    let Some(Entry { key, value }) = empty_list(site, statement) else {
        let noun = site.usage().noun();
        let message = format!("{outcome}: each statement of {noun} needs a Resource");
        let finding = site.report(claim, &statement.value, message);
        let help = "name the resources, or \"*\" for actions that take none";
        return Some(finding.label("has no Resource").help(help));
    };
    // A list that is built by filtering or mapping does not show whether an input's default emptied it.
    let steps = value.origin().steps();
    let claim = claim.assumed_if(!steps.iter().any(|it| it.kind == StepKind::ModuleDefault));
    let message = format!("{outcome}: a statement's list of resources is empty");
    let location = Location::value(statement, &key, value.origin());
    let finding = site.report(claim, location, message).label("an empty list");
    Some(finding.help("leave the statement out when the list is empty"))
}

fn empty_list(site: Site, statement: &Statement) -> Option<Entry> {
    statement.value.object()?.entry("Resource").or_else(|| {
        let lists = site.owner.config().model(EmptyLists::build);
        lists.0.get(&statement.span()).cloned()
    })
}

/// The empty `resources` of policy documents, which the provider leaves out, by their statement's header.
struct EmptyLists(FxHashMap<Span, Entry>);

impl EmptyLists {
    fn build<'c>(config: &'c Configuration<'c>) -> EmptyLists {
        let mut lists = FxHashMap::default();
        for document in config.data_of_type(POLICY_DOCUMENT) {
            for block in document.each("statement").all() {
                let entry = block.object().and_then(|object| object.entry("resources"));
                if let Some(entry) =
                    entry.filter(|entry| entry.value.elements().all().next().is_none())
                {
                    lists.entry(block.span()).or_insert(entry);
                }
            }
        }
        EmptyLists(lists)
    }
}

fn missing_principal(site: Site, statement: &Statement) -> Option<Finding> {
    let certainty = match site.usage() {
        _ if statement.principals.is_some() => return None,
        PolicyUse::Trust | PolicyUse::Key | PolicyUse::Rcp | PolicyUse::Resource("s3") => Proven,
        PolicyUse::Resource(_) | PolicyUse::Endpoint => Assumed,
        _ => return None,
    };
    let reason = format!(
        "each statement of {} needs a Principal",
        site.usage().noun()
    );
    let finding = site.refuse(certainty, &statement.value, reason);
    Some(finding.label("has no Principal").help(
        "say whom the statement is for; a role's own permissions belong in aws_iam_role_policy",
    ))
}
