//! Places a finding in a policy, traces its value, and notes where its proof rests on an assumption.

use super::Site;
use crate::aws::iam::inventory::PolicyUse;
use crate::aws::iam::policy::{Item, Statement};
use crate::check::{Cause, Claim, Finding};
use crate::source::Span;
use crate::value::{Encoding, Origin, Value};

/// The text at fault.
pub struct Location {
    /// Where to point: at the text if it stands in the policy itself, and else at its element's name.
    place: Span,
    culprit: Origin,
    /// Whether the culprit is written somewhere other than in the policy.
    is_remote: bool,
    /// Whether it is sure to be in the policy.
    is_present: bool,
}

impl Location {
    /// Something that stands in the policy itself, such as an element's name.
    pub fn at(origin: &Origin) -> Location {
        Location {
            place: origin.span(),
            culprit: origin.clone(),
            is_remote: false,
            is_present: true,
        }
    }

    /// A value, under the element named `element`.
    pub fn value(statement: &Statement, element: &Value, value: &Origin) -> Location {
        // What is written in the policy has taken the same steps as the element that holds it.
        let is_remote = value.steps().len() > element.origin().steps().len()
            || value.span().file != element.span().file;
        let place = if is_remote {
            element.span()
        } else {
            value.span()
        };
        Location {
            place,
            culprit: value.clone(),
            is_remote,
            is_present: statement.present.is_yes(),
        }
    }

    pub fn item(statement: &Statement, element: &Value, item: &Item) -> Location {
        let location = Location::value(statement, element, item.value.origin());
        Location {
            is_present: location.is_present && item.present.is_yes(),
            ..location
        }
    }

    /// Blames the part of `item` in which the first `needle` ends.
    pub fn blaming(self, item: &Item, needle: &str) -> Location {
        let text = item.text();
        let end = text
            .skeleton()
            .find(needle)
            .map(|start| start + needle.len());
        match end.and_then(|end| text.origin_at(end.saturating_sub(1)..end)) {
            Some(culprit) if !self.place.contains(culprit.span()) => Location {
                culprit,
                is_remote: true,
                ..self
            },
            _ => self,
        }
    }
}

impl Site<'_, '_> {
    pub fn report(self, claim: Claim, location: &Location, message: impl Into<String>) -> Finding {
        let mut message = message.into();
        let default = location.culprit.root_default();
        if let Some(default) = default {
            message.push_str(&format!(
                ", unless {} is given another value",
                default.name()
            ));
        }
        // Whatever switches a block on may also be what changes a value from elsewhere.
        let is_sure_to_apply =
            location.is_present && self.placed.present.is_yes() && self.owner.exists().is_yes();
        let is_proven = default.is_none()
            && self.usage() != PolicyUse::Unknown
            && (is_sure_to_apply || !location.is_remote);
        let claim = claim.assumed_if(!is_proven);
        let mut finding = Finding::new(claim, self.owner, location.place, message);
        if location.is_remote {
            finding = finding.trace(&location.culprit, "the value is written here");
        }
        if self.usage() != PolicyUse::Unknown && self.is_written_apart(location) {
            finding = finding.related(
                self.placed.span,
                format!("used here as {}", self.usage().noun()),
            );
        }
        finding
    }

    /// The `Resource` or `NotResource` of one of the policy's statements.
    pub fn resources_of(self, statement: &Statement) -> Option<Cause> {
        let index = self.placed.policy.statements.element_offset(statement)?;
        Some(Cause::nth_at(
            statement.resources.as_ref()?.name.span(),
            index,
        ))
    }

    /// One entry of those resources.
    pub fn resource_of(self, statement: &Statement, item: &Item) -> Option<Cause> {
        Some(self.resources_of(statement)?.part(item.span()))
    }

    /// Whether the policy is an `aws_iam_policy_document`.
    pub fn is_document(self) -> bool {
        matches!(
            self.placed.policy.source.decoded(),
            Some((Encoding::Document, _))
        )
    }

    fn is_written_apart(self, location: &Location) -> bool {
        let source = &self.placed.policy.source;
        self.is_document()
            || !source.origin().steps().is_empty()
            || location.place.file != self.placed.span.file
    }
}
