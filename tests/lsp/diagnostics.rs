//! What is shown, and when it is renewed or cleared.

use serde_json::json;

use crate::common::Project;
use crate::editor::Editor;
use crate::{BAD_NAME, GOOD_NAME, OTHER_BAD_NAME, bucket};

const NOTHING: [&str; 0] = [];
const FOUND: [&str; 1] = ["main.tf:2 aws-s3-bucket-name"];
const RULE: &str = r#"rule "acme-prefix" {
  resource      = "aws_s3_bucket"
  condition     = startswith(self.bucket, "good")
  error_message = "it lacks the prefix"
}
"#;

#[test]
fn unsaved_text_counts_until_its_document_is_closed() {
    let mut editor = Editor::on(&[("main.tf", &bucket("a", GOOD_NAME))]);
    editor.open("main.tf");
    assert!(editor.next_diagnostics("main.tf").is_empty());
    editor.replace("main.tf", GOOD_NAME, BAD_NAME);
    editor.set("new/unsaved.tf", &bucket("b", OTHER_BAD_NAME));
    assert_eq!(
        editor.findings(),
        [FOUND[0], "new/unsaved.tf:2 aws-s3-bucket-name"]
    );
    editor.close("main.tf");
    editor.close("new/unsaved.tf");
    assert_eq!(editor.findings(), NOTHING);
}

#[test]
fn a_diagnostic_has_its_trace_and_its_page() {
    let main = format!("variable \"name\" {{}}\n{}", bucket("a", "var.name"));
    let mut editor = Editor::on(&[
        ("main.tf", &main),
        ("terraform.tfvars", "name = \"Bad_Name\"\n"),
    ]);
    assert_eq!(editor.findings(), ["main.tf:3 aws-s3-bucket-name"]);
    let diagnostic = &editor.diagnostics["main.tf"][0];
    assert_eq!(
        (&diagnostic["source"], &diagnostic["severity"]),
        (&json!("tfscan"), &json!(1))
    );
    let written = &diagnostic["relatedInformation"][0]["location"];
    assert_eq!(editor.name(&written["uri"]), "terraform.tfvars");
    assert!(
        editor
            .text_at("terraform.tfvars", &written["range"])
            .contains("Bad_Name")
    );
    let page = editor
        .project
        .read(&editor.name(&diagnostic["codeDescription"]["href"]));
    assert_eq!(
        page,
        editor
            .project
            .run(&["explain", "aws-s3-bucket-name"])
            .stdout
    );
}

#[test]
fn changes_on_the_disk_are_taken_up() {
    let mut editor = Editor::on(&[("main.tf", &bucket("a", GOOD_NAME))]);
    assert_eq!(editor.findings(), NOTHING);
    editor
        .project
        .write("main.tf", bucket("a", "\"Bad_Name_\""));
    editor.project.write("other/main.tf", bucket("a", BAD_NAME));
    assert_eq!(
        editor.findings(),
        [FOUND[0], "other/main.tf:2 aws-s3-bucket-name"]
    );
    std::fs::remove_file(editor.project.path().join("main.tf")).unwrap();
    assert_eq!(editor.findings(), ["other/main.tf:2 aws-s3-bucket-name"]);
    std::fs::remove_dir_all(editor.project.path()).unwrap();
    assert_eq!(editor.findings(), NOTHING);
}

#[test]
fn unsaved_settings_rules_and_baselines_count() {
    let mut editor = Editor::on(&[("main.tf", &bucket("a", BAD_NAME))]);
    editor.set(
        "tfscan.toml",
        "[levels]\naws-s3-bucket-name = \"warning\"\n",
    );
    assert_eq!(editor.findings(), FOUND);
    assert_eq!(editor.diagnostics["main.tf"][0]["severity"], 2);

    editor.set("rules/a.tfscan.hcl", RULE);
    editor.set("tfscan.toml", "rules = \"rules\"\nignore = [\"aws-\"]\n");
    assert_eq!(editor.findings(), ["main.tf:2 acme-prefix"]);
    editor.replace("rules/a.tfscan.hcl", "good", "Bad");
    assert_eq!(editor.findings(), NOTHING);
    editor.replace("rules/a.tfscan.hcl", "self.bucket", "[self.bucket][1]");
    assert_eq!(editor.findings(), ["rules/a.tfscan.hcl:3 -"]);

    editor.set("tfscan.toml", "");
    let saved = editor.saved();
    saved.run(&["--write-baseline", "baseline.json"]);
    editor.set("baseline.json", &saved.read("baseline.json"));
    editor.set("tfscan.toml", "baseline = \"baseline.json\"\n");
    assert_eq!(editor.findings(), NOTHING);
    editor.set("baseline.json", "{\"version\": 1, \"findings\": []}");
    assert_eq!(editor.findings(), FOUND);
}

