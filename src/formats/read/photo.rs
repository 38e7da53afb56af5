//! JPEG, TGA, BMP and WebP, which hold 8 bits a channel.

use std::io::{Cursor, Read};

use image::codecs::bmp::BmpDecoder;
use image::codecs::jpeg::JpegDecoder;
use image::codecs::tga::TgaDecoder;
use image::codecs::webp::WebPDecoder;
use image::{DynamicImage, ImageDecoder};

use super::pixels::Canvas;
use super::source::{Input, Part};
use super::{Channel, Reading, Scale, Stored, damaged, too_short};
use crate::formats::check_size;

/// The most pixels that one byte can encode: a JPEG needs a bit for each block, and a TGA or BMP is limited by its
/// longest run.
const JPEG_PIXELS: u64 = 512;
const TGA_PIXELS: u64 = 64;
const BMP_PIXELS: u64 = 256;
/// A uniform WebP of any size takes only a few bytes, so only the format's own limit applies.
const WEBP_PIXELS: u64 = 1 << 28;

fn decode(mut decoder: impl ImageDecoder, format: &str, most_pixels: u64, channel: Channel) -> Result<Stored, String> {
    let size: [u32; 2] = decoder.dimensions().into();
    check_size(size)?;
    if u64::from(size[0]) * u64::from(size[1]) > most_pixels {
        return Err(too_short(format, size));
    }
    let orientation = decoder.orientation().map_err(|error| damaged(format, error))?;
    let mut picture = DynamicImage::from_decoder(decoder).map_err(|error| damaged(format, error))?;
    picture.apply_orientation(orientation);
    let (width, channels) = (picture.width() as usize, usize::from(picture.color().channel_count()));
    let mut canvas = Canvas::new([picture.width(), picture.height()], channels, Scale::Integer(255.0), channel)?;
    for (index, pixel) in picture.as_bytes().chunks(channels).enumerate() {
        let values: [f32; 4] = std::array::from_fn(|channel| pixel[channel.min(channels - 1)].into());
        canvas.put(index % width, index / width, &values[..channels]);
    }
    canvas.finish(format)
}

pub fn decode_jpeg(mut input: Input, part: &Part, reading: &Reading) -> Result<Stored, String> {
    let mut bytes = Vec::new();
    input.read_to_end(&mut bytes).map_err(|error| damaged("JPEG", error))?;
    // The decoder would fill what is missing with grey.
    let last = |marker| bytes.windows(2).rposition(|pair| pair == [0xff, marker]);
    if last(0xd9) <= last(0xda) {
        return Err(damaged("JPEG", "it has no end"));
    }
    let decoder = JpegDecoder::new(Cursor::new(bytes)).map_err(|error| damaged("JPEG", error))?;
    // Lossy colours cannot hold packed heights.
    let channel = if reading.channel == Channel::Auto { Channel::Grey } else { reading.channel };
    decode(decoder, "JPEG", part.length * JPEG_PIXELS, channel)
}

pub fn decode_tga(input: Input, part: &Part, reading: &Reading) -> Result<Stored, String> {
    decode(
        TgaDecoder::new(input).map_err(|error| damaged("TGA", error))?,
        "TGA",
        part.length * TGA_PIXELS,
        reading.channel,
    )
}

pub fn decode_bmp(input: Input, part: &Part, reading: &Reading) -> Result<Stored, String> {
    decode(
        BmpDecoder::new(input).map_err(|error| damaged("BMP", error))?,
        "BMP",
        part.length * BMP_PIXELS,
        reading.channel,
    )
}

pub fn decode_webp(mut input: Input, _: &Part, reading: &Reading) -> Result<Stored, String> {
    let mut bytes = Vec::new();
    input.read_to_end(&mut bytes).map_err(|error| damaged("WebP", error))?;
    let is_lossless = bytes.windows(4).any(|name| name == b"VP8L");
    let channel = if reading.channel == Channel::Auto && !is_lossless { Channel::Grey } else { reading.channel };
    decode(WebPDecoder::new(Cursor::new(bytes)).map_err(|error| damaged("WebP", error))?, "WebP", WEBP_PIXELS, channel)
}
