use crate::check::{Check, Deployment, Finding};
use crate::eval::Mistake;

pub fn define() -> Check {
    Check::new("tf-failed-function", include_str!("README.md"), run)
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    for error in deployment.config.plan_errors(Mistake::FailedCall) {
        findings.push(error.finding("its first argument is written here"));
    }
}
