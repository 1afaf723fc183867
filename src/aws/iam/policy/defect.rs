//! Departures from the policy grammar, noted while a policy is read.

use std::fmt;

use smol_str::SmolStr;

use super::Operator;
use crate::spelling::typo_of;
use crate::value::{Entry, Origin, Truth};

#[derive(Clone, Debug)]
pub struct Defect {
    pub kind: DefectKind,
    /// The text at fault or, for something missing, the object that lacks it.
    pub origin: Origin,
    /// Whether the part at fault is sure to be in the policy.
    pub present: Truth,
}

/// The object in which a key stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Document,
    Statement,
    /// Its keys are `AWS`, `Service` and so on.
    Principal,
    /// Its keys are operators.
    Condition,
    /// Its keys are condition keys.
    Operator,
}

impl Level {
    fn fixed_keys(self) -> impl Iterator<Item = &'static str> {
        let keys = match self {
            Level::Document => "Version Id Statement",
            Level::Statement => {
                "Sid Effect Action NotAction Resource NotResource Principal NotPrincipal Condition"
            }
            Level::Principal => "AWS Service Federated CanonicalUser",
            Level::Condition | Level::Operator => "",
        };
        keys.split_whitespace()
    }

    pub(super) fn has_key(self, key: &str) -> bool {
        match self {
            Level::Condition => Operator::parse(key).is_some(),
            Level::Operator => true,
            _ => self.fixed_keys().any(|known| known == key),
        }
    }
}

impl DefectKind {
    /// The key that an unknown one is a typo of.
    pub fn correction(&self) -> Option<String> {
        let DefectKind::UnknownKey { level, key } = self else {
            return None;
        };
        let names: Vec<String> = match level {
            Level::Condition => Operator::all().map(|each| each.to_string()).collect(),
            _ => level.fixed_keys().map(str::to_owned).collect(),
        };
        typo_of(key, names.iter().map(String::as_str)).map(str::to_owned)
    }
}

/// Whether `Principal` and `Resource` belong depends on the policy's use, so that is not judged here.
#[derive(Clone, Debug)]
pub enum DefectKind {
    /// With the parser's message. An empty string, which many arguments take for "no policy", is one too.
    NotJson(&'static str),
    /// An element, a type of principal or an operator that the grammar does not have.
    UnknownKey { level: Level, key: SmolStr },
    /// A key given twice. The origin is that of `dropped`'s key.
    RepeatedKey {
        level: Level,
        dropped: Entry,
        kept: Entry,
    },
    /// `Statement`, `Effect` or `Action`.
    Missing(&'static str),
    /// Both this element and its `Not` form.
    WithNegation(&'static str),
    /// A `Version`, an `Effect` or a bare `Principal` that is none of the words allowed.
    BadValue {
        element: &'static str,
        expected: &'static str,
    },
    /// `found` is a [`crate::value::Value::type_name`], and may be `null`.
    WrongType {
        element: &'static str,
        expected: &'static str,
        found: &'static str,
    },
    /// A list, or a `Principal`, with nothing in it.
    Empty(&'static str),
}

/// A clause that names the fault.
impl fmt::Display for DefectKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            DefectKind::NotJson(message) => write!(f, "it is not JSON: {message}"),
            DefectKind::UnknownKey { level, key } => match level {
                Level::Document => write!(f, "a policy has no element `{key}`"),
                Level::Statement => write!(f, "a statement has no element `{key}`"),
                Level::Principal => write!(f, "`{key}` is not a type of principal"),
                Level::Condition | Level::Operator => {
                    write!(f, "`{key}` is not a condition operator")
                }
            },
            DefectKind::RepeatedKey { kept, .. } => match kept.key.text() {
                Some(key) => write!(f, "`{key}` is given twice"),
                None => f.write_str("a key is given twice"),
            },
            DefectKind::Missing(element) => write!(f, "{element} is missing"),
            DefectKind::WithNegation(element) => {
                write!(f, "a statement has both {element} and Not{element}")
            }
            DefectKind::BadValue { element, expected } => write!(f, "{element} must be {expected}"),
            DefectKind::WrongType {
                element,
                expected,
                found,
            } => write!(f, "{element} must be {expected}, but is {found}"),
            DefectKind::Empty(element) => write!(f, "{element} is empty"),
        }
    }
}
