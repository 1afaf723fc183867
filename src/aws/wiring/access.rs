//! What a role must be allowed for the job that the configuration gives it.

use super::admission::visible_policies;
use super::function::Permission;
use super::keys::{Key, may_have_grant};
use super::{containers, jobs, state_machine};
use crate::aws::arn::Shape;
use crate::aws::iam::catalogue;
use crate::aws::iam::evaluate::{AttachedPolicy, Decision, Policies};
use crate::aws::iam::principal::Principal;
use crate::aws::iam::validation::ResourceScope;
use crate::aws::services::{self, Purpose, RoleNeed, TypeFacts};
use crate::eval::{Argument, Configuration, Resource};
use crate::source::Span;
use crate::value::{Truth, Unknown};

/// Where the policy of what is acted on stands.
#[derive(Clone)]
pub(super) enum ResourcePolicy<'c> {
    HasNoSay,
    On(Resource<'c>),
    Outside,
}

#[derive(Clone)]
pub struct RequiredAccess<'c> {
    /// Gives the role its job.
    pub argument: Argument<'c>,
    pub role: Resource<'c>,
    /// What is acted on, for messages: "this event source".
    pub object: &'static str,
    /// AWS tries it at the apply.
    pub is_tried: bool,
    /// Why it may not be needed after all, to follow "unless".
    pub unless: Option<&'static str>,
    /// Each entry is needed. Within one, any of the actions between `or` will do.
    pub(super) actions: Vec<&'static str>,
    pub(super) resource: Shape,
    /// What is acted on, if it is made here.
    pub(super) target: Option<Resource<'c>>,
    pub(super) policy: ResourcePolicy<'c>,
    /// It is missed even by a role that has no policy at all, which is otherwise taken to get them elsewhere.
    pub(super) is_essential: bool,
}

/// What a role is sure to lack, going by all that the scan sees.
pub struct MissingAccess {
    pub actions: Vec<&'static str>,
    /// For the first action.
    pub decision: Decision,
    /// Why something outside the scan may grant it.
    pub outside: Option<Unknown>,
    pub near_miss: Option<NearMiss>,
}

/// A statement in one of the role's policies that allows the first action on something else.
#[derive(Clone, Copy)]
pub struct NearMiss {
    /// The name of its `Resource` element, if the action can act on nothing in that.
    pub unfit_element: Option<Span>,
    pub first_resource: Span,
}

