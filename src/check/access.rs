//! The finding on a role that lacks a permission.

use super::{Finding, Kind, Remedy};
use crate::aws::iam::evaluate::{Decision, Layer};
use crate::aws::wiring::access::{MissingAccess, RequiredAccess};

/// `outcome` is what will happen, and is followed by the actions that the role lacks.
pub fn lacking(access: &RequiredAccess, missing: MissingAccess, outcome: &str) -> Finding {
    let RequiredAccess { argument, role, .. } = access;
    let actions = missing.actions.join(", ");
    let message = format!("{outcome}: it is not allowed {actions}");
    let finding = Finding::new(
        Kind::of_trial(access.is_tried).proven(),
        argument.owner,
        argument.span,
        &message,
    )
    .label(format!("needs {actions}"))
    .related(role.span(), "the role")
    .remedy(Remedy::Allow {
        role: role.span(),
        lack: message,
    });
    let on_this = missing.near_miss.map_or("", |_| " on this resource too,");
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
        _ => near_miss(finding, &missing)
            .help(format!("allow {actions}{on_this} in a policy of {role}"))
            .unless_supplied(missing.outside)
            .unless_granted_to(*role),
    };
    finding.unless(access.unless).only_if(&argument.present)
}

fn near_miss(mut finding: Finding, missing: &MissingAccess) -> Finding {
    let Some((near, action)) = missing.near_miss.zip(missing.actions.first()) else {
        return finding;
    };
    finding.near_miss = near.unfit_element;
    finding.related(
        near.first_resource,
        format!("{action} is allowed here, on something else"),
    )
}
