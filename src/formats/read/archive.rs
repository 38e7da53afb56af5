//! Zip and gzip files. Their heightmaps are unpacked into a temporary folder with their companions, and read from there.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::source::{Part, SourceFile, is_companion};
use super::{asc, damaged, xyz};
use crate::formats::{ending, hash_of, unreadable};
use crate::{Fault, Result};

/// The limit on the total unpacked size of the files read from one archive.
const MAX_UNPACKED_BYTES: u64 = 4 << 30;
/// The extensions of heightmaps, likeliest first. They are ranked because downloads contain previews and notes too.
const RANKS: [&[&str]; 3] = [
    &[
        "hgt", "tif", "tiff", "asc", "bil", "bip", "bsq", "flt", "bt", "ter", "xyz", "raw", "r8", "r16", "r32", "exr",
        "dds",
    ],
    &["png", "bmp", "tga", "webp"],
    &["jpg", "jpeg"],
];
/// A file with one of these extensions ranks first if its contents begin like a grid.
const TEXTS: [&str; 5] = ["txt", "csv", "dat", "dem", "grd"];
/// Among several files, a name with one of these words marks the heightmap.
const HEIGHT_WORDS: [&str; 7] = ["dem", "dsm", "dtm", "elev", "elevation", "height", "heightmap"];

/// The heightmaps of an archive. Their temporary files are removed on drop.
pub(super) struct Unpacked {
    parts: Vec<Part>,
    _folder: TempDir,
}

fn too_large() -> String {
    format!("it unpacks to more than the limit of {} GiB; unpack it yourself", MAX_UNPACKED_BYTES >> 30)
}

/// Copies `from` into a new file, and counts that against the bytes that are `left`.
fn unpack(from: impl Read, to: &Path, left: &mut u64) -> Result<(), String> {
    let file = to.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| File::create(to));
    let mut file = file.map_err(|error| format!("cannot unpack it to a temporary file: {error}"))?;
    let copied = io::copy(&mut from.take(*left + 1), &mut file).map_err(|error| damaged("archive", error))?;
    left.checked_sub(copied).map(|rest| *left = rest).ok_or_else(too_large)
}

/// Picks the heightmaps of an archive. `grids` are the members known to be heightmaps, whatever their extension.
fn heightmaps_among<'a>(names: &'a [(usize, PathBuf)], grids: &HashSet<usize>) -> Vec<&'a PathBuf> {
    let of_rank = |rank: usize| -> Vec<_> {
        let is_of_rank =
            |(index, name): &&(usize, PathBuf)| RANKS[rank].contains(&ending(name).as_str()) || grids.contains(index);
        names.iter().filter(is_of_rank).map(|(_, name)| name).collect()
    };
    let found = (0..RANKS.len()).map(of_rank).find(|found| !found.is_empty()).unwrap_or_default();
    let is_marked = |name: &&PathBuf| {
        let stem = name.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        stem.split(|letter: char| !letter.is_alphabetic()).any(|word| HEIGHT_WORDS.contains(&word))
    };
    Some(found.iter().copied().filter(is_marked).collect::<Vec<_>>())
        .filter(|marked| !marked.is_empty())
        .unwrap_or(found)
}

