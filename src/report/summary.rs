//! The closing account of what was read, and of what could not be.

use std::io::{self, Write};
use std::path::Path;

use itertools::Itertools;

use super::{View, counted, plain};
use crate::check::Level;
use crate::scan::{Outcome, Summary};
use crate::value::Reason;

const MAX_LISTED_PER_REASON: usize = 50;
const MAX_LISTED_ENVIRONMENTS: usize = 8;
const MAX_LISTED_FIXED: usize = 10;

pub fn write(out: &mut dyn Write, outcome: &Outcome, view: &View, verbose: bool) -> io::Result<()> {
    let summary = &outcome.summary;
    if verbose {
        write_unresolved(out, summary, view)?;
    }
    write_fixed(out, outcome, view, verbose)?;
    write_totals(out, outcome)?;
    write_lapsed(out, summary)?;
    write_environments(out, outcome, view, verbose)?;
    write_gaps(out, outcome, verbose)
}

/// What `--write-baseline` did.
pub fn write_recorded(out: &mut dyn Write, path: &Path) -> io::Result<()> {
    let path = plain(&path.to_string_lossy());
    writeln!(
        out,
        "Wrote {path}. Pass it as --baseline, or name it as `baseline` in tfscan.toml."
    )
}

fn write_totals(out: &mut dyn Write, outcome: &Outcome) -> io::Result<()> {
    let summary = &outcome.summary;
    if summary.files == 0 {
        return writeln!(out, "Nothing was scanned.");
    }
    let hidden = [
        (summary.baselined, "in the baseline"),
        (summary.inherited, "that the base has too"),
        (summary.suppressed, "suppressed by comments"),
        (summary.other_kinds, "of other kinds"),
    ];
    let hidden = hidden.iter().filter(|(count, _)| *count > 0);
    let hidden = hidden
        .map(|(count, how)| format!("{count} {how}"))
        .join(", ");
    writeln!(
        out,
        "Scanned {}, {}, {}: {}{}.",
        counted(summary.files, "file"),
        counted(summary.roots, "root"),
        counted(summary.resources, "resource"),
        findings(outcome),
        if hidden.is_empty() {
            hidden
        } else {
            format!(" ({hidden})")
        },
    )?;
    match outcome
        .faults
        .iter()
        .filter(|fault| fault.finding.fix.is_some())
        .count()
    {
        0 => Ok(()),
        count => writeln!(
            out,
            "--fix can fix {}, and --diff shows how.",
            counted(count, "finding")
        ),
    }
}

fn write_lapsed(out: &mut dyn Write, summary: &Summary) -> io::Result<()> {
    if summary.lapsed == 0 {
        return Ok(());
    }
    writeln!(
        out,
        "Left out {} that what is in service is unlikely to meet. --since shows what a change adds, and --min-level note shows all.",
        counted(summary.lapsed, "finding")
    )
}

fn write_fixed(
    out: &mut dyn Write,
    outcome: &Outcome,
    view: &View,
    verbose: bool,
) -> io::Result<()> {
    let fixed = &outcome.fixed;
    if fixed.is_empty() {
        return Ok(());
    }
    writeln!(
        out,
        "Fixed since the baseline, which --write-baseline brings up to date:"
    )?;
    let shown = if verbose {
        fixed.len()
    } else {
        MAX_LISTED_FIXED
    };
    for identity in fixed.iter().take(shown).map(|entry| &entry.identity) {
        let environment = identity
            .environment
            .as_ref()
            .map(|name| format!(", environment {name}"));
        let (check, address, root) = (&identity.check, &identity.address, &identity.root);
        let line = format!(
            "{check} in {address} (root {root}{})",
            environment.unwrap_or_default()
        );
        writeln!(out, "  {}", view.line(&line))?;
    }
    if fixed.len() > shown {
        writeln!(
            out,
            "  and {} more; --verbose lists all",
            fixed.len() - shown
        )?;
    }
    writeln!(out)
}

