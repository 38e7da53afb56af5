//! Reads heightmaps. A decoder streams a file into its stored numbers, and this module converts them to metres.

mod archive;
mod asc;
mod dds;
mod exr;
mod facts;
mod hdr;
mod hgt;
mod mesh;
mod packed;
mod photo;
mod pixels;
mod png;
mod ranges;
mod raw;
mod samples;
mod source;
mod terrains;
mod tiff;
mod tile_files;
mod tiles;
mod xyz;

pub use mesh::Up;
pub use pixels::Channel;
pub use raw::Layout as RawLayout;
pub use source::{SourceFile, companions_of, is_self_describing};
pub use tile_files::{files_named, files_read_for};

use self::facts::Facts;
use self::source::Part;
use super::geo::Georef;
use super::{ByteOrder, Edge, LARGEST_HEIGHT, Raster, ending, extremes, terraces, voids};
use crate::{Fault, Result};

/// What 0 and full scale mean in an integer file when nothing says otherwise.
const DEFAULT_RANGE_M: [f64; 2] = [0.0, 1000.0];

/// The user's settings for reading a file. Each one overrides the file's sidecar.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Reading {
    /// The heights that 0 and full scale stand for.
    pub range: Option<[f64; 2]>,
    /// Whether the top of `range` is one step past full scale, as in Unity and Unreal.
    pub is_open_ended: bool,
    pub channel: Channel,
    /// The columns and rows of a raw file, or those at which a mesh is sampled.
    pub size: Option<[u32; 2]>,
    /// This field and the next four apply only to a raw file.
    pub bits: Option<u32>,
    pub byte_order: Option<ByteOrder>,
    pub signed: Option<bool>,
    pub channel_count: Option<usize>,
    /// The layout that was detected from the other tiles of the same set.
    pub tile_layout: Option<RawLayout>,
    /// Whether to mirror from west to east, and from north to south.
    pub flip: [bool; 2],
    pub deterrace: bool,
    /// A stored number that marks voids.
    pub void: Option<f64>,
    /// The metres in a unit of the file's heights.
    pub height_unit: Option<f64>,
    /// Whether neighbouring tiles repeat the samples along their common edge.
    pub shared_edges: Option<bool>,
    pub up: Option<Up>,
}

/// What a decoder's numbers mean.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Scale {
    /// Heights.
    Length {
        is_whole: bool,
    },
    Float,
    /// Whole numbers from 0 to this.
    Integer(f64),
}

/// One file as it is stored. Voids are NaN.
struct Stored {
    raster: Raster,
    scale: Scale,
    format: String,
    /// The file's own metadata for `band`, the band that was read. Bands count from 0.
    facts: Facts,
    band: usize,
    /// Whether a georeference implies that the numbers are metres. A picture's numbers stay fractions of a range.
    is_elevation_if_placed: bool,
    is_picture_of_colours: bool,
    /// The packing of heights into colours that was detected, if any.
    packing: Option<Channel>,
    /// Metres between columns and between rows, if the file states them but has no georeference.
    cell_m: Option<[f64; 2]>,
    /// The heights that 0 and full scale stand for, by the file's own unit and offset. This and `georef` are derived
    /// from `facts`.
    range: Option<[f64; 2]>,
    georef: Option<Georef>,
    byte_order: Option<ByteOrder>,
    /// For a mesh, the height of the ground around it.
    floor: Option<f32>,
    notes: Vec<String>,
    warnings: Vec<String>,
}

impl Stored {
    fn new(raster: Raster, scale: Scale, format: impl Into<String>) -> Self {
        let format = format.into();
        Self {
            raster,
            scale,
            format,
            facts: Facts::default(),
            band: 0,
            is_elevation_if_placed: matches!(scale, Scale::Length { .. }),
            is_picture_of_colours: false,
            packing: None,
            cell_m: None,
            range: None,
            georef: None,
            byte_order: None,
            floor: None,
            notes: Vec::new(),
            warnings: Vec::new(),
        }
    }
}

