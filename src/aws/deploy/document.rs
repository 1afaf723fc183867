//! Requirements as an IAM policy.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde::Serialize;

use super::{ActionResource, Necessity, Requirement, Table};
use crate::aws::arn::{Meaning, Shape};

/// The characters that a managed policy may have, white space aside.
pub const QUOTA: usize = 6144;

const EVERYTHING: &str = "*";

/// The parts of the policy, which are kept in statements of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Part {
    Needed,
    MayNeed,
    Derived,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "PascalCase")]
pub struct Document {
    version: &'static str,
    pub statement: Vec<Statement>,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "PascalCase")]
pub struct Statement {
    #[serde(skip_serializing_if = "String::is_empty")]
    sid: String,
    effect: &'static str,
    action: Vec<&'static str>,
    resource: Vec<String>,
}

impl Requirement {
    pub fn part(&self) -> Part {
        match (self.table, self.necessity) {
            (Table::Derived, _) => Part::Derived,
            (_, Necessity::May) => Part::MayNeed,
            (_, Necessity::Likely | Necessity::Must) => Part::Needed,
        }
    }
}

impl ActionResource {
    /// As a policy's `Resource`, with a `*` for each part that is not known.
    pub fn patterns(&self) -> Vec<String> {
        match self {
            ActionResource::Any | ActionResource::Among(_) => vec![EVERYTHING.to_owned()],
            ActionResource::Only(spellings) => spellings.iter().map(pattern).collect(),
            ActionResource::LinkedRole(_, arn) => vec![pattern(arn)],
        }
    }
}

fn pattern(arn: &Shape) -> String {
    let fill = |meaning| {
        if meaning == Meaning::Partition {
            "aws"
        } else {
            EVERYTHING
        }
    };
    // `$` could start a policy variable; `?` matches it just as well.
    let text = arn
        .render(|gap| fill(gap.meaning).to_owned())
        .replace("${", "?{");
    text.chars()
        .coalesce(|left, right| {
            if (left, right) == ('*', '*') {
                Ok(left)
            } else {
                Err((left, right))
            }
        })
        .collect()
}

impl Document {
    /// An ARN that `may_show` refuses is widened to `*`.
    pub fn new<'a>(
        requirements: impl IntoIterator<Item = &'a Requirement>,
        may_show: impl Fn(&str) -> bool,
    ) -> Document {
        let mut grants: BTreeMap<&'static str, BTreeMap<String, Part>> = BTreeMap::new();
        for requirement in requirements {
            for (action, pattern) in requirement
                .actions
                .iter()
                .cartesian_product(requirement.target.patterns())
            {
                let pattern = if may_show(&pattern) {
                    pattern
                } else {
                    EVERYTHING.to_owned()
                };
                let part = grants
                    .entry(action)
                    .or_default()
                    .entry(pattern)
                    .or_insert(Part::Derived);
                *part = requirement.part().min(*part);
            }
        }
        let mut groups: BTreeMap<(Part, &str, BTreeSet<&String>), Vec<&'static str>> =
            BTreeMap::new();
        for (action, patterns) in &grants {
            let service = action.split(':').next().unwrap_or_default();
            let is_covered = |pattern: &str, part: &Part| {
                pattern != EVERYTHING && patterns.get(EVERYTHING).is_some_and(|wide| wide <= part)
            };
            let by_part = patterns
                .iter()
                .filter(|(pattern, part)| !is_covered(pattern, part))
                .map(|(pattern, part)| (*part, pattern));
            for (part, resources) in by_part.into_group_map() {
                groups
                    .entry((part, service, resources.into_iter().collect()))
                    .or_default()
                    .push(action);
            }
        }
        let statement =
            |((part, service, resources), action): ((Part, &str, BTreeSet<&String>), _)| {
                Statement {
                    sid: format!("{part:?}{}", capitalised(service)),
                    effect: "Allow",
                    action,
                    resource: resources.into_iter().cloned().collect(),
                }
            };
        Document::of(groups.into_iter().map(statement).collect())
    }

    /// Numbers the statements that share a Sid.
    fn of(mut statement: Vec<Statement>) -> Document {
        let mut uses: BTreeMap<String, usize> = BTreeMap::new();
        for each in &mut statement {
            let count = uses.entry(each.sid.clone()).or_default();
            *count += 1;
            if *count > 1 {
                each.sid = format!("{}N{count}", each.sid);
            }
        }
        Document {
            version: "2012-10-17",
            statement,
        }
    }

    /// As IAM counts it.
    pub fn size(&self) -> usize {
        size_of(self)
    }

    /// Policies that each fit the quota, and together allow the same.
    pub fn split(&self) -> Vec<Document> {
        let room = QUOTA - Document::of(Vec::new()).size();
        let mut policies: Vec<Document> = Vec::new();
        let mut left = 0;
        for statement in self
            .statement
            .iter()
            .flat_map(|statement| statement.clone().cut_to(room - 1))
        {
            let size = size_of(&statement) + ",".len();
            if size > left {
                policies.push(Document::of(Vec::new()));
                left = room;
            }
            left = left.saturating_sub(size);
            policies
                .last_mut()
                .into_iter()
                .for_each(|policy| policy.statement.push(statement.clone()));
        }
        policies
    }

    /// The statements alone, one on each line, to paste into a policy that has Sids of its own.
    pub fn statements_to_add(&self) -> String {
        let line = |statement: &Statement| {
            serde_json::to_string(&Statement {
                sid: String::new(),
                ..statement.clone()
            })
            .unwrap_or_default()
        };
        self.statement.iter().map(line).join(",\n")
    }
}

