//! What the checks of a single policy's statements share.

mod report;
mod wording;

pub use report::Location;
pub use wording::list;

use std::cmp::Reverse;

use super::{Check, Finding};
use crate::aws::iam::inventory::{Inventory, PlacedPolicy, PolicyUse};
use crate::aws::iam::policy::{Policy, Statement};
use crate::eval::{Configuration, Resource};

/// A policy, with the resource that takes it.
#[derive(Clone, Copy)]
pub struct Site<'a, 'c> {
    pub owner: Resource<'c>,
    pub placed: &'a PlacedPolicy,
    pub policy: &'a Policy,
}

impl Check {
    /// A check that looks at each policy, once for each of its uses.
    pub fn of_policies(
        id: &str,
        page: &'static str,
        judge: impl Fn(Site) -> Vec<Finding> + Send + Sync + 'static,
    ) -> Check {
        Check::new(id, page, move |deployment, findings| {
            for placed in Inventory::of(deployment.config).all() {
                findings.extend(judge(Site::of(placed, deployment.config)));
            }
        })
    }

    /// A check that looks at each statement of each policy.
    pub fn of_statements<F: IntoIterator<Item = Finding> + 'static>(
        id: &str,
        page: &'static str,
        judge: fn(Site, &Statement) -> F,
    ) -> Check {
        Check::of_policies(id, page, move |site| {
            let statements = site.policy.statements.iter();
            statements.flat_map(|each| judge(site, each)).collect()
        })
    }
}

/// The first of those with the highest level.
pub fn gravest(findings: impl IntoIterator<Item = Finding>) -> Option<Finding> {
    findings
        .into_iter()
        .min_by_key(|it| Reverse(it.claim.level()))
}

impl<'a, 'c> Site<'a, 'c> {
    pub fn of(placed: &'a PlacedPolicy, config: &'c Configuration<'c>) -> Self {
        Site {
            owner: config.resource(placed.resource),
            placed,
            policy: &placed.policy,
        }
    }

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
}
