//! Terraform's `==`.

use super::{Kind, ListView, ObjectView, Truth, Value};

impl Value {
    /// Converts nothing: `1` is not `"1"`, and a tuple is not a list.
    pub fn equals(&self, other: &Value) -> Truth {
        if let (Some(left), Some(right)) = (self.as_str(), other.as_str()) {
            return (left == right).into();
        }
        let depends = || Truth::Depends(super::Unknown::derived([self, other], self.span()));
        match (self.kind(), other.kind()) {
            (Kind::Null, _) => other.equals_null(),
            (_, Kind::Null) => self.equals_null(),
            (Kind::Bool(left), Kind::Bool(right)) => (left == right).into(),
            (Kind::Number(left), Kind::Number(right)) => (left == right).into(),
            _ if self.may_be_string() && other.may_be_string() => self
                .stored_text()
                .zip(other.stored_text())
                .map_or_else(depends, |(left, right)| left.equals(&right)),
            _ if self.is_opaque() || other.is_opaque() => depends(),
            _ => match (
                self.list().zip(other.list()),
                self.object().zip(other.object()),
            ) {
                (Some((left, right)), _) => lists_equal(left, right).unwrap_or_else(depends),
                (_, Some((left, right))) => objects_equal(left, right).unwrap_or_else(depends),
                _ => Truth::No,
            },
        }
    }

    pub fn equals_null(&self) -> Truth {
        match self.kind() {
            Kind::Null => Truth::Yes,
            Kind::Reference(reference) if reference.is_identifier() => Truth::No,
            Kind::Reference(_) | Kind::Unknown(_) => Truth::Depends(self.why_unknown()),
            _ => Truth::No,
        }
    }

    fn may_be_string(&self) -> bool {
        self.is_string() || self.reference().is_some()
    }
}

fn lists_equal(left: ListView, right: ListView) -> Option<Truth> {
    if left.doubt().or(right.doubt()).is_some() {
        return None;
    }
    if left.kind() != right.kind() || left.certain().len() != right.certain().len() {
        return Some(Truth::No);
    }
    Some(Truth::all(
        (left.stored_certain().iter())
            .zip(right.stored_certain())
            .map(|(a, b)| a.equals(b)),
    ))
}

fn objects_equal(left: ObjectView, right: ObjectView) -> Option<Truth> {
    if left.doubt().or(right.doubt()).is_some() {
        return None;
    }
    if left.kind() != right.kind() || left.known().len() != right.known().len() {
        return Some(Truth::No);
    }
    let pairs = left.stored_known().iter().zip(right.stored_known());
    Some(Truth::all(pairs.map(|(a, b)| {
        Truth::from(a.name() == b.name()).and(a.value.equals(&b.value))
    })))
}
