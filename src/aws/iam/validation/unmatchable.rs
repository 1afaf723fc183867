//! Entries of `Resource` that AWS accepts, but that are the ARN of nothing.

use itertools::Itertools;

use super::InvalidResource;
use crate::aws::arn::{Arn, Shape};
use crate::aws::iam::catalogue::Format;
use crate::aws::iam::policy::{Item, Policy};
use crate::aws::iam::wildcard::has_wildcard;
use crate::aws::iam::{catalogue, facts};
use crate::value::Text;

/// The length of the random ending of a secret's ARN.
const SECRET_SUFFIX: usize = 6;

/// Why a resource that AWS accepts is the ARN of nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unmatchable {
    ParameterSlashes,
    PathSlashes,
    KeySlashes,
    Folder,
    Nested,
    Joined,
    NoName,
    Space,
    SecretSuffix,
    Placeholder,
    VariableWithoutVersion,
    NoRegion,
    NoAccount,
    GlobalWithRegion,
}

impl Unmatchable {
    /// `None` for a sound entry, and for one that AWS refuses, which is never matched at all.
    pub fn of(item: &Item, policy: &Policy) -> Option<Unmatchable> {
        Self::of_variables(item.shape.skeleton(), policy)
            .or_else(|| Self::of_arn(&item.pattern()))
            .filter(|_| InvalidResource::of(item).is_none())
    }

    fn of_variables(text: &str, policy: &Policy) -> Option<Unmatchable> {
        // Only an `aws_iam_policy_document` turns this into a variable.
        if text.contains("&{aws:") {
            return Some(Self::Placeholder);
        }
        let mut names = text
            .split("${")
            .skip(1)
            .filter_map(|rest| Some(rest.split_once('}')?.0))
            .peekable();
        names.peek()?;
        let is_key = |name: &str| {
            matches!(name, "*" | "?" | "$")
                || name.contains(Text::GAP)
                || (name.contains(':') && !name.contains("::") && !is_unknown_global(name))
        };
        if !names.all(is_key) {
            return Some(Self::Placeholder);
        }
        (!policy.has_variables()).then_some(Self::VariableWithoutVersion)
    }

    fn of_arn(shape: &Shape) -> Option<Unmatchable> {
        let arn = shape.arn()?;
        let (service, resource) = (arn.service.as_str()?, arn.resource.skeleton());
        let name = resource.split_once(['/', ':']).map_or("", |(_, name)| name);
        let is_nested = resource.starts_with("arn:")
            || resource.starts_with("s3://")
            || (name.starts_with("arn:") && service != "apigateway");
        match service {
            _ if is_nested => Some(Self::Nested),
            _ if resource.contains(",arn:") || resource.contains(" arn:") => Some(Self::Joined),
            "s3" if resource.is_empty() || resource.starts_with('/') => Some(Self::NoName),
            _ if resource.ends_with(char::is_whitespace)
                || resource.starts_with(char::is_whitespace) =>
            {
                Some(Self::Space)
            }
            "ssm" if resource.starts_with("parameter/") && resource.contains("//") => {
                Some(Self::ParameterSlashes)
            }
            "iam" if name.starts_with('/') => Some(Self::PathSlashes),
            "s3" if resource.contains("//") => Some(Self::KeySlashes),
            "s3" if resource.ends_with('/') && !has_wildcard(resource) => Some(Self::Folder),
            "secretsmanager" if resource.starts_with("secret:") && lacks_secret_suffix(name) => {
                Some(Self::SecretSuffix)
            }
            _ => Self::of_location(service, &arn),
        }
    }

    fn of_location(service: &str, arn: &Arn) -> Option<Unmatchable> {
        let formats = catalogue::service(service)?.own_formats();
        formats.first()?;
        let has_region = |format: &Format| format.has_region;
        let is_of_kind = |format: &&Format| arn.resource.may_start_with(format.kind);
        let is_in_account = facts::of(service).always_in_account;
        let mut of_kind = formats.iter().filter(is_of_kind).map(has_region);
        let mut is_regional = || {
            formats.iter().all(has_region)
                || (is_in_account && of_kind.all_equal_value() == Ok(true))
        };
        let is_own_parameter = arn.resource.skeleton().starts_with("parameter/")
            && !arn.resource.may_start_with("parameter/aws");
        if arn.region.skeleton().is_empty() && is_regional() {
            Some(Self::NoRegion)
        } else if arn.account.skeleton().is_empty() && (is_own_parameter || is_in_account) {
            Some(Self::NoAccount)
        } else {
            let is_documented = facts::of(service).reference != facts::Reference::Loose;
            let is_global = is_documented && !formats.iter().any(has_region);
            (arn.region.is_filled() && is_global).then_some(Self::GlobalWithRegion)
        }
    }
}

/// A variable may have a default after a comma.
fn is_unknown_global(variable: &str) -> bool {
    let key = variable.split(',').next().unwrap_or_default().trim();
    key.starts_with("aws:") && catalogue::global_key(key).is_none()
}

/// A random ending is all but never one lower-case word, as in `db-secret`.
fn lacks_secret_suffix(name: &str) -> bool {
    let ending = name.rsplit('-').next().unwrap_or_default();
    let is_random = ending.len() == SECRET_SUFFIX
        && ending.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && !ending.bytes().all(|byte| byte.is_ascii_lowercase());
    !has_wildcard(name) && !ending.contains(Text::GAP) && !is_random
}
