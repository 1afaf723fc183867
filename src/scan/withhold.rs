//! Takes out of findings whatever came from a sensitive value.
//!
//! A check may quote a value, or something that it worked out from one. So the checks run again with
//! stand-ins for the sensitive values, and only words that come out alike both times are shown.

use rustc_hash::{FxHashMap, FxHashSet};

use super::run::Occurrence;
use crate::check::Finding;
use crate::value::WITHHELD;

/// `twins` are what the same checks report with stand-ins.
pub fn what_differs(occurrences: &mut [Occurrence], twins: &[Occurrence]) {
    let public: FxHashSet<&str> = twins.iter().flat_map(|twin| texts(&twin.finding)).collect();
    let identity = |each: &Occurrence| (each.fault(), each.finding.instance.clone());
    let twins: FxHashMap<_, _> = twins
        .iter()
        .map(|twin| (identity(twin), &twin.finding))
        .collect();
    for occurrence in occurrences {
        let twin = twins.get(&identity(occurrence)).copied();
        let shown = |text: &str, other: Option<&String>| match public.contains(text) {
            true => Some(text.to_owned()),
            false => shared_words(text, other?),
        };
        let finding = &mut occurrence.finding;
        let message = shown(&finding.message, twin.map(|twin| &twin.message));
        finding.message = message.unwrap_or_else(|| {
            let summary = occurrence.check.summary();
            format!("{summary} The details depend on a sensitive value, and are withheld.")
        });
        let other_help = twin.and_then(|twin| twin.help.as_ref());
        finding.help = finding
            .help
            .as_ref()
            .and_then(|help| shown(help, other_help));
        finding
            .fix
            .take_if(|fix| twin.and_then(|twin| twin.fix.as_ref()) != Some(&*fix));

        let mut others = twin.into_iter().flat_map(label_texts);
        let labels = std::iter::once(&mut finding.primary);
        for label in labels.chain(&mut finding.trace).chain(&mut finding.related) {
            label.text = shown(&label.text, others.next()).unwrap_or_default();
        }
    }
}

fn label_texts(finding: &Finding) -> impl Iterator<Item = &String> {
    let labels = std::iter::once(&finding.primary);
    labels
        .chain(&finding.trace)
        .chain(&finding.related)
        .map(|label| &label.text)
}

fn texts(finding: &Finding) -> impl Iterator<Item = &str> {
    let all = label_texts(finding)
        .chain([&finding.message])
        .chain(&finding.help);
    all.map(String::as_str)
}

/// `text` with a mark for each word that differs in `other`. `None` if the two are different sentences.
fn shared_words(text: &str, other: &str) -> Option<String> {
    let [own, other] =
        [text, other].map(|it| Vec::from_iter(it.split_inclusive(char::is_whitespace)));
    let pairs = own.iter().zip(&other);
    let differing = pairs.clone().filter(|(own, other)| own != other).count();
    let shown = |(own, other): (&&str, &&str)| match own == other {
        true => (*own).to_owned(),
        false => format!(
            "{WITHHELD}{}",
            own.trim_start_matches(|c: char| !c.is_whitespace())
        ),
    };
    (own.len() == other.len() && differing * 2 <= own.len()).then(|| pairs.map(shown).collect())
}
