//! What a data source searches by, and what a resource can be found by, apart from any configuration.

use std::collections::BTreeMap;

use itertools::Itertools;
use smol_str::SmolStr;

use super::account::Account;
use crate::eval::{Configuration, Resource};
use crate::load::Mode;
use crate::value::{Text, Truth, Value};

/// A search by a name, by tags or by both, all of which are known.
pub struct Search {
    place: Place,
    name: Option<SmolStr>,
    tags: Vec<(SmolStr, SmolStr)>,
}

/// A managed resource. Its name and tags have a [`Text::GAP`] for each part that is not known.
#[derive(Hash)]
pub struct Findable {
    pub address: SmolStr,
    place: Place,
    name: Option<SmolStr>,
    tags: BTreeMap<SmolStr, SmolStr>,
    /// It is one resource, and sure to exist.
    is_certain: bool,
}

#[derive(Hash)]
struct Place {
    type_name: SmolStr,
    account: Account,
    /// `None` if it is not known, or the type is global.
    region: Option<SmolStr>,
    /// By the type's `lookup_sort`. `None` if that is not known.
    is_of_second_sort: Option<bool>,
}

impl Place {
    fn of(resource: Resource) -> Option<Place> {
        let account = Some(resource).filter(|it| it.is_aws())?.account()?;
        let arn = resource.facts().attributes.get("arn");
        let is_regional = arn.is_none_or(|arn| arn.contains("${region}"));
        let region = resource.region().filter(|_| is_regional);
        Some(Place {
            type_name: resource.type_name().into(),
            account,
            region: region.and_then(|region| region.to_known_string()),
            is_of_second_sort: is_of_second_sort(resource),
        })
    }

    fn may_be(&self, other: &Place) -> bool {
        let regions = self.region.as_ref().zip(other.region.as_ref());
        let sorts = self.is_of_second_sort.zip(other.is_of_second_sort);
        self.type_name == other.type_name
            && sorts.is_none_or(|(own, others)| own == others)
            && self.account == other.account
            && regions.is_none_or(|(own, others)| own == others)
    }
}

fn is_of_second_sort(resource: Resource) -> Option<bool> {
    let sort = resource.facts().lookup_sort.as_ref()?;
    let condition = match resource.mode() {
        Mode::Data => &sort.data,
        _ => &sort.resource,
    };
    match condition.holds(resource) {
        Truth::Yes => Some(true),
        Truth::No => Some(false),
        Truth::Depends(_) => None,
    }
}

/// The argument with the name by which it is found, or for a data source by which it searches.
fn name_of(resource: Resource) -> Option<Value> {
    let facts = resource.facts();
    let of_lookup = facts.lookup_name.filter(|_| resource.mode() == Mode::Data);
    resource.get(of_lookup.or(facts.name).unwrap_or("name"))
}

impl Search {
    pub fn of(lookup: Resource) -> Option<Search> {
        let mut search = Search {
            place: Place::of(lookup)?,
            name: name_of(lookup).map_or(Some(None), |name| name.to_known_string().map(Some))?,
            tags: Vec::new(),
        };
        if let Some(tags) = lookup.get("tags") {
            for entry in tags.object().filter(|_| tags.is_known())?.known() {
                search
                    .tags
                    .push((entry.name().into(), entry.value.to_known_string()?));
            }
        }
        for filter in lookup.each("filter").all() {
            search.add_filter(filter)?;
        }
        (search.name.is_some() || !search.tags.is_empty()).then_some(search)
    }

    /// `None` if it is not known what the filter asks of a name or a tag.
    fn add_filter(&mut self, filter: &Value) -> Option<()> {
        let field = filter.get("name")?.to_known_string()?;
        let value = || {
            let value = filter
                .each("values")
                .all()
                .exactly_one()
                .ok()?
                .to_known_string()?;
            (!value.contains(['*', '?'])).then_some(value)
        };
        match field.strip_prefix("tag:") {
            Some(key) => self.tags.push((key.into(), value()?)),
            None if field == "group-name" => self.name = Some(value()?),
            None => {}
        }
        Some(())
    }

    pub fn finds(&self, resource: &Findable) -> bool {
        resource.is_certain && self.accepts(resource, |wanted, own| wanted == own)
    }

    /// Also true where a name fits as far as it is known.
    pub fn may_find(&self, resource: &Findable) -> bool {
        self.accepts(resource, |wanted, own| {
            let ends = own.split_once(Text::GAP).zip(own.rsplit_once(Text::GAP));
            ends.map_or(wanted == own, |((start, _), (_, end))| {
                own.chars().any(char::is_alphanumeric)
                    && wanted.starts_with(start)
                    && wanted.ends_with(end)
            })
        })
    }

    fn accepts(&self, resource: &Findable, fits: impl Fn(&str, &str) -> bool) -> bool {
        let has = |wanted: &str, own: Option<&SmolStr>| own.is_some_and(|own| fits(wanted, own));
        self.place.may_be(&resource.place)
            && (self.name.iter()).all(|name| has(name, resource.name.as_ref()))
            && (self.tags.iter()).all(|(key, value)| has(value, resource.tags.get(key)))
    }
}

impl Findable {
    pub fn type_name(&self) -> &str {
        &self.place.type_name
    }

    pub fn all<'c>(config: &'c Configuration<'c>) -> Vec<Findable> {
        let managed = config.instances().filter(|it| it.mode() == Mode::Managed);
        managed.filter_map(Findable::of).collect()
    }

    fn of(resource: Resource) -> Option<Findable> {
        let place = Place::of(resource)?;
        let skeleton = |value: Value| Some(value.stored_text()?.skeleton());
        let sets = [Some(resource.default_tags()), resource.get("tags")];
        let entries = sets
            .iter()
            .flatten()
            .filter_map(Value::object)
            .flat_map(|set| set.known());
        let tags = entries.filter_map(|it| Some((it.name().into(), skeleton(it.value)?)));
        Some(Findable {
            address: resource.address().into(),
            place,
            name: name_of(resource).and_then(skeleton),
            tags: tags.collect(),
            is_certain: resource.exists().is_yes() && !resource.is_representative(),
        })
    }
}
