use crate::aws::arn::Shape;
use crate::aws::iam::evaluate::{Caller, Decision, MatchedStatement, Policies, Request};
use crate::aws::iam::policy::{Item, PrincipalType};
use crate::aws::iam::principal::{Principal, PrincipalKind};
use crate::aws::iam::{POLICY, ROLE, wildcard};
use crate::check::{Check, Deployment, Finding, Kind, Repeats, Severity};
use crate::eval::{Configuration, Resource};
use crate::source::Span;

pub fn define() -> Check {
    Check::new("iam-self-escalation", include_str!("README.md"), run)
        .never_proven()
        .security(Severity::High)
        .same_as(&["CKV_AWS_110", "CKV_AWS_286"])
        .repeats(Repeats::Pasted)
}

/// Each service that runs its caller's code under a role, and the calls that make it do so.
const RUNNERS: [(&str, &[&str]); 4] = [
    (
        "lambda.amazonaws.com",
        &["lambda:CreateFunction", "lambda:InvokeFunction"],
    ),
    ("ec2.amazonaws.com", &["ec2:RunInstances"]),
    (
        "cloudformation.amazonaws.com",
        &["cloudformation:CreateStack"],
    ),
    (
        "codebuild.amazonaws.com",
        &["codebuild:CreateProject", "codebuild:StartBuild"],
    ),
];

const DEPLOYING_SERVICES: [&str; 3] = ["cloudformation.*", "codebuild.*", "codepipeline.*"];

/// Every principal is tried against this many administrators at most, which keeps the cost linear.
const MAX_ADMINISTRATORS: usize = 8;

/// A call that makes its caller an administrator.
struct Route {
    action: &'static str,
    target: Shape,
    /// Further actions that it takes, on resources of the caller's choice.
    with: &'static [&'static str],
    effect: &'static str,
    /// The administrator whose rights are taken over.
    victim: Option<Span>,
}

impl Route {
    fn new(action: &'static str, target: Shape, effect: &'static str) -> Route {
        Route {
            action,
            target,
            with: &[],
            effect,
            victim: None,
        }
    }
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    let config = deployment.config;
    let principals = config
        .of_types(&[ROLE, "aws_iam_user"])
        .filter_map(Principal::of);
    // A boundary caps whatever a principal gives itself.
    let unbounded = principals.filter(|principal| principal.boundary.is_none());
    let (administrators, others): (Vec<_>, Vec<_>) =
        unbounded.partition(|principal| is_administrator(principal));
    let roles = administrators
        .iter()
        .filter(|each| each.kind == PrincipalKind::Role)
        .take(MAX_ADMINISTRATORS);
    let takeovers: Vec<_> = roles
        .map(|role| (config.resource(role.resource), takeovers(role, config)))
        .collect();
    for principal in others {
        let (resource, policies) = (
            config.resource(principal.resource),
            principal.effective_policies(),
        );
        let own = own_routes(&principal, config);
        let near = takeovers.iter().filter(|(role, _)| {
            role.shares_provider_with(resource) && role.exists_with(resource).is_yes()
        });
        let found = own
            .iter()
            .chain(near.flat_map(|(_, routes)| routes))
            .find_map(|route| {
                let by = allowed(&principal, &policies, route.action, route.target.clone())?;
                let may_call = |action: &&str| {
                    allowed(&principal, &policies, action, Shape::literal("*")).is_some()
                };
                route
                    .with
                    .iter()
                    .all(may_call)
                    .then(|| report(resource, &principal, &policies, &by, route))
            });
        findings.extend(found);
    }
}

fn is_administrator(principal: &Principal) -> bool {
    let may = |action| {
        principal
            .effective_policies()
            .grant(&principal.request(action, Shape::literal("*")))
            .truth()
            .is_yes()
    };
    // `NotAction` allows an action that nobody has heard of, but seldom IAM's.
    may("any:Action") && may("iam:AttachRolePolicy")
}

