use crate::aws::graph::Referrer;
use crate::aws::iam::inventory::{Inventory, PlacedPolicy, PolicyUse};
use crate::aws::iam::policy::{Clause, Item, Statement};

use crate::check::{Check, Deployment, Finding, Severity};
use crate::eval::Configuration;

pub fn define() -> Check {
    Check::new("iam-allows-everything", include_str!("README.md"), run)
        .never_proven()
        .security(Severity::High)
        .same_as(&[
            "CKV_AWS_1",
            "CKV_AWS_49",
            "CKV_AWS_62",
            "CKV_AWS_63",
            "AVD-AWS-0057",
            "aws-iam-no-policy-wildcards",
        ])
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    let config = deployment.config;
    for (placed, statement) in Inventory::of(config).statements() {
        if let Some(action) = every_action(statement).filter(|_| grants(placed, config)) {
            let finding = Finding::exposed(config.resource(placed.resource), action.span(), "whoever holds this policy is an administrator: it allows every action on every resource")
                .assumed()
                .label("every action")
                .related(placed.span, "the policy is applied here")
                .trace_value(&action.value)
                .help("list the actions that are needed, or attach AdministratorAccess where that is meant");
            findings.push(finding);
        }
    }
}

/// The `*` of a statement that allows it on `*`, under no condition.
fn every_action(statement: &Statement) -> Option<&Item> {
    if !statement.allows() || !statement.is_certain() || !statement.conditions.is_empty() {
        return None;
    }
    star(statement.resources.as_ref()?).and(star(statement.actions.as_ref()?))
}

fn star(clause: &Clause) -> Option<&Item> {
    let is_star =
        |item: &&Item| matches!(item.as_str(), Some("*" | "*:*")) && item.present.is_yes();
    clause
        .items
        .iter()
        .find(is_star)
        .filter(|_| !clause.negated)
}

/// A boundary or a session policy only limits, so allowing everything there gives nothing.
fn grants<'c>(placed: &PlacedPolicy, config: &'c Configuration<'c>) -> bool {
    match placed.usage {
        PolicyUse::Inline(_) | PolicyUse::PermissionSet => true,
        PolicyUse::Managed => {
            let uses = config
                .resource(placed.resource)
                .referrers(|_| true)
                .unwrap_or_default();
            let certain = uses.iter().filter(|referrer| referrer.names_it.is_yes());
            let (boundaries, attachments): (Vec<&Referrer>, Vec<_>) =
                certain.partition(|referrer| referrer.path == "permissions_boundary");
            // Allowing all and then denying some is how a boundary for use elsewhere is written.
            let may_be_boundary =
                !boundaries.is_empty() || placed.policy.statements.iter().any(Statement::denies);
            !attachments.is_empty() || !may_be_boundary
        }
        _ => false,
    }
}
