//! `--plan`. Terraform 1.15 made `root/plan.json` from `root/main.tf` and a state that holds the VPC,
//! with a stand-in for AWS and `-var team=Swordfish -var admin_cidr=0.0.0.0/0`.

#[path = "../common/mod.rs"]
mod common;

use common::{Project, in_repository};
use serde_json::{Value as Json, json};

const PLAN: &str = "--plan=plan.json";

fn project() -> Project {
    Project::copy_of(&in_repository("tests/saved_plan/root"))
}

fn edit_plan(project: &Project, edit: impl FnOnce(&mut Json)) {
    let mut plan = serde_json::from_str(&project.read("plan.json")).unwrap();
    edit(&mut plan);
    project.write("plan.json", plan.to_string());
}

fn value(project: &Project, expression: &str) -> String {
    let run = project.run(&["eval", expression, PLAN]);
    run.stdout.split_whitespace().collect()
}

/// Each finding's check, and the line that it points at.
fn findings(project: &Project, args: &[&str]) -> Vec<String> {
    let report = project.run(&[args, &["--format=json"]].concat()).json();
    let describe = |finding: &Json| {
        let place = &finding["location"];
        let text = project.read(place["path"].as_str().unwrap());
        let line = text
            .lines()
            .nth(place["line"].as_u64().unwrap() as usize - 1);
        let line = Vec::from_iter(line.unwrap().split_whitespace()).join(" ");
        format!("{}: {line}", finding["check"].as_str().unwrap())
    };
    common::unfolded(&report)
        .into_iter()
        .map(describe)
        .collect()
}

#[test]
fn data_sources_and_ids_bring_out_faults_in_the_source() {
    let project = project();
    assert_eq!(findings(&project, &["--select=net-"]), [""; 0]);
    assert_eq!(
        findings(&project, &["--select=net-", PLAN]),
        [
            "net-subnet-outside-vpc: cidr_block = data.terraform_remote_state.network.outputs.spare_cidr",
            "net-subnet-outside-vpc: cidr_block = \"10.8.0.0/24\"",
        ]
    );
    assert!(!project.run(&[PLAN]).stdout.contains("remote state"));
}

#[test]
fn each_kind_of_unknown_is_settled() {
    let project = project();
    for (expression, expected) in [
        ("var.admin_cidr", "\"0.0.0.0/0\""),
        (
            "data.aws_caller_identity.current.account_id",
            "\"111122223333\"",
        ),
        ("aws_vpc.main.id", "\"vpc-0123456789abcdef0\""),
        ("aws_vpc.main.id == \"vpc-1\"", "false"),
        ("length(\"to-${aws_vpc.main.id}\")", "24"),
        ("endswith(aws_vpc.main.arn, \"f0\")", "true"),
        ("join(\"\", keys(aws_sqs_queue.jobs))", "\"ab\""),
        ("length(aws_sqs_queue.dated)", "2"),
        ("length(aws_sqs_queue.never)", "0"),
        ("aws_sns_topic.alerts.name", "\"alerts\""),
    ] {
        assert_eq!(value(&project, expression), expected, "{expression}");
    }
    assert!(value(&project, "aws_subnet.linked.id").contains("aws_subnet.linked.id"));
}

#[test]
fn a_targeted_plan_does_not_show_what_exists() {
    let project = project();
    edit_plan(&project, |plan| plan["complete"] = json!(false));
    assert_ne!(value(&project, "length(aws_sqs_queue.never)"), "0");
}

#[test]
fn an_input_is_traced_to_the_source_only_where_that_has_the_plans_value() {
    let project = project();
    edit_plan(&project, |plan| {
        plan["variables"]["delay"]["value"] = json!(9000)
    });
    let trace = |project: &Project| project.run(&["--select=tf-", PLAN]).stdout;
    assert!(trace(&project).contains("the plan gives this value"));
    project.write("terraform.tfvars", "delay = 9000\n");
    assert!(trace(&project).contains("terraform.tfvars"));
    project.write("terraform.tfvars", "delay = 9001\n");
    assert!(!trace(&project).contains("9001"));
}

