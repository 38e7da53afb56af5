//! The sizes that an Unreal Landscape can have, and the numbers for its import dialog.

use super::{Axes, Conventions, GameEngine, Layout, rounded};
use crate::World;
use crate::formats::write::{Container, Format};

/// The most components along a side that Unreal's documents recommend.
const MAX_COMPONENTS: u32 = 32;

/// The shape of a Landscape's components. A side of the Landscape is a whole number of them, and one sample more.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Component {
    /// The sections along each side: 1 or 2.
    sections: u32,
    section_quads: u32,
}

const fn component(sections: u32, section_quads: u32) -> Component {
    Component { sections, section_quads }
}

/// In order of preference. An even number of equal tiles has an even total size, which only a component of one section
/// allows.
const COMPONENTS: [Component; 8] = [
    component(2, 63),
    component(2, 127),
    component(1, 127),
    component(1, 63),
    component(2, 255),
    component(1, 255),
    component(1, 31),
    component(1, 7),
];

impl Component {
    fn quads(self) -> u32 {
        self.sections * self.section_quads
    }

    /// The tile size nearest to `desired` for which `tiles` of them side by side make whole components, if there is
    /// one.
    fn tile_size(self, desired: f64, tiles: u32) -> Option<u32> {
        let least = (2..self.quads() + 2).find(|size| size * tiles % self.quads() == 1)?;
        Some(least + ((desired - f64::from(least)) / f64::from(self.quads())).round().max(0.0) as u32 * self.quads())
    }
}

pub struct Unreal;

impl GameEngine for Unreal {
    fn conventions(&self) -> Conventions {
        Conventions {
            name: "Unreal",
            height_file: "height.png",
            height_format: Format::new(Container::Png, 16),
            height_channels: 1,
            first_row: None,
            green_is_north: false,
            fewer_splat_samples: 0,
            color_alpha: None,
            axes: Axes::UpwardZ,
            units_per_metre: 100.0,
        }
    }

    /// Unreal places equal tiles side by side, with no shared edge, and their total must be a valid Landscape size.
    fn layout(&self, world: &World, samples: u32, tiles: [u32; 2]) -> Result<Layout, String> {
        let tile_m = [0, 1].map(|axis| world.size[axis] / f64::from(tiles[axis]));
        let desired = tile_m.map(|side| side / tile_m[0].max(tile_m[1]) * f64::from(samples - 1) + 1.0);
        let sized = |component: Component| {
            Some((component, [component.tile_size(desired[0], tiles[0])?, component.tile_size(desired[1], tiles[1])?]))
        };
        // Prefer few enough components, then a size within a tenth of the desired one, then the order of the list.
        let cost = |(component, size): &(Component, [u32; 2])| {
            let components = (size[0] * tiles[0]).max(size[1] * tiles[1]) / component.quads();
            let longer = usize::from(tile_m[1] > tile_m[0]);
            let miss = (f64::from(size[longer]) / desired[longer]).ln().abs();
            (components.max(MAX_COMPONENTS), (miss * 10.0) as u32)
        };
        let (_, size) = COMPONENTS
            .into_iter()
            .filter_map(sized)
            .min_by_key(cost)
            .ok_or("this number of equal tiles cannot add up to a valid Landscape size")?;
        let cell_m = [0, 1].map(|axis| world.size[axis] / f64::from(size[axis] * tiles[axis] - 1));
        Ok(Layout { size, cell_m, tiles, shares_edges: false })
    }

    /// The lines describe the whole set of tiles.
    fn settings(
        &self,
        _: &World,
        layout: &Layout,
        file_of: &dyn Fn([u32; 2]) -> String,
        low: f64,
        span: f64,
    ) -> ([f64; 2], Vec<String>) {
        let [columns, rows] = layout.total();
        let divides =
            |component: &Component| (columns - 1) % component.quads() == 0 && (rows - 1) % component.quads() == 0;
        let count = |component: &Component| (columns.max(rows) / component.quads()).max(MAX_COMPONENTS);
        let component = COMPONENTS.into_iter().filter(divides).min_by_key(count).unwrap_or(COMPONENTS[0]);
        let Component { sections, section_quads } = component;
        let scale = rounded(span * 100.0 * 128.0 / 65535.0, 4, f64::ceil);
        let [x, y] = layout.cell_m.map(|metres| rounded(metres * 100.0, 5, f64::round));
        let mut lines = vec![
            "Unreal: Landscape mode, Manage, New, Import from File".to_owned(),
            format!("Heightmap File: {}, with Flip Y Axis off", file_of([0; 2])),
            format!("Location Z: {}", rounded(100.0 * low + 256.0 * scale, 4, f64::round)),
            "Location X and Y: 0, which centres the landscape on the origin".to_owned(),
            format!("Scale: X = {x}, Y = {y}, Z = {scale}"),
            format!(
                "Section Size: {section_quads} x {section_quads} quads; Sections Per Component: {sections} x {sections}"
            ),
            format!("Number of Components: {} x {}", (columns - 1) / component.quads(), (rows - 1) / component.quads()),
            format!("Overall Resolution: {columns} x {rows}"),
        ];
        if layout.tiles != [1; 2] {
            let ([across, down], [width, height]) = (layout.tiles, layout.size);
            lines
                .push(format!("Tiles: {across} x {down}, each of {width} x {height}; let Unreal import the whole set"));
        }
        ([low, low + scale * 65535.0 / 12_800.0], lines)
    }
}
