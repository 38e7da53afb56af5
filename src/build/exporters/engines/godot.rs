//! The sizes, files and import settings of Terrain3D 1.0 for Godot: its regions, its vertex spacing, and the positions
//! that its importer accepts.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use super::{Axes, Conventions, GameEngine, Layout, greyscale_splat_file, rounded, write_greyscale_splat_maps};
use crate::build::output::ExportOutput;
use crate::formats::write::{Container, Format, Image};
use crate::formats::{Raster, Rows};
use crate::{Result, World};

const DEFAULT_REGION: u32 = 256;
const LARGEST_REGION: u32 = 2048;
/// The terrain extends this many regions from the origin in each direction.
const MAX_REGIONS_FROM_ORIGIN: u32 = 16;
/// Terrain3D clamps its vertex spacing to these metres.
const SPACINGS_M: RangeInclusive<f64> = 0.25..=100.0;
/// The importer takes a position in whole metres, up to this far from the origin.
const FARTHEST_M: f64 = 8192.0;
const LARGEST_IMAGE: u32 = 8192;
/// The number of textures that Terrain3D's control map can refer to.
const MAX_TEXTURES: usize = 32;
/// Terrain3D reads the colour map's alpha as a change of roughness. This value means no change.
const NEUTRAL_ROUGHNESS: f32 = 128.0 / 255.0;
const FLOATS: Format = Format::new(Container::Exr, 32);
const CONTROL_FILE: &str = "control.exr";

/// The smallest region size, from the default up, at which `samples` use at most half of the available regions. That
/// leaves room to centre the terrain.
fn region_for(samples: u32) -> u32 {
    samples.div_ceil(MAX_REGIONS_FROM_ORIGIN).next_power_of_two().clamp(DEFAULT_REGION, LARGEST_REGION)
}

/// Cells are square, so the terrain is padded to whole regions on the south or east. A tile's longer side gets
/// `samples`, or more or fewer if Terrain3D does not allow that spacing.
fn layout(world: &World, samples: u32, tiles: [u32; 2]) -> Result<Layout, String> {
    let tile_m = [0, 1].map(|axis| world.size[axis] / f64::from(tiles[axis]));
    let across = world.longer_m() / tile_m[0].max(tile_m[1]);
    let spacing = |samples: u32| world.longer_m() / ((f64::from(samples) * across).round() - 1.0);
    let mut samples = samples;
    while spacing(samples) > *SPACINGS_M.end() && samples < LARGEST_IMAGE {
        samples *= 2;
    }
    while spacing(samples) < *SPACINGS_M.start() && samples > DEFAULT_REGION {
        samples /= 2;
    }
    let cell_m = spacing(samples).max(*SPACINGS_M.start());
    if cell_m > *SPACINGS_M.end() {
        return Err(format!(
            "Terrain3D sets its vertices at most {} m apart, and these would be {cell_m:.0} m; build it in more tiles",
            SPACINGS_M.end()
        ));
    }
    // A fraction of a cell is dropped, since it could cost another row of regions.
    let land = world.size.map(|side| (side / cell_m + 1e-6) as u32 + 1);
    let padded = |region: u32| [0, 1].map(|axis| land[axis].div_ceil(tiles[axis]).next_multiple_of(region));
    let longer = |size: [u32; 2]| (size[0] * tiles[0]).max(size[1] * tiles[1]);
    let least = padded(DEFAULT_REGION);
    // A region larger than a tile would be mostly padding.
    let region = region_for(longer(least)).min(1 << least[0].max(least[1]).ilog2());
    if longer(padded(region)) > 2 * MAX_REGIONS_FROM_ORIGIN * region {
        let most = 2 * MAX_REGIONS_FROM_ORIGIN;
        return Err(format!(
            "Terrain3D allows {most} regions along a side, and a region is at most one tile and {LARGEST_REGION} \
             samples wide; use fewer tiles or samples"
        ));
    }
    Ok(Layout { size: padded(region), cell_m: [cell_m; 2], tiles, shares_edges: false })
}

/// An import position that lands in the region whose first sample is `sample`. The importer rounds down, in 32-bit
/// floats.
fn position(sample: i64, spacing_m: f64) -> f64 {
    let (exact, is_exact_in_floats) = (sample as f64 * spacing_m, sample == 0 || (spacing_m * 64.0).fract() == 0.0);
    (exact + if is_exact_in_floats { 0.0 } else { 0.05 }).ceil() + 0.0
}

/// Where the terrain lies among Terrain3D's regions.
struct Position {
    spacing_m: f64,
    region: u32,
    /// The column and row of the terrain's first sample, counted from the origin.
    first: [i64; 2],
    /// The X and Z of the world's centre.
    centre: [f64; 2],
}

