use crate::aws::wiring::argument::Argument;
use crate::aws::wiring::attachments::{Claim, Conflict};
use crate::check::{Check, Deployment, Finding};

pub fn define() -> Check {
    Check::new("iam-exclusive-attachment", include_str!("README.md"), run)
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    findings.extend(Conflict::all(deployment.config).iter().map(report));
    let policies = deployment
        .config
        .arguments("aws_iam_policy_attachment", "policy_arn");
    findings.extend(policies.filter_map(|policy| repeated(&policy)));
}

/// An attachment whose number of instances is not known, all of which claim one policy.
fn repeated(policy: &Argument) -> Option<Finding> {
    let attachment = policy.owner;
    let claimed = attachment.config().referent(&policy.value)?;
    (attachment.repeats_per_input() && !claimed.is_representative()).then(|| {
        let message = format!("if there are several of these, each apply undoes their work: each detaches {claimed} from all that it does not list");
        Finding::broken(attachment, policy.span, message)
            .assumed()
            .label("the same for every instance")
            .help("use aws_iam_role_policy_attachment, or its like for users and groups")
    })
}

fn report(conflict: &Conflict) -> Finding {
    let Conflict {
        claimant,
        listing,
        rival,
        ..
    } = conflict;
    let noun = conflict.kind.noun();
    let (cause, help) = match conflict.claim {
        Claim::Policy => (
            format!(
                "aws_iam_policy_attachment detaches its policy from every {noun} that it does not list"
            ),
            format!("use aws_iam_{noun}_policy_attachment"),
        ),
        Claim::ManagedPolicies => (
            format!("`{listing}` detaches every other policy from the {noun}"),
            format!("list the policy in `{listing}`, or remove that list"),
        ),
        Claim::InlinePolicies => (
            format!("`{listing}` deletes every other inline policy of the {noun}"),
            format!("add the policy to `{listing}`, or remove that"),
        ),
    };
    Finding::broken(
        *claimant,
        claimant.span_of(listing),
        format!("each apply undoes another resource's work: {cause}"),
    )
    .label("only these are kept")
    .related(rival.span(), format!("{rival} is undone"))
    .help(help)
    .only_if(&conflict.together)
}
