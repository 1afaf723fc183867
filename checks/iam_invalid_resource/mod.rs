use crate::aws::arn::Shape;
use crate::aws::iam::inventory::PolicyUse;
use crate::aws::iam::policy::{Item, Statement};
use crate::check::policy::{self, Location, Refusal, Site};
use crate::check::{Check, Deployment, Finding, Kind};

pub fn define() -> Check {
    Check::new("iam-invalid-resource", include_str!("README.md"), run)
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    policy::each_statement(deployment.config, |site, statement| {
        let Some(clause) = statement
            .resources
            .as_ref()
            .filter(|_| site.usage() != PolicyUse::Trust)
        else {
            return;
        };
        let judge = |item| {
            let location = || Location::item(statement, &clause.name, item);
            match Refusal::of(item) {
                Some(refusal) => report(site, statement, item, refusal, location()),
                None => is_of_another_bucket(site, item)
                    .then(|| report_bucket(site, statement, item, &location())),
            }
        };
        let faults = clause.items.iter().rev().filter_map(judge);
        findings.extend(faults.max_by_key(|finding| finding.claim.level()));
    });
}

fn report(
    site: Site,
    statement: &Statement,
    item: &Item,
    refusal: Refusal,
    location: Location,
) -> Option<Finding> {
    let is_left_out = matches!(refusal, Refusal::Empty | Refusal::Headless);
    // API Gateway expands `execute-api:/*` itself.
    let is_shorthand =
        item.shape.skeleton().starts_with("execute-api:") && !site.usage().is_identity();
    // A module that is handed a document may fill in placeholders of its own.
    let may_be_placeholder =
        refusal == Refusal::NotAnArn && item.as_str().is_some() && site.may_be_unused();
    // A filter that could not be decided may be there to drop just such values.
    let may_be_filtered =
        refusal == Refusal::NotAnArn && item.as_str().is_some() && statement.is_filtered();
    if is_shorthand
        || may_be_filtered
        || may_be_placeholder
        || (is_left_out && (!item.present.is_yes() || site.may_be_unused()))
    {
        return None;
    }
    let (claim, help) = match refusal {
        Refusal::Empty if statement.present.is_yes() => (
            Kind::Refused.proven(),
            "leave the statement out when there is no resource",
        ),
        // An empty value leaves no trace in a template, so it may be a default that is meant to be overridden.
        Refusal::Empty | Refusal::Headless => (
            Kind::Refused.assumed(),
            "leave the statement out when the ARN is empty",
        ),
        Refusal::NotAnArn => (
            Kind::Refused.proven(),
            "use the resource's `arn`, not its name, id or URL",
        ),
        Refusal::Region(_) | Refusal::BucketAccount => (
            Kind::Refused.proven(),
            "leave the field empty, as in arn:aws:iam::ACCOUNT:role/NAME and arn:aws:s3:::BUCKET",
        ),
        Refusal::LikelyRegion(_) => (Kind::Refused.assumed(), "leave the region's field empty"),
        Refusal::IamKind => (
            Kind::Refused.proven(),
            "write the kind and a slash before the name",
        ),
        Refusal::LikelyShort
        | Refusal::WildcardService
        | Refusal::BadRegion
        | Refusal::BadAccount => (
            Kind::Refused.assumed(),
            "an ARN reads arn:PARTITION:SERVICE:REGION:ACCOUNT:RESOURCE; count the colons",
        ),
    };
    let subject = if refusal == Refusal::Empty {
        "a resource".to_owned()
    } else {
        format!("the resource \"{}\"", item.text())
    };
    let start: String = item
        .text()
        .skeleton()
        .chars()
        .take(usize::from(refusal == Refusal::NotAnArn))
        .collect();
    let finding = site.report(
        claim,
        &location.blaming(item, &start),
        format!("{}: {subject} {refusal}", site.refusal()),
    );
    Some(
        finding
            .cause(site.resource_of(statement, item))
            .label(if refusal == Refusal::Empty {
                "an empty string"
            } else {
                "not a valid ARN"
            })
            .help(help),
    )
}

fn is_of_another_bucket(site: Site, item: &Item) -> bool {
    if !site.is_bucket_policy() || !item.present.is_yes() {
        return false;
    }
    if item.as_str() == Some("*") {
        return true;
    }
    let Some(arn) = policy::pattern(item).arn() else {
        return false;
    };
    let name = arn.resource.skeleton();
    let named: Shape = arn.resource.slice(0..name.find('/').unwrap_or(name.len()));
    arn.service.as_str().is_some_and(|service| service != "s3")
        || named.is_like(&site.owner.shape_of("bucket")).is_no()
}

fn report_bucket(site: Site, statement: &Statement, item: &Item, location: &Location) -> Finding {
    let names_own_too = statement
        .listed_resources()
        .iter()
        .any(|other| !is_of_another_bucket(site, other));
    let (claim, outcome) = if names_own_too {
        (
            Kind::Refused.assumed(),
            "S3 will refuse or ignore this resource",
        )
    } else {
        (Kind::Refused.proven(), site.refusal())
    };
    let message = format!(
        "{outcome}: \"{}\" is neither the policy's own bucket nor objects in it",
        item.text()
    );
    site.report(claim, location, message)
        .label("not this bucket")
        .related(
            site.owner.span_of("bucket"),
            "the policy is put on this bucket",
        )
        .help("use the bucket's `arn`, and \"${ARN}/*\" for its objects")
}
