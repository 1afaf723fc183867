//! What a check is, what it is shown, and what it reports.

pub mod access;
mod blockage;
mod cause;
mod claim;
mod defaults;
mod deployment;
mod finding;
mod fix;
mod language;
mod network;
mod plan;
pub mod policy;
mod registry;
mod remedy;
pub mod rules;
mod schema;
pub mod written;

use std::borrow::Cow;
use std::sync::LazyLock;

use smol_str::SmolStr;

pub use cause::{Cause, Element};
pub use claim::{Certainty, Claim, Kind, Level};
pub use defaults::RootDefault;
pub use finding::{Finding, Label, Lapse};
pub use fix::{Edit, Fix};
pub use registry::{DuplicateId, Registry};
pub use remedy::Remedy;
pub use schema::{demand, quoted_start};

pub use crate::aws::deploy::Deployer;
use crate::eval::Configuration;
use crate::language::Verdict;
use crate::provider::Schemas;

type Run = dyn Fn(&Deployment, &mut Vec<Finding>) + Send + Sync;

/// Made when first needed: most of the built-in rules never are.
pub type Lazy<T> = LazyLock<T, Box<dyn FnOnce() -> T + Send>>;

fn lazy<T>(make: impl FnOnce() -> T + Send + 'static) -> Lazy<T> {
    LazyLock::new(Box::new(make))
}

pub struct Check {
    pub id: SmolStr,
    /// Markdown: a heading with the id, a one-sentence summary, what breaks, and how to fix it.
    pub page: Lazy<Cow<'static, str>>,
    pub author: Author,
    pub is_on_by_default: bool,
    pub run: Box<Run>,
    /// The most that any of its findings claims, for the lists of checks.
    pub certainty: Certainty,
    /// A house rule's own level, which stands in for that of its findings' claims.
    pub declared_level: Option<Level>,
    pub evidence: Evidence,
    pub repeats: Repeats,
    /// Whether the user has said enough of the deployer for the check to report anything.
    pub can_run: fn(&Deployer) -> bool,
    /// Only for checks about what is left open.
    pub severity: Option<Severity>,
    /// The ids of other scanners' checks whose suppression comments also silence this one.
    pub equivalents: Vec<SmolStr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Author {
    BuiltInCode,
    /// One of the hundreds of rules in `checks/`.
    BuiltInRule,
    User,
}

/// How much of a configuration a check must see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    /// What is written is wrong whatever else exists, so a module is also checked without its callers.
    Written,
    /// Something is missing, which only a whole root can show.
    WholeRoot,
}

/// What it means when a check says the same thing at several places, and so which of them are folded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repeats {
    /// Each is a decision of its own, unless they are refused.
    Unrelated,
    /// A statement or a rule was pasted, if they are in one root or over the same text.
    Pasted,
    /// A service is misunderstood, and one decision mends them all, in any root.
    OneMisuse,
    /// As `OneMisuse`, and all that it finds in one folder comes of copying files there.
    OneForFolder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Low,
    Medium,
    High,
    Critical,
}

impl Check {
    pub fn new(
        id: &str,
        page: impl Into<Cow<'static, str>>,
        run: impl Fn(&Deployment, &mut Vec<Finding>) + Send + Sync + 'static,
    ) -> Check {
        let page = page.into();
        Check {
            id: id.into(),
            page: lazy(|| page),
            author: Author::BuiltInCode,
            is_on_by_default: true,
            run: Box::new(run),
            certainty: Certainty::Proven,
            declared_level: None,
            evidence: Evidence::Written,
            repeats: Repeats::Unrelated,
            can_run: |_| true,
            severity: None,
            equivalents: Vec::new(),
        }
    }

    pub fn never_proven(self) -> Check {
        Check {
            certainty: Certainty::Assumed,
            ..self
        }
    }

    pub fn needs_whole_root(self) -> Check {
        Check {
            evidence: Evidence::WholeRoot,
            ..self
        }
    }

    pub fn repeats(self, repeats: Repeats) -> Check {
        Check { repeats, ..self }
    }

    pub fn only_if(self, can_run: fn(&Deployer) -> bool) -> Check {
        Check { can_run, ..self }
    }

    pub fn security(self, severity: Severity) -> Check {
        Check {
            severity: Some(severity),
            ..self
        }
    }

    pub fn same_as(self, ids: &[&str]) -> Check {
        let equivalents = ids.iter().map(SmolStr::new).collect();
        Check {
            equivalents,
            ..self
        }
    }

    /// The level of one of its findings, unless the user sets another.
    pub fn level_of(&self, claim: Claim) -> Level {
        self.declared_level.unwrap_or(claim.level())
    }

    pub fn highest_level(&self) -> Level {
        self.level_of(Kind::Invalid.with(self.certainty))
    }

    /// The page's paragraphs after its heading, each on one line.
    pub fn paragraphs(&self) -> impl Iterator<Item = String> {
        let blocks = self
            .page
            .split("\n\n")
            .skip(1)
            .take_while(|block| !block.starts_with(['#', '`']) || block.ends_with('.'));
        blocks.map(|block| block.split_whitespace().collect::<Vec<_>>().join(" "))
    }

    pub fn summary(&self) -> String {
        self.paragraphs().next().unwrap_or_default()
    }
}

/// What a check is run on: a configuration, and whoever applies it.
pub struct Deployment<'c, 'd> {
    pub config: &'c Configuration<'c>,
    pub deployer: &'d Deployer,
    /// What Terraform refuses in its modules, whatever their inputs.
    pub verdicts: &'d [Verdict],
    pub schemas: &'d Schemas,
}
