use crate::check::{Check, Deployment, Finding};
use crate::provider::Fault;

pub fn define() -> Check {
    Check::new("tf-unknown-argument", include_str!("README.md"), run)
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    findings.extend(deployment.refused_by_provider(|fault| {
        matches!(
            fault,
            Fault::UnknownArgument(..)
                | Fault::UnknownBlock { .. }
                | Fault::BlockAsArgument(_)
                | Fault::ArgumentAsBlock(_)
                | Fault::LabelledBlock(_)
                | Fault::ReadOnly(_)
        )
    }));
}
