//! Expressions evaluate as they do in `terraform console`.
//!
//! `tools/oracle/record_expressions.py` records the answers in `expressions/cases.jsonl`.

mod common;

use common::{Project, in_repository};
use serde_json::{Value, json};

const FAILS: &str = "(fails)";

const UNKNOWN: &str = "(unknown)";

/// Where tfscan knowingly answers otherwise, with its answer. `docs/language.md` gives the reasons.
fn departure(expression: &str) -> Option<Value> {
    match expression {
        r#"true ? "a" : []"# => Some(json!(["a"])),
        r#"lookup(tomap({ a = "x" }), "b", [])"# => Some(json!([[]])),
        r#"true ? [{ a = 1, b = "x" }, null] : []"# => Some(json!([[{ "a": 1, "b": "x" }, null]])),
        r#"coalescelist(null, ["a"])"# | r#"coalescelist(["a"], null)"# => Some(json!([["a"]])),
        r#"cidrsubnet("10.0.0.0/16", 8, -1)"# | r#"cidrsubnet("10.0.0.0/16", -1, 0)"# => {
            Some(json!(UNKNOWN))
        }
        r#"yamldecode("[1.2.3, 10.0.0.0/8, -, +, ., 1e, 0x]")"#
        | r#"yamldecode("a: [x,\ny]")"#
        | r#"yamldecode("a: \"x\ny\"")"#
        | r#"yamldecode("a: *x")"#
        | r#"yamldecode("a: [1")"#
        | r#"yamldecode("a: b: c")"#
        | r#"yamldecode("a: *")"# => Some(json!(UNKNOWN)),
        _ => None,
    }
}

struct Case {
    expression: String,
    /// In a list of its own, or [`FAILS`].
    expected: Value,
}

fn cases() -> Vec<Case> {
    let lines = include_str!("expressions/cases.jsonl").lines();
    let cases = lines.map(|line| {
        let case: Value = serde_json::from_str(line).unwrap();
        Case {
            expression: case["expr"].as_str().unwrap().to_owned(),
            expected: case
                .get("value")
                .map_or(json!(FAILS), |value| json!([value])),
        }
    });
    cases.collect()
}

/// A failure must be one that `try` catches, as it is in Terraform.
#[test]
fn every_case_agrees_with_terraform() {
    let cases = cases();
    let project = Project::copy_of(&in_repository("tests/expressions"));
    let mut locals = String::new();
    for (index, Case { expression, .. }) in cases.iter().enumerate() {
        locals += &format!("case{index} = try([\n{expression}\n], \"{FAILS}\")\n");
    }
    let names = Vec::from_iter((0..cases.len()).map(|index| format!("local.case{index}")));
    let all = names.join(", ");
    project.write("main.tf", format!("locals {{\n{locals}all = [{all}]\n}}\n"));

    let run = project.run(&["eval", "local.all"]);
    let results = run.json();
    let mut differences = String::new();
    for (
        index,
        Case {
            expression,
            expected,
        },
    ) in cases.iter().enumerate()
    {
        let expected = departure(expression).unwrap_or_else(|| expected.clone());
        if results[index] != expected {
            differences += &format!("{expression}\n  is {}, not {expected}\n", results[index]);
        }
    }
    assert!(differences.is_empty(), "{differences}{}", run.stderr);
}

const PARTLY_KNOWN: &str = r#"
variable "name" { type = string }
variable "names" { type = list(string) }
resource "aws_s3_bucket" "b" {}
locals {
  arn  = aws_s3_bucket.b.arn
  rule = "Action: s3:${var.name}\nResource: [a, ${var.name}]"
  text = "$${greeting}, ${local.arn}"
}
"#;

