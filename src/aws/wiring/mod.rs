//! How resources are joined: which service assumes which role, what that role must be allowed, and
//! who sends to a function, a queue or a topic.

pub mod access;
pub mod admission;
pub mod deliveries;
mod function;
pub mod identifiers;
pub mod keys;
pub mod other_roots;
pub mod pass_role;
pub mod roles;
mod service;

pub use service::Service;
