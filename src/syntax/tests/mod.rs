//! The readers, through a printed form of their trees.

mod print;
mod random;
mod recovery;
mod spans;

use super::*;
use crate::source::{Place, Provenance, Sources};

fn file() -> FileId {
    Sources::default().add("main.tf".into(), String::new(), Provenance::Own)
}

#[track_caller]
fn assert_expressions(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        let expr =
            parse_expression(text, file()).unwrap_or_else(|error| panic!("{text}: {error:?}"));
        spans::check_expr(text, &expr);
        assert_eq!(print::expr(&expr), *expected, "{text}");
    }
}

fn configuration(text: &str, notation: Notation) -> ParsedFile {
    let parsed = parse_configuration(text, file(), notation);
    assert!(parsed.errors.is_empty(), "{text}: {:?}", parsed.errors);
    parsed
}

#[test]
fn expressions_keep_their_structure() {
    assert_expressions(&[
        ("1 + 2 * 3 - 4", "(Subtract (Add 1, (Multiply 2, 3)), 4)"),
        (
            "!a && -b.c < - 1.5e1",
            "(And (Not a), (Less (Negate b.c), -15))",
        ),
        ("a ? b : c ? d : e", "(If a, b, (If c, d, e))"),
        ("a.*.b.0.1[c][*].d", "a.*.b.0.1[c][*].d"),
        ("provider::aws::f(a, b...)", "provider::aws::f(a, b...)"),
        (
            "{for k, v in m : k => v... if v}",
            "(for k, v in m: k => v... if v)",
        ),
        (
            "[for x in\"a\": \"b\"if\"c\"]",
            "(for x in 'a': 'b' if 'c')",
        ),
        (
            "{(a) = 1, b: 2, null = 3, \"${c}\" = 4}",
            "{a: 1, 'b': 2, 'null': 3, c: 4}",
        ),
        (
            "{a ? b : c : d ? e : f, format = 1}",
            "{(If a, b, c): (If d, e, f), 'format': 1}",
        ),
        ("12345678901234567890123.25", "12345678901234567890123.25"),
        ("1.e2", "100"),
        ("\"%{ /* why */ if a }b%{ endif }\"", "'<if a|b|>'"),
        ("[for a in[b]:(a)if(c)]", "(for a in [b]: a if c)"),
        ("\"${a}\"", "a"),
        ("\" ${~ a}\"", "'<a>'"),
    ]);
}

#[test]
fn valid_terraform_that_the_crate_refuses_is_read() {
    assert_expressions(&[
        (
            "{a = 1, \"b\" = 2, a = 3, \"b\" = 4}",
            "{'a': 1, 'b': 2, 'a': 3, 'b': 4}",
        ),
        ("<<EOF\nEOF\"\n EOF x\nEOF\n", "'EOF\"\n EOF x\n'"),
        ("[<<A\nA\n, <<A\nb\nA\n]", "['', 'b\n']"),
        ("[for\r\nx in y : x]", "(for x in y: x)"),
        ("[\n  a\n  ? b # why\n  : c\n]", "[(If a, b, c)]"),
        (
            "{\r\n  a = <<E\r\nx\r\nE\r\n  b = 1 // c\r\n}",
            "{'a': 'x\r\n', 'b': 1}",
        ),
        (
            "\u{feff}1e400 > 0",
            &format!("(Greater 1{}, 0)", "0".repeat(400)),
        ),
    ]);
}

