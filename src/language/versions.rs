//! The form of version constraints, and of `required_providers`.

use super::mistake::{Condition, Owner, Topic};
use super::review::Review;
use super::uses::Reference;
use crate::load::{Module, Version};
use crate::syntax::{Attribute, Block, Expr, ExprKind};

/// Earlier versions pass over the keys that they do not know.
const FIRST_TO_CHECK_KEYS: Version = Version([0, 14, 0]);
const REQUIREMENT_KEYS: [&str; 3] = ["configuration_aliases", "source", "version"];

/// Each entry, with its `terraform` block.
pub fn required_providers(module: &Module) -> impl Iterator<Item = (&Block, &Attribute)> {
    module.other_blocks_of("terraform").flat_map(|block| {
        let lists = block.body.blocks_of("required_providers");
        lists.flat_map(move |list| list.body.attributes.iter().map(move |entry| (block, entry)))
    })
}

pub fn has_experiments(module: &Module) -> bool {
    let mut settings = module.other_blocks_of("terraform");
    settings.any(|block| block.body.attribute("experiments").is_some())
}

/// Each constraint that is written anywhere in the module, with its top-level block.
fn constraints(module: &Module) -> impl Iterator<Item = (&Block, &Expr)> {
    let core = module
        .other_blocks_of("terraform")
        .filter_map(|block| argument(block, "required_version"));
    let others = module
        .calls
        .values()
        .chain(&module.providers)
        .filter_map(|block| argument(block, "version"));
    let providers =
        required_providers(module).filter_map(|(block, entry)| match entry.value.kind {
            ExprKind::Object(_) => Some((block, entry.value.field("version")?)),
            _ => Some((block, &entry.value)),
        });
    core.chain(others).chain(providers)
}

fn argument<'m>(block: &'m Block, name: &str) -> Option<(&'m Block, &'m Expr)> {
    Some((block, &block.body.attribute(name)?.value))
}

/// An operator, then numbers with dots between them, then perhaps a pre-release or a build.
fn is_term(text: &str) -> bool {
    let text = text.trim();
    let mut operators = ["~>", ">=", "<=", "!=", ">", "<", "="].into_iter();
    let version = operators
        .find_map(|operator| text.strip_prefix(operator))
        .unwrap_or(text);
    let version = version.trim_start();
    let version = version.strip_prefix('v').unwrap_or(version);
    let suffix = version.trim_start_matches(|each: char| each.is_ascii_digit() || each == '.');
    let numbers = version.strip_suffix(suffix).unwrap_or_default();
    numbers.split('.').all(|number| !number.is_empty())
        && suffix
            .chars()
            .all(|each| each.is_ascii_alphanumeric() || "-+.~".contains(each))
}

pub fn judge(review: &Review) {
    let module = review.module;
    for (block, expr) in constraints(module) {
        let Some(text) = expr.written_text() else {
            continue;
        };
        // Only `required_version` refuses an empty constraint in every version.
        let may_be_empty = block.kind != "terraform";
        let is_valid = text.split(',').all(is_term) || (text.is_empty() && may_be_empty);
        if !is_valid {
            let message = format!("`{text}` is not a version constraint");
            let help = "write terms such as `>= 1.2` or `~> 5.0`, with commas between them";
            review.report(
                Owner::Block(block)
                    .mistake(Topic::VersionConstraint, expr.span, message)
                    .help(help),
            );
        }
    }
    for (block, entry) in required_providers(module) {
        judge_entry(review, Owner::Block(block), entry);
    }
}

fn judge_entry(review: &Review, owner: Owner, entry: &Attribute) {
    let name = &entry.name;
    if name.contains('_') {
        let message = format!("`{name}` is not a valid name for a provider, which cannot hold `_`");
        review.report(owner.mistake(Topic::Name, entry.name_span, message));
    }
    let ExprKind::Object(fields) = &entry.value.kind else {
        return;
    };
    for (key, value) in fields {
        let Some(key_name) = key.written_text() else {
            continue;
        };
        if !REQUIREMENT_KEYS.contains(&key_name.as_str()) {
            let message = format!("an entry of `required_providers` takes no `{key_name}`");
            let found = review.suggestion(&key_name, REQUIREMENT_KEYS);
            let mistake = owner.mistake(Topic::Block, key.span, message);
            let mistake = mistake.only(Condition::Since(FIRST_TO_CHECK_KEYS));
            review.report(mistake.suggest(found, review.place_of(&key_name, key.span)));
        } else if key_name != "configuration_aliases" && Reference::of(value).is_some() {
            let message = format!(
                "`{key_name}` is read before any value is known, so it cannot refer to anything"
            );
            review.report(owner.mistake(Topic::InvalidReference, value.span, message));
        }
    }
}
