//! Seeded properties of the readers. Set `TFSCAN_FUZZ_ROUNDS` to run them for longer.

use fastrand::Rng;

use super::{configuration, file, print, spans};
use crate::source::Place;
use crate::syntax::*;

const JSON: &str = r#"{"variable": {"v": {"type": "map(any)", "default": {"a": [1.5e3, null]}}},
  "resource": {"t": {"n": {"provider": "aws.b", "a": "é\n${f(\"\u00e9\", {b = 1})} $${c}",
  "dynamic": {"d": {"for_each": true, "content": [{"e": "%{ if f ~} \ud83d\ude00 %{ endif }"}]}}}}}}"#;

const FRAGMENTS: &[&str] = &[
    "\"",
    "\\",
    "\\\"",
    "\\u",
    "${",
    "%{",
    "$$",
    "~}",
    "{",
    "}",
    "[",
    "]",
    "(",
    ")",
    ",",
    ".",
    "...",
    ":",
    "::",
    "=",
    "=>",
    "?",
    "-",
    "*",
    "\n",
    "\r",
    " ",
    "#",
    "/*",
    "*/",
    "<<E\n",
    "<<-E\n",
    "\nE\n",
    "for ",
    "0",
    "0x",
    "1e",
    "_",
    "é",
    "😀",
    "\u{a0}",
    "\u{feff}",
    "%{ else }",
    "variable v {",
];

pub fn seeds() -> std::ops::Range<u64> {
    let rounds = std::env::var("TFSCAN_FUZZ_ROUNDS").ok();
    0..rounds.map_or(1000, |rounds| rounds.parse().unwrap())
}

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// An expression full of what needs normalizing, and how its tree must print.
pub fn expression(rng: &mut Rng, depth: usize) -> (String, String) {
    if depth == 0 {
        let (text, printed) = pick(
            rng,
            &[
                ("a.1b", "a.1b"),
                ("0x10", "16"),
                ("é.b[0]", "é.b[0]"),
                ("\"\"", "''"),
                ("\"é\\t%{x} $${y}\"", "'é\t%{x} ${y}'"),
                ("(<<E\nE\n)", "''"),
                ("(<<-E\n  E é\n   ${a}\n E\n)", "'E é\n <a>\n'"),
            ],
        );
        return (text.into(), printed.into());
    }
    let mut child = || {
        let depth = rng.usize(..depth);
        expression(rng, depth)
    };
    let ((a, printed_a), (b, printed_b)) = (child(), child());
    let gap = pick(rng, &[" ", "\r\n", " /* é */ ", " # \"é\n"]);
    let separator = pick(rng, &[",", "\n", "\r\n", " // é\n", " ,\n"]);
    let key = pick(rng, &["k", "é", "c_7.2-x"]);
    match rng.usize(..5) {
        0 => (
            format!("[{a},{gap}{b}]"),
            format!("[{printed_a}, {printed_b}]"),
        ),
        1 => (
            format!("({a}{gap}+ {b})"),
            format!("(Add {printed_a}, {printed_b})"),
        ),
        2 => (
            format!("\"é${{{a}}}\\\\${{{gap}{b}}}\""),
            format!("'é<{printed_a}>\\<{printed_b}>'"),
        ),
        3 => (
            format!("[for{gap}x in {a} : {b}]"),
            format!("(for x in {printed_a}: {printed_b})"),
        ),
        _ => (
            format!("{{{gap}{key} = {a}{separator}{key} = {b}{gap}}}"),
            format!("{{'{key}': {printed_a}, '{key}': {printed_b}}}"),
        ),
    }
}

fn native_file(rng: &mut Rng) -> (String, String) {
    let (value, printed) = expression(rng, 4);
    let mark = pick(rng, &["", "\u{feff}"]);
    (
        format!("{mark}r \"é\" {{\n  \"a\" = 1, a = {value}\n}}\n"),
        format!("r é {{a = {printed}}}"),
    )
}

#[test]
fn normalizing_keeps_the_meaning_and_every_span() {
    for seed in seeds() {
        let (text, expected) = native_file(&mut Rng::with_seed(seed));
        let body = configuration(&text, Notation::Native).body;
        assert_eq!(print::body(&body), expected, "{text}");
        spans::check_body(&text, &body);
    }
}

fn mutate(rng: &mut Rng, text: &mut String) {
    for _ in 0..rng.usize(1..4) {
        let start = text.floor_char_boundary(rng.usize(..=text.len()));
        let end = text.floor_char_boundary(start + pick(rng, &[0, 0, 1, 3, 10, 1000]));
        let fragment = if rng.u8(..4) == 0 {
            ""
        } else {
            pick(rng, FRAGMENTS)
        };
        text.replace_range(start..end, fragment);
    }
}

#[test]
fn damaged_text_gives_a_true_tree_or_a_located_error() {
    for seed in seeds() {
        let rng = &mut Rng::with_seed(seed);
        let (mut text, notation) = match rng.u8(..3) {
            0 => (JSON.to_owned(), Notation::Json),
            _ => (native_file(rng).0, Notation::Native),
        };
        mutate(rng, &mut text);
        let mut value = expression(rng, 3).0;
        mutate(rng, &mut value);
        let check_body = |body: Body| spans::check_body(&text, &body);
        let check_value = |expr: Expr| spans::check_expr(&value, &expr);
        let parsed = parse_configuration(&text, file(), notation);
        check_body(parsed.body);
        let first_error = parsed.errors.first().map(|error| error.problem.clone());
        let results = [
            (&text, first_error.map_or(Ok(()), Err)),
            (
                &text,
                parse_variables(&text, file(), notation).map(check_body),
            ),
            (
                &text,
                parse_legacy_configuration(&text, file(), &parsed.errors).map(drop),
            ),
            (&text, parse_legacy_variables(&text, file()).map(drop)),
            (&value, parse_expression(&value, file()).map(check_value)),
            (&value, parse_template(&value, file()).map(check_value)),
        ];
        for (text, result) in results {
            if let Err(error) = result {
                let is_located =
                    matches!(error.place, Place::Span(span) if text.get(span.range()).is_some());
                assert!(is_located, "{error:?} in {text}");
            }
        }
    }
}
