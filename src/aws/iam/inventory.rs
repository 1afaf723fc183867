//! Every policy in a configuration, with what it is used for.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use super::evaluate::AttachedPolicy;
use super::policy::{Policy, Statement};
use super::principal::PrincipalKind;
use super::{POLICY, POLICY_DOCUMENT};
use super::{catalogue, facts};
use crate::aws::arn::Shape;
use crate::eval::{Argument, Configuration, Resource};
use crate::source::Span;
use crate::value::{ResourceId, Truth, Unknown, Value};

/// What a policy is for, which decides the rules that AWS holds it to.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
pub enum PolicyUse {
    /// A customer managed policy, which may also serve as a boundary.
    Managed,
    Inline(PrincipalKind),
    /// The inline policy of an Identity Center permission set.
    PermissionSet,
    /// Narrows a session, as for a Transfer user.
    Session,
    Trust,
    /// Of a KMS key.
    Key,
    /// Of a resource of the service with this action prefix.
    Resource(&'static str),
    Scp,
    Rcp,
    /// Of a VPC endpoint.
    Endpoint,
    /// An IoT Core policy: IAM's grammar, with variables of its own.
    Iot,
    /// An `aws_iam_policy_document` that no argument in the scan is seen to take.
    Unknown,
}

impl PolicyUse {
    /// Whether IAM itself stores the policy.
    pub fn is_stored_by_iam(self) -> bool {
        self == PolicyUse::Trust || (self.is_identity() && self != PolicyUse::Session)
    }

    /// Whether the policy speaks for a role, a user or a group, and so names no principal.
    pub fn is_identity(self) -> bool {
        matches!(
            self,
            PolicyUse::Managed
                | PolicyUse::Inline(_)
                | PolicyUse::PermissionSet
                | PolicyUse::Session
        )
    }
}

/// A policy, as one argument of one resource takes it.
#[derive(Debug)]
pub struct PlacedPolicy {
    /// The resource with the argument; for [`PolicyUse::Unknown`], the data source.
    pub resource: ResourceId,
    /// Where the argument's name is written.
    pub span: Span,
    pub usage: PolicyUse,
    pub policy: Rc<Policy>,
    /// Whether the nested block that holds it is there. That the resource exists is taken as given.
    pub present: Truth,
}

pub struct Inventory {
    all: Vec<PlacedPolicy>,
    by_resource: FxHashMap<ResourceId, Vec<usize>>,
    /// For a bucket, a key and their like, the policies that other resources put on them.
    by_governed: FxHashMap<ResourceId, Vec<usize>>,
}

impl Inventory {
    /// Built once for each root.
    pub fn of<'c>(config: &'c Configuration<'c>) -> Rc<Inventory> {
        config.model(Inventory::build)
    }

    /// A document that several arguments take is listed for each. An empty string is no policy.
    pub fn all(&self) -> &[PlacedPolicy] {
        &self.all
    }

    /// Each statement of each policy.
    pub fn statements(&self) -> impl Iterator<Item = (&PlacedPolicy, &Statement)> {
        self.all.iter().flat_map(|placed| {
            placed
                .policy
                .statements
                .iter()
                .map(move |statement| (placed, statement))
        })
    }

    /// The policies in a resource's own arguments.
    pub fn written_in(&self, resource: ResourceId) -> impl Iterator<Item = &PlacedPolicy> {
        self.listed(self.by_resource.get(&resource))
    }

    /// A resource's own policy, or a role's trust policy: in its own argument, or in a resource that names it.
    pub fn governing(&self, resource: ResourceId) -> impl Iterator<Item = &PlacedPolicy> {
        let own = self
            .written_in(resource)
            .filter(|placed| !placed.usage.is_identity());
        own.chain(self.listed(self.by_governed.get(&resource)))
    }

