//! Network ACLs: stateless, and the lowest number wins.

use std::ops::RangeInclusive;

use itertools::Itertools;

use super::address::{Address, Place};
use super::answer::{agreed, doubt_of, since};
use super::groups::wording;
use super::{Analysis, Gate, Hop, Outcome};
use crate::aws::network::{AclEntry, Direction, HostKind, Link, Port, Subnet};
use crate::value::{ResourceId, Truth, Unknown};

/// Who picks the port that replies go to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Client {
    /// Linux or Windows, each of which uses a part of the upper ports.
    Machine,
    /// A NAT gateway, a balancer or a function, which use all the unprivileged ports.
    Managed,
    Outsider,
}

impl Client {
    pub fn at(place: &Place) -> Client {
        match place.host.map(|host| host.kind) {
            Some(HostKind::Balancer(_) | HostKind::Function) => Client::Managed,
            Some(_) => Client::Machine,
            None => Client::Outsider,
        }
    }

    fn ports(self) -> RangeInclusive<u16> {
        match self {
            Client::Machine => 32768..=65535,
            Client::Managed | Client::Outsider => 1024..=65535,
        }
    }

    /// The share of its ports, in percent, that may be closed for a good reason.
    fn tolerance(self) -> usize {
        match self {
            Client::Machine => 50,
            Client::Managed => 10,
            Client::Outsider => 100,
        }
    }
}

/// Which packets of a connection cross the ACL.
#[derive(Clone, Copy)]
pub(super) enum Leg {
    Request,
    Reply(Client),
}

/// One crossing of a subnet's edge.
#[derive(Clone, Copy)]
struct Crossing<'a, 'n> {
    direction: Direction,
    remote: &'a Address<'n>,
    leg: Leg,
    owner: &'a str,
}

/// What an ACL does with a run of ports, and the entry that says so.
struct Decision<'n> {
    width: usize,
    allowed: Truth,
    entry: Option<&'n AclEntry>,
}

impl Leg {
    fn unknown_acl(self, owner: &str, why: Unknown) -> Hop {
        let text = format!("the network ACL of the {owner}'s subnet is not known");
        Hop::depends(self.gate(), why, text)
    }

    fn gate(self) -> Gate {
        match self {
            Leg::Request => Gate::Acl,
            Leg::Reply(_) => Gate::ReplyAcl,
        }
    }
}

impl<'n> Analysis<'n, '_> {
    /// `owner` is the noun for whose subnet it is.
    pub(super) fn through_acl(
        &self,
        place: &Place,
        owner: &str,
        direction: Direction,
        remote: &Address,
        leg: Leg,
    ) -> Vec<Hop> {
        let Some(subnet) = place.subnet else {
            return vec![leg.unknown_acl(owner, place.doubt())];
        };
        let crossing = Crossing {
            direction,
            remote,
            leg,
            owner,
        };
        let acls = self.network.acls.of_subnet(subnet);
        let doubt = acls.iter().find_map(|acl| doubt_of(&acl.present));
        agreed(
            acls.iter()
                .map(|acl| vec![self.evaluate_acl(&acl.link, subnet, crossing)])
                .collect(),
            leg.gate(),
            doubt,
        )
    }

    fn evaluate_acl(&self, link: &Link, subnet: &Subnet, crossing: Crossing) -> Hop {
        let acls = &self.network.acls;
        let Some((key, acl)) = link.id().and_then(|key| acls.by_key.get_key_value(&key)) else {
            return crossing.leg.unknown_acl(crossing.owner, link.doubt());
        };
        let applies = |(entry, belongs): (&'n AclEntry, Truth)| {
            let holds = self.holds(&entry.range, crossing.remote);
            (
                entry,
                holds.and(belongs).and(entry.definition.present.clone()),
            )
        };
        let entries: Vec<(&AclEntry, Truth)> = acls
            .entries
            .of(*key)
            .filter(|(entry, _)| entry.direction == crossing.direction)
            .map(applies)
            .filter(|(_, applies)| !applies.is_no())
            .sorted_by_key(|(entry, _)| entry.number)
            .collect();
        let ports = match crossing.leg {
            Leg::Request => self.question.port.number..=self.question.port.number,
            Leg::Reply(client) => client.ports(),
        };
        let transport = self.question.port.transport;
        let decisions: Vec<Decision> = runs(&entries, ports)
            .map(|(number, width)| decision(&entries, Port { transport, number }, width))
            .collect();
        // The subnet of a default ACL may be given another by whoever knows its id.
        let reassigned = || {
            (subnet.vpc.id() == Some(*key))
                .then(|| self.config.resource(subnet.id).shared_outside())?
        };
        let hop = self.summarise(*acl, &decisions, crossing);
        if !matches!(hop.outcome, Outcome::Stops) {
            return hop;
        }
        let hidden = self
            .config
            .resource(*acl)
            .hidden_additions(crossing.direction.name());
        hop.doubted(
            hidden
                .or_else(reassigned)
                .map(|why| since("the network ACL may have more entries", &why)),
        )
    }

    fn summarise(&self, acl: ResourceId, decisions: &[Decision], crossing: Crossing) -> Hop {
        let total: usize = decisions.iter().map(|decision| decision.width).sum();
        let dropped: usize = decisions
            .iter()
            .filter(|decision| decision.allowed.is_no())
            .map(|decision| decision.width)
            .sum();
        let decisive = decisions
            .iter()
            .find(|decision| decision.allowed.is_no())
            .or_else(|| decisions.iter().find(|decision| !decision.allowed.is_yes()))
            .or(decisions.first());
        let definition = decisive
            .and_then(|decision| decision.entry)
            .map(|entry| &entry.definition);
        let (span, resource) = definition
            .map_or((self.config.resource(acl).span(), acl), |definition| {
                (definition.span(), definition.resource)
            });
        let luck = || {
            Unknown::because(
                "a connection works only if its client happens to pick an open port",
                span,
            )
        };
        let (outcome, verb) = match crossing.leg {
            _ if dropped == total => (Outcome::Stops, "drops"),
            Leg::Reply(client) if dropped * 100 > total * client.tolerance() => {
                (Outcome::SeemsToStop(luck()), "drops many")
            }
            _ if dropped > 0 => (Outcome::Depends(luck()), "drops some"),
            _ => match Truth::all(decisions.iter().map(|decision| decision.allowed.clone())) {
                Truth::Depends(why) => (Outcome::Depends(why), "may drop"),
                _ => (Outcome::Passes, "allows"),
            },
        };
        let port = self.question.port;
        let (.., preposition) = wording(crossing.direction);
        let remote = crossing.remote.describe();
        let packets = match crossing.leg {
            Leg::Request => format!("{port} {preposition} {remote}"),
            Leg::Reply(client) => format!(
                "replies {preposition} {remote} on {} {} to {}",
                port.transport,
                client.ports().start(),
                client.ports().end()
            ),
        };
        let text = format!(
            "the network ACL of the {}'s subnet {verb} {packets}",
            crossing.owner
        );
        Hop::new(crossing.leg.gate(), outcome, span, text).within(resource)
    }
}

