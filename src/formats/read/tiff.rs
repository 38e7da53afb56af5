//! TIFF and GeoTIFF: the first image, a strip or a tile at a time.

use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::Tag;
use tiff::{ColorType, TiffError};

use super::pixels::Canvas;
use super::source::{Input, Part};
use super::{Channel, Reading, Scale, Stored, damaged, too_short};
use crate::formats::check_size;
use crate::formats::geo::{FOOT_M, GDAL_METADATA, Georef, Keys};

/// A tile may be larger than its image, but not by more than this many samples.
const LARGEST_SPARE_TILE: u64 = 1 << 24;

fn broken(error: TiffError) -> String {
    match error {
        TiffError::UnsupportedError(what) => {
            format!("this TIFF uses what cannot be read ({what}); `gdal_translate -co COMPRESS=DEFLATE` rewrites it")
        }
        other => damaged("TIFF", other),
    }
}

fn floats(chunk: &DecodingResult) -> Box<dyn Iterator<Item = f32> + '_> {
    match chunk {
        DecodingResult::U8(values) => Box::new(values.iter().map(|value| f32::from(*value))),
        DecodingResult::U16(values) => Box::new(values.iter().map(|value| f32::from(*value))),
        DecodingResult::U32(values) => Box::new(values.iter().map(|value| *value as f32)),
        DecodingResult::U64(values) => Box::new(values.iter().map(|value| *value as f32)),
        DecodingResult::I8(values) => Box::new(values.iter().map(|value| f32::from(*value))),
        DecodingResult::I16(values) => Box::new(values.iter().map(|value| f32::from(*value))),
        DecodingResult::I32(values) => Box::new(values.iter().map(|value| *value as f32)),
        DecodingResult::I64(values) => Box::new(values.iter().map(|value| *value as f32)),
        DecodingResult::F16(values) => Box::new(values.iter().map(|value| value.to_f32())),
        DecodingResult::F32(values) => Box::new(values.iter().copied()),
        DecodingResult::F64(values) => Box::new(values.iter().map(|value| *value as f32)),
    }
}

/// The number in the first XML element whose opening tag holds `marker`.
fn number_in(xml: &str, marker: &str) -> Option<f64> {
    xml.split_once(marker)?.1.split_once('>')?.1.split('<').next()?.trim().parse().ok()
}

/// From the tags or a world file. It may run from south to north.
fn georef(decoder: &mut Decoder<Input>, part: &Part) -> Result<Option<Georef>, String> {
    let entries = decoder.get_tag_u16_vec(Tag::GeoKeyDirectoryTag).unwrap_or_default();
    let keys = Keys {
        entries: entries.as_chunks().0.iter().skip(1).take(1000).copied().collect(),
        doubles: decoder.get_tag_f64_vec(Tag::GeoDoubleParamsTag).unwrap_or_default(),
        ascii: decoder.get_tag_ascii_string(Tag::GeoAsciiParamsTag).unwrap_or_default(),
    };
    let [scale, tie, matrix] = [Tag::ModelPixelScaleTag, Tag::ModelTiepointTag, Tag::ModelTransformationTag]
        .map(|tag| decoder.get_tag_f64_vec(tag).unwrap_or_default());
    let words = part.companions.get("tfw").into_iter().flat_map(|text| text.split_whitespace());
    let world: Vec<f64> = words.map_while(|word| word.replace(',', ".").parse().ok()).collect();
    let centre = if keys.is_by_point() { 0.0 } else { 0.5 };
    // A turned grid keeps its cell size, and is read as if it faced north.
    let along = |main: f64, other: f64| main.hypot(other).copysign(main);
    let (step, place, sample) = match (&scale[..], &tie[..], &matrix[..], &world[..]) {
        (&[dx, dy, ..], &[column, row, _, x, y, ..], ..) => ([dx, -dy], [x, y], [centre - column, centre - row]),
        (_, _, &[a, b, _, x, c, d, _, y, ..], _) => ([along(a, c), along(d, b)], [x, y], [centre; 2]),
        (.., &[a, c, b, d, x, y]) => ([along(a, c), along(d, b)], [x, y], [0.0; 2]),
        _ => return Ok(None),
    };
    let prj = part.companions.get("prj").filter(|_| keys.entries.is_empty());
    let (keys, units) = prj.map_or_else(|| (keys.clone(), keys.units()), |text| Keys::of_prj(text));
    Georef { origin: place, step, units, keys }.resampled(sample, [1.0; 2]).checked().map(Some)
}

