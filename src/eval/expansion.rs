//! Turns `count` and `for_each` into instances. A block is never dropped for being unknown.

use smol_str::{SmolStr, format_smolstr};

use super::failure::{Evaluated, Failure};
use super::scope::Scope;
use crate::source::Span;
use crate::strings::joined;
use crate::syntax::{Block, Expr, ExprKind};
use crate::value::{
    Kind, ListBuilder, ListKind, ModuleId, ObjectBuilder, ObjectKind, Truth, Unknown, Value,
};

/// Which instance of a block this is.
#[derive(Clone)]
pub enum Repetition {
    Single,
    Index(Value),
    Entry { key: Value, value: Value },
}

impl Repetition {
    fn has_unknown_key(&self) -> bool {
        matches!(self, Repetition::Entry { key, .. } if key.as_str().is_none())
    }

    /// What follows the block's name in an address. `[*]` stands for instances that are not known.
    fn suffix(&self) -> SmolStr {
        let key = match self {
            Repetition::Single => return SmolStr::default(),
            Repetition::Index(key) | Repetition::Entry { key, .. } => key,
        };
        match (
            key.kind(),
            key.to_known_string().filter(|_| !key.size().sensitive),
        ) {
            (_, None) => "[*]".into(),
            (Kind::Number(_), Some(index)) => format_smolstr!("[{index}]"),
            (_, Some(name)) if name.bytes().all(needs_no_escape) => joined(&["[\"", &name, "\"]"]),
            (_, Some(name)) => format_smolstr!("[{:?}]", name.as_str()),
        }
    }
}

fn needs_no_escape(byte: u8) -> bool {
    matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\')
}

/// An unknown on which an instance's existence hangs.
#[derive(Clone)]
pub struct Guard<'c> {
    module: ModuleId,
    /// Blocks of one module instance with the same expression and key exist together or not at all.
    expression: &'c str,
    suffix: SmolStr,
    pub why: Unknown,
}

impl PartialEq for Guard<'_> {
    fn eq(&self, other: &Guard) -> bool {
        self.module == other.module
            && self.expression == other.expression
            && self.suffix == other.suffix
    }
}

/// One instance of a block, before it becomes a resource or a module.
pub struct Instance<'c> {
    pub repetition: Repetition,
    pub suffix: SmolStr,
    pub guards: Vec<Guard<'c>>,
    /// It stands for any number of instances, its own or its module's.
    pub representative: bool,
    /// Why its name may stand for null: OpenTofu's `enabled` is not known.
    pub switch: Option<Unknown>,
}

type Repetitions = Vec<(Repetition, Truth)>;

