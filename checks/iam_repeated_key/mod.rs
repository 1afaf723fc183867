use itertools::Itertools;

use crate::aws::iam::policy::{DefectKind, Level as Nesting, Statement};
use crate::check::policy::Site;
use crate::check::{Check, Finding, Kind, Repeats};
use crate::value::{Entry, Text, Value};

pub fn define() -> Check {
    let page = include_str!("README.md");
    Check::of_policies("iam-repeated-key", page, judge).repeats(Repeats::Pasted)
}

fn judge(site: Site) -> Vec<Finding> {
    let statements = site.policy.statements.iter();
    let merged = statements.filter_map(|statement| lost_in_merge(site, statement));
    let repeated = site.policy.defects.iter().filter_map(|it| match &it.kind {
        DefectKind::RepeatedKey {
            level,
            dropped,
            kept,
        } => report(site, *level, dropped, kept),
        _ => None,
    });
    merged.chain(repeated).collect()
}

fn report(site: Site, nesting: Nesting, dropped: &Entry, kept: &Entry) -> Option<Finding> {
    if is_within(&dropped.value, &kept.value) {
        return None;
    }
    let key = kept.key.text()?;
    let (lost, help) = match nesting {
        Nesting::Condition => (
            format!("the test of {}", keys_of(&dropped.value)),
            format!("put all the keys under one {key}"),
        ),
        Nesting::Operator => (
            "a condition's value".to_owned(),
            "give the key once, with a list of values".to_owned(),
        ),
        Nesting::Principal => (
            "a principal".to_owned(),
            format!("give {key} once, with a list"),
        ),
        Nesting::Statement | Nesting::Document => (
            format!("the first {key}"),
            format!("give {key} once, or split the statement in two"),
        ),
    };
    let is_label = matches!(kept.name(), "Sid" | "Id" | "Version");
    let claim = if is_label {
        Kind::Advice.proven()
    } else {
        Kind::Broken.proven()
    };
    let message =
        format!("{lost} never reaches AWS: `{key}` is given twice, and only the last counts");
    let finding = site.report(claim, &dropped.key, message);
    Some(point_at_both(finding, kept).help(help))
}

fn point_at_both(finding: Finding, kept: &Entry) -> Finding {
    let finding = finding.label("this is dropped");
    finding.related(kept.key.span(), "this replaces it")
}

/// `merge` keeps only the last of each operator. Giving a key another value that way may be meant.
fn lost_in_merge(site: Site, statement: &Statement) -> Option<Finding> {
    let condition = statement.value.get("Condition")?;
    let operators = condition.object()?;
    operators.overridden().find_map(|dropped| {
        let kept = operators.entry(dropped.name())?;
        let kept_tests = kept.value.object()?;
        let may_be_kept = |key: &Text| {
            let mut keys = kept_tests.with_presence().map(|(test, _)| test.key.text());
            keys.any(|other| {
                other.is_none_or(|other| {
                    other.identity() == key.identity() || other.skeleton().ends_with(Text::GAP)
                })
            })
        };
        let mut tests = dropped.value.object()?.with_presence();
        let lost = tests.find_map(|(test, _)| test.key.text().filter(|key| !may_be_kept(key)))?;
        let operator = dropped.name();
        let message =
            format!("the test of {lost} never reaches AWS: merge keeps only the last `{operator}`");
        let finding = site
            .report(Kind::Broken.assumed(), &dropped.key, message)
            .unless(Some("it is meant to be replaced"));
        Some(point_at_both(finding, &kept).help(format!("merge the keys under one {operator}")))
    })
}

fn keys_of(tests: &Value) -> String {
    let entries = tests
        .object()
        .into_iter()
        .flat_map(|object| object.with_presence());
    let keys = entries
        .filter_map(|(entry, _)| entry.key.text())
        .join(" and ");
    if keys.is_empty() {
        "a key".to_owned()
    } else {
        keys
    }
}

/// Whether `kept` says all that `dropped` does, so that nothing is lost.
fn is_within(dropped: &Value, kept: &Value) -> bool {
    if let (Some(dropped), Some(kept)) = (dropped.object(), kept.object()) {
        let is_kept = |own: Entry| {
            kept.with_presence().any(|(other, _)| {
                is_within(&own.key, &other.key) && is_within(&own.value, &other.value)
            })
        };
        return dropped.with_presence().all(|(own, _)| is_kept(own));
    }
    if dropped.list().is_some() || kept.list().is_some() {
        let kept = kept.elements();
        return dropped
            .elements()
            .all()
            .all(|own| kept.all().any(|other| is_within(own, other)));
    }
    dropped
        .text()
        .zip(kept.text())
        .is_some_and(|(own, other)| own.identity() == other.identity())
}
