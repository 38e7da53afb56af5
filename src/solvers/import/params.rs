//! The parameters of `import`.

use serde::{Deserialize, Deserializer};

use crate::formats::read::{Channel, Reading, Up};
use crate::formats::{ByteOrder, geo};
use crate::solvers::params;
use crate::{Fault, Result};

/// Unreal's scales and positions are in centimetres.
pub const CENTIMETRES_PER_METRE: f64 = 100.0;
/// The range of an Unreal heightmap, before it is multiplied by the landscape's Z scale.
const UNREAL_RANGE: [f64; 2] = [-256.0, 256.0];

#[derive(Deserialize)]
pub struct Params<'a> {
    pub path: &'a str,
    pub preset: Preset,
    pub fit: Fit,
    pub cell: Option<[f64; 2]>,
    pub unity_size: [f64; 2],
    pub unreal_scale: [f64; 2],
    pub crop_from: Option<[f64; 2]>,
    pub crop_to: Option<[f64; 2]>,
    pub crop_size: Option<[f64; 2]>,
    pub latitude: Option<f64>,
    pub longitude: Option<f64>,
    pub reproject: Option<bool>,
    range: Option<[f64; 2]>,
    unity_height: f64,
    unity_y: f64,
    unreal_scale_z: f64,
    unreal_z: f64,
    height_unit: Option<&'a str>,
    flip_x: bool,
    flip_y: bool,
    deterrace: bool,
    #[serde(deserialize_with = "channel")]
    channel: Channel,
    void: Option<f64>,
    size: Option<[f64; 2]>,
    bits: Option<u32>,
    byte_order: Option<ByteOrder>,
    sign: Option<Sign>,
    channel_count: Option<u32>,
    tile_edges: Option<TileEdges>,
    up: Option<Up>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Preset {
    Plain,
    Unity,
    Unreal,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fit {
    Stretch,
    /// Keeps its proportions, and lies wholly inside the world.
    #[serde(rename = "fit")]
    Inside,
    Fill,
    TrueScale,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Sign {
    Unsigned,
    Signed,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum TileEdges {
    Shared,
    Separate,
}

fn channel<'a, D: Deserializer<'a>>(reader: D) -> Result<Channel, D::Error> {
    params::choice(reader, &Channel::NAMES)
}

impl Params<'_> {
    /// How the file is decoded.
    pub fn reading(&self) -> Result<Reading> {
        if self.size.is_some_and(|size| size.iter().any(|side| side.fract() != 0.0)) {
            return Err(Fault::new("`size` must be two whole numbers").into());
        }
        let engine_range = match self.preset {
            Preset::Plain => None,
            Preset::Unity => Some([0.0, self.unity_height].map(|metres| metres + self.unity_y)),
            Preset::Unreal => {
                Some(UNREAL_RANGE.map(|end| (end * self.unreal_scale_z + self.unreal_z) / CENTIMETRES_PER_METRE))
            }
        };
        Ok(Reading {
            range: self.range.or(engine_range),
            is_open_ended: self.range.is_none() && engine_range.is_some(),
            channel: self.channel,
            size: self.size.map(|size| size.map(|side| side as u32)),
            bits: self.bits,
            byte_order: self.byte_order,
            signed: self.sign.map(|sign| sign == Sign::Signed),
            channel_count: self.channel_count.map(|count| count as usize),
            tile_layout: None,
            flip: [self.flip_x, self.flip_y],
            deterrace: self.deterrace,
            void: self.void,
            height_unit: self.height_unit.and_then(geo::units::named),
            shared_edges: self.tile_edges.map(|edges| edges == TileEdges::Shared),
            up: self.up,
        })
    }
}
