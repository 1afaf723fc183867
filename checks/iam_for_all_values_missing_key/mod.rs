use crate::aws::iam::inventory::{Inventory, PolicyUse};
use crate::aws::iam::policy::{Comparison, Condition, Item, SetOperator, Statement};
use crate::check::{Check, Deployment, Finding, Severity};

pub fn define() -> Check {
    Check::new(
        "iam-for-all-values-missing-key",
        include_str!("README.md"),
        run,
    )
    .never_proven()
    .security(Severity::High)
}

/// How the keys start that many requests lack, in lower case.
const OFTEN_MISSING: [&str; 13] = [
    "aws:calledvia",
    "aws:federatedprovider",
    "aws:principalorg",
    "aws:principalservicename",
    "aws:principaltag/",
    "aws:requesttag/",
    "aws:resourceorg",
    "aws:resourcetag/",
    "aws:source",
    "aws:username",
    "ec2:resourcetag/",
    "kms:viaservice",
    "sts:externalid",
];

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    for (placed, statement) in Inventory::of(deployment.config).statements() {
        if !statement.allows() || statement.doubt.is_some() || placed.usage == PolicyUse::Iot {
            continue;
        }
        for condition in statement
            .conditions
            .iter()
            .filter(|condition| passes_without_key(condition, statement))
        {
            let key = condition.key.text();
            let message = format!(
                "a request without {key} is allowed: ForAllValues is true when the key is missing"
            );
            let finding = Finding::exposed(
                deployment.config.resource(placed.resource),
                condition.operator_name.span(),
                message,
            )
            .assumed()
            .related(condition.key.span(), "a request may lack this key")
            .help(format!(
                "also require `Null` of {key} to be false, or use ForAnyValue"
            ));
            findings.push(finding);
        }
    }
}

fn passes_without_key(condition: &Condition, statement: &Statement) -> bool {
    let is_for_all = condition.operator.is_some_and(|operator| {
        operator.set == Some(SetOperator::ForAllValues) && !operator.negated && !operator.if_exists
    });
    let Some(key) = condition
        .key
        .as_str()
        .filter(|_| is_for_all && condition.key.present.is_yes())
    else {
        return false;
    };
    let key = key.to_lowercase();
    may_be_missing(&key, statement)
        && !statement
            .conditions
            .iter()
            .any(|other| may_require(other, &key))
}

fn may_be_missing(key: &str, statement: &Statement) -> bool {
    let covers = |action| statement.covers_action(action).is_yes();
    match key {
        // Without keys, `ec2:DeleteTags` deletes every tag. Other calls that only change tags always name some.
        "aws:tagkeys" => covers("ec2:DeleteTags") || !only_changes_tags(statement),
        "dynamodb:leadingkeys" => covers("dynamodb:Scan"),
        _ => OFTEN_MISSING.iter().any(|start| key.starts_with(start)),
    }
}

fn only_changes_tags(statement: &Statement) -> bool {
    let is_tagging = |action: &Item| {
        action
            .as_str()
            .is_none_or(|name| name.to_lowercase().contains("tag"))
    };
    statement
        .actions
        .iter()
        .flat_map(|actions| &actions.items)
        .all(is_tagging)
}

/// Whether `condition` may fail for a request that lacks `key`.
fn may_require(condition: &Condition, key: &str) -> bool {
    let (Some(own), Some(operator)) = (condition.key.as_str(), condition.operator) else {
        return true;
    };
    let own = own.to_lowercase();
    let implies_key = own == key || (key == "aws:tagkeys" && own.starts_with("aws:requesttag/"));
    implies_key && (operator.comparison == Comparison::Null || !operator.holds_when_absent())
}
