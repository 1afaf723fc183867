//! What the author of an unknown action probably meant.

use itertools::Itertools;

use crate::aws::iam::catalogue::{self, Listing};
use crate::aws::iam::wildcard::has_wildcard;
use crate::spelling::is_one_edit_apart;

/// Names that services go by, and the prefixes of their actions.
#[rustfmt::skip]
const PREFIXES: &[(&str, &str)] = &[
    ("alb", "elasticloadbalancing"), ("api-gateway", "apigateway"), ("apigatewayv2", "apigateway"), ("bedrock-agent", "bedrock"),
    ("bedrock-agent-runtime", "bedrock"), ("bedrock-runtime", "bedrock"), ("cloudwatch", "logs"), ("cloudwatch", "events"),
    ("cloudwatch-logs", "logs"), ("cloudwatchlogs", "logs"), ("cognito", "cognito-idp"), ("costexplorer", "ce"), ("docdb", "rds"),
    ("dynamodbstreams", "dynamodb"), ("efs", "elasticfilesystem"), ("elasticloadbalancingv2", "elasticloadbalancing"),
    ("elasticsearch", "es"), ("elb", "elasticloadbalancing"), ("elbv2", "elasticloadbalancing"), ("emr", "elasticmapreduce"),
    ("eventbridge", "events"), ("iam", "sts"), ("kinesis", "firehose"), ("kinesisfirehose", "firehose"), ("logs", "cloudwatch"),
    ("msk", "kafka"), ("opensearch", "es"), ("rds", "rds-db"), ("s3api", "s3"), ("sagemaker-runtime", "sagemaker"), ("sesv2", "ses"),
    ("sfn", "states"), ("ssm", "secretsmanager"), ("stepfunctions", "states"), ("sts", "iam"), ("vpc", "ec2"),
];

/// API operations that have no action of their own, and the action that allows each.
#[rustfmt::skip]
const OPERATIONS: &[(&str, &str)] = &[
    ("bedrock:Converse", "bedrock:InvokeModel"), ("bedrock:ConverseStream", "bedrock:InvokeModelWithResponseStream"),
    ("dynamodb:TransactGetItems", "dynamodb:GetItem"), ("dynamodb:TransactWriteItems", "dynamodb:PutItem"),
    ("kms:ReEncrypt", "kms:ReEncrypt*"), ("lambda:Invoke", "lambda:InvokeFunction"),
    ("s3:CompleteMultipartUpload", "s3:PutObject"), ("s3:CopyObject", "s3:PutObject"), ("s3:CreateMultipartUpload", "s3:PutObject"),
    ("s3:DeleteObjects", "s3:DeleteObject"), ("s3:GetBucketEncryption", "s3:GetEncryptionConfiguration"),
    ("s3:GetBucketLifecycleConfiguration", "s3:GetLifecycleConfiguration"), ("s3:GetBucketReplication", "s3:GetReplicationConfiguration"),
    ("s3:GetPublicAccessBlock", "s3:GetBucketPublicAccessBlock"), ("s3:HeadBucket", "s3:ListBucket"), ("s3:HeadObject", "s3:GetObject"),
    ("s3:ListBuckets", "s3:ListAllMyBuckets"), ("s3:ListMultipartUploads", "s3:ListBucketMultipartUploads"), ("s3:ListObject", "s3:ListBucket"),
    ("s3:ListObjects", "s3:ListBucket"), ("s3:ListObjectsV2", "s3:ListBucket"), ("s3:ListObjectVersions", "s3:ListBucketVersions"),
    ("s3:ListParts", "s3:ListMultipartUploadParts"), ("s3:PutBucketEncryption", "s3:PutEncryptionConfiguration"),
    ("s3:PutBucketLifecycleConfiguration", "s3:PutLifecycleConfiguration"), ("s3:PutBucketReplication", "s3:PutReplicationConfiguration"),
    ("s3:PutPublicAccessBlock", "s3:PutBucketPublicAccessBlock"), ("s3:UploadPart", "s3:PutObject"), ("sns:PublishBatch", "sns:Publish"),
    ("sqs:ChangeMessageVisibilityBatch", "sqs:ChangeMessageVisibility"), ("sqs:DeleteMessageBatch", "sqs:DeleteMessage"),
    ("sqs:SendMessageBatch", "sqs:SendMessage"),
];

