//! Workflow commands, which GitHub Actions shows as annotations.

use std::io::{self, Write};
use std::path::Path;

use itertools::Itertools;

use super::{View, gravest_first, instances, plain, problems};
use crate::check::Level;
use crate::scan::{Fault, Outcome, unfolded};
use crate::source::{Place, Problem, Provenance, Span};

const MAX_POINTERS: usize = 5;

/// GitHub shows only the first few of each level, so the gravest come first.
pub fn write(
    out: &mut dyn Write,
    outcome: &Outcome,
    view: &View,
    repository: &Path,
) -> io::Result<()> {
    let writer = Writer { view, repository };
    for problem in problems::sorted(&outcome.problems, view) {
        writer.problem(out, Level::Error, problem)?;
    }
    for fault in gravest_first(unfolded(&outcome.faults)) {
        writer.fault(out, fault)?;
    }
    for warning in problems::sorted(&outcome.warnings, view) {
        writer.problem(out, Level::Warning, warning)?;
    }
    Ok(())
}

struct Writer<'a> {
    view: &'a View<'a>,
    repository: &'a Path,
}

impl Writer<'_> {
    fn fault(&self, out: &mut dyn Write, fault: &Fault) -> io::Result<()> {
        let (view, finding) = (self.view, &fault.finding);
        let span = finding.primary.span;
        // The log shows only the message, so that must say where.
        let mut lines = vec![format!(
            "{}: {}",
            self.place(span),
            view.line(&finding.message)
        )];
        let pointers = finding.trace.first().into_iter().chain(&finding.related);
        let pointers = pointers.filter(|label| view.is_own(label.span) && !label.text.is_empty());
        let pointers = pointers.unique_by(|label| label.span).take(MAX_POINTERS);
        lines
            .extend(pointers.map(|at| format!("{}: {}", self.place(at.span), view.line(&at.text))));
        lines.push(format!("In {}", instances::list([fault], view).join(", ")));
        lines.extend(
            finding
                .help
                .iter()
                .map(|help| format!("Help: {}", view.lines(help))),
        );
        self.command(
            out,
            fault.level,
            Some(span),
            &fault.check.id,
            &lines.join("\n"),
        )
    }

    fn problem(&self, out: &mut dyn Write, level: Level, problem: &Problem) -> io::Result<()> {
        let span = match problem.place {
            Place::Span(span) => Some(span),
            Place::Path(_) => None,
        };
        self.command(
            out,
            level,
            span,
            "tfscan",
            &problems::describe(problem, self.view),
        )
    }

    fn place(&self, span: Span) -> String {
        self.view.place_from(self.repository, span)
    }

    fn command(
        &self,
        out: &mut dyn Write,
        level: Level,
        span: Option<Span>,
        title: &str,
        message: &str,
    ) -> io::Result<()> {
        let name = match level {
            Level::Error => "error",
            Level::Warning => "warning",
            Level::Note => "notice",
        };
        let span =
            span.filter(|at| self.view.sources.file(at.file).provenance() == Provenance::Own);
        let place = span.map(|span| self.properties(span)).unwrap_or_default();
        writeln!(
            out,
            "::{name} {place}title={title}::{}",
            escape_data(message)
        )
    }

    fn properties(&self, span: Span) -> String {
        let file = escape_property(&self.view.file_name_from(self.repository, span));
        let (start, end) = self.view.region(span);
        // GitHub takes columns only for an annotation of one line.
        let columns = match start.line == end.line {
            true => format!("col={},endColumn={},", start.column, end.column),
            false => String::new(),
        };
        format!(
            "file={file},line={},endLine={},{columns}",
            start.line, end.line
        )
    }
}

fn escape_data(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

/// GitHub has escapes only for line ends, and the log would pass on any other control character.
fn escape_property(text: &str) -> String {
    plain(&escape_data(text))
        .replace(':', "%3A")
        .replace(',', "%2C")
}
