//! Resources that need another to exist first, and do not wait for it.

use std::cmp::Reverse;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::aws::graph::{Link, Site, Target};
use crate::aws::iam::inventory::Inventory;
use crate::aws::services::{Form, PrerequisiteFacts, TypeFacts};
use crate::eval::{Argument, Configuration, Resource};
use crate::source::Span;
use crate::value::{Truth, Value};

/// Past this many candidates, or slow resources, one of them is taken to be in order.
const MAX_COMPARED: usize = 256;

pub type Disorder<'c> = Unordered<Resource<'c>>;

/// `R` is a resource, or its id where a model keeps it.
pub struct Unordered<R> {
    pub resource: R,
    /// Where it names what it needs, or else its header.
    pub span: Span,
    /// What has to be made first.
    pub first: R,
    pub need: Need,
    /// `first` waits for the resource, and so always comes too late.
    pub is_inverted: bool,
    pub present: Truth,
}

#[derive(Clone, Copy)]
pub enum Need {
    /// This argument gives its name, and not by a reference.
    Named(&'static str),
    /// A data source looks it up by its name.
    LookedUp,
    Prerequisite(&'static PrerequisiteFacts),
}

impl<R: Copy> Unordered<R> {
    fn map<T>(&self, convert: impl Fn(R) -> T) -> Unordered<T> {
        Unordered {
            resource: convert(self.resource),
            span: self.span,
            first: convert(self.first),
            need: self.need,
            is_inverted: self.is_inverted,
            present: self.present.clone(),
        }
    }
}

impl<'c> Disorder<'c> {
    pub fn all(config: &'c Configuration<'c>) -> Vec<Disorder<'c>> {
        let all = config.model(|config| {
            let found = Disorder::find_all(config).into_iter();
            found.map(|it| it.map(Resource::id)).collect_vec()
        });
        (all.iter().map(|it| it.map(|id| config.resource(id)))).collect()
    }

    fn find_all(config: &'c Configuration<'c>) -> Vec<Disorder<'c>> {
        let mut all = Vec::new();
        for facts in config.described_types() {
            for prerequisite in &facts.after {
                all.extend(Prerequisites::new(config, facts, prerequisite).disorders());
            }
            for site in facts.sites().filter(must_exist) {
                let arguments = config.arguments(facts.type_name, site.path);
                all.extend(arguments.filter_map(Disorder::by_name));
            }
            let lookups = config.data_of_type(facts.type_name);
            all.extend(lookups.filter_map(Disorder::by_lookup));
        }
        all.into_iter()
            .unique_by(|it| (it.resource.id(), it.first.span()))
            .collect()
    }

    /// Why `first` is needed, to follow a colon.
    pub fn cause(&self) -> String {
        match self.need {
            Need::Named(argument) => format!("`{argument}` spells out what another resource makes"),
            Need::LookedUp => "it looks up what another resource makes".to_owned(),
            Need::Prerequisite(facts) => facts.why.to_owned(),
        }
    }

    /// A race that the provider rides out is lost only where the other side is long in coming.
    fn may_fail(&self, is_retried: bool) -> bool {
        self.is_inverted || !is_retried || self.is_far_behind()
    }

    /// Whether what is needed waits for something slow, and what needs it does not.
    fn is_far_behind(&self) -> bool {
        let slow = (self.resource.config()).resources_with(|facts| facts.slow.then_some(()));
        let mut slow = slow.into_iter().take(MAX_COMPARED).map(|(it, ())| it);
        !self.resource.facts().slow
            && slow
                .any(|it| self.first.waits_for(it).is_yes() && self.resource.waits_for(it).is_no())
    }

