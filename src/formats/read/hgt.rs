//! SRTM tiles: big-endian 16-bit metres over one degree, plain, zipped or gzipped.

use std::io::{BufRead, Read};
use std::path::Path;

use super::source::{Input, Part};
use super::{Reading, Scale, Stored, damaged};
use crate::formats::geo::{Georef, Keys, Units};
use crate::formats::{Raster, check_size};

const VOID: i16 = i16::MIN;
/// Tiles far from the equator have half as many columns as rows.
const NARROW: [u32; 2] = [1801, 3601];
/// Well above the largest published tile, and a bound on what an archive may unpack to.
const MAX_UNPACKED_BYTES: u64 = 256 << 20;

/// The longitude and latitude of a tile's south-west sample, from a name such as `N44W072.hgt`.
pub fn corner(path: &Path) -> Option<[f64; 2]> {
    let name = path.file_name()?.to_str()?.to_ascii_uppercase();
    let signed = |digits: &str, [plus, minus]: [char; 2], most: u8| {
        let degrees = f64::from(digits.get(1..)?.parse::<u8>().ok().filter(|degrees| *degrees <= most)?);
        digits.starts_with(plus).then_some(degrees).or(digits.starts_with(minus).then_some(-degrees))
    };
    Some([signed(name.get(3..7)?, ['E', 'W'], 180)?, signed(name.get(..3)?, ['N', 'S'], 90)?])
}

pub fn decode(mut input: Input, part: &Part, _: &Reading) -> Result<Stored, String> {
    let (mut bytes, mut corner) = (Vec::new(), self::corner(&part.path));
    let head = input.fill_buf().map_err(|error| damaged("tile", error))?;
    if head.starts_with(b"PK") {
        let mut archive = zip::ZipArchive::new(input).map_err(|error| damaged("zip", error))?;
        let is_tile = |index: &usize| {
            let name =
                archive.by_index_raw(*index).map(|entry| entry.name_raw().to_ascii_lowercase()).unwrap_or_default();
            name.ends_with(b".hgt") && !name.starts_with(b"__macosx")
        };
        let index = (0..u16::MAX.into()).find(is_tile).ok_or("this zip holds no .hgt file")?;
        let entry = archive.by_index(index).map_err(|error| damaged("zip", error))?;
        corner = corner.or_else(|| self::corner(Path::new(&*String::from_utf8_lossy(entry.name_raw()))));
        entry.take(MAX_UNPACKED_BYTES).read_to_end(&mut bytes).map_err(|error| damaged("zip", error))?;
    } else if head.starts_with(&[0x1f, 0x8b, 8]) {
        let unpacked = flate2::bufread::GzDecoder::new(input);
        unpacked.take(MAX_UNPACKED_BYTES).read_to_end(&mut bytes).map_err(|error| damaged("gzip file", error))?;
    } else {
        check_size([u32::try_from((part.length / 2).isqrt()).unwrap_or(u32::MAX).max(1); 2])?;
        input.read_to_end(&mut bytes).map_err(|error| damaged("tile", error))?;
    }
    let count = bytes.len() / 2;
    let size = if count == (NARROW[0] * NARROW[1]) as usize { NARROW } else { [count.isqrt() as u32; 2] };
    // A download that broke off at a round number of bytes makes a square too.
    let is_round = bytes.len().is_power_of_two() && bytes.len() >= 1 << 16;
    if count == 0 || 2 * size[0] as usize * size[1] as usize != bytes.len() || is_round {
        return Err(format!("{} bytes is not the length of an SRTM tile; the file may be cut short", bytes.len()));
    }
    let metres = |sample: &[u8; 2]| {
        Some(i16::from_be_bytes(*sample)).filter(|metres| *metres != VOID).map_or(f32::NAN, f32::from)
    };
    let raster = Raster { size, samples: bytes.as_chunks().0.iter().map(metres).collect() };
    let cells = size.map(|side| f64::from(side.max(2) - 1));
    let georef = corner.map(|[west, south]| Georef {
        origin: [west, south + 1.0],
        step: [1.0 / cells[0], -1.0 / cells[1]],
        units: Units::Degrees,
        keys: Keys::wgs84(),
    });
    Ok(Stored { georef, ..Stored::new(raster, Scale::Length { metres: 1.0, is_whole: true }, "SRTM tile") })
}
