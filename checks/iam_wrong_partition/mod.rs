use itertools::Itertools;

use crate::aws::arn::Shape;
use crate::aws::iam::POLICY;
use crate::aws::iam::inventory::Inventory;
use crate::aws::iam::policy::{Item, Statement};
use crate::aws::iam::wildcard::has_wildcard;
use crate::aws::region::Partition;
use crate::check::policy::Site;
use crate::check::{Check, Deployment, Finding, Kind, Repeats};
use crate::eval::{Argument, Resource};
use crate::value::Value;

pub fn define() -> Check {
    Check::new("iam-wrong-partition", include_str!("README.md"), run).repeats(Repeats::Pasted)
}

const HELP: &str = "build the ARN with data.aws_partition.current.partition";

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    for (placed, statement) in Inventory::of(deployment.config).statements() {
        findings.extend(in_statement(Site::of(placed, deployment.config), statement));
    }
    let arns = deployment
        .config
        .arguments_where(|facts| facts.refers_to(&[POLICY]));
    let found = arns
        .filter(|arn| arn.present.is_yes())
        .filter_map(|arn| in_argument(&arn));
    findings.extend(found.unique_by(|finding| (finding.instance.clone(), finding.primary.span)));
}

struct Mismatch {
    /// A clause.
    reason: String,
    /// The provider's region, if that is what the ARN is at odds with.
    region: Option<Value>,
}

impl Mismatch {
    fn find(shape: &Shape, owner: Resource) -> Option<Mismatch> {
        let written = shape.skeleton().strip_prefix("arn:")?.split_once(':')?.0;
        if has_wildcard(written) || !written.is_ascii() || written.contains('$') {
            return None;
        }
        if !(written == "aws" || written.starts_with("aws-")) || written == "aws-gov" {
            return Some(Mismatch {
                reason: "names a partition that does not exist".to_owned(),
                region: None,
            });
        }
        let region = owner.region();
        let own = || {
            shape
                .arn()?
                .region
                .as_str()
                .filter(|name| name.contains('-') && !has_wildcard(name))
                .map(Partition::of_region)
        };
        let (expected, source) = match owner.partition() {
            Some(partition) => (partition, "the provider's region"),
            None => (own()?, "its own region"),
        };
        let reason = || {
            format!(
                "is in the partition {written}, but {source} is in {}",
                expected.name
            )
        };
        (written != expected.name).then(|| Mismatch {
            reason: reason(),
            region,
        })
    }

    fn explain(self, finding: Finding) -> Finding {
        let finding = finding.label("the wrong partition").help(HELP);
        match self.region {
            Some(region) => finding
                .unless(overridden(&region))
                .related(region.span(), "the region is set here"),
            None => finding,
        }
    }
}

fn in_statement(site: Site, statement: &Statement) -> Option<Finding> {
    let find = |item: &Item, is_refused: bool| {
        let mismatch = Mismatch::find(&item.shape, site.owner).filter(|_| item.present.is_yes())?;
        let (at, reason) = (
            statement.locate(item),
            format!("\"{}\" {}", item.text(), mismatch.reason),
        );
        let finding = if is_refused {
            site.refuse(None, at, reason)
        } else {
            site.report(
                Kind::Broken.assumed(),
                at,
                format!("no request will match this value: {reason}"),
            )
        };
        Some(mismatch.explain(finding))
    };
    let resources = statement.resources.iter().flat_map(|clause| &clause.items);
    let principals = statement.principals.iter().flat_map(|all| &all.items);
    let mut arns = resources.chain(principals.map(|(_, item)| item));
    // A test may list one ARN for each partition.
    let is_wrong = |value: &Item| Mismatch::find(&value.shape, site.owner).is_some();
    let tests = statement.conditions.iter().map(|test| &test.values);
    let mut values = tests.filter_map(|all| all.first().filter(|_| all.iter().all(is_wrong)));
    let refused = arns.find_map(|arn| find(arn, site.leniency().is_none()));
    refused.or_else(|| values.find_map(|value| find(value, false)))
}

fn in_argument(argument: &Argument) -> Option<Finding> {
    let (arn, resource) = (&argument.value, argument.owner);
    let mismatch = Mismatch::find(&argument.shape(), resource)?;
    let message = format!(
        "IAM will not find this policy: \"{}\" {}",
        arn.text()?,
        mismatch.reason
    );
    let finding = Finding::refused(resource, argument.value_span, message);
    Some(mismatch.explain(finding.unless(overridden(arn)).trace_value(arn)))
}

/// Whoever applies may override a default.
fn overridden(value: &Value) -> Option<String> {
    let default = value.origin().root_default()?;
    Some(format!("{} is given another value", default.name()))
}
