use crate::aws::iam::inventory::PolicyUse;
use crate::aws::iam::oidc::{self, Issuer};
use crate::aws::iam::policy::{Comparison, Condition, Item, PrincipalType, Statement};
use crate::check::policy::Site;
use crate::check::{Check, Finding, Repeats, Severity};
use crate::eval::Resource;
use crate::value::Text;

pub fn define() -> Check {
    let page = include_str!("README.md");
    Check::of_statements("iam-oidc-any-subject", page, judge)
        .security(Severity::Critical)
        .same_as(&["CKV_AWS_358", "CKV_AWS_393"])
        .repeats(Repeats::Pasted)
}

/// How far a condition narrows the tokens that are accepted, from the least on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Narrowing {
    Nothing,
    /// To owners with a certain start or end to their name, which anyone can register.
    SimilarOwners,
    Enough,
}

fn judge(site: Site, statement: &Statement) -> Option<Finding> {
    let is_live = site.usage() == PolicyUse::Trust
        && statement.is_certain()
        && statement.covers_action(oidc::ASSUME_ROLE).is_yes();
    if !is_live
        || site.policy.doubt.is_some()
        || !site.policy.statements.iter().all(Statement::allows)
    {
        return None;
    }
    let providers = statement.principals_of(PrincipalType::Federated);
    let mut there = providers.filter(|provider| provider.present.is_yes());
    there.find_map(|provider| report(site.owner, statement, provider))
}

fn report(role: Resource, statement: &Statement, provider: &Item) -> Option<Finding> {
    let issuer = Issuer::at(oidc::host_of(provider)?.skeleton())?;
    let narrowing = statement
        .conditions
        .iter()
        .map(|condition| narrowing_by(issuer, condition))
        .max()
        .unwrap_or(Narrowing::Nothing);
    let subjects = statement
        .conditions
        .iter()
        .filter(|condition| condition.is_on_claim("sub") && is_pattern(condition));
    let widest = subjects
        .flat_map(|condition| &condition.values)
        .find(|pattern| narrowing_to(issuer, pattern) == narrowing);
    let holders = issuer.holders;
    let message = match (narrowing, widest) {
        (Narrowing::Enough, _) => return None,
        (Narrowing::SimilarOwners, _) => "anyone who registers a similar name can assume this role: the subject has a wildcard in its owner".to_owned(),
        (Narrowing::Nothing, Some(_)) => format!("{holders} can assume this role: the subject names no owner"),
        (Narrowing::Nothing, None) => format!("{holders} can assume this role: no condition limits the token's subject"),
    };
    let at_fault = widest.map_or(&statement.principals.as_ref()?.name, |pattern| {
        &pattern.value
    });
    let doubt = match narrowing {
        Narrowing::SimilarOwners => Some("no such name can be registered"),
        _ => (!issuer.public).then_some("all of them are trusted"),
    };
    let finding = Finding::exposed(role, at_fault.span(), message)
        .unless(doubt)
        .related(statement.span(), "in this statement")
        .related(role.span_of("assume_role_policy"), "the trust policy");
    Some(finding.trace_value(at_fault).help(format!(
        "require a `sub` that starts with \"{}\" and a whole name",
        issuer.subject_prefix
    )))
}

fn narrowing_by(issuer: &Issuer, condition: &Condition) -> Narrowing {
    // Whoever asks for a token chooses its audience.
    if condition.is_on_claim("aud") || condition.is_on_claim("iss") {
        return Narrowing::Nothing;
    }
    match condition.operator {
        Some(operator) if operator.negated && condition.is_on_claim("sub") => Narrowing::Nothing,
        _ if condition.is_on_claim("sub") && is_pattern(condition) => condition
            .values
            .iter()
            .map(|pattern| narrowing_to(issuer, pattern))
            .min()
            .unwrap_or(Narrowing::Enough),
        _ => Narrowing::Enough,
    }
}

fn narrowing_to(issuer: &Issuer, pattern: &Item) -> Narrowing {
    let text = pattern.shape.skeleton();
    let Some(rest) = text
        .strip_prefix(issuer.subject_prefix)
        .filter(|_| pattern.present.is_yes())
    else {
        let is_any =
            pattern.present.is_yes() && (text == "*" || (issuer.public && text.starts_with("*:")));
        return if is_any {
            Narrowing::Nothing
        } else {
            Narrowing::Enough
        };
    };
    // GitHub may put the owner's id after an `@`.
    let (owner, after) = rest.split_at(rest.find(['/', ':', '@']).unwrap_or(rest.len()));
    let is_partly_known = owner.contains(Text::GAP);
    match owner {
        "*" if issuer.public && !after.starts_with('@') => Narrowing::Nothing,
        "*" if matches!(after, "" | ":*") => Narrowing::Nothing,
        _ if issuer.public
            && owner.contains('*')
            && !is_partly_known
            && !after.starts_with('@') =>
        {
            Narrowing::SimilarOwners
        }
        _ => Narrowing::Enough,
    }
}

fn is_pattern(condition: &Condition) -> bool {
    condition
        .operator
        .is_some_and(|operator| operator.comparison == Comparison::StringLike && !operator.negated)
}
