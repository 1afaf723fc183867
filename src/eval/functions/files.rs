//! Functions on files and paths.
//!
//! A file that cannot be read is unknown and no failure, since it may be written before Terraform runs.

use std::path::PathBuf;

use base64::Engine;
use sha2::Digest;
use smol_str::{SmolStr, format_smolstr};

use super::encoding::{BASE64, hex, in_base64};
use super::{Call, Outcome, Stop};
use crate::eval::failure::{Failure, Mistake};
use crate::eval::names::unknown_place;
use crate::load::ReadError;
use crate::source::{FileId, Span};
use crate::strings::composed;
use crate::value::{Encoding, ListKind, Origin, Reason, Step, StepKind, Unknown, Value};

const STEPS_PER_LOOKUP: usize = 100;

fn path(call: &Call) -> Outcome<PathBuf> {
    let path = call.string(0)?;
    if is_in_home(&path) {
        return Err(unreadable(call, &ReadError::Outside));
    }
    call.host.spend(STEPS_PER_LOOKUP, call.span)?;
    let path = call.host.locate(&path);
    call.host.note_path(&path);
    Ok(path)
}

fn is_in_home(path: &str) -> bool {
    path.starts_with('~')
}

fn unreadable(call: &Call, error: &ReadError) -> Stop {
    let path = call.arguments.first().filter(|it| !it.size().sensitive);
    let path = path.and_then(Value::as_str).unwrap_or("a file");
    let detail = format_smolstr!("{}() cannot read {path}: {error}", call.name);
    Stop::Because(Unknown::new(Reason::File, detail, call.span))
}

/// Loads the text file that the first argument names.
pub fn read(call: &Call) -> Outcome<FileId> {
    let file = call.host.loader().read(&path(call)?);
    if file == Err(ReadError::NotFound) {
        report_missing(call)?;
    }
    file.map_err(|error| unreadable(call, &error))
}

/// Only for text. What is hashed or sent as bytes is usually the product of a build.
fn report_missing(call: &Call) -> Outcome<()> {
    // A folder that is missing whole is more likely built, or a submodule, than misspelt.
    let (loader, file) = (call.host.loader(), path(call)?);
    if !file.parent().is_some_and(|dir| loader.files().is_dir(dir)) || loader.is_ignored(&file) {
        return Ok(());
    }
    let path = call.value(0)?;
    let message = call.message(format_args!("there is no file at {}", call.text(0)?));
    let failure = Failure::of(Mistake::MissingFile, call.span, message);
    call.host.report(&failure.culprit(path));
    Ok(())
}

fn read_bytes(call: &Call) -> Outcome<Vec<u8>> {
    let bytes = call.host.loader().read_bytes(&path(call)?);
    let bytes = bytes.map_err(|error| unreadable(call, &error))?;
    call.spend_on_bytes(bytes.len())?;
    Ok(bytes)
}

pub fn through_call(call: &Call, value: Value) -> Value {
    let name = format_smolstr!("{}()", call.name);
    value.through(Step::new(StepKind::File, name, call.span))
}

pub fn file(call: &Call) -> Outcome {
    let file = read(call)?;
    let text = call.host.loader().sources().file(file).text();
    call.reserve(text.len())?;
    let content = SmolStr::new(composed(text));
    let origin = Origin::literal(&content, Span::new(file, 0..text.len()));
    Ok(through_call(call, Value::string(content, origin)))
}

pub fn filebase64(call: &Call) -> Outcome {
    let bytes = read_bytes(call)?;
    match file(call) {
        Ok(source) => in_base64(call, Encoding::Base64, source, Some(&bytes)),
        Err(Stop::Because(_)) => Ok(call.new_string(BASE64.encode(bytes))),
        Err(stop) => Err(stop),
    }
}

fn digest<'a, D: Digest + 'static>(call: &Call<'a>) -> Outcome<&'a [u8]> {
    let digest = call.host.loader().digest::<D>(&path(call)?);
    let digest = digest.map_err(|error| unreadable(call, &error))?;
    call.spend_on_bytes(digest.length)?;
    Ok(&digest.bytes)
}

pub fn hex_digest<D: Digest + 'static>(call: &Call) -> Outcome {
    Ok(call.new_string(hex(digest::<D>(call)?)))
}

pub fn base64_digest<D: Digest + 'static>(call: &Call) -> Outcome {
    Ok(call.new_string(BASE64.encode(digest::<D>(call)?)))
}

fn yet_to_be_built(call: &Call) -> Stop {
    let why = format_smolstr!(
        "{}() asks for what git ignores, and a build may write",
        call.name
    );
    Stop::Because(Unknown::because(why, call.span))
}

pub fn fileexists(call: &Call) -> Outcome {
    let (loader, file) = (call.host.loader(), path(call)?);
    let exists = loader
        .is_file(&file)
        .map_err(|error| unreadable(call, &error))?;
    if !exists && loader.is_ignored(&file) {
        return Err(yet_to_be_built(call));
    }
    Ok(call.new_truth(exists))
}

pub fn fileset(call: &Call) -> Outcome {
    let (loader, dir, pattern) = (call.host.loader(), path(call)?, call.string(1)?);
    let names = loader
        .file_set(&dir, &pattern)
        .map_err(|error| unreadable(call, &error))?;
    if names.is_empty() && loader.is_ignored(&dir.join(&*pattern)) {
        return Err(yet_to_be_built(call));
    }
    call.host
        .spend(STEPS_PER_LOOKUP + names.len() * 10, call.span)?;
    Ok(call.new_list(ListKind::Set, names.iter().map(|it| call.new_string(it))))
}

pub fn pathexpand(call: &Call) -> Outcome {
    match is_in_home(&call.string(0)?) {
        true => Err(Stop::Because(call.not_evaluated())),
        false => call.string_value(0),
    }
}

pub fn abspath(call: &Call) -> Outcome {
    let given = PathBuf::from(&*call.string(0)?);
    let path = match call.host.working_dir() {
        Some(dir) => dir.join(given),
        None if given.is_absolute() => given,
        None => return Ok(unknown_place(call.span)),
    };
    let path = path
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/");
    Ok(call.new_string(clean(&path)))
}

pub fn basename(call: &Call) -> Outcome {
    let path = call.string(0)?;
    let last = path.split('/').rfind(|name| !name.is_empty());
    Ok(call.new_string(last.unwrap_or(if path.is_empty() { "." } else { "/" })))
}

pub fn dirname(call: &Call) -> Outcome {
    Ok(call.new_string(clean(call.string(0)?.trim_end_matches(|c| c != '/'))))
}

/// The shortest path that means the same, going by the text alone.
fn clean(path: &str) -> String {
    let is_absolute = path.starts_with('/');
    let mut names = Vec::new();
    for name in path.split('/').filter(|name| !matches!(*name, "" | ".")) {
        let went_up = name == ".." && (names.pop_if(|last| *last != "..").is_some() || is_absolute);
        if !went_up {
            names.push(name);
        }
    }
    match names.join("/") {
        joined if is_absolute => format!("/{joined}"),
        joined if joined.is_empty() => ".".to_owned(),
        joined => joined,
    }
}
