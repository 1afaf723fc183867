use crate::aws::conflicts::order::{Disorder, Need};
use crate::check::{Check, Deployment, Finding, Kind, Remedy, Repeats};

pub fn define() -> Check {
    Check::new("aws-missing-dependency", include_str!("README.md"), run)
        .needs_whole_root()
        .never_proven()
        .repeats(Repeats::OneMisuse)
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    let disorders = Disorder::all(deployment.config);
    findings.extend(disorders.iter().filter(|it| !it.is_inverted).map(report));
}

fn report(disorder: &Disorder) -> Finding {
    let (first, cause) = (disorder.first, disorder.cause());
    let beside = first.address_beside(disorder.resource);
    let name = beside.map_or_else(|| first.to_string(), |it| it.replace("[*]", ""));
    let (kind, outcome, help) = match disorder.need {
        Need::LookedUp => (
            Kind::Invalid,
            "the first plan fails",
            format!("use {name} in place of the data source"),
        ),
        Need::Named(_) | Need::Prerequisite(_) => (
            Kind::Refused,
            "the first apply may fail",
            match beside {
                Some(_) => format!("refer to {name}, or add it to `depends_on`"),
                None => {
                    format!("pass on a value of {name}, or let an output or a call depend on it")
                }
            },
        ),
    };
    let message = format!(
        "{outcome}: {cause}, and nothing makes this wait for the {}",
        first.type_name()
    );
    Finding::new(kind.assumed(), disorder.resource, disorder.span, message)
        .label("needs it to exist")
        .related(first.span(), "may come later")
        .help(help)
        .remedy(Remedy::WaitFor {
            block: first.span(),
            cause,
        })
        .if_new()
}
