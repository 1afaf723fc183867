//! Normalizes quoted strings, heredocs and template files.

use std::ops::Range;

use super::{Normalizer, continues_name};
use crate::source::Problem;
use crate::syntax::excerpt::Strings;
use crate::syntax::{INVALID_BYTE, NOT_UTF8};

const FILLER: u8 = b'.';
const DIRECTIVES: [&[u8]; 5] = [b"if", b"else", b"endif", b"for", b"endfor"];

pub struct Escape {
    pub character: char,
    pub length: usize,
    only_legacy: bool,
}

/// Decodes the backslash escape with which `text` starts.
pub fn decode_escape(text: &str) -> Option<Escape> {
    let code = |digits: Range<usize>, radix: u32| {
        let length = digits.end;
        let digits = text.get(digits).filter(|digits| !digits.starts_with('+'))?;
        let character = char::from_u32(u32::from_str_radix(digits, radix).ok()?)?;
        Some((character, length))
    };
    let letter = *text.as_bytes().get(1)?;
    let (character, length) = match letter {
        b'n' => ('\n', 2),
        b'r' => ('\r', 2),
        b't' => ('\t', 2),
        b'"' => ('"', 2),
        b'\\' => ('\\', 2),
        b'u' => code(2..6, 16)?,
        b'U' => code(2..10, 16)?,
        b'a' => ('\x07', 2),
        b'b' => ('\x08', 2),
        b'f' => ('\x0c', 2),
        b'v' => ('\x0b', 2),
        b'x' => code(2..4, 16)?,
        b'0'..=b'3' => code(1..4, 8)?,
        _ => return None,
    };
    Some(Escape {
        character,
        length,
        only_legacy: !b"nrt\"\\uU".contains(&letter),
    })
}

