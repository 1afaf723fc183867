use itertools::Itertools;

use crate::aws::deploy::wording::{actions, exceptions, phases};
use crate::aws::deploy::{
    ActionResource, Deployed, DeployerAccess, MissingPermission, Necessity, Phase, Refusal,
    Requirement, Requirements, Table,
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
    let Some(access) = DeployerAccess::by_organization(deployment.deployer, deployment.config)
    else {
        return;
    };
    for deployed in &Requirements::of(deployment.config).deployed {
        let mut missing = access.missing(deployed);
        weigh_total_denial(deployed, &mut missing);
        findings.extend(finding(deployed, &missing, deployment.config));
    }
}

/// No derived call is sure to be made, but one of them creates the resource.
fn weigh_total_denial(deployed: &Deployed, missing: &mut [MissingPermission]) {
    let may_create = |requirement: &Requirement| {
        requirement.phase == Phase::Create
            && requirement.table == Table::Derived
            && requirement.reason.is_none()
    };
    let is_known = |requirement: &Requirement| {
        requirement.phase == Phase::Create
            && requirement.table != Table::Derived
            && requirement.is_own()
    };
    let candidates = deployed.requirements.iter().filter(|each| may_create(each));
    let refused = missing
        .iter_mut()
        .map(|each| &mut each.requirement)
        .filter(|each| may_create(each))
        .collect_vec();
    if refused.len() < candidates.count() || deployed.requirements.iter().any(is_known) {
        return;
    }
    for requirement in refused {
        requirement.necessity = Necessity::Likely;
        requirement.reason = Some("the provider creates it by some other call".into());
    }
}

fn necessity(permission: &MissingPermission) -> Necessity {
    // What a service does in turn, such as launching a group's instances, has keys that no argument settles.
    let is_indirect = !permission.requirement.is_own()
        && matches!(permission.requirement.target, ActionResource::Any);
    match permission.refusal {
        Refusal::Depends(..) if is_indirect => Necessity::May,
        Refusal::Depends(..) => permission.requirement.necessity.min(Necessity::Likely),
        Refusal::NotAllowed(_) | Refusal::Denied(_) => permission.requirement.necessity,
    }
}

fn statement(permission: &MissingPermission) -> Option<&MatchedStatement> {
    match &permission.refusal {
        Refusal::Denied(deciding) => Some(deciding),
        Refusal::Depends(_, deciding) => deciding.as_ref(),
        Refusal::NotAllowed(_) => None,
    }
}

fn finding<'c>(
    deployed: &Deployed,
    missing: &[MissingPermission],
    config: &'c Configuration<'c>,
) -> Option<Finding> {
    let worst = missing.iter().map(necessity).max()?;
    let reported = missing
        .iter()
        .filter(|each| necessity(each) == worst)
        .collect_vec();
    let is_open = reported
        .iter()
        .all(|each| matches!(each.refusal, Refusal::Depends(..)));
    let verb = if is_open || worst == Necessity::May {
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
    let mut finding = Finding::at_deployed(worst, deployed, config, message);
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
    let written = deployed
        .resource
        .and_then(|id| config.resource(id).region());
    if let Some(region) = written.filter(|region| region.as_str() == regional.region.as_str()) {
        finding = finding.related(region.span(), "the region is set here");
    }
    Some(finding.help("deploy in a region that the SCP allows, or have it exempt these actions"))
}

/// The words before the actions, and those after.
fn cause(permission: &MissingPermission) -> (String, String) {
    let region = permission
        .region
        .as_str()
        .filter(|_| turns_on_region(permission));
    let region = region.map(|name| format!(" in {name}")).unwrap_or_default();
    match &permission.refusal {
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

fn turns_on_region(permission: &MissingPermission) -> bool {
    let conditions = statement(permission).map(|deciding| &deciding.statement().conditions);
    conditions
        .into_iter()
        .flatten()
        .any(|condition| condition.is_on("aws:RequestedRegion"))
}
