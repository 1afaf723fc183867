//! Holds each block to its shape, and lists the arguments with what is in scope at each.

use itertools::Itertools;

use super::grammar::{FILE, Others, Role, Shape};
use super::mistake::{Condition, Mistake, Owner, Topic};
use super::suggestion::Suggestion;
use super::uses::Reference;
use crate::load::{Module, is_json};
use crate::source::Sources;
use crate::spelling::typo_of;
use crate::syntax::{Attribute, Block};

/// The part of a top-level block that an argument is in.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Section {
    #[default]
    Body,
    Postcondition,
    /// A provisioner, or a connection that one uses.
    Provisioner,
    DestroyProvisioner,
}

#[derive(Clone, Default)]
pub struct Scope<'m> {
    pub has_count: bool,
    pub has_for_each: bool,
    pub section: Section,
    /// Of the `dynamic` blocks around.
    pub iterators: Vec<&'m str>,
}

pub struct Site<'m> {
    pub owner: Owner<'m>,
    pub argument: &'m Attribute,
    pub role: Role,
    pub scope: Scope<'m>,
}

pub struct Outline<'m> {
    sources: &'m Sources,
    pub sites: Vec<Site<'m>>,
    pub mistakes: Vec<Mistake>,
    /// Some top-level block is misspelt or unread, and may be meant to declare something.
    pub has_unread_blocks: bool,
}

pub fn top_level_blocks(module: &Module) -> impl Iterator<Item = &Block> {
    let named = [&module.variables, &module.outputs, &module.calls];
    let named = named.into_iter().flat_map(|blocks| blocks.values());
    let resources = module.resources.iter().map(|resource| &resource.block);
    named
        .chain(resources)
        .chain(&module.providers)
        .chain(&module.other_blocks)
}

impl<'m> Outline<'m> {
    pub fn of(module: &'m Module, sources: &'m Sources) -> Outline<'m> {
        let mut outline = Outline {
            sources,
            sites: Vec::new(),
            mistakes: Vec::new(),
            has_unread_blocks: false,
        };
        outline
            .sites
            .extend(module.locals.values().map(|local| Site {
                owner: Owner::Local(local),
                argument: local,
                role: Role::Value,
                scope: Scope::default(),
            }));
        for block in top_level_blocks(module) {
            let shape = FILE.block(&block.kind);
            outline.has_unread_blocks |=
                shape.is_none_or(|shape| shape.labels.len() != block.labels.len());
            let owner = Owner::Block(block);
            match shape {
                Some(shape) => outline.block(owner, block, shape, scope_of(block)),
                None => outline.unknown_block(owner, block, "a file", &FILE),
            }
        }
        for argument in &module.top_level_arguments {
            // A `check` in JSON is not read, and may hold a data source.
            outline.has_unread_blocks |= argument.name == "check";
            let message = format!("`{}` is set outside any block", argument.name);
            let mistake = Owner::TopLevelArgument(argument).mistake(
                Topic::Block,
                argument.name_span,
                message,
            );
            outline.refuse(mistake.help("values for variables belong in a `.tfvars` file"));
        }
        outline
    }

    fn refuse(&mut self, mistake: Mistake) {
        // JSON does not tell blocks from arguments, so their shapes are not judged there.
        if !is_json(mistake.span, self.sources) {
            self.mistakes.push(mistake);
        }
    }

    fn block(&mut self, owner: Owner<'m>, block: &'m Block, shape: &Shape, scope: Scope<'m>) {
        if block.labels.len() != shape.labels.len() {
            let message = match shape.labels {
                [] => format!("`{}` takes no label", block.kind),
                labels => format!(
                    "`{}` must be followed by {}",
                    block.kind,
                    labels.join(" and ")
                ),
            };
            return self.refuse(owner.mistake(Topic::Block, block.header, message));
        }
        // In JSON a nested block looks like an argument, whose references must still be read.
        let type_name = block
            .labels
            .first()
            .filter(|_| !is_json(block.header, self.sources));
        let is_open = !matches!(shape.others, Others::Ignored);
        let shape = match type_name.filter(|_| is_open) {
            Some(type_name) => shape.of_type(&block.kind, type_name),
            None => shape,
        };
        self.body(owner, block, shape, &scope);
    }

    fn body(&mut self, owner: Owner<'m>, block: &'m Block, shape: &Shape, scope: &Scope<'m>) {
        for argument in &block.body.attributes {
            let role = match (shape.role_of(&argument.name), shape.others) {
                (Some(role), _) => role,
                (None, Others::Arguments(role) | Others::Schema(role, _)) => role,
                (None, Others::Ignored) => continue,
                (None, Others::Refused) => {
                    self.unknown_argument(owner, block, argument, shape);
                    continue;
                }
            };
            self.sites.push(Site {
                owner,
                argument,
                role,
                scope: scope.clone(),
            });
        }
        for nested in &block.body.blocks {
            let Some(inner) = scope.inside(block, nested, shape) else {
                continue;
            };
            match (shape.block(&nested.kind), shape.others) {
                (Some(listed), _) => self.block(owner, nested, listed, inner),
                (None, Others::Schema(_, open)) => self.body(owner, nested, open, &inner),
                (None, Others::Ignored) => {}
                (None, Others::Refused | Others::Arguments(_)) => {
                    let type_name = block.labels.first().filter(|_| block.labels.len() == 2);
                    let parent = format!("`{}`", type_name.unwrap_or(&block.kind));
                    self.unknown_block(owner, nested, &parent, shape);
                }
            }
        }
        self.missing(owner, block, shape);
        self.repeated(owner, block, shape);
    }

    fn missing(&mut self, owner: Owner, block: &Block, shape: &Shape) {
        for name in shape.required {
            // What is written in the wrong form, or misspelt, is reported where it is.
            let arguments = block.body.attributes.iter().map(|each| each.name.as_str());
            let blocks = block.body.blocks.iter().map(|each| each.kind.as_str());
            let is_refused = matches!(shape.others, Others::Refused);
            let mut written = arguments.chain(blocks);
            let is_meant = |written| is_refused && typo_of(written, [*name]).is_some();
            if !written.any(|written| written == *name || is_meant(written)) {
                let message = format!("this `{}` block lacks `{name}`", block.kind);
                self.refuse(owner.mistake(Topic::Block, block.header, message));
            }
        }
    }

    fn repeated(&mut self, owner: Owner, block: &Block, shape: &Shape) {
        for (kind, _) in shape.blocks.iter().filter(|(_, shape)| shape.is_single) {
            if let Some((first, again)) = block.body.blocks_of(kind).next_tuple() {
                let message = format!("`{}` takes only one `{kind}` block", block.kind);
                let mistake = owner.mistake(Topic::Duplicate, again.header, message);
                self.refuse(mistake.related(first.header, "the first is here"));
            }
        }
    }

    fn unknown_argument(
        &mut self,
        owner: Owner,
        block: &Block,
        argument: &Attribute,
        shape: &Shape,
    ) {
        let (name, span) = (&argument.name, argument.name_span);
        let message = format!("`{}` takes no argument `{name}` here", block.kind);
        let mistake = owner.mistake(Topic::Block, span, message);
        if shape.block(name).is_some() {
            return self.refuse(mistake.help("it is a block: remove the `=`"));
        }
        let names = shape.arguments.iter().map(|(name, _)| *name);
        let unset = names.filter(|name| block.body.attribute(name).is_none());
        let mistake = mistake.suggest(Suggestion::among(name, unset), Some(span));
        self.refuse(mistake.only(Condition::InKnownVersions));
    }

    fn unknown_block(&mut self, owner: Owner, block: &Block, parent: &str, shape: &Shape) {
        let kind = &block.kind;
        let message = format!("{parent} takes no `{kind}` block");
        let mistake = owner.mistake(Topic::Block, block.header, message);
        let kinds = shape.blocks.iter().map(|(kind, _)| *kind);
        let suggestion = Suggestion::among(kind, kinds);
        let takes_any_argument = matches!(shape.others, Others::Arguments(_));
        if shape.role_of(kind).is_some() || (takes_any_argument && block.labels.is_empty()) {
            return self.refuse(mistake.help(format!("to set an argument, write `{kind} = ...`")));
        }
        let mut mistake = mistake.suggest(suggestion, Some(block.header.part(0..kind.len())));
        if std::ptr::eq(shape, &FILE) && mistake.help.is_none() {
            mistake = mistake.help(where_it_belongs(kind));
        }
        self.refuse(mistake.only(Condition::InKnownVersions));
    }
}

