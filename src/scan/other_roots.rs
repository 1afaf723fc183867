//! Drops the findings on what one root lacks and another root of the scan adds.

use std::path::Path;

use itertools::Itertools;

use super::run::Occurrence;
use crate::aws::network::{Addition, Lack};

pub fn drop_supplied(occurrences: &mut Vec<Occurrence>, additions: &[(Addition, &Path)]) {
    let roots_by_addition = additions
        .iter()
        .map(|(addition, root)| (addition, *root))
        .into_group_map();
    occurrences.retain(|occurrence| {
        // That an id may be the one that is handed on is no reason to doubt a proof.
        let is_assumed = !occurrence.finding.claim.is_proven();
        let is_supplied = |lack: &Lack| {
            roots_by_addition.iter().any(|(addition, roots)| {
                (addition.supplies(lack) || (is_assumed && addition.may_supply(lack)))
                    && roots.iter().any(|root| *root != occurrence.root)
            })
        };
        !occurrence.finding.lacks.iter().any(is_supplied)
    });
}