/// The strips or tiles of each plane, as the bytes that each takes. One that takes none is void.
fn chunk_lengths(decoder: &mut Decoder<Input>, part: &Part, bytes: u64, size: [u32; 2]) -> Result<Vec<u64>, String> {
    let mut list =
        |tags: [Tag; 2]| decoder.get_tag_u64_vec(tags[0]).or_else(|_| decoder.get_tag_u64_vec(tags[1])).map_err(broken);
    let (offsets, lengths) =
        (list([Tag::TileOffsets, Tag::StripOffsets])?, list([Tag::TileByteCounts, Tag::StripByteCounts])?);
    if offsets.iter().zip(&lengths).any(|(offset, length)| offset.saturating_add(*length) > part.length) {
        return Err(damaged("TIFF", "its data runs past its end"));
    }
    let greatest_compression = match decoder.get_tag_u32(Tag::Compression).unwrap_or(1) {
        1 => 1,
        8 | 32773 | 32946 => 1032,
        _ => 40_000,
    };
    let filled = lengths.iter().filter(|length| **length > 0).count() as u64;
    // The last strips or tiles may be mostly empty.
    if bytes / lengths.len().max(1) as u64 * filled / 4 / greatest_compression > part.length {
        return Err(too_short("TIFF", size));
    }
    if filled == 0 { Err("the file holds no heights: every sample is void".to_owned()) } else { Ok(lengths) }
}

