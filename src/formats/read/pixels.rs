//! From the channels of a picture to one number for each pixel.

use super::{Scale, Stored};
use crate::formats::Raster;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Channel {
    /// Grey, unless the picture is plainly one of the packed kinds.
    #[default]
    Auto,
    Grey,
    Red,
    Green,
    Blue,
    Alpha,
    /// Sixteen bits, the high ones in red.
    RedGreen,
    TerrainRgb,
    Terrarium,
}

impl Channel {
    pub const NAMES: [(&str, Self); 9] = [
        ("auto", Self::Auto),
        ("grey", Self::Grey),
        ("red", Self::Red),
        ("green", Self::Green),
        ("blue", Self::Blue),
        ("alpha", Self::Alpha),
        ("red_green", Self::RedGreen),
        ("terrain_rgb", Self::TerrainRgb),
        ("terrarium", Self::Terrarium),
    ];
}

/// Gathers a picture's pixels into a raster, in any order.
pub struct Canvas {
    raster: Raster,
    channel: Channel,
    scale: Scale,
    /// Whether 8-bit colours are kept whole, as a number that a float holds exactly, until all are seen.
    keeps_colours: bool,
    is_coloured: bool,
}

impl Canvas {
    /// Pixels have `channels` values: grey, grey and alpha, RGB or RGBA.
    pub fn new(size: [u32; 2], channels: usize, scale: Scale, channel: Channel) -> Result<Self, String> {
        let is_rgb8 = channels >= 3 && scale == Scale::Integer(255.0);
        let is_packed = matches!(channel, Channel::RedGreen | Channel::TerrainRgb | Channel::Terrarium);
        if is_packed && !is_rgb8 {
            return Err("this `channel` unpacks heights from 8-bit RGB, which the file is not".to_owned());
        }
        let keeps_colours = is_packed || (is_rgb8 && channel == Channel::Auto);
        Ok(Self { raster: Raster::blank(size)?, channel, scale, keeps_colours, is_coloured: false })
    }

    pub fn put(&mut self, column: usize, row: usize, pixel: &[f32]) {
        let colour = if let [red, green, blue, ..] = *pixel { [red, green, blue] } else { [pixel[0]; 3] };
        let is_grey = colour.iter().all(|value| value.to_bits() == colour[0].to_bits());
        self.is_coloured |= !is_grey;
        let index = row * self.raster.width() + column;
        self.raster.samples[index] = match (self.channel, self.scale) {
            _ if self.keeps_colours => colour[0] * 65536.0 + colour[1] * 256.0 + colour[2],
            (Channel::Green, _) => colour[1],
            (Channel::Blue, _) => colour[2],
            (Channel::Alpha, _) if matches!(pixel.len(), 2 | 4..) => pixel[pixel.len().min(4) - 1],
            (Channel::Alpha, Scale::Integer(full)) => full as f32,
            (Channel::Alpha, _) => 1.0,
            // Tools that write floats or heights put them in red, or in the first band.
            (Channel::Auto, Scale::Integer(_)) | (Channel::Grey, _) if !is_grey => colour.iter().sum::<f32>() / 3.0,
            _ => colour[0],
        };
    }

    /// Land keeps red within a few values in both packed kinds, and where red changes, green wraps round.
    fn packing(&self) -> Option<Channel> {
        let split = |colour: f32| (colour as i32 >> 16, (colour as i32 >> 8) & 255);
        let reds = || self.raster.samples.iter().map(|colour| split(*colour).0);
        let (least, most) = (reds().min()?, reds().max()?);
        let pairs = self.raster.samples.chunks(self.raster.width()).flat_map(|row| row.windows(2));
        let changes = pairs.map(|pair| (split(pair[0]), split(pair[1]))).filter(|(a, b)| a.0 != b.0);
        let votes: i64 = changes.map(|(a, b)| if (b.0 - a.0) * (b.1 - a.1) < -64 { 1 } else { -2 }).sum();
        let found = match (least, most) {
            (0..=2, 1..=2) => Channel::TerrainRgb,
            (85..=162, 127..=162) => Channel::Terrarium,
            _ => return None,
        };
        (self.is_coloured && votes >= 0).then_some(found)
    }

    pub fn finish(self, format: &str) -> Stored {
        let guessed = (self.keeps_colours && self.channel == Channel::Auto).then(|| self.packing()).flatten();
        let channel = guessed.unwrap_or(self.channel);
        let mut stored = Stored::new(self.raster, self.scale, format);
        if self.keeps_colours {
            let unpack = |colour: f32| match (channel, (colour as u32).to_be_bytes()) {
                (Channel::TerrainRgb, _) => (f64::from(colour) / 10.0 - 10_000.0) as f32,
                (Channel::Terrarium, _) => colour / 256.0 - 32_768.0,
                (Channel::RedGreen, _) => (colour / 256.0).floor(),
                (_, bytes) => bytes.map(f32::from).iter().sum::<f32>() / 3.0,
            };
            stored.raster.samples.iter_mut().for_each(|sample| *sample = unpack(*sample));
        }
        match channel {
            Channel::TerrainRgb | Channel::Terrarium => stored.scale = Scale::Length { metres: 1.0, is_whole: false },
            Channel::RedGreen => stored.scale = Scale::Integer(65535.0),
            Channel::Auto if self.is_coloured => {
                let taken = if matches!(self.scale, Scale::Integer(_)) { "their mean" } else { "the first" };
                stored.notes.push(format!("its channels differ, and {taken} is taken; `channel` chooses one"));
            }
            _ => {}
        }
        let name = |guessed| if guessed == Channel::Terrarium { "Terrarium" } else { "Terrain-RGB" };
        stored.notes.extend(guessed.map(|kind| format!("it is read as {}; `channel` overrides that", name(kind))));
        stored
    }
}
