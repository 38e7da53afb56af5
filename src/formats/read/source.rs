//! The files that an import reads: finding them, hashing them, and detecting their formats.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use encoding_rs::UTF_8;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::tile_files::{Listed, TileFiles};
use super::{Reading, Stored, asc, damaged, dds, exr, hdr, hgt, mesh, photo, png, raw, terrains, tiff, xyz};
use crate::base::error::bytes;
use crate::base::text;
use crate::formats::{MAX_SIDE, Sidecar, check_size, ending, hash_of, read_file, regular_file, unreadable};
use crate::{Fault, FaultKind, Result};

/// Four floats for each sample of the largest raster, and room for headers.
const MAX_BYTES: u64 = 17 * MAX_SIDE as u64 * MAX_SIDE as u64;
/// The extensions of world files, which georeference a raster.
pub(super) const WORLD_FILES: [&str; 13] =
    ["tfw", "tifw", "tiffw", "pgw", "pngw", "jgw", "jpgw", "jpegw", "bpw", "bmpw", "blw", "bilw", "wld"];
/// The extensions of other small text files that describe the file with the same stem.
const TEXTS: [&str; 3] = ["prj", "aux.xml", "hdr"];
/// The extension of GDAL's mask file.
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
    /// The path that messages and decoders use. For a file in an archive, this is the archive's path followed by the
    /// file's own.
    pub path: PathBuf,
    /// The file on disk that has the bytes.
    pub file: PathBuf,
    pub length: u64,
    pub sidecar: Option<Sidecar>,
    /// The text of each companion file, by extension.
    pub companions: BTreeMap<&'static str, String>,
    /// Whether a tile manifest lists the file. Its range is then trusted even if the file has been edited.
    pub is_listed: bool,
    /// GDAL's mask file, and its hash.
    pub mask: Option<(PathBuf, blake3::Hash)>,
    /// The files that hold a glTF file's data, and their hashes.
    pub buffers: Vec<(PathBuf, blake3::Hash)>,
    pub hash: blake3::Hash,
}

/// Whether the extension is that of a file which only describes another, such as a sidecar or GDAL's overviews.
pub(super) fn is_companion(path: &Path) -> bool {
    let endings = WORLD_FILES.iter().chain(&TEXTS).chain(&[MASK, "json", "xml", "ovr", "stx"]);
    endings.into_iter().any(|known| *known == ending(path))
}

/// Streams a file of any length as UTF-8. The file may be UTF-8, or UTF-16 with a byte-order mark.
pub(super) fn as_text(input: Input) -> Box<dyn BufRead> {
    Box::new(BufReader::new(DecodeReaderBytesBuilder::new().bom_override(true).encoding(Some(UTF_8)).build(input)))
}

fn companion_names(path: &Path, ending: &str) -> [PathBuf; 3] {
    [path.with_added_extension(ending), path.with_extension(ending), path.with_extension(ending.to_uppercase())]
}

/// The companion files that exist next to `path`.
pub fn companions_of(path: &Path) -> impl Iterator<Item = PathBuf> {
    let names = WORLD_FILES.iter().chain(&TEXTS).flat_map(|ending| companion_names(path, ending));
    let names = names.chain(Sidecar::find(path)).chain([path.with_added_extension(MASK)]);
    names.chain(mesh::buffer_files(path)).filter(|file| file.is_file())
}

/// Whether the file's first bytes identify it as a heightmap or an image, whatever its name.
pub fn is_self_describing(path: &Path) -> bool {
    let detect = |part: Part| part.by_content(&mut BufReader::new(File::open(path).ok()?)).ok()?;
    Part::read(path.to_owned(), path.to_owned()).ok().and_then(detect).is_some()
}

/// Hashes everything that decoding depends on, written as JSON so that the bytes are well defined.
fn hash_of_parts(parts: &[Part], listed: Option<&[Listed]>, notes: &[String]) -> serde_json::Result<blake3::Hash> {
    let mut hasher = blake3::Hasher::new();
    let bounds = listed.map(|tiles| Vec::from_iter(tiles.iter().map(|&Listed { origin, size }| (origin, size))));
    serde_json::to_writer(&mut hasher, &(bounds, notes))?;
    for part in parts {
        // A file's name matters only if it states the format, the size or the location.
        let from_name = (ending(&part.path), raw::size_in_name(&part.path), hgt::corner(&part.path));
        let tile_name = part.path.file_name().filter(|_| parts.len() > 1).map(OsStr::as_encoded_bytes);
        let companions = (&part.sidecar, &part.companions, part.mask.as_ref().map(|(_, hash)| hash.as_bytes()));
        serde_json::to_writer(&mut hasher, &(from_name, tile_name, companions, part.hash.as_bytes()))?;
        part.buffers.iter().for_each(|(_, hash)| _ = hasher.update(hash.as_bytes()));
    }
    Ok(hasher.finalize())
}

impl SourceFile {
    pub fn read(path: &Path) -> Result<Self> {
        let TileFiles { files, listed, notes, .. } = TileFiles::find(path)?;
        let read = |file: PathBuf| Ok(Part { is_listed: listed.is_some(), ..Part::read(file.clone(), file)? });
        let parts = files.into_iter().map(read).collect::<Result<Vec<_>>>()?;
        let hash = hash_of_parts(&parts, listed.as_deref(), &notes).map_err(|error| Fault::in_file(path, error))?;
        Ok(Self { path: path.to_owned(), parts, listed, notes, hash })
    }

    /// The bytes of a single file.
    pub fn bytes(&self) -> Result<Vec<u8>> {
        let bytes = read_file(&self.path, u32::MAX.into())?;
        self.parts[0].check_unchanged(blake3::hash(&bytes)).map(|()| bytes)
    }
}

