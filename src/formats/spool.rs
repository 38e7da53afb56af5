//! A raster kept in a temporary file because it is too large for memory. The file has no name, so it is never left
//! behind.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::{Raster, Rows};
use crate::{Fault, Result};

pub struct Spool {
    file: Mutex<File>,
    folder: PathBuf,
    size: [u32; 2],
    extremes: [f32; 2],
}

fn failed(folder: &Path, error: &io::Error) -> Fault {
    Fault::in_file(folder, format!("cannot keep a temporary file here: {error}"))
}

impl Spool {
    /// Creates the file in `folder`, or else in the system's temporary folder.
    pub fn new(folder: Option<&Path>, size: [u32; 2]) -> Result<Self> {
        let folder = folder.map_or_else(std::env::temp_dir, Path::to_owned);
        let file = std::fs::create_dir_all(&folder).and_then(|()| tempfile::tempfile_in(&folder));
        Ok(Self {
            file: file.map_err(|error| failed(&folder, &error))?.into(),
            folder,
            size,
            extremes: super::EMPTY_RANGE,
        })
    }

    /// Whether the file system allows a file as long as the whole raster.
    pub fn can_grow_to_size(&self) -> bool {
        let bytes = 4 * u64::from(self.size[0]) * u64::from(self.size[1]);
        self.file.lock().unwrap_or_else(PoisonError::into_inner).set_len(bytes).is_ok()
    }

    /// Calls `act` for each run of the window that is contiguous in the file, after seeking to its start.
    fn runs(
        &self,
        origin: [u32; 2],
        size: [u32; 2],
        mut act: impl FnMut(&mut File, Range<usize>) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let rows = if size[0] == self.size[0] { size[1] } else { 1 };
        (0..size[1]).step_by(rows as usize).try_for_each(|row| {
            file.seek(SeekFrom::Start(
                4 * (u64::from(origin[1] + row) * u64::from(self.size[0]) + u64::from(origin[0])),
            ))?;
            act(&mut file, row as usize * size[0] as usize..(row + rows) as usize * size[0] as usize)
        })
    }

    pub fn paste(&mut self, origin: [u32; 2], width: u32, samples: &[f32]) -> Result<()> {
        self.extremes = super::widened(self.extremes, super::extremes(samples));
        let size = [width, (samples.len() / width as usize) as u32];
        let written = self.runs(origin, size, |file, run| file.write_all(bytemuck::cast_slice(&samples[run])));
        Ok(written.map_err(|error| failed(&self.folder, &error))?)
    }

    fn read(&self, origin: [u32; 2], size: [u32; 2]) -> io::Result<Vec<f32>> {
        let mut samples = vec![0.0; size[0] as usize * size[1] as usize];
        self.runs(origin, size, |file, run| file.read_exact(bytemuck::cast_slice_mut(&mut samples[run])))?;
        Ok(samples)
    }

    pub fn window(&self, origin: [u32; 2], size: [u32; 2]) -> Result<Raster> {
        Ok(Raster { size, samples: self.read(origin, size).map_err(|error| failed(&self.folder, &error))? })
    }
}

impl Rows for Spool {
    fn size(&self) -> [u32; 2] {
        self.size
    }

    fn rows(&self, rows: Range<u32>) -> io::Result<Cow<'_, [f32]>> {
        self.read([0, rows.start], [self.size[0], rows.len() as u32]).map(Cow::Owned)
    }

    fn extremes(&self) -> [f32; 2] {
        self.extremes
    }
}