    fn by_name(argument: Argument<'c>) -> Option<Disorder<'c>> {
        if argument.value.reference().is_some() {
            return None;
        }
        let first = argument.target()?;
        let mut disorder = Disorder::by_value(
            argument.owner,
            &argument.value,
            first,
            Need::Named(argument.name),
        )?;
        disorder.span = argument.value_span;
        let facts = argument.owner.facts().arguments.get(argument.path);
        disorder.present = disorder.present.and(argument.present);
        Some(disorder).filter(|it| it.may_fail(facts.is_some_and(|it| it.retried)))
    }

    fn by_lookup(lookup: Resource<'c>) -> Option<Disorder<'c>> {
        let facts = lookup.facts();
        let name = lookup.first_at(facts.lookup_name.or(facts.name)?)?;
        let first = lookup.config().resolve(&name.value, &[facts.type_name])?;
        let disorder = Disorder::by_value(lookup, &name.value, first, Need::LookedUp)?;
        Some(Disorder {
            span: name.value_span,
            ..disorder
        })
    }

    /// One that makes the thing where it is missing, or else uses what is there, is switched by an input.
    fn by_value(
        resource: Resource<'c>,
        name: &Value,
        first: Resource<'c>,
        need: Need,
    ) -> Option<Disorder<'c>> {
        let mut sources = name.origin().read_from().into_iter();
        let is_read_from_it = sources.any(|source| source.resource() == first.id());
        if is_read_from_it
            || !first.exists_with(resource).is_yes()
            || !is_within_reach(resource, first)
        {
            return None;
        }
        Disorder::between(resource, first, need)
    }

    fn between(resource: Resource<'c>, first: Resource<'c>, need: Need) -> Option<Disorder<'c>> {
        if resource.span() == first.span() && resource.module_key() == first.module_key() {
            return None;
        }
        resource.waits_for(first).is_no().then(|| Disorder {
            resource,
            span: resource.span(),
            first,
            need,
            is_inverted: first.waits_for(resource).is_yes(),
            present: first.exists_with(resource),
        })
    }
}

/// Whether a name that `user` gives can only mean `named`.
fn is_within_reach<'c>(user: Resource<'c>, named: Resource<'c>) -> bool {
    match named.facts().service().prefix {
        "s3" => true,
        "iam" => user.account_key() == named.account_key(),
        _ => user.is_beside(named),
    }
}

fn has_public_policy(resource: Resource) -> bool {
    let inventory = Inventory::of(resource.config());
    let mut statements = inventory
        .written_in(resource.id())
        .flat_map(|it| &it.policy.statements);
    statements.any(|it| {
        it.allows() && it.is_certain() && it.everyone().is_some() && it.conditions.is_empty()
    })
}

/// Whether AWS looks for what the argument names as soon as it is given it.
fn must_exist(site: &Site) -> bool {
    let facts = site.facts;
    let is_used_later = facts.delivers.is_some()
        || facts.job.is_some()
        || !facts.needs.is_empty()
        || !facts.service_needs.is_empty()
        || (facts.takes == Some(Form::Arn) && site.owner.attaches.is_empty())
        || (!facts.assumed_by.is_empty() && facts.takes != Some(Form::Name))
        || facts.refers_to(&["aws_kms_key"]);
    let is_parent = site.owner.part_of == Some(site.path);
    !facts.to.is_empty() && (is_parent || !is_used_later)
}

/// The resources that can meet one prerequisite of one type, by what they are about.
struct Prerequisites<'c> {
    config: &'c Configuration<'c>,
    owner: &'static TypeFacts,
    facts: &'static PrerequisiteFacts,
    by_subject: FxHashMap<Target, Vec<Resource<'c>>>,
    /// Those that are about nothing in particular.
    regional: Vec<Resource<'c>>,
    /// Those whose subject is not known.
    unplaced: Vec<Resource<'c>>,
}

impl<'c> Prerequisites<'c> {
    fn new(
        config: &'c Configuration<'c>,
        owner: &'static TypeFacts,
        facts: &'static PrerequisiteFacts,
    ) -> Self {
        let mut all = Prerequisites {
            config,
            owner,
            facts,
            by_subject: FxHashMap::default(),
            regional: Vec::new(),
            unplaced: Vec::new(),
        };
        for first in &facts.first {
            let (type_name, path) = first.split_once('.').unzip();
            let will_do = |it: &Resource| {
                (facts.such_that.as_ref()).is_none_or(|test| !test.holds(*it).is_no())
            };
            for candidate in config.of_type(type_name.unwrap_or(first)).filter(will_do) {
                match path {
                    Some(path) => candidate.at(path).iter().for_each(|it| all.file(it)),
                    None => all.regional.push(candidate),
                }
            }
        }
        all
    }

