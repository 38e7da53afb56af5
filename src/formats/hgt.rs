//! SRTM tiles: big-endian 16-bit metres over one degree, plain or zipped.

use std::io::{Cursor, Read};
use std::path::Path;

use super::{Raster, Scale, raw};

const VOID: i16 = i16::MIN;
/// Tiles far from the equator have half as many columns as rows.
const NARROW: [u32; 2] = [1801, 3601];
/// Well above the largest published tile, and a bound on what a zip may unpack to.
const MAX_UNZIPPED_BYTES: u64 = 256 << 20;
const METRES_PER_DEGREE: [f64; 2] = [111_320.0, 111_132.0];

/// The latitude of a tile's middle, from a name such as `N44W072.hgt`.
pub fn latitude(path: &Path) -> Option<f64> {
    let name = path.file_name()?.to_str()?.to_ascii_uppercase();
    let degrees = f64::from(name.get(1..3)?.parse::<u8>().ok().filter(|degrees| *degrees < 90)?);
    match name.as_bytes() {
        [b'N', _, _, b'E' | b'W', ..] => Some(degrees + 0.5),
        [b'S', _, _, b'E' | b'W', ..] => Some(0.5 - degrees),
        _ => None,
    }
}

pub fn decode(bytes: &[u8], path: &Path) -> Result<(Raster, Scale), String> {
    let unzipped = bytes.starts_with(b"PK").then(|| unzip(bytes)).transpose()?;
    let bytes = unzipped.as_deref().unwrap_or(bytes);
    let size = (bytes.len() == (NARROW[0] * NARROW[1] * 2) as usize).then_some(NARROW);
    let metres = |sample| Some(i16::from_be_bytes(sample)).filter(|metres| *metres != VOID).map_or(f32::NAN, f32::from);
    // A download that broke off at a round number of bytes makes a square too.
    let round = bytes.len().is_power_of_two() && bytes.len() >= 1 << 16;
    let raster = raw::decode(bytes, size, metres).ok().filter(|_| !round);
    let mut raster = raster
        .ok_or_else(|| format!("{} bytes is not the length of an SRTM tile; the file may be cut short", bytes.len()))?;
    let cells = raster.size.map(|side| f64::from(side.max(2) - 1));
    raster.cell_m = latitude(path)
        .map(|degrees| [METRES_PER_DEGREE[0] * degrees.to_radians().cos() / cells[0], METRES_PER_DEGREE[1] / cells[1]]);
    Ok((raster, Scale::Metres))
}

fn unzip(bytes: &[u8]) -> Result<Vec<u8>, String> {
    let damaged = |error: &dyn std::fmt::Display| format!("this zip is damaged or cut short: {error}");
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(|error| damaged(&error))?;
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(|error| damaged(&error))?;
        if entry.name_raw().to_ascii_lowercase().ends_with(b".hgt") && !entry.name_raw().starts_with(b"__MACOSX") {
            let mut tile = Vec::new();
            entry.take(MAX_UNZIPPED_BYTES).read_to_end(&mut tile).map_err(|error| damaged(&error))?;
            return Ok(tile);
        }
    }
    Err("this zip holds no .hgt file".to_owned())
}
