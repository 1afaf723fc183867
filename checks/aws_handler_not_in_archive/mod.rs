use crate::aws::wiring::handler::{Absence, Handler};
use crate::check::{Check, Deployment, Finding, Repeats};
use crate::value::{Origin, StepKind, Text, Value};

pub fn define() -> Check {
    Check::new("aws-handler-not-in-archive", include_str!("README.md"), run)
        .repeats(Repeats::OneMisuse)
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    findings.extend(Handler::all(deployment.config).filter_map(|handler| report(&handler)));
}

fn report(handler: &Handler) -> Option<Finding> {
    let Handler {
        argument,
        archive,
        module,
        function,
        ..
    } = handler;
    let (cause, doubt) = match handler.absence()? {
        Absence::File { instead } => (
            format!("the archive has no module `{module}`, but `{instead}`"),
            None,
        ),
        Absence::FileInFolder => (
            format!("the folder that is packed has no module `{module}`"),
            Some("a build adds it"),
        ),
        Absence::Function { file } => (format!("`{file}` has no `{function}`"), None),
    };
    // Without the hash, Terraform never uploads the code again, so the archive may be a placeholder.
    let code = archive.get("source_file").or(archive.get("source_dir"));
    let is_never_updated = argument.owner.get("source_code_hash").is_none() && code.is_none();
    // So may one that is the same for all of a module's callers, while each names its own handler.
    let is_shared =
        is_passed(argument.value.origin()) && code.is_some_and(|it| !is_passed_in_part(&it));
    let is_placeholder = is_never_updated || is_shared;
    let doubt = doubt.or(is_placeholder.then_some("other code is deployed over it"));
    let finding = Finding::broken(argument.owner, argument.value_span, format!("every invocation fails: {cause}"))
        .label("not in the archive")
        .related(archive.span(), "the archive")
        .trace_value(&argument.value)
        .help("write the handler as the file's path without its extension, a dot, and the function's name");
    Some(finding.unless(doubt))
}

fn is_passed(origin: &Origin) -> bool {
    origin.passed(&StepKind::Argument)
}

fn is_passed_in_part(value: &Value) -> bool {
    let mut pieces = value.text().into_iter().flat_map(Text::into_pieces);
    is_passed(value.origin()) || pieces.any(|piece| is_passed(&piece.origin))
}
