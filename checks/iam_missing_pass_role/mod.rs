use itertools::Itertools;

use crate::aws::iam::evaluate::Decision;
use crate::aws::iam::principal::Principal;
use crate::aws::wiring::pass_role::PassRole;
use crate::check::{Check, Deployment, Finding, Repeats};
use crate::value::Truth;

pub fn define() -> Check {
    Check::new("iam-missing-pass-role", include_str!("README.md"), run)
        .needs_whole_root()
        .repeats(Repeats::Pasted)
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    findings.extend(PassRole::all(deployment.config).iter().filter_map(report));
}

fn report(call: &PassRole) -> Option<Finding> {
    let refused = call.refused();
    let (first, decision) = refused.first()?;
    let names = refused
        .iter()
        .map(|(passed, _)| passed.name)
        .unique()
        .join(" and ");
    let message = format!(
        "{} cannot be given its role: the caller is not allowed iam:PassRole on the {names}",
        first.to
    );
    let mut finding = Finding::broken(call.owner, call.span, message)
        .label(format!("called as {}", call.role))
        .related(call.role.span(), "the caller")
        .help(format!(
            "allow iam:PassRole on the {names} in a policy of {}",
            call.role
        ));
    for (passed, _) in &refused {
        finding = finding.related(passed.span, "this role must be passed");
    }
    let finding = match decision {
        Decision::Denied(deny) => finding.related(deny.statement().span(), "denied here"),
        _ => finding
            .unless_supplied(Principal::of(call.role)?.outside.clone())
            .unless_granted_to(call.role),
    };
    let is_set = Truth::any(refused.iter().map(|(passed, _)| passed.is_set()));
    Some(finding.only_if(&call.happens.clone().and(is_set)))
}
