//! The small JSON file beside a heightmap that gives its size, cell and range.

use std::path::{Path, PathBuf};

use crate::{Fault, Result, syntax};

/// Every field is optional, so that a user can write one by hand with only what is needed.
#[derive(Debug, Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Sidecar {
    pub width: Option<u32>,
    pub height: Option<u32>,
    /// Metres between samples.
    pub cell: Option<f64>,
    /// Metres from the first sample to the last, west to east and north to south.
    pub extent: Option<[f64; 2]>,
    /// What 0 and full scale (a float's 1) mean.
    pub range: Option<[f64; 2]>,
    pub min: Option<f32>,
    pub max: Option<f32>,
}

impl Sidecar {
    pub fn path_for(file: &Path) -> PathBuf {
        file.with_added_extension("json")
    }

    pub(super) fn beside(file: &Path) -> Result<Option<Self>> {
        let path = Self::path_for(file);
        if !path.exists() {
            return Ok(None);
        }
        let fault = |message| Fault::in_file(&path, format!("this sidecar is not valid: {message}"));
        let sidecar: Self =
            serde_json::from_str(&syntax::read_text(&path)?).map_err(|error| fault(error.to_string()))?;
        if sidecar.cell.is_some_and(|cell| cell < 1e-9) {
            return Err(fault("`cell` must be above 0".to_owned()).into());
        }
        if sidecar.range.is_some_and(|[low, high]| low >= high) {
            return Err(fault("`range` must be [low, high], with low below high".to_owned()).into());
        }
        Ok(Some(sidecar))
    }

    pub(super) fn size(&self) -> Option<[u32; 2]> {
        Some([self.width?, self.height?])
    }
}
