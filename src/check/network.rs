//! The findings that several checks make on a rule, a route or a subnet without a way out.

use super::{Cause, Claim, Finding};
use crate::aws::network::{Definition, Exit, Subnet};
use crate::eval::{Configuration, Resource};
use crate::value::Unknown;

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

impl Finding {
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
        let header = |id| resource.config().resource(id).span();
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
                .related(header(table.resource), "that subnet uses this one's routes"),
            Exit::Unknown => finding,
        }
    }
}
