//! Function calls, and the few functions that need more than their arguments' values.

use std::path::{Path, PathBuf};

use smallvec::SmallVec;

use super::{Evaluated, Failure, Scope};
use crate::eval::failure::{Clue, FailureKind, Mistake};
use crate::eval::functions::{self, Host};
use crate::eval::names::{split_name, unknown_place};
use crate::eval::terragrunt::UNKNOWN_PART;
use crate::eval::types::Type;
use crate::load::{Dialect, Loader};
use crate::source::Span;
use crate::syntax::{Call, Expr, ExprKind};
use crate::value::{Kind, ObjectKind, ObjectView, Reason, Unknown, Value};

/// Most calls have no more, and need no allocation for them.
const USUAL_ARGUMENTS: usize = 3;

/// The functions that take a path apart.
const DISSECTING: [&str; 6] = [
    "basename", "dirname", "regex", "regexall", "split", "substr",
];

impl Scope<'_, '_> {
    pub(super) fn call(self, call: &Call, span: Span) -> Evaluated {
        let name = call.name.strip_prefix("core::").unwrap_or(&call.name);
        match (name, &*call.arguments) {
            ("try", attempts) if !call.expands_last => {
                return self.unplanned(|| self.first_success(attempts, span));
            }
            ("can", [attempt]) => return self.unplanned(|| self.succeeds(attempt, span)),
            ("convert", [value, of]) => return self.convert(value, of, span),
            _ if self.dissects_unknown_place(name, call) => {
                self.config.take_risk();
                return Ok(unknown_place(span));
            }
            _ => {}
        }
        let mut arguments = SmallVec::<[Value; USUAL_ARGUMENTS]>::new();
        for argument in &call.arguments {
            arguments.push(self.argument(argument)?);
        }
        self.judge_arguments(call, &arguments, span);
        if let Some(last) = call.expands_last.then(|| arguments.pop()).flatten() {
            match last.list() {
                Some(list) if list.doubt().is_none() => arguments.extend(list.certain()),
                None if !last.is_opaque() => {
                    return Err(Failure::wrong_type(
                        &last,
                        span,
                        "only a list can be expanded with ...",
                    ));
                }
                _ => {
                    self.config.take_risk();
                    return Ok(Value::unknown_from(arguments.iter().chain([&last]), span));
                }
            }
        }
        if let Some(Some(result)) = self.ask(|extension| extension.call(name, &arguments, span)) {
            if result
                .as_ref()
                .is_ok_and(|it| matches!(it.kind(), Kind::Unknown(_)))
            {
                self.config.take_risk();
            }
            return result;
        }
        match (name, arguments.as_slice()) {
            ("sensitive", [value]) => Ok(self.config.conceal(value.clone())),
            ("nonsensitive", [value]) => Ok(self.nonsensitive(value, span)),
            ("issensitive", [value]) if value.is_opaque() => Ok(Value::unknown_from([value], span)),
            ("issensitive", [value]) if value.is_string() => {
                Ok(Value::bool(value.size().sensitive, span))
            }
            ("issensitive", [value]) => Ok(Value::bool(value.origin().is_sensitive(), span)),
            ("lookup", [resource, key, ..])
                if matches!(resource.kind(), Kind::Resource(_)) && key.as_str().is_some() =>
            {
                self.attribute(resource, key.as_str().unwrap_or_default(), span)
            }
            _ => {
                let result = self.call_built_in(name, &arguments, span);
                result.map_err(|failure| at_argument(failure, call))
            }
        }
    }

    /// Without its caller a module is at ".", which finds its files, but is not the text that a caller would give.
    fn dissects_unknown_place(self, name: &str, call: &Call) -> bool {
        let is_own_path = |argument: &Expr| match &argument.kind {
            ExprKind::Traversal(base, accesses) => {
                matches!(&base.kind, ExprKind::Variable(name) if name == "path")
                    && split_name(accesses).is_some_and(|(name, _)| name == "module")
            }
            _ => false,
        };
        self.module.caller.is_none()
            && call.arguments.iter().any(is_own_path)
            && DISSECTING.contains(&name)
            && self.lacks_caller()
    }

