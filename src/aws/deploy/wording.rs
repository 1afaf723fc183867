//! The words that the findings about a deployer share.

use itertools::Itertools;

use super::{MissingPermission, Necessity};

/// Such as "plan and update", in the order in which they happen.
pub fn phases(missing: &[&MissingPermission]) -> String {
    let names = missing
        .iter()
        .map(|each| each.requirement.phase)
        .sorted()
        .dedup()
        .map(|phase| phase.name());
    match names.collect_vec().split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        Some((only, _)) => (*only).to_owned(),
        None => String::new(),
    }
}

/// Each action once, with the first phase that needs it if there are several: "a, b (plan); c (create)".
pub fn actions(missing: &[&MissingPermission]) -> String {
    let in_order = missing
        .iter()
        .map(|each| (each.requirement.phase, each.requirement.name()))
        .sorted();
    let firsts = in_order.unique_by(|(_, name)| name.clone()).collect_vec();
    let has_one_phase = firsts.iter().map(|(phase, _)| phase).all_equal();
    let groups = firsts.into_iter().chunk_by(|(phase, _)| *phase);
    let group = |(phase, names): (_, itertools::Group<_, _, _>)| {
        let names = names.map(|(_, name): (_, String)| name).join(", ");
        if has_one_phase {
            names
        } else {
            format!("{names} ({phase})")
        }
    };
    groups.into_iter().map(group).join("; ")
}

/// The cases in which what is only likely is not needed, as a clause that starts with a comma.
pub fn exceptions(missing: &[&MissingPermission]) -> String {
    let likely = missing
        .iter()
        .map(|each| &each.requirement)
        .filter(|requirement| requirement.necessity == Necessity::Likely);
    let cases = likely
        .filter_map(|requirement| requirement.reason.as_deref())
        .unique()
        .join(", or ");
    if cases.is_empty() {
        cases
    } else {
        format!(", unless {cases}")
    }
}
