//! Heightmap files: reading, writing and resampling them on the host.

mod files;
mod hgt;
mod png;
mod raw;
pub mod resample;
mod sidecar;
mod voids;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub use files::{Staged, check_folder_of, make_folder_of, read_file, regular_file, write_whole};
pub use png::{encode as encode_png, encode_animation};
pub use sidecar::Sidecar;

use crate::{Fault, Result};

const MAX_SIDE: u32 = 32_769;
/// A sample beyond this is no height but a mark for missing data, such as the lowest float.
const LARGEST_HEIGHT: f64 = 1e12;
/// What 0 and full scale mean in an integer file when nothing says otherwise.
const DEFAULT_RANGE_M: [f64; 2] = [0.0, 1000.0];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Png,
    R16,
    R32,
    Hgt,
}

impl Format {
    fn named_by(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy().to_lowercase();
        let endings =
            [(".png", Self::Png), (".r16", Self::R16), (".r32", Self::R32), (".hgt", Self::Hgt), (".zip", Self::Hgt)];
        endings.iter().find(|(ending, _)| name.ends_with(ending)).map(|(_, format)| *format)
    }

    pub fn for_export(path: &Path) -> Result<Self, String> {
        let format = Self::named_by(path).filter(|format| *format != Self::Hgt);
        format.ok_or_else(|| format!("cannot write \"{}\"; the name must end in .png, .r16 or .r32", path.display()))
    }
}

/// Samples in rows from north to south.
#[derive(Debug)]
pub struct Raster {
    pub size: [u32; 2],
    pub samples: Vec<f32>,
    /// Metres between columns and between rows, if the file says.
    pub cell_m: Option<[f64; 2]>,
}

/// What a decoder's numbers are.
enum Scale {
    Metres,
    Float,
    /// Whole numbers from 0 to this.
    Integer(f64),
}

/// A heightmap file and its sidecar, read once so that what is hashed is what is decoded.
pub struct SourceFile {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    sidecar: Option<Sidecar>,
    stated_size: Option<[u32; 2]>,
    pub hash: blake3::Hash,
}

impl SourceFile {
    pub fn read(path: &Path) -> Result<Self> {
        let format = Format::named_by(path);
        let samples = regular_file(path)? / if matches!(format, Some(Format::R16 | Format::Hgt)) { 2 } else { 4 };
        let sidecar = Sidecar::beside(path)?;
        let stated_size = sidecar.as_ref().and_then(|sidecar| sidecar.size(samples));
        let least_side = u32::try_from(samples.isqrt()).unwrap_or(u32::MAX).max(1);
        [stated_size, Some([least_side; 2])]
            .into_iter()
            .flatten()
            .try_for_each(check_size)
            .map_err(|message| Fault::in_file(path, message))?;
        let bytes = read_file(path, u64::MAX)?;
        // The name matters only as far as it gives the format and a tile's latitude.
        let context = format!("{format:?} {:?} {sidecar:?}", hgt::latitude(path));
        let hash = blake3::Hasher::new().update(context.as_bytes()).update(&bytes).finalize();
        Ok(Self { path: path.to_owned(), bytes, sidecar, stated_size, hash })
    }

    /// The heights in metres, with voids filled. `range` is what 0 and full scale mean, and
    /// `size` that of a raw file; each overrides the sidecar.
    pub fn decode(&self, range: Option<[f64; 2]>, size: Option<[u32; 2]>) -> Result<Raster> {
        let fault = |message| Fault::in_file(&self.path, message);
        let raw_size = size.or(self.stated_size);
        let format =
            if self.bytes.starts_with(png::SIGNATURE) { Some(Format::Png) } else { Format::named_by(&self.path) };
        let (mut raster, scale) = match format {
            _ if self.bytes.is_empty() => Err("the file is empty".to_owned()),
            Some(Format::Png) => png::decode(&self.bytes),
            Some(Format::R16) => raw::decode_r16(&self.bytes, raw_size),
            Some(Format::R32) => raw::decode_r32(&self.bytes, raw_size),
            Some(Format::Hgt) => hgt::decode(&self.bytes, &self.path),
            None => Err("unknown format; `import` reads PNG, .r16, .r32 and .hgt (also zipped)".to_owned()),
        }
        .map_err(fault)?;
        voids::fill(&mut raster).map_err(fault)?;
        let stated = range.or(self.sidecar.as_ref().and_then(|sidecar| sidecar.range));
        let (full, range) = match scale {
            Scale::Metres if range.is_some() => {
                return Err(fault("the file holds metres, so `range` does not apply; use a `remap` node".into()).into());
            }
            Scale::Metres => (1.0, None),
            Scale::Float => (1.0, stated.filter(|range| *range != [0.0, 1.0])),
            Scale::Integer(full) => (full, stated.or(Some(DEFAULT_RANGE_M))),
        };
        if let Some([low, high]) = range {
            raster
                .samples
                .iter_mut()
                .for_each(|sample| *sample = (low + f64::from(*sample) * (high - low) / full) as f32);
        }
        raster.cell_m = raster.cell_m.or(self.sidecar.as_ref().and_then(|sidecar| Some([sidecar.cell?; 2])));
        Ok(raster)
    }
}

fn check_size(size: [u32; 2]) -> Result<(), String> {
    if size.iter().all(|side| (1..=MAX_SIDE).contains(side)) {
        Ok(())
    } else {
        Err(format!("{} x {} samples is outside the limit of 1 to {MAX_SIDE} a side", size[0], size[1]))
    }
}

/// The least and greatest of some samples.
pub fn extremes(samples: &[f32]) -> [f32; 2] {
    samples.iter().fold([f32::MAX, f32::MIN], |[low, high], &sample| [low.min(sample), high.max(sample)])
}

/// Writes `samples` so that 0 and full scale stand for the ends of `range`.
/// A PNG may be given three values for each sample: red, green and blue.
pub fn encode(
    out: &mut dyn Write,
    format: Format,
    size: [u32; 2],
    samples: &[f32],
    [low, high]: [f64; 2],
    eight_bit: bool,
) -> io::Result<()> {
    let share = |sample: f32| (f64::from(sample) - low) / (high - low);
    // Casts to integers saturate, which clips.
    let wide = |sample| (share(sample) * 65535.0).round() as u16;
    let rgb = samples.len() > size[0] as usize * size[1] as usize;
    let mut rows = samples.chunks(samples.len() / size[1] as usize);
    match format {
        Format::Png if eight_bit => {
            png::encode(out, size, 8, rgb, rows.map(|row| bytes(row, |s| [(share(s) * 255.0).round() as u8])))
        }
        Format::Png => png::encode(out, size, 16, rgb, rows.map(|row| bytes(row, |s| wide(s).to_be_bytes()))),
        Format::R16 => rows.try_for_each(|row| out.write_all(&bytes(row, |s| wide(s).to_le_bytes()))),
        Format::R32 => rows.try_for_each(|row| out.write_all(&bytes(row, |s| (share(s) as f32).to_le_bytes()))),
        Format::Hgt => Err(io::ErrorKind::Unsupported.into()),
    }
}

fn bytes<const N: usize>(row: &[f32], sample_bytes: impl Fn(f32) -> [u8; N]) -> Vec<u8> {
    row.iter().flat_map(|&sample| sample_bytes(sample)).collect()
}
