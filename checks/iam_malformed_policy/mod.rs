use crate::aws::arn::Shape;
use crate::aws::iam::inventory::PolicyUse;
use crate::aws::iam::policy::{Comparison, Condition, Defect, DefectKind, Statement};
use crate::aws::iam::wildcard::has_wildcard;
use crate::check::policy::{Site, UNDOCUMENTED};
use crate::check::{Cause, Check, Finding, Fix, Kind, Repeats};
use crate::value::{Origin, Text};

pub fn define() -> Check {
    let page = include_str!("README.md");
    Check::of_policies("iam-malformed-policy", page, judge).repeats(Repeats::Pasted)
}

fn judge(site: Site) -> Vec<Finding> {
    let defects = site.policy.defects.iter().filter(|it| is_fault(site, it));
    let mut findings: Vec<_> = defects.map(|defect| report_defect(site, defect)).collect();
    findings.extend(old_version(site));
    findings.extend(unquoted_arn(site));
    for statement in &site.policy.statements {
        findings.extend(bad_action(site, statement));
        let conditions = statement.conditions.iter();
        findings.extend(conditions.filter_map(|each| bad_condition(site, statement, each)));
    }
    findings
}

fn is_fault(site: Site, defect: &Defect) -> bool {
    let is_misspelled = |element: &str| {
        let mut defects = site.policy.defects.iter();
        defects.any(|other| other.kind.correction().as_deref() == Some(element))
    };
    // Several resources take an empty document for "no policy", and one may be there only to be merged.
    let may_be_empty = !site.usage().is_identity()
        && !matches!(site.usage(), PolicyUse::Trust | PolicyUse::Scp)
        && !site.owner.is("aws_s3_bucket_policy");
    match defect.kind {
        // AWS is sent only the last of a repeated key.
        DefectKind::RepeatedKey { .. } => false,
        // Whether a statement needs a resource depends on the policy's use, not on the grammar.
        DefectKind::Empty("Resource" | "NotResource") => false,
        DefectKind::WrongType {
            element: "Resource",
            found: "null",
            ..
        } if site.usage().is_identity() => false,
        // AWS takes a test with no values, which nothing passes.
        DefectKind::Empty(element) if element.contains("condition") => false,
        // Only in a trust policy does IAM let this pass.
        DefectKind::BadValue { .. } if site.usage() == PolicyUse::Trust => {
            miscased_effect(site, defect).is_none()
        }
        DefectKind::Missing("Statement") | DefectKind::Empty("Statement") if may_be_empty => false,
        _ if is_left_out(defect) && site.may_be_unused() => false,
        DefectKind::Missing(element) => defect.present.is_yes() && !is_misspelled(element),
        DefectKind::Empty(_) | DefectKind::WrongType { .. } | DefectKind::WithNegation(_) => {
            defect.present.is_yes()
        }
        _ => true,
    }
}

fn is_left_out(defect: &Defect) -> bool {
    use DefectKind::{Empty, Missing, WrongType};
    matches!(
        defect.kind,
        Empty(_) | Missing(_) | WrongType { found: "null", .. }
    )
}

/// `Allow` or `Deny`, if the defect is only that the Effect is written in another case.
fn miscased_effect(site: Site, defect: &Defect) -> Option<&'static str> {
    let statements = site.policy.statements.iter();
    let mut effects = statements.filter_map(|statement| statement.value.get("Effect"));
    let written = effects.find(|effect| effect.span() == defect.origin.span())?;
    let mut words = ["Allow", "Deny"].into_iter();
    words.find(|word| {
        written
            .as_str()
            .is_some_and(|it| word.eq_ignore_ascii_case(it))
    })
}

