//! Finds the rule of a host's groups that lets a connection through.

use std::cell::RefCell;

use ipnet::IpNet;
use rustc_hash::FxHashMap;

use super::address::Address;
use super::groups::{Remote, wording};
use super::{Analysis, End};
use crate::aws::network::rule_index::PeerKey;
use crate::aws::network::{
    Attachment, Direction, Family, Host, Link, Peer, PeerKind, Port, Rule, Target,
    is_whole_internet,
};
use crate::source::Span;
use crate::value::{ResourceId, Truth};

/// A rule that lets a connection through, or may.
#[derive(Clone)]
pub(super) struct Match {
    /// Never no.
    pub applies: Truth,
    /// Such as "TCP 22 from 10.0.0.0/16".
    pub what: String,
    pub span: Span,
    pub resource: ResourceId,
}

/// All that a group's ranges can tell of a connection. The many hosts that share a group and a subnet
/// ask the same, so its rules are read once for them all.
#[derive(PartialEq, Eq, Hash)]
struct RangeQuestion {
    group: Target,
    direction: Direction,
    port: Port,
    family: Family,
    narrow_defaults: bool,
    remote: RemoteKey,
}

#[derive(PartialEq, Eq, Hash)]
enum RemoteKey {
    /// A subnet, a range, and the host if some rule names a host's address.
    Inside(Option<ResourceId>, Option<IpNet>, Option<ResourceId>),
    Assigned(Vec<ResourceId>),
    Block(IpNet),
    Internet,
    Somewhere,
    /// In this VPC, if that is known.
    Anyone(Option<ResourceId>),
}

#[derive(Default)]
struct RangeMatches(RefCell<FxHashMap<RangeQuestion, Option<Match>>>);

impl Remote<'_, '_> {
    /// The keys of the rules that may name one of its groups.
    fn group_keys(&self) -> Vec<PeerKey> {
        let carried = || self.member.into_iter().flat_map(|member| &member.groups);
        let is_vague = |group: &Attachment| {
            !group.is_fallback && matches!(group.link.target, Target::Among(_) | Target::Anything)
        };
        if matches!(self.address, Address::Anyone) || carried().any(is_vague) {
            return vec![PeerKey::AnyGroup];
        }
        let own = carried().filter_map(|group| group.link.id());
        own.map(PeerKey::OwnGroup)
            .chain([PeerKey::OtherGroup])
            .collect()
    }
}

