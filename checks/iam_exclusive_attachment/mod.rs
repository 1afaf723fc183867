use crate::aws::iam::attachment::{Attachment, AttachmentKind, Exclusive};
use crate::aws::iam::conflict::Conflict;
use crate::check::{Check, Deployment, Finding, Repeats};
use crate::eval::Argument;

pub fn define() -> Check {
    Check::new("iam-exclusive-attachment", include_str!("README.md"), run).repeats(Repeats::Pasted)
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    findings.extend(Conflict::all(deployment.config).iter().filter_map(report));
    let claims = Attachment::all(deployment.config)
        .filter(|each| each.facts.exclusive == Some(Exclusive::Policy));
    findings.extend(
        claims
            .flat_map(|claim| claim.listed())
            .filter_map(|policy| repeated(&policy)),
    );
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

fn report(conflict: &Conflict) -> Option<Finding> {
    let (claimant, rival) = (conflict.claimant, conflict.rival);
    let (noun, listing) = (
        claimant.principal_kind()?.noun(),
        claimant.enforced_argument(),
    );
    let (cause, help) = match (claimant.facts.exclusive?, claimant.facts.kind) {
        (Exclusive::Policy, _) => (
            format!(
                "aws_iam_policy_attachment detaches its policy from every {noun} that it does not list"
            ),
            format!("use aws_iam_{noun}_policy_attachment"),
        ),
        (_, AttachmentKind::ManagedPolicy) => (
            format!("`{listing}` detaches every other policy from the {noun}"),
            format!("list the policy in `{listing}`, or remove that list"),
        ),
        _ => (
            format!("`{listing}` deletes every other inline policy of the {noun}"),
            format!("add the policy to `{listing}`, or remove that"),
        ),
    };
    let finding = Finding::broken(
        claimant.owner,
        claimant.owner.span_of(listing),
        format!("each apply undoes another resource's work: {cause}"),
    )
    .label("only these are kept")
    .related(rival.span(), format!("{rival} is undone"))
    .help(help);
    Some(finding.only_if(&conflict.together))
}