/// The expected texts are what `terraform console` prints.
#[test]
fn templates_are_unescaped_trimmed_and_dedented_as_terraform_does() {
    assert_expressions(&[
        (
            r#""a\n\"\u00e9\\ $${b} %%{c} $$ $$${d}""#,
            "'a\n\"é\\ ${b} %{c} $$ $${d}'",
        ),
        (r#""a \n ${~ b ~} \t c""#, "'a<b>c'"),
        (r#""%{ if a }\"%{ else }\n%{ endif }""#, "'<if a|\"|\n>'"),
        ("<<E\n\\n ${a}\nE\n", "'\\n <a>\n'"),
        ("<<-E\n    a\n\n \n      ${b}\n  E\n", "'a\n\n \n  <b>\n'"),
        ("<<E\n$ \n${~ a}\nE\n", "'$ <a>\n'"),
        ("<<-E\n  a\n${b}\n  E\n", "'  a\n<b>\n'"),
        ("<<E\n${a ~}  \n  b\n  ${~ c}\nE\n", "'<a>  b\n<c>\n'"),
        (
            "<<-E\n  %{ for x in y ~}\n  - ${x}\n  %{ endfor ~}\n  E\n",
            "'<for x in y|  - <x>\n>'",
        ),
    ]);
}

#[test]
fn a_template_file_has_no_backslash_escapes() {
    for (text, expected) in [
        ("", "''"),
        ("${a}", "a"),
        ("\"\\n\" ${a} %{b}\n", "'\"\\n\" <a> %{b}\n'"),
    ] {
        let template = parse_template(text, file()).unwrap();
        assert_eq!(print::expr(&template), expected);
    }
}

/// Terraform 0.11.14 reads each of these so, except for `\"`, which is older still.
#[test]
fn legacy_syntax_is_noted_and_read_with_its_meaning() {
    for (text, expected) in [
        ("r { a = 1\n a = 2 }", "r {a = 2}"),
        ("r { a = 1, b = 2 c = 3 }", "r {a = 1; b = 2; c = 3}"),
        ("r\n{\n\"a b\" =\n 0x1F\nc = 010 }", "r {a b = 31; c = 8}"),
        (
            "r { a = {c_7.2_ap-1 = 1 a.b = 2} }",
            "r {a = {'c_7.2_ap-1': 1, 'a.b': 2}}",
        ),
        ("r { a = { b { c = 1 } } }", "r {a = {'b': {'c': 1}}}"),
        ("r { a = [, 1,, 2] }", "r {a = [1, 2]}"),
        (
            r#"r { a = "%{b} %%{c} $$ $$${d} \x41" }"#,
            "r {a = '%{b} %%{c} $ $<d> A'}",
        ),
        (r#"r { a = "%{if}" }"#, "r {a = '%{if}'}"),
        (
            r#"r { a = "${f(\"b\", var.1a, var.2-b)}" }"#,
            "r {a = f('b', var.1a, var.2-b)}",
        ),
        (
            r#"variable "v" { description = "${a "b"} $$" }"#,
            "variable v {description = '${a \"b\"} $$'}",
        ),
        (
            "r { a = <<-E\n    b\n   ${c}\n  E\n, }",
            "r {a = '  b\n <c>\n'}",
        ),
        (
            "r { i = {a = 1}\n i = {a = 2} }",
            "r {i = [{'a': 1}, {'a': 2}]}",
        ),
        ("r { i = {a = 1}, i { a = 2 } }", "r {i {a = 1}; i {a = 2}}"),
        (
            "r { tags { \"a\" = 1 } tags { b = 2 } }",
            "r {tags = {'a': 1, 'b': 2}}",
        ),
        ("locals = {a = 1},", "locals {a = 1}"),
        (
            "module m { a k { b = 1 }, }",
            "module m {a = {'k': {'b': 1}}}",
        ),
    ] {
        let hints = configuration(text, Notation::Native).hints;
        assert!(
            (hints.legacy_syntax.is_some() || !hints.repeated_arguments.is_empty())
                && !hints.current_syntax,
            "{text}"
        );
        let body = parse_legacy_configuration(text, file(), &[]).unwrap();
        assert_eq!(print::body(&body), expected, "{text}");
    }
}

#[test]
fn quoted_references_become_traversals() {
    let text = r#"
        resource a b {
          provider   = "aws.east"
          depends_on = ["a.c"]
          lifecycle { ignore_changes = ["tags.%", "x[0].y"] }
        }
        module m { providers = { "aws.a" = "aws.b", aws = "aws" } }
    "#;
    assert_eq!(
        print::body(&configuration(text, Notation::Native).body),
        "resource a b {provider = aws.east; depends_on = [a.c]; \
         lifecycle {ignore_changes = [tags, x.0.y]}}; \
         module m {providers = {aws.a: aws.b, 'aws': aws}}"
    );
}

#[test]
fn json_has_blocks_where_terraform_defines_them() {
    for (text, expected) in [
        (
            r#"{"//": "", "variable": {"v": {"type": "list(string)", "default": ["${a}"]}}}"#,
            "variable v {type = list(string); default = ['${a}']}",
        ),
        (
            r#"{"locals": [{"a": "\u00e9\ud83d\ude00${f(\"b\")}"}, {"c": {"${k}": 1.5, "//": 0}}]}"#,
            "locals {a = 'é😀<f('b')>'}; locals {c = {k: 1.5}}",
        ),
        (
            r#"{"provider": {"aws": [{}, {"alias": "b"}]}, "terraform": {"backend": {"s3": {}}}}"#,
            "provider aws {}; provider aws {alias = 'b'}; terraform {backend s3 {}}",
        ),
        (
            r#"{"resource": {"t": {"n": {"provider": "aws.b", "rule": [{"a": null}],
                "provisioner": [{"local-exec": {"when": "destroy"}}]}}}}"#,
            "resource t n {provider = aws.b; rule = [{'a': null}]; provisioner local-exec {when = destroy}}",
        ),
        (
            r#"{"data": {"t": {"n": {"outer": {"dynamic": {"inner":
                {"for_each": "${a}", "iterator": "i", "content": {"b": "${i.key}"}}}}}}}}"#,
            "data t n {outer {dynamic inner {for_each = a; iterator = i; content {b = i.key}}}}",
        ),
    ] {
        let body = configuration(text, Notation::Json).body;
        spans::check_body(text, &body);
        assert_eq!(print::body(&body), expected);
    }
}

