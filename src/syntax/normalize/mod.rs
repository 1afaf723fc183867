//! Rewrites expressions, in one pass and at the same length, into a form that hcl-rs accepts.
//!
//! The crate refuses some valid Terraform, and takes quadratic time over an object's keys. So:
//!
//! - comments and line ends become spaces;
//! - an object becomes a tuple of its keys and values: `{a = 1}` is `[_ , 1]`;
//! - a heredoc becomes a quoted string, and the literal text of every template becomes filler;
//! - names and numbers that only 0.11 accepts become ones that later versions do.
//!
//! Nothing moves, so the crate's spans hold for the original, which says what each part really is.

mod expression;
mod text;

use std::ops::Range;

pub use text::decode_escape;

use super::VersionHints;
use super::excerpt::Excerpt;
use super::limits::Budget;
use crate::source::Problem;

pub struct Normalizer<'a> {
    pub source: Excerpt<'a>,
    pub hints: VersionHints,
    pub at: usize,
    normalized: Vec<u8>,
    budget: Budget,
    /// Between `${` and `}`, the only place where 0.11 has expressions.
    interpolating: bool,
}

/// Bytes past ASCII pass here. hcl-rs judges them.
pub fn starts_name(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_' || !byte.is_ascii()
}

pub fn continues_name(byte: u8) -> bool {
    starts_name(byte) || byte.is_ascii_digit() || byte == b'-'
}

impl<'a> Normalizer<'a> {
    pub fn new(source: Excerpt<'a>) -> Normalizer<'a> {
        Normalizer {
            source,
            hints: VersionHints::default(),
            at: source.start(),
            normalized: source.text.as_bytes().to_vec(),
            budget: Budget::default(),
            interpolating: false,
        }
    }

    pub fn normalized(&self, range: Range<usize>) -> &str {
        let bytes = self.normalized.get(range).unwrap_or_default();
        str::from_utf8(bytes).unwrap_or_default()
    }

    pub fn peek(&self) -> Option<u8> {
        self.ahead(0)
    }

    pub fn ahead(&self, distance: usize) -> Option<u8> {
        self.source.text.as_bytes().get(self.at + distance).copied()
    }

    fn rest(&self) -> &'a [u8] {
        let bytes = self.source.text.as_bytes();
        bytes.get(self.at..).unwrap_or_default()
    }

    /// Steps over the bytes that `accept` takes.
    pub fn take_while(&mut self, accept: impl Fn(u8) -> bool) -> Range<usize> {
        let start = self.at;
        self.at += self.rest().iter().take_while(|&&byte| accept(byte)).count();
        start..self.at
    }

    fn fill(&mut self, range: Range<usize>, byte: u8) {
        if let Some(bytes) = self.normalized.get_mut(range) {
            bytes.fill(byte);
        }
    }

    fn put(&mut self, offset: usize, byte: u8) {
        self.fill(offset..offset + 1, byte);
    }

    /// Overwrites the next `length` bytes and steps over them.
    fn replace(&mut self, length: usize, byte: u8) {
        self.fill(self.at..self.at + length, byte);
        self.at += length;
    }

    pub fn problem(&self, message: &str) -> Problem {
        self.source.problem(self.at, message)
    }

    /// Notes syntax that only 0.11 accepts. `error` says what later versions hold against it.
    pub fn legacy_syntax(&mut self, offset: usize, error: &str) {
        if self.hints.legacy_syntax.is_none() {
            self.hints.legacy_syntax = Some(self.source.problem(offset, error));
        }
    }

    /// Counts the token that starts here against the file's limit.
    pub fn count(&mut self) -> Result<(), Problem> {
        self.budget.count(self.source, self.at)
    }

    /// Steps over an opening bracket, and runs `inside` one level deeper.
    pub fn nested<T>(
        &mut self,
        inside: impl FnOnce(&mut Self) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        self.budget.enter(self.source, self.at)?;
        self.at += 1;
        let result = inside(self);
        self.budget.leave();
        result
    }

    /// Skips spaces and comments, up to the end of the line.
    pub fn skip_spaces(&mut self) -> Result<(), Problem> {
        loop {
            self.take_while(|byte| byte == b' ');
            let rest = self.rest();
            let length = match rest {
                [b'\t' | b'\r', ..] => 1,
                [b'#', ..] | [b'/', b'/', ..] => memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
                [b'/', b'*', comment @ ..] => match memchr::memmem::find(comment, b"*/") {
                    Some(length) => length + "/**/".len(),
                    None => return Err(self.problem("this comment is never closed")),
                },
                _ => return Ok(()),
            };
            self.replace(length, b' ');
        }
    }

    /// Skips spaces, comments and line ends. True if a line ended.
    pub fn skip_lines(&mut self) -> Result<bool, Problem> {
        let mut line_ended = false;
        self.skip_spaces()?;
        while self.peek() == Some(b'\n') {
            line_ended = true;
            self.replace(1, b' ');
            self.skip_spaces()?;
        }
        Ok(line_ended)
    }
}
