//! The tiles of one export, as one build makes them.
//!
//! ```text
//! h_x0_y0.png                  a tile in place
//! h.png.tiles.json             the manifest, which is there while a finished set is in place
//! .tiles/h.png.tiles.json/
//!     current                  the fingerprint of the set in place
//!     x0_y0                    the record of a tile in place
//!     5d41402abc4b2a76/        one build's own folder
//!         x1_y0                the record of a tile that waits
//!         files/h_x1_y0.png    that tile
//! ```
//!
//! All paths here are relative to the output folder.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::record::{Condition, Record};
use crate::build::tile::Tile;
use crate::formats::output::{FolderLock, open_lock_file};
use crate::formats::tile_manifest::{ListedTile, TileManifest};
use crate::formats::{self, OutputFolder, Staged};
use crate::{Fault, Result};

const CURRENT: &str = "current";
/// Locked by every process that is working on a build.
const IN_USE: &str = "in_use";

/// A folder of tile records, and the folder that contains the files they name.
#[derive(Clone)]
pub struct Location {
    pub records: PathBuf,
    pub files: PathBuf,
}

pub struct TileSet<'a> {
    pub out: &'a OutputFolder,
    pub manifest: PathBuf,
    pub fingerprint: String,
    pub count: [u32; 2],
    pub in_place: Location,
    pub waiting: Location,
    in_use: Option<File>,
}

impl<'a> TileSet<'a> {
    pub fn new(out: &'a OutputFolder, manifest: PathBuf, fingerprint: blake3::Hash, count: [u32; 2]) -> Self {
        let records = manifest.with_file_name(".tiles").join(manifest.file_name().unwrap_or_default());
        let in_place = Location { records, files: manifest.parent().unwrap_or(Path::new("")).to_owned() };
        let (fingerprint, waiting) = (fingerprint.to_string(), in_place.clone());
        let mut set = Self { out, manifest, fingerprint, count, in_place, waiting, in_use: None };
        set.waiting = set.waiting_for(&set.fingerprint);
        set
    }

    /// Where the tiles of the build with `fingerprint` wait.
    pub fn waiting_for(&self, fingerprint: &str) -> Location {
        let records = self.in_place.records.join(&blake3::hash(fingerprint.as_bytes()).to_hex()[..16]);
        Location { files: records.join("files"), records }
    }

    /// Creates this build's own folder, and locks it so that other builds do not remove it.
    pub fn claim(&mut self, _: &FolderLock) -> Result<()> {
        let folder = self.out.make_folder(&self.waiting.records)?;
        self.in_use = open_lock_file(&folder.join(IN_USE)).ok().filter(|file| file.lock_shared().is_ok());
        Ok(())
    }

    pub fn full(&self, name: &Path) -> PathBuf {
        self.out.path().join(name)
    }

    fn entries(&self, folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
        fs::read_dir(self.full(folder)).into_iter().flatten().flatten()
    }

    /// Whether the tiles in place are this build's.
    pub fn is_current(&self) -> bool {
        let current = formats::read_file(&self.full(&self.in_place.records.join(CURRENT)), 1 << 10);
        current.is_ok_and(|fingerprint| fingerprint == self.fingerprint.as_bytes())
    }

    /// Whether another build's finished set is in place.
    pub fn would_replace_a_set(&self) -> bool {
        !self.is_current() && self.full(&self.manifest).exists()
    }

    /// This build's record of `tile` at `location`.
    pub fn record(&self, location: &Location, tile: Tile) -> Option<Record> {
        Record::read(&self.full(&location.records.join(tile.label())))
            .filter(|record| record.fingerprint == self.fingerprint)
    }

    /// The records in place that belong to other builds, each with the name of its file.
    pub fn foreign_records(&self) -> Vec<(PathBuf, Record)> {
        let read = |entry: fs::DirEntry| Some((entry.file_name().into(), Record::read(&entry.path())?));
        let records = self.entries(&self.in_place.records).filter_map(read);
        records.filter(|(_, record): &(_, Record)| record.fingerprint != self.fingerprint).collect()
    }

    /// Where all the files of `tile` are, if they exist.
    pub fn locate(&self, tile: Tile) -> Option<(&Location, Record)> {
        [&self.waiting, &self.in_place].into_iter().find_map(|location| {
            let record = self.record(location, tile)?;
            let is_there = record.names().all(|name| self.full(&location.files.join(name)).is_file());
            is_there.then_some((location, record))
        })
    }

    pub fn condition(&self, location: &Location, (name, hash): &(PathBuf, String)) -> Condition {
        Condition::of(&self.full(&location.files.join(name)), hash)
    }

    /// The tile's files that the user has edited, or `None` if the tile must still be built.
    pub fn edits_if_done(&self, tile: Tile) -> Option<Vec<PathBuf>> {
        let (location, record) = self.locate(tile)?;
        let mut edited = Vec::new();
        for file in &record.files {
            match self.condition(location, file) {
                Condition::Intact => {}
                Condition::Edited => edited.push(self.full(&location.files.join(&file.0))),
                Condition::Damaged | Condition::Missing => return None,
            }
        }
        Some(edited)
    }

    /// The record of every tile, row by row, if all are done.
    pub fn all_records(&self) -> Option<Vec<Record>> {
        Tile::all(self.count).map(|tile| Some(self.locate(tile)?.1)).collect()
    }

    pub fn stage_json(&self, name: &Path, contents: &impl serde::Serialize) -> Result<Staged> {
        let text = serde_json::to_string_pretty(contents).map_err(|error| Fault::in_file(&self.full(name), error))?;
        self.out.stage_bytes(name, (text + "\n").as_bytes())
    }

    pub fn stage_current(&self) -> Result<Staged> {
        self.out.stage_bytes(&self.in_place.records.join(CURRENT), self.fingerprint.as_bytes())
    }

    pub fn stage_manifest(&self, records: &[Record]) -> Result<Staged> {
        let listed = |record: &Record| ListedTile {
            x: record.index[0],
            y: record.index[1],
            origin: record.place.origin,
            size: record.place.size,
            files: record.names().map(|name| name.to_string_lossy().replace('\\', "/")).collect(),
        };
        let last = records[records.len() - 1].place;
        let manifest = TileManifest {
            version: 1,
            columns: self.count[0],
            rows: self.count[1],
            size: [0, 1].map(|axis| last.origin[axis] + last.size[axis]),
            cell: last.cell,
            range: records[0].range,
            tiles: records.iter().map(listed).collect(),
        };
        self.stage_json(&self.manifest, &manifest)
    }

    /// When each record in `folder` was written.
    fn record_times(&self, folder: &Path) -> impl Iterator<Item = SystemTime> + use<> {
        let records = self.entries(folder).filter(|entry| entry.file_name().to_string_lossy().starts_with('x'));
        records.flat_map(|entry| entry.metadata()?.modified())
    }

    /// Removes the waiting tiles of builds that have written nothing since this one began, and those in the `replaced`
    /// folders. A build that is still running keeps its tiles.
    pub fn remove_other_builds(&self, replaced: &[PathBuf], _: &FolderLock) {
        let began = self.record_times(&self.in_place.records).min();
        for entry in
            self.entries(&self.in_place.records).filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
        {
            let folder = self.in_place.records.join(entry.file_name());
            let is_over = replaced.contains(&folder) || self.record_times(&folder).max() < began;
            let is_idle = || open_lock_file(&entry.path().join(IN_USE)).is_ok_and(|file| file.try_lock().is_ok());
            if folder != self.waiting.records && is_over && is_idle() {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
    }
}
