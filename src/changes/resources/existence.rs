//! The instances that only one revision has, or may have.

use rustc_hash::FxHashSet;

use super::loss::Loss;
use super::moved::Suggestions;
use crate::changes::address::Address;
use crate::changes::blame::trail;
use crate::changes::comparison::Comparison;
use crate::changes::{Change, Kind, Location, Revision, Severity};
use crate::eval::{Configuration, Resource};
use crate::source::Span;
use crate::value::Truth;

const REPETITIONS: [&str; 2] = ["count", "for_each"];

pub fn changes(comparison: &Comparison) -> Vec<Change> {
    let existence = Existence {
        comparison,
        base: Outline::of(comparison.base.config),
        head: Outline::of(comparison.head.config),
        suggestions: Suggestions::new(comparison),
    };
    let resources = &comparison.matching.resources;
    let mut changes = Vec::new();
    for &(old, new) in &resources.kept {
        changes.extend(existence.kept(old, new));
    }
    for &(old, new) in &resources.renamed {
        changes.extend(existence.removed(old, Some(new)));
        changes.extend(existence.added(new));
    }
    changes.extend(
        resources
            .removed
            .iter()
            .filter_map(|old| existence.removed(*old, None)),
    );
    changes.extend(
        resources
            .added
            .iter()
            .filter_map(|new| existence.added(*new)),
    );
    changes
}

/// Where a revision may have more instances than are listed.
struct Outline {
    is_complete: bool,
    unread_modules: Vec<Address>,
    /// The blocks that have instances which are not known.
    open_blocks: FxHashSet<Address>,
}

impl Outline {
    fn of<'c>(config: &'c Configuration<'c>) -> Outline {
        let unread = config.unread_calls().into_iter();
        let open = config.instances().filter(|it| it.has_unknown_key());
        Outline {
            is_complete: config.gap().is_none(),
            unread_modules: unread.map(|call| Address::parse(&call.address)).collect(),
            open_blocks: open
                .map(|it| Address::parse(it.address()).without_keys())
                .collect(),
        }
    }

    fn may_hide(&self, address: &Address) -> bool {
        !self.is_complete
            || self
                .unread_modules
                .iter()
                .any(|module| module.holds(address))
    }
}

struct Existence<'a, 'b, 'h> {
    comparison: &'a Comparison<'a, 'b, 'h>,
    base: Outline,
    head: Outline,
    suggestions: Suggestions,
}

