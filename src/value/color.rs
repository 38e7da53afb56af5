//! Colours as files write them, and gradients of them. Mixing is done in linear light.

use crate::Value;

/// Red, green and blue in sRGB.
pub type Srgb = [u8; 3];

pub fn to_linear(channel: u8) -> f32 {
    let value = f32::from(channel) / 255.0;
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

/// The sRGB value, from 0 to 1, of an amount of light.
pub fn encoded(light: f32) -> f32 {
    if light <= 0.003_130_8 { light.max(0.0) * 12.92 } else { 1.055 * light.min(1.0).powf(1.0 / 2.4) - 0.055 }
}

pub fn from_linear(light: f32) -> u8 {
    (encoded(light) * 255.0).round() as u8
}

pub fn to_text([red, green, blue]: Srgb) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

pub fn parse(text: &str) -> Option<Srgb> {
    let digits =
        text.strip_prefix('#').filter(|rest| rest.len() == 6 && rest.chars().all(|c| c.is_ascii_hexdigit()))?;
    let [_, red, green, blue] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    Some([red, green, blue])
}

/// Colours at positions from 0 to 1, in order. There is at least one.
#[derive(Debug, Clone, PartialEq)]
pub struct Gradient(pub Vec<(f64, Srgb)>);

impl Gradient {
    /// Reads a list such as `[(0, "#203018"), (1, "#ffffff")]`.
    pub fn from_value(value: &Value) -> Option<Self> {
        let stop = |stop: &Value| match stop.list()? {
            [position, color] => Some((position.number()?, parse(color.text()?)?)),
            _ => None,
        };
        value.list().filter(|stops| !stops.is_empty())?.iter().map(stop).collect::<Option<_>>().map(Self)
    }

    pub fn to_value(&self) -> Value {
        let stop = |&(position, color): &(f64, Srgb)| (position, to_text(color));
        self.0.iter().map(stop).collect::<Vec<_>>().into()
    }

    /// The colour at `position`, in linear light.
    pub fn light_at(&self, position: f64) -> [f32; 3] {
        let next = self.0.partition_point(|(stop, _)| *stop <= position);
        let ((start, before), (end, after)) = (self.0[next.saturating_sub(1)], self.0[next.min(self.0.len() - 1)]);
        let share = if end > start { ((position - start) / (end - start)) as f32 } else { 0.0 };
        [0, 1, 2].map(|channel| to_linear(before[channel]) * (1.0 - share) + to_linear(after[channel]) * share)
    }

    pub fn at(&self, position: f64) -> Srgb {
        self.light_at(position).map(from_linear)
    }
}
