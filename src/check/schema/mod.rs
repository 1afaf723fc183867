//! Puts what a provider refuses into words, for the checks that report it today and after an upgrade.

mod help;

use std::cell::LazyCell;

use itertools::Itertools;

use super::{Cause, Deployment, Finding, Fix, Kind, Remedy};
use crate::eval::Configuration;
use crate::load::Mode;
use crate::provider::{Defect, Defects, Doubt, Fault, Format, Hint, Limit, Subject, Verdict};
use crate::value::Value;

const MAX_SHOWN_CHARACTERS: usize = 60;

impl Deployment<'_, '_> {
    /// The faults of some kinds that the provider's selected version refuses.
    pub fn refused_by_provider(&self, is_wanted: fn(&Fault) -> bool) -> Vec<Finding> {
        let defects = Defects::of(self.config, self.schemas);
        let wanted = defects.0.iter().filter(|defect| is_wanted(&defect.fault));
        // Terraform 0.11 takes a block in either form.
        let (loader, root) = (self.config.loader(), self.config.root_module());
        let may_be_legacy = LazyCell::new(|| loader.may_be_for_legacy(root));
        wanted
            .filter(|defect| !(matches!(defect.fault, Fault::BlockAsArgument(_)) && *may_be_legacy))
            .filter_map(|defect| refusal(self.config, defect))
            .collect()
    }

    /// For a check that explains values which the provider's validators may refuse too. Where they do,
    /// they decide whether the plan or the apply fails.
    pub fn at_providers_step(&self, refusals: &mut [Finding]) {
        if refusals.is_empty() {
            return;
        }
        let defects = Defects::of(self.config, self.schemas);
        let sure = defects.0.iter().filter(|it| it.verdict == Verdict::Refused);
        let by_address = sure.into_group_map_by(|it| &*it.site.address);
        let is_refusal =
            |it: &&mut Finding| it.is_proven_failure() && it.claim.kind >= Kind::Refused;
        for finding in refusals.iter_mut().filter(is_refusal) {
            let written = finding.written_at();
            let is_same =
                |value: &Value| written.contains(value.span()) || value.span().contains(written);
            let own = by_address.get(&*finding.instance).into_iter().flatten();
            let same = own.filter(|it| it.value.as_ref().is_some_and(is_same));
            if let Some(kind) = same.map(|it| kind_of(self.config, it)).max() {
                finding.claim.kind = kind;
            }
        }
    }
}

fn kind_of<'c>(config: &'c Configuration<'c>, defect: &Defect) -> Kind {
    let instance = defect.instance.map(|id| config.resource(id));
    match instance.is_some_and(|it| it.is_judged_at_apply(defect.partly_known.as_ref())) {
        true => Kind::Refused,
        false => Kind::Invalid,
    }
}

fn refusal<'c>(config: &'c Configuration<'c>, defect: &Defect) -> Option<Finding> {
    let kind = kind_of(config, defect);
    let step = if kind == Kind::Invalid {
        "plan"
    } else {
        "apply"
    };
    let message = format!("the {step} will fail: {}", defect.reason());
    let older = match defect.verdict {
        Verdict::Refused => None,
        Verdict::RefusedBySelected { accepting, .. } => Some(format!(
            "an older provider is installed and accepts it, as {accepting} does"
        )),
        Verdict::RefusedAfterUpgrade(_) => return None,
    };
    let is_too_new = matches!(defect.fault.hint(), Some(Hint::AddedAfter(_)));
    let is_outdated = (older.is_some() || is_too_new) && defect.doubt.is_none();
    let mut finding = Finding::of_defect(config, kind, defect, message)
        .unless(defect.doubt.map_or(older, exception))
        .on_default_if(defect.doubt == Some(Doubt::RootDefault))
        .only_if(&defect.present);
    finding.remedy = is_outdated.then_some(Remedy::MatchProvider);
    let fix = fix(config, defect).filter(|_| finding.claim.is_proven());
    Some(match defect.doubt {
        Some(Doubt::OnlyNewerThan(_)) => finding.advice(),
        // What a block needs depends on the arguments that its version has.
        Some(Doubt::ProbedOnlyIn(_)) if defect.fault.is_absence() => finding.advice(),
        Some(Doubt::NewerThan(_)) => finding.unless_in_service(),
        _ => finding.fix(fix),
    })
}

