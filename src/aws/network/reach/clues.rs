//! What comes close to letting a connection through a host's groups, and where a fix could go.

use itertools::Itertools;

use super::groups::{Remote, wording};
use super::{Analysis, Clue};
use crate::aws::network::rule_index::PeerKey;
use crate::aws::network::{Attachment, Direction, Form, Host, Peer, Rule};

/// More would bury the finding.
const MAX_NEAR_MISSES: usize = 3;
/// AWS's usual quota for the rules of one group. Beyond it, the search for a clue is not worth its cost.
const MAX_RULES_SEARCHED: usize = 60;

impl<'n> Analysis<'n, '_> {
    pub(super) fn clues(&self, host: &'n Host, direction: Direction, remote: &Remote) -> Vec<Clue> {
        let for_port = self
            .attachments(host)
            .flat_map(|group| self.rules(&group.link, direction, &[PeerKey::Any]))
            .filter(|(rule, _)| rule.definition.form != Form::Implied);
        let mut clues: Vec<Clue> = for_port
            .take(MAX_NEAR_MISSES)
            .map(|(rule, _)| self.wrong_peer(rule))
            .collect();
        if clues.is_empty() {
            clues = self.wrong_ports(host, direction, remote);
        }
        clues.extend(
            self.attachments(host)
                .filter_map(|group| self.closed_group(group, direction)),
        );
        if self.attachments(host).any(|group| group.is_fallback) {
            clues.push(Clue::new(
                host.groups_span,
                "names no group, and so gets the VPC's default one",
            ));
            let spare = self
                .spare_group()
                .filter(|_| direction == Direction::Ingress);
            clues.extend(spare.map(|key| {
                Clue::new(
                    self.config.resource(key).span(),
                    "this group opens the port, but nothing carries it",
                )
            }));
        }
        clues
    }

    fn wrong_peer(&self, rule: &Rule) -> Clue {
        let (_, verb, preposition) = wording(rule.direction);
        let Some(first) = rule.peers.first() else {
            return Clue::new(rule.definition.span(), "names no peer");
        };
        let peers = rule
            .peers
            .iter()
            .take(MAX_NEAR_MISSES)
            .map(|peer| self.name_peer(peer))
            .join(", ");
        let text = format!("{verb} {} only {preposition} {peers}", rule.traffic);
        let range = rule.peers.iter().find_map(Peer::range).cloned();
        Clue {
            range,
            ..Clue::new(rule.definition.span_of(first.argument), text)
        }
    }

    /// The rules that are for the other end, but not for its port.
    fn wrong_ports(&self, host: &'n Host, direction: Direction, remote: &Remote) -> Vec<Clue> {
        let (_, verb, _) = wording(direction);
        let is_for_remote = |rule: &&Rule| {
            rule.definition.form != Form::Implied
                && rule
                    .peers
                    .iter()
                    .any(|peer| !self.matches(peer, direction, remote).is_no())
        };
        self.attachments(host)
            .map(|group| self.network.groups.rules_in(&group.link, direction))
            .flat_map(|rules| rules.take(MAX_RULES_SEARCHED))
            .filter(is_for_remote)
            .take(MAX_NEAR_MISSES)
            .map(|rule| {
                Clue::new(
                    rule.definition.span_of("from_port"),
                    format!("{verb} only {}", rule.traffic),
                )
            })
            .collect()
    }

    /// A default group has a place of its own only once it is adopted.
    fn closed_group(&self, group: &Attachment, direction: Direction) -> Option<Clue> {
        let groups = &self.network.groups;
        let own = self
            .network
            .group(&group.link)
            .filter(|own| !group.is_fallback || own.resource != own.key)?;
        let text = if groups.has_rules(&group.link, direction) {
            "no rule of this group matches".to_owned()
        } else {
            format!("this group has no {} rule", direction.name())
        };
        Some(Clue::new(self.config.resource(own.resource).span(), text))
    }
}
