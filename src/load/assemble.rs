//! Puts a directory's parsed files together into its module.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::Path;

use smol_str::SmolStr;

use super::directory::ModuleFile;
use super::limits::MAX_OVERRIDE_BLOCKS;
use super::overrides::{BrokenOverrides, merge};
use super::version::{Constraint, Version};
use super::{Declaration, Dialect, Mode, Module};
use crate::source::{Problem, Sources, Span};
use crate::syntax::{self, Block, Notation};

const FIRST_CURRENT_VERSION: Version = [0, 12, 0];

pub fn assemble(
    dir: &Path,
    files: Vec<Option<ModuleFile>>,
    sources: &Sources,
) -> (Module, Vec<Problem>) {
    let all_read = files.iter().all(Option::is_some);
    let mut files: Vec<ModuleFile> = files.into_iter().flatten().collect();
    let errors = files.iter().flat_map(|file| &file.parsed.errors);
    let (problems, skipped): (Vec<Problem>, Vec<Span>) = errors
        .map(|error| (error.problem.clone(), error.skipped))
        .unzip();
    let broken_overrides = BrokenOverrides::among(&files, sources);
    files.retain(|file| file.parsed.errors.is_empty() || !file.parsed.body.blocks.is_empty());
    files.sort_by_key(|file| file.is_override);
    let mut assembly = Assembly {
        module: Module {
            dir: dir.to_owned(),
            dialect: dialect_of(&files),
            files: files.iter().map(|file| file.id).collect(),
            complete: all_read && skipped.is_empty(),
            skipped,
            variables: BTreeMap::new(),
            locals: BTreeMap::new(),
            outputs: BTreeMap::new(),
            calls: BTreeMap::new(),
            resources: Vec::new(),
            resource_index: BTreeMap::new(),
            providers: Vec::new(),
            backend: None,
        },
        problems,
        broken_overrides,
        overrides: 0,
    };
    files
        .into_iter()
        .for_each(|file| assembly.add_file(file, sources));
    assembly.module.resources.shrink_to_fit();
    (assembly.module, assembly.problems)
}

/// A module is of 0.11 only if something says so and nothing says otherwise.
fn dialect_of(files: &[ModuleFile]) -> Dialect {
    let constraints: Vec<Constraint> = files
        .iter()
        .flat_map(|file| file.parsed.body.blocks_of("terraform"))
        .filter_map(|block| block.body.attribute("required_version"))
        .filter_map(|attribute| Constraint::parse(&attribute.value.written_text()?))
        .collect();
    let hints = || files.iter().map(|file| &file.parsed.hints);
    let is_current = hints().any(|hints| hints.current_syntax)
        || constraints
            .iter()
            .any(|range| range.lowest >= FIRST_CURRENT_VERSION);
    let is_legacy = hints().any(|each| each.legacy_syntax.is_some() || each.legacy_idiom)
        || constraints
            .iter()
            .any(|range| range.below <= FIRST_CURRENT_VERSION);
    if is_legacy && !is_current {
        Dialect::Legacy
    } else {
        Dialect::Current
    }
}

struct Assembly<'s> {
    module: Module,
    problems: Vec<Problem>,
    broken_overrides: BrokenOverrides<'s>,
    /// The override blocks met so far. Override files are added last.
    overrides: usize,
}

