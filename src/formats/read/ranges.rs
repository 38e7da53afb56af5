//! Decides whether a file's sidecar still describes it, and whether the sidecar or the file sets its range of heights.

use super::source::Part;
use super::{Reading, Scale, Stored, is_unit_range};
use crate::formats::contents::{self, Likeness};
use crate::formats::{Sidecar, extremes};
use crate::{Fault, Result};

const IGNORED: &str = "its sidecar was written for other contents, and is ignored";
/// How far an edit may move a file's extremes, as a multiple of its relief. The limit is tighter for a georeferenced
/// file, which loses nothing if its sidecar is ignored.
const MAX_DRIFT: f64 = 4.0;
const MAX_DRIFT_WITH_GEOREFERENCE: f64 = 0.5;

impl Stored {
    /// The stored number that the top of a range stands for.
    pub(super) fn full_scale(&self) -> f64 {
        if let Scale::Integer(full) = self.scale { full } else { 1.0 }
    }

    /// Whether the file states a scale, an offset or a unit.
    fn has_own_scale(&self) -> bool {
        matches!(self.scale, Scale::Length { .. }) || self.range.is_some_and(|own| own != [0.0, self.full_scale()])
    }

    /// Whether the file has floats that a georeference implies are metres, and that do not look normalised to 0 to 1.
    fn has_float_metres(&self) -> bool {
        self.scale == Scale::Float && self.range.is_some() && !is_unit_range(extremes(&self.raster.samples))
    }

    /// How the file compares with the raster that Cuesta wrote `sidecar` for. `None` if the sidecar was written by
    /// hand.
    fn likeness(&self, sidecar: &Sidecar) -> Option<Likeness> {
        let (written, [low, high]) = ([sidecar.min?, sidecar.max?], sidecar.range?);
        let metres = |stored: f64| low + stored * (high - low) / self.full_scale();
        if let Some(contents) = &sidecar.contents {
            return Some(contents.likeness(contents::probe(&[&self.raster]).ok()?.into_iter().map(metres), written));
        }
        // Without `contents`, only the extremes can be compared, and only if the file may have metres of its own.
        let (is_float, is_placed) = (self.scale == Scale::Float, self.range.is_some());
        if !is_placed && (!is_float || [low, high] == [0.0, 1.0]) {
            return Some(Likeness::Edited);
        }
        let [min, max] = written.map(f64::from).map(|end| if is_float { end } else { end.clamp(low, high) });
        let reach =
            if is_placed { MAX_DRIFT_WITH_GEOREFERENCE } else { MAX_DRIFT } * (max - min) + (high - low) / 255.0;
        let found = extremes(&self.raster.samples).map(|end| metres(end.into()));
        let is_far = (found[0] - min).abs() > reach || (found[1] - max).abs() > reach;
        Some(if is_far { Likeness::Unrelated } else { Likeness::Edited })
    }
}

impl Part {
    /// The file as it is stored, and its sidecar unless that was written for other contents.
    pub(super) fn with_sidecar(&self, reading: &Reading) -> Result<(Stored, Option<&Sidecar>)> {
        let stored = self.stored(reading);
        let Some(sidecar) = &self.sidecar else { return Ok((stored?, None)) };
        let is_changed = sidecar.contents.as_ref().map(|contents| contents.hash != self.hash.to_string());
        if is_changed == Some(false) {
            return Ok((stored?, Some(sidecar)));
        }
        let without_sidecar = || {
            let mut stored = Self { sidecar: None, ..self.clone() }.stored(reading)?;
            stored.warnings.push(IGNORED.to_owned());
            Ok((stored, None))
        };
        let mut stored = match stored {
            Ok(stored) => stored,
            // A raw file whose length has changed is a new file if it is square. Otherwise it may be truncated.
            Err(error) => {
                let is_new = |(stored, _): &(Stored, _)| stored.raster.size[0] == stored.raster.size[1];
                return is_changed.and_then(|_| without_sidecar().ok()).filter(is_new).ok_or(error);
            }
        };
        let is_vouched_for = self.is_listed && stored.range.is_none() && sidecar.fits(stored.raster.size);
        match if is_vouched_for { Some(Likeness::Edited) } else { stored.likeness(sidecar) } {
            None if stored.has_float_metres() && sidecar.range.is_some_and(|range| range != [0.0, 1.0]) => {
                without_sidecar()
            }
            // If a raw file's size cannot be detected, keep the sidecar's size, which still fits the file's length.
            Some(Likeness::Unrelated) => without_sidecar().or_else(|_| {
                stored.warnings.push(format!("{IGNORED} except for the size"));
                Ok((stored, None))
            }),
            Some(Likeness::Rescaled) if stored.range.is_some() || stored.has_own_scale() => without_sidecar(),
            Some(Likeness::Rescaled) if reading.range.is_none() && sidecar.range != Some([0.0, 1.0]) => {
                let message = "it has the shape that its sidecar describes, but at other levels, so its range is in \
                               doubt; set `range`, or remove `contents` from the sidecar to keep the range there";
                Err(Fault::in_file(&self.path, message).into())
            }
            _ => {
                let note = "it has been edited since its sidecar was written, and keeps that sidecar's range";
                stored.notes.extend((is_changed.is_some() && reading.range.is_none()).then(|| note.to_owned()));
                Ok((stored, Some(sidecar)))
            }
        }
    }
}

/// The range that `sidecar` gives to the file, unless the file states another.
pub(super) fn of_sidecar(sidecar: &Sidecar, stored: &mut Stored) -> Option<[f64; 2]> {
    let [low, high] = sidecar.range?;
    let Some(own) = stored.range.filter(|_| stored.has_own_scale()) else { return sidecar.range };
    let agrees = (own[0] - low).abs().max((own[1] - high).abs()) <= 1e-9 * (high - low);
    if !agrees {
        stored.warnings.push("it states its own metres, so its sidecar's range is ignored".to_owned());
    }
    sidecar.range.filter(|_| agrees)
}
