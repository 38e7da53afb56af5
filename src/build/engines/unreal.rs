//! The sizes that an Unreal Landscape can have, and the numbers for its import dialog.

use super::{Layout, typed};
use crate::World;

/// The most components along a side that Unreal's documents recommend.
const MOST_COMPONENTS: u32 = 32;

/// The shape of a Landscape's components. A side of the Landscape is a whole number of them, and one sample more.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Component {
    /// Along each side: 1 or 2.
    sections: u32,
    section_quads: u32,
}

const fn component(sections: u32, section_quads: u32) -> Component {
    Component { sections, section_quads }
}

/// Best first. An even number of equal tiles has an even total, which only a component of one section can give.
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

    /// The tile size nearest to `wanted` of which `tiles` side by side make whole components, if there is one.
    fn tile_size(self, wanted: f64, tiles: u32) -> Option<u32> {
        let least = (2..self.quads() + 2).find(|size| size * tiles % self.quads() == 1)?;
        Some(least + ((wanted - f64::from(least)) / f64::from(self.quads())).round().max(0.0) as u32 * self.quads())
    }
}

/// Unreal sets equal tiles side by side, with no shared edge, and their total must be a legal size. `samples` are wanted
/// along a tile's longer side.
pub fn layout(world: &World, samples: u32, tiles: [u32; 2]) -> Option<Layout> {
    let tile_m = [0, 1].map(|axis| world.size[axis] / f64::from(tiles[axis]));
    let wanted = tile_m.map(|side| side / tile_m[0].max(tile_m[1]) * f64::from(samples - 1) + 1.0);
    let sized = |component: Component| {
        Some((component, [component.tile_size(wanted[0], tiles[0])?, component.tile_size(wanted[1], tiles[1])?]))
    };
    // Few enough components come first, then a size within a tenth of the one wanted, then the order of the list.
    let cost = |(component, size): &(Component, [u32; 2])| {
        let components = (size[0] * tiles[0]).max(size[1] * tiles[1]) / component.quads();
        let longer = usize::from(tile_m[1] > tile_m[0]);
        let miss = (f64::from(size[longer]) / wanted[longer]).ln().abs();
        (components.max(MOST_COMPONENTS), (miss * 10.0) as u32)
    };
    let (_, size) = COMPONENTS.into_iter().filter_map(sized).min_by_key(cost)?;
    let cell_m = [0, 1].map(|axis| world.size[axis] / f64::from(size[axis] * tiles[axis] - 1));
    Some(Layout { size, cell_m, tiles, shares_edges: false })
}

/// What 0 and full scale mean, and the lines for the dialog, which describe the whole set of tiles.
pub fn settings(layout: &Layout, first_file: &str, low: f64, span: f64) -> ([f64; 2], Vec<String>) {
    let [columns, rows] = layout.total();
    let divides = |component: &Component| (columns - 1) % component.quads() == 0 && (rows - 1) % component.quads() == 0;
    let count = |component: &Component| (columns.max(rows) / component.quads()).max(MOST_COMPONENTS);
    let component = COMPONENTS.into_iter().filter(divides).min_by_key(count).unwrap_or(COMPONENTS[0]);
    let Component { sections, section_quads } = component;
    let scale = typed(span * 100.0 * 128.0 / 65535.0, 4, f64::ceil);
    let [x, y] = layout.cell_m.map(|metres| typed(metres * 100.0, 5, f64::round));
    let mut lines = vec![
        "Unreal: Landscape mode, Manage, New, Import from File".to_owned(),
        format!("Heightmap File: {first_file}, with Flip Y Axis off"),
        format!("Location Z: {}", typed(100.0 * low + 256.0 * scale, 4, f64::round)),
        format!("Scale: X = {x}, Y = {y}, Z = {scale}"),
        format!(
            "Section Size: {section_quads} x {section_quads} quads; Sections Per Component: {sections} x {sections}"
        ),
        format!("Number of Components: {} x {}", (columns - 1) / component.quads(), (rows - 1) / component.quads()),
        format!("Overall Resolution: {columns} x {rows}"),
    ];
    if layout.tiles != [1; 2] {
        let ([across, down], [width, height]) = (layout.tiles, layout.size);
        lines.push(format!("Tiles: {across} x {down}, each of {width} x {height}; let Unreal import the whole set"));
    }
    ([low, low + scale * 65535.0 / 12_800.0], lines)
}
