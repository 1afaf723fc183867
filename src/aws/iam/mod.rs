//! IAM: what AWS defines, the policies and principals of a configuration, and the decisions they give.
//!
//! Start from [`inventory::Inventory::of`] for every policy with its use, from
//! [`principal::Principal::of`] for what a role may do, and from [`file::load`] for a policy file.

pub mod attachment;
pub mod catalogue;
pub mod conflict;
pub mod coverage;
pub mod denies;
pub mod evaluate;
pub mod facts;
pub mod file;
pub mod global;
pub mod inventory;
pub mod oidc;
pub mod policy;
pub mod principal;
mod target;
pub mod validation;
pub mod wildcard;

pub const ROLE: &str = "aws_iam_role";
pub const POLICY: &str = "aws_iam_policy";
pub const INSTANCE_PROFILE: &str = "aws_iam_instance_profile";
pub const POLICY_DOCUMENT: &str = "aws_iam_policy_document";
