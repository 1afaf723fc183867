//! A statement's actions, as the catalogue knows them.

use itertools::Itertools;

use crate::aws::iam::catalogue::{self, Action};
use crate::aws::iam::policy::Item;
use crate::aws::iam::wildcard::has_wildcard;

/// How many actions a message names before it counts the rest.
const NAMED: usize = 3;

/// Services whose requests are known to carry the resources and keys that AWS's reference lists.
/// For others, AWS's own managed policies often depart from it.
#[rustfmt::skip]
const DOCUMENTED_WELL: &[&str] = &[
    "acm", "athena", "autoscaling", "batch", "bedrock", "cloudfront", "cloudwatch", "codebuild", "codecommit", "codedeploy", "codepipeline",
    "cognito-idp", "dynamodb", "ec2", "ecr", "ecs", "eks", "elasticfilesystem", "elasticloadbalancing", "es", "events", "execute-api",
    "firehose", "glue", "iam", "kafka-cluster", "kinesis", "kms", "lambda", "logs", "rds", "rds-db", "route53", "s3", "scheduler",
    "secretsmanager", "ses", "sns", "sqs", "ssm", "states", "sts", "xray",
];

pub fn is_documented_well(action: &Action) -> bool {
    DOCUMENTED_WELL.contains(&action.prefix())
}

/// The actions that an item stands for and that AWS describes. Empty if it spans services or is not known.
pub fn described(item: &Item) -> Vec<&'static Action> {
    let within_service = |name: &&str| {
        name.split_once(':')
            .is_some_and(|(prefix, _)| !has_wildcard(prefix))
    };
    let mut actions = match item.as_str().filter(within_service) {
        Some(pattern) if has_wildcard(pattern) => catalogue::expand(pattern).collect(),
        Some(name) => Vec::from_iter(catalogue::action(name)),
        None => Vec::new(),
    };
    actions.retain(|action| action.is_described());
    actions
}

/// For a message: "a", "a and b", or "a, b, c and 2 more".
pub fn list<'a>(items: impl IntoIterator<Item = &'a Item>) -> String {
    let mut names: Vec<String> = items
        .into_iter()
        .map(|item| item.text().to_string())
        .sorted()
        .dedup()
        .collect();
    if names.len() > NAMED + 1 {
        let rest = names.split_off(NAMED);
        names.push(format!("{} more", rest.len()));
    }
    match names.split_last() {
        Some((last, first)) if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        _ => names.concat(),
    }
}
