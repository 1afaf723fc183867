//! Reads a statement's `Condition`.

use super::{CONDITION_VALUE, Reader, find};
use crate::aws::iam::policy::{Condition, Level, Operator};
use crate::value::{Entry, ObjectView, Truth, Value};

impl Reader<'_> {
    pub(super) fn conditions(&mut self, statement: ObjectView) -> Vec<Condition> {
        let Some((Entry { value, .. }, present)) = find(statement, "Condition") else {
            return Vec::new();
        };
        self.given(&present, |reader| {
            let Some(operators) = value.object() else {
                reader.wrong_type("Condition", "an object", &value);
                return Vec::from_iter(
                    (!value.is_null()).then(|| unknown_condition(&value, &value)),
                );
            };
            reader.check_keys(operators, Level::Condition);
            let mut conditions = Vec::new();
            for (operator, there) in operators.with_presence() {
                let present = present.clone().and(there);
                conditions
                    .extend(reader.given(&present, |reader| reader.tests(&operator, &present)));
            }
            conditions
        })
    }

    /// The conditions under one operator.
    fn tests(&mut self, operator: &Entry, present: &Truth) -> Vec<Condition> {
        let Some(keys) = operator.value.object() else {
            self.wrong_type("an operator's value", "an object", &operator.value);
            return vec![unknown_condition(&operator.key, &operator.value)];
        };
        self.check_keys(keys, Level::Operator);
        let test = |(entry, there): (Entry, Truth)| Condition {
            operator: Operator::parse(operator.name()),
            operator_name: operator.key.clone(),
            values: self.given(&there, |reader| reader.items(CONDITION_VALUE, &entry.value)),
            key: self
                .item(&entry.key, present.clone().and(there))
                .unwrap_or_else(|| Self::unknown_item(&entry.key)),
        };
        keys.with_presence().map(test).collect()
    }
}

fn unknown_condition(operator_name: &Value, tests: &Value) -> Condition {
    let anything = Reader::unknown_item(tests);
    Condition {
        operator: operator_name.as_str().and_then(Operator::parse),
        operator_name: operator_name.clone(),
        key: anything.clone(),
        values: vec![anything],
    }
}
