//! Shows the failures that follow from values which the user is meant to fill in as one finding, where they type.
//!
//! A failure follows from an input if it is gone once that is unknown. Its trace would not tell, since the
//! input may be a part of a name, or decide a count.

use std::cmp::Reverse;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::placeholders::is_instruction;
use super::run::Occurrence;
use super::{Fault, merge, switches};
use crate::check::{Kind, Label, Remedy};
use crate::eval::Configuration;
use crate::source::{Provenance, Sources, Span};
use crate::syntax::{Expr, ExprKind};

/// How often a root is evaluated again to tell its blanks apart. What is left by then is shown by itself.
const MAX_TRIALS: usize = 24;
/// Two failures over different blanks may be chance.
const MIN_FAILURES_IN_FILE: usize = 3;
const MAX_NAMES: usize = 6;
const FILL_IN: &str = "fill this in";

/// A value that is yet to be filled in.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Blank {
    /// The root's variable that takes it, if any.
    pub variable: Option<SmolStr>,
    pub span: Span,
}

/// Runs the checks behind some occurrences again, with the named variables unknown.
pub type Rerun<'a> = &'a dyn Fn(&[&Occurrence], &[SmolStr]) -> Vec<Occurrence>;

/// Notes in each failure the blank input that it follows from.
pub fn blame<'c>(occurrences: &mut [Occurrence], config: &'c Configuration<'c>, rerun: Rerun) {
    let is_failure = |index: &usize| occurrences[*index].finding.claim.kind >= Kind::Broken;
    let failures = (0..occurrences.len()).filter(is_failure).collect_vec();
    let is_single = failures
        .iter()
        .map(|it| occurrences[*it].fault())
        .all_equal();
    if is_single || !config.is_root() {
        return;
    }
    let (names, spans): (Vec<_>, Vec<_>) = blank_inputs(config).into_iter().unzip();
    let mut search = Search {
        occurrences,
        names: &names,
        rerun,
        trials: 0,
        found: Vec::new(),
    };
    let (gone, _) = search.split(failures, names.len());
    search.narrow(gone, 0, names.len());
    for (failure, input) in search.found {
        occurrences[failure].blank = Some(Blank {
            variable: Some(names[input].clone()),
            span: spans[input],
        });
    }
}

fn blank_inputs<'c>(config: &'c Configuration<'c>) -> Vec<(SmolStr, Span)> {
    let root = config.root_module();
    let is_own = |it: &Expr| config.sources().file(it.span.file).provenance() == Provenance::Own;
    let blanks = root.variables.iter().filter_map(|(name, variable)| {
        let given = config.assignment(name).map(|it| &it.value);
        let value = given.or_else(|| Some(&variable.body.attribute("default")?.value))?;
        (is_blank(value) && is_own(value)).then(|| (name.clone(), value.span))
    });
    let mut blanks = blanks.collect_vec();
    if !blanks.is_empty() {
        let switches = switches::of(root, config.loader());
        blanks.retain(|(name, _)| !switches.contains(name.as_str()));
    }
    blanks
}

fn is_blank(value: &Expr) -> bool {
    match &value.kind {
        ExprKind::Tuple(items) => items.iter().all(is_blank),
        ExprKind::Object(entries) => entries.iter().all(|(_, it)| is_blank(it)),
        _ => value.written_text().is_some_and(|text| {
            let is_bracketed = text.starts_with('<') && text.ends_with('>');
            text.trim().is_empty() || is_bracketed || is_instruction(&text)
        }),
    }
}

/// Hiding more never brings a failure back, so halving the list of blanks finds one that it needs.
struct Search<'a> {
    occurrences: &'a [Occurrence],
    names: &'a [SmolStr],
    rerun: Rerun<'a>,
    trials: usize,
    /// Indexes of an occurrence and of its blank.
    found: Vec<(usize, usize)>,
}

