//! Finds the provider block that configures a resource, through aliases and `providers` maps.

use smol_str::{SmolStr, format_smolstr};

use super::module::ModuleInstance;
use super::scope::Scope;
use super::{Configuration, Resource};
use crate::syntax::{Access, Block, Expr, ExprKind};
use crate::value::Value;

impl<'c> Resource<'c> {
    /// An argument, or the nested blocks of one kind, in the provider block for this resource.
    pub fn provider_argument(self, name: &str) -> Option<Value> {
        let (module, block) = self.provider_block()?;
        self.config.read_provider(module, block, name)
    }

    /// Whether both are made by the same provider configuration, and so in the same account.
    pub fn shares_provider_with(self, other: Resource<'c>) -> bool {
        let (own, others) = (self.provider_home(), other.provider_home());
        own.0.id == others.0.id && own.1 == others.1
    }

    fn provider_block(self) -> Option<(&'c ModuleInstance<'c>, &'c Block)> {
        let (module, key) = self.provider_home();
        Some((module, configured_in(module, &key)?))
    }

    /// The module that configures the provider, or else the root, and the provider's name there.
    fn provider_home(self) -> (&'c ModuleInstance<'c>, SmolStr) {
        let implied = self.provider();
        let named = self
            .body()
            .attribute("provider")
            .and_then(|argument| provider_key(&argument.value));
        let (mut module, mut key) = (
            self.instance.module,
            named.unwrap_or_else(|| implied.into()),
        );
        while let Some(caller) = module
            .caller
            .filter(|_| configured_in(module, &key).is_none())
        {
            key = passed_as(caller.call, &key).unwrap_or(key);
            module = caller.module;
        }
        (module, key)
    }
}

impl<'c> Configuration<'c> {
    /// An argument of the root's provider block that has no alias.
    pub fn provider_argument(&'c self, provider: &str, name: &str) -> Option<Value> {
        self.read_provider(self.root, configured_in(self.root, provider)?, name)
    }

    fn read_provider(
        &'c self,
        module: &'c ModuleInstance<'c>,
        block: &Block,
        name: &str,
    ) -> Option<Value> {
        let (_, span) =
            super::body::argument_names(&block.body).find(|(written, _)| *written == name)?;
        let value = module.slots.get(self, span, span, || {
            Ok(Scope::new(self, module).read(&block.body, name))
        });
        Some(value).filter(|value| !value.is_null())
    }
}

/// A block with nothing but an alias or a version only asks the caller for a configuration.
fn configured_in<'c>(module: &ModuleInstance<'c>, key: &str) -> Option<&'c Block> {
    let (name, alias) = key
        .split_once('.')
        .map_or((key, None), |(name, alias)| (name, Some(alias)));
    module.source.providers.iter().find(|block| {
        let own_alias = block
            .body
            .attribute("alias")
            .and_then(|alias| provider_key(&alias.value));
        let configures = |name: &SmolStr| !matches!(name.as_str(), "alias" | "version");
        block.labels.first().is_some_and(|label| label == name)
            && own_alias.as_deref() == alias
            && (!block.body.blocks.is_empty()
                || block
                    .body
                    .attributes
                    .iter()
                    .any(|argument| configures(&argument.name)))
    })
}

fn passed_as(call: &Block, key: &str) -> Option<SmolStr> {
    let ExprKind::Object(entries) = &call.body.attribute("providers")?.value.kind else {
        return None;
    };
    let (_, outer) = entries
        .iter()
        .find(|(inner, _)| provider_key(inner).is_some_and(|inner| inner == key))?;
    provider_key(outer)
}

/// `aws` or `aws.alias`.
fn provider_key(expr: &Expr) -> Option<SmolStr> {
    match &expr.kind {
        ExprKind::Variable(name) => Some(name.clone()),
        ExprKind::String(key) => Some(key.text.clone()),
        ExprKind::Traversal(base, accesses) => match accesses.first()? {
            Access::Attribute(alias) => Some(format_smolstr!("{}.{alias}", provider_key(base)?)),
            _ => None,
        },
        _ => None,
    }
}
