use crate::aws::conflicts::order::{Disorder, Need};
use crate::aws::services::Purpose;
use crate::aws::wiring::access::RequiredAccess;
use crate::check::{Check, Deployment, Finding, Repeats};
use crate::eval::Resource;
use crate::source::Span;

pub fn define() -> Check {
    Check::new("aws-inverted-dependency", include_str!("README.md"), run)
        .needs_whole_root()
        .never_proven()
        .repeats(Repeats::OneMisuse)
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    let disorders = Disorder::all(deployment.config);
    findings.extend(
        disorders
            .iter()
            .filter(|it| it.is_inverted)
            .map(made_too_late),
    );
    let required = RequiredAccess::all(deployment.config, Purpose::Work);
    findings.extend(required.iter().filter_map(granted_too_late));
}

fn too_late(resource: Resource, span: Span, cause: &str, late: Resource) -> Finding {
    let message = format!(
        "the first apply fails: {cause}, but the {} waits for this resource",
        late.type_name()
    );
    Finding::refused(resource, span, message)
        .label("needs it to exist")
        .related(late.span(), "always comes later")
        .help("write out the name or the ARN in place of the reference, and turn the dependency around")
}

fn made_too_late(disorder: &Disorder) -> Finding {
    let finding = too_late(
        disorder.resource,
        disorder.span,
        &disorder.cause(),
        disorder.first,
    );
    // A look-up may be there to take over what was made by hand.
    let doubt = matches!(disorder.need, Need::LookedUp).then_some("that exists already");
    finding.unless(doubt).only_if(&disorder.present).if_new()
}

fn granted_too_late(access: &RequiredAccess) -> Option<Finding> {
    let (policy, argument) = (access.late_policy()?, &access.argument);
    let cause = format!("AWS tries the role against {} at once", access.object);
    let finding = too_late(argument.owner, argument.span, &cause, policy);
    let finding = finding.unless(access.unless).only_if(&argument.present);
    Some(finding.if_new())
}
