use crate::check::{Check, Deployment, Finding};
use crate::eval::Mistake;

pub fn define() -> Check {
    Check::new("tf-invalid-variable-value", include_str!("README.md"), run)
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    for error in deployment.config.plan_errors(Mistake::VariableValue) {
        findings.push(error.finding("this does not fit"));
    }
}
