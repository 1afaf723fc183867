//! Ranges of addresses, which may be known only by whose they are.

use std::fmt;

use ipnet::IpNet;
use smol_str::SmolStr;

use crate::eval::Configuration;
use crate::source::Span;
use crate::value::{PieceKind, Reference, Step, Unknown, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    V4,
    V6,
}

impl Family {
    pub fn of(net: IpNet) -> Family {
        match net {
            IpNet::V4(_) => Family::V4,
            IpNet::V6(_) => Family::V6,
        }
    }

    /// The range of all addresses, as it is written.
    pub fn everything(self) -> &'static str {
        match self {
            Family::V4 => "0.0.0.0/0",
            Family::V6 => "::/0",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Range {
    pub value: Value,
    /// The family that its argument takes, whatever the value is. A prefix list may have either.
    pub family: Option<Family>,
    pub kind: RangeKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum RangeKind {
    /// With any host bits cleared.
    Known(IpNet),
    /// The one address that an attribute will hold, as in `"${aws_eip.nat.public_ip}/32"`.
    AddressOf(Reference),
    /// The public ranges of an AWS service, by its gateway endpoint's prefix list.
    Service,
    /// Not known, or not a range. Equal keys are the same range.
    Opaque(SmolStr),
}

impl Range {
    pub fn new(value: Value, family: Family) -> Range {
        Range {
            kind: classify(&value),
            family: Some(family),
            value,
        }
    }

    pub(super) fn everything(family: Family, span: Span) -> Range {
        Range::new(Value::string(family.everything(), span), family)
    }

    pub(super) fn prefix_list(value: Value) -> Range {
        let is_service = value
            .reference()
            .is_some_and(|to| to.attribute() == "prefix_list_id");
        let kind = if is_service {
            RangeKind::Service
        } else {
            RangeKind::Opaque(SmolStr::default())
        };
        Range {
            value,
            family: None,
            kind,
        }
    }

    pub fn known(&self) -> Option<IpNet> {
        match self.kind {
            RangeKind::Known(net) => Some(net),
            _ => None,
        }
    }

    /// Whether this is `0.0.0.0/0` or `::/0`.
    pub fn is_everything(&self) -> bool {
        self.known().is_some_and(|net| net.prefix_len() == 0)
    }

    /// The entries of the prefix list that it names, if that is created here.
    pub fn listed<'c>(&self, config: &'c Configuration<'c>) -> Vec<Value> {
        let list = config
            .referent(&self.value)
            .filter(|list| list.is("aws_ec2_managed_prefix_list"));
        let Some(list) = list else {
            return Vec::new();
        };
        let entries = config.of_type("aws_ec2_managed_prefix_list_entry");
        let own = entries.filter(|entry| entry.target("prefix_list_id") == Some(list));
        list.values_at("entry.cidr")
            .chain(own.flat_map(|entry| entry.values_at("cidr")))
            .collect()
    }

    /// The variable whose default supplied this range.
    pub fn default_step(&self) -> Option<&Step> {
        self.value
            .origin()
            .steps()
            .into_iter()
            .find(|step| step.is_default())
    }

    /// Why the addresses in it are not known.
    pub fn doubt(&self) -> Unknown {
        if self.value.is_known() {
            return Unknown::because(
                format!("the addresses in {self} are not known"),
                self.value.span(),
            );
        }
        self.value.why_unknown()
    }
}

fn classify(value: &Value) -> RangeKind {
    if let Some(net) = value.as_str().and_then(|text| text.parse::<IpNet>().ok()) {
        return RangeKind::Known(net.trunc());
    }
    let Some(text) = value.text() else {
        return RangeKind::Opaque(SmolStr::default());
    };
    if let [address, suffix] = text.pieces()
        && let PieceKind::Reference(reference) = &address.kind
        && suffix.as_str() == Some("/32")
    {
        return RangeKind::AddressOf(reference.clone());
    }
    RangeKind::Opaque(text.identity())
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.value.text() {
            Some(text) => text.fmt(f),
            None => f.write_str("a range that is not known"),
        }
    }
}

/// Whether no address in the range is routed on the internet.
pub fn is_private(net: IpNet) -> bool {
    let is_private_v4 = |address: std::net::Ipv4Addr| {
        let [first, second, ..] = address.octets();
        let is_shared = first == 100 && (64..128).contains(&second);
        address.is_private() || address.is_loopback() || address.is_link_local() || is_shared
    };
    match net {
        _ if is_unassignable(net) => true,
        IpNet::V4(net) => {
            net.prefix_len() >= 8 && is_private_v4(net.network()) && is_private_v4(net.broadcast())
        }
        IpNet::V6(net) => {
            net.prefix_len() >= 7
                && (net.network().is_unique_local() || net.network().is_unicast_link_local())
        }
    }
}

/// Such as `0.0.0.0/32`, which is often written for `0.0.0.0/0` and holds no host's address.
pub(super) fn is_unassignable(net: IpNet) -> bool {
    net.network().is_unspecified() && net.prefix_len() >= 8
}

/// Where the internet's addresses lie. Above these come multicast and reserved ones.
fn internet(family: Family) -> Vec<IpNet> {
    let nets: &[&str] = match family {
        Family::V4 => &["0.0.0.0/1", "128.0.0.0/2", "192.0.0.0/3"],
        Family::V6 => &["2000::/3"],
    };
    nets.iter().filter_map(|net| net.parse().ok()).collect()
}

pub fn is_whole_internet(nets: impl IntoIterator<Item = IpNet>, family: Family) -> bool {
    let joined = IpNet::aggregate(&nets.into_iter().collect());
    internet(family)
        .iter()
        .all(|part| joined.iter().any(|net| net.contains(part)))
}

/// Whether it holds more of the internet than any one organization does.
pub fn is_much_of_internet(net: IpNet) -> bool {
    let widest_holding = match net {
        IpNet::V4(_) => 8,
        IpNet::V6(_) => 12,
    };
    net.prefix_len() < widest_holding
        && internet(Family::of(net))
            .iter()
            .any(|part| super::overlap(net, *part))
}
