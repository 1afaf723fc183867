//! Cuts a file between its top-level blocks, without parsing it.

use std::ops::Range;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::bytes::Regex;

use super::lexer::{Lexer, Token};
use super::normalize::starts_name;

/// The start of a block that only the top level has. A nested `data` or `output` has no label.
const HEADER: &str = r#"(?x-u) ^ (?:
    (?:resource|data|ephemeral|variable|output|module|provider|check) [\ \t]+ (?: " | \w [\w\ \t"-]* \{ )
    | (?:locals|terraform|moved|import|removed) [\ \t]* \{
)"#;

struct Cut {
    offset: usize,
    is_header: bool,
}

/// One range for each top-level block, with the comments above it. Together they are all of `text`
/// but its byte-order mark.
///
/// A block runs to the brace that closes it. Only if there is none does it end at the next header.
pub fn sections(text: &str) -> Vec<Range<usize>> {
    let start = text.len() - text.strip_prefix('\u{feff}').unwrap_or(text).len();
    let mut cuts: Vec<Cut> = Vec::new();
    // For each open bracket, the number of cuts before it.
    let mut open = Vec::new();
    let mut comments_above = None;
    for (at, token) in Lexer::new(text, start..text.len()).recovering() {
        let line_start = line_started_at(text.as_bytes(), start, at);
        match token {
            Token::Comment(_) => {
                comments_above = comments_above.or(line_start);
                continue;
            }
            Token::Open => open.push(cuts.len()),
            Token::Close => cuts.truncate(open.pop().unwrap_or_default()),
            // The block above was closed too early, so what followed it is its own.
            Token::UnmatchedBrace => _ = cuts.pop_if(|cut| !cut.is_header),
            Token::Code => {
                let rest = text.as_bytes().get(at..).unwrap_or_default();
                let is_header = line_start.is_some() && starts_header(rest);
                // A header that is half typed should not cost the block above it.
                let is_half_typed = line_start == Some(at)
                    && open.is_empty()
                    && rest.first().copied().is_some_and(starts_name)
                    && cuts.last().is_some_and(|cut| cut.is_header);
                if is_header || is_half_typed {
                    let offset = comments_above.or(line_start).unwrap_or(at);
                    cuts.push(Cut { offset, is_header });
                }
            }
        }
        comments_above = None;
    }
    let offsets = cuts.iter().map(|cut| cut.offset);
    let bounds = [start].into_iter().chain(offsets).chain([text.len()]);
    let ranges = bounds.tuple_windows().map(|(start, end)| start..end);
    ranges.filter(|range| !range.is_empty()).collect()
}

/// Where the line starts, if only indentation stands before `at`.
fn line_started_at(text: &[u8], text_start: usize, at: usize) -> Option<usize> {
    let before = text.get(text_start..at)?;
    match before.iter().rposition(|byte| !b" \t".contains(byte)) {
        Some(last) => (before.get(last) == Some(&b'\n')).then_some(text_start + last + 1),
        None => Some(text_start),
    }
}

fn starts_header(text: &[u8]) -> bool {
    static PATTERN: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(HEADER).ok());
    PATTERN.as_ref().is_some_and(|header| header.is_match(text))
}
