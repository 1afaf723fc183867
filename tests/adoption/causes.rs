//! One mistake that two checks can see is reported once.

use super::*;

const SHOWN: &str = "iam-resource-never-matches";
const HIDDEN: &str = "iam-action-resource-mismatch";
const NO_REGION: &str = "arn:aws:sqs::111122223333:jobs";

/// A policy with a statement for each resource, all made by one expression.
fn sending_to(resources: &[&str]) -> String {
    format!(
        r#"resource "aws_iam_policy" "a" {{
  policy = jsonencode({{
    Version   = "2012-10-17"
    Statement = [for arn in {resources:?} : {{ Effect = "Allow", Action = "sqs:SendMessage", Resource = arn }}]
  }})
}}
"#
    )
}

fn checks(source: &str, args: &[&str]) -> Vec<String> {
    let project = Project::new(&[("main.tf", source)]);
    each(&report(&project, args)["findings"], "check")
}

#[test]
fn a_faulty_resource_hides_the_mismatch_of_its_own_statement_only() {
    assert_eq!(checks(&sending_to(&[NO_REGION]), &[]), [SHOWN]);
    let both = sending_to(&[NO_REGION, "arn:aws:s3:::jobs"]);
    assert_eq!(checks(&both, &["--min-level", "note"]), [SHOWN, HIDDEN]);
}

#[test]
fn a_misspelled_element_is_not_also_missing() {
    let misspelled = sending_to(&["*"]).replace("Resource =", "Resources =");
    assert_eq!(checks(&misspelled, &[]), ["iam-malformed-policy"]);
}

#[test]
fn leaving_out_the_finding_that_is_shown_brings_out_no_other() {
    let source = sending_to(&[NO_REGION]);
    assert_eq!(checks(&source, &["--ignore", SHOWN]), [""; 0]);
    assert_eq!(checks(&source, &["--select", HIDDEN]), [""; 0]);
    assert_eq!(checks(&source, &["--min-level", "error"]), [""; 0]);
    let silenced = format!("# tfscan:ignore {SHOWN} meant\n{source}");
    assert_eq!(checks(&silenced, &[]), [""; 0]);

    let project = Project::new(&[("main.tf", &source)]);
    project.run(&["--write-baseline", "baseline.json"]);
    let summary = &report(&project, &["--baseline", "baseline.json"])["summary"];
    assert_eq!(
        (&summary["findings"], &summary["baselined"]),
        (&0.into(), &1.into())
    );
}
