//! Finds the few rules of a group that may be about one connection, however many the group has.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::by_owner::ByOwner;
use super::{Direction, Groups, Host, Link, Peer, Port, Protocol, Rule, Target};
use crate::value::{ResourceId, Truth};

/// Positions in [`Groups::rules`], each list in ascending order.
#[derive(Default)]
pub(super) struct RuleIndex {
    by_key: FxHashMap<RuleKey, Vec<usize>>,
    by_direction: FxHashMap<(Target, Direction), Vec<usize>>,
    /// The rules whose group is not surely one that is created here.
    elsewhere: Vec<usize>,
}

#[derive(PartialEq, Eq, Hash)]
struct RuleKey {
    owner: Target,
    direction: Direction,
    /// `None` for the rules that are not about exactly one port.
    port: Option<Port>,
    peer: PeerKey,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum PeerKey {
    /// Every rule is also filed here.
    Any,
    OwnGroup(ResourceId),
    Other,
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
        let peers = rule.peers.iter().map(|peer| {
            let group = peer.group().and_then(Link::id);
            group.map_or(PeerKey::Other, PeerKey::OwnGroup)
        });
        for peer in peers.chain([PeerKey::Any]) {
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
    pub(super) fn only_port(&self) -> Option<Port> {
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

    /// The rules that may cover the port, in their written order, each with whether it is the group's.
    /// Given `remote_groups`, those that name only other groups of this configuration are left out.
    pub(super) fn candidates<'g>(
        &'g self,
        group: &'g Link,
        direction: Direction,
        port: Port,
        remote_groups: Option<&[ResourceId]>,
    ) -> impl Iterator<Item = (&'g Rule, Truth)> + use<'g> {
        let peers: Vec<PeerKey> = remote_groups.map_or(vec![PeerKey::Any], |keys| {
            let named = keys.iter().copied().map(PeerKey::OwnGroup);
            named.chain([PeerKey::Other]).collect()
        });
        let every_rule = owners(group)
            .into_iter()
            .filter(|_| !port.is_known())
            .filter_map(|owner| self.index.by_direction.get(&(owner, direction)));
        itertools::iproduct!(owners(group), [Some(port), None], peers)
            .filter_map(|(owner, port, peer)| {
                self.index.by_key.get(&RuleKey {
                    owner,
                    direction,
                    port,
                    peer,
                })
            })
            .chain(every_rule)
            .kmerge()
            .dedup()
            .filter_map(|position| self.rules.get(*position))
            .map(move |(owner, rule)| (rule, owner.same_as(group)))
    }

    /// The sources in the rules that may be about a managed service's ports.
    pub(super) fn sources_of<'g>(&'g self, service: &'g Host) -> impl Iterator<Item = &'g Peer> {
        itertools::iproduct!(&service.groups, &service.ports)
            .flat_map(|(group, port)| self.candidates(&group.link, Direction::Ingress, *port, None))
            .flat_map(|(rule, _)| &rule.peers)
    }

    /// The rules whose group is made elsewhere, or may be.
    pub(super) fn rules_elsewhere(&self) -> impl Iterator<Item = (&Link, &Rule)> {
        let positions = self.index.elsewhere.iter();
        positions.filter_map(|position| self.rules.get(*position))
    }
}
