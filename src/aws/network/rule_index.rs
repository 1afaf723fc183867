//! Finds the few rules of a group that may be about one connection, however many the group has.

use std::cell::RefCell;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::by_owner::ByOwner;
use super::{
    Direction, Groups, Host, Link, Peer, Port, Protocol, RangeKind, Rule, Target, Transport,
};
use crate::value::{ResourceId, Truth};

/// Positions in [`Groups::rules`], each list in ascending order.
#[derive(Default)]
pub(super) struct RuleIndex {
    by_key: FxHashMap<RuleKey, Vec<usize>>,
    by_direction: FxHashMap<(Target, Direction), Vec<usize>>,
    /// The rules whose group is not surely one that is created here.
    elsewhere: Vec<usize>,
    /// For each key with a port that was asked for: its rules, and those for ranges of ports that may hold it.
    covering: RefCell<FxHashMap<RuleKey, Rc<[usize]>>>,
    /// Whether some range is the address of one resource, and so tells the hosts of a subnet apart.
    pub names_addresses: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct RuleKey {
    owner: Target,
    direction: Direction,
    /// `None` for the rules that are not about exactly one port.
    port: Option<Port>,
    peer: PeerKey,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum PeerKey {
    /// Every rule is filed here.
    Any,
    Range,
    /// Every rule that names a group is filed here, and under one of the next two.
    AnyGroup,
    OwnGroup(ResourceId),
    OtherGroup,
}

impl RuleIndex {
    pub fn new(rules: &ByOwner<Rule>) -> RuleIndex {
        let mut index = RuleIndex::default();
        for (position, (owner, rule)) in rules.iter().enumerate() {
            if owner.id().is_none() {
                index.elsewhere.push(position);
            }
            for owner in owner.target.alternatives() {
                index.file(owner, rule, position);
            }
        }
        index
    }

    fn file(&mut self, owner: Target, rule: &Rule, position: usize) {
        let mut ranges = rule.peers.iter().filter_map(Peer::range);
        self.names_addresses |= ranges.any(|range| matches!(range.kind, RangeKind::AddressOf(_)));
        let peers = rule.peers.iter().flat_map(|peer| match peer.group() {
            Some(group) => [
                PeerKey::AnyGroup,
                group.id().map_or(PeerKey::OtherGroup, PeerKey::OwnGroup),
            ],
            None => [PeerKey::Range; 2],
        });
        for peer in peers.chain([PeerKey::Any]).unique() {
            let key = RuleKey {
                owner: owner.clone(),
                direction: rule.direction,
                port: rule.only_port(),
                peer,
            };
            self.by_key.entry(key).or_default().push(position);
        }
        self.by_direction
            .entry((owner, rule.direction))
            .or_default()
            .push(position);
    }
}

/// The owners under which the rules of a group are filed.
fn owners(group: &Link) -> Vec<Target> {
    match &group.target {
        Target::Own(_) => vec![group.target.clone(), Target::Anything],
        Target::Foreign(_) => vec![group.target.clone()],
        Target::Among(_) | Target::Anything => Vec::new(),
    }
}

impl Rule {
    /// The port, if the rule is about exactly one.
    pub fn only_port(&self) -> Option<Port> {
        let Protocol::Ported(transport) = self.traffic.protocol else {
            return None;
        };
        let (from, to) = self.traffic.ports()?.into_inner();
        let number = u16::try_from(from).ok().filter(|_| from == to)?;
        Some(Port { transport, number })
    }
}

impl Groups {
    /// Whether the group may have a rule in sight for that direction.
    pub(super) fn has_rules(&self, group: &Link, direction: Direction) -> bool {
        self.rules_in(group, direction).next().is_some()
    }

    /// Every rule that the group may have in that direction.
    pub(super) fn rules_in(
        &self,
        group: &Link,
        direction: Direction,
    ) -> impl Iterator<Item = &Rule> + use<'_> {
        owners(group)
            .into_iter()
            .filter_map(move |owner| self.index.by_direction.get(&(owner, direction)))
            .flatten()
            .filter_map(|position| Some(self.rules.get(*position)?.1))
    }

    /// The rules for these peers that may cover the port, in their written order, each with whether it is the group's.
    pub(super) fn candidates<'g>(
        &'g self,
        group: &'g Link,
        direction: Direction,
        port: Port,
        peers: &[PeerKey],
    ) -> impl Iterator<Item = (&'g Rule, Truth)> + use<'g> {
        let positions = |(owner, peer): (Target, &PeerKey)| {
            let all = self.covering(
                RuleKey {
                    owner,
                    direction,
                    port: Some(port),
                    peer: *peer,
                },
                port,
            );
            (0..all.len()).filter_map(move |index| all.get(index).copied())
        };
        itertools::iproduct!(owners(group), peers)
            .map(positions)
            .kmerge()
            .dedup()
            .filter_map(|position| self.rules.get(position))
            .map(move |(owner, rule)| (rule, owner.same_as(group)))
    }

    fn covering(&self, key: RuleKey, port: Port) -> Rc<[usize]> {
        let index = &self.index;
        let find = |key: &RuleKey| {
            let keys = [
                key.clone(),
                RuleKey {
                    port: None,
                    ..key.clone()
                },
            ];
            let lists = match port.is_known() {
                true => keys.map(|key| index.by_key.get(&key)),
                false => [
                    index.by_direction.get(&(key.owner.clone(), key.direction)),
                    None,
                ],
            };
            let may_cover = |position: &usize| {
                self.rules
                    .get(*position)
                    .is_some_and(|(_, rule)| !rule.traffic.covers(port).is_no())
            };
            lists
                .into_iter()
                .flatten()
                .kmerge()
                .copied()
                .filter(may_cover)
                .collect()
        };
        index
            .covering
            .borrow_mut()
            .entry(key)
            .or_insert_with_key(find)
            .clone()
    }

    pub(super) fn for_port_zero(
        &self,
        group: &Link,
        direction: Direction,
    ) -> impl Iterator<Item = &Rule> + use<'_> {
        let key = move |(owner, transport)| RuleKey {
            owner,
            direction,
            port: Some(Port {
                transport,
                number: 0,
            }),
            peer: PeerKey::Any,
        };
        itertools::iproduct!(owners(group), [Transport::Tcp, Transport::Udp])
            .filter_map(move |each| self.index.by_key.get(&key(each)))
            .flatten()
            .filter_map(|position| Some(self.rules.get(*position)?.1))
    }

    /// Whether the group may have a rule for the port, whatever its peer.
    pub fn may_cover(&self, group: &Link, direction: Direction, port: Port) -> bool {
        self.candidates(group, direction, port, &[PeerKey::Any])
            .next()
            .is_some()
    }

    /// The sources in the rules that may be about a managed service's ports.
    pub(super) fn sources_of<'g>(&'g self, service: &'g Host) -> impl Iterator<Item = &'g Peer> {
        itertools::iproduct!(&service.groups, &service.ports)
            .flat_map(|(group, port)| {
                self.candidates(&group.link, Direction::Ingress, *port, &[PeerKey::Any])
            })
            .flat_map(|(rule, _)| &rule.peers)
    }

    /// The rules whose group is made elsewhere, or may be.
    pub(super) fn rules_elsewhere(&self) -> impl Iterator<Item = (&Link, &Rule)> {
        let positions = self.index.elsewhere.iter();
        positions.filter_map(|position| self.rules.get(*position))
    }
}
