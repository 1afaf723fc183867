//! A finding: what will happen, where to edit, where the value came from, and how to fix it.

use serde::{Deserialize, Serialize};

use super::Fix;
use crate::eval::Resource;
use crate::source::Span;
use crate::value::{Origin, StepKind, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// Advice.
    Note,
    /// Holds unless something outside the scan supplies what is missing, or under a stated assumption.
    Warning,
    /// Proven from the source and the inputs given.
    Error,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Level::Note => "note",
            Level::Warning => "warning",
            Level::Error => "error",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Label {
    pub span: Span,
    pub text: String,
}

/// Findings of one check with the same place, and the same start of their trace, are one fault: the
/// scan merges them and lists the instances. So report every instance, and keep addresses out of the message.
#[derive(Clone, Debug)]
pub struct Finding {
    pub level: Level,
    /// What will happen, then why. One line that starts in lower case.
    pub message: String,
    /// The place to edit. Keep it tight: a pull request shows an alert only if all its lines changed.
    pub primary: Label,
    pub related: Vec<Label>,
    /// From where the value at fault is written towards where it is used.
    pub trace: Vec<Label>,
    pub help: Option<String>,
    pub fix: Option<Fix>,
    /// The address of the instance.
    pub instance: String,
    /// The header of the instance's block.
    pub block: Span,
    /// The headers of the module calls that lead to the instance, innermost first.
    pub callers: Vec<Span>,
    /// The arguments by which the value at fault was passed to modules, outermost first.
    pub arguments: Vec<Span>,
}

impl Finding {
    pub fn new(
        level: Level,
        resource: Resource,
        span: Span,
        message: impl Into<String>,
    ) -> Finding {
        Finding {
            instance: resource.address().to_owned(),
            block: resource.span(),
            callers: resource.callers().map(|call| call.header).collect(),
            ..Finding::outside_resources(level, "", span, message)
        }
    }

    /// For what belongs to no resource, such as the backend.
    pub fn outside_resources(
        level: Level,
        instance: &str,
        span: Span,
        message: impl Into<String>,
    ) -> Finding {
        Finding {
            level,
            message: message.into(),
            primary: Label {
                span,
                text: String::new(),
            },
            related: Vec::new(),
            trace: Vec::new(),
            help: None,
            fix: None,
            instance: instance.to_owned(),
            block: span,
            callers: Vec::new(),
            arguments: Vec::new(),
        }
    }

    pub fn error(resource: Resource, span: Span, message: impl Into<String>) -> Finding {
        Finding::new(Level::Error, resource, span, message)
    }

    pub fn warning(resource: Resource, span: Span, message: impl Into<String>) -> Finding {
        Finding::new(Level::Warning, resource, span, message)
    }

    /// A few words under the primary place.
    pub fn label(mut self, text: impl Into<String>) -> Finding {
        self.primary.text = text.into();
        self
    }

    /// Another place that is part of the proof.
    pub fn related(mut self, span: Span, text: impl Into<String>) -> Finding {
        self.related.push(Label {
            span,
            text: text.into(),
        });
        self
    }

    /// Adds where a value is written, labelled with `text`, and each step that it took from there.
    pub fn trace(mut self, origin: &Origin, text: impl Into<String>) -> Finding {
        self.trace.push(Label {
            span: origin.span(),
            text: text.into(),
        });
        for step in origin.steps() {
            self.trace.push(Label {
                span: step.span,
                text: step.describe(),
            });
            if step.kind == StepKind::Argument {
                self.arguments.push(step.span);
            }
        }
        self
    }

    /// Traces a value that came from somewhere else. One that is written in place needs no trace.
    pub fn trace_value(self, value: &Value) -> Finding {
        if value.origin().steps().is_empty() && self.primary.span.contains(value.span()) {
            return self;
        }
        self.trace(value.origin(), "the value is written here")
    }

    pub fn help(mut self, text: impl Into<String>) -> Finding {
        self.help = Some(text.into());
        self
    }

    /// A fix that is certain, for `--fix`.
    pub fn fix(mut self, fix: impl Into<Option<Fix>>) -> Finding {
        self.fix = fix.into();
        self
    }
}
