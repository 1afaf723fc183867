//! The characters that a pattern can match at all. They judge a text of which only a part is known.

use std::fmt;
use std::ops::RangeInclusive;

use itertools::Itertools;
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind};

use crate::eval::from_go_pattern;
use crate::value::Text;

pub struct Alphabet {
    all: ClassUnicode,
    /// A bit for each ASCII character, which spares most texts the search.
    ascii: u128,
}

impl Alphabet {
    pub fn of(go_pattern: &str) -> Option<Alphabet> {
        let pattern = regex_syntax::parse(&from_go_pattern(go_pattern)).ok()?;
        let mut all = ClassUnicode::empty();
        collect(&pattern, &mut all)?;
        let ranges = all.iter().map(|it| it.start()..=it.end().min('\x7f'));
        let ascii = ranges.flatten().map(|it| 1_u128 << u32::from(it)).sum();
        Some(Alphabet { all, ascii })
    }

    /// The first character of a skeleton that is not in the alphabet, and its offset.
    pub fn stranger_in(&self, skeleton: &str) -> Option<(usize, char)> {
        let mut characters = skeleton.char_indices();
        characters.find(|(_, each)| *each != Text::GAP && !self.has(*each))
    }

    fn has(&self, character: char) -> bool {
        if character.is_ascii() {
            return self.ascii >> u32::from(character) & 1 == 1;
        }
        let ranges = self.all.ranges();
        let nearest = ranges.partition_point(|range| range.end() < character);
        (ranges.get(nearest)).is_some_and(|range| range.start() <= character)
    }
}

/// In words, as far as ASCII goes.
impl fmt::Display for Alphabet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (allowed, refused): (String, String) = (' '..='~').partition(|each| self.has(*each));
        if refused.is_empty() {
            return f.write_str("printable ASCII characters");
        }
        if refused.len() < allowed.len() / 8 {
            return write!(f, "none of {refused:?}");
        }
        let has_all = |mut range: RangeInclusive<char>| range.all(|each| self.has(each));
        let kinds = [
            ("lower-case letters", 'a'..='z'),
            ("upper-case letters", 'A'..='Z'),
            ("digits", '0'..='9'),
            ("spaces", ' '..=' '),
        ];
        let kinds = kinds.iter().filter(|(_, range)| has_all(range.clone()));
        let is_named = |each: &char| kinds.clone().any(|(_, range)| range.contains(each));
        let others: String = allowed.chars().filter(|each| !is_named(each)).collect();
        let mut names = kinds
            .clone()
            .map(|(name, _)| (*name).to_owned())
            .collect_vec();
        names.extend((!others.is_empty()).then(|| format!("`{others}`")));
        let names = names.join(", ");
        f.write_str(&names.replace("lower-case letters, upper-case ", ""))
    }
}

fn collect(pattern: &Hir, all: &mut ClassUnicode) -> Option<()> {
    match pattern.kind() {
        HirKind::Class(Class::Unicode(class)) => all.union(class),
        HirKind::Class(Class::Bytes(class)) => all.union(&class.to_unicode_class()?),
        HirKind::Literal(literal) => {
            for character in str::from_utf8(&literal.0).ok()?.chars() {
                all.push(ClassUnicodeRange::new(character, character));
            }
        }
        other => {
            for inner in other.subs() {
                collect(inner, all)?;
            }
        }
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holds_every_branch_and_passes_over_gaps() {
        let alphabet = Alphabet::of(r"(\$LATEST|[a-z]\w*)").unwrap();
        assert_eq!(alphabet.stranger_in(&format!("$a_{}9", Text::GAP)), None);
        assert_eq!(alphabet.stranger_in("aé-"), Some((1, 'é')));
        assert_eq!(alphabet.to_string(), "letters, digits, `$_`");
    }
}
