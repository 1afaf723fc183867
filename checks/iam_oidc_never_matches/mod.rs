mod subject;

use itertools::{Itertools, iproduct};

use crate::aws::arn::Shape;
use crate::aws::iam::catalogue;
use crate::aws::iam::inventory::PolicyUse;
use crate::aws::iam::policy::{Comparison, Condition, Item, PrincipalType, Statement};
use crate::check::policy::{self, Location, Site};
use crate::check::{Check, Claim, Deployment, Finding, Kind};
use crate::value::Text;
use subject::{GITHUB_HOST, Issuer};

pub fn define() -> Check {
    Check::new("iam-oidc-never-matches", include_str!("README.md"), run)
}

const ACTION: &str = "sts:AssumeRoleWithWebIdentity";

/// What marks a provider's ARN, its name with an article, and the action that its tokens need.
const PROVIDERS: [(&str, &str, &str); 2] = [
    (":oidc-provider/", "an OIDC", ACTION),
    (":saml-provider/", "a SAML", "sts:AssumeRoleWithSAML"),
];

/// The claims that STS makes into keys for every provider.
const COMMON_CLAIMS: &[&str] = &["amr", "aud", "email", "oaud", "sub"];

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    policy::each_statement(deployment.config, |site, statement| {
        let principals = statement
            .principals
            .iter()
            .filter(|principals| !principals.negated);
        let providers: Vec<&Item> = principals
            .flat_map(|principals| principals.of_type(PrincipalType::Federated))
            .collect();
        if providers.is_empty() {
            findings.extend(without_provider(site, statement));
        } else {
            let trust = Trust {
                site,
                statement,
                providers,
            };
            let in_conditions = statement
                .conditions
                .iter()
                .rev()
                .filter_map(|condition| trust.judge(condition));
            findings.extend(
                trust
                    .wrong_action()
                    .or_else(|| in_conditions.max_by_key(|finding| finding.claim.level()))
                    .or_else(|| trust.rival_subjects()),
            );
        }
    });
}

/// A statement that trusts identity providers.
struct Trust<'a, 'c> {
    site: Site<'a, 'c>,
    statement: &'a Statement,
    providers: Vec<&'a Item>,
}

/// The URL, without its scheme, in an OIDC provider's ARN.
fn issuer_of(provider: &Item) -> Option<Shape> {
    provider
        .shape
        .arn()?
        .resource
        .strip_prefix("oidc-provider/")
}

fn without_last_slash(shape: &Shape) -> Shape {
    shape.slice(0..shape.skeleton().trim_end_matches('/').len())
}

impl Trust<'_, '_> {
    fn wrong_action(&self) -> Option<Finding> {
        let is_trusted = |kind: &str| {
            let is_of_kind = |provider: &&Item| {
                provider.present.is_yes() && provider.shape.skeleton().contains(kind)
            };
            self.providers.iter().any(is_of_kind)
        };
        let &(_, noun, action) = PROVIDERS.iter().find(|(kind, ..)| is_trusted(kind))?;
        let mut statements = self.site.placed.policy.statements.iter();
        let is_wrong = self.statement.allows()
            && self.statement.covers_action("sts:AssumeRole").is_yes()
            && statements.all(|statement| statement.covers_action(action).is_no());
        let actions = self.statement.actions.as_ref().filter(|_| is_wrong)?;
        let message =
            format!("no token can assume this role: {noun} provider's tokens need {action}");
        let finding = self.site.report(
            Kind::Broken.proven(),
            &Location::at(actions.name.origin()),
            message,
        );
        Some(
            finding
                .label("lacks that action")
                .help(format!("allow {action}")),
        )
    }

    /// All of a statement's conditions must hold, and a token has one subject.
    fn rival_subjects(&self) -> Option<Finding> {
        let is_subject_test = |condition: &&Condition| {
            let is_match = condition.operator.is_some_and(|operator| {
                !operator.negated
                    && matches!(
                        operator.comparison,
                        Comparison::StringEquals | Comparison::StringLike
                    )
            });
            is_match
                && condition.key.present.is_yes()
                && condition.key.shape.skeleton().ends_with(":sub")
        };
        let (first, second) = self
            .statement
            .conditions
            .iter()
            .filter(is_subject_test)
            .next_tuple()?;
        let may_agree = iproduct!(&first.values, &second.values)
            .any(|(one, other)| policy::pattern(one).may_overlap(&policy::pattern(other)));
        if may_agree || first.key.shape.identity() != second.key.shape.identity() {
            return None;
        }
        let location = Location::item(self.statement, &second.operator_name, &second.key);
        let finding = self.site.report(Kind::Broken.assumed(), &location, "no token will match: its one subject would have to pass two tests that exclude each other");
        Some(
            finding
                .label("this must hold")
                .related(first.key.span(), "and so must this")
                .help("list all the subjects under one StringLike"),
        )
    }

