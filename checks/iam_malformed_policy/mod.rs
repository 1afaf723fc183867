mod unquoted;

use crate::aws::arn::Extent;
use crate::aws::iam::evaluate::{parse_date, parse_range};
use crate::aws::iam::inventory::PolicyUse;
use crate::aws::iam::policy::{
    Comparison, Condition, DOCUMENT_KEYS, Defect, DefectKind, Level as Nesting, Operator,
    STATEMENT_KEYS, Statement,
};
use crate::aws::iam::wildcard::has_wildcard;
use crate::check::policy::{self, Location, Site};
use crate::check::{Cause, Check, Claim, Deployment, Finding, Fix, Kind};
use crate::spelling::typo_of;
use crate::value::{Number, Text};

pub fn define() -> Check {
    Check::new("iam-malformed-policy", include_str!("README.md"), run)
}

const PRINCIPAL_KEYS: &[&str] = &["AWS", "Service", "Federated", "CanonicalUser"];

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    policy::each_policy(deployment.config, |site| {
        let policy = &site.placed.policy;
        let defects = policy
            .defects
            .iter()
            .filter(|defect| is_fault(site, defect));
        findings.extend(defects.map(|defect| report_defect(site, defect)));
        findings.extend(old_version(site));
        findings.extend(
            policy
                .defects
                .is_empty()
                .then(|| unquoted::judge(site))
                .flatten(),
        );
        for statement in &policy.statements {
            findings.extend(bad_action(site, statement));
            findings.extend(
                statement
                    .conditions
                    .iter()
                    .filter_map(|condition| bad_condition(site, statement, condition)),
            );
        }
    });
}

fn is_fault(site: Site, defect: &Defect) -> bool {
    let is_misspelling_of = |element: &str| {
        site.placed
            .policy
            .defects
            .iter()
            .any(|other| match &other.kind {
                DefectKind::UnknownKey { level, key } => {
                    suggestion(*level, key).is_some_and(|meant| meant == element)
                }
                _ => false,
            })
    };
    match defect.kind {
        // AWS is sent only the last of a repeated key.
        DefectKind::RepeatedKey { .. } => false,
        // Whether a statement needs a resource depends on the policy's use, not on the grammar.
        DefectKind::Empty("Resource" | "NotResource") => false,
        // AWS takes a test with no values, which nothing passes.
        DefectKind::Empty(element) if element.contains("condition") => false,
        // Only in a trust policy does IAM let this pass.
        DefectKind::BadValue { .. } if site.usage() == PolicyUse::Trust => {
            miscased_effect(site, defect).is_none()
        }
        // Several resources take an empty document for "no policy", and one may be there only to be merged.
        DefectKind::Missing("Statement") | DefectKind::Empty("Statement")
            if !needs_statements(site) =>
        {
            false
        }
        _ if is_left_out(defect) && site.may_be_unused() => false,
        DefectKind::Missing(element) => defect.present.is_yes() && !is_misspelling_of(element),
        DefectKind::Empty(_) | DefectKind::WrongType { .. } | DefectKind::WithNegation(_) => {
            defect.present.is_yes()
        }
        _ => true,
    }
}

fn needs_statements(site: Site) -> bool {
    site.usage().is_identity()
        || matches!(site.usage(), PolicyUse::Trust | PolicyUse::Scp)
        || site.owner.is("aws_s3_bucket_policy")
}

fn suggestion(level: Nesting, key: &str) -> Option<String> {
    let names = match level {
        Nesting::Document => DOCUMENT_KEYS,
        Nesting::Statement => STATEMENT_KEYS,
        Nesting::Principal => PRINCIPAL_KEYS,
        Nesting::Condition | Nesting::Operator => {
            let operators: Vec<_> = Operator::all().map(|each| each.to_string()).collect();
            return typo_of(key, operators.iter().map(String::as_str)).map(str::to_owned);
        }
    };
    typo_of(key, names.iter().copied()).map(str::to_owned)
}

fn is_left_out(defect: &Defect) -> bool {
    matches!(
        defect.kind,
        DefectKind::Empty(_) | DefectKind::Missing(_) | DefectKind::WrongType { found: "null", .. }
    )
}

fn claim(site: Site, defect: &Defect) -> Claim {
    match defect.kind {
        DefectKind::NotJson(_) => Kind::Invalid.proven(),
        // A list that is computed does not show whether an input's default emptied it.
        DefectKind::Empty(_) => Kind::Refused.assumed(),
        _ if is_left_out(defect) => {
            Kind::Refused.proven_if(!site.is_document() && site.owner.exists().is_yes())
        }
        _ => Kind::Refused.proven(),
    }
}

/// `Allow` or `Deny`, if the defect is only that the Effect is written in another case.
fn miscased_effect(site: Site, defect: &Defect) -> Option<&'static str> {
    let mut effects = site
        .placed
        .policy
        .statements
        .iter()
        .filter_map(|statement| statement.value.get("Effect"));
    let written = effects
        .find(|effect| effect.span() == defect.origin.span())?
        .to_known_string()?;
    ["Allow", "Deny"]
        .into_iter()
        .find(|word| word.eq_ignore_ascii_case(&written))
}

