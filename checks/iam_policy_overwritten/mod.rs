use std::collections::BTreeMap;

use crate::aws::iam::inventory::Inventory;
use crate::aws::wiring::argument::Argument;
use crate::aws::wiring::attachments::coexist;
use crate::check::{Check, Deployment, Finding, Kind};
use crate::eval::{Configuration, Resource};
use crate::value::{Piece, PieceKind, Text, Value};

pub fn define() -> Check {
    Check::new("iam-policy-overwritten", include_str!("README.md"), run)
}

/// A place that holds one policy, which each write replaces.
struct Slot {
    writer: &'static str,
    /// The writer's argument that names the holder.
    argument: &'static str,
    holder: &'static str,
    noun: &'static str,
    /// A holder has one such place for each `name`.
    is_named: bool,
}

#[rustfmt::skip]
const SLOTS: &[Slot] = {
    const fn only(writer: &'static str, argument: &'static str, holder: &'static str, noun: &'static str) -> Slot {
        Slot { writer, argument, holder, noun, is_named: false }
    }
    const fn named(writer: &'static str, argument: &'static str, holder: &'static str, noun: &'static str) -> Slot {
        Slot { writer, argument, holder, noun, is_named: true }
    }
    &[
        only("aws_api_gateway_rest_api_policy", "rest_api_id", "aws_api_gateway_rest_api", "an API"),
        only("aws_backup_vault_policy", "backup_vault_name", "aws_backup_vault", "a vault"),
        only("aws_cloudwatch_event_bus_policy", "event_bus_name", "aws_cloudwatch_event_bus", "an event bus"),
        only("aws_cloudwatch_log_resource_policy", "policy_name", "aws_cloudwatch_log_resource_policy", "a policy name"),
        only("aws_dynamodb_resource_policy", "resource_arn", "aws_dynamodb_table", "a table"),
        only("aws_ecr_repository_policy", "repository", "aws_ecr_repository", "a repository"),
        only("aws_efs_file_system_policy", "file_system_id", "aws_efs_file_system", "a file system"),
        only("aws_kms_key_policy", "key_id", "aws_kms_key", "a key"),
        only("aws_s3_bucket_policy", "bucket", "aws_s3_bucket", "a bucket"),
        only("aws_secretsmanager_secret_policy", "secret_arn", "aws_secretsmanager_secret", "a secret"),
        only("aws_sns_topic_policy", "arn", "aws_sns_topic", "a topic"),
        only("aws_sqs_queue_policy", "queue_url", "aws_sqs_queue", "a queue"),
        only("aws_ssoadmin_permission_set_inline_policy", "permission_set_arn", "aws_ssoadmin_permission_set", "a permission set"),
        named("aws_iam_group_policy", "group", "aws_iam_group", "a group"),
        named("aws_iam_role_policy", "role", "aws_iam_role", "a role"),
        named("aws_iam_user_policy", "user", "aws_iam_user", "a user"),
    ]
};

/// Each writer is compared with this many before it, which keeps the work linear.
const MAX_RIVALS: usize = 16;

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    for slot in SLOTS {
        let targets = deployment.config.arguments(slot.writer, slot.argument);
        findings.extend(targets.filter_map(|target| slot.repeated(&target)));
        for writers in slot.writers(deployment.config).values() {
            for (index, later) in writers.iter().enumerate() {
                let mut earlier = writers.iter().take(index.min(MAX_RIVALS));
                findings.extend(earlier.find_map(|earlier| slot.clash(*earlier, *later)));
            }
        }
    }
}

impl Slot {
    /// The resources that write to each place. A holder with a `policy` of its own comes first.
    fn writers<'c>(&self, config: &'c Configuration<'c>) -> BTreeMap<String, Vec<Resource<'c>>> {
        let mut writers: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for target in config.arguments(self.writer, self.argument) {
            let holder = self.holder_named_by(&target.value, config);
            let mut place = holder.map_or_else(
                || target.shape().identity(),
                |holder| holder.address().to_owned(),
            );
            if self.is_named {
                let Some(name) = target.owner.first_at("name") else {
                    continue;
                };
                place = format!("{place} {}", name.shape().identity());
            }
            // A policy that is not known may be null.
            let has_own = |holder: &Resource| {
                holder
                    .first_at("policy")
                    .is_some_and(|own| own.value.is_string())
            };
            writers
                .entry(place)
                .or_insert_with(|| Vec::from_iter(holder.filter(has_own)))
                .push(target.owner);
        }
        writers
    }

