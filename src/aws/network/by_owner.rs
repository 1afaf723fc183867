//! Rules, routes and associations, indexed by what they belong to.

use rustc_hash::FxHashMap;

use crate::aws::graph::{Link, Target};
use crate::value::{ResourceId, Truth};

/// Things that each belong to the part that a [`Link`] names, indexed by that part.
pub struct ByOwner<T> {
    items: Vec<(Link, T)>,
    by_owner: FxHashMap<Target, Vec<usize>>,
}

impl<T> Default for ByOwner<T> {
    fn default() -> Self {
        ByOwner {
            items: Vec::new(),
            by_owner: FxHashMap::default(),
        }
    }
}

impl<T> ByOwner<T> {
    pub(super) fn push(&mut self, owner: Link, item: T) {
        for key in owner.target.alternatives() {
            self.by_owner.entry(key).or_default().push(self.items.len());
        }
        self.items.push((owner, item));
    }

    /// Each item with its owner.
    pub fn iter(&self) -> impl Iterator<Item = (&Link, &T)> {
        self.items.iter().map(|(owner, item)| (owner, item))
    }

    pub fn items(&self) -> impl Iterator<Item = &T> {
        self.items.iter().map(|(_, item)| item)
    }

    /// Whether anything may belong to the part with that key.
    pub fn has(&self, key: ResourceId) -> bool {
        self.of(key).next().is_some()
    }

    /// The items that belong to the part with that key or may, each with whether it does.
    pub fn of(&self, key: ResourceId) -> impl Iterator<Item = (&T, Truth)> {
        self.listed(&Target::Own(key))
            .chain(self.listed(&Target::Anything))
            .map(move |(owner, item)| (item, owner.is(key)))
    }

    /// By its position in [`Self::iter`].
    pub(super) fn get(&self, position: usize) -> Option<(&Link, &T)> {
        self.items.get(position).map(|(owner, item)| (owner, item))
    }

    fn listed<'a>(&'a self, key: &Target) -> impl Iterator<Item = &'a (Link, T)> + use<'a, T> {
        self.by_owner
            .get(key)
            .into_iter()
            .flatten()
            .filter_map(|index| self.items.get(*index))
    }
}