fn write_environments(
    out: &mut dyn Write,
    outcome: &Outcome,
    view: &View,
    verbose: bool,
) -> io::Result<()> {
    let (names, unused) = (
        &outcome.summary.environments,
        &outcome.summary.unused_workspaces,
    );
    if !names.is_empty() {
        let shown = if verbose {
            names.len()
        } else {
            MAX_LISTED_ENVIRONMENTS
        };
        let more = (names.len() > shown).then(|| format!("and {} more", names.len() - shown));
        let listed = names.iter().take(shown).chain(&more).join(", ");
        writeln!(out, "Environments: {}.", view.line(&listed))?;
    }
    if unused.is_empty() {
        return Ok(());
    }
    let hint = if verbose {
        ""
    } else {
        "; --verbose lists them"
    };
    let count = counted(unused.len(), "workspace");
    writeln!(
        out,
        "Left out {count} whose values are too incomplete to be in use{hint}. --environment scans one all the same."
    )?;
    for each in unused.iter().filter(|_| verbose) {
        let (name, root) = (view.line(&each.environment), view.path(&each.root));
        writeln!(
            out,
            "  {name} of {root}: its plan fails in {} places",
            each.gaps
        )?;
    }
    Ok(())
}

fn write_gaps(out: &mut dyn Write, outcome: &Outcome, verbose: bool) -> io::Result<()> {
    let summary = &outcome.summary;
    if !outcome.problems.is_empty() {
        writeln!(
            out,
            "The scan is incomplete: {} could not be read.",
            counted(outcome.problems.len(), "input")
        )?;
    }
    if !summary.unresolved.is_empty() {
        let by_reason = summary
            .unresolved
            .iter()
            .dedup_by_with_count(|a, b| a.reason == b.reason);
        let counts = by_reason
            .map(|(count, cause)| describe(cause.reason, count))
            .join(", ");
        writeln!(
            out,
            "Unresolved: {counts}.{}",
            if verbose {
                ""
            } else {
                " --verbose lists them."
            }
        )?;
    }
    if summary
        .unresolved_for(Reason::ModuleNotInstalled)
        .next()
        .is_some()
    {
        writeln!(
            out,
            "To scan the modules that are not installed, run `tfscan get` first."
        )?;
    }
    Ok(())
}

pub(super) fn findings(outcome: &Outcome) -> String {
    let at = |level: Level| {
        outcome
            .faults
            .iter()
            .filter(|fault| fault.level == level)
            .count()
    };
    let present = [Level::Error, Level::Warning, Level::Note]
        .into_iter()
        .filter(|level| at(*level) > 0);
    let counts = present
        .map(|level| counted(at(level), level.name()))
        .join(", ");
    match (counts.is_empty(), outcome.summary.baselined) {
        (true, 0) => "no findings".to_owned(),
        (true, _) => "no new findings".to_owned(),
        (false, _) => counts,
    }
}

fn describe(reason: Reason, count: usize) -> String {
    let (noun, state) = match reason {
        Reason::Variable => ("variable", "without a value"),
        Reason::Workspace => ("use", "of the workspace's name"),
        Reason::ModuleNotInstalled => ("module", "not installed"),
        Reason::ModuleMissing => ("module", "not found"),
        Reason::RemoteState => ("remote state", "not read"),
        Reason::File => ("file", "not read"),
        Reason::Error => ("expression", "in error"),
        Reason::Limit => ("limit", "passed"),
        Reason::Function => ("function call", "not evaluated"),
        Reason::Computed | Reason::Compared | Reason::Outside => ("value", "known only later"),
    };
    format!("{} {state}", counted(count, noun))
}

fn write_unresolved(out: &mut dyn Write, summary: &Summary, view: &View) -> io::Result<()> {
    for causes in summary.unresolved.chunk_by(|a, b| a.reason == b.reason) {
        let Some(first) = causes.first() else {
            continue;
        };
        writeln!(out, "{}:", describe(first.reason, causes.len()))?;
        for cause in causes.iter().take(MAX_LISTED_PER_REASON) {
            writeln!(
                out,
                "  {}: {}",
                view.place(cause.span),
                view.line(&cause.message)
            )?;
        }
        if causes.len() > MAX_LISTED_PER_REASON {
            writeln!(
                out,
                "  and {} more; --format json lists all",
                causes.len() - MAX_LISTED_PER_REASON
            )?;
        }
        writeln!(out)?;
    }
    Ok(())
}
