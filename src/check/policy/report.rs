//! Places a finding in a policy, traces its value, and notes where its proof rests on an assumption.

use std::fmt::Display;

use super::Site;
use crate::aws::iam::inventory::PolicyUse;
use crate::aws::iam::policy::{Item, Statement};
use crate::check::{Cause, Certainty, Claim, Finding, Kind};
use crate::source::Span;
use crate::value::{Origin, Value};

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

/// Something that stands in the policy itself, such as an element's name.
impl From<&Origin> for Location {
    fn from(origin: &Origin) -> Location {
        Location {
            place: origin.span(),
            culprit: origin.clone(),
            is_remote: false,
            is_present: true,
        }
    }
}

impl From<&Value> for Location {
    fn from(value: &Value) -> Location {
        value.origin().into()
    }
}

impl Statement {
    /// Of one of its actions, resources, principals, condition keys or values, or of its Sid.
    pub fn locate(&self, item: &Item) -> Location {
        let element = self.element_of(item).unwrap_or_else(|| self.value.clone());
        let location = Location::value(self, &element, item.value.origin());
        Location {
            is_present: location.is_present && item.present.is_yes(),
            ..location
        }
    }

    /// The name under which the item stands.
    fn element_of(&self, item: &Item) -> Option<Value> {
        let is_in = |items: &[Item]| items.element_offset(item).is_some();
        let mut clauses = self.actions.iter().chain(&self.resources);
        if let Some(clause) = clauses.find(|clause| is_in(&clause.items)) {
            return Some(clause.name.clone());
        }
        if is_in(self.sid.as_slice()) {
            return Some(self.value.object()?.entry("Sid")?.key);
        }
        let in_condition = self.conditions.iter().find_map(|each| {
            let as_key = std::ptr::eq(&each.key, item).then_some(&each.operator_name);
            as_key.or(is_in(&each.values).then_some(&each.key.value))
        });
        in_condition
            .or(self.principals.as_ref().map(|all| &all.name))
            .cloned()
    }
}

impl Location {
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
    pub fn report(
        self,
        claim: Claim,
        at: impl Into<Location>,
        message: impl Into<String>,
    ) -> Finding {
        let (location, mut message) = (at.into(), message.into());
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
        if self.usage() != PolicyUse::Unknown && self.is_written_apart(&location) {
            finding = finding.related(
                self.placed.span,
                format!("used here as {}", self.usage().noun()),
            );
        }
        finding
    }

    /// For a fault whose outcome is that the policy is refused. `reason` is a clause.
    pub fn refuse(
        self,
        certainty: Certainty,
        at: impl Into<Location>,
        reason: impl Display,
    ) -> Finding {
        let message = format!("{}: {reason}", self.refusal());
        self.report(Kind::Refused.with(certainty), at, message)
    }

    /// The `Resource` or `NotResource` of one of the policy's statements.
    pub fn resources_of(self, statement: &Statement) -> Option<Cause> {
        let index = self.policy.statements.element_offset(statement)?;
        Some(Cause::nth_at(
            statement.resources.as_ref()?.name.span(),
            index,
        ))
    }

    /// One entry of those resources.
    pub fn resource_of(self, statement: &Statement, item: &Item) -> Option<Cause> {
        Some(self.resources_of(statement)?.part(item.span()))
    }

    fn is_written_apart(self, location: &Location) -> bool {
        let source = &self.policy.source;
        self.policy.is_document()
            || !source.origin().steps().is_empty()
            || location.place.file != self.placed.span.file
    }
}
