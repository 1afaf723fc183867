//! The parts of the request by which a requirement is put to IAM.

use super::{ActionResource, Deployed, Requirement};
use crate::aws::arn::Shape;
use crate::aws::iam::catalogue;
use crate::aws::iam::global::GlobalService;
use crate::eval::Resource;
use crate::source::Span;
use crate::value::Unknown;

/// An action that takes more kinds of ARN than this is taken to be done to anything at all.
const MAX_FORMATS: usize = 8;

/// The ARNs that a request may name. Where the target is not known, those are all of the action's kinds.
pub fn arns(action: &str, target: &ActionResource) -> Vec<Shape> {
    match target {
        ActionResource::Only(spellings) => spellings.clone(),
        ActionResource::Among(arn) | ActionResource::LinkedRole(_, arn) => vec![arn.clone()],
        ActionResource::Any => {
            let formats: Vec<_> = catalogue::action(action)
                .into_iter()
                .flat_map(|action| action.arn_formats())
                .collect();
            if (1..=MAX_FORMATS).contains(&formats.len()) {
                return formats.into_iter().map(Shape::from_format).collect();
            }
            if catalogue::action(action).is_some_and(|action| action.needs_any_resource()) {
                return vec![Shape::literal("*")];
            }
            vec![Shape::unknown(Unknown::because(
                "the ARN that the request names is not known",
                Span::NOWHERE,
            ))]
        }
    }
}

/// A global service is served from its home. A role is passed in the region of what it is passed to.
pub fn region(requirement: &Requirement, deployed: &Deployed, resource: Option<Resource>) -> Shape {
    let action = requirement.actions.first().copied().unwrap_or_default();
    let is_part_of_call = matches!(action, "iam:PassRole" | "iam:CreateServiceLinkedRole")
        && resource.is_some_and(|resource| !resource.type_name().starts_with("aws_iam_"));
    match GlobalService::of_action(action)
        .map(|service| service.home)
        .filter(|_| !is_part_of_call)
    {
        None => deployed.region.clone(),
        Some(home)
            if resource
                .and_then(Resource::partition)
                .is_none_or(|partition| partition.name == "aws") =>
        {
            Shape::literal(home)
        }
        Some(_) => Shape::unknown(Unknown::because(
            "the service's home in this partition is not known",
            deployed.span,
        )),
    }
}
