//! Writing rasters. Bands of rows are encoded on all cores, and cut so that the bytes never depend on how many.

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
/// The bands that are encoded before any is written, which bounds their memory.
const BANDS_AT_ONCE: usize = 128;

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
    /// 8 and 16 are whole numbers, and 32 floats; in an EXR, 16 is half floats.
    pub bits: u32,
    pub byte_order: ByteOrder,
}

impl Format {
    pub const fn new(container: Container, bits: u32) -> Self {
        Self { container, bits, byte_order: ByteOrder::Little }
    }

    /// The container that a name's ending picks, and its depths, the usual one first.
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
        // Graphs that list every parameter hold 16 whatever their ending.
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

    pub fn holds_colours(&self) -> bool {
        !matches!(self.container, Container::Raw | Container::Dds)
    }
}

/// What a raster file is to hold.
pub struct Image<'a> {
    /// Grey, RGB or RGBA. All have one size.
    pub planes: &'a [&'a dyn Rows],
    /// What 0 and full scale (a float's 1) stand for.
    pub range: [f64; 2],
    /// These two are for a TIFF. Its numbers then say what they stand for.
    pub georef: Option<&'a Georef>,
    pub is_measured: bool,
}

impl<'a> Image<'a> {
    /// Planes from 0 to 1, or floats that are to be written as they are.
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

    /// Some rows, pixel by pixel. Casts to whole numbers saturate, which clips.
    fn bytes(&self, rows: Range<u32>, bits: u32, order: ByteOrder) -> io::Result<Vec<u8>> {
        let ([low, high], depth) = (self.range, bits as usize / 8);
        let mut bytes = vec![0; rows.len() * self.row_bytes(bits)];
        for (channel, plane) in self.planes.iter().enumerate() {
            let slots = bytes.chunks_exact_mut(depth).skip(channel).step_by(self.planes.len());
            for (slot, &sample) in slots.zip(&*plane.rows(rows.clone())?) {
                let share = (f64::from(sample) - low) / (high - low);
                match bits {
                    8 => slot[0] = (share * 255.0 + 0.5) as u8,
                    16 => slot.copy_from_slice(&((share * 65535.0 + 0.5) as u16).to_le_bytes()),
                    _ => slot.copy_from_slice(&self.float(sample).to_le_bytes()),
                }
                if order == ByteOrder::Big {
                    slot.reverse();
                }
            }
        }
        Ok(bytes)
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

/// Encodes `count` rows or other items in bands, on all cores, and hands the bands on in order.
pub(super) fn in_bands<T: Send>(
    count: u32,
    band: u32,
    encode: impl Fn(Range<u32>) -> io::Result<T> + Sync,
    mut take: impl FnMut(T) -> io::Result<()>,
) -> io::Result<()> {
    let bands: Vec<_> = (0..count).step_by(band as usize).map(|first| first..(first + band).min(count)).collect();
    bands.chunks(BANDS_AT_ONCE).try_for_each(|some| {
        some.par_iter().cloned().map(&encode).collect::<io::Result<Vec<_>>>()?.into_iter().try_for_each(&mut take)
    })
}

/// The low bytes of heights are noise, so harder compression gains little.
fn effort() -> flate2::Compression {
    flate2::Compression::new(2)
}
