//! The groups, subnets and addresses that other resources add to a host.

use super::{Attachment, Host, Hosts, compute};
use crate::aws::network::{Link, Target};
use crate::eval::{Configuration, Resource};
use crate::value::Truth;

impl Hosts {
    /// Changes each host that a link names or may name, and tells `change` which.
    fn update(&mut self, link: &Link, mut change: impl FnMut(&mut Host, Truth)) {
        let candidates = match &link.target {
            Target::Own(id) => vec![*id],
            Target::Foreign(_) => Vec::new(),
            Target::Among(ids) => ids.clone(),
            Target::Anything => self.by_id.keys().copied().collect(),
        };
        for id in candidates {
            if let Some(host) = self.by_id.get_mut(&id) {
                change(host, link.is(id));
            }
        }
    }

    fn attach(
        &mut self,
        by: Resource,
        to: &Link,
        link: &Link,
        list: fn(&mut Host) -> &mut Vec<Attachment>,
    ) {
        self.update(to, |host, is_meant| {
            let present = is_meant.and(by.exists_given(to));
            list(host).push(Attachment {
                link: link.clone(),
                present,
                late: Some(by.id()),
                is_fallback: false,
            });
        });
    }

    pub(super) fn add_endpoint_associations<'c>(&mut self, config: &'c Configuration<'c>) {
        let endpoint = |association: Resource| association.required_link("vpc_endpoint_id");
        for association in config.of_type("aws_vpc_endpoint_subnet_association") {
            self.update(&endpoint(association), |host, _| {
                host.add_subnets(association)
            });
        }
        for association in config.of_type("aws_vpc_endpoint_security_group_association") {
            let group = association.required_link("security_group_id");
            self.attach(association, &endpoint(association), &group, |host| {
                &mut host.groups
            });
        }
    }

    pub(super) fn add_group_attachments<'c>(&mut self, config: &'c Configuration<'c>) {
        for attachment in config.of_type("aws_network_interface_sg_attachment") {
            let host = attachment.required_link("network_interface_id");
            self.attach(
                attachment,
                &host,
                &attachment.required_link("security_group_id"),
                |host| &mut host.groups,
            );
        }
    }

    pub(super) fn add_elastic_addresses<'c>(&mut self, config: &'c Configuration<'c>) {
        for resource in config.of_types(&["aws_eip", "aws_eip_association"]) {
            let first_link = |types| Some(resource.arguments_to(types).first()?.link());
            let address = match resource.is("aws_eip") {
                true => Some(Link::own(resource.id(), resource.span())),
                false => first_link(&["aws_eip"]),
            };
            let holder = first_link(&["aws_network_interface"]);
            let (Some(address), Some(holder)) = (address, holder) else {
                continue;
            };
            self.attach(resource, &holder, &address, |host| {
                &mut host.elastic_addresses
            });
            if let (Some(address), Some(holder)) = (address.id(), holder.id()) {
                self.aliases.entry(address).or_default().push(holder);
            }
            if let Some(holder) = holder.id().filter(|_| !resource.is("aws_eip")) {
                self.aliases.entry(resource.id()).or_default().push(holder);
            }
        }
    }

    pub(super) fn add_private_clients<'c>(&mut self, config: &'c Configuration<'c>) {
        let named = config.arguments_where(|facts| facts.connects_privately);
        for id in named.flat_map(|named| named.value.mentions()) {
            let of_listener = Some(config.resource(id))
                .filter(|named| named.is("aws_lb_listener"))
                .and_then(|listener| listener.target("load_balancer_arn"));
            if let Some(balancer) = self.by_id.get_mut(&of_listener.map_or(id, Resource::id)) {
                balancer.has_private_clients = true;
            }
        }
    }

    /// An instance that is built on an interface has that interface's place, groups and addresses.
    pub(super) fn share_primary_interfaces<'c>(&mut self, config: &'c Configuration<'c>) {
        for instance in config.of_type("aws_instance") {
            let Some(link) = compute::primary_interface(instance) else {
                continue;
            };
            let interface = link.id().and_then(|id| self.get(id)).cloned();
            let Some(host) = self.by_id.get_mut(&instance.id()) else {
                continue;
            };
            let Some(mut interface) = interface else {
                host.obscure(&link.value);
                continue;
            };
            interface
                .groups
                .iter_mut()
                .chain(&mut interface.elastic_addresses)
                .for_each(|attachment| attachment.late = None);
            interface
                .groups
                .extend(host.groups.drain(..).filter(|group| group.late.is_some()));
            interface
                .elastic_addresses
                .append(&mut host.elastic_addresses);
            let shared = Host {
                id: host.id,
                kind: host.kind,
                ..interface.clone()
            };
            *host = shared;
            self.by_id.insert(interface.id, interface);
        }
    }
}
