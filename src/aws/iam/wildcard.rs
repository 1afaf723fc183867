//! IAM's `*` and `?` in wholly known ASCII names, such as actions and condition keys.
//!
//! These run in the innermost loops, so they allocate nothing.

/// Whether `text` holds `*` or `?`.
pub fn has_wildcard(text: &str) -> bool {
    text.contains(['*', '?'])
}

pub fn any_matches(patterns: &[&str], name: &str) -> bool {
    patterns.iter().any(|pattern| matches(pattern, name))
}

/// Whether `pattern` matches the whole of `name`, ignoring case.
pub fn matches(pattern: &str, name: &str) -> bool {
    let (mut pattern, mut name) = (pattern.as_bytes(), name.as_bytes());
    // What follows the latest `*`, and the text that it has not yet swallowed.
    let mut retry: Option<(&[u8], &[u8])> = None;
    loop {
        match (pattern, name, retry) {
            ([b'*'], _, _) | ([], [], _) => return true,
            ([b'*', rest @ ..], _, _) => {
                pattern = rest;
                retry = Some((rest, name));
            }
            ([wanted, pattern_rest @ ..], [found, name_rest @ ..], _)
                if *wanted == b'?' || wanted.eq_ignore_ascii_case(found) =>
            {
                (pattern, name) = (pattern_rest, name_rest);
            }
            (_, _, Some((after_star, [_, unswallowed @ ..]))) => {
                (pattern, name) = (after_star, unswallowed);
                retry = Some((pattern, name));
            }
            _ => return false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random(rng: &mut fastrand::Rng, alphabet: &str) -> String {
        (0..rng.usize(..7))
            .filter_map(|_| rng.choice(alphabet.chars().collect::<Vec<_>>()))
            .collect()
    }

    #[test]
    fn agrees_with_the_wildmatch_crate() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let (pattern, name) = (random(&mut rng, "aB*?"), random(&mut rng, "Abc"));
            let expected = wildmatch::WildMatch::new_case_insensitive(&pattern).matches(&name);
            assert_eq!(matches(&pattern, &name), expected, "{pattern} on {name}");
        }
    }
}
