//! A node in its world: its settings, and the needs that solvers make of them.

use super::{Blocks, Need, Part, for_node};
use crate::drawing::Curve;
use crate::gpu::Surface;
use crate::graph::{Resolved, Seeding};
use crate::{Fault, Grid, Result, Value, World};

/// Level 257 is what a node sees of the whole world.
const OVERVIEW_CELLS: u32 = 256;

#[derive(Clone, Copy)]
pub struct NodeContext<'a> {
    pub world: &'a World,
    pub node: &'a Resolved,
}

impl<'a> NodeContext<'a> {
    pub fn new(world: &'a World, node: &'a Resolved) -> Self {
        Self { world, node }
    }

    /// A number parameter, unless it is `"auto"`.
    pub fn optional(&self, name: &str) -> Option<f64> {
        self.node.value(name).number()
    }

    pub fn number(&self, name: &str) -> f64 {
        self.optional(name).unwrap_or_default()
    }

    pub fn flag(&self, name: &str) -> bool {
        *self.node.value(name) == Value::Bool(true)
    }

    pub fn choice(&self, name: &str) -> &str {
        self.node.value(name).text().unwrap_or_default()
    }

    pub(super) fn curves(&self) -> Result<Vec<Curve>> {
        Ok(Curve::list(self.node.value("curves")).map_err(Fault::new)?)
    }

    /// The world's seed mixed with a node's own.
    pub fn mixed_seed(&self, own: &Value) -> u32 {
        let Seeding { world, shift } = self.node.seeding;
        let words = [world, (own.number().unwrap_or_default() as u32).wrapping_add(shift).into()].map(u64::to_le_bytes);
        let [a, b, c, d, ..] = *blake3::hash(words.as_flattened()).as_bytes();
        u32::from_le_bytes([a, b, c, d])
    }

    pub(super) fn cell_m(&self, grid: Grid) -> f64 {
        self.world.cell_m(grid.cells)
    }

    /// What a shader over `grid` is compiled for.
    pub(super) fn surface(&self, grid: Grid) -> Surface {
        match (self.world.is_planet(), self.world.wraps()) {
            (true, _) if grid.is_stack() => Surface::Stack,
            (true, _) => Surface::Face,
            (_, true) => Surface::Wrapping,
            _ => Surface::Flat,
        }
    }

    pub(super) fn overview(&self) -> Grid {
        self.world.whole(OVERVIEW_CELLS.min(self.world.resolution - 1))
    }

    /// A window of the input `name`. The need is dropped if nothing is wired there.
    pub(super) fn input(&self, name: &str, grid: Grid) -> Option<Need> {
        let input = self.node.kind.input(name).filter(|&input| self.node.inputs[input].is_some())?;
        let part = if self.world.is_planet() && grid.is_stack() { Part::Joined(0) } else { Part::Output(0) };
        Some(Need { name: name.to_owned(), input: Some(input), part, grid })
    }

    pub(super) fn inputs(&self, names: &[&str], grid: Grid) -> Vec<Need> {
        names.iter().filter_map(|name| self.input(name, grid)).collect()
    }

    /// Every wired input on `grid`. A block that is wider than a world that wraps needs each sample only once.
    pub(super) fn all_inputs(&self, grid: Grid) -> Vec<Need> {
        let grid = self.world.window_under(grid, grid.cells, 0.0);
        self.node.kind.inputs.iter().filter_map(|input| self.input(&input.name, grid)).collect()
    }

    /// How the node's state is cut up on the lattice with `cells`, unless it is solved whole.
    pub fn blocks(&self, cells: u32) -> Option<Blocks> {
        Blocks::of(self.world, cells, for_node(self.node).whole_cells(*self)?)
    }

    /// The node's own state, of which the `planes` are read within `window`.
    pub(super) fn state(&self, name: &str, planes: impl IntoIterator<Item = usize>, window: Grid) -> Vec<Need> {
        let parts = match self.blocks(window.cells) {
            Some(_) => planes.into_iter().map(Part::Plane).collect(),
            None => vec![Part::State],
        };
        parts.into_iter().map(|part| Need::own(part, window).named(name)).collect()
    }

    /// The window of the lattice with `cells` from which the samples of `grid` are resampled.
    pub(super) fn under(&self, grid: Grid, cells: u32) -> Grid {
        const TAPS: f64 = 4.0;
        if cells > 2 * grid.cells { self.world.solved_whole(cells) } else { self.world.window_under(grid, cells, TAPS) }
    }
}