fn position_of(world: &World, layout: &Layout) -> Position {
    let (total, spacing_m) = (layout.total(), rounded(layout.cell_m[0], 7, f64::round));
    let longer = total[0].max(total[1]);
    let half = [0, 1].map(|axis| world.size[axis] / 2.0 / spacing_m);
    // The terrain starts at a region's corner, so an odd number of regions can be centred only by halving the region
    // size.
    let is_odd = (2.0 * half[0].max(half[1]) / f64::from(DEFAULT_REGION)).round() % 2.0 == 1.0;
    let region = if is_odd && longer <= MAX_REGIONS_FROM_ORIGIN * DEFAULT_REGION / 2 {
        DEFAULT_REGION / 2
    } else {
        region_for(longer)
    };
    let region = region.min(1 << (layout.size[0] | layout.size[1]).trailing_zeros());
    let first = [0, 1].map(|axis| {
        let regions = (half[axis] / f64::from(region)).round() as u32;
        -i64::from(
            regions.max((total[axis] / region).saturating_sub(MAX_REGIONS_FROM_ORIGIN)).min(MAX_REGIONS_FROM_ORIGIN)
                * region,
        )
    });
    let centre = [0, 1].map(|axis| rounded((first[axis] as f64 + half[axis]) * spacing_m, 3, f64::round));
    Position { spacing_m, region, first, centre }
}

/// The lines for the importer. `name` gives the height file of the tile in a column and row.
fn settings(world: &World, layout: &Layout, name: impl Fn([u32; 2]) -> String) -> Vec<String> {
    let Position { spacing_m, region, first, centre } = position_of(world, layout);
    let start = |axis: usize, tile: u32| first[axis] + i64::from(tile * layout.size[axis]);
    let ends = [0, 1].map(|axis| [start(axis, 0), start(axis, layout.tiles[axis] - 1)]);
    // Regions keep their indices when the spacing changes, so terrain beyond the importer's reach is imported at a
    // smaller spacing.
    let fits = |spacing_m: &f64| {
        let is_near = ends.as_flattened().iter().all(|end| position(*end, *spacing_m).abs() <= FARTHEST_M);
        let last = |axis: usize| position(ends[axis][1], *spacing_m) / spacing_m + f64::from(layout.size[axis]);
        is_near && last(0).max(last(1)) <= f64::from(MAX_REGIONS_FROM_ORIGIN * region)
    };
    let import_spacing_m = [spacing_m, 1.0].into_iter().find(fits).unwrap_or(*SPACINGS_M.start());
    let at = |tile: [u32; 2]| [0, 1].map(|axis| position(start(axis, tile[axis]), import_spacing_m));
    let [x, z] = at([0; 2]);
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

/// Terrain3D's control map: the two heaviest layers and the blend between them, packed into the bits of a float.
fn control_map(layers: &[Raster]) -> Raster {
    let word = |at: usize| {
        let heaviest = |other| {
            (0..layers.len())
                .rev()
                .filter(|layer| Some(*layer) != other)
                .max_by(|a, b| layers[*a].samples[at].total_cmp(&layers[*b].samples[at]))
        };
        let base = heaviest(None).unwrap_or(0);
        let overlay = heaviest(Some(base)).filter(|layer| layers[*layer].samples[at] > 0.0);
        let blend = overlay.map_or(0.0, |layer| {
            255.0 * layers[layer].samples[at] / (layers[layer].samples[at] + layers[base].samples[at])
        });
        f32::from_bits((base as u32) << 27 | (overlay.unwrap_or(base) as u32) << 22 | (blend.round() as u32) << 14)
    };
    Raster { size: layers[0].size, samples: (0..layers[0].samples.len()).map(word).collect() }
}

pub struct Godot;

impl GameEngine for Godot {
    fn conventions(&self) -> Conventions {
        Conventions {
            name: "Terrain3D",
            height_file: "height.exr",
            height_format: FLOATS,
            height_channels: 3,
            first_row: None,
            green_is_north: true,
            fewer_splat_samples: 0,
            color_alpha: Some(NEUTRAL_ROUGHNESS),
            axes: Axes::ZSouth,
            units_per_metre: 1.0,
        }
    }

    fn layout(&self, world: &World, samples: u32, tiles: [u32; 2]) -> Result<Layout, String> {
        layout(world, samples, tiles)
    }

    /// The file stores metres as floats, so it needs no range.
    fn settings(
        &self,
        world: &World,
        layout: &Layout,
        file_of: &dyn Fn([u32; 2]) -> String,
        _low: f64,
        _span: f64,
    ) -> ([f64; 2], Vec<String>) {
        ([0.0, 1.0], settings(world, layout, file_of))
    }

    fn centre(&self, world: &World, layout: &Layout) -> [f64; 2] {
        position_of(world, layout).centre
    }

    fn splat_files(&self, layers: &[&str]) -> Result<Vec<String>, String> {
        if layers.len() > MAX_TEXTURES {
            return Err(format!("Terrain3D has at most {MAX_TEXTURES} textures, not {}", layers.len()));
        }
        let control = (!layers.is_empty()).then(|| CONTROL_FILE.to_owned());
        Ok(control.into_iter().chain(layers.iter().map(|layer| greyscale_splat_file(layer))).collect())
    }

    fn write_splat_maps(
        &self,
        output: &mut ExportOutput<'_>,
        paths: &[PathBuf],
        layers: Vec<Raster>,
    ) -> Result<Vec<String>> {
        let control = control_map(&layers);
        output.file(&paths[0], |out| Image::plain(&[&control as &dyn Rows; 3]).write(out, FLOATS))?;
        write_greyscale_splat_maps(output, &paths[1..], layers)?;
        Ok(vec![format!("Control File Name: {CONTROL_FILE}")])
    }
}