impl Part {
    pub fn read(path: PathBuf, file: PathBuf) -> Result<Self> {
        let length = regular_file(&file)?;
        let max_bytes = if let Some(bits) = raw::bits_by_ending(&path) {
            u64::from(MAX_SIDE).pow(2) * u64::from(bits / 8)
        } else {
            MAX_BYTES
        };
        if length > max_bytes {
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
        let buffers = mesh::buffer_files(&file).into_iter().filter(|buffer| buffer.is_file());
        Ok(Self {
            buffers: buffers.map(|buffer| hash_of(&buffer).map(|hash| (buffer, hash))).collect::<Result<_, _>>()?,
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

    /// Whether to take the layout from a `.hdr` next to the file. A raw file's sidecar, or a size that the user gives,
    /// takes precedence.
    pub fn has_header(&self, reading: &Reading) -> bool {
        let has_own_layout = self.is_raw() && (self.sidecar.is_some() || reading.size.is_some());
        !has_own_layout && self.companions.get("hdr").is_some_and(|text| hdr::is_header(text))
    }

    pub fn check_unchanged(&self, hash: blake3::Hash) -> Result<()> {
        if hash == self.hash {
            Ok(())
        } else {
            Err(Fault::in_file(&self.path, "the file changed while it was read; try again").into())
        }
    }

    /// The decoder that the file's signature selects, and whether the signature is so short that it could match by
    /// chance.
    fn by_content(&self, input: &mut Input) -> std::io::Result<Option<(Decoder, bool)>> {
        let (mut head, mut tail) = (Vec::new(), Vec::new());
        input.by_ref().take(256).read_to_end(&mut head)?;
        input.seek(std::io::SeekFrom::Start(self.length.saturating_sub(18)))?;
        input.read_to_end(&mut tail)?;
        Ok(Some(match head[..] {
            [0x89, b'P', b'N', b'G', ..] => (png::decode, false),
            [b'D', b'D', b'S', b' ', ..] => (dds::decode, false),
            [b'g', b'l', b'T', b'F', 1 | 2, 0, 0, 0, ..] => (mesh::decode_gltf, false),
            _ if ending(&self.path) == "obj" => (mesh::decode_obj, false),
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
            "gltf" => mesh::decode_gltf,
            named @ ("png" | "jpg" | "jpeg" | "dds" | "exr" | "tif" | "tiff" | "bmp" | "webp" | "ter" | "bt"
            | "glb" | "zip" | "gz") => {
                return Err(damaged(&named.to_uppercase(), "it does not start with the header of that format"));
            }
            "bil" | "bip" | "bsq" | "flt" => hdr::decode,
            _ if self.has_header(reading) => hdr::decode,
            _ if self.is_raw() => raw::decode,
            _ => {
                return Err(
                    "unknown format; `import` reads PNG, JPEG, TGA, BMP, WebP, DDS, EXR, TIFF, ESRI ASCII, XYZ, \
                            .hgt, .ter, .bt, .raw, .r8, .r16, .r32, a grid with a .hdr, any of those in a zip, glTF and OBJ"
                        .to_owned(),
                );
            }
        })
    }

    /// Runs a decoder. Some panic on damaged files, and that becomes a fault of the kind `DecoderPanicked`.
    fn decode_with(&self, decoder: Decoder, input: Input, reading: &Reading) -> Result<Stored, Fault> {
        match catch_unwind(AssertUnwindSafe(|| decoder(input, self, reading))) {
            Ok(decoded) => decoded.map_err(|reason| Fault::in_file(&self.path, reason)),
            Err(_) => {
                let fault = Fault::in_file(&self.path, damaged("file", "its decoder crashed"));
                Err(fault.with_kind(FaultKind::DecoderPanicked))
            }
        }
    }

    /// Decodes the file in the format that its contents show, or else in the format that its extension names.
    pub fn stored(&self, reading: &Reading) -> Result<Stored> {
        let fault = |reason: String| Fault::in_file(&self.path, reason);
        let open = || File::open(&self.file).map(BufReader::new).map_err(|error| unreadable(&self.path, error));
        let decode = |decoder: Decoder| self.decode_with(decoder, open()?, reading);
        let headerless = self.by_ending(reading).ok().filter(|_| self.is_raw() || self.has_header(reading));
        let mut stored = match self.by_content(&mut open()?).map_err(|error| unreadable(&self.path, error))? {
            _ if self.length == 0 => Err(fault("the file is empty".to_owned())),
            Some((decoder, could_be_chance)) => match decode(decoder) {
                Err(first) if could_be_chance && let Some(decoder) = headerless => decode(decoder).map_err(|_| first),
                decoded => decoded,
            },
            None => self.by_ending(reading).map_err(fault).and_then(decode),
        }?;
        if let Some((mask, _)) = &self.mask {
            tiff::apply_mask_file(mask, &mut stored.raster).map_err(fault)?;
        }
        let stored = stored.settled(self, reading).map_err(fault)?;
        self.check_unchanged(hash_of(&self.file)?).map(|()| stored)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_decoder_that_panics_gives_that_kind_of_fault() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let part = Part::read(file.path().to_owned(), file.path().to_owned()).unwrap();
        let kind_from = |decoder: Decoder| {
            let input = BufReader::new(file.reopen().unwrap());
            part.decode_with(decoder, input, &Reading::default()).err().map(|fault| fault.kind())
        };
        assert_eq!(kind_from(|_, _, _| panic!("index out of bounds")), Some(FaultKind::DecoderPanicked));
        assert_eq!(kind_from(|_, _, _| Err("cut short".to_owned())), Some(FaultKind::Invalid));
    }
}
