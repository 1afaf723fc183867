use crate::check::{Check, Deployment, Finding, Kind, Remedy};
use crate::eval::{Mistake, UnsetVariable};
use crate::value::Origin;

/// Nobody forgets this many inputs of a unit: they come from a file that is kept elsewhere.
const MANY: usize = 4;

pub fn define() -> Check {
    Check::new("tf-unset-variable", include_str!("README.md"), run)
        .never_proven()
        .needs_whole_root()
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    let config = deployment.config;
    let is_passed =
        |name: &str| (config.loader()).script_sets_variable(&config.root_module().dir, name);
    let mut errors = config.plan_errors(Mistake::UnsetVariable);
    errors.retain(|error| !is_passed(error.address.trim_start_matches("var.")));
    for error in errors {
        let remedy = Remedy::SetVariables(config.root_module().dir.clone());
        let finding = error.finding("").remedy(remedy);
        findings.push(finding.unless(Some("a flag or the process's environment does")));
    }
    let mut unset = config.under_terragrunt().unset_variables();
    unset.retain(|it| !is_passed(&it.name));
    let has_other_source = unset.iter().filter(|it| it.near_input.is_none()).count() >= MANY;
    findings.extend(unset.into_iter().map(|it| in_unit(it, has_other_source)));
}

fn in_unit(unset: UnsetVariable, has_other_source: bool) -> Finding {
    let name = &unset.name;
    let message = format!("the plan fails: var.{name} has no default, and no input sets it");
    let address = format!("var.{name}");
    let finding = Finding::outside_resources(Kind::Invalid.proven(), &address, unset.span, message)
        .trace(&Origin::at(unset.declaration), "the module requires it")
        .unless(Some("a flag or the process's environment does"));
    let Some((input, span)) = unset.near_input else {
        let finding = finding.help(format!("add `{name}` to the unit's `inputs`"));
        return match has_other_source {
            true => finding.advice(),
            false => finding.unless_in_service(),
        };
    };
    finding
        .related(span, "the module has no such variable")
        .help(format!("rename `{input}` to `{name}`"))
}