impl<'c> Scope<'c, '_> {
    /// What the block's name stands for: `make`'s one value, a list of them, or a map of them.
    pub fn expand(self, block: &Block, mut make: impl FnMut(Instance<'c>) -> Kind) -> Evaluated {
        let (count, for_each) = (
            block.body.attribute("count"),
            block.body.attribute("for_each"),
        );
        let Some(expr) = count.or(for_each).map(|attribute| &attribute.value) else {
            return self.single(block, make);
        };
        let repeat = |value: &Value| {
            if count.is_some() {
                self.by_count(value, expr)
            } else {
                self.by_key(value, expr.span)
            }
        };
        let (value, shortcuts) = self.config.journal.watch(|| self.eval(expr));
        let repetitions = value.and_then(|value| {
            let example = self.example_of(expr, &value);
            for judged in [&value].into_iter().chain(&example) {
                match count {
                    Some(_) => self.judge_count(judged, expr.span, shortcuts),
                    None => self.judge_for_each(judged, expr.span, shortcuts),
                }
            }
            // What is wrong with the value has just been reported, in better words.
            repeat(&value).map_err(Failure::excused)
        });
        let repetitions = repetitions.or_else(|failure| repeat(&self.config.recover(failure)))?;
        let mut repetitions =
            (self.planned_repetitions(block, &repetitions, expr.span)).unwrap_or(repetitions);
        // An unknown key that equals a known one is the same instance, so it must not replace that.
        if repetitions.iter().any(|(it, _)| it.has_unknown_key()) {
            repetitions.sort_by_key(|(it, _)| !it.has_unknown_key());
        }
        let (mut list, mut map) = (ListBuilder::default(), ObjectBuilder::default());
        for (repetition, present) in repetitions {
            let value = Value::new(
                make(self.instance(repetition.clone(), &present, expr.span)),
                block.header,
            );
            match repetition {
                Repetition::Entry { key, .. } => map.insert_if(&present, key, value),
                Repetition::Index(_) | Repetition::Single => list.push_if(&present, value),
            }
        }
        Ok(match count {
            Some(_) => list.finish(ListKind::Tuple, block.header),
            None => map.finish(ObjectKind::Object, block.header),
        })
    }

    /// A block that OpenTofu's `lifecycle { enabled = false }` switches off stands for null.
    fn single(self, block: &Block, make: impl FnOnce(Instance<'c>) -> Kind) -> Evaluated {
        let mut lifecycles = block.body.blocks_of("lifecycle");
        let (present, span) = match lifecycles.find_map(|each| each.body.attribute("enabled")) {
            Some(enabled) => {
                let value = self.eval(&enabled.value);
                let value = value.unwrap_or_else(|failure| self.config.recover(failure));
                (value.truth(), enabled.value.span)
            }
            None => (Truth::Yes, block.header),
        };
        let switch = match &present {
            Truth::Yes => None,
            Truth::No => return Ok(Value::null(span)),
            Truth::Depends(why) => Some(why.clone()),
        };
        self.config.budget.add_instances(1, block.header)?;
        let instance = Instance {
            switch,
            ..self.instance(Repetition::Single, &present, span)
        };
        Ok(Value::new(make(instance), block.header))
    }

    /// Why a resource or a module may be null.
    pub fn switch_of(self, value: &Value) -> Option<&'c Unknown> {
        match value.kind() {
            Kind::Resource(id) => self.config.resource(*id).instance.instance.switch.as_ref(),
            Kind::Module(id) => self.config.module(*id).instance.switch.as_ref(),
            _ => None,
        }
    }

    fn instance(self, repetition: Repetition, present: &Truth, expression: Span) -> Instance<'c> {
        let suffix = repetition.suffix();
        let mut guards = self.module.instance.guards.clone();
        if let Truth::Depends(why) = present {
            let expression = self.config.sources().snippet(expression);
            guards.push(Guard {
                module: self.module.id,
                expression,
                suffix: suffix.clone(),
                why: why.clone(),
            });
        }
        let is_many = !present.is_yes() && suffix == "[*]" && !self.is_one_member(&repetition);
        let representative = self.module.instance.representative || is_many;
        Instance {
            repetition,
            suffix,
            guards,
            representative,
            switch: None,
        }
    }

    /// Whether its key, though not known, is an attribute of one resource.
    fn is_one_member(self, repetition: &Repetition) -> bool {
        let Repetition::Entry { key, .. } = repetition else {
            return false;
        };
        key.reference()
            .is_some_and(|it| !self.config.resource(it.resource()).is_representative())
    }

    fn by_count(self, count: &Value, expr: &Expr) -> Evaluated<Repetitions> {
        let span = expr.span;
        if !count.is_known() {
            self.config.budget.add_instances(1, span)?;
            let index = if is_switch(expr) {
                Value::number(0_i64, span)
            } else {
                Value::unknown_from([count], span)
            };
            return Ok(vec![(
                Repetition::Index(index),
                Truth::Depends(count.why_unknown()),
            )]);
        }
        let as_switch = || count.to_bool().filter(|_| self.is_legacy()).map(i64::from);
        let count = count
            .to_i64()
            .or_else(as_switch)
            .and_then(|count| usize::try_from(count).ok());
        let count = count.ok_or_else(|| {
            Failure::error(span, "count must be a whole number, and not negative")
        })?;
        self.config.budget.add_instances(count, span)?;
        Ok((0..count)
            .map(|index| (Repetition::Index(Value::number(index, span)), Truth::Yes))
            .collect())
    }

    fn by_key(self, collection: &Value, span: Span) -> Evaluated<Repetitions> {
        let is_list = collection.list().is_some();
        let members = self.members(collection, span)?.0;
        self.config.budget.add_instances(members.len(), span)?;
        let repetitions = members.into_iter().map(|member| {
            // Terraform takes only a set. A list is read as one, since a provider's set may look like a list here.
            let key = if is_list {
                member.value.clone()
            } else {
                member.key
            };
            match key.has_text() {
                true => Ok((
                    Repetition::Entry {
                        key: as_key(key),
                        value: member.value,
                    },
                    member.present,
                )),
                false => Err(Failure::error(
                    span,
                    "for_each must be a map, or a set of strings",
                )),
            }
        });
        repetitions.collect()
    }
}

fn as_key(key: Value) -> Value {
    match key.to_known_string().filter(|_| !key.is_string()) {
        Some(name) => Value::string(name, key.origin().clone()),
        None => key,
    }
}

/// Whether `count` can only be 0 or 1, so that the one instance has a known index.
fn is_switch(count: &Expr) -> bool {
    match &count.kind {
        ExprKind::Number(number) => matches!(number.as_i64(), Some(0 | 1)),
        ExprKind::Conditional(parts) => parts[1..].iter().all(is_switch),
        _ => false,
    }
}
