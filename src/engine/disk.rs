//! Results kept on disk, one file each, which any number of processes may share.
//!
//! A file is a header and then the samples, each behind a checksum that is keyed by the file's
//! name. Files appear by renaming, and one that fails a checksum counts as missing. A state that is not worth
//! storing has only its header, which keeps its ledgers for the report.

use std::fs::{self, File};
use std::io::Read;
use std::path::PathBuf;
use std::time::SystemTime;

use blake3::Hash;
use rayon::prelude::*;

use super::key_hasher::KeyHasher;
use super::keys::ResultKey;
use super::plan::Step;
use crate::formats::{Gate, Lock};
use crate::solvers::Part;
use crate::solvers::journal::Ledgers;
use crate::{Error, Grid, Ledger, Result};

/// Above this level only solvers' states go to disk. The rest is quicker to compute than to read.
const ALWAYS_STORED_CELLS: u32 = 2048;
/// A state has many planes. Above this level it goes to disk only if computing it took longer than reading it would.
const ALWAYS_STORED_STATE_CELLS: u32 = 1024;
/// About how fast an entry is read, checked and uploaded.
const BYTES_PER_MILLISECOND: f64 = 1e6;
const EXTENSION: &str = "field";
/// The number of fields, then each ledger's four sums and its unit, which is 0 if there is none.
type Header = [i64; 11];

pub struct DiskCache {
    pub folder: PathBuf,
    pub capacity: u64,
}

/// An entry whose header has passed its checksum.
pub struct Entry {
    file: File,
    path: PathBuf,
    name: Hash,
    fields: u64,
    pub grid: Grid,
    pub ledgers: Ledgers,
}

/// Whether the step's result is stored if it took long enough.
pub fn may_be_stored(step: &Step) -> bool {
    step.part == Part::State || step.grid.cells <= ALWAYS_STORED_CELLS
}

/// Whether to store a result of `bytes` that took the GPU `milliseconds`.
pub fn is_worth_storing(step: &Step, bytes: u64, milliseconds: f64) -> bool {
    let is_large_state = step.part == Part::State && step.grid.cells > ALWAYS_STORED_STATE_CELLS;
    may_be_stored(step) && (!is_large_state || milliseconds * BYTES_PER_MILLISECOND > bytes as f64)
}

/// A result that could not be stored is only a warning, and never fails a build.
pub fn warning(stored: Result<()>) -> Option<String> {
    let error = stored.err().filter(|error| !matches!(error, Error::Cancelled))?;
    Some(format!("results were not cached on disk: {error}"))
}

fn name_of(key: ResultKey, grid: Grid) -> Hash {
    KeyHasher::default().hash(key.node).part(key.part).whole(key.cells).grid(grid).finish()
}

/// Fills `bytes` from `file`, if they match the checksum that precedes them.
fn read_checked(file: &mut File, name: &Hash, bytes: &mut [u8]) -> Option<()> {
    let mut sum = [0; blake3::OUT_LEN];
    file.read_exact(&mut sum).and_then(|()| file.read_exact(bytes)).ok()?;
    (blake3::keyed_hash(name.as_bytes(), bytes) == sum).then_some(())
}

impl Entry {
    /// The samples of each field, unless the file is damaged. It is then removed.
    pub fn samples(mut self) -> Option<Vec<Vec<f32>>> {
        let fields = (0..self.fields).map(|_| {
            let mut samples = vec![0.0; self.grid.samples() as usize];
            read_checked(&mut self.file, &self.name, bytemuck::cast_slice_mut(&mut samples)).map(|()| samples)
        });
        let fields: Option<_> = fields.collect();
        if fields.is_none() {
            let _ = fs::remove_file(&self.path);
        }
        // The time of last use decides eviction. A folder that cannot be written is still read.
        let _ = self.file.set_modified(SystemTime::now());
        fields
    }
}

impl DiskCache {
    fn path(&self, name: Hash) -> PathBuf {
        self.folder.join(format!("{name}.{EXTENSION}"))
    }

    /// An entry that has samples.
    pub fn open(&self, key: ResultKey, grid: Grid) -> Option<Entry> {
        self.read_header(key, grid).filter(|entry| entry.fields > 0)
    }

    pub fn ledgers(&self, key: ResultKey, grid: Grid) -> Option<Ledgers> {
        self.read_header(key, grid).map(|entry| entry.ledgers)
    }

