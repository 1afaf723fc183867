//! The lengths, ranges, patterns and lists of values that AWS's API models give for arguments.

mod alphabet;
pub mod documents;
pub mod offerings;
mod table;

use std::borrow::Cow;
use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::eval::{Argument, ProviderId, Resource};
use crate::provider::Limit;
use crate::source::Span;
use crate::value::{ObjectBuilder, ObjectKind, Origin, Text, Truth, Value};

pub use table::{Limits, Part, date};

/// No name, description or id is longer. Documents are, and their size is counted in other ways.
const MAX_MATCHED_BYTES: usize = 8192;

/// A value that is beyond one of its argument's limits.
pub struct Breach {
    pub limits: &'static Limits,
    pub excess: Excess,
    pub value: Value,
    /// Where the argument's name is written.
    pub name_span: Span,
    /// Where its expression is written, or failing that its name.
    pub span: Span,
    pub present: Truth,
}

pub enum Excess {
    /// A character that is not allowed, and where it is written.
    Character(char, Origin),
    /// The length of the text's known parts, and the most that is allowed.
    TooLong(usize, usize),
    TooMany(usize, usize),
    TooFew(usize, usize),
    Beyond(&'static Limit),
}

/// Whether all of a provider's default tags keep a limit, which goes by its address.
#[derive(Default)]
struct SoundDefaults(RefCell<FxHashMap<(ProviderId, usize), bool>>);

/// Evaluates only the arguments that have a limit.
pub fn breaches(resource: Resource) -> Vec<Breach> {
    let mut found = Vec::new();
    for limits in table::of_type(resource.type_name()) {
        for argument in resource.at(limits.path) {
            found.extend(breaches_in(&argument, limits));
        }
        if limits.path == "tags" && !has_sound_defaults(resource, limits) {
            let own = resource.get("tags");
            let is_kept = |key: &str| own.as_ref().is_none_or(|own| own.get(key).is_none());
            for argument in default_tags(resource, is_kept) {
                found.extend(breaches_in(&argument, limits));
            }
        }
    }
    found
}

fn breaches_in(argument: &Argument, limits: &'static Limits) -> impl Iterator<Item = Breach> {
    let is_sound = is_plainly_within(limits, &argument.value);
    let parts = (!is_sound).then(|| parts(limits.part, argument));
    parts
        .into_iter()
        .flatten()
        .filter_map(move |(value, present)| {
            Some(Breach {
                limits,
                excess: excess(limits, &value)?,
                value,
                name_span: argument.span,
                span: argument.value_span,
                present: argument.present.clone().and(present),
            })
        })
}

/// A quick test that settles most maps, such as tags, without taking their entries out.
fn is_plainly_within(limits: &'static Limits, value: &Value) -> bool {
    match (limits.part, value.object()) {
        (Part::Count, Some(map)) => limits.most.is_none_or(|most| map.known().len() <= most),
        (Part::Key | Part::Text, Some(map)) if map.doubt().is_none() => {
            let mut parts = map.stored_known().iter().map(|entry| match limits.part {
                Part::Key => &entry.key,
                _ => &entry.value,
            });
            parts.all(|part| excess(limits, part).is_none())
        }
        _ => false,
    }
}

fn has_sound_defaults(resource: Resource, limits: &'static Limits) -> bool {
    let known = resource.config().model(|_| SoundDefaults::default());
    let key = (resource.provider_id(), std::ptr::from_ref(limits).addr());
    *known.0.borrow_mut().entry(key).or_insert_with(|| {
        let tags = default_tags(resource, |_| true);
        (tags.iter()).all(|tag| breaches_in(tag, limits).next().is_none())
    })
}

/// Some of the provider's default tags, each as a map of its own.
fn default_tags(resource: Resource, is_kept: impl Fn(&str) -> bool) -> Vec<Argument> {
    let defaults = resource.default_tags();
    let Some(defaults) = defaults.object() else {
        return Vec::new();
    };
    let kept = defaults.known().filter(|entry| is_kept(entry.name()));
    kept.map(|entry| {
        let span = entry.key.span();
        let mut tag = ObjectBuilder::default();
        tag.insert(entry.key, entry.value);
        Argument {
            owner: resource,
            path: "tags",
            name: "tags",
            span,
            value_span: span,
            value: tag.finish(ObjectKind::Map, span),
            block: None,
            present: Truth::Yes,
            present_in_block: Truth::Yes,
        }
    })
    .collect()
}

/// What the limits are about: the argument as a whole, or each of its keys or members.
fn parts(part: Part, argument: &Argument) -> Vec<(Value, Truth)> {
    match (part, argument.value.object()) {
        (Part::Count, _) => vec![(argument.value.clone(), Truth::Yes)],
        (Part::Key, None) => Vec::new(),
        (_, None) => argument.value.flattened(),
        (_, Some(map)) => {
            let entries = map.with_presence();
            let sent = entries.filter(|(entry, _)| !entry.value.is_null());
            sent.map(|(entry, present)| match part {
                Part::Key => (entry.key, present),
                _ => (entry.value, present),
            })
            .collect()
        }
    }
}

fn excess(limits: &'static Limits, value: &Value) -> Option<Excess> {
    match limits.part {
        Part::Count => in_count(limits, value),
        // The provider leaves out zero, and takes -1 for "not set".
        Part::Number if value.to_i64().is_some_and(|number| number <= 0) => None,
        Part::Number => beyond(limits, value),
        // The provider rewrites documents before it sends them.
        Part::Text | Part::Key if value.decoded().is_some() => None,
        Part::Text | Part::Key => in_text(limits, value),
    }
}

fn beyond(limits: &'static Limits, value: &Value) -> Option<Excess> {
    let mut all = limits.of_known.iter();
    all.find(|limit| limit.refuses(value)).map(Excess::Beyond)
}

fn in_count(limits: &Limits, value: &Value) -> Option<Excess> {
    let (count, is_exact) = match (value.list(), value.object()) {
        (Some(list), _) => distinct_members(value, list.doubt().is_none()),
        (_, Some(map)) => (map.known().filter(|e| e.value.is_set()).count(), false),
        (None, None) => return None,
    };
    let most = limits.most.filter(|most| count > *most);
    let least = (limits.fewest).filter(|least| is_exact && (1..*least).contains(&count));
    most.map(|most| Excess::TooMany(count, most))
        .or(least.map(|least| Excess::TooFew(count, least)))
}

/// How many members are sure to remain if the list is made a set, and whether it can have no more.
fn distinct_members(list: &Value, is_whole: bool) -> (usize, bool) {
    let members = list.elements().certain;
    let mut texts = rustc_hash::FxHashSet::default();
    let is_new = |member: &&Value| match member.text() {
        Some(text) => member.is_set() && texts.insert(text.identity()),
        None => member.object().is_some(),
    };
    // Terraform 0.11 flattens a member that turns out to be a list.
    let is_exact = is_whole
        && members
            .iter()
            .all(|each| each.is_string() || each.object().is_some());
    (members.iter().filter(is_new).count(), is_exact)
}

fn in_text(limits: &'static Limits, value: &Value) -> Option<Excess> {
    let skeleton = match value.as_str() {
        Some(known) => Cow::Borrowed(known),
        None => Cow::Owned(value.stored_text()?.skeleton().into()),
    };
    if skeleton.trim_start().starts_with(['{', '[']) && skeleton.contains('"') {
        return None;
    }
    let length = skeleton.chars().filter(|c| *c != Text::GAP).count();
    if let Some(most) = limits.most.filter(|most| length > *most) {
        return Some(Excess::TooLong(length, most));
    }
    if length == 0 || skeleton.len() > MAX_MATCHED_BYTES {
        return None;
    }
    if let Some((at, character)) = limits.alphabet().and_then(|all| all.stranger_in(&skeleton)) {
        let origin = value.text()?.origin_at(at..at + character.len_utf8())?;
        return Some(Excess::Character(character, origin));
    }
    let excess = beyond(limits, value)?;
    // A provider may give an argument back in another form, as a zone's name without its last dot.
    let mut pieces = value.text()?.into_pieces().into_iter();
    (!pieces.any(|piece| piece.origin.is_read_back())).then_some(excess)
}
