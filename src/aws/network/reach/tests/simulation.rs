//! Forwards one TCP packet and its reply, with concrete addresses and ports. Shares no code with the model.

use std::net::{Ipv4Addr, SocketAddrV4};

use super::world::{
    Filter, HOSTS, OUTSIDER, SUBNETS, Target, World, address_in, subnet_range, vpc_range,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Peer {
    Private(usize),
    Public(usize),
    Outsider,
}

#[derive(Debug)]
pub struct Attempt {
    pub from: Peer,
    pub to: Peer,
    pub port: u16,
}

#[derive(Clone, Copy)]
struct Packet {
    from: SocketAddrV4,
    to: SocketAddrV4,
}

/// What a NAT gateway remembers of a connection.
struct Translation {
    port: u16,
    client: Option<SocketAddrV4>,
    takes_new: bool,
}

fn nat_address(vpc: usize) -> Ipv4Addr {
    address_in(vpc, 200)
}

/// Public addresses differ from private ones only in their first byte.
fn with_first_byte(address: Ipv4Addr, first: u8) -> Ipv4Addr {
    let [_, second, third, fourth] = address.octets();
    Ipv4Addr::new(first, second, third, fourth)
}

fn subnet_of(address: Ipv4Addr) -> Option<usize> {
    (0..SUBNETS).find(|subnet| subnet_range(*subnet).contains(&address))
}

impl Filter {
    fn covers(&self, is_egress: bool, port: u16) -> bool {
        self.is_egress == is_egress
            && (self.protocol == "-1" || (self.protocol == "tcp" && self.ports.contains(&port)))
    }
}

impl World {
    /// Whether the connection works, for each kind of port that its client and a NAT gateway may pick.
    pub fn outcomes(&self, attempt: &Attempt) -> Vec<bool> {
        let client_ports = if attempt.from == Peer::Outsider {
            [1024, 65535]
        } else {
            [32768, 65535]
        };
        itertools::iproduct!(client_ports, [1024, 65535])
            .map(|(client, nat)| self.connect(attempt, client, nat).is_some())
            .collect()
    }

    fn address(&self, peer: Peer) -> Ipv4Addr {
        match peer {
            Peer::Private(host) => address_in(self.hosts[host].subnet, 10 + host),
            Peer::Public(host) => with_first_byte(self.address(Peer::Private(host)), 52),
            Peer::Outsider => OUTSIDER,
        }
    }

    fn host_at(&self, address: Ipv4Addr) -> Option<usize> {
        (0..HOSTS).find(|host| self.address(Peer::Private(*host)) == address)
    }

    fn connect(&self, attempt: &Attempt, client_port: u16, nat_port: u16) -> Option<()> {
        let sent = Packet {
            from: SocketAddrV4::new(self.address(attempt.from), client_port),
            to: SocketAddrV4::new(self.address(attempt.to), attempt.port),
        };
        let mut nat = Translation {
            port: nat_port,
            client: None,
            takes_new: true,
        };
        self.pass_groups(*sent.from.ip(), true, *sent.to.ip(), attempt.port)?;
        let arrived = self.carry(sent, &mut nat)?;
        self.pass_groups(*arrived.to.ip(), false, *arrived.from.ip(), attempt.port)?;
        nat.takes_new = false;
        let reply = self.carry(
            Packet {
                from: arrived.to,
                to: arrived.from,
            },
            &mut nat,
        )?;
        (reply.from == sent.to && reply.to == sent.from).then_some(())
    }

    fn pass_groups(
        &self,
        own: Ipv4Addr,
        is_egress: bool,
        remote: Ipv4Addr,
        port: u16,
    ) -> Option<()> {
        let Some(host) = self.host_at(own) else {
            return Some(());
        };
        let is_member = |group| {
            self.host_at(remote)
                .is_some_and(|remote| self.hosts[remote].groups.contains(&group))
        };
        let mut rules = self.hosts[host]
            .groups
            .iter()
            .flat_map(|group| &self.groups[*group]);
        rules
            .any(|rule| {
                rule.filter.covers(is_egress, port)
                    && rule
                        .group
                        .map_or(rule.filter.range.contains(&remote), is_member)
            })
            .then_some(())
    }

    fn pass_acl(&self, subnet: usize, is_egress: bool, packet: Packet) -> Option<()> {
        let Some(entries) = &self.subnets[subnet].acl else {
            return Some(());
        };
        let remote = if is_egress { packet.to } else { packet.from };
        let first = entries.iter().find(|entry| {
            entry.filter.covers(is_egress, packet.to.port())
                && entry.filter.range.contains(remote.ip())
        })?;
        first.allows.then_some(())
    }

    fn has_public_address(&self, private: Ipv4Addr) -> bool {
        self.host_at(private)
            .is_none_or(|host| self.hosts[host].is_public)
    }

    /// The packet as it arrives.
    fn carry(&self, mut packet: Packet, nat: &mut Translation) -> Option<Packet> {
        let mut at = subnet_of(*packet.from.ip());
        loop {
            let destination = *packet.to.ip();
            match at {
                None if destination == OUTSIDER => return Some(packet),
                None => {
                    packet.to.set_ip(with_first_byte(destination, 10));
                    (!destination.is_private() && self.has_public_address(*packet.to.ip()))
                        .then_some(())?;
                    at = subnet_of(*packet.to.ip());
                    self.pass_acl(at?, false, packet)?;
                }
                Some(subnet) if destination == nat_address(subnet % 2) && subnet < 2 => {
                    packet.to = nat.client.take()?
                }
                Some(subnet) if subnet_range(subnet).contains(&destination) => return Some(packet),
                Some(subnet) => at = self.leave(subnet, &mut packet, nat)?,
            }
        }
    }

    /// The subnet that the packet enters next, or `None` for the internet.
    fn leave(
        &self,
        subnet: usize,
        packet: &mut Packet,
        nat: &mut Translation,
    ) -> Option<Option<usize>> {
        self.pass_acl(subnet, true, *packet)?;
        let (vpc, destination) = (subnet % 2, *packet.to.ip());
        let routes = self.subnets[subnet]
            .routes
            .iter()
            .filter(|(range, _)| range.contains(&destination));
        let target = if vpc_range(vpc).contains(&destination) {
            None
        } else {
            Some(routes.max_by_key(|(range, _)| range.prefix_len())?.1)
        };
        match target {
            None | Some(Target::Peering) => {
                let next = subnet_of(destination)?;
                self.pass_acl(next, false, *packet).map(|()| Some(next))
            }
            Some(Target::Gateway) => {
                self.has_public_address(*packet.from.ip()).then_some(())?;
                packet.from.set_ip(with_first_byte(*packet.from.ip(), 52));
                Some(None)
            }
            Some(Target::Nat) => {
                (nat.takes_new && nat.client.is_none()).then_some(())?;
                (subnet == vpc || self.pass_acl(vpc, false, *packet).is_some()).then_some(())?;
                nat.client = Some(packet.from);
                packet.from = SocketAddrV4::new(nat_address(vpc), nat.port);
                Some(Some(vpc))
            }
        }
    }
}
