//! A module instance: its variables, locals, outputs, resources and calls.

use smol_str::{SmolStr, format_smolstr};

use super::budget::MAX_MODULE_DEPTH;
use super::expansion::{Instance, Repetition};
use super::failure::{Evaluated, Failure};
use super::memo::Memo;
use super::resource::ResourceInstance;
use super::scope::Scope;
use super::types::Type;
use super::{Configuration, Setup};
use crate::load::{AssignmentSource, Declaration, Module, NoModule};
use crate::source::Span;
use crate::syntax::{Attribute, Block};
use crate::value::{
    Kind, ListBuilder, ModuleId, ObjectBuilder, ObjectKind, Reason, ResourceId, Step, StepKind,
    Unknown, Value,
};

pub struct ModuleInstance<'c> {
    pub id: ModuleId,
    pub source: &'c Module,
    pub caller: Option<Caller<'c>>,
    pub instance: Instance<'c>,
    /// As in `module.a["x"].module.b.`, or empty for the root.
    pub prefix: SmolStr,
    /// The names of the calls, joined by dots, as `modules.json` has them.
    key: SmolStr,
    /// By the place where each variable, local, output, resource or call is declared.
    pub slots: Memo<Span>,
}

#[derive(Clone, Copy)]
pub struct Caller<'c> {
    pub module: &'c ModuleInstance<'c>,
    pub call: &'c Block,
}

impl<'c> ModuleInstance<'c> {
    pub fn root(source: &'c Module) -> ModuleInstance<'c> {
        let (suffix, guards) = (SmolStr::default(), Vec::new());
        ModuleInstance {
            id: ModuleId(0),
            source,
            caller: None,
            instance: Instance {
                repetition: Repetition::Single,
                suffix,
                guards,
                representative: false,
                switch: None,
            },
            prefix: SmolStr::default(),
            key: SmolStr::default(),
            slots: Memo::default(),
        }
    }

    /// This instance, then each one that leads to it.
    pub fn ancestry(&'c self) -> impl Iterator<Item = &'c ModuleInstance<'c>> {
        std::iter::successors(Some(self), |module| Some(module.caller?.module))
    }
}

impl<'c> Scope<'c, '_> {
    /// The module's own scope, without the names that the current expression has brought in.
    fn top(self) -> Scope<'c, 'c> {
        Scope::new(self.config, self.module)
    }

    fn slot(self, span: Span, compute: impl FnOnce(Scope<'c, 'c>) -> Evaluated) -> Value {
        self.module
            .slots
            .get(self.config, span, span, || compute(self.top()))
    }

    pub fn local(self, local: &Attribute) -> Value {
        self.slot(local.name_span, |scope| {
            let step = Step::new(
                StepKind::Local,
                format_smolstr!("local.{}", local.name),
                local.name_span,
            );
            Ok(scope.eval(&local.value)?.through(step))
        })
    }

    pub fn output(self, name: &str, block: &Block) -> Value {
        self.slot(block.header, |scope| {
            let argument = block
                .body
                .attribute("value")
                .ok_or_else(|| Failure::fatal(block.header, "the output has no value"))?;
            let step = Step::new(
                StepKind::Output,
                format_smolstr!("{}{name}", scope.module.prefix),
                argument.name_span,
            );
            Ok(scope.eval(&argument.value)?.through(step))
        })
    }

    pub fn variable(self, name: &str, block: &Block) -> Value {
        self.slot(block.header, |scope| {
            let name = format_smolstr!("var.{name}");
            let is_sensitive = scope.is_sensitive(block);
            let discreet = |failure: Failure| match is_sensitive {
                true => failure.withheld(&name),
                false => failure,
            };
            if is_sensitive {
                scope.refuse_call_in_input(block).map_err(discreet)?;
            }
            let given = scope.given(&name, block).map_err(discreet)?;
            let given = given
                .filter(|value| !value.is_null() || scope.flag(block, "nullable") != Some(false));
            let value = match given {
                Some(value) => value,
                None => scope.default(name.clone(), block).map_err(discreet)?,
            };
            // Before the conversion, whose failure may point at the value.
            let value = if is_sensitive {
                scope.config.conceal(value)
            } else {
                value
            };
            let Some(constraint) = block.body.attribute("type").filter(|_| !value.is_opaque())
            else {
                return Ok(value);
            };
            let (span, constraint) = (
                value.span(),
                Type::parse(&constraint.value, &|default| scope.eval(default))?,
            );
            let holds_secret = value.size().sensitive;
            constraint.convert(value).map_err(|why| match holds_secret {
                true => Failure::fatal(span, format!("the sensitive value does not fit {name}")),
                false => Failure::fatal(span, format!("the value does not fit {name}: {why}")),
            })
        })
    }

