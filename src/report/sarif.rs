//! SARIF 2.1.0, as GitHub code scanning needs it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value as Json, json};

use super::fingerprint::line_hashes;
use super::{View, gravity, instances, problems};
use crate::check::{Author, Check, Label, Level, Severity};
use crate::scan::{Fault, Outcome, unfolded};
use crate::source::{FileId, Span};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ENCODED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');
// What GitHub keeps.
const MAX_DESCRIPTION_CHARS: usize = 1024;
const MAX_LOCATIONS: usize = 100;
const MAX_FLOWS: usize = 10;
const MAX_RESULTS: usize = 5000;
/// GitHub takes 10 MB after compression, which results of this size stay under however poorly they compress.
const MAX_RESULTS_BYTES: usize = 9_000_000;
const MAX_NOTIFICATIONS: usize = 100;

/// Returns a message for the user if some results had to be left out.
pub fn write(
    out: &mut dyn Write,
    outcome: &Outcome,
    checks: &[Arc<Check>],
    view: &View,
    repository: &Path,
) -> io::Result<Option<String>> {
    let mut writer = Writer {
        view,
        repository,
        hashes: FxHashMap::default(),
    };
    let checks = &described(checks, &outcome.faults);
    let groups = by_rule_and_line(&outcome.faults, view);
    let mut bytes = 0;
    let results: Vec<Json> = groups
        .iter()
        .filter_map(|group| writer.result(group, checks))
        .take(MAX_RESULTS)
        .take_while(|result| {
            bytes += result.to_string().len();
            bytes <= MAX_RESULTS_BYTES
        })
        .collect();
    let shortened = (results.len() < groups.len()).then(|| {
        let (kept, all) = (results.len(), groups.len());
        format!("SARIF holds only the {kept} most severe of {all} results, to stay within GitHub's limits")
    });
    let notifications = notifications(outcome, shortened.clone(), view);
    let log = json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "tfscan",
                "version": env!("CARGO_PKG_VERSION"),
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": checks.iter().map(|check| rule(check)).collect_vec(),
            } },
            "invocations": [{
                "executionSuccessful": outcome.problems.is_empty(),
                "toolExecutionNotifications": notifications,
            }],
            "columnKind": "utf16CodeUnits",
            "results": results,
        }],
    });
    serde_json::to_writer_pretty(&mut *out, &log)?;
    writeln!(out)?;
    Ok(shortened)
}

/// The pages of all the built-in rules would dwarf the results, so only those that have one are listed.
fn described(checks: &[Arc<Check>], faults: &[Fault]) -> Vec<Arc<Check>> {
    let reported: FxHashSet<_> = unfolded(faults).map(|fault| &fault.check.id).collect();
    let is_listed =
        |check: &&Arc<Check>| check.author != Author::BuiltInRule || reported.contains(&check.id);
    checks.iter().filter(is_listed).cloned().collect()
}

fn notifications(outcome: &Outcome, shortened: Option<String>, view: &View) -> Vec<Json> {
    let described = |level: Level, found| {
        problems::sorted(found, view).map(move |problem| (level, problems::describe(problem, view)))
    };
    let shortened = shortened.map(|message| (Level::Warning, message));
    shortened
        .into_iter()
        .chain(described(Level::Error, &outcome.problems))
        .chain(described(Level::Warning, &outcome.warnings))
        .take(MAX_NOTIFICATIONS)
        .map(|(level, text)| json!({ "level": level.name(), "message": { "text": escape(&text) } }))
        .collect()
}

/// GitHub tells alerts apart only by rule, file and line, so faults that share those are one result.
/// Each repeat is a result of its own, since a pull request shows only those on its lines. The gravest come first.
fn by_rule_and_line<'f>(faults: &'f [Fault], view: &View) -> Vec<Vec<&'f Fault>> {
    let mut groups: BTreeMap<_, Vec<&Fault>> = BTreeMap::new();
    for fault in unfolded(faults) {
        let span = fault.finding.primary.span;
        let key = (
            view.sources.file(span.file).path(),
            view.region(span).0.line,
            &fault.check.id,
        );
        groups.entry(key).or_default().push(fault);
    }
    let mut groups = groups.into_values().collect_vec();
    groups
        .iter_mut()
        .for_each(|group| group.sort_by_key(|fault| Reverse(fault.level)));
    groups.sort_by_key(|group| Reverse(group.first().map(|fault| gravity(fault))));
    groups
}

fn rule(check: &Check) -> Json {
    let description: String = check
        .paragraphs()
        .take(2)
        .join(" ")
        .chars()
        .take(MAX_DESCRIPTION_CHARS)
        .collect();
    let mut properties = json!({ "tags": ["correctness"], "precision": "high" });
    if let Some(severity) = check.severity {
        properties["tags"] = json!(["security"]);
        properties["security-severity"] = json!(match severity {
            Severity::Low => "2.0",
            Severity::Medium => "5.5",
            Severity::High => "8.0",
            Severity::Critical => "9.5",
        });
    }
    json!({
        "id": check.id.as_str(),
        "shortDescription": { "text": check.summary() },
        "fullDescription": { "text": description },
        "help": { "text": *check.page, "markdown": *check.page },
        "defaultConfiguration": { "level": check.highest_level().name() },
        "properties": properties,
    })
}

