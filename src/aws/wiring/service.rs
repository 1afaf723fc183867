//! A service as the caller of a request.

use std::fmt;

use serde::Deserialize;
use smol_str::{SmolStr, ToSmolStr};

use crate::aws::iam::evaluate::{Caller, Decision, Policies, Request};
use crate::aws::iam::policy::{Item, PrincipalType};

/// A service principal without its domain, such as `ecs-tasks`.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
pub struct Service(pub &'static str);

impl Service {
    /// Decides the service's request. A policy may name it with a region, or with another partition's domain.
    pub fn decide(self, policies: &Policies, request: &Request) -> Decision {
        let ask = |name: SmolStr| policies.decide(&request.clone().by(Caller::Service(name)));
        let usual = ask(self.to_smolstr());
        if !matches!(usual, Decision::NotAllowed(_)) {
            return usual;
        }
        let statements = policies
            .resource
            .iter()
            .flat_map(|each| &each.policy.statements);
        let services = statements.flat_map(|each| each.principals_of(PrincipalType::Service));
        let mut others = services
            .filter(|item| !self.is_of_another_region(item, request))
            .filter_map(|item| self.spelled_by(item))
            .map(ask);
        others
            .find(|decision| !decision.truth().is_no())
            .unwrap_or(usual)
    }

    /// Whether `principal` is this service, in any region and partition.
    pub fn is_named(self, principal: &str) -> bool {
        let principal = principal.to_ascii_lowercase();
        let rest = principal
            .strip_prefix(self.0)
            .and_then(|rest| rest.strip_prefix('.'));
        let label = rest
            .and_then(|rest| rest.split('.').next())
            .unwrap_or_default();
        let is_region = label.contains('-') && label.ends_with(|last: char| last.is_ascii_digit());
        is_region || matches!(label, "amazonaws" | "aws" | "c2s" | "sc2s")
    }

    /// CloudWatch Logs uses a key only under the name of the key's own region.
    fn is_of_another_region(self, item: &Item, request: &Request) -> bool {
        let differs = || {
            let named = item.as_str()?.strip_prefix("logs.")?.split('.').next()?;
            let key = request
                .resource
                .arn()
                .filter(|arn| arn.service.as_str() == Some("kms"))?;
            Some(named.contains('-') && key.region.as_str()? != named)
        };
        self == Service("logs") && differs() == Some(true)
    }

    fn spelled_by(self, item: &Item) -> Option<SmolStr> {
        // A part that is not known is a region or a domain, and either is accepted in this place.
        let name = item.shape.render(|_| "us-east-1".to_owned());
        self.is_named(&name).then(|| name.into())
    }
}

impl fmt::Display for Service {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.amazonaws.com", self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::Service;

    #[test]
    fn regions_and_partitions_name_the_same_service() {
        for name in [
            "logs.amazonaws.com",
            "logs.eu-west-2.amazonaws.com",
            "logs.amazonaws.com.cn",
        ] {
            assert!(Service("logs").is_named(name), "{name}");
        }
    }

    #[test]
    fn longer_names_are_other_services() {
        assert!(!Service("lambda").is_named("lambda.alarms.cloudwatch.amazonaws.com"));
        assert!(!Service("ecs").is_named("ecs-tasks.amazonaws.com"));
        assert!(!Service("logs").is_named("delivery.logs.amazonaws.com"));
    }
}
