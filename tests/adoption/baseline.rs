use super::*;

const WRITE: [&str; 2] = ["--write-baseline", "baseline.json"];
const READ: [&str; 2] = ["--baseline", "baseline.json"];

fn accepted(files: &[(&str, &str)]) -> Project {
    let project = checkout(files);
    assert_eq!(project.run(&WRITE).status, 0);
    project
}

#[test]
fn it_survives_moved_lines_layout_and_another_working_directory() {
    let project = accepted(&[("infra/main.tf", &faulty("a"))]);
    let written = project.read("baseline.json");
    let reformatted = faulty("a")
        .replace("{ StringEquals = {", "{\n# why\n\t\"StringEquals\":{\n")
        .replace("resource ", "\n\nresource   ")
        .replace('\n', "\r\n");
    project.write("infra/main.tf", role("sound", "\"a\""));
    project.write("infra/roles.tf", reformatted);
    let mut command = project.command();
    command.current_dir(project.path().join("infra"));
    let run = Run::of(command.args(["--baseline", "../baseline.json"]));
    assert_holds(&run.stdout, "no new findings (1 in the baseline)");
    project.run(&WRITE);
    assert_eq!(project.read("baseline.json"), written);
}

#[test]
fn new_findings_are_shown_and_fixed_ones_named() {
    let project = accepted(&[("main.tf", &(faulty("a") + &faulty("b")))]);
    project.write("main.tf", faulty("c") + &faulty("a"));
    assert_eq!(addresses(&project, &READ), ["aws_iam_role.c"]);
    assert_eq!(
        each(&report(&project, &READ)["mended"], "address"),
        ["aws_iam_role.b"]
    );
    assert_holds(&project.run(&READ).stdout, "in aws_iam_role.b (root .)");
}

#[test]
fn a_second_fault_in_one_resource_is_new() {
    let text = faulty("a");
    let project = accepted(&[("main.tf", &text)]);
    let (_, statement) = text.split_once("Statement = [").unwrap();
    let (statement, _) = statement.split_once("]\n").unwrap();
    let lines_with = |earlier: &str| {
        project.write(
            "main.tf",
            text.replace(statement, &format!("{earlier},\n{statement}")),
        );
        let findings = report(&project, &READ)["findings"].clone();
        let findings = findings.as_array().unwrap().iter();
        findings
            .map(|found| found["location"]["line"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(lines_with(statement), [14]);
    assert_eq!(lines_with(&statement.replace("a-*", "other-*")), [8]);
}

#[test]
fn a_module_scanned_alone_is_accepted_but_a_new_caller_is_not() {
    let module = ROLE_MODULE.replace("= var.subject", "= \"${var.subject}-*\"");
    let project = accepted(&[("one/main.tf", &call("a", "a")), ("role/main.tf", &module)]);
    let alone = report(&project, &["role/main.tf", READ[0], READ[1]]);
    assert_eq!(alone["summary"]["baselined"], 1);
    assert_eq!(each(&alone["mended"], "address"), [""; 0]);
    project.write("two/main.tf", call("a", "a"));
    assert_eq!(instances(&report(&project, &READ), "root"), ["two"]);
}

#[test]
fn what_a_scan_leaves_out_is_neither_fixed_nor_dropped() {
    let project = accepted(&[("a/main.tf", &faulty("a")), ("b/main.tf", &faulty("b"))]);
    let written = project.read("baseline.json");
    for part in [&["a"][..], &["--ignore", CHECK], &["--exclude", "b"]] {
        let fixed = &report(&project, &[part, &READ].concat())["mended"];
        assert_eq!(each(fixed, "address"), [""; 0]);
        project.run(&[part, &WRITE].concat());
        assert_eq!(project.read("baseline.json"), written);
    }
    project.write("b/main.tf", "broken {");
    assert_eq!(each(&report(&project, &READ)["mended"], "root"), [""; 0]);
    std::fs::remove_dir_all(project.path().join("b")).unwrap();
    assert_eq!(each(&report(&project, &READ)["mended"], "root"), ["b"]);
}

#[test]
fn it_does_not_depend_on_a_sensitive_value() {
    let module = ROLE_MODULE.replace("{}", "{ sensitive = true }");
    let written = |secret: &str| {
        let values = format!("subject = \"{secret}-*\"");
        accepted(&[("main.tf", &module), ("terraform.tfvars", &values)]).read("baseline.json")
    };
    assert_holds(&written("hunter2"), CHECK);
    assert_eq!(written("hunter2"), written("swordfish"));
}

#[test]
fn a_file_that_is_no_baseline_is_neither_used_nor_replaced() {
    let project = checkout(&[("main.tf", &faulty("a"))]);
    assert_refused(&project.run(&READ), "baseline.json: not read");
    assert_refused(
        &project.run(&["--write-baseline", "main.tf"]),
        "not a tfscan baseline",
    );
    assert_eq!(project.read("main.tf"), faulty("a"));
    project.write("baseline.json", r#"{ "version": 2 }"#);
    assert_refused(&project.run(&READ), "it is of version 2");
}
