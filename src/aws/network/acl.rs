//! Network ACLs, their entries, and the subnets that they guard.

use std::collections::BTreeMap;

use super::by_owner::ByOwner;
use super::routing::{associations, chosen};
use super::{
    Definition, Direction, Family, Link, Member, NETWORK_ACL, Range, Subnet, Traffic, VPC,
};
use crate::eval::{Configuration, Resource};
use crate::value::{ResourceId, Truth};

#[derive(Default)]
pub struct Acls {
    /// What declares each: for a VPC's default ACL that nothing adopts, the VPC.
    pub by_key: BTreeMap<ResourceId, ResourceId>,
    /// By ACL, in no order.
    pub entries: ByOwner<AclEntry>,
    /// The ACLs that are associated, by subnet.
    pub associations: ByOwner<Member>,
}

#[derive(Clone, Debug)]
pub struct AclEntry {
    pub definition: Definition,
    pub direction: Direction,
    /// `None` if it is not known.
    pub number: Option<i64>,
    pub allows: Truth,
    pub traffic: Traffic,
    pub range: Range,
}

impl Acls {
    pub(super) fn read<'c>(config: &'c Configuration<'c>) -> Acls {
        let mut acls = Acls {
            associations: associations(
                config,
                "aws_network_acl_association",
                "subnet_id",
                "network_acl_id",
            ),
            ..Acls::default()
        };
        for acl in config.of_types(&[NETWORK_ACL, "aws_default_network_acl"]) {
            acls.add_declared(acl);
        }
        for vpc in config.of_type(VPC) {
            acls.add_default(vpc);
        }
        for rule in config.of_type("aws_network_acl_rule") {
            acls.add_standalone(rule);
        }
        acls
    }

    fn add_declared(&mut self, acl: Resource) {
        let key = acl.resolved(&[NETWORK_ACL]).unwrap_or(acl).id();
        let owner = Link::own(key, acl.span());
        self.by_key.insert(key, acl.id());
        for direction in Direction::BOTH {
            for definition in Definition::inline(acl, direction.name(), &owner) {
                self.add_entry(&owner, &definition, direction);
            }
        }
        for subnet in acl.links("subnet_ids[]") {
            let present = subnet.present.and(acl.exists_given(&subnet.link));
            let link = owner.clone();
            self.associations
                .push(subnet.link, Member { link, present });
        }
    }

    /// As AWS makes it: open both ways.
    fn add_default(&mut self, vpc: Resource) {
        let definition = Definition::implied(vpc, self.by_key.get(&vpc.id()).copied());
        if definition.present.is_no() {
            return;
        }
        self.by_key.entry(vpc.id()).or_insert(vpc.id());
        for (direction, (number, family)) in
            itertools::iproduct!(Direction::BOTH, [(100, Family::V4), (101, Family::V6)])
        {
            let entry = AclEntry {
                definition: definition.clone(),
                direction,
                number: Some(number),
                allows: Truth::Yes,
                traffic: Traffic::ALL,
                range: Range::everything(family, vpc.span()),
            };
            self.entries.push(Link::own(vpc.id(), vpc.span()), entry);
        }
    }

    fn add_standalone(&mut self, rule: Resource) {
        let owner = rule.required_link("network_acl_id");
        let is_egress = rule.flag("egress", false);
        for (direction, goes_this_way) in [
            (Direction::Ingress, !is_egress.clone()),
            (Direction::Egress, is_egress),
        ] {
            if !goes_this_way.is_no() {
                let mut definition = Definition::standalone(rule, &owner);
                definition.present = definition.present.and(goes_this_way);
                self.add_entry(&owner, &definition, direction);
            }
        }
    }

    fn add_entry(&mut self, owner: &Link, definition: &Definition, direction: Direction) {
        let number = definition
            .first(&["rule_no", "rule_number"])
            .and_then(|(_, number)| number.to_i64());
        let allows =
            definition
                .first(&["action", "rule_action"])
                .map_or(Truth::No, |(_, action)| match action.as_str() {
                    Some(name) => name.eq_ignore_ascii_case("allow").into(),
                    None => Truth::Depends(action.why_unknown()),
                });
        for (argument, family) in [("cidr_block", Family::V4), ("ipv6_cidr_block", Family::V6)] {
            if let Some(block) = definition.get(argument) {
                let (traffic, range) = (Traffic::read(definition), Range::new(block, family));
                self.entries.push(
                    owner.clone(),
                    AclEntry {
                        definition: definition.clone(),
                        direction,
                        number,
                        allows: allows.clone(),
                        traffic,
                        range,
                    },
                );
            }
        }
    }

    /// Each ACL that may guard a subnet, with whether it does. With no association, that is the default one.
    pub fn of_subnet(&self, subnet: &Subnet) -> Vec<Member> {
        chosen(&self.associations, subnet.id, || {
            vec![Member::certain(subnet.vpc.clone())]
        })
    }
}
