use crate::aws::iam::catalogue::{self, KeyType};
use crate::aws::iam::facts;
use crate::aws::iam::policy::{
    Comparison, Condition, Effect, Item, Operator, SetOperator, Statement,
};
use crate::aws::iam::wildcard::{any_matches, has_wildcard};
use crate::check::policy::{self, Site};
use crate::check::{Check, Claim, Finding, Fix, Kind, Repeats};
use crate::value::Origin;

pub fn define() -> Check {
    let page = include_str!("README.md");
    Check::of_statements("iam-wildcard-under-equals", page, judge).repeats(Repeats::Pasted)
}

fn judge(site: Site, statement: &Statement) -> Vec<Finding> {
    let judge_test = |condition: &Condition| {
        let operator = condition.operator.filter(takes_wildcards_literally)?;
        let test = Test {
            site,
            statement,
            condition,
            operator,
        };
        let values = condition.values.iter();
        let stars: Vec<_> = values.filter_map(|it| Star::find(condition, it)).collect();
        let is_every_value = stars.len() == condition.values.len();
        policy::gravest(stars.iter().map(|star| test.report(star, is_every_value)))
    };
    statement.conditions.iter().filter_map(judge_test).collect()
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
    let keys = facts::keys();
    let is_among = |patterns: &[&str]| any_matches(patterns, key);
    let is_real_start = |start| !has_wildcard(start) && any_matches(&keys.arns_before_star, start);
    let is_sent_so = value.strip_suffix('*').is_some_and(is_real_start);
    let is_global = catalogue::global_key(key).is_some() && !is_among(&keys.free_text);
    let holds_arn = value.starts_with("arn:")
        || catalogue::condition_key(key).is_some_and(|key| key.kind == KeyType::Arn);
    let is_plain = is_global
        || holds_arn
        || is_among(&keys.never_hold_star)
        || value.starts_with("system:serviceaccount:");
    if is_among(&keys.star_is_a_value) || is_sent_so {
        None
    } else if is_among(&keys.may_hold_star) {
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

struct Test<'a, 'c> {
    site: Site<'a, 'c>,
    statement: &'a Statement,
    condition: &'a Condition,
    operator: Operator,
}

impl Test<'_, '_> {
    fn report(&self, star: &Star, is_every_value: bool) -> Finding {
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
        let is_merged = self.site.policy.is_document() && self.shares_operator();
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
        Finding::new(star.claim, self.site.owner, place, message)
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
        let may_span_blocks = self.site.policy.is_document() && self.condition.values.len() > 1;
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
