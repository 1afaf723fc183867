//! An end's address as a rule sees it, and whether a range holds it.

use ipnet::IpNet;

use super::{Analysis, End};
use crate::aws::network::range::is_unassignable;
use crate::aws::network::{Family, Host, HostKind, Link, Range, RangeKind, Subnet, is_private};
use crate::load::Mode;
use crate::value::{Reference, ResourceId, Truth, Unknown};

/// An end in one of its subnets. A range of addresses has no host.
#[derive(Clone, Copy)]
pub(super) struct Place<'n> {
    pub host: Option<&'n Host>,
    pub link: Option<&'n Link>,
    /// `None` for one that is made elsewhere.
    pub subnet: Option<&'n Subnet>,
    /// The narrowest known range that holds its private address.
    pub net: Option<IpNet>,
}

#[derive(Clone)]
pub(super) enum Address<'n> {
    Inside(Place<'n>),
    /// A public address that AWS has yet to assign, by the resources whose attributes will hold it.
    Assigned(Vec<ResourceId>),
    Block(IpNet),
    Internet,
    Somewhere,
    Anyone,
}

impl Place<'_> {
    pub fn noun(&self) -> &'static str {
        self.host.map_or("range", |host| host.kind.noun())
    }

    /// Why nothing is known of a subnet that is made elsewhere.
    pub fn doubt(&self) -> Unknown {
        self.link.map_or_else(
            || Unknown::because("the subnet is not known", crate::source::Span::NOWHERE),
            Link::doubt,
        )
    }
}

impl Address<'_> {
    pub fn describe(&self) -> String {
        match self {
            Address::Inside(Place {
                host: None,
                net: Some(net),
                ..
            })
            | Address::Block(net) => net.to_string(),
            Address::Inside(place) => format!("the {}", place.noun()),
            Address::Assigned(_) => "a public address that AWS assigns".to_owned(),
            Address::Internet | Address::Somewhere => "the internet".to_owned(),
            Address::Anyone => "anywhere".to_owned(),
        }
    }

    /// Whether the internet can carry packets to it.
    pub fn is_public(&self) -> bool {
        match self {
            Address::Inside(_) => false,
            Address::Block(net) => !is_private(*net),
            Address::Assigned(_) | Address::Internet | Address::Somewhere | Address::Anyone => true,
        }
    }
}

