//! Scans every check's fixtures. `CHECK=prefix` narrows the run to the checks whose id starts so.

mod common;

use std::path::Path;

use common::{Project, entries, in_repository, matches_snapshot, unfolded};
use itertools::Itertools;
use rayon::prelude::*;

const KINDS: [&str; 3] = ["fail", "pass", "unknown"];

#[test]
fn every_check_is_listed_and_agrees_with_its_fixtures() {
    let listed = Project::new(&[]).run(&["explain"]).stdout;
    let wanted = std::env::var("CHECK").unwrap_or_default();
    let folders: Vec<_> = entries(&in_repository("checks"))
        .into_iter()
        .filter(|path| path.join("mod.rs").exists())
        .collect();
    let judge = |folder: &Path| {
        let id = name(folder).replace('_', "-");
        if !id.starts_with(&wanted) {
            return Ok(());
        }
        let mut rows = listed.lines().map(str::split_whitespace);
        let level = rows.find_map(|mut row| (row.next()? == id).then(|| row.next())?);
        let level = level.ok_or(format!("{id} is not in checks/mod.rs"))?;
        judge_check(&id, level, folder).map_err(|why| format!("{id}: {why}"))
    };
    let failures: Vec<String> = folders
        .par_iter()
        .filter_map(|folder| judge(folder).err())
        .collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

fn judge_check(id: &str, listed_level: &str, folder: &Path) -> Result<(), String> {
    let page = std::fs::read_to_string(folder.join("README.md")).unwrap();
    if !page.starts_with(&format!("# {id}\n\n")) {
        return Err("the page must start with its id as a heading".into());
    }
    let fixtures = entries(&folder.join("fixtures"));
    let mut report = String::new();
    for kind in KINDS {
        let of_kind: Vec<_> = fixtures
            .iter()
            .filter(|path| name(path).starts_with(kind))
            .collect();
        if of_kind.is_empty() {
            return Err(format!("there is no `{kind}` fixture"));
        }
        for fixture in of_kind {
            let findings = scan(id, fixture)?;
            if findings.is_empty() == (kind == "fail") {
                return Err(format!(
                    "{} gives {} findings\n{}",
                    name(fixture),
                    findings.len(),
                    findings.concat()
                ));
            }
            report.extend(findings);
        }
    }
    if listed_level != "error" && report.contains(": error, ") {
        return Err("it is declared `never_proven`, but proves a finding".into());
    }
    matches_snapshot(&folder.join("fixtures/expected.txt"), &report)
}

/// A line for each of the check's findings. A folder's `args` file holds further arguments.
fn scan(id: &str, fixture: &Path) -> Result<Vec<String>, String> {
    let more = std::fs::read_to_string(fixture.join("args")).unwrap_or_default();
    let args: Vec<&str> = ["--format", "json", "--min-level", "note"]
        .into_iter()
        .chain(more.split_whitespace())
        .collect();
    let run = Project::copy_of(fixture).run(&args);
    if run.status > 1 {
        return Err(format!("{}: {}", name(fixture), run.stderr));
    }
    let report = run.json();
    // A fixture with a mistake in it would pass for the wrong reason.
    if let Some(cause) = report["unresolved"]
        .as_array()
        .unwrap()
        .iter()
        .find(|cause| cause["reason"] == "error" && !id.starts_with("tf-"))
    {
        return Err(format!("{}: {cause}", name(fixture)));
    }
    let folder = if fixture.is_dir() {
        format!("{}/", name(fixture))
    } else {
        String::new()
    };
    let own = unfolded(&report)
        .into_iter()
        .filter(|finding| finding["check"] == id)
        .sorted_by_key(|it| {
            (
                it["location"]["path"].as_str(),
                it["location"]["line"].as_u64(),
            )
        });
    let describe = |finding: &serde_json::Value| {
        let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
        let (path, line) = (
            text(&finding["location"]["path"]),
            &finding["location"]["line"],
        );
        format!(
            "{folder}{path}:{line}: {}, {}: {}\n",
            text(&finding["level"]),
            text(&finding["kind"]),
            text(&finding["message"])
        )
    };
    Ok(own.map(describe).collect())
}

fn name(path: &Path) -> &str {
    path.file_name().unwrap().to_str().unwrap()
}
