//! The whole check of a graph: its document, its users' shaders, its simulations, the files that it reads, and its exports.

use super::{Common, Tile, paths, plan, tiled};
use crate::graph::{Program, Resolved};
use crate::solvers::NodeContext;
use crate::{Error, Graph, Result, solvers};

/// Plans an export as a build would. Its last tile is as large as any.
fn check_export(program: &Program, node: &Resolved, tiles: Option<[u32; 2]>) -> Result<()> {
    let tile = tiles.filter(|_| tiled::is_tiled(node)).and_then(|count| Tile::all(count).last()).unwrap_or(Tile::WHOLE);
    let common = Common::default();
    plan(program, node, tile, &common)?.is_spooled(&program.world).map(drop)
}

/// As [`Graph::check`], for a build in so many `tiles`, whose exports may be larger.
pub fn check_for(graph: &Graph, tiles: Option<[u32; 2]>) -> Result<()> {
    let mut program = diagnosed(graph);
    let mut faults = std::mem::take(&mut program.faults);
    let is_sound = |node: &&Resolved| faults.iter().all(|fault| fault.node.is_some() && fault.node != node.place.node);
    let sites = program.nodes.iter().filter(is_sound).map(|node| NodeContext::new(&program.world, node));
    let damaged: Vec<_> =
        sites.filter_map(|context| solvers::check_files(context).err()).flat_map(Error::into_faults).collect();
    faults.extend(damaged);
    Error::unless(faults, ())?;
    paths::Label::default().apply(graph, &mut program)?;
    if tiles.is_some() {
        program.world.check_can_be_tiled()?;
    }
    let exports = program.nodes.iter().filter(|node| node.is_written());
    let faults = exports.filter_map(|node| check_export(&program, node, tiles).err()).flat_map(Error::into_faults);
    Error::unless(faults.collect(), ())
}

/// The program, unless it has a fault that shows without decoding a file. A build finds the others as it goes.
pub fn checked(graph: &Graph) -> Result<Program> {
    diagnosed(graph).unless_faulty()
}

/// The program with all its faults, including clashes between exports. Nodes that depend on no fault can still run.
pub fn diagnosed(graph: &Graph) -> Program {
    let mut program = solvers::diagnosed(graph);
    let clashes = paths::check(&program);
    program.faults.extend(clashes);
    program
}
