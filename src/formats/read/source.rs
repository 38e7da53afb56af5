//! The files behind an import: finding them, hashing them, and telling their formats.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use encoding_rs::UTF_8;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::tile_files::{Listed, TileFiles};
use super::{Reading, Stored, asc, damaged, dds, exr, hdr, hgt, photo, png, raw, terrains, tiff, xyz};
use crate::base::error::bytes;
use crate::base::text;
use crate::formats::{MAX_SIDE, Sidecar, check_size, ending, hash_of, read_file, regular_file, unreadable};
use crate::{Fault, Result};

/// Four floats for each sample of the largest raster, and room for headers.
const MAX_BYTES: u64 = 17 * MAX_SIDE as u64 * MAX_SIDE as u64;
/// The endings of world files, which give a raster's place.
pub(super) const WORLD_FILES: [&str; 13] =
    ["tfw", "tifw", "tiffw", "pgw", "pngw", "jgw", "jpgw", "jpegw", "bpw", "bmpw", "blw", "bilw", "wld"];
/// The endings of other small texts that say more of the file with their stem.
const TEXTS: [&str; 3] = ["prj", "aux.xml", "hdr"];
/// The ending of GDAL's mask file.
const MASK: &str = "msk";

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
    /// What messages call it, and its name for the decoders. Within an archive, that is the archive's path and then its own.
    pub path: PathBuf,
    /// Where its bytes are.
    pub file: PathBuf,
    pub length: u64,
    pub sidecar: Option<Sidecar>,
    /// Their text, by ending.
    pub companions: BTreeMap<&'static str, String>,
    /// Whether a tile manifest lists it, and so vouches for its range however it has been edited.
    pub is_listed: bool,
    /// GDAL's mask file, and its hash.
    pub mask: Option<(PathBuf, blake3::Hash)>,
    pub hash: blake3::Hash,
}

/// Whether its ending is that of a file which only says more of another, such as a sidecar or GDAL's overviews.
pub(super) fn is_companion(path: &Path) -> bool {
    let endings = WORLD_FILES.iter().chain(&TEXTS).chain(&[MASK, "json", "xml", "ovr", "stx"]);
    endings.into_iter().any(|known| *known == ending(path))
}

/// A file of any length as UTF-8, from that or from UTF-16 with a byte-order mark.
pub(super) fn as_text(input: Input) -> Box<dyn BufRead> {
    Box::new(BufReader::new(DecodeReaderBytesBuilder::new().bom_override(true).encoding(Some(UTF_8)).build(input)))
}

fn companion_names(path: &Path, ending: &str) -> [PathBuf; 3] {
    [path.with_added_extension(ending), path.with_extension(ending), path.with_extension(ending.to_uppercase())]
}

/// The files beside the one at `path` that say more of it.
pub fn companions_of(path: &Path) -> impl Iterator<Item = PathBuf> {
    let names = WORLD_FILES.iter().chain(&TEXTS).flat_map(|ending| companion_names(path, ending));
    names.chain(Sidecar::find(path)).chain([path.with_added_extension(MASK)]).filter(|file| file.is_file())
}

/// Whether the file's own first bytes say that it is a heightmap or a picture, whatever its name.
pub fn is_self_describing(path: &Path) -> bool {
    let told = |part: Part| part.by_content(&mut BufReader::new(File::open(path).ok()?)).ok()?;
    Part::read(path.to_owned(), path.to_owned()).ok().and_then(told).is_some()
}

