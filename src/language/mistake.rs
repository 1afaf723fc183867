//! One thing that Terraform refuses, and the block that it is in.

use smol_str::SmolStr;

use super::suggestion::Suggestion;
use super::uses::Reach;
use crate::load::Version;
use crate::source::Span;
use crate::syntax::{Attribute, Block};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Topic {
    Block,
    Cycle,
    Duplicate,
    FunctionCall,
    Import,
    InstanceKey,
    InvalidReference,
    LaterVersion,
    MetaArgument,
    MissingProvider,
    ModuleArgument,
    Move,
    Name,
    Template,
    TypeConstraint,
    UndeclaredReference,
    UnknownAttribute,
    UnknownOutput,
    VersionConstraint,
}

/// What else must be so for Terraform to refuse it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    Always,
    /// The clause cannot be decided from the declarations.
    Unless(&'static str),
    /// The clause holds today, so only a later change brings the mistake out.
    Dormant(&'static str),
    /// The module is applied by itself.
    InRoot,
    /// As `InRoot`, for a module that may only seem to be one.
    InRootUnless(&'static str),
    /// Terraform 0.11 accepts it.
    AfterLegacy,
    /// Versions before 0.15 accept it.
    InCurrentVersions,
    /// The root allows this version or a later one. Earlier ones pass over it.
    Since(Version),
    /// OpenTofu accepts it.
    InTerraform,
    /// The word is in no version that tfscan knows, but a later one may have it.
    InKnownVersions,
}

#[derive(Clone, Debug)]
pub struct Mistake {
    pub topic: Topic,
    /// Where Terraform reports it.
    pub span: Span,
    pub message: String,
    /// Of the top-level block or the local value, in its module.
    pub address: String,
    pub header: Span,
    pub related: Vec<(Span, String)>,
    pub help: Option<String>,
    /// The one replacement that fits.
    pub fix: Option<(Span, String)>,
    pub(super) condition: Condition,
    pub(super) reach: Reach,
    /// The name that the module does not declare, if a further file could put that right.
    pub(super) absent: Option<SmolStr>,
}

impl Mistake {
    /// For one that belongs to no block.
    pub(super) fn in_file(topic: Topic, span: Span, message: impl Into<String>) -> Mistake {
        Mistake {
            topic,
            span,
            message: message.into(),
            address: String::new(),
            header: span,
            related: Vec::new(),
            help: None,
            fix: None,
            condition: Condition::Always,
            reach: Reach::Always,
            absent: None,
        }
    }

    pub(super) fn related(mut self, span: Span, text: impl Into<String>) -> Mistake {
        self.related.push((span, text.into()));
        self
    }

    pub(super) fn help(mut self, text: impl Into<String>) -> Mistake {
        self.help = Some(text.into());
        self
    }

    pub(super) fn only(self, condition: Condition) -> Mistake {
        Mistake { condition, ..self }
    }

    /// For what Terraform meets only when it computes the value.
    pub(super) fn when_evaluated(self, reach: Reach) -> Mistake {
        Mistake { reach, ..self }
    }

    pub(super) fn for_lack_of(mut self, name: &str) -> Mistake {
        self.absent = Some(name.into());
        self
    }

    /// `written` is where the wrong name stands by itself, if it does.
    pub(super) fn suggest(mut self, found: Option<Suggestion>, written: Option<Span>) -> Mistake {
        let Some(Suggestion { name, is_certain }) = found else {
            return self;
        };
        self.help = Some(format!("did you mean `{name}`?"));
        self.fix = written.filter(|_| is_certain).map(|span| (span, name));
        self
    }
}

/// Something at the top of a module.
#[derive(Clone, Copy)]
pub enum Owner<'m> {
    Block(&'m Block),
    Local(&'m Attribute),
    /// An argument outside any block.
    TopLevelArgument(&'m Attribute),
}

impl<'m> Owner<'m> {
    /// The name of the variable that it declares.
    pub fn variable(self) -> Option<&'m SmolStr> {
        match self {
            Owner::Block(block) if block.kind == "variable" => block.labels.first(),
            _ => None,
        }
    }

    pub fn address(self) -> String {
        let block = match self {
            Owner::Local(local) => return format!("local.{}", local.name),
            Owner::TopLevelArgument(argument) => return argument.name.to_string(),
            Owner::Block(block) => block,
        };
        let labels = block.labels.join(".");
        match block.kind.as_str() {
            kind if labels.is_empty() => kind.to_owned(),
            "resource" => labels,
            "variable" => format!("var.{labels}"),
            kind => format!("{kind}.{labels}"),
        }
    }

    pub fn header(self) -> Span {
        match self {
            Owner::Block(block) => block.header,
            Owner::Local(argument) | Owner::TopLevelArgument(argument) => argument.name_span,
        }
    }

    pub fn mistake(self, topic: Topic, span: Span, message: impl Into<String>) -> Mistake {
        Mistake {
            address: self.address(),
            header: self.header(),
            ..Mistake::in_file(topic, span, message)
        }
    }
}
