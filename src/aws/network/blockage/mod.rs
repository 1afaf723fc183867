//! The intended connections that are blocked, with each fault counted once.

mod culprit;

use std::collections::hash_map::Entry;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use culprit::Culprit;

use super::{
    Answer, Connection, Connections, Direction, End, Gate, Hop, Network, Outcome, Path, Port,
    Purpose, Question,
};
use crate::eval::Configuration;
use crate::source::Span;
use crate::value::{ResourceId, Unknown};

pub struct Blockages {
    /// For each fault, the connection that tells it best.
    first: Vec<Blockage>,
    /// The other connections that those faults block.
    others: Vec<Blockage>,
}

pub struct Blockage {
    pub connection: Connection,
    /// The connection's usual way, and what stops it.
    pub question: Question,
    pub stop: Hop,
    pub certainty: Certainty,
    pub kind: BlockageKind,
}

#[derive(Clone, Debug)]
pub enum Certainty {
    Proven,
    /// If this clause holds.
    Assuming(&'static str),
    /// Unless something that the scan cannot see, for this reason, lets it through.
    Unless(Unknown),
    /// It works today, but only because a variable defaults to `0.0.0.0/0`.
    OnceNarrowed,
}

/// What is blocked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockageKind {
    BetweenHosts,
    Service,
    Listener,
    Target,
    Provisioner,
    WayOut,
    Replies,
    PublicAccess,
}

struct Reachability<'n, 'c> {
    config: &'c Configuration<'c>,
    network: &'n Network,
}

/// What stops a connection, and why that may not be the last word.
struct Stop {
    hop: Hop,
    doubt: Option<Unknown>,
}

#[derive(PartialEq, Eq, Hash)]
enum Place {
    /// The groups that lack an egress rule, whichever hosts share them.
    Groups(Vec<ResourceId>),
    Stop(Span, Option<ResourceId>),
}

/// Equal for blockages that one edit fixes.
#[derive(PartialEq, Eq, Hash)]
struct Fault {
    gate: Gate,
    place: Place,
    port: Option<Port>,
    client_group: Option<ResourceId>,
}

impl Blockages {
    /// Built once for each configuration.
    pub fn of<'c>(config: &'c Configuration<'c>) -> Rc<Blockages> {
        config.model(|config| {
            let (network, connections) = (Network::of(config), Connections::of(config));
            let reachability = Reachability {
                config,
                network: &network,
            };
            let mut all: Vec<Blockage> = connections
                .all
                .iter()
                .filter_map(|connection| reachability.blockage(connection))
                .collect();
            all.sort_by_key(|blockage| {
                (
                    !matches!(blockage.certainty, Certainty::Proven),
                    is_vague(blockage.connection.purpose),
                )
            });
            reachability.one_for_each_fault(all)
        })
    }

    pub fn all(&self) -> impl DoubleEndedIterator<Item = &Blockage> {
        self.first.iter().chain(&self.others)
    }

    /// The faults of one kind, each once.
    pub fn of_kind(&self, kind: BlockageKind) -> impl Iterator<Item = &Blockage> {
        self.first.iter().filter(move |each| each.kind == kind)
    }
}

impl Reachability<'_, '_> {
    fn blockage(&self, connection: &Connection) -> Option<Blockage> {
        let question = *connection.ways.first()?;
        let (stop, certainty) = match self.stop(&connection.ways) {
            Some(Stop { hop, doubt }) => (hop, self.certainty(connection, doubt)),
            None => (
                self.stop_once_narrowed(connection)?,
                Certainty::OnceNarrowed,
            ),
        };
        // Whoever blocks public access knows that it overrides the rules and the addresses of hosts.
        if stop.gate == Gate::PublicAccess && connection.purpose == Purpose::PublicAccess {
            return None;
        }
        let kind = self.kind(connection.purpose, question, &stop);
        Some(Blockage {
            connection: connection.clone(),
            question,
            stop,
            certainty,
            kind,
        })
    }

    fn certainty(&self, connection: &Connection, doubt: Option<Unknown>) -> Certainty {
        let is_proven_anyway = || {
            connection
                .proof
                .and_then(|proof| self.stop(&[proof]))
                .is_some_and(|stop| stop.doubt.is_none())
        };
        match (doubt, connection.assumption) {
            (Some(why), _) => Certainty::Unless(why),
            (None, Some(assumption)) if !is_proven_anyway() => Certainty::Assuming(assumption),
            (None, _) => Certainty::Proven,
        }
    }

    fn stop_once_narrowed(&self, connection: &Connection) -> Option<Hop> {
        let narrowed: Vec<Question> = connection
            .ways
            .iter()
            .map(|way| Question {
                narrow_defaults: true,
                ..*way
            })
            .collect();
        let is_between_hosts = self.network.host(narrowed.first()?.to)?.ports.is_empty();
        (connection.purpose == Purpose::Command && is_between_hosts)
            .then(|| self.stop(&narrowed))?
            .map(|stop| stop.hop)
    }

    /// A source that spans subnets is at fault if every way is blocked from any one of them.
    fn stop(&self, ways: &[Question]) -> Option<Stop> {
        let mut answers = Vec::new();
        for way in ways {
            let answer = self.network.reach(self.config, *way);
            answer.paths.iter().find_map(Path::stop)?;
            answers.push(answer);
        }
        let spanned = self
            .network
            .host(ways.first()?.from)
            .into_iter()
            .flat_map(|source| &source.subnets);
        let mut subnets = spanned
            .filter(|subnet| subnet.present.is_yes())
            .filter_map(|subnet| subnet.link.id());
        stop_of(&answers, None)
            .or_else(|| subnets.find_map(|subnet| stop_of(&answers, Some(subnet))))
    }

