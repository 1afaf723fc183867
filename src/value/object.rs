//! Objects and maps, of which only some entries, or parts of some keys, may be known.

use std::cmp::Ordering;

use super::unknown::KeptUnknowns;
use super::{Elements, Kind, Origin, Size, Truth, Unknown, Value};
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ObjectKind {
    Object,
    Map,
}

/// For a block's argument, the key's span is the argument's name.
#[derive(Clone, Debug)]
pub struct Entry {
    pub key: Value,
    pub value: Value,
}

impl Entry {
    /// The key, if it is known; otherwise empty.
    pub fn name(&self) -> &str {
        match self.key.kind() {
            Kind::String(name) => name,
            _ => self.key.as_str().unwrap_or_default(),
        }
    }

    fn within(&self, container: &Origin) -> Entry {
        Entry {
            key: self.key.within(container),
            value: self.value.within(container),
        }
    }

    pub(super) fn could_be_named(&self, name: &str) -> bool {
        match self.key.kind() {
            Kind::Text(text) => text.could_be(name),
            _ => self.key.as_str().is_none_or(|key| key == name),
        }
    }
}

/// As `str::cmp`, which calls the C library although most names differ in their first byte.
pub(super) fn compare_names(left: &str, right: &str) -> Ordering {
    let first = |name: &str| name.bytes().next();
    first(left).cmp(&first(right)).then_with(|| left.cmp(right))
}

/// Among so few entries, comparing lengths finds a name sooner than halving does.
const MAX_SCANNED: usize = 8;

#[derive(Debug)]
pub struct Object {
    pub(super) kind: ObjectKind,
    pub(super) known: Vec<Entry>,
    /// Most objects have none.
    pub(super) others: Option<Box<OtherEntries>>,
    pub(super) doubt: Option<Unknown>,
    pub(super) size: Size,
    pub(super) gathered: KeptUnknowns,
}

/// [`ObjectView`] describes each kind.
#[derive(Debug, Default)]
pub(super) struct OtherEntries {
    pub partly_named: Vec<Entry>,
    pub possible: Vec<Entry>,
    pub overridden: Vec<Entry>,
    pub shadowed: Vec<Entry>,
}

impl Object {
    fn others(&self, pick: fn(&OtherEntries) -> &[Entry]) -> &[Entry] {
        self.others.as_deref().map_or(&[], pick)
    }

    /// Those whose key or presence is not known.
    fn unsettled(&self) -> impl Iterator<Item = &Entry> {
        let partly_named = self.others(|it| &it.partly_named);
        partly_named.iter().chain(self.others(|it| &it.possible))
    }

    pub(super) fn each_stored(&self, mut visit: impl FnMut(&Value)) {
        self.known.iter().chain(self.unsettled()).for_each(|entry| {
            visit(&entry.key);
            visit(&entry.value);
        });
    }
}

pub enum Lookup {
    Found(Value),
    Absent,
    /// The key may be there, and then has this value.
    Perhaps(Value, Unknown),
}

/// An object whose entries come out with the steps that the object took.
#[derive(Clone, Copy)]
pub struct ObjectView<'a> {
    object: &'a Object,
    origin: &'a Origin,
}

impl<'a> ObjectView<'a> {
    pub fn kind(self) -> ObjectKind {
        self.object.kind
    }