/// Actions that AWS takes, and puts in its samples and default policies, without listing them.
const UNLISTED: &[&str] = &[
    "apigateway:HEAD",
    "apigateway:OPTIONS",
    "glue:ShareResource",
    "sns:Receive",
];

pub enum Meant {
    /// One slip of the keyboard from this action, and from no other.
    Typo(String),
    /// Two slips away, or under another service's prefix.
    Similar(String),
    /// An operation that this action allows.
    Operation(&'static str),
    /// Nothing is near, so it may be newer than the catalogue.
    NewAction,
    NewService,
}

impl Meant {
    /// `None` for an action that AWS has, or a pattern that matches one.
    pub fn of(written: &str) -> Option<Meant> {
        let (prefix, name) = written
            .split_once(':')
            .filter(|(prefix, name)| !has_wildcard(prefix) && !name.contains(':'))?;
        let listing = catalogue::action(written).map(|action| action.listing);
        if matches!(listing, Some(Listing::Described(_))) || (has_wildcard(name) && exists(written))
        {
            return None;
        }
        if let Some((_, action)) = OPERATIONS
            .iter()
            .find(|(operation, _)| operation.eq_ignore_ascii_case(written))
        {
            return Some(Meant::Operation(action));
        }
        if listing.is_some()
            || UNLISTED
                .iter()
                .any(|action| action.eq_ignore_ascii_case(written))
        {
            return None;
        }
        let is_service = catalogue::service(prefix).is_some();
        let near = if is_service {
            misspelled_name(written)
        } else {
            misspelled_prefix(prefix, name)
        };
        // A retired service keeps only the few actions that other lists name.
        let is_described =
            catalogue::service(prefix).is_some_and(|service| !service.name.is_empty());
        let fallback = if is_described {
            Meant::NewAction
        } else {
            Meant::NewService
        };
        Some(
            under_other_prefix(prefix, name)
                .or(near)
                .unwrap_or(fallback),
        )
    }

    pub fn action(&self) -> Option<&str> {
        match self {
            Meant::Typo(action) | Meant::Similar(action) => Some(action),
            Meant::Operation(action) => Some(action),
            Meant::NewAction | Meant::NewService => None,
        }
    }
}

fn exists(pattern: &str) -> bool {
    catalogue::expand(pattern).next().is_some()
}

fn misspelled_name(written: &str) -> Option<Meant> {
    let compact = written.replace(char::is_whitespace, "");
    if compact != written && exists(&compact) {
        return Some(Meant::Typo(compact));
    }
    let nearest = catalogue::suggest_action(written).filter(|_| !has_wildcard(written))?;
    let siblings = catalogue::service(nearest.prefix())?.actions().iter();
    let is_sole = siblings
        .filter(|action| action.is_described() && is_one_edit_apart(written, action.full_name))
        .exactly_one()
        .is_ok();
    let name = nearest.full_name.to_owned();
    Some(if is_sole {
        Meant::Typo(name)
    } else {
        Meant::Similar(name)
    })
}

fn misspelled_prefix(prefix: &str, name: &str) -> Option<Meant> {
    let service = catalogue::suggest_service(prefix)?;
    let meant = Some(format!("{}:{name}", service.prefix)).filter(|meant| exists(meant))?;
    // With only a wildcard to go by, it may as well be a new service with a similar name.
    let is_sure = is_one_edit_apart(prefix, service.prefix) && !has_wildcard(name);
    Some(if is_sure {
        Meant::Typo(meant)
    } else {
        Meant::Similar(meant)
    })
}

fn under_other_prefix(prefix: &str, name: &str) -> Option<Meant> {
    let others = PREFIXES
        .iter()
        .filter(|(alias, _)| alias.eq_ignore_ascii_case(prefix));
    others
        .map(|(_, other)| format!("{other}:{name}"))
        .find(|meant| exists(meant))
        .map(Meant::Similar)
}
