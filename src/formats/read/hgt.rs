//! SRTM tiles: big-endian 16-bit metres over one degree.

use std::io::Read;
use std::path::Path;

use super::facts::Facts;
use super::source::{Input, Part};
use super::{Reading, Scale, Stored, damaged};
use crate::formats::geo::{self, Keys, System};
use crate::formats::{Raster, check_size};

const VOID: i16 = i16::MIN;
/// Tiles far from the equator have half as many columns as rows.
const NARROW: [u32; 2] = [1801, 3601];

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
    check_size([u32::try_from((part.length / 2).isqrt()).unwrap_or(u32::MAX).max(1); 2])?;
    // Either the file or the archive that it came in may be named after its coordinates.
    let archive = part.path.parent().filter(|_| part.path != part.file);
    let (mut bytes, corner) = (Vec::new(), corner(&part.path).or_else(|| corner(archive?)));
    input.read_to_end(&mut bytes).map_err(|error| damaged("tile", error))?;
    let count = bytes.len() / 2;
    let size = if count == (NARROW[0] * NARROW[1]) as usize { NARROW } else { [count.isqrt() as u32; 2] };
    // A download that stopped at a power of two bytes can also make a square.
    let is_round = bytes.len().is_power_of_two() && bytes.len() >= 1 << 16;
    if count == 0 || 2 * size[0] as usize * size[1] as usize != bytes.len() || is_round {
        return Err(format!("{} bytes is not the length of an SRTM tile; the file may be cut short", bytes.len()));
    }
    let metres = |sample: &[u8; 2]| {
        Some(i16::from_be_bytes(*sample)).filter(|metres| *metres != VOID).map_or(f32::NAN, f32::from)
    };
    let raster = Raster { size, samples: bytes.as_chunks().0.iter().map(metres).collect() };
    let cells = size.map(|side| f64::from(side.max(2) - 1));
    let transform = corner.map(|[west, south]| geo::facing_north([west, south + 1.0], cells.map(f64::recip)));
    let facts = Facts { transform, system: Some(System::new(Keys::wgs84())), ..Facts::default() };
    Ok(Stored { facts, ..Stored::new(raster, Scale::Length { is_whole: true }, "SRTM tile") })
}
