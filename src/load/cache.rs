//! A map that threads fill on demand while they hold references into it.

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::{Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

pub struct Cache<K, V> {
    indexes: Mutex<FxHashMap<K, usize>>,
    slots: boxcar::Vec<OnceLock<V>>,
}

impl<K, V> Default for Cache<K, V> {
    fn default() -> Cache<K, V> {
        Cache {
            indexes: Mutex::default(),
            slots: boxcar::Vec::new(),
        }
    }
}

impl<K: Eq + Hash, V> Cache<K, V> {
    /// `make` must not use rayon: a thread that waits there takes up other work, which may ask for
    /// the same key and wait for ever.
    pub fn get<Q>(&self, key: &Q, make: impl FnOnce() -> V) -> &V
    where
        K: Borrow<Q>,
        Q: Eq + Hash + ToOwned<Owned = K> + ?Sized,
    {
        let mut indexes = self.indexes.lock().unwrap_or_else(PoisonError::into_inner);
        let index = indexes.get(key).copied().unwrap_or_else(|| {
            let index = self.slots.push(OnceLock::new());
            indexes.insert(key.to_owned(), index);
            index
        });
        drop(indexes);
        self.slots[index].get_or_init(make)
    }

    pub fn contains<Q>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
        Q: Eq + Hash + ?Sized,
    {
        let indexes = self.indexes.lock().unwrap_or_else(PoisonError::into_inner);
        indexes.contains_key(key)
    }

    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.slots.iter().filter_map(|(_, slot)| slot.get())
    }
}
