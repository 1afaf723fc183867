use crate::aws::arn::Shape;
use crate::aws::iam::evaluate::{AttachedPolicy, Decision, Policies, Request};
use crate::aws::iam::inventory::{Inventory, PlacedPolicy, PolicyUse};
use crate::check::{Check, Deployment, Finding, Repeats};
use crate::eval::Resource;
use crate::value::Unknown;

pub fn define() -> Check {
    Check::new("iam-key-policy-lockout", include_str!("README.md"), run).repeats(Repeats::Pasted)
}

const ANY_KEY: &str = "arn:${Partition}:kms:${Region}:${Account}:key/${KeyId}";

/// Keys that a request has only when a service makes it, which none does to change a key's policy.
const SERVICE_KEYS: [&str; 3] = [
    "kms:ViaService",
    "kms:GrantIsForAWSResource",
    "aws:PrincipalServiceName",
];

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    let inventory = Inventory::of(deployment.config);
    // A malformed element is not read, and may be the very one that admits an administrator.
    let is_sound =
        |placed: &&PlacedPolicy| placed.usage == PolicyUse::Key && placed.policy.defects.is_empty();
    for placed in inventory.all().iter().filter(is_sound) {
        let resource = deployment.config.resource(placed.resource);
        let decision = can_anyone_administer(placed, resource);
        if decision.truth().is_no() {
            findings.push(report(placed, resource, &decision));
        }
    }
}

fn can_anyone_administer(placed: &PlacedPolicy, resource: Resource) -> Decision {
    let policies = Policies {
        identity: vec![AttachedPolicy::unknown(Unknown::because(
            "the caller may have any policy",
            placed.span,
        ))],
        resource: vec![placed.attached(resource.config())],
        resource_must_allow: true,
        ..Policies::default()
    };
    let mut request = Request::new("kms:PutKeyPolicy", Shape::from_format(ANY_KEY));
    SERVICE_KEYS
        .iter()
        .for_each(|key| request.context.set_absent(key));
    policies.decide(&request)
}

fn report(placed: &PlacedPolicy, resource: Resource, decision: &Decision) -> Finding {
    let cause = "the policy lets no role, user or account call kms:PutKeyPolicy";
    let finding = if resource
        .flag("bypass_policy_lockout_safety_check", false)
        .is_no()
    {
        Finding::refused(
            resource,
            placed.span,
            format!("KMS will refuse this key policy: {cause}"),
        )
    } else {
        Finding::broken(
            resource,
            placed.span,
            format!(
                "with the safety check bypassed, only AWS Support can regain this key: {cause}"
            ),
        )
        .unless(Some("that is meant"))
    };
    let finding = finding
        .label("nobody could change this policy again")
        .trace_value(&placed.policy.source);
    match decision {
        Decision::Denied(by) => finding
            .related(by.statement().span(), "this denies it to everyone")
            .help("exempt the key's administrators from the Deny"),
        _ => finding
            .help("add a statement that lets the key's administrators, or its account, manage it"),
    }
}
