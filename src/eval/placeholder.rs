//! Text that stands where a value is yet to be written.

use std::ops::Range;

use smol_str::SmolStr;

use crate::syntax::{Expr, ExprKind};

/// How text starts that asks to be replaced, without case or punctuation.
const REQUESTS: [&str; 8] = [
    "changeme",
    "fillme",
    "fixme",
    PLACEHOLDER,
    "replaceme",
    "replacewith",
    "setme",
    "tbd",
];
/// It may end an input too.
const PLACEHOLDER: &str = "placeholder";
/// It also starts the names of real applications, as in `todo-api`.
const TO_DO: &str = "todo";
/// Ordinary text may start with these too, so they count only in an input.
const HINTS: [&str; 4] = ["undefined", "unset", "xxx", "your"];
const MAX_LETTERS: usize = 16;

/// Words that ask for a value, and name none.
const TO_THE_READER: [&str; 8] = [
    "enter", "fill", "here", "insert", "replace", "tbd", "todo", "your",
];

/// Whether an input is null, empty or in angle brackets, or asks to be replaced.
pub fn is_placeholder(value: &Expr) -> bool {
    match &value.kind {
        ExprKind::Null => true,
        ExprKind::Tuple(items) => items.iter().all(is_placeholder),
        ExprKind::Object(entries) => entries.iter().all(|(_, value)| is_placeholder(value)),
        _ => value.written_text().is_some_and(|text| {
            let is_bracketed = text.starts_with('<') && text.ends_with('>');
            let letters = letters(&text);
            // A single mark, such as `*` or `/`, is a value.
            let is_filler = letters.is_empty() && text.trim().len() != 1;
            let is_hint = is_filler || HINTS.iter().any(|it| letters.starts_with(it));
            is_hint
                || text.to_ascii_lowercase().ends_with(PLACEHOLDER)
                || is_bracketed
                || asks_to_be_replaced(&text)
                || instructions(&text).next().is_some()
        }),
    }
}

/// The first of them, in lower case: enough to tell any of the starts above.
fn letters(text: &str) -> SmolStr {
    let letters = text.chars().filter(|it| it.is_alphanumeric());
    letters
        .take(MAX_LETTERS)
        .map(|it| it.to_ascii_lowercase())
        .collect()
}

/// As `"CHANGE_ME"` and `"Replace with your account"` do.
pub fn asks_to_be_replaced(text: &str) -> bool {
    let letters = letters(text);
    let is_name = text.starts_with(TO_DO) && letters != TO_DO && !text.contains([' ', ':']);
    let is_to_do = letters.starts_with(TO_DO) && !is_name;
    is_to_do || REQUESTS.iter().any(|start| letters.starts_with(start))
}

/// Words to the reader in the place of a value, as in `"<enter your domain here>"` or `"logs-<your-team>"`.
/// A bare name, as in `"<ACCOUNT_ID>"`, is more likely left over from a sample by mistake.
pub fn instructions(text: &str) -> impl Iterator<Item = Range<usize>> {
    marked(text, "<", ">").filter_map(move |(range, inside)| {
        let is_sentence = range.len() == text.len() && inside.contains(' ');
        let mut words = inside.split([' ', '_', '-']).map(str::to_lowercase);
        (is_sentence || words.any(|it| TO_THE_READER.contains(&it.as_str()))).then_some(range)
    })
}

/// Each name or few words between the two marks, with the range that they take together.
pub fn marked<'t>(
    text: &'t str,
    open: &'static str,
    close: &'static str,
) -> impl Iterator<Item = (Range<usize>, &'t str)> {
    let is_plain = |letter: char| letter.is_alphanumeric() || " _-,.".contains(letter);
    text.match_indices(open).filter_map(move |(start, _)| {
        let rest = &text[start + open.len()..];
        let (inside, after) = rest.split_at(rest.find(|it| !is_plain(it))?);
        let end = start + open.len() + inside.len() + close.len();
        (!inside.is_empty() && after.starts_with(close)).then_some((start..end, inside))
    })
}