impl Assembly<'_> {
    fn is_overriding(&self) -> bool {
        self.overrides > 0
    }

    fn add_file(&mut self, file: ModuleFile, sources: &Sources) {
        let mut body = file.parsed.body;
        match self.module.dialect {
            Dialect::Legacy if file.notation == Notation::Json => {}
            Dialect::Legacy => {
                // Only now is it known what the file's text means.
                let text = sources.file(file.id).text();
                body = syntax::parse_legacy_configuration(text, file.id, &file.parsed.errors)
                    .unwrap_or(body);
            }
            Dialect::Current => {
                // No version accepts this module, but what the file means is clear enough to scan.
                self.problems.extend(file.parsed.hints.legacy_syntax);
            }
        }
        self.module
            .skipped
            .extend(self.broken_overrides.remove_from(&mut body));
        for block in body.blocks {
            self.overrides += usize::from(file.is_override);
            if self.overrides > MAX_OVERRIDE_BLOCKS {
                let message =
                    format!("the module has more than {MAX_OVERRIDE_BLOCKS} override blocks");
                self.problems.push(Problem::at(block.header, message));
                self.module.complete = false;
                return;
            }
            if let Err(problem) = self.add_block(block) {
                self.problems.push(problem);
                self.module.complete = false;
            }
        }
    }

    /// Blocks of other kinds have no bearing on a scan.
    fn add_block(&mut self, block: Block) -> Result<(), Problem> {
        let overriding = self.is_overriding();
        let module = &mut self.module;
        match block.kind.as_str() {
            "resource" => self.add_resource(Mode::Managed, block),
            "data" => self.add_resource(Mode::Data, block),
            "ephemeral" => self.add_resource(Mode::Ephemeral, block),
            "variable" => add_named(&mut module.variables, block, overriding),
            "output" => add_named(&mut module.outputs, block, overriding),
            "module" => add_named(&mut module.calls, block, overriding),
            "provider" => self.add_provider(block),
            "locals" => self.add_locals(block),
            "terraform" => {
                let mut blocks = block.body.blocks.into_iter();
                if let Some(backend) = blocks.find(|block| block.kind == "backend") {
                    module.backend = Some(backend);
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn add_resource(&mut self, mode: Mode, block: Block) -> Result<(), Problem> {
        let [type_name, name] = labels(&block, "a type and a name")?;
        let overriding = self.is_overriding();
        let resources = &mut self.module.resources;
        let key = (mode, type_name.clone(), name.clone());
        let index = *self
            .module
            .resource_index
            .entry(key)
            .or_insert(resources.len());
        match resources.get_mut(index) {
            Some(earlier) if overriding => merge(&mut earlier.block.body, block.body),
            Some(_) => return Err(declared_twice(block.header, &block.kind)),
            None => resources.push(Declaration {
                mode,
                type_name,
                name,
                block,
            }),
        }
        Ok(())
    }

    fn add_provider(&mut self, block: Block) -> Result<(), Problem> {
        let [_name] = labels(&block, "a name")?;
        let alias = |block: &Block| block.body.attribute("alias")?.value.written_text();
        let is_overridden = |earlier: &&mut Block| {
            earlier.labels == block.labels && alias(earlier) == alias(&block)
        };
        let overriding = self.is_overriding();
        let providers = &mut self.module.providers;
        if overriding && let Some(earlier) = providers.iter_mut().find(is_overridden) {
            merge(&mut earlier.body, block.body);
        } else {
            providers.push(block);
        }
        Ok(())
    }

    fn add_locals(&mut self, block: Block) -> Result<(), Problem> {
        let mut result = Ok(());
        for local in block.body.attributes {
            let span = local.name_span;
            let earlier = self.module.locals.insert(local.name.clone(), local);
            if earlier.is_some() && !self.is_overriding() {
                result = result.and(Err(declared_twice(span, "local")));
            }
        }
        result
    }
}

fn add_named(
    blocks: &mut BTreeMap<SmolStr, Block>,
    block: Block,
    overriding: bool,
) -> Result<(), Problem> {
    let [name] = labels(&block, "a name")?;
    match blocks.entry(name) {
        Entry::Vacant(entry) => drop(entry.insert(block)),
        Entry::Occupied(entry) if overriding => merge(&mut entry.into_mut().body, block.body),
        Entry::Occupied(_) => return Err(declared_twice(block.header, &block.kind)),
    }
    Ok(())
}

fn labels<const N: usize>(block: &Block, expected: &str) -> Result<[SmolStr; N], Problem> {
    let labels = <&[SmolStr; N]>::try_from(&*block.labels);
    labels.cloned().map_err(|_| {
        let message = format!("`{}` must be followed by {expected}", block.kind);
        Problem::at(block.header, message)
    })
}

fn declared_twice(span: Span, kind: &str) -> Problem {
    Problem::at(span, format!("this {kind} is declared twice in its module"))
}
