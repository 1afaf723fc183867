//! What the resources of other providers do with those of AWS.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use crate::eval::Resource;
use crate::value::{ResourceId, Unknown};

/// It makes the same things as the AWS provider, under other names.
const CLOUD_CONTROL: &str = "awscc";

/// What the resources of Cloud Control mention. Apart from [`Uses`], since most rules ask this, and must
/// not evaluate every other provider's resources for it.
struct CloudControlUses(FxHashSet<ResourceId>);

/// What the resources of each other provider mention, by the provider's name.
struct Uses(BTreeMap<SmolStr, FxHashSet<ResourceId>>);

impl Resource<'_> {
    /// The names of the other providers whose resources use it.
    pub fn other_providers(self) -> Vec<SmolStr> {
        let uses = self.config().model(|config| {
            let mut uses = Uses(BTreeMap::new());
            for user in config.instances().filter(|it| !it.is_aws()) {
                let used = uses.0.entry(user.provider().into()).or_default();
                used.extend(user.mentions());
            }
            uses
        });
        let users = uses.0.iter().filter(|(_, used)| used.contains(&self.id()));
        users.map(|(provider, _)| provider.clone()).collect()
    }

    /// Why this very root may add to it by other means than the AWS resources in sight.
    pub fn unseen_user(self) -> Option<Unknown> {
        self.exposure_to_unread_module()
            .or_else(|| self.use_by_cloud_control())
    }

    fn use_by_cloud_control(self) -> Option<Unknown> {
        let uses = self.config().model(|config| {
            let users = config
                .instances()
                .filter(|it| it.provider() == CLOUD_CONTROL);
            CloudControlUses(users.flat_map(Resource::mentions).collect())
        });
        let why = || Unknown::because("a resource of the awscc provider uses it", self.span());
        uses.0.contains(&self.id()).then(why)
    }
}
