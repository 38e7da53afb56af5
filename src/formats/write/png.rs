//! PNG. Each band is deflated separately and ends on a byte boundary, so that the bands join into one stream.

use std::io::{self, Write};
use std::ops::Range;

use flate2::write::DeflateEncoder;
use png::{BitDepth, ColorType, chunk};

use super::{BAND_BYTES, compression_level, in_bands};

const ZLIB_HEADER: [u8; 2] = [0x78, 0x5e];
/// An empty block that is marked as the last.
const LAST_BLOCK: [u8; 2] = [0x03, 0x00];
const PAETH: u8 = 4;

/// Written without branches, so that it is vectorised.
fn paeth_predictor(left: u8, above: u8, corner: u8) -> u8 {
    let [across, down] = [above, left].map(|known| i16::from(known) - i16::from(corner));
    let (from_left, from_above, from_corner) = (across.abs(), down.abs(), (across + down).abs());
    let other = if from_above <= from_corner { above } else { corner };
    if from_left <= from_above.min(from_corner) { left } else { other }
}

/// `rows` returns the unfiltered bytes of a range of rows, in PNG's byte order.
pub fn encode(
    out: &mut dyn Write,
    [width, height]: [u32; 2],
    channels: usize,
    bits: u32,
    rows: impl Fn(Range<u32>) -> io::Result<Vec<u8>> + Sync,
) -> io::Result<()> {
    let mut encoder = png::Encoder::new(out, width, height);
    encoder.set_color([ColorType::Grayscale, ColorType::GrayscaleAlpha, ColorType::Rgb, ColorType::Rgba][channels - 1]);
    encoder.set_depth(if bits == 8 { BitDepth::Eight } else { BitDepth::Sixteen });
    let mut writer = encoder.write_header()?;
    let (pixel, mut checksum) = (channels * bits as usize / 8, simd_adler32::Adler32::new());
    let stride = pixel * width as usize;
    let deflate = |band: Range<u32>| {
        let bytes = if band.start == 0 {
            [vec![0; stride], rows(band.clone())?].concat()
        } else {
            rows(band.start - 1..band.end)?
        };
        let mut filtered = Vec::with_capacity(band.len() * (stride + 1));
        for (above, row) in bytes.chunks(stride).zip(bytes.chunks(stride).skip(1)) {
            filtered.push(PAETH);
            filtered.extend((0..pixel).map(|at| row[at].wrapping_sub(above[at])));
            let (lefts, aboves) = (row.iter().zip(&row[pixel..]), above.iter().zip(&above[pixel..]));
            filtered.extend(
                lefts
                    .zip(aboves)
                    .map(|((left, own), (corner, above))| own.wrapping_sub(paeth_predictor(*left, *above, *corner))),
            );
        }
        let mut deflater =
            DeflateEncoder::new(if band.start == 0 { ZLIB_HEADER.to_vec() } else { Vec::new() }, compression_level());
        deflater.write_all(&filtered)?;
        Ok((filtered, deflater.flush_finish()?))
    };
    in_bands(height, (BAND_BYTES / stride).max(1) as u32, deflate, |(filtered, deflated)| {
        checksum.write(&filtered);
        Ok(writer.write_chunk(chunk::IDAT, &deflated)?)
    })?;
    writer.write_chunk(chunk::IDAT, &[&LAST_BLOCK[..], &checksum.finish().to_be_bytes()].concat())?;
    Ok(writer.finish()?)
}

/// An animated PNG of `count` frames of 8-bit RGB, which loops.
pub fn encode_animation(
    out: &mut dyn Write,
    size: [u32; 2],
    count: u32,
    mut frames: impl Iterator<Item = Vec<u8>>,
) -> io::Result<()> {
    const FRAMES_PER_SECOND: u16 = 15;
    let mut encoder = png::Encoder::new(out, size[0], size[1]);
    encoder.set_color(ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    encoder.set_animated(count, 0)?;
    encoder.set_frame_delay(1, FRAMES_PER_SECOND)?;
    let mut writer = encoder.write_header()?;
    frames.try_for_each(|pixels| writer.write_image_data(&pixels))?;
    Ok(writer.finish()?)
}
