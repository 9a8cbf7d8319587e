//! The keys of a problem in JSON, in the order in which they are written.

use serde::{Deserialize, Serialize};

use super::matrix::JsonMatrix;
use crate::common::named_enum;
use crate::problems::{BlockKind, Solution};

pub(super) const FORMAT: &str = "conebench-problem";
pub(super) const VERSION: u32 = 1;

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
    /// 2 or 3, if all blocks are contacts of that dimension. With neither this nor `blocks`, 3.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dimension: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blocks: Option<Vec<JsonBlock>>,
    pub mu: Option<JsonFriction>,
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
    /// One for each contact. Other blocks have none.
    Each(Vec<f64>),
}

named_enum! {
    /// An entry of `blocks`.
    pub(super) enum JsonBlock {
        Contact = "contact",
        PlanarContact = "planar-contact",
        Unilateral = "unilateral",
        Bilateral = "bilateral",
    }
}

impl JsonBlock {
    pub fn of(kind: BlockKind) -> Self {
        match kind {
            BlockKind::Contact => Self::Contact,
            BlockKind::PlanarContact => Self::PlanarContact,
            BlockKind::Unilateral => Self::Unilateral,
            BlockKind::Bilateral => Self::Bilateral,
        }
    }

    pub fn kind(self) -> BlockKind {
        match self {
            Self::Contact => BlockKind::Contact,
            Self::PlanarContact => BlockKind::PlanarContact,
            Self::Unilateral => BlockKind::Unilateral,
            Self::Bilateral => BlockKind::Bilateral,
        }
    }
}
