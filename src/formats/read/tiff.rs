//! TIFF and GeoTIFF: the first image, a row of strips or tiles at a time, with its mask.

use std::path::Path;

use glam::{DAffine2, DVec2};
use tiff_reader::{Ifd, OpenOptions, TiffError, TiffFile};

use super::facts::{Band, Facts};
use super::pixels::Canvas;
use super::samples::{Number, SampleType};
use super::source::{Input, Part};
use super::{Channel, Reading, Scale, Stored, damaged, too_short};
use crate::formats::geo::{self, GDAL_METADATA, Keys, System};
use crate::formats::{ByteOrder, Raster, check_size};

// Tags.
const SUBFILE_TYPE: u16 = 254;
const EXTRA_SAMPLES: u16 = 338;
const PIXEL_SCALE: u16 = 33550;
const TIE_POINTS: u16 = 33922;
const MATRIX: u16 = 34264;
const KEYS: u16 = 34735;
const KEY_DOUBLES: u16 = 34736;
const KEY_TEXT: u16 = 34737;
const GDAL_VOID: u16 = 42113;
/// The subfile type of a mask at full size.
const MASK: u32 = 4;
// Photometric interpretations.
const WHITE_IS_ZERO: u16 = 0;
const GREY: u16 = 1;
const RGB: u16 = 2;
const PALETTE: u16 = 3;
const Y_CB_CR: u16 = 6;
/// A tile may be larger than its image, but not by more than this many samples.
const LARGEST_SPARE_TILE: u64 = 1 << 24;
/// Rows are decoded about this many samples at a time.
const BATCH_SAMPLES: u32 = 1 << 20;

fn broken(error: TiffError) -> String {
    match error {
        TiffError::UnsupportedCompression(_)
        | TiffError::UnsupportedPredictor(_)
        | TiffError::UnsupportedBitsPerSample(_)
        | TiffError::UnsupportedSampleFormat(_) => {
            format!("this TIFF cannot be read ({error}); `gdal_translate -ot Float32 -co COMPRESS=DEFLATE` rewrites it")
        }
        other => damaged("TIFF", other),
    }
}

fn open(path: &Path) -> Result<TiffFile, String> {
    // `Image::new` checks the sizes, and each strip or tile is read once.
    let options = OpenOptions { decode_output_bytes: usize::MAX, block_cache_bytes: 0, ..OpenOptions::default() };
    TiffFile::open_with_options(path, options).map_err(broken)
}

fn doubles(ifd: &Ifd, tag: u16) -> Vec<f64> {
    ifd.tag(tag).and_then(|tag| tag.value.as_f64_vec()).unwrap_or_default()
}

fn text(ifd: &Ifd, tag: u16) -> &str {
    ifd.tag(tag).and_then(|tag| tag.value.as_str()).unwrap_or_default()
}

