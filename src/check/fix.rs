//! Fixes that are certain enough to be applied without asking. Only here may a check's work read source text.

use crate::eval::{Configuration, Resource};
use crate::source::Span;
use crate::value::{Origin, StepKind};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub edits: Vec<Edit>,
    /// A policy allows more afterwards, which the user is told.
    pub widens: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub replacement: String,
}

impl Fix {
    /// Replaces source text that only this block uses, such as an argument's name or its expression.
    pub fn replace(span: Span, replacement: impl Into<String>) -> Fix {
        Fix {
            edits: vec![Edit {
                span,
                replacement: replacement.into(),
            }],
            widens: false,
        }
    }

    /// Replaces the text of a literal. `None` if the file does not hold it as it is, or if it came
    /// through a variable, a local or an output, since something else may depend on it.
    pub fn replace_literal(origin: &Origin, replacement: impl Into<String>) -> Option<Fix> {
        let is_shared = origin
            .steps()
            .iter()
            .any(|step| step.kind != StepKind::File);
        let is_safe = origin.is_verbatim() && !origin.is_sensitive() && !is_shared;
        is_safe.then(|| Fix::replace(origin.span(), replacement))
    }

    /// Renames an argument. `None` if `span` holds anything but its bare name, as it does in JSON.
    pub fn rename(config: &Configuration, span: Span, old: &str, new: &str) -> Option<Fix> {
        (config.sources().snippet(span) == old).then(|| Fix::replace(span, new))
    }

    /// Replaces a name within `span`. `None` unless it stands there exactly once, as a whole word.
    pub fn replace_word(config: &Configuration, span: Span, old: &str, new: &str) -> Option<Fix> {
        let text = config.sources().snippet(span);
        let continues = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '-');
        let mut words = text
            .match_indices(old)
            .map(|(start, _)| start..start + old.len());
        let is_whole = |word: &std::ops::Range<usize>| {
            !text[..word.start].ends_with(continues) && !text[word.end..].starts_with(continues)
        };
        let word = words.find(is_whole)?;
        (!words.any(|other| is_whole(&other))).then(|| Fix::replace(span.part(word), new))
    }

    /// Whether what is written at `value` is all that the argument whose name is at `name` is given.
    pub fn is_assigned_directly(config: &Configuration, name: Span, value: Span) -> bool {
        let between = config
            .sources()
            .file(name.file)
            .text()
            .get(name.range().end..value.range().start);
        value.file == name.file
            && between.is_some_and(|text| text.chars().all(|c| " \t=\"${".contains(c)))
    }

    /// Takes another attribute of `source`. `None` unless the whole expression at `span` is one of its attributes.
    pub fn swap_attribute(source: Resource, span: Span, attribute: &str) -> Option<Fix> {
        let written = source.config().sources().snippet(span);
        let (resource, old) = written.rsplit_once('.')?;
        let is_plain = written
            .chars()
            .all(|each| each.is_alphanumeric() || "_-.[]\"".contains(each));
        let is_resource =
            resource.trim_start_matches("data.").split('.').next() == Some(source.type_name());
        (is_plain && is_resource).then(|| {
            Fix::replace(
                span.part(written.len() - old.len()..written.len()),
                attribute,
            )
        })
    }

    pub fn widening(self) -> Fix {
        Fix {
            widens: true,
            ..self
        }
    }
}