impl Search<'_> {
    /// `failures` stay when the first `stay` blanks are hidden, and go when the first `go` are.
    fn narrow(&mut self, failures: Vec<usize>, stay: usize, go: usize) {
        if go - stay == 1 {
            self.found.extend(failures.iter().map(|it| (*it, stay)));
        } else if !failures.is_empty() && self.trials < MAX_TRIALS {
            let middle = stay.midpoint(go);
            let (gone, left) = self.split(failures, middle);
            self.narrow(gone, stay, middle);
            self.narrow(left, middle, go);
        }
    }

    /// The failures that go when the first `hidden` blanks are unknown, and the others.
    fn split(&mut self, failures: Vec<usize>, hidden: usize) -> (Vec<usize>, Vec<usize>) {
        if hidden == 0 {
            return (Vec::new(), failures);
        }
        self.trials += 1;
        let asked = failures
            .iter()
            .map(|it| &self.occurrences[*it])
            .collect_vec();
        let identity = |it: &Occurrence| (it.place(), it.finding.block);
        let again = (self.rerun)(&asked, &self.names[..hidden]);
        let left: FxHashSet<_> = again.iter().map(identity).collect();
        let is_gone = |it: &usize| !left.contains(&identity(&self.occurrences[*it]));
        failures.into_iter().partition(is_gone)
    }
}

/// Replaces the faults that share a blank, or a file of blanks, by one for each such file.
pub fn fold(faults: &mut Vec<Fault>, sources: &Sources) {
    // `--fix` needs each edit by itself, and a note says nothing of what fails.
    let blank_of = |it: &Fault| {
        let folds = it.finding.fix.is_none() && !it.finding.claim.is_advice();
        it.blank.as_ref().filter(|_| folds).map(|blank| blank.span)
    };
    let by_blank = faults.iter().filter_map(blank_of).counts();
    let by_file = faults.iter().filter_map(blank_of).counts_by(|it| it.file);
    let has_company = |span: Span| {
        by_blank.get(&span) > Some(&1) || by_file.get(&span.file) >= Some(&MIN_FAILURES_IN_FILE)
    };
    let taken = faults.extract_if(.., |it| blank_of(it).is_some_and(has_company));
    let groups = taken.into_group_map_by(|it| blank_of(it).map(|span| span.file));
    let groups = groups.into_values();
    faults.extend(groups.filter_map(|group| as_one(group, sources)));
    merge::sort(faults, sources);
}

/// The gravest failure speaks for all.
fn as_one(mut group: Vec<Fault>, sources: &Sources) -> Option<Fault> {
    group.sort_by_key(|it| Reverse((it.level, it.finding.claim)));
    let blanks = group.iter().filter_map(|it| it.blank.clone()).unique();
    let blanks = blanks
        .sorted_by_key(|it| sources.order(it.span))
        .collect_vec();
    let label = |blank: &Blank| Label {
        span: blank.span,
        text: FILL_IN.to_owned(),
    };
    let (count, first) = (group.len(), group.first()?);
    let mut finding = first.finding.clone();
    finding.message += &format!("; {count} failures follow from {}", named(&blanks));
    let own = first.blank.as_ref()?;
    finding.primary = label(own);
    finding.related = blanks.iter().filter(|it| *it != own).map(label).collect();
    finding.trace.clear();
    finding.remedy = Some(Remedy::FillIn);
    finding.help = Some("give a value, here or wherever the configuration is applied".to_owned());
    let mut all = Fault {
        check: first.check.clone(),
        finding,
        level: first.level,
        instances: first.instances.clone(),
        repeats: Vec::new(),
        blank: None,
    };
    for fault in group {
        all.add_consequence(fault);
    }
    Some(all)
}

fn named(blanks: &[Blank]) -> String {
    let variables = blanks.iter().filter_map(|it| it.variable.as_ref());
    let names = variables
        .take(MAX_NAMES)
        .map(|name| format!("var.{name}"))
        .collect_vec();
    let what = match blanks.len() {
        1 => "a value that is not filled in".to_owned(),
        count => format!("{count} values that are not filled in"),
    };
    match names.len() {
        0 => what,
        count if count == blanks.len() => format!("{what}: {}", names.join(", ")),
        _ => format!("{what}, such as {}", names.join(", ")),
    }
}
