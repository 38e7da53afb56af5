//! Reprojects real elevation to a grid in true metres, with north up, centred on the data.

use glam::DVec2;

use super::crop::Window;
use super::params::{Params, Preset};
use crate::formats::geo::{Georef, Warp};
use crate::formats::read::Heights;
use crate::formats::{Raster, check_size, voids};
use crate::solvers::NodeContext;
use crate::{Fault, Result};

/// No wider flat map preserves distances. At this width, distances at the edges are 3% too large.
const WIDEST_M: f64 = 3e6;

/// A grid of true metres.
pub struct Grid {
    pub georef: Georef,
    pub size: [u32; 2],
}

/// The longitude and latitude of a sample.
fn angles_at(source: &Georef, sample: [f64; 2]) -> Result<[f64; 2], String> {
    let angles = source.system.conversion_to(&source.system.geographic())?(source.place(sample));
    let outside = || "its coordinates lie outside their coordinate system".to_owned();
    Some(angles).filter(|angles| angles.iter().all(|angle| angle.is_finite())).ok_or_else(outside)
}

impl Grid {
    /// A grid of `size_m` around a longitude and latitude, with cells of about `cell_m`.
    fn around(source: &Georef, centre: [f64; 2], size_m: [f64; 2], cell_m: f64) -> Result<Self, String> {
        if size_m.iter().any(|side| *side > WIDEST_M) {
            return Err(format!("land wider than {} km cannot be reprojected; crop it", WIDEST_M / 1e3));
        }
        let cells = size_m.map(|side| (side / cell_m).round().max(1.0));
        let size = cells.map(|cells| (cells + 1.0) as u32);
        check_size(size).map_err(|reason| format!("reprojected, {reason}"))?;
        let cell_m = [0, 1].map(|axis| size_m[axis] / cells[axis]);
        Ok(Self { georef: Georef::centred(size, cell_m, source.system.local(centre)), size })
    }

    /// The smallest grid that contains all of `source`, which has `size`.
    fn containing(source: &Georef, size: [u32; 2], cell_m: f64) -> Result<Self, String> {
        let centre = angles_at(source, crate::formats::geo::middle(size))?;
        let metres = Georef::centred([1; 2], [cell_m; 2], source.system.local(centre));
        let [low, high] = metres.bounds_of([1; 2], (source, size), 0.0)?;
        let Self { size, .. } = Self::around(source, centre, ((high - low).round() * cell_m).into(), cell_m)?;
        Ok(Self { georef: metres.resampled(low.into(), [1.0; 2]), size })
    }

    /// The grid that the node's parameters ask for, if they ask for one. `window` is its crop of `whole`.
    pub fn asked_for(context: NodeContext<'_>, whole: &Heights, window: Window) -> Result<Option<Self>> {
        let fault = |param: &str, message: String| context.node.fault_in(param, message);
        let Params { crop_size: size_m, reproject, longitude, latitude, .. } = context.params();
        let is_asked = reproject == Some(true);
        let centre = match [longitude, latitude] {
            [None, None] => None,
            [Some(longitude), Some(latitude)] if size_m.is_some() => Some([longitude, latitude]),
            _ => {
                return Err(
                    fault("latitude", "a box needs all of `latitude`, `longitude` and `crop_size`".to_owned()).into()
                );
            }
        };
        let is_in_degrees = whole.georef.as_ref().is_some_and(|georef| georef.system.is_in_degrees());
        let is_auto = reproject.is_none();
        if !(is_asked || centre.is_some() || (is_auto && is_in_degrees && size_m.is_some())) {
            return Ok(None);
        }
        let param = if centre.is_some() {
            "latitude"
        } else if is_asked {
            "reproject"
        } else {
            "crop_size"
        };
        let grid = || {
            let source = whole.georef.as_ref().ok_or("the file does not say where on the Earth it lies")?;
            let Some(size_m) = size_m else { return Self::of_window(source, window) };
            let centre = centre.map_or_else(|| angles_at(source, window.middle()), Ok)?;
            let at =
                source.sample(source.system.geographic().conversion_to(&source.system)?(centre), whole.raster.size);
            if !(0..2).all(|axis| (-0.5..f64::from(whole.raster.size[axis]) - 0.5).contains(&at[axis])) {
                let [longitude, latitude] = angles_at(source, crate::formats::geo::middle(whole.raster.size))?;
                return Err(format!(
                    "this place is not in the file, whose middle is at latitude {latitude:.4}, longitude {longitude:.4}"
                ));
            }
            Self::around(source, centre, size_m, cell_for(source.resampled(at, [1.0; 2]).cell_m([1; 2])))
        };
        Ok(Some(grid().map_err(|reason| fault(param, reason))?))
    }

