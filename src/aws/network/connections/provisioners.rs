//! Terraform's own connections to the hosts that it provisions.

use super::addresses::AddressKind;
use super::script::{self, Line, PortSpelling};
use super::{Collector, Connection, Purpose};
use crate::aws::network::{End, Host, Port, Question, Transport, Via};
use crate::eval::{Provisioner, Resource};
use crate::value::Value;

/// A host that a `connection` block names.
#[derive(Clone, Copy)]
struct Named<'n> {
    host: &'n Host,
    /// `None` if it is not known which of its addresses is meant.
    kind: Option<AddressKind>,
}

impl Named<'_> {
    /// Terraform may run anywhere, even inside the VPC, but a public address is reached from the internet.
    fn operator(self) -> End {
        match self.kind {
            Some(AddressKind::Public | AddressKind::Split) => End::Somewhere,
            Some(AddressKind::Private) | None => End::Anyone,
        }
    }
}

impl<'n, 'c> Collector<'n, 'c> {
    pub(super) fn provisioners(&mut self) {
        for resource in self.config.instances() {
            for provisioner in resource.provisioners() {
                match provisioner.kind {
                    "remote-exec" | "file" => self.provisioner(resource, &provisioner),
                    "local-exec" => self.local_commands(resource, &provisioner),
                    _ => {}
                }
            }
        }
    }

    fn local_commands(&mut self, owner: Resource, provisioner: &Provisioner) {
        let lines = provisioner
            .arguments
            .get("command")
            .map(|command| script::lines(&command))
            .unwrap_or_default();
        for mention in lines
            .iter()
            .flat_map(Line::mentions)
            .filter(|mention| mention.is_connected_to)
        {
            let Some(destination) = self.mentioned(&mention) else {
                continue;
            };
            let Some(host) = destination.hosts.first() else {
                continue;
            };
            let ports = match mention.port {
                PortSpelling::Stated(port) | PortSpelling::Implied(port) => vec![port],
                PortSpelling::Absent | PortSpelling::Unknown => host.ports.clone(),
            };
            let operator = Named {
                host,
                kind: Some(destination.kind),
            }
            .operator();
            let unfinished =
                Some(owner.id()).filter(|id| *id == host.id && !provisioner.on_destroy);
            let ways = ports.into_iter().map(|port| Question {
                unfinished,
                ..Question::new(operator, End::Host(host.id), port)
            });
            self.add(
                Connection::new(Purpose::Provisioner, owner, mention.origin.clone(), ways)
                    .assuming("the command connects directly"),
            );
        }
    }

    fn provisioner(&mut self, owner: Resource, provisioner: &Provisioner) {
        let setting = |name: &str| {
            provisioner
                .connection
                .as_ref()?
                .get(name)
                .filter(|value| value.as_str() != Some(""))
        };
        // Terraform 0.11 picks an address of the instance itself.
        let itself = || {
            self.network
                .hosts
                .get(owner.id())
                .map(|host| Named { host, kind: None })
        };
        let Some(target) = setting("host").map_or_else(itself, |address| self.named(&address))
        else {
            return;
        };
        let unfinished =
            Some(owner.id()).filter(|id| *id == target.host.id && !provisioner.on_destroy);
        let at = |name: &str| {
            provisioner
                .connection
                .as_ref()
                .map_or(provisioner.arguments.span(), |block| block.span_of(name))
        };

        let bastion = setting("bastion_host");
        let own_bastion = bastion.as_ref().and_then(|address| self.named(address));
        if let Some(port) = login_port(&setting) {
            let to = End::Host(target.host.id);
            let mut question = match (own_bastion, target.kind) {
                (Some(bastion), Some(AddressKind::Public)) => {
                    Question::between(bastion.host, target.host, port).via(Via::Public)
                }
                (Some(bastion), Some(_)) => Question::between(bastion.host, target.host, port),
                _ if bastion.is_some() || setting("proxy_host").is_some() => {
                    Question::new(End::Anyone, to, port)
                }
                _ => Question::new(target.operator(), to, port),
            };
            question.unfinished = unfinished;
            self.add(Connection::new(
                Purpose::Provisioner,
                owner,
                at("host"),
                [question],
            ));
        }
        let bastion_port = setting("bastion_port").map_or_else(
            || login_port(&setting),
            |port| Port::read(&port, Transport::Tcp),
        );
        if let Some((bastion, port)) = own_bastion.zip(bastion_port) {
            let way = Question::new(bastion.operator(), End::Host(bastion.host.id), port);
            self.add(Connection::new(
                Purpose::Bastion,
                owner,
                at("bastion_host"),
                [way],
            ));
        }
        if let Some(commands) = provisioner.arguments.get("inline") {
            self.script(target.host, owner, &script::lines(&commands), unfinished);
        }
    }

    fn named(&self, address: &Value) -> Option<Named<'n>> {
        if let Some(destination) = self.destination(address) {
            return Some(Named {
                host: destination.hosts.first()?,
                kind: Some(destination.kind),
            });
        }
        // Such as `coalesce(self.public_ip, self.private_ip)`.
        let [only] = address.mentions()[..] else {
            return None;
        };
        Some(Named {
            host: self.network.hosts.get(only)?,
            kind: None,
        })
    }
}

fn login_port(setting: &dyn Fn(&str) -> Option<Value>) -> Option<Port> {
    if let Some(port) = setting("port") {
        return Port::read(&port, Transport::Tcp);
    }
    let is_winrm = setting("type").map_or(Some(false), |kind| Some(kind.as_str()? == "winrm"))?;
    let is_https = setting("https").map_or(Some(false), |flag| flag.to_bool())?;
    Some(Port::tcp(match (is_winrm, is_https) {
        (false, _) => 22,
        (true, false) => 5985,
        (true, true) => 5986,
    }))
}
