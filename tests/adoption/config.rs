use super::*;
use common::in_repository;

fn version_1() -> Project {
    Project::copy_of(&in_repository("tests/adoption/v1"))
}

#[test]
fn version_1_of_both_formats_is_still_read() {
    let run = version_1().run(&[]);
    assert_eq!((run.status, run.stderr.as_str()), (0, ""));
    assert!(run.stdout.starts_with("Scanned"), "{}", run.stdout);
    assert_holds(&run.stdout, "no new findings (2 in the baseline)");
}

#[test]
fn each_finding_names_the_environments_in_which_it_holds() {
    let project = version_1();
    let environments = |args: &[&str]| {
        instances(
            &report(&project, &[args, &["--no-baseline"]].concat()),
            "environment",
        )
    };
    assert_eq!(environments(&[]), ["dev", "prod"]);
    assert_eq!(environments(&["infra/main.tf"]), ["dev", "prod"]);
    assert_eq!(environments(&["--environment", "prod"]), ["prod"]);
    assert_eq!(environments(&["--var", "subject=a"]), ["prod"]);
    assert_eq!(environments(&["--workspace", "test"]), ["dev"]);
    let both = project.run(&["--no-baseline", "--var", "subject=a-*"]);
    assert_holds(&both.stdout, "(root infra, environments dev, prod)");
    assert_refused(
        &project.run(&["--environment", "prd"]),
        "did you mean `prod`?",
    );
}

#[test]
fn flags_win_over_the_file() {
    let project = checkout(&[("infra/main.tf", &faulty("a"))]);
    for (keys, flags) in [
        ("fail-on = \"never\"", &["--fail-on", "error"][..]),
        ("ignore = [\"iam-\"]", &["--select", CHECK]),
        ("select = [\"net-\"]", &["--select", "iam-"]),
        (
            "levels.iam-wildcard-under-equals = \"note\"",
            &["--fail-on", "note"],
        ),
        ("exclude = [\"./infra\"]", &["--no-config"]),
    ] {
        project.write("tfscan.toml", keys);
        assert_eq!(project.run(&["infra"]).status, 0, "{keys}");
        assert_eq!(
            project.run(&[&["infra"], flags].concat()).status,
            1,
            "{keys}"
        );
    }
}

#[test]
fn excluded_files_are_left_out_even_when_named() {
    let project = checkout(&[
        (
            "tfscan.toml",
            "exclude = [\"legacy\", \"generated.tf\", \"role\"]",
        ),
        ("legacy/main.tf", "broken {"),
        ("infra/generated.tf", &faulty("a")),
        ("infra/main.tf", &call("b", "b-*")),
        ("role/main.tf", ROLE_MODULE),
    ]);
    assert_eq!(addresses(&project, &[]), ["module.b.aws_iam_role.this"]);
    assert_eq!(project.run(&["--fix"]).status, 1);
    assert_eq!(project.read("role/main.tf"), ROLE_MODULE);
    let named = project.run(&["legacy/main.tf"]);
    assert_eq!(named.status, 0);
    assert_holds(&named.stderr, "because it is excluded");
}

#[test]
fn a_mistake_is_located_and_gets_a_suggestion() {
    let project = checkout(&[("main.tf", &faulty("a"))]);
    for (keys, message) in [
        (
            "\nfail_on = \"never\"",
            "tfscan.toml:2:1: unknown key `fail_on`; did you mean `fail-on`?",
        ),
        (
            "[environments.a]\nroot = \".\"\nvar-file = []",
            "did you mean `var-files`?",
        ),
        ("min-level = \"warnings\"", "did you mean `warning`?"),
        (
            "ignore = [\"iam-wildcard\", \"ian-\"]",
            "did you mean `iam-`?",
        ),
        ("version = 2\nlater = true", "reads only version 1"),
        (
            "baseline = \"lost.json\"",
            "tfscan.toml:1:12: lost.json: no such file",
        ),
        (
            "environments.a.root = \"lost\"",
            "not a folder of Terraform files",
        ),
    ] {
        project.write("tfscan.toml", keys);
        assert_refused(&project.run(&[]), message);
    }
}

