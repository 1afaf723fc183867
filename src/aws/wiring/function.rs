//! Lambda functions as things to invoke, and the permissions that let others do so.

use super::Service;
use crate::aws::arn::Shape;
use crate::aws::iam::wildcard;
use crate::eval::{Configuration, Resource};
use crate::value::Value;

const INVOKE: &str = "lambda:InvokeFunction";
const FUNCTION: &str = "aws_lambda_function";

/// A function's policy has room for fewer. Past this many candidates, it may have any permission.
const MAX_PERMISSIONS: usize = 128;

/// A function of the configuration, or one of its aliases or versions. Each has a policy of its own.
#[derive(Clone)]
pub struct Invocable<'c> {
    pub function: Resource<'c>,
    /// Empty for the function itself.
    pub qualifier: Shape,
}

impl<'c> Invocable<'c> {
    /// `value` is a name, an ARN, or API Gateway's URI for the function.
    pub fn named_by(value: &Value, config: &'c Configuration<'c>) -> Option<Invocable<'c>> {
        let spelled = split_qualifier(&Shape::of_value(value, config));
        let function = config
            .resolve(value, &[FUNCTION])
            .or_else(|| config.with_arn(&spelled.as_ref()?.0, FUNCTION))?;
        let qualifier = match (config.referent(value), value.reference()) {
            (Some(alias), _) if alias.is("aws_lambda_alias") => alias.shape_of("name"),
            (_, Some(to)) if to.attribute().starts_with("qualified_") => {
                function.shape_of("version")
            }
            _ => spelled.map(|(_, qualifier)| qualifier).unwrap_or_default(),
        };
        Some(Invocable {
            function,
            qualifier,
        })
    }
}

/// The function's own ARN within an ARN or a URI, and its qualifier.
fn split_qualifier(shape: &Shape) -> Option<(Shape, Shape)> {
    let text = shape.skeleton().trim_end_matches("/invocations");
    let (start, name) = (
        text.rfind("arn:")?,
        text.rfind(":function:")? + ":function:".len(),
    );
    let end = text
        .get(name..)?
        .find(':')
        .map_or(text.len(), |colon| name + colon);
    let qualifier = shape.slice(text.len().min(end + 1)..text.len());
    // A stage variable is filled in by API Gateway.
    let qualifier = if qualifier.skeleton().contains('$') {
        Shape::anything()
    } else {
        qualifier
    };
    Some((shape.slice(start..end), qualifier))
}

/// An `aws_lambda_permission`.
#[derive(Clone, Copy)]
pub struct Permission<'c>(pub Resource<'c>);

/// Why a permission for the right function admits nothing from a trigger, from the nearest miss on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mismatch {
    Source,
    Qualifier,
    Action,
    Principal,
}

impl Mismatch {
    /// The permission's argument that is at fault.
    pub fn argument(self) -> &'static str {
        match self {
            Mismatch::Source => "source_arn",
            Mismatch::Qualifier => "qualifier",
            Mismatch::Action => "action",
            Mismatch::Principal => "principal",
        }
    }
}

impl<'c> Permission<'c> {
    /// Those that may be for `function`. `None` if that is too much to tell.
    pub fn of(function: Resource<'c>) -> Option<Vec<Permission<'c>>> {
        let referrers = function
            .referrers(|site| site.owner.type_name == "aws_lambda_permission")
            .ok()?;
        let permissions = referrers
            .iter()
            .map(|referrer| Permission(referrer.resource));
        (referrers.len() <= MAX_PERMISSIONS).then(|| permissions.collect())
    }

    /// Whether it may be for a role or an account.
    pub fn may_admit_a_role(self) -> bool {
        !self
            .0
            .shape_of("principal")
            .skeleton()
            .contains(".amazonaws.")
    }

    /// What keeps it from admitting `service`, calling for the resource `source`.
    pub fn mismatch(
        self,
        target: &Invocable,
        service: Service,
        source: &Shape,
    ) -> Option<Mismatch> {
        let known = |name| self.0.get(name)?.to_known_string();
        if self.is_for_another(service) {
            Some(Mismatch::Principal)
        } else if known("action").is_some_and(|action| !wildcard::matches(&action, INVOKE)) {
            Some(Mismatch::Action)
        } else if self
            .qualifier()
            .is_some_and(|own| own.equals(&target.qualifier).is_no())
        {
            Some(Mismatch::Qualifier)
        } else {
            self.0
                .first_at("source_arn")?
                .shape()
                .matches(source)
                .is_no()
                .then_some(Mismatch::Source)
        }
    }

    fn is_for_another(self, service: Service) -> bool {
        let principal = self.0.shape_of("principal");
        let is_named = service.is_named(&principal.render(|_| "us-east-1".to_owned()));
        let may_be = |name: &str| !principal.equals(&Shape::literal(name)).is_no();
        !(is_named || may_be("*") || may_be(&service.to_string()))
    }

    fn qualifier(self) -> Option<Shape> {
        match self.0.first_at("qualifier") {
            Some(qualifier) => {
                Some(qualifier.shape()).filter(|shape| !shape.skeleton().contains('$'))
            }
            None => {
                Some(Invocable::named_by(&self.0.get("function_name")?, self.0.config())?.qualifier)
            }
        }
    }
}
