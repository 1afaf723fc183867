//! When two arguments name one thing.

use std::cell::RefCell;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::aws::graph::identity_of;
use crate::eval::{Argument, Resource};
use crate::load::Mode;
use crate::value::ResourceId;

/// Equal for arguments that name one thing, be that by its name, its id or its ARN.
pub fn identity(argument: &Argument) -> Option<String> {
    let config = argument.owner.config();
    let types = argument.facts().map_or(&[][..], |facts| &facts.to);
    let made_here = config.resolve(&argument.value, types);
    let qualified = made_here.is_some_and(|target| target.facts().qualified);
    let is_whole = |source: Resource, attribute: &str| {
        (matches!(attribute, "id" | "arn" | "url" | "zone_id")
            || source.facts().name == Some(attribute))
            && source.facts().stands_for.is_none()
    };
    match argument.source() {
        Some((source, attribute)) if source.mode() == Mode::Data && !source.is_representative() => {
            if !source.is_aws() || argument.value.reference().is_none() {
                return Some(argument.shape().identity());
            }
            Some(format!("{} {attribute}", Lookups::first_like(source).0))
        }
        Some((source, attribute)) if made_here == Some(source) && is_whole(source, attribute) => {
            Some(format!("#{}", source.id().0))
        }
        None if !qualified && let Some(target) = made_here => Some(format!("#{}", target.id().0)),
        _ => (argument.value.has_text()).then(|| argument.shape().identity()),
    }
}

/// The first data source that asks each question. Modules often repeat each other's look-ups.
#[derive(Default)]
struct Lookups(RefCell<FxHashMap<String, ResourceId>>);

impl Lookups {
    fn first_like(lookup: Resource) -> ResourceId {
        let spell = |name| (name, lookup.get(name).as_ref().map(identity_of));
        let question = lookup.argument_names().sorted().map(spell).collect_vec();
        let key = format!(
            "{} {} {question:?}",
            lookup.type_name(),
            lookup.region_key()
        );
        let all: Rc<Lookups> = lookup.config().model(|_| Lookups::default());
        *all.0.borrow_mut().entry(key).or_insert(lookup.id())
    }
}
