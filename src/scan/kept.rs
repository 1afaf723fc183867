//! Keeps what the checks gave for each folder, so that after an edit only the folders that read it run again.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::coverage::Coverage;
use super::run::{Job, JobResult};
use super::{Outcome, Request, Watch, blanks, conclude};
use crate::estate::{Answers, Estate, Root, RootKey};
use crate::files::Reads;
use crate::language::Language;
use crate::load::{Discovery, Loader, Module};
use crate::source::{Problem, Sources};

/// All that a scan looks at.
#[derive(Clone, Copy)]
pub struct Scene<'s, 'l> {
    pub loader: &'l Loader,
    pub request: &'s Request<'s>,
    pub discovery: &'s Discovery<'l>,
    pub estate: &'s Estate<'l>,
}

#[derive(Default)]
pub struct Kept {
    folders: FxHashMap<PathBuf, Folder>,
    /// What the roots were told of one another.
    answers: Answers,
}

/// A root in all its environments, or a called module by itself.
struct Folder {
    keys: Vec<Option<RootKey>>,
    results: Vec<Result<JobResult, Problem>>,
    reads: Reads,
    /// The files that its findings point at.
    files: FxHashSet<PathBuf>,
    state: State,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Current,
    /// By the latest edit.
    JustOutdated,
    Outdated,
}

/// A folder that has yet to run.
pub struct Pending<'s> {
    pub module: &'s Module,
    pub is_root: bool,
    /// One for each environment.
    pub evaluations: usize,
    pub reads_latest_edit: bool,
    /// When it last ran, it added to another root's network, and so may have settled a finding there.
    pub adds_to_others: bool,
}

fn keys_of(jobs: &[Job]) -> Vec<Option<RootKey>> {
    jobs.iter().map(|job| job.root.map(Root::key)).collect()
}

fn by_folder<'j, 'a>(jobs: &'j [Job<'a>]) -> impl Iterator<Item = &'j [Job<'a>]> {
    jobs.chunk_by(|one, other| std::ptr::eq(one.module, other.module))
}

impl Folder {
    /// `None` if it was interrupted.
    fn run(
        jobs: &[Job],
        scene: Scene,
        language: &Language,
        is_interrupted: &(dyn Fn() -> bool + Sync),
    ) -> Option<Folder> {
        let run = |job: &Job| {
            scene.loader.revisit(job.module);
            job.run(
                scene.estate,
                scene.loader,
                language,
                scene.request,
                &Watch::NONE,
            )
        };
        let tracked = |job| (!is_interrupted()).then(|| Reads::during(|| run(job)));
        let done: Option<Vec<_>> = jobs.par_iter().with_max_len(1).map(tracked).collect();
        let (results, reads): (Vec<_>, Vec<Reads>) = done?.into_iter().unzip();
        Some(Folder {
            keys: keys_of(jobs),
            files: files_of(&results, scene.loader.sources()),
            results,
            reads: reads.iter().flat_map(Reads::iter).collect(),
            state: State::Current,
        })
    }

    /// Only what bears on the findings of other roots.
    fn seen_from_outside(&self) -> impl Iterator<Item = JobResult> {
        self.results.iter().map(|result| match result {
            Ok(result) => JobResult {
                grantees: result.grantees.clone(),
                additions: result.additions.clone(),
                // The texts that an outdated finding points into may be gone.
                taken_names: match self.state {
                    State::Current => result.taken_names.clone(),
                    State::JustOutdated | State::Outdated => Vec::new(),
                },
                ..JobResult::default()
            },
            Err(_) => JobResult::default(),
        })
    }
}

fn files_of(results: &[Result<JobResult, Problem>], sources: &Sources) -> FxHashSet<PathBuf> {
    let occurrences = results.iter().flatten().flat_map(|it| &it.occurrences);
    let spans = occurrences.map(|it| &it.finding).flat_map(|finding| {
        let labels = finding.trace.iter().chain(&finding.related);
        let places = labels.chain([&finding.primary]).map(|label| label.span);
        places.chain(finding.callers.clone()).chain([finding.block])
    });
    let files = spans.map(|span| span.file).unique();
    files.map(|id| sources.file(id).path().to_owned()).collect()
}

impl Kept {
    pub fn forget(&mut self, changed: &Reads) {
        self.outdate(|folder| folder.reads.overlaps(changed));
    }

    pub fn forget_all(&mut self) {
        self.outdate(|_| true);
    }

    pub fn forget_folder(&mut self, dir: &Path) {
        if let Some(folder) = self.folders.get_mut(dir) {
            folder.state = State::Outdated;
        }
    }

    fn outdate(&mut self, is_affected: impl Fn(&Folder) -> bool) {
        for folder in self.folders.values_mut() {
            folder.state = match folder.state {
                _ if is_affected(folder) => State::JustOutdated,
                State::Current => State::Current,
                State::JustOutdated | State::Outdated => State::Outdated,
            };
        }
    }

