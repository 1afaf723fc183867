//! Gathers the mistakes of a module and of those that it calls, and weighs them by what runs it.

use std::cell::OnceCell;
use std::fmt;
use std::path::PathBuf;

use rustc_hash::FxHashSet;

use super::additions::{self, Addition, LAST_TO_ADD};
use super::mistake::{Condition, Mistake, Topic};
use super::review::mistakes_in;
use super::uses::Reach;
use crate::load::{
    Cache, CalledModule, Constraint, Dialect, DialectProof, Loader, Module, Tool, Version,
};
use crate::source::{Provenance, Span};

/// This version dropped what was left of the old language.
const FIRST_STRICT_VERSION: Version = Version([0, 15, 0]);
const FIRST_OPENTOFU_VERSION: Version = Version([1, 6, 0]);
/// The first version whose additions the grammar lacks.
const FIRST_UNKNOWN_VERSION: Version = Version([1, 16, 0]);

/// Judges each directory once, however many roots call it. Threads share one.
pub struct Language<'l> {
    loader: &'l Loader,
    mistakes: Cache<PathBuf, Vec<Mistake>>,
    /// Only of the modules below a root that caps its version.
    additions: Cache<PathBuf, Vec<Addition>>,
}

/// A mistake as one root has it.
pub struct Verdict {
    pub mistake: Mistake,
    /// From the root.
    pub address: String,
    /// The headers of the calls that lead there, innermost first.
    pub callers: Vec<Span>,
    pub exception: Option<Exception>,
    /// Only a later change will bring it out, such as an upgrade from a version that accepts it.
    pub is_dormant: bool,
}

/// What would have to be so for Terraform to accept a mistake.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exception {
    OldVersion,
    OpenTofu,
    NeverEvaluated,
    /// One that the mistake states itself.
    Stated(&'static str),
}

impl fmt::Display for Exception {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Exception::OldVersion => "a version before 0.15 runs it",
            Exception::OpenTofu => "OpenTofu runs it",
            Exception::NeverEvaluated => "this part is never evaluated",
            Exception::Stated(clause) => clause,
        })
    }
}

/// What is known of the program that runs a root.
struct Runner<'a> {
    loader: &'a Loader,
    /// `None` for a called module that is looked at by itself.
    root: Option<&'a Module>,
    allowed: Constraint,
    /// The root, or the called module.
    top: &'a Module,
    /// Few mistakes need it, and it takes a look at the disk and at every file.
    may_be_legacy: OnceCell<bool>,
}

impl<'l> Language<'l> {
    pub fn new(loader: &'l Loader) -> Language<'l> {
        Language {
            loader,
            mistakes: Cache::default(),
            additions: Cache::default(),
        }
    }

    pub fn verdicts(&self, top: &Module, is_root: bool) -> Vec<Verdict> {
        if top.dialect == Dialect::Legacy {
            return Vec::new();
        }
        let members = self.loader.module_tree(top);
        let runner = Runner::new(self.loader, top, is_root, &members);
        let mut verdicts = Vec::new();
        for member in members.iter().filter(|member| self.is_own(member.module)) {
            let module = member.module;
            let mistakes = self
                .mistakes
                .get(&module.dir, || mistakes_in(module, self.loader));
            let outdated = self.outdated_call(top, member);
            let too_new = self.too_new(module, &runner, &members);
            let weighed = (mistakes.iter().chain(&outdated).chain(&too_new))
                .filter_map(|mistake| runner.weigh(member, mistake));
            // A module that was written for an older version needs one decision, not one for each use.
            let mut old_forms = FxHashSet::default();
            verdicts.extend(weighed.filter(|verdict| {
                verdict.exception != Some(Exception::OldVersion)
                    || old_forms.insert(verdict.mistake.message.clone())
            }));
        }
        verdicts
    }

    /// A module of 0.11 is not judged, but a caller that needs a later version cannot load it.
    fn outdated_call(&self, top: &Module, called: &CalledModule) -> Option<Mistake> {
        let (Some(DialectProof::NeedsCurrent), Some(DialectProof::OnlyLegacy(span, why))) =
            (&top.dialect_proof, &called.module.dialect_proof)
        else {
            return None;
        };
        let message = format!("only Terraform 0.11 can read this: {why}");
        let mistake = Mistake::in_file(Topic::Block, *span, message).related(
            called.calls.last()?.header,
            "called from Terraform that needs a later version",
        );
        self.loader
            .reuse_of(called.module)
            .is_none()
            .then_some(mistake)
    }

    /// The features in a module that no version has which the root allows.
    fn too_new(&self, module: &Module, runner: &Runner, tree: &[CalledModule]) -> Vec<Mistake> {
        let allowed = &runner.allowed;
        let is_capped = !allowed.is_empty() && !allowed.allows_any(LAST_TO_ADD..);
        let Some(root) = runner.root.filter(|_| is_capped) else {
            return Vec::new();
        };
        if module.dialect == Dialect::Legacy || tree.iter().any(|it| !it.module.complete) {
            return Vec::new();
        }
        let find = || additions::used_in(module, self.loader.sources());
        let used = self.additions.get(&module.dir, find).iter();
        let lacking = used.filter(|it| !allowed.allows_any(it.since..));
        let enforced = lacking.filter(|_| self.loader.enforces_required_version(root));
        enforced.map(|it| runner.ruled_out(it, tree)).collect()
    }

    fn is_own(&self, module: &Module) -> bool {
        let mut files = module
            .files
            .iter()
            .map(|id| self.loader.sources().file(*id));
        files.any(|file| file.provenance() == Provenance::Own)
    }
}

impl<'a> Runner<'a> {
    fn new(
        loader: &'a Loader,
        top: &'a Module,
        is_root: bool,
        members: &[CalledModule],
    ) -> Runner<'a> {
        let required = members
            .iter()
            .flat_map(|member| &member.module.requirements.terraform);
        let allowed = required.fold(Constraint::any(), |all, each| all.and(&each.constraint));
        Runner {
            loader,
            root: is_root.then_some(top),
            allowed,
            top,
            may_be_legacy: OnceCell::new(),
        }
    }

