//! The files in `data/services`, and the types that the code names, against the provider's schema
//! and AWS's list of actions.

mod common;

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use common::{entries, in_repository};
use toml::{Table, Value};

static SCHEMA: LazyLock<Schema> = LazyLock::new(Schema::read);

/// What any sampled version of the provider has.
struct Schema {
    types: HashMap<String, String>,
    blocks: HashMap<String, Vec<Member>>,
}

struct Member {
    name: String,
    is_list: bool,
    inner: String,
}

fn rows(path: &str) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(in_repository(path)).unwrap();
    let lines = text.lines().filter(|line| !line.starts_with('#'));
    lines
        .map(|line| line.split('\t').map(str::to_owned).collect())
        .collect()
}

impl Schema {
    fn read() -> Schema {
        let types = rows("data/provider/types.tsv")
            .into_iter()
            .map(|row| (row[0].clone(), row[2].clone()));
        let mut blocks: HashMap<_, Vec<_>> = HashMap::new();
        for row in rows("data/provider/blocks.tsv") {
            blocks.entry(row[0].clone()).or_default().push(Member {
                name: row[1].clone(),
                is_list: row[3].starts_with("list") || row[3].starts_with("set"),
                inner: row.get(5).cloned().unwrap_or_default(),
            });
        }
        Schema {
            types: types.collect(),
            blocks,
        }
    }

    /// Of the resource and of the data source.
    fn bodies(&self, type_name: &str) -> impl Iterator<Item = &String> {
        [type_name.to_owned(), format!("data.{type_name}")]
            .into_iter()
            .filter_map(|name| self.types.get(&name))
    }

    fn has_type(&self, type_name: &str) -> bool {
        self.bodies(type_name).next().is_some()
    }

    /// What stands at a path, in any version.
    fn members(&self, type_name: &str, path: &str) -> Vec<&Member> {
        let mut blocks: Vec<&String> = self.bodies(type_name).collect();
        let mut found = Vec::new();
        for name in path
            .trim_end_matches("[]")
            .split('.')
            .filter(|name| *name != "0")
        {
            let members = blocks
                .iter()
                .filter_map(|id| self.blocks.get(*id))
                .flatten();
            found = members
                .filter(|member| name == "*" || member.name == name)
                .collect();
            blocks = found.iter().map(|member| &member.inner).collect();
        }
        found
    }
}

/// A type's table, with the prefix of its service.
struct Described {
    prefix: String,
    name: String,
    facts: Value,
}

fn described() -> Vec<Described> {
    let mut all = Vec::new();
    for path in entries(&in_repository("data/services")) {
        if path
            .extension()
            .is_some_and(|extension| extension == "toml")
        {
            let file: Table = std::fs::read_to_string(&path).unwrap().parse().unwrap();
            let prefix = path.file_stem().unwrap().to_str().unwrap();
            let types = file.get("resource").and_then(Value::as_table);
            for (name, facts) in types.cloned().unwrap_or_default() {
                all.push(Described {
                    prefix: prefix.to_owned(),
                    name,
                    facts,
                });
            }
        }
    }
    assert!(all.len() > 300);
    all
}

/// The strings at dotted keys, where `*` is any key and arrays are opened.
fn strings<'v>(value: &'v Value, keys: &str) -> Vec<&'v str> {
    let (first, rest) = keys.split_once('.').unwrap_or((keys, ""));
    match value {
        Value::Array(items) => items.iter().flat_map(|item| strings(item, keys)).collect(),
        Value::Table(table) => {
            let entries = table
                .iter()
                .filter(|(key, _)| first == "*" || *key == first);
            entries
                .flat_map(|(_, inner)| strings(inner, rest))
                .collect()
        }
        other => other
            .as_str()
            .filter(|_| keys.is_empty())
            .into_iter()
            .collect(),
    }
}

impl Described {
    fn strings(&self, places: &[&str]) -> Vec<&str> {
        places
            .iter()
            .flat_map(|keys| strings(&self.facts, keys))
            .collect()
    }

    fn keys(&self, table: &str) -> Vec<&str> {
        let tables = self.facts.get(table).and_then(Value::as_table);
        tables
            .into_iter()
            .flat_map(Table::keys)
            .map(String::as_str)
            .collect()
    }

    /// The attributes that its templates name. The rest of the placeholders are derived.
    fn placeholders(&self) -> Vec<&str> {
        let derived = [
            "partition",
            "region",
            "account",
            "path",
            "bus",
            "issuer",
            "parameter",
            "route",
        ];
        let templates = self.strings(&["attributes.*", "arguments.*.delivers.source_arn"]);
        let names = templates
            .into_iter()
            .flat_map(|template| template.split("${").skip(1));
        let names = names.filter_map(|name| name.split(['}', '/', '*', '>']).next());
        names
            .filter(|name| !name.starts_with('#') && !derived.contains(name))
            .collect()
    }
}

/// Fails with each thing that `faults` finds in some type.
fn assert_none(faults: impl Fn(&Described) -> Vec<&str>) {
    let all = described();
    let named = |each: &Described| {
        faults(each)
            .iter()
            .map(|fault| format!("{}: {fault}", each.name))
            .collect::<Vec<_>>()
    };
    assert_eq!(all.iter().flat_map(named).collect::<Vec<_>>(), [""; 0]);
}

/// The facts that name an argument through which a link is followed.
const LINKS: &[&str] = &[
    "stands_for",
    "address_of",
    "registers",
    "host.answers_for",
    "attaches.principals",
    "rivals.of",
];

