//! What is left of a file that has syntax errors.

use fastrand::Rng;
use itertools::Itertools;

use super::random::{expression, pick, seeds};
use super::{file, print, spans};
use crate::source::Place;
use crate::syntax::limits::MAX_SYNTAX_ERRORS;
use crate::syntax::*;

const ABOVE: &str = "variable \"above\" {\n  default = null\n}\n";
const BELOW: &str = "# why\noutput \"below\" {\n  value = 2\n}\n";
const GHOST: &str = "resource \"t\" \"ghost\" {\n  a = 1\n}\n";

fn parse(text: &str) -> ParsedFile {
    let parsed = parse_configuration(text, file(), Notation::Native);
    spans::check_body(text, &parsed.body);
    parsed
}

fn names(parsed: &ParsedFile) -> String {
    let blocks = parsed.body.blocks.iter();
    blocks.filter_map(|block| block.labels.last()).join(" ")
}

fn resource(body: &str) -> String {
    format!("resource \"t\" \"n\" {{\n{body}\n}}\n")
}

#[test]
fn an_error_costs_its_block_and_no_text_becomes_a_block() {
    let bodies = [
        "  a =",
        "  a = var.",
        "  a = \"open",
        "  a = \"arn:aws:s3:::b/*",
        "  a = \"${var.a",
        "  a = \"${var.a\"",
        "  a = \"%{ if true }\"",
        "  a = f([1,",
        "  a = 1)",
        "  a = {",
        "  rule {\n  data {\n  }",
        "  a = 1\n  }\n  b = 2\n  rule {}",
        "a = 1\n}\nb = 2\nrule {\n}",
        "  a = <<E\n{\n  \"b\": 1\n}",
        &format!("  a = <<E\n{GHOST}{GHOST}"),
        &format!("  a = <<E junk\n{GHOST}E"),
        &format!("  a = <E\n{GHOST}E"),
        &format!("  a = f(\"b, <<E\n{GHOST}E\n)"),
        &format!("  a = {{\n  b = <<-E\n}}\n{GHOST}  E"),
        &format!("  a = {{\n/*\n}}\n{GHOST}*/"),
    ];
    let headers = [
        "resou\n",
        "resource \"aws_\n",
        "resource \"t\" \"n\"\n  a = 1\n}\n",
        "resource \"t \"n\" {\n  a = 1\n}\n",
        "resource \"t\" \"n\" {\n",
        "resou\n<>\nresou\n",
    ];
    let broken = bodies.map(resource).into_iter();
    for broken in broken.chain(headers.map(|text| format!("locals {{}}\n{text}"))) {
        for line_end in ["\n", "\r\n"] {
            let text = format!("\u{feff}{ABOVE}{broken}{BELOW}").replace('\n', line_end);
            let parsed = parse(&text);
            assert_eq!(names(&parsed), "above below", "{text}");
            let [error] = &*parsed.errors else {
                panic!("{text}: {:?}", parsed.errors)
            };
            assert!(matches!(error.problem.place, Place::Span(at) if error.skipped.contains(at)));
        }
    }
}

#[test]
fn a_half_typed_header_spares_the_block_above() {
    assert_eq!(names(&parse(&format!("{ABOVE}resou"))), "above");
}

#[test]
fn text_that_may_never_end_costs_the_rest_of_the_file() {
    for open in ["/*", "a = <<E\n{"] {
        let parsed = parse(&format!("{ABOVE}{}{GHOST}", resource(open)));
        assert_eq!((names(&parsed), parsed.errors.len()), ("above".into(), 1));
    }
}

#[test]
fn errors_are_reported_up_to_a_limit() {
    for body in ["a = {", "a = \"${", "a = <<E"] {
        let file_with = |count| parse(&format!("{ABOVE}{}{BELOW}", resource(body).repeat(count)));
        let at_limit = file_with(MAX_SYNTAX_ERRORS);
        assert_eq!(names(&at_limit), "above below");
        assert_eq!(at_limit.errors.len(), MAX_SYNTAX_ERRORS);
        let past_limit = file_with(10_000);
        assert_eq!(names(&past_limit), "above");
        let last = &past_limit.errors[MAX_SYNTAX_ERRORS..];
        assert!(matches!(last, [last] if last.problem.message.contains("more than 20")));
    }
}

fn block(rng: &mut Rng, index: usize) -> String {
    let indent = pick(rng, &["", "  ", "\t"]);
    let (value, _) = expression(rng, 3);
    // A word of its own, or an unclosed heredoc would rightly run on to the next block's.
    let value = value.replace('E', &format!("E{index}"));
    let text = pick(rng, &["", GHOST]);
    format!(
        "resource \"t\" \"n{index}\" {{\n{indent}a = {value}\n{indent}rule {{\n\
         {indent}b = <<T{index}\n{text}T{index}\n{indent}}}\n/*\n{text}*/\n}}\n"
    )
}

/// Adds or removes one character of the expression, or one of the block's own lines.
fn damage(rng: &mut Rng, block: &str, index: usize) -> String {
    let value = block.find("a = ").unwrap()..block.find("rule {").unwrap();
    let at = block.floor_char_boundary(rng.usize(value));
    let (before, after) = block.split_at(at);
    // A brace that also spoils a heredoc's word leaves no telling where the heredoc ends.
    let line = before.rsplit('\n').next().unwrap().to_owned() + after.lines().next().unwrap();
    let openers = if line.contains('E') {
        ["(", "["]
    } else {
        ["{", "${"]
    };
    let opener = pick(rng, &openers);
    match rng.u8(..6) {
        0 => block.strip_suffix("}\n").unwrap().to_owned(),
        1 => block.replace("rule {\n", ""),
        2 => block.replace(&format!("\nT{index}\n"), "\n"),
        3 => format!("{before}{}", &after[after.ceil_char_boundary(1)..]),
        _ => {
            let extra = pick(rng, &[opener, "\"", "}", "[", ")", "=", "\n", "'", "\\"]);
            format!("{before}{extra}{after}")
        }
    }
}

#[test]
fn breaking_one_block_leaves_the_trees_of_the_others() {
    for seed in seeds().step_by(4) {
        let rng = &mut Rng::with_seed(seed);
        let mut blocks = (0..4).map(|index| block(rng, index)).collect_vec();
        let mut expected = parse(&blocks.concat()).body;
        let index = rng.usize(..blocks.len());
        blocks[index] = damage(rng, &blocks[index], index);
        let text = blocks.concat();
        let parsed = parse(&text);
        if !parsed.errors.is_empty() {
            expected.blocks.remove(index);
            assert_eq!(print::body(&parsed.body), print::body(&expected), "{text}");
            assert_eq!(parsed.errors.len(), 1, "{text}");
        }
    }
}
