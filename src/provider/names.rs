//! Checks the names in a block, and the form in which each is written. Evaluates nothing.

use itertools::Itertools;
use smol_str::SmolStr;

use super::fault::{Fault, Subject};
use super::flaws::Flaws;
use super::hint::Hint;
use super::releases::Versions;
use super::schema::{BlockSchema, Form, Member, Schema, Type, Usage};
use crate::eval::{META_ARGUMENTS, Shape};
use crate::load::{Declaration, Mode, Module, is_json};
use crate::source::{Sources, Span};
use crate::syntax::{Attribute, Block, Body, Expr, ExprKind, block_name};

/// What Terraform itself reads in a provider block, beside what it reserves in a resource.
const PROVIDER_META_ARGUMENTS: [&str; 2] = ["alias", "version"];
/// The block that holds arguments whose names Terraform would take for its own.
pub const ESCAPE: &str = "_";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Resource,
    /// What it leaves out may come from the environment, or be asked for.
    Provider,
    Nested,
    /// Inside a `dynamic` block, which the provider sees only if it makes some block.
    Generated,
}

/// A body, and what the schema says of it.
#[derive(Clone, Copy)]
pub struct Outline<'a> {
    pub name: &'a SmolStr,
    pub header: Span,
    pub body: &'a Body,
    pub role: Role,
    pub schema: &'a BlockSchema,
    /// The versions that have this block.
    pub scope: Versions,
}

pub struct Names<'a, 'r> {
    pub sources: &'a Sources,
    pub module: &'a Module,
    pub flaws: &'a mut Flaws<'r>,
}

impl Role {
    pub fn reserves(self, name: &str) -> bool {
        match self {
            Role::Provider if PROVIDER_META_ARGUMENTS.contains(&name) => true,
            Role::Resource | Role::Provider => name == ESCAPE || META_ARGUMENTS.contains(&name),
            Role::Nested | Role::Generated => false,
        }
    }
}

impl Outline<'_> {
    fn subject(&self, name: &SmolStr) -> Subject {
        Subject {
            owner: self.name.clone(),
            name: name.clone(),
        }
    }

    fn writes(&self, name: &str) -> bool {
        let mut blocks = self.body.blocks.iter();
        self.body.attribute(name).is_some() || blocks.any(|block| block_name(block) == name)
    }
}

impl Names<'_, '_> {
    pub fn check(&mut self, outline: Outline) {
        if !outline.scope.meets(self.flaws.releases.allowed) {
            return;
        }
        let mut mistyped = Vec::new();
        for attribute in &outline.body.attributes {
            if !outline.role.reserves(&attribute.name) {
                mistyped.extend(self.argument(outline, attribute));
            }
        }
        for block in &outline.body.blocks {
            if !outline.role.reserves(block_name(block)) {
                mistyped.extend(self.block(outline, block));
            }
        }
        if outline.role != Role::Provider {
            self.missing(outline, &mistyped);
        }
    }

    /// Gives the name that it is a typo of.
    fn argument(&mut self, outline: Outline, attribute: &Attribute) -> Option<SmolStr> {
        let (name, span) = (&attribute.name, attribute.name_span);
        let module = self.module;
        let meant = self.unknown(outline, name, span, |subject, mut hint| {
            if let Hint::Typo { meant, is_only } = &mut hint {
                let member = outline.schema.member(meant);
                *is_only &= member.is_some_and(|it| may_take(module, it, attribute));
            }
            Fault::UnknownArgument(subject, hint)
        });
        let Some(member) = outline.schema.member(name) else {
            return meant;
        };
        let (subject, scope) = (|| outline.subject(name), outline.scope & member.versions());
        if !matches!(attribute.value.kind, ExprKind::Null) {
            self.read_only(outline, member, span);
        }
        let as_blocks = member.versions_where(Form::is_blocks);
        if as_blocks.is_empty() {
            self.declared_shape(outline, member, attribute);
            return None;
        }
        let is_json = is_json(span, self.sources);
        match is_json.then(|| json_bodies(&attribute.value)).flatten() {
            Some(bodies) => {
                for (header, body) in &bodies {
                    self.nested(outline, member, as_blocks, *header, body);
                }
            }
            None => {
                let fault = || Fault::BlockAsArgument(subject());
                self.flaws.note(span, as_blocks, scope, fault);
            }
        }
        None
    }

