mod formats;

use itertools::Itertools;

use crate::aws::arn::{Extent, Shape};
use crate::aws::iam::catalogue::Action;
use crate::aws::iam::inventory::PolicyUse;
use crate::aws::iam::policy::{Item, Statement};
use crate::check::policy::{self, Location, Site};
use crate::check::{Check, Claim, Deployment, Finding, Kind};
use crate::value::{Piece, PieceKind, Reason, StepKind, Text};
use formats::Resources;

pub fn define() -> Check {
    Check::new(
        "iam-action-resource-mismatch",
        include_str!("README.md"),
        run,
    )
}

/// Services whose ARNs are so settled that a mismatch is proof.
const SETTLED: &[&str] = &[
    "dynamodb",
    "ec2",
    "ecr",
    "iam",
    "kms",
    "lambda",
    "s3",
    "secretsmanager",
    "sqs",
    "sts",
];

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    policy::each_statement(deployment.config, |site, statement| {
        findings.extend(
            judge(site, statement, Reading::AnyText)
                .or_else(|| judge_assuming_names(site, statement)),
        )
    });
}

fn judge_assuming_names(site: Site, statement: &Statement) -> Option<Finding> {
    // A module's callers show what its inputs hold.
    let has_inputs = statement
        .listed_resources()
        .iter()
        .any(|item| item.as_str().is_none());
    if !has_inputs || !site.owner.config().is_root() {
        return None;
    }
    let finding = judge(site, statement, Reading::NamesOnly)?;
    Some(finding.unless(Some("an input holds more than a name")))
}

/// An entry of `Action` that none of the statement's resources serves.
struct UnmatchedAction<'a> {
    item: &'a Item,
    /// The first action that it stands for.
    action: &'static Action,
}

/// How the unknown parts of a statement's resources are read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reading {
    AnyText,
    /// An input in the place of a bucket's or a log group's name holds only that name.
    NamesOnly,
}

impl Reading {
    fn pattern(self, item: &Item, statement: &Statement) -> Shape {
        let pattern = policy::pattern(item);
        let text = pattern.skeleton();
        let is_for_s3 = |action: &Item| action.shape.skeleton().starts_with("s3:");
        let is_below_input = text
            .strip_prefix(Text::GAP)
            .is_some_and(|rest| rest.starts_with('/'));
        if is_below_input && statement.listed_actions().iter().all(is_for_s3) {
            return Shape::from_iter([Shape::literal("arn:*:s3:::"), pattern]);
        }
        let is_variable = |piece: &Piece| matches!(&piece.kind, PieceKind::Hole(why) if why.reason() == Reason::Variable);
        let is_in_name = (text.contains(":s3:::") || text.contains(":log-group:"))
            && item.text().pieces().iter().any(is_variable);
        // An input straight after another unknown part is more likely a suffix than a name.
        let has_suffix = text.contains(&String::from_iter([Text::GAP; 2]));
        if self == Reading::NamesOnly && is_in_name && !has_suffix {
            pattern.narrowed(Extent::Segment)
        } else {
            pattern
        }
    }
}

fn judge(site: Site, statement: &Statement, reading: Reading) -> Option<Finding> {
    let resources = statement.listed_resources();
    if resources.is_empty() || statement.doubt.is_some() || site.usage() == PolicyUse::Trust {
        return None;
    }
    let patterns: Vec<Shape> = resources
        .iter()
        .map(|item| reading.pattern(item, statement))
        .collect();
    if patterns.iter().any(|pattern| pattern.arn().is_none())
        || resources
            .iter()
            .any(|item| may_end_with_streams(site, item))
    {
        return None;
    }
    let mut own = Resources::new(patterns);
    let find_unmatched = |item| {
        let actions = policy::described(item);
        let action = *actions.first()?;
        (!actions.iter().any(|action| own.may_serve(action)))
            .then_some(UnmatchedAction { item, action })
    };
    let unmatched: Vec<UnmatchedAction> = statement
        .listed_actions()
        .iter()
        .filter_map(find_unmatched)
        .collect();
    if unmatched.is_empty() {
        return None;
    }
    // A filter that could not be decided may be there to drop other services' ARNs.
    if statement.is_filtered()
        && unmatched
            .iter()
            .all(|each| is_for_another_input(statement, each.action))
    {
        return None;
    }
    let is_whole = unmatched.len() == statement.listed_actions().len();
    let is_harmless = |each: &UnmatchedAction| {
        let is_spare = !is_whole && is_for_another_input(statement, each.action);
        !policy::is_documented_well(each.action)
            || is_spare
            // AWS's own guides grant it on a stream, and reading one does not need it.
            || (!is_whole && each.action.full_name == "dynamodb:ListStreams")
            || is_served_elsewhere(site, statement, each.action, &own)
    };
    let (harmless, missed): (Vec<UnmatchedAction>, Vec<UnmatchedAction>) = unmatched
        .into_iter()
        .partition(|each| !site.is_bucket_policy() && is_harmless(each));
    if missed.is_empty() {
        return report(site, statement, &harmless, Kind::Advice.assumed(), is_whole);
    }
    // The policy of a key that AWS manages admits the account's roles by itself.
    let is_aws_key = resources.iter().any(|item| {
        [":alias/aws/", ":key/aws/"]
            .iter()
            .any(|name| item.shape.skeleton().contains(name))
    });
    let is_sure = !is_aws_key
        && missed
            .iter()
            .all(|each| SETTLED.contains(&each.action.prefix()));
    let claim = match (site.is_bucket_policy(), is_whole, statement.allows()) {
        (true, ..) => Kind::Refused.proven_if(is_whole && is_sure),
        (false, false, false) => Kind::Advice.assumed(),
        (false, ..) => Kind::Broken.proven_if(is_whole && is_sure && statement.allows()),
    };
    report(
        site,
        statement,
        &missed,
        claim,
        is_whole && harmless.is_empty(),
    )
}