    pub fn is_sensitive(self, block: &Block) -> bool {
        self.flag(block, "sensitive") == Some(true) || self.flag(block, "ephemeral") == Some(true)
    }

    fn flag(self, block: &Block, name: &str) -> Option<bool> {
        self.eval(&block.body.attribute(name)?.value)
            .ok()?
            .to_bool()
    }

    /// What the caller, or for a root the user, gave to a variable.
    fn given(self, name: &SmolStr, block: &Block) -> Evaluated<Option<Value>> {
        let bare_name = block.labels.first().map_or("", SmolStr::as_str);
        let Some(caller) = self.module.caller else {
            let Some(assignment) = self.config.assignments.get(bare_name) else {
                return Ok(None);
            };
            let span = if matches!(assignment.source, AssignmentSource::File) {
                assignment.value.span
            } else {
                block.header
            };
            return Ok(Some(self.eval(&assignment.value)?.through(Step::new(
                StepKind::Input,
                name.clone(),
                span,
            ))));
        };
        let Some(argument) = caller.call.body.attribute(bare_name) else {
            return Ok(None);
        };
        let outside = Scope {
            repetition: &self.module.instance.repetition,
            ..Scope::new(self.config, caller.module)
        };
        let name = format_smolstr!("{}{name}", self.module.prefix);
        let step = Step::new(StepKind::Argument, name, argument.name_span);
        Ok(Some(outside.eval(&argument.value)?.through(step)))
    }

    fn default(self, name: SmolStr, block: &Block) -> Evaluated {
        let is_root = self.module.caller.is_none();
        match block.body.attribute("default") {
            Some(default) if !is_root || self.config.defaults_apply => {
                let kind = if is_root {
                    StepKind::RootDefault
                } else {
                    StepKind::ModuleDefault
                };
                let value = self.eval(&default.value)?;
                if is_root && is_empty(&value) && self.config.awaits_caller() {
                    let why = Unknown::new(Reason::Variable, name, block.header);
                    return Ok(Value::unknown(why, block.header));
                }
                Ok(value.through(Step::new(kind, name, default.name_span)))
            }
            _ if is_root && !self.config.is_root() => Ok(Value::unknown(
                Unknown::new(Reason::Variable, name, block.header),
                block.header,
            )),
            _ => Ok(self.config.unknown(Reason::Variable, name, block.header)),
        }
    }

    /// The instances of a resource block.
    pub fn resources(self, declaration: &'c Declaration) -> Value {
        self.slot(declaration.block.header, |scope| {
            scope.expand(&declaration.block, |instance| {
                let mut instances = scope.config.instances.borrow_mut();
                let id = ResourceId(instances.len());
                instances.push(scope.config.storage.resources.alloc(ResourceInstance::new(
                    id,
                    scope.module,
                    declaration,
                    instance,
                    scope.config.setup.provider,
                )));
                Kind::Resource(id)
            })
        })
    }

