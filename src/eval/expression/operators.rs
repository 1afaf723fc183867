//! Arithmetic, comparison and logic.

use super::{Evaluated, Failure, Scope};
use crate::load::Version;
use crate::source::Span;
use crate::syntax::{BinaryOperator, Expr, ExprKind, UnaryOperator};
use crate::value::{Kind, Number, Reason, Truth, Value};

/// Of OpenTofu. Terraform followed with 1.12. Before, `x == null || x.a > 0` fails on null.
const FIRST_TO_SHORT_CIRCUIT: Version = Version([1, 10, 0]);

impl Scope<'_, '_> {
    pub(super) fn unary(self, operator: UnaryOperator, operand: &Expr, span: Span) -> Evaluated {
        let operand = self.eval(operand)?;
        let result = match operator {
            UnaryOperator::Not => Value::from_truth(!self.condition(&operand, span)?, span),
            UnaryOperator::Negate => self.arithmetic(
                BinaryOperator::Subtract,
                &Value::number(0_i64, span),
                &operand,
                span,
            )?,
        };
        Ok(self.tainted(result, [&operand]))
    }

    pub(super) fn binary(
        self,
        operator: BinaryOperator,
        operands: &[Expr; 2],
        span: Span,
    ) -> Evaluated {
        let [left, right] = operands;
        if matches!(operator, BinaryOperator::And | BinaryOperator::Or) {
            return self.logic(operator == BinaryOperator::Or, left, right, span);
        }
        let (left, right) = (self.eval(left)?, self.eval(right)?);
        let [left, right] = [left, right].map(|operand| self.config.settled(&operand));
        if let Some(answer) = self.compare_length(operator, operands, [&left, &right]) {
            return Ok(Value::bool(answer, span));
        }
        // A conversion leaves an unknown as it is, although it may change the type.
        let is_same = || {
            let is_converted = |it: &Expr| matches!(it.kind, ExprKind::Call(_));
            is_same_input(&left, &right) && !operands.iter().any(is_converted)
        };
        let result = match operator {
            BinaryOperator::Equal | BinaryOperator::NotEqual if is_same() => {
                Value::bool(operator == BinaryOperator::Equal, span)
            }
            BinaryOperator::Equal => Value::from_truth(self.equal(&left, &right, span)?, span),
            BinaryOperator::NotEqual => Value::from_truth(!self.equal(&left, &right, span)?, span),
            _ => self.arithmetic(operator, &left, &right, span)?,
        };
        Ok(self.tainted(result, [&left, &right]))
    }

    pub fn condition(self, value: &Value, span: Span) -> Evaluated<Truth> {
        self.risk_null(value);
        let truth = value.truth();
        let is_refused = matches!(value.kind(), Kind::Number(_)) && !self.is_legacy();
        if is_refused || (value.is_known() && matches!(truth, Truth::Depends(_))) {
            return Err(Failure::wrong_type(
                value,
                span,
                format!("expected true or false, but found {}", value.type_name()),
            ));
        }
        Ok(truth)
    }

    /// Only `required_version` is enforced, so nothing else proves that an earlier version runs the root.
    /// It says nothing of the language of a rule or of Terragrunt's files.
    fn evaluates_both_sides(self) -> bool {
        let root = self.module.root;
        let is_capped = || {
            !(root.source().requirements).allows_any(FIRST_TO_SHORT_CIRCUIT..)
                && self
                    .config
                    .loader()
                    .enforces_required_version(root.source())
        };
        self.config.is_root()
            && self.is_in_module()
            && !self.is_legacy()
            && *root.evaluates_both_sides.get_or_init(is_capped)
    }

    /// One side that is `decisive` settles the result, even if the other is unknown or in error.
    fn logic(self, decisive: bool, left: &Expr, right: &Expr, span: Span) -> Evaluated {
        let side = |expr: &Expr| {
            self.config.watch_risk(|| match self.eval(expr)? {
                // Terraform's `&&` takes null for false.
                null if null.is_null() && !decisive => Ok(Truth::No),
                value => self.condition(&value, expr.span),
            })
        };
        let settles = |side: &Evaluated<Truth>| {
            side.as_ref().is_ok_and(|truth| {
                if decisive {
                    truth.is_yes()
                } else {
                    truth.is_no()
                }
            })
        };
        let settled = |risky: bool| {
            if risky {
                self.config.take_risk();
            }
            Ok(Value::bool(decisive, span))
        };
        let (left, left_risk) = side(left);
        if settles(&left) {
            if self.evaluates_both_sides() {
                self.eval(right)?;
            }
            return settled(left_risk);
        }
        let (right, right_risk) = match &left {
            Ok(Truth::Depends(_)) => self.unplanned(|| side(right)),
            _ => side(right),
        };
        if settles(&right) {
            return settled(right_risk);
        }
        if left_risk || right_risk {
            self.config.take_risk();
        }
        let truth = match (left, right) {
            // The plan may know the other side, and then need not wait for the comparison.
            (Ok(Truth::Depends(first)), Ok(Truth::Depends(why)))
                if first.reason() == Reason::Compared =>
            {
                Truth::Depends(why.renewed().following_from(&first))
            }
            (Ok(Truth::Depends(why)), Ok(Truth::Depends(second))) => {
                Truth::Depends(why.renewed().following_from(&second))
            }
            (Ok(Truth::Depends(why)), _) | (_, Ok(Truth::Depends(why))) => Truth::Depends(why),
            (Err(failure), _) | (_, Err(failure)) => return Err(failure),
            (Ok(_), Ok(_)) => (!decisive).into(),
        };
        Ok(Value::from_truth(truth, span))
    }

