//! What a check is, what it is shown, and what it reports.

mod blockage;
mod claim;
mod deployment;
mod finding;
mod fix;
pub mod policy;

pub use claim::{Certainty, Claim, Kind, Level};
pub use finding::{Finding, Label};
pub use fix::{Edit, Fix};

pub use crate::aws::deploy::Deployer;
use crate::eval::Configuration;

pub struct Check {
    pub id: &'static str,
    /// Markdown: a heading with the id, a one-sentence summary, what breaks, and how to fix it.
    pub page: &'static str,
    pub run: fn(&Deployment, &mut Vec<Finding>),
    /// The most that any of its findings claims, for the lists of checks.
    pub certainty: Certainty,
    /// A house rule's own level, which stands in for that of its findings' claims.
    pub declared_level: Option<Level>,
    pub evidence: Evidence,
    /// Whether the user has said enough of the deployer for the check to report anything.
    pub can_run: fn(&Deployer) -> bool,
    /// Only for checks about what is left open.
    pub severity: Option<Severity>,
    /// The ids of other scanners' checks whose suppression comments also silence this one.
    pub equivalents: &'static [&'static str],
}

/// How much of a configuration a check must see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    /// What is written is wrong whatever else exists, so a module is also checked without its callers.
    Written,
    /// Something is missing, which only a whole root can show.
    WholeRoot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    High,
    Critical,
}

impl Check {
    pub const fn new(
        id: &'static str,
        page: &'static str,
        run: fn(&Deployment, &mut Vec<Finding>),
    ) -> Check {
        Check {
            id,
            page,
            run,
            certainty: Certainty::Proven,
            declared_level: None,
            evidence: Evidence::Written,
            can_run: |_| true,
            severity: None,
            equivalents: &[],
        }
    }

    pub const fn never_proven(self) -> Check {
        Check {
            certainty: Certainty::Assumed,
            ..self
        }
    }

    pub const fn needs_whole_root(self) -> Check {
        Check {
            evidence: Evidence::WholeRoot,
            ..self
        }
    }

    pub const fn only_if(self, can_run: fn(&Deployer) -> bool) -> Check {
        Check { can_run, ..self }
    }

    pub const fn security(self, severity: Severity) -> Check {
        Check {
            severity: Some(severity),
            ..self
        }
    }

    pub const fn same_as(self, equivalents: &'static [&'static str]) -> Check {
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
}