/// Before version 3 of the provider, a log group's `arn` ended with `:*`.
fn may_end_with_streams(site: Site, item: &Item) -> bool {
    let is_old = || {
        let constraint = site.owner.provider_argument("version")?.to_known_string()?;
        Some(
            constraint
                .split('.')
                .next()?
                .trim_start_matches("~>")
                .trim_start_matches(['=', ' '])
                .parse::<u8>()
                .ok()?
                < 3,
        )
    };
    item.value.reference().is_some()
        && item.shape.skeleton().contains(":log-group:")
        && is_old() == Some(true)
}

/// A module may list the actions for each service whose ARN it can be handed.
fn is_for_another_input(statement: &Statement, action: &Action) -> bool {
    statement.listed_resources().iter().all(|item| {
        let is_passed = item
            .value
            .origin()
            .steps()
            .iter()
            .any(|step| step.kind == StepKind::Argument);
        is_passed
            && item
                .shape
                .arn()
                .is_some_and(|arn| arn.service.as_str() != Some(action.prefix()))
    })
}

/// Whether another statement of the policy does for `action` what this one seems meant to.
fn is_served_elsewhere(
    site: Site,
    statement: &Statement,
    action: &Action,
    own: &Resources,
) -> bool {
    let is_related = |pattern: &Shape| {
        action.needs_any_resource()
            || own
                .patterns()
                .iter()
                .any(|mine| may_share_bucket(mine, pattern))
    };
    let mut others = site
        .placed
        .policy
        .statements
        .iter()
        .filter(|other| other.effect == statement.effect && !std::ptr::eq(*other, statement));
    others.any(|other| {
        let related = || {
            other
                .listed_resources()
                .iter()
                .map(policy::pattern)
                .filter(is_related)
                .collect()
        };
        other.covers_action(action.full_name).is_yes()
            && Resources::new(related()).may_serve(action)
    })
}

/// True unless both are in S3, and in different buckets.
fn may_share_bucket(left: &Shape, right: &Shape) -> bool {
    let bucket = |pattern: &Shape| {
        let name = pattern
            .arn()
            .filter(|arn| arn.service.as_str() == Some("s3"))?
            .resource;
        Some(name.slice(0..name.skeleton().find('/').unwrap_or(name.skeleton().len())))
    };
    bucket(left)
        .zip(bucket(right))
        .is_none_or(|(left, right)| left.may_overlap(&right))
}

fn report(
    site: Site,
    statement: &Statement,
    unmatched: &[UnmatchedAction],
    claim: Claim,
    is_whole: bool,
) -> Option<Finding> {
    let first = unmatched.iter().min_by_key(|each| each.item.span().start)?;
    let (actions, resources) = (statement.actions.as_ref()?, statement.resources.as_ref()?);
    let names = policy::list(unmatched.iter().map(|each| each.item));
    let reason = if unmatched
        .iter()
        .all(|each| each.action.needs_any_resource())
    {
        format!("only the resource `*` matches {names}")
    } else {
        format!("{names} cannot act on any of its resources")
    };
    let outcome = if site.is_bucket_policy() {
        "S3 will refuse this statement".to_owned()
    } else if is_whole {
        format!("this statement {} nothing", statement.verb())
    } else {
        format!("this statement {} less than it seems to", statement.verb())
    };
    let resource = resources.items.first()?;
    let is_default = |item: &Item| item.value.origin().root_default().is_some();
    let claim = claim.assumed_if(resources.items.iter().any(is_default));
    let finding = site.report(
        claim,
        &Location::item(statement, &actions.name, first.item),
        format!("{outcome}: {reason}"),
    );
    let shown = if resources.items.len() == 1 {
        format!("is \"{}\"", resource.text())
    } else {
        "none of these is of that kind".to_owned()
    };
    let finding = finding
        .cause(site.resources_of(statement))
        .label(needs(first.action))
        .related(resources.name.span(), shown)
        .help(help(first.action));
    let is_remote = resource.value.origin().steps().len() > resources.name.origin().steps().len();
    Some(if is_remote && finding.trace.is_empty() {
        finding.trace(resource.value.origin(), "the resource is written here")
    } else {
        finding
    })
}

fn needs(action: &Action) -> String {
    if action.needs_any_resource() {
        return "needs the resource `*`".to_owned();
    }
    let kinds = action
        .resource_types()
        .map(|kind| kind.name)
        .filter(|name| !name.starts_with("accesspoint") || action.prefix() != "s3");
    format!("acts on: {}", kinds.take(3).join(", "))
}

fn help(action: &Action) -> String {
    let acts_on = |name: &str| action.resource_types().any(|kind| kind.name == name);
    match action.prefix() {
        _ if action.needs_any_resource() => {
            "move it to a statement whose resource is \"*\"".to_owned()
        }
        "s3" if acts_on("bucket") => "add the bucket's own ARN, with no `/` after it".to_owned(),
        "s3" if acts_on("object") => {
            "add the objects: the bucket's ARN followed by `/*`".to_owned()
        }
        "logs" if acts_on("log-stream") => {
            "add the group's streams: its ARN followed by `:*`".to_owned()
        }
        "es" if action.full_name.starts_with("es:ESHttp") => {
            "add the domain's paths: its ARN followed by `/*`".to_owned()
        }
        "kms" if acts_on("key") => {
            "name the key's ARN; to go by an alias, test kms:ResourceAliases".to_owned()
        }
        _ => format!(
            "add a resource of the form {}",
            action.arn_formats().next().unwrap_or("*")
        ),
    }
}