    /// Gives the name that it is a typo of.
    fn block(&mut self, outline: Outline, block: &Block) -> Option<SmolStr> {
        let (name, span, is_dynamic) = (block_name(block), block.header, block.kind == "dynamic");
        if is_dynamic && block.labels.len() != 1 {
            return None;
        }
        let meant = self.unknown(outline, name, span, |subject, hint| Fault::UnknownBlock {
            subject,
            hint,
            is_dynamic,
        });
        let Some(member) = outline.schema.member(name) else {
            return meant;
        };
        let (subject, scope) = (|| outline.subject(name), outline.scope & member.versions());
        // JSON syntax cannot say which it means.
        if !is_json(span, self.sources) {
            let as_argument = member.versions_where(|form| !member.takes_blocks(form));
            let fault = || Fault::ArgumentAsBlock(subject());
            self.flaws.note(span, as_argument, scope, fault);
        }
        let as_blocks = member.versions_where(|form| member.takes_blocks(form));
        if !is_dynamic {
            if !block.labels.is_empty() {
                let unlabelled = member.versions_where(|form| !matches!(form.of, Type::Map(_)));
                let fault = || Fault::LabelledBlock(subject());
                self.flaws.note(span, as_blocks & unlabelled, scope, fault);
            }
            if !as_blocks.is_empty() {
                self.read_only(outline, member, span);
            }
            self.nested(outline, member, as_blocks, span, &block.body);
        } else if let Some(content) = generated_body(block) {
            let role = Role::Generated;
            self.nested(
                Outline { role, ..outline },
                member,
                as_blocks,
                span,
                content,
            );
        }
        None
    }

    fn nested(
        &mut self,
        outer: Outline,
        member: &Member,
        among: Versions,
        header: Span,
        body: &Body,
    ) {
        let role = match outer.role {
            Role::Generated => Role::Generated,
            _ => Role::Nested,
        };
        self.check(Outline {
            name: &member.name,
            header,
            body,
            role,
            schema: member.inner(),
            scope: outer.scope & among,
        });
    }

    /// Notes the versions that lack `name`, and gives the name that it is a typo of.
    fn unknown(
        &mut self,
        outline: Outline,
        name: &SmolStr,
        span: Span,
        fault: impl FnOnce(Subject, Hint) -> Fault,
    ) -> Option<SmolStr> {
        let releases = self.flaws.releases;
        let having = outline.schema.member(name).map(Member::versions);
        let having = having.unwrap_or_default();
        let mut meant = None;
        self.flaws.note(span, !having, outline.scope, || {
            let hint = Hint::of_versions(having, Versions::ALL, releases).unwrap_or_else(|| {
                let is_free = |member: &&Member| {
                    let writable = member.versions_where(|form| form.usage != Usage::ReadOnly);
                    let repeats = member.forms.iter().any(Form::is_blocks);
                    writable.meets(releases.allowed) && (repeats || !outline.writes(&member.name))
                };
                let free = outline.schema.members().iter().filter(is_free);
                Hint::of_name(name, &free.map(|each| each.name.as_str()).collect_vec())
            });
            meant = hint.typo_of().map(SmolStr::new);
            fault(outline.subject(name), hint)
        });
        meant
    }

    /// A variable's declared type can rule it out for an argument, whatever its value.
    fn declared_shape(&mut self, outline: Outline, member: &Member, attribute: &Attribute) {
        let (module, expr) = (self.module, &attribute.value);
        let refusing = member.versions_where(|form| misfit(module, &form.of, expr).is_some());
        let Some(form) = member
            .form_in(refusing)
            .filter(|it| it.usage != Usage::ReadOnly)
        else {
            return;
        };
        if let Some((wanted, given)) = misfit(module, &form.of, expr) {
            let fault = || Fault::WrongType {
                subject: outline.subject(&member.name),
                expected: wanted.name(),
                found: given.name(),
                is_inside: !std::ptr::eq(wanted, &form.of),
            };
            let scope = outline.scope & member.versions();
            self.flaws.note(attribute.name_span, refusing, scope, fault);
        }
    }

    fn read_only(&mut self, outline: Outline, member: &Member, span: Span) {
        if outline.role != Role::Generated {
            let refusing = member.versions_where(|form| form.usage == Usage::ReadOnly);
            let releases = self.flaws.releases;
            let fault = || {
                let writable = member.versions_where(|form| form.usage != Usage::ReadOnly);
                let subject = outline.subject(&member.name);
                match Hint::of_versions(writable, Versions::ALL, releases) {
                    Some(later @ Hint::AddedAfter(_)) => Fault::UnknownArgument(subject, later),
                    _ => Fault::ReadOnly(subject),
                }
            };
            let scope = outline.scope & member.versions();
            self.flaws.note(span, refusing, scope, fault);
        }
    }

