//! An import's heights as its node crops them, and where they lie in the world.

use std::sync::Arc;

use crate::formats::geo::Georef;
use crate::formats::read::Heights;
use crate::formats::{self, Raster};
use crate::solvers::Site;
use crate::world::SIZES_M;
use crate::{Result, World};

/// A file as its node reads and crops it.
pub struct Land {
    pub whole: Arc<Heights>,
    /// The first sample of the part that is kept, and that part, unless it is the whole.
    crop: Option<([u32; 2], Raster)>,
    pub extremes: [f32; 2],
    pub georef: Option<Georef>,
    /// Metres between columns and between rows, if anything says.
    pub cell_m: Option<[f64; 2]>,
}

/// Where a raster lies in the world.
#[derive(Clone, Copy)]
pub struct Placement {
    /// Its column and row at the world's north-west corner.
    pub first: [f64; 2],
    pub spacing_m: [f64; 2],
}

/// The first sample and the size of the part between `crop_from` and `crop_to`, if either is set.
fn window(site: Site<'_>, whole: &Heights) -> Result<Option<([u32; 2], [u32; 2])>> {
    let (last, georef) = (whole.raster.size.map(|side| f64::from(side - 1)), whole.georef.as_ref());
    let corners = ["crop_from", "crop_to"]
        .map(|name| site.node.value(name).pair().map(|place| georef.map_or(place, |georef| georef.sample(place))));
    if corners == [None; 2] {
        return Ok(None);
    }
    let [from, to] = [corners[0].unwrap_or([0.0; 2]), corners[1].unwrap_or(last)];
    let ends =
        |end: fn(f64, f64) -> f64| [0, 1].map(|axis| end(from[axis], to[axis]).round().clamp(0.0, last[axis]) as u32);
    let (low, high) = (ends(f64::min), ends(f64::max));
    if low[0] == high[0] || low[1] == high[1] {
        let [[west, north], [east, south]] =
            [[0.0; 2], last].map(|sample| georef.map_or(sample, |georef| georef.place(sample)));
        let message =
            format!("the crop holds nothing of the file, which reaches from ({west}, {north}) to ({east}, {south})");
        return Err(site.node.fault_in("crop_from", message).into());
    }
    Ok(Some((low, [0, 1].map(|axis| high[axis] - low[axis] + 1))))
}

impl Land {
    pub(super) fn new(site: Site<'_>, whole: Arc<Heights>) -> Result<Self> {
        let crop = window(site, &whole)?.map(|(first, size)| (first, whole.raster.window(first, size)));
        let (first, raster) = crop.as_ref().map_or(([0; 2], &whole.raster), |(first, raster)| (*first, raster));
        let georef = whole.georef.as_ref().map(|georef| georef.resampled(first.map(f64::from), [1.0; 2]));
        let cells = whole.raster.size.map(|side| f64::from(side.max(2) - 1));
        let cell_m = match site.choice("preset") {
            "unity" => site.node.value("unity_size").pair().map(|size| [0, 1].map(|axis| size[axis] / cells[axis])),
            "unreal" => {
                site.node.value("unreal_scale").pair().map(|scale| scale.map(|centimetres| centimetres / 100.0))
            }
            _ => georef.as_ref().map(|georef| georef.cell_m(raster.size[1])).or(whole.cell_m),
        };
        let (cell_m, extremes) = (site.node.value("cell").pair().or(cell_m), formats::extremes(&raster.samples));
        Ok(Self { whole, crop, extremes, georef, cell_m })
    }

    /// What makes it poor as land.
    pub fn warnings(&self, site: Site<'_>) -> Vec<String> {
        let is_real = self.georef.is_some() || site.choice("preset") != "plain";
        let is_stretched =
            |extent: &[f64; 2]| (0..2).any(|axis| (site.world.size[axis] / extent[axis] - 1.0).abs() > 0.02);
        let stretched = self
            .extent_m()
            .filter(|_| is_real && site.choice("fit") == "stretch" && self.exported_cell_m(site.world).is_none());
        let stretched = stretched.filter(is_stretched).map(|[east, north]| {
            format!("it spans {east:.0} x {north:.0} m, and is stretched over the world; give the world that size, or set `fit` to \"true_scale\"")
        });
        self.whole.warnings.iter().cloned().chain(stretched).collect()
    }

    pub fn raster(&self) -> &Raster {
        self.crop.as_ref().map_or(&self.whole.raster, |(_, raster)| raster)
    }

    /// The part that is kept of another raster of the whole file.
    pub fn cropped<T: Copy>(&self, whole: &Raster<T>) -> Raster<T> {
        whole.window(self.first(), self.raster().size)
    }

    pub fn first(&self) -> [u32; 2] {
        self.crop.as_ref().map_or([0; 2], |(first, _)| *first)
    }

    pub fn extent_m(&self) -> Option<[f64; 2]> {
        self.cell_m.map(|cell_m| [0, 1].map(|axis| cell_m[axis] * f64::from(self.raster().size[axis].max(2) - 1)))
    }

    /// The world that holds it at its own size, or if that is unknown in its own proportions, with a sample for each of its own.
    pub fn world(&self, present: &World) -> World {
        let cells = self.raster().size.map(|side| f64::from(side.max(2) - 1));
        let size = self.extent_m().unwrap_or(cells.map(|side| side / cells[0].max(cells[1]) * present.longer_m()));
        let size = size.map(|side| side.clamp(*SIZES_M.start(), *SIZES_M.end()));
        World { size, resolution: cells[0].max(cells[1]) as u32 + 1, ..*present }
    }

    /// Its cell, if it is the grid that this very world exports. That grid starts at the north-west corner
    /// and may end half a cell off the south or east edge, so fitting it would move it.
    fn exported_cell_m(&self, world: &World) -> Option<f64> {
        let size = self.raster().size;
        let grid = world.grid(size[0].max(size[1]));
        let (cell_m, stated) = (world.cell_m(grid.cells), self.whole.cell_m.or(self.cell_m)?);
        (grid.size == size && stated.iter().all(|side| (side / cell_m - 1.0).abs() < 1e-9)).then_some(cell_m)
    }

    pub fn placement(&self, site: Site<'_>) -> Result<Placement> {
        if let Some(cell_m) = self.exported_cell_m(site.world) {
            return Ok(Placement { first: [0.0; 2], spacing_m: [cell_m; 2] });
        }
        let (size, world) = (self.raster().size, site.world.size);
        let stretched = [0, 1].map(|axis| world[axis] / f64::from(size[axis].max(2) - 1));
        let cell = self.cell_m.unwrap_or([1.0, 1.0]);
        let scales = [0, 1].map(|axis| stretched[axis] / cell[axis]);
        let spacing_m = match site.choice("fit") {
            "fit" => cell.map(|side| side * scales[0].min(scales[1])),
            "fill" => cell.map(|side| side * scales[0].max(scales[1])),
            "true_scale" => self.cell_m.ok_or_else(|| {
                site.node.place.saying("\"true_scale\" needs the file's cell size: `cell`, a georeference, a sidecar's `cell`, an engine's preset, or an SRTM name such as N44W072.hgt")
            })?,
            _ => stretched,
        };
        Ok(Placement {
            first: [0, 1].map(|axis| (f64::from(size[axis] - 1) - world[axis] / spacing_m[axis]) / 2.0),
            spacing_m,
        })
    }
}