    fn nonsensitive(self, value: &Value, span: Span) -> Value {
        let plain = (value.clone()).with_origin(value.origin().clone().with_sensitivity(false));
        // Its parts stay withheld from reports, although Terraform may have cleared them too.
        if plain.size().sensitive && self.config.pass.is_strict() {
            return Value::unknown(Unknown::because("it was sensitive", span), span);
        }
        plain
    }

    fn argument(self, expr: &Expr) -> Evaluated {
        let value = self.eval(expr)?;
        match value.kind() {
            Kind::Module(id) => Ok(self.config.outputs(*id, expr.span).within(value.origin())),
            _ => Ok(value),
        }
    }

    fn call_built_in(self, name: &str, arguments: &[Value], span: Span) -> Evaluated {
        let is_generated = || self.config.sources().file(span.file).generated().is_some();
        if name == UNKNOWN_PART && is_generated() {
            let why = Unknown::because("this part of the generated text is not known", span);
            self.config.take_risk();
            return Ok(Value::unknown(why, span));
        }
        let own = (self.terragrunt).and_then(|file| self.call_in(file, name, arguments, span));
        let result = own.unwrap_or_else(|| functions::call(name, arguments, span, &self));
        let result = result.map_err(|failure| {
            let is_sensitive = arguments.iter().any(|argument| argument.size().sensitive);
            match is_sensitive && failure.kind != FailureKind::Limit {
                true => failure.withheld(&format!("{name}()")),
                false => failure,
            }
        })?;
        let result = self.planned_result(result, arguments, |settled| {
            functions::call(name, settled, span, &self).ok()
        });
        self.config.budget.spend(cost(&result), span)?;
        if self.config.pass.is_strict() && is_inexact(name, arguments, &result) {
            return Ok(Value::unknown(
                Unknown::new(Reason::Function, name, span),
                span,
            ));
        }
        // An id that the apply fills in is no cause for a function to fail; an unknown input may be.
        let is_risky = |argument: &Value| {
            let is_collection = argument.list().is_some() || argument.object().is_some();
            let is_safe =
                argument.is_known() || (is_collection && functions::takes_any_members(name));
            !is_safe && argument.why_unknown().reason() != Reason::Computed
        };
        if arguments.iter().any(is_risky) {
            self.config.take_risk();
        }
        if let Kind::Unknown(why) = result.kind() {
            self.config.take_risk();
            if matches!(
                why.reason(),
                Reason::File | Reason::Function | Reason::Limit
            ) {
                self.config.note(why);
            }
        }
        Ok(self.tainted(result, arguments))
    }

    fn convert(self, value: &Expr, of: &Expr, span: Span) -> Evaluated {
        let (value, of) = (self.argument(value)?, Type::parse(of, &|it| self.eval(it))?);
        self.config.budget.spend(value.size().weight / 64, span)?;
        if !value.is_known() {
            self.config.take_risk();
        }
        of.convert(value).map_err(|misfit| {
            let message = format!("convert(): {misfit}");
            misfit.into_failure(Mistake::WrongType, span, message)
        })
    }

    /// `try`. An attempt that may yet fail hides which one is taken.
    fn first_success(self, attempts: &[Expr], span: Span) -> Evaluated {
        let (mut candidates, mut last, mut all_blamed) = (Vec::new(), None, true);
        for attempt in attempts {
            match self.config.watch_risk(|| self.eval(attempt)) {
                (Ok(value), false) if candidates.is_empty() => return Ok(value),
                (Ok(value), false) => {
                    candidates.push(value);
                    return Ok(any_of(&candidates, span));
                }
                (Ok(value), true) => candidates.push(value),
                (Err(failure), _) if failure.kind == FailureKind::Error => {
                    all_blamed &= failure.blame.is_some();
                    last = Some(failure);
                }
                (Err(failure), _) => return Err(failure),
            }
        }
        self.config.take_risk();
        match candidates.as_slice() {
            [] => {
                let cause = last.map(|last| format!("; in the last, {}", last.message));
                let message = format!("no argument of try() succeeds{}", cause.unwrap_or_default());
                Err(Failure::of(Mistake::FailedCall, span, message).excused_if(!all_blamed))
            }
            [only] => Ok(only.clone()),
            several => Ok(any_of(several, span)),
        }
    }

