//! What gives policies or groups to roles, users and groups.

use serde::Deserialize;

use super::principal::PrincipalKind;
use crate::aws::services::AttachmentFacts;
use crate::eval::{Argument, Configuration, Resource};
use crate::load::Mode;
use crate::value::{Truth, Unknown};

#[derive(Clone, Copy, Deserialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "kebab-case")]
pub enum AttachmentKind {
    ManagedPolicy,
    InlinePolicy,
    Group,
}

/// Of what an attachment removes all that it does not list.
#[derive(Clone, Copy, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
pub enum Exclusive {
    /// Its policy's attachments, in the whole account.
    Policy,
    /// Its principal's policies of its kind.
    Principal,
}

/// Gives each of some policies or groups to each of some principals of one kind.
#[derive(Clone, Copy)]
pub struct Attachment<'c> {
    pub owner: Resource<'c>,
    pub facts: &'static AttachmentFacts,
}

impl<'c> Attachment<'c> {
    pub fn all(config: &'c Configuration<'c>) -> impl Iterator<Item = Attachment<'c>> {
        let owners = config.resources_with(|facts| facts.attaches.first());
        owners
            .into_iter()
            .flat_map(|(owner, _)| Attachment::by(owner))
    }

    fn by(owner: Resource<'c>) -> impl Iterator<Item = Attachment<'c>> {
        owner
            .facts()
            .attaches
            .iter()
            .map(move |facts| Attachment { owner, facts })
    }

    /// Those that may be for a principal, each with whether it is.
    pub fn to(principal: Resource<'c>) -> Result<Vec<(Attachment<'c>, Truth)>, Unknown> {
        let own = Attachment::by(principal).filter(|_| principal.mode() == Mode::Managed);
        let mut all: Vec<_> = own.map(|attachment| (attachment, Truth::Yes)).collect();
        for referrer in principal.referrers(|site| {
            site.owner
                .attaches
                .iter()
                .any(|each| each.principals == Some(site.path))
        })? {
            let present = referrer.names_it.and(referrer.present);
            let through = Attachment::by(referrer.resource)
                .filter(|each| each.facts.principals == Some(referrer.path));
            all.extend(through.map(|attachment| (attachment, present.clone())));
        }
        Ok(all)
    }

    /// Whether, between them, they remove every policy that is not in the configuration.
    pub fn exclude_others(attached: &[(Attachment, Truth)]) -> bool {
        [AttachmentKind::InlinePolicy, AttachmentKind::ManagedPolicy]
            .into_iter()
            .all(|kind| {
                attached.iter().any(|(each, present)| {
                    present.is_yes()
                        && each.facts.kind == kind
                        && each.exclusive() == Some(Exclusive::Principal)
                })
            })
    }

    /// The ARNs of its managed policies, or the names of its inline policies or groups.
    pub fn listed(&self) -> Vec<Argument<'c>> {
        self.owner.at(self.facts.listed_in)
    }

    pub fn principal_kind(&self) -> Option<PrincipalKind> {
        PrincipalKind::of_type(match self.facts.principals {
            Some(path) => self.owner.facts().arguments.get(path)?.to.first()?,
            None => self.owner.type_name(),
        })
    }

    /// The argument whose list is enforced.
    pub fn enforced_argument(&self) -> &'static str {
        let principals = self
            .facts
            .principals
            .filter(|_| self.facts.exclusive == Some(Exclusive::Policy));
        crate::eval::outermost(principals.unwrap_or(self.facts.listed_in))
    }

    /// A principal's own arguments are exclusive only once they are set.
    pub fn exclusive(&self) -> Option<Exclusive> {
        let (exclusive, argument) = (self.facts.exclusive?, self.enforced_argument());
        let is_set = match (self.facts.principals, self.facts.kind) {
            (Some(_), _) => true,
            (None, AttachmentKind::InlinePolicy) => !self.owner.each(argument).certain.is_empty(),
            (None, _) => self.owner.get(argument).is_some(),
        };
        (is_set && !self.owner.ignores_changes(argument)).then_some(exclusive)
    }
}
