use crate::aws::iam::evaluate::{Decision, Layer};
use crate::aws::wiring::access::{MissingAccess, RequiredAccess};
use crate::check::{Check, Deployment, Finding, Kind};

pub fn define() -> Check {
    Check::new("iam-role-lacks-permission", include_str!("README.md"), run).needs_whole_root()
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    for access in RequiredAccess::all(deployment.config) {
        findings.extend(access.missing().map(|missing| report(&access, missing)));
    }
}

fn report(access: &RequiredAccess, missing: MissingAccess) -> Finding {
    let RequiredAccess {
        argument,
        role,
        object,
        ..
    } = access;
    let actions = missing.actions.join(", ");
    let message = format!("the role cannot use {object}: it is not allowed {actions}");
    let finding = Finding::new(
        Kind::of_failure(argument).proven(),
        argument.owner,
        argument.span,
        message,
    )
    .label(format!("needs {actions}"))
    .related(role.span(), "the role");
    let finding = match &missing.decision {
        Decision::Denied(deny) => finding
            .related(deny.statement().span(), "denied here")
            .help("narrow the Deny statement"),
        Decision::NotAllowed(Layer::Boundary) => finding
            .related(
                role.span_of("permissions_boundary"),
                "this boundary leaves it out",
            )
            .help(format!("allow {actions} in the boundary")),
        Decision::NotAllowed(Layer::Resource) => {
            finding.help("name the role, or its account, in the key's policy")
        }
        _ => finding
            .help(format!("allow {actions} in a policy of {role}"))
            .unless_supplied(missing.outside)
            .unless_granted_to(*role),
    };
    finding.only_if(&argument.present)
}
