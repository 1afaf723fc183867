//! Findings about what a deployment needs.

use super::{Finding, Kind};
use crate::aws::deploy::{Certainty, Consumer};
use crate::eval::Configuration;

impl Finding {
    /// At a resource's header, or at the backend's, and as certain as the need is.
    pub fn at_consumer<'c>(
        certainty: Certainty,
        consumer: &Consumer,
        config: &'c Configuration<'c>,
        message: String,
    ) -> Finding {
        let claim = match certainty {
            Certainty::Must => Kind::Refused.proven(),
            Certainty::Likely => Kind::Refused.assumed(),
            Certainty::May => Kind::Advice.assumed(),
        };
        match consumer.resource {
            Some(id) => Finding::new(claim, config.resource(id), consumer.span, message),
            None => Finding::outside_resources(claim, &consumer.address, consumer.span, message),
        }
    }
}
