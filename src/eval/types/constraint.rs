//! Reads a variable's `type` argument.

use smol_str::SmolStr;

use super::{Field, Type};
use crate::eval::failure::{Evaluated, Failure, FailureKind, Mistake};
use crate::syntax::{Call, Expr, ExprKind};
use crate::value::Value;

type EvaluateDefault<'a> = &'a dyn Fn(&Expr) -> Evaluated;

impl Type {
    pub fn parse(expr: &Expr, evaluate_default: EvaluateDefault) -> Evaluated<Type> {
        match &expr.kind {
            // Terraform 0.11 quotes its types, and converts nothing to them.
            ExprKind::String(quoted) if matches!(&*quoted.text, "string" | "list" | "map") => {
                Ok(Type::Unchecked)
            }
            ExprKind::Variable(keyword) => match keyword.as_str() {
                "any" => Ok(Type::Any),
                "string" => Ok(Type::String),
                "number" => Ok(Type::Number),
                "bool" => Ok(Type::Bool),
                "list" => Ok(Type::List(Box::new(Type::Any))),
                "map" => Ok(Type::Map(Box::new(Type::Any))),
                _ => Err(not_a_type(expr)),
            },
            ExprKind::Call(call) => parse_constructor(expr, call, evaluate_default),
            _ => Err(not_a_type(expr)),
        }
    }
}

fn parse_constructor(expr: &Expr, call: &Call, evaluate: EvaluateDefault) -> Evaluated<Type> {
    let [argument] = &*call.arguments else {
        return Err(not_a_type(expr));
    };
    let element = || Type::parse(argument, evaluate).map(Box::new);
    match (call.name.as_str(), &argument.kind) {
        ("list", _) => element().map(Type::List),
        ("set", _) => element().map(Type::Set),
        ("map", _) => element().map(Type::Map),
        ("tuple", ExprKind::Tuple(items)) => {
            let items = items.iter().map(|item| Type::parse(item, evaluate));
            items.collect::<Evaluated<_>>().map(Type::Tuple)
        }
        ("object", ExprKind::Object(entries)) => {
            let fields = entries
                .iter()
                .map(|(key, of)| Ok((field_name(key)?, parse_field(of, evaluate)?)));
            fields.collect::<Evaluated<_>>().map(Type::Object)
        }
        _ => Err(not_a_type(expr)),
    }
}

fn field_name(key: &Expr) -> Evaluated<SmolStr> {
    match &key.kind {
        ExprKind::String(literal) => Ok(literal.text.clone()),
        ExprKind::Variable(name) => Ok(name.clone()),
        _ => Err(Failure::fatal(key.span, "expected an attribute's name")),
    }
}

fn parse_field(expr: &Expr, evaluate: EvaluateDefault) -> Evaluated<Field> {
    let arguments = match &expr.kind {
        ExprKind::Call(call) if call.name == "optional" => &*call.arguments,
        _ => {
            let of = Type::parse(expr, evaluate)?;
            return Ok(Field { of, default: None });
        }
    };
    let (of, default) = match arguments {
        [of] => (Type::parse(of, evaluate)?, Value::null(expr.span)),
        [of, default] => (Type::parse(of, evaluate)?, evaluate(default)?),
        _ => return Err(not_a_type(expr)),
    };
    let default = of.convert(default).map_err(|misfit| {
        let message = format!("the default does not fit: {misfit}");
        Failure {
            kind: FailureKind::Fatal,
            ..misfit.into_failure(Mistake::VariableValue, expr.span, message)
        }
    })?;
    Ok(Field {
        of,
        default: Some(default),
    })
}

fn not_a_type(expr: &Expr) -> Failure {
    Failure::fatal(expr.span, "this is not a type")
}