impl Statement {
    /// Halves the longer list until each piece has at most `room` characters.
    fn cut_to(mut self, room: usize) -> Vec<Statement> {
        if size_of(&self) <= room || self.action.len() + self.resource.len() <= 2 {
            return vec![self];
        }
        let mut rest = self.clone();
        if self.action.len() < 2
            || (self.resource.len() > 1 && size_of(&self.resource) >= size_of(&self.action))
        {
            rest.resource = self.resource.split_off(self.resource.len() / 2);
        } else {
            rest.action = self.action.split_off(self.action.len() / 2);
        }
        self.sid.push('A');
        rest.sid.push('B');
        [self, rest]
            .into_iter()
            .flat_map(|half| half.cut_to(room))
            .collect()
    }
}

fn size_of(value: &impl Serialize) -> usize {
    serde_json::to_string(value)
        .unwrap_or_default()
        .chars()
        .count()
}

/// `cognito-idp` becomes `CognitoIdp`, since a Sid takes only letters and digits.
fn capitalised(service: &str) -> String {
    let word = |word: &str| {
        word.split_at_checked(1)
            .map(|(first, rest)| first.to_uppercase() + rest)
    };
    service.split('-').filter_map(word).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::aws::deploy::Phase;
    use crate::aws::iam::catalogue;

    fn grants(policies: &[Document]) -> BTreeSet<(&str, &String)> {
        let statements = policies.iter().flat_map(|policy| &policy.statement);
        statements
            .flat_map(|each| {
                each.action
                    .iter()
                    .copied()
                    .cartesian_product(&each.resource)
            })
            .collect()
    }

    #[test]
    fn a_split_policy_fits_the_quota_and_allows_the_same() {
        let mut random = fastrand::Rng::with_seed(5);
        let actions = catalogue::expand("ec2:*")
            .map(|action| action.full_name)
            .collect_vec();
        for _ in 0..20 {
            let (kinds, names) = (random.usize(1..actions.len()), random.usize(1..400));
            let requirement = |_| Requirement {
                acts_on: super::super::ActsOn::Own,
                actions: [actions[random.usize(..kinds)]].into(),
                phase: Phase::Create,
                necessity: Necessity::Must,
                table: Table::Recorded,
                target: ActionResource::Only(
                    (0..names)
                        .step_by(random.usize(1..3))
                        .map(|n| Shape::literal(&format!("arn:aws:ec2:::vpc/{n}")))
                        .collect(),
                ),
                reason: None,
            };
            let whole = Document::new(&(0..30).map(requirement).collect_vec(), |_| true);
            let pieces = whole.split();
            assert!(pieces.iter().all(|piece| piece.size() <= QUOTA));
            assert!(
                pieces.iter().all(|piece| piece
                    .statement
                    .iter()
                    .map(|each| &each.sid)
                    .all_unique())
            );
            assert_eq!(grants(&pieces), grants(&[whole]));
        }
    }
}
