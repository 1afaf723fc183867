//! Permissions that one root gives to the resources of another.

use std::path::Path;

use itertools::Itertools;

use super::run::Occurrence;
use crate::aws::wiring::other_roots::Grantee;

/// Drops the findings on a permission that one root lacks and another root of the scan may grant.
pub fn drop_granted(occurrences: &mut Vec<Occurrence>, grantees: Vec<(Grantee, &Path)>) {
    let roots_by_grantee = grantees.into_iter().into_group_map();
    occurrences.retain(|occurrence| {
        let is_granted = |grantee: &Grantee| {
            let mut roots = roots_by_grantee.get(grantee).into_iter().flatten();
            roots.any(|root| *root != occurrence.root)
        };
        let is_assumed = !occurrence.finding.claim.is_proven();
        occurrence.finding.grantee.as_ref().is_none_or(|it| {
            !(it.is_named() && is_granted(it) || is_assumed && is_granted(&it.unnamed()))
        })
    });
}
