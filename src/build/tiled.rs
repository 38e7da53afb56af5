//! A build in tiles, by one process or by many that share a cache folder.

use std::collections::BTreeMap;
use std::path::{Component, PathBuf};

use rayon::prelude::*;

use super::engines::Target;
use super::folder::Folder;
use super::pipeline::Pipeline;
use super::survey::Survey;
use super::tile::{MAX_TILES, Tile};
use super::tile_sets::{TileSet, TileSets};
use super::{Common, Export, paths, plan};
use crate::engine::Sharing;
use crate::formats::{self, Lock, OutputFolder, tile_manifest};
use crate::graph::{Program, Resolved};
use crate::{Engine, Fault, Result};

/// Of the remarks on one export's tiles, so many are passed on.
const MOST_REMARKS: usize = 4;

/// Which of a build's tiles a process makes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Share {
    All,
    One([u32; 2]),
    /// None, but the coarse levels that all need.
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

/// The manifest lies in the deepest folder that holds all the export's files.
fn manifest_of(node: &Resolved) -> Result<PathBuf> {
    let path = paths::destination(node)?;
    if Target::of(&node.kind.name).is_some() {
        return Ok(path.join(tile_manifest::NAME_END));
    }
    let text = |part: Component<'_>| part.as_os_str().to_string_lossy().into_owned();
    let folders = path.parent().into_iter().flat_map(|folder| folder.components());
    let shared: PathBuf = folders.take_while(|part| !text(*part).contains("{layer}")).collect();
    let rest: Vec<_> = path.components().skip(shared.components().count()).map(text).collect();
    Ok(shared.join(rest.join("_").replace("{layer}", "layers")).with_added_extension(tile_manifest::NAME_END))
}

/// An export on an import's own grid is one file, which the first tile brings.
pub(super) fn is_tiled(node: &Resolved) -> bool {
    node.wired("source").is_none()
}

fn set_of<'a>(
    program: &Program,
    node: &Resolved,
    fingerprint: blake3::Hash,
    out: &'a OutputFolder,
    count: [u32; 2],
) -> Result<TileSet<'a>> {
    let count = if is_tiled(node) { count } else { [1; 2] };
    let inputs: Vec<_> = node.inputs.iter().map(Option::is_some).collect();
    let facts = (fingerprint, node.kind.hash, &node.values, inputs, program.world, count);
    Ok(TileSet::new(out, manifest_of(node)?, blake3::hash(format!("{facts:?}").as_bytes()), count))
}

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

impl crate::World {
    pub(crate) fn check_can_be_tiled(&self) -> Result<(), Fault> {
        let message = "a planet is not cut into tiles; `export_faces` and `export_region` write parts of it";
        if self.is_planet() { Err(Fault::new(message)) } else { Ok(()) }
    }
}

impl Engine {
    /// Adapters round differently, so the tiles of two would not meet. The first to come leaves its name.
    fn join_farm(&self, program: &Program, nodes: &[&Resolved], share: Share) -> Result<()> {
        let folder = self.cache_folder().ok_or_else(|| {
            Fault::new("workers share their coarse levels through a cache folder; give them one with --cache")
        })?;
        let build = blake3::hash(format!("{:?}", self.fingerprints(program, nodes, false)?).as_bytes());
        let (path, ours) = (folder.join(format!("{build}.farm")), &self.report.adapter);
        let _lock = Lock::on(path.with_extension("lock"));
        match formats::read_file(&path, 1 << 16).ok().filter(|_| share != Share::Prepare) {
            Some(theirs) if theirs == ours.as_bytes() => Ok(()),
            Some(theirs) => {
                let theirs = String::from_utf8_lossy(&theirs);
                Err(Fault::new(format!(
                    "this build was prepared on {theirs}, and this worker has {ours}, so their tiles would not meet; \
                     use the same adapter and driver, or start afresh with --prepare"
                ))
                .into())
            }
            None => formats::make_folder_of(&path)
                .map_err(Into::into)
                .and_then(|()| formats::write_whole(&path, ours.as_bytes())),
        }
    }

