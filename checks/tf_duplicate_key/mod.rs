use crate::check::{Check, Deployment, Finding};
use crate::eval::Mistake;

pub fn define() -> Check {
    Check::new("tf-duplicate-key", include_str!("README.md"), run)
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    for error in deployment.config.plan_errors(Mistake::DuplicateKey) {
        let finding = error.finding("the key comes from here");
        findings.push(
            finding.or_help("make the key unique, or put `...` after the value to group the items"),
        );
    }
}
