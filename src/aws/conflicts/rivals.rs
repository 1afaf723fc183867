//! A resource that changes what an argument of another resource also manages.

use crate::aws::graph::last_segment;
use crate::aws::services::{Change, RivalFacts};
use crate::eval::{Argument, Configuration, Resource};
use crate::value::{Truth, Unknown};

pub struct Rivalry<'c> {
    /// In the resource that makes the change, and names `holder`.
    pub argument: Argument<'c>,
    pub holder: Resource<'c>,
    /// The holder's argument or block, which puts the change back.
    pub inline: &'static str,
    pub change: Change,
    /// Whether both are in force. Never no.
    pub together: Truth,
}

impl<'c> Rivalry<'c> {
    pub fn all(config: &'c Configuration<'c>) -> Vec<Rivalry<'c>> {
        let mut all = Vec::new();
        for (resource, rivals) in
            config.resources_with(|facts| Some(&facts.rivals).filter(|it| !it.is_empty()))
        {
            all.extend(
                rivals
                    .iter()
                    .find_map(|facts| Rivalry::new(resource, facts)),
            );
        }
        all
    }

    fn new(resource: Resource<'c>, facts: &'static RivalFacts) -> Option<Rivalry<'c>> {
        if (facts.when.as_ref()).is_some_and(|when| !when.holds(resource).is_yes()) {
            return None;
        }
        let argument = resource.first_at(facts.of)?;
        let holder =
            holder_named_by(&argument, facts).filter(|it| !agrees(*it, resource, facts))?;
        let is_ignored = |name: &&str| {
            holder.ignores_changes(name)
                || (*name == "tags" && holder.provider_argument("ignore_tags").is_some())
        };
        let managed = || {
            facts
                .inline
                .iter()
                .copied()
                .filter(|name| !is_ignored(name))
        };
        // Which of several arguments is concerned depends on what is scaled.
        if managed().count() < facts.inline.len() {
            return None;
        }
        let in_force = |name| {
            let is_set = if facts.even_unset {
                Truth::Yes
            } else {
                is_set(holder, name)
            };
            let undoes = is_set.and(!lists_it(holder, name, resource, facts.change));
            (undoes.is_yes() && !is_steady(holder, name, resource, facts)).then_some(name)
        };
        Some(Rivalry {
            inline: managed().find_map(in_force)?,
            together: resource
                .coexists_with(holder)?
                .and(argument.present.clone()),
            change: facts.change,
            argument,
            holder,
        })
    }
}

fn holder_named_by<'c>(argument: &Argument<'c>, facts: &RivalFacts) -> Option<Resource<'c>> {
    let config = argument.owner.config();
    let by_path = || config.resolve(&last_segment(&argument.value)?, argument.types());
    let holder = argument.target().or_else(by_path)?;
    let attribute = argument.value.reference().map(|to| to.attribute());
    // Each account has its own tags on what is shared with it.
    let is_seen = facts.attribute.is_none()
        || (facts.attribute == attribute && holder.is_beside(argument.owner));
    is_seen.then_some(holder)
}

/// Whether the holder is sure to have what the rival adds.
fn agrees<'c>(holder: Resource<'c>, rival: Resource<'c>, facts: &RivalFacts) -> bool {
    facts.unless_same.is_some_and(|[own, others]| {
        let added = rival.shape_of(own).identity();
        (holder.at(others).iter()).any(|it| it.shape().identity() == added)
    })
}

/// Whether the number that the holder sets stays: both bounds are that number, or it lies between them and nothing moves it.
fn is_steady(holder: Resource, name: &str, rival: Resource, facts: &RivalFacts) -> bool {
    let bound = |bound: &str| rival.get(bound).or_else(|| holder.get(bound))?.to_i64();
    let set = holder.get(name).and_then(|it| it.to_i64());
    let (Some(set), Some([Some(least), Some(most)])) = (set, facts.bounds.map(|it| it.map(bound)))
    else {
        return false;
    };
    let is_absent = |type_name: &&str| rival.config().of_type(type_name).next().is_none();
    let is_left_alone = !facts.moved_by.is_empty()
        && facts.moved_by.iter().all(is_absent)
        && rival.config().unread_modules().next().is_none();
    (least..=most).contains(&set) && (least == most || is_left_alone)
}

/// An empty list of blocks, or an input that may be null, claims nothing.
fn is_set(holder: Resource, name: &str) -> Truth {
    holder.each(name).any(
        |value| match value.is_opaque() && value.reference().is_none() {
            true => Truth::Depends(value.why_unknown()),
            false => value.is_set().into(),
        },
    )
}

/// Whether the holder's own list has what the rival adds.
fn lists_it(holder: Resource, name: &str, rival: Resource, change: Change) -> Truth {
    let Change::Adds(path) = change else {
        return Truth::No;
    };
    let Some(added) = rival.first_at(path) else {
        return Truth::Yes;
    };
    let is_same = |member: &crate::value::Value| match (member.reference(), added.value.reference())
    {
        (Some(own), Some(other)) if own.resource() != other.resource() => Truth::No,
        _ => match (member.text(), added.value.text()) {
            (Some(own), Some(other)) => own.equals(&other),
            _ => Truth::Depends(Unknown::because("the list is not known", member.span())),
        },
    };
    holder.each(name).any(is_same)
}