/// Splits `ports` into runs that no entry tells apart, and gives the first port and the width of each.
fn runs(
    entries: &[(&AclEntry, Truth)],
    ports: RangeInclusive<u16>,
) -> impl Iterator<Item = (u16, usize)> + use<> {
    let bounds = |entry: &AclEntry| {
        let (from, to) = (
            entry.traffic.from_port.as_ref(),
            entry.traffic.to_port.as_ref(),
        );
        [
            from.and_then(|from| from.to_i64()),
            to.and_then(|to| to.to_i64()?.checked_add(1)),
        ]
    };
    let starts = entries
        .iter()
        .flat_map(|(entry, _)| bounds(entry))
        .filter_map(|start| u16::try_from(start?).ok());
    let starts: Vec<u16> = starts
        .filter(|start| ports.contains(start))
        .chain([*ports.start()])
        .sorted()
        .dedup()
        .collect();
    let ends: Vec<usize> = starts
        .iter()
        .skip(1)
        .map(|next| usize::from(*next))
        .chain([usize::from(*ports.end()) + 1])
        .collect();
    starts
        .into_iter()
        .zip(ends)
        .map(|(start, end)| (start, end - usize::from(start)))
}

/// Entries whose number is not known come first in `entries`, and may really come anywhere.
fn decision<'n>(entries: &[(&'n AclEntry, Truth)], port: Port, width: usize) -> Decision<'n> {
    let mut possible: Vec<(&AclEntry, Unknown)> = Vec::new();
    let mut decisive = None;
    for (entry, applies) in entries {
        match (
            entry.traffic.covers(port).and(applies.clone()),
            entry.number,
        ) {
            (Truth::No, _) => {}
            (Truth::Depends(why), _) => possible.push((entry, why)),
            (Truth::Yes, None) => possible.push((
                entry,
                Unknown::because("an entry's number is not known", entry.definition.span()),
            )),
            (Truth::Yes, Some(_)) => {
                decisive = Some(*entry);
                break;
            }
        }
    }
    let allowed = decisive.map_or(Truth::No, |entry| entry.allows.clone());
    let agrees = |entry: &AclEntry| {
        (entry.allows.is_yes() && allowed.is_yes()) || (entry.allows.is_no() && allowed.is_no())
    };
    match possible.into_iter().find(|(entry, _)| !agrees(entry)) {
        Some((entry, why)) => Decision {
            width,
            allowed: Truth::Depends(why),
            entry: Some(entry),
        },
        None => Decision {
            width,
            allowed,
            entry: decisive,
        },
    }
}