    /// Why the set of keys is not known. Without a doubt, [`ObjectView::known`] is all there is.
    pub fn doubt(self) -> Option<&'a Unknown> {
        self.object.doubt.as_ref()
    }

    /// The entries that are sure to be there under a known key, sorted by it.
    pub fn known(self) -> impl ExactSizeIterator<Item = Entry> + use<'a> {
        self.inherit(&self.object.known)
    }

    /// The entries that are sure to be there, but whose key is known only in part.
    pub fn partly_named(self) -> impl ExactSizeIterator<Item = Entry> + use<'a> {
        self.inherit(self.object.others(|it| &it.partly_named))
    }

    /// The entries that may be there any number of times. An unknown key stands for any keys.
    pub fn possible(self) -> impl ExactSizeIterator<Item = Entry> + use<'a> {
        self.inherit(self.object.others(|it| &it.possible))
    }

    /// The entries that a later one with the same key replaced. They are no part of the value.
    pub fn shadowed(self) -> impl ExactSizeIterator<Item = Entry> + use<'a> {
        self.inherit(self.object.others(|it| &it.shadowed))
    }

    /// The nested objects that `merge` replaced whole. They are no part of the value.
    pub fn overridden(self) -> impl ExactSizeIterator<Item = Entry> + use<'a> {
        self.inherit(self.object.others(|it| &it.overridden))
    }

    /// Each entry, with whether it is there.
    pub fn with_presence(self) -> impl Iterator<Item = (Entry, Truth)> + use<'a> {
        let known = self.known().map(|entry| (entry, Truth::Yes));
        known.chain(self.unsettled())
    }

    /// Each entry, in the order that builds the same object again. The known ones go last, since
    /// their values already allow for the others.
    pub fn in_building_order(self) -> impl Iterator<Item = (Entry, Truth)> + use<'a> {
        let known = self.known().map(|entry| (entry, Truth::Yes));
        self.unsettled().chain(known)
    }

    /// The entries whose key or presence is not known.
    pub fn unsettled(self) -> impl Iterator<Item = (Entry, Truth)> + use<'a> {
        let perhaps = self.doubt().cloned().map_or(Truth::Yes, Truth::Depends);
        let certain = self.partly_named().map(|entry| (entry, Truth::Yes));
        certain.chain(self.possible().map(move |entry| (entry, perhaps.clone())))
    }

    fn inherit(self, entries: &'a [Entry]) -> impl ExactSizeIterator<Item = Entry> + use<'a> {
        entries.iter().map(|entry| entry.within(self.origin))
    }

    fn stored_entry(self, name: &str) -> Option<&'a Entry> {
        let known = &self.object.known;
        if known.len() <= MAX_SCANNED {
            return known.iter().find(|entry| entry.name() == name);
        }
        let index = known.binary_search_by(|entry| compare_names(entry.name(), name));
        known.get(index.ok()?)
    }

    /// As [`ObjectView::known`], but without the object's steps, and so with no copying.
    pub fn stored_known(self) -> &'a [Entry] {
        &self.object.known
    }

    /// The entry that is sure to be there under `name`.
    pub fn entry(self, name: &str) -> Option<Entry> {
        Some(self.stored_entry(name)?.within(self.origin))
    }

    pub fn lookup(self, name: &str) -> Lookup {
        if let Some(entry) = self.stored_entry(name) {
            return Lookup::Found(entry.value.within(self.origin));
        }
        let unsettled = self.object.unsettled();
        let candidates = unsettled.filter(|entry| entry.could_be_named(name));
        let values: Vec<Value> = candidates.map(|entry| entry.value.clone()).collect();
        match self.doubt().filter(|_| !values.is_empty()) {
            Some(why) => Lookup::Perhaps(
                Value::one_of(why, &values, self.origin.span()).within(self.origin),
                why.clone(),
            ),
            None => Lookup::Absent,
        }
    }
}

impl Value {
    pub fn object(&self) -> Option<ObjectView<'_>> {
        match self.kind() {
            Kind::Object(object) => Some(ObjectView {
                object,
                origin: self.origin(),
            }),
            _ => None,
        }
    }

    /// An argument of a nested block, or an attribute of an object. As in Terraform, null counts as
    /// not set. Whatever may be set but is not known comes back as an unknown value.
    pub fn get(&self, name: &str) -> Option<Value> {
        if self.is_opaque() {
            return Some(Value::unknown_from([self], self.span()).within(self.origin()));
        }
        let value = match self.object()?.lookup(name) {
            Lookup::Found(value) => value,
            Lookup::Perhaps(value, why) => {
                Value::one_of(&why, &[value, Value::null(self.span())], self.span())
            }
            Lookup::Absent => return None,
        };
        Some(value).filter(|value| !value.is_null())
    }

    /// The members of a list argument, or the nested blocks of one kind.
    pub fn each(&self, name: &str) -> Elements {
        self.get(name)
            .map(|value| value.elements())
            .unwrap_or_default()
    }

    /// Where an argument's name is written; failing that, where the object is.
    pub fn span_of(&self, name: &str) -> Span {
        let entry = self.object().and_then(|object| object.stored_entry(name));
        entry.map_or(self.span(), |entry| entry.key.span())
    }
}
