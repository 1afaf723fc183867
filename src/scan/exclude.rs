//! The paths that the user leaves out, as patterns in the manner of `.gitignore`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::check::Finding;
use crate::files::FileSystem;
use crate::source::{Problem, Sources, Span, relative};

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

    /// Patterns from the command line, which may be paths as a shell takes them.
    pub fn add_typed(
        &mut self,
        working_dir: &Path,
        scanned: &[PathBuf],
        patterns: &[String],
        files: &dyn FileSystem,
    ) -> Result<(), ignore::Error> {
        let mut by_dir: BTreeMap<PathBuf, Vec<String>> = BTreeMap::new();
        let scanned = scanned
            .iter()
            .filter_map(|path| files.canonicalize(path).ok());
        let elsewhere = Vec::from_iter(scanned.filter(|path| !path.starts_with(working_dir)));
        for typed in patterns {
            let (sign, pattern) = typed.split_at(usize::from(typed.starts_with('!')));
            let mut add = |dir: &Path, pattern: &str| {
                by_dir
                    .entry(dir.to_owned())
                    .or_default()
                    .push(format!("{sign}{pattern}"));
            };
            if let Some((dir, anchored)) = as_path(pattern, working_dir, files) {
                add(&dir, &anchored);
                continue;
            }
            add(working_dir, pattern);
            if pattern.starts_with("**/") || !pattern.trim_end_matches('/').contains('/') {
                elsewhere.iter().for_each(|dir| add(dir, pattern));
            }
        }
        by_dir
            .iter()
            .try_for_each(|(dir, patterns)| self.add(dir, patterns))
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

/// For a pattern that is an absolute path or starts with `..`: a folder, and the pattern from there.
///
/// A leading `/` also anchors a pattern to the working directory, and does so if the name is there.
fn as_path(pattern: &str, working_dir: &Path, files: &dyn FileSystem) -> Option<(PathBuf, String)> {
    let path = Path::new(pattern);
    if !path.is_absolute() && !path.starts_with("..") {
        return None;
    }
    let existing = path.ancestors().find(|start| files.kind(start).is_ok())?;
    let rest = path.strip_prefix(existing).ok()?.to_str()?;
    let real = files.canonicalize(existing).ok()?;
    if path.is_absolute() {
        let anchored = working_dir.join(existing.iter().skip(1).collect::<PathBuf>());
        // As a path, `/work` would exclude all of a checkout that happens to lie in it.
        let is_above = rest.is_empty() && working_dir.parent()?.starts_with(&real);
        if is_above || files.kind(&anchored).is_ok() {
            return None;
        }
    }
    let is_inside = real.starts_with(working_dir) && real != working_dir;
    let dir = if is_inside {
        working_dir
    } else {
        real.parent()?
    };
    let start = globset::escape(&relative(&real, dir));
    let separator = if rest.is_empty() { "" } else { "/" };
    Some((dir.to_owned(), format!("/{start}{separator}{rest}")))
}
