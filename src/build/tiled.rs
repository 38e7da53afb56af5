//! A build in tiles, by one process or by many that share a cache folder.

use std::path::{Component, PathBuf};

use rayon::prelude::*;

use super::exporters::{self, Exporter};
use super::pipeline::Pipeline;
use super::tile::{MAX_TILES, Tile};
use super::tile_sets::{TileSet, TileSets};
use super::tile_writer::{Job, TileWriter};
use super::{Export, SharedByTiles, farm, paths};
use crate::engine::{KeyHasher, Sharing};
use crate::formats::tile_manifest;
use crate::graph::{Program, Resolved, Seeding};
use crate::{Engine, Fault, Report, Result, World};

/// The number of notes, and of warnings, that are reported for the tiles of one export.
const MAX_MESSAGES: usize = 4;

/// Which of a build's tiles this process builds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Share {
    All,
    One([u32; 2]),
    /// No tiles, only the coarse levels that all tiles need.
    Prepare,
}

impl Share {
    fn sharing(self) -> Sharing {
        match self {
            Self::All => Sharing::Off,
            Self::One(_) => Sharing::Work,
            Self::Prepare => Sharing::Prepare,
        }
    }
}

/// The path of the tile manifest, in the deepest folder that contains all the export's files.
fn manifest_of(exporter: &dyn Exporter, node: &Resolved) -> Result<PathBuf> {
    let path = paths::destination(node)?;
    if exporter.writes_folder() {
        return Ok(path.join(tile_manifest::NAME_END));
    }
    let text = |part: Component<'_>| part.as_os_str().to_string_lossy().into_owned();
    let folders = path.parent().into_iter().flat_map(|folder| folder.components());
    let shared: PathBuf = folders.take_while(|part| !text(*part).contains("{layer}")).collect();
    let rest: Vec<_> = path.components().skip(shared.components().count()).map(text).collect();
    Ok(shared.join(rest.join("_").replace("{layer}", "layers")).with_added_extension(tile_manifest::NAME_END))
}

/// A hash of everything that an export's tiles depend on. `inputs` is the hash of the graph upstream of it.
fn fingerprint(program: &Program, node: &Resolved, inputs: blake3::Hash, count: [u32; 2]) -> blake3::Hash {
    let (world, Seeding { world: node_seed, shift }) = (&program.world, node.seeding);
    let mut hasher = KeyHasher::default();
    hasher.hash(inputs).hash(node.kind.hash).whole(count[0]).whole(count[1]);
    hasher.world(world).whole(world.resolution).whole(world.seed).whole(node_seed).whole(shift);
    node.values.iter().for_each(|value| _ = hasher.value(value));
    node.inputs.iter().for_each(|input| _ = hasher.whole(input.is_some()));
    hasher.finish()
}

/// Checks the number of tiles, and that a worker's tile is one of them.
pub fn check(count: [u32; 2], share: Share) -> Result<(), Fault> {
    let [columns, rows] = count;
    match share {
        _ if count.iter().any(|side| !(1..=MAX_TILES).contains(side)) => {
            Err(Fault::new(format!("there can be 1 to {MAX_TILES} tiles each way, not {columns} x {rows}")))
        }
        Share::One([x, y]) if x >= columns || y >= rows => {
            Err(Fault::new(format!("there is no tile {x},{y}: they count from 0,0 to {},{}", columns - 1, rows - 1)))
        }
        _ => Ok(()),
    }
}

pub fn check_world(world: &World) -> Result<(), Fault> {
    let message = "a planet is not cut into tiles; `export_faces` and `export_region` write parts of it";
    if world.is_planet() { Err(Fault::new(message)) } else { Ok(()) }
}

