use fastrand::Rng;
use serde_json::{Value as Json, json};

use super::*;
use crate::aws::iam::policy::Operator;
use crate::value::Value;

const ROLE: &str = "arn:aws:iam::111122223333:role/app";
const OBJECT: &str = "arn:aws:s3:::data/ann/report";

fn policy(statements: Json) -> Vec<AttachedPolicy> {
    let text = json!({"Version": "2012-10-17", "Statement": statements}).to_string();
    let policy = Policy::standalone(&Value::string(text, Span::NOWHERE));
    vec![AttachedPolicy::new(Rc::new(policy), "test")]
}

fn everything(effect: &str) -> Json {
    json!({"Effect": effect, "Action": "*", "Resource": "*"})
}

fn request() -> Request {
    Request::new("s3:GetObject", Shape::literal(OBJECT)).by(Caller::Aws(Shape::literal(ROLE)))
}

fn word(decision: &Decision) -> &'static str {
    match decision.truth() {
        Truth::Yes => "allowed",
        Truth::No => "denied",
        Truth::Depends(_) => "depends",
    }
}

#[test]
fn a_region_deny_depends_on_a_region_that_was_not_given() {
    let mut deny = everything("Deny");
    deny["Sid"] = json!("Home");
    deny["Condition"] = json!({"StringNotEquals": {"aws:RequestedRegion": "ap-southeast-2"}});
    let policies = Policies {
        identity: policy(everything("Allow")),
        scps: vec![policy(deny)],
        ..Policies::default()
    };
    let mut request = request();
    assert_eq!(word(&policies.decide(&request)), "depends");
    request
        .context
        .set("aws:requestedregion", Shape::literal("ap-southeast-2"));
    assert_eq!(word(&policies.decide(&request)), "allowed");
    request
        .context
        .set("aws:RequestedRegion", Shape::literal("us-east-1"));
    let Decision::Denied(by) = policies.decide(&request) else {
        panic!("not denied")
    };
    assert_eq!(by.to_string(), "statement \"Home\" of test");
}

#[test]
fn operators() {
    let cases: [(&str, &str, &[&str], bool); 22] = [
        ("StringEquals", "a*", &["ab"], false),
        ("StringLike", "a*", &["ab"], true),
        ("StringLike", "a${*}", &["ab"], false),
        ("StringEqualsIgnoreCase", "AB", &["ab"], true),
        ("StringNotEquals", "a", &[], true),
        ("StringEqualsIfExists", "a", &[], true),
        (
            "StringEquals",
            "${aws:PrincipalAccount}",
            &["111122223333"],
            true,
        ),
        ("StringEquals", "${aws:username, 'none'}", &["none"], true),
        ("StringNotEquals", "${aws:username}", &["ann"], true),
        ("ForAllValues:StringEquals", "a", &[], true),
        ("ForAllValues:StringEquals", "a", &["a", "b"], false),
        ("ForAnyValue:StringNotEquals", "a", &["a", "b"], true),
        ("ForAnyValue:StringNotEquals", "a", &[], false),
        ("ArnEquals", "arn:aws:iam::*:role/*", &[ROLE], true),
        ("NumericLessThan", "10", &["9.5"], true),
        ("DateGreaterThan", "2020-01-01", &["1600000000"], true),
        (
            "DateEquals",
            "2020-01-01T01:00:00+01:00",
            &["2020-01-01T00:00:00Z"],
            true,
        ),
        ("IpAddress", "10.0.0.0/8", &["10.1.2.3"], true),
        ("NotIpAddress", "10.0.0.1", &["10.0.0.1"], false),
        ("Bool", "True", &["true"], true),
        ("Null", "true", &[], true),
        ("Null", "false", &[], false),
    ];
    for (operator, wanted, given, expected) in cases {
        let mut allow = everything("Allow");
        allow["Condition"] = json!({operator: {"test:key": wanted}});
        let mut request = request();
        request.context.set_all(
            "test:key",
            given.iter().map(|value| Shape::literal(value)).collect(),
        );
        let decision = Policies {
            identity: policy(allow),
            ..Policies::default()
        }
        .decide(&request);
        assert_eq!(
            word(&decision),
            if expected { "allowed" } else { "denied" },
            "{operator} {wanted} {given:?}"
        );
    }
}

