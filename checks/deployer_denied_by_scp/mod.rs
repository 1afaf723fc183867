use itertools::Itertools;

use crate::aws::deploy::wording::{actions, exceptions, phases};
use crate::aws::deploy::{
    Applicant, Certainty, Consumer, Needs, Phase, Refusal, Requirement, Shortfall, Target, Tier,
};
use crate::aws::iam::evaluate::MatchedStatement;
use crate::check::{Check, Deployment, Finding};
use crate::eval::Configuration;

pub fn define() -> Check {
    Check::new("deployer-denied-by-scp", include_str!("README.md"), run)
        .needs_whole_root()
        .only_if(|deployer| !deployer.scps.is_empty())
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    let Some(applicant) = Applicant::by_organization(deployment.deployer, deployment.config) else {
        return;
    };
    for consumer in &Needs::of(deployment.config).consumers {
        let mut shortfalls = applicant.shortfalls(consumer);
        weigh_total_denial(consumer, &mut shortfalls);
        findings.extend(finding(consumer, &shortfalls, deployment.config));
    }
}

/// No derived call is sure to be made, but one of them creates the resource.
fn weigh_total_denial(consumer: &Consumer, shortfalls: &mut [Shortfall]) {
    let may_create = |requirement: &Requirement| {
        requirement.phase == Phase::Create
            && requirement.tier == Tier::Derived
            && requirement.reason.is_none()
    };
    let is_known = |requirement: &Requirement| {
        requirement.phase == Phase::Create
            && requirement.tier != Tier::Derived
            && requirement.is_own()
    };
    let candidates = consumer.requirements.iter().filter(|each| may_create(each));
    let refused = shortfalls
        .iter_mut()
        .map(|each| &mut each.requirement)
        .filter(|each| may_create(each))
        .collect_vec();
    if refused.len() < candidates.count() || consumer.requirements.iter().any(is_known) {
        return;
    }
    for requirement in refused {
        requirement.certainty = Certainty::Likely;
        requirement.reason = Some("the provider creates it by some other call".into());
    }
}

fn certainty(shortfall: &Shortfall) -> Certainty {
    // What a service does in turn, such as launching a group's instances, has keys that no argument settles.
    let is_indirect =
        !shortfall.requirement.is_own() && matches!(shortfall.requirement.target, Target::Any);
    match shortfall.refusal {
        Refusal::Depends(..) if is_indirect => Certainty::May,
        Refusal::Depends(..) => shortfall.requirement.certainty.min(Certainty::Likely),
        Refusal::NotAllowed(_) | Refusal::Denied(_) => shortfall.requirement.certainty,
    }
}

fn statement(shortfall: &Shortfall) -> Option<&MatchedStatement> {
    match &shortfall.refusal {
        Refusal::Denied(deciding) => Some(deciding),
        Refusal::Depends(_, deciding) => deciding.as_ref(),
        Refusal::NotAllowed(_) => None,
    }
}

fn finding<'c>(
    consumer: &Consumer,
    shortfalls: &[Shortfall],
    config: &'c Configuration<'c>,
) -> Option<Finding> {
    let worst = shortfalls.iter().map(certainty).max()?;
    let reported = shortfalls
        .iter()
        .filter(|each| certainty(each) == worst)
        .collect_vec();
    let is_open = reported
        .iter()
        .all(|each| matches!(each.refusal, Refusal::Depends(..)));
    let verb = if is_open || worst == Certainty::May {
        "may"
    } else {
        "will"
    };
    let causes = reported
        .iter()
        .map(|each| cause(each))
        .unique()
        .map(|(before, after)| {
            let alike = reported
                .iter()
                .copied()
                .filter(|each| cause(each) == (before.clone(), after.clone()));
            format!("{before} {}{after}", actions(&alike.collect_vec()))
        });
    let message = format!(
        "{} {verb} fail with AccessDenied: {}{}",
        phases(&reported),
        causes.format("; and "),
        exceptions(&reported)
    );
    let mut finding = Finding::at_consumer(worst, consumer, config, message);
    for deciding in reported
        .iter()
        .filter_map(|each| statement(each))
        .unique_by(|each| each.statement().span())
    {
        finding = finding.related(deciding.statement().span(), "the organization's statement");
    }
    let Some(regional) = reported.iter().find(|each| turns_on_region(each)) else {
        return Some(finding.help("no policy of the deployer's overrides an SCP: change the resource, or have the SCP exempt it"));
    };
    let written = consumer
        .resource
        .and_then(|id| config.resource(id).region());
    if let Some(region) = written.filter(|region| region.as_str() == regional.region.as_str()) {
        finding = finding.related(region.span(), "the region is set here");
    }
    Some(finding.help("deploy in a region that the SCP allows, or have it exempt these actions"))
}

/// The words before the actions, and those after.
fn cause(shortfall: &Shortfall) -> (String, String) {
    let region = shortfall
        .region
        .as_str()
        .filter(|_| turns_on_region(shortfall));
    let region = region.map(|name| format!(" in {name}")).unwrap_or_default();
    match &shortfall.refusal {
        Refusal::Denied(deciding) => (format!("{deciding} denies"), region),
        Refusal::NotAllowed(_) => ("a service control policy does not allow".into(), region),
        Refusal::Depends(why, Some(deciding)) if deciding.statement().denies() => (
            format!("{deciding} may deny"),
            format!("{region}, but {why}"),
        ),
        Refusal::Depends(why, _) => (
            "a service control policy may not allow".into(),
            format!("{region}, but {why}"),
        ),
    }
}

fn turns_on_region(shortfall: &Shortfall) -> bool {
    let conditions = statement(shortfall).map(|deciding| &deciding.statement().conditions);
    conditions
        .into_iter()
        .flatten()
        .any(|condition| condition.is_on("aws:RequestedRegion"))
}
