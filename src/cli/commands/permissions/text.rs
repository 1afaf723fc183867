//! Which resource needs each action, and why.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use itertools::Itertools;

use crate::aws::deploy::document::{Document, Part, QUOTA};
use crate::aws::deploy::{Deployed, Necessity, Phase, Requirement};
use crate::report::View;

/// The phases in which each resource needs an action, for each reason.
type Uses<'a> = BTreeMap<(&'a str, String), BTreeSet<Phase>>;

pub fn write(
    out: &mut dyn Write,
    wanted: &[(&Deployed, &Requirement)],
    document: &Document,
    view: &View,
) -> io::Result<()> {
    let mut parts: BTreeMap<Part, BTreeMap<String, Uses>> = BTreeMap::new();
    for (deployed, requirement) in wanted {
        let uses = parts
            .entry(requirement.part())
            .or_default()
            .entry(requirement.name())
            .or_default();
        uses.entry((&deployed.address, reason(requirement)))
            .or_default()
            .insert(requirement.phase);
    }
    let mut listed = BTreeSet::new();
    for (part, actions) in &parts {
        let fresh = actions
            .iter()
            .filter(|(action, _)| *part != Part::Derived || !listed.contains(action))
            .collect_vec();
        if !fresh.is_empty() {
            writeln!(out, "{}\n", heading(*part))?;
            fresh
                .iter()
                .try_for_each(|(action, uses)| write_action(out, action, uses, view))?;
            writeln!(out)?;
        }
        listed.extend(actions.keys());
    }
    match super::excess(document) {
        Some(excess) => writeln!(out, "Note: {excess}."),
        None => writeln!(
            out,
            "The policy has {} of the {QUOTA} characters that a managed policy may have.",
            document.size()
        ),
    }
}

fn write_action(out: &mut dyn Write, action: &str, uses: &Uses, view: &View) -> io::Result<()> {
    writeln!(out, "  {action}")?;
    uses.iter().try_for_each(|((address, reason), phases)| {
        writeln!(
            out,
            "      {}",
            view.line(&format!(
                "{address}: to {}{reason}",
                phases.iter().join(", ")
            ))
        )
    })
}

fn heading(part: Part) -> &'static str {
    match part {
        Part::Needed => "Needed",
        Part::MayNeed => "May be needed",
        Part::Derived => "May be needed, as derived from the provider's code",
    }
}

fn reason(requirement: &Requirement) -> String {
    match (&requirement.reason, requirement.necessity) {
        (None, _) => String::new(),
        (Some(exception), Necessity::Likely) => format!(" (unless {exception})"),
        (Some(reason), Necessity::Must | Necessity::May) => format!(" ({reason})"),
    }
}