#[test]
fn resource_policies() {
    let account = "arn:aws:iam::111122223333:root";
    // The principal, an identity grant, a boundary that allows nothing, a key policy, the answer.
    let cases = [
        (ROLE, false, false, false, "allowed"),
        (ROLE, false, true, false, "denied"),
        ("*", false, true, false, "allowed"),
        (account, false, false, false, "denied"),
        (account, true, false, true, "allowed"),
        ("444455556666", true, false, false, "allowed"),
        ("444455556666", true, false, true, "denied"),
    ];
    for (principal, granted, bounded, resource_must_allow, expected) in cases {
        let mut allow = everything("Allow");
        allow["Principal"] = json!({"AWS": principal});
        let nothing = json!({"Effect": "Allow", "Action": "sqs:*", "Resource": "*"});
        let policies = Policies {
            identity: if granted {
                policy(everything("Allow"))
            } else {
                Vec::new()
            },
            boundary: if bounded { policy(nothing) } else { Vec::new() },
            resource: policy(allow),
            resource_must_allow,
            ..Policies::default()
        };
        assert_eq!(
            word(&policies.decide(&request())),
            expected,
            "{principal} {granted} {bounded}"
        );
    }
}

#[test]
fn an_unknown_policy_may_allow_or_deny() {
    let unknown = AttachedPolicy::unknown(Unknown::because("hidden", Span::NOWHERE));
    for (effect, expected) in [("Allow", "depends"), ("Deny", "denied")] {
        let identity = [policy(everything(effect)), vec![unknown.clone()]].concat();
        assert_eq!(
            word(
                &Policies {
                    identity,
                    ..Policies::default()
                }
                .decide(&request())
            ),
            expected
        );
    }
}

const KEYS: [&str; 4] = ["test:a", "test:b", "test:c", "test:d"];
const VALUES: [&str; 8] = [
    "ann",
    "a*",
    "true",
    "false",
    "5",
    "10.0.0.0/8",
    "2020-01-01",
    "${test:a}",
];

fn random_policy(rng: &mut Rng, operators: &[Operator]) -> Vec<AttachedPolicy> {
    let statement = |_| {
        let mut statement =
            json!({"Effect": if rng.u8(..4) == 0 { "Deny" } else { "Allow" }, "Action": "s3:*"});
        let resources = [
            "*",
            "*",
            "arn:aws:s3:::data/${test:a}/*",
            "arn:aws:s3:::data/${test:b, 'ann'}/*",
        ];
        statement[if rng.u8(..5) == 0 {
            "NotResource"
        } else {
            "Resource"
        }] = json!(rng.choice(resources));
        for _ in 0..rng.usize(..3) {
            let operator = rng.choice(operators).unwrap().to_string();
            statement["Condition"][operator][rng.choice(KEYS).unwrap()] =
                json!([rng.choice(VALUES), rng.choice(VALUES)]);
        }
        statement
    };
    policy((0..3).map(statement).collect())
}

#[test]
fn hiding_context_only_turns_an_answer_into_depends() {
    let mut rng = Rng::with_seed(4);
    let operators: Vec<_> = Operator::all().collect();
    let mut still_certain = 0;
    for _ in 0..1000 {
        let mut random = || random_policy(&mut rng, &operators);
        let policies = Policies {
            identity: random(),
            boundary: random(),
            scps: vec![random()],
            ..Policies::default()
        };
        let (mut full, mut partial) = (request(), request());
        for key in KEYS {
            let values: Vec<_> = (0..rng.usize(..3))
                .map(|_| Shape::literal(rng.choice(VALUES).unwrap()))
                .collect();
            if rng.bool() {
                partial.context.set_all(key, values.clone());
            }
            full.context.set_all(key, values);
        }
        let (known, hidden) = (
            word(&policies.decide(&full)),
            word(&policies.decide(&partial)),
        );
        assert_ne!(known, "depends");
        assert!(
            hidden == known || hidden == "depends",
            "{known} became {hidden}"
        );
        still_certain += usize::from(hidden == known);
    }
    assert!((200..900).contains(&still_certain), "{still_certain}");
}