    fn listed<'a>(
        &'a self,
        indexes: Option<&'a Vec<usize>>,
    ) -> impl Iterator<Item = &'a PlacedPolicy> {
        indexes
            .into_iter()
            .flatten()
            .filter_map(|index| self.all.get(*index))
    }

    /// The managed policy that `arn` names: one of the configuration's, one of AWS's, or an unknown one.
    pub fn managed<'c>(&self, arn: &Value, config: &'c Configuration<'c>) -> AttachedPolicy {
        let shape = Shape::of_value(arn, config);
        let found = if shape.is_aws_managed() {
            let managed = shape
                .last_segment()
                .as_str()
                .and_then(catalogue::managed_policy);
            managed.map(|managed| AttachedPolicy::new(Policy::managed(managed), managed.name))
        } else {
            config
                .resolve(arn, &[POLICY])
                .and_then(|own| Some(self.written_in(own.id()).next()?.attached(config)))
        };
        let outside = || {
            let name = arn.text().map(|text| text.to_string()).unwrap_or_default();
            AttachedPolicy::unknown(Unknown::because(
                format!("the policy {name} is not in the scan"),
                arn.span(),
            ))
        };
        AttachedPolicy {
            span: arn.span(),
            ..found.unwrap_or_else(outside)
        }
    }

    fn build<'c>(config: &'c Configuration<'c>) -> Inventory {
        let mut inventory = Inventory {
            all: Vec::new(),
            by_resource: FxHashMap::default(),
            by_governed: FxHashMap::default(),
        };
        for (argument, usage) in config.arguments_with(|facts| facts.policy) {
            if let Some(usage) = refined(usage, argument.owner) {
                let Argument { owner, span, .. } = argument;
                // Terraform refuses a block in the argument's place, so nothing is known of the policy.
                let value = match owner.writes_as_block(argument.path) {
                    true => {
                        Value::unknown(Unknown::because("it is written as a block", span), span)
                    }
                    false => argument.value,
                };
                inventory.add(owner, span, usage, &value, argument.present);
            }
        }
        let used: FxHashSet<Span> = inventory
            .statements()
            .map(|(_, statement)| statement.span())
            .collect();
        for document in config.data_of_type(POLICY_DOCUMENT) {
            let blocks = document.each("statement");
            if blocks.all().any(|block| !used.contains(&block.span())) {
                inventory.add(
                    document,
                    document.span(),
                    PolicyUse::Unknown,
                    &document.attribute("json"),
                    Truth::Yes,
                );
            }
        }
        inventory
    }

    fn add(
        &mut self,
        resource: Resource,
        span: Span,
        usage: PolicyUse,
        source: &Value,
        present: Truth,
    ) {
        let index = self.all.len();
        let policy = Rc::new(Policy::read(source, resource.config()));
        let usage = of_sibling_service(usage, resource, &policy).unwrap_or(usage);
        self.all.push(PlacedPolicy {
            resource: resource.id(),
            span,
            usage,
            policy,
            present,
        });
        self.by_resource
            .entry(resource.id())
            .or_default()
            .push(index);
        if let Some(governed) = resource.parent().filter(|_| !usage.is_identity()) {
            self.by_governed
                .entry(governed.id())
                .or_default()
                .push(index);
        }
    }
}

impl PlacedPolicy {
    /// For the evaluator, named by its resource's address.
    pub fn attached<'c>(&self, config: &'c Configuration<'c>) -> AttachedPolicy {
        let name = config.resource(self.resource).address().into();
        AttachedPolicy {
            policy: self.policy.clone(),
            name,
            resource: Some(self.resource),
            span: self.span,
            present: self.present.clone(),
        }
    }
}

/// An organization's policies share one type of resource, and most are not IAM policies.
fn refined(usage: PolicyUse, resource: Resource) -> Option<PolicyUse> {
    match resource.get("type").filter(|_| usage == PolicyUse::Scp) {
        None => Some(usage),
        Some(kind) => match kind.as_str()? {
            "SERVICE_CONTROL_POLICY" => Some(PolicyUse::Scp),
            "RESOURCE_CONTROL_POLICY" => Some(PolicyUse::Rcp),
            _ => None,
        },
    }
}

/// A directory bucket takes its policy through the type that is for S3's own buckets, under other rules.
fn of_sibling_service(usage: PolicyUse, resource: Resource, policy: &Policy) -> Option<PolicyUse> {
    let PolicyUse::Resource(service) = usage else {
        return None;
    };
    let is_named = |sibling: &str, statement: &Statement| {
        let (mut actions, mut arns) = (
            statement.listed_actions().iter(),
            statement.listed_resources().iter(),
        );
        actions.any(|it| it.shape.skeleton().split(':').next() == Some(sibling))
            || arns.any(|it| it.shape.arn_service().as_deref() == Some(sibling))
    };
    let mut siblings = facts::of(service).also_holds_policies_of.iter();
    let sibling =
        siblings.find(|sibling| policy.statements.iter().any(|it| is_named(sibling, it)))?;
    let is_own = resource.is("aws_s3_bucket") || resource.parent().is_some();
    (!is_own).then_some(PolicyUse::Resource(sibling))
}
