use itertools::Itertools;

use crate::aws::conflicts::names::NameClaim;
use crate::aws::services::Frequency;
use crate::check::{Check, Deployment, Finding, Repeats};

pub fn define() -> Check {
    Check::new("aws-replacement-name-taken", include_str!("README.md"), run)
        .never_proven()
        .repeats(Repeats::OneMisuse)
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    let claims = NameClaim::all(deployment.config, |facts| !facts.replaced_for.is_empty());
    findings.extend(claims.iter().filter_map(report));
}

fn report(claim: &NameClaim) -> Option<Finding> {
    let switch = claim.owner.lifecycle_switch("create_before_destroy")?;
    let causes = claim.replaced_under_same_name();
    let causes = causes
        .iter()
        .take(3)
        .map(|it| format!("`{it}`"))
        .join(" or ");
    if causes.is_empty() {
        return None;
    }
    let name = claim.name()?.name;
    let message = format!(
        "a change to {causes} will fail: the replacement is made first, while the old one still has this name"
    );
    let finding = Finding::refused(claim.owner, claim.span(), message)
        .assumed()
        .label("stays the same")
        .related(switch, "both exist for a while")
        .help(format!(
            "use `{name}_prefix`, or put what changes in the name"
        ));
    // A new name replaces the resource too, which is too high a price against a rare edit.
    Some(match claim.facts.replaced {
        Frequency::Routinely => finding,
        Frequency::Sometimes => finding.if_new(),
        Frequency::Rarely => finding.advice(),
    })
}