#[test]
fn sensitive_values_are_checked_and_stay_hidden() {
    let project = project();
    edit_plan(&project, |plan| {
        let resources = &mut plan["prior_state"]["values"]["root_module"]["resources"];
        resources[0]["values"]["user_id"] = json!("unmarked Swordfish");
    });
    assert!(
        findings(&project, &[PLAN])
            .iter()
            .any(|it| it.starts_with("iam-unknown-action"))
    );
    let formats = ["text", "json", "sarif", "markdown", "github"];
    let scans = formats.map(|format| project.run(&["--format", format, PLAN]));
    let expressions = [
        "var.team",
        "upper(data.aws_ssm_parameter.action.value)",
        "aws_iam_policy.app.policy",
        "data.aws_caller_identity.current.user_id",
    ];
    let answers = expressions.map(|it| project.run(&["eval", it, PLAN]));
    for run in scans.iter().chain(&answers) {
        let shown = format!("{run:?}").to_lowercase();
        assert!(
            !shown.contains("swordfish") && !shown.contains("hunter2"),
            "{run:?}"
        );
    }
    assert!(answers.iter().all(|it| it.stdout.contains("(sensitive)")));
}

#[test]
fn the_plan_is_for_one_root_whose_environments_it_replaces() {
    let original = project();
    let (source, plan) = (original.read("main.tf"), original.read("plan.json"));
    let project = Project::new(&[
        ("a/main.tf", &source),
        ("a/plan.json", &plan),
        ("a/envs/dev.tfvars", "delay = 1"),
        ("a/envs/prod.tfvars", "delay = 2"),
        ("b/main.tf", &source),
    ]);
    let run = project.run(&["--plan=a/plan.json", "--select=net-", "--format=json"]);
    let report = run.json();
    let findings = report["findings"].as_array().unwrap().iter();
    let instances = findings.flat_map(|it| it["instances"].as_array().unwrap());
    let places =
        Vec::from_iter(instances.map(|it| format!("{} {}", it["root"], it["environment"])));
    assert_eq!(places, ["\"a\" null"; 2]);

    let environments = "[environments.dev]\nroot = \"a\"\n[environments.prod]\nroot = \"a\"\n";
    project.write("tfscan.toml", environments);
    assert!(
        project
            .run(&["--plan=a/plan.json"])
            .stderr
            .contains("--environment")
    );
    assert_eq!(
        project
            .run(&["--plan=a/plan.json", "--environment=dev"])
            .status,
        1
    );
}

#[test]
fn a_plan_of_other_source_is_doubted_or_refused() {
    let project = project();
    project.write("new.tf", "resource \"aws_sns_topic\" \"new\" {}\n");
    assert!(
        project
            .run(&[PLAN])
            .stderr
            .contains("differ in aws_sns_topic.new")
    );
    project.write("main.tf", "");
    let run = project.run(&[PLAN]);
    assert_eq!(run.status, 2);
    assert!(run.stderr.contains("not the plan of any folder"), "{run:?}");
}

#[test]
fn what_is_no_plan_is_refused_without_a_quotation() {
    let project = project();
    for (content, cause) in [
        ("PK\x03\x04hunter2", "binary form"),
        (r#"{"format_version": "1.0", "values": {}}"#, "not a plan"),
        (r#"{"variables": "hunter2"}"#, "line 1, column"),
        (
            r#"{"format_version": "2.0", "planned_values": {}}"#,
            "versions 0 and 1",
        ),
        (&"[".repeat(100_000), "not a plan"),
    ] {
        project.write("plan.json", content);
        let run = project.run(&[PLAN]);
        assert_eq!(run.status, 2);
        assert!(
            run.stderr.contains(cause) && !run.stderr.contains("hunter2"),
            "{run:?}"
        );
    }
}
