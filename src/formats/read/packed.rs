//! Heights that are packed into a picture's red, green and blue, as in web map tiles, and how to detect the packing.

use super::Channel;
use crate::formats::Raster;

/// The colour of a void in Japan's tiles. In Terrarium it is sea level, but there it never appears among reds of 0 to
/// 14.
const GSI_VOID: u32 = 0x80_0000;
const WHITE: u32 = 0xff_ffff;
/// 0 m in Terrain-RGB.
const SEA_LEVEL: u32 = 100_000;
/// The lowest dry land, at about -500 m, in Terrain-RGB.
const LOWEST_LAND: u32 = 95_000;

/// The pixels of an 8-bit picture as 24-bit numbers, which a float represents exactly. A transparent pixel is stored as
/// -1 minus its colour, and a missing pixel as NaN.
pub type Colours = Raster;

pub fn stored(colour: [f32; 3], is_transparent: bool) -> f32 {
    let number = colour[0] * 65536.0 + colour[1] * 256.0 + colour[2];
    if is_transparent { -1.0 - number } else { number }
}

/// The height of a stored pixel if `channel` is a packing, or else the mean of its colours.
pub fn unpack(pixel: f32, channel: Channel) -> f32 {
    let colour = if pixel < 0.0 { -1.0 - pixel } else { pixel } as u32;
    let is_blank = pixel < 0.0 || colour == 0 || colour == WHITE;
    match channel {
        _ if pixel.is_nan() => pixel,
        Channel::TerrainRgb | Channel::Terrarium if is_blank => f32::NAN,
        Channel::TerrainRgb => (f64::from(colour) / 10.0 - 10_000.0) as f32,
        Channel::Terrarium => colour as f32 / 256.0 - 32_768.0,
        Channel::Gsi if pixel < 0.0 || colour == GSI_VOID => f32::NAN,
        // A signed number of 24 bits, in centimetres.
        Channel::Gsi => (f64::from((colour << 8).cast_signed() >> 8) / 100.0) as f32,
        Channel::RedGreen => (colour >> 8) as f32,
        _ => colour.to_be_bytes().map(f32::from).iter().sum::<f32>() / 3.0,
    }
}

/// Whether the `byte` of each colour (red is 1) behaves like the high digit of a number: it changes in small steps, and
/// the next byte jumps when it does. Returns `None` if the byte never changes.
fn carries(pairs: impl Iterator<Item = [u32; 2]>, byte: usize) -> Option<bool> {
    let (mut changes, mut small, mut jumps) = (0u64, 0u64, 0u64);
    for [a, b] in pairs.map(|pair| pair.map(u32::to_be_bytes)).filter(|[a, b]| a[byte] != b[byte]) {
        changes += 1;
        if a[byte].wrapping_sub(b[byte]).cast_signed().unsigned_abs() <= 4 {
            (small, jumps) = (small + 1, jumps + u64::from(a[byte + 1].abs_diff(b[byte + 1])));
        }
    }
    (changes > 0).then_some(2 * small > changes && jumps > 48 * small)
}

/// The packing that the picture clearly uses, if any. In every packing, real terrain keeps red within a narrow range.
pub fn recognise(colours: &Colours) -> Result<Option<Channel>, String> {
    let ground = |pixel: &f32| Some(*pixel as u32).filter(|colour| *pixel > 0.0 && ![WHITE, GSI_VOID].contains(colour));
    let all = || colours.samples.iter().filter_map(ground);
    let pairs = || {
        let across = colours.samples.chunks(colours.width()).flat_map(|row| row.iter().zip(&row[1..]));
        let down = colours.samples.iter().zip(&colours.samples[colours.width()..]);
        across.chain(down).filter_map(|(a, b)| Some([ground(a)?, ground(b)?]))
    };
    let mut reds = [false; 256];
    all().for_each(|colour| reds[colour as usize >> 16] = true);
    let used = || (0..=255u8).filter(|red| reds[usize::from(*red)]);
    let (Some(least), Some(most)) = (used().next(), used().next_back()) else {
        return Ok(colours.samples.iter().all(|pixel| *pixel == GSI_VOID as f32).then_some(Channel::Terrarium));
    };
    let is_terrarium = least >= 85 && most <= 162;
    // In Japan's tiles, red reaches 5 on Mount Fuji and is 255 just below sea level.
    let is_gsi = used().all(|red| red.cast_signed().unsigned_abs() <= 14);
    if !is_terrarium && !is_gsi {
        return Ok(None);
    }
    // If red never changes, it must have a value that ordinary heights give, or green must show the carry instead.
    let is_usual = matches!(least, 1 | 2 | 127..=162);
    // Terrarium in whole metres has no blue.
    let is_whole_metres = || is_terrarium && all().all(|colour| colour & 0xff == 0);
    let is_packed =
        carries(pairs(), 1).unwrap_or_else(|| is_usual || is_whole_metres() || carries(pairs(), 2) == Some(true));
    let has_gsi_voids = colours.samples.contains(&(GSI_VOID as f32));
    let has_sea = || 100 * all().filter(|colour| *colour == SEA_LEVEL).count() > colours.samples.len();
    Ok(Some(match is_packed {
        false => return Ok(None),
        true if is_terrarium => Channel::Terrarium,
        true if most > 2 || has_gsi_voids => Channel::Gsi,
        true if all().all(|colour| colour >= LOWEST_LAND) || has_sea() => Channel::TerrainRgb,
        true => {
            let ends = [all().min(), all().max()].map(|colour| colour.unwrap_or(0) as f32);
            let [[a, b], [c, d]] =
                [Channel::TerrainRgb, Channel::Gsi].map(|packing| ends.map(|end| unpack(end, packing)));
            return Err(format!(
                "its colours are packed heights: {a:.0} to {b:.0} m as Terrain-RGB, or {c:.0} to {d:.0} m as Japan's \
                 tiles; set `channel` to \"terrain_rgb\" or \"gsi\""
            ));
        }
    }))
}
