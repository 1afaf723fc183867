//! What one directory declares, with its override files applied.

use std::path::PathBuf;
use std::sync::OnceLock;

use indexmap::{Equivalent, IndexMap};
use rustc_hash::FxBuildHasher;
use smol_str::SmolStr;

use super::derived::Derived;
use super::requirements::Requirements;
use super::{Operation, Unit};
use crate::source::{FileId, Span};
use crate::syntax::{Attribute, Block, Outline};

/// In the order of its keys, once the module is put together.
pub type Sorted<K, V> = IndexMap<K, V, FxBuildHasher>;

#[derive(Debug)]
pub struct Module {
    /// Absolute, with links resolved.
    pub dir: PathBuf,
    pub dialect: Dialect,
    /// What proves its dialect. Most of 0.11 is also today's language, so there may be nothing.
    pub dialect_proof: Option<DialectProof>,
    /// It has references, and quotes each as 0.11 needed.
    pub quotes_its_references: bool,
    /// The files that were parsed, wholly or in part.
    pub files: Vec<FileId>,
    /// False if a file or a block could not be read, so that anything may be declared beside what is here.
    pub complete: bool,
    /// As `complete`, but true too where all that was left out is in `repeats` or `other_blocks`.
    pub is_parsed: bool,
    /// Those of `files` that are override files.
    pub overrides: Vec<FileId>,
    /// The text that was left out because of syntax errors.
    pub skipped: Vec<Span>,
    pub variables: Sorted<SmolStr, Block>,
    pub locals: Sorted<SmolStr, Attribute>,
    pub outputs: Sorted<SmolStr, Block>,
    pub calls: Sorted<SmolStr, Block>,
    /// By file name, then in the order written.
    pub resources: Vec<Declaration>,
    /// Indexes into `resources`, by mode, type and name.
    pub resource_index: Sorted<(Mode, SmolStr, SmolStr), usize>,
    pub operations: Vec<(Operation, Declaration)>,
    pub providers: Vec<Block>,
    pub requirements: Requirements,
    /// The `backend` block inside `terraform`.
    pub backend: Option<Block>,
    /// The top-level blocks that have no place above, such as `moved` or a misspelt one.
    pub other_blocks: Vec<Block>,
    /// Arguments outside any block.
    pub top_level_arguments: Vec<Attribute>,
    pub repeats: Vec<Repeat>,
    /// For a root that Terragrunt puts together. `dir` is then the unit's folder.
    pub unit: Option<Box<Unit>>,
    pub(super) derived: Derived,
}

impl Module {
    pub fn resource(&self, mode: Mode, type_name: &str, name: &str) -> Option<&Declaration> {
        let key = Address(mode, type_name, name);
        self.resources.get(*self.resource_index.get(&key)?)
    }

    /// Whether its directory holds any Terraform, readable or not.
    pub fn has_files(&self) -> bool {
        !self.files.is_empty() || !self.complete
    }

    pub fn other_blocks_of<'m>(&'m self, kind: &'m str) -> impl Iterator<Item = &'m Block> {
        self.other_blocks
            .iter()
            .filter(move |block| block.kind == kind)
    }
}

/// Finds a key of `resource_index` without a copy of the names.
#[derive(Hash)]
struct Address<'a>(Mode, &'a str, &'a str);

impl Equivalent<(Mode, SmolStr, SmolStr)> for Address<'_> {
    fn equivalent(&self, (mode, type_name, name): &(Mode, SmolStr, SmolStr)) -> bool {
        self.0 == *mode && self.1 == type_name && self.2 == name
    }
}

/// A name that is declared or set a second time.
#[derive(Debug)]
pub enum Repeat {
    Block { block: Block, earlier: Span },
    Local { local: Attribute, earlier: Span },
    Argument { again: Span, earlier: Span },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dialect {
    Current,
    /// Terraform 0.11, in which some of the same text means something else.
    Legacy,
}

#[derive(Debug)]
pub enum DialectProof {
    /// Terraform 0.11 could not read it, or is ruled out by `required_version`.
    NeedsCurrent,
    /// The first thing that later versions refuse, and their reason.
    OnlyLegacy(Span, String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Mode {
    Managed,
    Data,
    Ephemeral,
}

impl Mode {
    /// What an address starts with.
    pub fn prefix(self) -> &'static str {
        match self {
            Mode::Managed => "",
            Mode::Data => "data.",
            Mode::Ephemeral => "ephemeral.",
        }
    }
}

/// A `resource`, `data` or `ephemeral` block.
#[derive(Debug)]
pub struct Declaration {
    pub mode: Mode,
    pub type_name: SmolStr,
    pub name: SmolStr,
    pub block: Block,
    pub(super) outline: OnceLock<Outline>,
}

impl Declaration {
    pub fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::of(&self.block.body))
    }
}
