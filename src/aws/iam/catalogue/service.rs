//! One service's actions, resource types and condition keys.

use std::sync::OnceLock;

use itertools::Itertools;

use super::keys::ConditionKey;
use super::table::{self, columns, items, without_service};
use crate::aws::arn::ARN_COLONS;
use crate::aws::iam::facts::{self, IamFacts};
use crate::aws::iam::wildcard;

/// The owner of an action prefix.
#[derive(Debug)]
pub struct Service {
    /// In lower case, such as `s3`.
    pub prefix: &'static str,
    /// Such as `Amazon S3`; empty if AWS's reference does not describe the service.
    pub name: &'static str,
    actions: OnceLock<Vec<Action>>,
    resource_types: OnceLock<Vec<ResourceType>>,
    keys: OnceLock<Vec<ConditionKey>>,
    formats: OnceLock<Vec<Format>>,
}

/// The fields that differ between the ARNs of one service.
#[derive(Debug)]
pub struct Format {
    pub has_region: bool,
    /// What the resource starts with, such as `table/`.
    pub kind: &'static str,
}

impl Service {
    pub(super) fn parse(line: &'static str) -> Self {
        let [prefix, name] = columns(line);
        Self {
            prefix,
            name,
            actions: OnceLock::new(),
            resource_types: OnceLock::new(),
            keys: OnceLock::new(),
            formats: OnceLock::new(),
        }
    }

    fn read<T>(&self, table: table::Table, parse: fn(&'static str) -> T) -> Vec<T> {
        table
            .starting_with(format!("{}:", self.prefix))
            .map(parse)
            .collect()
    }

    pub fn actions(&self) -> &[Action] {
        self.actions
            .get_or_init(|| self.read(table::ACTIONS, Action::parse))
    }

    /// The action with this name, given without the prefix.
    pub fn action(&self, name: &str) -> Option<&Action> {
        let actions = self.actions();
        let found = actions.binary_search_by(|action| table::compare(action.name(), name));
        actions.get(found.ok()?)
    }

    /// The actions whose names, without the prefix, start so in any case.
    pub fn actions_starting_with(&self, start: &str) -> &[Action] {
        let actions = self.actions();
        let first = actions.partition_point(|it| table::compare(it.name(), start).is_lt());
        let starts_so = |it: &Action| {
            (it.name().get(..start.len())).is_some_and(|own| own.eq_ignore_ascii_case(start))
        };
        let rest = &actions[first..];
        &rest[..rest.partition_point(starts_so)]
    }

    /// Of the ARNs that name this service. Its actions may take those of others too.
    pub fn own_formats(&self) -> &[Format] {
        let parse = |format: &'static str| {
            let (_, _, service, region, _, resource) =
                format.splitn(ARN_COLONS + 1, ':').collect_tuple()?;
            (service == self.prefix).then(|| Format {
                has_region: !region.is_empty(),
                kind: resource.split('$').next().unwrap_or_default(),
            })
        };
        self.formats.get_or_init(|| {
            let all = self.resource_types().iter().flat_map(|it| it.arn_formats());
            all.filter_map(parse).collect()
        })
    }

    pub fn resource_types(&self) -> &[ResourceType] {
        self.resource_types
            .get_or_init(|| self.read(table::RESOURCE_TYPES, ResourceType::parse))
    }

    /// The keys that the reference lists for this service. Some have another prefix.
    pub fn condition_keys(&self) -> &[ConditionKey] {
        let parse = |line| ConditionKey::parse(without_service(line));
        self.keys
            .get_or_init(|| self.read(table::CONDITION_KEYS, parse))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessLevel {
    List,
    Read,
    Write,
    Tagging,
    Permissions,
}

/// How well an action is attested.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listing {
    /// AWS's reference describes it. Only then are its resource types and keys known.
    Described(AccessLevel),
    /// Another list names it: it is new, retired or undocumented.
    NameOnly,
    /// It only occurs in one of AWS's managed policies, which hold mistakes too.
    UsedByAws,
}

#[derive(Debug)]
pub struct Action {
    /// Such as `s3:GetObject`.
    pub full_name: &'static str,
    /// In `full_name`.
    colon: usize,
    pub listing: Listing,
    resource_types: &'static str,
    found_types: OnceLock<Vec<&'static ResourceType>>,
    keys: &'static str,
}

impl Action {
    fn parse(line: &'static str) -> Self {
        let [full_name, listing, resource_types, keys] = columns(line);
        let listing = match listing {
            "list" => Listing::Described(AccessLevel::List),
            "read" => Listing::Described(AccessLevel::Read),
            "write" => Listing::Described(AccessLevel::Write),
            "tagging" => Listing::Described(AccessLevel::Tagging),
            "permissions" => Listing::Described(AccessLevel::Permissions),
            "used" => Listing::UsedByAws,
            _ => Listing::NameOnly,
        };
        Self {
            full_name,
            colon: full_name.find(':').unwrap_or_default(),
            listing,
            resource_types,
            found_types: OnceLock::new(),
            keys,
        }
    }

    /// The name without the prefix.
    pub fn name(&self) -> &'static str {
        self.full_name.get(self.colon + 1..).unwrap_or_default()
    }

    pub fn prefix(&self) -> &'static str {
        self.full_name.get(..self.colon).unwrap_or_default()
    }

    /// Those of its service.
    pub fn facts(&self) -> &'static IamFacts {
        facts::of(self.prefix())
    }

    pub fn is_core(&self) -> bool {
        wildcard::any_matches(&self.facts().core_actions, self.name())
    }

    pub fn is_described(&self) -> bool {
        matches!(self.listing, Listing::Described(_))
    }

    /// Whether the action is known to take no resource, so that only `"Resource": "*"` matches it.
    pub fn needs_any_resource(&self) -> bool {
        self.is_described() && self.resource_types.is_empty()
    }

    /// The types of resource that a request may name.
    pub fn resource_types(&self) -> impl Iterator<Item = &'static ResourceType> {
        let find = |name: &str| {
            let mut all = super::service(self.prefix())?.resource_types().iter();
            all.find(|each| each.name.eq_ignore_ascii_case(name))
        };
        let find_all = || items(self.resource_types).filter_map(find).collect();
        self.found_types.get_or_init(find_all).iter().copied()
    }

    /// The ARN formats of all its resource types.
    pub fn arn_formats(&self) -> impl Iterator<Item = &'static str> {
        self.resource_types().flat_map(ResourceType::arn_formats)
    }

    /// The keys listed for the action or for its resource types. Most global keys are not listed.
    pub fn condition_keys(&self) -> impl Iterator<Item = &'static str> {
        let of_resources = self.resource_types().flat_map(|each| items(each.keys));
        items(self.keys).chain(of_resources)
    }

    /// Whether `key` is among [`Self::condition_keys`].
    pub fn supports_key(&self, key: &str) -> bool {
        self.condition_keys()
            .any(|known| wildcard::matches(known, key))
    }
}

#[derive(Debug)]
pub struct ResourceType {
    /// Such as `object`.
    pub name: &'static str,
    formats: &'static str,
    keys: &'static str,
}

impl ResourceType {
    fn parse(line: &'static str) -> Self {
        let [name, formats, keys] = columns(line);
        Self {
            name: without_service(name),
            formats,
            keys,
        }
    }

    /// Such as `arn:${Partition}:s3:::${BucketName}/${ObjectName}`.
    pub fn arn_formats(&self) -> impl Iterator<Item = &'static str> {
        items(self.formats)
    }
}
