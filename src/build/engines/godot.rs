//! What Terrain3D 1.0 can import: its regions, its spacing between vertices, and the positions that its importer takes.

use std::ops::RangeInclusive;

use super::{Layout, typed};
use crate::World;

const USUAL_REGION: u32 = 256;
const LARGEST_REGION: u32 = 2048;
/// The terrain reaches this many regions from the origin, each way.
const REACH: u32 = 16;
/// Terrain3D clamps its vertex spacing to these metres.
const SPACINGS_M: RangeInclusive<f64> = 0.25..=100.0;
/// The importer takes a position in whole metres, up to this far from the origin.
const FARTHEST_M: f64 = 8192.0;
const LARGEST_IMAGE: u32 = 8192;

/// The smallest usual region of which `samples` take half of those there are, which leaves room to centre them.
fn region_for(samples: u32) -> u32 {
    samples.div_ceil(REACH).next_power_of_two().clamp(USUAL_REGION, LARGEST_REGION)
}

/// Cells are square, so the land is padded to whole regions on the south or east. `samples` are wanted along a tile's
/// longer side; there are more or fewer if Terrain3D cannot space them so.
pub fn layout(world: &World, samples: u32, tiles: [u32; 2]) -> Result<Layout, String> {
    let tile_m = [0, 1].map(|axis| world.size[axis] / f64::from(tiles[axis]));
    let across = world.longer_m() / tile_m[0].max(tile_m[1]);
    let spacing = |samples: u32| world.longer_m() / ((f64::from(samples) * across).round() - 1.0);
    let mut samples = samples;
    while spacing(samples) > *SPACINGS_M.end() && samples < LARGEST_IMAGE {
        samples *= 2;
    }
    while spacing(samples) < *SPACINGS_M.start() && samples > USUAL_REGION {
        samples /= 2;
    }
    let cell_m = spacing(samples).max(*SPACINGS_M.start());
    if cell_m > *SPACINGS_M.end() {
        return Err(format!(
            "Terrain3D sets its vertices at most {} m apart, and these would be {cell_m:.0} m; build it in more --tiles",
            SPACINGS_M.end()
        ));
    }
    // A part of a cell is not worth another row of regions.
    let land = world.size.map(|side| (side / cell_m + 1e-6) as u32 + 1);
    let padded = |region: u32| [0, 1].map(|axis| land[axis].div_ceil(tiles[axis]).next_multiple_of(region));
    let longer = |size: [u32; 2]| (size[0] * tiles[0]).max(size[1] * tiles[1]);
    // Padding to a larger region may call for a larger one still.
    let regions = std::iter::successors(Some(USUAL_REGION), |region| Some(region * 2));
    let size =
        regions.map(|region| (region, padded(region))).find(|(region, size)| region_for(longer(*size)) <= *region);
    match size.map(|(_, size)| size).filter(|size| longer(*size) <= 2 * REACH * LARGEST_REGION) {
        Some(size) => Ok(Layout { size, cell_m: [cell_m; 2], tiles, shares_edges: false }),
        None => Err(format!("Terrain3D holds at most {} samples a side", 2 * REACH * LARGEST_REGION)),
    }
}

/// A position that the importer puts in the region whose first sample is `sample`. It rounds down, in 32-bit floats.
fn position(sample: i64, spacing_m: f64) -> f64 {
    let (exact, is_exact_in_floats) = (sample as f64 * spacing_m, sample == 0 || (spacing_m * 64.0).fract() == 0.0);
    (exact + if is_exact_in_floats { 0.0 } else { 0.05 }).ceil() + 0.0
}

/// The lines for the importer. `name` gives the height file of the tile in a column and row.
pub fn settings(world: &World, layout: &Layout, name: impl Fn([u32; 2]) -> String) -> Vec<String> {
    let (total, spacing_m) = (layout.total(), typed(layout.cell_m[0], 7, f64::round));
    let longer = total[0].max(total[1]);
    let half = [0, 1].map(|axis| world.size[axis] / 2.0 / spacing_m);
    // Land starts at a region's corner, so an odd number of regions can only be centred as twice as many smaller ones.
    let is_odd = (2.0 * half[0].max(half[1]) / f64::from(USUAL_REGION)).round() % 2.0 == 1.0;
    let region = if is_odd && longer <= REACH * USUAL_REGION / 2 { USUAL_REGION / 2 } else { region_for(longer) };
    let first = [0, 1].map(|axis| {
        let regions = (half[axis] / f64::from(region)).round() as u32;
        -i64::from(regions.max((total[axis] / region).saturating_sub(REACH)).min(REACH) * region)
    });
    let start = |axis: usize, tile: u32| first[axis] + i64::from(tile * layout.size[axis]);
    let ends = [0, 1].map(|axis| [start(axis, 0), start(axis, layout.tiles[axis] - 1)]);
    // Regions keep their numbers when the spacing changes, so far land is imported at a smaller one.
    let fits = |spacing_m: &f64| {
        let is_near = ends.as_flattened().iter().all(|end| position(*end, *spacing_m).abs() <= FARTHEST_M);
        let last = |axis: usize| position(ends[axis][1], *spacing_m) / spacing_m + f64::from(layout.size[axis]);
        is_near && last(0).max(last(1)) <= f64::from(REACH * region)
    };
    let import_spacing_m = [spacing_m, 1.0].into_iter().find(fits).unwrap_or(*SPACINGS_M.start());
    let at = |tile: [u32; 2]| [0, 1].map(|axis| position(start(axis, tile[axis]), import_spacing_m));
    let (centre, [x, z]) =
        ([0, 1].map(|axis| typed((first[axis] as f64 + half[axis]) * spacing_m, 3, f64::round)), at([0; 2]));
    let mut lines = vec![
        "Godot: Terrain3D's importer scene".to_owned(),
        format!("Region Size: {region}"),
        match import_spacing_m == spacing_m {
            true => format!("Vertex Spacing: {spacing_m}"),
            false => {
                format!("Vertex Spacing: {spacing_m} once the import is done, but {import_spacing_m} for the import")
            }
        },
        format!("Height File Name: {}, of {} x {}", name([0; 2]), layout.size[0], layout.size[1]),
        format!("Import Position: {x}, {z}; Import Scale: 1; Height Offset: 0"),
        format!("The world's centre is then at X = {}, Z = {}", centre[0], centre[1]),
    ];
    if layout.tiles != [1; 2] {
        lines.push(format!(
            "Tiles: {} x {}; import each with its own Import Position",
            layout.tiles[0], layout.tiles[1]
        ));
        let tiles = (0..layout.tiles[1]).flat_map(|y| (0..layout.tiles[0]).map(move |x| [x, y]));
        lines.extend(tiles.map(|tile| format!("  {}: {}, {}", name(tile), at(tile)[0], at(tile)[1])));
    }
    lines
}
