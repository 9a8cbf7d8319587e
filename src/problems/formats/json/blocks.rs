//! An entry of `blocks`: a plain kind's name, or an object with a block's own numbers.

use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, IntoDeserializer, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use crate::common::named_enum;
use crate::problems::{Block, BlockKind, BlockList, BlockPart};

#[derive(Clone, Serialize)]
#[serde(untagged)]
pub(super) enum JsonBlock {
    Named(JsonKind),
    Described(JsonDescription),
}

named_enum! {
    /// The contacts among these have their μ in `mu`.
    pub(super) enum JsonKind {
        Contact = "contact",
        PlanarContact = "planar-contact",
        Unilateral = "unilateral",
        Bilateral = "bilateral",
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase", deny_unknown_fields)]
pub(super) enum JsonDescription {
    /// A bound that is left out, or is `null`, is absent.
    Bounded {
        #[serde(skip_serializing_if = "Option::is_none")]
        lower: Option<f64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        upper: Option<f64>,
    },
    Contact {
        friction: JsonSets,
    },
}

/// The value of `friction`. A flat list is refused, since it could be one set or several.
#[derive(Clone, Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "friction must list the sets, each as a list of numbers, as in [[0.5, 0.5], [0.01]]"
)]
pub(super) enum JsonSets {
    Each(Vec<Vec<f64>>),
}

impl JsonKind {
    pub fn block_kind(self) -> BlockKind {
        match self {
            Self::Contact => BlockKind::Contact,
            Self::PlanarContact => BlockKind::PlanarContact,
            Self::Unilateral => BlockKind::Unilateral,
            Self::Bilateral => BlockKind::Bilateral,
        }
    }
}

impl JsonBlock {
    pub fn of(part: &BlockPart<'_>) -> Self {
        match part.block {
            Block::Contact(_) => Self::Named(JsonKind::Contact),
            Block::PlanarContact(_) => Self::Named(JsonKind::PlanarContact),
            Block::Unilateral => Self::Named(JsonKind::Unilateral),
            Block::Bilateral => Self::Named(JsonKind::Bilateral),
            Block::Bounded => {
                let if_finite = |bound: f64| bound.is_finite().then_some(bound);
                Self::Described(JsonDescription::Bounded {
                    lower: if_finite(part.bounds().lower),
                    upper: if_finite(part.bounds().upper),
                })
            }
            Block::SetContact { .. } => {
                let sets = part.set_contact().given.iter();
                let friction = JsonSets::Each(sets.map(<[f64]>::to_vec).collect());
                Self::Described(JsonDescription::Contact { friction })
            }
        }
    }

    /// Whether `mu` has a value for it.
    pub fn takes_mu(&self) -> bool {
        matches!(
            self,
            Self::Named(JsonKind::Contact | JsonKind::PlanarContact)
        )
    }

    /// `mu` counts only if it [takes one](Self::takes_mu).
    pub fn add_to(&self, blocks: &mut BlockList, mu: f64) {
        match self {
            Self::Named(kind) => blocks.push(kind.block_kind().with_friction(mu)),
            Self::Described(JsonDescription::Bounded { lower, upper }) => {
                let lower = lower.unwrap_or(f64::NEG_INFINITY);
                blocks.push_bounded(lower, upper.unwrap_or(f64::INFINITY));
            }
            Self::Described(JsonDescription::Contact {
                friction: JsonSets::Each(sets),
            }) => blocks.push_contact(sets),
        }
    }
}

/// By hand, since an untagged enum would not say what is wrong with an entry.
impl<'de> Deserialize<'de> for JsonBlock {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_any(BlockVisitor)
    }
}

struct BlockVisitor;

impl<'de> Visitor<'de> for BlockVisitor {
    type Value = JsonBlock;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a block: the name of its kind, or an object with \"kind\"")
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<JsonBlock, E> {
        if name == "bounded" {
            let example = r#"{"kind": "bounded", "lower": -1, "upper": 1}"#;
            return Err(E::custom(format!(
                "a bounded row needs its bounds, as in {example}"
            )));
        }
        JsonKind::deserialize(name.into_deserializer()).map(JsonBlock::Named)
    }

    fn visit_map<A: MapAccess<'de>>(self, keys: A) -> Result<JsonBlock, A::Error> {
        JsonDescription::deserialize(MapAccessDeserializer::new(keys)).map(JsonBlock::Described)
    }
}
