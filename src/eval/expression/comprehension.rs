//! `for` expressions, and the iteration that they share with `dynamic` and `for_each`.

use std::cell::Cell;
use std::collections::BTreeMap;

use smol_str::SmolStr;

use super::{Evaluated, Failure, Scope};
use crate::eval::failure::{FailureKind, Mistake};
use crate::source::Span;
use crate::syntax::{Expr, ForBinding, ForExpr, ForYield};
use crate::value::{
    Entry, Kind, ListBuilder, ListKind, ObjectBuilder, ObjectKind, ObjectView, Truth, Unknown,
    Value,
};

/// How many members a `for` inside another works out, of those that its filter may or may not keep.
/// A join on values that are not known would otherwise yield every pair.
const MAX_UNDECIDED: usize = 8;
/// The same, where the outer member may not be there either, and doubts would multiply.
const MAX_UNDECIDED_IN_DOUBT: usize = 1;
/// The same, for all the inner loops of one expression together. Past it each works out one.
const MAX_UNDECIDED_IN_ALL: usize = 32;

pub struct Member {
    pub key: Value,
    pub value: Value,
    pub present: Truth,
}

impl Member {
    /// Stands for any number of members that come from `collection`.
    fn any_of(collection: &Value, why: Unknown, span: Span) -> Member {
        let cause = Value::unknown(why.clone(), span);
        let anything = || Value::unknown_from([collection, &cause], span);
        Member {
            key: anything(),
            value: anything(),
            present: Truth::Depends(why),
        }
    }
}

impl<'c> Scope<'c, '_> {
    /// A collection's members, and why their number or order is not known. A collection of which
    /// nothing is known has one unknown member that may be there.
    pub fn members(
        self,
        collection: &Value,
        span: Span,
    ) -> Evaluated<(Vec<Member>, Option<Unknown>)> {
        let (members, doubt): (Vec<_>, _) = if let Kind::Module(id) = collection.kind() {
            return self.members(&self.config.outputs(*id, span), span);
        } else if let Some(object) = collection.object() {
            let members = object.with_presence().map(|(entry, present)| Member {
                key: entry.key,
                value: entry.value,
                present,
            });
            (members.collect(), object.doubt().cloned())
        } else if let Some(list) = collection.list() {
            let key = |index: usize, item: &Value| match list.doubt() {
                _ if list.kind() == ListKind::Set => item.clone(),
                Some(why) => Value::unknown(why.renewed(), span),
                None => Value::number(index, span),
            };
            let members = list.with_presence().enumerate();
            let members = members.map(|(index, (value, present))| Member {
                key: key(index, &value),
                value,
                present,
            });
            (members.collect(), list.doubt().cloned())
        } else if collection.is_opaque() {
            self.risk_null(collection);
            let why = collection.why_unknown();
            (
                vec![Member::any_of(collection, why.clone(), span)],
                Some(why),
            )
        } else {
            return Err(Failure::wrong_type(
                collection,
                span,
                format!("cannot iterate over {}", collection.type_name()),
            ));
        };
        self.config.budget.spend(members.len(), span)?;
        Ok((members, doubt))
    }

    pub fn bind<T>(
        self,
        binding: &ForBinding,
        member: Member,
        run: impl FnOnce(Scope<'c, '_>) -> T,
    ) -> T {
        match &binding.key {
            Some(key) => self.with(key, member.key, |scope| {
                scope.with(&binding.value, member.value, run)
            }),
            None => self.with(&binding.value, member.value, run),
        }
    }

    pub(super) fn comprehension(self, expr: &ForExpr, span: Span) -> Evaluated {
        let count = Cell::new(0);
        let in_all = self.undecided.unwrap_or(&count);
        let undecided = Some(in_all);
        Scope { undecided, ..self }.iterate(expr, in_all, span)
    }

    fn iterate(self, expr: &ForExpr, in_all: &Cell<usize>, span: Span) -> Evaluated {
        let collection = &expr.binding.collection;
        let source = self.eval(collection)?;
        let (members, doubt) = self.members(&source, collection.span)?;
        let mut results = Vec::with_capacity(members.len());
        let (mut undecided, mut passed_over) = (0, None);
        let most_undecided = match self.is_in_doubt || in_all.get() > MAX_UNDECIDED_IN_ALL {
            true => MAX_UNDECIDED_IN_DOUBT,
            false => MAX_UNDECIDED,
        };
        for member in members {
            let present = member.present.clone();
            // Whatever its filter says, it could only join those that are passed over.
            if passed_over.is_some() && !present.is_yes() {
                continue;
            }
            let result = self.bind(&expr.binding, member, |scope| {
                let kept = scope.kept(expr, &present);
                if let (Ok(Truth::Depends(why)), Some(_)) = (&kept, self.binding) {
                    undecided += 1;
                    in_all.update(|count| count + 1);
                    if undecided > most_undecided {
                        passed_over.get_or_insert_with(|| why.clone());
                        return Ok(None);
                    }
                }
                scope.yielded(expr, present, kept)
            });
            results.extend(result?);
        }
        if let Some(why) = passed_over {
            self.config.take_risk();
            results.push(Member::any_of(&source, why, span));
        }
        match expr.yields {
            ForYield::Item(_) => Ok(into_tuple(results, doubt.as_ref(), span)),
            ForYield::Entry { grouped: true, .. } => Ok(into_groups(results, doubt.as_ref(), span)),
            ForYield::Entry { ref key, .. } => {
                into_object(results, span).map_err(|failure| failure.reported_at(key.span))
            }
        }
    }

    /// Whether the filter keeps one member.
    fn kept(self, expr: &ForExpr, present: &Truth) -> Evaluated<Truth> {
        let holds = |condition: &Expr| self.condition(&self.eval(condition)?, condition.span);
        self.only_if(present, || {
            expr.condition.as_ref().map_or(Ok(Truth::Yes), holds)
        })
    }

    /// What one member yields. For a tuple, the key is null.
    fn yielded(
        self,
        expr: &ForExpr,
        present: Truth,
        kept: Evaluated<Truth>,
    ) -> Evaluated<Option<Member>> {
        let present = present.and(kept.clone().unwrap_or(Truth::Yes));
        if present.is_no() {
            return Ok(None);
        }
        let inside = Scope {
            is_in_doubt: self.is_in_doubt || !present.is_yes(),
            ..self
        };
        let entry = || match &expr.yields {
            ForYield::Item(item) => Ok((Value::null(item.span), inside.eval(item)?)),
            ForYield::Entry { key, value, .. } => Ok((inside.key(key)?, inside.eval(value)?)),
        };
        let entry = kept.and_then(|_| self.only_if(&present, entry));
        let (key, value) = match (entry, &present) {
            // The member may be absent, and then nothing fails.
            (Err(failure), Truth::Depends(why)) if failure.kind == FailureKind::Error => {
                self.config.take_risk();
                (
                    Value::unknown(why.renewed(), failure.span),
                    Value::unknown(why.renewed(), failure.span),
                )
            }
            (entry, _) => entry?,
        };
        Ok(Some(Member {
            key,
            value,
            present,
        }))
    }
}

