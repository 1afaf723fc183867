//! The ports and addresses of managed services: databases, caches, file systems and endpoints.

use super::{HostKind, Hosts, PublicAddress};
use crate::aws::network::{Port, Transport, aws_service_suffix};
use crate::aws::services::HostFacts;
use crate::eval::{Configuration, Resource};

pub(super) fn ports(resource: Resource, facts: &HostFacts) -> Option<Vec<Port>> {
    if let Some(port) = resource.first_at("port") {
        return Some(vec![Port::read(&port.value, Transport::Tcp)?]);
    }
    if facts
        .copied_from
        .iter()
        .any(|source| resource.may_set(source))
    {
        return None;
    }
    let numbers = match facts.engine {
        _ if facts.kind == HostKind::Endpoint => endpoint_ports(resource)?,

        Some(engine) => engine_ports(resource, engine)?,
        None => &facts.ports,
    };
    Some(numbers.iter().copied().map(Port::tcp).collect())
}

fn engine_ports(resource: Resource, argument: &str) -> Option<&'static [u16]> {
    let engine = resource.get(argument)?.as_str()?.to_ascii_lowercase();
    let mut engines = resource.facts().service().ports.iter();
    Some(engines.find(|(word, _)| engine.contains(*word))?.1)
}

/// AWS adds endpoints all the time, some of them for other protocols, so only those that are listed count.
fn endpoint_ports(endpoint: Resource) -> Option<&'static [u16]> {
    let suffix = aws_service_suffix(endpoint)?;
    let is_it = |name: &str| {
        suffix
            .strip_suffix(name)
            .is_some_and(|rest| rest.ends_with('.'))
    };
    let facts = endpoint.facts().service();
    if facts.https_endpoints.iter().any(|name| is_it(name)) {
        return Some(&[443]);
    }
    Some(facts.ports.iter().find(|(name, _)| is_it(name))?.1)
}

impl Hosts {
    pub(super) fn add_aliases<'c>(&mut self, config: &'c Configuration<'c>) {
        for (host, path) in config.resources_with(|facts| facts.host.as_ref()?.answers_for) {
            if let Some(named) = host.target(path) {
                self.aliases.entry(named.id()).or_default().push(host.id());
            }
        }
        for (member, path) in config.resources_with(|facts| facts.address_of) {
            if let Some(owner) = member.target(path) {
                self.add_member(member, owner);
            }
        }
    }

    fn add_member(&mut self, member: Resource, owner: Resource) {
        let behind = self.behind(owner.id()).iter().map(|host| host.id).collect();
        self.aliases.insert(member.id(), behind);
        // It is a cluster's instances that say whether it is public.
        if let Some(cluster) = self.by_id.get_mut(&owner.id())
            && let PublicAddress::Stated(is_public, span) = &mut cluster.public_address
            && let Some(switch) = member
                .first_at("publicly_accessible")
                .filter(|switch| !switch.value.truth().is_no())
        {
            *is_public = is_public.clone().or(switch.value.truth());
            *span = switch.span;
        }
    }
}
