//! Says where a fault holds: in which instances, roots and environments.

use itertools::Itertools;

use super::View;
use crate::scan::Fault;

const MAX_LISTED: usize = 5;

/// Safe to show. A root is named only if some instance's is not the folder of the fault's file.
pub fn list<'f>(faults: impl IntoIterator<Item = &'f Fault>, view: &View) -> Vec<String> {
    let mut needs_root = false;
    let mut instances = Vec::new();
    for fault in faults {
        let dir = view
            .sources
            .file(fault.finding.primary.span.file)
            .path()
            .parent();
        needs_root |= fault
            .instances
            .iter()
            .any(|each| Some(each.root.as_path()) != dir);
        instances.extend(&fault.instances);
    }
    instances.sort();
    instances.dedup();
    let mut alike = instances.chunk_by(|a, b| a.root == b.root && a.address == b.address);
    let listed = alike.by_ref().take(MAX_LISTED).filter_map(|group| {
        let first = group.first()?;
        let root = needs_root.then(|| format!("root {}", view.path(&first.root)));
        let names = group
            .iter()
            .filter_map(|each| each.environment.as_deref())
            .collect_vec();
        let environments = match names.as_slice() {
            [] => None,
            [only] => Some(format!("environment {only}")),
            several => Some(format!("environments {}", several.join(", "))),
        };
        Some(
            match root.into_iter().chain(environments).join(", ").as_str() {
                "" if first.address.is_empty() => view.path(&first.root).to_string(),
                "" => view.line(&first.address),
                context if first.address.is_empty() => view.line(context),
                context => view.line(&format!("{} ({context})", first.address)),
            },
        )
    });
    let mut lines = listed.collect_vec();
    let more = alike.count();
    lines.extend((more > 0).then(|| format!("and {more} more")));
    lines
}
