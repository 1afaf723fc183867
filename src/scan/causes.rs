//! Of the findings that several checks make on one cause, decides which is shown.

use itertools::Itertools;

use super::run::Occurrence;
use crate::check::Element;

/// Drops each occurrence of `selected` that another check explains better, be that selected or not.
/// All are from one evaluation.
pub fn keep_best(selected: &mut Vec<Occurrence>, unselected: &[Occurrence]) {
    let all = selected.iter().chain(unselected);
    // The instances of a `dynamic` block repeat one finding, which need be a rival only once.
    let all = all.unique_by(|each| {
        (
            &each.check.id,
            &each.finding.instance,
            each.finding.cause,
            each.finding.claim,
        )
    });
    let by_element = all
        .filter_map(|each| Some((element(each)?, each)))
        .into_group_map();
    let is_best = |own: &Occurrence| {
        let mut rivals = element(own)
            .and_then(|key| by_element.get(&key))
            .into_iter()
            .flatten();
        !rivals.any(|rival| explains_better(rival, own))
    };
    let mut is_kept = selected.iter().map(is_best).collect_vec().into_iter();
    selected.retain(|_| is_kept.next().unwrap_or(true));
}

/// An element that names no resource is one of the finding's own instance.
fn element(occurrence: &Occurrence) -> Option<(Option<&str>, Element)> {
    let element = occurrence.finding.cause?.element;
    let instance = element
        .owner
        .is_none()
        .then_some(&*occurrence.finding.instance);
    Some((instance, element))
}

/// What is said of a whole element follows from its faulty part, however grave it sounds.
/// Of two findings that are equally specific, the kind decides, then the certainty, then the id.
fn explains_better(rival: &Occurrence, own: &Occurrence) -> bool {
    let part = |each: &Occurrence| each.finding.cause?.part;
    match (part(rival), part(own)) {
        _ if rival.check.id == own.check.id => false,
        (Some(_), None) => true,
        (theirs, ours) if theirs == ours => {
            let by_claim = rival.finding.claim.cmp(&own.finding.claim);
            by_claim.then(own.check.id.cmp(&rival.check.id)).is_gt()
        }
        _ => false,
    }
}
