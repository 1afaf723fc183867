//! Why a value does not fit a type, and what a type drops from one that does.

use std::collections::BTreeMap;
use std::fmt;

use smol_str::SmolStr;

use super::{Field, Type};
use crate::eval::failure::{Failure, Mistake};
use crate::source::Span;
use crate::spelling::typo_of;
use crate::value::{ObjectView, Origin, Value};

/// Each unknown attribute is compared with each attribute of the type.
const MAX_COMPARED_NAMES: usize = 10_000;

#[derive(Debug)]
pub enum Misfit {
    /// This part of the value is not what the type asks for.
    Part {
        part: Value,
        problem: String,
    },
    /// Terraform goes by the types of null and unknown members, which values here do not show.
    PerhapsMixed,
    TooLarge,
}

impl Misfit {
    pub(super) fn of(part: &Value, problem: impl Into<String>) -> Misfit {
        Misfit::Part {
            part: part.clone(),
            problem: problem.into(),
        }
    }

    pub(super) fn mixed(members: &[Value]) -> Misfit {
        match members.first() {
            Some(first) if members.iter().all(shows_its_type) => Misfit::of(first, MIXED),
            _ => Misfit::PerhapsMixed,
        }
    }

    pub(super) fn in_attribute(mut self, name: &str) -> Misfit {
        if let Misfit::Part { problem, .. } = &mut self {
            *problem = format!("in `{name}`: {problem}");
        }
        self
    }

    pub(super) fn within(mut self, container: &Origin) -> Misfit {
        if let Misfit::Part { part, .. } = &mut self {
            *part = part.within(container);
        }
        self
    }

    pub fn into_failure(self, mistake: Mistake, span: Span, message: String) -> Failure {
        match self {
            Misfit::Part { part, .. } => Failure::of(mistake, span, message).culprit(&part),
            Misfit::PerhapsMixed => Failure::error(span, message),
            Misfit::TooLarge => Failure::limit(span, message),
        }
    }
}

const MIXED: &str = "the members are not all of one type";

impl fmt::Display for Misfit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Misfit::Part { problem, .. } => problem,
            Misfit::PerhapsMixed => MIXED,
            Misfit::TooLarge => "the value is too large",
        })
    }
}

/// Whether no part is null, or is of a type or a length that is not known.
pub fn shows_its_type(value: &Value) -> bool {
    let mut shows = value.has_known_members();
    value.each_leaf(&mut |leaf| shows &= !leaf.is_null() && !leaf.is_opaque());
    shows
}

impl Type {
    /// Calls `visit` with each key that conversion drops and that is a typo of an optional attribute
    /// which is left out, and with that attribute. Other keys are often passed along on purpose.
    pub fn each_misspelt(&self, value: &Value, visit: &mut dyn FnMut(&Value, &str)) {
        match (self, value.list(), value.object()) {
            (Type::List(of) | Type::Set(of), Some(list), _) if of.has_fields() => {
                (list.certain()).for_each(|item| of.each_misspelt(&item, visit));
            }
            (Type::Tuple(types), Some(list), _) if list.doubt().is_none() => {
                let items = types.iter().zip(list.certain());
                items.for_each(|(of, item)| of.each_misspelt(&item, visit));
            }
            (Type::Map(of), _, Some(map)) if of.has_fields() => {
                (map.known()).for_each(|entry| of.each_misspelt(&entry.value, visit));
            }
            (Type::Object(fields), _, Some(object)) => {
                misspelt_in(object, value.origin(), fields, visit)
            }
            _ => {}
        }
    }

    fn has_fields(&self) -> bool {
        match self {
            Type::Any | Type::Unchecked | Type::String | Type::Number | Type::Bool => false,
            Type::List(element) | Type::Set(element) | Type::Map(element) => element.has_fields(),
            Type::Tuple(items) => items.iter().any(Type::has_fields),
            Type::Object(_) => true,
        }
    }
}

fn misspelt_in(
    object: ObjectView,
    origin: &Origin,
    fields: &BTreeMap<SmolStr, Field>,
    visit: &mut dyn FnMut(&Value, &str),
) {
    let can_compare = object.doubt().is_none()
        && object.known().len().saturating_mul(fields.len()) <= MAX_COMPARED_NAMES;
    for entry in object.stored_known() {
        if let Some(field) = fields.get(entry.name()) {
            if field.of.has_fields() {
                field.of.each_misspelt(&entry.value.within(origin), visit);
            }
        } else if can_compare
            && !entry.value.is_null()
            && !entry.key.within(origin).size().sensitive
        {
            let left_out = fields
                .iter()
                .filter(|(name, field)| field.default.is_some() && object.entry(name).is_none());
            if let Some(meant) = typo_of(entry.name(), left_out.map(|(name, _)| name.as_str())) {
                visit(&entry.key.within(origin), meant);
            }
        }
    }
}
