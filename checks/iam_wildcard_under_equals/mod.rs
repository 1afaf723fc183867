use crate::aws::iam::catalogue::{self, KeyType};
use crate::aws::iam::inventory::{Inventory, PlacedPolicy};
use crate::aws::iam::policy::{
    Comparison, Condition, Effect, Item, Operator, SetOperator, Statement,
};
use crate::aws::iam::wildcard;
use crate::check::{Check, Claim, Deployment, Finding, Fix, Kind};
use crate::value::{Encoding, Origin};

pub fn define() -> Check {
    Check::new("iam-wildcard-under-equals", include_str!("README.md"), run)
}

/// Keys for which a `*` is a proper value.
const LITERAL_KEYS: &[&str] = &[
    "acm:DomainNames",
    "lambda:Principal",
    "s3:delimiter",
    "s3:if-match",
    "s3:if-none-match",
];

/// Keys whose real values sometimes hold a `*`.
const AMBIGUOUS_KEYS: &[&str] = &[
    "iam:AssociatedResourceArn",
    "kms:EncryptionContext:*",
    "s3:prefix",
];

/// What comes before the final `*` in the ARNs that CloudWatch Logs and billing reports give as their source.
const LITERAL_ARNS: &[&str] = &["arn:*:logs:*:", "arn:*:cur:*:definition/"];

/// Besides the global keys and those that hold ARNs, the keys whose real values never hold a `*`.
const PLAIN_KEYS: &[&str] = &[
    "*:sub",
    "*:aud",
    "*:amr",
    "*:job_workflow_ref",
    "*:ref",
    "*:repository",
    "*Tag/*",
    "ec2:*",
    "iam:*",
    "kms:*",
    "sts:*",
];

/// Headers, which a client may set to anything.
const FREE_GLOBAL_KEYS: &[&str] = &["aws:Referer", "aws:UserAgent"];

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    for (placed, statement) in Inventory::of(deployment.config).statements() {
        for condition in &statement.conditions {
            let Some(operator) = condition.operator.filter(takes_wildcards_literally) else {
                continue;
            };
            let test = Test {
                placed,
                statement,
                condition,
                operator,
            };
            let stars: Vec<Star> = condition
                .values
                .iter()
                .filter_map(|value| Star::find(condition, value))
                .collect();
            let is_every_value = stars.len() == condition.values.len();
            let gravest = stars.iter().rev().max_by_key(|star| star.claim.level());
            findings.extend(gravest.map(|star| test.report(deployment, star, is_every_value)));
        }
    }
}

fn takes_wildcards_literally(operator: &Operator) -> bool {
    matches!(
        operator.comparison,
        Comparison::StringEquals | Comparison::StringEqualsIgnoreCase
    )
}

/// A `*` or a `?` in a condition's value.
struct Star<'a> {
    value: &'a Item,
    character: char,
    origin: Origin,
    claim: Claim,
}

impl<'a> Star<'a> {
    fn find(condition: &Condition, value: &'a Item) -> Option<Star<'a>> {
        let text = value.text();
        let skeleton = text.skeleton();
        let is_url = skeleton.contains("://");
        let in_variable = |at: usize| {
            skeleton
                .split_at(at)
                .0
                .rsplit_once("${")
                .is_some_and(|(_, open)| !open.contains('}'))
        };
        let is_wildcard = |&(at, character): &(usize, char)| {
            (character == '*' || (character == '?' && !is_url)) && !in_variable(at)
        };
        let (at, character) = skeleton.char_indices().find(is_wildcard)?;
        let claim = claim(condition.key.shape.skeleton(), value.shape.skeleton())?;
        Some(Star {
            value,
            character,
            origin: text.origin_at(at..at + 1)?,
            claim,
        })
    }
}

/// Proven only where no request can hold the character itself, and nothing where it is meant.
fn claim(key: &str, value: &str) -> Option<Claim> {
    let is_among = |patterns: &[&str]| {
        patterns
            .iter()
            .any(|pattern| wildcard::matches(pattern, key))
    };
    let is_sent_so = value.strip_suffix('*').is_some_and(|start| {
        !wildcard::has_wildcard(start)
            && LITERAL_ARNS.iter().any(|arn| wildcard::matches(arn, start))
    });
    let is_global = catalogue::global_key(key).is_some() && !is_among(FREE_GLOBAL_KEYS);
    let holds_arn = value.starts_with("arn:")
        || catalogue::condition_key(key).is_some_and(|key| key.kind == KeyType::Arn);
    let is_plain = is_global
        || holds_arn
        || is_among(PLAIN_KEYS)
        || value.starts_with("system:serviceaccount:");
    if is_among(LITERAL_KEYS) || is_sent_so {
        None
    } else if is_among(AMBIGUOUS_KEYS) {
        let is_folder = key.eq_ignore_ascii_case("s3:prefix") && value.ends_with("/*");
        Some(if is_folder {
            Kind::Broken.assumed()
        } else {
            Kind::Advice.assumed()
        })
    } else {
        Some(Kind::Broken.proven_if(is_plain))
    }
}

struct Test<'a> {
    placed: &'a PlacedPolicy,
    statement: &'a Statement,
    condition: &'a Condition,
    operator: Operator,
}