#[cfg(unix)]
#[test]
fn nothing_outside_the_repository_is_read() {
    use std::os::unix::fs::symlink;
    let project = Project::new(&[
        ("repository/.git/config", ""),
        ("repository/main.tf", &faulty("a")),
        ("outside/main.tf", ""),
        ("outside/file", "private = 1"),
        ("tfscan.toml", "above = \"the checkout\""),
    ]);
    let inside = |name: &str| project.path().join("repository").join(name);
    assert_eq!(project.run(&["repository"]).status, 1);
    symlink("../outside", inside("link")).unwrap();
    let absolute = project.path().join("outside/file");
    let paths = [
        "../outside/file",
        "../lost",
        "link/file",
        "link/../outside/file",
        ".git/config",
    ];
    for path in paths.into_iter().chain(absolute.to_str()) {
        for keys in [
            format!("baseline = {path:?}"),
            format!("deployer.policies = [{path:?}]"),
            format!("environments.a = {{ root = \".\", var-files = [{path:?}] }}"),
            format!("environments.a.root = {path:?}"),
        ] {
            project.write("repository/tfscan.toml", keys);
            assert_refused(&project.run(&["repository"]), "outside the repository");
        }
    }
    std::fs::remove_file(inside("tfscan.toml")).unwrap();
    symlink("../outside/file", inside("tfscan.toml")).unwrap();
    assert_refused(&project.run(&["repository"]), "outside the repository");
}

#[test]
fn a_damaged_file_is_refused_with_its_cause() {
    let utf16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    for (name, text, args) in [
        ("tfscan.toml", "version = 1\n", &[][..]),
        (
            "old.json",
            "{\"version\": 1, \"findings\": []}\n",
            &["--baseline", "old.json"],
        ),
    ] {
        let project = checkout(&[("main.tf", "")]);
        for (content, cause) in [
            (utf16(&format!("\u{feff}{text}")), "it is UTF-16"),
            (utf16(text), "it is UTF-16"),
            (
                format!("\n<<<<<<< ours\n{text}=======\n>>>>>>> theirs\n").into(),
                "line 2 is a merge conflict",
            ),
            (
                [text.as_bytes(), b"# caf\xe9"].concat(),
                "line 2 is not UTF-8",
            ),
        ] {
            project.write(name, content);
            assert_refused(&project.run(args), cause);
        }
        project.write(name, format!("\u{feff}{}", text.replace('\n', "\r\n")));
        assert_eq!(project.run(args).status, 0);
    }
}

#[test]
fn an_exclusion_may_be_any_path() {
    let project = checkout(&[
        ("new/main.tf", &faulty("a")),
        ("old [1]/main.tf", &faulty("b")),
    ]);
    let top = project.path().to_str().unwrap();
    let elsewhere = Project::new(&[]);
    for (dir, pattern) in [
        (project.path().to_owned(), format!("{top}/old [1]")),
        (project.path().to_owned(), format!("{top}/old*/")),
        (project.path().to_owned(), "/old*".to_owned()),
        (project.path().join("new"), "../old [1]/main.tf".to_owned()),
        (elsewhere.path().to_owned(), format!("{top}/old [1]/")),
        (elsewhere.path().to_owned(), "old*/".to_owned()),
    ] {
        let args = [top, "--format", "json", "--exclude", &pattern];
        let found = Run::of(project.command().current_dir(dir).args(args)).json();
        assert_eq!(
            instances(&found, "address"),
            ["aws_iam_role.a"],
            "{pattern}"
        );
    }
}

#[test]
fn a_variable_file_stands_for_its_root() {
    let project = checkout(&[
        ("infra/main.tf", &faulty("a")),
        ("infra/below/main.tf", &faulty("b")),
        ("infra/envs/prod/terraform.tfvars", ""),
        ("role/main.tf", ROLE_MODULE),
        ("values/role.tfvars", "subject = \"a-*\""),
        ("stray/terraform.tfvars", ""),
        (
            "tfscan.toml",
            "[environments.prod]\nroot = \"role\"\nvar-files = [\"values/role.tfvars\"]",
        ),
    ]);
    for path in ["infra/envs/prod/terraform.tfvars", "infra/envs"] {
        assert_eq!(addresses(&project, &[path]), ["aws_iam_role.a"]);
        assert_holds(&project.run(&[path]).stderr, "scanned without it");
    }
    assert_eq!(
        instances(&report(&project, &["values/role.tfvars"]), "environment"),
        ["prod"]
    );
    let run = project.run(&["stray/terraform.tfvars"]);
    assert_eq!(run.status, 0);
    assert_holds(&run.stderr, "no root is at or above it");
}

#[test]
fn a_variable_file_of_any_name_may_be_json() {
    for name in ["values.JSON", "values.tfvars.Json", "values"] {
        let project = Project::new(&[("main.tf", ROLE_MODULE), (name, r#"{"subject": "a-*"}"#)]);
        assert_eq!(project.run(&["--var-file", name]).status, 1, "{name}");
    }
}