    fn kind(&self, purpose: Purpose, question: Question, stop: &Hop) -> BlockageKind {
        let is_to_service = self
            .network
            .host(question.to)
            .is_some_and(|to| !to.ports.is_empty());
        match (purpose, stop.gate) {
            (_, Gate::ReplyAcl) => BlockageKind::Replies,
            (Purpose::Command | Purpose::Setting, _) if !is_to_service => {
                BlockageKind::BetweenHosts
            }
            (
                Purpose::Command
                | Purpose::Setting
                | Purpose::ServicePort
                | Purpose::Neighbours
                | Purpose::Servers,
                _,
            ) => BlockageKind::Service,
            (Purpose::PublicAccess, _) => BlockageKind::PublicAccess,
            (Purpose::Listener, _) => BlockageKind::Listener,
            (Purpose::Target | Purpose::HealthCheck | Purpose::PreservedClient, _) => {
                BlockageKind::Target
            }
            (Purpose::Provisioner | Purpose::Bastion, _) => BlockageKind::Provisioner,
            (
                Purpose::ImagePull | Purpose::Download | Purpose::AwsService(_) | Purpose::AnyCall,
                _,
            ) => BlockageKind::WayOut,
        }
    }

    /// Instances of one block are all kept, since the scan merges and lists them. So are commands,
    /// each of which hangs on its own line.
    fn one_for_each_fault(&self, all: Vec<Blockage>) -> Blockages {
        let is_closed = |blockage: &&Blockage| blockage.connection.purpose == Purpose::ServicePort;
        let closed_services: FxHashSet<End> = all
            .iter()
            .filter(is_closed)
            .map(|blockage| blockage.question.to)
            .collect();
        let is_named = |blockage: &&Blockage| {
            !is_vague(blockage.connection.purpose)
                && blockage.connection.purpose != Purpose::Servers
        };
        let named_stops: FxHashSet<(Gate, Option<ResourceId>)> = all
            .iter()
            .filter(is_named)
            .map(|blockage| (blockage.stop.gate, blockage.stop.resource))
            .collect();
        let mut first_places = FxHashMap::default();
        let (first, others) = all.into_iter().partition(|blockage| {
            let Blockage {
                connection,
                question,
                stop,
                kind,
                ..
            } = blockage;
            let is_own_line = connection.purpose == Purpose::Command
                && *kind == BlockageKind::BetweenHosts
                && stop.gate == Gate::Ingress;
            let follows_closure = connection.purpose != Purpose::ServicePort
                && stop.gate == Gate::Ingress
                && closed_services.contains(&question.to);
            let is_repeat = match first_places.entry(self.fault(blockage)) {
                Entry::Occupied(first) => *first.get() != (connection.span(), *kind),
                Entry::Vacant(_) if follows_closure => true,
                Entry::Vacant(slot) => {
                    slot.insert((connection.span(), *kind));
                    false
                }
            };
            let is_told_better =
                is_vague(connection.purpose) && named_stops.contains(&(stop.gate, stop.resource));
            is_own_line || !(is_repeat || is_told_better)
        });
        Blockages { first, others }
    }

    fn fault(&self, blockage: &Blockage) -> Fault {
        let Blockage { question, stop, .. } = blockage;
        let is_by_port = match stop.gate {
            Gate::Egress => {
                self.network
                    .host(question.from)
                    .is_some_and(|from| self.network.has_rules(from, Direction::Egress))
                    && blockage.kind != BlockageKind::WayOut
            }
            // A balancer that admits only private sources has one fault, whatever its ports.
            Gate::Ingress => {
                blockage.kind != BlockageKind::Listener
                    || !matches!(blockage.certainty, Certainty::Assuming(_))
            }
            Gate::Acl => true,
            Gate::ReplyAcl
            | Gate::Route
            | Gate::ReplyRoute
            | Gate::NatRoute
            | Gate::Address
            | Gate::PublicAccess => false,
        };
        let client = self
            .network
            .host(question.from)
            .filter(|_| stop.gate == Gate::Ingress);
        let place = match self.network.host(question.from) {
            Some(from) if stop.gate == Gate::Egress && from.has_only_own_groups() => {
                Place::Groups(from.own_groups().collect())
            }
            _ => Place::Stop(stop.span, stop.resource),
        };
        Fault {
            gate: stop.gate,
            place,
            port: is_by_port.then_some(question.port),
            client_group: client.and_then(|client| client.groups.first()?.link.id()),
        }
    }
}

/// A fault is better told by a connection that names both its ends.
fn is_vague(purpose: Purpose) -> bool {
    matches!(
        purpose,
        Purpose::AnyCall | Purpose::Neighbours | Purpose::PublicAccess
    )
}

/// `None` unless all the paths are stopped, or all those from one subnet.
fn stop_of(answers: &[Answer], from: Option<ResourceId>) -> Option<Stop> {
    let paths = answers
        .iter()
        .flat_map(|answer| &answer.paths)
        .filter(|path| from.is_none() || path.from_subnet == from);
    let stops: Vec<&Hop> = paths.map(Path::stop).collect::<Option<_>>()?;
    let doubt = stops.iter().find_map(|stop| match &stop.outcome {
        Outcome::SeemsToStop(why) => Some(why.clone()),
        _ => None,
    });
    Some(Stop {
        hop: (*stops.first()?).clone(),
        doubt,
    })
}
