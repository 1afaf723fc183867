use crate::check::{Check, Deployment, Finding};

pub fn define() -> Check {
    Check::new(
        "iam-account-wide-attachment",
        include_str!("README.md"),
        run,
    )
    .never_proven()
}

const MESSAGE: &str = "this detaches one of AWS's policies from every other role, user and group in the account that has it";

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    for policy in deployment
        .config
        .arguments("aws_iam_policy_attachment", "policy_arn")
    {
        if policy.shape().is_aws_managed() && !policy.owner.ignores_changes("roles") {
            let finding = Finding::broken(policy.owner, policy.owner.span(), MESSAGE)
                .unless(Some("nothing else in the account uses it"))
                .label("owns every attachment of its policy")
                .related(policy.span, "anything in the account may use this policy")
                .help("use aws_iam_role_policy_attachment, or its like for a user or a group");
            findings.push(finding);
        }
    }
}
