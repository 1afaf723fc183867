//! What ECS tasks connect to, in order to start and once they run.

use super::Collector;
use crate::aws::network::Host;
use crate::aws::network::host::task_definition;
use crate::eval::{Resource, outermost};
use crate::value::{Origin, Value};

pub(super) fn containers(definition: Resource) -> Vec<Value> {
    let parsed = definition
        .get("container_definitions")
        .and_then(|text| text.parse_json().ok());
    parsed
        .map(|list| list.elements().certain)
        .unwrap_or_default()
}

/// The ARNs or the names of a container's secrets.
fn secrets(container: &Value) -> impl Iterator<Item = Value> + use<> {
    let secrets = container.each("secrets").certain.into_iter();
    secrets.filter_map(|secret| secret.get("valueFrom"))
}

impl<'n> Collector<'n, '_> {
    /// `host` is the tasks themselves, or the instances whose network they share.
    pub(super) fn tasks(&mut self, host: &'n Host, service: Resource) {
        let definition = task_definition(service);
        let containers = definition.map(containers).unwrap_or_default();
        if is_fargate(service) {
            self.start_fargate_tasks(host, service, &containers);
        }
        for container in &containers {
            for part in ["environment", "command"]
                .into_iter()
                .filter_map(|name| container.get(name))
            {
                self.settings(host, service, &part);
            }
            for source in secrets(container) {
                let stored = self
                    .config
                    .referent(&source)
                    .filter(|store| store.is("aws_ssm_parameter"))
                    .and_then(|parameter| parameter.get("value"));
                stored.iter().for_each(|value| {
                    self.addresses_in(host, service, &super::script::lines(value))
                });
            }
        }
        let volumes = definition.into_iter().flat_map(|definition| {
            definition.values_at("volume.efs_volume_configuration.file_system_id")
        });
        for file_system in volumes {
            self.mount(host, service, &file_system);
        }
    }

    /// The instances that run a service whose tasks have no interfaces of their own. With several kinds
    /// of instance in the cluster, placement may keep the tasks to any one of them.
    pub(super) fn instances_under(&self, service: Resource) -> Option<&'n Host> {
        let cluster = service.target("cluster")?.id();
        let hosts = self
            .capacity
            .get(&cluster)
            .filter(|_| self.network.hosts.get(service.id()).is_none())?;
        let is_one_block = itertools::Itertools::all_equal(
            &mut hosts
                .iter()
                .map(|host| self.config.resource(host.id).span()),
        );
        hosts.first().copied().filter(|_| is_one_block)
    }

    /// Fargate fetches images and secrets, and sends logs, through the task's own interface.
    fn start_fargate_tasks(&mut self, host: &'n Host, service: Resource, containers: &[Value]) {
        let block = service.facts().host.as_ref().and_then(|facts| facts.block);
        let at = Origin::from(service.span_of(outermost(block.unwrap_or_default())));
        if containers.is_empty() {
            self.pull_image(host, service, at.clone(), None);
        }
        for container in containers {
            self.pull_image(host, service, at.clone(), container.get("image").as_ref());
            let driver = container
                .get("logConfiguration")
                .and_then(|logs| logs.get("logDriver"));
            if driver.is_some_and(|driver| driver.as_str() == Some("awslogs")) {
                self.add(self.call_service(host, service, at.clone(), "logs"));
            }
            for source in secrets(container) {
                if let Some(store) = self.secret_store(&source) {
                    self.add(self.call_service(host, service, at.clone(), store));
                }
            }
        }
    }

    fn secret_store(&self, source: &Value) -> Option<&'static str> {
        let text = source.text()?.skeleton();
        let is_of = |service: &str| {
            let mut sources = source
                .mentions()
                .into_iter()
                .map(|id| self.config.resource(id));
            sources.any(|source| source.facts().service().prefix == service)
        };
        ["secretsmanager", "ssm"]
            .into_iter()
            .find(|service| text.contains(&format!(":{service}:")) || is_of(service))
    }
}

fn is_fargate(service: Resource) -> bool {
    let paths = [
        "launch_type",
        "ecs_target.launch_type",
        "capacity_provider_strategy.capacity_provider",
    ];
    let mut names = paths.into_iter().flat_map(|path| service.values_at(path));
    names.any(|name| matches!(name.as_str(), Some("FARGATE" | "FARGATE_SPOT")))
}
