//! Holds the tiles that cannot be written until the extremes of their whole field are known.
//!
//! Their samples wait in temporary files, so that the field is computed once, and not first for its extremes.

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Export;
use super::tile::Tile;
use crate::formats::{Raster, Rows, Spool};
use crate::{Result, World};

/// Tiles wait only if the disk has this much free for each sample of every export. Waiting takes a quarter of that.
const FREE_BYTES_PER_SAMPLE: u64 = 16;
/// With this many files, several threads can read at once.
const FILES: u32 = 8;

/// The waiting tiles of one export. They take turns among a few files, and lie one below the other in each.
pub struct WaitingRoom {
    files: Vec<Mutex<Spool>>,
    /// The rows that each tile has room for.
    rows: u32,
}

/// Whether the disk of `folder` has the space for all of a build's `tiles` to wait at once.
pub fn has_space<'a, 'e: 'a>(folder: &Path, tiles: impl Iterator<Item = &'a Export<'e>>) -> bool {
    let samples: u64 = tiles.flat_map(|tile| &tile.requests).map(|(_, grid)| grid.samples()).sum();
    fs4::available_space(folder).is_ok_and(|bytes| bytes / FREE_BYTES_PER_SAMPLE >= samples)
}

impl WaitingRoom {
    /// A room in `folder` for `tiles`, if they need the extremes of the very samples that they all write, and each fits in
    /// memory.
    pub fn of(tiles: &[(Tile, &Export<'_>)], world: &World, folder: &Path) -> Option<Self> {
        let (first, export) = tiles.first()?;
        let (count, (wire, whole)) = (first.count[0] * first.count[1], export.needs_extremes_of?);
        let can_wait = |(tile, export): &(Tile, &Export<'_>)| {
            tile.of(whole).is_ok_and(|window| export.requests == [(wire, window)])
                && export.is_streamed(world).is_ok_and(|is_streamed| !is_streamed)
        };
        if tiles.len() as u32 != count || !tiles.iter().all(can_wait) {
            return None;
        }
        let [width, rows] =
            [0, 1].map(|axis| tiles.iter().map(|(_, export)| export.requests[0].1.size[axis]).max().unwrap_or(0));
        let size = [width, rows.checked_mul(count.div_ceil(FILES))?];
        let new_file = |_| Spool::new(Some(folder), size).ok().filter(Spool::can_grow_to_size).map(Mutex::new);
        Some(Self { files: (0..FILES).map(new_file).collect::<Option<_>>()?, rows })
    }

    /// A tile's file, and its corner there.
    fn place_of(&self, tile: Tile) -> (MutexGuard<'_, Spool>, [u32; 2]) {
        let number = tile.index[1] * tile.count[0] + tile.index[0];
        let file = self.files[(number % FILES) as usize].lock().unwrap_or_else(PoisonError::into_inner);
        (file, [0, number / FILES * self.rows])
    }

    /// Takes in a tile's samples. Returns extremes that are within the whole field's, and that cover the tile's.
    pub fn enter(&self, tile: Tile, plane: &Raster) -> Result<[f32; 2]> {
        let (mut file, corner) = self.place_of(tile);
        file.paste(corner, plane.size[0], &plane.samples)?;
        Ok(file.extremes())
    }

    pub fn leave(&self, tile: Tile, size: [u32; 2]) -> Result<Raster> {
        let (file, corner) = self.place_of(tile);
        file.window(corner, size)
    }
}
