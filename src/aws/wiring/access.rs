//! What a role must be allowed for the job that the configuration gives it.

use super::admission::visible_policies;

use super::function::{Invocable, Permission};
use super::keys::{Key, may_have_grant};
use crate::aws::arn::Shape;
use crate::aws::iam::evaluate::{Decision, Policies};
use crate::aws::iam::principal::Principal;
use crate::aws::services::{self, Job, JobFacts, TypeFacts, Worker};
use crate::eval::{Argument, Configuration, Resource};
use crate::value::{Truth, Unknown};

/// Each entry is needed. Within one, any of the actions between `or` will do.
type Actions = &'static [&'static str];

/// Where the policy of what is acted on stands.
enum ResourcePolicy<'c> {
    HasNoSay,
    On(Resource<'c>),
    Outside,
}

pub struct RequiredAccess<'c> {
    /// Gives the role its job.
    pub argument: Argument<'c>,
    pub role: Resource<'c>,
    /// What is acted on, for messages: "this event source".
    pub object: &'static str,
    actions: Actions,
    resource: Shape,
    policy: ResourcePolicy<'c>,
}

/// What a role is sure to lack, going by all that the scan sees.
pub struct MissingAccess {
    pub actions: Vec<&'static str>,
    /// For the first action.
    pub decision: Decision,
    /// Why something outside the scan may grant it.
    pub outside: Option<Unknown>,
}

