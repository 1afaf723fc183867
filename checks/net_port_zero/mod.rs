use crate::aws::network::{Network, Protocol};
use crate::check::{Check, Deployment, Finding};

pub fn define() -> Check {
    Check::new("net-port-zero", include_str!("README.md"), run).never_proven()
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    let config = deployment.config;
    for (filter, written, traffic) in Network::of(config).filters() {
        let Protocol::Ported(transport) = traffic.protocol else {
            continue;
        };
        if traffic.ports() != Some(0..=0) {
            continue;
        }
        let message = format!(
            "this {} matches no real traffic: {transport} from 0 to 0 is port 0 alone",
            filter.noun()
        );
        let finding = Finding::broken(
            config.resource(written.resource),
            written.place_of(config, "to_port"),
            message,
        )
        .assumed()
        .label("0 means every port only where the protocol is -1")
        .help("name the ports that are needed, or write to_port = 65535 for all of them");
        findings.push(traffic.to_port.iter().fold(finding, Finding::trace_value));
    }
}
