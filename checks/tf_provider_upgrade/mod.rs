use crate::check::{Check, Deployment, Finding, Kind};
use crate::provider::{Defects, Verdict};

pub fn define() -> Check {
    Check::new("tf-provider-upgrade", include_str!("README.md"), run).never_proven()
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    let config = deployment.config;
    for defect in &Defects::of(config, deployment.schemas).0 {
        if let Verdict::RefusedAfterUpgrade(version) = defect.verdict {
            let reason = defect.reason();
            let message = format!("version {version} of the provider will refuse this: {reason}");
            findings.push(Finding::of_defect(config, Kind::Advice, defect, message));
        }
    }
}
