use crate::aws::iam::inventory::PolicyUse;
use crate::aws::iam::policy::{Item, PrincipalType, Statement};
use crate::aws::iam::validation::InvalidPrincipal as Invalid;
use crate::aws::iam::wildcard::has_wildcard;
use crate::check::policy::{Site, UNDOCUMENTED};
use crate::check::{Check, Finding, Repeats};

pub fn define() -> Check {
    let page = include_str!("README.md");
    Check::of_statements("iam-invalid-principal", page, judge).repeats(Repeats::Pasted)
}

const ROLE_EXISTS: &str = "the role exists already";

/// Why it may be accepted, a clause that follows the principal's text, and the fix.
type Explanation = (Option<&'static str>, String, String);

fn judge(site: Site, statement: &Statement) -> Option<Finding> {
    // An identity policy has no principals, so AWS never looks these up.
    let principals = statement
        .principals
        .as_ref()
        .filter(|_| !site.usage().is_identity())?;
    // A filter that could not be decided may drop empty values, but hardly these.
    let is_there = |item: &Item| {
        item.present.is_yes() || has_wildcard(item.shape.skeleton()) || item.starts_with_a_name()
    };
    let there = principals.items.iter().filter(|(_, item)| is_there(item));
    let faults = there.filter_map(|(kind, item)| Some((item, fault(site, *kind, item)?)));
    let (item, (doubt, clause, help)) = faults.rev().max_by_key(|(_, fault)| fault.0.is_none())?;
    let reason = format!("the principal \"{}\" {clause}", item.text());
    let finding = site.refuse_principal(doubt, statement.locate(item).blaming(item, "*"), reason);
    let finding = finding.label("not a valid principal").help(help);
    Some(match doubt {
        Some(ROLE_EXISTS) => finding.if_new(),
        _ => finding,
    })
}

fn fault(site: Site, kind: PrincipalType, item: &Item) -> Option<Explanation> {
    let (doubt, clause, help) = match Invalid::of(kind, item) {
        Some(Invalid::Empty | Invalid::NoAccount) if site.may_be_unused() => return None,
        Some(invalid) => return Some(explain(invalid)),
        None if site.usage() != PolicyUse::Trust => return None,
        None if kind == PrincipalType::Everyone => (
            None,
            "needs a type in a trust policy",
            "name who may assume the role, under AWS, Service or Federated",
        ),
        None if is_own_role(site, item) => (
            Some(ROLE_EXISTS),
            "is the role itself, which does not exist when it is first made",
            "name the account, and test aws:PrincipalArn for the role",
        ),
        None => return None,
    };
    Some((doubt, clause.to_owned(), help.to_owned()))
}

/// IAM looks each principal up when it stores the policy.
fn is_own_role(site: Site, item: &Item) -> bool {
    let both = item
        .shape
        .arn()
        .and_then(|named| Some((named, site.owner.arn().arn()?)));
    both.is_some_and(|(named, own)| {
        named.account.identity() == own.account.identity()
            && named.resource.identity() == own.resource.identity()
    })
}

fn explain(invalid: Invalid) -> Explanation {
    let clause = match invalid {
        Invalid::Empty => "is empty",
        Invalid::Wildcard => "holds a wildcard, which principals cannot",
        Invalid::OfType(_) => "is listed under the wrong type",
        Invalid::NotAnArn => "is neither a whole ARN nor a 12-digit account",
        Invalid::OtherService | Invalid::MakesNoRequests => "is not an account, a role or a user",
        Invalid::UnknownKind => "is not the ARN of an account, a role, a user or a session",
        Invalid::Region => "has a region, which IAM ARNs do not",
        Invalid::NoAccount | Invalid::BadAccount => "has no 12-digit account",
        Invalid::BadDomain => "does not end with AWS's domain",
        Invalid::UnknownService(_) => "is not a service that AWS is known to have",
        Invalid::Url => "holds a URL's scheme",
        Invalid::NotAProvider => "is not an identity provider, but is listed under Federated",
    };
    let help = match invalid {
        Invalid::Empty => "leave the statement out when there is no principal",
        Invalid::Wildcard => "list each one, or name the account and test aws:PrincipalArn",
        Invalid::OfType(kind) => &format!("put it under {kind}"),
        Invalid::NotAnArn => "use the role's or the user's `arn`",
        Invalid::OtherService => "name the service under Service, and test aws:SourceArn",
        Invalid::MakesNoRequests => "name the roles or users themselves",
        Invalid::UnknownKind => "end it with root, role/NAME or user/NAME",
        Invalid::Region => "leave the region's field empty",
        Invalid::NoAccount | Invalid::BadAccount => "put the account's id in the fifth field",
        Invalid::BadDomain => "end it with .amazonaws.com",
        Invalid::UnknownService(name) => &format!("write {name}.amazonaws.com"),
        Invalid::Url => "use the `arn` of the aws_iam_openid_connect_provider",
        Invalid::NotAProvider => "name the provider's `arn`, or put it under AWS",
    };
    let doubt = match invalid {
        Invalid::NoAccount => Some("an input fills it in"),
        Invalid::UnknownService(_) => Some("it is newer than tfscan's catalogue"),
        Invalid::Url | Invalid::NotAProvider => UNDOCUMENTED,
        _ => None,
    };
    (doubt, clause.to_owned(), help.to_owned())
}