impl<'n> Analysis<'n, '_> {
    pub(super) fn holds(&self, range: &Range, address: &Address) -> Truth {
        if matches!(address, Address::Anyone) {
            return range
                .known()
                .is_none_or(|net| self.may_hold_anyone(net))
                .into();
        }
        let family = range.known().map(Family::of).or(range.family);
        if family.is_some_and(|family| family != self.question.family) {
            return Truth::No;
        }
        let answer = match &range.kind {
            RangeKind::Known(net) if net.prefix_len() == 0 => Some(true),
            RangeKind::Known(net) => self.net_holds(*net, address),
            RangeKind::AddressOf(reference) => self.is_address_of(reference, address),
            RangeKind::Service => {
                (!matches!(address, Address::Somewhere | Address::Block(_))).then_some(false)
            }
            RangeKind::Opaque(_) => self.opaque_holds(range, address),
        };
        answer.map_or_else(|| Truth::Depends(why_unsure(range, address)), Truth::from)
    }

    /// A neighbour lies in one of the blocks of the destination's VPC.
    fn may_hold_anyone(&self, net: IpNet) -> bool {
        let destination = self.network.host(self.question.to);
        let destination = destination.filter(|_| self.question.from == End::Neighbour);
        let vpc = destination.and_then(|host| self.network.vpc(self.network.vpc_of(host)?));
        let overlaps = |block: &Range| {
            block.family == Some(Family::of(net))
                && block
                    .known()
                    .is_none_or(|block| encloses(net, block) != Some(false))
        };
        !is_unassignable(net) && vpc.is_none_or(|vpc| vpc.ranges.iter().any(overlaps))
    }

    /// `None` where it depends.
    fn net_holds(&self, net: IpNet, address: &Address) -> Option<bool> {
        match address {
            Address::Inside(Place { net: Some(own), .. }) | Address::Block(own) => {
                encloses(net, *own)
            }
            Address::Inside(place) => self.net_holds_unnumbered(net, place),
            Address::Assigned(_) | Address::Internet => (net.prefix_len() > 1).then_some(false),
            Address::Somewhere | Address::Anyone => is_private(net).then_some(false),
        }
    }

    /// For an end whose subnet's range is not known, though its VPC's may be.
    fn net_holds_unnumbered(&self, net: IpNet, place: &Place) -> Option<bool> {
        let blocks: Option<Vec<IpNet>> = self.vpc_ranges(place).map(Range::known).collect();
        if let Some(blocks) = blocks.filter(|blocks| !blocks.is_empty()) {
            return itertools::Itertools::all_equal_value(
                &mut blocks.into_iter().map(|block| encloses(net, block)),
            )
            .ok()?;
        }
        // A VPC is taken to have private IPv4 addresses, and IPv6 ones that nobody can have written down yet.
        let is_apart = match self.question.family {
            Family::V4 => is_unassignable(net) || (net.prefix_len() > 16 && !is_private(net)),
            Family::V6 => net.prefix_len() > 16 && self.vpc_ranges(place).next().is_some(),
        };
        is_apart.then_some(false)
    }

    pub(super) fn vpc_ranges(&self, place: &Place) -> impl Iterator<Item = &'n Range> + use<'n> {
        let vpc = place
            .subnet
            .and_then(|subnet| self.network.vpc(&subnet.vpc));
        let family = Some(self.question.family);
        vpc.into_iter()
            .flat_map(|vpc| &vpc.ranges)
            .filter(move |range| range.family == family)
    }

    fn is_address_of(&self, reference: &Reference, address: &Address) -> Option<bool> {
        let is_public = reference.attribute().starts_with("public_");
        let is_private = reference.attribute().starts_with("private_");
        let holder = self.config.resource(reference.resource());
        let is_new = holder.mode() == Mode::Managed && (is_public || is_private);
        match address {
            Address::Internet => Some(false),
            Address::Inside(_) if is_public => Some(false),
            Address::Inside(Place {
                host: Some(host), ..
            }) if is_new => {
                let named = self.network.hosts.behind(holder.id());
                let is_plain = |host: &Host| host.kind != HostKind::Interface;
                let is_same = named.iter().any(|named| named.id == host.id);
                (is_same || (is_plain(host) && named.iter().all(|named| is_plain(named))))
                    .then_some(is_same)
            }
            Address::Assigned(holders) if is_new => {
                Some(is_public && holders.contains(&holder.id()))
            }
            Address::Somewhere if is_private => Some(false),
            _ => None,
        }
    }

    fn opaque_holds(&self, range: &Range, address: &Address) -> Option<bool> {
        let RangeKind::Opaque(key) = &range.kind else {
            return None;
        };
        let owner = self.network.opaque_ranges.get(key);
        let Address::Inside(place) = address else {
            let is_looked_up_block = range
                .value
                .reference()
                .is_some_and(|to| to.attribute() == "cidr_block");
            let is_internal = owner.is_some() || is_looked_up_block;
            let is_narrow = || {
                range.value.text().is_some_and(|text| {
                    text.known_suffix()
                        .rsplit_once('/')
                        .is_some_and(|(_, length)| length.len() > 1)
                })
            };
            return ((is_internal && address.is_public())
                || (matches!(address, Address::Internet) && is_narrow()))
            .then_some(false);
        };
        let subnet = place.subnet?;
        let is_same = |other: &Range| !key.is_empty() && other.kind == range.kind;
        let mut of_vpc = self.vpc_ranges(place).peekable();
        if subnet.range(self.question.family).is_some_and(is_same)
            || (of_vpc.peek().is_some() && of_vpc.all(is_same))
        {
            return Some(true);
        }
        let other = self.network.subnets.get(owner?)?;
        other.vpc.same_as(&subnet.vpc).is_yes().then_some(false)
    }
}

/// `None` if `outer` holds only a part of `inner`.
fn encloses(outer: IpNet, inner: IpNet) -> Option<bool> {
    if outer.contains(&inner) {
        return Some(true);
    }
    (!inner.contains(&outer)).then_some(false)
}

fn why_unsure(range: &Range, address: &Address) -> Unknown {
    let span = range.value.span();
    match (range.known(), address) {
        (None, _) => range.doubt(),
        (Some(_), Address::Block(net)) => {
            Unknown::because(format!("{range} holds only a part of {net}"), span)
        }
        (Some(_), _) => {
            Unknown::because(format!("the address may or may not lie in {range}"), span)
        }
    }
}