    pub(super) fn build_tiles(
        &mut self,
        pipeline: Pipeline<'_>,
        nodes: &[&Resolved],
        share: Share,
        count: [u32; 2],
    ) -> Result<()> {
        let (program, out) = (pipeline.program, pipeline.out);
        check(count, share)?;
        program.world.check_can_be_tiled()?;
        if share != Share::All {
            self.join_farm(program, nodes, share)?;
        }
        let fingerprints = nodes.iter().zip(self.fingerprints(program, nodes, true)?);
        let sets = fingerprints.map(|(node, fingerprint)| set_of(program, node, fingerprint, out, count));
        let sets = TileSets::open(out, sets.collect::<Result<_>>()?)?;
        let tiles = Tile::all(count).filter(|tile| !matches!(share, Share::One(index) if index != tile.index));
        let jobs = tiles.flat_map(|tile| (0..nodes.len()).map(move |export| (export, tile)));
        let jobs: Vec<_> = jobs.filter(|(export, tile)| is_tiled(nodes[*export]) || tile.is_first()).collect();
        let open = self.open_jobs(&sets, &jobs);

        let commons: Vec<_> = nodes.iter().map(|_| Common::default()).collect();
        let export = |&(export, tile): &(usize, Tile)| {
            let tile = if is_tiled(nodes[export]) { tile } else { Tile::WHOLE };
            plan(program, nodes[export], tile, &commons[export])
        };
        let groups = open.chunk_by(|(_, one), (_, other)| one == other).map(|group| group.iter().map(export).collect());
        let groups: Vec<Vec<Export<'_>>> = groups.collect::<Result<_>>()?;
        let pipeline = Pipeline { sharing: share.sharing(), ..pipeline };
        if share != Share::Prepare {
            // Every tile of an export names the same field.
            let wanted = open.iter().zip(groups.iter().flatten());
            let wanted: BTreeMap<_, _> =
                wanted.filter_map(|((export, _), tile)| Some((*export, tile.survey?))).collect();
            let surveys: Vec<_> =
                wanted.iter().map(|(export, want)| Survey { want: *want, set: &sets.sets[*export] }).collect();
            let found =
                pipeline.survey(self, &surveys, jobs.first().map(|(_, tile)| *tile).filter(|_| share != Share::All))?;
            wanted.keys().zip(found).for_each(|(export, extremes)| _ = commons[*export].extremes.set(extremes));
        }
        let remarks = pipeline.write(self, groups, &|index, export, given| {
            let place = export.place;
            let Folder { staged, notes, mut warnings, range, .. } = export.encode(given, out, pipeline.control)?;
            warnings.extend(sets.add(open[index], place, range, staged)?);
            Ok([notes, warnings])
        })?;
        if share == Share::Prepare {
            return Ok(());
        }
        self.remark_on_tiles(nodes, open.into_iter().zip(remarks));
        let outcome = sets.close(&jobs)?;
        let waits = "the new tiles wait in .tiles until all are built; until then the finished set stays as it is";
        self.report.remark(outcome.is_waiting.then(|| waits.to_owned()).into_iter().collect(), outcome.warnings);
        self.report.files = outcome.files;
        Ok(())
    }

    /// Those of the `jobs` that are still to be done. Each is an export's position and a tile.
    fn open_jobs(&mut self, sets: &TileSets<'_>, jobs: &[(usize, Tile)]) -> Vec<(usize, Tile)> {
        let lock = sets.lock();
        let edits: Vec<_> = jobs.par_iter().map(|(export, tile)| sets.sets[*export].edits_if_done(*tile)).collect();
        drop(lock);
        let open: Vec<_> = jobs.iter().zip(&edits).filter(|(_, edits)| edits.is_none()).map(|(job, _)| *job).collect();
        if open.len() < jobs.len() {
            let done = jobs.len() - open.len();
            self.report.notes.push(format!("{done} of {} tiles of the exports were finished already", jobs.len()));
        }
        let kept =
            |file: &PathBuf| format!("{} has been edited, and is kept; remove it to build it again", file.display());
        self.report.notes.extend(edits.iter().flatten().flatten().map(kept));
        open
    }

    /// Reports the first few notes and warnings of each export's tiles.
    fn remark_on_tiles(&mut self, nodes: &[&Resolved], tiles: impl Iterator<Item = ((usize, Tile), [Vec<String>; 2])>) {
        let mut remarks = vec![[Vec::new(), Vec::new()]; nodes.len()];
        for ((export, tile), new) in tiles {
            let said =
                |remark| nodes[export].place.with_message(format!("tile {}: {remark}", tile.label())).to_string();
            remarks[export].iter_mut().zip(new).for_each(|(known, new)| known.extend(new.into_iter().map(said)));
        }
        for (node, remarks) in nodes.iter().zip(remarks) {
            let [notes, warnings] = remarks.map(|mut all: Vec<String>| {
                let more = all.drain(all.len().min(MOST_REMARKS)..).count();
                all.extend(
                    (more > 0)
                        .then(|| node.place.with_message(format!("and likewise for {more} more tiles")).to_string()),
                );
                all
            });
            self.report.remark(notes, warnings);
        }
    }
}
