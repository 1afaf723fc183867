//! The files of the operating system.

use std::fs::{File, FileType};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::{FileKind, FileSystem};

pub struct Disk;

impl From<FileType> for FileKind {
    fn from(file_type: FileType) -> FileKind {
        match file_type {
            _ if file_type.is_file() => FileKind::File,
            _ if file_type.is_dir() => FileKind::Directory,
            _ if file_type.is_symlink() => FileKind::Link,
            _ => FileKind::Special,
        }
    }
}

impl FileSystem for Disk {
    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        path.canonicalize()
    }

    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        Ok(path.symlink_metadata()?.file_type().into())
    }

    fn list(&self, dir: &Path) -> io::Result<Vec<(PathBuf, FileKind)>> {
        let entries = dir.read_dir()?.flatten().map(|entry| {
            // If the kind cannot be had, reading the entry will say why.
            let kind = entry.file_type().map_or(FileKind::Special, FileKind::from);
            (entry.path(), kind)
        });
        Ok(entries.collect())
    }

    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        if size > limit {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let mut bytes = Vec::with_capacity(usize::try_from(size).unwrap_or_default());
        file.take(limit).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}
