use crate::aws::wiring::peering::{Elsewhere, PeeringRequest};
use crate::check::{Check, Deployment, Finding, Repeats};

pub fn define() -> Check {
    Check::new("aws-peering-not-accepted", include_str!("README.md"), run)
        .needs_whole_root()
        .repeats(Repeats::OneMisuse)
}

const ADD_ACCEPTER: &str = "add an aws_vpc_peering_connection_accepter with `auto_accept = true`, under the other side's provider";

fn run(deployment: &Deployment, findings: &mut Vec<Finding>) {
    for request in PeeringRequest::all(deployment.config) {
        let places = [Elsewhere::Region, Elsewhere::Account].into_iter();
        let mut elsewhere = places.filter(|place| request.peer_is_in_other(*place));
        findings.extend(elsewhere.find_map(|place| out_of_reach(&request, place)));
        if request.accepts_itself().is_no() {
            findings.extend(early_option(&request).or_else(|| left_pending(&request)));
        }
    }
}

fn out_of_reach(request: &PeeringRequest, place: Elsewhere) -> Option<Finding> {
    let (connection, noun, argument) = (request.connection, place.noun(), place.argument());
    if connection.first_at(argument).is_none() {
        let message = format!(
            "the request fails: the other VPC is in another {noun}, and `{argument}` is not set"
        );
        let finding = Finding::refused(connection, connection.span_of("peer_vpc_id"), message);
        return Some(
            finding
                .label(format!("looked for in this {noun}"))
                .help(format!("set `{argument}`")),
        );
    }
    request.accepts_itself().is_yes().then(|| {
        let message =
            format!("this is refused: only the other side can accept a request to another {noun}");
        Finding::refused(connection, connection.span_of("auto_accept"), message)
            .label(format!("works only within one {noun}"))
            .related(connection.span_of(argument), format!("another {noun}"))
            .help(ADD_ACCEPTER)
    })
}

fn early_option(request: &PeeringRequest) -> Option<Finding> {
    let option = request.option()?;
    let message = "the first apply fails: options can be set only on an active connection, and this one is still pending then";
    let finding = Finding::refused(request.connection, option.span, message)
        .label("set before the request is accepted")
        .help("move it to an aws_vpc_peering_connection_options that refers to the accepter");
    Some(finding.only_if(&option.present).if_new())
}

/// A request to somebody else's VPC is theirs to accept.
fn left_pending(request: &PeeringRequest) -> Option<Finding> {
    let (connection, accepters) = (request.connection, request.accepters()?);
    if !accepters
        .iter()
        .all(|it| it.flag("auto_accept", false).is_no())
    {
        return None;
    }
    let finding = |resource, cause: &str| {
        Finding::broken(
            resource,
            resource.span_of("auto_accept"),
            format!("the connection carries no traffic: {cause}"),
        )
        .label("stays pending")
        .unless(Some("it is accepted by hand"))
    };
    match accepters.first() {
        Some(accepter) => Some(
            finding(*accepter, "its accepter does not accept it").help("set `auto_accept = true`"),
        ),
        None if !request.is_local() => None,
        None if request.peer_is_in_other(Elsewhere::Region) => {
            Some(finding(connection, "nothing accepts it").help(ADD_ACCEPTER))
        }
        None => Some(finding(connection, "nothing accepts it").help("set `auto_accept = true`")),
    }
}
