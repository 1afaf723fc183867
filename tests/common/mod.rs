//! Runs the real binary on files in a scratch folder.

// Each test program uses its own share of these helpers.
#![allow(dead_code)]

use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

const COMMANDS: [&str; 12] = [
    "can",
    "changes",
    "completions",
    "eval",
    "explain",
    "get",
    "graph",
    "help",
    "lsp",
    "permissions",
    "reach",
    "test-rules",
];

pub struct Project {
    dir: TempDir,
    /// Its blocks have only the arguments that a test is about, so a scan does not ask for the rest.
    is_abridged: bool,
}

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Project {
        let project = Project {
            dir: TempDir::new().unwrap(),
            is_abridged: true,
        };
        files
            .iter()
            .for_each(|(name, text)| project.write(name, text));
        project
    }

    /// A copy of a folder, or a folder that holds a copy of one file.
    pub fn copy_of(source: &Path) -> Project {
        let project = Project::new(&[]).unabridged();
        let base = if source.is_file() {
            source.parent().unwrap()
        } else {
            source
        };
        for entry in walkdir::WalkDir::new(source)
            .into_iter()
            .map(Result::unwrap)
        {
            if entry.path().is_file() {
                project.write(
                    entry.path().strip_prefix(base).unwrap(),
                    std::fs::read(entry.path()).unwrap(),
                );
            }
        }
        project
    }

    pub fn unabridged(self) -> Project {
        Project {
            is_abridged: false,
            ..self
        }
    }

    pub fn path(&self) -> &Path {
        self.dir.path()
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path().join(name)).unwrap()
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tfscan"));
        command.current_dir(self.path()).env_clear();
        // Even without `HOME`, the user's own modules would be found.
        command.env("TFSCAN_CACHE_DIR", self.path().join(".cache"));
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        let mut command = self.command();
        if self.is_abridged && args.first().is_none_or(|first| !COMMANDS.contains(first)) {
            command.arg("--ignore=tf-missing-argument");
        }
        Run::of(command.args(args))
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Run {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run {
            status: output.status.code().expect("ended by a signal"),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

/// A path in the project's own tree.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A folder's entries, by name.
pub fn entries(dir: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = std::fs::read_dir(dir)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.sort();
    paths
}

/// Compares `actual` with a committed file, or rewrites that file when `UPDATE_SNAPSHOTS` is set.
pub fn matches_snapshot(path: &Path, actual: &str) -> Result<(), String> {
    let expected = std::fs::read_to_string(path).unwrap_or_default();
    if expected == actual {
        return Ok(());
    }
    if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
        return std::fs::write(path, actual).map_err(|error| error.to_string());
    }
    let diff = similar::TextDiff::from_lines(expected.as_str(), actual)
        .unified_diff()
        .to_string();
    Err(format!(
        "{} is out of date; UPDATE_SNAPSHOTS=1 rewrites it:\n{diff}",
        path.display()
    ))
}

/// The findings of a JSON report, with each repeat by itself.
pub fn unfolded(report: &serde_json::Value) -> Vec<&serde_json::Value> {
    let findings = report["findings"].as_array().unwrap().iter();
    let each = findings.flat_map(|it| match it["repeats"].as_array() {
        Some(repeats) => repeats.as_slice(),
        None => std::slice::from_ref(it),
    });
    each.collect()
}
