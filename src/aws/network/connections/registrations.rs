//! The many ways to put a host behind a balancer.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::Collector;
use super::targets::{CLASSIC, TARGET_GROUP};
use super::tasks::containers;
use super::workloads::user_data;
use crate::aws::network::host::task_definition;
use crate::aws::network::{Host, HostKind, Link, Network, Port};
use crate::eval::{Argument, Configuration, Resource, outermost};
use crate::source::Span;
use crate::value::{ResourceId, Text, Value};

const TARGET_HOLDERS: &[&str] = &[TARGET_GROUP, CLASSIC];

/// The instances and scaling groups of each ECS cluster.
pub(super) type Capacity<'n> = FxHashMap<ResourceId, Vec<&'n Host>>;

/// A host that is put behind a target group or a classic balancer.
pub(super) struct Registration<'n, 'c> {
    pub by: Resource<'c>,
    pub span: Span,
    pub host: &'n Host,
    pub behind: Link,
    pub port: TargetPort,
}

#[derive(Clone, Copy)]
pub(super) enum TargetPort {
    OfGroup,
    Fixed(u16),
    /// ECS picks one of the upper ports.
    Dynamic,
    Unknown,
}

impl TargetPort {
    pub fn read(port: Option<Value>) -> TargetPort {
        match port {
            None => TargetPort::OfGroup,
            port => Port::read_tcp(port)
                .map_or(TargetPort::Unknown, |port| TargetPort::Fixed(port.number)),
        }
    }

    /// Any one of these is enough.
    pub fn numbers(self, group: Option<Resource>) -> Vec<u16> {
        match self {
            TargetPort::OfGroup => {
                let port = Port::read_tcp(group.and_then(|group| group.get("port")));
                Vec::from_iter(port.map(|port| port.number))
            }
            TargetPort::Fixed(number) => vec![number],
            TargetPort::Dynamic => vec![32768, 49153],
            TargetPort::Unknown => Vec::new(),
        }
    }
}

impl<'n, 'c> Collector<'n, 'c> {
    pub(super) fn registrations(&self) -> Vec<Registration<'n, 'c>> {
        let mut all = self.attachments();
        for (host, by) in self.hosts() {
            for front in by
                .arguments_to(TARGET_HOLDERS)
                .iter()
                .filter(|front| is_sure(front))
            {
                all.push(Registration {
                    by,
                    span: by.span_of(outermost(front.path)),
                    host,
                    behind: front.link(),
                    port: TargetPort::OfGroup,
                });
            }
        }
        for listed in self
            .config
            .arguments(CLASSIC, "instances[]")
            .filter(is_sure)
        {
            let by = listed.owner;
            let host = listed
                .target()
                .and_then(|it| self.network.hosts.get(it.id()));
            all.extend(host.map(|host| Registration {
                by,
                span: by.span(),
                host,
                behind: Link::own(by.id(), by.span()),
                port: TargetPort::OfGroup,
            }));
        }
        all.extend(
            self.config
                .of_type("aws_ecs_service")
                .flat_map(|service| self.of_service(service)),
        );
        all
    }

    fn of_service(&self, by: Resource<'c>) -> Vec<Registration<'n, 'c>> {
        let register = |block: Value| {
            let classic = || {
                Some(Link::new(self.config, block.get("elb_name")?, &[CLASSIC]))
                    .filter(|link| link.id().is_some())
            };
            let behind = block
                .get("target_group_arn")
                .map(|arn| Link::new(self.config, arn, &[TARGET_GROUP]))
                .or_else(classic)?;
            let (host, port) = match self.network.hosts.get(by.id()) {
                Some(tasks) => (tasks, TargetPort::read(block.get("container_port"))),
                None => (self.instances_under(by)?, host_port(by, &block)?),
            };
            Some(Registration {
                by,
                span: block.span_of("container_port"),
                host,
                behind,
                port,
            })
        };
        by.each("load_balancer")
            .certain
            .into_iter()
            .filter_map(register)
            .collect()
    }

