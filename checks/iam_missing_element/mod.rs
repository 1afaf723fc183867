use rustc_hash::FxHashMap;

use crate::aws::iam::inventory::PolicyUse;
use crate::aws::iam::policy::Statement;
use crate::check::policy::{self, Location, Site};
use crate::check::{Cause, Check, Deployment, Finding, Kind};
use crate::eval::Configuration;
use crate::source::Span;
use crate::value::{Entry, StepKind};

pub fn define() -> Check {
    Check::new("iam-missing-element", include_str!("README.md"), run)
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    policy::each_statement(deployment.config, |site, statement| {
        if statement.doubt.is_none() {
            let missing = missing_resource(site, statement)
                .into_iter()
                .chain(missing_principal(site, statement));
            findings.extend(missing.map(|finding| finding.cause(Cause::at(statement.span()))));
        }
    });
}

fn missing_resource(site: Site, statement: &Statement) -> Option<Finding> {
    if statement
        .resources
        .as_ref()
        .is_some_and(|clause| !clause.items.is_empty())
    {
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
        let message = format!(
            "{outcome}: each statement of {} needs a Resource",
            site.usage().noun()
        );
        let finding = site.report(claim, &Location::at(statement.value.origin()), message);
        return Some(
            finding
                .label("has no Resource")
                .help("name the resources, or \"*\" for actions that take none"),
        );
    };
    // A list that is built by filtering or mapping does not show whether an input's default emptied it.
    let is_left_at_default = value
        .origin()
        .steps()
        .iter()
        .any(|step| step.kind == StepKind::ModuleDefault);
    let claim = claim.assumed_if(!is_left_at_default);
    let message = format!("{outcome}: a statement's list of resources is empty");
    let finding = site.report(
        claim,
        &Location::value(statement, &key, value.origin()),
        message,
    );
    Some(
        finding
            .label("an empty list")
            .help("leave the statement out when the list is empty"),
    )
}

fn empty_list(site: Site, statement: &Statement) -> Option<Entry> {
    let written = statement.value.object()?.entry("Resource");
    written.or_else(|| {
        site.owner
            .config()
            .model(EmptyLists::build)
            .0
            .get(&statement.span())
            .cloned()
    })
}

/// The empty `resources` of policy documents, which the provider leaves out, by their statement's header.
struct EmptyLists(FxHashMap<Span, Entry>);

impl EmptyLists {
    fn build<'c>(config: &'c Configuration<'c>) -> EmptyLists {
        let mut lists = FxHashMap::default();
        for document in config.data_of_type("aws_iam_policy_document") {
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
    let claim = match site.usage() {
        _ if statement.principals.is_some() => return None,
        PolicyUse::Trust | PolicyUse::Key | PolicyUse::Rcp | PolicyUse::Resource("s3") => {
            Kind::Refused.proven()
        }
        PolicyUse::Resource(_) | PolicyUse::Endpoint => Kind::Refused.assumed(),
        _ => return None,
    };
    let message = format!(
        "{}: each statement of {} needs a Principal",
        site.refusal(),
        site.usage().noun()
    );
    let finding = site.report(claim, &Location::at(statement.value.origin()), message);
    Some(finding.label("has no Principal").help(
        "say whom the statement is for; a role's own permissions belong in aws_iam_role_policy",
    ))
}
