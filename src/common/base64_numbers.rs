//! A long list of numbers in JSON.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Numbers that are stored bit for bit: their little-endian bytes, in base64.
#[derive(Clone, Debug)]
pub(crate) struct Base64Numbers(pub Vec<f64>);

impl Serialize for Base64Numbers {
    fn serialize<S: Serializer>(&self, sink: S) -> Result<S::Ok, S::Error> {
        let bytes: Vec<u8> = self.0.iter().copied().flat_map(f64::to_le_bytes).collect();
        sink.serialize_str(&BASE64_STANDARD.encode(bytes))
    }
}

impl<'de> Deserialize<'de> for Base64Numbers {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let text = String::deserialize(source)?;
        let bytes = BASE64_STANDARD
            .decode(text)
            .map_err(serde::de::Error::custom)?;
        let (numbers, _) = bytes.as_chunks();
        Ok(Self(
            numbers.iter().copied().map(f64::from_le_bytes).collect(),
        ))
    }
}
