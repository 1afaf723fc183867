use itertools::Itertools;

use crate::aws::deploy::document::Document;
use crate::aws::deploy::wording::{actions, exceptions, phases};
use crate::aws::deploy::{
    Deployed, DeployerAccess, MissingPermission, Necessity, Refusal, Requirements,
};
use crate::aws::iam::evaluate::Layer;
use crate::check::{Check, Deployment, Finding};
use crate::eval::Configuration;

pub fn define() -> Check {
    Check::new(
        "deployer-missing-permission",
        include_str!("README.md"),
        run,
    )
    .needs_whole_root()
    .only_if(|deployer| {
        deployer.address.is_some()
            || !deployer.policies.is_empty()
            || !deployer.boundaries.is_empty()
    })
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    let Some(access) = DeployerAccess::by_own_policies(deployment.deployer, deployment.config)
    else {
        return;
    };
    for deployed in &Requirements::of(deployment.config).deployed {
        findings.extend(finding(
            deployed,
            &access.missing(deployed),
            deployment.config,
        ));
    }
}

/// A policy that names an account or a tag may well match, so an open answer is no ground for alarm.
fn necessity(permission: &MissingPermission) -> Necessity {
    match permission.refusal {
        Refusal::Depends(..) => Necessity::May,
        Refusal::NotAllowed(_) | Refusal::Denied(_) => permission.requirement.necessity,
    }
}

fn finding<'c>(
    deployed: &Deployed,
    missing: &[MissingPermission],
    config: &'c Configuration<'c>,
) -> Option<Finding> {
    let worst = missing.iter().map(necessity).max()?;
    let at = |wanted| {
        missing
            .iter()
            .filter(|each| necessity(each) == wanted)
            .collect_vec()
    };
    let mut reported = at(worst);
    let mut message = message(worst, &reported);
    if worst == Necessity::Must {
        let is_new = |likely: &&MissingPermission| {
            reported
                .iter()
                .all(|sure| sure.requirement.actions != likely.requirement.actions)
        };
        let likely = at(Necessity::Likely)
            .into_iter()
            .filter(is_new)
            .collect_vec();
        if !likely.is_empty() {
            message += &format!("; and also {}{}", actions(&likely), exceptions(&likely));
        }
        reported.extend(likely);
    }
    let mut finding = Finding::at_deployed(worst, deployed, config, message).help(help(&reported));
    for denial in reported
        .iter()
        .filter_map(|each| each.refusal.denial())
        .unique_by(|denial| denial.statement().span())
    {
        finding = finding.related(denial.statement().span(), format!("{denial} denies it"));
    }
    Some(finding)
}

fn message(necessity: Necessity, missing: &[&MissingPermission]) -> String {
    let (phases, actions) = (phases(missing), actions(missing));
    if necessity > Necessity::May {
        return format!(
            "{phases} will fail with AccessDenied: {}{}",
            causes(missing),
            exceptions(missing)
        );
    }
    let open = missing.iter().find_map(|each| match &each.refusal {
        Refusal::Depends(why, _) => Some(format!(" ({why})")),
        _ => None,
    });
    format!(
        "{phases} may need what the deployer is not known to have: {actions}{}",
        open.unwrap_or_default()
    )
}

/// The actions, grouped by what stands in their way.
fn causes(missing: &[&MissingPermission]) -> String {
    let cause = |permission: &MissingPermission| match &permission.refusal {
        Refusal::Denied(denial) => format!("{denial} denies"),
        Refusal::NotAllowed(Layer::Boundary) => "the deployer's permissions boundary lacks".into(),
        Refusal::NotAllowed(_) | Refusal::Depends(..) => "the deployer lacks".into(),
    };
    let with_actions = |words: String| {
        let alike = missing.iter().copied().filter(|each| cause(each) == words);
        format!("{words} {}", actions(&alike.collect_vec()))
    };
    let distinct = missing.iter().map(|each| cause(each)).unique();
    distinct.map(with_actions).join("; and ")
}

fn help(missing: &[&MissingPermission]) -> String {
    let statements = |in_boundary: bool| {
        let lacking = missing.iter().filter(|each| match each.refusal {
            Refusal::NotAllowed(layer) => (layer == Layer::Boundary) == in_boundary,
            Refusal::Depends(..) => !in_boundary,
            Refusal::Denied(_) => false,
        });
        Some(Document::new(lacking.map(|each| &each.requirement), |_| true).statements_to_add())
            .filter(|text| !text.is_empty())
    };
    let denials = missing.iter().filter_map(|each| each.refusal.denial());
    let narrowings = denials
        .map(|denial| format!("narrow {denial}, since no Allow overrides a Deny"))
        .unique();
    let to_policy = statements(false).map(|text| format!("add to the deployer's policy:\n{text}"));
    let to_boundary =
        statements(true).map(|text| format!("add to the permissions boundary:\n{text}"));
    narrowings.chain(to_policy).chain(to_boundary).join("\n")
}
