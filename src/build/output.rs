//! Collects an export's files, under temporary names until the build is complete, and its notes and warnings.

use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;

use crate::formats::contents::{self, Contents};
use crate::formats::write::{Format, Image};
use crate::formats::{self, Edge, OutputFolder, Raster, Sidecar, Sink, Staged};
use crate::{Control, Result};

pub struct ExportOutput<'a> {
    out: &'a OutputFolder,
    pub control: &'a Control,
    pub staged: Vec<Staged>,
    pub warnings: Vec<String>,
    pub notes: Vec<String>,
    /// The range of the last raster that was written with a sidecar.
    pub range: Option<[f64; 2]>,
}

impl<'a> ExportOutput<'a> {
    pub fn new(out: &'a OutputFolder, control: &'a Control) -> Self {
        Self { out, control, staged: Vec::new(), warnings: Vec::new(), notes: Vec::new(), range: None }
    }

    pub fn file(&mut self, path: &Path, write: impl FnOnce(&mut dyn Sink) -> io::Result<()>) -> Result<()> {
        let file = self.out.stage(path, |out| write(&mut Cancellable { out, control: self.control }));
        self.control.check()?;
        self.staged.push(file?.synced()?);
        Ok(())
    }

    pub fn text(&mut self, path: &Path, text: &str) -> Result<()> {
        self.file(path, |out| out.write_all(text.as_bytes()))
    }

    /// Writes a file that users go on to edit. An existing file is kept.
    pub fn text_unless_present(&mut self, path: &Path, text: &str) -> Result<()> {
        let file = self.out.path().join(path);
        if file.symlink_metadata().is_err() {
            return self.text(path, text);
        }
        if !formats::read_file(&file, text.len() as u64).is_ok_and(|bytes| bytes == text.as_bytes()) {
            self.notes.push(format!(
                "{} differs from what would be written, and is kept; remove it to get a new one",
                file.display()
            ));
        }
        Ok(())
    }

    /// Writes channels with values from 0 to 1, without a sidecar.
    pub fn picture(&mut self, path: &Path, format: Format, planes: &[Raster]) -> Result<()> {
        self.file(path, |out| Image::plain(&formats::rows_of(planes)).write(out, format))
    }

    /// Writes a raster and its sidecar. Warns if samples are clipped.
    pub fn raster(
        &mut self,
        path: &Path,
        format: Format,
        image: &Image<'_>,
        cell_m: Option<[f64; 2]>,
        first_row: Option<Edge>,
    ) -> Result<()> {
        let (size, [low, high]) = (image.planes[0].size(), image.range);
        let [min, max] = image.planes.iter().map(|plane| plane.extremes()).fold(formats::EMPTY_RANGE, formats::widened);
        self.range = Some(image.range);
        let largest = if format.is_float() && format.bits == 16 { 65_504.0 } else { f64::from(f32::MAX) };
        if format.is_float() && [min, max].iter().any(|&end| ((f64::from(end) - low) / (high - low)).abs() > largest) {
            return Err(
                crate::Fault::new("`range` is too narrow for the data to be written as floats of this depth").into()
            );
        }
        self.file(path, |out| image.write(out, format))?;
        let probes = contents::probe(&image.planes[..image.planes.len().min(3)])
            .map_err(|error| formats::unreadable(&self.out.path().join(path), error))?;
        let probes = probes.into_iter().map(|probe| if format.is_float() { probe } else { probe.max(low).min(high) });
        let hash = self.staged.last().map(Staged::hash).transpose()?;
        let is_raw = format.container == formats::write::Container::Raw;
        let sidecar = Sidecar {
            width: Some(size[0]),
            height: Some(size[1]),
            cell: cell_m.filter(|[east, north]| (east / north - 1.0).abs() < 1e-9).map(|[east, _]| east),
            extent: cell_m.map(|cell_m| [0, 1].map(|axis| f64::from(size[axis] - 1) * cell_m[axis])),
            range: Some(image.range),
            min: Some(min),
            max: Some(max),
            bits: is_raw.then_some(format.bits),
            byte_order: is_raw.then_some(format.byte_order),
            first_row,
            contents: hash.map(|hash| Contents::new(hash, probes, [min, max])),
        };
        self.file(&Sidecar::path_for(path), |out| writeln!(out, "{}", serde_json::to_string_pretty(&sidecar)?))?;
        if !format.is_float() && (min < low as f32 || max > high as f32) {
            let rows = image.planes.iter().flat_map(|plane| (0..size[1]).flat_map(|row| plane.rows(row..row + 1)));
            let clipped: usize =
                rows.map(|row| row.iter().filter(|sample| !(low as f32..=high as f32).contains(sample)).count()).sum();
            let share = clipped as f64 / (image.planes.len() as f64 * f64::from(size[0]) * f64::from(size[1])) * 100.0;
            self.warnings.push(format!(
                "{clipped} samples ({share:.2}%) were clipped to the range {low} to {high}; \
                 the data spans {min} to {max}"
            ));
        }
        Ok(())
    }
}

/// Stops a long write as soon as the build is cancelled.
struct Cancellable<'a> {
    out: &'a mut dyn Sink,
    control: &'a Control,
}

impl Write for Cancellable<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.control.check().map_err(io::Error::other)?;
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

impl Seek for Cancellable<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.out.seek(to)
    }
}