    /// The instances of a module call; an unknown value if the module cannot be read.
    pub fn modules(self, name: &str, call: &'c Block) -> Value {
        self.slot(call.header, |scope| {
            let (config, parent) = (scope.config, scope.module);
            let key = if parent.key.is_empty() {
                name.into()
            } else {
                format_smolstr!("{}.{name}", parent.key)
            };
            let source = match scope.callee(&key, call) {
                Ok(source) => source,
                Err(why) => return scope.unread_module(name, call, why),
            };
            if parent
                .ancestry()
                .any(|outer| outer.source.dir == source.dir)
            {
                return Err(Failure::limit(call.header, "the module calls itself"));
            }
            if parent.ancestry().count() > MAX_MODULE_DEPTH {
                return Err(Failure::limit(
                    call.header,
                    format!("modules are nested more than {MAX_MODULE_DEPTH} deep"),
                ));
            }
            config
                .budget
                .admit_module(config.modules.borrow().len(), call.header)?;
            scope.expand(call, |instance| {
                let mut modules = config.modules.borrow_mut();
                let id = ModuleId(modules.len());
                let prefix = format_smolstr!("{}module.{name}{}.", parent.prefix, instance.suffix);
                let (caller, key, slots) = (
                    Some(Caller {
                        module: parent,
                        call,
                    }),
                    key.clone(),
                    Memo::default(),
                );
                modules.push(config.storage.modules.alloc(ModuleInstance {
                    id,
                    source,
                    caller,
                    instance,
                    prefix,
                    key,
                    slots,
                }));
                Kind::Module(id)
            })
        })
    }

    /// OpenTofu 1.8 and Terraform 1.15 let `source` use variables and locals.
    fn callee(self, key: &str, call: &Block) -> Result<&'c Module, NoModule> {
        let source = self.read(&call.body, "source");
        let missing = |cause: &str| NoModule::Missing(format!("its source {cause}"));
        let source = match source.as_str() {
            _ if source.size().sensitive => return Err(missing("is sensitive")),
            _ if !source.is_known() => {
                return Err(missing(&format!("is not known: {}", source.why_unknown())));
            }
            None | Some("") => return Err(missing("is not an address")),
            Some(source) => source,
        };
        let Setup { loader, root, .. } = self.config.setup;
        loader.callee(root, self.module.source, key, source, call)
    }

    /// Expanded like any other call, so that one that is switched off hides nothing.
    fn unread_module(self, name: &str, call: &Block, why: NoModule) -> Evaluated {
        let address = format_smolstr!("{}module.{name}", self.module.prefix);
        let unknown = match why {
            NoModule::NotInstalled => {
                Unknown::new(Reason::ModuleNotInstalled, address, call.header)
            }
            NoModule::Missing(why) => Unknown::new(
                Reason::ModuleMissing,
                format!("{address}: {why}"),
                call.header,
            ),
        };
        self.expand(call, |_| {
            self.config.note(&unknown);
            Kind::Unknown(unknown.renewed())
        })
    }
}

impl<'c> Configuration<'c> {
    pub(super) fn outputs(&'c self, id: ModuleId, span: Span) -> Value {
        let scope = Scope::new(self, self.module(id));
        let mut outputs = ObjectBuilder::default();
        for (name, block) in &scope.module.source.outputs {
            outputs.insert(
                Value::string(name.clone(), block.header),
                scope.output(name, block),
            );
        }
        outputs.finish(ObjectKind::Object, span)
    }

    /// `value` with each whole module in it replaced by its outputs.
    pub(super) fn open_modules(&'c self, value: &Value) -> Value {
        if value.is_known() || self.budget.spend(1, value.span()).is_err() {
            return value.clone();
        }
        if let Kind::Module(id) = value.kind() {
            return self.open_modules(&self.outputs(*id, value.span()));
        }
        if let Some(list) = value.list() {
            let mut items = ListBuilder::default();
            list.doubt().into_iter().for_each(|why| items.doubt(why));
            value
                .elements()
                .with_presence()
                .for_each(|(item, present)| items.push_if(&present, self.open_modules(item)));
            return items.finish(list.kind(), value.span());
        }
        let Some(object) = value.object() else {
            return value.clone();
        };
        let mut entries = ObjectBuilder::default();
        for (entry, present) in object.in_building_order() {
            entries.insert_if(&present, entry.key, self.open_modules(&entry.value));
        }
        entries.finish(object.kind(), value.span())
    }
}

/// A default that only marks an input as one that a caller may leave out.
fn is_empty(default: &Value) -> bool {
    let is_empty_list = default.list().is_some() && default.elements().all().next().is_none();
    default.is_null() || default.as_str() == Some("") || is_empty_list
}
