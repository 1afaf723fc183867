//! Runs the action's script, with files in place of the runner's.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use super::*;
use common::in_repository;

struct Runner {
    workspace: Project,
    temp: Project,
}

impl Runner {
    fn new(files: &[(&str, &str)]) -> Runner {
        let temp = Project::new(&[("output", ""), ("summary", ""), ("bin/.keep", "")]);
        symlink(env!("CARGO_BIN_EXE_tfscan"), temp.path().join("bin/tfscan")).unwrap();
        let workspace = checkout(files);
        Runner { workspace, temp }
    }

    fn step(&self, name: &str, variables: &[(&str, &str)]) -> Run {
        let temp = self.temp.path();
        let path = format!("{}/bin:{}", temp.display(), std::env::var("PATH").unwrap());
        let mut command = Command::new("bash");
        command
            .arg(in_repository("action/run"))
            .arg(name)
            .current_dir(self.workspace.path())
            .env_clear()
            .envs([("RUNNER_TEMP", temp), ("TFSCAN_HOME", temp)])
            .env("GITHUB_OUTPUT", temp.join("output"))
            .env("GITHUB_STEP_SUMMARY", temp.join("summary"))
            .envs([
                ("PATH", path.as_str()),
                ("RUNNER_OS", "Linux"),
                ("RUNNER_ARCH", "X64"),
            ])
            .envs([
                ("INPUT_PATH", ""),
                ("INPUT_ARGS", ""),
                ("INPUT_FAIL_ON", ""),
            ])
            .env("INPUT_UPLOAD_SARIF", "true")
            .envs(variables.iter().copied());
        Run::of(&mut command)
    }

    fn output(&self, name: &str) -> Option<String> {
        let outputs = self.temp.read("output");
        let mut lines = outputs.lines().rev();
        lines.find_map(|line| Some(line.strip_prefix(name)?.strip_prefix('=')?.to_owned()))
    }

    fn conclusion(&self) -> i32 {
        let status = self.output("status").unwrap();
        self.step("conclude", &[("SCAN_STATUS", &status)]).status
    }
}

#[test]
fn findings_leave_sarif_to_upload_and_then_fail_the_job() {
    let runner = Runner::new(&[("main.tf", &faulty("a"))]);
    let run = runner.step("scan", &[]);
    assert_eq!(run.status, 0);
    assert!(run.stdout.starts_with("::stop-commands::"), "{run:?}");
    assert_holds(
        &runner.temp.read(&runner.output("sarif").unwrap()),
        "\"ruleId\"",
    );
    assert_holds(&runner.temp.read("summary"), "## tfscan: 1 error");
    assert_eq!(runner.conclusion(), 1);

    let run = runner.step(
        "scan",
        &[("INPUT_FAIL_ON", "never"), ("INPUT_UPLOAD_SARIF", "false")],
    );
    assert!(run.stdout.starts_with("::error file=main.tf,"), "{run:?}");
    assert_eq!(runner.conclusion(), 0);
}

#[test]
fn inputs_are_never_read_as_shell_code() {
    let runner = Runner::new(&[("-a $(b)/main.tf", ROLE_MODULE), ("c/main.tf", "")]);
    let args = "--var subject=$(id);`id`*\n--select iam-\n";
    let run = runner.step(
        "scan",
        &[("INPUT_PATH", "-a $(b)\nc\n"), ("INPUT_ARGS", args)],
    );
    assert_holds(&run.stdout, "compares \"$(id);`id`*\" exactly");
    assert_holds(&run.stdout, "2 roots");
}

#[test]
fn wrong_usage_uploads_nothing_and_fails_the_job() {
    let runner = Runner::new(&[("main.tf", "")]);
    let run = runner.step(
        "scan",
        &[("INPUT_ARGS", "--nonsense"), ("INPUT_FAIL_ON", "never")],
    );
    assert_holds(&run.stdout, "--nonsense");
    assert_eq!((runner.output("sarif"), runner.conclusion()), (None, 2));
}

#[test]
fn it_builds_its_own_checkout_under_a_key_of_that_source() {
    let runner = Runner::new(&[]);
    assert_eq!(runner.step("identify", &[]).status, 0);
    let key = runner.output("key").unwrap();
    assert_eq!(
        key.strip_prefix("tfscan-Linux-other-X64-").unwrap().len(),
        40
    );

    runner
        .temp
        .write("bin/rustup", "#!/bin/sh\necho \"$PWD: $*\"\n");
    let executable = std::fs::Permissions::from_mode(0o755);
    std::fs::set_permissions(runner.temp.path().join("bin/rustup"), executable).unwrap();
    let (source, rust) = (env!("CARGO_MANIFEST_DIR"), env!("CARGO_PKG_RUST_VERSION"));
    let expected = format!("{source}: run {rust} cargo install --locked --force --path . ");
    assert_holds(&runner.step("install", &[]).stdout, &expected);
}

#[test]
fn inputs_may_have_windows_line_ends() {
    let runner = Runner::new(&[("a/main.tf", &faulty("a")), ("b/main.tf", "")]);
    let inputs = [
        ("INPUT_PATH", "a\r\nb \r"),
        ("INPUT_FAIL_ON", "warning\r"),
        ("INPUT_KIND", "invalid, refused\r\n"),
    ];
    let run = runner.step("scan", &inputs);
    assert_holds(
        &run.stdout,
        "2 roots, 1 resource: no findings (1 of other kinds)",
    );
    assert_eq!(runner.conclusion(), 0);
}
