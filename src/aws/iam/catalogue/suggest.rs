//! What was probably meant by a name that AWS does not know.

use super::{Action, ManagedPolicy, Service};
use crate::spelling::typo_of;

pub fn suggest_service(prefix: &str) -> Option<&'static Service> {
    let prefixes = super::services().iter().map(|service| service.prefix);
    super::service(typo_of(prefix, prefixes)?)
}

/// A described action of the same service that is a near miss of `service:Name`.
pub fn suggest_action(full_name: &str) -> Option<&'static Action> {
    let (prefix, name) = full_name.split_once(':')?;
    let service = super::service(prefix)?;
    let described = service.actions().iter().filter(|it| it.is_described());
    service.action(typo_of(name, described.map(Action::name))?)
}

/// A global key, or one of the same service, that is a near miss of `key`.
pub fn suggest_key(key: &str) -> Option<&'static str> {
    let service = key
        .split_once(':')
        .and_then(|(prefix, _)| super::service(prefix));
    let of_service = service.map(Service::condition_keys).unwrap_or_default();
    let names = super::global_keys()
        .iter()
        .chain(of_service)
        .map(|key| key.name);
    // A tag's name is the author's own, so only what precedes it can be misspelled.
    let untagged = key.split_once('/').map(|(stem, _)| format!("{stem}/*"));
    typo_of(key, names.clone()).or_else(|| typo_of(&untagged?, names))
}

pub fn suggest_managed_policy(name: &str) -> Option<ManagedPolicy> {
    let current = super::managed_policies().filter(|policy| !policy.deprecated);
    super::managed_policy(typo_of(name, current.map(|policy| policy.name))?)
}
