use crate::aws::wiring::references::Reference;
use crate::check::{Check, Deployment, Finding, Kind, Repeats};

pub fn define() -> Check {
    Check::new("aws-other-region", include_str!("README.md"), run).repeats(Repeats::OneMisuse)
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    findings.extend(
        Reference::regional(deployment.config)
            .iter()
            .filter_map(report),
    );
}

fn report(reference: &Reference) -> Option<Finding> {
    let (stranger, argument) = (reference.stranger()?, &reference.argument);
    let own = argument.owner.region()?;
    let message = format!(
        "`{}` must name something in this resource's region, {}, but what it names is in {}",
        argument.name,
        own.text()?,
        stranger.region
    );
    let claim = Kind::of_trial(!reference.kind.accepted).proven();
    let finding = Finding::new(claim, argument.owner, argument.value_span, message)
        .label(format!("in {}", stranger.region))
        .related(own.span(), "this resource's region")
        .help("make both with the same provider, or give both the same `region`");
    let mut finding = match stranger.resource {
        Some(partner) => finding.related(partner.span(), format!("made in {}", stranger.region)),
        None => finding.trace_value(&argument.value),
    };
    finding.yields_at = vec![argument.span, argument.value_span];
    let regions = stranger
        .resource
        .and_then(|it| it.region())
        .into_iter()
        .chain([own]);
    let by_default = regions
        .filter_map(|it| Some(format!("{} is set", it.origin().root_default()?.name())))
        .next();
    let namesake = stranger
        .may_have_namesake
        .then_some("this region has one of the same name");
    Some(
        finding
            .unless(namesake.map(str::to_owned).or(by_default))
            .only_if(&argument.present),
    )
}
