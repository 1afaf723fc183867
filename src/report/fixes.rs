//! What `--fix` changed, and what it would change.

use std::io::{self, Write};
use std::ops::Range;

use ariadne::{Color, Fmt};
use itertools::Itertools;
use similar::TextDiff;

use super::excerpt::secret_ranges;
use super::view::{View, WITHHELD, plain};
use crate::scan::Fault;
use crate::scan::fix::{Rewrite, spliced};
use crate::source::Span;

pub(super) const WIDENS: &str = "widens what the policy allows";

pub fn widens(fault: &Fault) -> bool {
    fault.finding.fix.as_ref().is_some_and(|fix| fix.widens)
}

/// A line for each place, which starts with `verb`.
pub fn write_account<'f>(
    out: &mut dyn Write,
    verb: &str,
    faults: impl Iterator<Item = &'f Fault>,
    view: &View,
) -> io::Result<()> {
    for fault in faults.unique_by(|fault| (&fault.check.id, fault.finding.primary.span)) {
        let place = view.place(fault.finding.primary.span);
        let caution = widens(fault).then(|| format!(" (this {WIDENS})"));
        let (id, caution) = (&fault.check.id, caution.unwrap_or_default());
        writeln!(out, "{verb} {place}: {id}{caution}")?;
    }
    Ok(())
}

/// A unified diff. `git apply` takes it, unless a line had to be withheld or escaped.
pub fn write_diff(
    out: &mut dyn Write,
    rewrite: &Rewrite,
    view: &View,
    colour: bool,
) -> io::Result<()> {
    let file = view.sources.file(rewrite.file);
    let whole = Span::new(rewrite.file, 0..file.text().len());
    let masks = masks(view, whole);
    let edits = rewrite.replacements(view.sources).into_iter();
    let edits = edits.map(|(range, text)| (range, view.withheld(&text)));
    let both = masks.iter().cloned().chain(edits);
    let both = both.sorted_by_key(|(range, _)| range.start).collect_vec();
    let shown = |replacements: &[(Range<usize>, String)]| {
        let bytes = spliced(file.text().as_bytes(), replacements);
        escaped(&String::from_utf8_lossy(&bytes))
    };
    let (before, after) = (shown(&masks), shown(&both));
    let name = plain(&view.file_name(whole));
    let diff = TextDiff::from_lines(before.as_str(), after.as_str())
        .unified_diff()
        .header(&format!("a/{name}"), &format!("b/{name}"))
        .to_string();
    for line in diff.split_terminator('\n') {
        let tint = match line.as_bytes() {
            [b'-', ..] => Some(Color::Red),
            [b'+', ..] => Some(Color::Green),
            [b'@', ..] => Some(Color::Cyan),
            _ => None,
        };
        writeln!(out, "{}", line.fg(tint.filter(|_| colour)))?;
    }
    Ok(())
}

/// A stand-in for each sensitive value, of as many lines as the value has.
fn masks(view: &View, whole: Span) -> Vec<(Range<usize>, String)> {
    let text = view.sources.snippet(whole);
    let ranges = secret_ranges(view, whole, text).into_iter();
    let longest_first = ranges.sorted_by_key(|range| (range.start, std::cmp::Reverse(range.end)));
    let mask = |range: Range<usize>| {
        let breaks = text.get(range.clone()).unwrap_or_default().matches('\n');
        (range, WITHHELD.to_owned() + &breaks.collect::<String>())
    };
    longest_first.map(mask).collect()
}

/// Keeps tabs and line ends.
fn escaped(text: &str) -> String {
    let line = |line: &str| line.split('\t').map(plain).join("\t");
    let lines = |part: &str| part.split('\n').map(line).join("\n");
    text.split("\r\n").map(lines).join("\r\n")
}
