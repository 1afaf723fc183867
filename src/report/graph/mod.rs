//! Draws a root's networks, workloads and intended connections.

pub mod dot;
mod layout;
pub mod mermaid;
mod picture;

pub use layout::picture;
