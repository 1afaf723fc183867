//! A rule, a route or an ACL entry as it is written, in whichever of its forms.

use super::Link;
use crate::eval::Resource;
use crate::source::Span;
use crate::value::{ObjectBuilder, ObjectKind, ResourceId, Truth, Unknown, Value};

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
pub struct Definition {
    /// The resource in whose block it stands.
    pub resource: ResourceId,
    pub form: Form,
    /// Whether it exists, given that its owner does.
    pub present: Truth,
    /// An object, by the names that this form uses. Ask it for `get`, `each` and `span_of`.
    pub arguments: Value,
}

impl Definition {
    /// `owner` differs from `resource` where that adopts a VPC's default.
    pub(super) fn inline(resource: Resource, name: &str, owner: &Link) -> Vec<Definition> {
        let blocks = resource.each(name);
        let definition = |(block, present): (&Value, Truth)| Definition {
            resource: resource.id(),
            form: Form::Inline,
            present: present.and(resource.exists_given(owner)),
            arguments: block.clone(),
        };
        blocks.with_presence().map(definition).collect()
    }

    pub(super) fn standalone(resource: Resource, owner: &Link) -> Definition {
        let mut arguments = ObjectBuilder::default();
        for name in resource.argument_names().filter(|name| *name != "tags") {
            if let Some(value) = resource.get(name) {
                arguments.insert(Value::string(name, resource.span_of(name)), value);
            }
        }
        let arguments = arguments.finish(ObjectKind::Object, resource.span());
        Definition {
            resource: resource.id(),
            form: Form::Standalone,
            present: resource.exists_given(owner),
            arguments,
        }
    }

    /// Adopting a default removes what AWS gave it.
    pub(super) fn implied(vpc: Resource, adopter: Option<ResourceId>) -> Definition {
        let is_adopted = adopter.map_or(Truth::No, |id| vpc.config().resource(id).exists_with(vpc));
        let arguments = ObjectBuilder::default().finish(ObjectKind::Object, vpc.span());
        Definition {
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

    /// Where an argument's name is written; failing that, the header.
    pub fn span_of(&self, name: &str) -> Span {
        self.arguments.span_of(name)
    }

    /// The first of several spellings that is set.
    pub fn first(&self, names: &[&'static str]) -> Option<(&'static str, Value)> {
        names.iter().find_map(|name| Some((*name, self.get(name)?)))
    }
}

impl Resource<'_> {
    /// Whether the argument at `path` is this string.
    pub(super) fn says(self, path: &'static str, text: &str) -> Truth {
        self.any_at(path, |value| {
            value.equals(&Value::string(text, value.span()))
        })
    }

    /// Whether an argument may be set: not null, not empty, and no `dynamic` block that yields nothing.
    pub fn may_set(self, name: &str) -> bool {
        self.each(name).all().any(Value::is_set)
    }

    /// Why a group, a table or an ACL may have more rules or routes than the scan can see. `block` is the
    /// name of the nested blocks that hold them.
    pub fn hidden_additions(self, block: &str) -> Option<Unknown> {
        let ignored =
            || Unknown::because(format!("changes to its `{block}` are ignored"), self.span());
        self.shared_outside()
            .or_else(|| self.ignores_changes(block).then(ignored))
    }
}
