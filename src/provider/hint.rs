//! What a name or a value that the provider does not know probably stands for.

use itertools::Itertools;
use smol_str::SmolStr;

use super::releases::{Releases, Versions};
use crate::load::Version;
use crate::spelling;

/// Comparing spellings takes time by the product of their lengths, and no provider has so long a name.
const MAX_NAME_BYTES: usize = 256;

#[derive(Clone, Debug)]
pub enum Hint {
    /// So near a miss that no release would add it as a name of its own.
    Typo {
        meant: SmolStr,
        /// No other name is that near, and nothing else would have to change.
        is_only: bool,
    },
    Similar(SmolStr),
    /// The newest sampled version that has it.
    RemovedAfter(Version),
    /// The newest sampled version that does not have it yet.
    AddedAfter(Version),
    None,
}

impl Hint {
    /// For a name that only other versions have. Nothing is known of those outside `seen`.
    pub(super) fn of_versions(
        having: Versions,
        seen: Versions,
        releases: &Releases,
    ) -> Option<Hint> {
        let (oldest, newest) = having.oldest().zip(having.newest())?;
        if oldest > releases.allowed.newest()? {
            let lacking = seen & Versions::before(oldest);
            releases.version(lacking.newest()?).map(Hint::AddedAfter)
        } else {
            releases.version(newest).map(Hint::RemovedAfter)
        }
    }

    /// Names that differ in their digits, as `ipv4` and `ipv6` do, are often siblings.
    pub(super) fn of_name(written: &str, names: &[&str]) -> Hint {
        let digits = |text: &str| text.matches(char::is_numeric).join("");
        Hint::among(written, names, |name| digits(name) == digits(written))
    }

    /// A value with a digit is often one of a series, such as `m8g.large`, whose next is a letter away.
    pub(super) fn of_value(written: &str, values: &[&str]) -> Hint {
        let plain = |text: &str| text.to_lowercase().matches(char::is_alphanumeric).join("");
        let is_of_series = written.contains(char::is_numeric);
        Hint::among(written, values, |value| {
            !is_of_series || plain(value) == plain(written)
        })
    }

    fn among(written: &str, names: &[&str], may_be_mistyped: impl Fn(&str) -> bool) -> Hint {
        if written.len() > MAX_NAME_BYTES {
            return Hint::None;
        }
        let is_near = |name: &&str| spelling::typo_of(written, [*name]).is_some();
        let near = names.iter().copied().filter(is_near).collect_vec();
        let mistyped = near.iter().copied().filter(|name| may_be_mistyped(name));
        if let Some(meant) = spelling::typo_of(written, mistyped) {
            let edits = |name: &&str| spelling::edits(written, name);
            return Hint::Typo {
                meant: meant.into(),
                is_only: near.iter().copied().min_set_by_key(edits) == [meant],
            };
        }
        let similar = spelling::nearest(written, names.iter().copied());
        similar.map_or(Hint::None, |name| Hint::Similar(name.into()))
    }

    /// Whether a release that is not sampled might have the name.
    pub(super) fn leaves_room(&self) -> bool {
        matches!(self, Hint::Similar(_) | Hint::None)
    }

    pub fn typo_of(&self) -> Option<&str> {
        match self {
            Hint::Typo { meant, .. } => Some(meant),
            _ => None,
        }
    }
}
