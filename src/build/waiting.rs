//! Holds the tiles that cannot be written until the extremes of their whole field are known.
//!
//! Their samples wait in temporary files, so that the field is computed once, and not first for its extremes.

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Export;
use super::chunks::Channels;
use super::tile::Tile;
use crate::Result;
use crate::formats::{Rows, Spool};

/// Tiles wait only if the disk has this many times their bytes free, which leaves room for the files themselves.
const FREE_SPACE_FACTOR: u64 = 4;
/// With this many files, several threads can read at once.
const FILES: u32 = 8;

/// The waiting tiles of one export. They take turns among a few files, and lie one below the other in each.
pub struct WaitingRoom {
    files: Vec<Mutex<Spool>>,
    /// The rows that each tile has room for.
    rows: u32,
}

pub enum Waiting {
    InRoom(Tile, [u32; 2]),
    /// A tile that is so large that it was streamed to a file of its own.
    Alone(Channels),
}

impl WaitingRoom {
    /// A room for `tiles`, if they need the extremes of the very samples that they all write, and `folder` has the space.
    pub fn of(tiles: &[(Tile, &Export<'_>)], folder: &Path) -> Option<Self> {
        let (first, export) = tiles.first()?;
        let (count, (wire, whole)) = (first.count[0] * first.count[1], export.needs_extremes_of?);
        let is_window = |(tile, export): &(Tile, &Export<'_>)| {
            tile.of(whole).is_ok_and(|window| export.requests == [(wire, window)])
        };
        let free_bytes = fs4::available_space(folder).ok()?;
        if tiles.len() as u32 != count
            || !tiles.iter().all(is_window)
            || free_bytes / FREE_SPACE_FACTOR < 4 * whole.samples()
        {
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

    /// Takes in a tile's only input. Also returns extremes that are within the whole field's, and that cover the tile's.
    pub fn enter(&self, tile: Tile, input: Channels) -> Result<(Waiting, [f32; 2])> {
        if let Channels::OnDisk(planes) = &input {
            let extremes = planes[0].extremes();
            return Ok((Waiting::Alone(input), extremes));
        }
        let plane = input.into_rasters().swap_remove(0);
        let (mut file, corner) = self.place_of(tile);
        file.paste(corner, plane.size[0], &plane.samples)?;
        Ok((Waiting::InRoom(tile, plane.size), file.extremes()))
    }

    pub fn leave(&self, waiting: Waiting) -> Result<Channels> {
        match waiting {
            Waiting::Alone(input) => Ok(input),
            Waiting::InRoom(tile, size) => {
                let (file, corner) = self.place_of(tile);
                Ok(Channels::InMemory(vec![file.window(corner, size)?]))
            }
        }
    }
}
