//! What an evaluation tells the user of its imports and simulations, although nothing fails.

use std::collections::HashMap;

use super::{Imported, NodeContext, for_node, stepped};
use crate::Result;
use crate::graph::Program;

/// The files of a node by parameter, or `None` if the evaluation does not use that node.
pub type FilesOf<'a> = dyn Fn(usize) -> Option<&'a HashMap<String, Imported>> + 'a;

/// The notes and the warnings for the report.
pub fn remarks(
    program: &Program,
    files_of: &FilesOf<'_>,
    is_used_as_land: &dyn Fn(usize) -> bool,
) -> Result<[Vec<String>; 2]> {
    let (mut notes, mut warnings, mut stepped_warnings) = (Vec::new(), Vec::new(), Vec::new());
    for (index, node) in program.nodes.iter().enumerate() {
        let (Some(files), context) = (files_of(index), NodeContext::new(&program.world, node)) else { continue };
        if node.is_import() {
            let [own_notes, own_warnings] = files["path"].remarks(context, is_used_as_land(index))?;
            notes.extend(own_notes);
            warnings.extend(own_warnings);
        }
        stepped_warnings.extend(stepped::of(node).and_then(|stepped| stepped.warning(context)));
    }
    Ok([notes, [warnings, coarse_simulations(program, files_of), stepped_warnings].concat()])
}

/// A warning for each single-scale simulation that is much coarser than a file that feeds it.
fn coarse_simulations(program: &Program, files_of: &FilesOf<'_>) -> Vec<String> {
    const MUCH: f64 = 3.0;
    let world = &program.world;
    let context = |index: usize| NodeContext::new(world, &program.nodes[index]);
    let warning = |index: usize| {
        let solver = files_of(index).map(|_| for_node(&program.nodes[index]))?;
        let cell_m = world.cell_m(solver.own_lattice(context(index)).filter(|_| solver.is_single_scale())?);
        if cell_m < MUCH * world.cell_m(world.resolution - 1) {
            return None;
        }
        let upstream = program.upstream_of([index]);
        let imports = (0..index).filter(|&other| upstream[other] && program.nodes[other].is_import());
        let placed = |other: usize| files_of(other)?["path"].land(context(other)).ok()?.placement(context(other)).ok();
        let spacings = imports.filter_map(placed).map(|placement| placement.spacing_m);
        let finest = spacings
            .map(|[east, north]| east.max(north))
            .min_by(f64::total_cmp)
            .filter(|finest| cell_m >= MUCH * finest)?;
        let message = format!(
            "it runs on cells of {cell_m:.1} m, but its imported input has samples {finest:.1} m apart; lower `cell_size` to use them"
        );
        Some(program.nodes[index].place.with_message(message).to_string())
    };
    (0..program.nodes.len()).filter_map(warning).collect()
}
