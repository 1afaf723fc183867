//! VPC Block Public Access, which stands before every internet gateway of a region.

use super::address::Place;
use super::{Analysis, Gate, Hop, Outcome};
use crate::aws::network::Direction;
use crate::eval::Resource;
use crate::value::{Truth, Unknown};

const OPTIONS: &str = "aws_vpc_block_public_access_options";
const EXCLUSION: &str = "aws_vpc_block_public_access_exclusion";
const MODE: &str = "internet_gateway_block_mode";

impl Analysis<'_, '_> {
    /// For a connection that enters or leaves through the gateway in this subnet.
    pub(super) fn block_public_access(&self, place: &Place, direction: Direction) -> Option<Hop> {
        let subnet = place.subnet.map(|subnet| subnet.id);
        let placed = self
            .config
            .resource(subnet.or(place.host.map(|host| host.id))?);
        let region = |resource: Resource| resource.region()?.to_known_string();
        let options = self
            .config
            .of_type(OPTIONS)
            .find(|options| region(*options) == region(placed))?;
        let blocks_ingress = options
            .says(MODE, "block-ingress")
            .and((direction == Direction::Ingress).into());
        let blocks = options.says(MODE, "block-bidirectional").or(blocks_ingress);
        let excluded = self
            .config
            .of_type(EXCLUSION)
            .map(|exclusion| excludes(exclusion, place, direction));
        let passes = Truth::any(excluded).or(!blocks.and(options.exists_with(placed)));
        let verb = match passes {
            Truth::Yes => "lets through",
            Truth::No => "drops",
            Truth::Depends(_) => "may drop",
        };
        let (span, text) = (
            options.span_of(MODE),
            format!("VPC Block Public Access {verb} the connection"),
        );
        let hop =
            Hop::new(Gate::PublicAccess, Outcome::of(passes), span, text).within(options.id());
        Some(hop.doubted(Some(Unknown::because(
            "an exclusion may be made elsewhere",
            span,
        ))))
    }
}

fn excludes(exclusion: Resource, place: &Place, direction: Direction) -> Truth {
    let names = |path, own| match (exclusion.link(path), own) {
        (None, _) => Truth::No,
        (Some(named), Some(own)) => named.same_as(own),
        (Some(_), None) => Truth::Depends(place.doubt()),
    };
    let covers =
        names("subnet_id", place.link).or(names("vpc_id", place.subnet.map(|subnet| &subnet.vpc)));
    let both_ways = exclusion.says("internet_gateway_exclusion_mode", "allow-bidirectional");
    Truth::all([
        covers,
        both_ways.or((direction == Direction::Egress).into()),
        exclusion.exists(),
    ])
}
