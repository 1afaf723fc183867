//! The three tables in `data/deploy`, read when a type is first asked for.

use std::rc::Rc;
use std::sync::LazyLock;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Necessity, Phase, Table};
use crate::aws::condition::Condition;

/// A table's rows by type, without the type's own column.
type Index = FxHashMap<&'static str, Vec<&'static str>>;

static CURATED: LazyLock<Index> =
    LazyLock::new(|| index_sections(include_str!("../../../data/deploy/curated.txt")));
static RECORDED: LazyLock<Index> =
    LazyLock::new(|| index_columns(include_str!("../../../data/deploy/recorded.tsv")));
static DERIVED: LazyLock<Index> =
    LazyLock::new(|| index_columns(include_str!("../../../data/deploy/derived.tsv")));

/// The curated section that holds for every resource type.
const EVERY_TYPE: &str = "*";

/// One action, or a choice of actions, in one phase.
#[derive(Clone)]
pub struct Rule {
    pub phase: Phase,
    pub necessity: Necessity,
    pub table: Table,
    pub condition: Rc<Condition>,
    pub actions: Rc<[&'static str]>,
    pub acts_on: ActsOn,
    pub reason: Option<&'static str>,
}

/// What a rule's action is done to.
#[derive(Clone, Copy, Debug)]
pub enum ActsOn {
    /// The resource itself, or the one that it is a part of.
    Own,
    /// Something else, of which nothing is known.
    Elsewhere,
    /// The roles, keys or ARNs at a path of arguments.
    Argument(&'static str),
    /// The ARN that a template of `data/services` gives.
    Arn(&'static str),
    /// The service-linked role of this service.
    LinkedRole(&'static str),
}

pub struct TypeRules {
    pub rules: Vec<Rule>,
    /// False if the rules are a guess, or if there are none for want of data.
    pub is_described: bool,
    /// Whether all that is known is which calls are somewhere in the provider's code.
    pub is_only_derived: bool,
}

/// The rules of a type such as `aws_vpc` or `data.aws_vpc`. Where several tables speak of one
/// action in one phase, the best informed has the word.
pub fn for_type(name: &str) -> TypeRules {
    let own = [
        read(Table::Curated, name),
        read(Table::Recorded, name),
        read(Table::Derived, name),
    ];
    let is_described = [&CURATED, &RECORDED, &DERIVED]
        .iter()
        .any(|table| table.contains_key(name));
    let is_only_derived = !own[2].is_empty()
        && own[..2]
            .iter()
            .flatten()
            .all(|rule| rule.necessity == Necessity::May || !rule.condition.is_always());
    let general = match name.strip_prefix("data.") {
        None if name.starts_with("action.") => Vec::new(),
        None => read(Table::Curated, EVERY_TYPE),
        Some(_) if is_described => Vec::new(),
        // A data source mostly reads what the resource of its name reads.
        Some(namesake) => read(Table::Derived, namesake)
            .into_iter()
            .filter(|rule| rule.phase == Phase::Plan)
            .collect(),
    };
    let mut rules: Vec<Rule> = Vec::new();
    for table in own.into_iter().chain([general]) {
        let settled: FxHashSet<_> = rules
            .iter()
            .flat_map(|rule| rule.actions.iter().map(|action| (rule.phase, *action)))
            .collect();
        rules.extend(table.into_iter().filter(|rule| {
            !rule
                .actions
                .iter()
                .any(|action| settled.contains(&(rule.phase, *action)))
        }));
    }
    rules.extend(replacement(&rules));
    TypeRules {
        rules,
        is_described,
        is_only_derived,
    }
}

/// A type that has no call to change it, tags aside, is changed by being made anew.
fn replacement(rules: &[Rule]) -> Vec<Rule> {
    let changes_in_place = |rule: &Rule| {
        rule.phase == Phase::Update
            && matches!(rule.acts_on, ActsOn::Own)
            && !rule.condition.is_about_tags()
    };
    if rules.iter().any(changes_in_place) {
        return Vec::new();
    }
    let remaking = rules
        .iter()
        .filter(|rule| matches!(rule.phase, Phase::Create | Phase::Destroy));
    let in_update = |rule: &Rule| Rule {
        phase: Phase::Update,
        necessity: Necessity::May,
        reason: Some("a change replaces it"),
        ..rule.clone()
    };
    remaking.map(in_update).collect()
}

fn index_of(table: Table) -> &'static Index {
    match table {
        Table::Curated => &CURATED,
        Table::Recorded => &RECORDED,
        Table::Derived => &DERIVED,
    }
}

fn read(table: Table, name: &str) -> Vec<Rule> {
    index_of(table)
        .get(name)
        .into_iter()
        .flatten()
        .filter_map(|row| parse(table, row))
        .flatten()
        .collect()
}

fn rows(text: &'static str) -> impl Iterator<Item = &'static str> {
    text.lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
}

fn index_columns(text: &'static str) -> Index {
    let mut index = Index::default();
    for (name, row) in rows(text).filter_map(|line| line.split_once('\t')) {
        index.entry(name).or_default().push(row);
    }
    index
}

/// A run of `[type type]` lines heads the rows that follow it.
fn index_sections(text: &'static str) -> Index {
    let mut index = Index::default();
    let mut names = Vec::new();
    for (is_heading, lines) in &rows(text).chunk_by(|line| line.starts_with('[')) {
        if is_heading {
            names = lines
                .flat_map(|line| line.trim_matches(['[', ']']).split(' '))
                .collect();
            continue;
        }
        for (row, name) in lines.cartesian_product(&names) {
            index.entry(name).or_default().push(row);
        }
    }
    index
}

/// `None` for a malformed row, which the tests rule out.
fn parse(table: Table, row: &'static str) -> Option<Vec<Rule>> {
    let mut columns = row.split(['\t', '|']).map(str::trim);
    let phase = |word| Phase::ALL.into_iter().find(|phase| phase.name() == word);
    let phases: Vec<Phase> = columns
        .next()?
        .split(' ')
        .map(phase)
        .collect::<Option<_>>()?;
    let necessity = match columns.next()? {
        "must" => Necessity::Must,
        "likely" => Necessity::Likely,
        "may" => Necessity::May,
        _ => return None,
    };
    let condition = Rc::new(Condition::parse(columns.next()?)?);
    let choices = choices(columns.next().unwrap_or_default());
    let acts_on = match columns.next().unwrap_or_default() {
        "" => ActsOn::Own,
        "*" => ActsOn::Elsewhere,
        template if template.starts_with("arn:") => ActsOn::Arn(template),
        other => other
            .strip_prefix('@')
            .map(ActsOn::Argument)
            .or(other.strip_prefix("linked ").map(ActsOn::LinkedRole))?,
    };
    let reason = columns.next();
    let rule = |(phase, actions)| Rule {
        phase,
        necessity,
        table,
        condition: condition.clone(),
        actions,
        acts_on,
        reason,
    };
    Some(
        phases
            .into_iter()
            .cartesian_product(choices)
            .map(rule)
            .collect(),
    )
}

/// A column holds either actions that are all needed, or one choice between actions.
fn choices(column: &'static str) -> Vec<Rc<[&'static str]>> {
    if column.contains(" or ") {
        return vec![column.split(" or ").collect()];
    }
    column
        .split([' ', ','])
        .filter(|action| !action.is_empty())
        .map(|action| Rc::from([action]))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::aws::iam::catalogue::{self, AccessLevel, Listing};

    fn all_rules() -> impl Iterator<Item = (&'static str, Rule)> {
        let rows = [Table::Curated, Table::Recorded, Table::Derived]
            .into_iter()
            .flat_map(|table| {
                index_of(table)
                    .iter()
                    .flat_map(move |(name, rows)| rows.iter().map(move |row| (table, *name, *row)))
            });
        rows.flat_map(|(table, name, row)| {
            parse(table, row)
                .expect(row)
                .into_iter()
                .map(move |rule| (name, rule))
        })
    }

    #[test]
    fn every_action_is_in_the_catalogue() {
        let is_listed = |name: &str| {
            catalogue::action(name).is_some_and(|action| {
                action.full_name == name && action.listing != Listing::UsedByAws
            })
        };
        let unknown: Vec<_> = all_rules()
            .flat_map(|(_, rule)| rule.actions.to_vec())
            .filter(|name| !is_listed(name))
            .unique()
            .collect();
        assert_eq!(unknown, Vec::<&str>::new());
    }

    #[test]
    fn a_plan_changes_nothing() {
        let writes = |name: &str| {
            let action = catalogue::action(name).unwrap();
            let is_read = matches!(
                action.listing,
                Listing::Described(AccessLevel::Read | AccessLevel::List)
            );
            !is_read
                && !["Get", "Describe", "List", "Decrypt"]
                    .iter()
                    .any(|verb| action.name().starts_with(verb))
        };
        let planning = all_rules().filter(|(_, rule)| rule.phase == Phase::Plan);
        let writing: Vec<_> = planning
            .filter(|(_, rule)| rule.actions.iter().any(|name| writes(name)))
            .map(|(name, rule)| (name, rule.actions))
            .collect();
        assert_eq!(writing, []);
    }

    #[test]
    fn what_is_likely_says_when_it_is_not_needed_and_what_is_derived_is_never_sure() {
        for (name, rule) in all_rules() {
            assert!(
                rule.necessity != Necessity::Likely || rule.reason.is_some(),
                "{name}"
            );
            assert!(
                rule.table != Table::Derived || rule.necessity == Necessity::May,
                "{name}"
            );
        }
    }

    #[test]
    fn curated_resource_types_exist() {
        let resources = CURATED.keys().filter(|name| name.starts_with("aws_"));
        let misspelled: Vec<_> = resources
            .filter(|name| !RECORDED.contains_key(*name) && !DERIVED.contains_key(*name))
            .collect();
        assert_eq!(misspelled, Vec::<&&str>::new());
    }

    #[test]
    fn a_curated_row_replaces_the_recorded_one() {
        let of_type = for_type("aws_security_group_rule");
        let authorizing = of_type.rules.iter().filter(|rule| {
            rule.phase == Phase::Create && *rule.actions == ["ec2:AuthorizeSecurityGroupIngress"]
        });
        assert_eq!(
            authorizing.map(|rule| rule.table).collect_vec(),
            [Table::Curated]
        );
    }
}