    /// A name in `mistyped` is reported where it is misspelled.
    fn missing(&mut self, outline: Outline, mistyped: &[SmolStr]) {
        for member in outline.schema.members() {
            let requiring = member.versions_where(Form::is_required);
            let name = &member.name;
            if requiring.is_empty() || outline.writes(name) || mistyped.contains(name) {
                continue;
            }
            let subject = || outline.subject(name);
            let fault = || match member.form_in(requiring).map(|form| form.usage) {
                Some(Usage::Blocks { min, .. }) => Fault::TooFewBlocks(subject(), min),
                _ => Fault::MissingArgument(subject()),
            };
            self.flaws
                .note(outline.header, requiring, outline.scope, fault);
        }
    }
}

/// Whether a mistyped argument's value could stand under the right name. A plural for a single value tells of a list.
fn may_take(module: &Module, meant: &Member, written: &Attribute) -> bool {
    let is_plural = written.name.strip_suffix('s') == Some(&meant.name);
    let given = match &written.value.kind {
        ExprKind::Tuple(_) => Some(Shape::Sequence),
        ExprKind::Object(_) => Some(Shape::Mapping),
        ExprKind::String(_) | ExprKind::Number(_) | ExprKind::Bool(_) => Some(Shape::Primitive),
        _ => Shape::of_variable(module, &written.value),
    };
    let mut wanted = meant.forms.iter().map(|form| form.of.shape());
    wanted.any(|wanted| match (wanted, given) {
        (Some(wanted), Some(given)) => wanted == given,
        (Some(Shape::Primitive), None) => !is_plural,
        _ => true,
    })
}

/// The type or member type that a variable is given for and cannot have, with the variable's shape.
fn misfit<'t>(module: &Module, wanted: &'t Type, expr: &Expr) -> Option<(&'t Type, Shape)> {
    if let (ExprKind::Tuple(items), Type::List(element) | Type::Set(element)) = (&expr.kind, wanted)
    {
        return items.iter().find_map(|item| misfit(module, element, item));
    }
    let given = Shape::of_variable(module, expr)?;
    (wanted.shape()? != given).then_some((wanted, given))
}

/// `is_referred_to` tells whether an expression in its module names the resource.
pub fn unknown_type(
    resource: &Declaration,
    schema: &dyn Schema,
    is_referred_to: bool,
    flaws: &mut Flaws,
) {
    let (mode, name, releases) = (resource.mode, &resource.type_name, flaws.releases);
    let having = |mode| {
        schema
            .resource(mode, name)
            .map(|found| found.versions)
            .unwrap_or_default()
    };
    flaws.note(resource.block.header, !having(mode), Versions::ALL, || {
        let mut modes = [Mode::Managed, Mode::Data].into_iter();
        let other_mode =
            modes.find(|other| *other != mode && having(*other).meets(releases.allowed));
        let near = || {
            let types = schema.type_names(mode).into_iter();
            let known = types.filter(|(_, versions)| versions.meets(releases.allowed));
            Hint::of_name(name, &known.map(|(name, _)| name).collect_vec())
        };
        // A name that the provider has in another mode is not misspelled.
        let hint = Hint::of_versions(having(mode), Versions::ALL, releases).unwrap_or_else(|| {
            if other_mode.is_some() {
                Hint::None
            } else {
                near()
            }
        });
        Fault::UnknownType {
            mode,
            name: name.clone(),
            hint,
            other_mode,
            is_referred_to,
        }
    });
}

/// Terraform does not look at the content of a dynamic block that it knows to make nothing.
pub fn generated_body(dynamic: &Block) -> Option<&Body> {
    let is_empty = match &dynamic.body.attribute("for_each")?.value.kind {
        ExprKind::Tuple(items) => items.is_empty(),
        ExprKind::Object(entries) => entries.is_empty(),
        _ => false,
    };
    let content = dynamic.body.blocks_of("content").next()?;
    (!is_empty).then_some(&content.body)
}

/// The blocks that a JSON object, or an array of objects, stands for. `None` for any other value.
fn json_bodies(expr: &Expr) -> Option<Vec<(Span, Body)>> {
    let body = |expr: &Expr| Body::of_object(expr).map(|body| (expr.span.part(0..1), body));
    match &expr.kind {
        ExprKind::Null => Some(Vec::new()),
        ExprKind::Tuple(items) => items.iter().map(body).collect(),
        _ => Some(vec![body(expr)?]),
    }
}
