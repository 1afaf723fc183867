//! Everything that has a network interface: where it sits, and which groups it carries.

mod attachments;
mod compute;
mod services;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Deserialize;

pub(super) use compute::{task_definition, with_launch_template};

use super::{Link, Member, Port, Range, SECURITY_GROUP, SUBNET, Subnet, Target};
use crate::aws::services::{self as catalogue, HostFacts};
use crate::eval::{Configuration, Resource};
use crate::source::Span;
use crate::value::{ResourceId, Truth, Unknown, Value};

#[derive(Default)]
pub struct Hosts {
    pub by_id: BTreeMap<ResourceId, Host>,
    /// The hosts behind resources that are none themselves: an elastic address, a file system, a cluster's member.
    aliases: FxHashMap<ResourceId, Vec<ResourceId>>,
    /// The hosts that may carry each group.
    carriers: FxHashMap<ResourceId, Vec<ResourceId>>,
}

#[derive(Clone, Debug)]
pub struct Host {
    pub id: ResourceId,
    pub kind: HostKind,
    /// Never empty: the default VPC's subnet, or one that cannot be told, is a foreign one.
    pub subnets: Vec<Member>,
    /// Empty only for a network balancer or a VPC link with no group, which passes everything.
    pub groups: Vec<Attachment>,
    /// Where its groups are listed; failing that, its header.
    pub groups_span: Span,
    pub public_address: PublicAddress,
    /// Whether it has an IPv6 address, in a subnet that has such a range.
    pub ipv6_address: PublicAddress,
    /// The elastic addresses that are associated with it.
    pub elastic_addresses: Vec<Attachment>,
    /// Its private address, where the configuration chooses it.
    pub fixed_address: Option<Range>,
    /// The ports of a managed service, any one of which makes it usable. Empty if they are not known.
    pub ports: Vec<Port>,
    /// Whether something reaches this balancer without the internet, such as an API's VPC link.
    pub has_private_clients: bool,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
pub enum HostKind {
    Instance,
    ScalingGroup,
    Interface,
    Balancer(BalancerKind),
    /// An ECS service or a scheduled task, whose tasks have interfaces of their own.
    Tasks,
    Function,
    Build,
    /// Any other service that runs the user's code.
    Workload,
    /// API Gateway's way into a VPC.
    VpcLink,
    Database,
    /// An RDS proxy: a service to its clients, and a client of its database.
    Proxy,
    Cache,
    FileSystem,
    /// A message broker or a search domain.
    Service,
    Endpoint,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
pub enum BalancerKind {
    Application,
    Network,
    Classic,
}

/// A group or an elastic address on a host.
#[derive(Clone, Debug)]
pub struct Attachment {
    pub link: Link,
    pub present: Truth,
    /// The resource that attaches it, if that can happen only once the host is complete.
    pub late: Option<ResourceId>,
    /// The VPC's default group, which the host gets because it names none.
    pub is_fallback: bool,
}

/// Whether a host gets a public address when it is made.
#[derive(Clone, Debug)]
pub enum PublicAddress {
    /// With where that is decided.
    Stated(Truth, Span),
    /// As its subnet says.
    BySubnet,
}

impl Attachment {
    fn new(link: Link, present: Truth) -> Attachment {
        Attachment {
            link,
            present,
            late: None,
            is_fallback: false,
        }
    }
}

impl HostKind {
    /// Whether it runs the user's own code.
    pub fn is_workload(self) -> bool {
        matches!(
            self,
            HostKind::Instance
                | HostKind::ScalingGroup
                | HostKind::Tasks
                | HostKind::Function
                | HostKind::Workload
        )
    }

    /// Whether it is a managed service, which listens on ports that AWS chooses.
    pub fn is_service(self) -> bool {
        matches!(
            self,
            HostKind::Database
                | HostKind::Proxy
                | HostKind::Cache
                | HostKind::FileSystem
                | HostKind::Service
                | HostKind::Endpoint
        )
    }

