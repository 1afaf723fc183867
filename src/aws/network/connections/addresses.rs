//! Which hosts an address in a string belongs to.

use std::net::IpAddr;

use rustc_hash::FxHashMap;

use super::Collector;
use crate::aws::network::{Host, HostKind, Network, PublicAddress, Via};
use crate::value::{Reference, ResourceId, Truth, Value};

/// `None` where several hosts have the same one, in different VPCs.
pub(super) type FixedAddresses = FxHashMap<IpAddr, Option<ResourceId>>;

/// The hosts that answer at an address. Reaching any one of them is enough.
pub(super) struct Destination<'n> {
    pub hosts: Vec<&'n Host>,
    pub kind: AddressKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum AddressKind {
    Private,
    Public,
    /// A name that resolves to the private address inside the host's VPC, and to the public one elsewhere.
    Split,
}

pub(super) fn fixed(network: &Network) -> FixedAddresses {
    let mut addresses = FixedAddresses::default();
    for host in network.hosts.of_kinds(&[HostKind::Instance]) {
        if let Some(net) = host.fixed_address.as_ref().and_then(|range| range.known()) {
            addresses
                .entry(net.addr())
                .and_modify(|shared| *shared = None)
                .or_insert(Some(host.id));
        }
    }
    addresses
}

impl<'n> Collector<'n, '_> {
    pub(super) fn destination(&self, value: &Value) -> Option<Destination<'n>> {
        match value.reference() {
            Some(reference) => self.at_reference(reference),
            None => self.at_literal(value.as_str()?),
        }
    }

    pub(super) fn at_literal(&self, text: &str) -> Option<Destination<'n>> {
        let id = (*self.addresses.get(&text.parse().ok()?)?)?;
        Some(Destination {
            hosts: vec![self.network.hosts.get(id)?],
            kind: AddressKind::Private,
        })
    }

    pub(super) fn at_reference(&self, reference: &Reference) -> Option<Destination<'n>> {
        let resource = self.config.resource(reference.resource());
        if resource.is("aws_route53_record") && reference.attribute() == "fqdn" {
            let alias = resource
                .each("alias")
                .all()
                .find_map(|alias| alias.get("name"));
            let target = alias.or_else(|| resource.each("records").certain.first().cloned())?;
            return self.at_attribute(target.reference()?);
        }
        self.at_attribute(reference)
    }

    fn at_attribute(&self, reference: &Reference) -> Option<Destination<'n>> {
        let hosts = self.network.hosts.behind(reference.resource());
        let (host, attribute) = (*hosts.first()?, reference.attribute());
        let is_public = match &host.public_address {
            PublicAddress::Stated(is_public, _) => is_public.clone(),
            PublicAddress::BySubnet => Truth::No,
        };
        let is_address = ["address", "endpoint", "dns_name", "bootstrap_brokers"]
            .iter()
            .any(|word| attribute.contains(word));
        let kind = match (host.kind, attribute) {
            (HostKind::Instance | HostKind::Interface, "public_ip") => AddressKind::Public,
            (HostKind::Instance | HostKind::Interface, "public_dns") => AddressKind::Split,
            (
                HostKind::Instance | HostKind::Interface,
                "private_ip" | "private_dns" | "private_dns_name",
            ) => AddressKind::Private,
            (HostKind::Balancer(_), "dns_name") if is_public.is_yes() => AddressKind::Public,
            (HostKind::Balancer(_), "dns_name") if is_public.is_no() && !host.has_public_ipv6() => {
                AddressKind::Private
            }
            (HostKind::FileSystem, "id") => AddressKind::Private,
            _ if host.ports.is_empty() || !is_address => return None,
            _ if is_public.is_no() => AddressKind::Private,
            _ => AddressKind::Split,
        };
        Some(Destination { hosts, kind })
    }

    /// Which address `source` ends up connecting to, if that can be told.
    pub(super) fn via(&self, source: &Host, destination: &Destination) -> Option<Via> {
        match destination.kind {
            AddressKind::Private => Some(Via::Private),
            AddressKind::Public => Some(Via::Public),
            AddressKind::Split => {
                let destination = destination.hosts.first()?;
                let vpcs = self
                    .network
                    .vpc_of(source)
                    .zip(self.network.vpc_of(destination));
                let is_apart = vpcs.is_some_and(|(own, other)| !own.same_as(other).is_yes());
                // Across a peering it depends on the peering's DNS options.
                (!is_apart).then_some(Via::Private)
            }
        }
    }
}
