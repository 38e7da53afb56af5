//! A set of tiles as one terrain: placed by their manifest, else by their coordinates, else by their names.

use std::collections::BTreeMap;
use std::path::Path;

use super::source::{Part, SourceFile};
use super::tile_files::Listed;
use super::{Heights, Reading};
use crate::formats::geo::Georef;
use crate::formats::{ByteOrder, Raster, check_size};
use crate::{Fault, Result};

/// The column and row in `land_x2_y5` or `land_y5_x2`, or else a name's last two numbers.
fn index_of(path: &Path) -> Option<[i64; 2]> {
    let stem =
        path.file_stem()?.to_string_lossy().to_lowercase().replace("-x", "_x").replace("-y", "_y").replace("-z", "_z");
    let marked = |letter| stem.rsplit(['_', '.', ' ']).find_map(|word| word.strip_prefix(letter)?.parse::<i32>().ok());
    let last_two = || {
        // A hyphen is a sign only after an underscore.
        let signed = stem.replace('-', " ").replace("_ ", "_-");
        let words = signed.rsplit(|letter: char| !letter.is_ascii_digit() && letter != '-');
        let mut numbers = words.filter_map(|digits| digits.parse::<i32>().ok());
        numbers.next().zip(numbers.next()).map(|(row, column)| (column, row))
    };
    let (column, row) = marked('x').zip(marked('y').or_else(|| marked('z'))).or_else(last_two)?;
    Some([column.into(), row.into()])
}

/// Whether every tile ends with the samples that its neighbour begins with.
fn share_edges(tiles: &BTreeMap<[i64; 2], &Raster>) -> bool {
    let agree = |a: f32, b: f32| a.is_nan() || b.is_nan() || (a - b).abs() <= 1e-5 * a.abs();
    tiles.iter().all(|(&[column, row], tile)| {
        let [width, height] = tile.size;
        let east = |next: &&Raster| (0..height.min(next.size[1])).all(|y| agree(tile.at(width - 1, y), next.at(0, y)));
        let south = |next: &&Raster| (0..width.min(next.size[0])).all(|x| agree(tile.at(x, height - 1), next.at(x, 0)));
        tiles.get(&[column + 1, row]).is_none_or(east) && tiles.get(&[column, row + 1]).is_none_or(south)
    })
}

/// The column and row of each tile's first sample.
fn by_name(parts: &[Part], tiles: &[Heights], reading: &Reading, notes: &mut Vec<String>) -> Result<Vec<[i64; 2]>> {
    let (mut placed, mut indices) = (BTreeMap::new(), Vec::new());
    for (part, tile) in parts.iter().zip(tiles) {
        let fault = |message| Fault::in_file(&part.path, message);
        let [column, row] =
            index_of(&part.path).ok_or_else(|| fault("a tile's name must give its place, as in land_x0_y1"))?;
        // Tiles that begin in the south are counted from there.
        indices.push([column, if tile.flip[1] { -row } else { row }]);
        if placed.insert(indices[indices.len() - 1], &tile.raster).is_some() {
            return Err(fault("another tile has the same place; make the name with the * narrower").into());
        }
    }
    let is_shared = reading.shared_edges.unwrap_or_else(|| share_edges(&placed));
    let edges = if is_shared { "which share their edges" } else { "side by side" };
    notes.push(format!("{} tiles are placed by their names, {edges}", tiles.len()));
    let starts = [0, 1].map(|axis| starts_along(axis, &indices, tiles, is_shared));
    let misfit = |tile: usize| {
        let message = "this tile's size differs from that of another in its row or column";
        Fault::in_file(&parts[tile].path, message)
    };
    let [lefts, tops] = starts.map(|starts| starts.map_err(misfit));
    Ok(lefts?.into_iter().zip(tops?).map(Into::into).collect())
}

/// Where each tile starts along one axis. Columns may differ in width, and rows in height, but the tiles within one may
/// not. The error is the position of a tile that does.
fn starts_along(axis: usize, indices: &[[i64; 2]], tiles: &[Heights], is_shared: bool) -> Result<Vec<i64>, usize> {
    let mut steps = BTreeMap::new();
    for (position, (index, tile)) in indices.iter().zip(tiles).enumerate() {
        let step = i64::from(tile.raster.size[axis]) - i64::from(is_shared);
        if *steps.entry(index[axis]).or_insert(step) != step {
            return Err(position);
        }
    }
    // A column or row that is missing is taken to be as wide as the widest.
    let (widest, mut starts, mut next) = (steps.values().copied().max().unwrap_or(0), BTreeMap::new(), None);
    for (index, step) in steps {
        let start = next.map_or(0, |(expected, start)| start + (index - expected) * widest);
        starts.insert(index, start);
        next = Some((index + 1, start + step));
    }
    Ok(indices.iter().map(|index| starts[&index[axis]]).collect())
}

