//! Converts between the host's f64 and the bytes of the device's `real`.

use std::borrow::Cow;

use crate::gpu::interface::Precision;

impl Precision {
    /// The size of one number.
    pub(super) fn bytes(self) -> usize {
        match self {
            Self::Double => size_of::<f64>(),
            Self::Single => size_of::<f32>(),
        }
    }

    pub(super) fn encode(self, values: &[f64]) -> Cow<'_, [u8]> {
        match self {
            Self::Double => Cow::Borrowed(bytemuck::cast_slice(values)),
            Self::Single => values
                .iter()
                .flat_map(|&value| (value as f32).to_ne_bytes())
                .collect(),
        }
    }

    pub(super) fn decode(self, bytes: &[u8]) -> Vec<f64> {
        match self {
            Self::Double => bytemuck::pod_collect_to_vec(bytes),
            Self::Single => {
                let singles: Vec<f32> = bytemuck::pod_collect_to_vec(bytes);
                singles.into_iter().map(f64::from).collect()
            }
        }
    }
}
