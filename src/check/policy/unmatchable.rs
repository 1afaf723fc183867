//! Entries of `Resource` that AWS accepts, but that are the ARN of nothing.

use itertools::Itertools;

use super::resources::ARN_COLONS;
use super::{Refusal, is_filled, may_start_with, pattern};
use crate::aws::arn::{Arn, Shape};
use crate::aws::iam::catalogue;
use crate::aws::iam::policy::{Item, Policy};
use crate::aws::iam::wildcard::has_wildcard;
use crate::value::Text;

/// Elsewhere an ARN without an account may name something that AWS owns, such as an SSM document.
const ALWAYS_IN_AN_ACCOUNT: &[&str] = &[
    "dynamodb",
    "ecr",
    "ecs",
    "iam",
    "kinesis",
    "kms",
    "logs",
    "secretsmanager",
    "sns",
    "sqs",
];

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
        Unmatchable::of_variables(item.shape.skeleton(), policy)
            .or_else(|| Unmatchable::of_arn(&pattern(item)))
            .filter(|_| Refusal::of(item).is_none())
    }

    fn of_variables(text: &str, policy: &Policy) -> Option<Unmatchable> {
        // Only an `aws_iam_policy_document` turns this into a variable.
        if text.contains("&{aws:") {
            return Some(Unmatchable::Placeholder);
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
            return Some(Unmatchable::Placeholder);
        }
        (!policy.has_variables()).then_some(Unmatchable::VariableWithoutVersion)
    }

    fn of_arn(shape: &Shape) -> Option<Unmatchable> {
        let arn = shape.arn()?;
        let (service, resource) = (arn.service.as_str()?, arn.resource.skeleton());
        let name = resource.split_once(['/', ':']).map_or("", |(_, name)| name);
        let is_nested = resource.starts_with("arn:")
            || resource.starts_with("s3://")
            || (name.starts_with("arn:") && service != "apigateway");
        match service {
            _ if is_nested => Some(Unmatchable::Nested),
            _ if resource.contains(",arn:") || resource.contains(" arn:") => {
                Some(Unmatchable::Joined)
            }
            "s3" if resource.is_empty() || resource.starts_with('/') => Some(Unmatchable::NoName),
            _ if resource.ends_with(char::is_whitespace)
                || resource.starts_with(char::is_whitespace) =>
            {
                Some(Unmatchable::Space)
            }
            "ssm" if resource.starts_with("parameter/") && resource.contains("//") => {
                Some(Unmatchable::ParameterSlashes)
            }
            "iam" if name.starts_with('/') => Some(Unmatchable::PathSlashes),
            "s3" if resource.contains("//") => Some(Unmatchable::KeySlashes),
            "s3" if resource.ends_with('/') && !has_wildcard(resource) => Some(Unmatchable::Folder),
            "secretsmanager" if resource.starts_with("secret:") && lacks_secret_suffix(name) => {
                Some(Unmatchable::SecretSuffix)
            }
            _ => Unmatchable::of_location(service, &arn),
        }
    }

    fn of_location(service: &str, arn: &Arn) -> Option<Unmatchable> {
        let Arn {
            region,
            account,
            resource,
            ..
        } = arn;
        let is_own_parameter = resource.skeleton().starts_with("parameter/")
            && !may_start_with(resource.skeleton(), "parameter/aws");
        let types = catalogue::service(service)?.resource_types();
        let own = || {
            let formats = types.iter().flat_map(|each| each.arn_formats());
            formats.filter(|format| format.split(':').nth(2) == Some(service))
        };
        let has = |format: &str, field: usize| {
            format
                .split(':')
                .nth(field)
                .is_some_and(|text| !text.is_empty())
        };
        own().next()?;
        let is_of_kind = |format: &&str| {
            let kind = format
                .splitn(ARN_COLONS + 1, ':')
                .last()
                .and_then(|rest| rest.split('$').next());
            may_start_with(resource.skeleton(), kind.unwrap_or_default())
        };
        let is_regional = own().all(|format| has(format, 3))
            || (ALWAYS_IN_AN_ACCOUNT.contains(&service)
                && own()
                    .filter(is_of_kind)
                    .map(|format| has(format, 3))
                    .all_equal_value()
                    == Ok(true));
        if region.skeleton().is_empty() && is_regional {
            Some(Unmatchable::NoRegion)
        } else if account.skeleton().is_empty()
            && (is_own_parameter || ALWAYS_IN_AN_ACCOUNT.contains(&service))
        {
            Some(Unmatchable::NoAccount)
        } else {
            (is_filled(region) && !own().any(|format| has(format, 3)))
                .then_some(Unmatchable::GlobalWithRegion)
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
