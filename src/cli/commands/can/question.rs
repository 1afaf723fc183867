//! Turns the arguments into a request and the policies that bear on it.

use std::path::Path;
use std::rc::Rc;

use itertools::Itertools;

use super::Args;
use crate::aws::arn::Shape;
use crate::aws::deploy::Secrets;
use crate::aws::iam::evaluate::{AttachedPolicy, Decision, Policies, Request};
use crate::aws::iam::global::GlobalService;
use crate::aws::iam::inventory::Inventory;
use crate::aws::iam::policy::Policy;
use crate::aws::iam::principal::Principal;
use crate::aws::iam::{catalogue, facts, file};
use crate::aws::region::Partition;
use crate::aws::wiring::keys::{Key, may_have_grant};
use crate::cli::{Error, Outcome};
use crate::eval::{Configuration, Resource};
use crate::report::{View, problems};
use crate::source::Span;
use crate::spelling;
use crate::value::{Truth, Unknown};

pub struct Question {
    pub request: Request,
    pub policies: Policies,
    /// Why the principal may have been given more elsewhere, which a denial then mentions.
    pub outside: Option<Unknown>,
    /// What must not be shown of the resource's ARN.
    pub secrets: Secrets,
    /// The request that the service then makes for the resource's key, in the caller's name.
    pub for_key: Option<Box<Question>>,
}