impl Finding {
    pub fn of_defect(
        config: &Configuration,
        kind: Kind,
        defect: &Defect,
        message: String,
    ) -> Finding {
        // A value that stands beside its name needs no trace.
        let beside = defect.value.as_ref().map(Value::span).filter(|value| {
            let follows =
                value.file == defect.span.file && value.range().start >= defect.span.range().end;
            follows && config.is_one_line(defect.span.to(*value))
        });
        let span = beside.map_or(defect.span, |value| defect.span.to(value));
        let mut finding = Finding {
            block: defect.site.header,
            callers: defect.site.callers.clone(),
            help: help::for_defect(defect),
            basis: Some(defect.basis),
            ..Finding::outside_resources(kind.proven(), &defect.site.address, span, message)
        };
        if let Fault::Conflict(_, other, span) = &defect.fault {
            finding = finding.related(*span, format!("`{other}` is set here"));
            finding.yields_at.push(*span);
        }
        if matches!(defect.fault, Fault::MissingChoice(..)) {
            finding.yields_at.push(span);
            finding.cause = Some(Cause::at(span));
        }
        if let Some(value) = &defect.value {
            finding.yields_at.extend([span, value.span()]);
        }
        match &defect.value {
            Some(value) => finding.trace_value(value),
            None => finding,
        }
    }
}

fn exception(doubt: Doubt) -> Option<String> {
    Some(match doubt {
        Doubt::NewerThan(version) | Doubt::OnlyNewerThan(version) => {
            format!("a provider newer than {version}, the last that tfscan knows, has added it")
        }
        Doubt::RelaxedAfter(version) => {
            format!("the providers after {version}, the last that tfscan knows, accept it")
        }
        Doubt::OlderThan(version) => {
            format!("a provider older than {version}, the first that tfscan knows, has it")
        }
        Doubt::ProbedOnlyIn(version) => {
            format!(
                "the provider accepted it before {version}, the first whose validators tfscan knows"
            )
        }
        // The scan names it.
        Doubt::RootDefault => return None,
        Doubt::UnusedProvider => "nothing uses this provider configuration".to_owned(),
        Doubt::NotGenerated => "the `dynamic` block is always empty".to_owned(),
        Doubt::NoInstance => "the block has no instance".to_owned(),
        Doubt::NotComputed => "this is never computed for an instance".to_owned(),
    })
}

fn fix(config: &Configuration, defect: &Defect) -> Option<Fix> {
    let Hint::Typo {
        meant,
        is_only: true,
    } = defect.fault.hint()?
    else {
        return None;
    };
    let written = match &defect.fault {
        Fault::InvalidValue { .. } => {
            return Fix::replace_literal(defect.value.as_ref()?.origin(), meant.as_str());
        }
        // References, and a dynamic block's iterator, would have to change too.
        Fault::UnknownType {
            name,
            is_referred_to: false,
            ..
        } => name,
        Fault::UnknownBlock {
            subject,
            is_dynamic: false,
            ..
        }
        | Fault::UnknownArgument(subject, _)
        | Fault::UnknownAttribute(subject, _) => &subject.name,
        _ => return None,
    };
    Fix::replace_word(config, defect.span, written, meant)
}

