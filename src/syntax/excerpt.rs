//! Text to parse, and where each of its bytes stands in a file.

use std::ops::Range;

use super::Literal;
use crate::source::{FileId, Problem, Span};

/// From this offset in the text on, bytes follow one another from this offset in the file.
#[derive(Clone, Copy, Debug)]
pub struct Anchor {
    pub in_text: usize,
    pub in_file: usize,
}

/// How the text of strings is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strings {
    Current,
    /// As in 0.11: `$$` is an escape wherever it stands, and there are no directives.
    Legacy,
    /// As in the variables of 0.11, where nothing is interpolated.
    Verbatim,
}

/// A whole file, or the decoded content of a string in one.
#[derive(Clone, Copy)]
pub struct Excerpt<'a> {
    pub text: &'a str,
    pub file: FileId,
    /// In order. There is one on each side of every escape that was decoded.
    pub anchors: &'a [Anchor],
    pub strings: Strings,
}

impl<'a> Excerpt<'a> {
    pub fn whole(text: &'a str, file: FileId) -> Excerpt<'a> {
        Excerpt {
            text,
            file,
            anchors: &[],
            strings: Strings::Current,
        }
    }

    pub fn with_strings(self, strings: Strings) -> Excerpt<'a> {
        Excerpt { strings, ..self }
    }

    /// The offset past any byte-order mark.
    pub fn start(&self) -> usize {
        const MARK: char = '\u{feff}';
        if self.anchors.is_empty() && self.text.starts_with(MARK) {
            MARK.len_utf8()
        } else {
            0
        }
    }

    pub fn slice(&self, range: Range<usize>) -> &'a str {
        self.text.get(range).unwrap_or_default()
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        Span::new(self.file, self.locate(range.start)..self.locate(range.end))
    }

    /// An error at the character that holds `offset`.
    pub fn problem(&self, offset: usize, message: impl Into<String>) -> Problem {
        let start = self.text.floor_char_boundary(offset);
        let end = self.text.ceil_char_boundary(start + 1).min(self.text.len());
        Problem::at(self.span(start..end), message)
    }

    pub fn literal(&self, range: Range<usize>) -> Literal {
        Literal {
            text: self.slice(range.clone()).into(),
            span: self.span(range),
        }
    }

    /// The text at `range`, cut wherever the file holds an escape.
    pub fn literals(self, range: Range<usize>) -> impl Iterator<Item = Literal> {
        let later = self.anchors.iter().skip(self.anchors_up_to(range.start));
        let cuts = later
            .map(|anchor| anchor.in_text)
            .take_while(move |&cut| cut < range.end);
        let mut start = range.start;
        cuts.chain([range.end]).filter_map(move |end| {
            let piece = std::mem::replace(&mut start, end)..end;
            (!piece.is_empty()).then(|| self.literal(piece))
        })
    }

    fn anchors_up_to(&self, offset: usize) -> usize {
        self.anchors
            .partition_point(|anchor| anchor.in_text <= offset)
    }

    fn locate(&self, offset: usize) -> usize {
        let last = self.anchors_up_to(offset).checked_sub(1);
        match last.and_then(|index| self.anchors.get(index)) {
            Some(anchor) => anchor.in_file + (offset - anchor.in_text),
            None => offset,
        }
    }
}
