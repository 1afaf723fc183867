use crate::aws::iam::inventory::{Inventory, PolicyUse};
use crate::check::{Check, Deployment, Finding, Kind, Severity};

pub fn define() -> Check {
    Check::new("iam-allow-not-principal", include_str!("README.md"), run)
        .security(Severity::Critical)
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    for (placed, statement) in Inventory::of(deployment.config).statements() {
        // Only a resource's policy admits anyone by this element.
        let takes_element = matches!(
            placed.usage,
            PolicyUse::Key | PolicyUse::Resource(_) | PolicyUse::Unknown
        );
        let Some(principals) = statement
            .principals
            .as_ref()
            .filter(|principals| principals.negated)
        else {
            continue;
        };
        let is_there = statement.is_certain()
            && principals
                .items
                .iter()
                .any(|(_, item)| item.present.is_yes());
        if !takes_element || !statement.allows() || !is_there {
            continue;
        }
        let (claim, whom) = match (statement.conditions.is_empty(), placed.usage) {
            (true, PolicyUse::Key | PolicyUse::Resource(_)) => (Kind::Exposed.proven(), "anyone"),
            _ => (Kind::Exposed.assumed(), "anyone who meets its conditions"),
        };
        let message = format!(
            "this statement admits {whom}: an Allow with NotPrincipal is for everyone who is not listed"
        );
        let finding = Finding::new(
            claim,
            deployment.config.resource(placed.resource),
            principals.name.span(),
            message,
        )
        .label("everyone else, in any account")
        .related(placed.span, "the policy is applied here")
        .help("list who is allowed under Principal, or make the statement a Deny");
        findings.push(finding);
    }
}
