//! Checks the arguments that go together, and those that exclude each other.

use itertools::Itertools;

use super::fault::Fault;
use super::releases::Versions;
use super::schema::{Relation, RelationKind};
use super::values::Frame;
use crate::source::Span;
use crate::value::{Entry, Kind, Lookup, Value};

/// What is at an address.
enum Setting {
    Set(Entry),
    Unset,
    Unknown,
}

/// A broken relation, with the place to edit and the value there.
pub type Breach = (Fault, Span, Option<Value>);

/// For a relation that a member of `frame` brings into force by being set.
pub fn of_member(frame: &Frame, entry: &Entry, relation: &Relation) -> Vec<Breach> {
    let Setting::Set(own) = setting(entry.clone()) else {
        return Vec::new();
    };
    let breach = |address: &&'static str| match (relation.kind, frame.find(address)) {
        (RelationKind::ConflictsWith, Setting::Set(other)) => Some(conflict(&own, &other)),
        (RelationKind::RequiredWith, Setting::Unset) => {
            let fault = Fault::MissingCompanion(frame.subject(own.name()), frame.relative(address));
            Some((fault, own.key.span(), None))
        }
        _ => None,
    };
    let breaches = relation.others.iter().filter_map(breach);
    breaches.collect()
}

/// For a relation that holds in each block of one kind.
pub fn of_block(frame: &Frame, relation: &Relation) -> Option<Breach> {
    let is_exclusive = match relation.kind {
        RelationKind::ExactlyOneOf => true,
        RelationKind::AtLeastOneOf => false,
        RelationKind::ConflictsWith | RelationKind::RequiredWith => return None,
    };
    let others = relation.others.iter();
    let settings = others.clone().map(|each| frame.find(each)).collect_vec();
    // A name that the provider lacks may be a typo for one of the choices, or have been one before.
    let newest = Versions::only(relation.versions.newest()?);
    let is_known = |entry: &Entry| {
        let member = frame.schema.member(entry.name());
        member.is_some_and(|member| member.versions().meets(newest))
    };
    let is_unset = |each: &Setting| matches!(each, Setting::Unset);
    if settings.iter().all(is_unset) && frame.entries.iter().all(is_known) {
        let names = others.map(|each| frame.relative(each)).collect();
        let fault = Fault::MissingChoice(frame.name.clone(), names);
        return Some((fault, frame.span, None));
    }
    let mut set = settings.iter().filter_map(|each| match each {
        Setting::Set(entry) if is_exclusive => Some(entry),
        _ => None,
    });
    let (first, second) = set.next_tuple()?;
    Some(conflict(first, second))
}

/// Blames the one that is written later, so that both sides of a conflict give one fault.
fn conflict(one: &Entry, other: &Entry) -> Breach {
    let start = |entry: &Entry| entry.key.span().range().start;
    let (earlier, later) = match start(one) <= start(other) {
        true => (one, other),
        false => (other, one),
    };
    let fault = Fault::Conflict(
        later.name().into(),
        earlier.name().into(),
        earlier.key.span(),
    );
    // An empty value that counts as set is the one that needs a trace.
    let surprising = if earlier.value.is_set() {
        later
    } else {
        earlier
    };
    (fault, later.key.span(), Some(surprising.value.clone()))
}

/// The provider passes over what is not known in the plan, and an unknown may be null.
fn setting(entry: Entry) -> Setting {
    let value = &entry.value;
    match (value.kind(), value.list()) {
        (Kind::Null, _) => Setting::Unset,
        (_, Some(list)) if list.certain().len() > 0 => Setting::Set(entry),
        (_, Some(list)) if list.doubt().is_some() => Setting::Unknown,
        (_, Some(_)) if super::values::is_written_as_blocks(&entry) => Setting::Unset,
        _ if value.is_opaque() || (value.is_string() && !value.mentions().is_empty()) => {
            Setting::Unknown
        }
        _ => Setting::Set(entry),
    }
}

impl Frame<'_> {
    /// This block, then each one that holds it.
    fn enclosing(&self) -> impl Iterator<Item = &Frame<'_>> {
        std::iter::successors(Some(self), |frame| frame.outer)
    }

    /// The innermost of those blocks that `address` leads through, and the rest of the address.
    fn nearest<'n>(&self, mut address: &'n str) -> (&Frame<'_>, &'n str) {
        let mut frames = self.enclosing().collect_vec();
        let mut nearest = frames.pop().unwrap_or(self);
        while let Some(inner) = frames.pop()
            && let Some((name, rest)) = address.split_once('.')
            && name == inner.name
        {
            (nearest, address) = (inner, rest);
        }
        (nearest, address)
    }

    fn relative<'n>(&self, address: &'n str) -> &'n str {
        self.nearest(address).1
    }

    fn find(&self, address: &str) -> Setting {
        let (frame, rest) = self.nearest(address);
        let mut names = rest.split('.');
        let first = names.next().unwrap_or_default();
        let start = match frame.entry(first) {
            Some(entry) => setting(entry.clone()),
            None if frame.is_whole => Setting::Unset,
            None => Setting::Unknown,
        };
        names.fold(start, |outer, name| match outer {
            Setting::Set(blocks) => inside(&blocks.value, name),
            other => other,
        })
    }
}

/// A member of the only block in a list.
fn inside(blocks: &Value, name: &str) -> Setting {
    let elements = blocks.elements();
    let ([only], None) = (elements.certain.as_slice(), &elements.doubt) else {
        return Setting::Unknown;
    };
    let Some(object) = only.object() else {
        return Setting::Unknown;
    };
    match (object.entry(name), object.lookup(name)) {
        (Some(entry), _) => setting(entry),
        (None, Lookup::Absent) => Setting::Unset,
        (None, _) => Setting::Unknown,
    }
}
