//! Weighs the findings in a root that is applied to an emulator of AWS, such as LocalStack.

use std::net::IpAddr;

use iri_string::types::UriStr;

use super::Request;
use super::run::Occurrence;
use crate::check::{Author, Kind};
use crate::eval::Configuration;
use crate::value::Value;

/// These names, and all below them, lead to the machine itself.
const LOCAL_DOMAINS: [&str; 3] = ["localhost", "localstack", "localstack.cloud"];

/// What Terraform or the provider refuses still stands.
pub fn weigh<'c>(occurrences: &mut [Occurrence], config: &'c Configuration<'c>, request: &Request) {
    let is_about_aws = |it: &Occurrence| {
        let (kind, is_providers) = (it.finding.claim.kind, it.finding.basis.is_some());
        !matches!(kind, Kind::Invalid | Kind::Advice)
            && !is_providers
            && it.check.author != Author::User
    };
    // A default may choose the emulator only for local runs.
    let is_always_emulated = || is_emulated(config) && config.without_defaults(is_emulated);
    if config.is_root() && occurrences.iter().any(is_about_aws) && is_always_emulated() {
        for occurrence in occurrences.iter_mut().filter(|it| is_about_aws(it)) {
            occurrence.make_advice("this root's provider calls an emulator", request);
        }
    }
}

/// One service may be emulated beside the real others, so the provider must not sign in either.
fn is_emulated<'c>(config: &'c Configuration<'c>) -> bool {
    let argument = |name| config.provider_argument("aws", name);
    let blocks = argument("endpoints").map(|it| it.elements().certain);
    let blocks = blocks.unwrap_or_default();
    let entries = blocks
        .iter()
        .filter_map(Value::object)
        .flat_map(|it| it.known());
    let mut urls = entries.map(|it| it.value).peekable();
    argument("skip_credentials_validation").is_some_and(|it| it.truth().is_yes())
        && urls.peek().is_some()
        && urls.all(|url| url.as_str().and_then(host_of).is_some_and(is_local))
}

fn host_of(url: &str) -> Option<&str> {
    Some(UriStr::new(url).ok()?.authority_components()?.host())
}

fn is_local(host: &str) -> bool {
    let is_below = |domain: &&str| {
        let start = host.strip_suffix(domain);
        start.is_some_and(|it| it.is_empty() || it.ends_with('.'))
    };
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    address.is_ok_and(|it| it.is_loopback() || it.is_unspecified())
        || LOCAL_DOMAINS.iter().any(is_below)
}