impl Question {
    pub fn new<'c>(args: &Args, config: &'c Configuration<'c>, view: &View) -> Outcome<Question> {
        let load = |path: &Path| match file::load(path, config.sources()) {
            Ok(loaded) => Ok(file::attached(loaded, config.sources())),
            Err(problem) => Err(Error(problems::describe(&problem, view))),
        };
        let (arn, target) = target(args, config)?;
        let who = config.find(&args.who);
        let mut question = match (who, who.and_then(Principal::of)) {
            (Some(who), Some(principal)) => Question::for_principal(
                who,
                &principal,
                principal.request(&args.action, arn),
                target,
            ),
            (Some(policy), None) => {
                Question::for_policy(policy_in(policy)?, Request::new(&args.action, arn))
            }
            (None, _) if Path::new(&args.who).exists() => {
                Question::for_policy(load(Path::new(&args.who))?, Request::new(&args.action, arn))
            }
            (None, _) => return Err(not_found(&args.who, config)),
        };
        if let Some(boundary) = &args.boundary {
            question.policies.boundary = vec![load(boundary)?];
        }
        question.policies.scps = args
            .scp
            .iter()
            .map(|path| Ok(vec![load(path)?]))
            .try_collect()?;
        question.secrets = target.map(Secrets::around).unwrap_or_default();
        question.set_region(who, config);
        question.set_context(args)?;
        if let Some((who, target)) = who.zip(target) {
            question.for_key = question.about_key(who, target).map(Box::new);
        }
        Ok(question)
    }

    /// The question that settles the answer, and its decision.
    pub fn decide(&self) -> (&Question, Decision) {
        let own = self.policies.decide(&self.request);
        match self.for_key.as_deref().map(Question::decide) {
            Some(key) if key.1.truth().is_no() && !own.truth().is_no() => key,
            Some(key) if !key.1.truth().is_yes() && own.truth().is_yes() => key,
            _ => (self, own),
        }
    }

    /// `None` if the action needs no key, or one of AWS's, which admits the whole account.
    fn about_key(&self, who: Resource, target: Resource) -> Option<Question> {
        let (service, name) = self.request.action.split_once(':')?;
        let mut actions = facts::of(service).key_actions.iter();
        let (_, action) = actions.find(|(own, _)| own.eq_ignore_ascii_case(name))?;
        let (principal, argument) = (Principal::of(who)?, target.encryption_key()?);
        let key = match Key::named_by(&argument.value, target.config()) {
            Some(Key::AwsManaged) => return None,
            Some(Key::Own(key)) => Some(key),
            None => None,
        };
        let written = || Some(argument.shape()).filter(|shape| shape.arn().is_some());
        let arn = key
            .map(Resource::arn)
            .or_else(written)
            .unwrap_or_else(Shape::anything);
        let request = Request {
            context: self.request.context.clone(),
            ..principal.request(action, arn)
        };
        let mut question = Question::for_principal(who, &principal, request, key);
        let via = [
            Shape::literal(&format!("{}.", service.to_lowercase())),
            target.region_shape(),
            Shape::literal(".amazonaws.com"),
        ];
        question
            .request
            .context
            .set("kms:ViaService", Shape::from_iter(via));
        let doubt = match (key, argument.present) {
            (None, _) => Some(Unknown::because(
                "the key's policy is not in the scan",
                argument.span,
            )),
            (_, Truth::Depends(why)) => Some(why),
            (Some(key), _) => {
                may_have_grant(key).then(|| Unknown::because("a grant may allow it", key.span()))
            }
        };
        question
            .policies
            .resource
            .extend(doubt.map(AttachedPolicy::unknown));
        question.policies.boundary = self.policies.boundary.clone();
        question.policies.scps = self.policies.scps.clone();
        question.secrets = Secrets::around(key.unwrap_or(argument.owner));
        Some(question)
    }

    fn for_policy(policy: AttachedPolicy, request: Request) -> Question {
        Question {
            request,
            policies: Policies {
                identity: vec![policy],
                ..Policies::default()
            },
            outside: None,
            secrets: Secrets::default(),
            for_key: None,
        }
    }

    fn for_principal(
        who: Resource,
        principal: &Principal,
        mut request: Request,
        target: Option<Resource>,
    ) -> Question {
        let (config, mut policies) = (who.config(), principal.effective_policies());
        // An output only lets others attach a policy; code that was not read may really do so.
        if config.gap().is_some() || config.unread_modules().next().is_some() {
            policies
                .identity
                .extend(principal.outside.clone().map(AttachedPolicy::unknown));
        }
        if let Some(target) = target {
            request.cross_account = !target.account_shape().equals(&who.account_shape());
            request
                .context
                .set("aws:ResourceAccount", target.account_shape());
            policies.add_policy_of(target, &request.action);
        } else if is_in_another_account(&request.resource, &who.account_shape()) {
            request.cross_account = Truth::Yes;
            let why = "the resource is in another account, whose policy is not in the scan";
            policies
                .resource
                .push(AttachedPolicy::unknown(Unknown::because(
                    why,
                    Span::NOWHERE,
                )));
        }
        Question {
            request,
            policies,
            outside: principal.outside.clone(),
            secrets: Secrets::default(),
            for_key: None,
        }
    }

    /// A global service's home, or else the resource's region, or else the provider's.
    fn set_region<'c>(&mut self, who: Option<Resource>, config: &'c Configuration<'c>) {
        let provider = who.map_or_else(
            || config.provider_argument("aws", "region"),
            Resource::region,
        );
        let provider = provider.as_ref().and_then(|region| region.as_str());
        let arn = self.request.resource.arn();
        let in_arn = arn
            .as_ref()
            .and_then(|arn| arn.region.as_str())
            .filter(|region| !matches!(*region, "" | "*"));
        let region = match GlobalService::of_action(&self.request.action) {
            Some(service) => provider
                .filter(|region| Partition::of_region(region).name == "aws")
                .map(|_| service.home),
            None => in_arn.or(provider),
        };
        if let Some(region) = region {
            self.request
                .context
                .set("aws:RequestedRegion", Shape::literal(region));
        }
    }

    fn set_context(&mut self, args: &Args) -> Outcome<()> {
        let given = args
            .context
            .iter()
            .map(|(key, value)| (key.to_lowercase(), Shape::literal(value)))
            .into_group_map();
        for key in &args.absent {
            if given.contains_key(&key.to_lowercase()) {
                return Err(Error(format!(
                    "{key} is given to both --context and --absent"
                )));
            }
            self.request.context.set_absent(key);
        }
        given
            .into_iter()
            .for_each(|(key, values)| self.request.context.set_all(&key, values));
        Ok(())
    }
}