/// Builds this process's `share` of the tiles, skipping those that an earlier run finished.
pub fn build(
    engine: &mut Engine,
    pipeline: Pipeline<'_>,
    nodes: &[&Resolved],
    share: Share,
    count: [u32; 2],
) -> Result<()> {
    let (program, out) = (pipeline.program, pipeline.out);
    check(count, share)?;
    check_world(&program.world)?;
    if share != Share::All {
        farm::join(engine, program, nodes, share)?;
    }
    let exporters = nodes.iter().map(|node| exporters::of(program, node)).collect::<Result<Vec<_>, _>>()?;
    let is_tiled = |export: usize| exporters[export].is_tiled(nodes[export]);
    let tile_set = |(export, inputs): (usize, blake3::Hash)| {
        let (node, count) = (nodes[export], if is_tiled(export) { count } else { [1; 2] });
        let (mut whole, others) =
            (fingerprint(program, node, inputs, count), exporters[export].companions(program, node));
        for (other, inputs) in others.iter().zip(engine.fingerprints(program, &others, true)?) {
            whole = KeyHasher::default()
                .hash(whole)
                .text(&other.name)
                .hash(fingerprint(program, other, inputs, count))
                .finish();
        }
        Ok(TileSet::new(out, manifest_of(exporters[export], node)?, whole, count))
    };
    let sets = engine.fingerprints(program, nodes, true)?.into_iter().enumerate().map(tile_set);
    let sets = TileSets::open(out, sets.collect::<Result<_>>()?)?;
    let tiles = Tile::all(count).filter(|tile| !matches!(share, Share::One(index) if index != tile.index));
    let jobs = tiles.flat_map(|tile| (0..nodes.len()).map(move |export| (export, tile)));
    let jobs: Vec<_> = jobs.filter(|(export, tile)| is_tiled(*export) || tile.is_first()).collect();
    let remaining = remaining_jobs(&mut engine.report, &sets, &jobs);

    let shared: Vec<_> = nodes.iter().map(|_| SharedByTiles::default()).collect();
    let plan = |&(export, tile): &Job| {
        let tile = if is_tiled(export) { tile } else { Tile::WHOLE };
        exporters[export].plan(program, nodes[export], tile, &shared[export])
    };
    let groups = remaining.chunk_by(|(_, one), (_, other)| one == other).map(|group| group.iter().map(plan).collect());
    let groups: Vec<Vec<Export<'_>>> = groups.collect::<Result<_>>()?;
    let pipeline = Pipeline { sharing: share.sharing(), ..pipeline };
    let writer = TileWriter { pipeline, sets: &sets, shared: &shared, jobs: &remaining };
    let worker_tile = jobs.first().map(|(_, tile)| *tile).filter(|_| share != Share::All);
    let messages = writer.write(engine, groups, worker_tile)?;
    if share == Share::Prepare {
        return Ok(());
    }
    report_tile_messages(&mut engine.report, nodes, remaining.into_iter().zip(messages));
    let outcome = sets.close(&jobs)?;
    let waits = "the new tiles wait in .tiles until all are built; until then the finished set stays as it is";
    engine.report.remark(outcome.is_waiting.then(|| waits.to_owned()).into_iter().collect(), outcome.warnings);
    engine.report.files = outcome.files;
    Ok(())
}

/// The jobs that no earlier run has finished. Adds notes about the others to the report.
fn remaining_jobs(report: &mut Report, sets: &TileSets<'_>, jobs: &[Job]) -> Vec<Job> {
    let lock = sets.lock();
    let edits: Vec<_> = jobs.par_iter().map(|(export, tile)| sets.sets[*export].edits_if_done(*tile)).collect();
    drop(lock);
    let remaining: Vec<_> = jobs.iter().zip(&edits).filter(|(_, edits)| edits.is_none()).map(|(job, _)| *job).collect();
    if remaining.len() < jobs.len() {
        let done = jobs.len() - remaining.len();
        report.notes.push(format!("{done} of {} tiles of the exports were finished already", jobs.len()));
    }
    let kept = |file: &PathBuf| format!("{} has been edited, and is kept; remove it to build it again", file.display());
    report.notes.extend(edits.iter().flatten().flatten().map(kept));
    remaining
}

/// Reports the first few notes and warnings of each export's tiles, and counts the rest.
fn report_tile_messages(
    report: &mut Report,
    nodes: &[&Resolved],
    tiles: impl Iterator<Item = (Job, [Vec<String>; 2])>,
) {
    let mut messages = vec![[Vec::new(), Vec::new()]; nodes.len()];
    for ((export, tile), new) in tiles {
        let with_place =
            |message| nodes[export].place.with_message(format!("tile {}: {message}", tile.label())).to_string();
        messages[export].iter_mut().zip(new).for_each(|(all, new)| all.extend(new.into_iter().map(with_place)));
    }
    for (node, messages) in nodes.iter().zip(messages) {
        let [notes, warnings] = messages.map(|mut all: Vec<String>| {
            let more = all.drain(all.len().min(MAX_MESSAGES)..).count();
            if more > 0 {
                all.push(node.place.with_message(format!("and likewise for {more} more tiles")).to_string());
            }
            all
        });
        report.remark(notes, warnings);
    }
}
