use crate::aws::arn::{Arn, Extent, Gap, Meaning, Shape};
use crate::aws::iam::catalogue;
use crate::aws::iam::inventory::PolicyUse;
use crate::aws::iam::policy::{Item, PrincipalType};
use crate::aws::iam::wildcard::has_wildcard;
use crate::check::Certainty::{Assumed, Proven};
use crate::check::policy::{self, Location, Site};
use crate::check::{Certainty, Check, Deployment, Finding, Kind};
use crate::spelling::{is_one_edit_apart, typo_of};
use crate::value::Text;

pub fn define() -> Check {
    Check::new("iam-invalid-principal", include_str!("README.md"), run)
}

const DOMAIN: &str = "amazonaws.com";

/// Names that people give to services, and the names of their principals.
#[rustfmt::skip]
const MISNAMED: &[(&str, &str)] = &[
    ("api-gateway", "apigateway"), ("cloudwatch-events", "events"), ("cloudwatch-logs", "logs"), ("cloudwatchlogs", "logs"),
    ("ecs-task", "ecs-tasks"), ("emr", "elasticmapreduce"), ("eventbridge", "events"), ("fargate", "ecs-tasks"),
    ("kinesisfirehose", "firehose"), ("lamda", "lambda"), ("sfn", "states"), ("stepfunctions", "states"), ("vpc-flow-log", "vpc-flow-logs"),
];

/// The kinds of IAM resource that can make no request.
const NOT_PRINCIPALS: &[&str] = &["group/", "instance-profile/", "policy/"];

struct Fault {
    certainty: Certainty,
    /// A clause that follows the principal's text.
    clause: &'static str,
    help: String,
}

fn fault(certainty: Certainty, clause: &'static str, help: impl Into<String>) -> Option<Fault> {
    Some(Fault {
        certainty,
        clause,
        help: help.into(),
    })
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    policy::each_statement(deployment.config, |site, statement| {
        // An identity policy has no principals, so AWS never looks these up.
        let Some(principals) = statement
            .principals
            .as_ref()
            .filter(|_| !site.usage().is_identity())
        else {
            return;
        };
        let certain = principals.items.iter().filter(|(_, item)| {
            item.present.is_yes()
                || has_wildcard(item.shape.skeleton())
                || policy::starts_with_a_name(item)
        });
        let faults = certain.filter_map(|(kind, item)| {
            Some((
                item,
                judge(*kind, item, site.usage()).or_else(|| own_role(site, item))?,
            ))
        });
        if let Some((item, fault)) = faults.rev().max_by_key(|(_, fault)| fault.certainty) {
            let location = Location::item(statement, &principals.name, item).blaming(item, "*");
            let message = format!(
                "{}: the principal \"{}\" {}",
                site.refusal(),
                item.text(),
                fault.clause
            );
            findings.push(
                site.report(Kind::Refused.with(fault.certainty), &location, message)
                    .label("not a valid principal")
                    .help(fault.help),
            );
        }
    });
}

fn judge(kind: PrincipalType, item: &Item, usage: PolicyUse) -> Option<Fault> {
    let shape = &item.shape;
    let text = shape.skeleton();
    match kind {
        PrincipalType::Everyone if usage == PolicyUse::Trust => fault(
            Proven,
            "needs a type in a trust policy",
            "name who may assume the role, under AWS, Service or Federated",
        ),
        PrincipalType::Everyone | PrincipalType::Unknown => None,
        _ if usage == PolicyUse::Unknown && is_left_out(shape) => None,
        _ if text.is_empty() => fault(
            Proven,
            "is empty",
            "leave the statement out when there is no principal",
        ),
        PrincipalType::Aws | PrincipalType::Federated if text == "*" => None,
        _ if has_wildcard(text) => fault(
            Proven,
            "holds a wildcard, which principals cannot",
            "list each principal, or name the account and test aws:PrincipalArn with ArnLike",
        ),
        PrincipalType::Aws => account_principal(item),
        PrincipalType::Service => service_principal(text),
        PrincipalType::Federated => federated_principal(shape),
        PrincipalType::CanonicalUser => text
            .starts_with("arn:")
            .then(|| fault(Proven, "is an ARN, not a canonical id", "put it under AWS"))?,
    }
}

/// IAM looks each principal up when it stores the policy.
fn own_role(site: Site, item: &Item) -> Option<Fault> {
    let named = item
        .shape
        .arn()
        .filter(|_| site.usage() == PolicyUse::Trust)?;
    let own = site.owner.arn().arn()?;
    if named.account.identity() != own.account.identity()
        || named.resource.identity() != own.resource.identity()
    {
        return None;
    }
    fault(
        Assumed,
        "is the role itself, which does not exist when it is first made",
        "name the account, and test aws:PrincipalArn for the role",
    )
}

/// Whether an empty input shows in the text.
fn is_left_out(shape: &Shape) -> bool {
    shape.skeleton().is_empty()
        || shape
            .arn()
            .is_some_and(|arn| arn.account.skeleton().is_empty())
}

