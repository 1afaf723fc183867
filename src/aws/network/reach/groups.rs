//! Security groups: stateful, and any one rule of any one group is enough.

use super::address::Address;
use super::answer::since;
use super::{Analysis, End, Gate, Hop, Outcome};
use crate::aws::network::{
    Attachment, BalancerKind, Direction, Host, HostKind, Link, Peer, PeerKind, Rule, Target,
};
use crate::value::{ResourceId, Truth};

/// The other end of a connection, as a rule sees it.
pub(super) struct Remote<'a, 'n> {
    pub address: &'a Address<'n>,
    /// The host whose groups a rule may name. It counts only on a private path.
    pub member: Option<&'n Host>,
}

impl<'a, 'n> From<&'a Address<'n>> for Remote<'a, 'n> {
    fn from(address: &'a Address<'n>) -> Self {
        let member = match address {
            Address::Inside(place) => place.host,
            _ => None,
        };
        Remote { address, member }
    }
}

impl Remote<'_, '_> {
    /// The groups of this configuration that it may be in. `None` if that may be any.
    fn own_groups(&self) -> Option<Vec<ResourceId>> {
        let carried = || self.member.into_iter().flat_map(|member| &member.groups);
        let is_vague = |group: &Attachment| {
            !group.is_fallback && matches!(group.link.target, Target::Among(_) | Target::Anything)
        };
        (!matches!(self.address, Address::Anyone) && !carried().any(is_vague))
            .then(|| carried().filter_map(|group| group.link.id()).collect())
    }
}

pub(super) fn wording(direction: Direction) -> (Gate, &'static str, &'static str) {
    match direction {
        Direction::Ingress => (Gate::Ingress, "admits", "from"),
        Direction::Egress => (Gate::Egress, "lets out", "to"),
    }
}