/// The metadata in the tags for `band`, which counts from 0.
fn facts(ifd: &Ifd, band: usize) -> Facts {
    let entries = ifd.tag(KEYS).and_then(|tag| tag.value.as_u16_slice()).unwrap_or_default();
    let keys = Keys {
        entries: entries.as_chunks().0.iter().skip(1).take(1000).copied().collect(),
        doubles: doubles(ifd, KEY_DOUBLES),
        ascii: text(ifd, KEY_TEXT).to_owned(),
    };
    let [scale, tie, matrix] = [PIXEL_SCALE, TIE_POINTS, MATRIX].map(|tag| doubles(ifd, tag));
    let transform = match (&scale[..], &tie[..], &matrix[..]) {
        (&[dx, dy, ..], &[column, row, _, x, y, ..], _) => Some([x - column * dx, dx, 0.0, y + row * dy, 0.0, -dy]),
        (_, _, &[a, b, _, x, c, d, _, y, ..]) => Some([x, a, b, y, c, d]),
        _ => None,
    };
    let shift = DAffine2::from_translation(DVec2::splat(if keys.is_by_point() { -0.5 } else { 0.0 }));
    // A file may have a key or two that say nothing about its coordinate system.
    let names_a_system = keys.entries.iter().any(|entry| entry[0] >= 2048 || (entry[0], entry[3]) == (1024, 2));
    let system = names_a_system.then(|| System::new(keys));
    let mut stated = Band {
        void: text(ifd, GDAL_VOID).trim().parse().ok(),
        ..Band::of_tiff_metadata(text(ifd, GDAL_METADATA), band)
    };
    // With a vertical system, the tie point and the pixel scale have a third axis.
    let has_heights =
        system.as_ref().is_some_and(|system| system.height_unit.is_some()) && ifd.samples_per_pixel() == 1;
    if let (&[_, _, dz], &[_, _, level, _, _, z, ..], None, None) = (&scale[..], &tie[..], stated.scale, stated.offset)
        && has_heights
        && dz != 0.0
    {
        (stated.scale, stated.offset) = (Some(dz), Some(z - level * dz));
    }
    Facts { transform: transform.map(|numbers| geo::from_corner(numbers) * shift), system, band: stated }
}

/// One image of a file, whose strips or tiles have been checked against the file's length.
struct Image<'a> {
    file: &'a TiffFile,
    ifd: &'a Ifd,
    size: [u32; 2],
    channels: usize,
    sample: SampleType,
    /// The columns and rows of a strip or tile.
    block: [u32; 2],
    /// The stored length of each block, plane after plane. A block of length 0 is void.
    lengths: Vec<u64>,
}

impl<'a> Image<'a> {
    fn new(file: &'a TiffFile, ifd: &'a Ifd) -> Result<Self, String> {
        let size = [ifd.width(), ifd.height()];
        check_size(size)?;
        let layout = ifd.raster_layout().map_err(broken)?;
        let number =
            [Number::Unsigned, Number::Signed, Number::Float][usize::from(layout.sample_format.clamp(1, 3)) - 1];
        let order = if cfg!(target_endian = "big") { ByteOrder::Big } else { ByteOrder::Little };
        let (sample, channels) =
            (SampleType::new(number, layout.bits_per_sample.into(), order)?, layout.samples_per_pixel);
        let block =
            ifd.tile_width().zip(ifd.tile_height()).map_or([size[0], ifd.rows_per_strip().min(size[1])], Into::into);
        let area = |[width, height]: [u32; 2]| u64::from(width) * u64::from(height);
        if area(block) == 0 || area(block).saturating_mul(channels as u64) > (area(size) + LARGEST_SPARE_TILE) * 4 {
            return Err(damaged("TIFF", "its tiles have an impossible size"));
        }
        let offsets = ifd.tile_offsets().or(ifd.strip_offsets()).unwrap_or_default();
        let lengths = ifd.tile_byte_counts().or(ifd.strip_byte_counts()).unwrap_or_default();
        let planes = if layout.planar_configuration == 2 { channels } else { 1 };
        if (lengths.len() as u64) < area([0, 1].map(|axis| size[axis].div_ceil(block[axis]))) * planes as u64 {
            return Err(damaged("TIFF", "strips or tiles are missing"));
        }
        let file_length = file.source().len();
        if offsets.iter().zip(&lengths).any(|(offset, length)| offset.saturating_add(*length) > file_length) {
            return Err(damaged("TIFF", "its data runs past its end"));
        }
        let greatest_compression = match ifd.compression() {
            1 => 1,
            8 | 32773 | 32946 => 1032,
            _ => 40_000,
        };
        let filled = lengths.iter().filter(|length| **length > 0).count() as u64;
        // The last strips or tiles may be mostly empty.
        let bytes = area(size) * channels as u64 * u64::from(sample.bits) / 8;
        if bytes / lengths.len() as u64 * filled / 4 / greatest_compression > file_length {
            return Err(too_short("TIFF", size));
        }
        Ok(Self { file, ifd, size, channels, sample, block, lengths })
    }