/// The identity policy that a resource or a policy document holds.
fn policy_in(resource: Resource) -> Outcome<AttachedPolicy> {
    let config = resource.config();
    if resource.is_data("aws_iam_policy_document") {
        let policy = Policy::read(&resource.attribute("json"), config);
        return Ok(AttachedPolicy::new(Rc::new(policy), resource.address()));
    }
    let inventory = Inventory::of(config);
    let placed = inventory
        .written_in(resource.id())
        .find(|placed| placed.usage.is_identity());
    let placed = placed.ok_or_else(|| {
        Error(format!(
            "{resource} is not a role, a user, a group or an identity policy"
        ))
    })?;
    Ok(placed.attached(config))
}

fn is_in_another_account(resource: &Shape, own: &Shape) -> bool {
    resource.arn().is_some_and(|arn| {
        !matches!(arn.account.skeleton(), "" | "aws" | "*") && arn.account.equals(own).is_no()
    })
}

/// The request's resource and, if it is part of the configuration, the block that makes it.
fn target<'c>(
    args: &Args,
    config: &'c Configuration<'c>,
) -> Outcome<(Shape, Option<Resource<'c>>)> {
    match args.resource.as_deref() {
        None if catalogue::action(&args.action)
            .is_some_and(catalogue::Action::needs_any_resource) =>
        {
            Ok((Shape::literal("*"), None))
        }
        None => Ok((
            Shape::unknown(Unknown::because("no resource is given", Span::NOWHERE)),
            None,
        )),
        Some("*") => Ok((Shape::literal("*"), None)),
        Some(arn) if arn.starts_with("arn:") => {
            let arn = Some(Shape::literal(arn)).filter(|shape| shape.arn().is_some());
            let arn = arn.ok_or_else(|| {
                Error("an ARN has six fields: arn:PARTITION:SERVICE:REGION:ACCOUNT:RESOURCE".into())
            })?;
            Ok((arn.clone(), owner(&arn, config)))
        }
        Some(address) => {
            let ends = address
                .match_indices(['/', ':'])
                .map(|(at, _)| at)
                .chain([address.len()]);
            let mut found = ends
                .map(|end| address.split_at(end))
                .filter_map(|(address, rest)| Some((config.find(address)?, rest)));
            let (resource, rest) = found.next().ok_or_else(|| {
                Error(format!(
                    "{address} is neither an ARN nor a resource's address"
                ))
            })?;
            Ok((
                Shape::from_iter([resource.arn(), Shape::literal(rest)]),
                Some(resource),
            ))
        }
    }
}

/// The resource that an ARN names, or names a part of. Its own name must be known for that.
fn owner<'c>(arn: &Shape, config: &'c Configuration<'c>) -> Option<Resource<'c>> {
    config
        .instances()
        .filter(|resource| resource.is(resource.type_name()))
        .find(|resource| {
            let own = resource.arn();
            let parts = Shape::from_iter([own.clone(), Shape::literal("/*")]);
            let is_named = own.arn().is_some_and(|own| own.resource.as_str().is_some());
            is_named && !own.matches(arn).or(parts.matches(arn)).is_no()
        })
}

fn not_found<'c>(who: &str, config: &'c Configuration<'c>) -> Error {
    let principals = config.of_types(&["aws_iam_role", "aws_iam_user", "aws_iam_group"]);
    let known = principals
        .sorted_by_cached_key(|each| spelling::edits(who, each.address()))
        .take(5)
        .join(", ");
    let hint = if known.is_empty() {
        "it has no role, user or group".to_owned()
    } else {
        format!("the nearest are {known}")
    };
    Error(format!(
        "{who} is neither a file nor an address in the root module: {hint}"
    ))
}
