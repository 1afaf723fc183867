use crate::aws::network::{Network, Rule};
use crate::check::{Check, Deployment, Finding, Repeats};
use crate::eval::Resource;
use crate::source::Span;
use crate::value::Value;

pub fn define() -> Check {
    Check::new("net-invalid-description", include_str!("README.md"), run).repeats(Repeats::Pasted)
}

const PUNCTUATION: &str = " ._-:/()#,@[]+=&;{}!$*";
const MAX_LENGTH: usize = 255;

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    let config = deployment.config;
    for group in config.of_type("aws_security_group") {
        for argument in ["description", "name", "name_prefix"] {
            let (span, what) = (group.span_of(argument), format!("group's {argument}"));
            findings.extend(check(group, span, &what, group.get(argument)));
        }
        findings.extend(check_reserved_name(group));
    }
    for Rule { definition, .. } in Network::of(config).groups.rules.items() {
        let (resource, span) = (
            config.resource(definition.resource),
            definition.span_of("description"),
        );
        findings.extend(check(
            resource,
            span,
            "rule's description",
            definition.get("description"),
        ));
    }
    deployment.at_providers_step(findings);
}

fn is_allowed(c: char) -> bool {
    c.is_ascii_alphanumeric() || PUNCTUATION.contains(c)
}

fn check(resource: Resource, span: Span, what: &str, value: Option<Value>) -> Option<Finding> {
    let value = value?;
    let mut branches = value.in_each_branch(&resource.exists()).into_iter();
    let in_branch = || {
        branches.find_map(|branch| {
            Some(check_text(resource, span, what, &branch)?.in_branch(&branch, &value))
        })
    };
    check_text(resource, span, what, &value).or_else(in_branch)
}

fn check_text(resource: Resource, span: Span, what: &str, value: &Value) -> Option<Finding> {
    let text = value.text()?;
    let refuse = |cause: &str| {
        Finding::refused(
            resource,
            span,
            format!("EC2 will refuse this {what}: {cause}"),
        )
    };
    let mut length = 0;
    for piece in text.pieces() {
        let literal = piece.as_str().unwrap_or_default();
        length += literal.len();
        let Some((at, c)) = literal.char_indices().find(|(_, c)| !is_allowed(*c)) else {
            continue;
        };
        let shown = if piece.origin.is_sensitive() {
            "one of its characters".to_owned()
        } else {
            format!("{:?}", c.to_string())
        };
        return Some(
            refuse(&format!("{shown} is not allowed"))
                .trace(
                    &piece.origin.part(at..at + c.len_utf8()),
                    "it is written here",
                )
                .help(format!(
                    "use only ASCII letters, digits, spaces and{PUNCTUATION}"
                )),
        );
    }
    (length > MAX_LENGTH).then(|| {
        refuse(&format!("it is longer than {MAX_LENGTH} characters"))
            .trace_value(value)
            .help("shorten it")
    })
}

fn check_reserved_name(group: Resource) -> Option<Finding> {
    let (argument, name) = ["name", "name_prefix"]
        .into_iter()
        .find_map(|argument| Some((argument, group.get(argument)?)))?;
    name.text()?.known_prefix().starts_with("sg-").then(|| {
        Finding::refused(
            group,
            group.span_of(argument),
            "EC2 will refuse this group's name: only ids may start with sg-",
        )
        .trace_value(&name)
        .help("start the name with something else")
    })
}
