//! Which files the binary reads, what it makes of them, and what it says of those it cannot read.

mod common;

use serde_json::{Value, json};

use common::{Project, Run};

/// A role that nobody can assume, which shows whether a scan got as far as its file.
const FAULT: &str = r#"
resource "aws_iam_role" "runner" {
  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "sts:AssumeRoleWithWebIdentity"
      Principal = { Federated = "arn:aws:iam::111122223333:oidc-provider/id.example.com" }
      Condition = { StringEquals = { "id.example.com:sub" = "runner-*" } }
    }]
  })
}
"#;

fn checkout(files: &[(&str, &str)]) -> Project {
    let project = Project::new(files);
    project.write(".git/HEAD", "");
    project
}

#[track_caller]
fn value_of(run: &Run) -> Value {
    assert_eq!(run.status, 0, "{run:?}");
    run.json()
}

#[track_caller]
fn eval(project: &Project, expression: &str) -> Value {
    value_of(&project.run(&["eval", expression]))
}

/// Scans, and expects these words about the input beside the finding from `FAULT`.
#[track_caller]
fn assert_reported(project: &Project, words: &[&str]) {
    project.write("sound/main.tf", FAULT);
    let run = project.run(&["."]);
    assert_eq!(run.status, 2, "{run:?}");
    assert!(
        words.iter().all(|word| run.stderr.contains(word)),
        "{words:?} in {run:?}"
    );
    assert!(run.stdout.contains("iam-wildcard-under-equals"), "{run:?}");
}

