use std::collections::BTreeMap;

use crate::aws::iam::inventory::{Inventory, PolicyUse};
use crate::aws::services::{self, TypeFacts};
use crate::check::{Check, Deployment, Finding, Kind, Repeats};
use crate::eval::Argument;
use crate::eval::Resource;
use crate::value::Text;

pub fn define() -> Check {
    Check::new("iam-policy-overwritten", include_str!("README.md"), run).repeats(Repeats::Pasted)
}

/// Each writer is compared with this many before it, which keeps the work linear.
const MAX_RIVALS: usize = 16;

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    // The resources that write to each place. A holder with a `policy` of its own comes first.
    let mut places: BTreeMap<_, Vec<Resource>> = BTreeMap::new();
    for (writer, _) in deployment
        .config
        .resources_with(|facts| facts.part_of.filter(|_| facts.holds_policy()))
    {
        let Some(write) = Write::by(writer) else {
            continue;
        };
        findings.extend(write.repeated());
        if let Some(place) = write.place() {
            let writers = places
                .entry(place)
                .or_insert_with(|| Vec::from_iter(write.holder.filter(has_own_policy)));
            findings.extend(
                writers
                    .iter()
                    .take(MAX_RIVALS)
                    .find_map(|earlier| write.clash(*earlier)),
            );
            writers.push(writer);
        }
    }
}

/// A policy that is not known may be null.
fn has_own_policy(holder: &Resource) -> bool {
    holder
        .first_at("policy")
        .is_some_and(|own| own.value.is_string())
}

/// A resource that replaces the whole policy of another.
struct Write<'c> {
    /// Names the holder of the policy.
    target: Argument<'c>,
    holder: Option<Resource<'c>>,
    /// The holder has one inline policy for each `name`.
    is_named: bool,
}

impl<'c> Write<'c> {
    fn by(writer: Resource<'c>) -> Option<Write<'c>> {
        let target = writer.parent_argument()?;
        // A table's stream has a policy of its own.
        let is_stream = target
            .value
            .reference()
            .is_some_and(|to| to.attribute() == "stream_arn");
        let mut uses = writer.facts().sites().filter_map(|site| site.facts.policy);
        Some(Write {
            holder: target.target().filter(|_| !is_stream),
            is_named: uses.any(|usage| matches!(usage, PolicyUse::Inline(_))),
            target,
        })
    }

    fn holder_type(&self) -> &'static TypeFacts {
        let named = self.target.facts().and_then(|facts| facts.to.first());
        services::facts(named.copied().unwrap_or(self.target.owner.type_name()))
    }

    /// Equal for writes that replace each other.
    fn place(&self) -> Option<(&'c str, String, Option<String>)> {
        let writer = self.target.owner;
        let holder = self.holder.map_or_else(
            || self.target.shape().identity(),
            |holder| holder.to_string(),
        );
        let name = if self.is_named {
            Some(writer.first_at("name")?.shape().identity())
        } else {
            None
        };
        Some((writer.type_name(), holder, name))
    }

    /// A writer whose number of instances is not known, all of which name one holder.
    fn repeated(&self) -> Option<Finding> {
        let (target, holder) = (&self.target, self.holder?);
        let writer = Some(target.owner).filter(|writer| writer.repeats_per_input())?;

        let is_one_place = !holder.is_representative()
            && (!self.is_named || writer.get("name").is_some_and(|name| name.is_known()));
        let varies = outline(writer).iter().any(|text| text.contains(Text::GAP));
        (is_one_place && varies).then(|| {
            let message = format!("if there are several of these, they erase each other: each writes the same policy of {holder}");
            Finding::broken(writer, writer.span(), message)
                .assumed()
                .label("each instance replaces the whole policy")
                .related(target.span, "the same for every instance")
                .help("make one policy, with a statement for each member")
        })
    }

    /// Whether it writes just what it reads from the other's `policy`.
    fn reads_back(&self, other: Resource<'c>) -> bool {
        let policy = self.target.owner.get("policy");
        policy.is_some_and(|it| it.reference().is_some_and(|to| to.resource() == other.id()))
    }

    fn clash(&self, earlier: Resource<'c>) -> Option<Finding> {
        let later = self.target.owner;
        let region = |writer: Resource| writer.region_shape().identity();
        let is_one_place = earlier.shares_provider_with(later) && region(earlier) == region(later);
        let is_ignored = earlier.ignores_changes("policy") || later.ignores_changes("policy");
        // Instances whose keys are not known share an address, and so may the holders that they name.
        let may_differ =
            || (self.holder).map_or(!self.target.value.is_known(), Resource::has_namesake);
        let are_namesakes = earlier.address() == later.address() && may_differ();
        if !is_one_place
            || are_namesakes
            || is_ignored
            || content(earlier) == content(later)
            || self.reads_back(earlier)
        {
            return None;
        }
        let limit = if self.is_named {
            "one inline policy of each name"
        } else {
            "only one policy"
        };
        let message = format!(
            "this policy and another erase each other: {} has {limit}",
            self.holder_type().a_noun()
        );
        let help = if self.is_named {
            "give each policy a name of its own"
        } else {
            "merge the statements into one policy, as with source_policy_documents"
        };
        let (claim, message) =
            if outline(earlier) == outline(later) || is_unread(earlier) || is_unread(later) {
                (
                    Kind::Broken.assumed(),
                    format!("{message} (unless their unknown parts are the same)"),
                )
            } else {
                (Kind::Broken.proven(), message)
            };
        let finding = Finding::new(claim, later, later.span(), message)
            .label("replaces the whole policy")
            .related(earlier.span(), format!("so does {earlier}"))
            .help(help);
        Some(finding.only_if(&earlier.coexists_with(later)?))
    }
}

/// Whether its policy has statements, or whole elements, of which nothing is known.
fn is_unread(writer: Resource) -> bool {
    let inventory = Inventory::of(writer.config());
    let mut policies = inventory.written_in(writer.id()).map(|it| &it.policy);
    policies.any(|it| it.doubt.is_some() || it.statements.iter().any(|it| it.doubt.is_some()))
}

/// Equal for resources that write the same policy, which does no harm.
fn content(writer: Resource) -> Vec<String> {
    leaves(writer, |text| text.identity().to_string())
}

/// Equal for policies that differ at most in what their inputs turn out to be.
fn outline(writer: Resource) -> Vec<String> {
    leaves(writer, Text::without_inputs)
}

fn leaves(writer: Resource, show: impl Fn(&Text) -> String) -> Vec<String> {
    let mut leaves = Vec::new();
    for placed in Inventory::of(writer.config()).written_in(writer.id()) {
        let document = placed
            .policy
            .document
            .as_ref()
            .unwrap_or(&placed.policy.source);
        document.each_leaf(&mut |leaf| leaves.extend(leaf.text().as_ref().map(&show)));
    }
    // Ways to write a policy differ in the order of its elements.
    leaves.sort();
    leaves
}
