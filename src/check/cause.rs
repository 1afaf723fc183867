//! What a finding blames, so that the scan can tell that two checks have met one mistake.

use crate::aws::iam::policy::Statement;
use crate::eval::Resource;
use crate::source::Span;
use crate::value::ResourceId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cause {
    pub element: Element,
    /// The one part of the element that is at fault, where the check can tell.
    pub part: Option<Span>,
    /// The finding only suffers from the element, and gives way to any that is about it.
    pub is_effect: bool,
}

/// Something in a resource, such as a statement, a list of values, a rule or a route.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Element {
    pub span: Span,
    /// Tells apart the elements that one `dynamic` block or `for` makes.
    index: usize,
    /// Its resource, where findings on other resources may blame it too.
    pub owner: Option<ResourceId>,
}

impl Cause {
    pub fn at(span: Span) -> Cause {
        Cause::nth_at(span, 0)
    }

    pub fn nth_at(span: Span, index: usize) -> Cause {
        Cause {
            element: Element {
                span,
                index,
                owner: None,
            },
            part: None,
            is_effect: false,
        }
    }

    /// An element that findings on any resource may blame, such as a rule that blocks their connections.
    pub fn within(owner: Resource, span: Span) -> Cause {
        let mut cause = Cause::at(span);
        cause.element.owner = Some(owner.id());
        cause
    }

    /// A whole resource, likewise.
    pub fn of(resource: Resource) -> Cause {
        Cause::within(resource, resource.span())
    }

    /// The `Resource` or `NotResource` of the statement at `index` in a policy of `owner`.
    pub fn resources_of(owner: ResourceId, statement: &Statement, index: usize) -> Option<Cause> {
        let mut cause = Cause::nth_at(statement.resources.as_ref()?.name.span(), index);
        cause.element.owner = Some(owner);
        Some(cause)
    }

    pub fn effect(self) -> Cause {
        Cause {
            is_effect: true,
            ..self
        }
    }

    pub fn part(self, part: Span) -> Cause {
        Cause {
            part: Some(part),
            ..self
        }
    }
}
