//! The condition keys that the configuration settles for a request.

use super::{ActionResource, Phase, Requirement};
use crate::aws::arn::{Extent, Gap, Meaning, Shape};
use crate::aws::condition::tags;
use crate::aws::iam::catalogue;
use crate::aws::iam::evaluate::{Context, Request};
use crate::aws::services::UnsetKey;
use crate::eval::Resource;
use crate::source::Span;
use crate::value::{Unknown, Value};

/// A deployer of whom only this is known: it is a role or a user, and so not the account's root.
pub fn some_deployer() -> Shape {
    let why = Unknown::because(
        "the deployer's aws:PrincipalArn is not known",
        Span::NOWHERE,
    );
    let part = |name: &str| {
        let (meaning, extent) = match name {
            "partition" => (Meaning::Partition, Extent::Segment),
            "name" => (Meaning::Name, Extent::Field),
            _ => (Meaning::Name, Extent::Segment),
        };
        let identity = format!("deployer's {name}");
        Some(Shape::gap(Gap::new(
            meaning,
            extent,
            identity,
            "*",
            why.clone(),
        )))
    };
    Shape::literal("arn:${partition}:iam::${account}:${kind}/${name}")
        .substitute(part)
        .unwrap_or_default()
}

/// The keys that hold whatever the resource.
pub fn describe_call(context: &mut Context, requirement: &Requirement) {
    context.set("aws:PrincipalIsAWSService", Shape::literal("false"));
    context.set("aws:SecureTransport", Shape::literal("true"));
    if let ActionResource::LinkedRole(service, _) = requirement.target {
        context.set("iam:AWSServiceName", Shape::literal(service));
    }
}

pub fn describe_arguments(request: &mut Request, resource: Resource) {
    // Other partitions spell some services' names differently.
    if request.action == "iam:PassRole"
        && resource.partition().is_none_or(|each| each.name == "aws")
        && let Some(service) = resource.facts().passes_roles_to
    {
        request
            .context
            .set("iam:PassedToService", Shape::literal(&service.to_string()));
    }
    for site in resource.facts().sites() {
        let Some(key) = site
            .facts
            .condition_key
            .as_ref()
            .filter(|key| key.action == request.action)
        else {
            continue;
        };
        match (resource.values_at(site.path).next(), key.if_unset) {
            (Some(value), _) => request.context.set(key.name, spelled(&value, resource)),
            (None, Some(UnsetKey::Absent)) => request.context.set_absent(key.name),
            (None, Some(UnsetKey::False)) => request.context.set(key.name, Shape::literal("false")),
            (None, None) => {}
        }
    }
}

/// Settles those of the policies' `keys` that are about the resource's own tags.
pub fn describe_tags(
    request: &mut Request,
    keys: &[String],
    requirement: &Requirement,
    resource: Resource,
) {
    // What is done to something else, such as a group's instances, does not carry these tags.
    if keys.is_empty() || !requirement.is_own() {
        return;
    }
    let Some(action) = catalogue::action(&request.action) else {
        return;
    };
    let tags = Tags::of(resource);
    let is_creating = requirement.phase == Phase::Create;
    for key in keys {
        let (family, name) = key.split_once('/').unwrap_or((key, ""));
        let is = |wanted: &str| family.eq_ignore_ascii_case(wanted);
        let is_sent = is_creating && action.supports_key(key);
        if is("aws:RequestTag") && is_sent {
            match tags.get(name) {
                Some(value) => request.context.set(key, value),
                None if tags.is_complete => request.context.set_absent(key),
                None => {}
            }
        } else if is("aws:TagKeys") && is_sent && tags.is_complete {
            let names = tags.known.iter().map(|(name, _)| Shape::literal(name));
            request.context.set_all(key, names.collect());
        } else if (is("aws:ResourceTag") || is(&format!("{}:ResourceTag", action.prefix())))
            && !is_creating
            && request.resource.identity() == resource.arn().identity()
            // A tag that is not written may be added by something else.
            && let Some(value) = tags.get(name)
        {
            request.context.set(key, value);
        }
    }
}

struct Tags {
    known: Vec<(String, Shape)>,
    is_complete: bool,
}

impl Tags {
    fn of(resource: Resource) -> Tags {
        if resource.is("aws_autoscaling_group") {
            return Tags::of_blocks(resource);
        }
        let all = tags(resource);
        let known = all.object().into_iter().flat_map(|all| all.known());
        Tags {
            known: known
                .map(|entry| (entry.name().to_owned(), spelled(&entry.value, resource)))
                .collect(),
            is_complete: all.object().is_some_and(|all| all.doubt().is_none()),
        }
    }

    fn of_blocks(resource: Resource) -> Tags {
        let tag = |block: &Value| {
            let name = block.get("key")?.as_str()?.to_owned();
            Some((name, spelled(&block.get("value")?, resource)))
        };
        let mut tags = Tags {
            known: Vec::new(),
            is_complete: resource.get("tags").is_none(),
        };
        for (block, present) in resource.each("tag").with_presence() {
            match tag(block).filter(|_| present.is_yes()) {
                Some(tag) => tags.known.push(tag),
                None => tags.is_complete = false,
            }
        }
        tags
    }

    fn get(&self, name: &str) -> Option<Shape> {
        self.known
            .iter()
            .find(|(key, _)| key.eq_ignore_ascii_case(name))
            .map(|(_, value)| value.clone())
    }
}

fn spelled(value: &Value, resource: Resource) -> Shape {
    value.to_known_string().map_or_else(
        || Shape::of_value(value, resource.config()),
        |text| Shape::literal(&text),
    )
}
