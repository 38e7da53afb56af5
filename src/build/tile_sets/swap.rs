//! Plans the renames that put a build's tiles in place, and take other tiles out of their way.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::record::{Condition, Record};
use super::set::TileSet;
use crate::Result;
use crate::build::tile::Tile;
use crate::formats::output::{FolderLock, Moves};
use crate::formats::tile_manifest::without_tile_numbers;
use crate::formats::{OutputFolder, Sidecar};
use crate::graph::free_name;

/// The folder, next to the manifest, for files that must leave a set but cannot be built again.
const REPLACED_FOLDER: &str = "replaced_tiles";

pub struct Swap<'a> {
    out: &'a OutputFolder,
    moves: Moves<'a>,
    /// The files that are being moved out.
    leaving: HashSet<PathBuf>,
    /// The files that move to [`REPLACED_FOLDER`], each with its new name.
    aside: Vec<(PathBuf, PathBuf)>,
    /// The folders that other builds' tiles were moved to.
    pub replaced: Vec<PathBuf>,
}

impl<'a> Swap<'a> {
    pub fn new(out: &'a OutputFolder) -> Self {
        Self { out, moves: Moves::within(out), leaving: HashSet::new(), aside: Vec::new(), replaced: Vec::new() }
    }

    /// Plans to move a file out, and returns whether it will move. An input of the build stays where it is.
    fn take_out(&mut self, from: &Path, to: PathBuf) -> bool {
        let goes = self.out.check(from).is_ok_and(|file| file.is_file()) && self.leaving.insert(from.to_owned());
        if goes {
            self.moves.rename(from.to_owned(), to);
        }
        goes
    }

    /// Moves files, named as in a record, to a folder where the user can find them. A raster's sidecar moves with it.
    fn set_aside(&mut self, set: &TileSet<'_>, names: Vec<PathBuf>) {
        let names: BTreeSet<_> = names.into_iter().flat_map(|name| [Sidecar::path_for(&name), name]).collect();
        let within = |folder: &str, name: &Path| set.in_place.files.join(folder).join(name);
        let is_taken = |name: PathBuf| set.full(&name).symlink_metadata().is_ok() || self.out.check(&name).is_err();
        let folder = free_name(REPLACED_FOLDER, |folder| {
            set.full(&within(folder, Path::new(""))).symlink_metadata().is_ok()
                && names.iter().any(|name| is_taken(within(folder, name)))
        });
        for name in names {
            let (from, to) = (set.in_place.files.join(&name), within(&folder, &name));
            if self.take_out(&from, to.clone()) {
                self.aside.push((from, to));
            }
        }
    }

    /// Moves other builds' tiles back to those builds' hidden folders, in case one of them is still running.
    pub fn make_room_for(&mut self, set: &TileSet<'_>) -> Result<()> {
        let discarded = set.waiting_for("").records;
        self.take_out(&set.manifest, discarded.join("manifest"));
        self.replaced.push(discarded);
        let foreign = set.foreign_records();
        let files = foreign.par_iter().flat_map(|(_, record)| &record.files);
        let changed = files.filter(|file| set.condition(&set.in_place, file).is_changed());
        self.set_aside(set, changed.map(|(name, _)| name.clone()).collect());
        for (label, record) in foreign {
            let waiting = set.waiting_for(&record.fingerprint);
            for name in record.names() {
                self.take_out(&set.in_place.files.join(name), waiting.files.join(name));
            }
            self.take_out(&set.in_place.records.join(&label), waiting.records.join(label));
            if !self.replaced.contains(&waiting.records) {
                self.replaced.push(waiting.records);
            }
        }
        set.stage_current().map(|current| self.moves.put(current))
    }

    /// Sets aside files that are named like tiles of the set but are not in it. An engine would import them with it.
    pub fn remove_strays(&mut self, set: &TileSet<'_>, records: &[Record]) {
        let own: HashSet<_> = records.iter().flat_map(Record::names).collect();
        let patterns: HashSet<_> = own.iter().filter_map(|name| without_tile_numbers(name)).collect();
        let folders: BTreeSet<_> = patterns.iter().filter_map(|pattern| pattern.parent()).collect();
        let names = folders.into_iter().flat_map(|folder| {
            let entries = fs::read_dir(Path::new(".").join(set.full(&set.in_place.files.join(folder))));
            entries.into_iter().flatten().flatten().map(move |entry| folder.join(entry.file_name()))
        });
        let is_stray = |name: &PathBuf| {
            let is_input = self.out.check(&set.in_place.files.join(name)).is_err();
            !own.contains(name) && !is_input && without_tile_numbers(name).is_some_and(|name| patterns.contains(&name))
        };
        let strays = names.filter(is_stray).collect();
        self.set_aside(set, strays);
    }

    /// Moves a waiting tile into place. If the tile was rebuilt only because one file was missing, the user's edits to
    /// its other files are kept.
    pub fn bring_in(&mut self, set: &TileSet<'_>, tile: Tile) {
        let Some((location, record)) = set.locate(tile).filter(|(location, _)| location.records == set.waiting.records)
        else {
            return;
        };
        let earlier = set.record(&set.in_place, tile).map(|record| record.files).unwrap_or_default();
        let conditions: Vec<_> = earlier.iter().map(|file| (&file.0, set.condition(&set.in_place, file))).collect();
        let named =
            |desired| conditions.iter().filter(move |(_, found)| *found == desired).map(|(name, _)| (*name).clone());
        // A file that no record lists belongs to the user, unless it equals the new file or is an unchanged export.
        let belongs_to_user = |file: &&(PathBuf, String)| {
            let (place, is_sidecar) =
                (set.in_place.files.join(&file.0), record.names().any(|name| Sidecar::path_for(name) == file.0));
            let is_known =
                is_sidecar || self.leaving.contains(&place) || earlier.iter().any(|(name, _)| *name == file.0);
            !is_known && set.condition(&set.in_place, file).is_changed() && !Sidecar::matches(&set.full(&place))
        };
        let users: Vec<_> = record.files.iter().filter(belongs_to_user).map(|(name, _)| name.clone()).collect();
        self.set_aside(set, named(Condition::Damaged).chain(users).collect());
        for name in record.names() {
            let place = set.in_place.files.join(name);
            if self.leaving.contains(&place) || !named(Condition::Edited).any(|edited| edited == *name) {
                self.moves.rename(location.files.join(name), place);
            }
        }
        self.moves.rename(location.records.join(tile.label()), set.in_place.records.join(tile.label()));
    }

    pub fn add_manifest(&mut self, set: &TileSet<'_>, records: &[Record]) -> Result<()> {
        set.stage_manifest(records).map(|manifest| self.moves.put(manifest))
    }

    /// Performs the renames. Returns a warning for each file that was set aside, except for sidecars.
    pub fn apply(self, lock: &FolderLock) -> Result<Vec<String>> {
        self.moves.apply(lock)?;
        let is_sidecar = |file: &Path| self.leaving.contains(&file.with_extension(""));
        let warning = |(from, to): &(PathBuf, PathBuf)| {
            let [from, to] = [from, to].map(|name| self.out.path().join(name));
            format!("{} is not a file of this build, and was moved to {}", from.display(), to.display())
        };
        Ok(self.aside.iter().filter(|(from, _)| !is_sidecar(from)).map(warning).collect())
    }
}
