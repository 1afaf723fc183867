//! What instances, functions and builds connect to: by their scripts, their settings and their agents.

use super::listeners::LISTENER;
use super::script::{self, Line};
use super::{Collector, Connection, Purpose};
use crate::aws::iam::INSTANCE_PROFILE;
use crate::aws::iam::attachment::Attachment;
use crate::aws::network::host::with_launch_template;
use crate::aws::network::{Direction, End, Host, HostKind, Port, Question};
use crate::eval::Resource;
use crate::value::ResourceId;

/// The user data that an instance or a scaling group boots with.
pub(super) fn user_data(resource: Resource) -> Vec<Line> {
    let script = with_launch_template(resource).find_map(|each| {
        each.first_at("user_data")
            .or_else(|| each.first_at("user_data_base64"))
    });
    script
        .map(|script| script::lines(&script.value))
        .unwrap_or_default()
}

impl<'n, 'c> Collector<'n, 'c> {
    pub(super) fn workloads(&mut self) {
        for (host, resource) in self.hosts() {
            match host.kind {
                HostKind::Instance | HostKind::ScalingGroup => {
                    let lines = user_data(resource);
                    self.script(host, resource, &lines, None);
                    self.agents(host, resource, &lines);
                }
                HostKind::Tasks => self.tasks(host, resource),
                HostKind::Function => self.function(host, resource),
                HostKind::Build => {
                    let fetch =
                        self.call_service(host, resource, resource.span_of("vpc_config"), "s3");
                    self.add(fetch.assuming("the build fetches its source or its tools"));
                }
                _ => {}
            }
        }
        for service in self.config.of_type("aws_ecs_service") {
            if let Some(instances) = self.instances_under(service) {
                self.tasks(instances, service);
            }
        }
        self.proxies();
        self.vpc_links();
        self.functions_outside();
        self.rotations();
    }

    /// `unfinished` is the host, if the script runs while that is still being made.
    pub(super) fn script(
        &mut self,
        host: &'n Host,
        owner: Resource,
        lines: &[Line],
        unfinished: Option<ResourceId>,
    ) {
        let first = self.connections.len();
        self.addresses_in(host, owner, lines);
        self.downloads(host, owner, lines);
        let added = self.connections.iter_mut().skip(first);
        added
            .flat_map(|connection| &mut connection.ways)
            .for_each(|way| way.unfinished = unfinished);
    }

    fn function(&mut self, host: &'n Host, function: Resource) {
        for variables in function.values_at("environment.variables") {
            self.settings(host, function, &variables);
        }
        for access_point in function.values_at("file_system_config.arn") {
            self.mount(host, function, &access_point);
        }
        if !self.network.has_rules(host, Direction::Egress) {
            let anywhere = Question::new(End::Host(host.id), End::Anyone, Port::tcp(443));
            self.add(
                Connection::new(Purpose::AnyCall, function, host.groups_span, [anywhere])
                    .assuming("its code makes a connection"),
            );
        }
    }

    fn rotations(&mut self) {
        for rotation in self.config.of_type("aws_secretsmanager_secret_rotation") {
            if let Some(host) = self.host_at(rotation, "rotation_lambda_arn") {
                let span = rotation.span_of("rotation_lambda_arn");
                self.add(self.call_service(host, rotation, span, "secretsmanager"));
            }
        }
    }

    fn proxies(&mut self) {
        for target in self.config.of_type("aws_db_proxy_target") {
            for argument in ["db_instance_identifier", "db_cluster_identifier"] {
                let Some((proxy, database)) = self
                    .host_at(target, "db_proxy_name")
                    .zip(self.host_at(target, argument))
                else {
                    continue;
                };
                let ways = Question::to_service(End::Host(proxy.id), database);
                self.add(Connection::at(Purpose::Setting, target, argument, ways));
            }
        }
    }

    /// API Gateway reaches a private listener through the interfaces of its link.
    fn vpc_links(&mut self) {
        for integration in self.config.of_type("aws_apigatewayv2_integration") {
            let listener = integration
                .target("integration_uri")
                .filter(|named| named.is(LISTENER));
            let Some((link, listener)) = integration.target("connection_id").zip(listener) else {
                continue;
            };
            let port = Port::read_tcp(listener.get("port"));
            if let Some((balancer, port)) = self
                .balancer_of(listener)
                .filter(|balancer| !balancer.groups.is_empty())
                .zip(port)
            {
                let way = Question::new(End::Host(link.id()), End::Host(balancer.id), port);
                let call = Connection::at(Purpose::Setting, integration, "integration_uri", [way]);
                self.add(call);
            }
        }
    }

    /// The agents that must register before an instance is of any use.
    fn agents(&mut self, host: &'n Host, resource: Resource, lines: &[Line]) {
        if resource.is("aws_eks_node_group") {
            return self.pull_from_ecr(host, resource, resource.span_of("subnet_ids").into());
        }
        if resource.is("aws_batch_compute_environment") {
            let span = resource.span_of("compute_resources");
            return self.add(self.call_service(host, resource, span, "ecs-agent"));
        }
        if script::uses_proxy(lines) {
            return;
        }
        if let Some(origin) = lines
            .iter()
            .find(|line| line.contains("ecs_cluster="))
            .and_then(|line| line.text().origin_at(0..usize::MAX))
        {
            self.add(self.call_service(host, resource, origin, "ecs-agent"));
        }
        if role_of(resource).is_some_and(is_for_systems_manager) {
            for service in ["ssm", "ssmmessages"] {
                let span = resource.span_of("iam_instance_profile");
                let call = self.call_service(host, resource, span, service);
                self.add(
                    call.assuming("it is to be managed through Systems Manager, as its role says"),
                );
            }
        }
    }
}

fn role_of(resource: Resource) -> Option<Resource> {
    let mut profiles =
        with_launch_template(resource).flat_map(|each| each.arguments_to(&[INSTANCE_PROFILE]));
    profiles.next()?.target()?.target("role")
}

fn is_for_systems_manager(role: Resource) -> bool {
    let attached = Attachment::to(role).unwrap_or_default();
    let certain = attached
        .iter()
        .filter(|(_, is_for_role)| is_for_role.is_yes());
    let mut policies = certain.flat_map(|(attachment, _)| attachment.listed());
    policies.any(|arn| {
        arn.present.is_yes()
            && arn
                .shape()
                .skeleton()
                .ends_with("AmazonSSMManagedInstanceCore")
    })
}