    fn holder_named_by<'c>(
        &self,
        value: &Value,
        config: &'c Configuration<'c>,
    ) -> Option<Resource<'c>> {
        let name = if self.holder == "aws_s3_bucket" {
            "bucket"
        } else {
            "name"
        };
        // A table's stream has a policy of its own.
        let is_stream = value
            .reference()
            .is_some_and(|to| to.attribute() == "stream_arn");
        config
            .locate(value, self.holder, name)
            .filter(|_| !is_stream)
    }

    /// A writer whose number of instances is not known, all of which name one holder.
    fn repeated(&self, target: &Argument) -> Option<Finding> {
        let writer = Some(target.owner).filter(|writer| writer.repeats_per_input())?;
        let holder = self.holder_named_by(&target.value, writer.config())?;
        let is_one_place = !holder.is_representative()
            && (!self.is_named || writer.get("name").is_some_and(|name| name.is_known()));
        let varies = outline(writer).iter().any(|text| text.contains(Text::GAP));
        (is_one_place && varies).then(|| {
            let message = format!("if there are several of these, they erase each other: each writes the same policy of {holder}");
            Finding::broken(writer, writer.span(), message)
                .assumed()
                .label("each instance replaces the whole policy")
                .related(target.span, "the same for every instance")
                .help("make one policy, with a statement for each member")
        })
    }

    fn clash<'c>(&self, earlier: Resource<'c>, later: Resource<'c>) -> Option<Finding> {
        let region = |writer: Resource| writer.region_shape().identity();
        let is_one_place = earlier.shares_provider_with(later) && region(earlier) == region(later);
        let is_ignored = earlier.ignores_changes("policy") || later.ignores_changes("policy");
        if !is_one_place || is_ignored || content(earlier) == content(later) {
            return None;
        }
        let limit = if self.is_named {
            "one inline policy of each name"
        } else {
            "only one policy"
        };
        let message = format!(
            "this policy and another erase each other: {} has {limit}",
            self.noun
        );
        let help = if self.is_named {
            "give each policy a name of its own"
        } else {
            "merge the statements into one policy, as with source_policy_documents"
        };
        let (claim, message) = if outline(earlier) == outline(later) {
            (
                Kind::Broken.assumed(),
                format!("{message} (unless their unknown parts are the same)"),
            )
        } else {
            (Kind::Broken.proven(), message)
        };
        let finding = Finding::new(claim, later, later.span(), message)
            .label("replaces the whole policy")
            .related(earlier.span(), format!("so does {earlier}"))
            .help(help);
        Some(finding.only_if(&coexist(earlier, later)?))
    }
}

/// Equal for resources that write the same policy, which does no harm.
fn content(writer: Resource) -> Vec<String> {
    leaves(writer, |text| text.identity().to_string())
}

/// Equal for policies that differ at most in what their inputs turn out to be.
fn outline(writer: Resource) -> Vec<String> {
    let known = |piece: &Piece| match &piece.kind {
        PieceKind::Literal(text) => text.to_string(),
        PieceKind::Reference(to) => to.to_string(),
        PieceKind::Hole(_) => Text::GAP.to_string(),
    };
    leaves(writer, |text| text.pieces().iter().map(known).collect())
}

fn leaves(writer: Resource, show: impl Fn(&Text) -> String) -> Vec<String> {
    let mut leaves = Vec::new();
    for placed in Inventory::of(writer.config()).written_in(writer.id()) {
        let document = placed
            .policy
            .document
            .as_ref()
            .unwrap_or(&placed.policy.source);
        document.each_leaf(&mut |leaf| leaves.extend(leaf.text().as_ref().map(&show)));
    }
    leaves
}
