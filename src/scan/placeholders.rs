//! Weighs the failures over values that a root gives only to fill a place, and in what stands in for a root.

use std::cell::LazyCell;

use super::Request;
use super::applied::has_been_applied;
use super::blanks::Blank;
use super::run::Occurrence;
use crate::check::{Finding, Kind};
use crate::eval::{Configuration, is_placeholder};
use crate::load::Module;
use crate::provider::Basis;
use crate::source::{Sources, Span};

/// Fewer blank inputs than this may switch features off.
const MIN_BLANK_INPUTS: usize = 5;

/// Words that ask for a value, and name none.
const TO_THE_READER: [&str; 8] = [
    "enter", "fill", "here", "insert", "replace", "tbd", "todo", "your",
];

const META_ARGUMENTS: [&str; 6] = [
    "count",
    "depends_on",
    "for_each",
    "providers",
    "source",
    "version",
];

pub fn weigh<'c>(occurrences: &mut [Occurrence], config: &'c Configuration<'c>, request: &Request) {
    if occurrences.is_empty() || !config.is_root() {
        return;
    }
    let root = config.root_module();
    let is_only_validated = passes_blanks(root) && !has_been_applied(config);
    let testing = LazyCell::new(|| config.loader().testing_of(root));
    let is_patch = holds_only_overrides(config);
    let failures = occurrences
        .iter_mut()
        .filter(|it| it.finding.claim.kind >= Kind::Broken);
    for occurrence in failures {
        if is_patch {
            occurrence.make_advice("this folder holds only overrides for another", request);
        } else if is_only_validated && may_rest_on_inputs(&occurrence.finding, root) {
            let reason = "this root leaves most inputs blank, as one does that is only validated";
            occurrence.make_advice(reason, request);
            occurrence.has_blank_inputs = true;
        } else if occurrence.finding.claim.kind < Kind::Invalid && testing.stops_at_plan {
            occurrence.make_advice("the tests of this root never apply it", request);
            occurrence.has_blank_inputs = true;
        } else if occurrence.finding.rests_on_default && testing.sets_variables {
            occurrence.make_advice("the tests of this root set its variables", request);
        } else if rests_on_token(&occurrence.finding, config.sources()) {
            occurrence.make_advice(
                "a deployment replaces the `#{…}` in the variable file",
                request,
            );
        } else if let Some(span) = instruction_behind(&occurrence.finding, config.sources()) {
            match occurrence.finding.claim.is_proven() {
                true => {
                    occurrence.blank = Some(Blank {
                        variable: None,
                        span,
                    })
                }
                false => occurrence.make_advice("the value is a placeholder", request),
            }
        }
    }
}

/// Validation does hold the root's own arguments to the variables that take them.
fn may_rest_on_inputs(finding: &Finding, root: &Module) -> bool {
    let is_on_call =
        finding.claim.kind == Kind::Invalid && root.files.contains(&finding.primary.span.file);
    !finding.callers.is_empty() && finding.basis != Some(Basis::Written) && !is_on_call
}

/// Override files are copied to what they change, and say nothing without it.
fn holds_only_overrides<'c>(config: &'c Configuration<'c>) -> bool {
    let root = config.root_module();
    let only_overrides = !root.files.is_empty() && root.overrides.len() == root.files.len();
    only_overrides && config.loader().is_library(root)
}

/// Such a root lets `terraform validate` see many modules at once, and is never planned.
fn passes_blanks(root: &Module) -> bool {
    let arguments = root.calls.values().flat_map(|call| &call.body.attributes);
    let inputs = arguments.filter(|it| !META_ARGUMENTS.contains(&it.name.as_str()));
    let blank = inputs
        .clone()
        .filter(|it| is_placeholder(&it.value))
        .count();
    blank >= MIN_BLANK_INPUTS && 2 * blank >= inputs.count()
}

/// Octopus Deploy and the like write a value over each `#{Name}` before Terraform reads the file.
/// In a module, one is more likely a slip for `${name}`, which a variable file has no use for.
fn rests_on_token(finding: &Finding, sources: &Sources) -> bool {
    let written = finding.trace.first().unwrap_or(&finding.primary).span;
    // A collection may fail over another of its members.
    if written == Span::NOWHERE || sources.snippet(written).contains([',', '\n']) {
        return false;
    }
    let file = sources.file(written.file);
    let (name, text, place) = (file.path().to_string_lossy(), file.text(), written.range());
    let mut tokens = text.match_indices("#{").filter_map(|(start, _)| {
        let length = text[start..].find(['}', '\n'])?;
        Some(start..start + length + 1)
    });
    name.trim_end_matches(".json").ends_with(".tfvars")
        && tokens.any(|token| token.start < place.end && place.start < token.end)
}

fn instruction_behind(finding: &Finding, sources: &Sources) -> Option<Span> {
    let labels = finding.trace.iter().chain([&finding.primary]);
    let mut places = labels.map(|label| label.span);
    places.find(|span| is_instruction(sources.snippet(*span)))
}

/// Words to the reader in the place of a value, as in `"<enter your domain here>"` or `"logs-<your-team>"`.
/// A bare name, as in `"<ACCOUNT_ID>"`, is more likely left over from a sample by mistake.
pub fn is_instruction(written: &str) -> bool {
    let is_plain = |letter: char| letter.is_alphanumeric() || " _-,".contains(letter);
    let text = written.trim_matches('"');
    let bracketed = text.split('<').skip(1).filter_map(|it| it.split_once('>'));
    let mut insides = bracketed.map(|(inside, _)| inside);
    let speaks = |inside: &str| {
        let is_whole = inside.len() + "<>".len() == text.len();
        let mut words = inside.split([' ', '_', '-']).map(str::to_lowercase);
        (is_whole && inside.contains(' ')) || words.any(|it| TO_THE_READER.contains(&it.as_str()))
    };
    !text.contains('\n') && insides.any(|it| it.chars().all(is_plain) && speaks(it))
}
