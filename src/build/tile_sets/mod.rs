//! Makes sure that the tiles in an output folder all come from one build, even if builds are killed, fail or run at the
//! same time.
//!
//! A new tile is first written to a hidden folder of its build. If there is no finished set to replace, it is moved
//! into place at once. Otherwise it waits until every tile of every export is done, and then all the new tiles replace
//! the old ones together.

mod record;
mod set;
mod swap;

use std::path::PathBuf;

use self::record::Record;
pub use self::set::TileSet;
use self::swap::Swap;
use super::tile::{Tile, TileBounds};
use crate::Result;
use crate::formats::output::{FolderLock, Moves};
use crate::formats::{OutputFolder, Staged};

/// The tiles of all a build's exports.
pub struct TileSets<'a> {
    out: &'a OutputFolder,
    pub sets: Vec<TileSet<'a>>,
}

/// The state of the build when this process is done.
#[derive(Default)]
pub struct Outcome {
    /// The files of the tiles that were asked for, and then the manifests.
    pub files: Vec<PathBuf>,
    /// Whether the new tiles are still hidden, because they would replace a finished set and are not complete.
    pub is_waiting: bool,
    pub warnings: Vec<String>,
}

impl<'a> TileSets<'a> {
    pub fn open(out: &'a OutputFolder, sets: Vec<TileSet<'a>>) -> Result<Self> {
        for set in &sets {
            out.check_folder(&set.waiting.records)?;
            out.prepare(&set.manifest)?;
        }
        let mut opened = Self { out, sets };
        let lock = opened.lock();
        opened.sets.iter_mut().try_for_each(|set| set.claim(&lock))?;
        Ok(opened)
    }

    pub fn lock(&self) -> FolderLock {
        let folders: Vec<_> = self.sets.iter().map(|set| set.full(&set.in_place.files)).collect();
        FolderLock::on(folders.iter().map(PathBuf::as_path))
    }

    fn must_wait(&self) -> bool {
        self.sets.iter().any(TileSet::would_replace_a_set)
    }

    /// Adds a new tile to the export with the index `export`. Returns warnings.
    pub fn add(
        &self,
        (export, tile): (usize, Tile),
        place: TileBounds,
        range: Option<[f64; 2]>,
        staged: Vec<Staged>,
    ) -> Result<Vec<String>> {
        let set = &self.sets[export];
        let named = |file: &Staged| {
            let name = file.name().strip_prefix(&set.in_place.files).unwrap_or(file.name());
            Ok((name.to_owned(), file.hash()?.to_string()))
        };
        let files = staged.iter().map(named).collect::<Result<_>>()?;
        let record = Record { fingerprint: set.fingerprint.clone(), index: tile.index, place, range, files };
        let mut moves = Moves::within(self.out);
        staged
            .into_iter()
            .zip(record.names())
            .for_each(|(file, name)| moves.put_as(file, set.waiting.files.join(name)));
        moves.put(set.stage_json(&set.waiting.records.join(tile.label()), &record)?);

        let lock = self.lock();
        moves.apply(&lock)?;
        if self.must_wait() {
            return Ok(Vec::new());
        }
        let mut swap = Swap::new(self.out);
        if self.sets.iter().all(TileSet::is_current) {
            swap.bring_in(set, tile);
        } else {
            self.take_over(&mut swap)?;
        }
        swap.apply(&lock)
    }

    /// Moves all old tiles out before any new one moves in, so the two sets are never mixed.
    fn take_over(&self, swap: &mut Swap<'_>) -> Result<()> {
        self.sets.iter().filter(|set| !set.is_current()).try_for_each(|set| swap.make_room_for(set))?;
        for set in &self.sets {
            Tile::all(set.count).for_each(|tile| swap.bring_in(set, tile));
        }
        Ok(())
    }

    /// Moves the tiles into place if that is allowed yet, and writes the manifest of each complete export.
    pub fn close(&self, asked: &[(usize, Tile)]) -> Result<Outcome> {
        let (lock, mut outcome) = (self.lock(), Outcome::default());
        let mut complete: Vec<_> = self.sets.iter().filter_map(|set| Some((set, set.all_records()?))).collect();
        outcome.is_waiting = complete.len() < self.sets.len() && self.must_wait();
        if outcome.is_waiting {
            complete.clear();
        } else {
            let mut swap = Swap::new(self.out);
            self.take_over(&mut swap)?;
            for (set, records) in &complete {
                swap.remove_strays(set, records);
                swap.add_manifest(set, records)?;
            }
            let replaced = swap.replaced.clone();
            outcome.warnings = swap.apply(&lock)?;
            complete.iter().for_each(|(set, _)| set.remove_other_builds(&replaced, &lock));
        }
        for &(export, tile) in asked {
            let set = &self.sets[export];
            if let Some((location, record)) = set.locate(tile) {
                outcome.files.extend(record.names().map(|name| set.full(&location.files.join(name))));
            }
        }
        outcome.files.extend(complete.iter().map(|(set, _)| set.full(&set.manifest)));
        drop(lock);
        for (set, records) in complete {
            let files: Vec<_> = records[0].names().map(|name| set.in_place.files.join(name)).collect();
            let hidden = [&*set.in_place.records, &set.waiting.records];
            self.out.tidy(files.iter().filter_map(|file| file.parent()).chain(hidden));
        }
        Ok(outcome)
    }
}
