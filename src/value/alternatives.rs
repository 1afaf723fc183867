//! What is known of a value that is one of several, such as a map's entry for an unknown workspace.

use std::collections::BTreeMap;

use itertools::Itertools;
use smol_str::SmolStr;

use super::{
    Entry, Kind, ListBuilder, ListKind, ObjectBuilder, ObjectView, Piece, PieceKind, Text, Truth,
    Unknown, Value,
};
use crate::source::Span;

impl Value {
    /// Keeps what all `candidates` agree on. Members that only some of them have become possible ones.
    pub fn one_of(why: &Unknown, candidates: &[Value], span: Span) -> Value {
        let merged = agreed(candidates)
            .or_else(|| strings(why, candidates, span))
            .or_else(|| lists(why, candidates, span))
            .or_else(|| objects(why, candidates, span));
        merged.unwrap_or_else(|| {
            let cause = Value::unknown(why.clone(), span);
            let merged = Value::unknown_from(std::iter::once(&cause).chain(candidates), span);
            let unknown = merged
                .why_unknown()
                .with_branches(span, known_branches(candidates));
            Value::unknown(unknown, merged.origin().clone())
        })
    }

    /// The known strings or numbers that this may be, where one choice is all that is unknown in it.
    /// There may be others, which are not known.
    pub fn branches(&self) -> Vec<Value> {
        let branches = match self.kind() {
            Kind::Unknown(unknown) => unknown.branches_at(self.span()).to_vec(),
            Kind::Text(text) => filled(text).unwrap_or_default(),
            _ => Vec::new(),
        };
        branches
            .iter()
            .map(|branch| branch.within(self.origin()))
            .collect()
    }
}

/// A table of more entries than this is data, and no choice between environments.
const MAX_BRANCHES: usize = 32;

fn known_branches(candidates: &[Value]) -> Vec<Value> {
    let of_one = |candidate: &Value| match candidate.kind() {
        _ if candidate.size().sensitive => Vec::new(),
        Kind::String(_) | Kind::Text(_) | Kind::Number(_) if candidate.is_known() => {
            vec![candidate.clone()]
        }
        _ => candidate.branches(),
    };
    candidates
        .iter()
        .flat_map(of_one)
        .take(MAX_BRANCHES)
        .collect()
}

/// The text with each branch of its one hole in that hole's place.
fn filled(text: &Text) -> Option<Vec<Value>> {
    let pieces = text.pieces();
    let at = pieces
        .iter()
        .positions(|piece| piece.as_str().is_none())
        .exactly_one()
        .ok()?;
    let (before, [hole, after @ ..]) = pieces.split_at(at) else {
        return None;
    };
    let PieceKind::Hole(unknown) = &hole.kind else {
        return None;
    };
    let fill = |branch: &Value| {
        let middle = branch.text()?.into_pieces();
        let whole = before.iter().chain(&middle).chain(after).cloned();
        Some(Value::from_text(whole.collect(), branch.span()))
    };
    unknown
        .branches_at(hole.origin.span())
        .iter()
        .map(fill)
        .collect()
}

fn agreed(candidates: &[Value]) -> Option<Value> {
    let (first, others) = candidates.split_first()?;
    let is_same = |other: &Value| match (first.kind(), other.kind()) {
        (Kind::Reference(a), Kind::Reference(b)) => a == b,
        _ => {
            first.is_known()
                && first.size().sensitive == other.size().sensitive
                && first.equals(other).is_yes()
        }
    };
    // One unknown may stand for many members, which are still different quantities.
    (!matches!(first.kind(), Kind::Unknown(_)) && others.iter().all(is_same)).then(|| first.clone())
}

/// The start and the end that all share, around a hole.
fn strings(why: &Unknown, candidates: &[Value], span: Span) -> Option<Value> {
    let is_plain = |value: &Value| {
        matches!(value.kind(), Kind::String(_) | Kind::Text(_)) && !value.size().sensitive
    };
    let texts: Vec<Text> = candidates
        .iter()
        .map(|value| value.text().filter(|_| is_plain(value)))
        .collect::<Option<_>>()?;
    let skeletons: Vec<SmolStr> = texts.iter().map(Text::skeleton).collect();
    // Whoever reads JSON or a script takes a hole to stay within its quotes and its word.
    if skeletons
        .iter()
        .any(|text| text.contains(|c: char| c == '"' || c.is_whitespace()))
    {
        return None;
    }
    let (first, whole) = (texts.first()?, skeletons.first()?);
    let start = skeletons
        .iter()
        .map(|other| shared_length(whole.chars(), other.chars()))
        .min()?;
    let shared_end = |other: &SmolStr| {
        Some(shared_length(
            whole.get(start..)?.chars().rev(),
            other.get(start..)?.chars().rev(),
        ))
    };
    let end = skeletons.iter().map(shared_end).min()??;
    let cause = Value::unknown(why.clone(), span);
    let middle = |whole: &Value| {
        let text = whole.text()?;
        let middle = text.slice(start..text.skeleton().len().checked_sub(end)?);
        Some(Value::from_text(middle, whole.span()))
    };
    let middles = known_branches(candidates)
        .iter()
        .filter_map(middle)
        .collect();
    let unknown = Unknown::derived(std::iter::once(&cause).chain(candidates), span);
    let hole = Piece::hole(unknown.with_branches(span, middles), span);
    let (head, tail) = (
        first.slice(0..start),
        first.slice(whole.len() - end..whole.len()),
    );
    let pieces = head
        .into_pieces()
        .into_iter()
        .chain([hole])
        .chain(tail.into_pieces());
    (start + end > 0).then(|| Value::from_text(pieces.collect(), span))
}

/// In bytes, up to the first difference or the first part that is not known.
fn shared_length(left: impl Iterator<Item = char>, right: impl Iterator<Item = char>) -> usize {
    left.zip(right)
        .take_while(|(a, b)| a == b && *a != Text::GAP)
        .map(|(shared, _)| shared.len_utf8())
        .sum()
}

fn lists(why: &Unknown, candidates: &[Value], span: Span) -> Option<Value> {
    let kind = candidates.first()?.list()?.kind();
    let mut list = ListBuilder::default();
    list.doubt(why);
    for candidate in candidates {
        candidate.list()?;
        list.extend_if(&Truth::Depends(why.clone()), candidate);
    }
    Some(list.finish(
        if kind == ListKind::Set {
            kind
        } else {
            ListKind::List
        },
        span,
    ))
}

fn objects(why: &Unknown, candidates: &[Value], span: Span) -> Option<Value> {
    let objects: Vec<ObjectView> = candidates
        .iter()
        .map(Value::object)
        .collect::<Option<_>>()?;
    let perhaps = Truth::Depends(why.clone());
    let mut merged = ObjectBuilder::default();
    let mut by_name: BTreeMap<SmolStr, Vec<Entry>> = BTreeMap::new();
    for object in &objects {
        for entry in object.partly_named().chain(object.possible()) {
            merged.insert_if(&perhaps, entry.key, entry.value);
        }
        for entry in object.known() {
            by_name.entry(entry.name().into()).or_default().push(entry);
        }
    }
    for entries in by_name.into_values() {
        let present = if entries.len() == objects.len() {
            &Truth::Yes
        } else {
            &perhaps
        };
        let key = entries.first()?.key.clone();
        let values: Vec<Value> = entries.into_iter().map(|entry| entry.value).collect();
        merged.insert_if(present, key, Value::one_of(why, &values, span));
    }
    Some(merged.finish(objects.first()?.kind(), span))
}