    /// Also drops the folders that are gone.
    pub fn pending<'s>(&mut self, scene: Scene<'s, '_>) -> Vec<Pending<'s>> {
        let jobs = scene.request.jobs(scene.estate, scene.discovery);
        let dirs: FxHashSet<&Path> = jobs.iter().map(|job| &*job.module.dir).collect();
        self.folders.retain(|dir, _| dirs.contains(&**dir));
        let mut pending = Vec::new();
        for jobs in by_folder(&jobs) {
            let mut folder = self.folders.get_mut(&jobs[0].module.dir);
            if let Some(folder) = folder.as_mut().filter(|it| it.keys != keys_of(jobs)) {
                folder.state = State::JustOutdated;
            }
            let state = folder.as_ref().map(|folder| folder.state);
            let mut results = folder.iter().flat_map(|it| it.results.iter().flatten());
            pending.extend((state != Some(State::Current)).then(|| Pending {
                module: jobs[0].module,
                is_root: jobs[0].root.is_some(),
                evaluations: jobs.len(),
                reads_latest_edit: state == Some(State::JustOutdated),
                adds_to_others: results.any(|it| it.additions.iter().any(|it| it.is_traced())),
            }));
        }
        pending
    }

    /// Gives those of `dirs` that ran to their end.
    pub fn run(
        &mut self,
        scene: Scene,
        dirs: &[&Path],
        is_interrupted: &(dyn Fn() -> bool + Sync),
    ) -> Vec<PathBuf> {
        let mut jobs = scene.request.jobs(scene.estate, scene.discovery);
        jobs.retain(|job| dirs.contains(&&*job.module.dir));
        let language = Language::new(scene.loader);
        let run = |jobs: &[Job]| {
            let folder = Folder::run(jobs, scene, &language, is_interrupted)?;
            Some((jobs[0].module.dir.clone(), folder))
        };
        let folders = by_folder(&jobs).collect_vec().into_par_iter();
        let done: Vec<_> = folders.with_max_len(1).filter_map(run).collect();
        let dirs = done.iter().map(|(dir, _)| dir.clone()).collect();
        self.folders.extend(done);
        dirs
    }

    /// Outdates the folders that were told something of other roots which no longer holds. Call it
    /// for each scene in which some ran, with those as `up_to_date`.
    pub fn compare_answers(&mut self, scene: Scene, up_to_date: &[PathBuf]) {
        let answers = scene.estate.answers();
        let changed = answers.changed_since(&self.answers);
        self.answers = answers;
        for (dir, folder) in &mut self.folders {
            if folder.reads.overlaps(&changed) && !up_to_date.contains(dir) {
                folder.state = State::Outdated;
            }
        }
    }

    pub fn is_current(&self) -> bool {
        self.folders.values().all(|it| it.state == State::Current)
    }

    pub fn is_current_in(&self, dir: &Path) -> bool {
        (self.folders.get(dir)).is_some_and(|it| it.state == State::Current)
    }

    /// The files that a folder's findings pointed at when it last ran.
    pub fn files_of(&self, dir: &Path) -> impl Iterator<Item = &PathBuf> + use<'_> {
        self.folders.get(dir).into_iter().flat_map(|it| &it.files)
    }

    /// The folders whose findings pointed at a file when they last ran.
    pub fn pointing_at<'k>(&'k self, file: &'k Path) -> impl Iterator<Item = &'k Path> {
        let folders = self
            .folders
            .iter()
            .filter(|(_, it)| it.files.contains(file));
        folders.map(|(dir, _)| dir.as_path())
    }

    /// The findings of the current folders that are wanted, weighed against what is known of all the others.
    pub fn conclude(&self, scene: Scene, is_wanted: &dyn Fn(&Path) -> bool) -> Outcome {
        let all = scene.request.jobs(scene.estate, scene.discovery);
        let (mut jobs, mut results, mut is_complete) = (Vec::new(), Vec::new(), true);
        for own in by_folder(&all) {
            let dir = &own[0].module.dir;
            let folder = self.folders.get(dir);
            is_complete &= folder.is_some_and(|it| it.state == State::Current);
            let Some(folder) = folder.filter(|it| it.results.len() == own.len()) else {
                continue;
            };
            jobs.extend(own);
            match folder.state == State::Current && is_wanted(dir) {
                true => results.extend(folder.results.iter().cloned()),
                false => results.extend(folder.seen_from_outside().map(Ok)),
            }
        }
        let wanted = |modules: &[_]| {
            let modules = modules.iter().copied();
            modules.filter(|it: &&Module| is_wanted(&it.dir)).collect()
        };
        let covered = Discovery {
            roots: wanted(&scene.discovery.roots),
            called: wanted(&scene.discovery.called),
            terragrunt_files: Default::default(),
        };
        let mut coverage = Coverage::new(scene.request, &covered, scene.loader);
        if !is_complete {
            coverage.doubt();
        }
        let mut outcome = conclude(scene, &jobs, results, coverage);
        // An editor marks each repeat where it stands.
        blanks::fold(&mut outcome.faults, scene.loader.sources());
        outcome
    }
}
