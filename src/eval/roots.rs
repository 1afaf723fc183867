//! A root with its inputs: the configuration's own, or another that it reads.
//!
//! Another root is evaluated inside the configuration that reads it, and only as far as it is asked.
//! Its resources take their ids from the same series, so references to them are like any others.

use std::cell::{Cell, OnceCell};
use std::collections::BTreeMap;
use std::path::Path;

use smol_str::{SmolStr, format_smolstr};

use super::configuration::Storage;
use super::listing::Listing;
use super::module::ModuleInstance;
use super::terragrunt::Files;
use super::{Configuration, Inputs, Resource, Setup};
use crate::load::{Assignment, Module};
use crate::source::relative;
use crate::syntax::Block;
use crate::value::{ModuleId, Value};

/// How many roots one configuration takes in. What it reads of further ones stays unknown.
const MAX_ROOTS: usize = 256;

/// Knows the roots around a configuration. It must ask the configuration for nothing but arguments.
pub trait Neighbours: Sync {
    /// The root that writes the state which a data source reads.
    fn writer_of(&self, state: Resource<'_>) -> Option<Writer<'_>>;

    /// The one resource that a data source would find in another root.
    fn found_by(&self, lookup: Resource<'_>) -> Option<Found<'_>>;

    /// The root in a module's folder, in the environment that goes with the reader's.
    fn root_of<'n>(&'n self, module: &'n Module, reader: &RootInstance) -> Option<OtherRoot<'n>>;
}

#[derive(Clone)]
pub struct OtherRoot<'n> {
    pub module: &'n Module,
    /// Hidden if it is not known which of the root's environments is meant.
    pub inputs: Inputs<'n>,
    pub environment: Option<&'n str>,
    /// In place of that of `inputs`.
    pub workspace: Option<SmolStr>,
}

pub struct Writer<'n> {
    pub root: OtherRoot<'n>,
    /// False if a part of the state's address is not known.
    pub is_certain: bool,
}

pub struct Found<'n> {
    pub root: OtherRoot<'n>,
    /// Within that root.
    pub address: SmolStr,
}

pub struct RootInstance<'c> {
    pub(super) setup: Setup<'c>,
    pub(super) module: ModuleId,
    environment: Option<&'c str>,
    workspace: Option<SmolStr>,
    /// What its addresses start with, as in `network:`. Empty for the configuration's own root.
    pub(super) prefix: SmolStr,
    pub(super) assignments: BTreeMap<SmolStr, Assignment>,
    /// False if a variable file could not be read, and so may override any default.
    pub(super) defaults_apply: bool,
    pub(super) terragrunt: Files<'c>,
    pub(super) listing: OnceCell<Listing>,
    pub(super) is_being_listed: Cell<bool>,
    /// Whether the Terraform that runs it evaluates both sides of `&&` and `||`. It takes reading files to tell.
    pub(super) evaluates_both_sides: OnceCell<bool>,
    /// One of its managed resources has been asked for.
    pub(super) is_referred_to: Cell<bool>,
}

impl<'c> RootInstance<'c> {
    pub(super) fn own(setup: Setup<'c>, environment: Option<&'c str>) -> RootInstance<'c> {
        let (assignments, defaults_apply, workspace) = match setup.inputs {
            Inputs::Given {
                variables,
                workspace,
            } => (
                setup.loader.assignments(setup.root, variables),
                setup.loader.inputs_readable(setup.root, variables),
                workspace.map(SmolStr::new),
            ),
            Inputs::Hidden => (BTreeMap::new(), false, None),
        };
        RootInstance {
            setup,
            module: ModuleId(0),
            environment,
            workspace,
            prefix: SmolStr::default(),
            assignments,
            defaults_apply,
            terragrunt: Files::default(),
            listing: OnceCell::new(),
            is_being_listed: Cell::new(false),
            evaluates_both_sides: OnceCell::new(),
            is_referred_to: Cell::new(false),
        }
    }

    pub fn dir(&self) -> &'c Path {
        &self.setup.root.dir
    }

    pub fn source(&self) -> &'c Module {
        self.setup.root
    }

    pub fn environment(&self) -> Option<&'c str> {
        self.environment
    }

    pub fn workspace(&self) -> Option<&str> {
        self.workspace.as_deref()
    }

    /// Whether it is the one that the configuration is about.
    pub fn is_own(&self) -> bool {
        self.prefix.is_empty()
    }

    /// As its addresses have it.
    pub fn name(&self) -> &str {
        self.prefix.trim_end_matches(':')
    }

    /// Whether an address, as a configuration that reads this root writes it, is one of this root's.
    pub fn has_address(&self, address: &str) -> bool {
        !self.is_own() && address.starts_with(&*self.prefix)
    }

    /// Whether it is a module that nothing calls and that nothing gives values.
    pub(super) fn awaits_caller(&self) -> bool {
        self.assignments.is_empty() && self.setup.loader.is_library(self.setup.root)
    }

    /// Whether it awaits a caller, or seems to: it configures only aliased providers, and leaves the default one to a caller.
    pub(super) fn awaits_inputs(&self) -> bool {
        let root = self.setup.root;
        let is_aliased = |provider: &Block| provider.body.attribute("alias").is_some();
        self.assignments.is_empty()
            && root.backend.is_none()
            && root.unit.is_none()
            && (self.awaits_caller() || root.providers.iter().all(is_aliased))
            && !self.setup.loader.is_asked_for(root)
    }

    pub(super) fn is_environment_of(&self, other: &OtherRoot) -> bool {
        self.dir() == other.module.dir && self.environment == other.environment
    }

    /// An environment has one workspace, whether or not that is known.
    fn is(&self, other: &OtherRoot) -> bool {
        let [own, others] =
            [&self.workspace, &other.workspace].map(|it| it.as_deref().unwrap_or("default"));
        self.is_environment_of(other) && (self.environment.is_some() || own == others)
    }

    pub(super) fn store(self, storage: &'c Storage<'c>) -> &'c ModuleInstance<'c> {
        let root = storage.roots.alloc(self);
        storage.modules.alloc(ModuleInstance::root(root))
    }
}

