//! Network ACLs, their entries, and the subnets that they guard.

use std::collections::BTreeMap;

use super::group::hidden_additions;
use super::owned::Owned;
use super::routing::chosen;
use super::{Direction, Family, Link, Member, NETWORK_ACL, Range, Subnet, Traffic, VPC, Written};
use crate::eval::{Configuration, Resource};
use crate::value::{ResourceId, Truth, Unknown, Value};

#[derive(Default)]
pub struct Acls {
    /// Those that the configuration creates or adopts, and the default of each VPC that it creates.
    pub by_key: BTreeMap<ResourceId, Acl>,
    /// By ACL, in no order.
    pub entries: Owned<AclEntry>,
    /// The ACLs that are associated, by subnet.
    pub associations: Owned<Member>,
}

pub struct Acl {
    /// What declares it: for a default ACL that nothing adopts, the VPC.
    pub resource: ResourceId,
}

#[derive(Clone, Debug)]
pub struct AclEntry {
    pub written: Written,
    pub direction: Direction,
    /// `None` if it is not known.
    pub number: Option<i64>,
    pub allows: Truth,
    pub traffic: Traffic,
    pub range: Range,
}

impl Acl {
    /// Why it may have entries that the scan cannot see.
    pub fn hidden_entries<'c>(
        &self,
        config: &'c Configuration<'c>,
        direction: Direction,
    ) -> Option<Unknown> {
        hidden_additions(config.resource(self.resource), direction.name())
    }
}

impl Acls {
    pub(super) fn read<'c>(config: &'c Configuration<'c>) -> Acls {
        let mut acls = Acls::default();
        for acl in config.of_types(&[NETWORK_ACL, "aws_default_network_acl"]) {
            acls.add_declared(acl);
        }
        for vpc in config.of_type(VPC) {
            acls.add_default(vpc);
        }
        for rule in config.of_type("aws_network_acl_rule") {
            acls.add_standalone(rule);
        }
        for association in config.of_type("aws_network_acl_association") {
            let subnet = association.required_link("subnet_id");
            let present = association.exists_given(&subnet);
            acls.associations.push(
                subnet,
                Member {
                    link: association.required_link("network_acl_id"),
                    present,
                },
            );
        }
        acls
    }

    fn add_declared(&mut self, acl: Resource) {
        let key = acl.resolved(&[NETWORK_ACL]).unwrap_or(acl).id();
        let owner = Link::own(key, acl.span());
        self.by_key.insert(key, Acl { resource: acl.id() });
        for direction in Direction::BOTH {
            for written in Written::inline(acl, direction.name(), &owner) {
                self.add_entry(&owner, &written, direction);
            }
        }
        for subnet in acl.links("subnet_ids[]") {
            let present = subnet.present.and(acl.exists_given(&subnet.link));
            self.associations.push(
                subnet.link,
                Member {
                    link: owner.clone(),
                    present,
                },
            );
        }
    }

    /// As AWS makes it: open both ways.
    fn add_default(&mut self, vpc: Resource) {
        let written = Written::implied(vpc, self.by_key.get(&vpc.id()).map(|acl| acl.resource));
        if written.present.is_no() {
            return;
        }
        self.by_key
            .entry(vpc.id())
            .or_insert(Acl { resource: vpc.id() });
        for (direction, (number, family)) in
            itertools::iproduct!(Direction::BOTH, [(100, Family::V4), (101, Family::V6)])
        {
            let range = Range::new(Value::string(family.everything(), vpc.span()), family);
            let entry = AclEntry {
                written: written.clone(),
                direction,
                number: Some(number),
                allows: Truth::Yes,
                traffic: Traffic::ALL,
                range,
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
                let mut written = Written::standalone(rule, &owner);
                written.present = written.present.and(goes_this_way);
                self.add_entry(&owner, &written, direction);
            }
        }
    }

    fn add_entry(&mut self, owner: &Link, written: &Written, direction: Direction) {
        let number = written
            .first(&["rule_no", "rule_number"])
            .and_then(|(_, number)| number.to_i64());
        let allows = written
            .first(&["action", "rule_action"])
            .map_or(Truth::No, |(_, action)| match action.as_str() {
                Some(name) => name.eq_ignore_ascii_case("allow").into(),
                None => Truth::Depends(action.why_unknown()),
            });
        for (argument, family) in [("cidr_block", Family::V4), ("ipv6_cidr_block", Family::V6)] {
            if let Some(block) = written.get(argument) {
                let (traffic, range) = (Traffic::read(written), Range::new(block, family));
                self.entries.push(
                    owner.clone(),
                    AclEntry {
                        written: written.clone(),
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
