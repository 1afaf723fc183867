//! Where a rule's finding points, and what it claims.

use serde_json::Value as Json;

use crate::common::Project;
use crate::{RULES, rule, scan};

fn findings(rules: &str, files: &[(&str, &str)]) -> Vec<Json> {
    let run = scan(rules, files);
    assert!(run.status < 2, "{}", run.stderr);
    run.json()["findings"].as_array().unwrap().clone()
}

fn place(location: &Json) -> String {
    format!(
        "{}:{}",
        location["path"].as_str().unwrap(),
        location["line"]
    )
}

#[test]
fn it_points_at_the_argument_that_decided_it() {
    let source = r#"resource "aws_instance" "a" {
  instance_type = "t3.large"
  monitoring    = true
  tags          = { Stage = "dev" }
  ebs_block_device {
    volume_size = 10
  }
  ebs_block_device {
    volume_size = 900
  }
}"#;
    for (keys, line) in [
        (
            "condition = self.monitoring && self.instance_type == \"a\"",
            2,
        ),
        (
            "condition = self.instance_type != \"t3.large\" || !self.monitoring",
            3,
        ),
        (
            "condition = contains({ dev = [] }[self.tags.Stage], lower(self.instance_type))",
            2,
        ),
        (
            "condition = alltrue([for it in self.ebs_block_device : it.volume_size < 100])",
            9,
        ),
        (
            "condition = length([for it in self.ebs_block_device : 1 if it.volume_size > 99]) == 0",
            9,
        ),
        (
            "for_each = self.ebs_block_device\nwhen = each.key == 1\ncondition = is_set(each.value.iops)",
            8,
        ),
        (
            "locals { tags = keys(self.tags_all) }\ncondition = contains(local.tags, \"a\")",
            4,
        ),
        ("condition = is_set(self.key_name)", 1),
        ("condition = !self.monitoring\nat = self.tags", 4),
    ] {
        let found = findings(&rule("aws_instance", keys), &[("main.tf", source)]);
        let places: Vec<_> = found.iter().map(|it| place(&it["location"])).collect();
        assert_eq!(places, [format!("main.tf:{line}")], "{keys}");
    }
}

#[test]
fn it_traces_the_value_to_each_caller() {
    let calls = "module \"a\" {\nsource = \"./queue\"\ndelay = 901\n}\nmodule \"b\" {\nsource = \"./queue\"\ndelay = 1\n}";
    let module =
        "variable \"delay\" {}\nresource \"aws_sqs_queue\" \"a\" {\ndelay_seconds = var.delay\n}";
    let found = findings(
        &rule("aws_sqs_queue", "condition = self.delay_seconds <= 900"),
        &[("main.tf", calls), ("queue/main.tf", module)],
    );
    assert_eq!(found.len(), 1);
    assert_eq!(place(&found[0]["location"]), "queue/main.tf:3");
    let trace = found[0]["trace"].as_array().unwrap();
    assert_eq!(Vec::from_iter(trace.iter().map(place)), ["main.tf:3"; 2]);
}

#[test]
fn it_traces_the_part_of_a_text_that_was_passed() {
    let source = "locals {\nstage = \"Dev\"\n}\nresource \"aws_sqs_queue\" \"a\" {\nname = \"jobs-${local.stage}\"\n}";
    let rules = rule("aws_sqs_queue", "condition = self.name == lower(self.name)");
    let found = findings(&rules, &[("main.tf", source)]);
    assert_eq!(place(&found[0]["location"]), "main.tf:5");
    assert_eq!(place(&found[0]["trace"][0]), "main.tf:2");
}

#[test]
fn a_message_that_fails_does_not_cost_the_finding() {
    let rules = rule(
        "aws_vpc",
        "condition = false\nerror_message = \"in ${self.tags.Name}\"",
    );
    let run = scan(&rules, &[("main.tf", "resource \"aws_vpc\" \"a\" {}")]);
    assert_eq!(run.status, 2);
    assert_eq!(run.json()["findings"][0]["message"], "in ${…}");
}

