//! What a solver is given to run one step.

use std::collections::HashMap;

use super::{Blocks, Imported, Need, NodeContext, Part};
use crate::gpu::{Buffer, Field, Recorder};
use crate::{Grid, Result};

/// A cache of a node's results on one lattice that lasts while its strokes change.
pub trait Memo {
    fn recall(&self, strokes: blake3::Hash) -> Option<Field>;
    fn keep(&self, strokes: blake3::Hash, canvas: Field);
}

/// For a job that has no strokes.
impl Memo for () {
    fn recall(&self, _: blake3::Hash) -> Option<Field> {
        None
    }

    fn keep(&self, _: blake3::Hash, _: Field) {}
}

/// One part of one node on one grid, with all that it needs at hand.
pub struct Job<'a, 'r> {
    pub context: NodeContext<'a>,
    pub part: Part,
    pub grid: Grid,
    pub gpu: &'a mut Recorder<'r>,
    /// Each need with its fields, which may hold more than the window asked for.
    pub given: Vec<(&'a Need, Vec<Field>)>,
    /// The node's files, by parameter.
    pub files: &'a HashMap<String, Imported>,
    /// The journal, and the first word of this job's record in it.
    pub journal: (&'a Buffer, u32),
    pub memo: &'a dyn Memo,
    /// Takes the share of the job that is done.
    pub progress: &'a dyn Fn(f32),
}

impl Job<'_, '_> {
    /// A field of the state that was asked for as `name`, and the window of it that may be read.
    pub(super) fn plane(&self, name: &str, index: usize) -> Option<(Field, Grid)> {
        self.given.iter().filter(|(need, _)| need.name == name).find_map(|(need, fields)| match need.part {
            Part::Plane(plane) => (plane == index).then(|| (fields[0].clone(), need.grid)),
            _ => Some((fields.get(index)?.clone(), need.grid)),
        })
    }

    /// A field of the state, filtered down until it is at most twice as fine as the job's grid.
    pub(super) fn state_to_read(&mut self, index: usize) -> Result<(Field, Grid)> {
        let (mut state, mut window) = self.plane("state", index).expect("an output asks for the state that it reads");
        while window.cells > self.grid.cells * 2 && !self.context.world.is_planet() {
            let mut halve =
                self.pointwise("simulation/state.wgsl", self.context.world.whole(window.cells / 2), false)?;
            halve.read_state("state", &(state, window));
            window = halve.grid;
            state = halve.draw(self.gpu, 8.0)?;
        }
        Ok((state, window))
    }

    /// The block that is being solved, if the job is one.
    pub(super) fn block(&self) -> Option<(Blocks, [u32; 2])> {
        let Part::Block(block) = self.part else { return None };
        Some((self.context.blocks(self.grid.cells)?, block))
    }

    /// The world's column and row of the sample that the job's shaders call (0, 0).
    pub(super) fn shift(&self) -> [f64; 2] {
        self.block().map_or([0.0; 2], |(blocks, block)| blocks.corner(block))
    }

    /// The fields of the need called `name`; none if there was no such need.
    pub(super) fn given(&self, name: &str) -> &[Field] {
        self.given.iter().find(|(need, _)| need.name == name).map_or(&[], |(_, fields)| fields)
    }
}
