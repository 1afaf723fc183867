//! After any edits, the diagnostics are what the command line says of the same texts.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde_json::{Value, json};

use crate::common::{Project, in_repository, unfolded};
use crate::editor::Editor;
use crate::{BAD_NAME, GOOD_NAME, bucket};

fn of_command_line(project: &Project) -> Vec<String> {
    let report = project.run(&["--format", "json"]).json();
    let list = |key: &str| report[key].as_array().unwrap().iter();
    let findings = unfolded(&report).into_iter().map(|it| {
        let at = &it["location"];
        let end = [&at["end_line"], &at["end_column"]];
        json!([
            at["path"],
            at["line"],
            at["column"],
            it["level"],
            it["message"],
            it["check"],
            end
        ])
    });
    let remarks = [("problems", "error"), ("warnings", "warning")]
        .into_iter()
        .flat_map(|(key, level)| {
            let in_files = list(key).filter(|it| !it["line"].is_null());
            in_files
                .map(move |it| json!([it["path"], it["line"], it["column"], level, it["message"]]))
        });
    findings
        .chain(remarks)
        .map(|it| it.to_string())
        .sorted()
        .collect()
}

fn of_server(editor: &mut Editor) -> Vec<String> {
    editor.findings();
    let describe = |name: &str, it: &Value| {
        let place = |end: &str| {
            ["line", "character"].map(|key| it["range"][end][key].as_u64().unwrap() + 1)
        };
        let [line, column] = place("start");
        let level = ["error", "warning", "note"][it["severity"].as_u64().unwrap() as usize - 1];
        let message = it["message"].as_str().unwrap().lines().next();
        match it.get("code") {
            Some(check) => json!([name, line, column, level, message, check, place("end")]),
            None => json!([name, line, column, level, message]),
        }
    };
    let files = editor.diagnostics.iter();
    let all = files.flat_map(|(name, all)| all.iter().map(|it| describe(name, it).to_string()));
    all.sorted().collect()
}

#[test]
fn the_examples_have_the_same_findings() {
    let mut editor = Editor::launch(Project::copy_of(&in_repository("examples")));
    editor.initialize(json!({"rootUri": editor.uri(""), "capabilities": {}}));
    let expected = of_command_line(&editor.project);
    assert!(!expected.is_empty());
    assert_eq!(of_server(&mut editor), expected);
}

const BACKEND: &str = r#"terraform {
  backend "s3" {
    bucket = "states"
    key    = "VALUE"
    region = "eu-west-1"
  }
}
"#;
const READER: &str = r#"data "terraform_remote_state" "base" {
  backend = "s3"
  config  = { bucket = "states", key = "base" }
}
resource "aws_s3_bucket" "a" {
  bucket = data.terraform_remote_state.base.outputs.name
}
"#;
const GROUP: &str = r#"resource "aws_security_group" "a" {
  name        = "VALUE"
  description = "Found_Name"
}
"#;
const FINDER: &str = r#"data "aws_security_group" "a" {
  name = "web"
}
resource "aws_s3_bucket" "a" {
  bucket = data.aws_security_group.a.description
}
"#;
const INCLUDED: &str = r#"inputs = { name = "unit-name" }
generate "b" {
  path      = "b.tf"
  if_exists = "overwrite"
  contents  = <<EOF
resource "aws_s3_bucket" "b" { bucket = VALUE }
EOF
}
"#;
const UNIT: &str = r#"include "root" {
  path = find_in_parent_folders("root.hcl")
}
terraform {
  source = "../../modules/m"
}
"#;
const RULE: &str = r#"rule "acme-name" {
  resource      = "aws_s3_bucket"
  condition     = self.bucket != VALUE
  error_message = "it is taken"
}
"#;

