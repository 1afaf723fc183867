//! The checks of the language against Terraform's recorded answers, and what keeps them silent.

mod common;

use common::Project;
use serde_json::Value;

const CHECKS: &str = "tf-cycle,tf-duplicate,tf-instance-key,tf-invalid-block,tf-invalid-function-call,\
    tf-invalid-import,tf-invalid-meta-argument,tf-invalid-move,tf-invalid-name,tf-invalid-reference,\
    tf-invalid-template,tf-invalid-type-constraint,tf-invalid-version-constraint,tf-missing-provider,\
    tf-module-argument,tf-undeclared-reference,tf-unknown-output";
const USES_REGION: &str = "output \"region\" {\n  value = var.region\n}\n";
const DECLARES_REGION: &str = "variable \"region\" {}\n";

fn findings(project: &Project) -> Vec<Value> {
    let report = project
        .run(&["--format", "json", "--select", CHECKS])
        .json();
    report["findings"].as_array().unwrap().clone()
}

#[test]
fn it_agrees_with_terraform() {
    let cases: Vec<&str> = include_str!("language/recorded.txt")
        .split("\n=== ")
        .skip(1)
        .collect();
    let project = Project::new(&[]);
    for (number, case) in cases.iter().enumerate() {
        for (position, file) in case.split("\n--- ").enumerate() {
            let (heading, text) = file.split_once('\n').unwrap();
            let name = if position == 0 { "main.tf" } else { heading };
            project.write(format!("{number}/{name}"), format!("{text}\n"));
        }
    }
    let all = findings(&project);
    let disagrees = |(number, case): &(usize, &&str)| {
        let folder = format!("{number}/");
        let is_own =
            |(_, place): &(_, &Value)| place["path"].as_str().unwrap().starts_with(&folder);
        let mut own = all.iter().flat_map(with_repeats).filter(is_own);
        let answer: Vec<&str> = case.lines().next().unwrap().split(' ').collect();
        match answer.as_slice() {
            ["accepted"] => own.any(|(found, _)| found["level"] == "error"),
            ["refused"] => own.next().is_none(),
            lines => !own.any(|(_, place)| lines.contains(&&*place["line"].to_string())),
        }
    };
    let wrong: Vec<_> = cases.iter().enumerate().filter(disagrees).collect();
    assert!(cases.len() > 250);
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// A finding with its place, and with that of each repeat that is folded into it.
fn with_repeats(found: &Value) -> impl Iterator<Item = (&Value, &Value)> {
    let repeats = found["repeats"].as_array().into_iter().flatten();
    repeats.chain([found]).flat_map(|found| {
        let related = found["related"].as_array().unwrap().iter();
        let alike = related.filter(|place| place["label"] == "likewise here");
        alike
            .chain([&found["location"]])
            .map(move |place| (found, place))
    })
}

fn with_undeclared_variable(others: &[(&str, &str)]) -> Project {
    Project::new(&[&[("stacks/app/main.tf", USES_REGION)], others].concat())
}

#[test]
fn what_may_add_a_file_makes_a_missing_name_unknown() {
    let unit = |source| format!("terraform {{\n  source = \"{source}\"\n}}\n");
    let cases: [&[(&str, &str)]; 9] = [
        &[("stacks/app/broken.tf", "variable \"other\" {")],
        &[("stacks/app/variables.tf.j2", "")],
        &[(".gitignore", "generated_*.tf\n")],
        &[("live/app.hcl", &unit("../stacks//app"))],
        &[(
            "live/terragrunt.hcl",
            &unit("git::https://example.com/infra.git//stacks/app?ref=v1"),
        )],
        &[("live/root.hcl", &unit("../stacks/${local.name}"))],
        &[(
            "stacks/Makefile",
            "init:\n\t./render > $(STACK)/inputs.tf\n",
        )],
        &[
            ("bin/prepare.sh", "cp shared/*.tf \"$1\"\n"),
            ("shared/inputs.tf", DECLARES_REGION),
        ],
        &[("bin/new.sh", "cp stacks/app/*.tf \"$1\"\n")],
    ];
    for others in cases {
        let found = findings(&with_undeclared_variable(others));
        assert!(found.is_empty(), "{others:?}: {found:?}");
    }
}

#[test]
fn what_cannot_supply_the_name_hides_nothing() {
    let cases: [&[(&str, &str)]; 5] = [
        &[],
        &[(".gitignore", "override.tf\n*_override.tf\n*.tfvars\n")],
        &[("stacks/app/variables.tf.bak", DECLARES_REGION)],
        &[(
            "live/terragrunt.hcl",
            "terraform {\n  source = \"../modules/network\"\n}\n",
        )],
        &[
            ("bin/prepare.sh", "cp shared/*.tf \"$1\"\n"),
            ("shared/inputs.tf", "variable \"zone\" {}\n"),
        ],
    ];
    for others in cases {
        assert_eq!(
            findings(&with_undeclared_variable(others)).len(),
            1,
            "{others:?}"
        );
    }
}

#[cfg(unix)]
#[test]
fn a_linked_file_is_judged_only_where_it_is_linked() {
    for (declarations, expected) in [(DECLARES_REGION, 0), ("variable \"zone\" {}\n", 1)] {
        let project = Project::new(&[
            ("shared/region.tf", USES_REGION),
            ("app/main.tf", declarations),
        ]);
        let link = project.path().join("app/region.tf");
        std::os::unix::fs::symlink("../shared/region.tf", link).unwrap();
        assert_eq!(findings(&project).len(), expected);
    }
}

#[test]
fn a_typo_is_fixed_only_where_one_name_fits() {
    let text = |first: &str| {
        format!(
            "{DECLARES_REGION}variable \"zone_a\" {{}}\n\
             output \"place\" {{\n  value = \"${{var.{first}}}-${{var.zone_b}}\"\n}}\n"
        )
    };
    let project = Project::new(&[("main.tf", &text("regoin"))]);
    project.run(&["--fix"]);
    assert_eq!(project.read("main.tf"), text("region"));
}

#[test]
fn a_file_that_git_ignores_may_be_absent() {
    let reads = "provider \"aws\" {\n  region = \"eu-west-1\"\n}\noutput \"key\" {\n  value = file(\"deploy.pem\")\n}\n";
    let project = Project::new(&[("main.tf", reads), (".git/HEAD", "")]);
    let is_reported = || project.run(&[]).stdout.contains("tf-missing-file");
    assert!(is_reported());
    project.write(".gitignore", "*.pem\n");
    assert!(!is_reported());
}
