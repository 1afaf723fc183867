use rustc_hash::FxHashMap;

use crate::aws::arn::{Meaning, Shape};
use crate::aws::iam::inventory::{Inventory, PolicyUse};
use crate::aws::iam::principal::PrincipalKind;
use crate::check::policy::Site;
use crate::check::{Check, Deployment, Finding, Kind, Repeats};
use crate::eval::Configuration;
use crate::value::{Entry, Origin, Text, Value};

pub fn define() -> Check {
    Check::new("iam-policy-too-large", include_str!("README.md"), run).repeats(Repeats::Pasted)
}

const SHORTEST_REGION: &str = "us-east-1";
const ACCOUNT_DIGITS: usize = 12;

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    let mut inline_totals = FxHashMap::default();
    for placed in Inventory::of(deployment.config).all() {
        let site = Site::of(placed, deployment.config);
        let (Some(quota), Some(document)) = (quota(site), &site.policy.document) else {
            continue;
        };
        let own = least_length(document, deployment.config).max(length_as_sent(site));
        let earlier = holder(site).map_or(0, |holder| {
            let total: &mut usize = inline_totals.entry(holder).or_default();
            std::mem::replace(total, *total + own)
        });
        let (total, noun) = (earlier + own, site.usage().noun());
        let excess = if own > quota {
            format!("it has at least {own} characters, and {noun} may have {quota}")
        } else if earlier <= quota && total > quota {
            format!(
                "it brings its holder's inline policies to at least {total} characters, of {quota} allowed"
            )
        } else {
            continue;
        };
        findings.push(report(site, excess));
    }
}

fn quota(site: Site) -> Option<usize> {
    Some(match site.usage() {
        PolicyUse::Managed => 6_144,
        PolicyUse::Inline(PrincipalKind::Role) | PolicyUse::PermissionSet | PolicyUse::Scp => {
            10_240
        }
        PolicyUse::Inline(PrincipalKind::Group) | PolicyUse::Rcp => 5_120,
        PolicyUse::Inline(PrincipalKind::User)
        | PolicyUse::Trust
        | PolicyUse::Session
        | PolicyUse::Iot => 2_048,
        PolicyUse::Key => 32_768,
        PolicyUse::Endpoint | PolicyUse::Resource("s3" | "secretsmanager") => 20_480,
        _ => return None,
    })
}

/// The role, user or group whose quota an inline policy is sure to count against.
fn holder(site: Site) -> Option<(PrincipalKind, String)> {
    let PolicyUse::Inline(kind) = site.usage() else {
        return None;
    };
    let argument = if site.owner.is(kind.type_name()) {
        "name"
    } else {
        kind.noun()
    };
    let name = site.owner.shape_of(argument);
    let is_certain = site.owner.exists().is_yes() && site.placed.present.is_yes();
    is_certain.then(|| {
        (
            kind,
            site.owner.account_shape().identity() + &name.identity(),
        )
    })
}

/// Organizations counts white space too.
fn length_as_sent(site: Site) -> usize {
    let source = &site.policy.source;
    let counts_space =
        matches!(site.usage(), PolicyUse::Scp | PolicyUse::Rcp) && source.decoded().is_none();
    source
        .as_str()
        .filter(|_| counts_space)
        .map_or(0, |text| text.chars().count())
}

/// The fewest characters that the value can take as JSON, without white space.
fn least_length<'c>(value: &Value, config: &'c Configuration<'c>) -> usize {
    // The brackets, and a comma between each two.
    let enclosed = |members: usize| "[]".len() + members.saturating_sub(1);
    if let Some(list) = value.list() {
        let items = list.stored_certain().iter();
        return enclosed(items.len()) + items.map(|it| least_length(it, config)).sum::<usize>();
    }
    if let Some(object) = value.object() {
        let length = |it: &Entry| {
            least_length(&it.key, config) + ":".len() + least_length(&it.value, config)
        };
        let partly_named = Vec::from_iter(object.partly_named());
        let entries = object.stored_known().iter().chain(&partly_named);
        return enclosed(entries.clone().count()) + entries.map(length).sum::<usize>();
    }
    let visible = |text: &str| {
        text.chars()
            .filter(|character| !character.is_whitespace() && *character != Text::GAP)
            .count()
    };
    let quotes = if value.is_string() || value.reference().is_some() {
        2
    } else {
        0
    };
    if let Some(text) = value.as_str() {
        return quotes + visible(text);
    }
    let shape = Shape::of_value(value, config);
    let gaps = shape.gaps().iter().map(|gap| match gap.meaning {
        Meaning::Partition => "aws".len(),
        Meaning::Region => SHORTEST_REGION.len(),
        Meaning::Account => ACCOUNT_DIGITS,
        Meaning::Generated | Meaning::Name | Meaning::Input => 0,
    });
    quotes + visible(shape.skeleton()) + gaps.sum::<usize>()
}

fn report(site: Site, excess: String) -> Finding {
    let (claim, outcome, help) = match site.usage() {
        PolicyUse::Trust => (
            Kind::Refused.assumed(),
            "IAM will refuse this policy unless the account's quota was raised",
            "merge statements, or have the quota raised",
        ),
        _ => (
            Kind::Refused.proven(),
            "AWS will refuse this policy",
            "split it into several policies",
        ),
    };
    let place = Origin::at(site.placed.span);
    let mut finding = site.report(claim, &place, format!("{outcome}: {excess}"));
    finding.related.clear();
    if let Some(document) = site
        .policy
        .document
        .as_ref()
        .filter(|_| site.policy.is_document())
    {
        finding = finding.related(document.span(), "the policy is written here");
    }
    let finding = finding.label("too large").help(help);
    match site.usage() {
        // A role that exists shows that its account's quota was raised.
        PolicyUse::Trust => finding.if_new(),
        _ => finding,
    }
}
