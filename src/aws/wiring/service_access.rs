//! Services that write to a bucket or a log group, or read from one, in their own name.

use super::Service;
use super::admission::visible_policies;
use crate::aws::arn::Shape;
use crate::aws::iam::ROLE;
use crate::aws::iam::evaluate::{AttachedPolicy, Caller, Decision, Policies, Request};
use crate::aws::iam::inventory::Inventory;
use crate::aws::iam::policy::PrincipalType;
use crate::aws::iam::principal::Principal;
use crate::aws::services::{OtherWay, ServiceNeed};
use crate::eval::{Argument, Configuration, Resource};

const WEBSITE: &str = "aws_s3_bucket_website_configuration";

pub struct ServiceAccess<'c> {
    /// Names the receiver.
    pub argument: Argument<'c>,
    pub receiver: Resource<'c>,
    pub need: &'static ServiceNeed,
}

/// A request that the receiver is sure to refuse.
pub struct Denial {
    pub action: &'static str,
    /// What it is made on.
    pub resource: Shape,
    /// `None` if the receiver has no policy.
    pub policy: Option<AttachedPolicy>,
    pub decision: Decision,
    /// A statement may allow it with another `aws:SourceArn`.
    pub is_over_source: bool,
}

impl<'c> ServiceAccess<'c> {
    /// Those whose receiver is made in the configuration.
    pub fn all(config: &'c Configuration<'c>) -> impl Iterator<Item = ServiceAccess<'c>> {
        let arguments =
            config.arguments_with(|facts| Some(&facts.service_needs).filter(|it| !it.is_empty()));
        arguments.into_iter().flat_map(|(argument, needs)| {
            needs
                .iter()
                .filter_map(move |need| ServiceAccess::new(argument.clone(), need))
        })
    }

    fn new(argument: Argument<'c>, need: &'static ServiceNeed) -> Option<ServiceAccess<'c>> {
        if (need.when.as_ref()).is_some_and(|when| !when.holds_around(&argument).is_yes()) {
            return None;
        }
        let mut receivers = argument.types().iter().filter_map(|it| argument.named(it));
        let service_of = |action: &'static str| action.split(':').next();
        let service = service_of(need.requests.first()?.0)?;
        let receiver = receivers.find(|it| it.facts().service().prefix == service)?;
        Some(ServiceAccess {
            argument,
            receiver,
            need,
        })
    }

    /// The bucket's setting that has it encrypt with KMS, if the service cannot write to such a bucket.
    pub fn unsupported_encryption(&self) -> Option<Argument<'c>> {
        let algorithm = self
            .receiver
            .encryption_algorithm()
            .filter(|_| self.need.refuses_kms)?;
        algorithm
            .value
            .as_str()?
            .starts_with("aws:kms")
            .then_some(algorithm)
    }

    pub fn denial(&self) -> Option<Denial> {
        let policies = self.policies()?;
        if (policies.resource.is_empty() && self.need.writes_policy)
            || self.may_use_acl()
            || self.is_only_redirected()
        {
            return None;
        }
        let mut requests = self.need.requests.iter();
        requests.find_map(|(action, template)| {
            let from_anywhere = Request::new(action, self.argument.fill(template)?);
            let mut request = from_anywhere.clone();
            if let Some(source) = self.need.source_arn.and_then(|it| self.argument.fill(it)) {
                request.context.set("aws:SourceArn", source);
            }
            let refusal = self.refusal(&policies, &request);
            let decision = refusal.filter(|_| !self.has_other_way(&policies, &request))?;
            let is_over_source = matches!(decision, Decision::NotAllowed(_))
                && self.refusal(&policies, &from_anywhere).is_none();
            Some(Denial {
                action,
                resource: request.resource,
                policy: policies.resource.first().cloned(),
                decision,
                is_over_source,
            })
        })
    }

    /// The decision on its first principal, if all of them are refused.
    fn refusal(&self, policies: &Policies, request: &Request) -> Option<Decision> {
        let decide = |service: &Service| match self.need.as_identity {
            true => policies.decide(&request.clone().by(Caller::Service("".into()))),
            false => service.decide(policies, request),
        };
        let decisions: Vec<_> = self.need.by.iter().map(decide).collect();
        let is_refused = decisions.iter().all(|it| it.truth().is_no());
        decisions.into_iter().next().filter(|_| is_refused)
    }

    /// Log groups have no policy of their own: all those of their region count.
    fn policies(&self) -> Option<Policies> {
        if self.receiver.facts().holds_policy() {
            return visible_policies(self.receiver, self.need.requests.first()?.0);
        }
        let config = self.receiver.config();
        let inventory = Inventory::of(config);
        let writers = config.of_type("aws_cloudwatch_log_resource_policy");
        let placed = writers.flat_map(|writer| inventory.written_in(writer.id()));
        Some(Policies {
            resource: placed.map(|it| it.attached(config)).collect(),
            ..Policies::default()
        })
    }

    /// A website that redirects every request reads no object for its clients.
    fn is_only_redirected(&self) -> bool {
        let redirects =
            |holder: Resource, path| holder.first_at(path).is_some_and(|it| it.value.is_set());
        let websites = || {
            let found = (self.receiver).referrers(|site| site.owner.type_name == WEBSITE);
            found.unwrap_or_default().into_iter().map(|it| it.resource)
        };
        self.need.serves_clients
            && (redirects(self.receiver, "website.redirect_all_requests_to")
                || websites().any(|it| redirects(it, "redirect_all_requests_to.host_name")))
    }

    fn may_use_acl(&self) -> bool {
        let is_open = |holder: Resource| {
            let canned = holder
                .get("acl")
                .is_some_and(|it| it.as_str() != Some("private"));
            canned
                || holder
                    .get("grant")
                    .or(holder.get("access_control_policy"))
                    .is_some()
        };
        let settings = || {
            self.receiver
                .referrers(|site| site.owner.type_name == "aws_s3_bucket_acl")
        };
        self.need.or == Some(OtherWay::Acl)
            && (is_open(self.receiver)
                || settings().map_or(true, |all| all.iter().any(|it| is_open(it.resource))))
    }

    fn has_other_way(&self, policies: &Policies, request: &Request) -> bool {
        match self.need.or {
            None | Some(OtherWay::Acl) => false,
            Some(OtherWay::AwsPrincipal) => may_admit_an_identity(policies, request),
            Some(OtherWay::RoleOf(type_name)) => {
                let config = self.receiver.config();
                let may_write = |named: Argument| {
                    let role = config
                        .resolve(&named.value, &[ROLE])
                        .and_then(Principal::of);
                    role.is_none_or(|role| {
                        let all = Policies {
                            resource: policies.resource.clone(),
                            ..role.effective_policies()
                        };
                        !all.decide(&role.request(&request.action, request.resource.clone()))
                            .truth()
                            .is_no()
                    })
                };
                let mut roles = config.arguments(type_name, "role_arn").peekable();
                roles.peek().is_none() || roles.any(may_write)
            }
        }
    }
}

/// Whether some account or identity may be allowed the request. Which are AWS's own is not known.
fn may_admit_an_identity(policies: &Policies, request: &Request) -> bool {
    let statements = policies
        .resource
        .iter()
        .flat_map(|it| &it.policy.statements);
    statements.filter(|it| it.allows()).any(|statement| {
        let mut principals = statement.listed_principals().iter();
        let covers = statement.covers_resource(&request.resource, &request.context, true);
        principals
            .any(|(kind, _)| matches!(kind, PrincipalType::Aws | PrincipalType::CanonicalUser))
            && !statement.covers_action(&request.action).and(covers).is_no()
    })
}
