//! The forms of the subjects that well-known issuers put in their tokens.

use crate::aws::arn::{Extent, Shape};
use crate::check::policy;
use crate::value::Text;

pub struct Issuer {
    pub name: &'static str,
    /// `${name}` holds neither `:` nor `/`, and `${rest}` anything.
    forms: &'static [&'static str],
    pub example: &'static str,
}

pub const GITHUB_HOST: &str = "token.actions.githubusercontent.com";

const GITHUB: Issuer = Issuer {
    name: "GitHub",
    forms: &[
        "repo:${name}/${name}:ref:refs/${rest}",
        "repo:${name}/${name}:environment:${rest}",
        "repo:${name}/${name}:pull_request",
    ],
    example: "repo:OWNER/REPO:ref:refs/heads/BRANCH, repo:OWNER/REPO:environment:NAME or repo:OWNER/REPO:pull_request",
};

const GITLAB: Issuer = Issuer {
    name: "GitLab",
    forms: &[
        "project_path:${rest}:ref_type:${name}:ref:${rest}",
        "project_id:${rest}",
    ],
    example: "project_path:GROUP/PROJECT:ref_type:branch:ref:BRANCH",
};

const KUBERNETES: Issuer = Issuer {
    name: "Kubernetes",
    forms: &["system:serviceaccount:${name}:${name}"],
    example: "system:serviceaccount:NAMESPACE:NAME",
};

const HCP_TERRAFORM: Issuer = Issuer {
    name: "HCP Terraform",
    forms: &[
        "organization:${name}:project:${name}:workspace:${name}:run_phase:${name}",
        "organization:${name}:project:${name}:stack:${rest}",
        "organization:${name}:module:${rest}",
    ],
    example: "organization:ORGANIZATION:project:PROJECT:workspace:WORKSPACE:run_phase:*",
};

/// Claims that appear in a GitHub subject only if its owner customised it.
const CUSTOM_CLAIMS: &[&str] = &[
    "actor",
    "actor_id",
    "context",
    "enterprise",
    "event_name",
    "job_workflow_ref",
    "ref_type",
    "repository",
    "repository_id",
    "repository_owner",
    "repository_owner_id",
    "repository_visibility",
    "runner_environment",
    "workflow",
    "workflow_ref",
];

impl Issuer {
    /// By the issuer's host or, where that is not known, by how the subject starts.
    pub fn of(host: &str, subject: &str) -> Option<&'static Issuer> {
        if host.starts_with(GITHUB_HOST) || (subject.starts_with("repo:") && !host.contains('.')) {
            let is_customised = subject.split(':').any(|part| CUSTOM_CLAIMS.contains(&part));
            (!is_customised).then_some(&GITHUB)
        } else if host == "app.terraform.io" {
            Some(&HCP_TERRAFORM)
        } else if host == "gitlab.com" {
            Some(&GITLAB)
        } else {
            (host.starts_with("oidc.eks.") || subject.starts_with("system:service"))
                .then_some(&KUBERNETES)
        }
    }

    pub fn may_issue(&self, subject: &Shape) -> bool {
        let is_url = subject.skeleton().contains(".git:") || subject.skeleton().contains("://");
        let has_empty_part = subject.skeleton().contains("::") || subject.skeleton().ends_with(':');
        let subject = with_plain_repository(subject).unwrap_or_else(|| subject.clone());
        !is_url
            && !has_empty_part
            && self
                .forms
                .iter()
                .any(|form| subject.may_overlap(&policy::form(form, extent_of)))
    }
}

/// An input between `repo:` and a written claim names the repository, and no claim of its own.
fn with_plain_repository(subject: &Shape) -> Option<Shape> {
    let rest = subject.strip_prefix("repo:")?;
    let (repository, claims) = rest.skeleton().split_once(':')?;
    let is_input = repository.contains(Text::GAP) && !repository.contains('*');
    (is_input && claims.starts_with(char::is_alphabetic)).then(|| {
        let claims = rest.slice(repository.len()..rest.skeleton().len());
        Shape::from_iter([Shape::literal("repo:owner/name"), claims])
    })
}

fn extent_of(placeholder: &str) -> Extent {
    if placeholder == "rest" {
        Extent::Anything
    } else {
        Extent::Segment
    }
}