impl<'c> RequiredAccess<'c> {
    pub fn all(config: &'c Configuration<'c>, purpose: Purpose) -> Vec<RequiredAccess<'c>> {
        let mut all = Vec::new();
        if config.of_type(crate::aws::iam::ROLE).next().is_none() {
            return all;
        }
        if purpose == Purpose::Work {
            all.extend(jobs::all(config));
            all.extend(containers::all(config));
            all.extend(state_machine::all(config));
        }
        for (argument, needs) in
            config.arguments_with(|facts| Some(&facts.needs).filter(|it| !it.is_empty()))
        {
            for need in needs.iter().filter(|need| need.purpose == purpose) {
                all.extend(
                    RequiredAccess::for_need(argument.clone(), need)
                        .into_iter()
                        .flatten(),
                );
            }
        }
        all
    }

    /// A grant of the actions on anything will do.
    pub(super) fn new(
        argument: Argument<'c>,
        role: Resource<'c>,
        object: &'static str,
        actions: &[&'static str],
    ) -> Self {
        RequiredAccess {
            argument,
            role,
            object,
            is_tried: false,
            unless: None,
            actions: actions.to_vec(),
            resource: Shape::anything(),
            target: None,
            policy: ResourcePolicy::HasNoSay,
            is_essential: false,
        }
    }

    /// For a call of which only the action is known. What is called may have a policy that allows it.
    pub(super) fn for_api(
        argument: Argument<'c>,
        role: Resource<'c>,
        action: &'static str,
    ) -> Self {
        RequiredAccess {
            unless: Some("what is called allows it"),
            ..RequiredAccess::new(argument, role, "this API", &[action])
        }
    }

    /// The actions are taken on `resource`: what the argument names, which is of this type, or a part of that.
    pub(super) fn on(self, resource: Shape, facts: &'static TypeFacts) -> Self {
        let by_arn = || self.role.config().with_arn(&resource, facts.type_name);
        let target = self.argument.named(facts.type_name).or_else(by_arn);
        // ECS fills in the latest revision.
        let lacks_revision = facts.type_name == "aws_ecs_task_definition"
            && resource
                .arn()
                .is_some_and(|arn| !arn.resource.skeleton().contains(':'));
        RequiredAccess {
            resource: if lacks_revision {
                resource.followed_by("")
            } else {
                resource
            },
            target,
            policy: match target {
                _ if !facts.grants_to_roles => ResourcePolicy::HasNoSay,
                Some(target) => ResourcePolicy::On(target),
                None => ResourcePolicy::Outside,
            },
            ..self
        }
    }

    /// The access itself, and that to the key of what is acted on.
    fn for_need(argument: Argument<'c>, need: &'static RoleNeed) -> Option<Vec<Self>> {
        let mut argument = argument.if_chosen();
        if (need.when.as_ref()).is_some_and(|when| !when.holds_around(&argument).is_yes()) {
            return None;
        }
        // A value of which nothing is known may be null.
        if argument.value.is_opaque() && argument.value.reference().is_none() {
            argument.present = argument
                .present
                .and(Truth::Depends(argument.value.why_unknown()));
        }
        let role = match need.role {
            Some(path) => argument.role_at(path)?,
            None => argument.target()?,
        };
        let resource = need
            .on
            .map_or(Some(Shape::anything()), |on| argument.fill(on))?;
        let acted_on = (need.role.and(need.on)).and(argument.facts()?.to.first());
        let access = RequiredAccess {
            is_tried: need.tried,
            unless: need.unless,
            resource: resource.clone(),
            ..RequiredAccess::new(argument, role, need.object, &need.actions)
        };
        let access = match acted_on {
            Some(type_name) => access.on(resource, services::facts(type_name)),
            None => access,
        };
        Some(access.with_key(&need.on_key))
    }

    pub(super) fn with_key(self, actions: &[&'static str]) -> Vec<Self> {
        let on_key = self.on_key("the key that encrypts this", actions);
        let on_key = on_key.map(|access| RequiredAccess {
            is_tried: false,
            ..access
        });
        on_key.into_iter().chain([self]).collect()
    }

    /// A bucket, a queue or a secret uses its key in the name of whoever reads or writes.
    pub(super) fn on_key(&self, object: &'static str, actions: &[&'static str]) -> Option<Self> {
        let encrypted = self.target.filter(|_| !actions.is_empty())?;
        let named = encrypted.encryption_key()?;
        let Key::Own(key) = Key::named_by(&named.value, encrypted.config())? else {
            return None;
        };
        let mut access = RequiredAccess {
            object,
            actions: actions.to_vec(),
            resource: key.arn(),
            target: Some(key),
            policy: ResourcePolicy::On(key),
            ..self.clone()
        };
        access.argument.present = access.argument.present.and(named.present);
        (!may_have_grant(key)).then_some(access)
    }

    pub fn missing(&self) -> Option<MissingAccess> {
        let principal = Principal::of(self.role)?;
        let policies = self.policies(&principal)?;
        let (actions, decision) = self.refused(&principal, &policies)?;
        let because = |why| Some(Unknown::because(why, self.argument.span));
        let elsewhere = match self.policy {
            ResourcePolicy::Outside => because("the resource's own policy is not in the scan"),
            _ if principal.policies.is_empty() && !self.is_essential => {
                because("the role has no policy here")
            }
            ResourcePolicy::On(_) | ResourcePolicy::HasNoSay => None,
        };
        Some(MissingAccess {
            near_miss: near_miss(&principal, actions.first()?),
            actions,
            decision,
            outside: principal.outside.clone().or(elsewhere),
        })
    }

    /// A policy without which AWS refuses the resource, and that waits for the resource.
    pub fn late_policy(&self) -> Option<Resource<'c>> {
        let principal = Principal::of(self.role).filter(|_| self.is_tried)?;
        let mut policies = self.policies(&principal)?;
        let config = self.role.config();
        let written_in = |policy: &AttachedPolicy| Some(config.resource(policy.resource?));
        let is_late = |policy: &mut AttachedPolicy| {
            written_in(policy).is_some_and(|it| it.waits_for(self.argument.owner).is_yes())
        };
        let all = policies.clone();
        let late: Vec<_> = policies.identity.extract_if(.., is_late).collect();
        if late.is_empty() || principal.outside.is_some() {
            return None;
        }
        let (actions, _) = self.refused(&principal, &policies)?;
        let action = actions.first()?;
        match all.decide(&principal.request(action, self.resource_of(action))) {
            Decision::Allowed(by) | Decision::Depends(_, Some(by)) => written_in(&by.source),
            _ => None,
        }
    }

    /// The actions that are sure to be refused, and the decision on the first.
    fn refused(
        &self,
        principal: &Principal,
        policies: &Policies,
    ) -> Option<(Vec<&'static str>, Decision)> {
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
        Some((actions, decision))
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

/// Only a policy that is written in the scan, and a statement that no condition narrows, show a near miss.
fn near_miss(principal: &Principal, action: &str) -> Option<NearMiss> {
    let written = principal.policies.iter().filter(|it| it.resource.is_some());
    let mut statements = written.flat_map(|it| &it.policy.statements);
    let near = statements
        .find(|it| it.allows() && it.conditions.is_empty() && it.covers_action(action).is_yes())?;
    let is_unfit =
        catalogue::action(action).is_some_and(|it| !ResourceScope::of(near).may_serve(it));
    let element = near.resources.as_ref()?.name.span();
    Some(NearMiss {
        unfit_element: is_unfit.then_some(element),
        first_resource: near.listed_resources().first()?.span(),
    })
}