impl Test<'_> {
    fn report(&self, deployment: &Deployment, star: &Star, is_every_value: bool) -> Finding {
        let (operator, character) = (self.operator, star.character);
        let like = Operator {
            comparison: Comparison::StringLike,
            ..operator
        };
        let assumption = if star.claim.is_proven() {
            String::new()
        } else {
            format!(", unless the key really holds a `{character}`")
        };
        let consequence = self.consequence(star, is_every_value);
        let message =
            format!("{consequence}{assumption}: {operator} takes `{character}` literally");
        // A policy document merges its blocks under the first one's `test`, which may be another block's.
        let is_merged = self.is_document() && self.shares_operator();
        let place = if is_merged {
            self.condition.key.span()
        } else {
            self.condition.operator_name.span()
        };
        let help = if self.shares_operator() {
            format!("move this key under {like}")
        } else {
            format!("use {like}")
        };
        Finding::new(
            star.claim,
            deployment.config.resource(self.placed.resource),
            place,
            message,
        )
        .label(format!("compares \"{}\" exactly", star.value.text()))
        .trace(&star.origin, format!("the `{character}` is written here"))
        .help(help)
        .fix(self.fix(like).filter(|_| star.claim.is_proven()))
    }

    fn consequence(&self, star: &Star, is_every_value: bool) -> &'static str {
        let is_service_account = star
            .value
            .shape
            .skeleton()
            .starts_with("system:serviceaccount:");
        let is_never_met = is_every_value
            && !self.operator.if_exists
            && self.operator.set != Some(SetOperator::ForAllValues);
        match (self.statement.effect, self.operator.negated) {
            (Some(Effect::Allow), false) if is_never_met && is_service_account => {
                "this statement lets no service account assume the role"
            }
            (Some(Effect::Allow), false) if is_never_met => "this Allow grants nothing",
            (Some(Effect::Allow), false) => {
                "this Allow grants nothing to the requests that the pattern stands for"
            }
            (Some(Effect::Deny), false) if is_never_met => "this Deny never applies",
            (Some(Effect::Deny), false) => {
                "this Deny never applies to the requests that the pattern stands for"
            }
            (Some(Effect::Allow), true) if is_every_value => {
                "this test always holds, so the Allow excludes nothing"
            }
            (Some(Effect::Allow), true) => "this Allow also grants what the pattern should exclude",
            (Some(Effect::Deny), true) if is_every_value => {
                "this test always holds, so the Deny exempts nothing"
            }
            (Some(Effect::Deny), true) => "this Deny also hits what the pattern should exempt",
            (None, _) => "this pattern matches nothing",
        }
    }

    fn is_document(&self) -> bool {
        matches!(
            self.placed.policy.source.decoded(),
            Some((Encoding::Document, _))
        )
    }

    fn count_under(&self, operator: Operator) -> usize {
        self.statement
            .conditions
            .iter()
            .filter(|other| other.operator.is_none_or(|own| own == operator))
            .count()
    }

    fn shares_operator(&self) -> bool {
        self.count_under(self.operator) > 1
    }

    /// Only where renaming the operator touches no other key, and repeats no other operator.
    fn fix(&self, like: Operator) -> Option<Fix> {
        let may_span_blocks = self.is_document() && self.condition.values.len() > 1;
        let is_alone = !self.shares_operator() && self.count_under(like) == 0 && !may_span_blocks;
        if !is_alone || self.operator.comparison != Comparison::StringEquals {
            return None;
        }
        let fix = Fix::replace_literal(self.condition.operator_name.origin(), like.to_string())?;
        Some(if self.statement.denies() == self.operator.negated {
            fix.widening()
        } else {
            fix
        })
    }
}
