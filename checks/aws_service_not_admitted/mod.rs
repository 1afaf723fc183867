use crate::aws::iam::evaluate::Decision;
use crate::aws::wiring::service_access::{Denial, ServiceAccess};
use crate::check::{Check, Deployment, Finding, Kind, Remedy, Repeats};
use crate::eval::Argument;

pub fn define() -> Check {
    Check::new("aws-service-not-admitted", include_str!("README.md"), run)
        .needs_whole_root()
        .repeats(Repeats::OneMisuse)
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    for access in ServiceAccess::all(deployment.config) {
        let by_encryption = access
            .unsupported_encryption()
            .map(|it| encrypted(&access, &it));
        let finding = by_encryption.or_else(|| Some(denied(&access, &access.denial()?)));
        // Logs that never arrive go unnoticed, but not an apply that fails or a site that is down.
        let would_show = access.need.tried || access.need.serves_clients;
        let finding = finding.map(|it| it.unless_in_service_if(would_show));
        findings.extend(finding.map(|it| it.only_if(&access.argument.present)));
    }
}

fn service(access: &ServiceAccess) -> String {
    access
        .need
        .by
        .first()
        .map(ToString::to_string)
        .unwrap_or_default()
}

fn cannot_use(access: &ServiceAccess, cause: &str) -> Finding {
    let ServiceAccess {
        argument,
        receiver,
        need,
    } = access;
    let noun = receiver.facts().noun();
    let message = format!("{} cannot use this {noun}: {cause}", service(access));
    Finding::new(
        Kind::of_trial(need.tried).proven(),
        argument.owner,
        argument.span,
        message,
    )
    .related(receiver.span(), format!("the {noun}"))
}

fn encrypted(access: &ServiceAccess, algorithm: &Argument) -> Finding {
    cannot_use(
        access,
        "it encrypts with KMS, and AWS supports only S3's own keys for these logs",
    )
    .assumed()
    .label("needs SSE-S3")
    .related(algorithm.span, "its encryption")
    .help("set the bucket's `sse_algorithm` to \"AES256\"")
    .only_if(&algorithm.present)
}

fn denied(access: &ServiceAccess, denial: &Denial) -> Finding {
    let Denial {
        action, resource, ..
    } = denial;
    let shown = resource.to_pattern();
    let from = match denial.is_over_source {
        true => " for the aws:SourceArn of this resource's requests",
        false => "",
    };
    let finding = match (&denial.decision, &denial.policy) {
        (Decision::Denied(deny), _) => cannot_use(access, &format!("its policy denies {action}"))
            .related(deny.statement().span(), "denied here"),
        (_, Some(policy)) => cannot_use(
            access,
            &format!("its policy does not allow {action} on {shown}{from}"),
        )
        .related(policy.span, "its policy")
        .trace(policy.policy.source.origin(), "the policy is written here")
        .unless(access.need.unless),
        (_, None) => cannot_use(access, &format!("no policy allows {action}"))
            .unless(access.need.unless.or(Some("one is set outside the scan")))
            .unless_granted_to(access.receiver),
    };
    let usual = || {
        format!(
            "allow {action} on {shown} to the Service principal \"{}\"",
            service(access)
        )
    };
    let help = match denial.is_over_source {
        true => "let the condition on aws:SourceArn name the resource that sends, by its `arn`"
            .to_owned(),
        false => access.need.help.map_or_else(usual, str::to_owned),
    };
    finding
        .remedy(Remedy::Admit {
            header: access.receiver.span(),
            receiver: access.receiver.to_string(),
            service: service(access),
            cause: action.to_string(),
        })
        .label(format!("needs {action}"))
        .help(help)
}
