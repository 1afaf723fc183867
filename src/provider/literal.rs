//! Reads a block as it is for every instance, or for none: literals are known, and all else is not.

use super::names::Role;
use crate::eval::{Configuration, argument_names, block_name};
use crate::source::Span;
use crate::syntax::{Block, Body, Expr, ExprKind};
use crate::value::{
    Entry, ListBuilder, ListKind, ObjectBuilder, ObjectKind, Origin, Unknown, Value,
};

pub fn entries<'c>(config: &'c Configuration<'c>, body: &Body, role: Role) -> Vec<Entry> {
    let names = argument_names(body).filter(|(name, _)| !role.reserves(name));
    let entry = |(name, span): (&smol_str::SmolStr, Span)| {
        let named = |block: &&Block| block_name(block) == name;
        let value = match body.attribute(name) {
            Some(attribute) => value(config, &attribute.value),
            None => blocks(config, body.blocks.iter().filter(named), span),
        };
        let key = Value::string(name.clone(), span);
        Entry { key, value }
    };
    names.map(entry).collect()
}

fn blocks<'b, 'c>(
    config: &'c Configuration<'c>,
    blocks: impl Iterator<Item = &'b Block>,
    span: Span,
) -> Value {
    let mut list = ListBuilder::default();
    for block in blocks {
        if block.kind == "dynamic" {
            list.doubt(&not_literal(block.header));
        } else {
            list.push(object(
                entries(config, &block.body, Role::Nested),
                block.header,
            ));
        }
    }
    list.finish(ListKind::List, span)
}

fn value<'c>(config: &'c Configuration<'c>, expr: &Expr) -> Value {
    let span = expr.span;
    let known = match &expr.kind {
        ExprKind::Tuple(items) => {
            let items = items.iter().map(|item| value(config, item));
            Some(Value::tuple(items, span))
        }
        ExprKind::Object(entries) => {
            let entries = entries.iter().map(|(key, member)| {
                let key = Value::string(key.written_text()?, Origin::at(key.span));
                let value = value(config, member);
                Some(Entry { key, value })
            });
            let entries: Option<Vec<Entry>> = entries.collect();
            entries.map(|entries| object(entries, span))
        }
        _ if is_constant(expr) => config.value_of(expr).ok(),
        _ => None,
    };
    known.unwrap_or_else(|| Value::unknown(not_literal(span), span))
}

fn is_constant(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Null | ExprKind::Bool(_) | ExprKind::Number(_) | ExprKind::String(_) => true,
        ExprKind::Unary(_, operand) => is_constant(operand),
        _ => expr.written_text().is_some(),
    }
}

fn object(entries: Vec<Entry>, span: Span) -> Value {
    let mut object = ObjectBuilder::default();
    for entry in entries {
        object.insert(entry.key, entry.value);
    }
    object.finish(ObjectKind::Object, span)
}

fn not_literal(span: Span) -> Unknown {
    Unknown::because("it is not a literal", span)
}
