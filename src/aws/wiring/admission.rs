//! Whether a function, a queue or a topic lets a service send to it.

use super::deliveries::{Delivery, Receiver};
pub use super::function::Mismatch;
use super::function::{Invocable, Permission};
use crate::aws::iam::evaluate::{AttachedPolicy, Policies, Request};
use crate::aws::services::TopicAccess;
use crate::eval::Resource;

pub enum Refusal<'c> {
    /// The receiver has no policy, or no permission that comes near.
    Nothing,
    Policy(AttachedPolicy),
    Permission(Resource<'c>, Mismatch),
}

impl<'c> Delivery<'c> {
    /// Why all that the scan sees of the receiver is sure to refuse the service.
    pub fn refusal(&self) -> Option<Refusal<'c>> {
        match &self.receiver {
            Receiver::Function(invocable) => self.refusal_by_function(invocable),
            Receiver::Topic(_) if self.sender.topics == TopicAccess::AlwaysAdmit => None,
            Receiver::Queue(receiver) | Receiver::Topic(receiver) => {
                self.refusal_by_policy(*receiver)
            }
        }
    }

    fn refusal_by_function(&self, target: &Invocable<'c>) -> Option<Refusal<'c>> {
        let source = self.source();
        let miss = |permission: Permission<'c>| {
            Some((
                permission.0,
                permission.mismatch(target, self.service, &source)?,
            ))
        };
        let misses: Vec<_> = Permission::of(target.function)?
            .into_iter()
            .map(miss)
            .collect::<Option<_>>()?;
        let nearest = misses.into_iter().min_by_key(|(_, mismatch)| *mismatch);
        // Which of a function's ARNs an input chooses is not known.
        if matches!(nearest, Some((_, Mismatch::Qualifier))) && !self.argument.present.is_yes() {
            return None;
        }
        Some(nearest.map_or(Refusal::Nothing, |(permission, mismatch)| {
            Refusal::Permission(permission, mismatch)
        }))
    }

    fn refusal_by_policy(&self, receiver: Resource<'c>) -> Option<Refusal<'c>> {
        let action = self.receiver.action();
        let policies = visible_policies(receiver, action)?;
        let Some(policy) = policies.resource.first() else {
            let is_refused = matches!(self.receiver, Receiver::Queue(_))
                || self.sender.topics == TopicAccess::NeedPolicy;
            return is_refused.then_some(Refusal::Nothing);
        };
        let mut request = Request::new(action, receiver.arn());
        request.context.set("aws:SourceArn", self.source());
        for key in &self.sender.omits {
            request.context.set_absent(key);
        }
        let decision = self.service.decide(&policies, &request);
        decision
            .truth()
            .is_no()
            .then(|| Refusal::Policy(policy.clone()))
    }
}

/// The policies of a key, a queue or a topic. `None` if it may have one that was not traced to it.
pub(super) fn visible_policies(target: Resource, action: &str) -> Option<Policies> {
    let writers = target
        .referrers(|site| site.owner.part_of == Some(site.path) && site.owner.holds_policy())
        .ok()?;
    if target.ignores_changes("policy") || !writers.iter().all(|writer| writer.names_it.is_yes()) {
        return None;
    }
    let mut policies = Policies::default();
    policies.add_policy_of(target, action);
    Some(policies)
}
