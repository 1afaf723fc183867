//! Decides a request as IAM would: allowed, denied, or it depends.
//!
//! ```text
//! let policies = principal.effective_policies();
//! let decision = policies.decide(&Request::new("s3:GetObject", Shape::literal(arn)));
//! ```

mod condition;
mod request;
mod statement;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::fmt;
use std::rc::Rc;

use smol_str::SmolStr;

pub use condition::{parse_date, parse_range};
pub use request::{Caller, Context, Request};
pub use statement::Naming;

use super::policy::{Effect, Policy, Statement};
use crate::aws::arn::Shape;
use crate::source::Span;
use crate::value::{ResourceId, Truth, Unknown};

/// A policy as it bears on a request.
#[derive(Clone, Debug)]
pub struct AttachedPolicy {
    pub policy: Rc<Policy>,
    /// For messages: an address, a managed policy's name or a file's path.
    pub name: SmolStr,
    /// The resource in which it is written, if that is in the scan.
    pub resource: Option<ResourceId>,
    /// Where it is attached.
    pub span: Span,
    /// Whether it is attached.
    pub present: Truth,
}

impl AttachedPolicy {
    pub fn new(policy: Rc<Policy>, name: impl Into<SmolStr>) -> AttachedPolicy {
        AttachedPolicy {
            span: policy.source.span(),
            policy,
            name: name.into(),
            resource: None,
            present: Truth::Yes,
        }
    }

    /// Stands for any policies at all.
    pub fn unknown(why: Unknown) -> AttachedPolicy {
        AttachedPolicy::new(Rc::new(Policy::unknown(why)), "a policy outside the scan")
    }
}

/// All the policies that bear on a request. Leave empty what does not exist.
#[derive(Clone, Debug, Default)]
pub struct Policies {
    pub identity: Vec<AttachedPolicy>,
    pub boundary: Vec<AttachedPolicy>,
    /// One list for each level of the organization; each level must allow the request. As with
    /// `FullAWSAccess`, a level that has only Deny statements allows the rest.
    pub scps: Vec<Vec<AttachedPolicy>>,
    /// Only their Deny statements count, since `RCPFullAWSAccess` cannot be detached.
    pub rcps: Vec<AttachedPolicy>,
    /// The resource's own policy, or the trust policy of the role to be assumed.
    pub resource: Vec<AttachedPolicy>,
    /// True of a key policy and a trust policy: without their leave, identity policies grant nothing.
    pub resource_must_allow: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    Identity,
    Boundary,
    Scp,
    Rcp,
    Resource,
}

/// The statement that decides a request, or that may.
#[derive(Clone, Debug)]
pub struct MatchedStatement {
    pub layer: Layer,
    pub source: AttachedPolicy,
    index: usize,
}

#[derive(Clone, Debug)]
pub enum Decision {
    Allowed(MatchedStatement),
    /// By a Deny statement.
    Denied(MatchedStatement),
    /// Denied because nothing in this layer allows it.
    NotAllowed(Layer),
    /// With the statement that may or may not apply, unless a whole policy is unknown.
    Depends(Unknown, Option<MatchedStatement>),
}

impl Decision {
    /// Whether the request is allowed.
    pub fn truth(&self) -> Truth {
        match self {
            Decision::Allowed(_) => Truth::Yes,
            Decision::Denied(_) | Decision::NotAllowed(_) => Truth::No,
            Decision::Depends(why, _) => Truth::Depends(why.clone()),
        }
    }

    /// Both must allow. Where they do, `self` gives the statement.
    fn and(self, other: impl FnOnce() -> Decision) -> Decision {
        if self.truth().is_no() {
            return self;
        }
        match (self, other()) {
            (own, Decision::Allowed(_)) | (own @ Decision::Depends(..), Decision::Depends(..)) => {
                own
            }
            (_, other) => other,
        }
    }

    /// Either may allow. Where neither does, `self` gives the reason.
    fn or(self, other: impl FnOnce() -> Decision) -> Decision {
        if self.truth().is_yes() {
            return self;
        }
        match (self, other()) {
            (own, Decision::NotAllowed(_))
            | (own @ Decision::Depends(..), Decision::Depends(..)) => own,
            (_, other) => other,
        }
    }

    /// Limited by a layer that grants nothing itself, if there is such a layer.
    fn within(self, layer: Layer, limit: &[AttachedPolicy], request: &Request) -> Decision {
        if limit.is_empty() {
            return self;
        }
        let surely_limits = Truth::any(limit.iter().map(|each| each.present.clone()));
        self.and(|| {
            match (
                allowed_by(layer, limit, request, Naming::ByAccount),
                surely_limits,
            ) {
                (Decision::NotAllowed(_), Truth::Depends(why)) => Decision::Depends(why, None),
                (decision, _) => decision,
            }
        })
    }
}

impl MatchedStatement {
    pub fn statement(&self) -> &Statement {
        &self.source.policy.statements[self.index]
    }
}

/// Such as `statement "DenyOtherRegions" of scp.json`.
impl fmt::Display for MatchedStatement {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.statement().sid {
            Some(sid) => write!(f, "statement \"{}\" of {}", sid.text(), self.source.name),
            None => write!(f, "statement {} of {}", self.index + 1, self.source.name),
        }
    }
}

