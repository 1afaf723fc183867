//! One fault that is reached through many instances is one finding, as are the faults that one change mends.

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;
use std::path::PathBuf;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::blanks::Blank;
use super::run::Occurrence;
use crate::check::{Check, Finding, Label, Level, Remedy};
use crate::source::{FileId, Sources, Span};

/// The most places that a finding shows beside its own.
const MAX_RELATED: usize = 50;
const LIKEWISE: &str = "likewise here";

/// What the occurrences that are shown as one finding share.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Fault((SmolStr, Span, Option<Span>)),
    Remedy {
        check: SmolStr,
        level: Level,
        file: Option<FileId>,
        remedy: Remedy,
    },
}

impl Key {
    fn of(occurrence: &Occurrence) -> Key {
        let finding = &occurrence.finding;
        match &finding.remedy {
            // `--fix` needs each edit by itself.
            Some(remedy) if finding.fix.is_none() && !remedy.mends_unlike_faults() => Key::Remedy {
                check: occurrence.check.id.clone(),
                level: occurrence.level,
                file: (!remedy.spans_files()).then_some(finding.primary.span.file),
                remedy: remedy.clone(),
            },
            _ => Key::Fault(occurrence.fault()),
        }
    }
}

#[derive(Clone)]
pub struct Fault {
    pub check: Arc<Check>,
    /// As the first of the most severe instances reported it.
    pub finding: Finding,
    pub level: Level,
    pub instances: BTreeSet<Instance>,
    /// All the faults that are folded into this one, its own first. Empty unless it is repeated.
    pub repeats: Vec<Fault>,
    /// What it follows from in every instance.
    pub(super) blank: Option<Blank>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Instance {
    pub root: PathBuf,
    pub address: String,
    pub environment: Option<String>,
}

/// Drops what a module shows by itself where one of its callers shows it too.
pub fn prefer_callers(mut occurrences: Vec<Occurrence>) -> Vec<Occurrence> {
    let through_roots: FxHashSet<_> = occurrences
        .iter()
        .filter(|occurrence| !occurrence.standalone && !occurrence.has_blank_inputs)
        .map(Occurrence::place)
        .collect();
    occurrences.retain(|occurrence| {
        !occurrence.standalone || !through_roots.contains(&occurrence.place())
    });
    occurrences
}

/// How many faults [`merge`] would give.
pub fn count(occurrences: &[Occurrence]) -> usize {
    let faults: FxHashSet<_> = occurrences.iter().map(Key::of).collect();
    faults.len()
}

pub fn merge(occurrences: Vec<Occurrence>, sources: &Sources) -> Vec<Fault> {
    let mut faults: Vec<Fault> = Vec::new();
    let mut indexes = FxHashMap::default();
    for occurrence in occurrences {
        let key = Key::of(&occurrence);
        let Occurrence {
            check,
            finding,
            level,
            root,
            environment,
            blank,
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
                    repeats: Vec::new(),
                    blank,
                });
            }
            Entry::Occupied(slot) => {
                let fault = &mut faults[*slot.get()];
                // Filling in one environment's file does not mend another's.
                fault
                    .blank
                    .take_if(|own| Some(own.span.file) != blank.map(|it| it.span.file));
                fault.absorb(finding, level, instance);
            }
        }
    }
    sort(&mut faults, sources);
    faults
}

pub fn sort(faults: &mut [Fault], sources: &Sources) {
    faults.sort_by_cached_key(|fault| {
        (
            sources.order(fault.finding.primary.span),
            fault.check.id.clone(),
        )
    });
}

/// Each repeat by itself, for what marks or edits one place at a time.
pub fn unfolded(faults: &[Fault]) -> impl Iterator<Item = &Fault> {
    faults
        .iter()
        .flat_map(|fault| match fault.repeats.is_empty() {
            true => std::slice::from_ref(fault),
            false => &fault.repeats,
        })
}

impl Fault {
    fn absorb(&mut self, finding: Finding, level: Level, instance: Instance) {
        if level > self.level {
            (self.finding, self.level) = (finding, level);
        } else if finding.remedy == Some(Remedy::UpdateCalls) {
            self.add_other(finding.primary);
        } else {
            self.add_place(finding.primary.span);
        }
        self.instances.insert(instance);
    }

    /// What a repeat says that the first of its like does not. The id is for whoever suppresses it.
    pub fn difference_from(&self, first: &Fault) -> Option<String> {
        let Finding { message, help, .. } = &self.finding;
        let own_help = help.as_ref().filter(|_| *help != first.finding.help);
        let own_help = own_help.and_then(|it| it.lines().exactly_one().ok());
        let text = if self.check.id != first.check.id {
            format!("{message} [{}]", self.check.id)
        } else if *message != first.finding.message {
            message.clone()
        } else {
            return Some(format!("{LIKEWISE}: {}", own_help?));
        };
        Some(match own_help {
            Some(help) => format!("{text}; {help}"),
            None => text,
        })
    }

    /// Where the same is wrong as at its own place.
    pub fn other_places(&self) -> impl Iterator<Item = Span> {
        let alike = self.finding.related.iter().filter(|it| it.text == LIKEWISE);
        alike.map(|label| label.span)
    }

    /// A repeat at the same place shows where its own value is written.
    pub(super) fn add_repeat(&mut self, repeat: &Fault) {
        let (own, other) = (&self.finding, &repeat.finding);
        let written = other.trace.first().map(|it| it.span);
        let elsewhere = written.or(other.callers.last().copied());
        let span = elsewhere
            .filter(|_| other.primary.span == own.primary.span)
            .unwrap_or(other.primary.span);
        match repeat.difference_from(self) {
            Some(text) => self.add_other(Label { span, text }),
            None => self.add_place(span),
        }
        repeat.other_places().for_each(|span| self.add_place(span));
        self.instances.extend(repeat.instances.iter().cloned());
    }

    /// For a failure that follows from what this finding points at.
    pub(super) fn add_consequence(&mut self, failure: Fault) {
        self.add_other(Label {
            span: failure.finding.primary.span,
            text: failure.finding.message,
        });
        self.instances.extend(failure.instances);
    }

    /// For a finding that says something else, in its label.
    fn add_other(&mut self, label: Label) {
        let Finding {
            primary, related, ..
        } = &mut self.finding;
        if *primary != label && !related.contains(&label) && related.len() < MAX_RELATED {
            related.push(label);
        }
    }

    fn add_place(&mut self, span: Span) {
        let Finding {
            primary, related, ..
        } = &mut self.finding;
        let is_shown = primary.span == span || related.iter().any(|label| label.span == span);
        if !is_shown && related.len() < MAX_RELATED {
            let text = LIKEWISE.to_owned();
            related.push(Label { span, text });
        }
    }
}
