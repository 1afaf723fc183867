//! Whether AWS accepts an action, a resource or a principal in a policy, and whether it can match.

mod action;
mod principal;
mod resource;
mod scope;
mod unmatchable;

pub use action::UnknownAction;
pub use principal::InvalidPrincipal;
pub use resource::InvalidResource;
pub use scope::{ResourceScope, how_to_name};
pub use unmatchable::Unmatchable;
