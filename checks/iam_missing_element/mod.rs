use itertools::iproduct;
use rustc_hash::FxHashMap;

use crate::aws::iam::POLICY_DOCUMENT;
use crate::aws::iam::inventory::PolicyUse;
use crate::aws::iam::policy::Statement;
use crate::check::policy::{Location, Site, UNDOCUMENTED};
use crate::check::{Cause, Check, Finding, Kind, Repeats};
use crate::eval::Configuration;
use crate::source::Span;
use crate::value::{Entry, StepKind, Value};

pub fn define() -> Check {
    let page = include_str!("README.md");
    Check::of_statements("iam-missing-element", page, judge).repeats(Repeats::Pasted)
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
    let usage = site.usage();
    let is_required = usage.is_identity()
        || matches!(
            usage,
            PolicyUse::Key | PolicyUse::Scp | PolicyUse::Rcp | PolicyUse::Iot
        )
        || matches!(usage, PolicyUse::Resource("s3" | "secretsmanager" | "sns"));
    let report = |doubt: Option<&str>, at: Location, reason: &str| match usage {
        PolicyUse::Key => {
            let message = format!("KMS will ignore this statement: {reason}");
            site.report(Kind::Broken.proven(), at, message)
                .unless(doubt)
        }
        PolicyUse::Scp | PolicyUse::Rcp => site.refuse(UNDOCUMENTED, at, reason),
        _ => site.refuse(doubt, at, reason),
    };
    let written = statement
        .value
        .object()
        .filter(|_| is_required)?
        .entry("Resource");
    let Some(Entry { key, value }) = written.or_else(|| empty_list(site, statement, "resources"))
    else {
        let reason = format!("each statement of {} needs a Resource", usage.noun());
        let finding = report(None, (&statement.value).into(), &reason);
        return Some(finding.label("has no Resource").help("name the resources"));
    };
    let location = Location::value(statement, &key, value.origin());
    if value.is_null() {
        let is_sure = !site.policy.is_document() && site.owner.exists().is_yes();
        let doubt = may_be_filled(&value).filter(|_| !is_sure);
        let finding = report(doubt, location, "a statement's Resource is null");
        return Some(
            finding
                .label("null")
                .help("leave the statement out when there is no resource"),
        );
    }
    let finding = report(
        may_be_filled(&value),
        location,
        "a statement's list of resources is empty",
    );
    let help = "leave the statement out when the list is empty";
    Some(finding.label("an empty list").help(help))
}

/// A list that is built by filtering or mapping does not show whether an input's default emptied it.
fn may_be_filled(list: &Value) -> Option<&'static str> {
    let steps = list.origin().steps();
    let has = |kind| steps.iter().any(|step| step.kind == kind);
    // A root's default is named where the finding is made.
    (!has(StepKind::ModuleDefault) && !has(StepKind::RootDefault)).then_some("an input fills it in")
}

fn empty_list(site: Site, statement: &Statement, name: &'static str) -> Option<Entry> {
    let lists = site.owner.config().model(EmptyLists::build);
    lists.0.get(&(statement.span(), name)).cloned()
}

/// The empty `resources` and `principals` of policy documents, which the provider leaves out, by their statement's header.
struct EmptyLists(FxHashMap<(Span, &'static str), Entry>);

impl EmptyLists {
    fn build<'c>(config: &'c Configuration<'c>) -> EmptyLists {
        let mut lists = FxHashMap::default();
        for document in config.data_of_type(POLICY_DOCUMENT) {
            let blocks = document.each("statement");
            for (block, name) in iproduct!(blocks.all(), ["resources", "principals"]) {
                let entry = block.object().and_then(|object| object.entry(name));
                if let Some(entry) = entry.filter(|it| it.value.elements().all().next().is_none()) {
                    lists.entry((block.span(), name)).or_insert(entry);
                }
            }
        }
        EmptyLists(lists)
    }
}

fn missing_principal(site: Site, statement: &Statement) -> Option<Finding> {
    use PolicyUse::{Endpoint, Key, Rcp, Resource, Trust};
    if statement.principals.is_some()
        || !matches!(site.usage(), Trust | Key | Rcp | Resource(_) | Endpoint)
    {
        return None;
    }
    let doubt = empty_list(site, statement, "principals").and_then(|it| may_be_filled(&it.value));
    let reason = format!(
        "each statement of {} needs a Principal",
        site.usage().noun()
    );
    let finding = site.refuse_principal(doubt, &statement.value, reason);
    Some(finding.label("has no Principal").help(
        "say whom the statement is for; a role's own permissions belong in aws_iam_role_policy",
    ))
}