impl fmt::Display for Layer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Layer::Identity => "identity policy",
            Layer::Boundary => "permissions boundary",
            Layer::Scp => "service control policy",
            Layer::Rcp => "resource control policy",
            Layer::Resource => "resource policy",
        })
    }
}

impl Policies {
    pub fn decide(&self, request: &Request) -> Decision {
        let grant = self.grant(request);
        match self.denial(request) {
            Some(denied @ Decision::Denied(_)) => denied,
            Some(perhaps) if grant.truth().is_yes() => perhaps,
            _ => grant,
        }
    }

    /// The Deny that applies or, failing that, one that may. `None` if none can.
    pub fn denial(&self, request: &Request) -> Option<Decision> {
        let scps = self.scps.iter().map(|level| (Layer::Scp, level));
        let others = [
            (Layer::Rcp, &self.rcps),
            (Layer::Resource, &self.resource),
            (Layer::Boundary, &self.boundary),
            (Layer::Identity, &self.identity),
        ];
        let mut perhaps = None;
        for (layer, policies) in scps.chain(others) {
            match search(layer, policies, Effect::Deny, request, Naming::ByAccount) {
                Ok(matched) => return Some(Decision::Denied(matched)),
                Err(doubt) => perhaps = perhaps.or(doubt),
            }
        }
        perhaps
    }

    /// The decision as it would be without any Deny statement.
    pub fn grant(&self, request: &Request) -> Decision {
        let Caller::Aws(_) = request.caller else {
            return allowed_by(Layer::Resource, &self.resource, request, Naming::Outright);
        };
        let grant = match &request.cross_account {
            Truth::No => self.within_account(request),
            Truth::Yes => self.across_accounts(request),
            // Whatever is allowed across accounts is allowed within one.
            Truth::Depends(why) => self.across_accounts(request).or(|| {
                self.within_account(request)
                    .and(|| Decision::Depends(why.clone(), None))
            }),
        };
        let has_allow = |each: &AttachedPolicy| {
            each.policy.doubt.is_some() || !each.policy.statements.iter().all(Statement::denies)
        };
        let limiting = self.scps.iter().filter(|level| level.iter().any(has_allow));
        limiting.fold(grant, |grant, level| {
            grant.within(Layer::Scp, level, request)
        })
    }

    fn by_identity(&self, request: &Request) -> Decision {
        allowed_by(Layer::Identity, &self.identity, request, Naming::ByAccount).within(
            Layer::Boundary,
            &self.boundary,
            request,
        )
    }

    fn across_accounts(&self, request: &Request) -> Decision {
        self.by_identity(request)
            .and(|| allowed_by(Layer::Resource, &self.resource, request, Naming::ByAccount))
    }

    fn within_account(&self, request: &Request) -> Decision {
        let by_resource = |naming| allowed_by(Layer::Resource, &self.resource, request, naming);
        let by_identity = if self.resource_must_allow {
            self.across_accounts(request)
        } else {
            self.by_identity(request)
        };
        by_identity
            .or(|| by_resource(Naming::Outright))
            .or(|| by_resource(Naming::ByRole).within(Layer::Boundary, &self.boundary, request))
    }
}

fn allowed_by(
    layer: Layer,
    policies: &[AttachedPolicy],
    request: &Request,
    naming: Naming,
) -> Decision {
    match search(layer, policies, Effect::Allow, request, naming) {
        Ok(matched) => Decision::Allowed(matched),
        Err(doubt) => doubt.unwrap_or(Decision::NotAllowed(layer)),
    }
}

/// The first statement with `effect` that is sure to apply. Otherwise, a `Depends` if one may.
fn search(
    layer: Layer,
    policies: &[AttachedPolicy],
    effect: Effect,
    request: &Request,
    naming: Naming,
) -> Result<MatchedStatement, Option<Decision>> {
    let mut doubt = None;
    for source in policies {
        let variables = source.policy.has_variables();
        for (index, statement) in source.policy.statements.iter().enumerate() {
            let has_effect = match statement.effect {
                Some(own) if own == effect => Truth::Yes,
                Some(_) => continue,
                None => Truth::Depends(Unknown::because(
                    "a statement's Effect could not be read",
                    statement.span(),
                )),
            };
            let matched = || MatchedStatement {
                layer,
                source: source.clone(),
                index,
            };
            match statement
                .applies(request, variables, naming)
                .and(has_effect)
                .and(source.present.clone())
            {
                Truth::Yes => return Ok(matched()),
                Truth::Depends(why) if doubt.is_none() => {
                    doubt = Some(Decision::Depends(why, Some(matched())))
                }
                Truth::Depends(_) | Truth::No => {}
            }
        }
    }
    let unread = || {
        policies
            .iter()
            .find_map(|source| source.policy.doubt.clone())
    };
    Err(doubt.or_else(|| Some(Decision::Depends(unread()?, None))))
}

/// A policy's text with its variables filled in. `None` if it can match nothing.
fn filled<'a>(text: &'a Shape, context: &Context, variables: bool) -> Option<Cow<'a, Shape>> {
    if variables && text.skeleton().contains("${") {
        context.fill(text).map(Cow::Owned)
    } else {
        Some(Cow::Borrowed(text))
    }
}
