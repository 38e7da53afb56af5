//! Heightmap, picture and mesh files: reading, writing and resampling them on the CPU.

pub mod contents;
pub mod frozen;
pub mod geo;
pub mod mesh;
pub mod output;
pub mod read;
pub mod resample;
mod sidecar;
mod spool;
mod terraces;
pub mod tile_manifest;
pub mod voids;
pub mod watcher;
pub mod write;

use std::borrow::Cow;
use std::ops::Range;

use rayon::prelude::*;

pub use output::{Gate, Lock, OutputFolder, Sink, Staged, save_user_file, write_whole};
pub use sidecar::{ByteOrder, Edge, Sidecar};
pub use spool::Spool;

pub use crate::base::files::{check_folder_of, hash_of, make_folder_of, read_file, regular_file, unreadable};

const MAX_SIDE: u32 = 32_769;
/// A sample beyond this is not a height but a no-data marker, such as the lowest float.
pub const LARGEST_HEIGHT: f64 = 1e12;

/// Samples in rows from north to south.
#[derive(Debug, Clone)]
pub struct Raster<T = f32> {
    pub size: [u32; 2],
    pub samples: Vec<T>,
}

/// Samples that a writer can take a few rows at a time.
pub trait Rows: Sync {
    fn size(&self) -> [u32; 2];
    fn rows(&self, rows: Range<u32>) -> std::io::Result<Cow<'_, [f32]>>;
    fn extremes(&self) -> [f32; 2];
}

impl Rows for Raster {
    fn size(&self) -> [u32; 2] {
        self.size
    }

    fn rows(&self, rows: Range<u32>) -> std::io::Result<Cow<'_, [f32]>> {
        Ok(self.samples[rows.start as usize * self.width()..rows.end as usize * self.width()].into())
    }

    fn extremes(&self) -> [f32; 2] {
        extremes(&self.samples)
    }
}

/// An image's planes, as the trait objects that writers take.
pub fn rows_of(planes: &[impl Rows]) -> Vec<&dyn Rows> {
    planes.iter().map(|plane| plane as &dyn Rows).collect()
}

impl<T: Copy> Raster<T> {
    pub fn width(&self) -> usize {
        self.size[0] as usize
    }

    pub fn at(&self, column: u32, row: u32) -> T {
        self.samples[row as usize * self.width() + column as usize]
    }

    /// Mirrors the raster from west to east, from north to south, or both.
    pub fn flip(&mut self, [across, down]: [bool; 2]) {
        let width = self.width();
        if down {
            self.samples.reverse();
        }
        if across != down {
            self.samples.chunks_mut(width).for_each(<[T]>::reverse);
        }
    }

    pub fn window(&self, first: [u32; 2], size: [u32; 2]) -> Self {
        let rows = self.samples.chunks(self.width()).skip(first[1] as usize).take(size[1] as usize);
        let mut samples = Vec::with_capacity(size[0] as usize * size[1] as usize);
        rows.for_each(|row| samples.extend(&row[first[0] as usize..][..size[0] as usize]));
        Self { size, samples }
    }
}

impl Raster {
    /// Copies `part` into the raster, with its first sample at the column and row `at`.
    pub fn paste(&mut self, at: [u32; 2], part: &Self) {
        let width = self.width();
        let rows =
            self.samples[at[1] as usize * width..].par_chunks_mut(width).zip(part.samples.par_chunks(part.width()));
        rows.for_each(|(row, part)| row[at[0] as usize..][..part.len()].copy_from_slice(part));
    }

    /// A raster of zeros. Its memory is committed only as it is written, so a file that lies about its size costs
    /// little.
    fn blank([width, height]: [u32; 2]) -> Result<Self, String> {
        check_size([width, height])?;
        Ok(Self { size: [width, height], samples: vec![0.0; width as usize * height as usize] })
    }

    /// The unit normal at a sample, as east, north and up.
    pub fn normal(&self, column: u32, row: u32, cell_m: [f64; 2]) -> glam::Vec3 {
        let (west, north) = (column.saturating_sub(1), row.saturating_sub(1));
        let (east, south) = ((column + 1).min(self.size[0] - 1), (row + 1).min(self.size[1] - 1));
        let across = f64::from(self.at(west, row) - self.at(east, row)) / (f64::from(east - west) * cell_m[0]);
        let along = f64::from(self.at(column, south) - self.at(column, north)) / (f64::from(south - north) * cell_m[1]);
        glam::DVec3::new(across, along, 1.0).normalize_or(glam::DVec3::Z).as_vec3()
    }
}

pub fn check_size(size: [u32; 2]) -> Result<(), String> {
    if size.iter().all(|side| (1..=MAX_SIDE).contains(side)) {
        Ok(())
    } else {
        Err(format!("{} x {} samples is outside the limit of 1 to {MAX_SIDE} a side", size[0], size[1]))
    }
}

pub const EMPTY_RANGE: [f32; 2] = [f32::MAX, f32::MIN];

pub fn widened([low, high]: [f32; 2], [least, most]: [f32; 2]) -> [f32; 2] {
    [low.min(least), high.max(most)]
}

/// The least and greatest of some samples, leaving out any that is NaN.
pub fn extremes(samples: &[f32]) -> [f32; 2] {
    samples
        .par_chunks(1 << 16)
        .map(|part| part.iter().map(|sample| [*sample; 2]).fold(EMPTY_RANGE, widened))
        .reduce(|| EMPTY_RANGE, widened)
}

/// A file's extension, in lower case.
pub fn ending(path: &std::path::Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.rsplit_once('.').map_or(String::new(), |(_, ending)| ending.to_lowercase())
}