fn into_tuple(results: Vec<Member>, doubt: Option<&Unknown>, span: Span) -> Value {
    let mut list = ListBuilder::with_capacity(results.len());
    if let Some(why) = doubt.filter(|_| !results.is_empty()) {
        list.doubt(why);
    }
    results
        .into_iter()
        .for_each(|result| list.push_if(&result.present, result.value));
    list.finish(ListKind::Tuple, span)
}

fn into_object(mut results: Vec<Member>, span: Span) -> Evaluated {
    // No key may repeat, so an uncertain entry cannot replace a certain one: put those last.
    results.sort_by_key(|result| result.present.is_yes() && result.key.is_known());
    let mut object = ObjectBuilder::with_capacity(results.len());
    results
        .into_iter()
        .for_each(|result| object.insert_if(&result.present, result.key, result.value));
    let object = object.finish(ObjectKind::Object, span);
    let repeated = |built: ObjectView| built.shadowed().find(|entry| entry.key.is_known());
    let Some(Entry { key, .. }) = object.object().and_then(repeated) else {
        return Ok(object);
    };
    let name = key.text().map(|name| name.to_string()).unwrap_or_default();
    let message = format!("two items produce the key {name:?}");
    Err(Failure::of(Mistake::DuplicateKey, span, message).culprit(&key))
}

fn into_groups(results: Vec<Member>, doubt: Option<&Unknown>, span: Span) -> Value {
    if results.iter().any(|result| !result.key.is_known()) {
        return Value::unknown_from(
            results
                .iter()
                .flat_map(|result| [&result.key, &result.value]),
            span,
        );
    }
    let mut groups: BTreeMap<SmolStr, Vec<Member>> = BTreeMap::new();
    for result in results {
        groups
            .entry(result.key.to_known_string().unwrap_or_default())
            .or_default()
            .push(result);
    }
    let mut object = ObjectBuilder::default();
    for group in groups.into_values() {
        let present = Truth::any(group.iter().map(|member| member.present.clone()));
        let Some(key) = group.first().map(|member| member.key.clone()) else {
            continue;
        };
        object.insert_if(&present, key, into_tuple(group, doubt, span));
    }
    object.finish(ObjectKind::Object, span)
}
