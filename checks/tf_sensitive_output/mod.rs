use crate::check::{Check, Deployment, Finding};
use crate::eval::Mistake;

pub fn define() -> Check {
    Check::new("tf-sensitive-output", include_str!("README.md"), run).needs_whole_root()
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    for error in deployment.config.plan_errors(Mistake::SensitiveOutput) {
        let finding = error.finding("this is sensitive");
        findings.push(finding.or_help("add `sensitive = true` to the output"));
    }
}
