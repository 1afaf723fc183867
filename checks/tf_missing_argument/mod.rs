use crate::check::{Check, Deployment, Finding};
use crate::provider::Fault;

pub fn define() -> Check {
    Check::new("tf-missing-argument", include_str!("README.md"), run)
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    findings.extend(deployment.refused_by_provider(Fault::is_absence));
}
