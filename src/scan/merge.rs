//! One fault that is reached through many instances is one finding.

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::run::Occurrence;
use crate::check::{Check, Finding, Level};
use crate::source::Sources;

pub struct Fault {
    pub check: Arc<Check>,
    /// As the first of the most severe instances reported it.
    pub finding: Finding,
    pub level: Level,
    pub instances: BTreeSet<Instance>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Instance {
    pub root: PathBuf,
    pub address: String,
    pub environment: Option<String>,
}

/// Drops what a module shows by itself where one of its callers shows it too.
pub fn prefer_callers(mut occurrences: Vec<Occurrence>) -> Vec<Occurrence> {
    let through_roots: FxHashSet<_> = occurrences
        .iter()
        .filter(|occurrence| !occurrence.standalone)
        .map(Occurrence::place)
        .collect();
    occurrences.retain(|occurrence| {
        !occurrence.standalone || !through_roots.contains(&occurrence.place())
    });
    occurrences
}

/// How many faults [`merge`] would give.
pub fn count(occurrences: &[Occurrence]) -> usize {
    let faults: FxHashSet<_> = occurrences.iter().map(Occurrence::fault).collect();
    faults.len()
}

pub fn merge(occurrences: Vec<Occurrence>, sources: &Sources) -> Vec<Fault> {
    let mut faults: Vec<Fault> = Vec::new();
    let mut indexes = FxHashMap::default();
    for occurrence in occurrences {
        let key = occurrence.fault();
        let Occurrence {
            check,
            finding,
            level,
            root,
            environment,
            ..
        } = occurrence;
        let instance = Instance {
            root,
            address: finding.instance.clone(),
            environment,
        };
        match indexes.entry(key) {
            Entry::Vacant(slot) => {
                slot.insert(faults.len());
                faults.push(Fault {
                    check,
                    finding,
                    level,
                    instances: BTreeSet::from([instance]),
                });
            }
            Entry::Occupied(slot) => faults[*slot.get()].absorb(finding, level, instance),
        }
    }
    faults.sort_by_cached_key(|fault| {
        (
            sources.order(fault.finding.primary.span),
            fault.check.id.clone(),
        )
    });
    faults
}

impl Fault {
    fn absorb(&mut self, finding: Finding, level: Level, instance: Instance) {
        if level > self.level {
            (self.finding, self.level) = (finding, level);
        }
        self.instances.insert(instance);
    }
}
