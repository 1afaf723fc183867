//! Clients to a balancer's listeners, and the balancer to its targets.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Connection, Purpose, Survey};
use crate::aws::network::{
    BalancerKind, Direction, End, Family, Host, HostKind, Link, Port, PublicAddress, Question,
    Transport,
};
use crate::eval::Resource;
use crate::source::Span;
use crate::value::{ResourceId, Truth, Value};

pub(super) const LISTENER: &str = "aws_lb_listener";
pub(super) const TARGET_GROUP: &str = "aws_lb_target_group";
pub(super) const CLASSIC: &str = "aws_elb";

/// The balancers that forward to each target group. `None` is one that is made elsewhere.
type Fronts<'n> = FxHashMap<ResourceId, Vec<Option<&'n Host>>>;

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
        port.map_or(TargetPort::OfGroup, |port| {
            Port::read(&port, Transport::Tcp)
                .map_or(TargetPort::Unknown, |port| TargetPort::Fixed(port.number))
        })
    }

    /// Any one of these is enough.
    fn numbers(self, group: Option<Resource>) -> Vec<u16> {
        match self {
            TargetPort::OfGroup => group
                .and_then(|group| Port::read(&group.get("port")?, Transport::Tcp))
                .map(|port| port.number)
                .into_iter()
                .collect(),
            TargetPort::Fixed(number) => vec![number],
            TargetPort::Dynamic => vec![32768, 49153],
            TargetPort::Unknown => Vec::new(),
        }
    }
}

/// Empty if the protocol is not known.
fn transports(protocol: Option<Value>) -> &'static [Transport] {
    let Some(protocol) = protocol else {
        return &[Transport::Tcp];
    };
    match protocol.as_str().map(str::to_ascii_uppercase).as_deref() {
        Some("HTTP" | "HTTPS" | "TCP" | "TLS" | "SSL") => &[Transport::Tcp],
        Some("UDP" | "QUIC") => &[Transport::Udp],
        Some("TCP_UDP" | "TCP_QUIC") => &[Transport::Tcp, Transport::Udp],
        _ => &[],
    }
}

fn is_internet_facing(balancer: &Host) -> bool {
    matches!(
        balancer.public_address,
        PublicAddress::Stated(Truth::Yes, _)
    )
}

impl<'n, 'c> Survey<'n, 'c> {
    pub(super) fn balancers(&mut self) {
        self.listeners();
        let fronts = self.fronts();
        let registrations = self.registrations();
        self.unseen_targets(&fronts, &registrations);
        for registration in registrations {
            let behind = registration.behind.id().map(|id| self.config.resource(id));
            match behind {
                Some(classic) if classic.is(CLASSIC) => self.classic_target(classic, &registration),
                Some(group) => match fronts.get(&group.id()) {
                    Some(known) => known
                        .iter()
                        .for_each(|front| self.target(*front, Some(group), &registration)),
                    None if fronts.is_empty() => self.target_without_listener(group, &registration),
                    // Beside groups that are in use, this one is a spare.
                    None => {}
                },
                None => self.target(None, None, &registration),
            }
        }
    }