/// A file or a set of tiles, in metres.
pub struct Heights {
    pub raster: Raster,
    /// The samples that were filled in.
    pub voids: Option<Raster<bool>>,
    pub format: String,
    /// The heights that 0 and full scale stood for, unless the file stores plain heights.
    pub range: Option<[f64; 2]>,
    /// Full scale, if the file stores integers and nothing stated their range.
    pub assumed_full_scale: Option<f64>,
    /// 8 or 16 for whole numbers, and 32 for floats.
    pub bits: u32,
    /// The metres between the heights of a file with only 8 bits, unless they were smoothed. Otherwise 0.
    pub step_m: f64,
    pub georef: Option<Georef>,
    /// Metres between columns and between rows, if the file or its sidecar says so with no georeference.
    pub cell_m: Option<[f64; 2]>,
    /// How the file was mirrored, and its byte order if it is raw.
    pub flip: [bool; 2],
    pub byte_order: Option<ByteOrder>,
    pub packing: Option<Channel>,
    /// Whether the raster was joined from several tiles.
    pub is_joined: bool,
    /// The height of the voids that reach the border, if they are not filled smoothly.
    pub floor: Option<f32>,
    /// Messages about what had to be guessed.
    pub notes: Vec<String>,
    /// Messages about what may make the terrain poor or wrong.
    pub warnings: Vec<String>,
}

impl SourceFile {
    pub fn decode(&self, reading: &Reading) -> Result<Heights> {
        let fault = |message| Fault::in_file(&self.path, message);
        let unpacked = self.unpacked()?;
        let parts = self.heightmaps(&unpacked);
        let mut heights = match &parts[..] {
            [only] => only.heights(reading)?,
            _ => tiles::join(self, &parts, &raw::for_tiles(&parts, reading))?,
        };
        heights.notes.extend(self.notes.iter().cloned());
        if let [only] = parts[..]
            && ending(&self.path) == "zip"
            && ending(&only.path) != "hgt"
        {
            heights.notes.push(format!(
                "{} is read from the zip",
                only.path.strip_prefix(&self.path).unwrap_or(&only.path).display()
            ));
        }
        heights.raster.flip(reading.flip);
        heights.flip = [0, 1].map(|axis| heights.flip[axis] != reading.flip[axis]);
        if reading.flip != [false; 2] {
            // A mirrored terrain loses its georeference, but keeps its cell size.
            heights.cell_m = heights.georef.take().map(|georef| georef.cell_m(heights.raster.size)).or(heights.cell_m);
        }
        heights.voids = voids::fill(&mut heights.raster).map_err(fault)?;
        if let Some((floor, voids)) = heights.floor.zip(heights.voids.as_ref()) {
            voids::level_outer(&mut heights.raster, voids, floor);
        }
        Ok(heights)
    }
}

