//! What AWS defines: services, actions, ARN formats, condition keys and managed policies.
//!
//! The data is embedded from `data/iam`. A service is parsed when it is first met, once for all
//! threads. Every look-up ignores case, as IAM does.

mod keys;
mod managed;
mod service;
mod suggest;
mod table;

use std::sync::LazyLock;

pub use keys::{ConditionKey, KeyType, condition_key, global_key, global_keys};
pub use managed::{ManagedPolicy, managed_policies, managed_policy};
pub use service::{AccessLevel, Action, Format, Listing, Service};
pub use suggest::{suggest_action, suggest_key, suggest_managed_policy, suggest_service};

use super::wildcard;

static SERVICES: LazyLock<Vec<Service>> =
    LazyLock::new(|| table::SERVICES.lines().map(Service::parse).collect());

/// Every service, in order of prefix.
pub fn services() -> &'static [Service] {
    &SERVICES
}

/// The service with this action prefix, such as `s3`.
pub fn service(prefix: &str) -> Option<&'static Service> {
    let found = services().binary_search_by(|service| table::compare(service.prefix, prefix));
    services().get(found.ok()?)
}

/// The action with this full name, such as `s3:GetObject`.
pub fn action(name: &str) -> Option<&'static Action> {
    let (prefix, name) = name.split_once(':')?;
    service(prefix)?.action(name)
}

/// The actions that a pattern such as `s3:Get*` matches. A bare `*` loads every service, so
/// callers that can answer for it directly should.
pub fn expand(pattern: &str) -> impl Iterator<Item = &'static Action> {
    let prefix = pattern
        .split_once(':')
        .map_or(pattern, |(prefix, _)| prefix);
    let candidates = if wildcard::has_wildcard(prefix) {
        services()
    } else {
        service(prefix)
            .map(std::slice::from_ref)
            .unwrap_or_default()
    };
    // A `*` in the prefix may run on into the name.
    let name = pattern
        .split_once(':')
        .filter(|_| !wildcard::has_wildcard(prefix));
    let start = name.and_then(|(_, name)| name.split(['*', '?']).next());
    candidates
        .iter()
        .filter(move |service| wildcard::matches(prefix, service.prefix))
        .flat_map(move |service| service.actions_starting_with(start.unwrap_or_default()))
        .filter(move |action| wildcard::matches(pattern, action.full_name))
}

/// A wildcard matches a misspelled action too, so the answer alone would not show the typo.
pub fn unknown_action(name: &str) -> Option<String> {
    action(name).is_none().then(|| match suggest_action(name) {
        Some(near) => format!(
            "{name} is not a known action; did you mean {}?",
            near.full_name
        ),
        None => format!("{name} is not a known action"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn describes_an_action() {
        let list = action("S3:listbucket").unwrap();
        assert_eq!(list.full_name, "s3:ListBucket");
        assert_eq!(list.listing, Listing::Described(AccessLevel::List));
        assert!(
            list.arn_formats()
                .any(|arn| arn == "arn:${Partition}:s3:::${BucketName}")
        );
        assert!(list.supports_key("S3:Prefix"));
        assert!(!list.supports_key("s3:x-amz-acl"));
        assert!(action("ec2:DescribeVpcs").unwrap().needs_any_resource());
    }

    #[test]
    fn every_action_is_found_under_its_name() {
        for line in table::ACTIONS.lines() {
            let [name] = table::columns(line);
            assert_eq!(action(name).map(|action| action.full_name), Some(name));
        }
    }

    #[test]
    fn expands_wildcards() {
        let names: Vec<_> = expand("sqs:*message").map(|action| action.name()).collect();
        assert_eq!(names, ["DeleteMessage", "ReceiveMessage", "SendMessage"]);
        assert_eq!(expand("nothing:*").count(), 0);
    }

    #[test]
    fn a_pattern_expands_to_all_that_it_matches() {
        let all = service("ec2").unwrap().actions();
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let name = all[rng.usize(..all.len())].name();
            let start = &name[..rng.usize(..=name.len())];
            let pattern = format!("EC2:{}*", start.to_lowercase());
            let matching = all
                .iter()
                .filter(|it| wildcard::matches(&pattern, it.full_name));
            assert_eq!(expand(&pattern).count(), matching.count(), "{pattern}");
        }
    }

    #[test]
    fn knows_the_types_of_keys() {
        assert!(condition_key("aws:TagKeys").unwrap().multivalued);
        assert_eq!(
            condition_key("aws:sourceip").unwrap().kind,
            KeyType::IpAddress
        );
        assert_eq!(
            condition_key("ec2:ResourceTag/Team").unwrap().kind,
            KeyType::String
        );
        assert_eq!(condition_key("saml:aud").unwrap().kind, KeyType::String);
        assert!(condition_key("aws:Nothing").is_none());
    }

    #[test]
    fn finds_managed_policies() {
        let basic = managed_policy("AWSLambdaBasicExecutionRole").unwrap();
        assert_eq!((basic.path, basic.deprecated), ("/service-role/", false));
        assert!(managed_policy("AWSLambdaFullAccess").unwrap().deprecated);
        assert!(managed_policy("AWSLambdaBasic").is_none());
    }

    #[test]
    fn suggests_near_misses_only() {
        assert_eq!(
            suggest_action("s3:GetObjcet").unwrap().full_name,
            "s3:GetObject"
        );
        assert!(suggest_action("s3:LaunchRocket").is_none());
        assert_eq!(
            suggest_service("secretmanager").unwrap().prefix,
            "secretsmanager"
        );
        assert_eq!(suggest_key("aws:SourceAcount"), Some("aws:SourceAccount"));
        assert_eq!(
            suggest_managed_policy("AdministratorAcess").unwrap().name,
            "AdministratorAccess"
        );
    }
}
