//! An import's heights as its node crops them, and where they lie in the world.

use std::sync::Arc;

use glam::DVec2;

use super::crop::{self, Window};
use super::params::{CENTIMETRES_PER_METRE, Fit, Params, Preset};
use super::reproject::Grid;
use crate::formats::geo::{self, Georef, Warp};
use crate::formats::read::Heights;
use crate::formats::{self, Raster};
use crate::solvers::NodeContext;
use crate::world::SIZES_M;
use crate::{Fault, Result, World};

/// Real land is reported as stretched if its size differs from the world's by more than this fraction.
const STRETCH_TOLERANCE: f64 = 0.02;
/// Two cell sizes are the same if they differ by less than this fraction.
const CELL_TOLERANCE: f64 = 1e-9;

/// A file as its node reads, crops and reprojects it.
pub struct Land {
    pub whole: Arc<Heights>,
    /// The first sample of the part that is kept, and that part, unless it is the whole.
    crop: Option<([u32; 2], Raster)>,
    pub extremes: [f32; 2],
    pub georef: Option<Georef>,
    /// Metres between columns and between rows, if they are known.
    pub cell_m: Option<[f64; 2]>,
    reprojected: Option<Box<Reprojected>>,
}

/// Where a raster lies in the world.
#[derive(Clone, Copy)]
pub struct Placement {
    /// The raster's column and row at the world's north-west corner.
    pub first: [f64; 2],
    pub spacing_m: [f64; 2],
}

/// How a land was reprojected from its file.
struct Reprojected {
    grid: Grid,
    /// The file as it is cropped.
    from: Land,
    /// Whether the user asked for the reprojection.
    is_asked: bool,
}

/// Metres between columns and between rows in `window`, if they are known.
fn cell_m(context: NodeContext<'_>, whole: &Heights, window: Window) -> Option<[f64; 2]> {
    let cells = whole.raster.size.map(|side| f64::from(side.max(2) - 1));
    let by_georef = |georef: &Georef| georef.resampled(window.first.map(f64::from), [1.0; 2]).cell_m(window.size);
    let Params { cell, preset, unity_size, unreal_scale, .. } = context.params();
    cell.or_else(|| match preset {
        Preset::Unity => Some([0, 1].map(|axis| unity_size[axis] / cells[axis])),
        Preset::Unreal => Some(unreal_scale.map(|centimetres| centimetres / CENTIMETRES_PER_METRE)),
        Preset::Plain => whole.georef.as_ref().map(by_georef).or(whole.cell_m),
    })
}

