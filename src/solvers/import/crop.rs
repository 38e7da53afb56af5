//! The part of a file that an import keeps, as its parameters say.

use glam::DVec2;

use super::params::Params;
use crate::Result;
use crate::formats::geo;
use crate::formats::read::Heights;
use crate::solvers::NodeContext;

/// A rectangle of a file's samples.
#[derive(Clone, Copy, PartialEq)]
pub struct Window {
    pub first: [u32; 2],
    pub size: [u32; 2],
}

impl Window {
    pub fn middle(self) -> [f64; 2] {
        (DVec2::from(geo::middle(self.size)) + DVec2::from(self.first.map(f64::from))).into()
    }

    /// The samples of `whole` between two corners, or `None` if that is less than one cell.
    pub fn between(whole: [u32; 2], from: DVec2, to: DVec2) -> Option<Self> {
        let last = DVec2::from(whole.map(|side| f64::from(side - 1)));
        let [low, high] = [from.min(to), from.max(to)].map(|end| end.round().max(DVec2::ZERO).min(last).as_uvec2());
        low.cmplt(high).all().then(|| Self { first: low.into(), size: (high - low + 1).into() })
    }
}

/// The part between `crop_from` and `crop_to`.
pub fn by_corners(context: NodeContext<'_>, whole: &Heights) -> Result<Window> {
    let (size, georef) = (whole.raster.size, whole.georef.as_ref());
    let sample = |place| georef.map_or(place, |georef| georef.sample(place, size));
    let Params { crop_from, crop_to, .. } = context.params();
    let (corners, last) = ([crop_from, crop_to], size.map(|side| f64::from(side - 1)));
    if corners == [None; 2] {
        return Ok(Window { first: [0; 2], size });
    }
    let [from, to] = [corners[0].map_or([0.0; 2], sample), corners[1].map_or(last, sample)];
    Window::between(size, from.into(), to.into()).ok_or_else(|| {
        let [[west, north], [east, south]] =
            [[0.0; 2], last].map(|sample| georef.map_or(sample, |georef| georef.place(sample)));
        let message =
            format!("the crop is outside the file, which extends from ({west}, {north}) to ({east}, {south})");
        context.node.fault_in("crop_from", message).into()
    })
}

/// The whole samples that span `size_m` around the middle of `window`, moved just enough to stay inside the file.
pub fn by_size(
    context: NodeContext<'_>,
    whole: [u32; 2],
    window: Window,
    size_m: [f64; 2],
    cell_m: Option<[f64; 2]>,
) -> Result<Window> {
    let fault = |message: String| context.node.fault_in("crop_size", message);
    let cell_m = cell_m.ok_or_else(|| fault("the size of the file's cells is unknown; set `cell`".to_owned()))?;
    let (cells, last) = (
        (DVec2::from(size_m) / DVec2::from(cell_m)).round().max(DVec2::ONE),
        DVec2::from(whole.map(|side| f64::from(side - 1))),
    );
    if cells.cmpgt(last).any() {
        let [east, north] = (last * DVec2::from(cell_m)).to_array();
        return Err(fault(format!("the file spans only {east:.0} x {north:.0} m")).into());
    }
    let first = (DVec2::from(window.middle()) - cells / 2.0).round().clamp(DVec2::ZERO, last - cells);
    Ok(Window { first: first.as_uvec2().into(), size: (cells.as_uvec2() + 1).into() })
}
