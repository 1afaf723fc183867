//! Fixes that are certain enough to be applied without asking.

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

    pub fn widening(self) -> Fix {
        Fix {
            widens: true,
            ..self
        }
    }
}