#[test]
fn functions_keep_what_is_known() {
    const ARN: &str = "${aws_s3_bucket.b.arn}";
    let cases = [
        (r#"format("%s/*", local.arn)"#, json!(format!("{ARN}/*"))),
        (r#"format("${var.name}-%02d", 7)"#, json!("${var.name}-07")),
        (r#"formatlist("%s/*", var.names)"#, json!([UNKNOWN])),
        (r#"join("-", [var.name, "*"])"#, json!("${var.name}-*")),
        (r#"upper("a-${var.name}")"#, json!("A-${…}")),
        (
            r#"replace("https://${var.name}:sub", "https://", "")"#,
            json!("${…}:sub"),
        ),
        (r#"replace("xa${var.name}by", "ab", "")"#, json!("x${…}y")),
        (r#"trimprefix("a/${var.name}", "a/")"#, json!("${var.name}")),
        (
            r#"trimsuffix("${var.name}-x/", "ab")"#,
            json!("${var.name}-x/"),
        ),
        (r#"trimspace(" ${local.arn}\n")"#, json!(ARN)),
        (r#"substr("abc${var.name}", 0, 2)"#, json!("ab")),
        (
            r#"split(":", "a:${var.name}:b")"#,
            json!(["a", "b", UNKNOWN]),
        ),
        (r#"startswith("arn:${var.name}", "http")"#, json!(false)),
        (r#"coalesce("", local.arn, "x")"#, json!(ARN)),
        (r#"compact(["", local.arn])"#, json!([ARN])),
        (r#"flatten([["*"], var.names])"#, json!(["*", UNKNOWN])),
        (r#"contains(concat(var.names, ["*"]), "*")"#, json!(true)),
        (r#"length([var.name, local.arn])"#, json!(2)),
        (
            r#"lookup(merge({ (var.name) = 1 }, { a = 2 }), "a", 3)"#,
            json!(2),
        ),
        (
            r#"jsondecode(jsonencode({ a = var.name, b = 1 })).b"#,
            json!(1),
        ),
        (
            r#"base64decode(base64encode("a${var.name}"))"#,
            json!("a${var.name}"),
        ),
        (
            "yamldecode(local.rule)",
            json!({ "Action": "s3:${var.name}", "Resource": ["a", UNKNOWN] }),
        ),
        (
            r#"templatestring(local.text, { greeting = "Hi" })"#,
            json!(format!("Hi, {ARN}")),
        ),
        (r#"try(file("absent"), "fallback")"#, json!(UNKNOWN)),
        ("timestamp()", json!(UNKNOWN)),
        (r#"provider::aws::arn_parse("a")"#, json!(UNKNOWN)),
    ];
    let project = Project::new(&[("main.tf", PARTLY_KNOWN)]);
    for (expression, expected) in cases {
        assert_eq!(
            project.run(&["eval", expression]).json(),
            expected,
            "{expression}"
        );
    }
}

#[test]
fn optional_attributes_take_their_defaults() {
    let source = r#"
variable "rules" {
  type = map(object({
    port = optional(number, "80")
    note = optional(string)
    peer = optional(object({ cidrs = optional(set(string), ["b", "a"]) }), {})
  }))
  default = {
    bare = { extra = true }
    null = { port = null, peer = { cidrs = null } }
    full = { port = "22", note = 1, peer = { cidrs = [] } }
  }
}"#;
    let defaults = json!({ "note": null, "peer": { "cidrs": ["a", "b"] }, "port": 80 });
    let full = json!({ "note": "1", "peer": { "cidrs": [] }, "port": 22 });
    let run = Project::new(&[("main.tf", source)]).run(&["eval", "var.rules"]);
    assert_eq!(
        run.json(),
        json!({ "bare": defaults, "null": defaults, "full": full })
    );
}

#[test]
fn results_past_the_limits_are_refused() {
    let mut bomb = "a0: &a0 [x, x]\n".to_owned();
    for level in 1..80 {
        bomb += &format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1);
    }
    let project = Project::new(&[("bomb.yaml", &bomb)]);
    for expression in [
        "setproduct(range(1000), range(1000), range(1000))",
        r#"format("%99999999999999999999s", "")"#,
        r#"format("%.999999999f", 1)"#,
        r#"indent(99999999999, "a\nb")"#,
        r#"join(format("%1000000s", ""), range(1000))"#,
        r#"replace(format("%9000s", ""), " ", format("%1000000s", ""))"#,
        r#"regex("((a{1000}){1000}){1000}", "")"#,
        r#"yamldecode(file("bomb.yaml"))"#,
    ] {
        let run = project.run(&["eval", &format!("try({expression}, 0)")]);
        assert!(
            run.status == 2 && run.stderr.contains("too large"),
            "{expression}: {run:?}"
        );
    }
}

#[test]
fn legacy_modules_keep_the_lenient_meanings() {
    let project = Project::new(&[("main.tf", r#"terraform { required_version = "~> 0.11.0" }"#)]);
    for (expression, expected) in [
        (r#"map("a", list(1, 2))"#, json!({ "a": [1, 2] })),
        (r#"coalesce("", "")"#, json!("")),
        ("coalescelist(list(), list())", json!([])),
        (r#"contains(list("80"), 80)"#, json!(true)),
    ] {
        assert_eq!(
            project.run(&["eval", expression]).json(),
            expected,
            "{expression}"
        );
    }
}

#[test]
fn a_character_is_traced_through_functions_to_its_file() {
    let source = r#"
locals {
  account = yamldecode(file("names.yaml")).account
  subject = join(":", ["system:serviceaccount", replace(format("%s", lower(local.account)), "/", ":")])
}
resource "aws_iam_role" "pod" {
  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "sts:AssumeRoleWithWebIdentity"
      Principal = { Federated = "arn:aws:iam::111122223333:oidc-provider/oidc.eks.eu-west-1.amazonaws.com/id/A" }
      Condition = { StringEquals = { "oidc.eks.eu-west-1.amazonaws.com/id/A:sub" = local.subject } }
    }]
  })
}"#;
    let names = "# é\naccount: storage/controller-*\n";
    let run = Project::new(&[("main.tf", source), ("names.yaml", names)]).run(&[]);
    assert!(run.stdout.contains("names.yaml:2:29"), "{run:?}");
}

/// If each instance built the whole list again, the steps would run out.
#[test]
fn instances_share_a_collection_that_is_the_same_for_all() {
    let source = r#"
resource "aws_subnet" "all" {
  count = 5000
  name  = "s${count.index}"
}
resource "aws_instance" "all" {
  count = 5000
  a     = element(concat(aws_subnet.all[*].name, [""]), count.index)
  b     = aws_subnet.all.*.name[count.index]
  c     = [for n in range(20) : n + count.index][0]
}"#;
    let last = "[for it in aws_instance.all : [it.a, it.b, it.c]][4999]";
    let run = Project::new(&[("main.tf", source)]).run(&["eval", last]);
    assert_eq!(run.json(), json!(["s4999", "s4999", 4999]));
}

#[test]
fn a_join_on_unknown_values_keeps_what_is_sure_and_invents_nothing() {
    let source = r#"
variable "wanted" {}

locals {
  joined = [for row in [1] : { for n in range(50) : "k${n}" => n if n == 49 || n == var.wanted }][0]
}"#;
    let project = Project::new(&[("main.tf", source)]);
    assert_values(&project, &[("local.joined.k49", json!(49))]);
    let passed_over = project.run(&["eval", "can(local.joined.k30)"]).stdout;
    assert!(passed_over.contains("unknown"), "{passed_over}");
}

#[test]
fn a_long_join_on_unknown_values_still_keeps_what_is_sure() {
    let source = r#"
variable "wanted" {}

locals {
  rows = [for row in range(20) : { for n in range(10) : "k${n}" => row if n == 9 || n == var.wanted }]
}"#;
    let project = Project::new(&[("main.tf", source)]);
    assert_values(&project, &[("local.rows[19].k9", json!(19))]);
    let passed_over = project.run(&["eval", "can(local.rows[19].k5)"]).stdout;
    assert!(passed_over.contains("unknown"), "{passed_over}");
}

#[track_caller]
fn assert_values(project: &Project, cases: &[(&str, Value)]) {
    for (expression, expected) in cases {
        let value = project.run(&["eval", expression]).json();
        assert_eq!(&value, expected, "{expression}");
    }
}

#[test]
fn opentofu_switches_blocks_off_with_enabled() {
    let source = r#"
variable "on" {}
resource "aws_sqs_queue" "off" {
  lifecycle { enabled = false }
}
resource "aws_sqs_queue" "on" {
  name = "on"
  lifecycle { enabled = true }
}
resource "aws_sqs_queue" "perhaps" {
  name = "perhaps"
  lifecycle { enabled = var.on }
}
module "off" {
  source = "./queue"
  lifecycle { enabled = false }
}"#;
    let queue = r#"resource "aws_sqs_queue" "inner" {}"#;
    let project = Project::new(&[("main.tofu", source), ("queue/main.tf", queue)]);
    let cases = [
        ("[aws_sqs_queue.off, module.off]", json!([null, null])),
        (r#"try(aws_sqs_queue.off.name, "none")"#, json!("none")),
        (r#"try(aws_sqs_queue.on.name, "none")"#, json!("on")),
        ("aws_sqs_queue.perhaps != null", json!(UNKNOWN)),
        ("can(aws_sqs_queue.perhaps.name)", json!(UNKNOWN)),
        ("length(aws_sqs_queue.perhaps[*].name)", json!(UNKNOWN)),
    ];
    assert_values(&project, &cases);
    assert!(project.run(&[]).stdout.contains("2 resources"));
}

#[test]
fn opentofu_repeats_a_provider_with_for_each() {
    let source = r#"
locals { regions = { eu = "eu-west-1", us = "us-east-2" } }
provider "aws" {
  alias    = "by_region"
  for_each = local.regions
  region   = each.value
}
data "aws_region" "us" { provider = aws.by_region["us"] }
module "site" {
  source    = "./site"
  for_each  = local.regions
  providers = { aws = aws.by_region[each.key] }
}"#;
    let site = r#"
data "aws_region" "here" {}
output "region" { value = data.aws_region.here.name }"#;
    let project = Project::new(&[("main.tofu", source), ("site/main.tf", site)]);
    let all = "[for site in module.site : site.region]";
    let cases = [
        ("data.aws_region.us.name", json!("us-east-2")),
        (all, json!(["eu-west-1", "us-east-2"])),
    ];
    assert_values(&project, &cases);
}

#[test]
fn a_source_may_use_variables_and_locals() {
    let source = r#"
variable "flavour" {
  const   = true
  default = "small"
}
locals { source = "./modules/${var.flavour}" }
module "m" { source = local.source }"#;
    let project = Project::new(&[
        ("main.tf", source),
        ("modules/small/main.tf", r#"output "size" { value = 1 }"#),
    ]);
    assert_values(&project, &[("module.m.size", json!(1))]);
    assert!(project.run(&[]).stdout.contains("1 root,"));
    project.write("modules/large/main.tf", r#"output "size" { value = 9 }"#);
    let run = project.run(&["eval", "module.m.size", "--var", "flavour=large"]);
    assert_eq!(run.json(), json!(9));
}

#[test]
fn a_zones_name_loses_its_final_dot() {
    let source = "data \"aws_route53_zone\" \"main\" {\n  name = \"example.com.\"\n}\n";
    let project = Project::new(&[("main.tf", source)]);
    let name = ("data.aws_route53_zone.main.name", json!("example.com"));
    assert_values(&project, &[name]);
}

#[test]
fn an_id_differs_from_what_lacks_its_form() {
    let source = r#"
resource "aws_security_group" "g" {}
resource "other_thing" "t" {}"#;
    let cases = [
        (r#"aws_security_group.g.id == "self""#, json!(false)),
        (r#"aws_security_group.g.arn != "*""#, json!(true)),
        (
            r#"contains([aws_security_group.g.id], "self")"#,
            json!(false),
        ),
        (r#"aws_security_group.g.id == "sg-1""#, json!(UNKNOWN)),
        (r#"other_thing.t.id == "self""#, json!(UNKNOWN)),
    ];
    assert_values(&Project::new(&[("main.tf", source)]), &cases);
}

#[test]
fn remote_state_is_counted_as_unresolved() {
    let source = r#"
data "terraform_remote_state" "network" { backend = "local" }
resource "aws_subnet" "s" { cidr_block = data.terraform_remote_state.network.outputs.range }"#;
    let run = Project::new(&[("main.tf", source)]).run(&["--format", "json"]);
    assert_eq!(run.json()["unresolved"][0]["reason"], "remote-state");
}
