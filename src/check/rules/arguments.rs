//! What a rule sees of a resource: its effective arguments, and `tags_all`.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::fingerprint::Fingerprint;
use crate::eval::Resource;
use crate::provider::ResourceType;
use crate::value::{ObjectBuilder, ObjectKind, ResourceId, Step, StepKind, Truth, Value};

const ALL_TAGS: &str = "tags_all";

/// Many rules read the same argument.
#[derive(Default)]
struct Seen(RefCell<FxHashMap<ResourceId, Instance>>);

struct Instance {
    of_type: Fingerprint,
    arguments: Vec<(SmolStr, Rc<Argument>)>,
}

#[derive(Default)]
struct Argument {
    value: OnceCell<Option<Value>>,
    fingerprint: OnceCell<Option<Fingerprint>>,
}

impl Argument {
    fn value(&self, resource: Resource, name: &str) -> Option<&Value> {
        self.value
            .get_or_init(|| effective(resource, name))
            .as_ref()
    }
}

/// `None` if the resource's type has no such argument or attribute.
pub fn read(resource: Resource, name: &str) -> Option<Value> {
    argument(resource, name).value(resource, name).cloned()
}

/// Of what [`read`] gives.
pub fn fingerprint(resource: Resource, name: &str) -> Option<Fingerprint> {
    let argument = argument(resource, name);
    *argument.fingerprint.get_or_init(|| {
        let of_type = ResourceType::find(resource.mode(), resource.type_name());
        if let Some(of_type) = of_type.filter(|_| name != ALL_TAGS) {
            // The type and what is written decide the effective value, which then need not be built.
            match resource.get(name) {
                Some(written) => return Fingerprint::of_written(&written),
                None if of_type.is_constant_if_unset(name) => return Some(Fingerprint::NOTHING),
                _ => {}
            }
        }
        (argument.value(resource, name)).map_or(Some(Fingerprint::NOTHING), Fingerprint::of_value)
    })
}

pub fn type_fingerprint(resource: Resource) -> Fingerprint {
    with_instance(resource, |instance| instance.of_type)
}

fn with_instance<T>(resource: Resource, take: impl FnOnce(&mut Instance) -> T) -> T {
    let seen = resource.config().model(|_| Seen::default());
    let mut instances = seen.0.borrow_mut();
    take(instances.entry(resource.id()).or_insert_with(|| Instance {
        of_type: Fingerprint::of((resource.mode(), resource.type_name())),
        arguments: Vec::new(),
    }))
}

fn argument(resource: Resource, name: &str) -> Rc<Argument> {
    with_instance(resource, |Instance { arguments, .. }| {
        let known = arguments.iter().find(|(own, _)| own == name);
        known.map(|(_, it)| it.clone()).unwrap_or_else(|| {
            let new = Rc::<Argument>::default();
            arguments.push((name.into(), new.clone()));
            new
        })
    })
}

fn effective(resource: Resource, name: &str) -> Option<Value> {
    match ResourceType::find(resource.mode(), resource.type_name()) {
        None => Some(resource.attribute(name)),
        Some(of) if name == ALL_TAGS && of.body().member(name).is_some() => {
            Some(all_tags(resource, of.effective(resource, "tags")))
        }
        Some(of) => of.effective(resource, name),
    }
}

/// The resource's own tags over its provider's.
fn all_tags(resource: Resource, own: Option<Value>) -> Value {
    let (own, defaults) = (own.filter(|own| !own.is_null()), resource.inherited_tags());
    let has_defaults =
        !defaults.is_known() || defaults.object().is_some_and(|it| it.known().len() > 0);
    if let Some(own) = own.as_ref().filter(|_| !has_defaults) {
        return own.clone();
    }
    let mut tags = ObjectBuilder::default();
    for map in [&defaults].into_iter().chain(&own) {
        tags.extend_if(&Truth::Yes, map);
    }
    let place = resource.value_span("tags");
    let kind = if has_defaults {
        StepKind::Set
    } else {
        StepKind::Unset
    };
    let step = Step::new(kind(resource.id()), "tags", place);
    tags.finish(ObjectKind::Object, place).through(step)
}

/// The argument that a value was read from.
pub struct Holder<'v> {
    pub resource: ResourceId,
    pub is_set: bool,
    /// Its name is the argument's path. For one that is not set, its span is the block's header.
    pub step: &'v Step,
    /// How many steps the value took to get there.
    pub distance: usize,
}

/// The innermost one, for a value in a nested block.
pub fn holder(value: &Value) -> Option<Holder<'_>> {
    value.origin().find_step(|distance, step| match step.kind {
        StepKind::Set(resource) | StepKind::Unset(resource) => Some(Holder {
            resource,
            is_set: step.kind == StepKind::Set(resource),
            step,
            distance,
        }),
        _ => None,
    })
}

/// Whether the value only stands in for an argument that is not written.
pub fn is_absent(value: &Value) -> bool {
    holder(value).is_some_and(|holder| !holder.is_set)
}
