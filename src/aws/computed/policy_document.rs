//! Renders `aws_iam_policy_document` as the provider does, into a value with the shape of its JSON.
//!
//! Each element keeps the origin of its argument: the key `Action` is at `actions`, a statement at
//! its block's header, and a condition's operator at the value of `test`.

use std::borrow::Cow;

use smol_str::SmolStr;

use super::statements::{MAX_STATEMENTS, Present, Statements};
use crate::eval::Resource;
use crate::source::Span;
use crate::value::{
    Encoding, JsonError, ListBuilder, ListKind, ObjectBuilder, ObjectKind, Piece, Reason, Text,
    Truth, Unknown, Value,
};

pub fn render(document: Resource) -> Value {
    let span = document.span();
    let Some(statements) = merged(document) else {
        let why = format!("a policy document has more than {MAX_STATEMENTS} statements");
        return document.config().unknown(Reason::Limit, why, span);
    };
    let mut policy = ObjectBuilder::default();
    let version = document
        .get("version")
        .unwrap_or_else(|| Value::string("2012-10-17", span));
    policy.insert(
        Value::string("Version", document.span_of("version")),
        version,
    );
    if let Some(id) = document
        .get("policy_id")
        .filter(|id| id.as_str() != Some(""))
    {
        policy.insert(Value::string("Id", document.span_of("policy_id")), id);
    }
    if !statements.is_empty() {
        let mut list = ListBuilder::default();
        statements
            .into_iter()
            .for_each(|(statement, present)| list.push_if(&present, statement));
        policy.insert(
            Value::string("Statement", span),
            list.finish(ListKind::Tuple, span),
        );
    }
    Value::encoded(
        Encoding::Document,
        policy.finish(ObjectKind::Object, span),
        None,
        span,
    )
}

fn documents(document: Resource, single: &str, list: &str) -> Vec<Present> {
    let (single, list) = (document.each(single), document.each(list));
    let given = single.with_presence().chain(list.with_presence());
    given
        .filter(|(text, _)| !text.is_null() && text.as_str() != Some(""))
        .map(|(text, present)| (text.clone(), present))
        .collect()
}

fn statements_of(document: &Value, present: &Truth) -> Vec<Present> {
    let why = match document.parse_json() {
        Ok(policy) => {
            let statements = policy.each("Statement");
            return statements
                .with_presence()
                .map(|(statement, there)| (statement.clone(), there.and(present.clone())))
                .collect();
        }
        Err(JsonError::Unknown(why)) => why,
        Err(JsonError::Malformed { origin, .. }) => {
            Unknown::because("a merged document is not valid JSON", origin.span())
        }
    };
    vec![(
        Value::unknown(why.clone(), document.origin().clone()),
        Truth::Depends(why),
    )]
}

/// The source documents' statements, then its own, then the overrides'. `None` past the limit.
fn merged(document: Resource) -> Option<Vec<Present>> {
    let mut statements = Statements::default();
    for (source, present) in documents(document, "source_json", "source_policy_documents") {
        statements.append(statements_of(&source, &present))?;
    }
    let own = document.each("statement");
    let own = own
        .with_presence()
        .map(|(block, present)| (statement(block), present));
    statements.overlay(own.collect())?;
    for (source, present) in documents(document, "override_json", "override_policy_documents") {
        statements.overlay(statements_of(&source, &present))?;
    }
    Some(statements.into_vec())
}

fn statement(block: &Value) -> Value {
    if block.object().is_none() {
        return Value::unknown_from([block], block.span());
    }
    let mut statement = ObjectBuilder::default();
    let mut set = |key: &str, argument: &str, value: Option<Value>| {
        value
            .into_iter()
            .for_each(|value| statement.insert(Value::string(key, block.span_of(argument)), value));
    };
    set(
        "Sid",
        "sid",
        (block.get("sid").filter(|sid| sid.as_str() != Some(""))).map(as_string),
    );
    set(
        "Effect",
        "effect",
        Some(
            block
                .get("effect")
                .unwrap_or_else(|| Value::string("Allow", block.span())),
        ),
    );
    for (key, argument) in [
        ("Action", "actions"),
        ("NotAction", "not_actions"),
        ("Resource", "resources"),
        ("NotResource", "not_resources"),
    ] {
        let strings = block
            .get(argument)
            .map(|set| Strings::of(&set, ListKind::Set));
        set(
            key,
            argument,
            strings
                .filter(|strings| !strings.is_empty())
                .map(Strings::finish),
        );
    }
    set("Principal", "principals", principals(block, "principals"));
    set(
        "NotPrincipal",
        "not_principals",
        principals(block, "not_principals"),
    );
    set("Condition", "condition", conditions(block));
    statement.finish(ObjectKind::Object, block.span())
}

/// Terraform converts a number or a bool for an argument that takes a string.
fn as_string(value: Value) -> Value {
    match value.to_known_string().filter(|_| !value.is_string()) {
        Some(text) => Value::string(text, value.origin().clone()),
        None => value,
    }
}

/// The strings under one key, which several blocks may add to.
struct Strings {
    items: Vec<Present>,
    /// The argument that gave the first of them.
    source: Value,
}

impl Strings {
    /// The provider writes a set in falling order.
    fn of(value: &Value, kind: ListKind) -> Strings {
        let mut list = ListBuilder::default();
        for (item, present) in value
            .elements()
            .with_presence()
            .filter(|(item, _)| !item.is_null())
        {
            list.push_if(&present, with_policy_variables(item));
        }
        let list = list.finish(kind, value.span()).elements();
        let mut items: Vec<Present> = list
            .with_presence()
            .map(|(item, present)| (item.clone(), present))
            .collect();
        if kind == ListKind::Set {
            items.reverse();
        }
        Strings {
            items,
            source: value.clone(),
        }
    }

    fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    fn only_if(mut self, present: &Truth) -> Strings {
        self.items
            .iter_mut()
            .for_each(|(_, there)| *there = there.clone().and(present.clone()));
        self
    }

    /// One string stands alone, without a list.
    fn finish(self) -> Value {
        if let [(only, Truth::Yes)] = self.items.as_slice() {
            return only.clone();
        }
        let mut list = ListBuilder::default();
        self.items
            .into_iter()
            .for_each(|(item, present)| list.push_if(&present, item));
        list.finish(ListKind::Tuple, self.source.span())
    }
}

/// Makes a string of the value, in which `&{` stands for IAM's own `${`.
fn with_policy_variables(value: &Value) -> Value {
    let is_marked = |piece: &Piece| piece.as_str().is_some_and(|text| text.contains("&{"));
    let is_plain = |text: Cow<Text>| !text.pieces().iter().any(is_marked);
    if value.is_opaque() || (value.is_string() && value.stored_text().is_some_and(is_plain)) {
        return value.clone();
    }
    let Some(text) = value.text() else {
        return value.clone();
    };
    let replaced = text.into_pieces().into_iter().map(|piece| {
        match piece.as_str().filter(|_| is_marked(&piece)) {
            Some(literal) => Piece::literal(literal.replace("&{", "${"), piece.origin.altered()),
            None => piece,
        }
    });
    Value::from_text(replaced.collect(), value.span())
}

/// Entries that gather under keys which may be known only in part.
struct Groups<T>(Vec<Group<T>>);

struct Group<T> {
    identity: SmolStr,
    key: Value,
    present: Truth,
    members: Vec<T>,
}

impl<T> Groups<T> {
    fn new() -> Groups<T> {
        Groups(Vec::new())
    }

    fn add(&mut self, key: Value, present: Truth, member: T) {
        let identity = key
            .stored_text()
            .map(|text| text.identity())
            .unwrap_or_default();
        match self.0.iter_mut().find(|group| group.identity == identity) {
            Some(group) => {
                group.present = group.present.clone().or(present);
                group.members.push(member);
            }
            None => self.0.push(Group {
                identity,
                key,
                present,
                members: vec![member],
            }),
        }
    }

    /// The known keys go last: the provider merges blocks, so an unknown key never replaces one.
    fn finish(mut self, span: Span, value: impl Fn(Vec<T>) -> Value) -> Value {
        self.0
            .sort_by_key(|group| group.present.is_yes() && group.key.is_known());
        let mut object = ObjectBuilder::default();
        self.0
            .into_iter()
            .for_each(|group| object.insert_if(&group.present, group.key, value(group.members)));
        object.finish(ObjectKind::Object, span)
    }
}

/// With one block, its strings are there whenever its key is.
fn joined(mut parts: Vec<(Strings, Truth)>) -> Value {
    if parts.len() == 1 {
        parts
            .iter_mut()
            .for_each(|(_, present)| *present = Truth::Yes);
    }
    let all = parts
        .into_iter()
        .map(|(strings, present)| strings.only_if(&present))
        .reduce(|mut all, more| {
            all.items.extend(more.items);
            all
        });
    all.map_or(Value::null(Span::NOWHERE), Strings::finish)
}

fn required(block: &Value, name: &str) -> Value {
    block.get(name).unwrap_or_else(|| {
        Value::unknown(
            Unknown::because(format!("`{name}` is not set"), block.span()),
            block.span(),
        )
    })
}

fn principals(statement: &Value, argument: &str) -> Option<Value> {
    let blocks = statement.each(argument);
    let span = blocks.all().next()?.span();
    let mut by_type = Groups::new();
    for (block, present) in blocks.with_presence() {
        let (kind, identifiers) = (required(block, "type"), required(block, "identifiers"));
        let strings = Strings::of(&identifiers, ListKind::Set);
        if kind.as_str() == Some("*") && blocks.all().count() == 1 {
            return Some(match strings.items.as_slice() {
                [(anyone, Truth::Yes)] if present.is_yes() && anyone.as_str() == Some("*") => {
                    anyone.clone()
                }
                _ if present.is_yes() && identifiers.is_known() => {
                    Groups::single(kind, strings, span)
                }
                _ => Value::unknown_from(statement.get(argument).iter(), span),
            });
        }
        by_type.add(kind, present.clone(), (strings, present));
    }
    Some(by_type.finish(span, joined))
}

impl Groups<(Strings, Truth)> {
    fn single(key: Value, strings: Strings, span: Span) -> Value {
        let mut groups = Groups::new();
        groups.add(key, Truth::Yes, (strings, Truth::Yes));
        groups.finish(span, joined)
    }
}

fn conditions(statement: &Value) -> Option<Value> {
    let blocks = statement.each("condition");
    let span = blocks.all().next()?.span();
    let mut by_test = Groups::new();
    for (block, present) in blocks.with_presence() {
        by_test.add(required(block, "test"), present.clone(), (block, present));
    }
    Some(by_test.finish(span, |blocks| {
        let span = blocks.first().map_or(span, |(block, _)| block.span());
        let mut by_key = Groups::new();
        for (block, present) in blocks {
            let values = Strings::of(&required(block, "values"), ListKind::List);
            by_key.add(
                with_policy_variables(&required(block, "variable")),
                present.clone(),
                (values, present),
            );
        }
        by_key.finish(span, joined)
    }))
}
