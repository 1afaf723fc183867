use crate::aws::iam::inventory::PolicyUse;
use crate::aws::iam::policy::{Item, Statement};
use crate::check::policy::{self, Location, Site};
use crate::check::{Check, Deployment, Finding, Kind};

pub fn define() -> Check {
    Check::new("iam-misplaced-element", include_str!("README.md"), run)
}

/// Actions of SNS that are not about one topic. SNS takes its own `*` to include them.
const BEYOND_A_TOPIC: &[&str] = &[
    "*",
    "CreateTopic",
    "ListSubscriptions",
    "ListTopics",
    "Unsubscribe",
];

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    policy::each_statement(deployment.config, |site, statement| {
        if statement.doubt.is_none() {
            let misplaced = principal(site, statement).or_else(|| resource(site, statement));
            findings.extend(misplaced.or_else(|| action(site, statement)));
        }
    });
}

fn is_present(item: &Item) -> bool {
    item.present.is_yes()
}

fn principal(site: Site, statement: &Statement) -> Option<Finding> {
    let principals = statement.principals.as_ref()?;
    let (element, help) = match site.usage() {
        _ if !principals.items.iter().any(|(_, item)| is_present(item)) => return None,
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
    let message = format!(
        "{}: {} cannot have a {element}",
        site.refusal(),
        site.usage().noun()
    );
    Some(
        site.report(
            Kind::Refused.proven(),
            &Location::at(principals.name.origin()),
            message,
        )
        .label("not allowed here")
        .help(help),
    )
}

fn resource(site: Site, statement: &Statement) -> Option<Finding> {
    let clause = statement.resources.as_ref()?;
    let names_one = |item: &Item| is_present(item) && item.shape.skeleton().starts_with("arn:");
    let (claim, kind) = match site.usage() {
        PolicyUse::Trust if clause.items.iter().any(is_present) => {
            (Kind::Refused.proven(), "a trust policy")
        }
        _ if site.owner.is("aws_ecr_repository_policy") && clause.items.iter().any(names_one) => {
            (Kind::Refused.assumed(), "a repository policy")
        }
        _ => return None,
    };
    let message = format!("{}: {kind} cannot have a Resource", site.refusal());
    let finding = site.report(claim, &Location::at(clause.name.origin()), message);
    Some(
        finding
            .label("not allowed here")
            .help("remove it: the policy is about the resource that it is put on"),
    )
}

fn action(site: Site, statement: &Statement) -> Option<Finding> {
    let (service, rule) = match site.usage() {
        PolicyUse::Trust => ("sts", "a trust policy takes only STS's actions"),
        PolicyUse::Resource("sns") => ("sns", "a topic policy takes only the actions on one topic"),
        PolicyUse::Resource("sqs") => ("sqs", "a queue policy takes only SQS's actions"),
        _ if site.is_bucket_policy() => ("s3", "a bucket policy takes only S3's actions"),
        _ => return None,
    };
    let is_foreign = |item: &&Item| {
        item.as_str()
            .and_then(|text| text.split_once(':'))
            .is_some_and(|(prefix, name)| {
                !prefix.eq_ignore_ascii_case(service)
                    || (service == "sns"
                        && BEYOND_A_TOPIC
                            .iter()
                            .any(|other| other.eq_ignore_ascii_case(name)))
            })
    };
    let foreign: Vec<&Item> = statement
        .listed_actions()
        .iter()
        .filter(is_foreign)
        .collect();
    let location = Location::item(
        statement,
        &statement.actions.as_ref()?.name,
        foreign.first()?,
    );
    let claim = Kind::Refused.proven_if(matches!(service, "sts" | "s3"));
    let message = format!("{}: {rule}, not {}", site.refusal(), policy::list(foreign));
    Some(
        site.report(claim, &location, message)
            .label("not allowed here"),
    )
}
