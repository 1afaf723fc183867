//! Reads Terraform's native and JSON syntax into one compact tree. Knows nothing of values.
//!
//! In native syntax, `body` walks the blocks and arguments, `normalize` rewrites each expression at the
//! same length into a form that hcl-rs accepts, and `lower` turns the crate's tree into ours, taking
//! all text from the original by span.

mod body;
mod excerpt;
mod json;
mod legacy;
mod limits;
mod lower;
mod normalize;
mod references;
mod template;
#[cfg(test)]
mod tests;
mod tree;
mod version_hints;

pub use version_hints::VersionHints;

pub use tree::*;

use crate::source::{FileId, Problem};
use excerpt::{Excerpt, Strings};
use normalize::Normalizer;

/// Stands in a file's text for each byte that is not UTF-8. Terraform allows those only in comments.
pub const INVALID_BYTE: u8 = 0x1a;
const NOT_UTF8: &str = "this is not UTF-8; save the file as UTF-8";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    Native,
    Json,
}

#[derive(Clone, Debug)]
pub struct ParsedFile {
    pub body: Body,
    pub hints: VersionHints,
}

/// Reads a `.tf` or `.tf.json` file of any Terraform version.
pub fn parse_configuration(
    text: &str,
    file: FileId,
    notation: Notation,
) -> Result<ParsedFile, Problem> {
    let source = Excerpt::whole(text, file);
    let mut parsed = match notation {
        Notation::Native => body::parse(source).or_else(|error| only_legacy(source, error))?,
        Notation::Json => ParsedFile {
            body: json::configuration(source)?,
            hints: VersionHints::default(),
        },
    };
    references::unquote(&mut parsed.body);
    Ok(parsed)
}

/// Gives a second chance to a file whose strings only 0.11 can read.
fn only_legacy(source: Excerpt, error: Problem) -> Result<ParsedFile, Problem> {
    match body::parse(source.with_strings(Strings::Legacy)) {
        Ok(mut parsed) if !parsed.hints.current_syntax => {
            parsed.hints.legacy_syntax = Some(error);
            Ok(parsed)
        }
        _ => Err(error),
    }
}

/// Reads a `.tf` file with the meaning that it had in 0.11.
pub fn parse_legacy_configuration(text: &str, file: FileId) -> Result<Body, Problem> {
    let source = Excerpt::whole(text, file).with_strings(Strings::Legacy);
    let mut body = body::parse(source)?.body;
    legacy::upgrade_configuration(&mut body);
    references::unquote(&mut body);
    Ok(body)
}

/// Reads a `.tfvars` file with the meaning that it had in 0.11.
pub fn parse_legacy_variables(text: &str, file: FileId) -> Result<Body, Problem> {
    let source = Excerpt::whole(text, file).with_strings(Strings::Verbatim);
    let mut body = body::parse(source)?.body;
    legacy::upgrade_arguments(&mut body);
    Ok(body)
}

/// Reads a `.tfvars` or `.tfvars.json` file.
pub fn parse_variables(text: &str, file: FileId, notation: Notation) -> Result<Body, Problem> {
    let source = Excerpt::whole(text, file);
    match notation {
        Notation::Native => {
            let parsed = body::parse(source)?;
            let block = parsed
                .body
                .blocks
                .first()
                .map(|block| Problem::at(block.header, "expected `=` and a value"));
            parsed
                .hints
                .legacy_syntax
                .or(block)
                .map_or(Ok(parsed.body), Err)
        }
        Notation::Json => json::variables(source),
    }
}

pub fn parse_expression(text: &str, file: FileId) -> Result<Expr, Problem> {
    expression_in(Excerpt::whole(text, file))
}

/// Reads a whole file as a template. As in Terraform, a lone `${x}` is `x`.
pub fn parse_template(text: &str, file: FileId) -> Result<Expr, Problem> {
    template_in(Excerpt::whole(text, file))
}

fn expression_in(source: Excerpt) -> Result<Expr, Problem> {
    let mut normalizer = Normalizer::new(source);
    let range = normalizer.whole_expression()?;
    let expr = lower::expression(&normalizer, range)?;
    normalizer.hints.legacy_syntax.map_or(Ok(expr), Err)
}

fn template_in(source: Excerpt) -> Result<Expr, Problem> {
    let mut normalizer = Normalizer::new(source);
    normalizer.whole_template()?;
    lower::whole_template(&normalizer)
}
