//! The full check of a graph: the document, custom shaders, simulations, input files and exports.

use super::{SharedByTiles, Tile, exporters, paths, tiled};
use crate::graph::{Program, Resolved};
use crate::solvers::NodeContext;
use crate::{Error, Graph, Result, solvers};

/// Plans an export as a build would. Only the last tile is planned, because no tile is larger.
fn check_export(program: &Program, node: &Resolved, tiles: Option<[u32; 2]>) -> Result<()> {
    let exporter = exporters::of(program, node)?;
    let last_tile = tiles.filter(|_| exporter.is_tiled(node)).and_then(|count| Tile::all(count).last());
    let shared = SharedByTiles::default();
    exporter.plan(program, node, last_tile.unwrap_or(Tile::WHOLE), &shared)?.is_streamed(&program.world).map(drop)
}

/// Like [`Graph::check`], for a build in the given columns and rows of tiles, which allows larger exports.
pub fn check_for(graph: &Graph, tiles: Option<[u32; 2]>) -> Result<()> {
    let mut program = diagnosed(graph);
    let mut faults = std::mem::take(&mut program.faults);
    let is_valid = |node: &&Resolved| faults.iter().all(|fault| fault.node.is_some() && fault.node != node.place.node);
    let contexts = program.nodes.iter().filter(is_valid).map(|node| NodeContext::new(&program.world, node));
    let damaged: Vec<_> =
        contexts.filter_map(|context| solvers::check_files(context).err()).flat_map(Error::into_faults).collect();
    faults.extend(damaged);
    Error::unless(faults, ())?;
    paths::Label::default().apply(graph, &mut program)?;
    if tiles.is_some() {
        tiled::check_world(&program.world)?;
    }
    let exports = program.nodes.iter().filter(|node| node.is_written());
    let faults = exports.filter_map(|node| check_export(&program, node, tiles).err()).flat_map(Error::into_faults);
    Error::unless(faults.collect(), ())
}

/// Resolves the graph, and fails on every fault that can be found without decoding a file. A build finds the others as
/// it runs.
pub fn checked(graph: &Graph) -> Result<Program> {
    diagnosed(graph).unless_faulty()
}

/// Resolves the graph and keeps its faults in the program, including clashes between exports. Nodes that depend on no
/// faulty node can still run.
pub fn diagnosed(graph: &Graph) -> Program {
    let mut program = solvers::diagnosed(graph);
    let clashes = paths::check(&program);
    program.faults.extend(clashes);
    program
}