    pub fn noun(self) -> &'static str {
        match self {
            HostKind::Instance => "instance",
            HostKind::ScalingGroup => "scaling group",
            HostKind::Interface => "interface",
            HostKind::Balancer(_) => "load balancer",
            HostKind::Tasks => "ECS service",
            HostKind::Function => "function",
            HostKind::Build => "build project",
            HostKind::Workload => "workload",
            HostKind::VpcLink => "VPC link",
            HostKind::Database => "database",
            HostKind::Proxy => "database proxy",
            HostKind::Cache => "cache",
            HostKind::FileSystem => "file system",
            HostKind::Service => "service",
            HostKind::Endpoint => "endpoint",
        }
    }
}

impl Host {
    /// Where it asks for a public address, if it is sure to.
    pub fn public_at(&self) -> Option<Span> {
        match self.public_address {
            PublicAddress::Stated(Truth::Yes, span) => Some(span),
            _ => None,
        }
    }

    pub fn is_internet_facing_balancer(&self) -> bool {
        matches!(self.kind, HostKind::Balancer(_))
            && (self.public_at().is_some() || self.has_public_ipv6())
    }

    pub fn has_public_ipv6(&self) -> bool {
        matches!(self.ipv6_address, PublicAddress::Stated(Truth::Yes, _))
    }

    /// Those of its groups that are created here.
    pub fn own_groups(&self) -> impl Iterator<Item = ResourceId> {
        self.groups.iter().filter_map(|group| group.link.id())
    }

    pub fn has_only_own_groups(&self) -> bool {
        self.groups.iter().all(|group| group.link.id().is_some())
    }

    /// `None` for a resource that turns out to have no interface in a VPC.
    fn read(resource: Resource, facts: &'static HostFacts) -> Option<Host> {
        if facts
            .when
            .as_ref()
            .is_some_and(|when| !when.holds(resource).is_yes())
        {
            return None;
        }
        let mut host = Host::new(resource, facts.kind);
        host.add_subnets(resource);
        if facts.block.is_some() && host.subnets.is_empty() {
            return None;
        }
        host.public_address = public_address(resource, facts);
        host.add_launch_settings(resource);
        host.add_groups(resource);
        match facts.kind {
            HostKind::Instance => host.add_instance_addresses(resource),
            HostKind::Interface => host.add_interface_address(resource),
            HostKind::Balancer(kind) => host.add_balancer_settings(resource, kind)?,
            kind if kind.is_service() => {
                host.ports = services::ports(resource, facts).unwrap_or_default()
            }
            _ => {}
        }
        if let Some(source) = facts
            .replica_of
            .and_then(|path| Some(resource.first_at(path)?.value))
            .filter(|_| host.groups.is_empty())
        {
            host.groups
                .push(Attachment::new(Link::anything(source), Truth::Yes));
        }
        if let Some(maker) = facts
            .default_group
            .filter(|_| !host.groups.iter().any(|group| group.present.is_yes()))
        {
            host.groups.push(Attachment::new(
                Link::foreign(maker, resource.span()),
                Truth::Yes,
            ));
        }
        Some(host)
    }

    /// In the default VPC, with no group, no public address and no known port.
    fn new(resource: Resource, kind: HostKind) -> Host {
        Host {
            id: resource.id(),
            kind,
            subnets: Vec::new(),
            groups: Vec::new(),
            groups_span: resource.span(),
            public_address: PublicAddress::Stated(Truth::No, resource.span()),
            ipv6_address: PublicAddress::Stated(
                Truth::Depends(Unknown::because(
                    "it may have no IPv6 address",
                    resource.span(),
                )),
                resource.span(),
            ),
            elastic_addresses: Vec::new(),
            fixed_address: None,
            ports: Vec::new(),
            has_private_clients: false,
        }
    }

    /// The host is taken to exist, and so is the block that places it.
    fn add_subnets(&mut self, resource: Resource) {
        for subnet in resource.arguments_to(&[SUBNET]) {
            self.subnets.push(Member {
                link: subnet.link(),
                present: subnet.present_in_block,
            });
        }
        let is_subnet_group = |type_name: &&str| catalogue::facts(type_name).subnet_group;
        let sites = resource
            .facts()
            .sites()
            .filter(|site| site.facts.to.iter().any(is_subnet_group));
        for group in sites.filter_map(|site| resource.target(site.path)) {
            self.add_subnets(group);
        }
    }

    fn add_groups(&mut self, resource: Resource) {
        for group in resource.arguments_to(&[SECURITY_GROUP]) {
            self.groups_span = group.span;
            self.groups
                .push(Attachment::new(group.link(), group.present_in_block));
        }
    }

    /// For a host whose subnets and groups are decided by something that cannot be read.
    fn obscure(&mut self, why: &Value) {
        let link = Link::anything(why.clone());
        self.public_address = PublicAddress::Stated(Truth::Depends(link.doubt()), why.span());
        self.groups.push(Attachment::new(link, Truth::Yes));
    }

