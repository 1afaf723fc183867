//! Turns spans into places and users' text into text that is safe to show. Every format goes through it.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::eval::Secrets;
use crate::files::{Disk, FileSystem};
use crate::source::{Position, Provenance, Sources, Span, relative};

pub const WITHHELD: &str = "(sensitive)";
const MAX_MESSAGE_CHARS: usize = 4000;
/// Shorter secrets are withheld by where they are written and by their mark. Searching messages for
/// them would hit ordinary words, and so give them away.
const MIN_SEARCHED_SECRET: usize = 6;

pub struct View<'a> {
    pub sources: &'a Sources,
    pub secrets: &'a Secrets,
    working_dir: PathBuf,
}

impl<'a> View<'a> {
    pub fn new(sources: &'a Sources, secrets: &'a Secrets) -> View<'a> {
        let working_dir = Disk.canonicalize(Path::new(".")).unwrap_or_default();
        View {
            sources,
            secrets,
            working_dir,
        }
    }

    /// As seen from the working directory, with forward slashes.
    pub fn path(&self, path: &Path) -> String {
        let shared = path
            .components()
            .zip(self.working_dir.components())
            .take_while(|(a, b)| a == b)
            .count();
        // Sharing only the file system's root, the absolute path is the clearer one.
        if shared <= 1 && self.working_dir.parent().is_some() {
            return path.to_string_lossy().into_owned();
        }
        relative(path, &self.working_dir)
    }

    pub fn file_name(&self, span: Span) -> String {
        self.path(self.sources.file(span.file).path())
    }

    pub fn region(&self, span: Span) -> (Position, Position) {
        let file = self.sources.file(span.file);
        (
            file.position(span.start as usize),
            file.position(span.end as usize),
        )
    }

    /// `path:line:column`, safe for a terminal.
    pub fn place(&self, span: Span) -> String {
        let Position { line, column } = self.region(span).0;
        format!("{}:{line}:{column}", plain(&self.file_name(span)))
    }

    /// As GitHub names a file: from the top of the repository, wherever tfscan was run.
    pub(super) fn file_name_from(&self, repository: &Path, span: Span) -> String {
        match self.sources.file(span.file).path().strip_prefix(repository) {
            Ok(inside) => inside.iter().map(|name| name.to_string_lossy()).join("/"),
            Err(_) => self.file_name(span),
        }
    }

    /// `path:line`, with the path from the top of the repository.
    pub(super) fn place_from(&self, repository: &Path, span: Span) -> String {
        let line = self.region(span).0.line;
        format!("{}:{line}", plain(&self.file_name_from(repository, span)))
    }

    pub fn is_own(&self, span: Span) -> bool {
        self.sources.file(span.file).provenance() == Provenance::Own
    }

    /// One line, without secrets or control characters, and of bounded length.
    pub fn line(&self, text: &str) -> String {
        plain(&self.withheld(text))
    }

    /// As [`View::line`], for text whose line breaks are its layout.
    pub fn lines(&self, text: &str) -> String {
        self.withheld(text).split('\n').map(plain).join("\n")
    }

    pub(super) fn searched_secrets(&self) -> impl Iterator<Item = &str> {
        self.secrets
            .texts
            .iter()
            .map(String::as_str)
            .filter(|secret| secret.len() >= MIN_SEARCHED_SECRET)
    }

    pub(super) fn withheld(&self, text: &str) -> String {
        let present = self
            .searched_secrets()
            .filter(|secret| text.contains(secret));
        let longest_first = present.sorted_by_key(|secret| std::cmp::Reverse(secret.len()));
        let mut text = longest_first.fold(text.to_owned(), |text, secret| {
            text.replace(secret, WITHHELD)
        });
        if let Some((end, _)) = text.char_indices().nth(MAX_MESSAGE_CHARS) {
            text.replace_range(end.., "…");
        }
        text
    }
}

/// Escapes what a terminal would act on, and what reorders or breaks a line.
pub fn plain(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control()
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{200e}' | '\u{200f}' | '\u{61c}')
        {
            out.extend(c.escape_default());
        } else {
            out.push(c);
        }
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_loses_its_secrets_and_its_control_characters() {
        let (sources, mut secrets) = (Sources::default(), Secrets::default());
        secrets.texts.insert("hunter2!".into());
        let view = View::new(&sources, &secrets);
        assert_eq!(
            view.line("a hunter2!\u{1b}[2J\nb\u{202e}"),
            r"a (sensitive)\u{1b}[2J\nb\u{202e}"
        );
        assert_eq!(view.lines("a\nb\r"), "a\nb\\r");
    }
}
