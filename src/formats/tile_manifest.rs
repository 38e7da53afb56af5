//! The JSON file that lists a finished set of tiles, and says where each lies.

use std::path::Path;

use serde::{Deserialize, Serialize};

/// The suffix of every tile manifest's name.
pub const NAME_END: &str = "tiles.json";
const MAX_BYTES: u64 = 64 << 20;

#[derive(Debug, Serialize, Deserialize)]
pub struct TileManifest {
    pub version: u32,
    pub columns: u32,
    pub rows: u32,
    /// Columns and rows of samples in the whole set.
    pub size: [u32; 2],
    /// Metres between samples.
    pub cell: [f64; 2],
    pub range: Option<[f64; 2]>,
    pub tiles: Vec<ListedTile>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ListedTile {
    pub x: u32,
    pub y: u32,
    /// The column and row of its north-west sample.
    pub origin: [u32; 2],
    pub size: [u32; 2],
    /// Relative to the manifest's folder.
    pub files: Vec<String>,
}

impl TileManifest {
    /// Returns `None` for any other file, such as another tool's `tiles.json`.
    pub fn read(path: &Path) -> Option<Self> {
        serde_json::from_slice(&super::read_file(path, MAX_BYTES).ok()?).ok()
    }
}

/// What the names of one set's tiles have in common: `h_x_y.png` for `h_x2_y0.png`, and `h__.raw` for `h_02_10.raw`.
/// Returns `None` for a name with no tile numbers.
pub fn without_tile_numbers(name: &Path) -> Option<std::path::PathBuf> {
    let text = name.file_name()?.to_str()?;
    let mut words: Vec<_> = text.split_inclusive(['_', '.']).map(str::to_owned).collect();
    let is_number = |word: &str, mark: &str, ends: &[char]| {
        word.strip_prefix(mark).and_then(|word| word.strip_suffix(ends)).is_some_and(|word| word.parse::<u32>().is_ok())
    };
    let is_label = |pair: &[String]| {
        [["x", "y"], ["", ""]]
            .iter()
            .any(|[x, y]| is_number(&pair[0], x, &['_']) && is_number(&pair[1], y, &['_', '.']))
    };
    let first = words.windows(2).rposition(is_label)?;
    words[first..first + 2].iter_mut().for_each(|word| word.retain(|letter| !letter.is_ascii_digit()));
    Some(name.with_file_name(words.concat()))
}
