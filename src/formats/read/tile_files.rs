//! The files that an import's path names: one, or with a `*` a set of tiles.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::source::{companions_of, is_companion};
use crate::Fault;
use crate::formats::tile_manifest::{self, TileManifest, without_tile_numbers};
use crate::formats::{check_folder_of, regular_file};

const MAX_TILES: usize = 65_536;

/// A tile's position and size in samples, as its manifest lists them.
#[derive(Debug, Clone, Copy)]
pub(super) struct Listed {
    pub origin: [u32; 2],
    pub size: [u32; 2],
}

#[derive(Default)]
pub(super) struct TileFiles {
    pub files: Vec<PathBuf>,
    /// The place of each file, if one manifest lists them all.
    pub listed: Option<Vec<Listed>>,
    /// The manifests that list any of the files.
    manifests: Vec<PathBuf>,
    pub notes: Vec<String>,
}

fn matches(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middles, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = name.strip_prefix(start).and_then(|name| name.strip_suffix(end));
    between
        .and_then(|between| middles.split('*').try_fold(between, |left, piece| Some(left.split_once(piece)?.1)))
        .is_some()
}

impl TileFiles {
    pub fn find(path: &Path) -> Result<Self, Fault> {
        let pattern = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        if !pattern.contains('*') || path.exists() {
            return regular_file(path).map(|_| Self { files: vec![path.to_owned()], ..Self::default() });
        }
        check_folder_of(path)?;
        let listing = std::fs::read_dir(path.with_file_name("."))
            .map_err(|error| Fault::in_file(path, format!("cannot list its folder: {error}")))?;
        let (mut found, mut manifests) = (Self::default(), Vec::new());
        for name in listing.flatten().map(|entry| entry.file_name()) {
            let (file, name) = (path.with_file_name(&name), name.to_string_lossy().to_lowercase());
            if name.ends_with(tile_manifest::NAME_END) {
                manifests.push(file);
            } else if matches(&pattern, &name) && !is_companion(&file) && !name.starts_with('.') && file.is_file() {
                found.files.push(file);
            }
            if found.files.len() > MAX_TILES {
                return Err(Fault::in_file(path, format!("more files match this name than the limit of {MAX_TILES}")));
            }
        }
        found.files.sort();
        manifests.sort();
        manifests.into_iter().for_each(|manifest| found.apply_manifest(manifest));
        if found.files.is_empty() { Err(Fault::in_file(path, "no file matches this name")) } else { Ok(found) }
    }

    /// Applies the manifest at `path`, leaving out files that are named like its tiles but are not listed in it.
    fn apply_manifest(&mut self, path: PathBuf) {
        let Some(manifest) = TileManifest::read(&path) else { return };
        let places: HashMap<_, _> = (manifest.tiles.iter())
            .flat_map(|tile| tile.files.iter().map(move |name| (name, Listed { origin: tile.origin, size: tile.size })))
            .map(|(name, place)| (path.with_file_name(name), place))
            .collect();
        let listed = self.files.iter().filter(|file| places.contains_key(*file));
        let sets: HashSet<_> = listed.filter_map(|file| without_tile_numbers(file)).collect();
        if sets.is_empty() {
            return;
        }
        let is_stray = |file: &mut PathBuf| {
            !places.contains_key(file) && without_tile_numbers(file).is_some_and(|set| sets.contains(&set))
        };
        let name = |file: &Path| file.file_name().unwrap_or_default().display().to_string();
        let strays: Vec<_> = self.files.extract_if(.., is_stray).map(|file| name(&file)).collect();
        if !strays.is_empty() {
            self.notes.push(format!("left out, since {} does not list them: {}", name(&path), strays.join(", ")));
        }
        self.listed =
            self.files.iter().map(|file| places.get(file).copied()).collect::<Option<_>>().filter(|_| sets.len() == 1);
        self.manifests.push(path);
    }
}

/// The file at `path`, or if its name holds a `*`, all the tiles that match it.
pub fn files_named(path: &Path) -> Result<Vec<PathBuf>, Fault> {
    TileFiles::find(path).map(|found| found.files)
}

/// The files of [`files_named`], with their sidecars, other companions and tile manifest. Empty if `path` names
/// nothing.
pub fn files_read_for(path: &Path) -> Vec<PathBuf> {
    let TileFiles { files, manifests, .. } = TileFiles::find(path).unwrap_or_default();
    let mut all: Vec<_> =
        files.iter().flat_map(|file| companions_of(file).chain([file.clone()])).chain(manifests).collect();
    all.sort();
    all.dedup();
    all
}
