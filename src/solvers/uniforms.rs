//! Sets a node's parameters as the uniforms of a pass.

use noise::permutationtable::{NoiseHasher, PermutationTable};

use super::NodeContext;
use super::pass::Pass;
use crate::Value;
use crate::catalog::ParamType;
use crate::gpu::Arg;
use crate::value::color::{self, Gradient};

/// Each point of a curve, with the slope of the chord after it and a tangent. The tangent is the harmonic mean of the
/// chords on either side, so the curve never overshoots the points (Fritsch and Butland's rule).
fn with_slopes(points: &[[f64; 2]]) -> impl Iterator<Item = [f32; 4]> {
    let chords: Vec<_> = points.array_windows().map(|[from, to]| (to[1] - from[1]) / (to[0] - from[0])).collect();
    let chord = move |piece: usize| chords.get(piece).or(chords.last()).copied().unwrap_or_default();
    points.iter().enumerate().map(move |(index, &[x, y])| {
        let (before, after) = (chord(index.saturating_sub(1)), chord(index));
        let tangent = if before * after > 0.0 { 2.0 * before * after / (before + after) } else { 0.0 };
        [x, y, after, tangent].map(|number| number as f32)
    })
}

impl Pass {
    pub(super) fn set_params(&mut self, context: NodeContext<'_>) {
        for (param, value) in context.node.kind.params.iter().zip(&context.node.values) {
            let key = format!("params.{}", param.name);
            match param.param_type {
                ParamType::Seed => self.args.set(&key, context.mixed_seed(value)),
                ParamType::Point | ParamType::Range => self.args.set(&key, value.pair().unwrap_or_default()),
                ParamType::Curve => {
                    let points: Vec<_> = value.list().unwrap_or_default().iter().filter_map(Value::pair).collect();
                    self.set_list(&key, with_slopes(&points));
                }
                ParamType::Color => {
                    let [red, green, blue] =
                        value.text().and_then(color::parse).unwrap_or_default().map(color::to_linear);
                    self.args.set(&key, Arg::Numbers([red, green, blue, 0.0].map(f64::from)));
                }
                ParamType::Gradient => {
                    Gradient::from_value(value).iter().for_each(|gradient| self.set_gradient(&key, gradient))
                }
                ParamType::Number | ParamType::Integer => self.args.set(&key, value.number().unwrap_or_default()),
                // The other types are constants in the shader, or are read only on the host.
                _ => {}
            }
        }
        if self.source.has_import("noise") {
            let table = PermutationTable::new(context.seed());
            let word =
                |first: isize| u32::from_le_bytes([0, 1, 2, 3].map(|offset| table.hash(&[first + offset]) as u8));
            self.args.set("cuesta_noise.permutation", Arg::Words((0..256).step_by(4).map(word).collect()));
        }
    }

    pub fn set_gradient(&mut self, key: &str, gradient: &Gradient) {
        let stops = gradient.0.iter().map(|(position, srgb)| (*position as f32, srgb.map(color::to_linear)));
        self.set_list(key, stops.map(|(position, [red, green, blue])| [red, green, blue, position]));
    }

    fn set_list(&mut self, key: &str, items: impl Iterator<Item = [f32; 4]>) {
        let words: Vec<_> = items.flatten().map(f32::to_bits).collect();
        self.args.set(&format!("{key}_count"), words.len() as u32 / 4);
        self.args.set(key, Arg::Words(words));
    }
}