impl Land {
    pub(super) fn new(context: NodeContext<'_>, whole: Arc<Heights>) -> Result<Self> {
        let mut window = crop::by_corners(context, &whole)?;
        let asked = Grid::asked_for(context, &whole, window)?;
        if let Some(size_m) = context.params::<Params<'_>>().crop_size.filter(|_| asked.is_none()) {
            window = crop::by_size(context, whole.raster.size, window, size_m, cell_m(context, &whole, window))?;
        }
        let is_asked = asked.is_some();
        let Some(grid) = asked.or_else(|| Grid::usual(context, &whole, window)) else {
            return Ok(Self::of(context, whole, window));
        };
        let heights = grid.heights(&whole).map_err(|error| error.at(&context.node.place))?;
        let land = Self::of(context, Arc::new(heights), Window { first: [0; 2], size: grid.size });
        // An area that the user asked for is shown on the file as the samples that it covers.
        let covered = whole
            .georef
            .as_ref()
            .and_then(|georef| georef.bounds_of(whole.raster.size, (&grid.georef, grid.size), 0.0).ok());
        let covered =
            covered.filter(|_| is_asked).and_then(|[low, high]| Window::between(whole.raster.size, low, high));
        let from = Self::of(context, whole, covered.unwrap_or(window));
        Ok(Self { reprojected: Some(Box::new(Reprojected { grid, from, is_asked })), ..land })
    }

    fn of(context: NodeContext<'_>, whole: Arc<Heights>, window: Window) -> Self {
        let Window { first, size } = window;
        let crop = (size != whole.raster.size).then(|| (first, whole.raster.window(first, size)));
        let georef = whole.georef.as_ref().map(|georef| georef.resampled(first.map(f64::from), [1.0; 2]));
        let extremes = formats::extremes(&crop.as_ref().map_or(&whole.raster, |(_, raster)| raster).samples);
        Self { cell_m: cell_m(context, &whole, window), whole, crop, extremes, georef, reprojected: None }
    }

    /// The part of the file that the land is made from.
    pub fn in_file(&self) -> &Self {
        self.reprojected.as_ref().map_or(self, |reprojected| &reprojected.from)
    }

    /// The land as commands describe it and exports write it back: on the file's own grid, unless the user asked for
    /// another.
    pub fn as_in_file(&self) -> &Self {
        if self.reprojected.as_ref().is_some_and(|reprojected| reprojected.is_asked) { self } else { self.in_file() }
    }

    /// Resamples a raster from the land's grid to the grid of [`Self::as_in_file`].
    pub fn on_files_grid(&self, raster: Raster) -> Result<Raster> {
        let file = self.as_in_file();
        let Some((target, own)) = file.georef.as_ref().zip(self.georef.as_ref()).filter(|_| !std::ptr::eq(file, self))
        else {
            return Ok(raster);
        };
        let warp = Warp::new((target, file.raster().size), (own, raster.size)).map_err(Fault::new)?;
        Ok(warp.map(|at| geo::interpolate(&raster, at)))
    }

    /// Another decoding of the whole file, cropped and reprojected as the land is.
    pub fn alike(&self, other: &Heights) -> Result<Raster> {
        let Some(reprojected) = &self.reprojected else { return Ok(self.cropped(&other.raster)) };
        Ok(reprojected.grid.warp(&reprojected.from.whole)?.map(|at| geo::interpolate(&other.raster, at)))
    }

    /// The warnings about the file and its crop, which do not depend on the world.
    pub fn file_warnings(&self) -> Vec<String> {
        let is_past = |Reprojected { grid, from, .. }: &Reprojected| {
            let (size, last) = (from.whole.raster.size, DVec2::from(from.whole.raster.size.map(f64::from)));
            let bounds = from
                .whole
                .georef
                .as_ref()
                .and_then(|georef| georef.bounds_of(size, (&grid.georef, grid.size), 0.0).ok());
            bounds.is_some_and(|[low, high]| low.min_element() < -1.0 || high.cmpgt(last).any())
        };
        let past = self.reprojected.as_deref().filter(|reprojected| reprojected.is_asked && is_past(reprojected));
        let warning = "it reaches past the edge of the file, and is filled in smoothly there";
        self.whole.warnings.iter().cloned().chain(past.map(|_| warning.to_owned())).collect()
    }

    /// The warnings that apply when the file is used as land.
    pub fn warnings(&self, context: NodeContext<'_>) -> Vec<String> {
        let Params { preset, fit, .. } = context.params();
        let is_real = self.georef.is_some() || preset != Preset::Plain;
        let is_stretched = |extent: &[f64; 2]| {
            (0..2).any(|axis| (context.world.size[axis] / extent[axis] - 1.0).abs() > STRETCH_TOLERANCE)
        };
        let stretched =
            self.extent_m().filter(|_| is_real && fit == Fit::Stretch && self.exported_cell_m(context.world).is_none());
        let stretched = stretched.filter(is_stretched).map(|[east, north]| {
            format!("it spans {east:.0} x {north:.0} m, and is stretched over the world; give the world that size, or set `fit` to \"true_scale\"")
        });
        self.file_warnings().into_iter().chain(stretched).collect()
    }

    pub fn raster(&self) -> &Raster {
        self.crop.as_ref().map_or(&self.whole.raster, |(_, raster)| raster)
    }

    /// Crops another raster of the whole file as the land is cropped.
    pub fn cropped<T: Copy>(&self, whole: &Raster<T>) -> Raster<T> {
        whole.window(self.first(), self.raster().size)
    }

    pub fn first(&self) -> [u32; 2] {
        self.crop.as_ref().map_or([0; 2], |(first, _)| *first)
    }

    pub fn extent_m(&self) -> Option<[f64; 2]> {
        self.cell_m.map(|cell_m| [0, 1].map(|axis| cell_m[axis] * f64::from(self.raster().size[axis].max(2) - 1)))
    }

    /// A world with the land's size and resolution. If the size is unknown, the world has the land's proportions.
    pub fn world(&self, present: &World) -> World {
        let cells = self.raster().size.map(|side| f64::from(side.max(2) - 1));
        let size = self.extent_m().unwrap_or(cells.map(|side| side / cells[0].max(cells[1]) * present.longer_m()));
        let size = size.map(|side| side.clamp(*SIZES_M.start(), *SIZES_M.end()));
        World { size, resolution: cells[0].max(cells[1]) as u32 + 1, ..*present }
    }

    /// The cell size, if the land is on exactly the grid that `world` exports. That grid starts at the north-west
    /// corner and may end half a cell off the south or east edge, so fitting it would move it.
    fn exported_cell_m(&self, world: &World) -> Option<f64> {
        let size = self.raster().size;
        let grid = world.grid(size[0].max(size[1]));
        let (cell_m, stated) = (world.cell_m(grid.cells), self.whole.cell_m.or(self.cell_m)?);
        (grid.size == size && stated.iter().all(|side| (side / cell_m - 1.0).abs() < CELL_TOLERANCE)).then_some(cell_m)
    }

    pub fn placement(&self, context: NodeContext<'_>) -> Result<Placement> {
        if let Some(cell_m) = self.exported_cell_m(context.world) {
            return Ok(Placement { first: [0.0; 2], spacing_m: [cell_m; 2] });
        }
        let (size, world) = (self.raster().size, context.world.size);
        let stretched = [0, 1].map(|axis| world[axis] / f64::from(size[axis].max(2) - 1));
        let cell = self.cell_m.unwrap_or([1.0, 1.0]);
        let scales = [0, 1].map(|axis| stretched[axis] / cell[axis]);
        let spacing_m = match context.params::<Params<'_>>().fit {
            Fit::Inside => cell.map(|side| side * scales[0].min(scales[1])),
            Fit::Fill => cell.map(|side| side * scales[0].max(scales[1])),
            Fit::TrueScale => self.cell_m.ok_or_else(|| {
                context.node.place.with_message("\"true_scale\" needs the file's cell size: `cell`, a georeference, a sidecar's `cell`, an engine's preset, or an SRTM name such as N44W072.hgt")
            })?,
            Fit::Stretch => stretched,
        };
        Ok(Placement {
            first: [0, 1].map(|axis| (f64::from(size[axis] - 1) - world[axis] / spacing_m[axis]) / 2.0),
            spacing_m,
        })
    }
}
