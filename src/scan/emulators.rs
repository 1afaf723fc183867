//! Weighs the findings on what is applied to an emulator of AWS, such as LocalStack.

use std::net::IpAddr;

use iri_string::types::UriStr;
use rustc_hash::FxHashSet;

use super::Request;
use super::run::Occurrence;
use crate::check::{Author, Kind};
use crate::eval::{Configuration, Resource};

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
    if !config.is_root() || !occurrences.iter().any(is_about_aws) || emulated(config).is_empty() {
        return;
    }
    // A default may choose the emulator only for local runs.
    let always = config.without_defaults(emulated);
    for occurrence in occurrences {
        if is_about_aws(occurrence) && always.contains(&occurrence.finding.instance) {
            occurrence.make_advice("its provider calls an emulator", request);
        }
    }
}

/// The addresses of such resources.
fn emulated<'c>(config: &'c Configuration<'c>) -> FxHashSet<String> {
    let instances = config.instances().filter(|it| is_emulated(*it));
    instances.map(|it| it.address().to_owned()).collect()
}

/// One service may be emulated beside the real others.
fn is_emulated(resource: Resource) -> bool {
    let Some(blocks) = resource
        .provider_argument("endpoints")
        .map(|it| it.elements())
    else {
        return false;
    };
    let service = resource.facts().service();
    let mut names = service.endpoint_names.iter().chain([&service.prefix]);
    names.any(|name| {
        let mut urls = blocks.certain.iter().filter_map(|block| block.get(name));
        urls.any(|url| url.as_str().and_then(host_of).is_some_and(is_local))
    })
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
