//! Whether each provider configuration that a block asks for is there.

use std::collections::BTreeSet;
use std::fmt;

use smol_str::SmolStr;

use super::mistake::{Condition, Owner, Topic};
use super::review::Review;
use super::uses::Reference;
use super::versions::required_providers;
use crate::load::{Module, configures_provider};
use crate::syntax::{Access, Attribute, Block, Expr, ExprKind};

/// `aws`, or `aws.west`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProviderName {
    name: SmolStr,
    alias: Option<SmolStr>,
}

impl fmt::Display for ProviderName {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.alias {
            Some(alias) => write!(out, "{}.{alias}", self.name),
            None => write!(out, "{}", self.name),
        }
    }
}

impl ProviderName {
    fn new(name: &str, alias: Option<&str>) -> ProviderName {
        let (name, alias) = (name.into(), alias.map(SmolStr::new));
        ProviderName { name, alias }
    }

    /// OpenTofu lets a key follow the alias.
    fn written(expr: &Expr) -> Option<ProviderName> {
        if let Some(text) = expr.written_text() {
            let mut parts = text.split('.');
            return Some(ProviderName::new(parts.next()?, parts.next()));
        }
        // Here the keyword is the name of a provider.
        if matches!(expr.kind, ExprKind::Null) {
            return Some(ProviderName::new("null", None));
        }
        let reference = Reference::of(expr)?;
        match reference.accesses {
            [] => Some(ProviderName::new(reference.root, None)),
            [Access::Attribute(alias)] | [Access::Attribute(alias), Access::Index(_)] => {
                Some(ProviderName::new(reference.root, Some(alias)))
            }
            _ => None,
        }
    }

    pub fn configured_by(provider: &Block) -> Option<ProviderName> {
        let alias = match provider.body.attribute("alias") {
            Some(alias) => Some(alias.value.written_text()?),
            None => None,
        };
        Some(ProviderName::new(
            provider.labels.first()?,
            alias.as_deref(),
        ))
    }

    pub fn used_by(resource: &Block) -> Option<ProviderName> {
        match resource.body.attribute("provider") {
            Some(provider) => ProviderName::written(&provider.value),
            None => Some(ProviderName::new(
                resource.labels.first()?.split('_').next()?,
                None,
            )),
        }
    }
}

fn passed_by(call: &Block) -> &[(Expr, Expr)] {
    match call.body.attribute("providers").map(|map| &map.value.kind) {
        Some(ExprKind::Object(entries)) => entries,
        _ => &[],
    }
}

/// Each expression that names one of the module's own configurations, with its block.
fn requests(module: &Module) -> impl Iterator<Item = (&Block, &Expr)> {
    let resources = module.resources.iter().map(|resource| &resource.block);
    let direct = resources
        .chain(module.other_blocks_of("import"))
        .filter_map(|block| Some((block, &block.body.attribute("provider")?.value)));
    let calls = module.calls.values();
    direct.chain(calls.flat_map(|call| passed_by(call).iter().map(move |(_, ours)| (call, ours))))
}

fn configured(module: &Module) -> BTreeSet<ProviderName> {
    module
        .providers
        .iter()
        .filter_map(ProviderName::configured_by)
        .collect()
}

/// The `configuration_aliases`, which callers must pass.
fn expected(module: &Module) -> impl Iterator<Item = &Expr> {
    let entries = required_providers(module);
    let lists = entries.filter_map(|(_, entry)| entry.value.field("configuration_aliases"));
    lists.flat_map(|list| match &list.kind {
        ExprKind::Tuple(items) => &**items,
        _ => &[],
    })
}

/// Terraform does not read a `provider` block that nothing uses.
pub fn may_be_unused(review: &Review, block: &Block) -> bool {
    let name = Some(block).filter(|block| block.kind == "provider");
    let Some(name) = name.and_then(ProviderName::configured_by) else {
        return false;
    };
    let heirs = review.callees.values().filter(|_| name.alias.is_none());
    let modules = heirs.chain([&review.module]);
    let mut resources = modules.flat_map(|module| &module.resources);
    !resources.any(|each| ProviderName::used_by(&each.block).as_ref() == Some(&name))
}