impl<'n> Analysis<'n, '_> {
    pub(super) fn best_match(
        &self,
        host: &'n Host,
        direction: Direction,
        remote: &Remote,
    ) -> Option<Match> {
        best(self.attachments(host).flat_map(|group| {
            let by_group = self.search(&group.link, direction, remote, &remote.group_keys());
            let found = [by_group, self.match_ranges(&group.link, direction, remote)];
            found.into_iter().flatten().map(|found| Match {
                applies: found.applies.and(group.present.clone()),
                ..found
            })
        }))
    }

    /// The rules for these peers that may be about this port, each with whether it is.
    pub(super) fn rules(
        &self,
        group: &'n Link,
        direction: Direction,
        peers: &[PeerKey],
    ) -> impl Iterator<Item = (&'n Rule, Truth)> + use<'n> {
        let port = self.question.port;
        let rules = self
            .network
            .groups
            .candidates(group, direction, port, peers);
        rules
            .map(move |(rule, belongs)| {
                (
                    rule,
                    rule.traffic
                        .covers(port)
                        .and(belongs)
                        .and(rule.definition.present.clone()),
                )
            })
            .filter(|(_, applies)| !applies.is_no())
    }

    fn match_ranges(
        &self,
        group: &'n Link,
        direction: Direction,
        remote: &Remote,
    ) -> Option<Match> {
        let question = RangeQuestion {
            group: group.target.clone(),
            direction,
            port: self.question.port,
            family: self.question.family,
            narrow_defaults: self.question.narrow_defaults,
            remote: self.remote_key(remote.address),
        };
        let search = || {
            best(
                [
                    self.search(group, direction, remote, &[PeerKey::Range]),
                    self.match_together(group, direction, remote),
                ]
                .into_iter()
                .flatten(),
            )
        };
        let known = self.config.model(|_| RangeMatches::default());
        known
            .0
            .borrow_mut()
            .entry(question)
            .or_insert_with(search)
            .clone()
    }

    fn remote_key(&self, address: &Address) -> RemoteKey {
        let is_named = self.network.groups.index.names_addresses;
        match address {
            Address::Inside(place) => RemoteKey::Inside(
                place.subnet.map(|subnet| subnet.id),
                place.net,
                place.host.map(|host| host.id).filter(|_| is_named),
            ),
            Address::Assigned(holders) if is_named => RemoteKey::Assigned(holders.clone()),
            Address::Assigned(_) => RemoteKey::Assigned(Vec::new()),
            Address::Block(net) => RemoteKey::Block(*net),
            Address::Internet => RemoteKey::Internet,
            Address::Somewhere => RemoteKey::Somewhere,
            Address::Anyone => {
                let destination = self
                    .network
                    .host(self.question.to)
                    .filter(|_| self.question.from == End::Neighbour);
                RemoteKey::Anyone(destination.and_then(|host| self.network.own_vpc_of(host)))
            }
        }
    }

    fn search(
        &self,
        group: &'n Link,
        direction: Direction,
        remote: &Remote,
        keys: &[PeerKey],
    ) -> Option<Match> {
        let is_wanted = |peer: &&Peer| peer.range().is_some() == (keys == [PeerKey::Range]);
        best(
            self.rules(group, direction, keys)
                .flat_map(|(rule, applies)| {
                    rule.peers.iter().filter(is_wanted).filter_map(move |peer| {
                        let applies = applies
                            .clone()
                            .and(peer.present.clone())
                            .and(self.matches(peer, direction, remote));
                        (!applies.is_no()).then(|| Match::new(rule, applies, &self.name_peer(peer)))
                    })
                }),
        )
    }

    /// Ranges such as `0.0.0.0/1` and `128.0.0.0/1` hold every public address between them.
    fn match_together(
        &self,
        group: &'n Link,
        direction: Direction,
        remote: &Remote,
    ) -> Option<Match> {
        if !matches!(
            remote.address,
            Address::Internet | Address::Assigned(_) | Address::Somewhere
        ) {
            return None;
        }
        let rules = self.rules(group, direction, &[PeerKey::Range]);
        let rules: Vec<&Rule> = rules
            .filter(|(_, applies)| applies.is_yes())
            .map(|(rule, _)| rule)
            .collect();
        let peers = rules
            .iter()
            .flat_map(|rule| &rule.peers)
            .filter(|peer| peer.present.is_yes());
        let nets = peers
            .filter_map(|peer| peer.range()?.known())
            .filter(|net| net.prefix_len() > 0);
        let first = rules
            .first()
            .filter(|_| is_whole_internet(nets, self.question.family))?;
        Some(Match::new(
            first,
            Truth::Yes,
            "ranges that add up to the whole internet",
        ))
    }

    pub(super) fn matches(&self, peer: &Peer, direction: Direction, remote: &Remote) -> Truth {
        match &peer.kind {
            PeerKind::Range(range) => {
                let is_narrowed = self.question.narrow_defaults
                    && direction == Direction::Ingress
                    && range.is_everything()
                    && range.default_step().is_some();
                if is_narrowed {
                    Truth::No
                } else {
                    self.holds(range, remote.address)
                }
            }
            PeerKind::Group(named) if matches!(remote.address, Address::Anyone) => {
                named.id().is_none_or(|key| self.may_be_member(key)).into()
            }
            PeerKind::Group(named) => {
                let carried = remote.member.into_iter().flat_map(|member| &member.groups);
                Truth::any(
                    carried.map(|group| group.present.clone().and(is_same_group(group, named))),
                )
            }
        }
    }
}

impl Match {
    fn new(rule: &Rule, applies: Truth, peer: &str) -> Match {
        let (.., preposition) = wording(rule.direction);
        Match {
            applies,
            what: format!("{} {preposition} {peer}", rule.traffic),
            span: rule.definition.span(),
            resource: rule.definition.resource,
        }
    }
}

/// The first that is sure to apply, or else the first.
fn best(matches: impl Iterator<Item = Match>) -> Option<Match> {
    itertools::Itertools::find_or_first(matches, |found| found.applies.is_yes())
}

/// The default group of a VPC made elsewhere is none of those that are created here.
fn is_same_group(carried: &Attachment, named: &Link) -> Truth {
    let is_foreign_default = carried.is_fallback && carried.link.id().is_none();
    if is_foreign_default && named.id().is_some() {
        return Truth::No;
    }
    carried.link.same_as(named)
}
