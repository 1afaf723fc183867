//! Why AWS refuses an entry of `Principal`.

use crate::aws::arn::{Arn, Gap, Meaning, Shape, is_account_id};
use crate::aws::iam::policy::{Item, PrincipalType};
use crate::aws::iam::wildcard::has_wildcard;
use crate::aws::iam::{catalogue, facts};
use crate::spelling::{is_one_edit_apart, typo_of};
use crate::value::Text;

const DOMAIN: &str = "amazonaws.com";

#[derive(Clone, Copy)]
pub enum InvalidPrincipal {
    Empty,
    Wildcard,
    /// It is of this type, and listed under another.
    OfType(&'static str),
    NotAnArn,
    /// The ARN of something that makes no request, such as a bucket.
    OtherService,
    /// A group, a policy or an instance profile.
    MakesNoRequests,
    UnknownKind,
    Region,
    NoAccount,
    BadAccount,
    BadDomain,
    /// With the service that it probably stands for.
    UnknownService(&'static str),
    Url,
    NotAProvider,
}

impl InvalidPrincipal {
    pub fn of(kind: PrincipalType, item: &Item) -> Option<Self> {
        let text = item.shape.skeleton();
        match kind {
            PrincipalType::Everyone | PrincipalType::Unknown => None,
            _ if text.is_empty() => Some(Self::Empty),
            PrincipalType::Aws | PrincipalType::Federated if text == "*" => None,
            _ if has_wildcard(text) => Some(Self::Wildcard),
            PrincipalType::Aws => Self::under_aws(item),
            PrincipalType::Service => Self::under_service(text),
            PrincipalType::Federated => Self::under_federated(&item.shape),
            PrincipalType::CanonicalUser => text.starts_with("arn:").then_some(Self::OfType("AWS")),
        }
    }

    fn under_aws(item: &Item) -> Option<Self> {
        let (shape, text) = (&item.shape, item.shape.skeleton());
        if let Some(arn) = shape.arn() {
            return Self::of_arn(&arn);
        }
        if text.ends_with(DOMAIN) {
            return Some(Self::OfType("Service"));
        }
        let is_account = |gap: &Gap| gap.meaning == Meaning::Account && !text.starts_with("arn:");
        let is_open = shape.may_hide_colon() || shape.gaps().iter().any(is_account);
        let is_unique_id = text.starts_with("AIDA") || text.starts_with("AROA");
        let may_be_valid = (is_open && !item.starts_with_a_name()) || is_unique_id;
        (!may_be_valid && !is_account_id(text)).then_some(Self::NotAnArn)
    }

    fn of_arn(arn: &Arn) -> Option<Self> {
        let kinds: &[&str] = match arn.service.as_str()? {
            "iam" => &["root", "role/", "user/"],
            "sts" => &["assumed-role/", "federated-user/"],
            _ => return Some(Self::OtherService),
        };
        let known = arn.resource.skeleton().split(Text::GAP).next()?;
        let has_kind = kinds.iter().any(|kind| arn.resource.may_start_with(kind));
        match (arn.account.as_str(), known.split_once('/')) {
            _ if arn.region.is_filled() => Some(Self::Region),
            (Some(""), _) => Some(Self::NoAccount),
            (Some(id), _) if !is_account_id(id) && id != "cloudfront" => Some(Self::BadAccount),
            (_, Some(("group" | "instance-profile" | "policy", _))) => Some(Self::MakesNoRequests),
            (_, Some(("oidc-provider" | "saml-provider", _))) => Some(Self::OfType("Federated")),
            _ => (!has_kind || known.contains("//")).then_some(Self::UnknownKind),
        }
    }

    fn under_service(text: &str) -> Option<Self> {
        match text.split_once('.') {
            _ if text.starts_with("arn:") || is_account_id(text) => Some(Self::OfType("AWS")),
            _ if text.contains(Text::GAP) => None,
            None => Some(Self::BadDomain),
            Some((name, DOMAIN)) => intended_service(name).map(Self::UnknownService),
            // Alexa's principals, for one, are under this domain.
            Some((name, "amazon.com")) => catalogue::service(name).map(|_| Self::BadDomain),
            Some((_, domain)) => typo_of(domain, [DOMAIN, "amazon.com"]).map(|_| Self::BadDomain),
        }
    }

    fn under_federated(shape: &Shape) -> Option<Self> {
        if shape.skeleton().contains("https://") {
            return Some(Self::Url);
        }
        let arn = shape.arn()?;
        let is_caller = |kind: &&str| arn.resource.skeleton().starts_with(kind);
        let is_other = arn.service.as_str().is_some_and(|service| service != "iam");
        (is_other || ["root", "role/", "user/"].iter().any(is_caller)).then_some(Self::NotAProvider)
    }
}

/// There is no list of service principals, but most are named as their service's actions are.
fn intended_service(name: &str) -> Option<&'static str> {
    // Nearly every principal ends here, without a search of all services.
    if catalogue::service(name).is_some_and(|service| service.prefix == name) {
        return None;
    }
    let misspelled = || {
        let is_distinct = name.len() > 5 && !name.contains('-');
        let near = is_distinct
            .then(|| catalogue::suggest_service(name))??
            .prefix;
        // A service's versions often share one principal, or have one each.
        let unversioned = |name: &str| name.trim_end_matches(char::is_numeric).to_owned();
        let is_typo = is_one_edit_apart(name, near) && unversioned(name) != unversioned(near);
        (is_typo && !near.contains('-')).then_some(near)
    };
    let mistaken = facts::of("iam").mistaken_principals.get(name);
    let intended = mistaken.copied().or_else(misspelled);
    intended.filter(|_| !is_named_by_aws(name))
}

fn is_named_by_aws(service: &str) -> bool {
    let principal = format!("\"{service}.{DOMAIN}\"");
    catalogue::managed_policies().any(|policy| policy.document.contains(&principal))
}