/// `^` stands before the character that the error must point at.
#[test]
fn errors_have_a_place_and_a_cause() {
    let deep = format!("a = {}^{}", "[".repeat(64), "[".repeat(100_000));
    for (marked, cause) in [
        ("a ^{\n  b = 1\n", "no matching `}`"),
        ("a = f^(1, [2]\n}", "no matching `)`"),
        ("a = 1\n^}", "closes nothing"),
        ("a = ^\"b\nc = \"d\"", "not closed on its line"),
        ("a = ^<<E\nb\n", "closing word"),
        ("a = \"^\\d\"", "unknown escape"),
        ("# \x1a\na = \"b^\x1a\"", "not UTF-8"),
        ("a = ^'b'", "double quotes"),
        ("a ^=\nb = 1", "expected a value"),
        ("a = {b ^1}", "expected `=`"),
        ("a = [1 ^2]", "invalid expression"),
        ("a^: 1", "expected `=`"),
        ("^\u{a0}a = 1", "invisible"),
        ("^/* a", "never closed"),
        (&deep, "64 levels"),
        ("{\"a\": [1,^]}", "expected a value"),
        (
            "{\"locals\": {\"a\": \"\\n${1 ^2}\"}}",
            "invalid expression",
        ),
        ("{\"resource\": {\"a\": ^1}}", "expected a JSON object"),
    ] {
        let notation = if marked.starts_with('{') {
            Notation::Json
        } else {
            Notation::Native
        };
        let parsed = parse_configuration(&marked.replace('^', ""), file(), notation);
        let error = &parsed.errors[0].problem;
        let Place::Span(span) = error.place else {
            panic!("{error:?}")
        };
        assert!(error.message.contains(cause), "{marked:.80}: {error:?}");
        assert_eq!(Some(span.range().start), marked.find('^'), "{marked:.80}");
    }
}

#[test]
fn deep_and_long_expressions_fit_a_small_stack() {
    let wrappers = [
        ("[", "]"),
        ("{a=", "}"),
        ("f(", ")"),
        ("\"${", "}\""),
        ("!", ""),
        ("a?b:", ""),
        ("a+", ""),
        ("[for a in b:", "]"),
    ];
    for (open, close) in wrappers {
        let nested = |depth| format!("{}1{}", open.repeat(depth), close.repeat(depth));
        assert!(parse_expression(&nested(60), file()).is_ok(), "{open}");
        assert!(parse_expression(&nested(10_000), file()).is_err(), "{open}");
    }
}

#[test]
fn enormous_numbers_use_up_the_limit_on_tokens() {
    let text = format!("[{}]", "1e1000,".repeat(2000));
    assert!(
        parse_expression(&text, file())
            .unwrap_err()
            .message
            .contains("tokens")
    );
}

#[test]
fn an_object_may_repeat_a_key_twenty_thousand_times() {
    let text = format!("{{\n{}}}", "a = 1\n".repeat(20_000));
    let object = parse_expression(&text, file()).unwrap();
    assert!(matches!(object.kind, ExprKind::Object(entries) if entries.len() == 20_000));
}
