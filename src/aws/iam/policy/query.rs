//! Common questions about a policy's parts.

use super::{Clause, Comparison, Condition, Item, Operator, Policy, PrincipalType, Statement};
use crate::aws::arn::Shape;
use crate::aws::iam::catalogue::{self, Action};
use crate::aws::iam::evaluate::{Context, parse_date, parse_range};
use crate::aws::iam::wildcard::{any_matches, has_wildcard};
use crate::value::{Encoding, Number, Piece, PieceKind, Reference};

/// How the attributes end that hold a name or an address, and never an ARN.
const NAME_ENDINGS: &str =
    ".bucket .function_name .name _domain_name _url .url .unique_id endpoint";

impl Policy {
    /// Whether it is an `aws_iam_policy_document`.
    pub fn is_document(&self) -> bool {
        matches!(self.source.decoded(), Some((Encoding::Document, _)))
    }

    /// In JSON written as text, the first part that is not known and not within a string, and whether that is all.
    pub fn first_unquoted(&self) -> Option<(Piece, bool)> {
        let is_plain = self.source.decoded().is_none() && self.defects.is_empty();
        let text = is_plain.then(|| self.source.text())??;
        let (mut is_quoted, mut is_escaped) = (false, false);
        let piece = text.pieces().iter().find(|piece| {
            for character in piece.as_str().unwrap_or_default().chars() {
                is_quoted ^= character == '"' && !is_escaped;
                is_escaped = character == '\\' && !is_escaped;
            }
            piece.as_str().is_none() && !is_quoted
        })?;
        Some((piece.clone(), text.pieces().len() == 1))
    }
}

fn listed(clause: Option<&Clause>) -> &[Item] {
    let clause = clause.filter(|clause| !clause.negated);
    clause.map_or(&[], |clause| &clause.items)
}

impl Statement {
    /// The items of `Action`. Empty for `NotAction`.
    pub fn listed_actions(&self) -> &[Item] {
        listed(self.actions.as_ref())
    }

    /// The items of `Resource`. Empty for `NotResource`.
    pub fn listed_resources(&self) -> &[Item] {
        listed(self.resources.as_ref())
    }

    /// The items of `Principal`. Empty for `NotPrincipal`.
    pub fn listed_principals(&self) -> &[(PrincipalType, Item)] {
        let principals = self.principals.as_ref().filter(|all| !all.negated);
        principals.map_or(&[], |all| &all.items)
    }

    pub fn principals_of(&self, wanted: PrincipalType) -> impl Iterator<Item = &Item> {
        let all = self.listed_principals().iter();
        all.filter_map(move |(kind, item)| (*kind == wanted).then_some(item))
    }

    /// The `*` by which it is sure to name every principal.
    pub fn everyone(&self) -> Option<&Item> {
        let bare = self.principals_of(PrincipalType::Everyone);
        let mut all = bare.chain(self.principals_of(PrincipalType::Aws));
        all.find(|item| item.as_str() == Some("*") && item.present.is_yes())
    }

    /// Whether neither the statement nor any of its resources is sure to be there.
    pub fn is_filtered(&self) -> bool {
        let mut resources = self.listed_resources().iter();
        !self.present.is_yes() && !resources.any(|item| item.present.is_yes())
    }
}

impl Condition {
    /// Its operator, unless that only asks whether the key is there.
    pub fn value_test(&self) -> Option<Operator> {
        self.operator.filter(|it| it.comparison != Comparison::Null)
    }

    /// The first value that its operator cannot read, and what that takes.
    pub fn invalid_value(&self) -> Option<(&Item, &'static str)> {
        let (expected, is_valid): (_, fn(&str) -> bool) = match self.operator?.comparison {
            Comparison::IpAddress => ("an IP address or a CIDR block", |it| {
                parse_range(it).is_some()
            }),
            Comparison::Date(_) => ("a date", |it| parse_date(it).is_some()),
            Comparison::Numeric(_) => ("a number", |it| Number::parse(it).is_some()),
            Comparison::Bool | Comparison::Null => {
                ("true or false", |it| any_matches(&["true", "false"], it))
            }
            _ => return None,
        };
        let is_invalid = |text: &str| !text.contains("${") && !is_valid(text);
        let mut values = self.values.iter().filter(|value| value.present.is_yes());
        Some((
            values.find(|it| it.as_str().is_some_and(is_invalid))?,
            expected,
        ))
    }
}

impl Item {
    /// With each policy variable as a gap. Their names hold colons, which would shift an ARN's fields.
    pub fn pattern(&self) -> Shape {
        let has_variable = self.shape.skeleton().contains("${");
        let filled = has_variable.then(|| Context::default().fill(&self.shape));
        filled.flatten().unwrap_or_else(|| self.shape.clone())
    }

    /// The actions that it stands for and that AWS describes. Empty if it spans services or is not known.
    pub fn actions(&self) -> Vec<&'static Action> {
        let in_one_service =
            |name: &&str| name.split_once(':').is_some_and(|it| !has_wildcard(it.0));
        let mut actions = match self.as_str().filter(in_one_service) {
            Some(pattern) if has_wildcard(pattern) => catalogue::expand(pattern).collect(),
            name => Vec::from_iter(name.and_then(catalogue::action)),
        };
        actions.retain(|action| action.is_described());
        actions
    }

    /// Whether it starts with an AWS resource's name or address, even if that is not known.
    pub fn starts_with_a_name(&self) -> bool {
        let is_name = |to: &Reference| {
            let name = format!(".{}", to.attribute());
            to.provider() == "aws" && NAME_ENDINGS.split(' ').any(|end| name.ends_with(end))
        };
        let text = self.text();
        text.pieces()
            .first()
            .is_some_and(|piece| match &piece.kind {
                PieceKind::Literal(_) => false,
                PieceKind::Reference(to) => is_name(to),
                PieceKind::Hole(_) => piece.origin.read_from().into_iter().any(is_name),
            })
    }
}