    fn file(&mut self, argument: &Argument<'c>) {
        match self.subject_of(argument) {
            Target::Among(_) | Target::Anything => self.unplaced.push(argument.owner),
            subject => self
                .by_subject
                .entry(subject)
                .or_default()
                .push(argument.owner),
        }
    }

    fn subject_of(&self, argument: &Argument<'c>) -> Target {
        let (value, about) = (&argument.value, self.facts.about);
        match about {
            Some(about) => match argument.named(about) {
                Some(subject) => Target::Own(subject.id()),
                None => Link::new(self.config, value.clone(), &[about]).target,
            },
            None => value
                .text()
                .map_or(Target::Anything, |it| Target::Foreign(it.identity())),
        }
    }

    fn disorders(&self) -> Vec<Disorder<'c>> {
        if self.by_subject.is_empty() && self.regional.is_empty() {
            return Vec::new();
        }
        let applies = |it: &Resource| {
            (self.facts.when.as_ref()).is_none_or(|when| when.holds(*it).is_yes())
                && (!self.facts.if_public || has_public_policy(*it))
        };
        let resources = match self.facts.lookup {
            true => self.config.data_of_type(self.owner.type_name).collect_vec(),
            false => self.config.of_type(self.owner.type_name).collect(),
        };
        let mut all = Vec::new();
        for resource in resources.into_iter().filter(applies) {
            let Some(path) = self.facts.subject else {
                all.extend(self.disorder(resource, &Target::Own(resource.id())));
                continue;
            };
            for argument in resource.at(path) {
                let found = self.disorder(resource, &self.subject_of(&argument));
                all.extend(found.map(|it| Disorder {
                    span: argument.span,
                    present: it.present.clone().and(argument.present),
                    ..it
                }));
            }
        }
        all
    }

    fn disorder(&self, resource: Resource<'c>, subject: &Target) -> Option<Disorder<'c>> {
        if let (Some(test), Target::Own(id)) = (&self.facts.unless_subject, subject)
            && !test.holds(self.config.resource(*id)).is_no()
        {
            return None;
        }
        let regional = self.regional.iter().filter(|it| it.is_beside(resource));
        let candidates = self
            .by_subject
            .get(subject)
            .into_iter()
            .flatten()
            .chain(regional);
        let may_agree = |other: &Resource| {
            let values = (self.facts.same).and_then(|name| resource.get(name).zip(other.get(name)));
            values.is_none_or(|(own, others)| !own.equals(&others).is_no())
        };
        let candidates = candidates
            .copied()
            .filter(may_agree)
            .take(MAX_COMPARED + 1)
            .collect_vec();
        if candidates.len().max(self.unplaced.len()) > MAX_COMPARED {
            return None;
        }
        let need = Need::Prerequisite(self.facts);
        let mut late = candidates
            .iter()
            .map(|it| Disorder::between(resource, *it, need));
        let found = if self.facts.each {
            late.find_map(|it| it.filter(|it| !it.is_inverted))?
        } else {
            let late: Vec<_> = late.collect::<Option<_>>()?;
            if !self
                .unplaced
                .iter()
                .all(|it| resource.waits_for(*it).is_no())
            {
                return None;
            }
            // Of several policies, the one that a resource needs is likely to name what it names itself.
            let named: FxHashSet<_> = resource.mentions().collect();
            let in_common = |first: Resource| {
                first
                    .mentions()
                    .unique()
                    .filter(|it| named.contains(it))
                    .count()
            };
            let rank = |it: &Disorder<'c>| {
                let relevance = Reverse(in_common(it.first));
                (it.is_inverted, !it.present.is_yes(), relevance)
            };
            late.into_iter().min_by_key(rank)?
        };
        // What is read in order to be written back must have been there before.
        let is_read_back = self.facts.lookup && found.is_inverted;
        (found.may_fail(self.facts.retried) && !is_read_back).then_some(found)
    }
}
