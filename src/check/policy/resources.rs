//! Why AWS refuses an entry of `Resource`, whatever the statement's actions.

use std::fmt;

use super::{may_start_with, starts_with_a_name};
use crate::aws::arn::{Arn, Extent, Gap, Meaning, Shape};
use crate::aws::iam::policy::Item;
use crate::aws::iam::wildcard::has_wildcard;
use crate::value::{Text, Unknown};

const IAM_KINDS: &[&str] = &[
    "access-report/",
    "assumed-role/",
    "contextProvider/",
    "delegation-request/",
    "federated-user/",
    "group/",
    "instance-profile/",
    "mfa/",
    "oidc-provider/",
    "policy/",
    "role-template/",
    "role/",
    "root",
    "saml-provider/",
    "server-certificate/",
    "sms-mfa/",
    "u2f/",
    "user/",
];

/// The resources of S3 that, unlike buckets and objects, have a region or an account.
const S3_ACCOUNT_KINDS: &[&str] = &[
    "accesspoint",
    "access-grants",
    "async-request",
    "job/",
    "storage-lens",
];

pub(super) const ARN_COLONS: usize = 5;

/// The item with each policy variable as a gap. Their names hold colons, which would shift an ARN's fields.
pub fn pattern(item: &Item) -> Shape {
    if !item.shape.skeleton().contains("${") {
        return item.shape.clone();
    }
    let variable = |name: &str| {
        let why = Unknown::because("it depends on the request", item.span());
        Some(Shape::gap(Gap::new(
            Meaning::Name,
            Extent::Anything,
            name,
            name,
            why,
        )))
    };
    item.shape
        .substitute(variable)
        .unwrap_or_else(|| item.shape.clone())
}

/// Whether a field is sure to hold more than wildcards.
pub fn is_filled(field: &Shape) -> bool {
    field
        .skeleton()
        .contains(|character| !matches!(character, '*' | Text::GAP))
        || field
            .gaps()
            .iter()
            .any(|gap| matches!(gap.meaning, Meaning::Region | Meaning::Account))
}

/// An ARN's fields. IAM completes one that stops short with wildcards, unless an unknown part may hold the rest.
fn fields(shape: &Shape) -> Option<Arn> {
    shape.arn().or_else(|| {
        let missing = ARN_COLONS.checked_sub(shape.skeleton().matches(':').count())?;
        let is_whole = shape.gaps().iter().all(|gap| gap.extent < Extent::Anything);
        let completed = shape.map_known(|text| text.to_owned() + &":*".repeat(missing));
        completed.arn().filter(|_| is_whole)
    })
}

