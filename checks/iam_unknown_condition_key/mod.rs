use crate::aws::iam::catalogue;
use crate::aws::iam::policy::{Comparison, Condition, Statement};
use crate::aws::iam::wildcard;
use crate::check::policy::{self, Location, Site};
use crate::check::{Check, Deployment, Finding, Fix, Kind};
use crate::spelling::is_one_edit_apart;
use crate::value::Text;

pub fn define() -> Check {
    Check::new("iam-unknown-condition-key", include_str!("README.md"), run)
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    policy::each_statement(deployment.config, |site, statement| {
        findings.extend(
            statement
                .conditions
                .iter()
                .filter_map(|condition| judge(site, statement, condition)),
        );
    });
}

fn judge(site: Site, statement: &Statement, condition: &Condition) -> Option<Finding> {
    let key = condition.key.shape.skeleton();
    let stem = key.split('/').next().unwrap_or_default();
    let (prefix, _) = stem.split_once(':').filter(|_| !stem.contains(Text::GAP))?;
    let is_global = prefix.eq_ignore_ascii_case("aws");
    // Identity providers have keys of their own, under their host's name.
    if prefix.contains('.') || matches!(prefix, "https" | "arn") || is_known(key, statement) {
        return None;
    }
    // Undocumented, but in working use to let an instance act on itself.
    if key.eq_ignore_ascii_case("aws:ARN") {
        return None;
    }
    let meant = suggestion(key);
    let is_typo = meant
        .as_ref()
        .is_some_and(|meant| is_one_edit_apart(key, meant));
    let claim = match catalogue::service(prefix) {
        _ if is_typo && is_global => Kind::Broken.proven(),
        _ if meant.is_some() || is_global => Kind::Broken.assumed(),
        Some(service) if !service.name.is_empty() => Kind::Broken.assumed(),
        _ => Kind::Advice.assumed(),
    };
    let outcome = outcome(statement, condition);
    let message = format!(
        "{outcome}: {} is not a known condition key",
        condition.key.text()
    );
    let finding = site.report(
        claim,
        &Location::item(statement, &condition.operator_name, &condition.key),
        message,
    );
    let Some(meant) = meant else {
        return Some(
            finding
                .label("no request has this key")
                .help("look the key up in AWS's Service Authorization Reference"),
        );
    };
    let repeats = statement.conditions.iter().any(|other| other.is_on(&meant));
    let fix = Fix::replace_literal(condition.key.value.origin(), &meant)
        .filter(|_| claim.is_proven() && !repeats);
    let widens = condition.operator.is_none_or(|operator| {
        operator.comparison == Comparison::Null
            || operator.holds_when_absent() == statement.denies()
    });
    let shown = meant.split('/').next().unwrap_or_default();
    Some(
        finding
            .label(format!("probably meant as {shown}"))
            .help(format!("write {shown}"))
            .fix(fix.map(|fix| Fix { widens, ..fix })),
    )
}

/// A service may list keys that have another's prefix.
fn is_known(key: &str, statement: &Statement) -> bool {
    let services = statement
        .listed_actions()
        .iter()
        .filter_map(|action| catalogue::service(action.as_str()?.split_once(':')?.0));
    catalogue::condition_key(key).is_some()
        || services
            .flat_map(|service| service.condition_keys())
            .any(|known| wildcard::matches(known.name, key))
}

fn suggestion(key: &str) -> Option<String> {
    let (_, name) = key.split_once(':')?;
    let global = format!("aws:{name}");
    let Some(near) = catalogue::suggest_key(key) else {
        return catalogue::global_key(&global).map(|_| global);
    };
    let tag = key.split_once('/').map_or("NAME", |(_, tag)| tag);
    Some(near.replace('*', tag))
}

fn outcome(statement: &Statement, condition: &Condition) -> &'static str {
    match condition
        .operator
        .filter(|operator| operator.comparison != Comparison::Null)
    {
        Some(operator) if operator.holds_when_absent() => "this test always holds",
        Some(_) if statement.denies() => "this Deny never applies",
        Some(_) => "this statement grants nothing",
        None => "this test has the same result for every request",
    }
}
