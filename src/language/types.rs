//! Whether a `type` argument is a type.

use rustc_hash::FxHashSet;

use super::mistake::{Condition, Mistake, Topic};
use super::outline::Site;
use super::references::judge_constant;
use super::review::Review;
use crate::load::is_json;
use crate::syntax::{Call, Expr, ExprKind};

const KEYWORDS: [&str; 4] = ["any", "bool", "number", "string"];
const CONSTRUCTORS: [&str; 5] = ["list", "map", "object", "set", "tuple"];

pub fn judge(review: &Review, site: &Site) {
    let whole = &site.argument.value;
    let types = Types { review, site };
    match &whole.kind {
        ExprKind::Variable(name) if matches!(name.as_str(), "list" | "map") => {}
        ExprKind::String(_) if is_json(whole.span, review.sources()) => {}
        ExprKind::String(quoted) if matches!(quoted.text.as_str(), "list" | "map" | "string") => {
            let mistake = types.mistake(whole, "a type takes no quotes");
            review.report(mistake.only(Condition::InCurrentVersions));
        }
        _ => types.judge(whole),
    }
}

struct Types<'a, 'm> {
    review: &'a Review<'m>,
    site: &'a Site<'a>,
}

impl Types<'_, '_> {
    fn mistake(&self, expr: &Expr, message: impl Into<String>) -> Mistake {
        let owner = self.site.owner;
        owner.mistake(Topic::TypeConstraint, expr.span, message)
    }

    fn refuse(&self, expr: &Expr, message: impl Into<String>) {
        self.review.report(self.mistake(expr, message));
    }

    fn judge(&self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Variable(name) if KEYWORDS.contains(&name.as_str()) => {}
            ExprKind::Variable(name) if CONSTRUCTORS.contains(&name.as_str()) => {
                self.refuse(
                    expr,
                    format!("`{name}` needs the type of its members, in parentheses"),
                );
            }
            ExprKind::Variable(name) => self.unknown(expr, name, &KEYWORDS),
            ExprKind::Call(call) => self.constructor(expr, call),
            ExprKind::String(_) => self.refuse(expr, "a type takes no quotes"),
            _ => self.refuse(expr, "this is not a type"),
        }
    }

    fn unknown(&self, expr: &Expr, name: &str, known: &[&str]) {
        let found = self.review.suggestion(name, known.iter().copied());
        let mistake = self.mistake(expr, format!("there is no type `{name}`"));
        let place = self.review.place_of(name, expr.span);
        self.review.report(mistake.suggest(found, place));
    }

    fn constructor(&self, expr: &Expr, call: &Call) {
        let name = call.name.as_str();
        if name == "optional" {
            return self.refuse(expr, "`optional` is only for the attributes of an object");
        } else if KEYWORDS.contains(&name) {
            return self.refuse(expr, format!("`{name}` takes no parentheses"));
        } else if !CONSTRUCTORS.contains(&name) {
            return self.unknown(expr, name, &CONSTRUCTORS);
        }
        let [argument] = &*call.arguments else {
            return self.refuse(expr, format!("`{name}` takes 1 argument"));
        };
        match (name, &argument.kind) {
            ("object", ExprKind::Object(entries)) => self.attributes(entries),
            ("object", _) => {
                self.refuse(argument, "`object` takes names and their types, in braces")
            }
            ("tuple", ExprKind::Tuple(items)) => items.iter().for_each(|item| self.judge(item)),
            ("tuple", _) => self.refuse(argument, "`tuple` takes a list of types, in brackets"),
            _ => self.judge(argument),
        }
    }

    fn attributes(&self, entries: &[(Expr, Expr)]) {
        let mut seen = FxHashSet::default();
        for (key, of) in entries {
            let sources = self.review.sources();
            let is_bare = is_json(key.span, sources) || !sources.snippet(key.span).starts_with('"');
            match key.written_text().filter(|_| is_bare) {
                None => self.refuse(key, "an attribute's name takes no quotes in a type"),
                Some(name) if !seen.insert(name.clone()) => {
                    let mistake = self.mistake(key, format!("the type has `{name}` twice"));
                    let older =
                        Condition::Unless("an older version, which takes the last, runs it");
                    self.review.report(mistake.only(older));
                }
                Some(_) => {}
            }
            self.attribute(of);
        }
    }

    fn attribute(&self, of: &Expr) {
        let arguments = match &of.kind {
            ExprKind::Call(call) if call.name == "optional" => &*call.arguments,
            _ => return self.judge(of),
        };
        match arguments {
            [inner] => self.judge(inner),
            [inner, default] => {
                self.judge(inner);
                judge_constant(self.review, self.site, default, Condition::Always);
            }
            _ => self.refuse(of, "`optional` takes a type, and perhaps a default"),
        }
    }
}
