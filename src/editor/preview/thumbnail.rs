//! A node's first output as a small picture.

use egui::{Color32, ColorImage};
use glam::{Vec2, Vec3};

use crate::World;
use crate::catalog::PortType;
use crate::drawing::geometry;
use crate::shapes::Shapes;
use crate::value::color;
use crate::view::{Plane, Scale, Subject, ramps};

/// `color`, hillshaded by one sample of `land`. Below sea level, the sea's colour.
fn lit(color: color::Srgb, land: &Plane, index: usize, world: &World) -> color::Srgb {
    if world.sea_level.is_some_and(|level| land.values[index] < level as f32) {
        return ramps::SEA;
    }
    let (grid, index) = (land.field.grid(), index as u32);
    let (at, cell_m) =
        (Vec2::new((index % grid.size[0]) as f32, (index / grid.size[0]) as f32), world.cell_m(grid.cells) as f32);
    // Rows run south, so this is lit from the north-west.
    let rise = |axis: Vec2| (land.at(at + axis) - land.at(at - axis)) / (2.0 * cell_m);
    let facing = Vec3::new(rise(Vec2::X), rise(Vec2::Y), 0.7).normalize().dot(Vec3::new(0.5, 0.5, 0.7));
    color.map(|channel| (f32::from(channel) * (0.35 + 0.75 * facing.max(0.0))) as u8)
}

/// The output in view, hillshaded by its terrain.
pub fn of_subject(subject: &Subject) -> ColorImage {
    let Some(drape) = &subject.drape else {
        return draw(std::slice::from_ref(subject.shown()), PortType::Height, &subject.world);
    };
    let mut image = draw(&drape.planes, drape.port_type, &subject.world);
    for (land, (index, pixel)) in subject.land.iter().cycle().zip(image.pixels.iter_mut().enumerate()) {
        *pixel = crate::editor::theme::srgb(lit([pixel.r(), pixel.g(), pixel.b()], land, index, &subject.world));
    }
    image
}

/// The lines of `shapes` on a dark ground, with `cells` along the world's longer side.
pub fn of_shapes(shapes: &Shapes, world: &World, cells: u32) -> ColorImage {
    let (size, cell_m) = (world.whole(cells).size.map(|side| side as usize), world.cell_m(cells) as f32);
    let (mut image, corner) = (
        ColorImage::filled(size, Color32::from_gray(28)),
        Vec2::from(world.size.map(|side| side as f32)) * Vec2::new(-0.5, 0.5),
    );
    for shape in &shapes.list {
        for place in geometry::resampled(&shape.line(), 0.7 * cell_m) {
            let at = ((place - corner) / cell_m * Vec2::new(1.0, -1.0)).round();
            if at.min_element() >= 0.0 && (at.x as usize) < size[0] && (at.y as usize) < size[1] {
                image[(at.x as usize, at.y as usize)] = crate::editor::theme::srgb(shape.role.color());
            }
        }
    }
    image
}

pub fn draw(planes: &[Plane], port_type: PortType, world: &World) -> ColorImage {
    let plane = &planes[0];
    let size = plane.field.grid().size.map(|side| side as usize);
    let scale = Scale::of(plane, port_type);
    let ramp = if port_type == PortType::Height { &ramps::HEIGHTS } else { ramps::of(port_type) };
    let colors: Vec<_> = (0..=255).map(|step| ramp.at(f64::from(step) / 255.0)).collect();
    let pixel = |index: usize| {
        let step = (scale.share(plane.values[index]) * 255.0) as u8;
        let [red, green, blue] = match port_type {
            _ if port_type.is_picture() => [0, 1, 2].map(|channel| color::from_linear(planes[channel].values[index])),
            PortType::Mask => [step; 3],
            PortType::Height => lit(colors[usize::from(step)], plane, index, world),
            _ => colors[usize::from(step)],
        };
        Color32::from_rgb(red, green, blue)
    };
    ColorImage::new(size, (0..plane.values.len()).map(pixel).collect())
}