pub fn decode(input: Input, part: &Part, reading: &Reading) -> Result<Stored, String> {
    let mut limits = Limits::default();
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (usize::MAX, usize::MAX);
    // The header is read within the usual limits.
    let mut decoder = Decoder::new(input).map_err(broken)?;
    let size: [u32; 2] = decoder.dimensions().map_err(broken)?.into();
    check_size(size)?;
    let colour = decoder.colortype().map_err(broken)?;
    let (channels, bits) = (usize::from(colour.num_samples()), colour.bit_depth());
    let is_readable =
        matches!(colour, ColorType::Gray(_) | ColorType::RGB(_) | ColorType::RGBA(_) | ColorType::Multiband { .. });
    if !is_readable || ![8, 16, 32, 64].contains(&bits) {
        return Err(format!("this TIFF holds {colour:?}; only grey and RGB of 8 to 64 bits can be read"));
    }
    let area = u64::from(size[0]) * u64::from(size[1]);
    let lengths = chunk_lengths(&mut decoder, part, area * channels as u64 * u64::from(bits / 8), size)?;
    let georef = georef(&mut decoder, part)?;
    let metadata = decoder.get_tag_ascii_string(GDAL_METADATA).unwrap_or_default();
    let stated_void = decoder.get_tag_ascii_string(Tag::GdalNodata).ok().and_then(|text| text.trim().parse().ok());
    let void =
        stated_void.or_else(|| number_in(part.companions.get("aux.xml")?, "<NoDataValue")).map(|void| void as f32);
    let kind = decoder.get_tag_u16_vec(Tag::SampleFormat).ok().and_then(|kinds| kinds.first().copied()).unwrap_or(1);
    let planes = if decoder.get_tag_u32(Tag::PlanarConfiguration).ok() == Some(2) { channels } else { 1 };
    let [across, down]: [u32; 2] = decoder.chunk_dimensions().into();
    if across == 0 || down == 0 || u64::from(across) * u64::from(down.min(size[1])) > area + LARGEST_SPARE_TILE {
        return Err(damaged("TIFF", "its tiles have an impossible size"));
    }

    let is_feet = metadata.contains("unittype\">ft") || metadata.contains("unittype\">foot");
    let unit = if is_feet { FOOT_M } else { georef.as_ref().map_or(1.0, |georef| georef.keys.metres_in_a_height()) };
    let (factor, offset) = (
        number_in(&metadata, "role=\"scale\"").unwrap_or(1.0) * unit,
        number_in(&metadata, "role=\"offset\"").unwrap_or(0.0) * unit,
    );
    let (scale, full) = match (kind, bits) {
        (1, 8 | 16) => (Scale::Integer(2f64.powi(bits.into()) - 1.0), 2f64.powi(bits.into()) - 1.0),
        (3, _) => (Scale::Float, 1.0),
        _ if offset != 0.0 => (Scale::Float, 1.0),
        _ => (Scale::Length { metres: factor, is_whole: true }, 1.0),
    };
    // Bands are separate measurements, and only colours are averaged.
    let is_colour = matches!(colour, ColorType::RGB(_) | ColorType::RGBA(_));
    let channel = if !is_colour && reading.channel == Channel::Auto { Channel::Red } else { reading.channel };
    let mut canvas = Canvas::new(size, channels, scale, channel)?;
    let is_elevation = georef.is_some() && !is_colour;
    let has_alpha = is_elevation && channels == 2 && decoder.get_tag_u32(Tag::ExtraSamples).is_ok_and(|kind| kind > 0);
    // The decoder turns such a picture's values over, to make them brightness.
    let is_inverted = is_elevation && decoder.get_tag_u32(Tag::PhotometricInterpretation).ok() == Some(0);
    let (mut decoder, columns) = (decoder.with_limits(limits), size[0].div_ceil(across));
    let count = columns * size[1].div_ceil(down);
    if lengths.len() < count as usize * planes {
        return Err(damaged("TIFF", "strips or tiles are missing"));
    }
    let is_filled = |index: &u32| lengths[*index as usize] > 0;
    let mut pixel = vec![f32::NAN; channels];
    for index in (0..count).filter(is_filled).chain((0..count).filter(|index| !is_filled(index))) {
        let indices = (0..planes as u32).map(|plane| plane * count + index).filter(is_filled);
        let chunks = indices.map(|index| decoder.read_chunk(index)).collect::<Result<Vec<_>, _>>().map_err(broken)?;
        let mut values: Vec<_> = chunks.iter().map(floats).collect();
        let (left, top) = (index % columns * across, index / columns * down);
        for row in top..top.saturating_add(down).min(size[1]) {
            for column in left..left.saturating_add(across).min(size[0]) {
                for (channel, value) in pixel.iter_mut().enumerate() {
                    let next = values.get_mut(channel % planes).and_then(Iterator::next);
                    let next = next.map(|value| if is_inverted { full as f32 - value } else { value });
                    *value = next.filter(|value| is_colour || Some(*value) != void).unwrap_or(f32::NAN);
                }
                if has_alpha && pixel[1] == 0.0 {
                    pixel[0] = f32::NAN;
                }
                canvas.put(column as usize, row as usize, &pixel);
            }
        }
    }

    let name = ["unsigned", "signed", "float"][usize::from(kind.clamp(1, 3)) - 1];
    let mut stored =
        canvas.finish(&format!("{}, {bits}-bit {name}", if georef.is_some() { "GeoTIFF" } else { "TIFF" }));
    let holds_heights = is_elevation || (factor, offset) != (1.0, 0.0);
    stored.range =
        Some([offset, offset + full * factor]).filter(|[low, high]| holds_heights && low < high && high.is_finite());
    let unknown = georef.as_ref().and_then(|georef| georef.keys.unknown_system());
    stored.notes.extend(
        unknown
            .map(|crs| format!("the coordinates of EPSG:{crs} are taken to be metres; if they are feet, set `cell`")),
    );
    stored.georef = georef.map(|georef| {
        let flip = [georef.step[0] < 0.0, georef.step[1] > 0.0];
        stored.raster.flip(flip);
        let first = [0, 1].map(|axis| f64::from(flip[axis]) * f64::from(size[axis] - 1));
        georef.resampled(first, flip.map(|flipped| if flipped { -1.0 } else { 1.0 }))
    });
    Ok(stored)
}
