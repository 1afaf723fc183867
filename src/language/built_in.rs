//! The attributes of the two types that are part of Terraform, and so are in no provider's schema.

use super::mistake::{Condition, Mistake, Owner, Topic};
use super::review::Review;
use super::uses::{Reference, Target, is_literal_key, name_in};
use crate::load::Mode;

const REMOTE_STATE: [&str; 5] = ["backend", "config", "defaults", "outputs", "workspace"];
const TERRAFORM_DATA: [&str; 5] = ["id", "input", "output", "store", "triggers_replace"];

/// Terraform compares the names and literal keys of a reference with the schema, even inside `try`.
pub fn mistake_in_read(review: &Review, owner: Owner, reference: Reference) -> Option<Mistake> {
    let (Target::Resource(mode, type_name, _), rest) = reference.target()? else {
        return None;
    };
    let attributes: &[&str] = match (mode, type_name) {
        (Mode::Data, "terraform_remote_state") => &REMOTE_STATE,
        (Mode::Managed, "terraform_data") => &TERRAFORM_DATA,
        _ => return None,
    };
    let name = name_in(rest.iter().find(|it| !is_literal_key(it))?)?;
    if attributes.contains(&name) {
        return None;
    }
    let message = format!("`{type_name}` has no attribute `{name}`");
    let mistake = owner.mistake(Topic::UnknownAttribute, reference.span, message);
    let near = review.suggestion(name, attributes.iter().copied());
    Some(match (near.filter(|it| it.is_certain), mode) {
        (None, Mode::Data) => mistake
            .help("put `.outputs` before the name of an output")
            .only(Condition::AfterLegacy),
        (near, _) => mistake.suggest(near, None).only(Condition::InKnownVersions),
    })
}
