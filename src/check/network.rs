//! The findings that several checks make on a rule, a route or a subnet without a way out.

use super::{Cause, Claim, Finding, Remedy};
use crate::aws::network::{Definition, Exit, Lack, Network, Part, Range, Subnet};
use crate::eval::{Configuration, Resource};
use crate::value::{Truth, Unknown, Value};

impl Definition {
    /// A finding at the header.
    pub fn finding<'c>(
        &self,
        config: &'c Configuration<'c>,
        claim: Claim,
        message: impl Into<String>,
    ) -> Finding {
        Finding::new(claim, config.resource(self.resource), self.span(), message)
    }

    /// A finding at an argument's name.
    pub fn finding_at<'c>(
        &self,
        config: &'c Configuration<'c>,
        argument: &str,
        claim: Claim,
        message: impl Into<String>,
    ) -> Finding {
        let mut finding = self.finding(config, claim, message);
        finding.primary.span = self.span_of(argument);
        finding
    }

    /// A finding at an argument's name, and at its value too if that is written on the same line.
    pub fn finding_on_value<'c>(
        &self,
        config: &'c Configuration<'c>,
        argument: &str,
        claim: Claim,
        message: impl Into<String>,
    ) -> Finding {
        let mut finding = self.finding_at(config, argument, claim, message);
        let whole = self
            .get(argument)
            .map(|value| finding.primary.span.to(value.span()));
        if let Some(whole) = whole.filter(|whole| config.is_one_line(*whole)) {
            finding.primary.span = whole;
        }
        finding
    }
}

impl Value {
    /// The value itself, or else each that a condition may choose. `exists` is whether what holds it
    /// does: where that hangs on the same input, a branch may never be in use.
    pub fn in_each_branch(&self, exists: &Truth) -> Vec<Value> {
        let mut branches = self.branches();
        branches.retain(Value::is_set);
        let is_tied =
            || matches!(exists, Truth::Depends(why) if why.detail() == self.why_unknown().detail());
        if branches.is_empty() || is_tied() {
            vec![self.clone()]
        } else {
            branches
        }
    }
}

impl Range {
    pub fn in_each_branch(&self, exists: &Truth) -> Vec<Range> {
        let Some(family) = self.family else {
            return vec![self.clone()];
        };
        let branches = self.value.in_each_branch(exists).into_iter();
        branches.map(|branch| Range::new(branch, family)).collect()
    }
}

impl Definition {
    pub fn exists<'c>(&self, config: &'c Configuration<'c>) -> Truth {
        self.present
            .clone()
            .and(config.resource(self.resource).exists())
    }
}

impl Finding {
    /// For a fault in `branch`, which is one of [`Value::in_each_branch`] of `value`.
    pub fn in_branch(mut self, branch: &Value, value: &Value) -> Finding {
        if value.is_known() || !branch.is_known() {
            return self;
        }
        let why = value.why_unknown();
        self.message
            .push_str(&format!(" (if this branch is taken: {why})"));
        self.assumed()
    }

    /// Says what another root could add so that the finding no longer holds.
    pub fn lacks(mut self, lacks: impl IntoIterator<Item = Lack>) -> Finding {
        self.lacks.extend(lacks);
        self
    }

    pub fn unless_route_is_added(self, elsewhere: Option<Unknown>) -> Finding {
        self.unless(elsewhere.map(|why| format!("one is added elsewhere ({why})")))
    }

    /// Makes the primary place the faulty part of `resource`, which so explains whatever else blames that.
    pub fn blames(self, resource: Resource) -> Finding {
        let cause = Cause::of(resource).part(self.primary.span);
        self.cause(cause)
    }

    /// For a resource that is in a subnet with the wrong way out.
    pub fn in_subnet(self, resource: Resource, subnet: &Subnet, exit: Exit) -> Finding {
        let config = resource.config();
        let header = |id| config.resource(id).span();
        let finding = self
            .blames(resource)
            .related(header(subnet.id), "it is in this subnet");
        match exit {
            Exit::InternetGateway(route) => finding.related(
                route.definition.span(),
                "this route serves only hosts with a public address",
            ),
            Exit::Nat(route, _) => finding.related(
                route.definition.span(),
                "that subnet's default route, to a NAT gateway",
            ),
            Exit::Nowhere { table, doubt } => finding
                .unless_route_is_added(doubt)
                .unless_in_service()
                .remedy(Remedy::RouteOut(header(subnet.id)))
                .lacks(Network::of(config).lacks_route(config, subnet, Part::WayOut))
                .related(header(table.resource), "that subnet uses this one's routes"),
            Exit::Unknown => finding,
        }
    }
}
