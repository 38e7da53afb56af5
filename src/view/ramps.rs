//! The colour scales that the shaders, legends and thumbnails share.

use std::sync::LazyLock;

use crate::catalog::PortType;
use crate::value::color::{Gradient, Srgb};

fn even(colors: &[Srgb]) -> Gradient {
    Gradient(
        colors.iter().enumerate().map(|(index, color)| (index as f64 / (colors.len() - 1) as f64, *color)).collect(),
    )
}

pub const SEA: Srgb = [92, 140, 180];
/// From the lowest dry land to the highest.
pub static HEIGHTS: LazyLock<Gradient> = LazyLock::new(|| {
    even(&[[96, 142, 98], [146, 172, 112], [206, 200, 138], [196, 160, 112], [166, 134, 116], [238, 234, 230]])
});
/// Its lightness rises steadily, so it reads in grey too.
static DATA: LazyLock<Gradient> =
    LazyLock::new(|| even(&[[44, 48, 104], [44, 104, 148], [52, 160, 140], [150, 204, 92], [250, 232, 110]]));
/// A mask's 0 is the colour of clay.
static MASK: LazyLock<Gradient> = LazyLock::new(|| even(&[[150, 152, 156], [214, 150, 96], [255, 112, 24]]));

/// The scale for numbers of this type when they are draped.
pub fn of(port_type: PortType) -> &'static Gradient {
    if port_type == PortType::Mask { &MASK } else { &DATA }
}