/// Why IAM refuses a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    Empty,
    /// It starts as if an empty value had been put before it, like `/*`.
    Headless,
    NotAnArn,
    WildcardService,
    Region(&'static str),
    /// The region's place holds an input, which is harmless only if it is empty.
    LikelyRegion(&'static str),
    BucketAccount,
    BadRegion,
    BadAccount,
    IamKind,
    /// An input stands where it would have to bring a colon with it.
    LikelyShort,
}

impl Refusal {
    pub fn of(item: &Item) -> Option<Refusal> {
        let shape = pattern(item);
        let text = shape.skeleton();
        match text.chars().next() {
            None => Some(Refusal::Empty),
            _ if text == "*" => None,
            _ if item.value.decoded().is_some() => Some(Refusal::NotAnArn),
            Some('/' | ':') => Some(Refusal::Headless),
            _ if text.starts_with("arn:") => Refusal::of_arn(&shape),
            _ => {
                (!may_start_as_arn(&shape) || starts_with_a_name(item)).then_some(Refusal::NotAnArn)
            }
        }
    }

    fn of_arn(shape: &Shape) -> Option<Refusal> {
        let Some(arn) = fields(shape) else {
            return lacks_empty_field(shape).then_some(Refusal::LikelyShort);
        };
        let service = arn.service.as_str()?;
        if has_wildcard(service) {
            return (service != "*").then_some(Refusal::WildcardService);
        }
        let resource = arn.resource.skeleton();
        let may_be = |kinds: &[&str]| kinds.iter().any(|kind| may_start_with(resource, kind));
        let is_bucket = service == "s3"
            && !S3_ACCOUNT_KINDS
                .iter()
                .any(|kind| resource.starts_with(kind))
            && !is_open(&arn.resource, shape);
        let global = if service == "iam" {
            Some("IAM")
        } else {
            is_bucket.then_some("bucket")
        };
        let is_unknown = |field: &Shape| !field.gaps().is_empty();
        match global {
            Some(kind) if is_filled(&arn.region) => return Some(Refusal::Region(kind)),
            Some(kind) if is_unknown(&arn.region) => return Some(Refusal::LikelyRegion(kind)),
            _ if service == "s3" && resource == Text::GAP.to_string() && is_filled(&arn.region) => {
                return Some(Refusal::LikelyRegion("bucket"));
            }
            _ if is_bucket && is_filled(&arn.account) => return Some(Refusal::BucketAccount),
            _ => {}
        }
        // An input in the region's place may bring the account with it.
        if arn
            .region
            .gaps()
            .iter()
            .any(|gap| gap.extent == Extent::Anything)
        {
            None
        } else if arn
            .region
            .as_str()
            .is_some_and(|region| !may_be_region(region))
            || arn
                .region
                .gaps()
                .iter()
                .any(|gap| gap.meaning == Meaning::Account)
        {
            Some(Refusal::BadRegion)
        } else if arn
            .account
            .as_str()
            .is_some_and(|account| !may_be_account(service, account))
        {
            Some(Refusal::BadAccount)
        } else {
            (service == "iam" && !may_be(IAM_KINDS)).then_some(Refusal::IamKind)
        }
    }
}

/// As in `arn:aws:s3::${bucket}/*` and `arn:aws:iam:${account}:role/app`.
fn lacks_empty_field(shape: &Shape) -> bool {
    let fields: Vec<&str> = shape.skeleton().split(':').collect();
    match fields[..] {
        [_, _, "s3", "", bucket] => bucket.starts_with(Text::GAP),
        [_, _, "iam", account, _] => account.starts_with(Text::GAP),
        _ => false,
    }
}

/// Whether an S3 ARN's resource may be of any kind, so that it need not be a bucket.
fn is_open(resource: &Shape, whole: &Shape) -> bool {
    let is_unknown = resource.skeleton().starts_with(Text::GAP)
        && resource
            .gaps()
            .first()
            .is_some_and(|gap| gap.extent > Extent::Segment);
    let is_written = whole.arn().is_some();
    is_written
        && (resource.skeleton().starts_with('*')
            || (is_unknown && !resource.skeleton().ends_with("/*")))
}

fn may_start_as_arn(shape: &Shape) -> bool {
    let known = shape.skeleton().split(Text::GAP).next().unwrap_or_default();
    let may_hold_colons = shape
        .gaps()
        .first()
        .is_some_and(|gap| gap.extent == Extent::Anything);
    "arn:".starts_with(known) && may_hold_colons
}

fn may_be_region(region: &str) -> bool {
    let is_name = region
        .split('-')
        .all(|word| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric()));
    region.is_empty()
        || has_wildcard(region)
        || (is_name && region.starts_with(|first: char| first.is_ascii_alphabetic()))
}

/// API Gateway puts the name of the service that it calls there, and AWS's own resources have a word.
fn may_be_account(service: &str, account: &str) -> bool {
    let is_id = account.len() == 12 && account.bytes().all(|byte| byte.is_ascii_digit());
    is_id
        || has_wildcard(account)
        || service == "apigateway"
        || matches!(account, "" | "aws" | "amazon" | "cloudfront")
        || account.starts_with("aws")
}

/// A clause that follows the resource's text.
impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Refusal::Empty => f.write_str("is empty"),
            Refusal::Headless | Refusal::NotAnArn => f.write_str("is neither an ARN nor `*`"),
            Refusal::WildcardService => f.write_str("has a wildcard in its service"),
            Refusal::Region(kind) | Refusal::LikelyRegion(kind) => {
                write!(f, "has a region, which {kind} ARNs do not")
            }
            Refusal::BucketAccount => f.write_str("has an account, which bucket ARNs do not"),
            Refusal::BadRegion => {
                f.write_str("has something other than a region in its fourth field")
            }
            Refusal::BadAccount => {
                f.write_str("has something other than a 12-digit account in its fifth field")
            }
            Refusal::LikelyShort => f.write_str("has one colon too few"),
            Refusal::IamKind => f.write_str("names no kind of IAM resource, such as `role/`"),
        }
    }
}
