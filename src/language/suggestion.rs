//! The name that was meant, and whether it is safe to put it in without asking.

use itertools::Itertools;

use crate::spelling::{nearest, typo_of};

/// Among shorter names, one edit gives another name rather than a typo.
const SHORTEST_TYPO: usize = 4;
/// The longest name that is compared, since a comparison costs the product of two lengths.
const MAX_NAME_BYTES: usize = 200;

pub struct Suggestion {
    pub name: String,
    pub is_certain: bool,
}

impl Suggestion {
    pub fn among<'n>(written: &str, names: impl IntoIterator<Item = &'n str>) -> Option<Self> {
        if written.len() > MAX_NAME_BYTES {
            return None;
        }
        let names = names.into_iter();
        let names = names
            .filter(|name| name.len() <= MAX_NAME_BYTES)
            .collect_vec();
        let name = nearest(written, names.iter().copied())?;
        let mut typos = names.iter().filter_map(|name| typo_of(written, [*name]));
        let is_only_typo = typos.next() == Some(name) && typos.next().is_none();
        Some(Suggestion {
            name: name.to_owned(),
            is_certain: is_only_typo
                && written.len() >= SHORTEST_TYPO
                && !are_siblings(written, name),
        })
    }

    /// The suggestion as a whole reference, such as `var.name`.
    pub fn after(self, prefix: &str) -> Suggestion {
        let name = format!("{prefix}{}", self.name);
        Suggestion { name, ..self }
    }
}

/// `subnet_1` and `subnet_2`, or `zone_a` and `zone_b`, name different things.
fn are_siblings(one: &str, other: &str) -> bool {
    let marks = |name: &str| {
        let letters = name.split(['_', '-']).filter(|word| word.len() == 1);
        let digits = name.matches(|each: char| each.is_ascii_digit());
        letters.chain(digits).collect::<String>()
    };
    marks(one) != marks(other)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_lone_typo_is_certain() {
        for (written, names, is_certain) in [
            ("regoin", &["region", "zone"][..], true),
            ("subnet_c", &["subnet_a"], false),
            ("server2", &["server1"], false),
            ("buckt", &["bucket", "bucks"], false),
            ("environ", &["environment"], false),
            ("ip", &["id"], false),
        ] {
            let found = Suggestion::among(written, names.iter().copied()).unwrap();
            assert_eq!(found.is_certain, is_certain, "{written}");
        }
    }
}
