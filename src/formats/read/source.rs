//! The files behind an import: finding them, hashing them, and telling their formats.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufReader, Read, Seek};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use super::tile_files::{Listed, TileFiles};
use super::{Reading, Stored, asc, damaged, dds, exr, hgt, photo, png, raw, tiff};
use crate::error::bytes;
use crate::formats::{MAX_SIDE, Sidecar, check_size, ending, hash_of, read_file, regular_file, unreadable};
use crate::{Fault, Result, syntax};

/// Four floats for each sample of the largest raster, and room for headers.
const MAX_BYTES: u64 = 17 * MAX_SIDE as u64 * MAX_SIDE as u64;
/// The endings of small files that say more of the one with their stem.
pub(super) const COMPANIONS: [&str; 3] = ["prj", "tfw", "aux.xml"];

pub type Input = BufReader<File>;
type Decoder = fn(Input, &Part, &Reading) -> Result<Stored, String>;

/// A file or a set of tiles. Large files are not held in memory, but hashed again once they are decoded.
pub struct SourceFile {
    pub path: PathBuf,
    pub(super) parts: Vec<Part>,
    /// Where each part lies, if a tile manifest lists them all.
    pub(super) listed: Option<Vec<Listed>>,
    pub(super) notes: Vec<String>,
    pub hash: blake3::Hash,
}

#[derive(Clone)]
pub(super) struct Part {
    pub path: PathBuf,
    pub length: u64,
    pub sidecar: Option<Sidecar>,
    /// Their text, by ending.
    pub companions: BTreeMap<&'static str, String>,
    pub hash: blake3::Hash,
}

fn companion_names(path: &Path, ending: &str) -> [PathBuf; 3] {
    [path.with_added_extension(ending), path.with_extension(ending), path.with_extension(ending.to_uppercase())]
}

/// The files beside the one at `path` that say more of it.
pub fn companions_of(path: &Path) -> impl Iterator<Item = PathBuf> {
    let names = COMPANIONS.iter().flat_map(|ending| companion_names(path, ending));
    names.chain(Sidecar::find(path)).filter(|file| file.is_file())
}

/// Whether the file's own first bytes say that it is a heightmap or a picture, whatever its name.
pub fn is_self_describing(path: &Path) -> bool {
    let told = |part: Part| part.by_content(&mut BufReader::new(File::open(path).ok()?)).ok()?;
    Part::read(path.to_owned()).ok().and_then(told).is_some()
}

impl SourceFile {
    pub fn read(path: &Path) -> Result<Self> {
        let TileFiles { files, listed, notes, .. } = TileFiles::find(path)?;
        let parts = files.into_iter().map(Part::read).collect::<Result<Vec<_>>>()?;
        let mut hasher = blake3::Hasher::new();
        hasher.update(format!("{listed:?} {notes:?}").as_bytes());
        for part in &parts {
            // A name matters only as far as it gives a format, a size or a place.
            let name = (ending(&part.path), raw::size_in_name(&part.path), hgt::corner(&part.path));
            let tile = part.path.file_name().filter(|_| parts.len() > 1);
            hasher
                .update(format!("{name:?} {tile:?} {:?} {:?} {}", part.sidecar, part.companions, part.hash).as_bytes());
        }
        Ok(Self { path: path.to_owned(), parts, listed, notes, hash: hasher.finalize() })
    }

    /// All of a single file.
    pub fn bytes(&self) -> Result<Vec<u8>> {
        let bytes = read_file(&self.path, u32::MAX.into())?;
        self.parts[0].check_unchanged(blake3::hash(&bytes)).map(|()| bytes)
    }
}

