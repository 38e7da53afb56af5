//! Joins a set of tiles into one terrain. They are placed by their manifest, or else by their coordinates, or else by
//! their names.

mod by_coordinates;
mod by_name;

use super::source::{Part, SourceFile};
use super::tile_files::Listed;
use super::{Channel, Heights, Reading};
use crate::formats::{ByteOrder, Raster, check_size};
use crate::{Fault, Result};

/// The tiles' positions from their manifest, unless the user has set how they fit or they have been resized.
fn by_manifest(file: &SourceFile, tiles: &[Heights], reading: &Reading) -> Option<Vec<[i64; 2]>> {
    let is_usable = |listed: &&Vec<Listed>| {
        listed.len() == tiles.len() && reading.shared_edges.is_none() && reading.flip == [false; 2]
    };
    let place =
        |(listed, tile): (&Listed, &Heights)| (listed.size == tile.raster.size).then(|| listed.origin.map(i64::from));
    file.listed.as_ref().filter(is_usable)?.iter().zip(tiles).map(place).collect()
}

/// Reads every tile with the same byte order and packing, since a flat or empty tile reveals neither by itself.
fn read_alike(file: &SourceFile, parts: &[&Part], reading: &Reading) -> Result<Vec<Heights>> {
    let (mut tiles, mut samples) = (Vec::new(), 0);
    for part in parts {
        let tile = part.heights(reading);
        samples += tile.as_ref().map_or(0, |tile| tile.raster.samples.len());
        check_size([(samples / 2).isqrt().max(1) as u32; 2]).map_err(|reason| Fault::in_file(&file.path, reason))?;
        tiles.push(tile);
    }
    let some_but_not_all = |is: &dyn Fn(&Heights) -> bool| {
        (1..tiles.len()).contains(&tiles.iter().flatten().filter(|tile| is(tile)).count())
    };
    let mut agreed = reading.clone();
    if some_but_not_all(&|tile| tile.byte_order == Some(ByteOrder::Big)) {
        agreed.byte_order.get_or_insert(ByteOrder::Big);
    }
    // If any tile is detected as Japan's packing, that is certain. Its other tiles can look like Terrain-RGB, and an
    // all-void tile looks like Terrarium's sea.
    let [gsi, terrarium, terrain_rgb] = [Channel::Gsi, Channel::Terrarium, Channel::TerrainRgb]
        .map(|packing| some_but_not_all(&|tile| tile.packing == Some(packing)));
    agreed.channel = match tiles.iter().all(Result::is_ok) {
        _ if gsi || (terrarium && terrain_rgb) => Channel::Gsi,
        true if terrarium => Channel::Terrarium,
        true if terrain_rgb => Channel::TerrainRgb,
        _ => reading.channel,
    };
    if agreed == *reading {
        return tiles.into_iter().collect();
    }
    drop(tiles);
    read_alike(file, parts, &agreed)
}

/// Joins the tiles into one raster, with voids where there is no tile.
pub(super) fn join(file: &SourceFile, parts: &[&Part], reading: &Reading) -> Result<Heights> {
    let fault = |message: String| Fault::in_file(&file.path, message);
    let (mut tiles, mut notes) = (read_alike(file, parts, reading)?, Vec::new());
    let (grid, corners) = match by_manifest(file, &tiles, reading) {
        Some(corners) => (None, corners),
        None => match by_coordinates::place(parts, &mut tiles, &mut notes)? {
            Some((grid, corners)) => (Some(grid), corners),
            None => (None, by_name::place(parts, &tiles, reading, &mut notes)?),
        },
    };
    let low = [0, 1].map(|axis| corners.iter().map(|corner| corner[axis]).min().unwrap_or(0));
    let ends = |axis: usize| {
        corners.iter().zip(&tiles).map(move |(corner, tile)| corner[axis] + i64::from(tile.raster.size[axis]))
    };
    let size =
        [0, 1].map(|axis| ends(axis).max().and_then(|end| (end - low[axis]).try_into().ok()).unwrap_or(u32::MAX));
    let mut raster = Raster::blank(size).map_err(|reason| fault(format!("once the tiles are joined, {reason}")))?;
    if raster.samples.len() / 16 > tiles.iter().map(|tile| tile.raster.samples.len()).sum() {
        return Err(fault("the tiles lie too far apart to be one terrain".to_owned()).into());
    }
    raster.samples.fill(f32::NAN);
    for (tile, corner) in tiles.iter_mut().zip(&corners) {
        let [left, top] = [0, 1].map(|axis| (corner[axis] - low[axis]) as usize);
        let lines = raster.samples.chunks_mut(size[0] as usize).skip(top);
        for (line, row) in lines.zip(std::mem::take(&mut tile.raster.samples).chunks(tile.raster.width())) {
            let pairs = line[left..].iter_mut().zip(row);
            pairs.filter(|(_, height)| height.is_finite()).for_each(|(sample, height)| *sample = *height);
        }
    }
    let is_one_range = tiles.iter().all(|tile| tile.range == tiles[0].range);
    // Keep the first tile's warnings for the whole set, and add those that only another tile has.
    let mut warnings = Vec::new();
    for (part, tile) in parts.iter().zip(&tiles) {
        let own = tile.warnings.iter().filter(|warning| !tiles[0].warnings.contains(warning));
        warnings
            .extend(own.map(|warning| format!("{}: {warning}", part.path.file_name().unwrap_or_default().display())));
    }
    let mut whole = tiles.swap_remove(0);
    whole.warnings.extend(warnings);
    whole.notes.extend(notes);
    let (georef, corner) = grid.map_or((whole.georef.take(), corners[0]), |grid| (Some(grid), [0; 2]));
    Ok(Heights {
        raster,
        georef: georef.map(|georef| georef.resampled([0, 1].map(|axis| (low[axis] - corner[axis]) as f64), [1.0; 2])),
        range: whole.range.filter(|_| is_one_range),
        format: format!("{} tiles of {}", parts.len(), whole.format),
        is_joined: true,
        ..whole
    })
}
