//! Attachments that remove what others attach.

use rustc_hash::FxHashMap;

use super::attachment::{Attachment, AttachmentKind, Exclusive};
use super::principal::PrincipalKind;
use crate::eval::{Argument, Configuration, Resource};
use crate::value::Truth;

/// Rivals beyond this many add nothing to a finding, and comparing them all would be quadratic.
const MAX_RIVALS: usize = 64;

/// A principal or a policy, as an argument names it.
#[derive(Clone)]
struct Named<'c> {
    /// The resource that makes it, if that is known.
    resource: Option<Resource<'c>>,
    /// `None` for a resource's own name.
    argument: Option<Argument<'c>>,
}

impl<'c> Named<'c> {
    fn by(argument: Argument<'c>) -> Named<'c> {
        Named {
            resource: argument.target(),
            argument: Some(argument),
        }
    }

    fn itself(resource: Resource<'c>) -> Named<'c> {
        Named {
            resource: Some(resource),
            argument: None,
        }
    }

    /// Equal for what is sure to be the same.
    fn key(&self) -> String {
        match (self.resource, &self.argument) {
            (Some(resource), _) => resource.address().to_owned(),
            // AWS's policies have one name in every partition.
            (None, Some(argument)) if self.is_aws_policy() => {
                argument.shape().last_segment().identity()
            }
            (None, Some(argument)) => argument.shape().identity(),
            (None, None) => String::new(),
        }
    }

    fn is_aws_policy(&self) -> bool {
        self.argument
            .as_ref()
            .is_some_and(|argument| argument.shape().is_aws_managed())
    }

    fn is_there(&self) -> bool {
        self.argument
            .as_ref()
            .is_none_or(|argument| argument.present.is_yes())
    }

    fn differs_from(&self, other: &Named) -> bool {
        if let Some((own, other)) = self.resource.zip(other.resource) {
            return own.id() != other.id();
        }
        if (self.resource.is_some() && other.is_aws_policy())
            || (other.resource.is_some() && self.is_aws_policy())
        {
            return true;
        }
        match (&self.argument, &other.argument) {
            (Some(own), Some(other)) => own.shape().equals(&other.shape()).is_no(),
            (Some(written), None) => other.is_not_named_by(written),
            (None, Some(written)) => self.is_not_named_by(written),
            (None, None) => false,
        }
    }

    fn is_not_named_by(&self, written: &Argument) -> bool {
        self.resource
            .is_some_and(|resource| match resource.get("name") {
                Some(_) => resource.shape_of("name").equals(&written.shape()).is_no(),
                // A generated name can be had only by referring to it.
                None => {
                    written.present.is_yes() && !written.value.mentions().contains(&resource.id())
                }
            })
    }
}

/// An attachment, with what it names.
struct Sides<'c> {
    attachment: Attachment<'c>,
    principals: Vec<Named<'c>>,
    policies: Vec<Named<'c>>,
}

/// Equal for attachments that share a policy, or a principal.
type Shared = (Option<PrincipalKind>, AttachmentKind, String);

impl<'c> Sides<'c> {
    fn read(attachment: Attachment<'c>) -> Sides<'c> {
        let owner = attachment.owner;
        let principals = match attachment.facts.principals {
            Some(path) => owner.at(path).into_iter().map(Named::by).collect(),
            None => vec![Named::itself(owner)],
        };
        let policies = match attachment.facts.kind {
            AttachmentKind::InlinePolicy => inline_names(attachment),
            _ => attachment.listed().into_iter().map(Named::by).collect(),
        };
        Sides {
            attachment,
            principals,
            policies,
        }
    }

    /// What is claimed, and what is then kept or removed.
    fn split(&self, exclusive: Exclusive) -> (&[Named<'c>], &[Named<'c>]) {
        match exclusive {
            Exclusive::Policy => (&self.policies, &self.principals),
            Exclusive::Principal => (&self.principals, &self.policies),
        }
    }

    fn shared(&self, named: &Named) -> Shared {
        (
            self.attachment.principal_kind(),
            self.attachment.facts.kind,
            named.key(),
        )
    }

    /// Whether it attaches something that `claimant` is sure to remove.
    fn is_undone_by(&self, claimant: &Sides<'c>, exclusive: Exclusive) -> bool {
        let ((_, attached), (_, kept)) = (self.split(exclusive), claimant.split(exclusive));
        let is_removed =
            |each: &Named| each.is_there() && kept.iter().all(|kept| kept.differs_from(each));
        let (own, other) = (self.attachment.owner, claimant.attachment.owner);
        own != other && own.shares_provider_with(other) && attached.iter().any(is_removed)
    }
}

fn inline_names(attachment: Attachment<'_>) -> Vec<Named<'_>> {
    let owner = attachment.owner;
    let policy = Some(owner).filter(|_| attachment.facts.exclusive.is_none());
    let listed = attachment.listed().into_iter();
    let names: Vec<_> = listed
        .map(|name| Named {
            resource: owner.config().referent(&name.value).or(policy),
            argument: Some(name),
        })
        .collect();
    if names.is_empty() {
        Vec::from_iter(policy.map(Named::itself))
    } else {
        names
    }
}

/// One resource removes what another attaches.
pub struct Conflict<'c> {
    pub claimant: Attachment<'c>,
    pub rival: Resource<'c>,
    /// Whether both exist at once.
    pub together: Truth,
}

impl<'c> Conflict<'c> {
    /// At most one for each exclusive attachment.
    pub fn all(config: &'c Configuration<'c>) -> Vec<Conflict<'c>> {
        if Attachment::all(config).all(|each| each.exclusive().is_none()) {
            return Vec::new();
        }
        let all: Vec<_> = Attachment::all(config).map(Sides::read).collect();
        let mut conflicts = Vec::new();
        for exclusive in [Exclusive::Policy, Exclusive::Principal] {
            let index = index(&all, exclusive);
            let claimants = all
                .iter()
                .filter(|each| each.attachment.exclusive() == Some(exclusive));
            conflicts.extend(
                claimants.filter_map(|claimant| Conflict::find(claimant, exclusive, &index)),
            );
        }
        conflicts
    }

    fn find(
        claimant: &Sides<'c>,
        exclusive: Exclusive,
        index: &Index<'_, 'c>,
    ) -> Option<Conflict<'c>> {
        let rivals = index.get(&claimant.shared(claimant.split(exclusive).0.first()?))?;
        let undone = rivals
            .iter()
            .take(MAX_RIVALS)
            .filter(|rival| rival.is_undone_by(claimant, exclusive));
        let claimant = claimant.attachment;
        let conflicts = undone
            .map(|rival| rival.attachment.owner)
            .filter_map(|rival| {
                Some(Conflict {
                    claimant,
                    rival,
                    together: rival.coexists_with(claimant.owner)?,
                })
            });
        conflicts.min_by_key(|conflict| !conflict.together.is_yes())
    }
}

type Index<'a, 'c> = FxHashMap<Shared, Vec<&'a Sides<'c>>>;

fn index<'a, 'c>(all: &'a [Sides<'c>], exclusive: Exclusive) -> Index<'a, 'c> {
    let mut index = Index::default();
    for sides in all {
        for named in sides
            .split(exclusive)
            .0
            .iter()
            .filter(|named| named.is_there())
        {
            index.entry(sides.shared(named)).or_default().push(sides);
        }
    }
    index
}