fn report_defect(site: Site, defect: &Defect) -> Finding {
    let is_written_out = !site.policy.is_document() && site.owner.exists().is_yes();
    let (origin, fault) = (&defect.origin, &defect.kind);
    let mut finding = match fault {
        DefectKind::NotJson(_) => {
            let message = format!("the provider will refuse this policy: {fault}");
            site.report(Kind::Invalid.proven(), origin, message)
        }
        DefectKind::Missing("Action") if site.usage() == PolicyUse::Key => {
            let message = format!("KMS will ignore this statement: {fault}");
            site.report(Kind::Broken.proven_if(is_written_out), origin, message)
        }
        // A list that is computed does not show whether an input's default emptied it.
        _ if matches!(fault, DefectKind::Empty(_)) || (is_left_out(defect) && !is_written_out) => {
            site.refuse(Some("an input fills it in"), origin, fault)
        }
        _ => site.refuse(None, origin, fault),
    };
    if !defect.origin.steps().is_empty() {
        finding = finding.trace(&defect.origin, "written here");
    }
    match &defect.kind {
        DefectKind::UnknownKey { .. } => {
            let finding = finding.cause(part_of_statement(site, defect));
            match defect.kind.correction() {
                Some(key) => finding
                    .label(format!("probably meant as {key}"))
                    .help(format!("write {key}")),
                None => finding.label("not in the policy grammar"),
            }
        }
        DefectKind::BadValue { .. } => {
            let word = miscased_effect(site, defect);
            let fix = word.and_then(|word| Fix::replace_literal(&defect.origin, word));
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
    let mut statements = site.policy.statements.iter().map(Statement::span);
    Some(Cause::at(statements.find(|span| span.contains(part))?).part(part))
}

fn old_version(site: Site) -> Option<Finding> {
    let version = site.policy.version.as_ref()?;
    let is_old = site.usage() == PolicyUse::Managed && version.as_str() == Some("2008-10-17");
    let reason = "a new managed policy must have Version 2012-10-17";
    is_old.then(|| {
        site.refuse(UNDOCUMENTED, version, reason)
            .label("the older version")
    })
}

/// Where a part is not known, the JSON parser had to allow for any value.
fn unquoted_arn(site: Site) -> Option<Finding> {
    let (piece, is_alone) = site.policy.first_unquoted()?;
    let written = piece.origin.span();
    let arn = Text::from_iter([piece]);
    Shape::of(&arn, site.owner.config()).arn()?;
    let (place, fault, help) = if is_alone {
        let help = "give the policy's JSON, or attach the policy by its ARN";
        (site.placed.span, "is an ARN, not a document", help)
    } else {
        let help = "put quotes around it, or build the policy with jsonencode";
        (written, "stands outside quotes", help)
    };
    let reason = format!("it is not JSON: {arn} {fault}");
    let finding = site.refuse(None, &Origin::at(place), reason).help(help);
    let source = site.policy.source.origin();
    Some(
        finding
            .label("not JSON")
            .trace(source, "the policy is written here"),
    )
}

fn bad_action(site: Site, statement: &Statement) -> Option<Finding> {
    statement.actions.as_ref()?.items.iter().find_map(|item| {
        // IAM lets an empty string pass, which matches no action.
        let text = item.as_str().filter(|text| !matches!(*text, "*" | ""))?;
        let fault = match text.split_once(':') {
            None => "has no service before it",
            Some((_, name)) if name.contains(':') => "has more than one colon",
            Some((service, _)) if has_wildcard(service) && site.usage().is_identity() => {
                "has a wildcard in its service"
            }
            Some(_) => return None,
        };
        let reason = format!("the action \"{}\" {fault}", item.text());
        let finding = site.refuse(None, statement.locate(item), reason);
        let help = "give each action as a string of its own, such as \"s3:GetObject\"";
        Some(finding.label("not `service:Action`").help(help))
    })
}

fn bad_condition(site: Site, statement: &Statement, condition: &Condition) -> Option<Finding> {
    let key = &condition.key;
    if !key.shape.skeleton().contains(':') && !key.shape.may_hide_colon() {
        let reason = format!("the condition key \"{}\" has no colon", key.text());
        let finding = site.refuse(None, statement.locate(key), reason);
        return Some(finding.label("not `service:Key`"));
    }
    let (operator, (value, expected)) = (condition.operator?, condition.invalid_value()?);
    let reason = format!("{operator} takes {expected}, not \"{}\"", value.text());
    let finding = if site.is_bucket_policy() && operator.comparison == Comparison::IpAddress {
        site.refuse(None, statement.locate(value), reason)
    } else {
        let message = format!("no request will match this value: {reason}");
        site.report(Kind::Broken.assumed(), statement.locate(value), message)
            .unless(UNDOCUMENTED)
    };
    Some(finding.label(format!("not {expected}")))
}