impl Normalizer<'_> {
    /// Normalizes a template that is all of the text.
    pub fn whole_template(&mut self) -> Result<(), Problem> {
        self.at = 0;
        while self.peek().is_some() {
            self.template_piece()?;
        }
        Ok(())
    }

    pub fn quoted(&mut self) -> Result<(), Problem> {
        self.quoted_until(b"\"")
    }

    /// `"${f(\"a\")}"`, as early versions wrote it.
    pub(super) fn quoted_with_backslashes(&mut self) -> Result<(), Problem> {
        self.legacy_syntax(self.at, "quotes inside `${...}` take no backslash");
        self.replace(1, b' ');
        self.quoted_until(b"\\\"")
    }

    fn quoted_until(&mut self, closer: &[u8]) -> Result<(), Problem> {
        let start = self.at;
        let mut is_plain = true;
        self.at += 1;
        while !self.rest().starts_with(closer) {
            match self.peek() {
                None | Some(b'\n') => {
                    let message = "this string is not closed on its line";
                    return Err(self.source.problem(start, message));
                }
                Some(b'\\') => self.escape()?,
                Some(_) => is_plain &= self.template_piece()?,
            }
        }
        let end = self.at + 1;
        self.replace(closer.len(), b' ');
        self.enclose(start..end, is_plain);
        Ok(())
    }

    fn escape(&mut self) -> Result<(), Problem> {
        const MESSAGE: &str = "unknown escape; a backslash itself is written `\\\\`";
        let rest = self.source.slice(self.at..self.source.text.len());
        let escape = decode_escape(rest).ok_or_else(|| self.problem(MESSAGE))?;
        if escape.only_legacy {
            self.legacy_syntax(self.at, MESSAGE);
        }
        self.count()?;
        self.replace(escape.length, FILLER);
        Ok(())
    }

    pub(super) fn heredoc(&mut self) -> Result<(), Problem> {
        let start = self.at;
        let marker = self.heredoc_marker()?;
        self.fill(start..self.at, FILLER);
        let mut is_plain = true;
        loop {
            let length = memchr::memchr(b'\n', self.rest()).unwrap_or(self.rest().len());
            let line = self.source.slice(self.at..self.at + length).trim_end();
            if line.trim_start() == self.source.slice(marker.clone()) {
                self.replace(line.len(), FILLER);
                self.enclose(start..self.at, is_plain);
                return Ok(());
            }
            while self.peek() != Some(b'\n') {
                if self.peek().is_none() {
                    let message = "this heredoc's closing word never stands on a line of its own";
                    return Err(self.source.problem(start, message));
                }
                is_plain &= self.template_piece()?;
            }
            self.count()?;
            self.replace(1, FILLER);
        }
    }

    /// Steps over a heredoc's first line.
    fn heredoc_marker(&mut self) -> Result<Range<usize>, Problem> {
        self.at += if self.ahead(2) == Some(b'-') { 3 } else { 2 };
        let marker = self.take_while(continues_name);
        self.take_while(|byte| byte == b'\r');
        if marker.is_empty() || self.peek() != Some(b'\n') {
            return Err(self.problem("a heredoc starts with `<<`, one word and a new line"));
        }
        self.at += 1;
        Ok(marker)
    }

    /// Plain text becomes one long name if it can, since the crate reads those fastest.
    fn enclose(&mut self, range: Range<usize>, is_plain: bool) {
        let neighbours = [range.start.wrapping_sub(1), range.end];
        let would_join = neighbours
            .iter()
            .filter_map(|&offset| self.normalized.get(offset))
            .any(|&byte| continues_name(byte) || matches!(byte, b'.' | b'(' | b':'));
        if is_plain && !would_join {
            self.fill(range, b'_');
        } else {
            self.put(range.start, b'"');
            self.put(range.end - 1, b'"');
        }
    }

    /// Steps over some literal text, or over one `${...}` or `%{...}`. True if it was text.
    fn template_piece(&mut self) -> Result<bool, Problem> {
        self.count()?;
        let strings = self.source.strings;
        let length = match self.rest() {
            [b'$', b'{', ..] if strings == Strings::Verbatim => self.verbatim_sequence(),
            [INVALID_BYTE, ..] => return Err(self.problem(NOT_UTF8)),
            [b'$', b'$', ..] if strings == Strings::Legacy => 2,
            [b'%', ..] if strings != Strings::Current => 1,
            [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => 3,
            [b'$', b'{', ..] => return self.sequence().map(|()| false),
            [b'%', b'{', inside @ ..] if starts_directive(inside) => {
                self.hints.current_syntax = true;
                return self.sequence().map(|()| false);
            }
            [b'%', b'{', ..] => {
                self.legacy_syntax(self.at, "unknown directive; plain `%{` is written `%%{`");
                2
            }
            rest => {
                let is_plain = |&&byte: &&u8| {
                    !matches!(byte, b'$' | b'%' | b'"' | b'\\' | b'\n' | INVALID_BYTE)
                };
                1 + rest.iter().skip(1).take_while(is_plain).count()
            }
        };
        self.replace(length, FILLER);
        Ok(true)
    }

    /// The length of a `${...}` that is only text. Quotes inside it do not end the string.
    fn verbatim_sequence(&self) -> usize {
        let end = self
            .rest()
            .iter()
            .skip(2)
            .position(|byte| matches!(byte, b'}' | b'$' | b'\n'));
        match end {
            Some(length) if self.ahead(2 + length) == Some(b'}') => length + "${}".len(),
            _ => 2,
        }
    }

    fn sequence(&mut self) -> Result<(), Problem> {
        self.at += 1;
        let outer = std::mem::replace(&mut self.interpolating, true);
        let result = self.group(b'}');
        self.interpolating = outer;
        result
    }
}

fn starts_directive(inside: &[u8]) -> bool {
    let text = inside
        .strip_prefix(b"~")
        .unwrap_or(inside)
        .trim_ascii_start();
    let starts_comment = matches!(text, [b'#', ..] | [b'/', b'/' | b'*', ..]);
    let first_word = text.split(|&byte| !continues_name(byte)).next();
    starts_comment || first_word.is_some_and(|word| DIRECTIVES.contains(&word))
}
