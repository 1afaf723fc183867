use crate::aws::iam::facts;
use crate::aws::iam::inventory::PolicyUse;
use crate::aws::iam::policy::{Item, Statement};
use crate::check::policy::{self, Site, UNDOCUMENTED};
use crate::check::{Check, Finding, Repeats};

pub fn define() -> Check {
    let page = include_str!("README.md");
    Check::of_statements("iam-misplaced-element", page, judge).repeats(Repeats::Pasted)
}

fn judge(site: Site, statement: &Statement) -> Option<Finding> {
    if statement.doubt.is_some() {
        return None;
    }
    let misplaced = principal(site, statement).or_else(|| resource(site, statement));
    Some(
        misplaced
            .or_else(|| action(site, statement))?
            .label("not allowed here"),
    )
}

fn principal(site: Site, statement: &Statement) -> Option<Finding> {
    let principals = statement.principals.as_ref()?;
    let (element, help) = match site.usage() {
        _ if !principals.items.iter().any(|it| it.1.present.is_yes()) => return None,
        PolicyUse::Trust | PolicyUse::Rcp if principals.negated => (
            "NotPrincipal",
            "use Principal, with a condition on aws:PrincipalArn",
        ),
        PolicyUse::Scp => (
            "Principal",
            "remove it, and test aws:PrincipalArn in a condition",
        ),
        usage if usage.is_identity() => (
            "Principal",
            "remove it: the policy speaks for whoever it is attached to",
        ),
        _ => return None,
    };
    let reason = format!("{} cannot have a {element}", site.usage().noun());
    // AWS's guide once said that a trust policy may have one.
    let doubt = UNDOCUMENTED.filter(|_| site.usage() == PolicyUse::Trust);
    Some(site.refuse(doubt, &principals.name, reason).help(help))
}

fn resource(site: Site, statement: &Statement) -> Option<Finding> {
    let clause = statement.resources.as_ref()?;
    let mut there = clause.items.iter().filter(|item| item.present.is_yes());
    let is_arn = |item: &Item| item.shape.skeleton().starts_with("arn:");
    let (doubt, kind) = match site.usage() {
        PolicyUse::Trust if there.next().is_some() => (None, "a trust policy"),
        _ if site.owner.is("aws_ecr_repository_policy") && there.any(is_arn) => {
            (UNDOCUMENTED, "a repository policy")
        }
        _ => return None,
    };
    let reason = format!("{kind} cannot have a Resource");
    let help = "remove it: the policy is about the resource that it is put on";
    Some(site.refuse(doubt, &clause.name, reason).help(help))
}

fn action(site: Site, statement: &Statement) -> Option<Finding> {
    let (service, rule) = match site.usage() {
        PolicyUse::Trust => ("sts", "a trust policy takes only STS's actions"),
        PolicyUse::Resource("sns") => ("sns", "a topic policy takes only the actions on one topic"),
        PolicyUse::Resource("sqs") => ("sqs", "a queue policy takes only SQS's actions"),
        _ if site.is_bucket_policy() => ("s3", "a bucket policy takes only S3's actions"),
        _ => return None,
    };
    let is_foreign = |(prefix, name): (&str, &str)| {
        let mut refused = facts::of(service).not_in_resource_policy.iter();
        !prefix.eq_ignore_ascii_case(service) || refused.any(|it| it.eq_ignore_ascii_case(name))
    };
    let mut foreign = Vec::from_iter(statement.listed_actions());
    foreign.retain(|item| {
        item.as_str()
            .and_then(|it| it.split_once(':'))
            .is_some_and(is_foreign)
    });
    let location = statement.locate(foreign.first()?);
    let reason = format!("{rule}, not {}", policy::list(foreign));
    Some(site.refuse(None, location, reason))
}
