//! Values that have the shape of a sensitive one, and none of its letters or digits.

use std::rc::Rc;

use crate::number::Number;
use crate::value::{Kind, ListBuilder, ObjectBuilder, Piece, Value};

/// Keeps keys, punctuation and origins, so that the configuration mostly goes the same way with it.
pub(super) fn stand_in(value: &Value) -> Value {
    // What is sensitive already has been replaced, and must stay equal to its copies.
    if value.origin().is_sensitive() {
        return value.clone();
    }
    let other = in_collection(value).or_else(|| in_scalar(value));
    other.map_or_else(
        || value.clone(),
        |other| other.with_origin(value.origin().clone()),
    )
}

fn in_collection(value: &Value) -> Option<Value> {
    if let Some((encoding, source)) = value.decoded() {
        return Some(Value::encoded(
            encoding,
            stand_in(&source),
            None,
            value.span(),
        ));
    }
    if let Some(list) = value.list() {
        let mut items = ListBuilder::default();
        list.doubt().into_iter().for_each(|why| items.doubt(why));
        for (item, present) in value.elements().with_presence() {
            items.push_if(&present, stand_in(item));
        }
        return Some(items.finish(list.kind(), value.span()));
    }
    let object = value.object()?;
    let mut entries = ObjectBuilder::default();
    for (entry, present) in object.in_building_order() {
        entries.insert_if(&present, entry.key, stand_in(&entry.value));
    }
    Some(entries.finish(object.kind(), value.span()))
}

fn in_scalar(value: &Value) -> Option<Value> {
    match value.kind() {
        Kind::Number(_) => {
            let number = Number::parse(&other_text(&value.to_known_string()?));
            Some(number.map_or(Value::null(value.span()), |it| {
                Value::number(it, value.span())
            }))
        }
        Kind::String(text) => Some(Value::string(other_text(text), value.span())),
        Kind::Text(text) => {
            let replace = |piece: &Piece| match piece.as_str() {
                Some(literal) if !piece.origin.is_sensitive() => {
                    Piece::literal(other_text(literal), piece.origin.clone())
                }
                _ => piece.clone(),
            };
            let pieces = text.pieces().iter().map(replace);
            Some(Value::new(
                Kind::Text(Rc::new(pieces.collect())),
                value.span(),
            ))
        }
        _ => None,
    }
}

/// Low digits and letters, so that a port, an address or an account's id is still one.
fn other_text(text: &str) -> String {
    let other = |c: char| match c {
        '1' => '2',
        '0'..='9' => '1',
        'a' => 'b',
        'A' => 'B',
        'B'..='Z' => 'A',
        'b'..='z' => 'a',
        'é' => 'è',
        _ if !c.is_ascii() => 'é',
        _ => c,
    };
    text.chars().map(other).collect()
}