/// Their places by their manifest, unless the user has said how they lie or they have been resized.
fn by_manifest(file: &SourceFile, tiles: &[Heights], reading: &Reading) -> Option<Vec<[i64; 2]>> {
    let listed = file.listed.as_ref().filter(|_| reading.shared_edges.is_none() && reading.flip == [false; 2])?;
    let place =
        |(listed, tile): (&Listed, &Heights)| (listed.size == tile.raster.size).then(|| listed.origin.map(i64::from));
    listed.iter().zip(tiles).map(place).collect()
}

fn by_coordinates(parts: &[Part], tiles: &[Heights]) -> Option<Result<Vec<[i64; 2]>>> {
    let georefs: Vec<_> = tiles.iter().map(|tile| tile.georef.as_ref()).collect::<Option<_>>()?;
    let first = georefs[0];
    let place = |(part, georef): (&Part, &&Georef)| {
        let sample = first.sample(georef.origin);
        let fits = |axis: usize| {
            (georef.step[axis] / first.step[axis] - 1.0).abs() < 1e-5
                && (sample[axis] - sample[axis].round()).abs() < 0.25
        };
        let fault = || Fault::in_file(&part.path, "this tile's cells do not line up with the first tile's").into();
        (fits(0) && fits(1) && georef.units == first.units)
            .then(|| sample.map(|along| along.round().clamp(-1e12, 1e12) as i64))
            .ok_or_else(fault)
    };
    // Tools that know no place give every tile the same one.
    georefs.iter().any(|georef| georef.origin != first.origin).then(|| parts.iter().zip(&georefs).map(place).collect())
}

/// Where there is no tile, there are voids.
pub(super) fn join(file: &SourceFile, reading: &Reading) -> Result<Heights> {
    let (path, parts) = (&file.path, &file.parts);
    let (mut tiles, mut samples) = (Vec::new(), 0);
    for part in parts {
        tiles.push(part.heights(reading)?);
        samples += tiles[tiles.len() - 1].raster.samples.len();
        check_size([(samples / 2).isqrt().max(1) as u32; 2]).map_err(|reason| Fault::in_file(path, reason))?;
    }
    // A level tile shows no byte order of its own.
    let is_big = |tile: &Heights| tile.byte_order == Some(ByteOrder::Big);
    if reading.byte_order.is_none() && tiles.iter().any(is_big) && !tiles.iter().all(is_big) {
        drop(tiles);
        return join(file, &Reading { byte_order: Some(ByteOrder::Big), ..reading.clone() });
    }
    let mut notes = Vec::new();
    let placed = by_manifest(file, &tiles, reading).map(Ok).or_else(|| by_coordinates(parts, &tiles));
    let corners = placed.unwrap_or_else(|| by_name(parts, &tiles, reading, &mut notes))?;
    let low = [0, 1].map(|axis| corners.iter().map(|corner| corner[axis]).min().unwrap_or(0));
    let end = |axis: usize| {
        corners
            .iter()
            .zip(&tiles)
            .map(|(corner, tile)| corner[axis] - low[axis] + i64::from(tile.raster.size[axis]))
            .max()
    };
    let size = [0, 1].map(|axis| end(axis).and_then(|end| end.try_into().ok()).unwrap_or(u32::MAX));
    let mut raster = Raster::blank(size).map_err(|reason| Fault::in_file(path, format!("joined, {reason}")))?;
    if raster.samples.len() / 16 > samples {
        return Err(Fault::in_file(path, "the tiles lie too far apart to be one terrain").into());
    }
    raster.samples.fill(f32::NAN);
    for (tile, corner) in tiles.iter_mut().zip(&corners) {
        let [left, top] = [0, 1].map(|axis| (corner[axis] - low[axis]) as usize);
        let lines = raster.samples.chunks_mut(size[0] as usize).skip(top);
        for (line, row) in lines.zip(std::mem::take(&mut tile.raster.samples).chunks(tile.raster.width())) {
            line[left..]
                .iter_mut()
                .zip(row)
                .filter(|(_, height)| height.is_finite())
                .for_each(|(sample, height)| *sample = *height);
        }
    }
    let is_one_range = tiles.iter().all(|tile| tile.range == tiles[0].range);
    // The first tile speaks for all, but for what is wrong with another alone.
    let mut warnings = Vec::new();
    for (part, tile) in parts.iter().zip(&tiles) {
        let own = tile.warnings.iter().filter(|warning| !tiles[0].warnings.contains(warning));
        warnings
            .extend(own.map(|warning| format!("{}: {warning}", part.path.file_name().unwrap_or_default().display())));
    }
    let mut whole = tiles.swap_remove(0);
    whole.warnings.extend(warnings);
    whole.georef =
        whole.georef.map(|georef| georef.resampled([0, 1].map(|axis| (low[axis] - corners[0][axis]) as f64), [1.0; 2]));
    whole.notes.extend(notes);
    Ok(Heights {
        raster,
        range: whole.range.filter(|_| is_one_range),
        format: format!("{} tiles of {}", parts.len(), whole.format),
        ..whole
    })
}
