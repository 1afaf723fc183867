//! `tfscan explain [CHECK]`

use std::io::{self, Write};

use crate::check::{Check, Registry};
use crate::cli::{Error, Outcome, Status, built_in_checks, output};
use crate::scan::find_check;

/// Print a check's page, or list the checks
#[derive(clap::Args)]
pub struct Args {
    /// A check's id, as a finding shows it in brackets
    check: Option<String>,
}

pub fn run(args: Args) -> Outcome {
    let registry = built_in_checks()?;
    match args.check {
        Some(id) => {
            let check = find_check(&id, &registry).map_err(Error)?;
            output::to_stdout(|out| write_page(out, check))?;
        }
        None => output::to_stdout(|out| write_list(out, &registry))?,
    }
    Ok(Status::Yes)
}

fn write_page(out: &mut dyn Write, check: &Check) -> io::Result<()> {
    out.write_all(check.page.as_bytes())?;
    if check.equivalents.is_empty() {
        return Ok(());
    }
    let ids = check.equivalents.join(", ");
    writeln!(
        out,
        "\nOther scanners' comments for these ids silence it too: {ids}."
    )
}

fn write_list(out: &mut dyn Write, registry: &Registry) -> io::Result<()> {
    let width = registry.ids().map(str::len).max().unwrap_or(0);
    for check in registry.checks() {
        let (id, level) = (check.id.as_str(), check.highest_level().name());
        writeln!(out, "{id:width$}  {level:7}  {}", check.summary())?;
    }
    Ok(())
}
