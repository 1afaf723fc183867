//! VPCs, their subnets, and the gateways between them.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::{Family, Link, Range, RangeKind, SUBNET, VPC};
use crate::eval::{Configuration, Resource};
use crate::value::{ResourceId, Truth, Value};

pub struct Vpc {
    pub id: ResourceId,
    /// The primary block, then the IPv6 and secondary ones. One that AWS allocates is opaque.
    pub ranges: Vec<Range>,
}

pub struct Subnet {
    pub id: ResourceId,
    pub vpc: Link,
    pub ipv4: Option<Range>,
    pub ipv6: Option<Range>,
    /// The zone's name or id.
    pub zone: Option<Value>,
    /// Whether instances get a public address unless they say otherwise.
    pub maps_public_address: Truth,
    pub assigns_ipv6: Truth,
}

pub struct NatGateway {
    pub id: ResourceId,
    /// Foreign for a regional gateway, which has no subnet.
    pub subnet: Link,
    pub is_public: Truth,
    pub elastic_address: Option<Link>,
}

pub struct Peering {
    pub id: ResourceId,
    pub requester: Link,
    pub accepter: Link,
}

impl Peering {
    /// Each VPC, with its peer.
    pub fn sides(&self) -> [(&Link, &Link); 2] {
        [
            (&self.requester, &self.accepter),
            (&self.accepter, &self.requester),
        ]
    }

    pub fn joins(&self, one: &Link, other: &Link) -> Truth {
        Truth::any(
            self.sides()
                .map(|(vpc, peer)| vpc.same_as(one).and(peer.same_as(other))),
        )
    }
}

impl Subnet {
    pub fn range(&self, family: Family) -> Option<&Range> {
        match family {
            Family::V4 => self.ipv4.as_ref(),
            Family::V6 => self.ipv6.as_ref(),
        }
    }
}

fn by_id<'c, T>(
    config: &'c Configuration<'c>,
    type_name: &str,
    read: impl Fn(Resource<'c>) -> T,
) -> BTreeMap<ResourceId, T> {
    config
        .of_type(type_name)
        .map(|resource| (resource.id(), read(resource)))
        .collect()
}

pub(super) fn vpcs<'c>(config: &'c Configuration<'c>) -> BTreeMap<ResourceId, Vpc> {
    let mut vpcs = by_id(config, VPC, |vpc| {
        let mut ranges = vec![Range::new(vpc.attribute("cidr_block"), Family::V4)];
        if !vpc.flag("assign_generated_ipv6_cidr_block", false).is_no()
            || vpc.get("ipv6_ipam_pool_id").is_some()
        {
            ranges.push(Range::new(vpc.attribute("ipv6_cidr_block"), Family::V6));
        }
        Vpc {
            id: vpc.id(),
            ranges,
        }
    });
    let secondary = [
        (
            "aws_vpc_ipv4_cidr_block_association",
            "cidr_block",
            Family::V4,
        ),
        (
            "aws_vpc_ipv6_cidr_block_association",
            "ipv6_cidr_block",
            Family::V6,
        ),
    ];
    for (type_name, attribute, family) in secondary {
        for association in config.of_type(type_name) {
            let owner = association.required_link("vpc_id");
            let range = Range::new(association.attribute(attribute), family);
            match owner.id().and_then(|id| vpcs.get_mut(&id)) {
                Some(vpc) => vpc.ranges.push(range),
                None => {
                    let perhaps =
                        Range::new(Value::unknown(owner.doubt(), association.span()), family);
                    vpcs.values_mut()
                        .filter(|vpc| !owner.is(vpc.id).is_no())
                        .for_each(|vpc| vpc.ranges.push(perhaps.clone()));
                }
            }
        }
    }
    vpcs
}

pub(super) fn subnets<'c>(config: &'c Configuration<'c>) -> BTreeMap<ResourceId, Subnet> {
    by_id(config, SUBNET, |subnet| Subnet {
        id: subnet.id(),
        vpc: subnet.required_link("vpc_id"),
        ipv4: (!subnet.flag("ipv6_native", false).is_yes())
            .then(|| Range::new(subnet.attribute("cidr_block"), Family::V4)),
        ipv6: ["ipv6_cidr_block", "ipv6_ipam_pool_id"]
            .iter()
            .any(|name| subnet.may_set(name))
            .then(|| Range::new(subnet.attribute("ipv6_cidr_block"), Family::V6)),
        zone: super::zone::zone(subnet),
        maps_public_address: subnet.flag("map_public_ip_on_launch", false),
        assigns_ipv6: subnet.flag("assign_ipv6_address_on_creation", false),
    })
}

pub(super) fn nat_gateways<'c>(config: &'c Configuration<'c>) -> BTreeMap<ResourceId, NatGateway> {
    by_id(config, "aws_nat_gateway", |gateway| NatGateway {
        id: gateway.id(),
        subnet: gateway.required_link("subnet_id"),
        is_public: !gateway.says("connectivity_type", "private"),
        elastic_address: gateway.link("allocation_id"),
    })
}

pub(super) fn peerings<'c>(config: &'c Configuration<'c>) -> BTreeMap<ResourceId, Peering> {
    by_id(config, "aws_vpc_peering_connection", |peering| Peering {
        id: peering.id(),
        requester: peering.required_link("vpc_id"),
        accepter: peering.required_link("peer_vpc_id"),
    })
}

pub(super) fn opaque_ranges(
    vpcs: &BTreeMap<ResourceId, Vpc>,
    subnets: &BTreeMap<ResourceId, Subnet>,
) -> FxHashMap<SmolStr, ResourceId> {
    let of_subnets = subnets.values().flat_map(|subnet| {
        subnet
            .ipv4
            .iter()
            .chain(&subnet.ipv6)
            .map(|range| (range, subnet.id))
    });
    let of_vpcs = vpcs
        .values()
        .flat_map(|vpc| vpc.ranges.iter().map(|range| (range, vpc.id)));
    let keyed = |(range, owner): (&Range, ResourceId)| match &range.kind {
        RangeKind::Opaque(key) if !key.is_empty() => Some((key.clone(), owner)),
        _ => None,
    };
    of_subnets.chain(of_vpcs).filter_map(keyed).collect()
}