impl<'c> RequiredAccess<'c> {
    pub fn all(config: &'c Configuration<'c>) -> Vec<RequiredAccess<'c>> {
        let mut all = Vec::new();
        for (argument, job) in config.arguments_with(|facts| facts.job.as_ref()) {
            if let Some(access) = RequiredAccess::for_job(argument, job) {
                all.extend(access.for_key(&job.is));
                all.push(access);
            }
        }
        // One subnet says as much as all.
        all.dedup_by_key(|access| (access.argument.owner, access.argument.path, access.object));
        all
    }

    fn for_job(mut argument: Argument<'c>, job: &'static JobFacts) -> Option<RequiredAccess<'c>> {
        let owner = argument.owner;
        let role = match job.by {
            Worker::Role(path) => argument.role_of(owner, path)?,
            Worker::Function(path) => {
                let named = Invocable::named_by(&owner.get(path)?, owner.config())?;
                argument.role_of(named.function, "role")?
            }
        };
        let shape = argument.shape();
        let (arn, object) = match (&job.is, shape.arn()) {
            (Job::JoinVpc(actions), _) => {
                return Some(RequiredAccess {
                    argument,
                    role,
                    object: "the function's VPC",
                    actions,
                    resource: Shape::anything(),
                    policy: ResourcePolicy::HasNoSay,
                });
            }
            (Job::Read, None) => return RequiredAccess::for_unknown_source(argument, role),
            (Job::Read, Some(arn)) if arn.resource.skeleton().contains("/consumer/") => {
                return None;
            }
            (Job::Read, Some(arn)) => (arn, "this event source"),
            (Job::SendEvent, Some(arn))
                if matches!(arn.service.as_str()?, "lambda" | "sns" | "sqs") =>
            {
                return None;
            }
            (Job::Send | Job::SendEvent, arn) => (arn?, "this target"),
        };
        let actions_on = |facts: &'static TypeFacts| match job.is {
            Job::Read => &facts.to_read,
            _ => &facts.to_send,
        };
        let facts = services::types_with_arn(&arn).find(|facts| !actions_on(facts).is_empty())?;
        let policy = match owner.config().resolve(&argument.value, &[facts.type_name]) {
            _ if !facts.grants_to_roles => ResourcePolicy::HasNoSay,
            Some(target) => ResourcePolicy::On(target),
            None => ResourcePolicy::Outside,
        };
        // ECS fills in the latest revision.
        let lacks_revision =
            facts.service().prefix == "ecs" && !arn.resource.skeleton().contains(':');
        let resource = if lacks_revision {
            shape.followed_by("")
        } else {
            shape
        };
        Some(RequiredAccess {
            argument,
            role,
            object,
            actions: actions_on(facts),
            resource,
            policy,
        })
    }

    /// Whatever the source is, the role must be able to read one of its kind. Gives the kind that it
    /// comes nearest to, and nothing if it can read one.
    fn for_unknown_source(
        argument: Argument<'c>,
        role: Resource<'c>,
    ) -> Option<RequiredAccess<'c>> {
        let granted = |actions: Actions| {
            let access = RequiredAccess {
                argument: argument.clone(),
                role,
                object: "this event source",
                actions,
                resource: argument.shape(),
                policy: ResourcePolicy::Outside,
            };
            Some((actions.len() - access.missing()?.actions.len(), access))
        };
        let types = services::all().flat_map(|service| service.resource.values());
        let sources = types
            .map(|facts| facts.to_read.as_slice())
            .filter(|actions| !actions.is_empty());
        let kinds: Vec<_> = sources.map(granted).collect::<Option<_>>()?;
        Some(kinds.into_iter().max_by_key(|(granted, _)| *granted)?.1)
    }

    /// A queue, a topic or a stream uses its key in the name of whoever reads or writes.
    fn for_key(&self, job: &Job) -> Option<RequiredAccess<'c>> {
        let ResourcePolicy::On(encrypted) = self.policy else {
            return None;
        };
        let name = encrypted.key_argument()?.value;
        let Key::Own(key) = Key::named_by(&name, encrypted.config())? else {
            return None;
        };
        let (object, actions): (_, Actions) = match job {
            Job::Read => ("the key of this event source", &["kms:Decrypt"]),
            _ => ("the key of this target", &["kms:GenerateDataKey"]),
        };
        (!may_have_grant(key)).then(|| RequiredAccess {
            argument: self.argument.clone(),
            role: self.role,
            object,
            actions,
            resource: key.arn(),
            policy: ResourcePolicy::On(key),
        })
    }

    pub fn missing(&self) -> Option<MissingAccess> {
        let principal = Principal::of(self.role)?;
        let policies = self.policies(&principal)?;
        let decide =
            |action: &str| policies.decide(&principal.request(action, self.resource_of(action)));
        let is_refused = |choices: &&&str| {
            Truth::any(choices.split(" or ").map(|action| decide(action).truth())).is_no()
        };
        let refused = self.actions.iter().filter(is_refused);
        let actions: Vec<_> = refused
            .filter_map(|choices| choices.split(" or ").next())
            .collect();
        let decision = decide(actions.first()?);
        let by_target = match self.policy {
            ResourcePolicy::Outside => Some(Unknown::because(
                "the resource's own policy is not in the scan",
                self.argument.span,
            )),
            ResourcePolicy::On(_) | ResourcePolicy::HasNoSay => None,
        };
        Some(MissingAccess {
            actions,
            decision,
            outside: principal.outside.clone().or(by_target),
        })
    }

    fn resource_of(&self, action: &str) -> Shape {
        // EC2 describes only under a grant on `*`.
        if action.starts_with("ec2:Describe") {
            Shape::literal("*")
        } else {
            self.resource.clone()
        }
    }

    /// `None` if the target may grant the role access in a way that is not modelled.
    fn policies(&self, principal: &Principal) -> Option<Policies> {
        let own = principal.effective_policies();
        let ResourcePolicy::On(target) = self.policy else {
            return Some(own);
        };
        if target.is("aws_lambda_function")
            && Permission::of(target)?
                .into_iter()
                .any(Permission::may_admit_a_role)
        {
            return None;
        }
        let Policies {
            resource,
            resource_must_allow,
            ..
        } = visible_policies(target, self.actions.first()?)?;
        Some(Policies {
            resource,
            resource_must_allow,
            ..own
        })
    }
}