    /// Calls `take` with each row's number and its pixels. The pixels of a block that is not stored are NaN.
    fn each_row(&self, mut take: impl FnMut(usize, &mut [f32])) -> Result<(), String> {
        let ([width, height], is_y_cb_cr) = (self.size, self.ifd.photometric_interpretation() == Some(Y_CB_CR));
        let batch = (BATCH_SAMPLES / width / self.channels as u32).max(1).next_multiple_of(self.block[1]);
        let (row_samples, blocks_across) = (width as usize * self.channels, width.div_ceil(self.block[0]) as usize);
        for top in (0..height).step_by(batch as usize).map(|top| top as usize) {
            let read = if is_y_cb_cr {
                TiffFile::read_decoded_window_bytes_from_ifd
            } else {
                TiffFile::read_window_bytes_from_ifd
            };
            let rows = (batch as usize).min(height as usize - top);
            let bytes = read(self.file, self.ifd, top, 0, rows, width as usize).map_err(broken)?;
            for (bytes, row) in bytes.chunks_exact(row_samples * self.sample.bytes()).zip(top..top + rows) {
                let (mut pixels, lengths) =
                    (self.sample.read(bytes), &self.lengths[row / self.block[1] as usize * blocks_across..]);
                let blocks = pixels.chunks_mut(self.block[0] as usize * self.channels).zip(lengths);
                blocks.filter(|(_, length)| **length == 0).for_each(|(pixels, _)| pixels.fill(f32::NAN));
                take(row, &mut pixels);
            }
        }
        Ok(())
    }

    /// Uses this image as a mask: each sample of `raster` becomes a void where the image is 0.
    fn mask(&self, raster: &mut Raster) -> Result<(), String> {
        if self.size != raster.size {
            return Err("its mask has a different size from its heights".to_owned());
        }
        let width = raster.width();
        self.each_row(|row, pixels| {
            let samples = raster.samples[row * width..].iter_mut().zip(pixels.iter().step_by(self.channels));
            samples.filter(|(_, shown)| **shown == 0.0 || shown.is_nan()).for_each(|(sample, _)| *sample = f32::NAN);
        })
    }
}

/// Applies GDAL's `.msk` file, which is always a TIFF, whatever the format of the file that it masks.
pub fn apply_mask_file(path: &Path, raster: &mut Raster) -> Result<(), String> {
    let file = open(path)?;
    Image::new(&file, file.ifd(0).map_err(broken)?)?.mask(raster)
}

/// The grey of each entry, from 0 to 255, if the palette holds only greys.
fn grey_palette(ifd: &Ifd) -> Option<Vec<f32>> {
    let colours = ifd.color_map().ok().flatten().filter(|map| map.red() == map.green() && map.red() == map.blue())?;
    Some(colours.red().iter().map(|level| f32::from(level >> 8)).collect())
}

/// Decodes the first band of half floats. `tiff-reader` supports those only with a version of `half` that conflicts
/// with wgpu's.
fn decode_halves(input: Input, ifd: &Ifd) -> Result<Stored, String> {
    let size = [ifd.width(), ifd.height()];
    check_size(size)?;
    let decoded = tiff::decoder::Decoder::new(input).and_then(|mut decoder| decoder.read_image());
    let tiff::decoder::DecodingResult::F16(halves) = decoded.map_err(|error| damaged("TIFF", error))? else {
        return Err(damaged("TIFF", "its samples are of mixed types"));
    };
    let bands = (halves.len() / (size[0] as usize * size[1] as usize)).max(1);
    let raster = Raster { size, samples: halves.iter().step_by(bands).map(|half| half.to_f32()).collect() };
    Ok(Stored {
        facts: facts(ifd, 0),
        is_elevation_if_placed: true,
        ..Stored::new(raster, Scale::Float, "TIFF, 16-bit float")
    })
}

