//! The disk, with a list of what was read from it.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Disk, FileKind, FileSystem};

/// Clones share their list.
#[derive(Clone, Default)]
pub struct Recording(Arc<boxcar::Vec<PathBuf>>);

impl Recording {
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.iter().map(|(_, path)| path)
    }
}

impl FileSystem for Recording {
    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        Disk.canonicalize(path)
    }

    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        Disk.kind(path)
    }

    fn list(&self, dir: &Path) -> io::Result<Vec<(PathBuf, FileKind)>> {
        Disk.list(dir)
    }

    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        self.0.push(path.to_owned());
        Disk.read(path, limit)
    }
}
