//! Writes rasters. Bands of rows are encoded on all cores. The bands do not depend on the number of cores, so neither
//! do the bytes.

mod exr;
pub mod png;
mod tiff;

use std::io;
use std::ops::Range;
use std::path::Path;

use rayon::prelude::*;

use super::geo::Georef;
use super::{ByteOrder, Rows, Sink, ending};

const BAND_BYTES: usize = 1 << 18;
/// This many bands are encoded while as many earlier ones are written, which bounds their memory.
const BANDS_AT_ONCE: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Container {
    Png,
    Raw,
    Dds,
    Exr,
    Tiff,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Format {
    pub container: Container,
    /// 8 and 16 mean integers, and 32 means floats. In an EXR, 16 means half floats.
    pub bits: u32,
    pub byte_order: ByteOrder,
}

impl Format {
    pub const fn new(container: Container, bits: u32) -> Self {
        Self { container, bits, byte_order: ByteOrder::Little }
    }

    /// The container for a file's extension, and its bit depths with the default first.
    pub fn options(path: &Path) -> Result<(Container, &'static [u32]), String> {
        Ok(match ending(path).as_str() {
            "png" => (Container::Png, &[16, 8]),
            "raw" => (Container::Raw, &[16, 8, 32]),
            "r8" => (Container::Raw, &[8]),
            "r16" => (Container::Raw, &[16]),
            "r32" => (Container::Raw, &[32]),
            "dds" => (Container::Dds, &[16, 32]),
            "exr" => (Container::Exr, &[32, 16]),
            "tif" | "tiff" => (Container::Tiff, &[32, 16, 8]),
            "glb" | "obj" => return Err("a mesh is written by a node of kind \"export_mesh\"".to_owned()),
            _ => {
                let endings = ".png, .r16, .r32, .raw, .r8, .dds, .exr or .tif";
                return Err(format!("cannot write \"{}\"; the name must end in {endings}", path.display()));
            }
        })
    }

    pub fn of(path: &Path, bits: Option<u32>) -> Result<Self, String> {
        let (container, depths) = Self::options(path)?;
        // A graph that lists every parameter says 16 whatever the extension, so a format with one depth ignores 16.
        let bits = bits.filter(|bits| *bits != 16 || depths.len() > 1).unwrap_or(depths[0]);
        let named: Vec<_> = depths.iter().map(u32::to_string).collect();
        let refused = || {
            format!(
                "a .{} file has {} bits; only some formats, such as PNG, have {bits}",
                ending(path),
                named.join(" or ")
            )
        };
        depths.contains(&bits).then(|| Self::new(container, bits)).ok_or_else(refused)
    }

    pub fn is_float(&self) -> bool {
        self.bits == 32 || self.container == Container::Exr
    }

    pub fn supports_colours(&self) -> bool {
        !matches!(self.container, Container::Raw | Container::Dds)
    }
}

/// The contents of a raster file to write.
pub struct Image<'a> {
    /// Grey, RGB or RGBA, all of the same size.
    pub planes: &'a [&'a dyn Rows],
    /// The values that are written as 0 and as full scale. Full scale is 1 in a float file.
    pub range: [f64; 2],
    /// The georeference, which only a TIFF stores.
    pub georef: Option<&'a Georef>,
    /// Whether a TIFF also stores the offset, scale and unit that turn its numbers back into real values.
    pub is_measured: bool,
}