    fn weigh(&self, member: &CalledModule, mistake: &Mistake) -> Option<Verdict> {
        let is_root = self.root.is_some() && member.calls.is_empty();
        let exception = match mistake.condition {
            Condition::Always => None,
            Condition::AfterLegacy if !self.may_be_legacy() => None,
            Condition::Unless(clause) | Condition::Dormant(clause) => {
                Some(Exception::Stated(clause))
            }
            Condition::InRoot if is_root => None,
            Condition::InRootUnless(clause) if is_root => Some(Exception::Stated(clause)),
            Condition::InKnownVersions if self.allowed.allows_any(..FIRST_UNKNOWN_VERSION) => None,
            Condition::InCurrentVersions if !self.allowed.allows_any(..FIRST_STRICT_VERSION) => {
                None
            }
            Condition::InCurrentVersions
                if self.root.is_some() && self.may_be_since(FIRST_STRICT_VERSION) =>
            {
                Some(Exception::OldVersion)
            }
            Condition::Since(first) if self.may_be_since(first) => None,
            Condition::InTerraform => match self.loader.tool_of(self.root?) {
                Some(Tool::Terraform) => None,
                Some(Tool::OpenTofu) => return None,
                None => Some(Exception::OpenTofu),
            },
            Condition::AfterLegacy
            | Condition::InRoot
            | Condition::InRootUnless(_)
            | Condition::Since(_)
            | Condition::InKnownVersions
            | Condition::InCurrentVersions => {
                return None;
            }
        };
        let unreached = (mistake.reach != Reach::Always).then_some(Exception::NeverEvaluated);

        Some(Verdict {
            mistake: mistake.clone(),
            address: (member.prefix() + &mistake.address)
                .trim_end_matches('.')
                .to_owned(),
            callers: member.calls.iter().rev().map(|call| call.header).collect(),
            exception: exception.or(unreached),
            is_dormant: match mistake.condition {
                Condition::Dormant(_) => true,
                Condition::InCurrentVersions => {
                    exception.is_some() && self.is_written_for_old_version()
                }
                _ => false,
            },
        })
    }

    fn ruled_out(&self, used: &Addition, tree: &[CalledModule]) -> Mistake {
        let mut mistake = used.mistake.clone();
        let mut required = tree.iter().flat_map(|it| &it.module.requirements.terraform);
        if let Some(cap) = required.find(|it| !it.constraint.allows_any(used.since..)) {
            mistake = mistake.related(cap.span, "allows only earlier versions");
        }
        // OpenTofu came to some features at other versions.
        match self.allowed.allows_any(FIRST_OPENTOFU_VERSION..) {
            true => mistake.only(Condition::InTerraform),
            false => mistake,
        }
    }

    fn may_be_legacy(&self) -> bool {
        *(self.may_be_legacy).get_or_init(|| self.loader.may_be_for_legacy(self.top))
    }

    fn may_be_since(&self, first: Version) -> bool {
        let may_run = |root| self.loader.may_run(root, first..);
        self.allowed.allows_any(first..) && self.root.is_none_or(may_run)
    }

    /// Its least version is an old one, and no lock file shows that a later one has run it.
    fn is_written_for_old_version(&self) -> bool {
        self.root.is_some_and(|root| {
            !root.requirements.terraform.is_empty() && self.loader.locks(root).is_empty()
        })
    }
}
