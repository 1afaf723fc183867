//! The ARNs that a requirement's action is done to.

use smol_str::format_smolstr;

use super::rules::{ActsOn, Rule};
use crate::aws::arn::{Extent, Gap, Meaning, Shape};
use crate::aws::iam::{ROLE, catalogue};
use crate::aws::services::{self, TypeFacts};
use crate::eval::Resource;
use crate::load::Mode;
use crate::value::{Unknown, Value};

#[derive(Clone, Debug)]
pub enum ActionResource {
    /// The action takes no resource, or which it takes is not known.
    Any,
    /// The action names this, in one of these spellings, and nothing else.
    Only(Vec<Shape>),
    /// The action names this along with other resources, so a policy cannot be narrowed to it.
    Among(Shape),
    /// The service-linked role of a service.
    LinkedRole(&'static str, Shape),
}

/// One target for each thing that the action must be allowed on.
pub fn of(rule: &Rule, resource: Resource) -> Vec<ActionResource> {
    let Some(action) = rule
        .actions
        .first()
        .and_then(|name| catalogue::action(name))
    else {
        return vec![ActionResource::Any];
    };
    match rule.acts_on {
        ActsOn::Own => vec![own(action, resource).unwrap_or(ActionResource::Any)],
        ActsOn::Elsewhere => vec![ActionResource::Any],
        ActsOn::LinkedRole(service) => {
            let arn = spell(
                "arn:${partition}:iam::${account}:role/aws-service-role/${name}/${any}",
                Some(("name", Shape::literal(service))),
                resource,
            );
            vec![ActionResource::LinkedRole(service, arn)]
        }
        ActsOn::Argument(path) => {
            let named = |value: Value| match action.prefix() {
                "kms" => Some(key_arn(&value, resource)),
                "iam" => Some(arn_of(services::facts(ROLE), &value, resource)),
                _ => Some(Shape::of_value(&value, resource.config()))
                    .filter(|arn| arn.arn().is_some()),
            };
            resource
                .follow(path)
                .into_iter()
                .map(named)
                .map(only)
                .collect()
        }
        ActsOn::Arn(template) => vec![only(resource.fill(template))],
    }
}

fn only(arn: Option<Shape>) -> ActionResource {
    arn.map_or(ActionResource::Any, |arn| ActionResource::Only(vec![arn]))
}

/// The role that a policy or an attachment is for.
pub fn role_of(resource: Resource) -> Option<Shape> {
    let (facts, arn) = parent(resource)?;
    (facts.type_name == ROLE).then_some(arn)
}

fn own(action: &catalogue::Action, resource: Resource) -> Option<ActionResource> {
    let takes = |kind: &str| action.resource_types().any(|each| each.name == kind);
    let (facts, arn) = match resource.facts() {
        own if own.iam_type.is_some() => (own, has_own_arn(resource).then(|| resource.arn())?),
        _ => parent(resource).filter(|(facts, _)| !facts.named_among_others)?,
    };
    let kind = facts
        .iam_type
        .filter(|_| facts.service().prefix == action.prefix())?;
    if facts.named_among_others {
        return takes(kind).then_some(ActionResource::Among(arn));
    }
    arn.arn()
        .filter(|fields| fields.service.as_str() == Some(action.prefix()))?;
    let below = |separator: &str, rest: Shape| {
        Shape::from_iter([arn.clone(), Shape::literal(separator), rest])
    };
    Some(ActionResource::Only(match kind {
        "bucket" if takes("object") => vec![below("/", object_key(resource))],
        _ if !takes(kind) => return None,
        // Requests name these both with and without a qualifier or a stream.
        _ if facts.qualified => vec![arn.clone(), below(":", anything(resource))],
        _ => vec![arn],
    }))
}

/// What is looked up may be AWS's own, with an ARN that names no account.
fn has_own_arn(resource: Resource) -> bool {
    let facts = resource.facts();
    let may_be_of_aws = |names| {
        !Shape::literal(names)
            .is_like(&resource.shape_of("name"))
            .is_no()
    };
    resource.mode() == Mode::Managed
        || !(facts.named_among_others || facts.owned_by_aws.is_some_and(may_be_of_aws))
}

/// The type and the ARN of what a resource is a part of.
fn parent(part: Resource) -> Option<(&'static TypeFacts, Shape)> {
    let argument = part.parent_argument()?;
    let facts = services::facts(argument.facts()?.to.first()?);
    Some((facts, arn_of(facts, &argument.value, part)))
}

/// `value` is the name, the URL or the ARN of a resource of that type, as `user` gives it.
fn arn_of(facts: &'static TypeFacts, value: &Value, user: Resource) -> Shape {
    let written = Shape::of_value(value, user.config());
    if written.arn().is_some() {
        return written;
    }
    if let Some(own) = user.config().resolve(value, &[facts.type_name]) {
        return own.arn();
    }
    let is_name = !written.skeleton().contains(':');
    let name = facts
        .name
        .filter(|_| is_name)
        .map(|argument| (argument, written.narrowed(Extent::Field)));
    spell(facts.attributes.get("arn").unwrap_or(&"${any}"), name, user)
}

/// An alias stands for a key whose id is not known.
fn key_arn(value: &Value, user: Resource) -> Shape {
    let written = Shape::of_value(value, user.config());
    if written
        .arn()
        .is_some_and(|arn| arn.resource.skeleton().starts_with("key/"))
    {
        return written;
    }
    spell(
        "arn:${partition}:kms:${region}:${any}:key/${any}",
        None,
        user,
    )
}

fn object_key(resource: Resource) -> Shape {
    let Some(key) = resource.get("key") else {
        return anything(resource);
    };
    let key = Shape::of_value(&key, resource.config()).narrowed(Extent::Anything);
    // The provider drops a leading slash.
    key.strip_prefix("/").unwrap_or(key)
}

/// An ARN in the user's own account and region, of which at most one placeholder's value is known.
fn spell(template: &str, known: Option<(&str, Shape)>, user: Resource) -> Shape {
    let placeholder = |placeholder: &str| {
        Some(match (placeholder.trim_end_matches(['/', '*']), &known) {
            ("partition", _) => user.partition_shape(),
            ("region", _) => user.region_shape(),
            ("account", _) => user.account_shape(),
            ("path", _) => Shape::from_iter([Shape::literal("/"), anything(user)]),
            (name, Some((argument, value))) if name == *argument => value.clone(),
            _ => anything(user),
        })
    };
    Shape::literal(template)
        .substitute(placeholder)
        .unwrap_or_default()
}

fn anything(user: Resource) -> Shape {
    let why = Unknown::because("the ARN is not wholly known", user.span());
    Shape::gap(Gap::new(
        Meaning::Name,
        Extent::Field,
        format_smolstr!("part of {user}"),
        "*",
        why,
    ))
}
