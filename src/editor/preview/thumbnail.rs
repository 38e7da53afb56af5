//! A node's first output as a small picture.

use egui::{Color32, ColorImage};
use glam::{Vec2, Vec3};

use crate::catalog::PortType;
use crate::view::{Plane, ramps};
use crate::{World, color};

pub fn draw(planes: &[Plane], port_type: PortType, world: &World) -> ColorImage {
    let plane = &planes[0];
    let grid = plane.field.grid();
    let (size, cell_m) = (grid.size.map(|side| side as usize), world.cell_m(grid.cells) as f32);
    let [low, high] = plane.scale(port_type);
    let sea = world.sea_level.map_or(f32::MIN, |level| level as f32);
    let ramp = if port_type == PortType::Height { &ramps::HEIGHTS } else { ramps::of(port_type) };
    let colors: Vec<_> = (0..=255).map(|step| ramp.at(f64::from(step) / 255.0)).collect();
    let pixel = |index: usize| {
        let (value, at) = (plane.values[index], Vec2::new((index % size[0]) as f32, (index / size[0]) as f32));
        let step = ((value - low) / (high - low) * 255.0) as u8;
        let [red, green, blue] = match port_type {
            _ if port_type.is_picture() => [0, 1, 2].map(|channel| color::from_linear(planes[channel].values[index])),
            PortType::Mask => [step; 3],
            PortType::Height if value < sea => ramps::SEA,
            PortType::Height => {
                // Rows run south, so this is lit from the north-west.
                let rise = |axis: Vec2| (plane.at(at + axis) - plane.at(at - axis)) / (2.0 * cell_m);
                let facing = Vec3::new(rise(Vec2::X), rise(Vec2::Y), 0.7).normalize().dot(Vec3::new(0.5, 0.5, 0.7));
                colors[usize::from(step)].map(|channel| (f32::from(channel) * (0.35 + 0.75 * facing.max(0.0))) as u8)
            }
            _ => colors[usize::from(step)],
        };
        Color32::from_rgb(red, green, blue)
    };
    ColorImage::new(size, (0..plane.values.len()).map(pixel).collect())
}
