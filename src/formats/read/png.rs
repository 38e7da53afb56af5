//! PNG. Stored values are taken as they are: gamma and colour chunks are ignored.

use png::{BitDepth, Transformations};

use super::pixels::Canvas;
use super::source::{Input, Part, WORLD_FILES};
use super::{Channel, Reading, Scale, Stored, damaged, too_short};
use crate::formats::check_size;

/// Deflate cannot shrink data by more than this factor.
const GREATEST_COMPRESSION: u64 = 1032;
/// The first column and row of each interlaced pass, and the distances between its columns and rows.
const ADAM7: [[usize; 4]; 7] =
    [[0, 0, 8, 8], [4, 0, 8, 8], [0, 4, 4, 8], [2, 0, 4, 4], [0, 2, 2, 4], [1, 0, 2, 2], [0, 1, 1, 2]];

pub fn decode(input: Input, part: &Part, reading: &Reading) -> Result<Stored, String> {
    let broken = |error: png::DecodingError| damaged("PNG", error);
    let mut decoder = png::Decoder::new(input);
    decoder.set_transformations(Transformations::EXPAND);
    let header = decoder.read_header_info().map_err(broken)?;
    let (size, passes) = ([header.width, header.height], if header.interlaced { &ADAM7[..] } else { &[[0, 0, 1, 1]] });
    check_size(size)?;
    if header.raw_bytes() as u64 / GREATEST_COMPRESSION > part.length {
        return Err(too_short("PNG", size));
    }
    let mut reader = decoder.read_info().map_err(broken)?;
    let (colour, depth) = reader.output_color_type();
    let (width, full) = if depth == BitDepth::Sixteen { (2, 65535.0) } else { (1, 255.0) };
    let mut canvas = Canvas::new(size, colour.samples(), Scale::Integer(full), reading.channel)?;
    // In a georeferenced map, transparent pixels are voids. In a plain picture they are ground like the rest.
    let is_map = part.companions.keys().any(|ending| *ending == "aux.xml" || WORLD_FILES.contains(ending));
    let hides_voids = is_map && colour == png::ColorType::GrayscaleAlpha && reading.channel != Channel::Alpha;
    let mut values = Vec::new();
    for &[left, top, across, down] in passes.iter().filter(|pass| pass[0] < size[0] as usize) {
        for row in (top..size[1] as usize).step_by(down) {
            let line = reader.next_row().map_err(broken)?.ok_or_else(|| damaged("PNG", "rows are missing"))?;
            values.clear();
            values.extend(
                line.data()
                    .chunks(width)
                    .map(|bytes| bytes.iter().fold(0.0, |value, &byte| value * 256.0 + f32::from(byte))),
            );
            if hides_voids {
                values.chunks_mut(2).filter(|pixel| pixel[1] == 0.0).for_each(|pixel| pixel[0] = f32::NAN);
            }
            values
                .chunks(colour.samples())
                .zip((left..).step_by(across))
                .for_each(|(pixel, column)| canvas.put(column, row, pixel));
        }
    }
    let info = reader.info();
    canvas.finish(&format!("PNG, {}-bit {:?}", info.bit_depth as u8, info.color_type).replace("Grayscale", "grey"))
}