fn own_routes<'c>(principal: &Principal, config: &'c Configuration<'c>) -> Vec<Route> {
    let [attach, put] = match principal.kind {
        PrincipalKind::User => ["iam:AttachUserPolicy", "iam:PutUserPolicy"],
        _ => ["iam:AttachRolePolicy", "iam:PutRolePolicy"],
    };
    let mut routes = vec![
        Route::new(attach, principal.arn.clone(), "attach any policy to itself"),
        Route::new(
            put,
            principal.arn.clone(),
            "write any inline policy for itself",
        ),
    ];
    let held = principal
        .policies
        .iter()
        .filter(|held| held.present.is_yes())
        .filter_map(|held| held.resource);
    let own_policies = held
        .map(|id| config.resource(id))
        .filter(|policy| policy.is(POLICY));
    routes.extend(own_policies.map(|policy| {
        Route::new(
            "iam:CreatePolicyVersion",
            policy.arn(),
            "rewrite one of its own policies",
        )
    }));
    routes
}

fn takeovers<'c>(role: &Principal, config: &'c Configuration<'c>) -> Vec<Route> {
    let victim = Some(config.resource(role.resource).span());
    let route = |action, with, effect| Route {
        with,
        victim,
        ..Route::new(action, role.arn.clone(), effect)
    };
    let trust = Policies {
        resource: Vec::from_iter(role.trust.clone()),
        ..Policies::default()
    };
    let is_trusted = |service: &str| {
        let request =
            Request::new("sts:AssumeRole", role.arn.clone()).by(Caller::Service(service.into()));
        trust.decide(&request).truth().is_yes()
    };
    let runners = RUNNERS.iter().filter(|(service, _)| is_trusted(service));
    let passes = runners.map(|(_, calls)| {
        route(
            "iam:PassRole",
            *calls,
            "run its own code under an administrator's role",
        )
    });
    passes
        .chain([route(
            "iam:UpdateAssumeRolePolicy",
            &[],
            "make an administrator's role trust it",
        )])
        .collect()
}

/// The statement that allows a call, unless one that the scan can see may deny it.
fn allowed(
    principal: &Principal,
    policies: &Policies,
    action: &str,
    target: Shape,
) -> Option<MatchedStatement> {
    let request = principal.request(action, target);
    let Decision::Allowed(by) = policies.grant(&request) else {
        return None;
    };
    matches!(
        policies.denial(&request),
        None | Some(Decision::Depends(_, None))
    )
    .then_some(by)
}

/// Whether managing IAM is its job, so that whoever wrote the policy knew its power. A workload's role has no such job.
fn is_deployer(principal: &Principal, policies: &Policies) -> bool {
    let may = |action: &&str| {
        let mut statements = policies
            .identity
            .iter()
            .flat_map(|it| &it.policy.statements);
        statements.any(|it| it.allows() && it.covers_action(action).is_yes())
    };
    let statements = principal.trust.iter().flat_map(|it| &it.policy.statements);
    let mut services = statements.flat_map(|it| it.principals_of(PrincipalType::Service));
    ["iam:CreateRole", "iam:CreatePolicy"].iter().any(may)
        && services.all(|it| wildcard::any_matches(&DEPLOYING_SERVICES, it.shape.skeleton()))
}

fn report(
    resource: Resource,
    principal: &Principal,
    policies: &Policies,
    by: &MatchedStatement,
    route: &Route,
) -> Finding {
    let actions = by.statement().actions.as_ref();
    let is_route = |item: &&Item| {
        item.as_str()
            .is_some_and(|pattern| wildcard::matches(pattern, route.action))
    };
    let written = actions.and_then(|actions| {
        actions
            .items
            .iter()
            .find(is_route)
            .map(Item::span)
            .or(Some(actions.name.span()))
    });
    // One of AWS's own policies is in no file, so the place to edit is where it is attached.
    let place = written
        .filter(|span| span.file != Span::NOWHERE.file)
        .unwrap_or(by.source.span);
    let (noun, action, effect) = (principal.kind.noun(), route.action, route.effect);
    let message = format!("a {noun} can make itself an administrator: {action} lets it {effect}");
    let kind = if is_deployer(principal, policies) {
        Kind::Advice
    } else {
        Kind::Exposed
    };
    let finding = Finding::new(kind.assumed(), resource, place, message)
        .unless(Some("a service control policy forbids it"))
        .label(format!("allows {action}"))
        .related(
            resource.span(),
            format!("this {noun} has no permissions boundary"),
        );
    match route.victim {
        Some(victim) => finding.related(victim, "this role is an administrator").help("limit the statement to roles other than the administrator's"),
        None => finding.help(format!("limit the statement to resources other than the {noun} and its policies, or give the {noun} a permissions boundary")),
    }
}
