//! Holds requirements against the policies of whoever applies the configuration.

use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::credentials::Credentials;
use super::request::{arns, region};
use super::{Deployed, Necessity, Requirement, Requirements, context, resources};
use crate::aws::arn::Shape;
use crate::aws::iam::evaluate::{
    AttachedPolicy, Decision, Layer, MatchedStatement, Policies, Request,
};
use crate::aws::iam::policy::Policy;
use crate::aws::iam::principal::Principal;
use crate::aws::iam::{catalogue, file};
use crate::eval::{Configuration, Resource};
use crate::source::{FileId, Span};
use crate::value::{Unknown, Value};

const ALLOW_ALL: &str =
    r#"{"Version":"2012-10-17","Statement":{"Effect":"Allow","Action":"*","Resource":"*"}}"#;

/// Services known to match only `*` for an action that takes no resource.
const STRICT_SERVICES: [&str; 5] = ["autoscaling", "ec2", "elasticloadbalancing", "kms", "s3"];

/// Who applies the configuration, as far as the user has said. The files hold policy documents.
#[derive(Debug, Default)]
pub struct Deployer {
    pub policies: Vec<FileId>,
    /// A role or a user in the configuration.
    pub address: Option<String>,
    pub boundaries: Vec<FileId>,
    pub scps: Vec<FileId>,
    /// Whether any root was searched for the address, and whether any had it.
    sought: AtomicBool,
    found: AtomicBool,
}

impl Deployer {
    pub fn new(
        policies: Vec<FileId>,
        address: Option<String>,
        boundaries: Vec<FileId>,
        scps: Vec<FileId>,
    ) -> Deployer {
        Deployer {
            policies,
            address,
            boundaries,
            scps,
            ..Deployer::default()
        }
    }

    /// After a scan: the address, if no root has it.
    pub fn unknown_address(&self) -> Option<&str> {
        self.address
            .as_deref()
            .filter(|_| self.sought.load(Ordering::Relaxed) && !self.found.load(Ordering::Relaxed))
    }

    fn principal_in<'c>(&self, config: &'c Configuration<'c>) -> Option<Rc<Principal>> {
        self.sought.store(true, Ordering::Relaxed);
        let principal = config
            .find(self.address.as_deref()?)
            .and_then(Principal::of)?;
        self.found.store(true, Ordering::Relaxed);
        Some(principal)
    }
}

/// The deployer in one root, under one set of policies.
pub struct DeployerAccess<'c> {
    config: &'c Configuration<'c>,
    principal: Option<Rc<Principal>>,
    policies: Policies,
    /// The condition keys that the policies ask about and that may concern tags.
    tag_keys: Vec<String>,
    has_several_identities: bool,
}

/// A requirement that is not known to be met.
pub struct MissingPermission {
    /// With its necessity lowered by any doubt about whether the policies apply to it.
    pub requirement: Requirement,
    pub refusal: Refusal,
    /// The region that the request goes to.
    pub region: Shape,
}

pub enum Refusal {
    NotAllowed(Layer),
    Denied(MatchedStatement),
    Depends(Unknown, Option<MatchedStatement>),
}

impl Refusal {
    /// The Deny statement that is sure to apply.
    pub fn denial(&self) -> Option<&MatchedStatement> {
        match self {
            Refusal::Denied(deciding) => Some(deciding),
            Refusal::NotAllowed(_) | Refusal::Depends(..) => None,
        }
    }
}

