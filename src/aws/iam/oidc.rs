//! Well-known issuers of OIDC tokens, and the subjects that they put in them.

use serde::Deserialize;

use super::policy::{Condition, Item};
use super::{catalogue, facts, wildcard};
use crate::aws::arn::Shape;
use crate::value::Text;

pub const ASSUME_ROLE: &str = "sts:AssumeRoleWithWebIdentity";

/// The claims that STS makes into keys for every provider.
const COMMON_CLAIMS: &[&str] = &["amr", "aud", "email", "oaud", "sub"];

/// As `data/services/sts.toml` describes it.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Issuer {
    pub name: &'static str,
    /// A pattern.
    host: &'static str,
    /// Who can get a token from it.
    pub holders: &'static str,
    /// Anyone can sign up and get one.
    pub public: bool,
    /// AWS's reference lists all its claims that become keys.
    claims_are_listed: bool,
    /// How a subject starts, before the name of its owner.
    pub subject_prefix: &'static str,
    /// A start that no other issuer's subjects have.
    known_by: Option<&'static str>,
    /// `${Word}` holds neither `:` nor `/`. Empty if the forms are not known.
    subjects: Vec<&'static str>,
    pub example: &'static str,
    /// Claims that appear in a subject only if its owner customised it.
    custom_claims: Vec<&'static str>,
}

impl Issuer {
    /// `None` for one that may serve one tenant alone, or tell tenants apart by audience.
    pub fn at(host: &str) -> Option<&'static Issuer> {
        let mut all = facts::of("sts").issuers.iter();
        all.find(|issuer| wildcard::matches(issuer.host, host))
    }

    pub fn of_subject(subject: &Item) -> Option<&'static Issuer> {
        let starts_with = |start| subject.shape.skeleton().starts_with(start);
        let mut all = facts::of("sts").issuers.iter();
        all.find(|issuer| issuer.known_by.is_some_and(starts_with))
    }

    /// Whether the key `host:claim` may be in a request.
    pub fn may_pass_on(host: &str, claim: &str) -> bool {
        COMMON_CLAIMS.contains(&claim)
            || claim.contains(Text::GAP)
            || catalogue::condition_key(&format!("{host}:{claim}")).is_some()
            || Issuer::at(host).is_none_or(|issuer| !issuer.claims_are_listed)
    }

    pub fn may_issue(&self, subject: &Shape) -> bool {
        let text = subject.skeleton();
        let is_customised = text.split(':').any(|it| self.custom_claims.contains(&it));
        let is_url = text.contains(".git:") || text.contains("://");
        let has_empty_part = text.contains("::") || text.ends_with(':');
        let subject = with_plain_repository(subject).unwrap_or_else(|| subject.clone());
        let fits = |form: &&str| subject.may_overlap(&Shape::from_format(form));
        self.subjects.is_empty()
            || is_customised
            || (!is_url && !has_empty_part && self.subjects.iter().any(fits))
    }
}

/// An input between `repo:` and a written claim names the repository, and no claim of its own.
fn with_plain_repository(subject: &Shape) -> Option<Shape> {
    let rest = subject.strip_prefix("repo:")?;
    let (repository, claims) = rest.skeleton().split_once(':')?;
    let is_input = repository.contains(Text::GAP) && !repository.contains('*');
    (is_input && claims.starts_with(char::is_alphabetic)).then(|| {
        let claims = rest.slice(repository.len()..rest.skeleton().len());
        Shape::from_iter([Shape::literal("repo:owner/name"), claims])
    })
}

/// The URL, without its scheme, in an OIDC provider's ARN.
pub fn host_of(provider: &Item) -> Option<Shape> {
    const KIND: &str = ":oidc-provider/";
    let text = provider.shape.skeleton();
    Some(
        provider
            .shape
            .slice(text.find(KIND)? + KIND.len()..text.len()),
    )
}

impl Condition {
    pub fn is_on_claim(&self, claim: &str) -> bool {
        let split = self.key.shape.skeleton().rsplit_once(':');
        split.is_some_and(|(_, own)| own.eq_ignore_ascii_case(claim))
    }
}
