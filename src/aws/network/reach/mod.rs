//! The one question: can this end reach that one on this port, and get its reply?

mod acls;
mod address;
mod answer;
mod block_public_access;
mod clues;
mod gateways;
mod groups;
mod matching;
mod members;
mod paths;
mod public;
mod routes;
#[cfg(test)]
mod tests;

use ipnet::IpNet;

pub use answer::{Answer, Clue, Gate, Hop, Outcome, Path, Verdict};

use super::{Family, Host, Network, Port};
use crate::eval::Configuration;
use crate::value::ResourceId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum End {
    /// A key of [`super::Hosts`].
    Host(ResourceId),
    /// Every address in the range. It is a member of no group.
    Range(IpNet),
    /// Anyone on the internet, whom only a rule for all addresses matches.
    Internet,
    /// One public address that is not known: blocked only if every public address is.
    Somewhere,
    /// An end of which nothing is known: blocked only if the other's groups have no rule for the port.
    Anyone,
    /// A source somewhere in the destination's own VPC. Only the destination's groups are checked.
    Neighbour,
    /// An AWS service, on the internet or at an endpoint out of sight. Only the source's groups are checked.
    AnyEndpoint,
    /// Public clients whose addresses this network balancer passes on to its targets.
    ClientsOf(ResourceId),
    /// S3 or DynamoDB, through this gateway endpoint.
    Gateway(ResourceId),
}

/// Which of a host's addresses another host connects to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Via {
    Private,
    Public,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Question {
    pub from: End,
    pub to: End,
    pub port: Port,
    /// Matters only between two hosts.
    pub via: Via,
    pub family: Family,
    /// A host that is still being made, and so lacks what is attached to it afterwards.
    pub unfinished: Option<ResourceId>,
    /// Suppose that an ingress range which is `0.0.0.0/0` by a variable's default is narrowed to some office.
    pub narrow_defaults: bool,
}

impl End {
    pub fn host(self) -> Option<ResourceId> {
        match self {
            End::Host(id) => Some(id),
            _ => None,
        }
    }
}

impl Question {
    /// Over IPv4 unless a range says otherwise, and to a host's private address.
    pub fn new(from: End, to: End, port: Port) -> Question {
        let family = match (from, to) {
            (End::Range(net), _) | (_, End::Range(net)) => Family::of(net),
            _ => Family::V4,
        };
        Question {
            from,
            to,
            port,
            via: Via::Private,
            family,
            unfinished: None,
            narrow_defaults: false,
        }
    }

    pub fn between(from: &Host, to: &Host, port: Port) -> Question {
        Question::new(End::Host(from.id), End::Host(to.id), port)
    }

    /// One for each port that a managed service is known to listen on.
    pub fn to_service(from: End, service: &Host) -> impl Iterator<Item = Question> + use<'_> {
        service
            .ports
            .iter()
            .map(move |port| Question::new(from, End::Host(service.id), *port))
    }

    pub fn over(self, family: Family) -> Question {
        Question { family, ..self }
    }

    pub fn via(self, via: Via) -> Question {
        Question { via, ..self }
    }
}

/// A question, with all that answering it needs.
#[derive(Clone, Copy)]
struct Analysis<'n, 'c> {
    network: &'n Network,
    config: &'c Configuration<'c>,
    question: Question,
}

impl Network {
    pub fn reach<'c>(&self, config: &'c Configuration<'c>, question: Question) -> Answer {
        Answer {
            paths: Analysis {
                network: self,
                config,
                question,
            }
            .paths(),
        }
    }
}