pub fn decode(input: Input, part: &Part, reading: &Reading) -> Result<Stored, String> {
    let file = open(&part.file)?;
    if let Ok(ifd) = file.ifd(0)
        && matches!(ifd.raster_layout(), Err(TiffError::UnsupportedBitsPerSample(16)))
    {
        return decode_halves(input, ifd);
    }
    let image = Image::new(&file, file.ifd(0).map_err(broken)?)?;
    let (ifd, channels, photometric) =
        (image.ifd, image.channels, image.ifd.photometric_interpretation().unwrap_or(GREY));
    if ![WHITE_IS_ZERO, GREY, RGB, PALETTE, Y_CB_CR].contains(&photometric) {
        return Err("this TIFF is in CMYK, Lab or the like; save it as grey or RGB".to_owned());
    }
    if image.lengths.iter().all(|length| *length == 0) {
        return Err("the file holds no heights: every sample is void".to_owned());
    }
    // Bands are separate measurements, and only colours are averaged.
    let is_colour = [RGB, Y_CB_CR].contains(&photometric) && channels >= 3;
    let channel = match reading.channel {
        Channel::Auto if photometric == Y_CB_CR => Channel::Grey,
        Channel::Auto if !is_colour => Channel::Red,
        chosen => chosen,
    };
    let has_alpha =
        ifd.tag(EXTRA_SAMPLES).and_then(|tag| tag.value.as_u16_slice()).is_some_and(|kinds| kinds.last() > Some(&0));
    // The second of two bands is green, unless it is alpha.
    let band = if is_colour { 0 } else { channel.band(channels) };
    let facts = facts(ifd, band);
    let stated = facts.clone().with_companions(part, band)?;
    let is_elevation = stated.transform.is_some() && !is_colour;
    // In a georeferenced map, the palette index is the value, as in GDAL. In a plain picture it only selects a grey.
    let greys = grey_palette(ifd).filter(|_| photometric == PALETTE && !is_elevation);
    let scale = if greys.is_some() { Scale::Integer(255.0) } else { image.sample.scale() };
    let white = if let Scale::Integer(full) = scale { full as f32 } else { 1.0 };
    let is_whole_pixel = is_colour || matches!(channel, Channel::Grey | Channel::Alpha) || channel.is_packed();
    let mut canvas = Canvas::new(image.size, if is_whole_pixel { channels } else { 1 }, scale, channel)?;
    canvas.void_colour = stated.band.void.map(|void| void as f32);
    image.each_row(|row, pixels| {
        for (column, pixel) in pixels.chunks_mut(channels).enumerate() {
            match &greys {
                _ if is_elevation && has_alpha && pixel[channels - 1] == 0.0 && channel != Channel::Alpha => {
                    pixel.fill(f32::NAN)
                }
                Some(greys) => pixel[0] = greys.get(pixel[0] as usize).copied().unwrap_or(f32::NAN),
                None if photometric == WHITE_IS_ZERO && !is_elevation => pixel[0] = white - pixel[0],
                None => {}
            }
            canvas.put(column, row, if is_whole_pixel { pixel } else { &pixel[band..=band] });
        }
    })?;

    let container = if stated.transform.is_some() { "GeoTIFF" } else { "TIFF" };
    let mut stored = canvas.finish(&format!("{container}, {}", image.sample.name()))?;
    let is_mask = |ifd: &&Ifd| ifd.tag(SUBFILE_TYPE).and_then(|tag| tag.value.as_u32()) == Some(MASK);
    if let Some(mask) = file.ifds().iter().skip(1).find(is_mask) {
        Image::new(&file, mask)?.mask(&mut stored.raster)?;
    }
    let by_index = "it has a palette, and each pixel's index is taken as its level";
    stored.notes.extend((photometric == PALETTE && greys.is_none()).then(|| by_index.to_owned()));
    Ok(Stored { facts, band, is_elevation_if_placed: !is_colour, ..stored })
}
