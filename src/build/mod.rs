//! Building: evaluating a graph's exports and writing their files.

mod api;
mod check;
mod chunks;
pub mod convert;
mod encoders;
mod example_art;
mod export;
mod exporters;
mod extremes;
mod farm;
mod freeze;
mod options;
mod output;
mod pack;
mod paths;
mod pipeline;
mod planes;
mod tile;
mod tile_sets;
mod tile_writer;
mod tiled;
mod waiting;

use std::time::Instant;

pub(crate) use self::check::{check_for, checked, diagnosed};
pub(crate) use self::example_art::write_art;
use self::export::{Export, SharedByTiles};
pub(crate) use self::exporters::engines;
pub use self::exporters::scatter;
pub(crate) use self::freeze::{freeze, new_frozen_name};
pub use self::options::BuildOptions;
pub(crate) use self::pack::pack;
pub(crate) use self::paths::Label;
use self::pipeline::Pipeline;
pub(crate) use self::tile::Tile;
pub(crate) use self::tiled::{Share, check as check_tiles};
use crate::engine::Sharing;
use crate::graph::{Program, Resolved};
use crate::{Control, Engine, Graph, NodeReport, Report, Result};

/// The body of [`Engine::build`].
fn run(engine: &mut Engine, graph: &Graph, options: &BuildOptions, control: &Control) -> Result<Report> {
    let started = Instant::now();
    let mut program = checked(graph)?;
    options.label.apply(graph, &mut program)?;
    let nodes = options.exports(graph, &program)?;
    let out = options.open_folder(graph, &program, &nodes)?;
    engine.start_report();
    let pipeline = Pipeline { program: &program, sharing: Sharing::Off, control, out: &out };
    match options.tiles {
        Some(count) => tiled::build(engine, pipeline, &nodes, options.share, count)?,
        None => build_untiled(engine, pipeline, &nodes)?,
    }
    nodes.iter().for_each(|node| add_report_row(&mut engine.report, &program, node));
    engine.close_report(started);
    Ok(engine.report.clone())
}

/// Writes all files under temporary names, and then renames them together.
fn build_untiled(engine: &mut Engine, pipeline: Pipeline<'_>, nodes: &[&Resolved]) -> Result<()> {
    let Pipeline { program, control, out, .. } = pipeline;
    let shared: Vec<_> = nodes.iter().map(|_| SharedByTiles::default()).collect();
    let plan = |(node, shared)| exporters::of(program, node)?.plan(program, node, Tile::WHOLE, shared);
    let exports = nodes.iter().copied().zip(&shared).map(plan).collect::<Result<_>>()?;
    let outputs = pipeline.write(engine, vec![exports], &|_, export, inputs| export.encode(inputs, out, control))?;
    control.check()?;
    let mut staged = Vec::new();
    for (node, output) in nodes.iter().zip(outputs) {
        let with_place = |message| node.place.with_message(message).to_string();
        engine.report.warnings.extend(output.warnings.into_iter().map(with_place));
        engine.report.notes.extend(output.notes.into_iter().map(with_place));
        staged.extend(output.staged);
    }
    engine.report.files = out.commit(staged)?;
    Ok(())
}

/// An export runs nothing on the GPU, so its row takes the resolution and status of its first input.
fn add_report_row(report: &mut Report, program: &Program, node: &Resolved) {
    let source = node.inputs[0].map(|wire| &program.nodes[wire.node].name);
    let rows = report.nodes.iter().filter(|row| Some(&row.name) == source);
    if let Some(row) = rows.min_by_key(|row| row.resolution.abs_diff(program.world.resolution)).cloned() {
        let (name, kind) = (node.name.clone(), node.kind.name.clone());
        report.nodes.push(NodeReport { name, kind, gpu_ms: 0.0, ledger: None, water_ledger: None, ..row });
    }
}