    fn of_window(whole: &Georef, window: Window) -> Result<Self, String> {
        let source = whole.resampled(window.first.map(f64::from), [1.0; 2]);
        Self::containing(&source, window.size, cell_for(source.cell_m(window.size)))
    }

    /// The grid for a set of tiles in degrees, whose cells would otherwise narrow from one row of tiles to the next.
    /// A set that is too wide for any flat map is left as it is.
    pub fn usual(context: NodeContext<'_>, whole: &Heights, window: Window) -> Option<Self> {
        let Params { reproject, cell, preset, .. } = context.params();
        let is_plain = reproject.is_none() && cell.is_none() && preset == Preset::Plain;
        let source =
            whole.georef.as_ref().filter(|georef| is_plain && whole.is_joined && georef.system.is_in_degrees())?;
        let east_m = source.cell_m([1, whole.raster.size[1]])[0] * f64::from(window.size[0]);
        Self::of_window(source, window).ok().filter(|_| east_m <= WIDEST_M)
    }

    /// The mapping from this grid's samples to those of `whole`.
    pub fn warp(&self, whole: &Heights) -> Result<Warp> {
        let source = whole.georef.as_ref().ok_or_else(|| Fault::new("the file has no georeference"))?;
        Ok(Warp::new((&self.georef, self.size), (source, whole.raster.size)).map_err(Fault::new)?)
    }

    /// `whole` on this grid. Samples outside the file are voids, and are filled in.
    pub fn heights(&self, whole: &Heights) -> Result<Heights> {
        let warp = self.warp(whole)?;
        let mut raster = warp.resample(&whole.raster, 0.5);
        let outside = voids::fill(&mut raster).map_err(Fault::new)?;
        let nearest = |voids: &Raster<bool>, at: DVec2| {
            let [column, row] = at.round().as_uvec2().to_array();
            voids.at(column.min(voids.size[0] - 1), row.min(voids.size[1] - 1))
        };
        let voids = match (whole.voids.as_ref().map(|voids| warp.map(|at| nearest(voids, at))), outside) {
            (Some(mut voids), Some(outside)) => {
                voids.samples.iter_mut().zip(outside.samples).for_each(|(void, is_outside)| *void |= is_outside);
                Some(voids)
            }
            (voids, outside) => voids.or(outside),
        };
        let [east, north] = self.georef.cell();
        let note =
            format!("it is reprojected to {} x {} samples, {east:.2} x {north:.2} m apart", self.size[0], self.size[1]);
        Ok(Heights {
            raster,
            voids,
            georef: Some(self.georef.clone()),
            cell_m: None,
            format: whole.format.clone(),
            notes: whole.notes.iter().cloned().chain([note]).collect(),
            warnings: whole.warnings.clone(),
            flip: [false; 2],
            ..*whole
        })
    }
}

/// A square cell that keeps the detail of the finer axis, but near the poles is no less than half the coarser.
fn cell_for([east, north]: [f64; 2]) -> f64 {
    east.min(north).max(east.max(north) / 2.0)
}
