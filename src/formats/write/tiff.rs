//! GeoTIFF, in deflated strips with a predictor.

use std::io::{self, Write};
use std::ops::Range;

use flate2::write::ZlibEncoder;
use tiff::TiffResult;
use tiff::encoder::{TiffEncoder, TiffKind, TiffKindBig, TiffKindStandard};
use tiff::tags::Tag;

use super::{Image, compression_level, in_bands};
use crate::formats::geo::GDAL_METADATA;
use crate::formats::{ByteOrder, Sink};

const DEFLATE: u16 = 8;
/// An image with more bytes than this is written as BigTIFF, since it might overflow a plain TIFF's 32-bit offsets.
const MAX_PLAIN_TIFF_BYTES: usize = 4_000_000_000;

/// Compresses `rows` with TIFF's predictor, which stores differences from the previous pixel. Floats are first split
/// into byte planes, most significant first.
fn strip(image: &Image<'_>, rows: Range<u32>, bits: u32) -> io::Result<Vec<u8>> {
    let (channels, mut deflater) = (image.planes.len(), ZlibEncoder::new(Vec::new(), compression_level()));
    let differences = |bytes: &[u8]| -> Vec<u8> {
        bytes
            .iter()
            .enumerate()
            .map(|(at, byte)| byte.wrapping_sub(at.checked_sub(channels).map_or(0, |before| bytes[before])))
            .collect()
    };
    for row in image.bytes(rows, bits, ByteOrder::Little)?.chunks(image.row_bytes(bits)) {
        deflater.write_all(&match bits {
            8 => differences(row),
            16 => {
                let word = |at: usize| u16::from_le_bytes([row[2 * at], row[2 * at + 1]]);
                (0..row.len() / 2)
                    .flat_map(|at| word(at).wrapping_sub(at.checked_sub(channels).map_or(0, word)).to_ne_bytes())
                    .collect()
            }
            _ => differences(&(0..4).rev().flat_map(|byte| row[byte..].iter().step_by(4).copied()).collect::<Vec<_>>()),
        })?;
    }
    deflater.finish()
}

fn write<K: TiffKind>(out: &mut dyn Sink, image: &Image<'_>, bits: u32) -> TiffResult<()> {
    let mut encoder = TiffEncoder::<_, K>::new_generic(out)?;
    let mut directory = encoder.image_directory()?;
    let ([width, height], channels, mut offsets, mut lengths) =
        (image.size(), image.planes.len(), Vec::new(), Vec::new());
    in_bands(
        height,
        image.band_rows(bits),
        |rows| strip(image, rows, bits),
        |bytes| {
            let offset = directory.write_data(&bytes[..]).and_then(K::convert_offset).map_err(io::Error::other)?;
            offsets.push(offset);
            lengths.push(bytes.len() as u32);
            Ok(())
        },
    )?;
    directory.write_tag(Tag::ImageWidth, width)?;
    directory.write_tag(Tag::ImageLength, height)?;
    directory.write_tag(Tag::BitsPerSample, &vec![bits as u16; channels][..])?;
    directory.write_tag(Tag::SampleFormat, &vec![if bits == 32 { 3u16 } else { 1 }; channels][..])?;
    directory.write_tag(Tag::SamplesPerPixel, channels as u16)?;
    directory.write_tag(Tag::PhotometricInterpretation, if channels == 1 { 1u16 } else { 2 })?;
    directory.write_tag(Tag::Compression, DEFLATE)?;
    directory.write_tag(Tag::Predictor, if bits == 32 { 3u16 } else { 2 })?;
    directory.write_tag(Tag::RowsPerStrip, image.band_rows(bits))?;
    directory.write_tag(Tag::StripOffsets, K::convert_slice(&offsets))?;
    directory.write_tag(Tag::StripByteCounts, &lengths[..])?;
    if channels == 4 {
        // Straight (not premultiplied) alpha.
        directory.write_tag(Tag::ExtraSamples, 2u16)?;
    }
    if let Some(georef) = image.georef {
        let ([west, north], keys) = (georef.place([-0.5; 2]), &georef.system.keys);
        let (across, down) = (georef.transform.x_axis, georef.transform.y_axis);
        if georef.is_rotated() {
            let matrix =
                [[across.x, down.x, 0.0, west], [across.y, down.y, 0.0, north], [0.0; 4], [0.0, 0.0, 0.0, 1.0]];
            directory.write_tag(Tag::ModelTransformationTag, matrix.as_flattened())?;
        } else {
            directory.write_tag(Tag::ModelPixelScaleTag, &[across.x, -down.y, 0.0][..])?;
            directory.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, west, north, 0.0][..])?;
        }
        if !keys.entries.is_empty() {
            directory.write_tag(Tag::GeoKeyDirectoryTag, &keys.directory()[..])?;
        }
        if !keys.doubles.is_empty() {
            directory.write_tag(Tag::GeoDoubleParamsTag, &keys.doubles[..])?;
        }
        if !keys.ascii.is_empty() {
            directory.write_tag(
                Tag::GeoAsciiParamsTag,
                &*keys.ascii.replace(|letter: char| !letter.is_ascii() || letter == '\0', " "),
            )?;
        }
    }
    let ([low, high], full) = (image.range, if bits == 32 { 1.0 } else { 2f64.powi(bits as i32) - 1.0 });
    let item = |role: &str, value: String| {
        format!("<Item name=\"{}\" sample=\"0\" role=\"{role}\">{value}</Item>", role.to_uppercase())
    };
    let mut items = String::new();
    if image.is_measured && (low, high) != (0.0, full) {
        items += &(item("offset", format!("{low:e}")) + &item("scale", format!("{:e}", (high - low) / full)));
    }
    // If the coordinate system is in feet, readers would assume that heights with no unit are in feet too.
    if image.is_measured && image.georef.is_some_and(|georef| !georef.system.keys.entries.is_empty()) {
        items += &item("unittype", "metre".to_owned());
    }
    if !items.is_empty() {
        directory.write_tag(Tag::Unknown(GDAL_METADATA), &*format!("<GDALMetadata>{items}</GDALMetadata>"))?;
    }
    directory.finish()
}

pub fn encode(out: &mut dyn Sink, image: &Image<'_>, bits: u32) -> io::Result<()> {
    let is_big = image.row_bytes(bits) * image.size()[1] as usize > MAX_PLAIN_TIFF_BYTES;
    if is_big { write::<TiffKindBig>(out, image, bits) } else { write::<TiffKindStandard>(out, image, bits) }
        .map_err(io::Error::other)
}
