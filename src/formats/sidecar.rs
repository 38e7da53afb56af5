//! The small JSON file beside a heightmap that gives its size, cell and range.

use std::path::{Path, PathBuf};

use super::LARGEST_HEIGHT;
use super::contents::Contents;
use crate::base::error::unknown;
use crate::base::text;
use crate::{Fault, Result};

/// The known fields. Only the first five are long enough to tell a misspelling from another tool's field.
const FIELDS: [&str; 10] =
    ["width", "height", "cell", "extent", "range", "min", "max", "bits", "byte_order", "first_row"];

#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ByteOrder {
    Little,
    Big,
}

#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Edge {
    North,
    South,
}

/// Every field is optional, so that a user can write one by hand with only what is needed.
#[derive(Debug, Clone, Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Sidecar {
    pub width: Option<u32>,
    pub height: Option<u32>,
    /// Metres between samples, if the cells are square.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cell: Option<f64>,
    /// Metres from the first sample to the last, west to east and north to south.
    pub extent: Option<[f64; 2]>,
    /// The heights that 0 and full scale stand for. Full scale is 1 in a float file.
    pub range: Option<[f64; 2]>,
    pub min: Option<f32>,
    pub max: Option<f32>,
    /// The bit depth of a raw file. Unreal's name for it is `bbp`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bits: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub byte_order: Option<ByteOrder>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_row: Option<Edge>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contents: Option<Contents>,
}

impl Sidecar {
    pub fn path_for(file: &Path) -> PathBuf {
        file.with_added_extension("json")
    }

    /// The path of the sidecar of `file`: Cuesta's, or else Unreal's.
    pub(super) fn find(file: &Path) -> Option<PathBuf> {
        let is_unreals = |path: &PathBuf| text::read(path).is_ok_and(|text| text.contains("\"bbp\""));
        let own = Some(Self::path_for(file)).filter(|path| path.exists());
        own.or_else(|| Some(file.with_extension("json")).filter(is_unreals))
    }

    pub(super) fn beside(file: &Path) -> Result<Option<Self>> {
        let Some(path) = Self::find(file) else { return Ok(None) };
        let fault = |message| Fault::in_file(&path, format!("this sidecar is not valid: {message}"));
        let not_json = |error: serde_json::Error| fault(error.to_string());
        let mut fields: serde_json::Map<_, _> = serde_json::from_str(&text::read(&path)?).map_err(not_json)?;
        // Other tools add fields of their own, so refuse only what looks like a typo.
        let is_typo = |name: &&String| {
            !FIELDS.contains(&name.as_str())
                && FIELDS[..5].iter().any(|known| strsim::damerau_levenshtein(&name.to_lowercase(), known) <= 1)
        };
        if let Some(name) = fields.keys().find(is_typo) {
            return Err(fault(unknown("field", name, FIELDS)).into());
        }
        for (_, side) in fields.iter_mut().filter(|(name, _)| FIELDS[..2].contains(&name.as_str())) {
            *side = side.as_f64().filter(|side| side.fract() == 0.0).map_or(side.clone(), |side| (side as i64).into());
        }
        // Another tool may use these names for something else, so drop values that make no sense here.
        let bits = fields
            .remove("bbp")
            .into_iter()
            .chain(fields.remove("bits"))
            .find(|bits| matches!(bits.as_u64(), Some(8 | 16 | 32)));
        fields.extend(bits.map(|bits| ("bits".to_owned(), bits)));
        fields.retain(|name, value| match name.as_str() {
            "byte_order" => value == "little" || value == "big",
            "first_row" => value == "north" || value == "south",
            "contents" => value["hash"].is_string() && value["probes"].is_string(),
            _ => true,
        });
        let sidecar: Self = serde_json::from_value(fields.into()).map_err(not_json)?;
        if sidecar.cell.is_some_and(|cell| cell < 1e-9) {
            return Err(fault("`cell` must be above 0".to_owned()).into());
        }
        if sidecar.range.is_some_and(|[low, high]| low >= high || low.abs().max(high.abs()) > LARGEST_HEIGHT) {
            return Err(
                fault("`range` must be [low, high], with low below high and neither past 1e12".to_owned()).into()
            );
        }
        Ok(Some(sidecar))
    }

    /// Whether `file` is byte for byte the file that its sidecar was written for.
    pub fn matches(file: &Path) -> bool {
        let contents = Self::beside(file).ok().flatten().and_then(|sidecar| sidecar.contents);
        contents.is_some_and(|contents| super::hash_of(file).is_ok_and(|hash| hash.to_string() == contents.hash))
    }

    pub(super) fn fits(&self, size: [u32; 2]) -> bool {
        [self.width.unwrap_or(size[0]), self.height.unwrap_or(size[1])] == size
    }

    /// Metres between the columns and between the rows of a raster of `size`.
    pub(super) fn cell_m(&self, size: [u32; 2]) -> Option<[f64; 2]> {
        let spread = self.extent.map(|extent| [0, 1].map(|axis| extent[axis] / f64::from(size[axis].max(2) - 1)));
        self.cell
            .filter(|_| self.fits(size) || spread.is_none())
            .map(|cell| [cell; 2])
            .or(spread.filter(|cell| cell.iter().all(|side| *side >= 1e-9)))
    }

    /// The size of a file with this many `samples`. The sidecar need only give one side.
    pub(super) fn size(&self, samples: u64) -> Option<[u32; 2]> {
        let other = |side: u32| u32::try_from(samples.checked_div(side.into())?).ok();
        Some([self.width.or_else(|| other(self.height?))?, self.height.or_else(|| other(self.width?))?])
    }
}
