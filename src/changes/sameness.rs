//! Whether a value of the base and one of the head will come out the same.

use itertools::Itertools;

use super::comparison::Comparison;
use crate::aws::arn::Shape;
use crate::eval::Resource;
use crate::load::Mode;
use crate::value::{ObjectView, Text, Truth, Unknown, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Matters,
    /// As in a set.
    Free,
}

impl Comparison<'_, '_, '_> {
    pub fn same(&self, old: &Value, new: &Value, order: Order) -> Truth {
        if self.base.digests.value(old) == self.head.digests.value(new) {
            return Truth::Yes;
        }
        let answer = if let Some((old, new)) = as_document(old).zip(as_document(new)) {
            Some(self.same(&old, &new, Order::Matters))
        } else if old.list().is_some() && new.list().is_some() {
            self.same_lists(old, new, order)
        } else if let Some((old, new)) = old.object().zip(new.object()) {
            self.same_objects(old, new)
        } else if let Some((old, new)) = old.decoded().zip(new.decoded()) {
            Some(self.same(&old.1, &new.1, Order::Matters))
        } else if old.has_text() && new.has_text() {
            Some(self.same_texts(old, new))
        } else {
            (!old.is_opaque() && !new.is_opaque()).then_some(Truth::No)
        };
        answer.unwrap_or_else(|| Truth::Depends(Unknown::derived([new, old], new.span())))
    }

    /// The members of each that the other lacks.
    pub fn unshared(&self, mut olds: Vec<Value>, news: Vec<Value>) -> (Vec<Value>, Vec<Value>) {
        let old_digests = olds.iter().map(|old| self.base.digests.value(old)).counts();
        let new_digests = news.iter().map(|new| self.head.digests.value(new)).counts();
        olds.retain(|old| !new_digests.contains_key(&self.base.digests.value(old)));
        let is_new = |new: &Value| !old_digests.contains_key(&self.head.digests.value(new));
        (olds, news.into_iter().filter(is_new).collect())
    }

    fn same_lists(&self, old: &Value, new: &Value, order: Order) -> Option<Truth> {
        let (old, new) = (old.elements(), new.elements());
        if !old.possible.is_empty() || !new.possible.is_empty() {
            return None;
        }
        let (olds, news) = match order {
            Order::Matters => (old.certain, new.certain),
            Order::Free => self.unshared(old.certain, new.certain),
        };
        let pairs = olds.iter().zip(&news);
        let pairs = pairs.map(|(old, new)| self.same(old, new, Order::Matters));
        Some(Truth::from(olds.len() == news.len()).and(Truth::all(pairs)))
    }

    fn same_objects(&self, old: ObjectView, new: ObjectView) -> Option<Truth> {
        if old.doubt().or(new.doubt()).is_some() {
            return None;
        }
        let entries = |object: ObjectView| {
            let set = object.known().filter(|entry| !entry.value.is_null());
            set.collect_vec()
        };
        let (olds, news) = (entries(old), entries(new));
        let pairs = olds
            .iter()
            .zip(&news)
            .map(|(old, new)| match old.name() == new.name() {
                true => self.same(&old.value, &new.value, Order::Matters),
                false => Truth::No,
            });
        Some(Truth::from(olds.len() == news.len()).and(Truth::all(pairs)))
    }

    fn same_texts(&self, old: &Value, new: &Value) -> Truth {
        let shapes = (
            self.base.digests.shape_of(old),
            self.head.digests.shape_of(new),
        );
        let (old_shape, new_shape) = without_shared_end(shapes.0, shapes.1);
        match old_shape.equals(&new_shape) {
            Truth::Depends(_) if self.name_different_resources(old, new) => Truth::No,
            answer => answer,
        }
    }

    fn name_different_resources(&self, old: &Value, new: &Value) -> bool {
        let is_own = |it: &Resource| it.mode() == Mode::Managed && !it.is_in_other_root();
        let old = self.base.config.referent(old).filter(is_own);
        let new = self.head.config.referent(new).filter(is_own);
        old.zip(new).is_some_and(|(old, new)| {
            self.base.digests.resource(old) != self.head.digests.resource(new)
        })
    }
}

/// Providers compare JSON by what it holds.
fn as_document(value: &Value) -> Option<Value> {
    let document = value.is_string().then(|| value.parse_json().ok())??;
    (document.list().is_some() || document.object().is_some()).then_some(document)
}

/// Matching sets aside only a shared start, so `${x}` and `new-${x}` would seem able to be equal.
fn without_shared_end(mut left: Shape, mut right: Shape) -> (Shape, Shape) {
    loop {
        let last_gap = |shape: &Shape| shape.skeleton().rfind(Text::GAP);
        let Some((left_at, right_at)) = last_gap(&left).zip(last_gap(&right)) else {
            return (left, right);
        };
        let end = |shape: &Shape, at| shape.slice(at..shape.skeleton().len()).identity();
        if end(&left, left_at) != end(&right, right_at) {
            return (left, right);
        }
        (left, right) = (left.slice(0..left_at), right.slice(0..right_at));
    }
}
