//! The colour scales that the shaders, legends and thumbnails share.

use std::sync::LazyLock;

use crate::catalog::PortType;
use crate::value::color::{Gradient, Srgb};

fn evenly_spaced(colors: &[Srgb]) -> Gradient {
    Gradient(
        colors.iter().enumerate().map(|(index, color)| (index as f64 / (colors.len() - 1) as f64, *color)).collect(),
    )
}

/// The number of colours that a shader gets for each ramp. Every ramp's stops fall exactly on these.
pub const COLORS: usize = 21;

pub const SEA: Srgb = [92, 140, 180];
/// From the lowest dry land to the highest.
pub static HEIGHTS: LazyLock<Gradient> = LazyLock::new(|| {
    evenly_spaced(&[[96, 142, 98], [146, 172, 112], [206, 200, 138], [196, 160, 112], [166, 134, 116], [238, 234, 230]])
});
/// The ramp for data. Its lightness rises steadily, so it also works in greyscale.
static DATA: LazyLock<Gradient> =
    LazyLock::new(|| evenly_spaced(&[[44, 48, 104], [44, 104, 148], [52, 160, 140], [150, 204, 92], [250, 232, 110]]));
/// A mask's 0 is the colour of clay.
static MASK: LazyLock<Gradient> = LazyLock::new(|| evenly_spaced(&[[150, 152, 156], [214, 150, 96], [255, 112, 24]]));

/// The colour ramp for a draped output of this type.
pub fn of(port_type: PortType) -> &'static Gradient {
    if port_type == PortType::Mask { &MASK } else { &DATA }
}

/// A ramp as a shader takes it, in linear light.
pub fn colors(ramp: &Gradient) -> [[f32; 4]; COLORS] {
    std::array::from_fn(|index| {
        let [red, green, blue] = ramp.light_at(index as f64 / (COLORS - 1) as f64);
        [red, green, blue, 1.0]
    })
}