impl<'c> DeployerAccess<'c> {
    /// Under its own policies and its boundary. `None` if none was given for this root.
    pub fn by_own_policies(
        deployer: &Deployer,
        config: &'c Configuration<'c>,
    ) -> Option<DeployerAccess<'c>> {
        let principal = deployer.principal_in(config);
        let mut policies = principal
            .as_ref()
            .map(|principal| principal.effective_policies())
            .unwrap_or_default();
        policies.identity.extend(read(&deployer.policies, config));
        policies.boundary.extend(read(&deployer.boundaries, config));
        if principal.is_none() && policies.identity.is_empty() {
            if policies.boundary.is_empty() {
                return None;
            }
            policies.identity.push(allow_all());
        }
        Some(DeployerAccess::new(config, principal, policies))
    }

    /// Under the organization's policies alone. `None` if none was given.
    pub fn by_organization(
        deployer: &Deployer,
        config: &'c Configuration<'c>,
    ) -> Option<DeployerAccess<'c>> {
        let scps = Some(read(&deployer.scps, config)).filter(|scps| !scps.is_empty())?;
        let policies = Policies {
            identity: vec![allow_all()],
            scps: scps.into_iter().map(|level| vec![level]).collect(),
            ..Policies::default()
        };
        Some(DeployerAccess::new(
            config,
            deployer.principal_in(config),
            policies,
        ))
    }

    fn new(
        config: &'c Configuration<'c>,
        principal: Option<Rc<Principal>>,
        policies: Policies,
    ) -> DeployerAccess<'c> {
        let all = policies
            .identity
            .iter()
            .chain(&policies.boundary)
            .chain(policies.scps.iter().flatten());
        let conditions = all
            .flat_map(|each| &each.policy.statements)
            .flat_map(|statement| &statement.conditions);
        let tag_keys = conditions
            .filter_map(|condition| condition.key.as_str())
            .filter(|key| key.to_ascii_lowercase().contains("tag"))
            .map(str::to_owned)
            .collect();
        DeployerAccess {
            config,
            principal,
            policies,
            tag_keys,
            has_several_identities: Requirements::of(config).has_several_identities,
        }
    }

    pub fn missing(&self, deployed: &Deployed) -> Vec<MissingPermission> {
        let resource = deployed.resource.map(|id| self.config.resource(id));
        let permission = |requirement: &Requirement| {
            let region = region(requirement, deployed, resource);
            let refusal = self.refusal(requirement, &region, resource)?;
            Some(MissingPermission {
                requirement: self.weighed(requirement.clone(), &refusal, resource),
                refusal,
                region,
            })
        };
        deployed
            .requirements
            .iter()
            .filter_map(permission)
            .collect()
    }

    /// `None` if some action of the choice is allowed on some spelling of the target.
    fn refusal(
        &self,
        requirement: &Requirement,
        region: &Shape,
        resource: Option<Resource>,
    ) -> Option<Refusal> {
        let mut mildest = None;
        for action in requirement.actions.iter() {
            for arn in arns(action, &requirement.target) {
                let mut request = match &self.principal {
                    Some(principal) => principal.request(action, arn),
                    None => Request::new(action, arn),
                };
                request.context.set("aws:RequestedRegion", region.clone());
                self.describe(&mut request, requirement, resource);
                match self.policies.decide(&request) {
                    Decision::Allowed(_) => return None,
                    Decision::Depends(why, deciding) => {
                        mildest = Some(Refusal::Depends(why, deciding))
                    }
                    Decision::Denied(deciding) => {
                        mildest = mildest.or(Some(Refusal::Denied(deciding)))
                    }
                    Decision::NotAllowed(Layer::Scp) if self.is_allowed_by_one_scp(&request) => {
                        let why = "another SCP allows it, which is enough if both are attached at one level";
                        mildest = Some(Refusal::Depends(Unknown::because(why, Span::NOWHERE), None))
                    }
                    Decision::NotAllowed(layer) => {
                        mildest = mildest.or(Some(Refusal::NotAllowed(layer)))
                    }
                }
            }
        }
        mildest
    }

    /// Adds the context keys that the configuration settles.
    fn describe(
        &self,
        request: &mut Request,
        requirement: &Requirement,
        resource: Option<Resource>,
    ) {
        context::describe_call(&mut request.context, requirement);
        if self.principal.is_none() {
            let assumed = resource.and_then(|resource| Credentials::of(resource).role);
            request.context.set(
                "aws:PrincipalArn",
                assumed.unwrap_or_else(context::some_deployer),
            );
        }
        if let Some(resource) = resource {
            context::describe_arguments(request, resource);
            context::describe_tags(request, &self.tag_keys, requirement, resource);
        }
    }

    /// Allows add up among the SCPs of one level, and files do not say where they are attached.
    fn is_allowed_by_one_scp(&self, request: &Request) -> bool {
        let as_one_level = Policies {
            scps: vec![self.policies.scps.concat()],
            ..self.policies.clone()
        };
        !as_one_level.decide(request).truth().is_no()
    }

    fn weighed(
        &self,
        requirement: Requirement,
        refusal: &Refusal,
        resource: Option<Resource>,
    ) -> Requirement {
        let Some(resource) = resource else {
            return requirement;
        };
        if self.is_part_of_deployer(resource) {
            return Requirement {
                necessity: Necessity::May,
                reason: Some("someone else makes the deployer itself".into()),
                ..requirement
            };
        }
        if self.may_be_another(resource) {
            return requirement
                .doubted(|| "its provider acts as someone with other policies".into());
        }
        let Refusal::NotAllowed(Layer::Identity) = refusal else {
            return requirement;
        };
        if let Some(why) = self
            .principal
            .as_ref()
            .and_then(|principal| principal.outside.as_ref())
        {
            return requirement.doubted(|| format!("it has policies outside the scan ({why})"));
        }
        if self.is_granted_on_arns(&requirement) {
            return Requirement {
                necessity: Necessity::May,
                reason: Some("it is allowed on ARNs, but takes no resource".into()),
                ..requirement
            };
        }
        if own_policy_may_grant(&requirement, resource) {
            return requirement.doubted(|| "the resource's own policy grants it".into());
        }
        requirement
    }

    /// Whether the policies may be those of someone other than whom the resource's provider acts as.
    fn may_be_another(&self, resource: Resource) -> bool {
        let credentials = Credentials::of(resource);
        let Some(role) = credentials.role.clone() else {
            return self.has_several_identities && credentials.profile.is_some();
        };
        match &self.principal {
            Some(principal) => role.equals(&principal.arn).is_no(),
            None if self.has_several_identities => true,
            // Policies that cannot assume the role are not the caller's, so they are the role's own.
            None => {
                self.policies.scps.is_empty()
                    && !self
                        .policies
                        .decide(&Request::new("sts:AssumeRole", role))
                        .truth()
                        .is_no()
            }
        }
    }

    /// Many services match ARNs even for an action that AWS documents as taking no resource.
    fn is_granted_on_arns(&self, requirement: &Requirement) -> bool {
        let lenient = |action: &&catalogue::Action| {
            action.needs_any_resource() && !STRICT_SERVICES.contains(&action.prefix())
        };
        let actions = requirement
            .actions
            .iter()
            .filter_map(|name| catalogue::action(name));
        actions.filter(lenient).any(|action| {
            let mut statements = self
                .policies
                .identity
                .iter()
                .flat_map(|each| &each.policy.statements);
            statements.any(|statement| {
                statement.allows() && statement.covers_action(action.full_name).is_yes()
            })
        })
    }

    fn is_part_of_deployer(&self, resource: Resource) -> bool {
        self.principal.as_ref().is_some_and(|principal| {
            principal.resource == resource.id()
                || principal
                    .policies
                    .iter()
                    .chain(&principal.boundary)
                    .any(|policy| policy.resource == Some(resource.id()))
                || resources::role_of(resource)
                    .is_some_and(|role| role.equals(&principal.arn).is_yes())
        })
    }
}

fn read<'c>(files: &[FileId], config: &'c Configuration<'c>) -> Vec<AttachedPolicy> {
    files
        .iter()
        .map(|id| file::attached(*id, config.sources()))
        .collect()
}

fn allow_all() -> AttachedPolicy {
    AttachedPolicy::new(
        Rc::new(Policy::standalone(&Value::string(ALLOW_ALL, Span::NOWHERE))),
        "its own policies",
    )
}

/// A key policy can grant what no identity policy does, and so can that of a bucket which is not made here.
fn own_policy_may_grant(requirement: &Requirement, resource: Resource) -> bool {
    let Some(action) = requirement
        .actions
        .first()
        .and_then(|name| catalogue::action(name))
    else {
        return false;
    };
    let is_foreign = |bucket: Value| {
        resource
            .config()
            .resolve(&bucket, &["aws_s3_bucket"])
            .is_none()
    };
    match action.prefix() {
        _ if action.needs_any_resource() => false,
        "kms" if resource.is("aws_kms_key") => resource.get("policy").is_some(),
        "kms" => !resource.is("aws_kms_alias"),
        "s3" => !resource.is("aws_s3_bucket") && resource.get("bucket").is_some_and(is_foreign),
        _ => false,
    }
}