fn report_defect(site: Site, defect: &Defect) -> Finding {
    let finding = site.report(
        claim(site, defect),
        &Location::at(&defect.origin),
        format!("{}: {}", site.refusal(), defect.kind),
    );
    let finding = if defect.origin.steps().is_empty() {
        finding
    } else {
        finding.trace(&defect.origin, "written here")
    };
    match &defect.kind {
        DefectKind::UnknownKey { level, key } => {
            let finding = finding.cause(part_of_statement(site, defect));
            match suggestion(*level, key) {
                Some(meant) => finding
                    .label(format!("probably meant as {meant}"))
                    .help(format!("write {meant}")),
                None => finding.label("not in the policy grammar"),
            }
        }
        DefectKind::BadValue { .. } => {
            let fix = miscased_effect(site, defect)
                .and_then(|word| Fix::replace_literal(&defect.origin, word));
            finding.label("not one of the allowed words").fix(fix)
        }
        DefectKind::NotJson(_) => finding
            .label("the JSON breaks here")
            .help("build the policy with jsonencode, which cannot go wrong this way"),
        DefectKind::WrongType {
            found: "a list", ..
        } => finding
            .label("a list")
            .help("if a list is nested in another, use concat or flatten"),
        DefectKind::Missing(element) => finding.label(format!("has no {element}")),
        _ => finding.label("not allowed here"),
    }
}

fn part_of_statement(site: Site, defect: &Defect) -> Option<Cause> {
    let part = defect.origin.span();
    let mut statements = site.placed.policy.statements.iter().map(Statement::span);
    let statement = statements.find(|span| span.contains(part))?;
    Some(Cause::at(statement).part(part))
}

fn old_version(site: Site) -> Option<Finding> {
    let version = site.placed.policy.version.as_ref()?;
    (site.usage() == PolicyUse::Managed && version.as_str() == Some("2008-10-17")).then(|| {
        let message =
            "IAM will refuse this policy: a new managed policy must have Version 2012-10-17";
        site.report(
            Kind::Refused.assumed(),
            &Location::at(version.origin()),
            message,
        )
        .label("the older version")
    })
}

fn bad_action(site: Site, statement: &Statement) -> Option<Finding> {
    let clause = statement.actions.as_ref()?;
    clause.items.iter().find_map(|item| {
        let text = item.as_str().filter(|text| *text != "*")?;
        let fault = match text.split_once(':') {
            None if !item.present.is_yes() && text.is_empty() => return None,
            None => "has no service before it",
            Some((_, name)) if name.contains(':') => "has more than one colon",
            Some((service, _)) if has_wildcard(service) && site.usage().is_identity() => {
                "has a wildcard in its service"
            }
            Some(_) => return None,
        };
        let message = format!("{}: the action \"{}\" {fault}", site.refusal(), item.text());
        // An empty action is a way to write a file system's policy that allows nothing.
        let may_be_meant =
            text.is_empty() && site.usage() == PolicyUse::Resource("elasticfilesystem");
        let claim = Kind::Refused.proven_if(!may_be_meant);
        let finding = site.report(
            claim,
            &Location::item(statement, &clause.name, item),
            message,
        );
        Some(
            finding
                .label("not `service:Action`")
                .help("give each action as a string of its own, such as \"s3:GetObject\""),
        )
    })
}

fn bad_condition(site: Site, statement: &Statement, condition: &Condition) -> Option<Finding> {
    let key = &condition.key;
    let may_hide_colon = key
        .shape
        .gaps()
        .iter()
        .any(|gap| gap.extent == Extent::Anything);
    if !key.shape.skeleton().contains(':') && !may_hide_colon {
        let message = format!(
            "{}: the condition key \"{}\" has no colon",
            site.refusal(),
            key.text()
        );
        let location = Location::item(statement, &condition.operator_name, key);
        return Some(
            site.report(Kind::Refused.proven(), &location, message)
                .label("not `service:Key`"),
        );
    }
    let operator = condition.operator?;
    let (expected, is_valid): (&str, fn(&str) -> bool) = match operator.comparison {
        Comparison::IpAddress => ("an IP address or a CIDR block", |text| {
            parse_range(text).is_some()
        }),
        Comparison::Date(_) => ("a date", |text| parse_date(text).is_some()),
        Comparison::Numeric(_) => ("a number", |text| Number::parse(text).is_some()),
        Comparison::Bool | Comparison::Null => ("true or false", |text| {
            ["true", "false"]
                .iter()
                .any(|word| word.eq_ignore_ascii_case(text))
        }),
        _ => return None,
    };
    let is_invalid =
        |text: &str| !text.contains(Text::GAP) && !text.contains("${") && !is_valid(text);
    let value = condition
        .values
        .iter()
        .find(|value| value.present.is_yes() && is_invalid(value.shape.skeleton()))?;
    let is_refused = site.is_bucket_policy() && operator.comparison == Comparison::IpAddress;
    let (claim, outcome) = if is_refused {
        (Kind::Refused.proven(), site.refusal())
    } else {
        (
            Kind::Broken.assumed(),
            "AWS will refuse this value, or never match it",
        )
    };
    let message = format!(
        "{outcome}: {operator} takes {expected}, not \"{}\"",
        value.text()
    );
    Some(
        site.report(
            claim,
            &Location::item(statement, &key.value, value),
            message,
        )
        .label(format!("not {expected}")),
    )
}