impl<'b, 'h> Existence<'_, 'b, 'h> {
    fn kept(&self, old: Resource<'b>, new: Resource<'h>) -> Option<Change> {
        let (base, head) = (&self.comparison.base.digests, &self.comparison.head.digests);
        let location = || {
            self.comparison
                .cause(Revision::Head.all(deciders(new)), header(new))
        };
        if old.is_representative() && has_other_keys(old, new) {
            let message = "is destroyed and created anew: going between `count` and `for_each` \
                gives each instance another key, and no `moved` block says which";
            let change = Change::new(Kind::Destroyed, Severity::Medium, old, location(), message);
            return Some(Loss::of(old, Some(new)).describe(change));
        }
        let (before, after) = (old.exists(), new.exists());
        if base.doubt(&before) == head.doubt(&after) {
            return None;
        }
        let (message, severity) = match (before, after) {
            (Truth::Yes, Truth::Depends(why)) => (
                format!("may be destroyed: it now exists only on a condition, and {why}"),
                Loss::of(old, Some(new)).doubtful_severity(),
            ),
            (_, Truth::Depends(why)) => (
                format!(
                    "may be created or destroyed: whether it exists is decided differently, and {why}"
                ),
                Loss::of(old, Some(new)).doubtful_severity(),
            ),
            (Truth::Depends(why), _) => (
                format!(
                    "may be created: it now always exists, and whether it did is open because {why}"
                ),
                Severity::Low,
            ),
            _ => return None,
        };
        Some(Change::new(
            Kind::Undecided,
            severity,
            new,
            location(),
            message,
        ))
    }

    fn removed(&self, old: Resource<'b>, successor: Option<Resource<'h>>) -> Option<Change> {
        let (moves, written) = (
            &self.comparison.matching.moves,
            Address::parse(old.address()),
        );
        let address = moves.follow(written.clone());
        if self.head.may_hide(&address) || moves.forgets(&written) || moves.forgets(&address) {
            return None;
        }
        let sibling = self.comparison.matching.instance_of(&address);
        let loss = Loss::of(old, sibling);
        if loss.is_spared() {
            return None;
        }
        let location = self.cause_of_removal(old, successor.or(sibling), &address);
        let is_open = address.is_open() || self.head.open_blocks.contains(&address.without_keys());
        if let Some(sibling) = sibling.filter(|it| is_open && !has_other_keys(old, *it))
            && let Truth::Depends(why) = sibling.exists().and(old.exists())
        {
            let message = format!("may be destroyed: its block has other instances, and {why}");
            return Some(Change::new(
                Kind::Undecided,
                loss.doubtful_severity(),
                old,
                location,
                message,
            ));
        }
        let successor = successor.map(|new| Address::parse(new.address()));
        let missing = successor.map(|new| self.suggestions.missing_move(address, new));
        let reason = match (&missing, sibling) {
            (Some(missing), _) => format!(": {}", missing.reason()),
            (None, Some(sibling)) if has_other_keys(old, sibling) => {
                ": going between `count` and `for_each` gives it another key".to_owned()
            }
            (None, Some(_)) => ": its block no longer has this instance".to_owned(),
            (None, None) => String::new(),
        };
        let message = format!("is destroyed{}{}{reason}", loss.with_data(), provided(old));
        let change = Change::new(Kind::Destroyed, Severity::Medium, old, location, message);
        let change = loss.describe(change);
        Some(match missing {
            Some(missing) => missing.offer(change),
            None => change,
        })
    }

    /// `heir` is what took its place, or else another instance of its block.
    fn cause_of_removal(
        &self,
        old: Resource<'b>,
        heir: Option<Resource<'h>>,
        address: &Address,
    ) -> Location {
        let blocks = self
            .comparison
            .matching
            .declarations_of(address)
            .into_iter();
        let switches = blocks.flat_map(|block| REPETITIONS.map(|name| block.body.attribute(name)));
        let switches = switches.flatten().map(|switch| switch.value.span);
        let now = heir.into_iter().flat_map(deciders).chain(switches);
        let suspects = Revision::Head
            .all(now)
            .chain(Revision::Base.all(deciders(old)));
        self.comparison
            .cause(suspects, Revision::Base.at(old.span()))
    }

    fn added(&self, new: Resource<'h>) -> Option<Change> {
        let (matching, address) = (&self.comparison.matching, Address::parse(new.address()));
        let may_have_been = self.base.may_hide(&address)
            || self.base.open_blocks.contains(&address.without_keys())
            || (matching.moves.names(&address) && !matching.unread.removed.is_empty());
        if may_have_been || matching.moves.imports(&address) {
            return None;
        }
        let location = self
            .comparison
            .cause(Revision::Head.all(deciders(new)), header(new));
        let message = format!("is created{}", provided(new));
        Some(Change::new(
            Kind::Created,
            Severity::Low,
            new,
            location,
            message,
        ))
    }
}

fn header(resource: Resource) -> Location {
    Revision::Head.at(resource.span())
}

/// The places that decide whether an instance exists, the nearest first.
fn deciders(resource: Resource) -> Vec<Span> {
    let mut spans = vec![resource.span()];
    for name in REPETITIONS {
        if let Some(value) = resource.get(name) {
            spans.push(resource.value_span(name));
            spans.extend(trail(&value));
        }
    }
    spans.extend(resource.callers().map(|call| call.span));
    spans
}

/// Whether one has numbers for keys and the other has strings.
fn has_other_keys(old: Resource, new: Resource) -> bool {
    let repetition = |it: Resource| REPETITIONS.into_iter().find(|name| it.get(name).is_some());
    repetition(old)
        .zip(repetition(new))
        .is_some_and(|(old, new)| old != new)
}

fn provided(resource: Resource) -> String {
    match resource.exists() {
        Truth::Depends(why) => format!(", if it is in use ({why})"),
        Truth::Yes | Truth::No => String::new(),
    }
}