#[test]
fn every_type_is_the_providers() {
    assert_none(|each| {
        let mut types = each.strings(&["aliases", "defaults", "adopts.default", "arguments.*.to"]);
        types.push(&each.name);
        types.retain(|name| !SCHEMA.has_type(name));
        types
    });
}

#[test]
fn every_argument_is_the_providers() {
    assert_none(|each| {
        let mut paths = each.strings(&[
            "name",
            "lookup_name",
            "part_of",
            "key",
            "adopts.of",
            "attaches.listed_in",
            "host.block",
            "host.placed_by",
            "host.engine",
            "host.copied_from",
            "host.replica_of",
            "arguments.*.delivers.unless",
            "unique.by",
            "unique.and",
            "unique.replaced_for",
            "after.subject",
            "successors.*",
        ]);
        paths.extend(
            [
                each.keys("successors"),
                each.keys("arguments"),
                each.keys("attributes"),
                each.placeholders(),
            ]
            .concat(),
        );
        paths.retain(|path| SCHEMA.members(&each.name, path).is_empty());
        paths
    });
}

#[test]
fn every_prerequisite_and_rival_is_the_providers() {
    assert_none(|each| {
        let exists = |first: &&str| match first.split_once('.') {
            Some((type_name, path)) => !SCHEMA.members(type_name, path).is_empty(),
            None => SCHEMA.has_type(first),
        };
        let mut unknown = each.strings(&["after.first", "after.about", "unique.among"]);
        unknown.retain(|first| !exists(first));
        let holders = each.strings(&["arguments.*.to"]);
        let is_held = |inline: &&str| {
            holders
                .iter()
                .any(|it| !SCHEMA.members(it, inline).is_empty())
        };
        unknown.extend(
            each.strings(&["rivals.inline"])
                .into_iter()
                .filter(|it| !is_held(it)),
        );
        unknown
    });
}

#[test]
fn every_role_is_named_by_an_argument_of_the_providers() {
    assert_none(|each| {
        let exists = |role: &&str| {
            let first = role.split('>').next().unwrap();
            let in_a_block = format!("*{first}");
            // One that is beside its argument may be in a block at any depth.
            let paths = [first, &in_a_block, &format!("*.*{first}")].map(str::to_owned);
            paths
                .iter()
                .any(|path| !SCHEMA.members(&each.name, path).is_empty())
        };
        let roles = each.strings(&["arguments.*.needs.role", "arguments.*.job.by.*"]);
        roles.into_iter().filter(|role| !exists(role)).collect()
    });
}

#[test]
fn a_path_ends_in_brackets_just_if_it_names_a_list() {
    assert_none(|each| {
        let fits = |path: &&str| {
            SCHEMA
                .members(&each.name, path)
                .iter()
                .any(|member| member.is_list == path.ends_with("[]"))
        };
        each.keys("arguments")
            .into_iter()
            .filter(|path| !fits(path))
            .collect()
    });
}

#[test]
fn every_link_that_is_followed_says_where_it_leads() {
    assert_none(|each| {
        let leads = |path: &&str| {
            each.facts["arguments"]
                .get(*path)
                .is_some_and(|facts| facts.get("to").is_some())
        };
        let parents = each
            .strings(&["part_of"])
            .into_iter()
            .filter(|path| !each.keys("arguments").contains(path));
        each.strings(LINKS)
            .into_iter()
            .filter(|path| !leads(path))
            .chain(parents)
            .collect()
    });
}

#[test]
fn every_service_action_and_kind_of_arn_is_one_that_aws_lists() {
    let tables =
        ["services", "actions", "resource-types"].map(|name| rows(&format!("data/iam/{name}.tsv")));
    let listed: HashSet<&str> = tables.iter().flatten().map(|row| row[0].as_str()).collect();
    assert_none(|each| {
        let choices = each.strings(&[
            "to_read",
            "to_send",
            "to_fetch",
            "to_use",
            "arguments.*.needs.actions",
            "arguments.*.needs.on_key",
            "arguments.*.service_needs.on_key",
            "arguments.*.used_by.actions",
            "arguments.*.job.is.*",
            "arguments.*.condition_key.action",
            "arguments.*.policy.resource",
        ]);
        let mut unknown: Vec<&str> = choices
            .into_iter()
            .flat_map(|choice| choice.split(" or "))
            .collect();
        unknown.push(&each.prefix);
        unknown.retain(|name| !listed.contains(name));
        let kinds = each.strings(&["iam_type"]).into_iter();
        unknown.extend(
            kinds.filter(|kind| !listed.contains(format!("{}:{kind}", each.prefix).as_str())),
        );
        unknown
    });
}

#[test]
fn the_code_names_only_real_types_and_no_alias() {
    let all = described();
    let aliases: Vec<&str> = all
        .iter()
        .flat_map(|each| each.strings(&["aliases"]))
        .collect();
    let literal = regex::Regex::new(r#""(aws_[a-z0-9_]*[a-z0-9])""#).unwrap();
    let files = ["src", "checks"]
        .into_iter()
        .flat_map(|folder| walkdir::WalkDir::new(in_repository(folder)));
    for file in files.map(|entry| entry.unwrap().into_path()) {
        if file.extension().is_some_and(|extension| extension == "rs") {
            for (_, [name]) in literal
                .captures_iter(&std::fs::read_to_string(&file).unwrap())
                .map(|found| found.extract())
            {
                assert!(
                    SCHEMA.has_type(name) && !aliases.contains(&name),
                    "{}: {name}",
                    file.display()
                );
            }
        }
    }
}
