//! The keys of a problem in JSON, in the order in which they are written.

use serde::{Deserialize, Serialize};

use super::blocks::JsonBlock;
use super::matrix::JsonMatrix;
use crate::problems::{Law, Solution};

pub(super) const FORMAT: &str = "conebench-problem";
pub(super) const VERSION: u32 = 2;
/// A plain problem without a `law` is written in this version, which every release reads.
pub(super) const PLAIN_VERSION: u32 = 1;

/// A problem has either N and r, or M, D, k and b.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ProblemDocument {
    pub format: String,
    pub version: u32,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub title: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub math_info: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub law: Option<Law>,
    /// 2 or 3, if all blocks are contacts of that dimension. With neither this nor `blocks`, 3.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dimension: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blocks: Option<Vec<JsonBlock>>,
    pub mu: Option<JsonFriction>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compliance: Option<JsonCompliance>,
    #[serde(rename = "N", skip_serializing_if = "Option::is_none")]
    pub delassus: Option<JsonMatrix>,
    #[serde(rename = "r", skip_serializing_if = "Option::is_none")]
    pub free_velocities: Option<Vec<f64>>,
    #[serde(rename = "M", skip_serializing_if = "Option::is_none")]
    pub mass: Option<JsonMatrix>,
    #[serde(rename = "D", skip_serializing_if = "Option::is_none")]
    pub directions: Option<JsonMatrix>,
    #[serde(rename = "k", skip_serializing_if = "Option::is_none")]
    pub momentum: Option<Vec<f64>>,
    #[serde(rename = "b", skip_serializing_if = "Option::is_none")]
    pub bias: Option<Vec<f64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub solution: Option<Solution>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub guesses: Vec<Vec<f64>>,
}

/// The value of `mu`.
#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "mu must be a number or a list of numbers")]
pub(super) enum JsonFriction {
    /// One for all contacts.
    Shared(f64),
    /// One for each contact that does not state its own friction.
    Each(Vec<f64>),
}

/// The value of `compliance`.
#[derive(Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "compliance must be a number or a list of numbers"
)]
pub(super) enum JsonCompliance {
    /// One for all rows.
    Shared(f64),
    /// One for each row.
    Each(Vec<f64>),
}
