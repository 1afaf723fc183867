use crate::aws::iam::inventory::{Inventory, PolicyUse};
use crate::aws::iam::policy::{Comparison, Condition, Item, PrincipalType, Statement};
use crate::check::{Check, Deployment, Finding, Kind, Severity};
use crate::eval::Resource;
use crate::value::Text;

pub fn define() -> Check {
    Check::new("iam-oidc-any-subject", include_str!("README.md"), run)
        .security(Severity::Critical)
        .same_as(&["CKV_AWS_358", "CKV_AWS_393"])
}

/// An issuer of tokens.
#[derive(Clone, Copy)]
struct Issuer {
    /// Who can get a token from it.
    holders: &'static str,
    /// How a subject starts, before the name of its owner.
    prefix: &'static str,
    /// Whether strangers can.
    is_shared: bool,
}

#[rustfmt::skip]
const SHARED: [(&str, &str, &str); 4] = [
    ("agent.buildkite.com", "any pipeline on Buildkite", "organization:"),
    ("app.terraform.io", "any workspace on HCP Terraform", "organization:"),
    ("gitlab.com", "any project on GitLab", "project_path:"),
    ("token.actions.githubusercontent.com", "any repository on GitHub", "repo:"),
];

const CLUSTER: Issuer = Issuer {
    holders: "any service account in the cluster",
    prefix: "system:serviceaccount:",
    is_shared: false,
};

/// How far a condition narrows the tokens that are accepted, from the least on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Narrowing {
    Nothing,
    /// To owners with a certain start or end to their name, which a stranger can register.
    SimilarOwners,
    Enough,
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    for (placed, statement) in Inventory::of(deployment.config).statements() {
        let policy = &placed.policy;
        let may_deny = policy.doubt.is_some() || !policy.statements.iter().all(Statement::allows);
        let is_live = statement.is_certain()
            && statement
                .covers_action("sts:AssumeRoleWithWebIdentity")
                .is_yes();
        if placed.usage == PolicyUse::Trust && is_live && !may_deny {
            let providers = statement
                .principals
                .iter()
                .flat_map(|principals| principals.of_type(PrincipalType::Federated));
            let role = deployment.config.resource(placed.resource);
            findings.extend(
                providers
                    .filter(|provider| provider.present.is_yes())
                    .find_map(|provider| report(role, statement, provider)),
            );
        }
    }
}

fn report(role: Resource, statement: &Statement, provider: &Item) -> Option<Finding> {
    let issuer = Issuer::of(provider)?;
    let narrowing = statement
        .conditions
        .iter()
        .map(|condition| issuer.narrowing_by(condition))
        .max()
        .unwrap_or(Narrowing::Nothing);
    let subjects = statement
        .conditions
        .iter()
        .filter(|condition| is_on_claim(condition, "sub") && is_pattern(condition));
    let widest = subjects
        .flat_map(|condition| &condition.values)
        .find(|pattern| issuer.narrowing_to(pattern) == narrowing);
    let holders = issuer.holders;
    let (claim, message) = match (narrowing, widest) {
        (Narrowing::Enough, _) => return None,
        (Narrowing::SimilarOwners, _) => (Kind::Exposed.assumed(), "a stranger who registers a similar name can assume this role: the subject has a wildcard in its owner".to_owned()),
        (Narrowing::Nothing, Some(_)) => (Kind::Exposed.proven(), format!("{holders} can assume this role: the subject names no owner")),
        (Narrowing::Nothing, None) => (Kind::Exposed.proven(), format!("{holders} can assume this role: no condition limits the token's subject")),
    };
    let at_fault = widest.map_or(&statement.principals.as_ref()?.name, |pattern| {
        &pattern.value
    });
    let claim = claim.assumed_if(!issuer.is_shared);
    let finding = Finding::new(claim, role, at_fault.span(), message)
        .related(statement.span(), "in this statement")
        .related(role.span_of("assume_role_policy"), "the trust policy");
    Some(finding.trace_value(at_fault).help(format!(
        "require a `sub` that starts with \"{}\" and a whole name",
        issuer.prefix
    )))
}

impl Issuer {
    /// `None` for an issuer that may serve one tenant alone, or tell tenants apart by audience.
    fn of(provider: &Item) -> Option<Issuer> {
        let (_, host) = provider.shape.skeleton().split_once(":oidc-provider/")?;
        let shared = SHARED.iter().find(|(own, ..)| *own == host);
        let shared = shared.map(|&(_, holders, prefix)| Issuer {
            holders,
            prefix,
            is_shared: true,
        });
        shared.or_else(|| host.starts_with("oidc.eks.").then_some(CLUSTER))
    }

    fn narrowing_by(self, condition: &Condition) -> Narrowing {
        // Whoever asks for a token chooses its audience.
        if is_on_claim(condition, "aud") || is_on_claim(condition, "iss") {
            return Narrowing::Nothing;
        }
        match condition.operator {
            Some(operator) if operator.negated && is_on_claim(condition, "sub") => {
                Narrowing::Nothing
            }
            _ if is_on_claim(condition, "sub") && is_pattern(condition) => condition
                .values
                .iter()
                .map(|pattern| self.narrowing_to(pattern))
                .min()
                .unwrap_or(Narrowing::Enough),
            _ => Narrowing::Enough,
        }
    }

    fn narrowing_to(self, pattern: &Item) -> Narrowing {
        let text = pattern.shape.skeleton();
        let Some(rest) = text
            .strip_prefix(self.prefix)
            .filter(|_| pattern.present.is_yes())
        else {
            let is_any = pattern.present.is_yes()
                && (text == "*" || (self.is_shared && text.starts_with("*:")));
            return if is_any {
                Narrowing::Nothing
            } else {
                Narrowing::Enough
            };
        };
        // GitHub may put the owner's id after an `@`.
        let (owner, after) = rest.split_at(rest.find(['/', ':', '@']).unwrap_or(rest.len()));
        let is_partly_known = owner.contains(Text::GAP);
        match owner {
            "*" if self.is_shared && !after.starts_with('@') => Narrowing::Nothing,
            "*" if matches!(after, "" | ":*") => Narrowing::Nothing,
            _ if self.is_shared
                && owner.contains('*')
                && !is_partly_known
                && !after.starts_with('@') =>
            {
                Narrowing::SimilarOwners
            }
            _ => Narrowing::Enough,
        }
    }
}

fn is_on_claim(condition: &Condition, claim: &str) -> bool {
    let key = condition.key.shape.skeleton();
    key.rsplit_once(':')
        .is_some_and(|(_, own)| own.eq_ignore_ascii_case(claim))
}

fn is_pattern(condition: &Condition) -> bool {
    condition
        .operator
        .is_some_and(|operator| operator.comparison == Comparison::StringLike && !operator.negated)
}