impl<'a> Image<'a> {
    /// An image of planes from 0 to 1, or of floats that are written unchanged.
    pub fn plain(planes: &'a [&'a dyn Rows]) -> Self {
        Self { planes, range: [0.0, 1.0], georef: None, is_measured: false }
    }

    fn size(&self) -> [u32; 2] {
        self.planes[0].size()
    }

    fn row_bytes(&self, bits: u32) -> usize {
        self.size()[0] as usize * self.planes.len() * bits as usize / 8
    }

    fn band_rows(&self, bits: u32) -> u32 {
        (BAND_BYTES / self.row_bytes(bits)).max(1) as u32
    }

    fn float(&self, sample: f32) -> f32 {
        let [low, high] = self.range;
        if self.range == [0.0, 1.0] { sample } else { ((f64::from(sample) - low) / (high - low)) as f32 }
    }

    /// The bytes of `rows`, with the channels interleaved. Casts to integers saturate, which clips values out of range.
    fn bytes(&self, rows: Range<u32>, bits: u32, order: ByteOrder) -> io::Result<Vec<u8>> {
        let ([low, high], is_big) = (self.range, order == ByteOrder::Big);
        let share = |sample: f32| (f64::from(sample) - low) / (high - low);
        let short = |sample: f32| (share(sample) * 65535.0 + 0.5) as u16;
        match bits {
            8 => self.interleaved(rows, |sample| [(share(sample) * 255.0 + 0.5) as u8]),
            16 if is_big => self.interleaved(rows, |sample| short(sample).to_be_bytes()),
            16 => self.interleaved(rows, |sample| short(sample).to_le_bytes()),
            _ if is_big => self.interleaved(rows, |sample| self.float(sample).to_be_bytes()),
            _ => self.interleaved(rows, |sample| self.float(sample).to_le_bytes()),
        }
    }

    fn interleaved<const DEPTH: usize>(
        &self,
        rows: Range<u32>,
        encode: impl Fn(f32) -> [u8; DEPTH],
    ) -> io::Result<Vec<u8>> {
        let mut slots = vec![[0; DEPTH]; rows.len() * self.size()[0] as usize * self.planes.len()];
        for (channel, plane) in self.planes.iter().enumerate() {
            let pixels = slots.chunks_exact_mut(self.planes.len());
            pixels.zip(&*plane.rows(rows.clone())?).for_each(|(pixel, sample)| pixel[channel] = encode(*sample));
        }
        Ok(slots.into_flattened())
    }

    pub fn write(&self, out: &mut dyn Sink, format: Format) -> io::Result<()> {
        let [width, height] = self.size();
        match format.container {
            Container::Png => {
                return png::encode(out, self.size(), self.planes.len(), format.bits, |rows| {
                    self.bytes(rows, format.bits, ByteOrder::Big)
                });
            }
            Container::Exr => return exr::encode(out, self, format.bits),
            Container::Tiff => return tiff::encode(out, self, format.bits),
            Container::Dds => {
                let pixels = if format.bits == 32 { dds::Format::R32_FLOAT } else { dds::Format::R16_UNORM };
                dds::header::Header::new_image(width, height, pixels).write(&mut &mut *out)?;
            }
            Container::Raw => {}
        }
        let encode = |rows| self.bytes(rows, format.bits, format.byte_order);
        in_bands(height, self.band_rows(format.bits), encode, |bytes| out.write_all(&bytes))
    }
}

/// Encodes `count` rows or other items in bands, on all cores, and passes the results to `take` in order.
pub(super) fn in_bands<T: Send>(
    count: u32,
    band: u32,
    encode: impl Fn(Range<u32>) -> io::Result<T> + Sync,
    mut take: impl FnMut(T) -> io::Result<()>,
) -> io::Result<()> {
    let bands: Vec<_> = (0..count).step_by(band as usize).map(|first| first..(first + band).min(count)).collect();
    let mut encoded = Vec::new();
    for some in bands.chunks(BANDS_AT_ONCE) {
        let mut next = Ok(Vec::new());
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| next = some.par_iter().cloned().map(&encode).collect());
            encoded.into_iter().try_for_each(&mut take)
        })?;
        encoded = next?;
    }
    encoded.into_iter().try_for_each(take)
}

/// The low bytes of heights are noise, so harder compression gains little.
fn compression_level() -> flate2::Compression {
    flate2::Compression::new(2)
}
