//! Which tiles of an export are finished, and the manifest that appears when all are.
//!
//! A tile's record is written after its files, and names them with their hashes. So a tile counts as finished only
//! while every byte of it is as it was written, for this very graph and adapter.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Once;

use serde::{Deserialize, Serialize};

use super::tile::Tile;
use crate::formats::{self, Lock, Staged};
use crate::{Fault, Result};

/// Where a tile lies among an export's samples.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Place {
    pub origin: [u32; 2],
    pub size: [u32; 2],
    pub cell: [f64; 2],
}

#[derive(Serialize, Deserialize)]
struct Record {
    fingerprint: String,
    index: [u32; 2],
    place: Place,
    range: Option<[f64; 2]>,
    /// From the manifest's folder, each with its hash.
    files: Vec<(PathBuf, String)>,
}

pub struct Records {
    manifest: PathBuf,
    pub folder: PathBuf,
    fingerprint: String,
    count: [u32; 2],
    cleared: Once,
}

fn hash_of(file: &Path) -> Option<String> {
    formats::regular_file(file).and_then(|_| formats::hash_of(file)).ok().map(|hash| hash.to_string())
}

fn read(path: &Path) -> Option<Record> {
    serde_json::from_slice(&formats::read_file(path, 1 << 20).ok()?).ok()
}

fn write(path: &Path, contents: &impl Serialize) -> Result<()> {
    let text = serde_json::to_string_pretty(contents).map_err(|error| Fault::in_file(path, error))?;
    formats::make_folder_of(path)?;
    formats::write_whole(path, (text + "\n").as_bytes())
}

impl Records {
    pub fn new(manifest: PathBuf, fingerprint: blake3::Hash, count: [u32; 2]) -> Self {
        let folder = manifest.with_file_name(".tiles").join(manifest.file_name().unwrap_or_default());
        Self { manifest, folder, fingerprint: fingerprint.to_string(), count, cleared: Once::new() }
    }

    fn base(&self) -> &Path {
        self.manifest.parent().unwrap_or(Path::new(""))
    }

    fn record_of(&self, tile: Tile) -> Option<Record> {
        read(&self.folder.join(tile.label())).filter(|record| record.fingerprint == self.fingerprint)
    }

    /// The files of a record that are as it says. A record from elsewhere cannot name any outside the folder.
    fn intact(&self, record: &Record) -> Vec<PathBuf> {
        let is_inside = |name: &Path| name.components().all(|part| matches!(part, std::path::Component::Normal(_)));
        let named =
            record.files.iter().filter(|(name, _)| is_inside(name)).map(|(name, hash)| (self.base().join(name), hash));
        named.filter(|(file, hash)| hash_of(file).as_ref() == Some(hash)).map(|(file, _)| file).collect()
    }

    /// The files of a tile, if it is finished. If it has been spoilt, the whole no longer is.
    pub fn finished(&self, tile: Tile) -> Option<Vec<PathBuf>> {
        let record = self.record_of(tile)?;
        let files = Some(self.intact(&record)).filter(|files| files.len() == record.files.len());
        if files.is_none() {
            let _ = [&self.manifest, &self.folder.join(tile.label())].map(fs::remove_file);
        }
        files
    }

    /// Takes away the tiles of another build, which would pass for this one's. A file that has been edited stays, and so
    /// does one of the `inputs`.
    fn clear_others(&self, inputs: &HashSet<PathBuf>) {
        let is_free = |file: &&PathBuf| file.canonicalize().is_ok_and(|file| !inputs.contains(&file));
        for path in fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
            if let Some(record) = read(&path).filter(|record| record.fingerprint != self.fingerprint) {
                self.intact(&record).iter().filter(is_free).chain([&path]).for_each(|file| drop(fs::remove_file(file)));
            }
        }
    }

    fn lock(&self) -> Lock {
        Lock::on(self.folder.with_added_extension("lock"))
    }

    /// Puts a tile's files in place.
    pub fn commit(
        &self,
        tile: Tile,
        place: Place,
        range: Option<[f64; 2]>,
        staged: Vec<Staged>,
        inputs: &HashSet<PathBuf>,
    ) -> Result<Vec<PathBuf>> {
        self.cleared.call_once(|| {
            let _lock = self.lock();
            let _ = fs::remove_file(&self.manifest);
            self.clear_others(inputs);
        });
        let files: Vec<_> = staged.into_iter().map(Staged::commit).collect::<Result<_>>()?;
        let named = |file: &PathBuf| {
            (file.strip_prefix(self.base()).unwrap_or(file).to_owned(), hash_of(file).unwrap_or_default())
        };
        let fingerprint = self.fingerprint.clone();
        let record = Record { fingerprint, index: tile.index, place, range, files: files.iter().map(named).collect() };
        write(&self.folder.join(tile.label()), &record).map(|()| files)
    }

    /// Writes the manifest if every tile has its record, and gives its path.
    pub fn close(&self) -> Result<Option<PathBuf>> {
        let _lock = self.lock();
        let is_there = |record: &Record| record.files.iter().all(|(name, _)| self.base().join(name).is_file());
        let Some::<Vec<_>>(records) = Tile::all(self.count).map(|tile| self.record_of(tile).filter(is_there)).collect()
        else {
            return Ok(None);
        };
        let tile = |Record { index: [x, y], place, files, .. }: &Record| {
            let files: Vec<_> = files.iter().map(|(name, _)| name.to_string_lossy().replace('\\', "/")).collect();
            serde_json::json!({"x": x, "y": y, "origin": place.origin, "size": place.size, "files": files})
        };
        let last = records[records.len() - 1].place;
        let manifest = serde_json::json!({
            "version": 1,
            "columns": self.count[0],
            "rows": self.count[1],
            "size": [last.origin[0] + last.size[0], last.origin[1] + last.size[1]],
            "cell": last.cell,
            "range": records[0].range,
            "tiles": records.iter().map(tile).collect::<Vec<_>>(),
        });
        write(&self.manifest, &manifest).map(|()| Some(self.manifest.clone()))
    }
}