impl SourceFile {
    pub fn read(path: &Path) -> Result<Self> {
        let TileFiles { files, listed, notes, .. } = TileFiles::find(path)?;
        let read = |file: PathBuf| Ok(Part { is_listed: listed.is_some(), ..Part::read(file.clone(), file)? });
        let parts = files.into_iter().map(read).collect::<Result<Vec<_>>>()?;
        let mut hasher = blake3::Hasher::new();
        hasher.update(format!("{listed:?} {notes:?}").as_bytes());
        for part in &parts {
            // A name matters only as far as it gives a format, a size or a place.
            let name = (ending(&part.path), raw::size_in_name(&part.path), hgt::corner(&part.path));
            let tile = part.path.file_name().filter(|_| parts.len() > 1);
            let beside = (&part.sidecar, &part.companions, part.mask.as_ref().map(|(_, hash)| hash));
            hasher.update(format!("{name:?} {tile:?} {beside:?} {}", part.hash).as_bytes());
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
    pub fn read(path: PathBuf, file: PathBuf) -> Result<Self> {
        let length = regular_file(&file)?;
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
        let sidecar = Sidecar::beside(&file)?;
        let sides = sidecar.iter().flat_map(|sidecar| [sidecar.width, sidecar.height]).flatten();
        sides.into_iter().try_for_each(|side| check_size([side, 1])).map_err(|reason| Fault::in_file(&path, reason))?;
        // Only keywords and numbers matter in these, so a name in another encoding does no harm.
        let companion = |ending: &'static str| {
            let name = companion_names(&file, ending).into_iter().find(|name| name.is_file())?;
            Some(
                read_file(&name, text::MAX_FILE_BYTES).map(|bytes| (ending, text::normalized(&UTF_8.decode(&bytes).0))),
            )
        };
        let mask = Some(file.with_added_extension(MASK)).filter(|mask| mask.is_file());
        Ok(Self {
            companions: WORLD_FILES.into_iter().chain(TEXTS).filter_map(companion).collect::<Result<_, _>>()?,
            mask: mask.map(|mask| hash_of(&mask).map(|hash| (mask, hash))).transpose()?,
            hash: hash_of(&file)?,
            is_listed: false,
            length,
            sidecar,
            path,
            file,
        })
    }

    pub fn is_raw(&self) -> bool {
        raw::bits_by_ending(&self.path).is_some() || ending(&self.path) == "raw"
    }

    /// Whether a `.hdr` beside it gives its layout. That of an export is in its sidecar, and the user may give another.
    pub fn has_header(&self, reading: &Reading) -> bool {
        let is_told = self.is_raw() && (self.sidecar.is_some() || reading.size.is_some());
        !is_told && self.companions.get("hdr").is_some_and(|text| hdr::is_header(text))
    }

    pub fn check_unchanged(&self, hash: blake3::Hash) -> Result<()> {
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
            [b'B', b'M', _, _, _, _, _, _, _, _, _, _, _, _, 12 | 40 | 52 | 56 | 108 | 124, 0, 0, 0, ..] => {
                (photo::decode_bmp, true)
            }
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => (photo::decode_webp, false),
            _ if head.starts_with(terrains::TERRAGEN_MAGIC) => (terrains::decode_terragen, false),
            _ if head.starts_with(terrains::BT_MAGIC) => (terrains::decode_bt, false),
            _ if tail.starts_with(b"TRUEVISION-XFILE") => (photo::decode_tga, false),
            _ if asc::begins(&head) => (asc::decode, false),
            _ if str::from_utf8(&head).is_ok_and(xyz::begins) => (xyz::decode, true),
            _ => return Ok(None),
        }))
    }

    fn by_ending(&self, reading: &Reading) -> Result<Decoder, String> {
        Ok(match ending(&self.path).as_str() {
            "hgt" => hgt::decode,
            "xyz" | "csv" => xyz::decode,
            "tga" => photo::decode_tga,
            "asc" => asc::decode,
            named @ ("png" | "jpg" | "jpeg" | "dds" | "exr" | "tif" | "tiff" | "bmp" | "webp" | "ter" | "bt"
            | "zip" | "gz") => {
                return Err(damaged(&named.to_uppercase(), "it does not begin as one"));
            }
            "bil" | "bip" | "bsq" | "flt" => hdr::decode,
            _ if self.has_header(reading) => hdr::decode,
            _ if self.is_raw() => raw::decode,
            _ => {
                return Err(
                    "unknown format; `import` reads PNG, JPEG, TGA, BMP, WebP, DDS, EXR, TIFF, ESRI ASCII, XYZ, \
                            .hgt, .ter, .bt, .raw, .r8, .r16, .r32, a grid with a .hdr, and any of those in a zip"
                        .to_owned(),
                );
            }
        })
    }

    pub fn stored(&self, reading: &Reading) -> Result<Stored> {
        let open = || File::open(&self.file).map(BufReader::new).map_err(|error| unreadable(&self.path, error));
        let attempt = |decoder: Decoder, input| {
            let decoded = catch_unwind(AssertUnwindSafe(|| decoder(input, self, reading)));
            decoded.unwrap_or_else(|_| Err(damaged("file", "its decoder gave up")))
        };
        let headerless = self.by_ending(reading).ok().filter(|_| self.is_raw() || self.has_header(reading));
        let stored = match self.by_content(&mut open()?).map_err(|error| unreadable(&self.path, error))? {
            _ if self.length == 0 => Err("the file is empty".to_owned()),
            Some((decoder, could_be_chance)) => match attempt(decoder, open()?) {
                Err(reason) if could_be_chance && let Some(decoder) = headerless => {
                    attempt(decoder, open()?).map_err(|_| reason)
                }
                decoded => decoded,
            },
            None => {
                let input = open()?;
                self.by_ending(reading).and_then(|decoder| attempt(decoder, input))
            }
        };
        let masked = |mut stored: Stored| {
            self.mask.iter().try_for_each(|(mask, _)| tiff::apply_mask_file(mask, &mut stored.raster))?;
            stored.settled(self, reading)
        };
        let stored = stored.and_then(masked).map_err(|reason| Fault::in_file(&self.path, reason))?;
        self.check_unchanged(hash_of(&self.file)?).map(|()| stored)
    }
}
