use crate::check::{Check, Deployment, Finding};
use crate::eval::Mistake;

pub fn define() -> Check {
    Check::new("tf-missing-file", include_str!("README.md"), run)
        .never_proven()
        .needs_whole_root()
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    for error in deployment.config.plan_errors(Mistake::MissingFile) {
        let finding = error.finding("the path is written here");
        findings.push(finding.unless(Some("an earlier step writes it")));
    }
}
