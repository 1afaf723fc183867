use crate::aws::network::{Attachment, Host, HostKind, Link, Member, Network, SECURITY_GROUP};
use crate::aws::services::{Form, TypeFacts};
use crate::check::{Check, Deployment, Finding, Fix, Kind, Repeats};
use crate::eval::{Configuration, Resource, outermost};
use crate::value::StepKind;

pub fn define() -> Check {
    Check::new(
        "net-security-groups-argument",
        include_str!("README.md"),
        run,
    )
    .repeats(Repeats::Pasted)
}

const FOR_IDS: &str = "vpc_security_group_ids";

/// The path of a type's argument that takes the names of groups in the default VPC.
fn for_names(facts: &'static TypeFacts) -> Option<&'static str> {
    let mut sites = facts
        .sites()
        .filter(|site| site.facts.refers_to(&[SECURITY_GROUP]));
    Some(
        sites
            .find(|site| site.facts.takes == Some(Form::Name))?
            .path,
    )
}

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    let config = deployment.config;
    for (resource, path) in config.resources_with(for_names) {
        findings.extend(check(resource, path));
    }
    let network = Network::of(config);
    let placed = network.hosts.iter().filter(|host| {
        let takes_names = matches!(host.kind, HostKind::Instance | HostKind::ScalingGroup);
        !takes_names
            || network.subnets_of(host).next().is_some()
            || config.resource(host.id).get("subnet_id").is_some()
    });
    findings.extend(placed.filter_map(|host| check_ids(config, host)));
}

/// The reverse: a group's name or ARN, in a VPC where only its id will do.
fn check_ids<'c>(config: &'c Configuration<'c>, host: &Host) -> Option<Finding> {
    let resource = config.resource(host.id);
    if for_names(resource.facts()).is_some_and(|path| resource.may_set(outermost(path))) {
        return None;
    }
    let is_misnamed = |group: &&Attachment| {
        let value = &group.link.value;
        let is_other_attribute = value.reference().map_or(value.is_string(), |to| {
            matches!(to.attribute(), "name" | "arn")
        });
        group.link.id().is_some() && group.present.is_yes() && is_other_attribute
    };
    let group = host.groups.iter().find(is_misnamed)?;
    let message = format!(
        "AWS will not find this {}'s group: it is given by name or ARN",
        host.kind.noun()
    );
    Some(
        Finding::refused(resource, host.groups_span, message)
            .label("takes ids")
            .trace_value(&group.link.value)
            .help("use the group's id attribute"),
    )
}

fn is_id(group: &Member) -> bool {
    let value = &group.link.value;
    let is_attribute = value
        .reference()
        .is_some_and(|to| to.attribute() == "id" || to.attribute().ends_with("security_group_id"));
    is_attribute || value.as_str().is_some_and(|text| text.starts_with("sg-"))
}

fn is_name(group: &Member) -> bool {
    let value = &group.link.value;
    !is_id(group) && (value.is_known() || group.link.id().is_some())
}

fn check(resource: Resource, path: &'static str) -> Option<Finding> {
    let (argument, groups) = (outermost(path), resource.links(path));
    let certain = || groups.iter().find(|group| group.present.is_yes());
    let culprit = groups.iter().find(|group| is_id(group)).or_else(certain)?;
    let subnet = resource.link("subnet_id");
    let in_own_subnet = subnet.as_ref().and_then(Link::id).is_some();
    let (claim, message) = match subnet {
        None if is_id(culprit) => (
            Kind::Refused.proven(),
            format!("EC2 will not find this group: `{argument}` takes names, and is given an id"),
        ),
        None => return None,
        Some(_) if is_name(culprit) && in_own_subnet => (
            Kind::Refused.proven(),
            format!(
                "EC2 will refuse this instance: the names in `{argument}` cannot be used with a subnet"
            ),
        ),
        Some(_) if resource.ignores_changes(argument) => return None,
        Some(_) if is_id(culprit) || in_own_subnet => (
            Kind::Broken.proven(),
            format!(
                "every apply will replace this instance: ids in `{argument}` are never read back"
            ),
        ),
        Some(_) => (
            Kind::Broken.assumed(),
            format!(
                "every apply will replace this instance, if `{argument}` is given ids: with a subnet they are never read back"
            ),
        ),
    };
    let span = resource.span_of(argument);
    // Another caller of the same module may rightly pass names.
    let is_passed = |group: &Member| group.link.value.origin().passed(&StepKind::Argument);
    let is_certain = groups.iter().all(is_id)
        && (in_own_subnet || !groups.iter().any(is_passed))
        && resource.argument_names().all(|name| name != FOR_IDS);
    Some(
        Finding::new(claim, resource, span, message)
            .label("takes the names of groups in the default VPC")
            .help(format!("give the groups' ids in {FOR_IDS}"))
            .fix(Fix::rename(resource.config(), span, argument, FOR_IDS).filter(|_| is_certain)),
    )
}
