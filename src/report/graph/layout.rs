//! Chooses what to draw. The instances of one block are one node, or the picture could not be read.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::picture::{Edge, Picture, Shape, State};
use crate::aws::network::Exit;
use crate::aws::network::{
    Blockages, Certainty, Connection, Connections, End, Host, HostKind, Link, Network, Port,
    Purpose, Range, Subnet, Transport, Verdict,
};
use crate::eval::{Configuration, Resource};
use crate::source::Span;
use crate::value::ResourceId;

const MAX_RANGES: usize = 2;
const MAX_PORTS: usize = 8;

struct Layout<'n, 'c> {
    config: &'c Configuration<'c>,
    network: &'n Network,
    picture: Picture,
    nodes: FxHashMap<ResourceId, usize>,
    /// The address of the module that each node is from.
    modules: FxHashMap<usize, &'c str>,
    outsiders: FxHashMap<String, usize>,
}

pub fn picture<'c>(config: &'c Configuration<'c>) -> Picture {
    let network = Network::of(config);
    let mut layout = Layout {
        config,
        network: &network,
        picture: Picture::default(),
        nodes: FxHashMap::default(),
        modules: FxHashMap::default(),
        outsiders: FxHashMap::default(),
    };
    layout.add_vpcs();
    layout.add_subnets();
    layout.add_gateways();
    layout.add_hosts();
    layout.add_connections();
    layout.picture
}

impl<'n, 'c> Layout<'n, 'c> {
    /// Adds one node for the members of each block that share a parent.
    fn add_blocks<T>(
        &mut self,
        members: Vec<(ResourceId, Option<usize>, T)>,
        describe: impl Fn(&Self, &[&T]) -> (Shape, Vec<String>),
    ) {
        let mut blocks: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (id, parent, member) in &members {
            let resource = self.config.resource(*id);
            blocks
                .entry((*parent, block_address(resource)))
                .or_default()
                .push((resource, member));
        }
        for ((parent, block), instances) in blocks {
            let (resources, members): (Vec<Resource>, Vec<&T>) = instances.into_iter().unzip();
            let (shape, mut lines) = describe(self, &members);
            let module = resources.first().map_or("", |first| module_of(*first));
            let title = title(block, &resources);
            // Mermaid does not widen a frame for its title, so a module is named only where it changes.
            let is_inherited = parent.and_then(|parent| self.modules.get(&parent)) == Some(&module);
            let short = title.strip_prefix(module).filter(|_| is_inherited);
            lines.insert(0, short.unwrap_or(&title).to_owned());
            let node = self.picture.add(parent, shape, lines);
            self.modules.insert(node, module);
            self.nodes
                .extend(resources.iter().map(|resource| (resource.id(), node)));
        }
    }

    fn node_of(&self, link: &Link) -> Option<usize> {
        self.nodes.get(&link.id()?).copied()
    }

    fn add_vpcs(&mut self) {
        let mut peers: FxHashMap<ResourceId, BTreeSet<String>> = FxHashMap::default();
        for peering in self.network.peerings.values() {
            for (vpc, peer) in [
                (&peering.requester, &peering.accepter),
                (&peering.accepter, &peering.requester),
            ] {
                let name = peer.id().map_or("a VPC made elsewhere".to_owned(), |id| {
                    block_address(self.config.resource(id))
                });
                vpc.id()
                    .into_iter()
                    .for_each(|id| _ = peers.entry(id).or_default().insert(name.clone()));
            }
        }
        let vpcs = self
            .network
            .vpcs
            .values()
            .map(|vpc| (vpc.id, None, vpc))
            .collect();
        self.add_blocks(vpcs, |_, vpcs| {
            let peers = vpcs
                .iter()
                .filter_map(|vpc| peers.get(&vpc.id))
                .flatten()
                .unique()
                .map(|peer| format!("peered with {peer}"));
            let details = ranges(vpcs.iter().flat_map(|vpc| &vpc.ranges))
                .into_iter()
                .chain(peers)
                .join(", ");
            (
                Shape::Vpc,
                Vec::from_iter((!details.is_empty()).then_some(details)),
            )
        });
    }

