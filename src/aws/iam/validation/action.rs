//! Actions that AWS does not have, and what their authors probably meant.

use itertools::Itertools;

use crate::aws::iam::catalogue::{self, Action};
use crate::aws::iam::facts;
use crate::aws::iam::wildcard::{any_matches, has_wildcard};
use crate::aws::services;
use crate::spelling::is_one_edit_apart;

pub enum UnknownAction {
    /// One edit from this action, and from no other.
    Typo(String),
    /// Two edits from this action.
    Similar(String),
    /// This action, under another service's prefix.
    WrongPrefix(String),
    /// An API operation that this action allows.
    Operation(&'static str),
    /// Nothing is near, so it may be newer than the catalogue.
    NewAction,
    NewService,
}

impl UnknownAction {
    /// `None` for an action that AWS has, or a pattern that matches one.
    pub fn of(written: &str) -> Option<UnknownAction> {
        let (prefix, name) = written
            .split_once(':')
            .filter(|(prefix, name)| !has_wildcard(prefix) && !name.contains(':'))?;
        let listed = catalogue::action(written);
        if listed.is_some_and(Action::is_described) || (has_wildcard(name) && exists(written)) {
            return None;
        }
        let facts = facts::of(prefix);
        let mut operations = facts.operations.iter();
        if let Some((_, action)) = operations.find(|(own, _)| own.eq_ignore_ascii_case(name)) {
            return Some(UnknownAction::Operation(action));
        }
        if listed.is_some() || any_matches(&facts.unlisted_actions, name) {
            return None;
        }
        let (near, new) = match catalogue::service(prefix) {
            None => (misspelled_prefix(prefix, name), UnknownAction::NewService),
            // A retired service keeps only the few actions that other lists name.
            Some(it) if it.name.is_empty() => (misspelled_name(written), UnknownAction::NewService),
            Some(_) => (misspelled_name(written), UnknownAction::NewAction),
        };
        Some(under_other_prefix(prefix, name).or(near).unwrap_or(new))
    }

    pub fn correction(&self) -> Option<&str> {
        match self {
            Self::Typo(action) | Self::Similar(action) | Self::WrongPrefix(action) => Some(action),
            UnknownAction::Operation(action) => Some(action),
            UnknownAction::NewAction | UnknownAction::NewService => None,
        }
    }
}

fn exists(pattern: &str) -> bool {
    catalogue::expand(pattern).next().is_some()
}

fn misspelled_name(written: &str) -> Option<UnknownAction> {
    let compact = written.replace(char::is_whitespace, "");
    if compact != written && exists(&compact) {
        return Some(UnknownAction::Typo(compact));
    }
    let nearest = catalogue::suggest_action(written).filter(|_| !has_wildcard(written))?;
    let siblings = catalogue::service(nearest.prefix())?.actions().iter();
    let is_sole = siblings
        .filter(|action| action.is_described() && is_one_edit_apart(written, action.full_name))
        .exactly_one()
        .is_ok();
    let name = nearest.full_name.to_owned();
    Some(if is_sole {
        UnknownAction::Typo(name)
    } else {
        UnknownAction::Similar(name)
    })
}

fn misspelled_prefix(prefix: &str, name: &str) -> Option<UnknownAction> {
    let service = catalogue::suggest_service(prefix)?;
    let meant = Some(format!("{}:{name}", service.prefix)).filter(|meant| exists(meant))?;
    // With only a wildcard to go by, it may as well be a new service with a similar name.
    let is_sure = is_one_edit_apart(prefix, service.prefix) && !has_wildcard(name);
    Some(if is_sure {
        UnknownAction::Typo(meant)
    } else {
        UnknownAction::WrongPrefix(meant)
    })
}

fn under_other_prefix(prefix: &str, name: &str) -> Option<UnknownAction> {
    services::all()
        .filter(|service| any_matches(&service.iam.mistaken_prefixes, prefix))
        .map(|service| format!("{}:{name}", service.prefix))
        .find(|meant| exists(meant))
        .map(UnknownAction::WrongPrefix)
}
