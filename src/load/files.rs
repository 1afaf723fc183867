//! Reads files: a module's own, and those that `file` and its kin ask for.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use globset::GlobBuilder;
use itertools::Itertools;
use walkdir::WalkDir;

use super::Loader;
use super::boundary::cleaned;
use super::limits::{MAX_FILE_BYTES, MAX_FILE_SET_ENTRIES};
use crate::source::{FileId, Problem};
use crate::syntax::{self, Expr, INVALID_BYTE};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    #[error("no such file")]
    NotFound,
    #[error("it is outside the repository, where tfscan reads nothing")]
    Outside,
    #[error("{0}")]
    Unreadable(String),
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> ReadError {
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => ReadError::NotFound,
            _ => ReadError::Unreadable(error.to_string()),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Loaded {
    file: FileId,
    is_utf8: bool,
}

fn unreadable(cause: impl Into<String>) -> ReadError {
    ReadError::Unreadable(cause.into())
}

impl Loader {
    /// Loads a text file inside the boundary.
    pub fn read(&self, path: &Path) -> Result<FileId, ReadError> {
        let loaded = self.load(&self.resolve(path)?)?;
        if loaded.is_utf8 {
            Ok(loaded.file)
        } else {
            Err(unreadable("it is not UTF-8 text"))
        }
    }

    pub fn read_bytes(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        bytes_of(&self.resolve(path)?)
    }

    /// As in Terraform's `fileexists`, a directory or a device is an error.
    pub fn is_file(&self, path: &Path) -> Result<bool, ReadError> {
        match self.resolve(path) {
            Ok(real) => regular_file_size(&real).map(|_| true),
            Err(ReadError::NotFound) => Ok(false),
            Err(error) => Err(error),
        }
    }

    /// Terraform's `fileset`: the regular files that match, relative to `dir`, in order.
    pub fn file_set(&self, dir: &Path, pattern: &str) -> Result<Vec<String>, ReadError> {
        let (prefix, pattern) = split_pattern(pattern);
        let glob = GlobBuilder::new(&pattern)
            .literal_separator(true)
            .empty_alternates(true)
            .build()
            .map_err(|error| unreadable(format!("invalid pattern: {}", error.kind())))?;
        let matcher = globset::GlobSet::new([glob]).map_err(|_| unreadable("invalid pattern"))?;
        let start = match self.resolve(&dir.join(&prefix)) {
            Err(ReadError::NotFound) => return Ok(Vec::new()),
            start => start?,
        };
        let mut walk = WalkDir::new(&start).min_depth(1).follow_links(true);
        if !pattern.contains("**") {
            walk = walk.max_depth(pattern.split('/').count());
        }
        let entries = walk
            .into_iter()
            .filter_entry(|entry| entry.file_name() != ".git");
        let mut found = Vec::new();
        for (count, entry) in entries.enumerate() {
            if count == MAX_FILE_SET_ENTRIES {
                return Err(unreadable(format!("it holds more than {count} files")));
            }
            let Ok(entry) = entry else { continue };
            let relative = entry.path().strip_prefix(&start).unwrap_or(entry.path());
            let is_match = entry.file_type().is_file() && matcher.is_match(relative);
            if entry.path_is_symlink() && (is_match || entry.file_type().is_dir()) {
                self.resolve(entry.path())?;
            }
            if is_match {
                let path = Path::new(&prefix).join(relative);
                found.push(path.iter().map(|name| name.to_string_lossy()).join("/"));
            }
        }
        found.sort();
        Ok(found)
    }

    pub fn template(&self, file: FileId) -> Result<&Expr, Problem> {
        let parse = || syntax::parse_template(self.sources.file(file).text(), file);
        self.templates
            .get(&file, parse)
            .as_ref()
            .map_err(Clone::clone)
    }

    /// Resolves links. Whether a file outside the boundary exists is not given away either.
    fn resolve(&self, path: &Path) -> Result<PathBuf, ReadError> {
        let path = cleaned(path);
        let real = path.canonicalize();
        let is_inside = match &real {
            Ok(real) => self.boundary.holds(real),
            Err(_) => {
                let nearest = path
                    .ancestors()
                    .find(|path| path.symlink_metadata().is_ok());
                let nearest = nearest.and_then(|path| path.canonicalize().ok());
                nearest.is_some_and(|dir| self.boundary.holds(&dir))
            }
        };
        if is_inside {
            Ok(real?)
        } else {
            Err(ReadError::Outside)
        }
    }

    /// Loads a file that Terraform picks up by its name. Its directory has links resolved.
    pub(super) fn read_in_module(&self, path: &Path) -> Result<FileId, ReadError> {
        if !path.is_symlink() {
            return self.read_source(path);
        }
        let target = path.canonicalize().map_err(|error| match error.into() {
            ReadError::NotFound => unreadable("it is a link to a file that does not exist"),
            other => other,
        })?;
        if !self.boundary.allows_link(path, &target) {
            return Err(unreadable("it is a link that leads out of the repository"));
        }
        self.read_source(&target)
    }

    /// Loads Terraform source, whose comments need not be UTF-8.
    pub(super) fn read_source(&self, real_path: &Path) -> Result<FileId, ReadError> {
        Ok(self.load(real_path)?.file)
    }

    fn load(&self, real_path: &Path) -> Result<Loaded, ReadError> {
        let load = || {
            let decoded = String::from_utf8(bytes_of(real_path)?);
            let is_utf8 = decoded.is_ok();
            let text = decoded.or_else(|error| mark_invalid_bytes(error.as_bytes()))?;
            let provenance = self.boundary.provenance(real_path);
            let file = self.sources.add(real_path.to_owned(), text, provenance);
            Ok(Loaded { file, is_utf8 })
        };
        self.texts.get(real_path, load).clone()
    }
}

/// Splits off the leading directories that have no wildcard.
fn split_pattern(pattern: &str) -> (String, String) {
    let parts: Vec<&str> = pattern
        .split('/')
        .filter(|part| !matches!(*part, "" | "."))
        .collect();
    let plain = parts
        .iter()
        .take(parts.len().saturating_sub(1))
        .take_while(|part| !part.contains(['*', '?', '[', '{', '\\']))
        .count();
    let (prefix, rest) = parts.split_at(plain);
    (prefix.join("/"), rest.join("/"))
}

/// Asked before a file is opened, since opening a pipe would wait for ever.
fn regular_file_size(path: &Path) -> Result<u64, ReadError> {
    match path.metadata()? {
        metadata if metadata.is_file() => Ok(metadata.len()),
        metadata if metadata.is_dir() => Err(unreadable("it is a directory")),
        _ => Err(unreadable("it is not a regular file")),
    }
}

pub(super) fn bytes_of(path: &Path) -> Result<Vec<u8>, ReadError> {
    let size = regular_file_size(path)?;
    if size > MAX_FILE_BYTES {
        let limit = MAX_FILE_BYTES >> 20;
        return Err(unreadable(format!(
            "it is larger than the limit of {limit} MiB"
        )));
    }
    let mut bytes = Vec::with_capacity(usize::try_from(size).unwrap_or_default());
    File::open(path)?
        .take(MAX_FILE_BYTES)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Keeps the length, so that spans are still offsets on disk.
fn mark_invalid_bytes(bytes: &[u8]) -> Result<String, ReadError> {
    if let Some(cause) = why_not_text(bytes) {
        return Err(unreadable(cause));
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|_| char::from(INVALID_BYTE)));
    }
    Ok(text)
}

/// Explains a file that has already failed to decode or to parse.
pub(super) fn why_not_text(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0xff, 0xfe, ..]
        | [0xfe, 0xff, ..]
        | [1..=127, 0, 1..=127, 0, ..]
        | [0, 1..=127, 0, 1..=127, ..] => {
            Some("it is UTF-16; save it as UTF-8, which Terraform requires")
        }
        _ if bytes.contains(&0) => Some("it is binary, not text"),
        _ if bytes.contains(&b'\r') && !bytes.contains(&b'\n') => {
            Some("its lines end with CR alone; save it with LF or CRLF")
        }
        _ => None,
    }
}