    /// Fills in what AWS chooses when the configuration does not.
    fn settle(&mut self, subnets: &BTreeMap<ResourceId, Subnet>) {
        if self.subnets.is_empty() {
            self.subnets.push(Member::certain(Link::foreign(
                "no subnet is named",
                self.groups_span,
            )));
        }
        let has_none = !Truth::any(self.groups.iter().map(|group| group.present.clone()));
        if has_none.is_no()
            || matches!(
                self.kind,
                HostKind::Balancer(BalancerKind::Network) | HostKind::VpcLink
            )
        {
            return;
        }
        let vpc = self
            .subnets
            .iter()
            .find_map(|subnet| subnets.get(&subnet.link.id()?)?.vpc.id());
        let link = match vpc {
            Some(vpc) => Link::own(vpc, self.groups_span),
            None => Link {
                target: Target::Anything,
                ..Link::foreign(
                    "the VPC's default group is made elsewhere",
                    self.groups_span,
                )
            },
        };
        self.groups.push(Attachment {
            link,
            present: has_none,
            late: None,
            is_fallback: true,
        });
    }
}

fn public_address(resource: Resource, facts: &HostFacts) -> PublicAddress {
    if matches!(facts.kind, HostKind::Instance | HostKind::ScalingGroup) {
        return PublicAddress::BySubnet;
    }
    let name = facts.public.unwrap_or_default();
    let block = facts.block.and_then(|path| resource.first_at(path));
    let block = block.and_then(|block| block.value.elements().all().next().cloned());
    let (switch, span) = match block {
        Some(block) => (
            facts.public.and_then(|name| block.get(name)),
            block.span_of(name),
        ),
        None => (resource.get(name), resource.span_of(name)),
    };
    let is_public = match switch {
        Some(switch) => switch.truth(),
        None if facts.may_be_public_by_default => Truth::Depends(Unknown::because(
            format!("{name} is not set"),
            resource.span(),
        )),
        None => Truth::No,
    };
    PublicAddress::Stated(is_public, span)
}

impl Hosts {
    pub(super) fn read<'c>(
        config: &'c Configuration<'c>,
        subnets: &BTreeMap<ResourceId, Subnet>,
    ) -> Hosts {
        let mut hosts = Hosts::default();
        for (resource, facts) in config.resources_with(|facts| facts.host.as_ref()) {
            hosts
                .by_id
                .extend(Host::read(resource, facts).map(|host| (host.id, host)));
        }
        hosts.add_endpoint_associations(config);
        hosts
            .by_id
            .values_mut()
            .for_each(|host| host.settle(subnets));
        hosts.add_group_attachments(config);
        hosts.add_elastic_addresses(config);
        hosts.share_primary_interfaces(config);
        hosts.add_aliases(config);
        hosts.add_private_clients(config);
        for host in hosts.by_id.values() {
            for key in host.own_groups() {
                hosts.carriers.entry(key).or_default().push(host.id);
            }
        }
        hosts
    }

    pub fn iter(&self) -> impl Iterator<Item = &Host> {
        self.by_id.values()
    }

    pub fn of_kinds(&self, kinds: &'static [HostKind]) -> impl Iterator<Item = &Host> {
        self.iter().filter(|host| kinds.contains(&host.kind))
    }

    pub fn surely_carrying(&self, key: ResourceId) -> impl Iterator<Item = &Host> {
        let is_it =
            move |group: &Attachment| group.link.id() == Some(key) && group.present.is_yes();
        self.carrying(key)
            .filter(move |host| host.groups.iter().any(is_it))
    }

    pub fn carrying(&self, group: ResourceId) -> impl Iterator<Item = &Host> {
        let ids = self.carriers.get(&group).into_iter().flatten();
        ids.filter_map(|id| self.get(*id))
    }

    pub fn get(&self, id: ResourceId) -> Option<&Host> {
        self.by_id.get(&id)
    }

    /// The hosts that answer at a resource's address: itself, or those that it stands for.
    pub fn behind(&self, id: ResourceId) -> Vec<&Host> {
        let aliased = self.aliases.get(&id).into_iter().flatten();
        std::iter::once(&id)
            .chain(aliased)
            .filter_map(|id| self.get(*id))
            .collect()
    }
}
