//! The JSON report. Its fields are a promise to users: add to them, but never rename or remove one.

use std::io::{self, Write};

use serde::Serialize;

use super::{View, problems};
use crate::check::{self, Claim, Label, Level};
use crate::scan::{Entry, Fault, Outcome, Unresolved};
use crate::source::{Place, Problem, Span};
use crate::value::Reason;

#[derive(Serialize)]
struct Report {
    version: u32,
    findings: Vec<Finding>,
    problems: Vec<InputProblem>,
    warnings: Vec<InputProblem>,
    #[serde(rename = "mended")]
    fixed: Vec<FixedEntry>,
    unresolved: Vec<Cause>,
    summary: Summary,
}

#[derive(Serialize)]
struct Finding {
    check: String,
    level: Level,
    #[serde(flatten)]
    claim: Claim,
    message: String,
    location: Labelled,
    related: Vec<Labelled>,
    trace: Vec<Labelled>,
    help: Option<String>,
    fix: Option<Fix>,
    instances: Vec<Instance>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    repeats: Vec<Finding>,
}

#[derive(Serialize)]
struct Fix {
    widens: bool,
    edits: Vec<Edit>,
}

#[derive(Serialize)]
struct Edit {
    #[serde(flatten)]
    location: Location,
    replacement: String,
}

#[derive(Serialize)]
struct FixedEntry {
    check: String,
    #[serde(flatten)]
    instance: Instance,
    count: usize,
}

#[derive(Serialize)]
pub struct Location {
    path: String,
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
}

#[derive(Serialize)]
struct Labelled {
    #[serde(flatten)]
    location: Location,
    label: String,
}

#[derive(Serialize)]
struct Instance {
    root: String,
    address: String,
    environment: Option<String>,
}

#[derive(Serialize)]
struct InputProblem {
    path: String,
    line: Option<usize>,
    column: Option<usize>,
    message: String,
}

#[derive(Serialize)]
struct Cause {
    reason: &'static str,
    message: String,
    location: Location,
}

#[derive(Serialize)]
struct Summary {
    files: usize,
    roots: usize,
    environments: Vec<String>,
    resources: usize,
    findings: usize,
    suppressed: usize,
    baselined: usize,
    inherited: usize,
    unresolved: usize,
    terragrunt_files: usize,
}

pub fn write(out: &mut dyn Write, outcome: &Outcome, view: &View) -> io::Result<()> {
    let summary = &outcome.summary;
    let report = Report {
        version: 1,
        findings: outcome
            .faults
            .iter()
            .map(|fault| finding(fault, view))
            .collect(),
        problems: problems::sorted(&outcome.problems, view)
            .map(|found| problem(found, view))
            .collect(),
        warnings: problems::sorted(&outcome.warnings, view)
            .map(|found| problem(found, view))
            .collect(),
        fixed: outcome
            .fixed
            .iter()
            .map(|entry| fixed(entry, view))
            .collect(),
        unresolved: summary
            .unresolved
            .iter()
            .map(|unresolved| cause(unresolved, view))
            .collect(),
        summary: Summary {
            files: summary.files,
            roots: summary.roots,
            environments: summary
                .environments
                .iter()
                .map(|name| view.line(name))
                .collect(),
            resources: summary.resources,
            findings: outcome.faults.len(),
            suppressed: summary.suppressed,
            baselined: summary.baselined,
            inherited: summary.inherited,
            unresolved: summary.unresolved.len(),
            terragrunt_files: summary.terragrunt_files,
        },
    };
    serde_json::to_writer_pretty(&mut *out, &report)?;
    writeln!(out)
}

fn finding(fault: &Fault, view: &View) -> Finding {
    let labelled = |label: &Label| Labelled {
        location: location(label.span, view),
        label: view.line(&label.text),
    };
    let edit = |edit: &check::Edit| Edit {
        location: location(edit.span, view),
        replacement: edit.replacement.clone(),
    };
    let instances = fault.instances.iter();
    Finding {
        check: fault.check.id.to_string(),
        level: fault.level,
        claim: fault.finding.claim,
        message: view.line(&fault.finding.message),
        location: labelled(&fault.finding.primary),
        related: fault.finding.related.iter().map(labelled).collect(),
        trace: fault.finding.trace.iter().map(labelled).collect(),
        help: fault.finding.help.as_deref().map(|help| view.lines(help)),
        fix: fault.finding.fix.as_ref().map(|fix| Fix {
            widens: fix.widens,
            edits: fix.edits.iter().map(edit).collect(),
        }),
        instances: instances
            .map(|at| Instance {
                root: view.path(&at.root),
                address: view.line(&at.address),
                environment: at.environment.clone(),
            })
            .collect(),
        repeats: fault.repeats.iter().map(|it| finding(it, view)).collect(),
    }
}

fn fixed(Entry { identity, tally }: &Entry, view: &View) -> FixedEntry {
    FixedEntry {
        check: identity.check.clone(),
        instance: Instance {
            root: identity.root.clone(),
            address: view.line(&identity.address),
            environment: identity.environment.clone(),
        },
        count: tally.count,
    }
}

/// `None` for what nobody wrote.
pub fn location_of(span: Span, view: &View) -> Option<Location> {
    (span.file != Span::NOWHERE.file).then(|| location(view.sources.written(span), view))
}

pub(super) fn location(span: Span, view: &View) -> Location {
    let (start, end) = view.region(span);
    Location {
        path: view.file_name(span),
        line: start.line,
        column: start.column,
        end_line: end.line,
        end_column: end.column,
    }
}

fn problem(problem: &Problem, view: &View) -> InputProblem {
    let (path, start) = match &problem.place {
        Place::Span(span) => (view.file_name(*span), Some(view.region(*span).0)),
        Place::Path(path) => (view.path(path), None),
    };
    InputProblem {
        path,
        line: start.map(|at| at.line),
        column: start.map(|at| at.column),
        message: view.line(&problem.message),
    }
}

fn cause(unresolved: &Unresolved, view: &View) -> Cause {
    let reason = match unresolved.reason {
        Reason::Variable => "variable",
        Reason::Workspace => "workspace",
        Reason::ModuleNotInstalled => "module-not-installed",
        Reason::ModuleMissing => "module-missing",
        Reason::RemoteState => "remote-state",
        Reason::File => "file",
        Reason::Error => "error",
        Reason::Limit => "limit",
        Reason::Function => "function",
        Reason::Computed | Reason::Compared | Reason::Outside => "computed",
    };
    Cause {
        reason,
        message: view.line(&unresolved.message),
        location: location(unresolved.span, view),
    }
}
