//! A rule, a route or an ACL entry as it is written, in whichever of its forms.

use super::Link;
use crate::eval::Resource;
use crate::source::Span;
use crate::value::{ObjectBuilder, ObjectKind, ResourceId, Truth, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// A nested block of its group, table or ACL.
    Inline,
    /// A resource of its own.
    Standalone,
    /// Added by AWS to a VPC's default. It has no arguments.
    Implied,
}

#[derive(Clone, Debug)]
pub struct Written {
    /// The resource in whose block it stands.
    pub resource: ResourceId,
    pub form: Form,
    /// Whether it exists, given that its owner does.
    pub present: Truth,
    /// An object, by the names that this form uses. Ask it for `get`, `each` and `span_of`.
    pub arguments: Value,
}

impl Written {
    /// `owner` differs from `resource` where that adopts a VPC's default.
    pub(super) fn inline(resource: Resource, name: &str, owner: &Link) -> Vec<Written> {
        let blocks = resource.each(name);
        let written = |(block, present): (&Value, Truth)| Written {
            resource: resource.id(),
            form: Form::Inline,
            present: present.and(resource.exists_given(owner)),
            arguments: block.clone(),
        };
        blocks.with_presence().map(written).collect()
    }

    pub(super) fn standalone(resource: Resource, owner: &Link) -> Written {
        let mut arguments = ObjectBuilder::default();
        for name in resource.argument_names().filter(|name| *name != "tags") {
            if let Some(value) = resource.get(name) {
                arguments.insert(Value::string(name, resource.span_of(name)), value);
            }
        }
        let arguments = arguments.finish(ObjectKind::Object, resource.span());
        Written {
            resource: resource.id(),
            form: Form::Standalone,
            present: resource.exists_given(owner),
            arguments,
        }
    }

    /// Adopting a default removes what AWS gave it.
    pub(super) fn implied(vpc: Resource, adopter: Option<ResourceId>) -> Written {
        let is_adopted = adopter.map_or(Truth::No, |id| vpc.config().resource(id).exists_with(vpc));
        let arguments = ObjectBuilder::default().finish(ObjectKind::Object, vpc.span());
        Written {
            resource: vpc.id(),
            form: Form::Implied,
            present: !is_adopted,
            arguments,
        }
    }

    /// The block's header.
    pub fn span(&self) -> Span {
        self.arguments.span()
    }

    /// An argument. The provider takes an empty string for one that is not set.
    pub fn get(&self, name: &str) -> Option<Value> {
        self.arguments
            .get(name)
            .filter(|value| value.as_str() != Some(""))
    }

    /// The first of several spellings that is set.
    pub fn first(&self, names: &[&'static str]) -> Option<(&'static str, Value)> {
        names.iter().find_map(|name| Some((*name, self.get(name)?)))
    }
}
