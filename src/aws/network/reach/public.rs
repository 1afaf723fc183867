//! Whether an end has a public address, and how others see it.

use super::address::{Address, Place};
use super::{Analysis, End, Gate, Hop, Outcome};
use crate::aws::network::{Family, Host, HostKind, Link, PublicAddress};
use crate::source::Span;
use crate::value::{Truth, Unknown};

impl<'n> Analysis<'n, '_> {
    pub(super) fn nat_address(&self, link: &Link) -> Address<'n> {
        let gateway = self.network.nat_gateway(link);
        let holders = gateway
            .and_then(|gateway| Some(vec![gateway.id, gateway.elastic_address.as_ref()?.id()?]));
        holders.map_or(Address::Somewhere, Address::Assigned)
    }

    /// An elastic address that was allocated elsewhere may be written down anywhere.
    pub(super) fn own_public_address(&self, place: &Place) -> Address<'n> {
        let Some(host) = place.host else {
            return Address::Somewhere;
        };
        let elastic = host
            .elastic_addresses
            .iter()
            .flat_map(|address| [address.link.id(), address.late.or(address.link.id())]);
        let holders: Option<Vec<_>> = elastic.chain([Some(host.id)]).collect();
        holders.map_or(Address::Somewhere, Address::Assigned)
    }

    /// For a host whose routes are not known: it asks for a public address, or is itself connected to at one.
    pub(super) fn is_surely_public(&self, host: &Host) -> bool {
        let is_in_default_vpc = host.kind == HostKind::Instance
            && self.config.resource(host.id).get("subnet_id").is_none();
        let asks = host.public_at().is_some() || !host.elastic_addresses.is_empty();
        asks || is_in_default_vpc || self.question.to == End::Host(host.id)
    }

    pub(super) fn public_address(&self, place: &Place) -> Option<Hop> {
        let host = place.host.filter(|_| self.question.family == Family::V4)?;
        let (is_given, span) = match (&host.public_address, place.subnet) {
            (PublicAddress::Stated(is_given, span), _) => (is_given.clone(), *span),
            (PublicAddress::BySubnet, Some(subnet)) => (
                subnet.maps_public_address.clone(),
                self.config
                    .resource(subnet.id)
                    .span_of("map_public_ip_on_launch"),
            ),
            (PublicAddress::BySubnet, None) => (
                Truth::Depends(place.doubt()),
                self.config.resource(host.id).span(),
            ),
        };
        let is_unfinished = self.question.unfinished == Some(host.id);
        let elastic = host
            .elastic_addresses
            .iter()
            .filter(|address| !(is_unfinished && address.late.is_some()));
        let has_one = is_given.or(Truth::any(elastic.map(|address| address.present.clone())));
        Some(address_hop(host, has_one, span, "public address"))
    }

    /// The stop of a host with no public address in the default VPC. Over IPv6, that VPC has no range.
    pub(super) fn through_default_gateway(&self, place: &Place) -> Option<Hop> {
        let host = place
            .host
            .filter(|host| host.elastic_addresses.is_empty())?;
        let PublicAddress::Stated(Truth::No, span) = host.public_address else {
            return None;
        };
        let why = || {
            Unknown::because(
                "the default VPC has only an internet gateway, unless it was changed",
                span,
            )
        };
        host.has_only_default_gateway(self.config)
            .then(|| address_hop(host, Truth::No, span, "public address").doubted(Some(why())))
    }

    pub(super) fn ipv6_address(&self, place: &Place) -> Vec<Hop> {
        let Some(host) = place.host.filter(|_| self.question.family == Family::V6) else {
            return Vec::new();
        };
        let (has_one, span) = match (&host.ipv6_address, place.subnet) {
            (_, Some(subnet)) if subnet.ipv6.is_none() => {
                (Truth::No, self.config.resource(subnet.id).span())
            }
            (PublicAddress::Stated(has_one, span), _) => (has_one.clone(), *span),
            (PublicAddress::BySubnet, Some(subnet)) => (
                subnet.assigns_ipv6.clone(),
                self.config.resource(subnet.id).span(),
            ),
            (PublicAddress::BySubnet, None) => (
                Truth::Depends(place.doubt()),
                self.config.resource(host.id).span(),
            ),
        };
        vec![address_hop(host, has_one, span, "public IPv6 address")]
    }
}

fn address_hop(host: &Host, has_one: Truth, span: Span, what: &str) -> Hop {
    let verb = match has_one {
        Truth::Yes => "has a",
        Truth::No => "has no",
        Truth::Depends(_) => "may have no",
    };
    Hop::new(
        Gate::Address,
        Outcome::of(has_one),
        span,
        format!("the {} {verb} {what}", host.kind.noun()),
    )
    .within(host.id)
}
