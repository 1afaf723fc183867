use ipnet::IpNet;

use crate::aws::arn::{Extent, Gap};
use crate::aws::iam::catalogue::{self, ConditionKey, KeyType};
use crate::aws::iam::evaluate::parse_range;
use crate::aws::iam::policy::{Comparison, Condition, Item, Operator, Statement};
use crate::check::policy::{self, Location, Site};
use crate::check::{Check, Deployment, Finding, Kind};

pub fn define() -> Check {
    Check::new(
        "iam-condition-type-mismatch",
        include_str!("README.md"),
        run,
    )
}

/// Keys, how each of their values starts, and what such a value is.
const PREFIXES: &[(&str, &str, &str)] = &[
    ("aws:PrincipalArn", "arn:", "an ARN"),
    ("aws:PrincipalOrgID", "o-", "an organization's id"),
    (
        "aws:PrincipalOrgPaths",
        "o-",
        "a path that starts with an organization's id",
    ),
    ("aws:ResourceOrgID", "o-", "an organization's id"),
    ("aws:SourceArn", "arn:", "an ARN"),
    ("aws:SourceOrgID", "o-", "an organization's id"),
    ("aws:SourceVpc", "vpc-", "a VPC's id"),
    ("aws:SourceVpce", "vpce-", "an endpoint's id"),
    ("iam:PermissionsBoundary", "arn:", "an ARN"),
    ("iam:PolicyARN", "arn:", "an ARN"),
];

const ACCOUNT_KEYS: &[&str] = &[
    "aws:PrincipalAccount",
    "aws:ResourceAccount",
    "aws:SourceAccount",
    "kms:CallerAccount",
    "s3:ResourceAccount",
];

const REGIONAL_KEY_USERS: &[&str] = &["ec2", "rds", "s3", "secretsmanager", "sns", "sqs", "ssm"];

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    policy::each_statement(deployment.config, |site, statement| {
        for condition in &statement.conditions {
            let operator = condition
                .operator
                .filter(|operator| operator.comparison != Comparison::Null);
            if let Some((operator, key)) =
                operator.zip(catalogue::condition_key(condition.key.shape.skeleton()))
            {
                let test = Test {
                    site,
                    statement,
                    condition,
                    operator,
                    key,
                };
                findings.extend(
                    test.wrong_operator()
                        .or_else(|| test.wrong_value())
                        .or_else(|| test.missing_set_operator()),
                );
            }
        }
    });
}

struct Test<'a, 'c> {
    site: Site<'a, 'c>,
    statement: &'a Statement,
    condition: &'a Condition,
    operator: Operator,
    key: &'static ConditionKey,
}

