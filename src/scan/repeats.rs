//! Shows one mistake that is repeated many times as one finding.
//!
//! This comes last, so that comments, baselines and `--since` have acted on each repeat.

use std::ffi::OsStr;
use std::path::Path;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Fault, blanks, merge};
use crate::check::{Author, Finding, Kind, Level, Repeats};
use crate::source::{Sources, Span};

/// Two in different places may be chance.
const MIN_REPEATS: usize = 3;

/// A fault, and how many repeats it stands for.
struct Repeated {
    fault: Fault,
    count: usize,
}

/// What the repeats of one mistake share.
#[derive(PartialEq, Eq, Hash)]
struct Likeness<'f> {
    check: &'f str,
    level: Level,
    /// `None` where the scene tells what they share.
    message: Option<&'f str>,
    scene: Scene<'f>,
}

#[derive(PartialEq, Eq, Hash)]
enum Scene<'f> {
    /// A place in a module, which many callers lead to.
    Place(Span),
    /// Where a value is written that does harm wherever it is used.
    Value(Span),
    /// A name that several roots take.
    Name(&'f str),
    /// A block that was copied, with its header and the faulty text, between files of one name.
    Block {
        file: &'f OsStr,
        header: &'f str,
        text: &'f str,
    },
    /// A block that does not fit what it uses, and what is said of it apart from the names.
    Misfit { header: Span, wording: String },
    /// A root, throughout which one faulty statement or rule was pasted.
    Pasted(&'f Path),
    /// What Terraform refuses stops a module as a whole, so its repeats are mended together.
    Folder(&'f Path),
    /// One decision about a root, such as on a runtime or on the provider's version, mends them all.
    Root(&'f Path),
    /// The whole scan, whose roots share one misunderstanding of a service.
    Estate,
    /// Files of one name, which were copied from one another, and the text or the message that they share.
    Copy { file: &'f OsStr, shared: &'f str },
}

type SceneOf = for<'f> fn(&'f Fault, &'f Sources) -> Option<Scene<'f>>;

pub fn fold(faults: &mut Vec<Fault>, sources: &Sources) {
    let of_blanks = blanks::fold(faults, sources);
    let single = faults.drain(..).map(|fault| Repeated { fault, count: 1 });
    let near = fold_within(single.collect(), place_or_folder, sources);
    let by_value = fold_within(near, value, sources);
    let by_root = fold_within(by_value, root, sources);
    let by_name = fold_within(by_root, name, sources);
    let by_block = fold_within(by_name, misfit, sources);
    let by_copy = fold_within(by_block, copy, sources);
    let all = fold_within(by_copy, estate, sources).into_iter();
    faults.extend(all.map(|Repeated { mut fault, count }| {
        if count > 1 {
            fault.finding.message += &format!(" ({count} times)");
        }
        fault
    }));
    if !of_blanks.is_empty() {
        faults.extend(of_blanks);
        merge::sort(faults, sources);
    }
}

fn fold_within(all: Vec<Repeated>, scene_of: SceneOf, sources: &Sources) -> Vec<Repeated> {
    let first_of = firsts(&all, scene_of, sources);
    let mut kept: Vec<Repeated> = Vec::new();
    let mut positions = FxHashMap::default();
    for (index, repeat) in all.into_iter().enumerate() {
        match first_of.get(&index).and_then(|first| positions.get(first)) {
            Some(&position) => {
                let first: &mut Repeated = &mut kept[position];
                first.fault.add_repeat(repeat.fault);
                first.count += repeat.count;
            }
            None => {
                positions.insert(index, kept.len());
                kept.push(repeat);
            }
        }
    }
    kept
}

/// By the index of each repeat, that of the first of its like. `--fix` needs each edit by itself.
fn firsts(all: &[Repeated], scene_of: SceneOf, sources: &Sources) -> FxHashMap<usize, usize> {
    let faults = all.iter().map(|each| &each.fault).enumerate();
    let groups = faults
        .filter(|(_, fault)| fault.finding.fix.is_none())
        .filter_map(|(index, fault)| Some((Likeness::of(fault, scene_of(fault, sources)?), index)))
        .into_group_map();
    let count = |group: &[usize]| group.iter().map(|index| all[*index].count).sum::<usize>();
    let repeated = groups
        .iter()
        .filter(|(likeness, group)| match likeness.scene {
            Scene::Copy { .. } | Scene::Block { .. } | Scene::Misfit { .. } => {
                group.len() >= MIN_REPEATS
            }
            Scene::Folder(_) | Scene::Pasted(_) | Scene::Estate => count(group) >= MIN_REPEATS,
            Scene::Place(_) | Scene::Value(_) | Scene::Name(_) | Scene::Root(_) => true,
        });
    repeated
        .flat_map(|(_, group)| group.iter().map(|index| (*index, group[0])))
        .collect()
}

fn place_or_folder<'f>(fault: &'f Fault, sources: &'f Sources) -> Option<Scene<'f>> {
    let place = fault.finding.primary.span;
    let is_invalid = fault.finding.claim.kind == Kind::Invalid && place != Span::NOWHERE;
    let folder = is_invalid.then(|| sources.file(place.file).path().parent());
    Some(folder.flatten().map_or(Scene::Place(place), Scene::Folder))
}

fn root<'f>(fault: &'f Fault, _: &'f Sources) -> Option<Scene<'f>> {
    let root = &fault.instances.first()?.root;
    let claim = fault.finding.claim;
    match fault.check.repeats {
        _ if claim == Kind::Invalid.assumed() => Some(Scene::Root(root)),
        Repeats::OneMisuse => Some(Scene::Root(root)),
        Repeats::Pasted => (!claim.is_advice()).then_some(Scene::Pasted(root)),
        Repeats::Unrelated => None,
    }
}

fn estate<'f>(fault: &'f Fault, _: &'f Sources) -> Option<Scene<'f>> {
    (fault.check.repeats == Repeats::OneMisuse).then_some(Scene::Estate)
}

fn value<'f>(fault: &'f Fault, _: &'f Sources) -> Option<Scene<'f>> {
    let written = fault.finding.trace.first()?.span;
    (!fault.finding.claim.is_advice()).then_some(Scene::Value(written))
}

fn name<'f>(fault: &'f Fault, _: &'f Sources) -> Option<Scene<'f>> {
    fault.finding.if_also_taken.as_deref().map(Scene::Name)
}

fn misfit<'f>(fault: &'f Fault, _: &'f Sources) -> Option<Scene<'f>> {
    let Finding {
        claim,
        block,
        message,
        ..
    } = &fault.finding;
    let unquoted = || {
        message
            .split(['`', '"'])
            .step_by(2)
            .flat_map(str::split_whitespace)
    };
    let is_misfit = claim.kind == Kind::Invalid && *block != Span::NOWHERE;
    is_misfit.then(|| Scene::Misfit {
        header: *block,
        wording: unquoted()
            .filter(|word| !word.starts_with("var."))
            .join(" "),
    })
}

fn copy<'f>(fault: &'f Fault, sources: &'f Sources) -> Option<Scene<'f>> {
    let place = fault.finding.primary.span;
    let is_mended_alike =
        fault.check.repeats == Repeats::OneMisuse || fault.finding.claim.kind == Kind::Invalid;
    if place == Span::NOWHERE {
        return None;
    }
    let file = sources.file(place.file).path().file_name()?;
    if !is_mended_alike {
        let header = fault.finding.block;
        return (header != Span::NOWHERE && fault.check.author != Author::User).then(|| {
            Scene::Block {
                file,
                header: sources.snippet(header),
                text: sources.snippet(place),
            }
        });
    }
    Some(Scene::Copy {
        file,
        // Terraform's refusals name what is wrong; a misuse of a service names values, which copies vary.
        shared: match fault.finding.claim.kind {
            Kind::Invalid => &fault.finding.message,
            _ => sources.snippet(place),
        },
    })
}

impl<'f> Likeness<'f> {
    fn of(fault: &'f Fault, scene: Scene<'f>) -> Likeness<'f> {
        let varies = match scene {
            Scene::Copy { .. } | Scene::Misfit { .. } => true,
            // One argument is misused in one way, whichever values reach it.
            Scene::Place(_) => fault.check.repeats == Repeats::OneMisuse,
            _ => false,
        };
        Likeness {
            check: &fault.check.id,
            level: fault.level,
            message: (!varies).then_some(&fault.finding.message),
            scene,
        }
    }
}
