//! Converts fields that were read back from the GPU into the channels that files store.

use rayon::prelude::*;

use crate::catalog::PortType;
use crate::formats::resample::{self, Axis};
use crate::formats::{self, Raster};
use crate::graph::{Program, Wire};
use crate::value::color;
use crate::{Fault, Result};

pub fn resampled(plane: &Raster, axes: &[Axis; 2]) -> Raster {
    resampled_within(plane, axes, formats::extremes(&plane.samples))
}

/// Resamples and clamps to `bounds`. Tiles need shared bounds: clamping each to its own extremes would leave seams.
pub fn resampled_within(plane: &Raster, axes: &[Axis; 2], bounds: [f32; 2]) -> Raster {
    let size = axes.each_ref().map(|axis| axis.positions.len() as u32);
    Raster { size, samples: resample::window(plane, axes, bounds) }
}

/// The channels that a file stores for a field of this type. For splat weights, that is their preview colour.
pub fn stored(mut planes: Vec<Raster>, port_type: PortType) -> Vec<Raster> {
    if matches!(port_type, PortType::Color | PortType::Weights) {
        planes.truncate(3);
        planes
            .iter_mut()
            .for_each(|plane| plane.samples.par_iter_mut().for_each(|light| *light = color::encoded(*light)));
    }
    planes
}

/// The names of the splat layers on `wire`.
pub fn layers(program: &Program, wire: Wire) -> Result<Vec<&str>, Fault> {
    let node = &program.nodes[wire.node];
    if node.bypassed {
        return Err(Fault::new(format!("\"{}\" is bypassed, and so has no layers to write", node.name)));
    }
    Ok(node.kind.outputs[1..].iter().map(|output| output.name.as_str()).collect())
}

/// The splat layers among the channels of a weights output. They are quantized to steps of 1/255 that sum to 1, even
/// after resampling.
pub fn weights(mut planes: Vec<Raster>) -> Vec<Raster> {
    let mut layers = planes.split_off(3);
    let count = layers[0].samples.len();
    let mut totals = vec![0.0; count];
    layers.iter().for_each(|layer| totals.iter_mut().zip(&layer.samples).for_each(|(total, weight)| *total += weight));
    let mut running = vec![0f32; count];
    for layer in &mut layers {
        layer.samples.par_iter_mut().zip(&mut running).zip(&totals).for_each(|((weight, sum), total)| {
            let [before, after] = [*sum, *sum + *weight].map(|part| (part / total * 255.0).round());
            (*sum, *weight) = (*sum + *weight, (after - before) / 255.0);
        });
    }
    layers
}

/// Groups layers in fours for RGBA files, and pads the last group with zeros.
pub fn packed(mut layers: Vec<Raster>) -> Vec<Vec<Raster>> {
    let empty = Raster { size: layers[0].size, samples: vec![0.0; layers[0].samples.len()] };
    layers.resize(layers.len().next_multiple_of(4), empty);
    std::iter::from_fn(|| (!layers.is_empty()).then(|| layers.drain(..4).collect())).collect()
}

/// A normal map. The green channel points north if `up` is set, and south otherwise.
pub fn normals(land: &Raster, cell_m: [f64; 2], up: bool) -> Vec<Raster> {
    let channel = |(axis, sign): (usize, f32)| {
        let row = |row| (0..land.size[0]).map(move |column| 0.5 + 0.5 * sign * land.normal(column, row, cell_m)[axis]);
        Raster { size: land.size, samples: (0..land.size[1]).into_par_iter().flat_map_iter(row).collect() }
    };
    [(0, 1.0), (1, if up { 1.0 } else { -1.0 }), (2, 1.0)].into_iter().map(channel).collect()
}
