use crate::aws::iam::inventory::PolicyUse;
use crate::aws::iam::policy::{Item, Statement};
use crate::aws::iam::validation::InvalidResource as Invalid;
use crate::check::policy::{self, Site, UNDOCUMENTED};
use crate::check::{Check, Finding, Kind, Repeats};

pub fn define() -> Check {
    let page = include_str!("README.md");
    Check::of_statements("iam-invalid-resource", page, judge).repeats(Repeats::Pasted)
}

const FIELDS: &str = "an ARN reads arn:PARTITION:SERVICE:REGION:ACCOUNT:RESOURCE; count the colons";

fn judge(site: Site, statement: &Statement) -> Option<Finding> {
    let clause = statement
        .resources
        .as_ref()
        .filter(|_| site.usage() != PolicyUse::Trust)?;
    policy::gravest(
        clause
            .items
            .iter()
            .filter_map(|item| match Invalid::of(item) {
                Some(invalid) if may_not_reach_aws(site, statement, item, invalid) => None,
                Some(invalid) => Some(report(site, statement, item, invalid)),
                None => {
                    is_of_another_bucket(site, item).then(|| report_bucket(site, statement, item))
                }
            }),
    )
}

fn may_not_reach_aws(site: Site, statement: &Statement, item: &Item, invalid: Invalid) -> bool {
    match invalid {
        // API Gateway expands `execute-api:/*` itself.
        _ if item.shape.skeleton().starts_with("execute-api:") && !site.usage().is_identity() => {
            true
        }
        Invalid::Empty | Invalid::EmptyPrefix => {
            // A statement that may be off goes with an input that may be left out.
            let is_optional = !statement.present.is_yes()
                && item.value.origin().steps().iter().any(|it| it.is_default());
            is_optional || !item.present.is_yes() || site.may_be_unused()
        }
        // A module that is handed the document may fill in placeholders, and a filter may drop just such values.
        Invalid::NotAnArn => {
            item.as_str().is_some() && (site.may_be_unused() || statement.is_filtered())
        }
        _ => false,
    }
}

fn report(site: Site, statement: &Statement, item: &Item, invalid: Invalid) -> Finding {
    const IF_EMPTY: &str = "leave the statement out when the ARN is empty";
    let (doubt, help) = match invalid {
        Invalid::Empty if statement.present.is_yes() && !site.is_interpolated(item) => {
            (None, IF_EMPTY)
        }
        // An empty value leaves no trace in a template, so it may be a default that is meant to be overridden.
        Invalid::Empty | Invalid::EmptyPrefix => (Some("an input fills it in"), IF_EMPTY),
        Invalid::NotAnArn => (None, "use the resource's `arn`, not its name, id or URL"),
        Invalid::Region(_) | Invalid::BucketAccount => (
            None,
            "leave the field empty, as in arn:aws:iam::ACCOUNT:role/NAME and arn:aws:s3:::BUCKET",
        ),
        Invalid::LikelyRegion(_) => (
            Some("that field is empty or the ARN is of another kind"),
            "leave the region's field empty",
        ),
        Invalid::IamKind => (None, "write the kind and a slash before the name"),
        Invalid::LikelyShort | Invalid::WildcardService | Invalid::BadRegion => {
            (UNDOCUMENTED, FIELDS)
        }
        Invalid::BadAccount => return report_account(site, statement, item),
    };
    let (subject, label) = match invalid {
        Invalid::Empty => ("a resource".to_owned(), "an empty string"),
        _ => (
            format!("the resource \"{}\"", item.text()),
            "not a valid ARN",
        ),
    };
    let blamed = usize::from(invalid == Invalid::NotAnArn);
    let start: String = item.text().skeleton().chars().take(blamed).collect();
    let location = statement.locate(item).blaming(item, &start);
    site.refuse(doubt, location, format!("{subject} {invalid}"))
        .cause(site.resource_of(statement, item))
        .label(label)
        .help(help)
}

/// IAM stores any text in the account's field.
fn report_account(site: Site, statement: &Statement, item: &Item) -> Finding {
    let (text, fault) = (item.text(), Invalid::BadAccount);
    let message = format!("this resource matches nothing: \"{text}\" {fault}");
    site.report(Kind::Broken.assumed(), statement.locate(item), message)
        .unless(Some("no such request is made"))
        .cause(site.resource_of(statement, item))
        .label("not a valid ARN")
        .help(FIELDS)
}

fn is_of_another_bucket(site: Site, item: &Item) -> bool {
    if !site.is_bucket_policy() || !item.present.is_yes() {
        return false;
    }
    item.pattern()
        .arn()
        .map_or(item.as_str() == Some("*"), |arn| {
            arn.service.as_str().is_some_and(|service| service != "s3")
                || arn.bucket().is_like(&site.owner.shape_of("bucket")).is_no()
        })
}

fn report_bucket(site: Site, statement: &Statement, item: &Item) -> Finding {
    let mut listed = statement.listed_resources().iter();
    let names_own_too = listed.any(|other| !is_of_another_bucket(site, other));
    let reason = format!(
        "\"{}\" is neither the policy's own bucket nor objects in it",
        item.text()
    );
    // No source says that S3 refuses it beside the policy's own bucket, and shared documents do so.
    let finding = if names_own_too {
        let message = format!("this resource matches nothing: {reason}");
        site.report(Kind::Advice.proven(), statement.locate(item), message)
    } else {
        site.refuse(None, statement.locate(item), reason)
    };
    finding
        .label("not this bucket")
        .related(
            site.owner.span_of("bucket"),
            "the policy is put on this bucket",
        )
        .help("use the bucket's `arn`, and \"${ARN}/*\" for its objects")
}