    /// `can`.
    fn succeeds(self, attempt: &Expr, span: Span) -> Evaluated {
        match self.config.watch_risk(|| self.eval(attempt)) {
            (Ok(value), risky)
                if risky || value.reference().is_some_and(|to| !to.is_identifier()) =>
            {
                Ok(Value::unknown_from([&value], span))
            }
            (Ok(_), _) => Ok(Value::bool(true, span)),
            (Err(failure), _) if failure.kind == FailureKind::Error => Ok(Value::bool(false, span)),
            (Err(failure), _) => Err(failure),
        }
    }
}

/// Terraform reports an argument that a function refuses where it is written, except for `merge`.
fn at_argument(mut failure: Failure, call: &Call) -> Failure {
    if let Some(blame) = &mut failure.blame
        && let Some(Clue::Argument(index)) =
            blame.clue.take_if(|it| matches!(it, Clue::Argument(_)))
        && let Some(argument) = call.arguments.get(index).or(call.arguments.last())
        && call.name != "merge"
    {
        blame.place.get_or_insert(argument.span);
    }
    failure
}

/// Whether Terraform's result may differ from this one in its type or in being sensitive.
fn is_inexact(name: &str, arguments: &[Value], result: &Value) -> bool {
    let hides_type = |argument: &Value| {
        let is_empty_map =
            |map: ObjectView| map.kind() == ObjectKind::Map && map.known().len() == 0;
        argument.is_null() || argument.is_opaque() || argument.object().is_some_and(is_empty_map)
    };
    match name {
        "lookup" | "coalesce" => result.list().is_some() && arguments.iter().any(hides_type),
        "ephemeralasnull" => true,
        _ => false,
    }
}

/// One of the results of attempts that may yet fail.
fn any_of(results: &[Value], span: Span) -> Value {
    let why = match results.iter().find(|result| !result.is_known()) {
        Some(result) => result.why_unknown(),
        None => Unknown::because("try may fall back to a later argument", span),
    };
    Value::one_of(&why, results, span)
}

/// The steps that building a function's result took, its shared members aside.
fn cost(result: &Value) -> usize {
    match (result.list(), result.object(), result.kind()) {
        (Some(list), ..) => list.certain().len() + list.possible().len(),
        (_, Some(object), _) => {
            object.known().len() + object.partly_named().len() + object.possible().len()
        }
        (.., Kind::Text(text)) => text.pieces().len() + result.size().weight / 64,
        _ => result.size().weight / 64,
    }
}

impl Host for Scope<'_, '_> {
    fn loader(&self) -> &Loader {
        self.config.setup.loader
    }

    fn working_dir(&self) -> Option<&Path> {
        Scope::working_dir(*self)
    }

    fn locate(&self, path: &str) -> PathBuf {
        match self.terragrunt {
            Some(file) => file.locate(path),
            None => self.under_terragrunt().locate(path),
        }
    }

    fn note_path(&self, path: &Path) {
        self.config.note_path(path);
    }

    fn dialect(&self) -> Dialect {
        match self.is_legacy() {
            true => Dialect::Legacy,
            false => Dialect::Current,
        }
    }

    fn render(&self, template: &Expr, variables: &Value) -> Evaluated {
        let scope = Scope {
            template_variables: Some(variables),
            terragrunt: self.terragrunt,
            ..Scope::new(self.config, self.module)
        };
        self.config
            .budget
            .deeper(template.span, || scope.eval(template))
    }

    fn report(&self, failure: &Failure) {
        self.config.report(failure);
    }

    fn spend(&self, steps: usize, span: Span) -> Evaluated<()> {
        self.config.budget.spend(steps, span)
    }
}
