//! What a team needs to take tfscan up: comments, baselines, `tfscan.toml`, fixes, formats and the action.

#[cfg(unix)]
mod action;
mod baseline;
mod causes;
mod comments;
#[path = "../common/mod.rs"]
mod common;
mod config;
mod fixes;
mod flags;
mod formats;
mod kinds;
mod secrets;
#[cfg(unix)]
mod writing;

use common::{Project, Run};
use serde_json::Value as Json;

const CHECK: &str = "iam-wildcard-under-equals";

/// A module that has the fault of [`CHECK`] if `var.subject` holds a `*`.
const ROLE_MODULE: &str = include_str!("v1/modules/role/main.tf");

/// A role that has the fault of [`CHECK`] if the expression `subject` holds a `*`.
fn role(name: &str, subject: &str) -> String {
    ROLE_MODULE
        .replace("variable \"subject\" {}\n\n", "")
        .replace("\"this\"", &format!("\"{name}\""))
        .replace("var.subject", subject)
}

fn faulty(name: &str) -> String {
    role(name, &format!("\"{name}-*\""))
}

/// A call of [`ROLE_MODULE`], from a folder beside `role`.
fn call(name: &str, subject: &str) -> String {
    format!("module \"{name}\" {{\n  source  = \"../role\"\n  subject = \"{subject}\"\n}}\n")
}

/// A rule that admits the internet on these TCP ports, with a line of its own at its start.
fn open_rule(name: &str, ports: std::ops::RangeInclusive<u16>, line: &str) -> String {
    let (from, to) = ports.into_inner();
    format!(
        r#"resource "aws_security_group_rule" "{name}" {{
  {line}
  type              = "ingress"
  security_group_id = "sg-0123456789abcdef0"
  protocol          = "tcp"
  from_port         = {from}
  to_port           = {to}
  cidr_blocks       = ["0.0.0.0/0"]
}}
"#
    )
}

fn checkout(files: &[(&str, &str)]) -> Project {
    let project = Project::new(files);
    project.write(".git/HEAD", "");
    project
}

fn report(project: &Project, args: &[&str]) -> Json {
    project.run(&[args, &["--format", "json"]].concat()).json()
}

/// One field of each item of a list.
fn each(list: &Json, field: &str) -> Vec<String> {
    let items = list.as_array().unwrap().iter();
    items
        .map(|item| item[field].as_str().unwrap_or("").to_owned())
        .collect()
}

/// One field of every reported instance.
fn instances(report: &Json, field: &str) -> Vec<String> {
    let findings = report["findings"].as_array().unwrap().iter();
    findings
        .flat_map(|finding| each(&finding["instances"], field))
        .collect()
}

fn addresses(project: &Project, args: &[&str]) -> Vec<String> {
    instances(&report(project, args), "address")
}

#[track_caller]
fn assert_holds(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

#[track_caller]
fn assert_refused(run: &Run, message: &str) {
    assert_eq!(run.status, 2, "{run:?}");
    assert_holds(&run.stderr, message);
}