impl Test<'_, '_> {
    /// What follows if no value ever matches.
    fn outcome(&self) -> &'static str {
        match (self.operator.negated, self.statement.denies()) {
            (true, _) => "this test always holds",
            (false, _) if self.operator.holds_when_absent() => {
                "this test fails whenever the key is there"
            }
            (false, true) => "this Deny never applies",
            (false, false) => "this statement grants nothing",
        }
    }

    fn all_values(&self, test: impl Fn(&Item) -> bool) -> bool {
        !self.condition.values.is_empty() && self.condition.values.iter().all(test)
    }

    /// The types of services' keys are too loosely documented to prove anything.
    fn is_global(&self) -> bool {
        catalogue::global_key(self.condition.key.shape.skeleton()).is_some()
    }

    fn wrong_operator(&self) -> Option<Finding> {
        let is_range = |value: &Item| value.shape.skeleton().contains('/');
        let is_no_arn = |value: &Item| !may_start_with(value, "arn:");
        let is_wrong = match (self.operator.comparison, self.key.kind) {
            (
                Comparison::StringEquals
                | Comparison::StringEqualsIgnoreCase
                | Comparison::StringLike,
                KeyType::IpAddress,
            ) => self.all_values(is_range),
            (Comparison::ArnEquals | Comparison::ArnLike, KeyType::String) => {
                self.all_values(is_no_arn)
            }
            (Comparison::ArnEquals | Comparison::ArnLike, kind) => kind != KeyType::Arn,
            (Comparison::IpAddress, kind) => kind != KeyType::IpAddress,
            (Comparison::Bool, KeyType::String) => {
                self.is_global() && !self.key.name.ends_with('*')
            }
            (Comparison::Bool, kind) => kind != KeyType::Bool,
            (Comparison::Numeric(_) | Comparison::Date(_), kind) => {
                matches!(kind, KeyType::Arn | KeyType::Bool | KeyType::IpAddress)
            }
            _ => false,
        };
        let (holds, fitting) = match self.key.kind {
            _ if !is_wrong => return None,
            KeyType::String => ("a string", "StringEquals or StringLike"),
            KeyType::Arn => ("an ARN", "ArnLike"),
            KeyType::Bool => ("true or false", "Bool"),
            KeyType::Numeric => ("a number", "a Numeric operator"),
            KeyType::Date => ("a date", "a Date operator"),
            KeyType::IpAddress => ("one address", "IpAddress or NotIpAddress"),
        };
        let claim = Kind::Broken.proven_if(self.is_global() && self.key.kind == KeyType::IpAddress);
        let message = format!(
            "{}: {} holds {holds}, which {} cannot match",
            self.outcome(),
            self.condition.key.text(),
            self.operator
        );
        let finding = self.site.report(
            claim,
            &Location::at(self.condition.operator_name.origin()),
            message,
        );
        Some(
            finding
                .label("the wrong type of operator")
                .help(format!("use {fitting}")),
        )
    }

    fn wrong_value(&self) -> Option<Finding> {
        let name = self.key.name;
        let is_session = |value: &Item| value.shape.skeleton().contains(":assumed-role/");
        let is_no_account = |value: &Item| {
            value
                .shape
                .skeleton()
                .starts_with(|first: char| first.is_ascii_alphabetic())
        };
        let (holds, help) = match PREFIXES.iter().find(|(key, ..)| *key == name) {
            Some((_, start, holds)) if self.all_values(|value| !may_start_with(value, start)) => {
                (*holds, "give a value of that kind, or test another key")
            }
            _ if name == "aws:PrincipalArn" && self.all_values(is_session) => (
                "a role's ARN, never a session's",
                "name the role: arn:aws:iam::ACCOUNT:role/NAME",
            ),
            _ if ACCOUNT_KEYS.contains(&name) && self.all_values(is_no_account) => (
                "a 12-digit account",
                "give the account's id, or test a key that holds an ARN",
            ),
            _ if name == "aws:SourceIp" && self.all_values(is_private) => (
                "a public address",
                "test aws:VpcSourceIp for requests through a VPC endpoint",
            ),
            _ if (ACCOUNT_KEYS.contains(&name) || name == "aws:RequestedRegion")
                && self.all_values(|value| value.shape.skeleton().contains(',')) =>
            {
                ("one value", "give each value as a member of the list")
            }
            _ if name == "kms:ViaService" && self.all_values(lacks_region) => (
                "a service's name with a region",
                "write SERVICE.REGION.amazonaws.com",
            ),
            _ if name == "iam:PassedToService" && self.all_values(lacks_domain) => {
                ("a service principal", "end it with .amazonaws.com")
            }
            _ => return None,
        };
        let value = self
            .condition
            .values
            .first()
            .filter(|value| value.present.is_yes())?;
        let message = format!(
            "{}: {} holds {holds}, not \"{}\"",
            self.outcome(),
            self.condition.key.text(),
            value.text()
        );
        let finding = self.site.report(
            Kind::Broken.assumed(),
            &Location::item(self.statement, &self.condition.key.value, value),
            message,
        );
        Some(finding.label("no request has this value").help(help))
    }

    fn missing_set_operator(&self) -> Option<Finding> {
        let is_documented = self.is_global()
            || self.key.name.ends_with(":amr")
            || self.key.name == "kms:ResourceAliases";
        (self.key.multivalued && is_documented && self.operator.set.is_none()).then(|| {
            let message = format!(
                "this test is not reliable: {} holds a list, and {} compares one value",
                self.condition.key.text(),
                self.operator
            );
            let finding = self.site.report(
                Kind::Broken.assumed(),
                &Location::at(self.condition.operator_name.origin()),
                message,
            );
            finding
                .label("has no set operator")
                .help("put ForAnyValue: or ForAllValues: before it")
        })
    }
}

fn may_start_with(value: &Item, start: &str) -> bool {
    let is_name = || {
        let holds_no_colon = |gap: &Gap| gap.extent < Extent::Anything;
        policy::starts_with_a_name(value)
            || (value.value.reference().is_some()
                && !value.shape.skeleton().contains(':')
                && value.shape.gaps().iter().all(holds_no_colon))
    };
    policy::may_start_with(value.shape.skeleton(), start) && !(start == "arn:" && is_name())
}

fn is_private(value: &Item) -> bool {
    let range = value.as_str().and_then(parse_range);
    matches!(range, Some(IpNet::V4(range)) if range.network().is_private() && range.broadcast().is_private())
}

/// A few global services call KMS under a name that has no region.
fn lacks_region(value: &Item) -> bool {
    let service = value
        .as_str()
        .and_then(|name| name.strip_suffix(".amazonaws.com"));
    service.is_some_and(|service| REGIONAL_KEY_USERS.contains(&service))
}

fn lacks_domain(value: &Item) -> bool {
    value
        .as_str()
        .is_some_and(|name| !name.contains(['.', '*', '?', '$']))
}
