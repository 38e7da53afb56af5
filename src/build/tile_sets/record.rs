//! The record of one finished tile: the build that made it, its bounds, and the hash of each of its files.

use std::io::Read;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::build::tile::TileBounds;
use crate::formats::read::{Reading, SourceFile};
use crate::formats::tile_manifest::without_tile_numbers;
use crate::formats::write::Format;
use crate::formats::{self};

const MAX_BYTES: u64 = 1 << 20;

#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    /// The hash of everything that the tile set was built from.
    pub fingerprint: String,
    pub index: [u32; 2],
    pub place: TileBounds,
    pub range: Option<[f64; 2]>,
    /// Relative to the manifest's folder, each with its hash.
    pub files: Vec<(PathBuf, String)>,
}

impl Record {
    /// Rejects a record that names a file outside its folder, since the folder may have come from someone else.
    pub fn read(path: &Path) -> Option<Self> {
        let record: Self = serde_json::from_slice(&formats::read_file(path, MAX_BYTES).ok()?).ok()?;
        let mut parts = record.files.iter().flat_map(|(name, _)| name.components());
        parts.all(|part| matches!(part, Component::Normal(_))).then_some(record)
    }

    pub fn names(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.iter().map(|(name, _)| name)
    }
}

/// How a file has changed since it was written.
#[derive(Clone, Copy, PartialEq)]
pub enum Condition {
    Intact,
    Edited,
    /// The file has changed and is no longer usable.
    Damaged,
    Missing,
}

/// The third word of a GLB file is its length.
fn stated_glb_length(file: &Path) -> Option<u64> {
    let mut words = [[0; 4]; 3];
    std::fs::File::open(file).and_then(|mut file| file.read_exact(words.as_flattened_mut())).ok()?;
    Some(u32::from_le_bytes(words[2]).into())
}

impl Condition {
    pub fn of(file: &Path, hash: &str) -> Self {
        let Ok(length) = formats::regular_file(file) else { return Self::Missing };
        if formats::hash_of(file).is_ok_and(|found| found.to_hex().as_str() == hash) {
            return Self::Intact;
        }
        // Supplying a range means that decoding fails only if the file itself is malformed.
        let reading = Reading { range: Some([0.0, 1.0]), ..Reading::default() };
        let decodes = |reading: &Reading| SourceFile::read(file).and_then(|source| source.decode(reading)).is_ok();
        let is_readable = || match Format::options(file) {
            Ok(_) => decodes(&reading) || decodes(&Reading::default()),
            Err(_) => formats::ending(file) != "glb" || stated_glb_length(file) == Some(length),
        };
        // A file with no tile numbers, such as `settings.txt`, may have been replaced by a build without tiles.
        let is_tile = without_tile_numbers(file).is_some();
        if length > 0 && is_tile && is_readable() { Self::Edited } else { Self::Damaged }
    }

    pub fn is_changed(self) -> bool {
        matches!(self, Self::Edited | Self::Damaged)
    }
}
