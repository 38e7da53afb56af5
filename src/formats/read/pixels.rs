//! Reduces the channels of a picture to one number for each pixel.

use super::{Scale, Stored, packed};
use crate::formats::Raster;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Channel {
    /// Grey, unless the picture clearly uses one of the packings.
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
    /// The tiles of Japan's Geospatial Information Authority.
    Gsi,
}

impl Channel {
    pub const NAMES: [(&str, Self); 10] = [
        ("auto", Self::Auto),
        ("grey", Self::Grey),
        ("red", Self::Red),
        ("green", Self::Green),
        ("blue", Self::Blue),
        ("alpha", Self::Alpha),
        ("red_green", Self::RedGreen),
        ("terrain_rgb", Self::TerrainRgb),
        ("terrarium", Self::Terrarium),
        ("gsi", Self::Gsi),
    ];

    pub(super) fn is_packed(self) -> bool {
        self == Self::RedGreen || self.packing_name().is_some()
    }

    /// The display name of a packing that encodes metres.
    fn packing_name(self) -> Option<&'static str> {
        match self {
            Self::TerrainRgb => Some("Terrain-RGB"),
            Self::Terrarium => Some("Terrarium"),
            Self::Gsi => Some("Japan's GSI tiles"),
            _ => None,
        }
    }

    /// Which of a file's `bands` this channel selects, counted from 0.
    pub(super) fn band(self, bands: usize) -> usize {
        let wanted = [Self::Red, Self::Green, Self::Blue, Self::Alpha].iter().position(|channel| *channel == self);
        wanted.filter(|band| *band < bands).unwrap_or(0)
    }
}

/// Gathers a picture's pixels into a raster, in any order.
pub struct Canvas {
    raster: Raster,
    channel: Channel,
    scale: Scale,
    /// Whether 8-bit colours are kept unreduced until every pixel is in, so that a packing can be detected and
    /// unpacked.
    keeps_colours: bool,
    has_colour_channels: bool,
    is_coloured: bool,
    /// A packed pixel with this in all of red, green and blue is void.
    pub void_colour: Option<f32>,
}

impl Canvas {
    /// Pixels have `channels` values: grey, grey and alpha, RGB or RGBA.
    pub fn new(size: [u32; 2], channels: usize, scale: Scale, channel: Channel) -> Result<Self, String> {
        let is_rgb8 = channels >= 3 && scale == Scale::Integer(255.0);
        if channel.is_packed() && !is_rgb8 {
            return Err("this `channel` unpacks heights from 8-bit RGB, but the file is not 8-bit RGB".to_owned());
        }
        Ok(Self {
            raster: Raster::blank(size)?,
            channel,
            scale,
            keeps_colours: channel.is_packed() || (is_rgb8 && channel == Channel::Auto),
            has_colour_channels: channels >= 3 && matches!(scale, Scale::Integer(_)),
            is_coloured: false,
            void_colour: None,
        })
    }

    pub fn put(&mut self, column: usize, row: usize, pixel: &[f32]) {
        let colour = if let [red, green, blue, ..] = *pixel { [red, green, blue] } else { [pixel[0]; 3] };
        let is_grey = colour.iter().all(|value| value.to_bits() == colour[0].to_bits());
        self.is_coloured |= !is_grey;
        let index = row * self.raster.width() + column;
        self.raster.samples[index] = match (self.channel, self.scale) {
            _ if self.keeps_colours => {
                packed::stored(colour, pixel.get(3) == Some(&0.0) || (is_grey && self.void_colour == Some(colour[0])))
            }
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

    /// Returns the raster. Fails if the picture has packed heights and the packing is ambiguous.
    pub fn finish(self, format: &str) -> Result<Stored, String> {
        let may_be_packed = self.keeps_colours && self.is_coloured && self.channel == Channel::Auto;
        let guessed = if may_be_packed { packed::recognise(&self.raster)? } else { None };
        let channel = guessed.unwrap_or(self.channel);
        let mut stored = Stored::new(self.raster, self.scale, format);
        (stored.is_picture_of_colours, stored.packing) = (self.has_colour_channels, guessed);
        if self.keeps_colours {
            stored.raster.samples.iter_mut().for_each(|sample| *sample = packed::unpack(*sample, channel));
        }
        match channel {
            Channel::RedGreen => stored.scale = Scale::Integer(65535.0),
            _ if channel.is_packed() => stored.scale = Scale::Length { is_whole: false },
            Channel::Auto if self.is_coloured => {
                let taken = if matches!(self.scale, Scale::Integer(_)) { "their mean" } else { "the first" };
                stored.notes.push(format!("its channels differ, and {taken} is taken; `channel` chooses one"));
            }
            _ => {}
        }
        let name = guessed.and_then(Channel::packing_name);
        stored.notes.extend(name.map(|name| format!("it is read as {name}; `channel` overrides that")));
        Ok(stored)
    }
}
