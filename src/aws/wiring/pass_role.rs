//! Roles that hand other roles to a service, which takes `iam:PassRole`.

use rustc_hash::FxHashSet;

use super::Service;

use crate::aws::arn::Shape;
use crate::aws::graph::Link;
use crate::aws::iam::ROLE;
use crate::aws::iam::evaluate::Decision;
use crate::aws::iam::policy::{Item, Statement};
use crate::aws::iam::principal::Principal;
use crate::aws::services::Worker;
use crate::eval::{Argument, Configuration, Resource};
use crate::source::Span;
use crate::value::{Truth, Unknown, Value};

const TASK_DEFINITION: &str = "aws_ecs_task_definition";

/// What a state's `Resource` holds, its parameter for a role, and the service that gets the role.
const STATES_WITH_ROLES: [(&str, &str, &str); 3] = [
    (
        ":emr-serverless:startJobRun",
        "ExecutionRoleArn",
        "emr-serverless",
    ),
    (":sagemaker:create", "ExecutionRoleArn", "sagemaker"),
    (":sagemaker:create", "RoleArn", "sagemaker"),
];

/// A role that is handed over.
pub struct PassedRole {
    /// The argument or the parameter that names it.
    pub name: &'static str,
    pub span: Span,
    pub to: Service,
    arn: Shape,
}

impl PassedRole {
    /// An input that is not known may be null.
    pub fn is_set(&self) -> Truth {
        self.arn
            .doubt()
            .filter(|_| self.arn.arn().is_none())
            .map_or(Truth::Yes, Truth::Depends)
    }

    fn in_task(task: Resource) -> Vec<PassedRole> {
        let passed = |role: Argument| {
            Some(PassedRole {
                name: role.name,
                span: role.span,
                to: *role.facts()?.assumed_by.first()?,
                arn: role.shape(),
            })
        };
        task.arguments_to(&[ROLE])
            .into_iter()
            .filter_map(passed)
            .collect()
    }

    fn in_parameters<'c>(
        parameters: &Value,
        name: &'static str,
        to: &'static str,
        config: &'c Configuration<'c>,
    ) -> Option<PassedRole> {
        let arn = Shape::of_value(&parameters.get(name)?, config);
        // Anything else is an expression that the service evaluates.
        arn.arn()?;
        Some(PassedRole {
            name,
            span: parameters.span_of(name),
            to: Service(to),
            arn,
        })
    }
}

pub struct PassRole<'c> {
    /// The resource that makes the call, or whose policy allows it.
    pub owner: Resource<'c>,
    pub span: Span,
    /// Makes the call.
    pub role: Resource<'c>,
    /// Depends where the role is only allowed to make the call, and nothing is seen to do so.
    pub happens: Truth,
    passed: Vec<PassedRole>,
}

