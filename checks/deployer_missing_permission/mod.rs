use itertools::Itertools;

use crate::aws::deploy::document::Document;
use crate::aws::deploy::wording::{actions, exceptions, phases};
use crate::aws::deploy::{Applicant, Certainty, Consumer, Needs, Refusal, Shortfall};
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
    let Some(applicant) = Applicant::by_own_policies(deployment.deployer, deployment.config) else {
        return;
    };
    for consumer in &Needs::of(deployment.config).consumers {
        findings.extend(finding(
            consumer,
            &applicant.shortfalls(consumer),
            deployment.config,
        ));
    }
}

/// A policy that names an account or a tag may well match, so an open answer is no ground for alarm.
fn certainty(shortfall: &Shortfall) -> Certainty {
    match shortfall.refusal {
        Refusal::Depends(..) => Certainty::May,
        Refusal::NotAllowed(_) | Refusal::Denied(_) => shortfall.requirement.certainty,
    }
}

fn finding<'c>(
    consumer: &Consumer,
    shortfalls: &[Shortfall],
    config: &'c Configuration<'c>,
) -> Option<Finding> {
    let worst = shortfalls.iter().map(certainty).max()?;
    let at = |wanted| {
        shortfalls
            .iter()
            .filter(|each| certainty(each) == wanted)
            .collect_vec()
    };
    let mut reported = at(worst);
    let mut message = message(worst, &reported);
    if worst == Certainty::Must {
        let is_new = |likely: &&Shortfall| {
            reported
                .iter()
                .all(|sure| sure.requirement.actions != likely.requirement.actions)
        };
        let likely = at(Certainty::Likely)
            .into_iter()
            .filter(is_new)
            .collect_vec();
        if !likely.is_empty() {
            message += &format!("; and also {}{}", actions(&likely), exceptions(&likely));
        }
        reported.extend(likely);
    }
    let mut finding = Finding::at_consumer(worst, consumer, config, message).help(help(&reported));
    for denial in reported
        .iter()
        .filter_map(|each| each.refusal.denial())
        .unique_by(|denial| denial.statement().span())
    {
        finding = finding.related(denial.statement().span(), format!("{denial} denies it"));
    }
    Some(finding)
}

fn message(certainty: Certainty, shortfalls: &[&Shortfall]) -> String {
    let (phases, actions) = (phases(shortfalls), actions(shortfalls));
    if certainty > Certainty::May {
        return format!(
            "{phases} will fail with AccessDenied: {}{}",
            causes(shortfalls),
            exceptions(shortfalls)
        );
    }
    let open = shortfalls.iter().find_map(|each| match &each.refusal {
        Refusal::Depends(why, _) => Some(format!(" ({why})")),
        _ => None,
    });
    format!(
        "{phases} may need what the deployer is not known to have: {actions}{}",
        open.unwrap_or_default()
    )
}

/// The actions, grouped by what stands in their way.
fn causes(shortfalls: &[&Shortfall]) -> String {
    let cause = |shortfall: &Shortfall| match &shortfall.refusal {
        Refusal::Denied(denial) => format!("{denial} denies"),
        Refusal::NotAllowed(Layer::Boundary) => "the deployer's permissions boundary lacks".into(),
        Refusal::NotAllowed(_) | Refusal::Depends(..) => "the deployer lacks".into(),
    };
    let with_actions = |words: String| {
        let alike = shortfalls
            .iter()
            .copied()
            .filter(|each| cause(each) == words);
        format!("{words} {}", actions(&alike.collect_vec()))
    };
    let distinct = shortfalls.iter().map(|each| cause(each)).unique();
    distinct.map(with_actions).join("; and ")
}

fn help(shortfalls: &[&Shortfall]) -> String {
    let statements = |in_boundary: bool| {
        let lacking = shortfalls.iter().filter(|each| match each.refusal {
            Refusal::NotAllowed(layer) => (layer == Layer::Boundary) == in_boundary,
            Refusal::Depends(..) => !in_boundary,
            Refusal::Denied(_) => false,
        });
        Some(Document::new(lacking.map(|each| &each.requirement), |_| true).statements_to_add())
            .filter(|text| !text.is_empty())
    };
    let denials = shortfalls.iter().filter_map(|each| each.refusal.denial());
    let narrowings = denials
        .map(|denial| format!("narrow {denial}, since no Allow overrides a Deny"))
        .unique();
    let to_policy = statements(false).map(|text| format!("add to the deployer's policy:\n{text}"));
    let to_boundary =
        statements(true).map(|text| format!("add to the permissions boundary:\n{text}"));
    narrowings.chain(to_policy).chain(to_boundary).join("\n")
}
