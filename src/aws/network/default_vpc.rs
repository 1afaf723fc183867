//! The account's default VPC, whose subnets AWS routes to an internet gateway.

use super::Host;
use crate::eval::{Configuration, Resource};
use crate::value::Value;

const SUBNET_LOOKUPS: [&str; 3] = ["aws_subnets", "aws_subnet_ids", "aws_subnet"];

/// Whether the resource adopts or looks up the default VPC, or one of its subnets.
pub fn names_default_vpc(resource: Resource) -> bool {
    let is_lookup =
        |type_name, flag| resource.is_data(type_name) && resource.flag(flag, false).is_yes();
    resource.is("aws_default_vpc")
        || resource.is("aws_default_subnet")
        || is_lookup("aws_vpc", "default")
        || is_lookup("aws_subnet", "default_for_az")
}

fn is_default_subnet<'c>(config: &'c Configuration<'c>, id: &Value) -> bool {
    let sources = |value: &Value| value.mentions().into_iter().map(|id| config.resource(id));
    let searches_default_vpc = |lookup: Resource| {
        let criteria = ["vpc_id", "filter"]
            .into_iter()
            .filter_map(|name| lookup.get(name));
        SUBNET_LOOKUPS.iter().any(|name| lookup.is_data(name))
            && !selects_by_tag(lookup)
            && criteria
                .flat_map(|criterion| sources(&criterion))
                .any(names_default_vpc)
    };
    sources(id).any(|source| names_default_vpc(source) || searches_default_vpc(source))
}

/// AWS's own subnets have no tags, so those that have were set up by someone, perhaps with a NAT gateway.
fn selects_by_tag(lookup: Resource) -> bool {
    let is_on_tag = |name: Value| name.as_str().is_some_and(|name| name.starts_with("tag"));
    lookup.argument_names().any(|name| name == "tags")
        || lookup.values_at("filter.name").any(is_on_tag)
}

impl Host {
    /// Whether it is in subnets of the default VPC, to which this configuration adds no way out.
    pub(super) fn has_only_default_gateway<'c>(&self, config: &'c Configuration<'c>) -> bool {
        let mut subnets = self.subnets.iter().map(|subnet| &subnet.link);
        subnets.all(|link| link.id().is_none() && is_default_subnet(config, &link.value))
            && !config.described_types().any(|facts| facts.adds_way_out)
    }
}
