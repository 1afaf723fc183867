//! Schemas that the user gives, and what `--fix` and the report make of the provider's findings.

mod common;

use common::Project;

const SCHEMA: &str = r#"{
  "format_version": "1.0",
  "provider_schemas": {"registry.terraform.io/acme/shop": {
    "provider": {"block": {"attributes": {"token": {"type": "string", "required": true}}}},
    "resource_schemas": {"shop_order": {"block": {
      "attributes": {
        "id": {"type": "string", "computed": true},
        "pin": {"type": "number", "optional": true, "sensitive": true},
        "items": {"type": ["set", "string"], "required": true},
        "address": {"optional": true, "nested_type": {"nesting_mode": "single", "attributes": {
          "city": {"type": "string", "required": true},
          "floor": {"type": "number", "optional": true}
        }}}
      },
      "block_types": {"gift": {"nesting_mode": "list", "max_items": 1, "block": {}}}
    }}}
  }}
}"#;

fn shop(order: &str) -> Project {
    let required = r#"terraform {
  required_providers {
    shop = { source = "Acme/shop" }
  }
}
provider "shop" {}
"#;
    let main = format!("resource \"shop_order\" \"a\" {{\n{order}\n}}\n");
    Project::new(&[
        ("schema.json", SCHEMA),
        ("versions.tf", required),
        ("main.tf", &main),
    ])
    .unabridged()
}

fn checks(project: &Project, args: &[&str]) -> Vec<String> {
    let report = project.run(&[&["--format", "json"], args].concat()).json();
    let findings = report["findings"].as_array().unwrap().iter();
    findings
        .map(|each| each["check"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn a_given_schema_is_applied_to_its_provider() {
    for (order, expected) in [
        ("items = [1]\naddress = { city = \"Bern\" }\ngift {}", None),
        ("", Some("tf-missing-argument")),
        (
            "items = []\naddress = { floor = 1 }",
            Some("tf-missing-argument"),
        ),
        ("items = []\ncolour = 1", Some("tf-unknown-argument")),
        ("items = []\nid = 1", Some("tf-unknown-argument")),
        ("items = [[]]", Some("tf-invalid-value")),
        (
            "items = []\ngift {}\ngift {}",
            Some("tf-conflicting-arguments"),
        ),
    ] {
        let project = shop(order);
        let found = checks(&project, &["--provider-schema", "schema.json"]);
        assert_eq!(found, Vec::from_iter(expected), "{order}");
        assert!(checks(&project, &[]).is_empty(), "{order}");
    }
}

#[test]
fn the_configuration_file_may_name_schemas() {
    let project = shop("");
    project.write("tfscan.toml", "provider-schemas = [\"schema.json\"]");
    assert_eq!(checks(&project, &[]), ["tf-missing-argument"]);
}

#[test]
fn a_file_that_is_no_schema_gets_a_message() {
    let project = shop("items = []");
    let deep = format!("{}{}", r#"["list","#.repeat(1000), "]".repeat(1000));
    project.write("deep.json", SCHEMA.replace(r#"["set", "string"]"#, &deep));
    project.write("plan.json", r#"{"format_version": "1.2"}"#);
    project.write("later.json", SCHEMA.replace("1.0", "2.0"));
    let large = std::fs::File::create(project.path().join("large.json")).unwrap();
    large.set_len(129 << 20).unwrap();
    for (file, expected) in [
        (
            "main.tf",
            "it is not the output of `terraform providers schema -json`",
        ),
        ("plan.json", "missing field `provider_schemas`"),
        ("deep.json", "recursion limit"),
        ("later.json", "format_version"),
        ("large.json", "larger than the limit of 128 MiB"),
        (".", "not a regular file"),
        ("absent.json", "absent.json: not read"),
    ] {
        let run = project.run(&["--provider-schema", file]);
        assert!(run.status == 2 && run.stderr.contains(expected), "{run:?}");
    }
}

#[test]
fn what_the_schema_calls_sensitive_is_never_shown() {
    let project = shop("items = []\npin = \"hunter2\"");
    for format in ["text", "json", "sarif", "markdown", "github"] {
        let run = project.run(&["--provider-schema", "schema.json", "--format", format]);
        assert!(
            run.status == 1 && !run.stdout.contains("hunter2"),
            "{run:?}"
        );
    }
}

#[test]
fn near_misses_are_fixed() {
    let sound = r#"resource "aws_sqs_queue" "jobs" {}

resource "aws_ecr_repository" "app" {
  name                 = "app"
  image_tag_mutability = "IMMUTABLE"
  image_scanning_configuration {
    scan_on_push = true
  }
}

output "url" {
  value = aws_ecr_repository.app.repository_url
}
"#;
    let typos = [
        ("sqs_queue", "sqs_qeueu"),
        ("IMMUTABLE", "Immutable"),
        ("scanning", "scaning"),
        ("on_push", "on_psuh"),
        ("repository_url", "repositry_url"),
    ];
    let mistype = |text: String, (right, wrong): &(&str, &str)| text.replace(right, wrong);
    let project = Project::new(&[("main.tf", &typos.iter().fold(sound.to_owned(), mistype))]);
    let run = project.run(&["--fix"]);
    assert_eq!((run.status, project.read("main.tf").as_str()), (0, sound));
}

#[test]
fn an_argument_is_not_renamed_to_one_that_cannot_take_its_value() {
    let is_fixed = |argument: &str| {
        let text = format!("resource \"aws_network_interface\" \"web\" {{ {argument} }}");
        let project = Project::new(&[("main.tf", &text)]).unabridged();
        let run = project.run(&["--format", "json", "--select", "tf-unknown-argument"]);
        assert_eq!(
            run.json()["findings"][0]["help"],
            "did you mean `subnet_id`?"
        );
        !run.json()["findings"][0]["fix"].is_null()
    };
    assert!(is_fixed("subnet_ids = \"subnet-0123456789abcdef0\""));
    assert!(is_fixed("subnt_id = module.network.subnet"));
    assert!(!is_fixed("subnet_ids = [\"subnet-0123456789abcdef0\"]"));
    assert!(!is_fixed("subnet_ids = module.network.subnets"));
}

#[test]
fn the_help_for_a_number_outside_a_long_list_names_its_neighbours() {
    let text = "resource \"aws_cloudwatch_log_group\" \"app\" { retention_in_days = 2555 }";
    let report = Project::new(&[("main.tf", text)])
        .unabridged()
        .run(&[])
        .stdout;
    assert!(
        report.contains("the nearest that it takes is `2192` or `2557`"),
        "{report}"
    );
}

#[test]
fn the_help_for_a_removed_argument_names_its_successor() {
    let text = "provider \"aws\" {}\nresource \"aws_eip\" \"nat\" { vpc = true }";
    let report = Project::new(&[("main.tf", text)])
        .unabridged()
        .run(&[])
        .stdout;
    assert!(report.contains("; `domain` takes its place"), "{report}");
}
