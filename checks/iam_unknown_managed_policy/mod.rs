use itertools::Itertools;

use crate::aws::arn::Meaning;
use crate::aws::iam::catalogue::{self, ManagedPolicy};
use crate::aws::wiring::identifiers::Identifier;
use crate::check::{Check, Claim, Deployment, Finding, Fix, Kind, Repeats};
use crate::eval::Argument;
use crate::spelling::is_one_edit_apart;

pub fn define() -> Check {
    Check::new("iam-unknown-managed-policy", include_str!("README.md"), run)
        .repeats(Repeats::Pasted)
}

const BEFORE_PATH: &str = ":iam::aws:policy";
const SERVICE_LINKED: &str = "/aws-service-role/";

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    findings.extend(
        Identifier::policy_arns(deployment.config)
            .filter_map(|argument| report(&argument).or_else(|| in_own_account(&argument))),
    );
}

/// The name and the path of one of AWS's policies, under an account's id.
fn in_own_account(argument: &Argument) -> Option<Finding> {
    let config = argument.owner.config();
    let arn = argument.shape().arn()?;
    let written = arn.resource.as_str()?.strip_prefix("policy")?;
    let policy = catalogue::managed_policy(written.rsplit('/').next()?)?;
    let is_wrong = ["AWS", "Amazon"]
        .iter()
        .any(|start| policy.name.starts_with(start))
        && written.strip_suffix(policy.name) == Some(policy.path)
        && !arn.account.skeleton().contains("aws")
        && (arn.account.gaps().iter()).all(|gap| gap.meaning != Meaning::Partition)
        && config.referent(&argument.value).is_none()
        && config
            .with_arn(&argument.shape(), "aws_iam_policy")
            .is_none();
    is_wrong.then(|| {
        let message = format!(
            "no policy has this ARN, unless the account has a copy: {} is one of AWS's",
            policy.name
        );
        Finding::refused(argument.owner, argument.value_span, message)
            .assumed()
            .trace_value(&argument.value)
            .help("write `aws` in place of the account")
    })
}

fn report(argument: &Argument) -> Option<Finding> {
    let shape = argument.shape();
    let arn = shape
        .arn()
        .filter(|_| shape.skeleton().contains(BEFORE_PATH))?;
    let written = arn.resource.as_str()?.strip_prefix("policy")?;
    let (path, name) = written.split_at(written.rfind('/')? + 1);
    let (claim, cause, meant) = match catalogue::managed_policy(name) {
        Some(policy) => judge_known(policy, path, argument)?,
        None => judge_unknown(name),
    };
    // The catalogue is that of the commercial partition. The others have policies and paths of their own.
    let is_elsewhere = arn
        .partition
        .as_str()
        .is_some_and(|partition| partition != "aws");
    let finding = Finding::new(claim, argument.owner, argument.value_span, cause)
        .unless(is_elsewhere.then_some("this partition has such a policy"))
        .trace_value(&argument.value);
    let is_retired = catalogue::managed_policy(name).is_some_and(|it| it.deprecated);
    let finding = if is_retired {
        finding.if_new()
    } else {
        finding
    };
    let Some(meant) = meant.filter(|it| !is_for_another_service(name, it.name)) else {
        return Some(finding.help("choose a policy from AWS's current list, or write your own"));
    };
    let fixed = format!("{}{}", meant.path, meant.name);
    let fix =
        replace_ending(argument, written, &fixed).filter(|_| meant.name == name && !is_elsewhere);
    Some(finding.help(format!("use policy{fixed}")).fix(fix))
}

/// Whether two names first differ within an acronym, as those for ECR and for ECS do.
/// Such a policy would grant something else.
fn is_for_another_service(written: &str, name: &str) -> bool {
    let pairs = written.chars().zip(name.chars());
    let mut steps = pairs.tuple_windows();
    let first_change = steps.find(|(_, (own, other))| !own.eq_ignore_ascii_case(other));
    let is_capital = |letter: char| letter.is_uppercase() || letter.is_numeric();
    written.len() == name.len()
        && first_change.is_some_and(|((before, _), (own, other))| {
            [before, own, other].into_iter().all(is_capital)
        })
}

/// The claim, the message, and the policy that was meant.
type Verdict = (Claim, String, Option<ManagedPolicy>);

fn judge_known(policy: ManagedPolicy, path: &str, argument: &Argument) -> Option<Verdict> {
    let name = policy.name;
    let is_attached =
        !argument.owner.is_data("aws_iam_policy") && argument.name != "permissions_boundary";
    if policy.deprecated {
        Some((
            Kind::Refused.assumed(),
            format!(
                "IAM will refuse to attach {name}, unless it is attached already: AWS has retired it"
            ),
            None,
        ))
    } else if policy.path == SERVICE_LINKED && is_attached && !is_for_linked_role(argument) {
        Some((
            Kind::Refused.proven(),
            format!("{name} cannot be attached: it is only for a service-linked role"),
            None,
        ))
    } else {
        (policy.path != path).then(|| {
            (
                Kind::Refused.proven(),
                format!(
                    "no policy has this ARN: the path of {name} is {}",
                    policy.path
                ),
                Some(policy),
            )
        })
    }
}

/// A service-linked role that was imported as a plain one has its policy already.
fn is_for_linked_role(policy: &Argument) -> bool {
    let role = policy.owner.first_at("role").and_then(|it| it.target());
    let path = role.and_then(|role| role.get("path")?.to_known_string());
    path.is_some_and(|path| path.starts_with(SERVICE_LINKED))
}

fn judge_unknown(name: &str) -> Verdict {
    let near = catalogue::suggest_managed_policy(name);
    // AWS names a policy's successor by adding a version.
    let may_be_newer = name.ends_with(|last: char| last.is_ascii_digit());
    match near {
        Some(policy) if policy.name.eq_ignore_ascii_case(name) => (
            Kind::Broken.assumed(),
            format!(
                "AWS spells this policy {}, and Terraform compares ARNs exactly",
                policy.name
            ),
            near,
        ),
        Some(policy) if !may_be_newer && is_one_edit_apart(name, policy.name) => (
            Kind::Refused.proven(),
            "AWS manages no policy of this name".to_owned(),
            near,
        ),
        _ => (
            Kind::Refused.assumed(),
            "AWS lists no policy of this name, unless it is newer than tfscan's catalogue"
                .to_owned(),
            near,
        ),
    }
}

fn replace_ending(argument: &Argument, written: &str, fixed: &str) -> Option<Fix> {
    let text = argument.value.text()?;
    let end = text.skeleton().len();
    let ending = text.slice(end.checked_sub(written.len())?..end);
    match ending.pieces() {
        [only] if only.as_str() == Some(written) => {
            Some(Fix::replace_literal(&only.origin, fixed)?.widening())
        }
        _ => None,
    }
}
