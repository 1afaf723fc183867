//! Weighs the findings on a root variable's default that is never the value at an apply.

use super::Request;
use super::applied::has_been_applied;
use super::placeholders::is_instruction;
use super::run::Occurrence;
use crate::check::{Finding, Kind};
use crate::eval::{Configuration, is_placeholder};
use crate::syntax::{Attribute, Expr};

/// A default of this many words describes the value that is wanted.
const WORDS_IN_DESCRIPTION: usize = 5;

pub fn weigh<'c>(occurrences: &mut [Occurrence], config: &'c Configuration<'c>, request: &Request) {
    let failures = occurrences
        .iter_mut()
        .filter(|it| config.is_root() && it.finding.claim.kind >= Kind::Broken);
    for occurrence in failures {
        if let Some(reason) = why_overridden(&occurrence.finding, config) {
            occurrence.make_advice(&reason, request);
        }
    }
}

fn why_overridden<'c>(finding: &Finding, config: &'c Configuration<'c>) -> Option<String> {
    let root = config.root_module();
    let written = finding.trace.first().unwrap_or(&finding.primary).span;
    let (name, variable) = (root.variables.iter()).find(|(_, it)| it.span.contains(written))?;
    let Attribute { value, .. } = variable.body.attribute("default")?;
    // Terraform holds a default to its variable's type, whatever takes its place.
    let is_on_declaration = finding.block == variable.header && finding.claim.is_proven();
    if is_on_declaration || !value.span.contains(written) {
        None
    } else if asks_for_value(value, config) {
        Some(format!("the default of var.{name} is a placeholder"))
    } else {
        let is_set = config.loader().script_sets_variable(&root.dir, name);
        is_set.then(|| format!("a script of the repository sets var.{name}"))
    }
}

/// An empty default may be the mistake itself, unless the root has been applied in spite of it.
fn asks_for_value<'c>(default: &Expr, config: &'c Configuration<'c>) -> bool {
    match default.written_text().filter(|text| !text.is_empty()) {
        Some(text) => is_placeholder(default) || is_instruction(&text) || is_description(&text),
        None => is_placeholder(default) && has_been_applied(config),
    }
}

fn is_description(text: &str) -> bool {
    let is_plain = |letter: char| letter.is_alphabetic() || matches!(letter, ' ' | '_' | ',');
    text.chars().all(is_plain) && text.split_whitespace().count() >= WORDS_IN_DESCRIPTION
}
