//! ARNs that have a valid form, but are built from a resource in a way that misses that resource.

use itertools::Itertools;

use crate::aws::iam::policy::{Item, Statement};
use crate::aws::services::WrongSuffix;
use crate::check::policy::Site;
use crate::check::{Finding, Kind};
use crate::value::{Piece, PieceKind, Text};

/// How the ids of instances, clusters and proxies start.
const DATABASE_IDS: [&str; 3] = ["db-", "cluster-", "prx-"];

/// A clause that follows the resource's text, and the fix.
type Explanation = (&'static str, &'static str);

pub fn judge(site: Site, statement: &Statement) -> Option<Finding> {
    let items = statement.listed_resources();
    let explain = |item| {
        wrong_ending(site, item, items)
            .or_else(|| wrong_name(item))
            .or_else(|| of_another(site, item))
    };
    let (item, (reason, help)) = items.iter().find_map(|item| Some((item, explain(item)?)))?;
    let arn = item.text();
    let message = format!("this resource misses what it is meant for: \"{arn}\" {reason}");
    let finding = site
        .report(Kind::Broken.assumed(), statement.locate(item), message)
        .unless(Some("another statement or policy names it rightly"));
    Some(finding.label("matches no request").help(help))
}

fn wrong_ending(site: Site, item: &Item, all: &[Item]) -> Option<Explanation> {
    let text = item.text();
    let (start, ending) = text.pieces().iter().next_tuple()?;
    let (PieceKind::Reference(to), ending) = (&start.kind, ending.as_str()?) else {
        return None;
    };
    let resource = site.owner.config().resource(to.resource());
    let WrongSuffix { separators, help } = resource.facts().wrong_suffix.as_ref()?;
    let separators = separators.as_slice();
    if to.attribute() != "arn" || !ending.starts_with(separators) {
        return None;
    }
    let arn = resource.arn().identity();
    let is_sound = |other: &Item| {
        let other = other.shape.identity();
        other == "*"
            || other
                .strip_prefix(&arn)
                .is_some_and(|rest| !rest.starts_with(separators))
    };
    (!all.iter().any(is_sound)).then_some(("has an ending that ARNs of this kind do not", help))
}

fn wrong_name(item: &Item) -> Option<Explanation> {
    let arn = item.shape.arn()?;
    match arn.service.as_str()? {
        "rds-db" => {
            let id = arn.resource.strip_prefix("dbuser:")?;
            let may_be_id = DATABASE_IDS.iter().any(|start| id.may_start_with(start));
            (!may_be_id).then_some((
                "names the database by something other than its resource id",
                "use its `resource_id` or `cluster_resource_id`",
            ))
        }
        "s3" => {
            let is_domain = |piece: &Piece| matches!(&piece.kind, PieceKind::Reference(to) if to.attribute().starts_with("bucket_") && to.attribute().ends_with("domain_name"));
            (arn.resource.skeleton().starts_with(Text::GAP)
                && item.text().pieces().iter().any(is_domain))
            .then_some((
                "holds a bucket's domain where its name belongs",
                "use the bucket's `arn`",
            ))
        }
        _ => None,
    }
}

/// A policy that several queues or topics share names each of them somewhere.
fn of_another(site: Site, item: &Item) -> Option<Explanation> {
    let holder = site
        .owner
        .parent()
        .filter(|holder| matches!(holder.facts().service().prefix, "sns" | "sqs"))?;
    let arn = holder.arn();
    let is_other = |item: &Item| item.shape.arn().is_some() && item.pattern().matches(&arn).is_no();
    let misses = |statement: &Statement| {
        let listed = statement.listed_resources();
        !listed.is_empty() && listed.iter().all(is_other)
    };
    (is_other(item) && site.policy.statements.iter().all(misses)).then_some((
        "is not what the policy is put on",
        "name the queue or the topic that has this policy",
    ))
}