    /// Any element of a block whose count is not known is its one representative.
    fn host_named_by(&self, member: &Argument) -> Option<&'n Host> {
        let link = member.link();
        let id = link.id().or_else(|| {
            link.only_candidate()
                .filter(|id| self.config.resource(*id).is_representative())
        });
        let by_id = id.and_then(|id| self.network.hosts.get(id));
        // A balancer invokes a function, and does not connect to it.
        by_id
            .filter(|host| host.kind != HostKind::Function)
            .or_else(|| self.destination(&member.value)?.hosts.first().copied())
    }

    fn attachments(&self) -> Vec<Registration<'n, 'c>> {
        let mut all = Vec::new();
        for (by, path) in self.config.resources_with(|facts| facts.registers) {
            let Some(host) = by
                .first_at(path)
                .and_then(|member| self.host_named_by(&member))
            else {
                continue;
            };
            for front in by.arguments_to(TARGET_HOLDERS) {
                all.push(Registration {
                    by,
                    span: by.span_of(path),
                    host,
                    behind: front.link(),
                    port: TargetPort::read(by.get("port")),
                });
            }
        }
        all
    }
}

/// Whether a member of a list is sure to be there, or stands for all the instances of a block.
fn is_sure(member: &Argument) -> bool {
    member.present.is_yes() || member.target().is_some_and(Resource::is_representative)
}

/// An instance joins the cluster that its user data names, or whose capacity provider it is behind.
pub(super) fn capacity<'n, 'c>(
    config: &'c Configuration<'c>,
    network: &'n Network,
) -> Capacity<'n> {
    let name = |cluster: Resource| Some((cluster.get("name")?.text()?.identity(), cluster.id()));
    let clusters: FxHashMap<SmolStr, ResourceId> =
        config.of_type("aws_ecs_cluster").filter_map(name).collect();
    let can_join = |host: &&Host| {
        !clusters.is_empty() && matches!(host.kind, HostKind::Instance | HostKind::ScalingGroup)
    };
    let mut capacity = Capacity::default();
    for host in network.hosts.iter().filter(can_join) {
        let named = user_data(config.resource(host.id))
            .iter()
            .find_map(|line| cluster_name(line.text()));
        if let Some(cluster) = named.and_then(|name| clusters.get(&name.identity())) {
            capacity.entry(*cluster).or_default().push(host);
        }
    }
    for (cluster, host) in config
        .of_type("aws_ecs_cluster_capacity_providers")
        .flat_map(|list| provided(network, list))
    {
        let hosts = capacity.entry(cluster).or_default();
        if hosts.iter().all(|known| known.id != host.id) {
            hosts.push(host);
        }
    }
    capacity
}

/// The scaling groups behind a cluster's capacity providers, each with that cluster.
fn provided<'n>(network: &'n Network, list: Resource) -> Vec<(ResourceId, &'n Host)> {
    let behind = |name: Argument| {
        let group = name
            .target()?
            .target("auto_scaling_group_provider.auto_scaling_group_arn")?;
        Some((
            list.target("cluster_name")?.id(),
            network.hosts.get(group.id())?,
        ))
    };
    let providers = list.at("capacity_providers[]").into_iter();
    providers
        .filter(|name| name.present.is_yes())
        .filter_map(behind)
        .collect()
}

fn cluster_name(line: &Text) -> Option<Text> {
    let skeleton = line.skeleton();
    let (_, rest) = skeleton.split_once("ECS_CLUSTER=")?;
    let rest = rest.trim_start_matches(['"', '\'']);
    let name = rest
        .split(|c: char| c.is_whitespace() || "\"'>".contains(c))
        .next()?;
    let start = skeleton.len() - rest.len();
    Some(line.slice(start..start + name.len()))
}

/// The port on the instance for a container that shares its network.
fn host_port(service: Resource, block: &Value) -> Option<TargetPort> {
    let definition = task_definition(service)?;
    let (name, port) = (block.get("container_name")?, block.get("container_port")?);
    match definition
        .get("network_mode")
        .as_ref()
        .map_or(Some("bridge"), Value::as_str)?
    {
        "host" => return Some(TargetPort::read(Some(port))),
        "bridge" => {}
        _ => return None,
    }
    let container = containers(definition).into_iter().find(|container| {
        container
            .get("name")
            .is_some_and(|own| own.equals(&name).is_yes())
    })?;
    let is_mapped = |mapping: &Value| {
        mapping
            .get("containerPort")
            .and_then(|own| own.to_i64())
            .is_some_and(|own| Some(own) == port.to_i64())
    };
    let mapping = container
        .each("portMappings")
        .certain
        .into_iter()
        .find(is_mapped)?;
    Some(
        match mapping
            .get("hostPort")
            .filter(|port| port.to_i64() != Some(0))
        {
            None => TargetPort::Dynamic,
            fixed => TargetPort::read(fixed),
        },
    )
}