impl<'n> Analysis<'n, '_> {
    pub(super) fn through_groups(
        &self,
        host: &'n Host,
        direction: Direction,
        remote: &Remote,
    ) -> Hop {
        let (gate, verb, preposition) = wording(direction);
        let noun = host.kind.noun();
        if host.groups.is_empty() {
            return Hop::new(
                gate,
                Outcome::Passes,
                host.groups_span,
                format!("the {noun} has no group, and so passes everything"),
            )
            .within(host.id);
        }
        let mut doubt = None;
        for (rule, applies) in self.rules(host, direction, remote.own_groups()) {
            for peer in &rule.peers {
                match Truth::all([
                    applies.clone(),
                    peer.present.clone(),
                    self.matches(peer, direction, remote),
                ]) {
                    Truth::Yes => {
                        let text = format!(
                            "a group of the {noun} {verb} {} {preposition} {}",
                            rule.traffic,
                            self.name_peer(peer)
                        );
                        return Hop::new(gate, Outcome::Passes, rule.definition.span(), text)
                            .within(rule.definition.resource);
                    }
                    Truth::Depends(why) => _ = doubt.get_or_insert((why, rule)),
                    Truth::No => {}
                }
            }
        }
        let wanted = self.name_traffic(host, direction, remote);
        if let Some((why, rule)) = doubt {
            let text = format!("a group of the {noun} perhaps {verb} {wanted}");
            return Hop::new(gate, Outcome::Depends(why), rule.definition.span(), text)
                .within(rule.definition.resource);
        }
        let outcome = self.outcome_without_rule(host, direction, remote);
        let text = match outcome {
            Outcome::Depends(_) => format!("a group of the {noun} perhaps {verb} {wanted}"),
            _ => format!("no group of the {noun} {verb} {wanted}"),
        };
        Hop {
            clues: self.clues(host, direction, remote),
            ..Hop::new(gate, outcome, host.groups_span, text).within(host.id)
        }
    }

    pub(super) fn attachments(
        &self,
        host: &'n Host,
    ) -> impl Iterator<Item = &'n Attachment> + use<'n> {
        let is_unfinished = self.question.unfinished == Some(host.id);
        host.groups
            .iter()
            .filter(move |group| !(is_unfinished && group.late.is_some()))
    }

    /// The rules that may be about this port, each with whether it is.
    pub(super) fn rules(
        &self,
        host: &'n Host,
        direction: Direction,
        remote_groups: Option<Vec<ResourceId>>,
    ) -> impl Iterator<Item = (&'n Rule, Truth)> {
        let port = self.question.port;
        let groups = &self.network.groups;
        let of_group = move |group: &'n Attachment| {
            let rules = groups.candidates(&group.link, direction, port, remote_groups.as_deref());
            rules.map(move |(rule, belongs)| {
                let present = rule.definition.present.clone().and(group.present.clone());
                (rule, rule.traffic.covers(port).and(belongs).and(present))
            })
        };
        self.attachments(host)
            .flat_map(of_group)
            .filter(|(_, applies)| !applies.is_no())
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

    /// No visible rule matches: is that all there is?
    fn outcome_without_rule(
        &self,
        host: &'n Host,
        direction: Direction,
        remote: &Remote,
    ) -> Outcome {
        let mut doubt = None;
        for group in self.attachments(host) {
            let hidden = match self.network.group(&group.link) {
                Some(own) => {
                    let hidden = self
                        .config
                        .resource(own.resource)
                        .hidden_additions(direction.name());
                    hidden.map(|why| since("a group may have more rules", &why))
                }
                // In the default VPC, AWS makes a group for a classic balancer that names none.
                None if group.is_fallback
                    && host.kind == HostKind::Balancer(BalancerKind::Classic) =>
                {
                    return Outcome::Depends(group.link.doubt());
                }
                None if self.seems_closed(group, direction, remote) => Some(group.link.doubt()),
                None => return Outcome::Depends(group.link.doubt()),
            };
            doubt = doubt.or(hidden);
        }
        Outcome::stop(doubt)
    }

    /// Whether there is reason to think that a group made elsewhere has no rule but those in sight:
    /// it is a default group that the other end is not in, this configuration writes its rules, or it is
    /// looked up and so is older than all the groups of the other end.
    fn seems_closed(&self, group: &Attachment, direction: Direction, remote: &Remote) -> bool {
        let groups = &self.network.groups;
        let has_reason = if group.is_fallback {
            let is_outsider = if matches!(remote.address, Address::Anyone) {
                self.question.from == End::Neighbour || self.spare_group().is_some()
            } else {
                remote.member.is_none_or(Host::has_only_own_groups)
            };
            let is_adopted = || {
                self.config
                    .of_type("aws_default_security_group")
                    .next()
                    .is_some()
            };
            direction == Direction::Ingress && is_outsider && !is_adopted()
        } else {
            let is_looked_up = || {
                self.config
                    .referent(&group.link.value)
                    .is_some_and(|source| source.is_data("aws_security_group"))
            };
            let is_new = |member: &Host| !member.groups.is_empty() && member.has_only_own_groups();
            direction == Direction::Ingress
                && (groups.has_rules(&group.link, direction)
                    || (is_looked_up() && remote.member.is_some_and(is_new)))
        };
        let may_be_its_own = |(owner, rule): (&Link, &Rule)| {
            !owner.same_as(&group.link).is_yes()
                && rule.direction == direction
                && !rule.traffic.covers(self.question.port).is_no()
        };
        has_reason && !groups.rules_elsewhere().any(may_be_its_own)
    }

    fn name_traffic(&self, host: &Host, direction: Direction, remote: &Remote) -> String {
        let (port, (.., preposition)) = (self.question.port, wording(direction));
        match (remote.address, remote.member) {
            (Address::Anyone, _) if self.question.from == End::Neighbour => {
                format!("{port} from anything in its VPC")
            }
            (Address::Anyone, _) if self.question.to == End::AnyEndpoint => {
                format!("{port} to the internet or to an endpoint")
            }
            (Address::Anyone, _) => port.to_string(),
            (Address::Inside(_), Some(other)) if other.id == host.id => {
                format!("{port} {preposition} itself")
            }
            (Address::Inside(_), Some(other)) if other.kind.noun() == host.kind.noun() => {
                format!("{port} {preposition} the other {}", host.kind.noun())
            }
            (address, _) => format!("{port} {preposition} {}", address.describe()),
        }
    }

    pub(super) fn name_peer(&self, peer: &Peer) -> String {
        match &peer.kind {
            PeerKind::Range(range) => range.to_string(),
            PeerKind::Group(_) if peer.argument == "self" => "its own members".to_owned(),
            PeerKind::Group(group) => match self.network.group(group) {
                Some(own) => format!("members of {}", self.config.resource(own.resource)),
                None => "members of a group made elsewhere".to_owned(),
            },
        }
    }
}

/// The default group of a VPC made elsewhere is none of those that are created here.
fn is_same_group(carried: &Attachment, named: &Link) -> Truth {
    let is_foreign_default = carried.is_fallback && carried.link.id().is_none();
    if is_foreign_default && named.id().is_some() {
        return Truth::No;
    }
    carried.link.same_as(named)
}
