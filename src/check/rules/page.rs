//! The page that `tfscan explain` and SARIF show for a rule.

use itertools::Itertools;
use smol_str::SmolStr;

use super::rule::{Rule, Subjects};
use crate::syntax::{Expr, ExprKind, TemplatePart};

impl Rule {
    /// Failing that, its message with a gap for each value.
    pub fn summary(&self) -> String {
        let outline = || match &self.message.kind {
            ExprKind::Template(parts) => Some(parts.iter().map(outline_of).collect()),
            _ => self.message.written_text(),
        };
        let text = self.summary.clone().or_else(outline);
        let text = text.unwrap_or_else(|| SmolStr::new_static("A house rule."));
        text.split_whitespace().join(" ")
    }

    fn type_list(&self) -> String {
        match &self.subjects {
            Subjects::All => "every resource that has the arguments which it reads".to_owned(),
            Subjects::Types(types) => types.iter().map(|it| format!("`{}`", it.text)).join(", "),
        }
    }

    /// Its help, or a list of those that it chooses from.
    fn fixes(&self) -> Option<String> {
        let mut texts = choices(self.help.as_ref()?);
        if let (Some(ExprKind::Object(faults)), []) =
            (self.for_each.as_ref().map(|it| &it.kind), &*texts)
        {
            let helps = faults.iter().filter_map(|(_, fault)| fault.field("help"));
            texts = helps.flat_map(choices).collect();
        }
        let sentences = texts.iter().unique().map(|it| sentence(it)).collect_vec();
        match sentences.as_slice() {
            [] => None,
            [only] => Some(only.clone()),
            _ => Some(format!("By the fault:\n\n- {}", sentences.join("\n- "))),
        }
    }

    /// `text` is what the rule was read from.
    pub fn page(&self, text: &str) -> String {
        let mut blocks = vec![format!("# {}", self.header.id), self.summary()];
        blocks.extend(self.description.as_ref().map(|it| it.trim().to_owned()));
        let plain = |key: &Option<_>| key.as_ref().and_then(Expr::written_text);
        blocks.extend(plain(&self.assumption).map(|it| format!("It assumes that {}.", it.trim())));
        blocks.push(format!("It applies to {}.", self.type_list()));
        blocks.extend(self.fixes().map(|it| format!("## How to fix it\n\n{it}")));
        for (should_fail, heading) in [(true, "Reported"), (false, "Not reported")] {
            let first = (self.examples.iter()).find(|it| it.should_fail == should_fail);
            let code = first.and_then(|example| text.get(example.body(text).range()));
            blocks.extend(
                code.map(|code| format!("## {heading}\n\n```hcl\n{}\n```", dedented(code))),
            );
        }
        if self.summary.is_none() {
            let code = text.get(self.condition.span.range());
            blocks.extend(code.map(|code| format!("## Condition\n\n```hcl\n{code}\n```")));
        }
        if !self.sources.is_empty() {
            let sources = self.sources.iter().map(|it| format!("- {it}")).join("\n");
            blocks.push(format!("## Sources\n\n{sources}"));
        }
        blocks.join("\n\n") + "\n"
    }
}

/// The plain texts that an expression may come to.
fn choices(expr: &Expr) -> Vec<SmolStr> {
    match &expr.kind {
        ExprKind::Conditional(parts) => parts[1..].iter().flat_map(choices).collect(),
        _ => Vec::from_iter(expr.written_text()),
    }
}

fn outline_of(part: &TemplatePart) -> &str {
    match part {
        TemplatePart::Literal(literal) => &literal.text,
        _ => "…",
    }
}

/// Help starts in lower case and has no full stop.
fn sentence(help: &str) -> String {
    let mut rest = help.trim().trim_end_matches('.').chars();
    let first = rest.next().into_iter().flat_map(char::to_uppercase);
    first.chain(rest).chain(['.']).collect()
}

fn dedented(code: &str) -> String {
    let written = code.lines().filter(|line| !line.trim().is_empty());
    let indents = written.map(|line| line.len() - line.trim_start_matches([' ', '\t']).len());
    let indent = indents.min().unwrap_or(0);
    let mut lines = code
        .lines()
        .map(|line| line.get(indent..).unwrap_or_default());
    lines.join("\n").trim().to_owned()
}
