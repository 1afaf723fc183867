//! Whether any request for an action can name one of a statement's resources.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::aws::arn::{Extent, Shape};
use crate::aws::iam::catalogue::Action;
use crate::check::policy::{form, is_filled};
use crate::value::Text;

/// Placeholders that hold neither `:` nor `/`.
const PLAIN_NAMES: &[&str] = &[
    "Partition",
    "Region",
    "Account",
    "BucketName",
    "KeyId",
    "QueueName",
    "SearchDomain",
    "TableName",
    "TopicName",
];

/// Requests on a log group are made under this form too.
const LOG_GROUP: &str = "arn:${Partition}:logs:${Region}:${Account}:log-group:${LogGroupName}";
const LOG_STREAM: &str = "arn:${Partition}:logs:${Region}:${Account}:log-group:${LogGroupName}:log-stream:${LogStreamName}";

/// An HTTP request to a search domain names a path, if only `/`.
const DOMAIN_PATH: &str = "arn:${Partition}:es:${Region}:${Account}:domain/${SearchDomain}/${Path}";

/// Services that check an action without a resource against `*` itself. Others make up an ARN such
/// as `table/*`, which a broad pattern matches.
const STRICT_SERVICES: &[&str] = &[
    "autoscaling",
    "cloudwatch",
    "ec2",
    "ecr",
    "elasticloadbalancing",
    "kms",
    "sts",
    "xray",
];

/// A statement's resources. Remembers each format's answer, since many actions share one.
pub struct Resources {
    patterns: Vec<Shape>,
    answers: FxHashMap<&'static str, bool>,
}

impl Resources {
    pub fn new(patterns: Vec<Shape>) -> Resources {
        Resources {
            patterns,
            answers: FxHashMap::default(),
        }
    }

    pub fn patterns(&self) -> &[Shape] {
        &self.patterns
    }

    pub fn may_serve(&mut self, action: &Action) -> bool {
        if self.patterns.iter().any(|pattern| pattern.arn().is_none()) {
            return true;
        }
        if action.needs_any_resource() {
            return self
                .patterns
                .iter()
                .any(|pattern| is_broad(pattern, action.prefix()));
        }
        if action.full_name.starts_with("es:ESHttp") {
            return self.may_match(DOMAIN_PATH);
        }
        let mut formats = action.arn_formats().peekable();
        formats.peek().is_none()
            || formats.any(|format| {
                self.may_match(format) || (format == LOG_GROUP && self.may_match(LOG_STREAM))
            })
    }

    fn may_match(&mut self, format: &'static str) -> bool {
        let patterns = &self.patterns;
        *self.answers.entry(format).or_insert_with(|| {
            let shape = shape_of(format);
            patterns
                .iter()
                .any(|pattern| may_overlap(pattern, &shape) && !differs_in_account(pattern, format))
        })
    }
}

/// A `*` that ends the account's field also reaches into the resource: `arn:aws:logs:*:*:/app/*` takes in `log-group:/app/web`.
fn may_overlap(pattern: &Shape, format: &Shape) -> bool {
    let reaching = || {
        let arn = pattern
            .arn()
            .filter(|arn| arn.account.skeleton().ends_with('*'))?;
        let start = pattern.skeleton().len() - arn.resource.skeleton().len();
        let kind = format
            .arn()?
            .resource
            .skeleton()
            .split_inclusive(':')
            .next()
            .filter(|kind| kind.ends_with(':'))?
            .to_owned();
        let has_kind = arn
            .resource
            .skeleton()
            .split('/')
            .next()
            .is_some_and(|first| first.contains(':'));
        (!has_kind).then(|| {
            Shape::from_iter([
                pattern.slice(0..start),
                Shape::literal(&kind.replace(Text::GAP, "*")),
                arn.resource,
            ])
        })
    };
    pattern.may_overlap(format) || reaching().is_some_and(|pattern| pattern.may_overlap(format))
}

/// Matching alone lets an account that is not known be empty.
fn differs_in_account(pattern: &Shape, format: &str) -> bool {
    pattern
        .arn()
        .is_some_and(|arn| match format.split(':').nth(4) {
            Some("") => is_filled(&arn.account),
            _ => arn.service.as_str() == Some("s3") && arn.account.skeleton().is_empty(),
        })
}

/// Whether the pattern may take in all of a service's resources, or all of one kind.
fn is_broad(pattern: &Shape, service: &str) -> bool {
    let Some(arn) = pattern.arn() else {
        return true;
    };
    let resource = arn.resource.skeleton();
    let name = resource
        .trim_start_matches('/')
        .split_once(['/', ':'])
        .map_or(resource, |(_, name)| name);
    let is_open = |text: &str| text.starts_with('*') || text.is_empty();
    let is_whole_kind = match service {
        "s3" => is_open(resource),
        // IAM lists under a path, and a task's callback is checked against its state machine.
        "iam" if resource.ends_with(['*', '/']) => true,
        "states" => true,
        _ => is_open(name) || is_open(resource),
    };
    match arn.service.as_str() {
        Some("*") => true,
        Some(own) => {
            own == service
                && (is_whole_kind || resource == Text::GAP.to_string())
                && !STRICT_SERVICES.contains(&service)
        }
        None => false,
    }
}

fn shape_of(format: &'static str) -> Rc<Shape> {
    thread_local! {
        static SHAPES: RefCell<FxHashMap<&'static str, Rc<Shape>>> = RefCell::default();
    }
    SHAPES.with_borrow_mut(|shapes| {
        shapes
            .entry(format)
            .or_insert_with(|| Rc::new(form(format, extent_of)))
            .clone()
    })
}

fn extent_of(placeholder: &str) -> Extent {
    match placeholder {
        "LogGroupName" => Extent::Field,
        _ if PLAIN_NAMES.contains(&placeholder) => Extent::Segment,
        _ => Extent::Anything,
    }
}