/// Unpacks a zip's heightmaps and their companions into `folder`, and returns the heightmaps' names.
fn unpack_zip(file: File, folder: &Path) -> Result<Vec<PathBuf>, String> {
    let broken = |error| damaged("zip", error);
    let mut zip = zip::ZipArchive::new(BufReader::new(file)).map_err(broken)?;
    let (mut names, mut sizes) = (Vec::new(), Vec::new());
    for index in 0..zip.len() {
        let entry = zip.by_index_raw(index).map_err(broken)?;
        let is_shown =
            |name: &PathBuf| !name.iter().any(|part| part == "__MACOSX" || part.as_encoded_bytes().starts_with(b"._"));
        names.extend(entry.enclosed_name().filter(|name| entry.is_file() && is_shown(name)).map(|name| (index, name)));
        sizes.push(entry.size());
    }
    let headed: HashSet<_> =
        names.iter().filter(|(_, name)| ending(name) == "hdr").map(|(_, name)| name.with_extension("")).collect();
    let is_grid = |(index, name): &&(usize, PathBuf)| {
        let has_header = headed.contains(name)
            || (headed.contains(&name.with_extension("")) && ["dat", "bin", "img", "dem"].contains(&&*ending(name)));
        let mut head = Vec::new();
        let is_text = TEXTS.contains(&&*ending(name))
            && zip.by_index(*index).is_ok_and(|entry| entry.take(256).read_to_end(&mut head).is_ok());
        has_header || (is_text && (asc::begins(&head) || xyz::begins(&String::from_utf8_lossy(&head))))
    };
    let grids = names.iter().filter(is_grid).map(|(index, _)| *index).collect();
    let heightmaps: HashSet<_> = heightmaps_among(&names, &grids).into_iter().collect();
    let stems: HashSet<_> = heightmaps.iter().flat_map(|name| [name.with_extension(""), name.to_path_buf()]).collect();
    let belongs = |name: &Path| {
        stems.contains(&name.with_extension("")) || stems.contains(&name.with_extension("").with_extension(""))
    };
    let wanted: Vec<_> =
        names.iter().filter(|(_, name)| heightmaps.contains(name) || (is_companion(name) && belongs(name))).collect();
    if wanted.iter().fold(0u64, |sum, (index, _)| sum.saturating_add(sizes[*index])) > MAX_UNPACKED_BYTES {
        return Err(too_large());
    }
    let mut left = MAX_UNPACKED_BYTES;
    wanted
        .into_iter()
        .try_for_each(|(index, name)| unpack(zip.by_index(*index).map_err(broken)?, &folder.join(name), &mut left))?;
    let mut heightmaps: Vec<_> = heightmaps.into_iter().cloned().collect();
    heightmaps.sort();
    if heightmaps.is_empty() { Err("this zip holds no heightmap".to_owned()) } else { Ok(heightmaps) }
}

impl Part {
    /// Unpacks this file's heightmaps, if it is an archive.
    fn unpacked(&self) -> Result<Option<Unpacked>> {
        let fault = |message| Fault::in_file(&self.path, message);
        let open = || File::open(&self.file).map_err(|error| unreadable(&self.path, error));
        let mut magic = [0; 4];
        // A raw file may begin with an archive's magic bytes by chance.
        let could_be_chance =
            self.is_raw() || self.companions.contains_key("hdr") && !["zip", "gz"].contains(&&*ending(&self.path));
        let is_read = !could_be_chance && open()?.read_exact(&mut magic).is_ok();
        let is_zip = match magic {
            [b'P', b'K', 3, 4] | [b'P', b'K', 5, 6] if is_read => true,
            [0x1f, 0x8b, 8, _] if is_read => false,
            _ => return Ok(None),
        };
        let folder =
            tempfile::tempdir().map_err(|error| fault(format!("cannot make a temporary folder for it: {error}")))?;
        let names = if is_zip {
            unpack_zip(open()?, folder.path()).map_err(fault)?
        } else {
            let name = if ending(&self.path) == "gz" { self.path.file_stem() } else { self.path.file_name() };
            let (name, contents) =
                (PathBuf::from(name.unwrap_or_default()), flate2::read::MultiGzDecoder::new(open()?));
            unpack(contents, &folder.path().join(&name), &mut { MAX_UNPACKED_BYTES }).map_err(fault)?;
            vec![name]
        };
        self.check_unchanged(hash_of(&self.file)?)?;
        let inner = |name: PathBuf| {
            let mut part = Self::read(self.path.join(&name), folder.path().join(name))?;
            // A sidecar or companion beside the archive applies to any member that lacks its own.
            part.sidecar = part.sidecar.or_else(|| self.sidecar.clone());
            part.companions = self.companions.clone().into_iter().chain(part.companions).collect();
            Ok(part)
        };
        Ok(Some(Unpacked { parts: names.into_iter().map(inner).collect::<Result<_>>()?, _folder: folder }))
    }
}

impl SourceFile {
    /// The unpacked contents of each part, or `None` for a part that is not an archive.
    pub(super) fn unpacked(&self) -> Result<Vec<Option<Unpacked>>> {
        self.parts.iter().map(Part::unpacked).collect()
    }

    /// The parts, with each archive replaced by its heightmaps.
    pub(super) fn heightmaps<'a>(&'a self, unpacked: &'a [Option<Unpacked>]) -> Vec<&'a Part> {
        let contents = |(part, unpacked): (&'a Part, &'a Option<Unpacked>)| {
            unpacked.as_ref().map_or(std::slice::from_ref(part), |unpacked| &unpacked.parts)
        };
        self.parts.iter().zip(unpacked).flat_map(contents).collect()
    }
}
