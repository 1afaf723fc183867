//! Tuples, lists and sets, of which only some members may be known.

use std::rc::Rc;

use super::set_order::into_set;
use super::unknown::KeptUnknowns;
use super::{Kind, Origin, Size, Truth, Unknown, Value};
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ListKind {
    Tuple,
    List,
    Set,
}

#[derive(Debug)]
pub struct List {
    kind: ListKind,
    elements: Elements,
    pub(super) size: Size,
    pub(super) gathered: KeptUnknowns,
}

/// The members of a collection, as far as they are known.
#[derive(Clone, Debug, Default)]
pub struct Elements {
    /// Sure to be members, though each may itself be unknown.
    pub certain: Vec<Value>,
    /// Each may occur any number of times, or not at all. An unknown one stands for anything.
    pub possible: Vec<Value>,
    /// Why the length or the order is not known. Always set if there are possible members.
    pub doubt: Option<Unknown>,
}

impl Elements {
    pub fn all(&self) -> impl Iterator<Item = &Value> {
        self.certain.iter().chain(&self.possible)
    }

    /// Each member, with whether it is there.
    pub fn with_presence(&self) -> impl Iterator<Item = (&Value, Truth)> {
        let perhaps = self.doubt.clone().map_or(Truth::Yes, Truth::Depends);
        let certain = self.certain.iter().map(|item| (item, Truth::Yes));
        certain.chain(
            self.possible
                .iter()
                .map(move |item| (item, perhaps.clone())),
        )
    }

    /// Whether `test` holds for some member.
    pub fn any(&self, mut test: impl FnMut(&Value) -> Truth) -> Truth {
        Truth::any(
            self.with_presence()
                .map(|(item, present)| present.and(test(item))),
        )
    }
}

impl List {
    pub(super) fn stored(&self) -> impl Iterator<Item = &Value> {
        self.elements.all()
    }
}

/// A list whose members come out with the steps that the list took.
#[derive(Clone, Copy)]
pub struct ListView<'a> {
    list: &'a List,
    origin: &'a Origin,
}

impl<'a> ListView<'a> {
    pub fn kind(self) -> ListKind {
        self.list.kind
    }

    pub fn doubt(self) -> Option<&'a Unknown> {
        self.list.elements.doubt.as_ref()
    }

    /// The members that are sure to be there. Without a doubt, that is all of them, in order.
    pub fn certain(self) -> impl ExactSizeIterator<Item = Value> + DoubleEndedIterator + use<'a> {
        self.list
            .elements
            .certain
            .iter()
            .map(|item| item.within(self.origin))
    }

    pub fn possible(self) -> impl ExactSizeIterator<Item = Value> + use<'a> {
        self.list
            .elements
            .possible
            .iter()
            .map(|item| item.within(self.origin))
    }

    /// Each member, with whether it is there.
    pub fn with_presence(self) -> impl Iterator<Item = (Value, Truth)> + use<'a> {
        let perhaps = move || self.doubt().cloned().map_or(Truth::Yes, Truth::Depends);
        let certain = self.certain().map(|item| (item, Truth::Yes));
        certain.chain(self.possible().map(move |item| (item, perhaps())))
    }

    /// As [`ListView::certain`], but without the list's steps, and so with no copying.
    pub fn stored_certain(self) -> &'a [Value] {
        &self.list.elements.certain
    }

    /// The certain member at `index`.
    pub fn get(self, index: usize) -> Option<Value> {
        Some(self.list.elements.certain.get(index)?.within(self.origin))
    }
}

impl Value {
    pub fn list(&self) -> Option<ListView<'_>> {
        match self.kind() {
            Kind::List(list) => Some(ListView {
                list,
                origin: self.origin(),
            }),
            _ => None,
        }
    }

    /// The [`Value::elements`], each with whether it is there. Terraform 0.11 flattens a list inside a list.
    pub fn flattened(&self) -> Vec<(Value, Truth)> {
        let mut members = Vec::new();
        for (member, present) in self.elements().with_presence() {
            if member.list().is_none() {
                members.push((member.clone(), present));
                continue;
            }
            for (inner, is_there) in member.flattened() {
                members.push((inner, present.clone().and(is_there)));
            }
        }
        members
    }

    /// The value as a list: null has no members, an unknown may have any, and anything else is its
    /// own one member. That goes for a reference too, though it may stand for a list.
    pub fn elements(&self) -> Elements {
        if let Some(list) = self.list() {
            let doubt = list.doubt().cloned();
            return Elements {
                certain: list.certain().collect(),
                possible: list.possible().collect(),
                doubt,
            };
        }
        match self.kind() {
            Kind::Null => Elements::default(),
            Kind::Unknown(why) => Elements {
                certain: Vec::new(),
                possible: vec![self.clone()],
                doubt: Some(why.clone()),
            },
            _ => Elements {
                certain: vec![self.clone()],
                ..Elements::default()
            },
        }
    }
}

#[derive(Default)]
pub struct ListBuilder(Elements);

impl ListBuilder {
    pub fn with_capacity(items: usize) -> ListBuilder {
        ListBuilder(Elements {
            certain: Vec::with_capacity(items),
            ..Elements::default()
        })
    }

    pub fn push(&mut self, item: Value) {
        self.0.certain.push(item);
    }

    pub fn push_if(&mut self, present: &Truth, item: Value) {
        match present {
            Truth::Yes => self.push(item),
            Truth::No => {}
            Truth::Depends(why) => {
                self.doubt(why);
                self.0.possible.push(item);
            }
        }
    }

    /// Gives up on the length and the order.
    pub fn doubt(&mut self, why: &Unknown) {
        self.0.doubt.get_or_insert_with(|| why.clone());
    }

    pub fn is_in_doubt(&self) -> bool {
        self.0.doubt.is_some()
    }

    /// Adds a list's members. Any other value is taken for a list that is not known.
    pub fn extend_if(&mut self, present: &Truth, value: &Value) {
        let Some(list) = value.list() else {
            let anything = Value::unknown_from([value], value.span()).within(value.origin());
            return self.push_if(
                &present.clone().and(Truth::Depends(value.why_unknown())),
                anything,
            );
        };
        list.certain().for_each(|item| self.push_if(present, item));
        if let Some(why) = list.doubt().filter(|_| !present.is_no()) {
            self.doubt(why);
            self.0.possible.extend(list.possible());
        }
    }

    /// A set loses its repeats and is sorted. With members that are not known, it has no known order.
    pub fn finish(mut self, kind: ListKind, span: Span) -> Value {
        if kind == ListKind::Set {
            self.settle_set();
        }
        let mut size = Size::of_empty_collection(self.0.doubt.as_ref());
        self.0.all().for_each(|member| size.add(member));
        Value::new(
            Kind::List(Rc::new(List {
                kind,
                elements: self.0,
                size,
                gathered: KeptUnknowns::default(),
            })),
            span,
        )
    }

    fn settle_set(&mut self) {
        let items = std::mem::take(&mut self.0.certain);
        let (known, others): (Vec<_>, Vec<_>) = items.into_iter().partition(Value::is_known);
        let mut known = into_set(known);
        if let Some(first) = others.first().filter(|_| known.len() + others.len() > 1) {
            self.doubt(&first.why_unknown());
        }
        known.extend(others);
        self.0.certain = known;
    }
}

impl FromIterator<Value> for ListBuilder {
    fn from_iter<I: IntoIterator<Item = Value>>(items: I) -> ListBuilder {
        ListBuilder(Elements {
            certain: items.into_iter().collect(),
            ..Elements::default()
        })
    }
}