/// The help for a block that a file does not take.
fn where_it_belongs(kind: &str) -> String {
    // From the end, so that `resource` comes before the rarer blocks that share its parts.
    let mut parents = FILE.blocks.iter().rev();
    match parents.find(|(_, shape)| shape.block(kind).is_some()) {
        Some((parent, _)) => {
            format!("move it into the block that it belongs to, such as `{parent}`")
        }
        None => "give it a kind, such as `resource` or `variable`, or move it into the block that it belongs to"
            .to_owned(),
    }
}

fn scope_of<'m>(block: &Block) -> Scope<'m> {
    Scope {
        has_count: block.body.attribute("count").is_some(),
        has_for_each: block.body.attribute("for_each").is_some(),
        ..Scope::default()
    }
}

impl<'m> Scope<'m> {
    /// `None` for a connection that no provisioner uses, which Terraform does not read.
    fn inside(&self, parent: &'m Block, nested: &'m Block, shape: &Shape) -> Option<Scope<'m>> {
        let mut inner = self.clone();
        if shape.block(&nested.kind).is_none() {
            return Some(inner);
        }
        match nested.kind.as_str() {
            "content" => inner.iterators.extend(iterator_of(parent)),
            "postcondition" => inner.section = Section::Postcondition,
            "provisioner" => inner.section = section_of(nested),
            "connection" if parent.kind == "resource" => {
                let sections = parent.body.blocks_of("provisioner").map(section_of);
                inner.section =
                    sections.max_by_key(|section| *section == Section::DestroyProvisioner)?;
            }
            _ => {}
        }
        Some(inner)
    }
}

fn iterator_of(dynamic: &Block) -> Option<&str> {
    match dynamic.body.attribute("iterator") {
        Some(iterator) => Some(Reference::of(&iterator.value)?.root),
        None => dynamic.labels.first().map(|label| label.as_str()),
    }
}

fn section_of(provisioner: &Block) -> Section {
    let when = provisioner.body.attribute("when");
    match when.and_then(|when| Reference::of(&when.value)) {
        Some(keyword) if keyword.root == "destroy" => Section::DestroyProvisioner,
        _ => Section::Provisioner,
    }
}
