//! Puts a directory's parsed files together into its module.

use std::path::Path;

use indexmap::map::Entry;
use smol_str::SmolStr;

use super::directory::ModuleFile;
use super::limits::MAX_OVERRIDE_BLOCKS;
use super::module::Sorted;
use super::overrides::{BrokenOverrides, merge};
use super::requirements::Requirements;
use super::version::{Constraint, Version};
use super::{Declaration, Dialect, DialectProof, Loader, Mode, Module, Repeat};
use crate::source::{Place, Problem, Sources, Span};
use crate::syntax::{self, Block, Notation, VersionHints};

const FIRST_CURRENT_VERSION: Version = Version([0, 12, 0]);

pub fn assemble(
    dir: &Path,
    files: Vec<Option<ModuleFile>>,
    loader: &Loader,
) -> (Module, Vec<Problem>) {
    let sources = loader.sources();
    let is_pinned_to_legacy =
        || (loader.pinned_version(dir)).is_some_and(|it| it < FIRST_CURRENT_VERSION);
    let all_read = files.iter().all(Option::is_some);
    let mut files: Vec<ModuleFile> = files.into_iter().flatten().collect();
    let errors = files.iter().flat_map(|file| &file.parsed.errors);
    let (problems, skipped): (Vec<Problem>, Vec<Span>) = errors
        .map(|error| (error.problem.clone(), error.skipped))
        .unzip();
    let broken_overrides = BrokenOverrides::among(&files, sources);
    files.retain(|file| file.parsed.errors.is_empty() || !file.parsed.body.blocks.is_empty());
    files.sort_by_key(|file| file.is_override);
    let (dialect, dialect_proof) = dialect_of(&files, is_pinned_to_legacy);
    let mut assembly = Assembly {
        module: Module {
            dir: dir.to_owned(),
            dialect,
            quotes_its_references: dialect_proof.is_none()
                && files.iter().any(|it| it.parsed.hints.quotes_a_reference),
            dialect_proof,
            files: files.iter().map(|file| file.id).collect(),
            complete: all_read && skipped.is_empty(),
            is_parsed: all_read && skipped.is_empty(),
            overrides: files
                .iter()
                .filter(|file| file.is_override)
                .map(|file| file.id)
                .collect(),
            skipped,
            variables: Sorted::default(),
            locals: Sorted::default(),
            outputs: Sorted::default(),
            calls: Sorted::default(),
            resources: Vec::new(),
            resource_index: Sorted::default(),
            operations: Vec::new(),
            providers: Vec::new(),
            requirements: Requirements::default(),
            backend: None,
            other_blocks: Vec::new(),
            top_level_arguments: Vec::new(),
            derived: Default::default(),
            repeats: Vec::new(),
            unit: None,
        },
        problems,
        broken_overrides,
        overrides: 0,
    };
    files
        .into_iter()
        .for_each(|file| assembly.add_file(file, sources));
    assembly.sort();
    (assembly.module, assembly.problems)
}

/// A module is of 0.11 only if something says so and nothing says otherwise.
fn dialect_of(
    files: &[ModuleFile],
    is_pinned_to_legacy: impl Fn() -> bool,
) -> (Dialect, Option<DialectProof>) {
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
            .any(|range| !range.allows_any(..FIRST_CURRENT_VERSION));
    let is_legacy = hints().any(|each| {
        each.legacy_syntax.is_some() || each.legacy_idiom || !each.repeated_arguments.is_empty()
    }) || constraints
        .iter()
        .any(|range| !range.allows_any(FIRST_CURRENT_VERSION..));
    let is_old_style = hints().any(|it| it.legacy_form) && hints().any(|it| it.quotes_a_reference);
    if is_current {
        (Dialect::Current, Some(DialectProof::NeedsCurrent))
    } else if is_legacy || is_old_style || is_pinned_to_legacy() {
        (Dialect::Legacy, hints().find_map(only_legacy))
    } else {
        (Dialect::Current, None)
    }
}

fn only_legacy(hints: &VersionHints) -> Option<DialectProof> {
    if let Some(Problem {
        place: Place::Span(span),
        message,
    }) = &hints.legacy_syntax
    {
        return Some(DialectProof::OnlyLegacy(*span, message.clone()));
    }
    let [_, again] = hints.repeated_arguments.first()?;
    Some(DialectProof::OnlyLegacy(
        *again,
        "this argument is already set".into(),
    ))
}

struct Assembly<'s> {
    module: Module,
    problems: Vec<Problem>,
    broken_overrides: BrokenOverrides<'s>,
    /// The override blocks met so far. Override files are added last.
    overrides: usize,
}

