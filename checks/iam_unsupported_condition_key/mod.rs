use crate::aws::iam::catalogue::{self, Action};
use crate::aws::iam::policy::{Comparison, Condition, Item, Statement};
use crate::aws::iam::wildcard;
use crate::check::policy::{self, Location, Site};
use crate::check::{Check, Deployment, Finding, Kind};

pub fn define() -> Check {
    Check::new(
        "iam-unsupported-condition-key",
        include_str!("README.md"),
        run,
    )
    .never_proven()
}

/// Keys that AWS's reference lists for some of a service's actions, but that all its requests carry.
const SERVICE_WIDE: &[&str] = &[
    "ec2:Region",
    "kms:CallerAccount",
    "kms:ViaService",
    "s3:DataAccessPoint*",
    "s3:Access*",
    "saml:*",
    "states:HTTP*",
    "sts:*",
];

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    policy::each_statement(deployment.config, |site, statement| {
        let found = statement
            .conditions
            .iter()
            .rev()
            .filter_map(|condition| judge(site, statement, condition));
        findings.extend(found.max_by_key(|finding| finding.claim.level()));
    });
}

/// Whether the key is one that only some actions have.
fn is_particular(key: &str) -> bool {
    let is_tag = ["aws:RequestTag/*", "aws:ResourceTag/*"]
        .iter()
        .any(|tag| wildcard::matches(tag, key));
    let is_of_service = key
        .split_once(':')
        .is_some_and(|(prefix, _)| catalogue::service(prefix).is_some());
    is_tag
        || (is_of_service
            && catalogue::global_key(key).is_none()
            && catalogue::condition_key(key).is_some())
}

fn may_carry(action: &Action, key: &str) -> bool {
    let is_own = key
        .split_once(':')
        .is_some_and(|(prefix, _)| prefix.eq_ignore_ascii_case(action.prefix()));
    // The reference is slow to list tags on resources that have them.
    let may_be_tagged = wildcard::matches("*:ResourceTag/*", key)
        && (is_own || wildcard::matches("aws:*", key))
        && (!action.needs_any_resource() || action.supports_key("aws:RequestTag/*"));
    !policy::is_documented_well(action)
        || action.supports_key(key)
        || may_be_tagged
        || (is_own && SERVICE_WIDE.iter().any(|wide| wildcard::matches(wide, key)))
}

fn judge(site: Site, statement: &Statement, condition: &Condition) -> Option<Finding> {
    let key = condition.key.shape.skeleton();
    let operator = condition
        .operator
        .filter(|operator| operator.comparison != Comparison::Null && !operator.if_exists)?;
    if !condition.key.present.is_yes() || statement.effect.is_none() || !is_particular(key) {
        return None;
    }
    let lacks_key = |item: &&Item| {
        let actions = policy::described(item);
        !actions.is_empty() && !actions.iter().any(|action| may_carry(action, key))
    };
    let mut lacking: Vec<&Item> = statement
        .listed_actions()
        .iter()
        .filter(lacks_key)
        .collect();
    let is_whole = lacking.len() == statement.listed_actions().len();
    let outcome = match (statement.denies(), operator.holds_when_absent()) {
        _ if lacking.is_empty() => return None,
        (false, false) => "never grants",
        (true, false) if is_whole => "never denies",
        (true, true) if operator.set.is_none() => "always denies",
        _ => return None,
    };
    let is_harmless = |item: &&Item| {
        statement.allows()
            && (is_granted_elsewhere(site, statement, item) || is_key_description(item, key))
    };
    let claim = if lacking.iter().all(is_harmless) {
        Kind::Advice.proven()
    } else {
        Kind::Broken.assumed()
    };
    lacking.retain(|item| claim.is_advice() || !is_harmless(item));
    let first = lacking.first()?.span();
    let message = format!(
        "this statement {outcome} {}: such requests have no key {}",
        policy::list(lacking),
        condition.key.text()
    );
    let finding = site.report(
        claim,
        &Location::item(statement, &condition.operator_name, &condition.key),
        message,
    );
    let help = "move these actions to a statement without this condition";
    Some(
        finding
            .label("absent from these requests")
            .related(first, "does not support the key")
            .help(help),
    )
}

fn is_granted_elsewhere(site: Site, statement: &Statement, item: &Item) -> bool {
    let others = || {
        site.placed.policy.statements.iter().filter(|other| {
            !std::ptr::eq(*other, statement) && other.allows() && other.principals.is_none()
        })
    };
    policy::described(item)
        .iter()
        .all(|action| others().any(|other| other.covers_action(action.full_name).is_yes()))
}

/// AWS's own samples put `DescribeKey` under an encryption context, and the services work without it.
fn is_key_description(item: &Item, key: &str) -> bool {
    wildcard::matches("kms:EncryptionContext*", key)
        && item
            .as_str()
            .is_some_and(|action| wildcard::matches("kms:Describe*", action))
}