impl<'c> PassRole<'c> {
    /// The calls that the configuration makes, then those that other roles are only allowed to.
    pub fn all(config: &'c Configuration<'c>) -> Vec<PassRole<'c>> {
        let mut all = Vec::new();
        for (task, job) in config.arguments_with(|facts| {
            facts
                .job
                .as_ref()
                .filter(|_| facts.refers_to(&[TASK_DEFINITION]))
        }) {
            if let Worker::Role(role) = job.by {
                all.extend(PassRole::for_task(&task, role));
            }
        }
        all.extend(
            config
                .arguments("aws_sfn_state_machine", "definition")
                .filter_map(PassRole::for_state_machine),
        );
        all.extend(
            config
                .of_type("aws_codepipeline")
                .flat_map(PassRole::for_pipeline),
        );
        if config.of_type(TASK_DEFINITION).next().is_some() {
            let seen: FxHashSet<_> = all.iter().map(|call| call.role.id()).collect();
            let others = config
                .of_type(ROLE)
                .filter(|role| !seen.contains(&role.id()));
            all.extend(others.flat_map(PassRole::allowed_to));
        }
        all
    }

    fn new(
        argument: &Argument<'c>,
        role: &'static str,
        passed: Vec<PassedRole>,
    ) -> Option<PassRole<'c>> {
        let owner = argument.owner;
        Some(PassRole {
            owner,
            span: argument.span,
            role: owner.target(role)?,
            happens: argument.present.clone(),
            passed,
        })
    }

    fn for_task(named: &Argument<'c>, role: &'static str) -> Option<PassRole<'c>> {
        let task = task_named_by(&named.value, named.owner.config())?;
        PassRole::new(named, role, PassedRole::in_task(task))
    }

    fn for_state_machine(definition: Argument<'c>) -> Option<PassRole<'c>> {
        let mut passed = Vec::new();
        collect_from_states(
            &definition.value.parse_json().ok()?,
            definition.owner.config(),
            &mut passed,
        );
        PassRole::new(&definition, "role_arn", passed)
    }

    fn for_pipeline(pipeline: Resource<'c>) -> Vec<PassRole<'c>> {
        let actions = pipeline
            .each("stage")
            .certain
            .into_iter()
            .flat_map(|stage| stage.each("action").certain);
        let call = |action: Value| {
            let passed = passed_by_action(&action, pipeline.config())?;
            Some(PassRole {
                owner: pipeline,
                span: action.span_of("provider"),
                role: pipeline.target("role_arn")?,
                happens: Truth::Yes,
                passed,
            })
        };
        actions
            .filter(|action| action.get("role_arn").is_none())
            .filter_map(call)
            .collect()
    }

    /// The tasks that the role's policies single out for `ecs:RunTask`.
    fn allowed_to(role: Resource<'c>) -> Vec<PassRole<'c>> {
        let Some(principal) = Principal::of(role) else {
            return Vec::new();
        };
        let own = principal
            .policies
            .iter()
            .filter(|each| each.resource.is_some() && each.present.is_yes());
        let statements = own
            .flat_map(|each| &each.policy.statements)
            .filter(|statement| names_run_task(statement));
        let clauses = statements
            .filter_map(|statement| statement.resources.as_ref())
            .filter(|clause| !clause.negated);
        let items =
            clauses.flat_map(|clause| clause.items.iter().map(|item| (clause.name.span(), item)));
        let runs = items.filter_map(|(span, item)| {
            let passed = PassedRole::in_task(task_named_by(&item.value, role.config())?);
            let happens =
                Truth::Depends(Unknown::because("nothing in the scan runs the task", span));
            Some(PassRole {
                owner: role,
                span,
                role,
                happens,
                passed,
            })
        });
        runs.collect()
    }

    /// The roles that may not be passed, each with the decision.
    pub fn refused(&self) -> Vec<(&PassedRole, Decision)> {
        let Some(principal) = Principal::of(self.role) else {
            return Vec::new();
        };
        let policies = principal.effective_policies();
        let decided = self.passed.iter().map(|passed| {
            let mut request = principal.request("iam:PassRole", passed.arn.clone());
            // A pipeline passes a task's roles under either of ECS's names.
            if !self.owner.is("aws_codepipeline") {
                request.context.set(
                    "iam:PassedToService",
                    Shape::literal(&passed.to.to_string()),
                );
            }
            (passed, policies.decide(&request))
        });
        decided
            .filter(|(_, decision)| decision.truth().is_no())
            .collect()
    }
}

fn names_run_task(statement: &Statement) -> bool {
    let mut names = statement.listed_actions().iter().filter_map(Item::as_str);
    statement.allows() && names.any(|name| name.eq_ignore_ascii_case("ecs:RunTask"))
}

/// `value` may also be computed from the task definition, as when its revision is cut off.
fn task_named_by<'c>(value: &Value, config: &'c Configuration<'c>) -> Option<Resource<'c>> {
    let link = Link::new(config, value.clone(), &[TASK_DEFINITION]);
    Some(config.resource(link.only_candidate()?))
}

fn passed_by_action<'c>(action: &Value, config: &'c Configuration<'c>) -> Option<Vec<PassedRole>> {
    let settings = action.get("configuration")?;
    match action.get("provider")?.as_str()? {
        "CloudFormation" => Some(vec![PassedRole::in_parameters(
            &settings,
            "RoleArn",
            "cloudformation",
            config,
        )?]),
        "ECS" => {
            let service = config.resolve(&settings.get("ServiceName")?, &["aws_ecs_service"])?;
            Some(PassedRole::in_task(task_named_by(
                &service.get("task_definition")?,
                config,
            )?))
        }
        _ => None,
    }
}

/// Adds the roles that a state machine, or a branch of one, passes with its own role.
fn collect_from_states<'c>(
    machine: &Value,
    config: &'c Configuration<'c>,
    passed: &mut Vec<PassedRole>,
) {
    let Some(states) = machine.get("States") else {
        return;
    };
    for state in states
        .object()
        .into_iter()
        .flat_map(|states| states.known())
        .map(|entry| entry.value)
    {
        if state.get("Credentials").is_none() {
            passed.extend(passed_by_state(&state, config).into_iter().flatten());
        }
        let inner = ["Branches", "ItemProcessor", "Iterator"].map(|name| state.each(name).certain);
        for branch in inner
            .iter()
            .flatten()
            .filter(|branch| branch.object().is_some())
        {
            collect_from_states(branch, config, passed);
        }
    }
}

fn passed_by_state<'c>(state: &Value, config: &'c Configuration<'c>) -> Option<Vec<PassedRole>> {
    let resource = state.get("Resource")?.text()?.skeleton();
    let parameters = state.get("Parameters").or_else(|| state.get("Arguments"))?;
    if resource.contains(":ecs:runTask") {
        return Some(PassedRole::in_task(task_named_by(
            &parameters.get("TaskDefinition")?,
            config,
        )?));
    }
    let sites = STATES_WITH_ROLES
        .iter()
        .filter(|(call, ..)| resource.contains(call));
    Some(
        sites
            .filter_map(|(_, name, to)| PassedRole::in_parameters(&parameters, name, to, config))
            .collect(),
    )
}
