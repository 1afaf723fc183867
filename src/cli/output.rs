//! Standard output, standard error and report files.

use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;

use super::replace::{HardLinks, replace};
use super::{Error, Outcome};

/// A reader that closes the pipe has seen all that it wants, so that is no error.
pub fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome<()> {
    match buffered(io::stdout().lock(), write) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

pub fn to_stderr(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
    // There is nowhere left to report that this failed.
    let _ = buffered(io::stderr().lock(), write);
}

/// A report. A file gets all of it or none, while a pipe or a device is written as it comes.
pub fn to_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome<()> {
    if !is_stream(path) {
        return to_regular_file(path, HardLinks::Leave, write);
    }
    let stream = File::options().append(true).open(path);
    let written = stream.and_then(|stream| buffered(stream, write));
    written.map_err(|error| unwritten(path, &error))
}

/// One of the user's own files, which stays the same file under all its names.
pub fn replace_file(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Outcome<()> {
    to_regular_file(path, HardLinks::Keep, write)
}

/// `/dev/stdout` and its kin are streams even when they lead to a file, which is then already open.
pub fn is_stream(path: &Path) -> bool {
    let mut descriptors = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"].into_iter();
    descriptors.any(|prefix| path.starts_with(prefix))
        || path.metadata().is_ok_and(|target| !target.is_file())
}

fn to_regular_file(
    path: &Path,
    hard_links: HardLinks,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Outcome<()> {
    let mut content = Vec::new();
    let written = write(&mut content).and_then(|()| replace(path, &content, hard_links));
    written.map_err(|error| unwritten(path, &error))
}

fn unwritten(path: &Path, error: &io::Error) -> Error {
    Error(format!("{}: cannot be written: {error}", path.display()))
}

fn buffered(
    sink: impl Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = BufWriter::new(sink);
    write(&mut out)?;
    out.flush()
}

pub fn stdout_takes_colour() -> bool {
    let is_declined = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
    io::stdout().is_terminal() && !is_declined && !is_dumb
}
