//! The parts of source files that no excerpt or diff shows.

use std::cell::{OnceCell, RefCell};
use std::ops::Range;

use aho_corasick::{AhoCorasick, MatchKind};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::eval::Secrets;
use crate::scan::comments;
use crate::source::{FileId, SourceFile, Sources, Span, SpanSet};
use crate::syntax::{Lexer, Token};

/// Shorter text, and a plain word of up to the second length, turns up by chance.
const MIN_TELLTALE_BYTES: usize = 6;
const MAX_WORD_BYTES: usize = 14;
const SENSITIVE_CALL: &str = "sensitive(";

pub struct Hidden<'a> {
    sources: &'a Sources,
    secrets: &'a Secrets,
    written: OnceCell<FxHashMap<FileId, Vec<Span>>>,
    telltales: OnceCell<Option<AhoCorasick>>,
    files: RefCell<FxHashMap<FileId, SpanSet>>,
}

impl<'a> Hidden<'a> {
    pub fn new(sources: &'a Sources, secrets: &'a Secrets) -> Hidden<'a> {
        Hidden {
            sources,
            secrets,
            written: OnceCell::new(),
            telltales: OnceCell::new(),
            files: RefCell::default(),
        }
    }

    /// The hidden stretches that overlap `span`, in order.
    pub fn overlapping(&self, span: Span) -> Vec<Range<usize>> {
        let mut files = self.files.borrow_mut();
        let hidden = files
            .entry(span.file)
            .or_insert_with(|| self.in_file(span.file));
        hidden.overlapping(span).to_vec()
    }

    fn in_file(&self, id: FileId) -> SpanSet {
        let by_file = || {
            self.secrets
                .places()
                .map(|span| (span.file, span))
                .into_group_map()
        };
        let written = self.written.get_or_init(|| by_file().into_iter().collect());
        let file = self.sources.file(id);
        let others = marked_literals(file.text())
            .into_iter()
            .chain(self.copies_in_comments(file));
        let written = written.get(&id).into_iter().flatten().copied();
        written
            .chain(others.map(|range| Span::new(id, range)))
            .collect()
    }

    /// A comment is not evaluated, so only its text can show that it holds a secret.
    fn copies_in_comments(&self, file: &SourceFile) -> Vec<Range<usize>> {
        let Some(telltales) = self
            .telltales
            .get_or_init(|| finder(telltales(self.secrets)))
        else {
            return Vec::new();
        };
        let in_comment = |range: Range<usize>| {
            let input = aho_corasick::Input::new(file.text()).range(range);
            telltales.find_iter(input).map(|found| found.range())
        };
        comments(file)
            .into_iter()
            .flat_map(|comment| in_comment(comment.text))
            .collect()
    }
}

/// The sensitive values that can be known by their text. Withholding a common word wherever it
/// stands would garble the report, and give the word away.
pub fn telltales(secrets: &Secrets) -> impl Iterator<Item = &str> {
    let is_word =
        |text: &str| text.len() <= MAX_WORD_BYTES && text.chars().skip(1).all(char::is_lowercase);
    let texts = secrets.texts.iter().map(String::as_str);
    texts.filter(move |text| text.len() >= MIN_TELLTALE_BYTES && !is_word(text))
}

/// `None` if there is nothing to find.
pub fn finder<'t>(texts: impl Iterator<Item = &'t str>) -> Option<AhoCorasick> {
    let mut texts = texts.peekable();
    texts.peek()?;
    let mut builder = AhoCorasick::builder();
    builder
        .match_kind(MatchKind::LeftmostLongest)
        .build(texts)
        .ok()
}

/// What `sensitive()` is given, if that holds a string. Nothing may have evaluated the call.
fn marked_literals(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    if !text.contains(SENSITIVE_CALL) {
        return found;
    }
    let mut open = Vec::new();
    for (at, token) in Lexer::new(text, 0..text.len()) {
        match token {
            Token::Open => open.push(at + 1),
            Token::Close => {
                let inside = open.pop().unwrap_or(at)..at;
                let callee = text
                    .get(..inside.start)
                    .and_then(|it| it.strip_suffix(SENSITIVE_CALL));
                let is_marked = callee.is_some_and(|before| !before.ends_with(char::is_alphabetic));
                if is_marked
                    && text
                        .get(inside.clone())
                        .is_some_and(|it| it.contains(['"', '<']))
                {
                    found.push(inside);
                }
            }
            _ => {}
        }
    }
    found
}