#[test]
fn every_kind_of_file_joins_the_module() {
    let project = checkout(&[
        ("a.tf", "\u{feff}locals {\r\n  a = 1\r\n}\r\n"),
        ("b.tf.json", r#"{"locals": {"b": "${local.a + 1}"}}"#),
        ("c.tf", "locals { c = 0 }"),
        ("c.tofu", "locals { c = 3 }"),
        ("d.tf.json", r#"{"locals": {"d": 0}}"#),
        ("d.tofu.json", r#"{"locals": {"d": 4}}"#),
        (".hidden.tf", "not Terraform"),
        ("a.tf~", "not Terraform"),
    ]);
    project.write("e.tf", b"# caf\xe9\nlocals { e = 5 }");
    assert_eq!(
        eval(&project, "[local.a, local.b, local.c, local.d, local.e]"),
        json!([1, 2, 3, 4, 5])
    );
}

#[test]
fn override_files_replace_arguments_in_order() {
    let project = checkout(&[
        (
            "a_override.tf",
            "variable \"v\" { default = 2 }\nlocals { l = 2 }",
        ),
        (
            "main.tf",
            r#"
            variable "v" {
              type    = string
              default = 1
            }
            locals { l = 1 }"#,
        ),
        ("z_override.tf.json", r#"{"locals": {"l": 3}}"#),
    ]);
    assert_eq!(eval(&project, "[var.v, local.l]"), json!(["2", 3]));
}

#[test]
fn variables_follow_terraforms_precedence_even_in_ignored_files() {
    let names = ["a", "b", "c", "d", "e", "f", "g", "h"];
    let declarations = names
        .map(|name| format!("variable \"{name}\" {{ default = 0 }}\n"))
        .concat();
    let from = |first: usize| {
        names[first..]
            .iter()
            .map(|name| format!("{name} = {first}\n"))
            .collect::<String>()
    };
    let project = checkout(&[
        (".gitignore", "*.tfvars\n"),
        ("main.tf", &declarations),
        ("terraform.tfvars", &from(2)),
        ("terraform.tfvars.json", r#"{"d": "${3}", "e": 3}"#),
        ("a.auto.tfvars", &from(4)),
        ("b.auto.tfvars", &from(5)),
        ("unused.tfvars", &from(0)),
        ("flag.tfvars", &from(6)),
    ]);
    let all = format!("[var.{}]", names.join(", var."));
    let mut command = project.command();
    command.args([
        "eval",
        &all,
        "--var",
        "g=early",
        "--var-file",
        "flag.tfvars",
        "--var",
        "h=late",
    ]);
    command.env("TF_VAR_b", "1").env("TF_VAR_c", "1");
    assert_eq!(
        value_of(&Run::of(&mut command)),
        json!([0, "1", 2, "${3}", 4, 5, 6, "late"])
    );
}

#[test]
fn a_flag_is_an_expression_only_for_a_complex_type() {
    let project = checkout(&[(
        "main.tf",
        "variable \"a\" {}\nvariable \"b\" { type = list(number) }",
    )]);
    let run = project.run(&["eval", "[var.a, var.b]", "--var", "a=[1]", "--var", "b=[1]"]);
    assert_eq!(value_of(&run), json!(["[1]", [1]]));
}

#[test]
fn a_broken_variable_file_is_located_but_not_quoted() {
    let project = checkout(&[
        ("main.tf", "variable \"password\" { sensitive = true }"),
        ("terraform.tfvars", "\npassword = \"hunter2\n"),
    ]);
    assert_reported(&project, &["terraform.tfvars", "line 2", "not closed"]);
    assert!(!project.run(&["."]).stderr.contains("hunter2"));
}

#[test]
fn a_syntax_error_costs_only_its_block() {
    let broken = "locals {\n  a = \"open\n}\n";
    let ignored = FAULT.replace("\"runner\"", "\"other\"");
    let comment = "# tfscan:ignore iam-wildcard-under-equals";
    let text = format!("{broken}{comment}{ignored}output \"o\" {{\n{FAULT}");
    let run = checkout(&[("main.tf", &text)]).run(&["--format", "json"]);
    assert_eq!(run.status, 2, "{run:?}");
    assert!(run.stderr.contains("main.tf:2:7: this string"), "{run:?}");
    assert!(
        run.stderr.contains("main.tf:16:12: this bracket"),
        "{run:?}"
    );
    let report = run.json();
    let [finding] = &**report["findings"].as_array().unwrap() else {
        panic!("{run:?}")
    };
    assert_eq!(finding["location"]["line"], 25);
}

/// Each project is sound, and would have an invalid range if its broken part were simply left out.
#[test]
fn what_a_broken_block_may_have_changed_is_unknown() {
    let vpc = |range: &str| format!("resource \"aws_vpc\" \"v\" {{\n  cidr_block = {range}\n}}\n");
    let by_variable = vpc("var.range") + "variable \"range\" { default = \"10/8\" }\n";
    let by_local = vpc("local.range") + "locals { range = \"10/8\" }\n";
    let sound = "\"10.0.0.0/16\" OOPS";
    let assignment = format!("range = {sound}\n");
    let locals = format!("locals {{\n{assignment}}}");
    let variable = format!("variable \"range\" {{\n  default = {sound}\n}}");
    let call = format!("module \"m\" {{\n  source = \"./m\"\n{assignment}}}");
    let projects: [&[(&str, &str)]; 6] = [
        &[("main.tf", &vpc("\"10/8\"")), ("override.tf", &vpc(sound))],
        &[("main.tf", &by_local), ("override.tf", &locals)],
        &[("main.tf", &by_variable), ("override.tf", &variable)],
        &[("main.tf", &by_variable), ("terraform.tfvars", &assignment)],
        &[
            ("main.tf", &by_variable),
            ("a.auto.tfvars", &assignment),
            ("terraform.tfvars", "range = \"10/8\""),
        ],
        &[("m/main.tf", &by_variable), ("main.tf", &call)],
    ];
    for files in projects {
        let status_and_findings = |project: &Project| {
            let run = project.run(&["--format", "json"]);
            (run.status, run.json()["findings"].as_array().unwrap().len())
        };
        let project = checkout(files);
        let (name, text) = files[1];
        for (text, expected) in [
            (String::new(), (1, 1)),
            (text.replace("OOPS", ""), (0, 0)),
            (text.replace("OOPS", "+"), (2, 0)),
        ] {
            project.write(name, text);
            assert_eq!(status_and_findings(&project), expected, "{files:?}");
        }
    }
}

#[test]
fn legacy_modules_keep_their_meaning() {
    let project = checkout(&[
        (
            "main.tf",
            r#"
            variable "images" {
              type = "map"
            }
            resource "null_resource" "r" {
              triggers { "Image" = "${var.images["centos_7.2"]}", price = "$$5 %{x}" }
            }"#,
        ),
        ("terraform.tfvars", "images { centos_7.2 = \"ami-1\" }"),
    ]);
    assert_eq!(
        eval(&project, "null_resource.r.triggers"),
        json!({"Image": "ami-1", "price": "$5 %{x}"})
    );
}

#[test]
fn files_and_templates_are_read_from_the_module() {
    let project = checkout(&[
        ("main.tf", "module \"m\" { source = \"./m\" }"),
        (
            "m/main.tf",
            r#"output "o" {
            value = [for name in fileset(path.module, "*.tftpl") : templatefile("${path.module}/${name}", { a = [1, 2] })]
        }"#,
        ),
        ("m/list.tftpl", "%{ for n in a ~}\n- ${n}\n%{ endfor ~}\n"),
    ]);
    assert_eq!(eval(&project, "module.m.o"), json!(["- 1\n- 2\n"]));
}

#[test]
fn a_file_outside_the_checkout_is_never_shown() {
    let outside = checkout(&[("secret.txt", "hunter2")]);
    let expression = format!("file({})", json!(outside.path().join("secret.txt")));
    let run = checkout(&[("main.tf", "")]).run(&["eval", &expression]);
    assert_eq!(run.status, 3);
    assert!(!(run.stdout + &run.stderr).contains("hunter2"));
}

#[test]
fn unreadable_files_are_explained_and_the_rest_is_scanned() {
    let utf16: Vec<u8> = "\u{feff}locals {}"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let dense = format!("locals {{ a = [{}] }}", "1,".repeat(500_000));
    let cases: [(&[u8], &[&str]); 6] = [
        (b"\nlocals {\n", &["bad.tf:2:8", "no matching `}`"]),
        (b"locals { a = \"caf\xe9\" }", &["bad.tf:1:18", "not UTF-8"]),
        (b"\x7fELF\x02\x01\x00\x00", &["bad.tf", "binary"]),
        (b"locals { # a\r}\r", &["bad.tf", "CR alone"]),
        (&utf16, &["bad.tf", "UTF-16"]),
        (dense.as_bytes(), &["bad.tf:1:", "1000000 tokens"]),
    ];
    for (bytes, words) in cases {
        let project = checkout(&[]);
        project.write("bad.tf", bytes);
        assert_reported(&project, words);
    }
}

#[test]
fn a_huge_file_is_refused_unread() {
    let project = checkout(&[]);
    std::fs::File::create(project.path().join("huge.tf"))
        .unwrap()
        .set_len(200 << 20)
        .unwrap();
    assert_reported(&project, &["huge.tf", "16 MiB"]);
}

#[cfg(unix)]
#[test]
fn pipes_and_link_loops_are_refused() {
    let project = checkout(&[]);
    std::os::unix::fs::symlink("loop.tf", project.path().join("loop.tf")).unwrap();
    assert!(
        std::process::Command::new("mkfifo")
            .arg(project.path().join("pipe.tf"))
            .status()
            .unwrap()
            .success()
    );
    assert_reported(&project, &["loop.tf", "pipe.tf", "not a regular file"]);
    assert_ne!(project.run(&["eval", "file(\"pipe.tf\")"]).status, 0);
}

#[test]
fn a_path_without_terraform_is_never_a_clean_run() {
    let project = checkout(&[("docs/README.md", ""), ("live/terragrunt.hcl", "")]);
    for (path, cause) in [
        ("missing", "no such file"),
        ("docs", "no Terraform"),
        ("live", "Terragrunt"),
    ] {
        let run = project.run(&[path]);
        assert_eq!(run.status, 2);
        assert!(run.stderr.contains(cause), "{}", run.stderr);
    }
}
