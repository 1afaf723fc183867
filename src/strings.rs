//! Short strings, put together without the cost of formatting.

use std::borrow::Cow;
use std::cell::Cell;

use smol_str::SmolStr;
use unicode_normalization::{UnicodeNormalization, is_nfc};

/// The buffer keeps no more room than this between uses.
const MAX_KEPT_BYTES: usize = 4 << 10;

pub fn joined(parts: &[&str]) -> SmolStr {
    collected(parts.iter().copied())
}

/// A `SmolStr` copies what it is given, so the parts meet in a buffer that is used again.
pub fn collected<'a>(parts: impl Iterator<Item = &'a str>) -> SmolStr {
    thread_local! {
        static BUFFER: Cell<String> = const { Cell::new(String::new()) };
    }
    let mut buffer = BUFFER.take();
    buffer.clear();
    buffer.extend(parts);
    let text = SmolStr::new(&buffer);
    if buffer.capacity() <= MAX_KEPT_BYTES {
        BUFFER.set(buffer);
    }
    text
}

/// In Unicode's composed form, in which Terraform keeps every string. Borrowed if it is in that form already.
pub fn composed(text: &str) -> Cow<'_, str> {
    match text.is_ascii() || is_nfc(text) {
        true => Cow::Borrowed(text),
        false => Cow::Owned(text.nfc().collect()),
    }
}

/// As `str::split_once` for an ASCII character, whose search is slow to start for a short text.
pub fn split_at_byte(text: &str, separator: u8) -> Option<(&str, &str)> {
    let at = text.bytes().position(|byte| byte == separator)?;
    Some((text.get(..at)?, text.get(at + 1..)?))
}
