//! The plan for one export, or for one of its tiles: which fields it needs, and how it writes them.

use std::any::Any;
use std::sync::OnceLock;

use super::chunks::Channels;
use super::output::ExportOutput;
use super::tile::TileBounds;
use crate::formats::{OutputFolder, Raster};
use crate::graph::{Resolved, Wire};
use crate::{Control, Grid, Result};

/// Writes an export's files from the channels of each requested output, which come in the order of the requests.
type Writer<'a> = Box<dyn FnOnce(Vec<Channels>, &mut ExportOutput<'_>) -> Result<()> + Send + 'a>;
type ChunkEncoder<'a> = Box<dyn Fn(Vec<Raster>) -> Vec<Raster> + Send + 'a>;

/// One tile of an export node. A build without tiles has a single tile that covers everything.
pub struct Export<'a> {
    pub node: &'a Resolved,
    pub bounds: TileBounds,
    /// The outputs to evaluate, each with its window.
    pub requests: Vec<(Wire, Grid)>,
    /// A field whose minimum and maximum must be in [`SharedByTiles::extremes`] before any tile is written.
    pub needs_extremes_of: Option<(Wire, Grid)>,
    /// Converts one chunk to the channels that the file stores. An export that has this can be streamed through
    /// temporary files, and `write` then gets [`Channels::OnDisk`] that are already converted.
    pub convert: Option<ChunkEncoder<'a>>,
    pub write: Writer<'a>,
}

impl Export<'_> {
    /// Writes the files under temporary names. Errors are reported on the export's node.
    pub fn encode<'a>(
        self,
        inputs: Vec<Channels>,
        out: &'a OutputFolder,
        control: &'a Control,
    ) -> Result<ExportOutput<'a>> {
        let mut output = ExportOutput::new(out, control);
        (self.write)(inputs, &mut output).map_err(|error| error.at(&self.node.place))?;
        Ok(output)
    }
}

/// Values that are computed once for all the tiles of one export.
#[derive(Default)]
pub struct SharedByTiles {
    /// The minimum and maximum of the field in [`Export::needs_extremes_of`].
    pub extremes: OnceLock<[f32; 2]>,
    exporter_state: OnceLock<Result<Box<dyn Any + Send + Sync>>>,
}

impl SharedByTiles {
    /// A value of the exporter's own, which the first tile to ask computes. An exporter can keep one such value.
    pub fn get_or_compute<T: Any + Send + Sync>(&self, compute: impl FnOnce() -> Result<T>) -> Result<&T> {
        let state = self.exporter_state.get_or_init(|| Ok(Box::new(compute()?))).as_ref().map_err(Clone::clone)?;
        Ok(state.downcast_ref().expect("all tiles of an export ask for the same type"))
    }
}