/// Files that bear on one another in each way that there is, each with several texts. Taken in
/// this order, each text changes the findings.
fn estate() -> Vec<(&'static str, Vec<String>)> {
    let either = |text: &str, values: &[&str]| {
        Vec::from_iter(values.iter().map(|it| text.replace("VALUE", it)))
    };
    let each_name = |text: &str| either(text, &[GOOD_NAME, BAD_NAME]);
    let comment = "# tfscan:ignore aws-s3-bucket-name\n";
    let of_variable = format!("variable \"name\" {{}}\nVALUE{}", bucket("a", "var.name"));
    let of_file = format!("VALUE{}", bucket("a", "jsondecode(file(\"name.json\"))"));
    let call = "module \"m\" {\n  source = \"../modules/m\"\n  name = VALUE\n}\n";
    let settings = ["", "exclude = [\"live\"]", "rules = \"rules.tfscan.hcl\""];
    vec![
        ("reader/main.tf", vec![READER.to_owned()]),
        (
            "base/outputs.tf",
            each_name("output \"name\" { value = VALUE }\n"),
        ),
        (
            "base/backend.tf",
            either(BACKEND, &["base", "other", "base"]),
        ),
        ("finder/main.tf", vec![FINDER.to_owned()]),
        ("base/group.tf", either(GROUP, &["db", "web", "db"])),
        ("app/call.tf", each_name(call)),
        (
            "app/envs/dev.tfvars",
            either("name = \"VALUE\"\n", &["dev-name", "Dev"]),
        ),
        (
            "app/envs/prod.tfvars",
            either("name = \"VALUE\"\n", &["prod-name", "Prod"]),
        ),
        ("app/main.tf", either(&of_variable, &["", "\n"])),
        (
            "modules/m/main.tf",
            either(&of_variable, &["", comment, "\n"]),
        ),
        ("file/name.json", each_name("VALUE")),
        ("file/main.tf", either(&of_file, &["", comment, ""])),
        (".gitignore", either("VALUE\n", &["", "file"])),
        ("live/unit/terragrunt.hcl", vec![UNIT.to_owned()]),
        ("live/root.hcl", each_name(INCLUDED)),
        ("tfscan.toml", either("VALUE\n", &settings)),
        (
            "rules.tfscan.hcl",
            either(RULE, &["\"unit-name\"", GOOD_NAME]),
        ),
    ]
}

/// `bystanders` are further roots. With enough of them the server scans in several batches.
fn edit_at_random(seed: u64, bystanders: usize) {
    let files = estate();
    let project = Project::new(&[]);
    files
        .iter()
        .for_each(|(name, texts)| project.write(name, &texts[0]));
    (0..bystanders)
        .for_each(|count| project.write(format!("other/{count}/main.tf"), "locals {}\n"));
    let mut editor = Editor::launch(project);
    editor.initialize(json!({"rootUri": editor.uri(""), "capabilities": {}}));
    let mut random = fastrand::Rng::with_seed(seed);
    let mut outcomes = BTreeSet::new();
    for step in 0..30 {
        for _ in 0..random.usize(1..4) {
            let (name, texts) = random.choice(&files).unwrap();
            let text = random.choice(texts).unwrap();
            match random.u8(..10) {
                0 if *name != "rules.tfscan.hcl" => {
                    _ = std::fs::remove_file(editor.project.path().join(name))
                }
                1 | 2 => editor.project.write(name, text),
                3 | 4 if editor.is_open(name) => editor.close(name),
                _ => editor.set(name, text),
            }
        }
        let expected = of_command_line(&editor.saved());
        assert_eq!(of_server(&mut editor), expected, "seed {seed}, step {step}");
        outcomes.insert(expected);
    }
    assert!(outcomes.len() > 5);
}

#[test]
fn random_edits_of_a_small_project_give_the_same_findings() {
    edit_at_random(1, 0);
}

#[test]
fn random_edits_of_a_large_project_give_the_same_findings() {
    edit_at_random(2, 25);
}

#[test]
fn each_single_edit_reaches_the_roots_that_it_affects() {
    let files = estate();
    let mut editor = Editor::on(
        &files
            .iter()
            .map(|(name, texts)| (*name, &*texts[0]))
            .collect_vec(),
    );
    files.iter().for_each(|(name, _)| editor.open(name));
    let mut before = of_server(&mut editor);
    for (name, texts) in &files {
        for text in &texts[1..] {
            editor.set(name, text);
            let expected = of_command_line(&editor.saved());
            assert_ne!(expected, before, "{name}");
            assert_eq!(of_server(&mut editor), expected, "{name}");
            before = expected;
        }
    }
}

#[test]
fn in_a_large_project_an_edit_is_first_answered_through_the_callers() {
    let call = "module \"m\" {\n  source = \"../../m\"\n  name = \"Bad_Name\"\n}\n";
    let module = |name| format!("variable \"name\" {{}}\n{}", bucket("a", name));
    let project = Project::new(&[("m/main.tf", &module(GOOD_NAME)), ("roots/z/main.tf", call)]);
    (0..30).for_each(|count| project.write(format!("roots/{count}/main.tf"), "locals {}\n"));
    let mut editor = Editor::launch(project);
    editor.initialize(json!({"rootUri": editor.uri(""), "capabilities": {}}));
    for (name, findings) in [("var.name", 1), (GOOD_NAME, 0), ("var.name", 1)] {
        editor.set("m/main.tf", &module(name));
        assert_eq!(editor.next_diagnostics("m/main.tf").len(), findings);
    }
}
