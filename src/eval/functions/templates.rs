//! Functions that render a template.

use super::files::{read, through_call};
use super::partial::Cuttable;
use super::{Call, Outcome, Stop};
use crate::eval::failure::Failure;
use crate::eval::types::Type;
use crate::source::{FileId, Problem, Span};
use crate::syntax::{self, Access, Expr, ExprKind, ForYield, TemplatePart};
use crate::value::{ObjectBuilder, ObjectKind, Piece, Text, Truth, Value};

/// How many times dearer it is to parse text than to copy it.
const PARSING_COST: usize = 16;

fn variables<'a>(call: &Call<'a>) -> Outcome<&'a Value> {
    match call.value(1)? {
        value if value.object().is_some() || value.is_opaque() => Ok(value),
        value => Err(call.refuse(value, "a map of variables")),
    }
}

/// No mistake is claimed, since the parser's own limits also end here.
fn not_a_template(call: &Call, problem: &Problem) -> Stop {
    let message = format_args!("the template is not valid: {}", problem.message);
    Failure::error(call.span, call.message(message)).into()
}

fn render_file(call: &Call, file: FileId) -> Outcome {
    let template = call.host.loader().template(file);
    let template = template.map_err(|problem| not_a_template(call, &problem))?;
    let rendered = call.host.render(template, variables(call)?);
    Ok(rendered.map_err(|failure| failure.reported_at(call.span))?)
}

pub fn templatefile(call: &Call) -> Outcome {
    Ok(through_call(call, render_file(call, read(call)?)?))
}

pub fn templatestring(call: &Call) -> Outcome {
    let template = call.string_value(0)?;
    if template.is_opaque() {
        return Err(Stop::Unknown);
    }
    let span = template.span();
    let whole_file = 0..call.host.loader().sources().file(span.file).text().len();
    let is_file = template.origin().is_verbatim() && span.range() == whole_file;
    let rendered = if is_file {
        render_file(call, span.file)?
    } else if template.decoded().is_some() && !template.is_known() {
        return Err(Stop::Unknown);
    } else {
        render_text(call, call.text(0)?)?
    };
    let rendered = call
        .convert(&rendered, &Type::String)?
        .within(template.origin());
    Ok(match template.size().sensitive {
        true => rendered.into_sensitive(),
        false => rendered,
    })
}

/// Each part of `text` that is not known is taken to be plain text, and is passed as a variable.
fn render_text(call: &Call, text: Text) -> Outcome {
    let is_known = text.as_str().is_some();
    let skeleton = text.skeleton();
    call.spend_on_bytes(skeleton.len() * PARSING_COST)?;
    if skeleton.contains(&format!("${}", Text::GAP)) {
        return Err(Stop::Unknown);
    }
    let mut scope = ObjectBuilder::default();
    scope.extend_if(&Truth::Yes, variables(call)?);
    let pieces = text.into_pieces().into_iter().enumerate();
    let pieces = pieces.map(|(index, piece)| {
        if piece.as_str().is_some() {
            return piece;
        }
        let name = format!("__unknown_{index}");
        let stand_in = Piece::literal(format!("${{{name}}}"), piece.origin.altered());
        scope.insert(Value::string(name, call.span), call.new_text([piece]));
        stand_in
    });
    let source = Cuttable::new(pieces.collect());
    let mut template = match syntax::parse_template(&source.skeleton, Span::NOWHERE.file) {
        Ok(template) => template,
        Err(problem) if is_known => return Err(not_a_template(call, &problem)),
        Err(_) => return Err(Stop::Unknown),
    };
    Relocation {
        source,
        call: call.span,
    }
    .expr(&mut template);
    let scope = scope.finish(ObjectKind::Object, call.span);
    let stop = |failure: Failure| {
        if is_known {
            failure.reported_at(call.span).into()
        } else {
            Stop::Unknown
        }
    };
    call.host.render(&template, &scope).map_err(stop)
}

/// Turns offsets into a template's text into the places where that text was written.
struct Relocation {
    source: Cuttable,
    call: Span,
}

impl Relocation {
    fn span(&self, span: &mut Span) {
        let origin = self.source.origin_of(span.range());
        *span = origin.map_or(self.call, |origin| origin.span());
    }

    fn each<'e>(&self, exprs: impl IntoIterator<Item = &'e mut Expr>) {
        exprs.into_iter().for_each(|expr| self.expr(expr));
    }

    fn expr(&self, expr: &mut Expr) {
        self.span(&mut expr.span);
        match &mut expr.kind {
            ExprKind::Null | ExprKind::Bool(_) | ExprKind::Number(_) | ExprKind::Variable(_) => {}
            ExprKind::String(literal) => self.span(&mut literal.span),
            ExprKind::Template(parts) => self.parts(parts),
            ExprKind::Tuple(items) => self.each(items),
            ExprKind::Object(entries) => self.each(entries.iter_mut().flat_map(|(k, v)| [k, v])),
            ExprKind::Traversal(base, accesses) => {
                self.expr(base);
                for access in accesses {
                    if let Access::Index(index) = access {
                        self.expr(index);
                    }
                }
            }
            ExprKind::Call(call) => self.each(&mut call.arguments),
            ExprKind::Unary(_, operand) => self.expr(operand),
            ExprKind::Binary(_, operands) => self.each(operands.iter_mut()),
            ExprKind::Conditional(operands) => self.each(operands.iter_mut()),
            ExprKind::For(each) => {
                self.expr(&mut each.binding.collection);
                self.each(&mut each.condition);
                match &mut each.yields {
                    ForYield::Item(item) => self.expr(item),
                    ForYield::Entry { key, value, .. } => self.each([key, value]),
                }
            }
        }
    }

    fn parts(&self, parts: &mut [TemplatePart]) {
        for part in parts {
            match part {
                TemplatePart::Literal(literal) => self.span(&mut literal.span),
                TemplatePart::Interpolation(expr) => self.expr(expr),
                TemplatePart::If(directive) => {
                    self.expr(&mut directive.condition);
                    self.parts(&mut directive.then);
                    self.parts(&mut directive.otherwise);
                }
                TemplatePart::For(directive) => {
                    self.expr(&mut directive.binding.collection);
                    self.parts(&mut directive.body);
                }
            }
        }
    }
}
