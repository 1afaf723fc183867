//! Tells comments and brackets from the text of strings and heredocs, in text that need not parse.

use std::ops::Range;

use super::limits::MAX_SYNTAX_ERRORS;
use super::normalize::continues_name;

pub enum Token {
    /// Without its `#`, `//`, `/*` and `*/`.
    Comment(Range<usize>),
    /// Starts a bracket, a string, an interpolation or a heredoc.
    Open,
    /// Ends the last of those that is still open.
    Close,
    /// A `}` where nothing is open.
    UnmatchedBrace,
    Code,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Inside {
    Braces,
    Brackets,
    String,
    /// With the length of the line that ends it.
    Heredoc(usize),
}

/// Gives each token with its offset.
pub struct Lexer<'t> {
    bytes: &'t [u8],
    at: usize,
    open: Vec<Inside>,
    recovers: bool,
    unclosed_heredocs: usize,
}

impl<'t> Lexer<'t> {
    pub fn new(text: &'t str, range: Range<usize>) -> Lexer<'t> {
        Lexer {
            bytes: text.as_bytes().get(..range.end).unwrap_or_default(),
            at: range.start,
            open: Vec::new(),
            recovers: false,
            unclosed_heredocs: 0,
        }
    }

    /// Ends an unclosed string with its line, and an unclosed bracket or heredoc with the braces
    /// around it.
    pub(super) fn recovering(mut self) -> Lexer<'t> {
        self.recovers = true;
        self
    }

    fn rest(&self) -> &'t [u8] {
        self.bytes.get(self.at..).unwrap_or_default()
    }

    fn in_code(&mut self) -> Option<Token> {
        let innermost = self.open.last().copied();
        let in_brackets = innermost == Some(Inside::Brackets);
        match self.rest() {
            [b'#', ..] => self.comment(1, b"\n"),
            [b'/', b'/', ..] => self.comment(2, b"\n"),
            [b'/', b'*', ..] => self.comment(2, b"*/"),
            [b' ' | b'\t' | b'\r' | b'\n', ..] => self.skip(1),
            // 0.11 escaped the quotes inside an interpolation.
            [b'\\', b'"', ..] => self.skip(2),
            [b'<', b'<', ..] => self.heredoc(),
            [b'"', ..] => self.enter(1, Inside::String),
            [b'{', ..] => self.enter(1, Inside::Braces),
            [b'[' | b'(', ..] => self.enter(1, Inside::Brackets),
            [b'}', ..] if innermost.is_none() => self.take(1, Token::UnmatchedBrace),
            [b'}', ..] if in_brackets && self.recovers => self.leave(0),
            [b'}', ..] => self.leave(1),
            [b']' | b')', ..] if in_brackets => self.leave(1),
            rest => {
                let name = rest.iter().take_while(|&&byte| continues_name(byte));
                self.take(name.count().max(1), Token::Code)
            }
        }
    }

    fn in_string(&mut self) -> Option<Token> {
        match self.rest() {
            [b'\n', ..] | [b'\\', b'\n', ..] if self.recovers => self.leave(1),
            [b'\\', ..] => self.skip(2),
            [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => self.skip(3),
            [b'$' | b'%', b'{', ..] => self.enter(2, Inside::Braces),
            [b'"', ..] => self.leave(1),
            _ => self.skip(1),
        }
    }

    fn skip(&mut self, length: usize) -> Option<Token> {
        self.at += length;
        None
    }

    fn take(&mut self, length: usize, token: Token) -> Option<Token> {
        self.at += length;
        Some(token)
    }

    fn enter(&mut self, length: usize, inside: Inside) -> Option<Token> {
        self.open.push(inside);
        self.take(length, Token::Open)
    }

    fn leave(&mut self, length: usize) -> Option<Token> {
        self.open.pop();
        self.take(length, Token::Close)
    }

    fn comment(&mut self, opener: usize, closer: &[u8]) -> Option<Token> {
        self.at += opener;
        let length = memchr::memmem::find(self.rest(), closer).unwrap_or(self.rest().len());
        let text = self.at..self.at + length;
        self.take(length + closer.len(), Token::Comment(text))
    }

    fn heredoc(&mut self) -> Option<Token> {
        let mut lines = lines(self.rest());
        let (_, opening) = lines.next().unwrap_or_default();
        let marker = opening.strip_prefix(b"<<-").or(opening.strip_prefix(b"<<"));
        let marker = marker.unwrap_or_default().trim_ascii();
        if let Some((offset, line)) = lines.find(|(_, line)| line.trim_ascii() == marker) {
            return self.enter(offset, Inside::Heredoc(line.len()));
        }
        // Each has cost a search of all that follows.
        self.unclosed_heredocs += 1;
        let goes_on = self.recovers && self.unclosed_heredocs <= MAX_SYNTAX_ERRORS;
        let end = goes_on.then(|| closing_line(self.rest())).flatten();
        self.enter(end.unwrap_or(self.rest().len()), Inside::Heredoc(0))
    }
}

impl Iterator for Lexer<'_> {
    type Item = (usize, Token);

    fn next(&mut self) -> Option<(usize, Token)> {
        while self.at < self.bytes.len() {
            let start = self.at;
            let token = match self.open.last() {
                Some(Inside::String) => self.in_string(),
                Some(&Inside::Heredoc(length)) => self.leave(length),
                _ => self.in_code(),
            };
            if let Some(token) = token {
                return Some((start, token));
            }
        }
        None
    }
}

/// Each line with its offset.
fn lines(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let lines = text.split_inclusive(|&byte| byte == b'\n');
    lines.scan(0, |next, line| {
        let offset = *next;
        *next += line.len();
        Some((offset, line))
    })
}

/// The first line that starts with a `}` which nothing in `text` opens. Counting braces keeps
/// Terraform that a heredoc holds inside it.
fn closing_line(text: &[u8]) -> Option<usize> {
    let mut depth = 0_usize;
    for (offset, line) in lines(text) {
        if depth == 0 && line.trim_ascii_start().starts_with(b"}") {
            return Some(offset);
        }
        let count = |brace| memchr::memchr_iter(brace, line).count();
        depth = (depth + count(b'{')).saturating_sub(count(b'}'));
    }
    None
}
