use crate::aws::services::{self, Form};
use crate::aws::wiring::identifiers::Identifier;
use crate::check::{Check, Deployment, Finding, Fix, Kind, Repeats};
use crate::value::Encoding;

pub fn define() -> Check {
    Check::new("iam-name-or-arn", include_str!("README.md"), run).repeats(Repeats::Pasted)
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    for identifier in Identifier::all(deployment.config) {
        if identifier.has_wrong_form() {
            findings.push(report(&identifier));
        } else {
            findings.extend(wrong_kind(&identifier));
        }
    }
}

fn wrong_kind(identifier: &Identifier) -> Option<Finding> {
    let Identifier {
        argument,
        type_name,
        ..
    } = identifier;
    let given = match argument.value.decoded() {
        Some((Encoding::Json | Encoding::Document, _)) => "a JSON document".to_owned(),
        _ => identifier.of_other_type()?.to_string(),
    };
    // Something of the right type and the same name may exist outside the scan.
    let (claim, outcome) = match identifier.wanted {
        Form::Arn => (Kind::Refused.proven(), "this is refused"),
        _ => (
            Kind::Refused.assumed(),
            "this is refused, unless the two share a name",
        ),
    };
    let message = format!(
        "{outcome}: `{}` identifies an {type_name}, and is given {given}",
        argument.name
    );
    let finding = Finding::new(claim, argument.owner, argument.value_span, message)
        .label(format!("takes an {type_name}"))
        .trace_value(&argument.value);
    Some(finding.only_if(&argument.present))
}

fn report(identifier: &Identifier) -> Finding {
    let argument = &identifier.argument;
    let (wanted, given, attribute) = match identifier.wanted {
        Form::Url => ("a URL", "an ARN", "url"),
        Form::Name | Form::NameOrArn => ("a name", "an ARN", name_attribute(identifier.type_name)),
        Form::Arn => ("an ARN", "a name or an id", "arn"),
    };
    let cause = format!("`{}` takes {wanted}, and is given {given}", argument.name);
    // The provider checks the form of an ARN as soon as it is known.
    let kind = match identifier.wanted {
        Form::Arn if argument.value.is_known() => Kind::Invalid,
        _ => Kind::Refused,
    };
    let (claim, message) = if identifier.may_be_imported_arn() {
        (
            Kind::Refused.assumed(),
            format!("this is refused, unless the key was imported by its ARN: {cause}"),
        )
    } else {
        (kind.proven(), format!("this is refused: {cause}"))
    };
    Finding::new(claim, argument.owner, argument.value_span, message)
        .label(format!("takes {wanted}"))
        .trace_value(&argument.value)
        .help(format!(
            "pass the `{attribute}` of the {}",
            identifier.type_name
        ))
        .fix(
            identifier
                .source()
                .and_then(|source| Fix::swap_attribute(source, argument.value_span, attribute)),
        )
        .only_if(&argument.present)
}

/// Where a type calls its name something else, its `id` is the usual way to it.
fn name_attribute(type_name: &str) -> &'static str {
    services::facts(type_name)
        .name
        .filter(|name| *name == "name")
        .unwrap_or("id")
}
