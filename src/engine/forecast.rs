//! Looks ahead at a series of batches: which blocks they need and until when, and how much GPU memory they take.

use std::collections::HashMap;

use super::plan::{Plan, Step};
use super::spill_store::Demand;
use crate::Grid;
use crate::graph::{Program, Wire};
use crate::solvers::Part;

/// A block that some batches need.
pub struct NeededBlock {
    pub step: Step,
    pub demand: Demand,
}

/// Every block that the batches need, each after the blocks that it is computed from. A block is computed for the
/// first batch that needs it, so that is also when its own source blocks are needed.
pub fn needed_blocks(program: &Program, batches: &[Vec<Step>]) -> Vec<NeededBlock> {
    type Positions = HashMap<(usize, Part, u32), usize>;
    fn visit(program: &Program, plan: &Plan, batch: usize, positions: &mut Positions, blocks: &mut Vec<NeededBlock>) {
        for stored in plan.stored() {
            let step = stored.block(program);
            let name = (step.node, step.part, step.grid.cells);
            if !positions.contains_key(&name) {
                visit(program, &Plan::new(program, &[step], true), batch, positions, blocks);
                positions.insert(name, blocks.len());
                blocks.push(NeededBlock { step, demand: Demand::default() });
            }
            let demand = &mut blocks[positions[&name]].demand;
            demand.last_batch = batch;
            demand.planes |= if let Part::BlockPlane(_, plane) = stored.part { 1 << plane } else { u32::MAX };
        }
    }
    let (mut positions, mut blocks) = (Positions::new(), Vec::new());
    for (batch, targets) in batches.iter().enumerate() {
        visit(program, &Plan::new(program, targets, true), batch, &mut positions, &mut blocks);
    }
    blocks
}

fn steps(program: &Program, targets: &[(Wire, Grid)]) -> Vec<Step> {
    targets.iter().map(|&(wire, grid)| Step::cacheable_output(program, wire, grid)).collect()
}

/// An upper bound on the GPU memory that the batches take when they run one after another.
pub fn peak_bytes(program: &Program, batches: &[Vec<(Wire, Grid)>]) -> u64 {
    let batches: Vec<_> = batches.iter().map(|targets| steps(program, targets)).collect();
    let blocks = needed_blocks(program, &batches).into_iter().map(|block| vec![block.step]);
    blocks.chain(batches).map(|targets| Plan::new(program, &targets, true).peak_bytes(program)).max().unwrap_or(0)
}

/// Whether one batch is sure to fit in `bytes` and the adapter's `limits`, not counting the blocks that it reads.
pub fn fits(program: &Program, targets: &[(Wire, Grid)], bytes: u64, limits: &wgpu::Limits) -> bool {
    let plan = Plan::new(program, &steps(program, targets), true);
    let fits_adapter = |grid: Grid| {
        grid.size[0].max(grid.size[1]) <= limits.max_texture_dimension_2d
            && 4 * grid.samples() <= limits.max_storage_buffer_binding_size
    };
    plan.steps.node_weights().all(|step| fits_adapter(step.grid)) && plan.peak_bytes(program) <= bytes
}
