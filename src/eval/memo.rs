//! Values that are evaluated at most once.

use std::cell::RefCell;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::Configuration;
use super::failure::{Evaluated, Failure};
use super::plan::Shortcuts;
use crate::source::Span;
use crate::value::Value;

pub struct Memo<K> {
    slots: RefCell<FxHashMap<K, Slot>>,
}

#[derive(Clone)]
enum Slot {
    Running,
    Done(Value, Shortcuts),
}

impl<K> Default for Memo<K> {
    fn default() -> Memo<K> {
        Memo {
            slots: RefCell::default(),
        }
    }
}

impl<K: Hash + Eq + Clone> Memo<K> {
    /// A failure becomes an unknown value here, since Terraform's `try` does not reach through a name.
    pub fn get(
        &self,
        config: &Configuration,
        key: K,
        span: Span,
        compute: impl FnOnce() -> Evaluated,
    ) -> Value {
        let slot = self.slots.borrow().get(&key).cloned();
        match slot {
            Some(Slot::Done(value, shortcuts)) => {
                config.journal.take(shortcuts);
                return value;
            }
            Some(Slot::Running) => {
                return config.recover(Failure::fatal(span, "the value depends on itself"));
            }
            None => self.slots.borrow_mut().insert(key.clone(), Slot::Running),
        };
        let run = || config.watch_risk(|| config.budget.deeper(span, compute));
        let ((result, _), shortcuts) = config.journal.watch(run);
        let value = result.unwrap_or_else(|failure| config.recover(failure));
        self.slots
            .borrow_mut()
            .insert(key, Slot::Done(value.clone(), shortcuts));
        value
    }
}