impl Defect {
    /// A clause that says what is wrong.
    pub fn reason(&self) -> String {
        match &self.fault {
            Fault::UnknownType { mode, name, .. } => {
                format!("the provider has no {} `{name}`", noun(*mode))
            }
            Fault::UnknownArgument(Subject { owner, name }, _) => {
                format!("`{owner}` takes no argument `{name}`")
            }
            Fault::UnknownBlock {
                subject: Subject { owner, name },
                ..
            } => {
                format!("`{owner}` takes no `{name}` block")
            }
            Fault::BlockAsArgument(subject) => format!("{subject} is a block, not an argument"),
            Fault::ArgumentAsBlock(subject) => format!("{subject} is an argument, not a block"),
            Fault::LabelledBlock(subject) => format!("{subject} takes no label"),
            Fault::ReadOnly(subject) => format!("{subject} is read-only"),
            Fault::MissingArgument(Subject { owner, name }) => {
                format!("`{owner}` needs the argument `{name}`")
            }
            Fault::NullArgument(subject) => format!("{subject} is required, and is null"),
            Fault::TooFewBlocks(Subject { owner, name }, min) => {
                format!("`{owner}` needs at least {}", blocks(*min, name))
            }
            Fault::TooManyBlocks(Subject { owner, name }, max) => {
                format!("`{owner}` takes at most {}", blocks(*max, name))
            }
            Fault::MissingAttributes(owner, names) => {
                format!("an object in `{owner}` leaves out {}", listed(names, "and"))
            }
            Fault::MissingCompanion(subject, other) => {
                format!("{subject} needs `{other}` beside it")
            }
            Fault::MissingChoice(owner, names) => {
                format!("`{owner}` needs one of {}", listed(names, "or"))
            }
            Fault::Conflict(name, other, _) => {
                format!("`{name}` cannot be set together with `{other}`")
            }
            Fault::WrongType {
                subject,
                expected,
                found,
                is_inside,
            } => {
                let part = if *is_inside { "each member of " } else { "" };
                let found = self.shown().unwrap_or((*found).to_owned());
                format!("{part}{subject} must be {expected}, not {found}")
            }
            Fault::InvalidValue { subject, limit, .. } => {
                let shown = self
                    .shown()
                    .unwrap_or("this value (which is sensitive)".to_owned());
                format!("{subject} {}", demand(limit, &shown))
            }
            Fault::UnknownAttribute(Subject { owner, name }, _) => {
                format!("`{owner}` has no attribute `{name}`")
            }
            Fault::NoSuchPart(subject, found) => {
                format!("{subject} is {found}, which has no such attribute or item")
            }
            Fault::IndexedSet(subject) => format!("{subject} is a set, which cannot be indexed"),
        }
    }

    /// The value at fault, if it is a known string, number or bool that may be shown.
    fn shown(&self) -> Option<String> {
        let value = self
            .value
            .as_ref()
            .filter(|value| !value.size().sensitive)?;
        let text = value.to_known_string()?;
        Some(if value.is_string() {
            quoted_start(&text)
        } else {
            start_of(&text)
        })
    }
}

fn start_of(text: &str) -> String {
    let mut start: String = text.chars().take(MAX_SHOWN_CHARACTERS).collect();
    if start.len() < text.len() {
        start.push('…');
    }
    start
}

/// As much of a text as a message has room for.
pub fn quoted_start(text: &str) -> String {
    format!("{:?}", start_of(text))
}

/// What a limit asks, as the rest of a sentence about an argument.
pub fn demand(limit: &Limit, shown: &str) -> String {
    match limit {
        Limit::OneOf { .. } | Limit::NotEmpty => format!("does not take {shown}"),
        Limit::Min(min) => format!("must be at least {min}, not {shown}"),
        Limit::Max(max) => format!("must be at most {max}, not {shown}"),
        Limit::MinLength(min) => format!("takes at least {min} characters, and {shown} is shorter"),
        Limit::MaxLength(max) => format!("takes at most {max} characters, and {shown} is longer"),
        Limit::Pattern(pattern, _) => format!("must match `{pattern}`, and {shown} does not"),
        Limit::Without(refused) => {
            let kinds = joined(refused.iter().map(|each| each.plural().to_owned()), "or");
            format!("takes no {kinds}, so not {shown}")
        }
        Limit::Format(format) => {
            let wanted = match format {
                Format::Arn => "an ARN",
                Format::Json => "valid JSON",
                Format::Cidr => "a CIDR block",
                Format::Ip => "an IP address",
                Format::Timestamp => "a time in the form 2030-01-02T03:04:05Z",
                Format::AccountId => "an account id of 12 digits",
            };
            format!("must be {wanted}, and {shown} is not")
        }
    }
}

fn noun(mode: Mode) -> &'static str {
    match mode {
        Mode::Managed => "resource type",
        Mode::Data => "data source",
        Mode::Ephemeral => "type of ephemeral resource",
    }
}

fn blocks(count: usize, name: &str) -> String {
    match count {
        1 => format!("one `{name}` block"),
        _ => format!("{count} `{name}` blocks"),
    }
}

fn listed(names: &[impl std::fmt::Display], conjunction: &str) -> String {
    joined(names.iter().map(|name| format!("`{name}`")), conjunction)
}

fn joined(mut words: impl DoubleEndedIterator<Item = String>, conjunction: &str) -> String {
    let last = words.next_back().unwrap_or_default();
    match words.join(", ") {
        others if others.is_empty() => last,
        others => format!("{others} {conjunction} {last}"),
    }
}
