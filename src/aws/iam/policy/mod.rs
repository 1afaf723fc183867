//! One type for a policy, however it was written.

mod actions;
mod defect;
mod operator;
mod query;
mod read;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use defect::{Defect, DefectKind, Level};
pub use operator::{Comparison, Operator, Relation, SetOperator};

use super::catalogue::ManagedPolicy;
use crate::aws::arn::Shape;
use crate::eval::Configuration;
use crate::source::Span;
use crate::value::{Text, Truth, Unknown, Value};

#[derive(Debug)]
pub struct Policy {
    /// The string that was read.
    pub source: Value,
    /// The JSON that it holds, if that could be read.
    pub document: Option<Value>,
    pub version: Option<Value>,
    /// Those that are sure to be there come first, in the order written.
    pub statements: Vec<Statement>,
    /// Why there may be statements of which nothing is known.
    pub doubt: Option<Unknown>,
    /// Where the document departs from the policy grammar, whatever its use.
    pub defects: Vec<Defect>,
}

#[derive(Debug)]
pub struct Statement {
    /// The statement's object. Its span is the place to point at for the whole statement.
    pub value: Value,
    /// Depends where, say, a `dynamic` block's `for_each` is not known.
    pub present: Truth,
    /// `None` if absent or empty.
    pub sid: Option<Item>,
    /// `None` if it is not known, missing or misspelled.
    pub effect: Option<Effect>,
    pub actions: Option<Clause>,
    pub resources: Option<Clause>,
    pub principals: Option<Principals>,
    /// One for each pair of operator and key. All must hold.
    pub conditions: Vec<Condition>,
    /// Why it is not known which elements the statement has. An element that only may be there is
    /// read as if it were, so neither its presence nor its absence proves anything.
    pub doubt: Option<Unknown>,
    action_index: OnceCell<actions::ActionIndex>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Allow,
    Deny,
}

/// `Action`, `NotAction`, `Resource` or `NotResource`.
#[derive(Debug)]
pub struct Clause {
    /// The element's name, as written.
    pub name: Value,
    pub negated: bool,
    pub items: Vec<Item>,
}

/// One string of a policy. A list that is not known is one item, wholly unknown and only possible.
#[derive(Clone, Debug)]
pub struct Item {
    /// Has the origin.
    pub value: Value,
    /// The text with its references spelled out, for matching.
    pub shape: Shape,
    pub present: Truth,
}

/// `Principal` or `NotPrincipal`. As with a [`Clause`], if no item is sure to be present then
/// neither is the element.
#[derive(Debug)]
pub struct Principals {
    pub name: Value,
    pub negated: bool,
    pub items: Vec<(PrincipalType, Item)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PrincipalType {
    /// The bare `"Principal": "*"`.
    Everyone,
    Aws,
    Service,
    Federated,
    CanonicalUser,
    /// Not known, or not valid.
    Unknown,
}

#[derive(Debug)]
pub struct Condition {
    /// `None` if it is not known, or not valid.
    pub operator: Option<Operator>,
    /// The operator as written.
    pub operator_name: Value,
    /// Its `present` tells whether the condition is there.
    pub key: Item,
    pub values: Vec<Item>,
}

impl Policy {
    /// Reads a string of JSON from a configuration. [`super::inventory`] has every policy already read.
    pub fn read<'c>(source: &Value, config: &'c Configuration<'c>) -> Policy {
        read::policy(source, &|text| Shape::of(text, config))
    }

    /// Reads a string of JSON that refers to no resource, such as a file's.
    pub fn standalone(source: &Value) -> Policy {
        read::policy(source, &Shape::unexpanded)
    }

    /// A policy of which nothing is known.
    pub fn unknown(why: Unknown) -> Policy {
        let span = why.span();
        Policy::standalone(&Value::unknown(why, span))
    }

    /// One of AWS's own, parsed once for each thread. Its spans are `Span::NOWHERE`.
    pub fn managed(managed: ManagedPolicy) -> Rc<Policy> {
        thread_local! {
            static PARSED: RefCell<FxHashMap<&'static str, Rc<Policy>>> = RefCell::default();
        }
        let parse = || {
            Rc::new(Policy::standalone(&Value::string(
                managed.document,
                Span::NOWHERE,
            )))
        };
        PARSED.with_borrow_mut(|parsed| parsed.entry(managed.name).or_insert_with(parse).clone())
    }

    /// Whether `${aws:username}` is a variable here. Without `Version` it is plain text.
    pub fn has_variables(&self) -> bool {
        self.version
            .as_ref()
            .is_some_and(|version| version.as_str() != Some("2008-10-17"))
    }
}

impl Statement {
    pub fn span(&self) -> Span {
        self.value.span()
    }

    pub fn allows(&self) -> bool {
        self.effect == Some(Effect::Allow)
    }

    pub fn denies(&self) -> bool {
        self.effect == Some(Effect::Deny)
    }

    /// Whether the statement is sure to be there, with just the elements that were read.
    pub fn is_certain(&self) -> bool {
        self.present.is_yes() && self.doubt.is_none()
    }
}

impl Clause {
    /// Whether `test` holds for some item or, if the clause is negated, for none.
    pub fn holds(&self, test: impl FnMut(&Item) -> Truth) -> Truth {
        let any = Item::any(&self.items, test);
        if self.negated { !any } else { any }
    }
}

impl Item {
    /// The text, if it is wholly known once references are spelled out.
    pub fn as_str(&self) -> Option<&str> {
        self.shape.as_str()
    }

    /// The text as written, for messages and for the origin of a part.
    pub fn text(&self) -> Text {
        self.value.text().unwrap_or_else(|| Text::from_iter([]))
    }

    pub fn span(&self) -> Span {
        self.value.span()
    }

    /// Whether `test` holds for some item that is there.
    pub fn any<'a>(
        items: impl IntoIterator<Item = &'a Item>,
        mut test: impl FnMut(&Item) -> Truth,
    ) -> Truth {
        Truth::any(
            items
                .into_iter()
                .map(|item| test(item).and(item.present.clone())),
        )
    }
}

impl Condition {
    /// Whether the key is known to be `key`, ignoring case.
    pub fn is_on(&self, key: &str) -> bool {
        self.key
            .as_str()
            .is_some_and(|own| own.eq_ignore_ascii_case(key))
    }
}
