//! Finds the true extremes of the fields that tiled exports take their range from, before any tile is written.
//!
//! The extremes are kept with the build's tiles, so a resumed build does not look again, and a farm's workers share the
//! work a tile at a time.

use std::path::PathBuf;

use super::pipeline::Pipeline;
use super::tile::Tile;
use super::tile_sets::TileSet;
use crate::formats::{self, Lock};
use crate::graph::Wire;
use crate::{Engine, Grid, Result};

/// The field of one export.
pub struct Survey<'a> {
    pub want: (Wire, Grid),
    pub set: &'a TileSet<'a>,
}

impl Survey<'_> {
    fn file(&self, part: Tile) -> PathBuf {
        self.set.waiting.records.join("extremes").join(if part.is_named { part.label() } else { "all".to_owned() })
    }

    fn known(&self, part: Tile) -> Option<[f32; 2]> {
        serde_json::from_slice(&formats::read_file(&self.set.full(&self.file(part)), 1 << 10).ok()?).ok()
    }

    fn keep(&self, part: Tile, extremes: [f32; 2]) -> Result<()> {
        self.set.stage_json(&self.file(part), &extremes)?.put_in_place()
    }
}

impl Pipeline<'_> {
    /// The extremes of one part of each survey's field.
    fn survey_part(&self, engine: &mut Engine, surveys: &[Survey<'_>], part: Tile) -> Result<Vec<[f32; 2]>> {
        if let Some(known) = surveys.iter().map(|survey| survey.known(part)).collect() {
            return Ok(known);
        }
        let wants = surveys.iter().map(|Survey { want: (wire, grid), .. }| Ok((*wire, part.of(*grid)?)));
        let found = self.extremes(engine, wants.collect::<Result<_>>()?)?;
        surveys.iter().zip(&found).try_for_each(|(survey, extremes)| survey.keep(part, *extremes))?;
        Ok(found)
    }

    /// The extremes of each survey's whole field. A `worker` names the tile that it is to build.
    pub fn survey(&self, engine: &mut Engine, surveys: &[Survey<'_>], worker: Option<Tile>) -> Result<Vec<[f32; 2]>> {
        let is_open = surveys.iter().any(|survey| survey.known(Tile::WHOLE).is_none());
        let Some(own) = worker.filter(|_| is_open) else { return self.survey_part(engine, surveys, Tile::WHOLE) };
        let lock_of = |part: Tile| surveys[0].set.out.prepare(&surveys[0].file(part).with_extension("lock"));
        let mut parts: Vec<_> = Tile::all(own.count).collect();
        parts.rotate_left((own.index[1] * own.count[0] + own.index[0]) as usize);
        // First the parts that no other worker has taken, and then wait for the rest.
        for part in &parts {
            if let Some(_lock) = Lock::try_on(lock_of(*part)?) {
                self.survey_part(engine, surveys, *part)?;
            }
        }
        let mut whole = vec![formats::NO_EXTREMES; surveys.len()];
        for part in parts {
            let _lock = Lock::on(lock_of(part)?);
            let found = self.survey_part(engine, surveys, part)?;
            whole.iter_mut().zip(found).for_each(|(whole, found)| *whole = formats::widened(*whole, found));
        }
        surveys.iter().zip(&whole).try_for_each(|(survey, extremes)| survey.keep(Tile::WHOLE, *extremes))?;
        Ok(whole)
    }
}
