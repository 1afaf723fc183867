//! The zones of subnets.

use super::Link;
use crate::eval::{Configuration, Resource};
use crate::value::Value;

/// The zone's name or id, of a subnet or of its look-up.
pub(super) fn zone(subnet: Resource) -> Option<Value> {
    let named = ["availability_zone", "availability_zone_id"]
        .into_iter()
        .find_map(|path| subnet.first_at(path));
    Some(named?.value)
}

/// Whether the subnet may be on an Outpost, or in a Local or a Wavelength Zone, where one is enough.
pub fn is_at_edge<'c>(config: &'c Configuration<'c>, subnet: &Link) -> bool {
    let declared = subnet.id().map(|id| config.resource(id));
    let Some(subnet) = declared.or_else(|| config.referent(&subnet.value)) else {
        return false;
    };
    let is_edge = |zone: Value| {
        let mut sources = zone.mentions().into_iter().map(|id| config.resource(id));
        names_edge_zone(&zone)
            || zone.branches().iter().any(names_edge_zone)
            || sources.any(searches_edge_zones)
    };
    subnet.may_set("outpost_arn") || zone(subnet).is_some_and(is_edge)
}

/// An Availability Zone is named as in `us-west-2a`, and has an id such as `usw2-az1`. The others have
/// more parts after the region's number, as in `us-west-2-lax-1a` and `usw2-lax1-az1`.
fn names_edge_zone(zone: &Value) -> bool {
    let name = zone.text().map(|text| text.skeleton()).unwrap_or_default();
    let ends_region = |part: &str| part.contains(|c: char| !c.is_ascii_alphabetic());
    let after_region = name
        .split('-')
        .skip_while(|part| !ends_region(part))
        .skip(1);
    after_region.count() >= 2
}

fn searches_edge_zones(lookup: Resource) -> bool {
    let is_edge = |value: Value| {
        matches!(
            value.as_str(),
            Some("local-zone" | "wavelength-zone" | "opted-in")
        ) || names_edge_zone(&value)
    };
    let mut criteria = ["name", "zone_id", "filter.values[]"]
        .into_iter()
        .flat_map(|path| lookup.values_at(path));
    lookup.type_name().starts_with("aws_availability_zone")
        && (criteria.any(is_edge) || lookup.flag("all_availability_zones", false).is_yes())
}
