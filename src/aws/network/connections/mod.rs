//! The connections that a configuration means to be made.

mod addresses;
mod listeners;
mod outbound;
mod provisioners;
mod public;
mod registrations;
mod script;
mod services;
mod settings;
mod targets;
mod tasks;
mod workloads;

use std::rc::Rc;

use super::{Host, Network, Question};
use crate::eval::{Configuration, Resource};
use crate::source::Span;
use crate::value::{Origin, ResourceId};

pub struct Connections {
    pub all: Vec<Connection>,
}

#[derive(Clone, Debug)]
pub struct Connection {
    pub purpose: Purpose,
    /// The resource that calls for it.
    pub owner: ResourceId,
    /// Where that is written.
    pub origin: Origin,
    /// A second place that says so, such as a target's group, and a label for it.
    pub also_at: Option<(Span, &'static str)>,
    /// It works if any of these is answered yes. Never empty; the first is the usual way.
    pub ways: Vec<Question>,
    /// What must be so for a block to be a fault, as a clause. `None` if the source proves it.
    pub assumption: Option<&'static str>,
    /// A weaker question that proves the fault without the assumption, if it is blocked too.
    pub proof: Option<Question>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    /// A host's own command connects to another host.
    Command,
    /// A workload is handed another host's address.
    Setting,
    /// A managed service must admit somebody on its port.
    ServicePort,
    /// A managed service is there for the workloads in its VPC.
    Neighbours,
    /// A host has a public address, and a rule for public sources.
    PublicAccess,
    /// The servers of one file system talk to each other.
    Servers,
    Listener,
    Target,
    HealthCheck,
    /// Clients keep their own addresses through a network balancer.
    PreservedClient,
    Provisioner,
    /// Terraform connects to a provisioner's bastion.
    Bastion,
    ImagePull,
    /// A workload installs packages or fetches a URL.
    Download,
    /// A workload calls the AWS service that has this name in endpoints.
    AwsService(&'static str),
    /// A workload with no egress rule is put in a VPC, or admitted by a group, in order to reach something.
    AnyCall,
}

impl Connection {
    fn new(
        purpose: Purpose,
        owner: Resource,
        origin: impl Into<Origin>,
        ways: impl IntoIterator<Item = Question>,
    ) -> Connection {
        Connection {
            purpose,
            owner: owner.id(),
            origin: origin.into(),
            also_at: None,
            ways: ways.into_iter().collect(),
            assumption: None,
            proof: None,
        }
    }

    fn assuming(self, assumption: impl Into<Option<&'static str>>) -> Connection {
        Connection {
            assumption: assumption.into().or(self.assumption),
            ..self
        }
    }

    /// For one that an argument calls for.
    fn at(
        purpose: Purpose,
        owner: Resource,
        argument: &str,
        ways: impl IntoIterator<Item = Question>,
    ) -> Connection {
        Connection::new(purpose, owner, owner.span_of(argument), ways)
    }

    fn also_at(self, span: Span, label: &'static str) -> Connection {
        Connection {
            also_at: Some((span, label)),
            ..self
        }
    }

    fn proven_by(self, proof: Question) -> Connection {
        Connection {
            proof: Some(proof),
            ..self
        }
    }

    pub fn span(&self) -> Span {
        self.origin.span()
    }
}

/// Gathers the connections of one configuration.
struct Collector<'n, 'c> {
    config: &'c Configuration<'c>,
    network: &'n Network,
    addresses: addresses::FixedAddresses,
    exits: outbound::Exits,
    capacity: registrations::Capacity<'n>,
    connections: Vec<Connection>,
}

impl Connections {
    /// Built once for each configuration.
    pub fn of<'c>(config: &'c Configuration<'c>) -> Rc<Connections> {
        config.model(|config| {
            let network = Network::of(config);
            if network.hosts.by_id.is_empty() {
                return Connections { all: Vec::new() };
            }
            let (addresses, exits) = (
                addresses::fixed(&network),
                outbound::Exits::read(config, &network),
            );
            let mut collector = Collector {
                config,
                network: &network,
                addresses,
                exits,
                capacity: registrations::capacity(config, &network),
                connections: Vec::new(),
            };
            collector.service_ports();
            collector.provisioners();
            collector.workloads();
            collector.listeners();
            collector.balancers();
            collector.public_access();
            collector.admitted_clients();
            Connections {
                all: collector.connections,
            }
        })
    }
}

impl<'n, 'c> Collector<'n, 'c> {
    fn add(&mut self, connection: Connection) {
        if !connection.ways.is_empty() {
            self.connections.push(connection);
        }
    }

    /// The host that an argument names.
    fn host_at(&self, resource: Resource, path: &'static str) -> Option<&'n Host> {
        self.network.hosts.get(resource.target(path)?.id())
    }

    fn hosts(&self) -> impl Iterator<Item = (&'n Host, Resource<'c>)> + use<'n, 'c> {
        let config = self.config;
        let hosts = self.network.hosts.iter();
        hosts.map(move |host| (host, config.resource(host.id)))
    }
}