#[test]
fn only_what_rests_on_absence_or_an_assumption_is_assumed() {
    let source =
        "resource \"aws_vpc\" \"a\" {}\nresource \"aws_subnet\" \"a\" { vpc_id = aws_vpc.a.id }";
    for (keys, expected) in [
        (
            "condition = length(referrers(self, \"aws_flow_log\")) > 0",
            "error assumed",
        ),
        (
            "condition = !is_set(referrers(self, \"aws_subnet\"))",
            "error proven",
        ),
        (
            "condition = length(referrers(self, \"aws_subnet\")) == 0",
            "error proven",
        ),
        (
            "condition = length(resources(\"aws_subnet\")) < 1",
            "error proven",
        ),
        (
            "condition = length(resources(\"aws_subnet\")) == 2",
            "error assumed",
        ),
        (
            "condition = false\nassumption = \"it is in use\"",
            "warning assumed",
        ),
    ] {
        let found = findings(&rule("aws_vpc", keys), &[("main.tf", source)]);
        let claim = format!("{} {}", found[0]["level"], found[0]["certainty"]);
        assert_eq!(claim.replace('"', ""), expected, "{keys}");
    }
}

#[test]
fn a_module_that_is_not_installed_may_hold_what_is_absent() {
    let source = "resource \"aws_vpc\" \"a\" {}\nmodule \"m\" { source = \"acme/trail/aws\" }";
    let missing = |search: &str| {
        let rules = rule("aws_vpc", &format!("condition = length({search}) > 0"));
        findings(&rules, &[("main.tf", source)]).len()
    };
    assert_eq!(missing("resources(\"aws_cloudtrail\")"), 0);
    // The module is not given the VPC.
    assert_eq!(missing("referrers(self, \"aws_flow_log\")"), 1);
}

#[test]
fn a_message_shows_any_value_but_a_sensitive_one() {
    let source = r#"variable "name" {
  default   = "swordfish-one"
  sensitive = true
}
resource "aws_db_instance" "a" {
  identifier = var.name
  password   = "swordfish-two"
  tags       = { Team = "data" }
}"#;
    let keys = r#"condition = false
error_message = "${self}, ${self.tags}, ${[1, 2]}, ${self.iops}, ${self.domain}: ${upper(self.identifier)} ${self.password}""#;
    let run = scan(&rule("aws_db_instance", keys), &[("main.tf", source)]);
    assert_eq!(
        run.json()["findings"][0]["message"],
        "aws_db_instance.a, { Team = data }, 1, 2, ${aws_db_instance.a.iops}, null: (sensitive) (sensitive)"
    );
    assert!(!run.stdout.to_lowercase().contains("swordfish"));
}

#[test]
fn what_a_role_may_do_is_shown_at_the_statement() {
    let source = r#"resource "aws_iam_role" "a" {}
resource "aws_iam_role_policy" "a" {
  role = aws_iam_role.a.id
  policy = jsonencode({ Statement = [
    { Effect = "Allow", Action = "sqs:*", Resource = "*" },
    { Effect = "Allow", Action = "s3:*", Resource = "*" },
  ] })
}"#;
    let about = |condition: &str| {
        let rules = rule("aws_iam_role", &format!("condition = {condition}"));
        findings(&rules, &[("main.tf", source)]).remove(0)
    };
    let granted = about("!allowed(self, \"s3:DeleteBucket\", \"arn:aws:s3:::audit\")");
    assert_eq!(place(&granted["location"]), "main.tf:6");
    assert_eq!(granted["certainty"], "proven");
    assert_eq!(
        about("allowed(self, \"ec2:DescribeVpcs\", \"*\")")["certainty"],
        "assumed"
    );
}

#[test]
fn a_built_in_rule_keeps_the_fingerprint_that_it_had_in_rust() {
    let source = "resource \"aws_iam_policy_attachment\" \"a\" {\n  name = \"a\"\n  roles = [\"a\"]\n  policy_arn = \"arn:aws:iam::aws:policy/ReadOnlyAccess\"\n}\n";
    let project = Project::new(&[("main.tf", source)]);
    project.run(&["--write-baseline", "baseline.json"]);
    assert!(project.read("baseline.json").contains("b2f4296908f0568b"));
}