fn account_principal(item: &Item) -> Option<Fault> {
    let shape = &item.shape;
    let text = shape.skeleton();
    if let Some(arn) = shape.arn() {
        return principal_arn(&arn);
    }
    let is_open = |gap: &Gap| {
        gap.extent == Extent::Anything
            || (gap.meaning == Meaning::Account && !text.starts_with("arn:"))
    };
    let may_be_anything = shape.gaps().iter().any(is_open) && !policy::starts_with_a_name(item);
    let is_unique_id = ["AIDA", "AROA"].iter().any(|start| text.starts_with(start));
    if text.ends_with(DOMAIN) {
        fault(
            Proven,
            "is a service, but is listed under AWS",
            "put it under Service",
        )
    } else if may_be_anything || is_unique_id || is_account(text) {
        None
    } else {
        fault(
            Proven,
            "is neither a whole ARN nor a 12-digit account",
            "use the role's or the user's `arn`",
        )
    }
}

fn is_account(text: &str) -> bool {
    text.len() == 12 && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn principal_arn(arn: &Arn) -> Option<Fault> {
    let resource = arn.resource.skeleton();
    let known = resource.split(Text::GAP).next().unwrap_or_default();
    let kinds: &[&str] = match arn.service.as_str()? {
        "iam" => &["root", "role/", "user/"],
        "sts" => &["assumed-role/", "federated-user/"],
        _ => {
            return fault(
                Proven,
                "is not an account, a role or a user",
                "name the service under Service, and test aws:SourceArn for the resource",
            );
        }
    };
    let may_be = |kind: &&str| policy::may_start_with(resource, kind);
    if policy::is_filled(&arn.region) {
        fault(
            Proven,
            "has a region, which IAM ARNs do not",
            "leave the region's field empty",
        )
    } else if arn.account.skeleton().is_empty() {
        fault(
            Assumed,
            "has no account",
            "put the account's id in the fifth field",
        )
    } else if arn
        .account
        .as_str()
        .is_some_and(|account| !is_account(account) && account != "cloudfront")
    {
        fault(
            Proven,
            "has no 12-digit account",
            "put the account's id in the fifth field",
        )
    } else if NOT_PRINCIPALS.iter().any(|kind| known.starts_with(kind)) {
        fault(
            Proven,
            "is not an account, a role or a user",
            "name the roles or users themselves",
        )
    } else if known.contains("-provider/") {
        fault(
            Proven,
            "is an identity provider, but is listed under AWS",
            "put it under Federated",
        )
    } else if !kinds.iter().any(may_be) || known.contains("//") {
        fault(
            Proven,
            "is not the ARN of an account, a role, a user or a session",
            "end it with root, role/NAME or user/NAME",
        )
    } else {
        None
    }
}

fn service_principal(text: &str) -> Option<Fault> {
    if text.starts_with("arn:") || is_account(text) {
        return fault(
            Proven,
            "is not a service, but is listed under Service",
            "put it under AWS",
        );
    }
    if text.contains(Text::GAP) {
        return None;
    }
    let Some((name, domain)) = text.split_once('.') else {
        return fault(Proven, "lacks its domain", format!("end it with .{DOMAIN}"));
    };
    if domain != DOMAIN {
        typo_of(domain, [DOMAIN, "amazon.com"])?;
        return fault(
            Proven,
            "has a misspelled domain",
            format!("end it with .{DOMAIN}"),
        );
    }
    // There is no list of service principals, but most are named as their service's actions are.
    let misnamed = MISNAMED
        .iter()
        .find(|(wrong, _)| *wrong == name)
        .map(|(_, right)| *right);
    let misspelled = || {
        // Nearly every principal ends here, without a search of all services.
        let is_prefix = catalogue::service(name).is_some_and(|service| service.prefix == name);
        if is_prefix || name.len() <= 5 || name.contains('-') {
            return None;
        }
        let near = catalogue::suggest_service(name)?.prefix;
        (is_one_edit_apart(name, near) && !near.contains('-')).then_some(near)
    };
    let meant = misnamed.or_else(misspelled)?;
    fault(
        Assumed,
        "is not a service that AWS is known to have",
        format!("write {meant}.{DOMAIN}"),
    )
}

fn federated_principal(shape: &Shape) -> Option<Fault> {
    let names_other = |arn: Arn| {
        arn.service.as_str().is_some_and(|service| service != "iam")
            || ["root", "role/", "user/"]
                .iter()
                .any(|kind| arn.resource.skeleton().starts_with(kind))
    };
    if shape.skeleton().contains("https://") {
        fault(
            Assumed,
            "holds a URL's scheme",
            "use the `arn` of the aws_iam_openid_connect_provider",
        )
    } else if shape.arn().is_some_and(names_other) {
        fault(
            Assumed,
            "is not an identity provider, but is listed under Federated",
            "name the provider's `arn`; an account, a role or a user goes under AWS",
        )
    } else {
        None
    }
}
