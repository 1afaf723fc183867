//! Weighs the findings in workspaces that tfscan has only guessed from the keys of maps.
//!
//! A map may keep an entry for a workspace that was never made or is long gone. Such an entry lacks
//! what the others have gained since, so the places at which its plan fails tell how likely that is.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Request;
use super::run::{Job, JobResult};
use super::summary::UnusedWorkspace;
use crate::estate::Source;
use crate::eval::{Configuration, Mistake};
use crate::source::{Problem, Span};

/// A workspace whose plan fails in more places than this is taken to be unused.
const MAX_GAPS: usize = 3;

/// The ways in which a plan fails for a value that a workspace lacks, or has in an outdated form.
const GAPS: [Mistake; 5] = [
    Mistake::MissingKey,
    Mistake::WrongType,
    Mistake::FailedCall,
    Mistake::VariableValue,
    Mistake::FailedCondition,
];

/// The places at which the plan fails so. Empty unless the job's workspace is a guess.
pub fn gaps<'c>(job: &Job, config: &'c Configuration<'c>) -> FxHashSet<Span> {
    let mistakes = GAPS.into_iter().filter(|_| is_guess(job));
    let errors = mistakes.flat_map(|mistake| config.plan_errors(mistake));
    errors.map(|it| it.span).collect()
}

fn is_guess(job: &Job) -> bool {
    let environment = job.root.and_then(|root| root.environment.as_ref());
    environment.is_some_and(|it| it.source == Source::Workspace)
}

/// What even a root's most complete workspaces lack counts against none. A workspace that the user
/// asks for is in use.
pub fn weigh(
    jobs: &[Job],
    results: &mut [Result<JobResult, Problem>],
    request: &Request,
) -> Vec<UnusedWorkspace> {
    let all = jobs
        .iter()
        .zip(results)
        .filter(|(job, _)| is_guess(job) && !request.is_narrowed());
    let mut all = all
        .filter_map(|(job, result)| Some((job, result.as_mut().ok()?)))
        .collect_vec();
    let mut unused = Vec::new();
    for siblings in all.chunk_by_mut(|(a, _), (b, _)| a.module.dir == b.module.dir) {
        let fewest = siblings
            .iter()
            .map(|(_, it)| &it.gaps)
            .min_set_by_key(|it| it.len());
        let shared = fewest
            .into_iter()
            .cloned()
            .reduce(|a, b| &a & &b)
            .unwrap_or_default();
        for (job, result) in siblings {
            let name = job.environment.unwrap_or_default();
            match result.gaps.difference(&shared).count() {
                0 => {}
                1..=MAX_GAPS => doubt(result, name, request),
                gaps => {
                    result.occurrences.clear();
                    result.unresolved.clear();
                    result.resources = 0;
                    unused.push(UnusedWorkspace {
                        root: job.module.dir.clone(),
                        environment: name.to_owned(),
                        gaps,
                    });
                }
            }
        }
    }
    unused
}

fn doubt(result: &mut JobResult, name: &str, request: &Request) {
    let proven = result
        .occurrences
        .iter_mut()
        .filter(|it| it.finding.claim.is_proven());
    for occurrence in proven {
        let finding = &mut occurrence.finding;
        finding.message += &format!(" (if the environment {name} is in use)");
        finding.claim = finding.claim.kind.assumed();
        occurrence.follow_claim(request);
    }
}
