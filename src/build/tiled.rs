//! A build in tiles, by one process or by many that share a cache folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rayon::prelude::*;

use super::engines::Target;
use super::folder::Folder;
use super::pipeline::Pipeline;
use super::records::Records;
use super::tile::{MAX_TILES, Tile};
use super::{BuildOptions, Common, Export, paths, plan};
use crate::engine::Sharing;
use crate::formats::{self, Lock, Staged};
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

fn manifest_of(node: &Resolved) -> Result<PathBuf> {
    let path = PathBuf::from(paths::destination(node)?.to_string_lossy().replace("{layer}", "layers"));
    Ok(if Target::of(&node.kind.name).is_some() {
        path.join("tiles.json")
    } else {
        path.with_added_extension("tiles.json")
    })
}

/// An export on an import's own grid is one file, which the first tile brings.
fn is_tiled(node: &Resolved) -> bool {
    node.wired("source").is_none()
}

fn records_of(
    program: &Program,
    node: &Resolved,
    fingerprint: blake3::Hash,
    out: &Path,
    count: [u32; 2],
) -> Result<Records> {
    let count = if is_tiled(node) { count } else { [1; 2] };
    let inputs: Vec<_> = node.inputs.iter().map(Option::is_some).collect();
    let facts = (fingerprint, node.kind.hash, &node.values, inputs, program.world, count);
    Ok(Records::new(out.join(manifest_of(node)?), blake3::hash(format!("{facts:?}").as_bytes()), count))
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
        options: &BuildOptions,
        count: [u32; 2],
    ) -> Result<()> {
        let (program, share, started) = (pipeline.program, options.share, SystemTime::now());
        check(count, share)?;
        program.world.check_can_be_tiled()?;
        if share != Share::All {
            self.join_farm(program, nodes, share)?;
        }
        let fingerprints = nodes.iter().zip(self.fingerprints(program, nodes, true)?);
        let records =
            fingerprints.map(|(node, fingerprint)| records_of(program, node, fingerprint, &options.out, count));
        let records: Vec<_> = records.collect::<Result<_>>()?;
        nodes
            .iter()
            .zip(&records)
            .try_for_each(|(node, records)| super::paths::stay_inside(node, &options.out, &records.folder))?;
        let tiles = Tile::all(count).filter(|tile| !matches!(share, Share::One(index) if index != tile.index));
        let jobs = tiles.flat_map(|tile| (0..nodes.len()).map(move |export| (export, tile)));
        let jobs: Vec<_> = jobs.filter(|(export, tile)| is_tiled(nodes[*export]) || tile.is_first()).collect();
        let finished: Vec<_> = jobs.par_iter().map(|(export, tile)| records[*export].finished(*tile)).collect();
        let open: Vec<_> =
            jobs.iter().zip(&finished).filter(|(_, files)| files.is_none()).map(|(job, _)| *job).collect();
        if open.len() < jobs.len() {
            self.report.notes.push(format!(
                "{} of {} tiles of the exports were finished already",
                jobs.len() - open.len(),
                jobs.len()
            ));
        }

        let commons: Vec<_> = nodes.iter().map(|_| Common::default()).collect();
        let export = |&(export, tile): &(usize, Tile)| {
            let tile = if is_tiled(nodes[export]) { tile } else { Tile::WHOLE };
            plan(program, nodes[export], tile, &commons[export])
        };
        let groups = open.chunk_by(|(_, one), (_, other)| one == other).map(|group| group.iter().map(export).collect());
        let groups: Vec<Vec<Export<'_>>> = groups.collect::<Result<_>>()?;
        let sharing = if share == Share::All { Sharing::Off } else { Sharing::Work };
        Pipeline { sharing, ..pipeline }.settle_ranges(self, groups.iter().flatten())?;
        let sharing = if share == Share::Prepare { Sharing::Prepare } else { sharing };
        let inputs = options.inputs(program);
        let spared = &inputs | &options.spared.read;
        let written = Pipeline { sharing, ..pipeline }.write(self, groups, &|index, export, given| {
            let ((number, tile), node, place) = (open[index], export.node, export.place);
            let Folder { staged, notes, warnings, range, .. } = export.encode(given, &options.out, pipeline.control)?;
            options.spare(node, &staged.iter().map(|file| file.path().to_owned()).collect::<Vec<_>>(), &inputs)?;
            Ok((records[number].commit(tile, place, range, staged, &spared)?, notes, warnings))
        })?;

        let (mut written, mut remarks) = (written.into_iter(), vec![[Vec::new(), Vec::new()]; nodes.len()]);
        for ((export, tile), files) in jobs.into_iter().zip(finished).filter(|_| share != Share::Prepare) {
            let (files, notes, warnings) =
                files.map(|files| (files, Vec::new(), Vec::new())).or_else(|| written.next()).unwrap_or_default();
            self.report.files.extend(files);
            for (known, new) in remarks[export].iter_mut().zip([notes, warnings]) {
                known.extend(
                    new.into_iter().map(|remark| {
                        nodes[export].place.saying(format!("tile {}: {remark}", tile.label())).to_string()
                    }),
                );
            }
        }
        for (node, remarks) in nodes.iter().zip(remarks) {
            let [notes, warnings] = remarks.map(|mut all: Vec<String>| {
                let more = all.drain(all.len().min(MOST_REMARKS)..).count();
                all.extend(
                    (more > 0).then(|| node.place.saying(format!("and likewise for {more} more tiles")).to_string()),
                );
                all
            });
            self.report.remark(notes, warnings);
        }
        for records in &records {
            self.report.files.extend(records.close()?);
        }
        let folders: BTreeSet<_> = self.report.files.iter().filter_map(|file| file.parent()).collect();
        folders.into_iter().for_each(|folder| Staged::sweep(folder, started));
        Ok(())
    }
}