struct Writer<'a> {
    view: &'a View<'a>,
    repository: &'a Path,
    hashes: FxHashMap<FileId, Vec<String>>,
}

impl Writer<'_> {
    fn result(&mut self, group: &[&Fault], checks: &[Arc<Check>]) -> Option<Json> {
        let lead = group.first()?;
        let span = lead.finding.primary.span;
        // GitHub can show only files that are committed.
        let pointers = group.iter().flat_map(|fault| {
            fault
                .finding
                .trace
                .first()
                .into_iter()
                .chain(&fault.finding.related)
        });
        let related = pointers.filter(|label| label.span != span && self.view.is_own(label.span));
        let related = related
            .unique_by(|label| label.span)
            .take(MAX_LOCATIONS)
            .collect_vec();
        let mut result = json!({
            "ruleId": lead.check.id.as_str(),
            "ruleIndex": checks.iter().position(|check| check.id == lead.check.id)?,
            "level": lead.level.name(),
            "message": { "text": self.message(group, &related) },
            "locations": [{ "physicalLocation": self.physical(span) }],
            "partialFingerprints": { "primaryLocationLineHash": self.line_hash(span) },
            "properties": lead.finding.claim,
        });
        if !related.is_empty() {
            let numbered = related.iter().zip(1..).map(|(label, id)| {
                let mut location = self.location(label);
                location["id"] = json!(id);
                location
            });
            result["relatedLocations"] = numbered.collect();
        }
        let flows = group
            .iter()
            .filter_map(|fault| self.flow(fault))
            .take(MAX_FLOWS)
            .collect_vec();
        if !flows.is_empty() {
            result["codeFlows"] = json!(flows);
        }
        Some(result)
    }

    /// Related locations are shown only where the message links them.
    fn message(&self, group: &[&Fault], related: &[&Label]) -> String {
        let text = |raw: &str| escape(&self.view.line(raw));
        let mut lines = group
            .iter()
            .map(|fault| sentence(&text(&fault.finding.message)))
            .unique()
            .take(MAX_FLOWS)
            .collect_vec();
        if !related.is_empty() {
            let link =
                |(label, id): (&&Label, usize)| format!("[{}]({id})", text(label_text(label)));
            lines.push(format!(
                "See: {}.",
                related.iter().zip(1..).map(link).join("; ")
            ));
        }
        let instances = instances::list(group.iter().copied(), self.view);
        lines.push(format!("In {}.", escape(&instances.join(", "))));
        let help = group.iter().find_map(|fault| fault.finding.help.as_deref());
        lines.extend(help.map(|help| format!("Help: {}", escape(&self.view.lines(help)))));
        lines.join("\n")
    }

    fn flow(&self, fault: &Fault) -> Option<Json> {
        let steps = fault
            .finding
            .trace
            .iter()
            .chain([&fault.finding.primary])
            .filter(|label| self.view.is_own(label.span));
        let steps = steps.dedup_by(|a, b| a.span == b.span).take(MAX_LOCATIONS);
        let locations = steps
            .map(|label| json!({ "location": self.location(label) }))
            .collect_vec();
        (locations.len() > 1).then(|| json!({ "threadFlows": [{ "locations": locations }] }))
    }

    fn location(&self, label: &Label) -> Json {
        let text = escape(&self.view.line(label_text(label)));
        json!({ "physicalLocation": self.physical(label.span), "message": { "text": text } })
    }

    fn physical(&self, span: Span) -> Json {
        let (start, end) = self.view.region(span);
        json!({
            "artifactLocation": { "uri": uri(self.view.sources.file(span.file).path(), self.repository) },
            "region": { "startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column },
        })
    }

    fn line_hash(&mut self, span: Span) -> String {
        let hashes = self
            .hashes
            .entry(span.file)
            .or_insert_with(|| line_hashes(self.view.sources.file(span.file).text()));
        hashes
            .get(self.view.region(span).0.line - 1)
            .cloned()
            .unwrap_or_default()
    }
}

fn label_text(label: &Label) -> &str {
    if label.text.is_empty() {
        "here"
    } else {
        &label.text
    }
}

fn sentence(message: &str) -> String {
    if message.ends_with('.') {
        message.to_owned()
    } else {
        format!("{message}.")
    }
}

/// Relative to the repository. A file outside it can only be named absolutely.
fn uri(path: &Path, repository: &Path) -> String {
    let encoded = |path: &Path| {
        let names = path
            .components()
            .filter(|part| !matches!(part, std::path::Component::RootDir));
        names
            .map(|part| {
                utf8_percent_encode(&part.as_os_str().to_string_lossy(), ENCODED).to_string()
            })
            .join("/")
    };
    path.strip_prefix(repository)
        .map_or_else(|_| format!("file:///{}", encoded(path)), encoded)
}

/// Keeps users' text from becoming a link.
fn escape(text: &str) -> String {
    text.replace('\\', r"\\")
        .replace('[', r"\[")
        .replace(']', r"\]")
}
