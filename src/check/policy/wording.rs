//! The words that the checks of policies share.

use itertools::Itertools;

use super::Site;
use crate::aws::iam::inventory::PolicyUse;
use crate::aws::iam::policy::{Condition, Item, Statement};

/// The doubt about a refusal that no source attests.
pub const UNDOCUMENTED: Option<&str> = Some("AWS accepts more than it documents");

/// How many actions a message names before it counts the rest.
const NAMED: usize = 3;

/// "a", "a and b", or "a, b, c and 2 more".
pub fn list<'a>(items: impl IntoIterator<Item = &'a Item>) -> String {
    let names = items.into_iter().map(|item| item.text().to_string());
    let mut names = names.sorted().dedup().collect_vec();
    if names.len() > NAMED + 1 {
        let rest = names.split_off(NAMED);
        names.push(format!("{} more", rest.len()));
    }
    match names.split_last() {
        Some((last, first)) if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        _ => names.concat(),
    }
}

impl Site<'_, '_> {
    pub fn refusal(self) -> &'static str {
        match self.usage() {
            usage if usage.is_stored_by_iam() => "IAM will refuse this policy",
            PolicyUse::Scp | PolicyUse::Rcp => "Organizations will refuse this policy",
            PolicyUse::Resource("s3") => "S3 will refuse this policy",
            PolicyUse::Resource("sns") => "SNS will refuse this policy",
            PolicyUse::Key => "KMS will refuse this policy",
            _ => "AWS will refuse this policy",
        }
    }

    /// Only IAM, Organizations and S3 are known to hold a policy to the whole grammar.
    pub fn leniency(self) -> Option<&'static str> {
        match self.usage() {
            usage if usage.is_stored_by_iam() => None,
            PolicyUse::Scp | PolicyUse::Rcp | PolicyUse::Resource("s3") | PolicyUse::Unknown => {
                None
            }
            _ => Some("the service does not check this"),
        }
    }
}

impl PolicyUse {
    /// With its article.
    pub fn noun(self) -> &'static str {
        match self {
            PolicyUse::Managed => "a managed policy",
            PolicyUse::Inline(_) => "an inline policy",
            PolicyUse::PermissionSet => "a permission set's policy",
            PolicyUse::Session => "a session policy",
            PolicyUse::Trust => "a trust policy",
            PolicyUse::Key => "a key policy",
            PolicyUse::Resource(_) => "a resource policy",
            PolicyUse::Scp => "a service control policy",
            PolicyUse::Rcp => "a resource control policy",
            PolicyUse::Endpoint => "an endpoint policy",
            PolicyUse::Iot => "an IoT policy",
            PolicyUse::Unknown => "a policy",
        }
    }
}

impl Statement {
    /// What follows if all of it, or a part, matches no request.
    pub fn loss(&self, is_whole: bool) -> &'static str {
        match (self.denies(), is_whole) {
            (false, true) => "this statement grants nothing",
            (true, true) => "this statement denies nothing",
            (false, false) => "this statement grants less than it seems to",
            (true, false) => "this statement denies less than it seems to",
        }
    }

    /// What follows if no request has the key of one of its conditions.
    pub fn outcome_without_key(&self, condition: &Condition) -> &'static str {
        match condition.value_test() {
            Some(operator) if operator.holds_when_absent() => "this test always holds",
            Some(_) if self.denies() => "this Deny never applies",
            Some(_) => self.loss(true),
            None => "this test has the same result for every request",
        }
    }
}
