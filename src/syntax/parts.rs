//! The expressions directly inside an expression.

use super::{Access, Expr, ExprKind, ForYield, TemplatePart};

impl Expr {
    /// What an object gives for a key that is written out. Of a repeated key the last counts.
    pub fn field(&self, name: &str) -> Option<&Expr> {
        let ExprKind::Object(entries) = &self.kind else {
            return None;
        };
        let mut entries = entries.iter();
        let (_, value) =
            entries.rfind(|(key, _)| key.written_text().is_some_and(|key| key == name))?;
        Some(value)
    }

    pub fn each_part<'e>(&'e self, visit: &mut dyn FnMut(&'e Expr)) {
        match &self.kind {
            ExprKind::Null
            | ExprKind::Bool(_)
            | ExprKind::Number(_)
            | ExprKind::String(_)
            | ExprKind::Variable(_) => {}
            ExprKind::Template(parts) => in_template(parts, visit),
            ExprKind::Tuple(items) => items.iter().for_each(visit),
            ExprKind::Object(entries) => {
                (entries.iter().flat_map(|(key, value)| [key, value])).for_each(visit)
            }
            ExprKind::Traversal(base, accesses) => {
                visit(base);
                for access in accesses {
                    if let Access::Index(key) = access {
                        visit(key);
                    }
                }
            }
            ExprKind::Call(call) => call.arguments.iter().for_each(visit),
            ExprKind::Unary(_, operand) => visit(operand),
            ExprKind::Binary(_, operands) => operands.iter().for_each(visit),
            ExprKind::Conditional(parts) => parts.iter().for_each(visit),
            ExprKind::For(each) => {
                visit(&each.binding.collection);
                match &each.yields {
                    ForYield::Item(item) => visit(item),
                    ForYield::Entry { key, value, .. } => {
                        [key, value].into_iter().for_each(&mut *visit)
                    }
                }
                each.condition.iter().for_each(visit);
            }
        }
    }
}

fn in_template<'e>(parts: &'e [TemplatePart], visit: &mut dyn FnMut(&'e Expr)) {
    for part in parts {
        match part {
            TemplatePart::Literal(_) => {}
            TemplatePart::Interpolation(expr) => visit(expr),
            TemplatePart::If(choice) => {
                visit(&choice.condition);
                in_template(&choice.then, visit);
                in_template(&choice.otherwise, visit);
            }
            TemplatePart::For(each) => {
                visit(&each.binding.collection);
                in_template(&each.body, visit);
            }
        }
    }
}