impl Part {
    fn read(path: PathBuf) -> Result<Self> {
        let length = regular_file(&path)?;
        let most = if let Some(bits) = raw::bits_by_ending(&path) {
            u64::from(MAX_SIDE).pow(2) * u64::from(bits / 8)
        } else {
            MAX_BYTES
        };
        if length > most {
            return Err(Fault::in_file(
                &path,
                format!("{} is past the limit of {MAX_SIDE} samples a side", bytes(length)),
            )
            .into());
        }
        let sidecar = Sidecar::beside(&path)?;
        let sides = sidecar.iter().flat_map(|sidecar| [sidecar.width, sidecar.height]).flatten();
        sides.into_iter().try_for_each(|side| check_size([side, 1])).map_err(|reason| Fault::in_file(&path, reason))?;
        let companion = |ending: &'static str| {
            Some((ending, companion_names(&path, ending).iter().find_map(|name| syntax::read_text(name).ok())?))
        };
        Ok(Self {
            companions: COMPANIONS.into_iter().filter_map(companion).collect(),
            hash: hash_of(&path)?,
            length,
            sidecar,
            path,
        })
    }

    fn check_unchanged(&self, hash: blake3::Hash) -> Result<()> {
        if hash == self.hash {
            Ok(())
        } else {
            Err(Fault::in_file(&self.path, "it changed while it was read; try again").into())
        }
    }

    /// The decoder that the file's contents call for, and whether so few bytes say so that it could be chance.
    fn by_content(&self, input: &mut Input) -> std::io::Result<Option<(Decoder, bool)>> {
        let (mut head, mut tail) = (Vec::new(), Vec::new());
        input.by_ref().take(256).read_to_end(&mut head)?;
        input.seek(std::io::SeekFrom::Start(self.length.saturating_sub(18)))?;
        input.read_to_end(&mut tail)?;
        Ok(Some(match head[..] {
            [0x89, b'P', b'N', b'G', ..] => (png::decode, false),
            [b'D', b'D', b'S', b' ', ..] => (dds::decode, false),
            [0x76, 0x2f, 0x31, 0x01, ..] => (exr::decode, false),
            [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => (tiff::decode, true),
            [0xff, 0xd8, 0xff, ..] => (photo::decode_jpeg, true),
            [b'P', b'K', 3, 4, ..] | [0x1f, 0x8b, 8, ..] => (hgt::decode, true),
            _ if tail.starts_with(b"TRUEVISION-XFILE") => (photo::decode_tga, false),
            _ if asc::begins(&head) => (asc::decode, false),
            _ => return Ok(None),
        }))
    }

    fn by_ending(&self) -> Result<Decoder, String> {
        Ok(match ending(&self.path).as_str() {
            "raw" | "r8" | "r16" | "r32" => raw::decode,
            "hgt" | "zip" => hgt::decode,
            "tga" => photo::decode_tga,
            "asc" => asc::decode,
            named @ ("png" | "jpg" | "jpeg" | "dds" | "exr" | "tif" | "tiff") => {
                return Err(damaged(&named.to_uppercase(), "it does not begin as one"));
            }
            _ => {
                return Err("unknown format; `import` reads PNG, JPEG, TGA, DDS, EXR, TIFF, ESRI ASCII, .hgt, .raw, .r8, .r16 and .r32".to_owned());
            }
        })
    }

    pub fn stored(&self, reading: &Reading) -> Result<Stored> {
        let open = || File::open(&self.path).map(BufReader::new).map_err(|error| unreadable(&self.path, error));
        let attempt = |decoder: Decoder, input| {
            let decoded = catch_unwind(AssertUnwindSafe(|| decoder(input, self, reading)));
            decoded.unwrap_or_else(|_| Err(damaged("file", "its decoder gave up")))
        };
        let is_raw = raw::bits_by_ending(&self.path).is_some() || ending(&self.path) == "raw";
        let stored = match self.by_content(&mut open()?).map_err(|error| unreadable(&self.path, error))? {
            _ if self.length == 0 => Err("the file is empty".to_owned()),
            Some((decoder, could_be_chance)) => match attempt(decoder, open()?) {
                Err(reason) if could_be_chance && is_raw => attempt(raw::decode, open()?).map_err(|_| reason),
                decoded => decoded,
            },
            None => {
                let input = open()?;
                self.by_ending().and_then(|decoder| attempt(decoder, input))
            }
        };
        let stored = stored.map_err(|reason| Fault::in_file(&self.path, reason))?;
        self.check_unchanged(hash_of(&self.path)?).map(|()| stored)
    }
}
