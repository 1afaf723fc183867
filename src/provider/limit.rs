//! What one of a provider's validators asks of one value.

use std::net::IpAddr;
use std::sync::OnceLock;

use ipnet::IpNet;
use regex::Regex;
use serde::de::IgnoredAny;
use serde_json::Value as Json;

use crate::eval::from_go_pattern;
use crate::value::{Encoding, Value};

const ARN_SECTIONS: usize = 6;
const ACCOUNT_ID_DIGITS: usize = 12;

#[derive(Debug)]
pub enum Limit {
    OneOf {
        values: Vec<String>,
        ignores_case: bool,
    },
    Min(f64),
    Max(f64),
    MinLength(usize),
    MaxLength(usize),
    /// In Go's syntax. It is compiled when first needed.
    Pattern(&'static str, OnceLock<Option<Regex>>),
    /// The characters that are known to be refused. There may be more.
    Without(Vec<Character>),
    Format(Format),
    NotEmpty,
}

#[derive(Clone, Copy, Debug)]
pub enum Character {
    UpperCase,
    Underscore,
    Dot,
    Space,
    Slash,
    Hyphen,
}

#[derive(Clone, Copy, Debug)]
pub enum Format {
    Arn,
    Json,
    Cidr,
    Ip,
    Timestamp,
    AccountId,
}

impl Limit {
    /// From the columns of `validators.tsv`.
    pub fn parse(kind: &str, value: &'static str, flags: &str) -> Option<Limit> {
        Some(match kind {
            "one-of" => {
                let values: Vec<Json> = serde_json::from_str(value).ok()?;
                let text = |each: &Json| each.as_str().map_or_else(|| each.to_string(), Into::into);
                Limit::OneOf {
                    values: values.iter().map(text).collect(),
                    ignores_case: flags.contains('i'),
                }
            }
            "min" => Limit::Min(value.parse().ok()?),
            "max" => Limit::Max(value.parse().ok()?),
            "min-length" => Limit::MinLength(value.parse().ok()?),
            "max-length" => Limit::MaxLength(value.parse().ok()?),
            "pattern" => Limit::Pattern(value, OnceLock::new()),
            "without" => Limit::Without(value.split(',').filter_map(Character::parse).collect()),
            "format" => Limit::Format(Format::parse(value)?),
            _ => return None,
        })
    }

    /// Never true of a value that is not wholly known.
    pub fn refuses(&self, value: &Value) -> bool {
        // Asking an encoded value for its text would render it.
        let is_json = || matches!(value.decoded(), Some((Encoding::Json, _)));
        if matches!(self, Limit::Format(Format::Json) | Limit::NotEmpty) && is_json() {
            return false;
        }
        match value.as_str() {
            Some(text) => self.refuses_text(text),
            None => (value.to_known_string()).is_some_and(|text| self.refuses_text(&text)),
        }
    }

    fn refuses_text(&self, text: &str) -> bool {
        // The provider cuts the fraction off where it wants a whole number.
        let numbers = || text.parse().ok().map(|exact: f64| [exact, exact.trunc()]);
        match self {
            Limit::NotEmpty => text.is_empty(),
            _ if text.is_empty() => false,
            Limit::OneOf {
                values,
                ignores_case,
            } => !values
                .iter()
                .any(|each| each == text || (*ignores_case && each.eq_ignore_ascii_case(text))),
            Limit::Min(min) => numbers().is_some_and(|both| both.iter().all(|each| each < min)),
            Limit::Max(max) => numbers().is_some_and(|both| both.iter().all(|each| each > max)),
            // Some validators count bytes and some characters, so both must be beyond the limit.
            Limit::MinLength(min) => text.len() < *min,
            Limit::MaxLength(max) => text.chars().count() > *max,
            Limit::Pattern(pattern, compiled) => compiled
                .get_or_init(|| Regex::new(&from_go_pattern(pattern)).ok())
                .as_ref()
                .is_some_and(|pattern| !pattern.is_match(text)),
            Limit::Without(refused) => refused.iter().any(|each| each.is_in(text)),
            Limit::Format(format) => !format.holds(text),
        }
    }
}

impl Character {
    fn parse(word: &str) -> Option<Character> {
        match word {
            "upper-case" => Some(Character::UpperCase),
            "underscore" => Some(Character::Underscore),
            "dot" => Some(Character::Dot),
            "space" => Some(Character::Space),
            "slash" => Some(Character::Slash),
            "hyphen" => Some(Character::Hyphen),
            _ => None,
        }
    }

    fn is_in(self, text: &str) -> bool {
        match self {
            Character::UpperCase => text.contains(|letter: char| letter.is_ascii_uppercase()),
            Character::Underscore => text.contains('_'),
            Character::Dot => text.contains('.'),
            Character::Space => text.contains(' '),
            Character::Slash => text.contains('/'),
            Character::Hyphen => text.contains('-'),
        }
    }

    pub fn plural(self) -> &'static str {
        match self {
            Character::UpperCase => "upper-case letters",
            Character::Underscore => "underscores",
            Character::Dot => "dots",
            Character::Space => "spaces",
            Character::Slash => "slashes",
            Character::Hyphen => "hyphens",
        }
    }
}

impl Format {
    fn parse(word: &str) -> Option<Format> {
        match word {
            "arn" => Some(Format::Arn),
            "json" => Some(Format::Json),
            "cidr" => Some(Format::Cidr),
            "ip" => Some(Format::Ip),
            "timestamp" => Some(Format::Timestamp),
            "account-id" => Some(Format::AccountId),
            _ => None,
        }
    }

    fn holds(self, text: &str) -> bool {
        match self {
            Format::Arn => text.starts_with("arn:") && text.split(':').count() >= ARN_SECTIONS,
            Format::Json => serde_json::from_str::<IgnoredAny>(text).is_ok(),
            Format::Cidr => text.parse::<IpNet>().is_ok(),
            Format::Ip => text.parse::<IpAddr>().is_ok(),
            // A timestamp of jiff's cannot reach the end of the year 9999, which stands for "never".
            Format::Timestamp => jiff::fmt::temporal::Pieces::parse(text)
                .is_ok_and(|pieces| pieces.time().is_some() && pieces.offset().is_some()),
            Format::AccountId => {
                text.len() == ACCOUNT_ID_DIGITS && text.bytes().all(|byte| byte.is_ascii_digit())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_limit_takes_one_value_and_refuses_another() {
        for (kind, value, taken, refused) in [
            ("one-of", "[1,7]", "7", "2"),
            ("one-of", r#"["Allow"]"#, "", "allow"),
            ("min", "1", "1", "0"),
            ("max", "900", "900.5", "901"),
            ("min-length", "3", "éa", "ab"),
            ("max-length", "2", "éé", "abc"),
            ("pattern", r"^\w+$", "a_1", "é"),
            ("without", "upper-case,dot", "a_b", "aB"),
            ("format", "arn", "arn:aws:s3:::b", "arn:aws:s3"),
            ("format", "json", "[1]", "[1,]"),
            ("format", "cidr", "::/0", "10.0.0.1"),
            ("format", "ip", "10.0.0.1", "10.0.0.1/32"),
            ("format", "timestamp", "9999-12-31T23:59:59Z", "2030-01-02"),
            ("format", "account-id", "123456789012", "12345678901"),
        ] {
            let limit = Limit::parse(kind, value, "").unwrap();
            assert!(!limit.refuses_text(taken), "{kind} {taken}");
            assert!(limit.refuses_text(refused), "{kind} {refused}");
        }
    }
}
