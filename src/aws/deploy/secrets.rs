//! Keeps sensitive values out of ARNs, which do not know where their text came from.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::ActionResource;
use crate::aws::arn::{Extent, Gap, Meaning, Shape};
use crate::eval::Resource;
use crate::source::Span;
use crate::value::{PieceKind, ResourceId, Text, Unknown, Value};

/// The most references that lie between a resource and an ARN that it needs: from a group to its
/// launch template, to the profile, to the role, and to what that is named after.
const MAX_REFERENCES: usize = 4;

/// The partition, the service and the region come before these, and are kept.
const COLONS_BEFORE_ACCOUNT: usize = 4;

/// The sensitive text in a resource's arguments, and in those of the resources that it names.
#[derive(Clone, Default)]
pub struct Secrets(FxHashSet<SmolStr>);

/// By resource and number of references followed, since many resources may name the same one.
#[derive(Default)]
struct Found(RefCell<FxHashMap<(ResourceId, usize), Secrets>>);

impl Secrets {
    pub fn around(resource: Resource) -> Secrets {
        Secrets::within(resource, MAX_REFERENCES)
    }

    fn within(resource: Resource, references: usize) -> Secrets {
        let config = resource.config();
        let found = config.model(|_| Found::default());
        let key = (resource.id(), references);
        if let Some(secrets) = found.0.borrow().get(&key) {
            return secrets.clone();
        }
        let (mut secrets, mut named) = (Secrets::default(), Vec::new());
        for value in resource
            .argument_names()
            .filter_map(|name| resource.get(name))
        {
            value.each_leaf(&mut |leaf| secrets.gather(leaf, &mut named));
        }
        if let Some(fewer) = references.checked_sub(1) {
            for id in named {
                secrets
                    .0
                    .extend(Secrets::within(config.resource(id), fewer).0);
            }
        }
        found.0.borrow_mut().insert(key, secrets.clone());
        secrets
    }

    fn gather(&mut self, leaf: &Value, named: &mut Vec<ResourceId>) {
        for piece in leaf.text().into_iter().flat_map(Text::into_pieces) {
            if let PieceKind::Reference(to) = &piece.kind {
                named.push(to.resource());
            } else if let Some(text) = piece.as_str().filter(|_| piece.origin.is_sensitive()) {
                // An ARN drops the leading slash of a parameter's name or an object's key.
                self.0.insert(text.trim_start_matches('/').into());
            }
        }
    }

    pub fn withhold_in(&self, target: &mut ActionResource) {
        let arns = match target {
            ActionResource::Only(arns) => arns.as_mut_slice(),
            ActionResource::Among(arn) => std::slice::from_mut(arn),
            ActionResource::Any | ActionResource::LinkedRole(..) => return,
        };
        for arn in arns {
            *arn = self.withhold(arn);
        }
    }

    /// The ARN, with a gap for each sensitive part.
    pub fn withhold(&self, arn: &Shape) -> Shape {
        let text = arn.skeleton();
        let found = self
            .0
            .iter()
            .flat_map(|secret| text.match_indices(secret.as_str()));
        let hidden: FxHashSet<usize> = found
            .flat_map(|(at, secret)| at..at + secret.len())
            .collect();
        if hidden.is_empty() {
            return arn.clone();
        }
        let start = text
            .match_indices(':')
            .nth(COLONS_BEFORE_ACCOUNT - 1)
            .map_or(0, |(at, _)| at);
        let mut parts = Vec::new();
        let mut is_in_gap = false;
        for (at, character) in text.char_indices() {
            let is_hidden = at >= start && character != ':' && hidden.contains(&at);
            if !is_hidden {
                parts.push(arn.slice(at..at + character.len_utf8()));
            } else if !is_in_gap {
                parts.push(gap(at));
            }
            is_in_gap = is_hidden;
        }
        parts.into_iter().collect()
    }
}

fn gap(at: usize) -> Shape {
    let why = Unknown::because("the name is sensitive", Span::NOWHERE);
    let identity = format!("sensitive at {at}");
    Shape::gap(Gap::new(
        Meaning::Name,
        Extent::Field,
        identity,
        "(sensitive)",
        why,
    ))
}