#[test]
fn a_mistake_in_the_settings_is_shown_and_the_last_valid_ones_stay() {
    let mut editor = Editor::on(&[
        ("main.tf", &bucket("a", BAD_NAME)),
        ("a.tfscan.hcl", &RULE.replace("good", "Bad")),
        ("tfscan.toml", "\nrulez = \"a.tfscan.hcl\"\n"),
    ]);
    assert_eq!(editor.findings(), ["tfscan.toml:2 -"]);
    editor.replace("tfscan.toml", "rulez", "rules");
    assert_eq!(editor.findings(), FOUND);
    editor.replace("a.tfscan.hcl", "startswith", "startswit");
    assert_eq!(editor.findings(), ["a.tfscan.hcl:3 -", FOUND[0]]);
    editor.set("tfscan.toml", "\n\nignore = [\"aws-");
    assert_eq!(editor.findings(), [FOUND[0], "tfscan.toml:3 -"]);
}

const HALF_TYPED: [&str; 8] = [
    "resource \"aws_sqs_queue\" \"q\" {\n",
    "resource \"aws_sqs_queue\" \"q\" {\n  name = \"jobs\n}\n",
    "resource \"aws_sqs_queue\" \"q\" {\n  name = var.\n}\n",
    "resource \"aws_sqs_queue\" \"q\" {\n  name =\n}\n",
    "resource \"aws_sqs_queue\" \"q\" {\n  policy = <<EOF\n{\n}\n}\n",
    "resource \"aws_sqs_queue\" \"q\" {\n  policy = jsonencode({\n}\n",
    "resource \"aws_sqs\n",
    "locals {\n  a = \"${\n}\n",
];

#[test]
fn a_file_that_is_opened_half_typed_has_the_findings_of_its_other_blocks() {
    let mut editor = Editor::on(&[]);
    for block in HALF_TYPED {
        editor.set(
            "main.tf",
            &[&bucket("a", BAD_NAME), block, &bucket("b", OTHER_BAD_NAME)].concat(),
        );
        let found = editor.findings();
        let last = format!("main.tf:{} aws-s3-bucket-name", 5 + block.lines().count());
        assert!(found[0].ends_with(" -"), "{block}: {found:?}");
        assert_eq!(found[1..], [FOUND[0], &last], "{block}");
        editor.close("main.tf");
        editor.findings();
    }
}

#[test]
fn typing_keeps_even_the_findings_that_need_the_whole_module() {
    let text = bucket("a", "var.undeclared");
    let mut editor = Editor::on(&[("main.tf", &text)]);
    editor.open("main.tf");
    assert_eq!(editor.findings(), ["main.tf:2 tf-undeclared-reference"]);
    for block in HALF_TYPED {
        editor.set("main.tf", &[block, &text].concat());
        let moved = format!(
            "main.tf:{} tf-undeclared-reference",
            2 + block.lines().count()
        );
        assert_eq!(editor.findings()[1..], [moved], "{block}");
    }
    editor.set("main.tf", &text.replace("}", "  tags = {\n}"));
    assert_eq!(
        editor.findings()[1..],
        ["main.tf:2 tf-undeclared-reference"]
    );
    editor.set("main.tf", &text.replace("undeclared", ""));
    assert_eq!(editor.findings(), ["main.tf:2 -"]);
}

#[test]
fn a_half_typed_variable_file_shows_where() {
    let mut editor = Editor::on(&[("main.tf", "variable \"a\" {}\n")]);
    editor.set("terraform.tfvars", "a = 1\nb = \"open\n");
    assert_eq!(editor.findings(), ["terraform.tfvars:2 -"]);
}

#[test]
fn a_file_outside_the_workspace_is_scanned_while_it_is_open() {
    let files = [
        ("a/main.tf", &*bucket("a", BAD_NAME)),
        ("b/main.tf", &bucket("b", OTHER_BAD_NAME)),
    ];
    let mut editor = Editor::launch(Project::new(&files));
    editor.initialize(json!({"rootUri": null, "capabilities": {}}));
    editor.open("a/main.tf");
    assert_eq!(editor.findings(), ["a/main.tf:2 aws-s3-bucket-name"]);
    editor.close("a/main.tf");
    assert_eq!(editor.findings(), NOTHING);

    let folders = json!([{"uri": editor.uri("b"), "name": "b"}]);
    let method = "workspace/didChangeWorkspaceFolders";
    editor.notify(method, json!({"event": {"added": folders, "removed": []}}));
    assert_eq!(editor.findings(), ["b/main.tf:2 aws-s3-bucket-name"]);
    editor.notify(method, json!({"event": {"added": [], "removed": folders}}));
    assert_eq!(editor.findings(), NOTHING);
}

#[test]
fn settings_further_in_apply_to_the_files_below_them() {
    let mut editor = Editor::on(&[
        ("main.tf", &bucket("a", BAD_NAME)),
        ("infra/main.tf", &bucket("b", OTHER_BAD_NAME)),
        ("infra/tfscan.toml", "ignore = [\"aws-s3-bucket-name\"]"),
    ]);
    editor.open("infra/main.tf");
    assert!(editor.next_diagnostics("infra/main.tf").is_empty());
    assert_eq!(editor.findings(), FOUND);
}

#[test]
fn each_repeat_of_a_mistake_is_marked() {
    let text = bucket("a", BAD_NAME);
    let mut editor = Editor::on(&[("main.tf", &text), ("other/main.tf", &text)]);
    assert_eq!(
        editor.findings(),
        [FOUND[0], "other/main.tf:2 aws-s3-bucket-name"]
    );
}
