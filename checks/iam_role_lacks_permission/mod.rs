use crate::aws::services::Purpose;
use crate::aws::wiring::access::RequiredAccess;
use crate::check::{Check, Deployment, Finding, Repeats, access};

pub fn define() -> Check {
    Check::new("iam-role-lacks-permission", include_str!("README.md"), run)
        .needs_whole_root()
        .repeats(Repeats::Pasted)
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    for required in RequiredAccess::all(deployment.config, Purpose::Work) {
        let outcome = format!("the role cannot use {}", required.object);
        findings.extend(
            required
                .missing()
                .map(|missing| access::lacking(&required, missing, &outcome)),
        );
    }
}