#[test]
fn a_costly_rule_stops_without_starving_the_others() {
    let keys =
        "condition = length([for a in range(1000) : [for b in range(1000) : 0.5 / 3 / 7]]) > 0";
    let costly = rule("aws_vpc", keys);
    let rules = costly + &rule("aws_vpc", "condition = false").replace("acme-a", "acme-b");
    let project = Project::new(&[
        ("main.tf", "resource \"aws_vpc\" \"a\" {}"),
        (RULES, &rules),
    ]);
    let run = project.run(&["--rules", RULES]);
    assert_eq!(run.status, 2);
    assert!(
        run.stderr.contains("more than 10000000 steps"),
        "{}",
        run.stderr
    );
    assert!(run.stdout.contains("error[acme-b]"));
}

#[test]
fn a_built_in_rule_trusts_a_default_as_far_as_it_looks_meant() {
    let level = |prefix: &str, default: &str| {
        let source = format!(
            r#"provider "aws" {{}}
variable "team" {{ default = "{default}" }}
resource "aws_s3_bucket" "a" {{ bucket = "{prefix}${{var.team}}-logs" }}"#
        );
        let only = ["--select", "aws-s3-bucket-name", "--min-level", "note"];
        let arguments = [only.as_slice(), &["--format", "json"]].concat();
        let run = Project::new(&[("main.tf", &source)]).run(&arguments);
        run.json()["findings"][0]["level"].clone()
    };
    assert_eq!(level("_", ""), "error");
    assert_eq!(level("", "Shop"), "warning");
    assert_eq!(level("", ""), "note");
    assert_eq!(level("", "<team>"), "note");
}

#[test]
fn a_value_is_traced_through_a_test_of_it() {
    let source = "locals { path = \"a/\" }\nresource \"aws_iam_role\" \"a\" { path = local.path }";
    let rules = rule("aws_iam_role", "condition = startswith(self.path, \"/\")");
    let found = findings(&rules, &[("main.tf", source)]);
    assert_eq!(place(&found[0]["trace"][0]), "main.tf:1");
}

#[test]
fn an_ignored_argument_is_refused_only_in_a_new_resource() {
    let certainty = |ignored: &str| {
        let lifecycle = format!("lifecycle {{ ignore_changes = [{ignored}] }}");
        let source = format!("resource \"aws_instance\" \"a\" {{\nami = \"a\"\n{lifecycle}\n}}");
        let rules = rule(
            "aws_instance",
            "condition = self.ami != \"a\"\nkind = \"refused\"",
        );
        findings(&rules, &[("main.tf", &source)])[0]["certainty"].clone()
    };
    assert_eq!(certainty("tags"), "proven");
    assert_eq!(certainty("ami"), "assumed");
}

#[test]
fn a_rule_means_the_same_whatever_version_the_root_requires() {
    let rules = rule(
        "aws_sqs_queue",
        "when = self.tags == null || self.tags.team == \"shop\"\ncondition = false",
    );
    for version in ["~> 1.5.0", ">= 1.10"] {
        let text = format!(
            "terraform {{ required_version = \"{version}\" }}\nresource \"aws_sqs_queue\" \"jobs\" {{}}"
        );
        let report = scan(&rules, &[("main.tf", &text)]).json();
        assert_eq!(report["findings"].as_array().unwrap().len(), 1, "{report}");
    }
}

#[test]
fn help_that_is_chosen_by_an_unknown_value_is_left_out() {
    let rules = rule(
        "aws_sqs_queue",
        "condition = false\nhelp = self.fifo_queue ? \"order it\" : \"spread it\"",
    );
    let help = |value: &str| {
        let text = format!(
            "variable \"fifo\" {{}}\nresource \"aws_sqs_queue\" \"jobs\" {{ fifo_queue = {value} }}"
        );
        scan(&rules, &[("main.tf", &text)]).json()["findings"][0]["help"].take()
    };
    assert_eq!(help("true"), "order it");
    assert!(help("var.fifo").is_null());
}
