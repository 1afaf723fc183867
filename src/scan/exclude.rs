//! The paths that the user leaves out, as patterns in the manner of `.gitignore`.

use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::check::Finding;
use crate::files::FileSystem;
use crate::source::{Problem, Sources, Span};

#[derive(Default)]
pub struct Exclusions(Vec<Gitignore>);

impl Exclusions {
    /// The patterns are relative to `dir`, which has its links resolved.
    pub fn add(&mut self, dir: &Path, patterns: &[String]) -> Result<(), ignore::Error> {
        if patterns.is_empty() {
            return Ok(());
        }
        let mut builder = GitignoreBuilder::new(dir);
        for pattern in patterns {
            // `.gitignore` has no such form, but a path is often typed so.
            let anchored = pattern.strip_prefix("./").map(|rest| format!("/{rest}"));
            builder.add_line(None, anchored.as_ref().unwrap_or(pattern))?;
        }
        self.0.push(builder.build()?);
        Ok(())
    }

    pub fn holds(&self, real_path: &Path, files: &dyn FileSystem) -> bool {
        !self.0.is_empty() && self.matches(real_path, files.is_dir(real_path))
    }

    pub fn holds_file(&self, real_path: &Path) -> bool {
        self.matches(real_path, false)
    }

    fn matches(&self, real_path: &Path, is_dir: bool) -> bool {
        self.0.iter().any(|patterns| {
            let inside = real_path.strip_prefix(patterns.path());
            inside.is_ok_and(|inside| {
                let verdict = patterns.matched_path_or_any_parents(inside, is_dir);
                inside.file_name().is_some() && verdict.is_ignore()
            })
        })
    }

    /// The paths to scan, and a warning for each of the others. A hook names every changed file.
    pub(super) fn split(
        &self,
        paths: &[PathBuf],
        files: &dyn FileSystem,
    ) -> (Vec<PathBuf>, Vec<Problem>) {
        let is_excluded = |path: &PathBuf| {
            files
                .canonicalize(path)
                .is_ok_and(|real| self.holds(&real, files))
        };
        let (excluded, kept): (Vec<_>, Vec<_>) = paths.iter().cloned().partition(is_excluded);
        let warn = |path| Problem::in_path(path, "not scanned, because it is excluded");
        (kept, excluded.into_iter().map(warn).collect())
    }

    /// A fault in an excluded module is still reported if its value comes from a file that is not.
    pub(super) fn hides(&self, finding: &Finding, sources: &Sources) -> bool {
        let holds = |span: Span| self.holds_file(sources.file(span.file).path());
        let written = finding.trace.first();
        holds(finding.primary.span) && written.is_none_or(|label| holds(label.span))
    }
}
