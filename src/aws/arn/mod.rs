//! ARNs and names that are known in part, and how patterns match them.
//!
//! [`Shape::of`] spells out the references in a text, so `"${aws_s3_bucket.logs.arn}/*"` and
//! `"arn:aws:s3:::logs/*"` can be compared. [`Resource::arn`] is a resource's own ARN.
//!
//! [`Resource::arn`]: crate::eval::Resource::arn

mod matching;
mod reference;
mod route;
mod shape;

pub use shape::{ARN_COLONS, Arn, Extent, Gap, Meaning, Shape, is_account_id};
