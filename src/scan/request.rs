//! What to scan and with which inputs, and the evaluations that this comes to.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use jiff::civil::Date;

use super::run::Job;
use super::{Baseline, Exclusions, Selection};
use crate::check::{Deployer, Registry};
use crate::load::{Discovery, Module, VariableArgument, VariableSources};
use crate::provider::Schemas;
use crate::source::Problem;
use crate::spelling::nearest;

pub struct Request<'a> {
    pub paths: &'a [PathBuf],
    /// The folder of `tfscan.toml`, where there is one.
    pub project: Option<&'a Path>,
    pub exclusions: &'a Exclusions,
    pub registry: &'a Registry,
    pub selection: &'a Selection,
    /// For each root that no environment names.
    pub inputs: &'a RootInputs,
    pub environments: &'a [Environment],
    /// Leaves out the modules that no environment names.
    pub environments_only: bool,
    pub baseline: BaselineUse<'a>,
    /// Decides which comments have expired.
    pub today: Date,
    /// Is told how much of a stage is done, and its total.
    pub progress: &'a (dyn Fn(Stage, usize, usize) + Sync),
}

/// What the user says of a root, beyond its source.
#[derive(Default)]
pub struct RootInputs {
    pub variables: VariableSources,
    pub workspace: Option<String>,
    pub deployer: Deployer,
    pub schemas: Arc<Schemas>,
}

/// One of the ways in which a root is applied, such as `prod`.
pub struct Environment {
    pub name: String,
    /// With links resolved.
    pub root: PathBuf,
    pub inputs: RootInputs,
}

#[derive(Clone, Copy)]
pub enum BaselineUse<'a> {
    None,
    /// Report only what this baseline lacks.
    Compare(&'a Baseline),
    /// Accept all that is found. The earlier baseline still speaks for what the scan leaves out.
    Record(&'a Baseline),
}

#[derive(Clone, Copy)]
pub enum Stage {
    Reading,
    Checking,
}

impl<'a> Request<'a> {
    pub(super) fn jobs(&self, discovery: &Discovery<'a>) -> Vec<Job<'a>> {
        let by_root = self
            .environments
            .iter()
            .into_group_map_by(|environment| environment.root.as_path());
        let roots = discovery.roots.iter().map(|module| (*module, false));
        let called = discovery.called.iter().map(|module| (*module, true));
        let mut jobs = Vec::new();
        for (module, standalone) in roots.chain(called) {
            match by_root.get(module.dir.as_path()) {
                Some(environments) => jobs.extend(environments.iter().map(|environment| Job {
                    module,
                    standalone: false,
                    environment: Some(&environment.name),
                    inputs: &environment.inputs,
                })),
                None if self.environments_only => {}
                None => jobs.push(Job {
                    module,
                    standalone,
                    environment: None,
                    inputs: self.inputs,
                }),
            }
        }
        jobs
    }

    /// A mistyped `--var` would otherwise leave the default in force without a word.
    pub(super) fn undeclared_variables(&self, jobs: &[Job]) -> Vec<Problem> {
        let roots: Vec<&Module> = jobs
            .iter()
            .filter(|job| !job.standalone)
            .map(|job| job.module)
            .collect();
        if roots.is_empty() || roots.iter().any(|root| !root.complete) {
            return Vec::new();
        }
        let declared = || {
            let names = roots.iter().flat_map(|root| root.variables.keys());
            names.map(|name| name.as_str())
        };
        let arguments = self.inputs.variables.arguments.iter();
        let names = arguments.filter_map(|argument| match argument {
            VariableArgument::Value { name, .. } => Some(name),
            VariableArgument::File(_) => None,
        });
        let warn = |name: &String| {
            let hint = nearest(name, declared()).map(|other| format!("; did you mean `{other}`?"));
            let hint = hint.unwrap_or_default();
            let message = format!("no scanned root declares this variable{hint}");
            Problem::in_path(format!("--var {name}"), message)
        };
        names
            .unique()
            .filter(|name| !declared().contains(name.as_str()))
            .map(warn)
            .collect()
    }
}