    fn judge(&self, condition: &Condition) -> Option<Finding> {
        let operator = condition
            .operator
            .filter(|operator| operator.comparison != Comparison::Null)?;
        let key = &condition.key.shape;
        let (host, name) = key.skeleton().rsplit_once(':')?;
        let prefix = host.split(':').next().unwrap_or_default().to_lowercase();
        if matches!(prefix.as_str(), "aws" | "saml") || catalogue::service(&prefix).is_some() {
            return None;
        }
        let outcome = match (operator.holds_when_absent(), self.statement.denies()) {
            (true, _) => "this test holds for every token",
            (false, true) => "this Deny never applies",
            (false, false) => "no token can assume the role by this statement",
        };
        if let Some((claim, reason, help)) = self.wrong_key(&key.slice(0..host.len()), name) {
            // A test of a further claim that is written to pass without it does no harm.
            let claim = if !claim.is_proven() && operator.holds_when_absent() {
                Kind::Advice.assumed()
            } else {
                claim
            };
            let location = Location::item(self.statement, &condition.operator_name, &condition.key)
                .blaming(&condition.key, "://");
            let finding = self.site.report(
                claim,
                &location,
                format!("{outcome}: the key \"{}\" {reason}", condition.key.text()),
            );
            return Some(finding.label("no token has this key").help(help));
        }
        match name {
            "sub" => self.wrong_subject(condition, host),
            "aud" if !operator.negated => self.wrong_audience(condition),
            _ => None,
        }
    }

    /// The claim, the reason and the fix.
    fn wrong_key(&self, host: &Shape, claim: &str) -> Option<(Claim, &'static str, &'static str)> {
        let text = host.skeleton();
        let lower = |shape: &Shape| without_last_slash(shape).map_known(str::to_lowercase);
        let differs = |provider: &&Item| {
            issuer_of(provider).is_some_and(|issuer| lower(&issuer).equals(&lower(host)).is_no())
        };
        let is_claim = COMMON_CLAIMS.contains(&claim)
            || claim.contains(Text::GAP)
            || catalogue::condition_key(&format!("{text}:{claim}")).is_some();
        if text.starts_with("https://") {
            Some((
                Kind::Broken.proven(),
                "keeps the issuer's `https://`",
                "remove the scheme: replace(ISSUER, \"https://\", \"\")",
            ))
        } else if text.starts_with("arn:") {
            Some((
                Kind::Broken.proven(),
                "starts with the provider's ARN",
                "start it with the provider's `url`, without `https://`",
            ))
        } else if self.providers.iter().all(differs) {
            Some((
                Kind::Broken.proven(),
                "is not of the provider that the statement trusts",
                "start it with the provider's `url`, without `https://`",
            ))
        } else if !is_claim && (text == GITHUB_HOST || text.starts_with("oidc.eks.")) {
            Some((
                Kind::Broken.assumed(),
                "names a claim that STS is not known to pass on",
                "test `sub` or `aud`",
            ))
        } else {
            None
        }
    }

    fn wrong_subject(&self, condition: &Condition, host: &str) -> Option<Finding> {
        let impossible = |value: &'_ Item| {
            Issuer::of(host, value.shape.skeleton())
                .filter(|issuer| !issuer.may_issue(&policy::pattern(value)))
        };
        let (value, issuer) = condition
            .values
            .iter()
            .find_map(|value| Some((value, impossible(value)?)))?;
        let message = format!(
            "no token will match the subject \"{}\": those of {} have another form",
            value.text(),
            issuer.name
        );
        let finding = self.site.report(
            Kind::Broken.assumed(),
            &Location::item(self.statement, &condition.key.value, value),
            message,
        );
        Some(
            finding
                .label("not the form of a subject")
                .help(format!("write {}", issuer.example)),
        )
    }

    fn wrong_audience(&self, condition: &Condition) -> Option<Finding> {
        let config = self.site.owner.config();
        let is_unlisted = |value: &Item| {
            self.providers.iter().all(|provider| {
                let listed = config
                    .referent(&provider.value)
                    .and_then(|provider| provider.get("client_id_list"));
                listed.is_some_and(|ids| {
                    ids.elements()
                        .any(|id| value.shape.is_like(&Shape::of_value(id, config)))
                        .is_no()
                })
            })
        };
        let is_subject = |value: &Item| {
            ["repo:", "system:serviceaccount:"]
                .iter()
                .any(|start| value.shape.skeleton().starts_with(start))
        };
        let value = condition.values.first()?;
        let (reason, help) = if condition.values.iter().all(is_subject) {
            ("it is a subject", "test it under `sub`")
        } else if condition.values.iter().all(is_unlisted) {
            (
                "the provider's client_id_list lacks it",
                "use an audience from that list, or add this one to it",
            )
        } else {
            return None;
        };
        let message = format!(
            "no token will match the audience \"{}\": {reason}",
            value.text()
        );
        let finding = self.site.report(
            Kind::Broken.assumed(),
            &Location::item(self.statement, &condition.key.value, value),
            message,
        );
        Some(
            finding
                .label("no accepted token has this audience")
                .help(help),
        )
    }
}

/// A statement that is only for tokens, and names no provider of them.
fn without_provider(site: Site, statement: &Statement) -> Option<Finding> {
    let principals = statement.principals.as_ref().filter(|it| !it.negated)?;
    let is_no_provider = |(kind, item): &(PrincipalType, Item)| {
        *kind == PrincipalType::Service && item.present.is_yes()
    };
    let is_wrong = site.usage() == PolicyUse::Trust
        && statement.allows()
        && statement.covers_action(ACTION).is_yes()
        && statement.covers_action("sts:AssumeRole").is_no()
        && !principals.items.is_empty()
        && principals.items.iter().all(is_no_provider);
    is_wrong.then(|| {
        let message = format!(
            "no token can assume the role by this statement: {ACTION} needs a Federated principal"
        );
        site.report(
            Kind::Broken.assumed(),
            &Location::at(principals.name.origin()),
            message,
        )
        .label("names only services")
        .help("name the identity provider under Federated")
    })
}
