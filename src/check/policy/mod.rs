//! What the checks of a single policy's statements share.

mod actions;
mod forms;
mod report;
mod resources;
mod unmatchable;

pub use actions::{described, is_documented_well, list};
pub use forms::{form, may_start_with, starts_with_a_name};
pub use report::Location;
pub use resources::{Refusal, is_filled, pattern};
pub use unmatchable::Unmatchable;

use crate::aws::iam::inventory::{Inventory, PlacedPolicy, PolicyUse};
use crate::aws::iam::policy::{Item, Statement};
use crate::eval::{Configuration, Resource};

/// A policy, with the resource that takes it.
#[derive(Clone, Copy)]
pub struct Site<'a, 'c> {
    pub owner: Resource<'c>,
    pub placed: &'a PlacedPolicy,
}

pub fn each_policy<'c>(config: &'c Configuration<'c>, mut visit: impl FnMut(Site<'_, 'c>)) {
    for placed in Inventory::of(config).all() {
        let owner = config.resource(placed.resource);
        visit(Site { owner, placed });
    }
}

pub fn each_statement<'c>(
    config: &'c Configuration<'c>,
    mut visit: impl FnMut(Site<'_, 'c>, &Statement),
) {
    each_policy(config, |site| {
        for statement in &site.placed.policy.statements {
            visit(site, statement);
        }
    });
}

impl Site<'_, '_> {
    pub fn usage(self) -> PolicyUse {
        self.placed.usage
    }

    /// S3 holds a bucket policy's actions, resources and keys against each other, as IAM does not.
    pub fn is_bucket_policy(self) -> bool {
        self.owner.is("aws_s3_bucket_policy") || self.owner.is("aws_s3_bucket")
    }

    /// A document that nothing is seen to take may belong to a resource that is switched off just
    /// because the document's inputs are empty.
    pub fn may_be_unused(self) -> bool {
        self.usage() == PolicyUse::Unknown
    }

    /// What becomes of a policy that breaks the grammar. Some services store whatever they are given.
    pub fn refusal(self) -> &'static str {
        match self.usage() {
            PolicyUse::Managed
            | PolicyUse::Inline(_)
            | PolicyUse::PermissionSet
            | PolicyUse::Trust => "IAM will refuse this policy",
            PolicyUse::Scp | PolicyUse::Rcp => "Organizations will refuse this policy",
            PolicyUse::Resource("s3") => "S3 will refuse this policy",
            _ => "AWS will refuse this policy, or ignore part of it",
        }
    }
}

impl PolicyUse {
    /// With its article.
    pub fn noun(self) -> &'static str {
        match self {
            PolicyUse::Managed => "a managed policy",
            PolicyUse::Inline(_) => "an inline policy",
            PolicyUse::PermissionSet => "a permission set's policy",
            PolicyUse::Session => "a session policy",
            PolicyUse::Trust => "a trust policy",
            PolicyUse::Key => "a key policy",
            PolicyUse::Resource(_) => "a resource policy",
            PolicyUse::Scp => "a service control policy",
            PolicyUse::Rcp => "a resource control policy",
            PolicyUse::Endpoint => "an endpoint policy",
            PolicyUse::Iot => "an IoT policy",
            PolicyUse::Unknown => "a policy",
        }
    }
}

impl Statement {
    /// The items of `Action`. Empty for `NotAction`.
    pub fn listed_actions(&self) -> &[Item] {
        let clause = self.actions.as_ref().filter(|clause| !clause.negated);
        clause.map_or(&[], |clause| &clause.items)
    }

    /// The items of `Resource`. Empty for `NotResource`.
    pub fn listed_resources(&self) -> &[Item] {
        let clause = self.resources.as_ref().filter(|clause| !clause.negated);
        clause.map_or(&[], |clause| &clause.items)
    }

    /// Whether neither the statement nor any of its resources is sure to be there.
    pub fn is_filtered(&self) -> bool {
        !self.present.is_yes()
            && !self
                .listed_resources()
                .iter()
                .any(|item| item.present.is_yes())
    }

    /// "grants" or "denies".
    pub fn verb(&self) -> &'static str {
        if self.denies() { "denies" } else { "grants" }
    }
}
