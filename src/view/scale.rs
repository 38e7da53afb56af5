//! How the values of a field map to the colours of a ramp.

use super::Plane;
use crate::catalog::PortType;

/// The *bulk* of a field is its values up to this quantile, which leaves out a few peaks.
const BULK_QUANTILE: f32 = 0.995;
/// The bulk gets at least this fraction of the ramp.
const LEAST_BULK_SHARE: f32 = 0.6;
/// A lower exponent would give rounding errors a colour of their own.
const LEAST_EXPONENT: f32 = 0.2;

/// Maps a field's whole range of values onto a ramp.
#[derive(Debug, Clone, Copy)]
pub struct Scale {
    pub range: [f32; 2],
    /// Below 1 for data with a few high peaks, such as a catchment, which would otherwise show in one colour.
    pub exponent: f32,
}

impl Scale {
    pub fn linear(range: [f32; 2]) -> Self {
        Self { range, exponent: 1.0 }
    }

    pub fn of(plane: &Plane, port_type: PortType) -> Self {
        let [low, high] = plane.extremes;
        if port_type == PortType::Mask || (low == 0.0 && high == 0.0) {
            return Self::linear([low.min(0.0), high.max(1.0)]);
        }
        let linear = Self::linear([low, if high > low { high } else { low + low.abs().max(1.0) }]);
        let mut values: Vec<_> = plane.sampled().collect();
        let rank = ((values.len() - 1) as f32 * BULK_QUANTILE) as usize;
        let bulk = linear.share(*values.select_nth_unstable_by(rank, f32::total_cmp).1);
        if port_type == PortType::Height || bulk <= 0.0 || bulk >= LEAST_BULK_SHARE {
            return linear;
        }
        Self { exponent: (LEAST_BULK_SHARE.ln() / bulk.ln()).max(LEAST_EXPONENT), ..linear }
    }

    /// Where a value lies on the ramp, from 0 to 1.
    pub fn share(&self, value: f32) -> f32 {
        let [low, high] = self.range;
        ((value - low) / (high - low)).max(0.0).powf(self.exponent)
    }

    /// The value at a position on the ramp, from 0 to 1.
    #[cfg(feature = "editor")]
    pub fn value(&self, share: f32) -> f32 {
        let [low, high] = self.range;
        low + (high - low) * share.powf(self.exponent.recip())
    }
}