impl Part {
    /// The file's heights in metres. Voids are still NaN, and `reading.flip` is not yet applied.
    fn heights(&self, reading: &Reading) -> Result<Heights> {
        let (mut stored, sidecar) = self.with_sidecar(reading)?;
        let told = reading.range.or_else(|| ranges::of_sidecar(sidecar?, &mut stored));
        let Stored { mut raster, scale, format, range: own, georef, byte_order, mut notes, mut warnings, .. } = stored;
        let stated = told.or(own);
        if sidecar.is_some_and(|sidecar| !sidecar.fits(raster.size)) {
            warnings.push("its sidecar describes a file of another size, and may be out of date".to_owned());
        }
        let is_void = |sample: f32| {
            f64::from(sample.abs()) > LARGEST_HEIGHT || reading.void.is_some_and(|void| void as f32 == sample)
        };
        raster.samples.iter_mut().filter(|sample| is_void(**sample)).for_each(|sample| *sample = f32::NAN);
        let is_picture = matches!(scale, Scale::Integer(_)) && own != Some([0.0, 65535.0]);
        if !is_picture && sidecar.is_none_or(|sidecar| sidecar.min.is_none()) {
            let marks = voids::find_undeclared(&mut raster.samples);
            notes.extend(marks.iter().map(|mark| format!("samples of {mark} are taken as voids")));
        }

        if let (Scale::Integer(full), None, Some(_)) = (scale, stated, &georef)
            && !stored.is_picture_of_colours
        {
            warnings.push(format!("it is georeferenced but has no height scale, so it is taken to span 0 to 1000 m; if its numbers are metres, set `range` to 0, {full}"));
        }
        let (full, range) = match scale {
            Scale::Length { .. } if reading.range.is_some() => {
                let message = "the file holds metres, so `range` does not apply; use a `remap` node";
                return Err(Fault::in_file(&self.path, message).into());
            }
            Scale::Length { .. } => (1.0, own),
            Scale::Float => (1.0, stated),
            Scale::Integer(full) => {
                let [low, high] = stated.unwrap_or(DEFAULT_RANGE_M);
                (full, Some([low, if reading.is_open_ended { high - (high - low) / (full + 1.0) } else { high }]))
            }
        };
        let ([least, most], is_whole) =
            (extremes(&raster.samples), matches!(scale, Scale::Integer(_) | Scale::Length { is_whole: true, .. }));
        let step = if is_whole { terraces::step_of(&raster.samples) } else { 0.0 };
        let mut step_m = 0.0;
        if is_whole && reading.deterrace {
            terraces::soften(&mut raster, step);
        } else if let Some([low, high]) = range.filter(|_| is_picture && full / f64::from(step) < 256.0) {
            step_m = (high - low) / full * f64::from(step);
            warnings.push(format!(
                "it has only 8 bits, so its heights come in steps of {step_m:.2} m; set `deterrace` or add `refine` to smooth them"
            ));
        } else if scale == Scale::Float && range.is_none() && most > least && is_unit_range([least, most]) {
            warnings.push(format!("its values span only {least} to {most}; unless those are metres, set `range`"));
        }
        let range = range.filter(|range| full != 1.0 || *range != [0.0, 1.0]);
        if let Some([low, high]) = range {
            raster
                .samples
                .iter_mut()
                .for_each(|sample| *sample = (low + f64::from(*sample) * (high - low) / full) as f32);
        }
        let is_south_first = sidecar.is_some_and(|sidecar| sidecar.first_row == Some(Edge::South)) && !reading.flip[1];
        raster.flip([false, is_south_first]);
        Ok(Heights {
            cell_m: sidecar.and_then(|sidecar| sidecar.cell_m(raster.size)).or(stored.cell_m),
            raster,
            voids: None,
            format,
            // A file's own scale gives only its unit, and says nothing about the range of its heights.
            range: range.filter(|_| !matches!(scale, Scale::Length { .. }) && (told.is_some() || own.is_none())),
            assumed_full_scale: (is_picture && stated.is_none()).then_some(full),
            bits: if is_whole { if scale == Scale::Integer(255.0) { 8 } else { 16 } } else { 32 },
            georef,
            flip: [false, is_south_first],
            byte_order,
            packing: stored.packing,
            is_joined: false,
            floor: stored
                .floor
                .map(|floor| range.map_or(floor, |[low, high]| (low + f64::from(floor) * (high - low)) as f32)),
            step_m,
            notes,
            warnings,
        })
    }
}

/// Whether floats with these extremes look like values normalised to 0 to 1, rather than metres.
pub fn is_unit_range([least, most]: [f32; 2]) -> bool {
    least >= -0.1 && most <= 1.5
}

/// The message for a file that its decoder gave up on.
fn damaged(format: &str, error: impl std::fmt::Display) -> String {
    format!("this {format} is damaged or cut short: {error}")
}

fn too_short(format: &str, [width, height]: [u32; 2]) -> String {
    format!("this {format} is too short to hold the {width} x {height} samples that it claims")
}
