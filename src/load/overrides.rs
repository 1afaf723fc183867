//! How a block in an override file changes the block that it names.

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::directory::ModuleFile;
use crate::source::{Sources, Span};
use crate::syntax::{Block, Body};

/// An argument replaces the one of its name, and a nested block replaces all of its kind. Only
/// `lifecycle` is merged argument by argument.
pub fn merge(base: &mut Body, mut overriding: Body) {
    let is_lifecycle = |block: &&mut Block| block.kind == "lifecycle";
    if let Some(earlier) = base.blocks.iter_mut().find(is_lifecycle) {
        for later in overriding
            .blocks
            .extract_if(.., |block| is_lifecycle(&block))
        {
            merge(&mut earlier.body, later.body);
        }
    }
    // JSON syntax writes nested blocks as arguments, so either form replaces the other.
    let arguments = overriding
        .attributes
        .iter()
        .map(|attribute| &attribute.name);
    let replaced: FxHashSet<&SmolStr> = arguments
        .chain(overriding.blocks.iter().map(generated_kind))
        .collect();
    base.attributes
        .retain(|attribute| !replaced.contains(&attribute.name));
    base.blocks
        .retain(|block| !replaced.contains(generated_kind(block)));
    base.attributes.extend(overriding.attributes);
    base.blocks.extend(overriding.blocks);
}

fn generated_kind(block: &Block) -> &SmolStr {
    match &*block.labels {
        [kind] if block.kind == "dynamic" => kind,
        _ => &block.kind,
    }
}

/// The words in the override blocks that do not parse. Whatever they name may have been changed,
/// so it is left out too.
pub struct BrokenOverrides<'s>(FxHashSet<&'s str>);

impl<'s> BrokenOverrides<'s> {
    pub fn among(files: &[ModuleFile], sources: &'s Sources) -> BrokenOverrides<'s> {
        let overrides = files.iter().filter(|file| file.is_override);
        let errors = overrides.flat_map(|file| &file.parsed.errors);
        let texts = errors.map(|error| sources.snippet(error.skipped));
        BrokenOverrides(texts.flat_map(words).collect())
    }

    /// Removes from a file the blocks and locals that they name, and gives the blocks' spans.
    pub fn remove_from(&self, file: &mut Body) -> Vec<Span> {
        if self.0.is_empty() {
            return Vec::new();
        }
        let is_named = |name: &SmolStr| words(name).all(|word| self.0.contains(word));
        for locals in file
            .blocks
            .iter_mut()
            .filter(|block| block.kind == "locals")
        {
            locals
                .body
                .attributes
                .retain(|local| !is_named(&local.name));
        }
        let is_overridden =
            |block: &mut Block| !block.labels.is_empty() && block.labels.iter().all(is_named);
        let removed = file.blocks.extract_if(.., is_overridden);
        removed.map(|block| block.span).collect()
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && !matches!(letter, '_' | '-'))
}