    fn read_header(&self, key: ResultKey, grid: Grid) -> Option<Entry> {
        let name = name_of(key, grid);
        let path = self.path(name);
        let mut file = File::options().read(true).write(true).open(&path).or_else(|_| File::open(&path)).ok()?;
        let mut header = Header::default();
        read_checked(&mut file, &name, bytemuck::cast_slice_mut(&mut header))?;
        let ledgers = [0, 1].map(|number| {
            let [before, added, after, left, unit] = header[1..].as_chunks().0[number];
            (unit != 0).then(|| Ledger { before, added, after, left, unit_m3: f64::from_bits(unit.cast_unsigned()) })
        });
        Some(Entry { file, path, name, fields: header[0].cast_unsigned(), grid, ledgers })
    }

    /// Waits until no other process is making this entry. Where files cannot be locked, both make it.
    pub fn lock(&self, key: ResultKey, grid: Grid) -> Lock {
        Lock::on(self.path(name_of(key, grid)).with_extension("lock"))
    }

    pub fn store(&self, key: ResultKey, grid: Grid, ledgers: Ledgers, fields: &[Vec<f32>]) -> Result<()> {
        let name = name_of(key, grid);
        let words = |ledger: Ledger| {
            [ledger.before, ledger.added, ledger.after, ledger.left, ledger.unit_m3.to_bits().cast_signed()]
        };
        let mut header: Header = [fields.len() as i64; _];
        header[1..].copy_from_slice(ledgers.map(|ledger| ledger.map_or([0; 5], words)).as_flattened());
        let staged = Gate::default().folder(&self.folder).stage(format!("{name}.{EXTENSION}").as_ref(), |out| {
            let samples = fields.iter().map(|samples| bytemuck::cast_slice(samples));
            let parts: Vec<&[u8]> = std::iter::once(bytemuck::cast_slice(&header)).chain(samples).collect();
            let sums: Vec<_> = parts.par_iter().map(|bytes| blake3::keyed_hash(name.as_bytes(), bytes)).collect();
            parts.iter().zip(sums).try_for_each(|(bytes, sum)| {
                out.write_all(sum.as_bytes())?;
                out.write_all(bytes)
            })
        });
        staged?.put_in_place()
    }

    /// Removes the least recently used entries beyond the capacity. Temporary files of killed builds go too, and no other file.
    pub fn trim(&self) {
        Gate::default().folder(&self.folder).tidy(["".as_ref()]);
        let mut entries = Vec::new();
        for file in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let Ok((used, bytes)) = file.metadata().and_then(|metadata| Ok((metadata.modified()?, metadata.len())))
            else {
                continue;
            };
            let name = file.file_name().to_string_lossy().into_owned();
            if name.split_once('.').is_some_and(|(stem, end)| end == EXTENSION && Hash::from_hex(stem).is_ok()) {
                entries.push((used, bytes, file.path()));
            }
        }
        entries.sort();
        let mut kept = 0;
        for (_, bytes, path) in entries.iter().rev() {
            kept += bytes;
            if kept > self.capacity {
                // Another process may have removed it already.
                let _ = fs::remove_file(path);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::World;

    #[test]
    fn trimming_drops_the_least_recently_used_and_nothing_foreign() {
        let folder = tempfile::tempdir().unwrap();
        let cache = DiskCache { folder: folder.path().to_owned(), capacity: 3 * 4096 - 1 };
        let grid = World::new([1.0, 1.0], 32).grid(32);
        let key = |n: u8| ResultKey { node: blake3::hash(&[n]), part: Part::State, cells: 31 };
        for n in 0..3 {
            cache.store(key(n), grid, [None; 2], &[vec![f32::from(n); 1024]]).unwrap();
            let file = File::options().write(true).open(cache.path(name_of(key(n), grid))).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(n.into())).unwrap();
        }
        fs::write(folder.path().join("my.field"), [0; 20_000]).unwrap();
        assert_eq!(cache.open(key(0), grid).unwrap().samples(), Some(vec![vec![0.0; 1024]]));
        cache.trim();
        assert_eq!([0, 1, 2].map(|n| cache.open(key(n), grid).is_some()), [true, false, true]);
        assert!(folder.path().join("my.field").exists());
    }

    #[test]
    fn an_entry_without_samples_gives_only_its_ledgers() {
        let folder = tempfile::tempdir().unwrap();
        let cache = DiskCache { folder: folder.path().to_owned(), capacity: u64::MAX };
        let key = ResultKey { node: blake3::hash(&[]), part: Part::State, cells: 31 };
        let ledgers = [Some(Ledger { before: 9, added: 1, after: 7, left: 3, unit_m3: 0.5 }), None];
        let grid = World::new([1.0, 1.0], 32).grid(32);
        cache.store(key, grid, ledgers, &[]).unwrap();
        assert!(cache.open(key, grid).is_none());
        assert_eq!(cache.ledgers(key, grid), Some(ledgers));
    }
}