impl<'c> Configuration<'c> {
    /// The own root, then each that has been read so far.
    pub fn roots(&self) -> Vec<&'c RootInstance<'c>> {
        self.roots.borrow().clone()
    }

    /// `None` for the configuration's own root, which can be read only through a cycle, and past the limit.
    pub(super) fn instantiate(&self, other: OtherRoot<'c>) -> Option<&'c RootInstance<'c>> {
        let mut roots = self.roots.borrow_mut();
        if let Some(known) = roots.iter().find(|root| root.is(&other)) {
            return Some(*known).filter(|root| !root.is_own());
        }
        if roots.len() >= MAX_ROOTS {
            return None;
        }
        let setup = Setup {
            root: other.module,
            inputs: other.inputs,
            ..self.setup
        };
        let mut modules = self.modules.borrow_mut();
        let root = RootInstance {
            module: ModuleId(modules.len()),
            prefix: prefix_for(&other, self.setup.root, &roots),
            workspace: other.workspace,
            ..RootInstance::own(setup, other.environment)
        };
        let module = root.store(self.storage);
        modules.push(module);
        roots.push(module.root);
        Some(module.root)
    }
}

/// The way from the own root's folder without its steps up, and more only where that is taken.
fn prefix_for(other: &OtherRoot, own: &Module, roots: &[&RootInstance]) -> SmolStr {
    let path = relative(&other.module.dir, &own.dir);
    let folder = other.module.dir.file_name().unwrap_or_default();
    let name = match path.trim_start_matches("../") {
        "." | ".." => folder.to_string_lossy(),
        below => below.into(),
    };
    let variant = other.workspace.as_deref().or(other.environment);
    let choices = [
        format_smolstr!("{name}:"),
        format_smolstr!("{name}@{}:", variant.unwrap_or("other")),
    ];
    let is_free = |prefix: &SmolStr| roots.iter().all(|root| root.prefix != *prefix);
    let free = choices.into_iter().find(is_free);
    free.unwrap_or_else(|| format_smolstr!("{name}@{}:", roots.len()))
}

impl<'c> Resource<'c> {
    pub fn root(self) -> &'c RootInstance<'c> {
        self.instance.module.root
    }

    /// Whether it belongs to a root that the configuration only reads.
    pub fn is_in_other_root(self) -> bool {
        !self.root().is_own()
    }

    /// Its address as its own root writes it.
    pub fn address_in_root(self) -> &'c str {
        let address = self.address();
        address
            .strip_prefix(&*self.root().prefix)
            .unwrap_or(address)
    }

    /// Its address as `other` would refer to it, if they are in one module.
    pub fn address_beside(self, other: Resource<'c>) -> Option<&'c str> {
        let module = self.instance.module;
        let address = self.address().strip_prefix(&*module.prefix)?;
        (module.id == other.instance.module.id).then_some(address)
    }
}

impl<'c> Configuration<'c> {
    /// The root whose own files last handled a value. That is the configuration's own unless it shows otherwise.
    pub fn root_using(&self, value: &Value) -> &'c RootInstance<'c> {
        let roots = self.roots.borrow();
        let steps = value.origin().steps().into_iter().map(|step| step.span);
        let places = std::iter::once(value.span()).chain(steps);
        let mut users = places.rev().filter_map(|span| {
            let mut roots = roots.iter().copied();
            roots.find(|root| root.source().files.contains(&span.file))
        });
        users.next().unwrap_or(self.root.root)
    }
}
