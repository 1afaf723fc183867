use crate::check::{Check, Deployment, Finding};
use crate::eval::Mistake;

pub fn define() -> Check {
    Check::new("tf-failed-condition", include_str!("README.md"), run)
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    for error in deployment.config.plan_errors(Mistake::FailedCondition) {
        let asks_for_file = deployment.config.asks_for_file(&error);
        let doubt = asks_for_file.then_some("an earlier step writes the file");
        findings.push(error.finding("the value is written here").unless(doubt));
    }
}
