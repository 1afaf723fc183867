//! Functions that compare the members of collections with each other.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::arguments::Members;
use super::{Call, Outcome};
use crate::eval::types::{Type, common_type};
use crate::source::Span;
use crate::value::{Encoding, ListBuilder, ListKind, Truth, Value};

/// With more pairs to compare than this, a value that is not wholly known may equal any other.
const MAX_COMPARED: usize = 64;

/// Says quickly whether a value is among others of its type.
#[derive(Default)]
struct Index {
    keys: FxHashSet<Key>,
    known: Vec<Value>,
    doubtful: Vec<(Value, Truth)>,
}

/// Equal for known values that are.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    String(SmolStr),
    Json(SmolStr),
}

impl Key {
    fn of(value: &Value) -> Option<Key> {
        let json = || Value::encoded(Encoding::Json, value.clone(), None, Span::NOWHERE);
        match value.is_string() {
            true => value.to_known_string().map(Key::String),
            false => value
                .is_known()
                .then(json)?
                .to_known_string()
                .map(Key::Json),
        }
    }
}

impl Index {
    fn of(members: Members) -> Index {
        let mut index = Index::default();
        for (member, present) in members.items {
            index.insert(member, present);
        }
        index
    }

    fn insert(&mut self, value: Value, present: Truth) {
        match Key::of(&value).filter(|_| present.is_yes()) {
            Some(key) => {
                self.keys.insert(key);
                self.known.push(value);
            }
            None => self.doubtful.push((value, present)),
        }
    }

    fn contains(&self, value: &Value) -> Truth {
        let known: &[Value] = match Key::of(value) {
            Some(key) if self.keys.contains(&key) => return Truth::Yes,
            Some(_) => &[],
            None => &self.known,
        };
        if known.len() + self.doubtful.len() > MAX_COMPARED {
            return Truth::Depends(match self.doubtful.first() {
                Some((_, Truth::Depends(why))) => why.clone(),
                Some((other, _)) => other.why_unknown(),
                None => value.why_unknown(),
            });
        }
        let doubtful = self.doubtful.iter();
        let doubtful = doubtful.map(|(other, present)| present.clone().and(other.equals(value)));
        // One side of each comparison is in doubt, so no later one can be a yes.
        let mut answers = (known.iter().map(|other| other.equals(value))).chain(doubtful);
        answers.find(|it| !it.is_no()).unwrap_or(Truth::No)
    }
}

/// The members of each list, all converted to one type.
fn unified(call: &Call, lists: &[Value]) -> Outcome<Vec<Members>> {
    call.reserve_arguments()?;
    let certain = lists.iter().filter_map(Value::list);
    let members = Vec::from_iter(certain.flat_map(|list| list.certain()));
    let mixed = || call.error("the members are not all of one type");
    let of = Type::List(Box::new(common_type(&members).ok_or_else(mixed)?));
    let convert = |list| call.members_of(&call.convert(list, &of)?);
    lists.iter().map(convert).collect()
}

pub fn distinct(call: &Call) -> Outcome {
    let members = call.members_of(&call.list_value(0, Type::Any)?)?;
    let mut result = members.builder();
    let mut seen = Index::default();
    for (member, present) in members.items {
        // What is not known is never sure to be a repeat, and one doubt is enough.
        if member.is_known() || !result.is_in_doubt() {
            match seen.contains(&member) {
                Truth::Yes => continue,
                Truth::No => {}
                // It is a member either way: only the length is in doubt.
                Truth::Depends(why) => result.doubt(&why),
            }
        }
        result.push_if(&present, member.clone());
        seen.insert(member, present);
    }
    Ok(result.finish(ListKind::List, call.span))
}

pub fn setunion(call: &Call) -> Outcome {
    let mut result = ListBuilder::default();
    for members in unified(call, call.arguments)? {
        for (member, present) in members.items {
            result.push_if(&present, member);
        }
    }
    Ok(result.finish(ListKind::Set, call.span))
}

pub fn setintersection(call: &Call) -> Outcome {
    filter_first(call, |in_other| in_other)
}

pub fn setsubtract(call: &Call) -> Outcome {
    filter_first(call, |in_other| !in_other)
}

/// The first set's members for which `keep` holds of their being in each other set.
fn filter_first(call: &Call, keep: fn(Truth) -> Truth) -> Outcome {
    let mut sets = unified(call, call.arguments)?.into_iter();
    let first = sets.next().map(|first| first.items).unwrap_or_default();
    let others = Vec::from_iter(sets.map(Index::of));
    call.spend_on_members(first.len().saturating_mul(others.len()))?;
    let mut result = ListBuilder::default();
    for (member, present) in first {
        let kept = Truth::all(others.iter().map(|other| keep(other.contains(&member))));
        result.push_if(&present.and(kept), member);
    }
    Ok(result.finish(ListKind::Set, call.span))
}

pub fn matchkeys(call: &Call) -> Outcome {
    let values = call.items_of(&call.list_value(0, Type::Any)?)?;
    if call.items_of(call.value(1)?)?.len() != values.len() {
        return Err(call.error("the lists of keys and of values differ in length"));
    }
    let mut lists = unified(call, &[call.value(1)?.clone(), call.value(2)?.clone()])?;
    let wanted = lists.pop().map(Index::of).unwrap_or_default();
    let keys = lists.pop().map(|keys| keys.items).unwrap_or_default();
    let mut result = ListBuilder::default();
    for (value, (key, _)) in values.into_iter().zip(keys) {
        result.push_if(&wanted.contains(&key), value);
    }
    Ok(result.finish(ListKind::List, call.span))
}

pub fn setproduct(call: &Call) -> Outcome {
    call.reserve_arguments()?;
    let mut result = ListBuilder::default();
    let mut factors = Vec::new();
    let mut kind = ListKind::List;
    for value in call.arguments {
        if value.list().is_some_and(|it| it.kind() == ListKind::Set) {
            kind = ListKind::Set;
        }
        factors.push(call.members_of(&call.convert(value, &Type::List(Box::new(Type::Any)))?)?);
    }
    if factors.iter().any(|factor| factor.items.is_empty()) {
        return Ok(result.finish(kind, call.span));
    }
    call.reserve(product_weight(&factors))?;
    if let Some(why) = factors.iter().find_map(|factor| factor.doubt.as_ref()) {
        result.doubt(why);
    }
    let rows = factors.iter().map(|factor| factor.items.iter());
    for row in rows.multi_cartesian_product() {
        let present = Truth::all(row.iter().map(|(_, present)| present.clone()));
        let items = row.iter().map(|(item, _)| item.clone());
        result.push_if(&present, Value::tuple(items, call.span));
    }
    Ok(result.finish(kind, call.span))
}

fn product_weight(factors: &[Members]) -> usize {
    let lengths = factors.iter().map(|factor| factor.items.len());
    let mean_weight = |factor: &Members| {
        let total: usize = factor.items.iter().map(|(it, _)| it.size().weight).sum();
        total / factor.items.len().max(1)
    };
    lengths.fold(factors.iter().map(mean_weight).sum(), usize::saturating_mul)
}
