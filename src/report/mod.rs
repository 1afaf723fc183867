//! Writes what a scan found, for people and for programs.

pub mod changes;
mod excerpt;
mod fingerprint;
pub mod fixes;
pub mod github;
pub mod graph;
mod gutter;
mod hidden;
pub mod instances;
pub mod json;
pub mod markdown;
pub mod problems;
pub mod sarif;
pub mod summary;
pub mod text;
pub mod value;
mod view;

use std::cmp::Reverse;

use itertools::Itertools;

pub use crate::changes::counted;
pub use view::{View, plain};

use crate::check::{Level, Severity};
use crate::scan::Fault;

/// For the formats that have room for only so many. Faults of one gravity stay in order.
fn gravest_first<'f>(
    faults: impl IntoIterator<Item = &'f Fault>,
) -> impl Iterator<Item = &'f Fault> {
    faults
        .into_iter()
        .sorted_by_key(|fault| Reverse(gravity(fault)))
}

/// By level. Within one, what is left open comes first.
fn gravity(fault: &Fault) -> (Level, u8) {
    let rank = match fault.check.severity {
        Some(Severity::Critical) => 2,
        Some(Severity::High) => 1,
        Some(Severity::Medium | Severity::Low) | None => 0,
    };
    (fault.level, rank)
}