    fn add_subnets(&mut self) {
        let subnets = self
            .network
            .subnets
            .values()
            .map(|subnet| (subnet.id, self.node_of(&subnet.vpc), subnet))
            .collect();
        self.add_blocks(subnets, |layout, subnets| {
            let exit = subnets
                .iter()
                .map(|subnet| layout.exit(subnet))
                .all_equal_value()
                .ok()
                .flatten();
            let ranges = ranges(subnets.iter().filter_map(|subnet| subnet.ipv4.as_ref()));
            (
                Shape::Subnet,
                exit.map(str::to_owned).into_iter().chain(ranges).collect(),
            )
        });
    }

    fn exit(&self, subnet: &Subnet) -> Option<&'static str> {
        match self.network.exit_of(self.config, subnet) {
            Exit::InternetGateway(_) => Some("(public)"),
            Exit::Nat(..) => Some("(behind NAT)"),
            Exit::Nowhere { doubt: None, .. } => Some("(isolated)"),
            Exit::Nowhere { .. } | Exit::Unknown => None,
        }
    }

    fn add_gateways(&mut self) {
        let gateways = self
            .network
            .nat_gateways
            .values()
            .map(|gateway| (gateway.id, self.node_of(&gateway.subnet), ()))
            .collect();
        self.add_blocks(gateways, |_, _| (Shape::Relay, Vec::new()));
    }

    fn add_hosts(&mut self) {
        let hosts = self
            .network
            .hosts
            .iter()
            .map(|host| (host.id, self.frame_of(host), host))
            .collect();
        self.add_blocks(hosts, |layout, hosts| {
            let shape = hosts
                .first()
                .map_or(Shape::Workload, |host| shape(host.kind));
            let subnets = hosts
                .iter()
                .flat_map(|host| &host.subnets)
                .filter_map(|subnet| subnet.link.id());
            let blocks: Vec<String> = subnets
                .map(|id| block_address(layout.config.resource(id)))
                .unique()
                .collect();
            let spanned = blocks.iter().filter(|_| blocks.len() > 1);
            (shape, spanned.map(|block| format!("in {block}")).collect())
        });
    }

    /// The subnet's frame if there is only one, and else the VPC's.
    fn frame_of(&self, host: &Host) -> Option<usize> {
        let only = host
            .subnets
            .iter()
            .map(|subnet| self.node_of(&subnet.link))
            .all_equal_value()
            .ok()
            .flatten();
        only.or_else(|| self.node_of(self.network.vpc_of(host)?))
    }

    fn add_connections(&mut self) {
        let (connections, blockages) = (Connections::of(self.config), Blockages::of(self.config));
        let key =
            |connection: &Connection| -> (Span, _) { (connection.span(), connection.ways.clone()) };
        let state = |certainty: &Certainty| {
            if matches!(certainty, Certainty::Proven) {
                State::Blocked
            } else {
                State::SeemsBlocked
            }
        };
        let real = blockages
            .all()
            .filter(|blockage| !matches!(blockage.certainty, Certainty::OnceNarrowed));
        let blocked: FxHashMap<_, State> = real
            .map(|blockage| (key(&blockage.connection), state(&blockage.certainty)))
            .collect();
        let mut worst: FxHashMap<(usize, usize, Port), State> = FxHashMap::default();
        for connection in &connections.all {
            let state = blocked.get(&key(connection)).copied();
            // These stand for no particular traffic, and say something only when they are blocked.
            let is_vague = connection.ways.iter().any(|way| way.from == End::Neighbour)
                || matches!(
                    connection.purpose,
                    Purpose::ServicePort | Purpose::Servers | Purpose::AnyCall
                );
            let Some(way) = connection
                .ways
                .first()
                .filter(|_| state.is_some() || !is_vague)
            else {
                continue;
            };
            let state = state.unwrap_or_else(|| self.state_unless_blocked(connection));
            if let (Some(from), Some(to)) = (
                self.end(way.from, connection.purpose),
                self.end(way.to, connection.purpose),
            ) {
                let known = worst.entry((from, to, way.port)).or_insert(state);
                *known = state.max(*known);
            }
        }
        self.add_edges(worst);
    }

    /// One edge for all the ports between two nodes that fare alike.
    fn add_edges(&mut self, states: FxHashMap<(usize, usize, Port), State>) {
        let mut edges: BTreeMap<(usize, usize, State), Vec<Port>> = BTreeMap::new();
        for ((from, to, port), state) in states {
            edges.entry((from, to, state)).or_default().push(port);
        }
        let edge = |((from, to, state), ports): ((_, _, State), Vec<Port>)| Edge {
            from,
            to,
            state,
            label: format!("{}{}", state.prefix(), list_ports(&ports)),
        };
        self.picture.edges = edges.into_iter().map(edge).collect();
    }

    fn state_unless_blocked(&self, connection: &Connection) -> State {
        let is_open = connection.ways.iter().any(|way| {
            matches!(
                self.network.reach(self.config, *way).verdict(),
                Verdict::Reachable
            )
        });
        if is_open { State::Open } else { State::Depends }
    }

    fn end(&mut self, end: End, purpose: Purpose) -> Option<usize> {
        let name = match (end, purpose) {
            (End::Host(id) | End::ClientsOf(id), _) => return self.nodes.get(&id).copied(),
            (_, Purpose::Provisioner | Purpose::Bastion) => "Terraform".to_owned(),
            (_, Purpose::Listener) | (End::Anyone, Purpose::ServicePort) => "clients".to_owned(),
            (_, Purpose::AwsService(_)) | (End::Gateway(_) | End::AnyEndpoint, _) => {
                "AWS services".to_owned()
            }
            (End::Range(net), _) => net.to_string(),
            (End::Neighbour, _) => "others in the VPC".to_owned(),
            (End::Internet | End::Somewhere, _) => "internet".to_owned(),
            _ => "anywhere".to_owned(),
        };
        let picture = &mut self.picture;
        Some(
            *self
                .outsiders
                .entry(name)
                .or_insert_with_key(|name| picture.add(None, Shape::Outside, vec![name.clone()])),
        )
    }
}

