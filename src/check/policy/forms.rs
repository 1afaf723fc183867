//! The forms that ARNs and other names must have.

use crate::aws::arn::{Extent, Gap, Meaning, Shape};
use crate::aws::iam::policy::Item;

use crate::source::Span;
use crate::value::{PieceKind, Reference, Text, Unknown};

/// How the attributes end that hold a name or an address, and never an ARN.
const NAME_ENDINGS: &[&str] = &[
    ".bucket",
    ".function_name",
    ".name",
    "_domain_name",
    "_url",
    ".url",
    ".unique_id",
    "endpoint",
];

/// Every text of a format, in which each `${placeholder}` holds what `extent_of` allows it.
pub fn form(format: &str, extent_of: impl Fn(&str) -> Extent) -> Shape {
    let placeholder = |name: &str| {
        let meaning = if name == "Partition" {
            Meaning::Partition
        } else {
            Meaning::Name
        };
        let why = Unknown::because("it depends on the request", Span::NOWHERE);
        Some(Shape::gap(Gap::new(
            meaning,
            extent_of(name),
            name,
            name,
            why,
        )))
    };
    Shape::literal(format)
        .substitute(placeholder)
        .unwrap_or_default()
}

/// Whether a skeleton may begin with `start` once its gaps, wildcards and variables are filled in.
pub fn may_start_with(skeleton: &str, start: &str) -> bool {
    let known = skeleton
        .split(['*', '?', '$', Text::GAP])
        .next()
        .unwrap_or_default();
    known.starts_with(start) || (known.len() < skeleton.len() && start.starts_with(known))
}

/// Whether the item starts with an AWS resource's name or address, even if that is not known.
pub fn starts_with_a_name(item: &Item) -> bool {
    let is_name = |to: &Reference| {
        let name = format!(".{}", to.attribute());
        to.provider() == "aws" && NAME_ENDINGS.iter().any(|ending| name.ends_with(ending))
    };
    item.text()
        .pieces()
        .first()
        .is_some_and(|piece| match &piece.kind {
            PieceKind::Literal(_) => false,
            PieceKind::Reference(to) => is_name(to),
            PieceKind::Hole(_) => piece.origin.read_from().into_iter().any(is_name),
        })
}
