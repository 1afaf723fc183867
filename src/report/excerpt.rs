//! Prepares the source lines that a diagnostic shows: clipped, escaped, and without secrets.

use std::ops::Range;

use itertools::Itertools;

use super::view::{View, plain};
use crate::source::{FileId, Span};
use crate::value::WITHHELD;

/// How much of a long line is shown on each side of a label, and of the label itself, in bytes.
const CONTEXT: usize = 90;
const MAX_LABELLED: usize = 120;

/// Stands in for a file: the labelled lines, with an empty one for each stretch between them.
pub struct Excerpt {
    pub text: String,
    /// The number in the file of each line of `text`.
    pub numbers: Vec<usize>,
    /// Where each of the given spans lies in `text`. One that runs on is cut at its first line's end.
    pub ranges: Vec<Range<usize>>,
}

impl Excerpt {
    /// `spans` are in one file, in order.
    pub fn new(view: &View, file_id: FileId, spans: &[Span]) -> Excerpt {
        let file = view.sources.file(file_id);
        let line_of = |span: &Span| file.line_number(span.start as usize);
        let mut excerpt = Excerpt {
            text: String::new(),
            numbers: Vec::new(),
            ranges: Vec::new(),
        };
        for (line, on_line) in &spans.iter().chunk_by(|span| line_of(span)) {
            if excerpt.numbers.last().is_some_and(|last| last + 1 < line) {
                excerpt.end_line(line - 1);
            }
            let whole = file.line_range(line);
            let labelled = on_line.map(|span| {
                let start = (span.start as usize).clamp(whole.start, whole.end);
                let end = (span.end as usize).clamp(start, whole.end.min(start + MAX_LABELLED));
                start..file.text().ceil_char_boundary(end)
            });
            excerpt.add_line(view, file_id, whole.clone(), &labelled.collect_vec());
            excerpt.end_line(line);
        }
        excerpt
    }

    fn end_line(&mut self, number: usize) {
        self.text.push('\n');
        self.numbers.push(number);
    }

    /// How many of the file's lines before the one of this number are left out.
    pub fn skipped_before(&self, number: usize) -> usize {
        let kept = self.numbers.partition_point(|each| *each <= number);
        number.saturating_sub(kept)
    }

    fn add_line(
        &mut self,
        view: &View,
        file: FileId,
        whole: Range<usize>,
        labelled: &[Range<usize>],
    ) {
        let text = view.sources.file(file).text();
        let mut ranges: Vec<Option<Range<usize>>> = vec![None; labelled.len()];
        let (mut start, mut done) = (self.text.len(), whole.start);
        for window in windows(text, &whole, labelled) {
            if window.start > done {
                self.text.push('…');
            }
            done = window.end;
            let hidden = view.hidden.overlapping(Span::new(file, window.clone()));
            let mut was_hidden = false;
            for (offset, c) in text.get(window.clone()).unwrap_or_default().char_indices() {
                let at = window.start + offset;
                let is_hidden = hidden.iter().any(|secret| secret.contains(&at));
                if !(is_hidden && was_hidden) {
                    start = self.text.len();
                    self.push(c, is_hidden);
                }
                was_hidden = is_hidden;
                for (range, label) in ranges.iter_mut().zip(labelled) {
                    if label.contains(&at) || label.start == at {
                        range.get_or_insert(start..start).end = self.text.len();
                    }
                }
            }
        }
        let last_character = start..self.text.len();
        let ranges = ranges.into_iter();
        self.ranges
            .extend(ranges.map(|range| range.unwrap_or(last_character.clone())));
        if done < whole.end {
            self.text.push('…');
        }
    }

    fn push(&mut self, c: char, is_hidden: bool) {
        match c {
            _ if is_hidden => self.text.push_str(WITHHELD),
            '\t' => self.text.push(c),
            _ => self.text.push_str(&plain(c.encode_utf8(&mut [0; 4]))),
        }
    }
}

/// The parts of a line that are shown, in order.
fn windows(text: &str, line: &Range<usize>, labelled: &[Range<usize>]) -> Vec<Range<usize>> {
    // One line of JSON holds many members, and nothing shows whether an unused one is sensitive.
    let is_json = text
        .trim_start_matches('\u{feff}')
        .trim_start()
        .starts_with('{');
    let around = |label: &Range<usize>| {
        let mut start =
            text.ceil_char_boundary(label.start.saturating_sub(CONTEXT).max(line.start));
        let mut end = text.ceil_char_boundary((label.end + CONTEXT).min(line.end));
        if is_json {
            let comma_before = text.get(start..label.start).and_then(|it| it.rfind(','));
            let comma_after = text.get(label.end..end).and_then(|it| it.find(','));
            start = comma_before.map_or(start, |at| start + at + 1);
            end = comma_after.map_or(end, |at| label.end + at + 1);
        }
        start..end
    };
    let joined = |earlier: Range<usize>, later: Range<usize>| match later.start <= earlier.end {
        true => Ok(earlier.start..earlier.end.max(later.end)),
        false => Err((earlier, later)),
    };
    labelled.iter().map(around).coalesce(joined).collect()
}
