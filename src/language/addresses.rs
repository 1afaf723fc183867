//! The addresses in `moved`, `removed` and `import` blocks.

use smol_str::SmolStr;

use super::references::resource_block;
use super::review::{Review, is_readable};
use super::uses::{Reference, is_literal_key, name_in};
use crate::load::{Mode, Module};
use crate::syntax::{Access, Block, Expr, ExprKind};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Key {
    Absent,
    Literal(SmolStr),
    Computed,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Step<'e> {
    pub name: &'e str,
    pub key: Key,
}

/// A module call, or a resource, perhaps inside further calls.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Address<'e> {
    pub calls: Vec<Step<'e>>,
    /// With its mode and type.
    pub resource: Option<(Mode, &'e str, Step<'e>)>,
}

pub enum Lookup<'m> {
    /// The blocks of the calls on the way, then the block that is addressed.
    Declared(Vec<&'m Block>),
    /// The module that lacks the name.
    Absent(&'m Module, SmolStr),
    Unread,
}

impl<'e> Address<'e> {
    pub fn parse(expr: &'e Expr) -> Option<Address<'e>> {
        let mut steps = steps_of(Reference::of(expr)?)?.into_iter();
        let mut address = Address {
            calls: Vec::new(),
            resource: None,
        };
        while let Some(word) = steps.next() {
            if word.key != Key::Absent || address.resource.is_some() {
                return None;
            }
            let (mode, type_name) = match word.name {
                "module" => {
                    address.calls.push(steps.next()?);
                    continue;
                }
                "data" => (Mode::Data, steps.next()?.name),
                "ephemeral" => (Mode::Ephemeral, steps.next()?.name),
                "resource" if steps.len() == 2 => (Mode::Managed, steps.next()?.name),
                type_name => (Mode::Managed, type_name),
            };
            address.resource = Some((mode, type_name, steps.next()?));
        }
        Some(address)
    }

    pub fn keys(&self) -> impl Iterator<Item = &Key> {
        let resource = self.resource.iter().map(|(_, _, step)| step);
        self.calls.iter().chain(resource).map(|step| &step.key)
    }

    pub fn is_fixed(&self) -> bool {
        self.keys().all(|key| *key != Key::Computed)
    }

    pub fn has_keys(&self) -> bool {
        self.keys().any(|key| *key != Key::Absent)
    }

    pub fn look_up<'m>(&self, review: &Review<'m>) -> Lookup<'m> {
        let mut module = review.module;
        let mut blocks = Vec::new();
        let mut path = Vec::new();
        for (depth, step) in self.calls.iter().enumerate() {
            let Some(call) = module.calls.get(step.name) else {
                return Lookup::Absent(module, step.name.into());
            };
            blocks.push(call);
            path.push(step.name);
            if self.resource.is_none() && depth + 1 == self.calls.len() {
                break;
            }
            match review
                .loader
                .written_callee(review.module, module, &path.join("."), call)
            {
                Some(callee) if is_readable(callee) => module = callee,
                _ => return Lookup::Unread,
            }
        }
        if let Some((mode, type_name, step)) = &self.resource {
            match resource_block(module, *mode, type_name, step.name) {
                Some(block) => blocks.push(block),
                None => return Lookup::Absent(module, step.name.into()),
            }
        }
        Lookup::Declared(blocks)
    }
}

fn steps_of(reference: Reference<'_>) -> Option<Vec<Step<'_>>> {
    let step = |name| Step {
        name,
        key: Key::Absent,
    };
    let mut steps = vec![step(reference.root)];
    for access in reference.accesses {
        match name_in(access) {
            Some(name) => steps.push(step(name)),
            None => steps.last_mut().filter(|last| last.key == Key::Absent)?.key = key_in(access)?,
        }
    }
    Some(steps)
}

fn key_in(access: &Access) -> Option<Key> {
    Some(match access {
        Access::Index(_) if !is_literal_key(access) => Key::Computed,
        Access::Index(key) => match &key.kind {
            ExprKind::Number(number) => Key::Literal(number.to_string().into()),
            _ => Key::Literal(format!("{:?}", key.written_text()?).into()),
        },
        Access::LegacyIndex(index) => Key::Literal(index.to_string().into()),
        _ => return None,
    })
}
