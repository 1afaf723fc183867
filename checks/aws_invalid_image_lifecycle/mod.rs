use crate::aws::languages::Language;
use crate::check::written::flaws_in;
use crate::check::{Check, Deployment, Finding, Repeats};

pub fn define() -> Check {
    Check::new(
        "aws-invalid-image-lifecycle",
        include_str!("README.md"),
        run,
    )
    .repeats(Repeats::OneMisuse)
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    findings.extend(flaws_in(deployment, |language| {
        matches!(language, Language::ImageLifecycle)
    }));
}
