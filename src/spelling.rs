//! Which known name a misspelled one stands for. Case is ignored throughout.

/// How many characters must be added, removed, replaced or swapped with a neighbour.
pub fn edits(written: &str, name: &str) -> usize {
    strsim::osa_distance(&written.to_ascii_lowercase(), &name.to_ascii_lowercase())
}

pub fn is_one_edit_apart(written: &str, name: &str) -> bool {
    written.len().abs_diff(name.len()) <= char::MAX.len_utf8() && edits(written, name) == 1
}

/// The name for a "did you mean": the first of those that need the fewest edits, if half of it is right.
pub fn nearest<'n>(written: &str, names: impl IntoIterator<Item = &'n str>) -> Option<&'n str> {
    let names = names.into_iter().map(|name| (edits(written, name), name));
    let (edits, name) = names.min_by_key(|(edits, _)| *edits)?;
    (edits <= name.len() / 2).then_some(name)
}

/// As [`nearest`], among so many names that only a typo is evidence: one edit, or two in eight characters or more.
pub fn typo_of<'n>(written: &str, names: impl IntoIterator<Item = &'n str>) -> Option<&'n str> {
    let limit = if written.len() < 8 { 1 } else { 2 };
    let is_close =
        |name: &&str| name.len().abs_diff(written.len()) <= limit && edits(written, name) <= limit;
    nearest(written, names.into_iter().filter(is_close))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_swap_is_one_edit_and_case_is_none() {
        assert!(is_one_edit_apart("GetObjcet", "getobject"));
        assert!(!is_one_edit_apart("GetObject", "getobject"));
        assert!(!is_one_edit_apart("PutObject", "GetObject"));
    }

    #[test]
    fn a_hint_allows_more_edits_than_a_typo() {
        let names = ["production", "staging"];
        assert_eq!(nearest("product", names), Some("production"));
        assert_eq!(typo_of("product", names), None);
        assert_eq!(typo_of("prodction", names), Some("production"));
        assert_eq!(nearest("test", names), None);
    }
}