    pub(super) fn balancer_of(&self, listener: Resource) -> Option<&'n Host> {
        self.host_at(listener, "load_balancer_arn")
    }

    fn listeners(&mut self) {
        for listener in self.config.of_type(LISTENER) {
            let Some((balancer, port)) = self.balancer_of(listener).zip(listener.get("port"))
            else {
                continue;
            };
            for port in transports(listener.get("protocol"))
                .iter()
                .filter_map(|transport| Port::read(&port, *transport))
            {
                self.listener(balancer, listener, listener.span_of("port"), port);
            }
            if !port.is_known() && !self.network.has_rules(balancer, Direction::Ingress) {
                self.listener(balancer, listener, listener.span_of("port"), Port::UNKNOWN);
            }
        }
        for (balancer, resource) in self
            .hosts()
            .filter(|(host, _)| host.kind == HostKind::Balancer(BalancerKind::Classic))
        {
            for listener in resource.each("listener").certain {
                if let Some(port) = listener
                    .get("lb_port")
                    .and_then(|port| Port::read(&port, Transport::Tcp))
                {
                    self.listener(balancer, resource, listener.span_of("lb_port"), port);
                }
            }
        }
    }

    fn listener(&mut self, balancer: &Host, owner: Resource, span: Span, port: Port) {
        // Clients that come through PrivateLink may then pass whatever the groups say.
        let enforcement = self
            .config
            .resource(balancer.id)
            .get("enforce_security_group_inbound_rules_on_private_link_traffic");
        if enforcement.is_some_and(|setting| setting.as_str() != Some("on")) {
            return;
        }
        let from = |source| Question::new(source, End::Host(balancer.id), port);
        if !is_internet_facing(balancer) {
            return self.add(Connection::new(
                Purpose::Listener,
                owner,
                span,
                [from(End::Anyone)],
            ));
        }
        let clients = Connection::new(
            Purpose::Listener,
            owner,
            span,
            [from(End::Somewhere), from(End::Somewhere).over(Family::V6)],
        );
        self.add(
            clients
                .assuming("its clients come over the internet")
                .proven_by(from(End::Anyone)),
        );
        let is_dual = matches!(balancer.ipv6_address, PublicAddress::Stated(Truth::Yes, _));
        let admits_strangers = || {
            self.network
                .reach(self.config, from(End::Stranger))
                .paths
                .iter()
                .flat_map(|path| &path.hops)
                .any(|hop| hop.is_admission())
        };
        if is_dual && admits_strangers() {
            let over_ipv6 = Connection::new(
                Purpose::Listener,
                owner,
                span,
                [from(End::Somewhere).over(Family::V6)],
            );
            self.add(over_ipv6.assuming("clients use the IPv6 addresses that it publishes"));
        }
    }

    fn fronts(&self) -> Fronts<'n> {
        let of_listeners = self
            .config
            .of_type(LISTENER)
            .map(|listener| (self.balancer_of(listener), listener.get("default_action")));
        let of_rules = self.config.of_type("aws_lb_listener_rule").map(|rule| {
            (
                rule.target("listener_arn")
                    .and_then(|listener| self.balancer_of(listener)),
                rule.get("action"),
            )
        });
        let mut fronts = Fronts::default();
        for (balancer, actions) in of_listeners.chain(of_rules) {
            for group in actions
                .iter()
                .flat_map(|actions| actions.elements().certain)
                .flat_map(|action| self.forwarded_to(&action))
            {
                let known = fronts.entry(group).or_default();
                if !known
                    .iter()
                    .any(|front| front.map(|host| host.id) == balancer.map(|host| host.id))
                {
                    known.push(balancer);
                }
            }
        }
        fronts
    }

    fn forwarded_to(&self, action: &Value) -> Vec<ResourceId> {
        if action
            .get("type")
            .is_some_and(|kind| kind.as_str() != Some("forward"))
        {
            return Vec::new();
        }
        let weighted = action
            .each("forward")
            .certain
            .into_iter()
            .flat_map(|forward| forward.each("target_group").certain);
        let arns = weighted
            .filter_map(|group| group.get("arn"))
            .chain(action.get("target_group_arn"));
        arns.filter_map(|arn| Some(self.config.resolve(&arn, &[TARGET_GROUP])?.id()))
            .collect()
    }

    fn target(
        &mut self,
        balancer: Option<&Host>,
        group: Option<Resource>,
        registration: &Registration,
    ) {
        let source = balancer.map_or(End::Anyone, |balancer| End::Host(balancer.id));
        let mut numbers = registration.port.numbers(group);
        let is_shut = || {
            !self
                .network
                .has_rules(registration.host, Direction::Ingress)
                || balancer
                    .is_some_and(|balancer| !self.network.has_rules(balancer, Direction::Egress))
        };
        if numbers.is_empty() && is_shut() {
            numbers.push(Port::UNKNOWN.number);
        }
        let is_ipv6 = group
            .and_then(|group| group.get("ip_address_type"))
            .is_some_and(|family| family.as_str() != Some("ipv4"));
        let connect = |purpose, source, transport, numbers: &[u16]| {
            let way = |number: &u16| {
                Question::new(
                    source,
                    End::Host(registration.host.id),
                    Port {
                        transport,
                        number: *number,
                    },
                )
            };
            Connection::new(
                purpose,
                registration.by,
                registration.span,
                numbers.iter().filter(|_| !is_ipv6).map(way),
            )
        };
        let Some(group) = group else {
            // Of a group made elsewhere, not even the protocol is known.
            let mut either = connect(Purpose::Target, source, Transport::Tcp, &numbers);
            either
                .ways
                .extend(connect(Purpose::Target, source, Transport::Udp, &numbers).ways);
            return self.add(either);
        };
        for transport in transports(group.get("protocol")) {
            self.add(
                connect(Purpose::Target, source, *transport, &numbers)
                    .also_at(group.span(), "through this target group"),
            );
            if let Some(balancer) =
                balancer.filter(|balancer| keeps_public_clients(balancer, group, *transport))
            {
                let clients = connect(
                    Purpose::PreservedClient,
                    End::ClientsOf(balancer.id),
                    *transport,
                    &numbers,
                );
                self.add(clients.assuming("its clients come over the internet"));
            }
        }
        let check = group.each("health_check");
        let port = check
            .all()
            .find_map(|check| check.get("port"))
            .filter(|port| port.as_str() != Some("traffic-port"));
        let probed = if port.is_some() {
            TargetPort::read(port).numbers(None)
        } else {
            numbers.clone()
        };
        let is_enabled = check
            .all()
            .filter_map(|check| check.get("enabled"))
            .all(|flag| flag.truth().is_yes());
        let is_covered = probed == numbers && transports(group.get("protocol")) != [Transport::Udp];
        if is_enabled && !is_covered {
            self.add(
                connect(Purpose::HealthCheck, source, Transport::Tcp, &probed)
                    .also_at(group.span_of("health_check"), "by this health check"),
            );
        }
    }

    fn target_without_listener(&mut self, group: Resource, registration: &Registration) {
        let first = self.connections.len();
        self.target(None, Some(group), registration);
        for connection in self.connections.iter_mut().skip(first) {
            connection.assumption = Some("a listener elsewhere forwards to its target group");
        }
    }

    /// Whatever joins a target group later, a balancer with no egress rule cannot reach it.
    fn unseen_targets(&mut self, fronts: &Fronts, registrations: &[Registration]) {
        let filled: FxHashSet<ResourceId> = registrations
            .iter()
            .filter_map(|registration| registration.behind.id())
            .collect();
        let groups = self.config.of_type(TARGET_GROUP);
        for group in groups.filter(|group| !filled.contains(&group.id())) {
            let is_function = group
                .get("target_type")
                .is_some_and(|kind| kind.as_str().is_none_or(|kind| kind == "lambda"));
            let port = group
                .get("port")
                .filter(|_| !is_function)
                .map(|port| Port::read(&port, Transport::Tcp).unwrap_or(Port::UNKNOWN));
            let balancers = fronts.get(&group.id()).into_iter().flatten().flatten();
            let closed =
                balancers.filter(|balancer| !self.network.has_rules(balancer, Direction::Egress));
            let ways: Vec<Question> = closed
                .filter_map(|balancer| {
                    Some(Question::new(End::Host(balancer.id), End::Anyone, port?))
                })
                .collect();
            self.add(
                Connection::new(Purpose::Target, group, group.span_of("port"), ways)
                    .assuming("targets are added to this group"),
            );
        }
        for classic in self
            .config
            .of_type(CLASSIC)
            .filter(|classic| !filled.contains(&classic.id()))
        {
            let closed = self
                .network
                .hosts
                .get(classic.id())
                .filter(|host| !self.network.has_rules(host, Direction::Egress));
            let ways =
                closed.map(|host| Question::new(End::Host(host.id), End::Anyone, Port::UNKNOWN));
            self.add(
                Connection::new(Purpose::Target, classic, classic.span_of("listener"), ways)
                    .assuming("instances are added to it"),
            );
        }
    }

    fn classic_target(&mut self, balancer: Resource, registration: &Registration) {
        let connect = |purpose, span, port| {
            Connection::new(
                purpose,
                balancer,
                span,
                [Question::new(
                    End::Host(balancer.id()),
                    End::Host(registration.host.id),
                    port,
                )],
            )
        };
        let mut served = Vec::new();
        for listener in balancer.each("listener").certain {
            if let Some(port) = listener
                .get("instance_port")
                .and_then(|port| Port::read(&port, Transport::Tcp))
            {
                served.push(port);
                self.add(connect(
                    Purpose::Target,
                    listener.span_of("instance_port"),
                    port,
                ));
            }
        }
        for check in balancer.each("health_check").certain {
            let target = check.get("target");
            let number = target
                .as_ref()
                .and_then(|target| target.as_str()?.split([':', '/']).nth(1)?.parse().ok());
            if let Some(port) = number.map(Port::tcp).filter(|port| !served.contains(port)) {
                self.add(connect(Purpose::HealthCheck, check.span_of("target"), port));
            }
        }
    }
}

/// A network balancer keeps client addresses by default, except for TCP and TLS targets given by address.
fn keeps_public_clients(balancer: &Host, group: Resource, transport: Transport) -> bool {
    let is_by_instance = group
        .get("target_type")
        .is_none_or(|kind| kind.as_str() == Some("instance"));
    let keeps = group.flag(
        "preserve_client_ip",
        is_by_instance || transport == Transport::Udp,
    );
    balancer.kind == HostKind::Balancer(BalancerKind::Network)
        && is_internet_facing(balancer)
        && keeps.is_yes()
}
