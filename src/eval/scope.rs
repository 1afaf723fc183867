//! The names that an expression can see.

use std::cell::Cell;

use super::Configuration;
use super::expansion::Repetition;
use super::extension::Extension;
use super::module::ModuleInstance;
use super::terragrunt::File;
use crate::load::Dialect;
use crate::value::{ResourceId, Value};

#[derive(Clone, Copy)]
pub struct Scope<'c, 's> {
    pub config: &'c Configuration<'c>,
    pub module: &'c ModuleInstance<'c>,
    /// What `count` and `each` stand for.
    pub repetition: &'s Repetition,
    /// What `self` stands for.
    pub own: Option<ResourceId>,
    pub binding: Option<&'s Binding<'s>>,
    /// Inside a template file, its variables: no other names exist there.
    pub template_variables: Option<&'s Value>,
    /// In a rule, what gives names their meaning: none of the module's exist there.
    pub extension: Option<&'s dyn Extension>,
    /// Inside one of Terragrunt's files, whose names and functions apply in place of the module's.
    pub terragrunt: Option<&'c File<'c>>,
    /// In a user's question, a module has its resources, locals and variables beside its outputs.
    pub sees_into_modules: bool,
    /// Inside a literal that is kept whole, so that its parts need not be.
    pub is_in_literal: bool,
    /// Inside what a `for` yields for a member that may not be there.
    pub is_in_doubt: bool,
    /// Inside a `for`, how many members its inner loops have met that their filters may or may not keep.
    pub undecided: Option<&'s Cell<usize>>,
}

/// A name that `for` or `dynamic` brings in.
pub struct Binding<'s> {
    pub name: &'s str,
    pub value: Value,
    pub outer: Option<&'s Binding<'s>>,
}

impl<'c, 's> Scope<'c, 's> {
    pub fn new(config: &'c Configuration<'c>, module: &'c ModuleInstance<'c>) -> Scope<'c, 's> {
        Scope {
            config,
            module,
            repetition: &Repetition::Single,
            own: None,
            binding: None,
            template_variables: None,
            extension: None,
            terragrunt: None,
            sees_into_modules: false,
            is_in_literal: false,
            is_in_doubt: false,
            undecided: None,
        }
    }

    /// Runs `run` with `name` standing for `value`.
    pub fn with<T>(self, name: &str, value: Value, run: impl FnOnce(Scope<'c, '_>) -> T) -> T {
        let binding = Binding {
            name,
            value,
            outer: self.binding,
        };
        run(Scope {
            binding: Some(&binding),
            ..self
        })
    }

    pub fn bound(self, name: &str) -> Option<&'s Value> {
        let mut bindings = std::iter::successors(self.binding, |binding| binding.outer);
        bindings
            .find(|binding| binding.name == name)
            .map(|binding| &binding.value)
    }

    pub fn is_legacy(self) -> bool {
        self.module.source.dialect == Dialect::Legacy && self.is_in_module()
    }

    /// Whether names have the meaning that the module gives them.
    pub fn is_in_module(self) -> bool {
        self.extension.is_none() && self.terragrunt.is_none()
    }
}
