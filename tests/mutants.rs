//! Mutants of the cases, with what Terraform said of each. `tools/oracle/mutants.py` records them.

mod common;

use common::{Project, in_repository};
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value as Json;

/// The share, in percent, of what Terraform refuses that must be reported at the same place.
const FORESEEN: usize = 90;

#[derive(Deserialize)]
struct Mutant {
    mutation: String,
    root: String,
    module: String,
    refusals: Vec<Refusal>,
}

#[derive(Deserialize)]
struct Refusal {
    /// `None` where Terraform names no place in the module.
    lines: Option<(u64, u64)>,
}

impl Mutant {
    /// The errors that say Terraform will refuse it, and the input that could not be read.
    fn errors(&self) -> Vec<Json> {
        let files = [("main.tf", self.root.as_str()), ("m/main.tf", &self.module)];
        let report = Project::new(&files).run(&["--format", "json"]).json();
        let findings = report["findings"].as_array().unwrap().iter();
        let invalid = findings.filter(|each| each["kind"] == "invalid" && each["level"] == "error");
        invalid
            .chain(report["problems"].as_array().unwrap())
            .cloned()
            .collect()
    }

    fn is_refused_at(&self, error: &Json) -> bool {
        let others = ["related", "trace"]
            .into_iter()
            .filter_map(|list| error[list].as_array());
        let places = others.flatten().chain([error, &error["location"]]);
        let in_module = places.filter(|place| place["path"] == "m/main.tf");
        let lines: Vec<u64> = in_module
            .filter_map(|place| place["line"].as_u64())
            .collect();
        self.refusals.iter().any(|refusal| {
            refusal
                .lines
                .is_none_or(|(first, last)| lines.iter().any(|line| (first..=last).contains(line)))
        })
    }
}

fn mutants(refused: bool) -> Vec<Mutant> {
    let text = std::fs::read_to_string(in_repository("tests/mutants.jsonl")).unwrap();
    let all = text
        .lines()
        .map(|line| serde_json::from_str::<Mutant>(line).unwrap());
    let wanted: Vec<_> = all
        .filter(|mutant| mutant.refusals.is_empty() != refused)
        .collect();
    assert!(!wanted.is_empty());
    wanted
}

#[test]
fn what_terraform_accepts_gets_no_error() {
    mutants(false).par_iter().for_each(|mutant| {
        assert_eq!(mutant.errors(), [Json::Null; 0], "{}", mutant.mutation);
    });
}

#[test]
fn what_terraform_refuses_is_reported_at_the_same_place() {
    let all = mutants(true);
    let is_missed = |mutant: &&Mutant| {
        !mutant
            .errors()
            .iter()
            .any(|error| mutant.is_refused_at(error))
    };
    let missed: Vec<_> = all
        .par_iter()
        .filter(is_missed)
        .map(|mutant| &mutant.mutation)
        .collect();
    assert!(
        (all.len() - missed.len()) * 100 >= all.len() * FORESEEN,
        "missed of {}: {missed:?}",
        all.len()
    );
}
