use crate::check::{Check, Deployment, Finding, Remedy};
use crate::language::Topic;

pub fn define() -> Check {
    Check::new("tf-duplicate", include_str!("README.md"), run)
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    let duplicates = deployment.mistakes_about(Topic::Duplicate);
    let config = deployment.config;
    let is_unused = || config.is_root() && config.loader().is_library(config.root_module());
    findings.extend(duplicates.map(|finding| {
        // Alternatives that other folders take one of are no fault where nothing applies them together.
        let finding = match !finding.claim.is_proven() && is_unused() {
            true => finding.advice(),
            false => finding,
        };
        // Several declarations that another file has too are there because one file is a copy.
        let own = finding.primary.span.file;
        let earlier = finding.related.first().map(|label| label.span.file);
        match earlier.filter(|file| *file != own) {
            Some(file) => finding.remedy(Remedy::RemoveCopyOf(file)),
            None => finding.remedy(Remedy::RemovePasted(own)),
        }
    }));
}
