use crate::check::{Check, Deployment, Finding};
use crate::eval::Mistake;

pub fn define() -> Check {
    Check::new("tf-unset-variable", include_str!("README.md"), run)
        .never_proven()
        .needs_whole_root()
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    for error in deployment.config.plan_errors(Mistake::UnsetVariable) {
        let finding = error.finding("");
        findings.push(finding.unless(Some("a flag or the process's environment does")));
    }
}
