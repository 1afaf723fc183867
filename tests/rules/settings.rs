//! A house rule is a check like any other.

use crate::common::Project;
use crate::rule;

const VPC: &str = "resource \"aws_vpc\" \"a\" {\n  cidr_block = \"10.0.0.0/16\"\n}\n";

fn project(settings: &str) -> Project {
    let keys =
        "condition = false\nhelp = \"mend it\"\nseverity = \"low\"\nsame_as = [\"CKV_ACME_1\"]";
    Project::new(&[
        ("main.tf", VPC),
        ("policy/net/vpc.tfscan.hcl", &rule("aws_vpc", keys)),
        ("tfscan.toml", settings),
    ])
}

#[test]
fn settings_name_rules_and_choose_among_them() {
    let status = |settings: &str, args: &[&str]| project(settings).run(args).status;
    let rules = "rules = [\"policy\"]\n";
    assert_eq!(status("", &[]), 0);
    assert_eq!(status(rules, &[]), 1);
    assert_eq!(status("rules = \"policy\"", &["--rules", "policy"]), 1);
    assert_eq!(status(rules, &["--ignore", "acme-"]), 0);
    assert_eq!(
        status(&format!("{rules}[levels]\nacme-a = \"warning\""), &[]),
        0
    );
    assert_eq!(
        status(
            &format!("{rules}ignore = [\"acme-\"]"),
            &["--enable", "acme-a"]
        ),
        1
    );
    assert_eq!(status("rules = [\"missing\"]", &[]), 2);
}

#[test]
fn settings_cannot_name_rules_outside_the_repository() {
    let outside = project("");
    let settings = format!("rules = [{:?}]", outside.path().join("policy"));
    let run = project(&settings).run(&[]);
    assert_eq!(run.status, 2);
    assert!(
        run.stderr.contains("outside the repository"),
        "{}",
        run.stderr
    );
}

#[test]
fn comments_and_baselines_silence_a_rule() {
    let project = project("rules = [\"policy\"]");
    project.run(&["--write-baseline", "baseline.json"]);
    assert_eq!(project.run(&["--baseline", "baseline.json"]).status, 0);
    for source in [
        format!("# tfscan:ignore acme-a meant\n{VPC}"),
        VPC.replace('}', "# checkov:skip=CKV_ACME_1\n}"),
    ] {
        project.write("main.tf", source);
        assert_eq!(project.run(&[]).status, 0);
    }
}

#[test]
fn explain_and_sarif_describe_a_rule() {
    let project = project("rules = [\"policy\"]");
    assert!(
        project
            .run(&["explain", "acme-a"])
            .stdout
            .contains("Mend it.")
    );
    let log = project.run(&["--format", "sarif"]).json();
    let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][0]);
    let rules = run["tool"]["driver"]["rules"].as_array().unwrap();
    let described = &rules[usize::try_from(result["ruleIndex"].as_u64().unwrap()).unwrap()];
    assert_eq!(described["id"], "acme-a");
    assert_eq!(described["properties"]["security-severity"], "2.0");
    assert!(
        rules
            .iter()
            .all(|it| it["id"] != "iam-account-wide-attachment")
    );
}

#[test]
fn an_edited_copy_replaces_a_built_in_rule() {
    let edited = rule("aws_vpc", "condition = false\nkind = \"refused\"");
    let project = project("");
    project.write(
        "edited.hcl",
        edited.replace("acme-a", "iam-account-wide-attachment"),
    );
    let run = project.run(&["--rules", "edited.hcl"]);
    assert!(
        run.stdout
            .contains("error[iam-account-wide-attachment]: wrong")
    );
}

#[test]
fn a_report_does_not_overwrite_a_file_of_rules() {
    let path = "policy/net/vpc.tfscan.hcl";
    let project = project("rules = [\"policy\"]");
    assert_eq!(project.run(&["--output", path]).status, 2);
    assert!(project.read(path).starts_with("rule"));
}

#[test]
fn the_page_of_a_rule_lists_the_help_for_each_of_its_faults() {
    let page = Project::new(&[])
        .run(&["explain", "aws-rds-replica-source"])
        .stdout;
    assert!(
        page.contains("By the fault:\n\n- Set the source's"),
        "{page}"
    );
    assert!(page.contains("\n- Set kms_key_id to a key"), "{page}");
}
