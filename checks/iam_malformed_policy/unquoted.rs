//! An ARN that stands outside quotes, where the JSON parser had to allow for any value.

use crate::aws::arn::Shape;
use crate::check::policy::{Location, Site};
use crate::check::{Finding, Kind};
use crate::value::{Origin, Piece, PieceKind, Text};

pub fn judge(site: Site) -> Option<Finding> {
    let source = &site.placed.policy.source;
    if source.decoded().is_some() {
        return None;
    }
    let text = source.text()?;
    let piece = first_unquoted(&text)?;
    let arn = Text::from_iter([piece.clone()]);
    Shape::of(&arn, site.owner.config()).arn()?;
    let (place, fault, help) = match text.pieces() {
        [_] => (
            site.placed.span,
            "is an ARN, not a document",
            "give the policy's JSON, or attach the policy by its ARN",
        ),
        _ => (
            piece.origin.span(),
            "stands outside quotes",
            "put quotes around it, or build the policy with jsonencode",
        ),
    };
    let message = format!("{}: it is not JSON: {arn} {fault}", site.refusal());
    let finding = site.report(
        Kind::Refused.proven(),
        &Location::at(&Origin::at(place)),
        message,
    );
    Some(
        finding
            .label("not JSON")
            .trace(source.origin(), "the policy is written here")
            .help(help),
    )
}

/// The first part that is not known and not within a string.
fn first_unquoted(text: &Text) -> Option<&Piece> {
    let (mut is_quoted, mut is_escaped) = (false, false);
    text.pieces().iter().find(|piece| {
        let PieceKind::Literal(literal) = &piece.kind else {
            return !is_quoted;
        };
        for character in literal.chars() {
            is_quoted ^= character == '"' && !is_escaped;
            is_escaped = character == '\\' && !is_escaped;
        }
        false
    })
}
