//! Saves the input of a `freeze` node, with its layers, to the file that the node reads from then on.

use std::path::Path;

use crate::catalog::{Layer, PortType};
use crate::formats::frozen::{self, Level};
use crate::formats::{Gate, Raster};
use crate::{Control, Engine, Fault, Graph, Grid, Result};

/// `erode` solves the levels up to this one even in a coarser build, so a frozen result always has them.
const LEAST_FINEST_CELLS: u32 = 256;

/// A free path, relative to the graph's folder, for a new result of the `freeze` node. An earlier result keeps its
/// file, because an undo step or another version of the graph may name it.
pub fn new_frozen_name(graph: &Graph, node: &str) -> String {
    let stem = graph.file().and_then(Path::file_stem).unwrap_or_default().to_string_lossy();
    let named = |name: &str| format!("{stem}.frozen/{name}.exr");
    named(&crate::graph::free_name(node, |name| graph.folder().join(named(name)).symlink_metadata().is_ok()))
}

/// Writes the input of the `freeze` node, at the world's resolution, to `file` in the graph's folder.
pub fn freeze(engine: &mut Engine, graph: &Graph, node: &str, file: &Path, control: &Control) -> Result<()> {
    let fault = |message: &str| Fault {
        file: graph.file().map(Into::into),
        node: Some(node.to_owned()),
        ..Fault::new(message)
    };
    let source = graph.nodes.get(node).and_then(|node| node.inputs.get("field"));
    let source = source.ok_or_else(|| fault("nothing is wired to it, so there is nothing to freeze"))?;
    let program = super::checked(&graph.part(graph.upstream([crate::graph::node_of(source)])))?;
    let (wire, world) = (program.wire(source).map_err(|reason| fault(&reason))?, program.world);
    let port_type = program.port_type(wire);
    if world.is_planet() {
        return Err(fault(
            "a planet cannot be frozen, since it has no finest resolution; `export_region` cuts out a flat world",
        )
        .into());
    }
    if port_type == PortType::Weights {
        return Err(fault("weights cannot be frozen; freeze the masks that they are made from").into());
    }
    if port_type == PortType::Shapes {
        return Err(fault("shapes are frozen with the terrain that carries them; freeze that instead").into());
    }
    let folder = Gate::reading(graph.inputs(&program)).folder(graph.folder());
    let name = file.strip_prefix(graph.folder()).unwrap_or(file);
    folder.check(name)?;
    // Erosion after it starts from coarser levels, and would cut other valleys if those changed at all.
    let own = world.resolution - 1;
    let others = (0..=world.build_level().max(LEAST_FINEST_CELLS).ilog2()).map(|power| 1 << power);
    let grids: Vec<_> =
        [own].into_iter().chain(others.filter(|cells| *cells != own)).map(|cells| world.whole(cells)).collect();
    let mut carried = program.layers_of(wire);
    let shapes =
        carried.remove(&Layer::Shapes).map(|source| engine.shapes_on(&program, source.wire, control)).transpose()?;
    let (layers, sources): (Vec<_>, Vec<_>) = carried.into_iter().unzip();
    let wires: Vec<_> = [wire].into_iter().chain(sources.iter().map(|source| source.wire)).collect();
    let targets: Vec<_> = grids.iter().flat_map(|grid| wires.iter().map(|wire| (*wire, *grid))).collect();
    let mut planes = vec![Vec::new(); targets.len()];
    engine.run_each(&program, &targets, control, &mut |recorder, target, fields| {
        let grid = targets[target].1;
        let plane = |field| Ok(Raster { size: grid.size, samples: recorder.download(field, grid)? });
        fields.iter().map(plane).collect::<Result<_>>().map(|found| planes[target] = found)
    })?;
    let mut planes = planes.into_iter();
    let level =
        |grid: &Grid| Level { cells: grid.cells, planes: planes.by_ref().take(wires.len()).flatten().collect() };
    let levels = grids.iter().map(level).collect();
    folder.write(name, |out| frozen::write(out, port_type, &layers, levels, shapes.as_deref())).map(drop)
}
