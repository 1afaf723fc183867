//! `--kind`, and what it means for the exit status, comments and baselines.

use super::*;

const BROKEN: &str = "aws_iam_role.a";
const EXPOSED: &str = "aws_security_group_rule.ssh";

fn mixed() -> Project {
    checkout(&[("main.tf", &(faulty("a") + &open_rule("ssh", 22..=22, "")))])
}

#[test]
fn it_decides_what_is_reported_and_so_the_status() {
    let project = mixed();
    assert_eq!(addresses(&project, &["--kind", "exposed"]), [EXPOSED]);
    assert_eq!(addresses(&project, &["--kind", "invalid,broken"]), [BROKEN]);
    assert_eq!(project.run(&["--kind", "broken"]).status, 1);
    let run = project.run(&["--kind", "refused", "--fix"]);
    assert_eq!(run.status, 0);
    assert_holds(&run.stdout, "no findings (2 of other kinds)");
    assert_holds(&project.read("main.tf"), "StringEquals");
    assert_refused(&project.run(&["--kind", "open"]), "exposed");

    project.write("tfscan.toml", "kind = [\"exposed\"]");
    assert_eq!(addresses(&project, &[]), [EXPOSED]);
    assert_eq!(addresses(&project, &["--kind", "broken"]), [BROKEN]);
}

#[test]
fn advice_that_is_asked_for_is_shown_and_fails_nothing() {
    let fixture = "checks/iam_action_resource_mismatch/fixtures/fail_harmless.tf";
    let project = Project::copy_of(&common::in_repository(fixture));
    project.write("main.tf", faulty("faulty"));
    let run = project.run(&["--kind", "advice", "--format", "json"]);
    let kinds = each(&run.json()["findings"], "kind");
    assert!(!kinds.is_empty() && kinds.iter().all(|kind| kind == "advice"));
    assert_eq!(run.status, 0);
}

#[test]
fn other_kinds_are_neither_fixed_nor_forgotten_nor_accepted() {
    let project = mixed();
    project.run(&["--write-baseline", "all.json"]);
    let all = project.read("all.json");
    let compared = report(&project, &["--baseline", "all.json", "--kind", "broken"]);
    assert_eq!(each(&compared["mended"], "address"), [""; 0]);
    project.run(&["--write-baseline", "all.json", "--kind", "broken"]);
    assert_eq!(project.read("all.json"), all);

    project.run(&["--write-baseline", "some.json", "--kind", "broken"]);
    assert_eq!(addresses(&project, &["--baseline", "some.json"]), [EXPOSED]);
}

#[test]
fn a_comment_on_another_kind_is_not_unused() {
    let text = format!("# tfscan:ignore {CHECK} meant\n{}", faulty("a"));
    let run = checkout(&[("main.tf", &text)]).run(&["--kind", "exposed"]);
    assert_eq!((run.status, run.stderr.as_str()), (0, ""));
}