/// Whether not even a module is handed it. One without an alias is inherited by every call.
pub fn is_unused(review: &Review, block: &Block) -> bool {
    let has_no_heir = review.module.calls.is_empty();
    let name = ProviderName::configured_by(block);
    let Some(name) = name.filter(|it| it.alias.is_some() || has_no_heir) else {
        return false;
    };
    let mut requested = requests(review.module).filter_map(|(_, it)| ProviderName::written(it));
    may_be_unused(review, block) && !requested.any(|it| it == name)
}

pub fn judge(review: &Review) {
    let module = review.module;
    let mut known = configured(module);
    known.extend(expected(module).filter_map(ProviderName::written));
    for (block, expr) in requests(module) {
        judge_request(review, &known, Owner::Block(block), expr);
    }
    for (name, call) in &module.calls {
        if let Some(map) = call.body.attribute("providers")
            && !matches!(map.value.kind, ExprKind::Object(_))
        {
            let message =
                "`providers` must be a map that is written out, as in `{ aws = aws.west }`";
            review.report(Owner::Block(call).mistake(Topic::MetaArgument, map.value.span, message));
        } else if let Some(callee) = review.callees.get(name.as_str()) {
            judge_passed(review, call, callee);
            judge_own_providers(review, call, callee);
        }
    }
}

fn judge_request(review: &Review, known: &BTreeSet<ProviderName>, owner: Owner, expr: &Expr) {
    let Some(name) = ProviderName::written(expr) else {
        let message =
            "a provider is chosen by its name and alias, as in `aws.west`, and cannot be computed";
        return review.report(owner.mistake(Topic::MetaArgument, expr.span, message));
    };
    let Some(alias) = name.alias.as_ref().filter(|_| !known.contains(&name)) else {
        return;
    };
    // A caller may pass any alias, declared or not.
    let condition = match review.module.is_configured() {
        true => Condition::InRoot,
        false => Condition::InRootUnless("a caller outside the scan passes it"),
    };
    let siblings = known.iter().filter(|other| other.name == name.name);
    let found = review.suggestion(alias, siblings.filter_map(|other| other.alias.as_deref()));
    let found = found.map(|found| found.after(&format!("{}.", name.name)));
    let message = format!("no `provider` block in this module configures `{name}`");
    let mistake = owner.mistake(Topic::MissingProvider, expr.span, message);
    let mistake = mistake.suggest(found, review.place_of(&name.to_string(), expr.span));
    review.report(mistake.for_lack_of(alias).only(condition));
}

/// A configuration with an alias is never inherited.
fn judge_passed(review: &Review, call: &Block, callee: &Module) {
    let mut supplied = configured(callee);
    supplied.extend(
        passed_by(call)
            .iter()
            .filter_map(|(theirs, _)| ProviderName::written(theirs)),
    );
    for expr in expected(callee).chain(requests(callee).map(|(_, expr)| expr)) {
        if let Some(name) = ProviderName::written(expr)
            && let Some(alias) = &name.alias
            && supplied.insert(name.clone())
            && !review.loader.callee_may_gain(callee, alias)
        {
            let message =
                format!("the module needs the provider `{name}`, which this call does not pass");
            let mistake = Owner::Block(call).mistake(Topic::MissingProvider, call.header, message);
            let mistake = mistake.related(expr.span, "needed here");
            review.report(mistake.help(format!("add `{name}` to the call's `providers`")));
        }
    }
}

fn judge_own_providers(review: &Review, call: &Block, callee: &Module) {
    let is_set = |argument: &&Attribute| match argument.name.as_str() {
        "count" | "for_each" => true,
        "depends_on" => matches!(&argument.value.kind, ExprKind::Tuple(items) if !items.is_empty()),
        _ => false,
    };
    if let Some(argument) = call.body.attributes.iter().find(is_set)
        && configures_provider(callee)
    {
        let name = &argument.name;
        let message =
            format!("a module that configures its own provider cannot be called with `{name}`");
        let mistake = Owner::Block(call).mistake(Topic::MetaArgument, argument.value.span, message);
        review.report(
            mistake.help("move the `provider` block to the caller, and pass it in `providers`"),
        );
    }
}
