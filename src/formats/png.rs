//! PNG heightmaps. Stored values are taken as they are: gamma and colour chunks are ignored.

use std::io::{self, Cursor, Write};

use png::{BitDepth, ColorType, Transformations};

use super::{Raster, Scale, check_size};

pub const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
/// Deflate cannot shrink data by more than this factor.
const GREATEST_COMPRESSION: usize = 1032;

pub fn decode(bytes: &[u8]) -> Result<(Raster, Scale), String> {
    let damaged = |error: png::DecodingError| format!("this PNG is damaged or cut short: {error}");
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::EXPAND);
    let header = decoder.read_header_info().map_err(damaged)?;
    let size = [header.width, header.height];
    check_size(size)?;
    if header.raw_bytes() / GREATEST_COMPRESSION > bytes.len() {
        return Err(format!("this PNG is too short to hold the {} x {} samples that it claims", size[0], size[1]));
    }
    let mut reader = decoder.read_info().map_err(damaged)?;
    let mut pixels = vec![0; reader.output_buffer_size().ok_or("this PNG does not fit in memory")?];
    let frame = reader.next_frame(&mut pixels).map_err(damaged)?;
    let width = if frame.bit_depth == BitDepth::Sixteen { 2 } else { 1 };
    let colours = if matches!(frame.color_type, ColorType::Rgb | ColorType::Rgba) { 3 } else { 1 };
    let channel = |bytes: &[u8]| bytes.iter().fold(0.0, |value, &byte| value * 256.0 + f32::from(byte));
    let grey = |pixel: &[u8]| pixel.chunks(width).take(colours).map(channel).sum::<f32>() / colours as f32;
    let samples = pixels[..frame.buffer_size()].chunks(frame.color_type.samples() * width).map(grey).collect();
    let full = if width == 2 { 65535.0 } else { 255.0 };
    Ok((Raster { size: [frame.width, frame.height], samples, cell_m: None }, Scale::Integer(full)))
}

pub fn encode(
    out: &mut dyn Write,
    size: [u32; 2],
    bits: u8,
    rgb: bool,
    mut rows: impl Iterator<Item = Vec<u8>>,
) -> io::Result<()> {
    let mut encoder = png::Encoder::new(out, size[0], size[1]);
    encoder.set_color(if rgb { ColorType::Rgb } else { ColorType::Grayscale });
    encoder.set_depth(if bits == 8 { BitDepth::Eight } else { BitDepth::Sixteen });
    // The low bytes of heights are noise, so harder compression gains little.
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    let mut stream = writer.stream_writer_with_size(1 << 16)?;
    rows.try_for_each(|row| stream.write_all(&row))?;
    stream.finish()?;
    Ok(writer.finish()?)
}

/// An animated PNG of `count` frames of 8-bit RGB, which loops.
pub fn encode_animation(
    out: &mut dyn Write,
    size: [u32; 2],
    count: u32,
    mut frames: impl Iterator<Item = Vec<u8>>,
) -> io::Result<()> {
    const FRAMES_A_SECOND: u16 = 15;
    let mut encoder = png::Encoder::new(out, size[0], size[1]);
    encoder.set_color(ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    encoder.set_animated(count, 0)?;
    encoder.set_frame_delay(1, FRAMES_A_SECOND)?;
    let mut writer = encoder.write_header()?;
    frames.try_for_each(|pixels| writer.write_image_data(&pixels))?;
    Ok(writer.finish()?)
}