    /// Terraform 0.11 converts one side to the other's type.
    fn equal(self, left: &Value, right: &Value, span: Span) -> Evaluated<Truth> {
        self.config.budget.spend(
            left.size().weight.min(right.size().weight) / 64,
            left.span(),
        )?;
        if let Some(why) = self.switch_of(left).or(self.switch_of(right)) {
            return Ok(Truth::Depends(why.clone()));
        }
        if let Some(why) = self.awaited_comparison(left, right, span) {
            return Ok(Truth::Depends(why));
        }
        let either_is =
            |test: fn(&Kind) -> bool| self.is_legacy() && (test(left.kind()) || test(right.kind()));
        if either_is(|kind| matches!(kind, Kind::Bool(_))) {
            let (a, b) = (left.truth(), right.truth());
            if !matches!((&a, &b), (Truth::Depends(_), _) | (_, Truth::Depends(_))) {
                return Ok((a.is_yes() == b.is_yes()).into());
            }
        }
        match left
            .to_number()
            .zip(right.to_number())
            .filter(|_| either_is(|kind| matches!(kind, Kind::Number(_))))
        {
            Some((a, b)) => Ok((a == b).into()),
            None => Ok(left.equals(right)),
        }
    }

    fn operand(self, value: &Value, span: Span) -> Evaluated<Option<Number>> {
        if !value.is_known() {
            self.config.take_risk();
            return Ok(None);
        }
        let as_switch = || {
            value
                .to_bool()
                .filter(|_| self.is_legacy())
                .map(|flag| i64::from(flag).into())
        };
        let number = value.to_number().or_else(as_switch);
        number.map(Some).ok_or_else(|| {
            Failure::wrong_type(
                value,
                span,
                format!("expected a number, but found {}", value.type_name()),
            )
        })
    }

    fn arithmetic(
        self,
        operator: BinaryOperator,
        left: &Value,
        right: &Value,
        span: Span,
    ) -> Evaluated {
        let Some((a, b)) = self.operand(left, span)?.zip(self.operand(right, span)?) else {
            return Ok(Value::unknown_from([left, right], span));
        };
        if a.as_i64().is_none() || b.as_i64().is_none() {
            self.config.budget.spend(100, span)?;
        }
        let result = match operator {
            BinaryOperator::Less => return Ok(Value::bool(a < b, span)),
            BinaryOperator::LessOrEqual => return Ok(Value::bool(a <= b, span)),
            BinaryOperator::Greater => return Ok(Value::bool(a > b, span)),
            BinaryOperator::GreaterOrEqual => return Ok(Value::bool(a >= b, span)),
            BinaryOperator::Add => a.checked_add(&b),
            BinaryOperator::Subtract => a.checked_sub(&b),
            BinaryOperator::Multiply => a.checked_mul(&b),
            BinaryOperator::Remainder => a.checked_rem(&b),
            _ if b.is_zero() => return Err(Failure::fatal(span, "division by zero")),
            // Terraform 0.11 divides whole numbers without a fraction.
            _ => match a.as_i64().zip(b.as_i64()).filter(|_| self.is_legacy()) {
                Some((a, b)) => a.checked_div(b).map(Number::from),
                None => a.checked_div(&b),
            },
        };
        Ok(Value::number(
            result.ok_or_else(|| Failure::limit(span, "the number is too large"))?,
            span,
        ))
    }
}

/// Whether both are one variable that has no value.
fn is_same_input(left: &Value, right: &Value) -> bool {
    let (Kind::Unknown(left), Kind::Unknown(right)) = (left.kind(), right.kind()) else {
        return false;
    };
    left.is_variable() && left.identity() == right.identity()
}
