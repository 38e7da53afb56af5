//! A gradient from the colours of a photo.

use super::Scan;
use crate::value::color::{self, Gradient};

const STOPS: usize = 12;
/// A photo is shrunk to this many pixels a side, which also averages its noise away.
const SIDE: u32 = 160;

impl Gradient {
    /// The photo's colours from dark to light. Each takes up the same fraction of the gradient as of the photo.
    pub fn of_photo(bytes: &[u8]) -> Result<Self, String> {
        if image::guess_format(bytes).is_err() {
            return Err("a photo must be a PNG or a JPEG".to_owned());
        }
        let photo = Scan::decode(bytes, SIDE as usize)?.into_image();
        let photo = photo.thumbnail_exact(photo.width().min(SIDE), photo.height().min(SIDE)).into_rgba8();
        let opaque = photo.pixels().filter(|pixel| pixel[3] > 127);
        let mut lights: Vec<_> =
            opaque.map(|pixel| [0, 1, 2].map(|channel| color::to_linear(pixel[channel]))).collect();
        if lights.is_empty() {
            return Err("this photo is wholly transparent".to_owned());
        }
        let luminance = |[red, green, blue]: &[f32; 3]| 0.2126 * red + 0.7152 * green + 0.0722 * blue;
        lights.sort_by(|a, b| luminance(a).total_cmp(&luminance(b)));
        let stop = |index: usize| {
            let first = index * lights.len() / STOPS;
            let band = &lights[first..((index + 1) * lights.len() / STOPS).max(first + 1)];
            let mean =
                [0, 1, 2].map(|channel| band.iter().map(|light| light[channel]).sum::<f32>() / band.len() as f32);
            ((index as f64 / (STOPS - 1) as f64 * 1e3).round() / 1e3, mean.map(color::from_linear))
        };
        Ok(Self((0..STOPS).map(stop).collect()))
    }
}
