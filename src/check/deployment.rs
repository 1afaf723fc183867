//! Findings about what a deployment needs.

use super::{Finding, Kind};
use crate::aws::deploy::{Deployed, Necessity};
use crate::eval::Configuration;

impl Finding {
    /// At a resource's header, or at the backend's, and as certain as the need is.
    pub fn at_deployed<'c>(
        necessity: Necessity,
        deployed: &Deployed,
        config: &'c Configuration<'c>,
        message: String,
    ) -> Finding {
        let claim = match necessity {
            Necessity::Must => Kind::Refused.proven(),
            Necessity::Likely => Kind::Refused.assumed(),
            Necessity::May => Kind::Advice.assumed(),
        };
        match deployed.resource {
            Some(id) => Finding::new(claim, config.resource(id), deployed.span, message),
            None => Finding::outside_resources(claim, &deployed.address, deployed.span, message),
        }
    }
}
