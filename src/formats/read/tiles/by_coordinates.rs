//! Places georeferenced tiles on the grid of the finest. A tile whose samples do not lie on that grid is resampled.

use glam::DVec2;

use crate::formats::geo::{Georef, Warp, middle};
use crate::formats::read::Heights;
use crate::formats::read::source::Part;
use crate::formats::{Raster, check_size};
use crate::{Fault, Result};

/// A resampled tile extends this many of its own samples past its edge, which stops just short of a neighbour's first
/// sample.
const REACH: f64 = 0.999;

/// Shifts longitudes by 360° so that the tiles lie as close together as possible. Tiles across the 180° meridian need
/// this.
fn gather_longitudes(tiles: &mut [Heights]) {
    let Some(turn) = tiles[0].georef.as_ref().and_then(|georef| georef.system.turn()) else { return };
    let mut places: Vec<_> = tiles
        .iter_mut()
        .filter_map(|tile| {
            Some((tile.raster.size, tile.georef.as_mut().filter(|georef| georef.system.turn() == Some(turn))?))
        })
        .map(|(size, georef)| (georef.place(middle(size))[0], georef))
        .collect();
    places.sort_by(|a, b| a.0.total_cmp(&b.0));
    let wraparound_gap = places[0].0 + turn - places[places.len() - 1].0;
    let gaps = places.windows(2).map(|pair| pair[1].0 - pair[0].0).zip(1..);
    if let Some((_, first_after)) =
        gaps.filter(|(gap, _)| *gap > wraparound_gap + 1e-6 * turn).max_by(|a, b| a.0.total_cmp(&b.0))
    {
        places[..first_after].iter_mut().for_each(|(_, georef)| georef.transform.translation.x += turn);
    }
}

/// The grid's column and row at the tile's first sample, if all its samples lie on the grid's.
fn aligned(grid: &Georef, tile: &Georef, size: [u32; 2]) -> Option<[i64; 2]> {
    let to_grid = grid.transform.matrix2.inverse();
    let at = |sample: DVec2| to_grid * (tile.transform.transform_point2(sample) - grid.transform.translation);
    let (first, last) = (at(DVec2::ZERO).round(), DVec2::from(size.map(|side| f64::from(side.max(2) - 1))));
    let fits = [DVec2::ZERO, DVec2::X, DVec2::Y]
        .iter()
        .all(|corner| at(last * corner).abs_diff_eq(first + last * corner, 0.25));
    (fits && tile.system.agrees_with(&grid.system))
        .then(|| first.clamp(DVec2::splat(-1e12), DVec2::splat(1e12)).as_i64vec2().into())
}

/// Resamples the tile onto the grid. Also returns the grid's column and row at the result's first sample.
fn resampled(grid: &Georef, tile: &Georef, raster: &Raster) -> Result<(Raster, [i64; 2]), String> {
    // Move the grid to the tile first, so that longitudes are wrapped near the tile.
    let centre = DVec2::from(tile.system.conversion_to(&grid.system)?(tile.place(middle(raster.size))));
    let near = (grid.transform.matrix2.inverse() * (centre - grid.transform.translation)).round();
    let [low, high] = grid.resampled(near.into(), [1.0; 2]).bounds_of([1; 2], (tile, raster.size), 0.499)?;
    let first = near + low.ceil();
    let size = (high.floor() - low.ceil() + 1.0).as_uvec2().into();
    check_size(size)?;
    let warp = Warp::new((&grid.resampled(first.into(), [1.0; 2]), size), (tile, raster.size))?;
    // In another projection a tile is a rotated square, and its corners must not cover its neighbours.
    let reach = if tile.system.agrees_with(&grid.system) { REACH } else { 0.5 };
    Ok((warp.resample(raster, reach), first.clamp(DVec2::splat(-1e12), DVec2::splat(1e12)).as_i64vec2().into()))
}

/// The common grid, and its column and row at each tile's first sample. Returns `None` unless every tile is
/// georeferenced and their positions differ.
pub fn place(
    parts: &[&Part],
    tiles: &mut [Heights],
    notes: &mut Vec<String>,
) -> Result<Option<(Georef, Vec<[i64; 2]>)>> {
    let origin = |tile: &Heights| tile.georef.as_ref().map(|georef| georef.transform.translation);
    // Tools with no georeference give every tile the same position.
    if tiles.iter().any(|tile| tile.georef.is_none()) || tiles.iter().all(|tile| origin(tile) == origin(&tiles[0])) {
        return Ok(None);
    }
    gather_longitudes(tiles);
    let georefs: Vec<_> = tiles.iter().filter_map(|tile| tile.georef.clone()).collect();
    let area = |georef: &Georef| georef.transform.matrix2.determinant().abs();
    let same_system = georefs.iter().filter(|georef| georef.system.agrees_with(&georefs[0].system));
    let grid = same_system
        .fold(&georefs[0], |finest, georef| if area(georef) < 0.9999 * area(finest) { georef } else { finest });
    let (mut corners, mut count) = (Vec::new(), 0);
    for ((part, tile), georef) in parts.iter().zip(tiles).zip(&georefs) {
        corners.push(match aligned(grid, georef, tile.raster.size) {
            Some(corner) => corner,
            None => {
                let (raster, corner) =
                    resampled(grid, georef, &tile.raster).map_err(|reason| Fault::in_file(&part.path, reason))?;
                (tile.raster, count) = (raster, count + 1);
                corner
            }
        });
    }
    notes.extend(
        (count > 0).then(|| format!("{count} of {} tiles were resampled to the grid of the finest", georefs.len())),
    );
    Ok(Some((grid.clone(), corners)))
}
