use ipnet::IpNet;

use crate::aws::iam::catalogue::{self, ConditionKey, KeyType};
use crate::aws::iam::evaluate::parse_range;
use crate::aws::iam::facts;
use crate::aws::iam::policy::{Comparison, Condition, Item, Operator, Statement};
use crate::check::policy::{Site, UNDOCUMENTED};
use crate::check::{Check, Finding, Kind, Repeats};

pub fn define() -> Check {
    let page = include_str!("README.md");
    Check::of_statements("iam-condition-type-mismatch", page, judge).repeats(Repeats::Pasted)
}

fn judge(site: Site, statement: &Statement) -> Vec<Finding> {
    let judge_test = |condition: &Condition| {
        let test = Test {
            site,
            statement,
            condition,
            operator: condition.value_test()?,
            key: catalogue::condition_key(condition.key.shape.skeleton())?,
        };
        let wrong = test.wrong_operator().or_else(|| test.wrong_value());
        wrong.or_else(|| test.missing_set_operator())
    };
    statement.conditions.iter().filter_map(judge_test).collect()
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
        match (self.operator.negated, self.operator.holds_when_absent()) {
            (true, _) => "this test always holds",
            (false, true) => "this test fails whenever the key is there",
            (false, false) => self.statement.outcome_without_key(self.condition),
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
        let (outcome, key, operator) = (self.outcome(), self.condition.key.text(), self.operator);
        let message = format!("{outcome}: {key} holds {holds}, which {operator} cannot match");
        let finding = self
            .site
            .report(claim, &self.condition.operator_name, message);
        let finding = finding.unless(UNDOCUMENTED.filter(|_| !claim.is_proven()));
        let help = format!("use {fitting}");
        Some(finding.label("the wrong type of operator").help(help))
    }

    fn wrong_value(&self) -> Option<Finding> {
        let name = self.key.name;
        let is_session = |value: &Item| value.shape.skeleton().contains(":assumed-role/");
        let is_no_account = |value: &Item| value.shape.skeleton().starts_with(char::is_alphabetic);
        let is_account = facts::keys().accounts.contains(&name);
        let (holds, help) = match facts::keys().values.get(name) {
            Some(real) if self.all_values(|value| !may_start_with(value, real.start)) => {
                (real.noun, "give a value of that kind, or test another key")
            }
            _ if name == "aws:PrincipalArn" && self.all_values(is_session) => (
                "a role's ARN, never a session's",
                "name the role: arn:aws:iam::ACCOUNT:role/NAME",
            ),
            _ if is_account && self.all_values(is_no_account) => (
                "a 12-digit account",
                "give the account's id, or test a key that holds an ARN",
            ),
            _ if name == "aws:SourceIp" && self.all_values(is_private) => (
                "a public address",
                "test aws:VpcSourceIp for requests through a VPC endpoint",
            ),
            _ if (is_account || name == "aws:RequestedRegion")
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
            .filter(|it| it.present.is_yes())?;
        let (outcome, key, given) = (self.outcome(), self.condition.key.text(), value.text());
        let message = format!("{outcome}: {key} holds {holds}, not \"{given}\"");
        let location = self.statement.locate(value);
        let finding = self
            .site
            .report(Kind::Broken.assumed(), location, message)
            .unless(Some("the key holds more than AWS documents"));
        Some(finding.label("no request has this value").help(help))
    }

    fn missing_set_operator(&self) -> Option<Finding> {
        let is_documented = self.is_global()
            || self.key.name.ends_with(":amr")
            || self.key.name == "kms:ResourceAliases";
        (self.key.multivalued && is_documented && self.operator.set.is_none()).then(|| {
            let (key, operator) = (self.condition.key.text(), self.operator);
            let message = format!(
                "this test is not reliable: {key} holds a list, and {operator} compares one value"
            );
            self.site
                .report(
                    Kind::Broken.assumed(),
                    &self.condition.operator_name,
                    message,
                )
                .unless(Some("each request has one value"))
                .label("has no set operator")
                .help("put ForAnyValue: or ForAllValues: before it")
        })
    }
}

fn may_start_with(value: &Item, start: &str) -> bool {
    let has_no_colon = !value.shape.skeleton().contains(':') && !value.shape.may_hide_colon();
    let is_name = value.starts_with_a_name() || (value.value.reference().is_some() && has_no_colon);
    value.shape.may_start_with(start) && !(start == "arn:" && is_name)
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
    service.is_some_and(|service| facts::of(service).regional_via_service)
}

fn lacks_domain(value: &Item) -> bool {
    value
        .as_str()
        .is_some_and(|name| !name.contains(['.', '*', '?', '$']))
}
