//! What a finding blames, so that the scan can tell that two checks have met one mistake.

use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cause {
    pub element: Element,
    /// The one part of the element that is at fault, where the check can tell.
    pub part: Option<Span>,
}

/// Something in a resource, such as a statement, a list of values, a rule or a route.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Element {
    span: Span,
    /// Tells apart the elements that one `dynamic` block or `for` makes.
    index: usize,
}

impl Cause {
    pub fn at(span: Span) -> Cause {
        Cause::nth_at(span, 0)
    }

    pub fn nth_at(span: Span, index: usize) -> Cause {
        Cause {
            element: Element { span, index },
            part: None,
        }
    }

    pub fn part(self, part: Span) -> Cause {
        Cause {
            part: Some(part),
            ..self
        }
    }
}
