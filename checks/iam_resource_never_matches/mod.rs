mod built_from;

use rustc_hash::FxHashSet;

use crate::aws::iam::catalogue::Action;
use crate::aws::iam::inventory::PolicyUse;
use crate::aws::iam::policy::{Item, Statement};
use crate::aws::iam::validation::Unmatchable;
use crate::check::policy::Site;
use crate::check::{Check, Finding, Kind, Repeats};
use crate::load::Mode;

pub fn define() -> Check {
    let page = include_str!("README.md");
    Check::of_statements("iam-resource-never-matches", page, judge).repeats(Repeats::Pasted)
}

fn judge(site: Site, statement: &Statement) -> Option<Finding> {
    judge_form(site, statement).or_else(|| built_from::judge(site, statement))
}

fn judge_form(site: Site, statement: &Statement) -> Option<Finding> {
    let clause = statement
        .resources
        .as_ref()
        .filter(|_| site.usage() != PolicyUse::Trust)?;
    let with_reason = |item| Some((item, Unmatchable::of(item, site.policy)?));
    let mut unmatchable: Vec<_> = clause.items.iter().filter_map(with_reason).collect();
    unmatchable.retain(|&(item, why)| match why {
        Unmatchable::SecretSuffix => !is_requested_so(site, item) && !is_looked_up(site, item),
        // The name may be empty just because what would use it is switched off.
        Unmatchable::NoName => {
            !site.may_be_unused() && item.present.is_yes() && statement.present.is_yes()
        }
        // Whatever is handed the document may fill in placeholders of its own.
        Unmatchable::Placeholder => !site.may_be_unused(),
        _ => true,
    });
    let &(item, why) = unmatchable.iter().min_by_key(|it| !it.0.present.is_yes())?;
    let is_whole = unmatchable.len() == clause.items.len() && !clause.negated;
    let is_sure = matches!(why, Unmatchable::ParameterSlashes | Unmatchable::Nested);
    let actions: Vec<_> = statement
        .listed_actions()
        .iter()
        .flat_map(Item::actions)
        .collect();
    let has_core = actions.iter().any(|action| action.is_core());
    let is_granted = |action: &&Action| {
        let has_star = |it: &Statement| {
            it.listed_resources()
                .iter()
                .any(|it| it.as_str() == Some("*"))
        };
        site.has_substitute(statement, |it| {
            has_star(it) && it.covers_action(action.full_name).is_yes()
        })
    };
    let matters = (is_whole || has_core || clause.negated || statement.denies())
        && !has_sound_twin(item, &clause.items)
        && (actions.is_empty() || !actions.iter().all(is_granted));
    let doubt = match (is_sure, is_whole) {
        _ if !matters => None,
        (true, true) => None,
        (true, false) => Some("no such request is made"),
        (false, _) => Some("a request names it in just this way"),
    };
    let kind = if matters { Kind::Broken } else { Kind::Advice };
    let outcome = if is_whole {
        statement.loss(true)
    } else {
        "this resource matches nothing"
    };
    // A name is left empty where the feature that would use it is not wanted.
    let is_spare = (!is_whole && !is_sure) || matches!(why, Unmatchable::NoName);
    let (reason, help) = explain(why);
    let blamed = match why {
        Unmatchable::ParameterSlashes | Unmatchable::PathSlashes | Unmatchable::KeySlashes => "//",
        Unmatchable::Placeholder | Unmatchable::VariableWithoutVersion => "${",
        _ => "",
    };
    let message = format!("{outcome}: \"{}\" {reason}", item.text());
    let finding = site.report(
        kind.proven_if(doubt.is_none()),
        statement.locate(item).blaming(item, blamed),
        message,
    );
    let finding = finding
        .unless(doubt)
        .unless_in_service_if(is_spare && statement.allows() && !clause.negated)
        .cause(site.resource_of(statement, item));
    Some(finding.label("the ARN of nothing").help(help))
}

/// A data source that is given a partial ARN to search by hands back the whole one.
fn is_looked_up(site: Site, item: &Item) -> bool {
    let mut sources = item.value.origin().read_from().into_iter();
    sources.any(|it| {
        let source = site.owner.config().resource(it.resource());
        source.mode() == Mode::Data && source.type_name() == "aws_secretsmanager_secret"
    })
}

/// The partial ARNs by which ECS tasks ask for secrets.
struct RequestedSecrets(FxHashSet<String>);

/// A request that gives a secret's ARN without its ending is checked against just that.
fn is_requested_so(site: Site, item: &Item) -> bool {
    let requested = site.owner.config().model(|config| {
        let mut names = FxHashSet::default();
        for task in config.of_type("aws_ecs_task_definition") {
            let containers = task.shape_of("container_definitions");
            names.extend(secret_names(containers.skeleton()).map(str::to_owned));
        }
        RequestedSecrets(names)
    });
    secret_names(item.shape.skeleton()).any(|name| requested.0.contains(name))
}

fn secret_names(text: &str) -> impl Iterator<Item = &str> {
    text.split(":secret:")
        .skip(1)
        .filter_map(|rest| rest.split(['"', ':']).next())
}

/// Whether the list also has the resource in a wider form, such as with a `*` after it.
fn has_sound_twin(item: &Item, all: &[Item]) -> bool {
    let own = item.shape.identity();
    let fixed = own.replace("//", "/");
    all.iter()
        .map(|other| other.shape.identity())
        .any(|other| other != own && (other == "*" || other.starts_with(&fixed)))
}

/// The reason and the fix.
fn explain(why: Unmatchable) -> (&'static str, &'static str) {
    match why {
        Unmatchable::ParameterSlashes => (
            "has two slashes in a row, as no parameter's ARN does",
            "a name that starts with `/` follows `parameter` directly",
        ),
        Unmatchable::PathSlashes => (
            "has two slashes in a row, as no IAM path does",
            "a path brings its own slashes",
        ),
        Unmatchable::KeySlashes => (
            "matches only keys with an empty folder name",
            "remove one slash, or fill the prefix between them",
        ),
        Unmatchable::Folder => (
            "ends with a slash, and so takes in no object below it",
            "add `*` after the slash",
        ),
        Unmatchable::Nested => (
            "holds a whole ARN or URL where a name belongs",
            "use the ARN by itself, or put only the name there",
        ),
        Unmatchable::Joined => (
            "holds several ARNs in one string",
            "give each ARN as a member of the list",
        ),
        Unmatchable::NoName => (
            "has no bucket's name",
            "leave the statement out when the name is empty",
        ),
        Unmatchable::Space => ("has white space around its name", "remove the white space"),
        Unmatchable::SecretSuffix => (
            "lacks the six random characters that end a secret's ARN",
            "use the secret's `arn`, or add `-??????`",
        ),
        Unmatchable::Placeholder => (
            "holds a placeholder that nothing fills in",
            "render the text with templatefile, or use a policy variable such as ${aws:username}",
        ),
        Unmatchable::VariableWithoutVersion => (
            "holds a policy variable, which is plain text in this policy's version",
            "set Version to \"2012-10-17\"",
        ),
        Unmatchable::NoRegion => (
            "lacks the region that each ARN of its service has",
            "an empty field is no wildcard: write the region",
        ),
        Unmatchable::NoAccount => (
            "lacks the account that each ARN of its service has",
            "an empty field is no wildcard: write the account",
        ),
        Unmatchable::GlobalWithRegion => (
            "has a region, as no ARN of its service does",
            "leave the region's field empty",
        ),
    }
}
