//! Decides which fixes are safe, and works out the files that they give.

use std::collections::BTreeMap;
use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::run::Occurrence;
use super::{Exclusions, Fault, unfolded};
use crate::check::{Edit, Fix};
use crate::eval::Secrets;
use crate::load::Loader;
use crate::source::{FileId, Sources};
use crate::syntax::{self, Notation};

/// Keeps a fix only if every finding at its place asks for the same one and is not silenced, and if
/// it touches no download, excluded file or sensitive value, and nothing outside the checkout.
pub(super) fn keep_certain(
    occurrences: &mut [Occurrence],
    exclusions: &Exclusions,
    loader: &Loader,
    secrets: &Secrets,
) {
    let secrets = secrets.value_places();
    let mut editable = FxHashMap::default();
    let mut is_safe = |edit: &Edit| {
        let file = loader.sources().file(edit.span.file);
        let may_edit = || loader.may_edit(file) && !exclusions.holds_file(file.path());
        *editable.entry(edit.span.file).or_insert_with(may_edit)
            && secrets.overlapping(edit.span).is_empty()
    };

    let mut agreed: FxHashMap<_, Option<Fix>> = FxHashMap::default();
    for occurrence in occurrences.iter_mut() {
        let is_wanted = !occurrence.is_silenced && !occurrence.is_excluded;
        let fix = occurrence.finding.fix.take();
        let fix = fix.filter(|fix| is_wanted && fix.edits.iter().all(&mut is_safe));
        let so_far = agreed
            .entry(occurrence.place())
            .or_insert_with(|| fix.clone());
        so_far.take_if(|earlier| Some(&*earlier) != fix.as_ref());
    }
    for occurrence in occurrences {
        occurrence.finding.fix = agreed.get(&occurrence.place()).cloned().flatten();
    }
}

/// The edits to one file, and the faults that they fix.
pub struct Rewrite<'f> {
    pub file: FileId,
    pub faults: Vec<&'f Fault>,
    /// By their start. None overlaps another.
    edits: BTreeMap<u32, &'f Edit>,
}

/// By path. Of two fixes that overlap, the later one waits for the next scan.
pub fn plan<'f>(faults: &'f [Fault], sources: &Sources) -> Vec<Rewrite<'f>> {
    let mut rewrites = BTreeMap::new();
    for fault in unfolded(faults) {
        let edits = fault.finding.fix.iter().flat_map(|fix| &fix.edits);
        // Only one file at a time can be written atomically.
        let Ok(file) = edits.clone().map(|edit| edit.span.file).all_equal_value() else {
            continue;
        };
        let rewrite = rewrites
            .entry(sources.file(file).path())
            .or_insert(Rewrite {
                file,
                faults: Vec::new(),
                edits: BTreeMap::new(),
            });
        if edits.clone().all(|edit| rewrite.has_room_for(edit)) {
            rewrite
                .edits
                .extend(edits.map(|edit| (edit.span.start, edit)));
            rewrite.faults.push(fault);
        }
    }
    rewrites.into_values().collect()
}

impl Rewrite<'_> {
    fn has_room_for(&self, edit: &Edit) -> bool {
        let same_start = self.edits.get(&edit.span.start);
        let nearest = self.edits.range(..edit.span.end).next_back();
        match same_start {
            Some(other) => *other == edit,
            None => nearest.is_none_or(|(_, other)| other.span.end <= edit.span.start),
        }
    }

    /// In order, and with the file's own line ends.
    pub fn replacements(&self, sources: &Sources) -> Vec<(Range<usize>, String)> {
        let text = sources.file(self.file).text();
        let is_crlf = text
            .split_once('\n')
            .is_some_and(|(line, _)| line.ends_with('\r'));
        let line_end = if is_crlf { "\r\n" } else { "\n" };
        let replacement = |edit: &&Edit| {
            let text = edit.replacement.replace("\r\n", "\n");
            (edit.span.range(), text.replace('\n', line_end))
        };
        self.edits.values().map(replacement).collect()
    }

    /// Whether the file still holds what was scanned.
    pub fn fits(&self, on_disk: &[u8], sources: &Sources) -> bool {
        let scanned = sources.file(self.file).text().as_bytes();
        // The text that was scanned has a stand-in for each byte that is not UTF-8.
        let agrees = |(seen, now): (&u8, &u8)| seen == now || *seen == syntax::INVALID_BYTE;
        scanned.len() == on_disk.len() && scanned.iter().zip(on_disk).all(agrees)
    }

    /// The new content, from the bytes that the file holds now. An `Err` says why it is left alone.
    pub fn apply(&self, on_disk: &[u8], sources: &Sources) -> Result<Vec<u8>, &'static str> {
        let file = sources.file(self.file);
        let scanned = file.text().as_bytes();
        if !self.fits(on_disk, sources) {
            return Err("it changed during the scan, or is not UTF-8");
        }
        let replacements = self.replacements(sources);
        let text = String::from_utf8_lossy(&spliced(scanned, &replacements)).into_owned();
        let name = file.path().to_string_lossy();
        let notation = match name.ends_with(".json") {
            true => Notation::Json,
            false => Notation::Native,
        };
        let stem = name.trim_end_matches(".json");
        let is_configuration = stem.ends_with(".tf") || stem.ends_with(".tofu");
        let errors = || syntax::parse_configuration(&text, self.file, notation).errors;
        if is_configuration && !errors().is_empty() {
            return Err("the result would not parse");
        }
        Ok(spliced(on_disk, &replacements))
    }
}

/// `replacements` are in order. One that overlaps an earlier one only takes more away.
pub fn spliced(original: &[u8], replacements: &[(Range<usize>, String)]) -> Vec<u8> {
    let mut result = Vec::with_capacity(original.len());
    let mut done = 0;
    for (range, replacement) in replacements {
        if let Some(between) = original.get(done..range.start) {
            result.extend(between);
            result.extend(replacement.as_bytes());
        }
        done = range.end.max(done);
    }
    result.extend(original.get(done..).unwrap_or_default());
    result
}