impl Assembly<'_> {
    fn sort(&mut self) {
        let module = &mut self.module;
        for blocks in [
            &mut module.variables,
            &mut module.outputs,
            &mut module.calls,
        ] {
            blocks.sort_unstable_keys();
            blocks.shrink_to_fit();
        }
        module.locals.sort_unstable_keys();
        module.resource_index.sort_unstable_keys();
        module.resources.shrink_to_fit();
    }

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
                let repeated = file.parsed.hints.repeated_arguments.into_iter();
                let repeats = repeated.map(|[earlier, again]| Repeat::Argument { again, earlier });
                self.module.repeats.extend(repeats);
            }
        }
        self.module
            .skipped
            .extend(self.broken_overrides.remove_from(&mut body));
        self.module.top_level_arguments.append(&mut body.attributes);
        for block in body.blocks {
            self.overrides += usize::from(file.is_override);
            if self.overrides > MAX_OVERRIDE_BLOCKS {
                let message =
                    format!("the module has more than {MAX_OVERRIDE_BLOCKS} override blocks");
                self.problems.push(Problem::at(block.header, message));
                (self.module.complete, self.module.is_parsed) = (false, false);
                return;
            }
            self.add_block(block);
        }
    }

    fn add_block(&mut self, block: Block) {
        let overriding = self.is_overriding();
        let module = &mut self.module;
        module
            .operations
            .extend(super::operations::declared_by(&block));
        let repeat = match (block.kind.as_str(), &*block.labels) {
            ("resource", [_, _]) => self.add_resource(Mode::Managed, block),
            ("data", [_, _]) => self.add_resource(Mode::Data, block),
            ("ephemeral", [_, _]) => self.add_resource(Mode::Ephemeral, block),
            ("variable", [_]) => add_named(&mut module.variables, block, overriding),
            ("output", [_]) => add_named(&mut module.outputs, block, overriding),
            ("module", [_]) => add_named(&mut module.calls, block, overriding),
            ("provider", [_]) => return self.add_provider(block),
            (
                "resource" | "data" | "ephemeral" | "variable" | "output" | "module" | "provider",
                _,
            ) => {
                self.leave_out(
                    block.header,
                    format!("this {} has the wrong number of labels", block.kind),
                );
                return self.module.other_blocks.push(block);
            }
            ("locals", _) => return self.add_locals(block),
            ("terraform", _) => {
                module.requirements.add(&block, overriding);
                if let Some(backend) = block.body.blocks_of("backend").next() {
                    module.backend = Some(backend.clone());
                }
                return module.other_blocks.push(block);
            }
            _ => return module.other_blocks.push(block),
        };
        if let Some(Repeat::Block { block, .. }) = &repeat {
            self.leave_out(block.header, declared_twice(&block.kind));
        }
        self.module.repeats.extend(repeat);
    }

    /// In today's language that is a finding. 0.11 is not judged, so there it is unreadable input.
    fn leave_out(&mut self, span: Span, why: String) {
        self.module.complete = false;
        if self.module.dialect == Dialect::Legacy {
            self.problems.push(Problem::at(span, why));
        }
    }

    fn add_resource(&mut self, mode: Mode, block: Block) -> Option<Repeat> {
        let [type_name, name] = block.labels.first_chunk()?.clone();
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
            Some(earlier) => {
                let earlier = earlier.block.header;
                return Some(Repeat::Block { block, earlier });
            }
            None => resources.push(Declaration {
                mode,
                type_name,
                name,
                block,
                outline: Default::default(),
            }),
        }
        None
    }

    fn add_provider(&mut self, block: Block) {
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
    }

    fn add_locals(&mut self, mut block: Block) {
        for local in std::mem::take(&mut block.body.attributes) {
            let earlier = self.module.locals.get(&local.name);
            if let Some(earlier) = earlier.filter(|_| !self.is_overriding()) {
                let (local, earlier) = (local.clone(), earlier.name_span);
                self.leave_out(local.name_span, declared_twice("local"));
                self.module.repeats.push(Repeat::Local { local, earlier });
            }
            self.module.locals.insert(local.name.clone(), local);
        }
        if !block.labels.is_empty() || !block.body.blocks.is_empty() {
            self.module.other_blocks.push(block);
        }
    }
}

fn add_named(
    blocks: &mut Sorted<SmolStr, Block>,
    block: Block,
    overriding: bool,
) -> Option<Repeat> {
    match blocks.entry(block.labels.first()?.clone()) {
        Entry::Vacant(entry) => drop(entry.insert(block)),
        Entry::Occupied(entry) if overriding => merge(&mut entry.into_mut().body, block.body),
        Entry::Occupied(entry) => {
            let earlier = entry.get().header;
            return Some(Repeat::Block { block, earlier });
        }
    }
    None
}

fn declared_twice(kind: &str) -> String {
    format!("this {kind} is declared twice in its module")
}