fn shape(kind: HostKind) -> Shape {
    match kind {
        HostKind::Database | HostKind::Cache | HostKind::FileSystem => Shape::Store,
        HostKind::Balancer(_) | HostKind::Endpoint => Shape::Relay,
        _ => Shape::Workload,
    }
}

/// The address without the resource's own key. The keys of modules stay, since their instances may differ widely.
fn block_address(resource: Resource) -> String {
    let address = resource.address();
    let mut starts = address.match_indices('[').map(|(at, _)| at);
    let follows_own_name = |at: &usize| {
        let mut parts = address.get(..*at).unwrap_or_default().rsplit('.');
        parts.nth(1) == Some(resource.type_name())
    };
    starts
        .find(follows_own_name)
        .and_then(|at| address.get(..at))
        .unwrap_or(address)
        .to_owned()
}

/// The start of the address, up to the resource's type.
fn module_of<'c>(resource: Resource<'c>) -> &'c str {
    let length = block_address(resource)
        .rsplitn(3, '.')
        .nth(2)
        .map_or(0, |module| module.len() + 1);
    resource.address().get(..length).unwrap_or_default()
}

fn title(block: String, instances: &[Resource]) -> String {
    match instances {
        _ if instances
            .iter()
            .any(|instance| instance.is_representative()) =>
        {
            format!("{block} ×?")
        }
        [only] if only.address().ends_with("\"]") => only.address().to_owned(),
        [_] => block,
        _ => format!("{block} ×{}", instances.len()),
    }
}

fn ranges<'r>(ranges: impl Iterator<Item = &'r Range>) -> Option<String> {
    let known: Vec<String> = ranges
        .filter(|range| range.known().is_some())
        .map(Range::to_string)
        .unique()
        .collect();
    (!known.is_empty()).then(|| abridged(&known, MAX_RANGES))
}

fn list_ports(ports: &[Port]) -> String {
    let name = |port: &Port| match port.transport {
        Transport::Tcp => port.number.to_string(),
        Transport::Udp => format!("{}/udp", port.number),
    };
    let names: Vec<String> = ports
        .iter()
        .sorted_by_key(|port| (port.number, port.transport == Transport::Udp))
        .unique()
        .map(name)
        .collect();
    abridged(&names, MAX_PORTS)
}

fn abridged(items: &[String], limit: usize) -> String {
    match items.len().saturating_sub(limit) {
        0 | 1 => items.join(", "),
        more => format!("{} and {more} more", items.iter().take(limit).format(", ")),
    }
}
