//! Compares whole statements, for all requests at once. Each answer errs towards "still grants something".

use super::policy::{Clause, Condition, Item, Policy, PrincipalType, Statement};
use super::wildcard::has_wildcard;
use crate::aws::arn::Shape;

/// The requests of one action pattern on one resource pattern.
pub struct Permission<'a> {
    pub action: &'a str,
    pub resource: Shape,
}

impl Statement {
    /// All that the statement speaks of. `None` if that is not known.
    pub fn permissions(&self) -> Option<impl Iterator<Item = Permission<'_>>> {
        let actions = self.actions.as_ref().filter(|_| self.doubt.is_none())?;
        let actions: Vec<&str> = if actions.negated {
            vec!["*"]
        } else {
            let names = actions.items.iter().map(Item::as_str);
            names.collect::<Option<_>>()?
        };
        let resources: Vec<Shape> = match &self.resources {
            Some(clause) if !clause.negated => clause.items.iter().map(Item::pattern).collect(),
            _ => vec![Shape::literal("*")],
        };
        let is_empty = actions.is_empty() || resources.is_empty();
        (!is_empty).then(|| {
            itertools::iproduct!(actions, resources)
                .map(|(action, resource)| Permission { action, resource })
        })
    }

    /// Whether this is a Deny that applies to any caller, and in any context, that `allow` applies to.
    pub fn denies_whenever(&self, allow: &Statement) -> bool {
        let is_shared = |condition: &Condition| {
            allow
                .conditions
                .iter()
                .any(|other| other.is_same_as(condition))
        };
        self.denies()
            && self.is_certain()
            && self.names_all_of(allow)
            && self.conditions.iter().all(is_shared)
    }

    /// Whether the statement's actions and resources are sure to take in all of `permission`.
    pub fn covers(&self, permission: &Permission) -> bool {
        let covers_action = if has_wildcard(permission.action) {
            self.actions
                .as_ref()
                .is_some_and(|actions| includes(actions, &lower_action(permission), lower_pattern))
        } else {
            self.covers_action(permission.action).is_yes()
        };
        covers_action
            && self
                .resources
                .as_ref()
                .is_none_or(|resources| includes(resources, &permission.resource, Item::pattern))
    }

    /// Whether the statement's actions and resources may take in some of `permission`.
    fn may_touch(&self, permission: &Permission) -> bool {
        let touches_action = if has_wildcard(permission.action) {
            self.actions
                .as_ref()
                .is_none_or(|actions| may_meet(actions, &lower_action(permission), lower_pattern))
        } else {
            !self.covers_action(permission.action).is_no()
        };
        let touches_resource = || {
            self.resources
                .as_ref()
                .is_none_or(|resources| may_meet(resources, &permission.resource, Item::pattern))
        };
        self.doubt.is_some() || (touches_action && touches_resource())
    }

    fn names_all_of(&self, allow: &Statement) -> bool {
        let is_denied = |(kind, item): &(PrincipalType, Item)| {
            Item::any(self.principals_of(*kind), |own| {
                own.shape.equals(&item.shape)
            })
            .is_yes()
        };
        let allowed = allow.listed_principals();
        self.principals.is_none()
            || self.everyone().is_some()
            || (!allowed.is_empty() && allowed.iter().all(is_denied))
    }
}

impl Policy {
    /// Whether some Allow, under whatever conditions, may take in some of `permission`.
    pub fn may_allow(&self, permission: &Permission) -> bool {
        self.doubt.is_some()
            || self
                .statements
                .iter()
                .any(|statement| !statement.denies() && statement.may_touch(permission))
    }
}

impl Condition {
    fn is_same_as(&self, other: &Condition) -> bool {
        let same = |own: &Item, other: &Item| {
            own.present.is_yes()
                && other.present.is_yes()
                && own.shape.equals(&other.shape).is_yes()
        };
        self.operator.is_some()
            && self.operator == other.operator
            && same(&self.key, &other.key)
            && self.values.len() == other.values.len()
            && self
                .values
                .iter()
                .zip(&other.values)
                .all(|(own, other)| same(own, other))
    }
}

fn lower_pattern(item: &Item) -> Shape {
    item.shape.map_known(str::to_lowercase)
}

fn lower_action(permission: &Permission) -> Shape {
    Shape::literal(&permission.action.to_lowercase())
}

fn includes(clause: &Clause, wanted: &Shape, pattern: fn(&Item) -> Shape) -> bool {
    if clause.negated {
        !any_may_overlap(clause, wanted, pattern)
    } else {
        any_covers(clause, wanted, pattern)
    }
}

fn may_meet(clause: &Clause, wanted: &Shape, pattern: fn(&Item) -> Shape) -> bool {
    if clause.negated {
        !any_covers(clause, wanted, pattern)
    } else {
        any_may_overlap(clause, wanted, pattern)
    }
}

fn any_covers(clause: &Clause, wanted: &Shape, pattern: fn(&Item) -> Shape) -> bool {
    clause
        .items
        .iter()
        .any(|item| item.present.is_yes() && pattern(item).covers(wanted))
}

fn any_may_overlap(clause: &Clause, wanted: &Shape, pattern: fn(&Item) -> Shape) -> bool {
    clause
        .items
        .iter()
        .any(|item| pattern(item).may_overlap(wanted))
}
