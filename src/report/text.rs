//! Diagnostics for a terminal.

use std::io::{self, Write};

use ariadne::{Color, Config, Fmt, IndexType, Report, ReportKind, Source};
use itertools::Itertools;

use super::excerpt::Excerpt;
use super::view::{View, plain};
use super::{fixes, gutter, instances};
use crate::check::{Label, Level};
use crate::scan::{Fault, unfolded};
use crate::source::Provenance;

const MAX_LABELS: usize = 10;
/// The colour of ariadne's own margin.
const MARGIN: &str = "\u{1b}[38;5;246m";

pub fn write(out: &mut dyn Write, faults: &[Fault], view: &View, colour: bool) -> io::Result<()> {
    faults
        .iter()
        .try_for_each(|fault| write_fault(out, fault, view, colour))
}

fn tint(level: Level) -> Color {
    match level {
        Level::Error => Color::Red,
        Level::Warning => Color::Yellow,
        Level::Note => Color::Cyan,
    }
}

fn write_fault(out: &mut dyn Write, fault: &Fault, view: &View, colour: bool) -> io::Result<()> {
    let finding = &fault.finding;
    let heading = format!("{}[{}]", fault.level.name(), fault.check.id);
    writeln!(
        out,
        "{}: {}",
        heading.fg(colour.then_some(tint(fault.level))),
        view.line(&finding.message)
    )?;
    write_details(out, fault, view, colour)?;
    writeln!(out)
}

/// The excerpts, the instances and the remedy.
pub(super) fn write_details(
    out: &mut dyn Write,
    fault: &Fault,
    view: &View,
    colour: bool,
) -> io::Result<()> {
    let finding = &fault.finding;
    let mut numbers = Vec::new();
    let (mut files, mut labels, mut anchor) = (Vec::new(), Vec::new(), None);
    let groups = by_file(fault, view);
    let undrawn = undrawn_repeats(fault, &groups, view);
    for group in groups {
        let Some(first) = group.first().map(|label| label.span) else {
            continue;
        };
        let name = plain(&view.file_name(first));
        let excerpt = Excerpt::new(
            view,
            first.file,
            &group.iter().map(|label| label.span).collect_vec(),
        );
        // The heading of a file names its primary place, or else its first.
        let primary = finding.primary.span;
        let heading = if primary.file == first.file {
            primary
        } else {
            first
        };
        let skipped = excerpt.skipped_before(view.region(heading).0.line);
        for (label, range) in group.iter().zip(excerpt.ranges) {
            let is_primary = label.span == finding.primary.span;
            if is_primary {
                anchor = Some((name.clone(), range.clone()));
            }
            let text = if label.text.is_empty() {
                "here".to_owned()
            } else {
                view.line(&label.text)
            };
            let shown = ariadne::Label::new((name.clone(), range)).with_message(text);
            let order = i32::try_from(labels.len()).unwrap_or(i32::MAX);
            labels.push(
                shown
                    .with_color(if is_primary {
                        tint(fault.level)
                    } else {
                        Color::Blue
                    })
                    .with_order(order),
            );
        }
        numbers.push(excerpt.numbers);
        files.push((
            name,
            Source::from(excerpt.text).with_display_line_offset(skipped),
        ));
    }
    let Some(anchor) = anchor else {
        return Ok(());
    };
    let config = Config::default()
        .with_index_type(IndexType::Byte)
        .with_color(colour);
    let mut report = Report::build(ReportKind::Error, anchor)
        .with_config(config)
        .with_labels(labels);
    report.add_note(format!(
        "in {}",
        instances::list([fault], view).join("\n   ")
    ));
    if !undrawn.is_empty() {
        report.add_note(format!("also at {}", undrawn.join("\n        ")));
    }
    report.with_helps(help(fault, view));
    let missing = |_: &String| Err::<String, _>("no such excerpt");
    let mut drawn = Vec::new();
    report.finish().write(
        ariadne::FnCache::new(missing).with_sources(files.into_iter().collect()),
        &mut drawn,
    )?;
    // ariadne's own heading has no room for the check's id.
    let drawn = String::from_utf8_lossy(&drawn);
    let margin = if colour { MARGIN } else { "" };
    let lines = gutter::renumbered(drawn.lines().skip(1), &numbers, margin);
    lines
        .iter()
        .try_for_each(|line| writeln!(out, "{}", line.trim_end()))
}

/// The places of repeats for which the excerpts have no room, each with what it says of its own.
fn undrawn_repeats(fault: &Fault, drawn: &[Vec<&Label>], view: &View) -> Vec<String> {
    let first = fault.repeats.first().unwrap_or(fault);
    let mut lines = Vec::new();
    for repeat in unfolded(std::slice::from_ref(fault)) {
        let span = repeat.finding.primary.span;
        let labels = || drawn.iter().flatten();
        if let Some(text) = repeat.difference_from(first) {
            // One at the first's place is labelled where its value is written.
            let is_there = |label: &Label| label.span == span || span == fault.finding.primary.span;
            if !labels().any(|it| it.text == text && is_there(it)) {
                lines.push(format!("{}: {}", view.place(span), view.line(&text)));
            }
        } else if labels().all(|it| it.span != span) {
            lines.push(view.place(span));
        }
        let others = repeat
            .other_places()
            .filter(|span| labels().all(|it| it.span != *span));
        lines.extend(others.map(|span| view.place(span)));
    }
    lines.into_iter().unique().collect()
}

fn help(fault: &Fault, view: &View) -> Option<String> {
    let finding = &fault.finding;
    let offer = finding.fix.as_ref().map(|fix| match fix.widens {
        true => format!("--fix corrects this, which {}", fixes::WIDENS),
        false => "--fix corrects this".to_owned(),
    });
    let advice = finding.help.as_deref().map(|help| view.lines(help));
    Some(advice.into_iter().chain(offer).join("\n")).filter(|help| !help.is_empty())
}

/// The labels to draw: the primary file first, and each file's from top to bottom.
fn by_file<'f>(fault: &'f Fault, view: &View) -> Vec<Vec<&'f Label>> {
    let finding = &fault.finding;
    let line = |label: &Label| (label.span.file, view.region(label.span).0.line);
    let proof = std::iter::once(&finding.primary)
        .chain(finding.trace.first())
        .chain(&finding.related);
    let mut labels = proof.unique_by(|label| label.span).collect_vec();
    // A step on a line that is already shown adds nothing that the reader cannot see.
    for step in finding.trace.iter().skip(1) {
        if labels.iter().all(|shown| line(shown) != line(step)) {
            labels.push(step);
        }
    }
    labels.retain(|label| label.span == finding.primary.span || is_worth_showing(label, view));
    labels.truncate(MAX_LABELS);
    let files = labels
        .iter()
        .map(|label| label.span.file)
        .unique()
        .collect_vec();
    let in_file = |file| {
        labels
            .iter()
            .copied()
            .filter(|label| label.span.file == file)
            .sorted_by_key(|label| label.span.start)
            .collect()
    };
    files.into_iter().map(in_file).collect()
}

fn is_worth_showing(label: &Label, view: &View) -> bool {
    let file = view.sources.file(label.span.file);
    file.provenance() != Provenance::Virtual || !file.text().is_empty()
}
