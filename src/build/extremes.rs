//! Finds the minimum and maximum of a whole field before any tile is written, so that all tiles share one range.
//!
//! The extremes are saved with the build's tiles. A resumed build reuses them, and the workers of a render farm split
//! the search, a tile at a time.

use std::path::PathBuf;

use super::pipeline::Pipeline;
use super::tile::Tile;
use super::tile_sets::TileSet;
use crate::formats::{self, Lock};
use crate::graph::Wire;
use crate::{Engine, Grid, Result};

/// The field whose extremes one export needs, and the tile set that they are saved with.
pub struct ExtremesQuery<'a> {
    pub request: (Wire, Grid),
    pub set: &'a TileSet<'a>,
}

impl ExtremesQuery<'_> {
    fn file(&self, part: Tile) -> PathBuf {
        self.set.waiting.records.join("extremes").join(if part.is_named { part.label() } else { "all".to_owned() })
    }

    fn saved(&self, part: Tile) -> Option<[f32; 2]> {
        serde_json::from_slice(&formats::read_file(&self.set.full(&self.file(part)), 1 << 10).ok()?).ok()
    }

    pub fn is_answered(&self) -> bool {
        self.saved(Tile::WHOLE).is_some()
    }

    pub fn save(&self, part: Tile, extremes: [f32; 2]) -> Result<()> {
        self.set.stage_json(&self.file(part), &extremes)?.put_in_place()
    }
}

impl Pipeline<'_> {
    /// The extremes of one tile of each query's field.
    fn extremes_of_part(
        &self,
        engine: &mut Engine,
        queries: &[ExtremesQuery<'_>],
        part: Tile,
    ) -> Result<Vec<[f32; 2]>> {
        if let Some(saved) = queries.iter().map(|query| query.saved(part)).collect() {
            return Ok(saved);
        }
        let requests = queries.iter().map(|ExtremesQuery { request: (wire, grid), .. }| Ok((*wire, part.of(*grid)?)));
        let found = self.extremes(engine, requests.collect::<Result<_>>()?)?;
        queries.iter().zip(&found).try_for_each(|(query, extremes)| query.save(part, *extremes))?;
        Ok(found)
    }

    /// The extremes of each query's whole field. A farm worker passes its own tile as `worker`, and starts there.
    pub fn whole_extremes(
        &self,
        engine: &mut Engine,
        queries: &[ExtremesQuery<'_>],
        worker: Option<Tile>,
    ) -> Result<Vec<[f32; 2]>> {
        let is_unfinished = !queries.iter().all(ExtremesQuery::is_answered);
        let Some(own) = worker.filter(|_| is_unfinished) else {
            return self.extremes_of_part(engine, queries, Tile::WHOLE);
        };
        let lock_of = |part: Tile| queries[0].set.out.prepare(&queries[0].file(part).with_extension("lock"));
        let mut parts: Vec<_> = Tile::all(own.count).collect();
        parts.rotate_left((own.index[1] * own.count[0] + own.index[0]) as usize);
        // First search the parts that no other worker has locked, and then wait for the rest.
        for part in &parts {
            if let Some(_lock) = Lock::try_on(lock_of(*part)?) {
                self.extremes_of_part(engine, queries, *part)?;
            }
        }
        let mut whole = vec![formats::EMPTY_RANGE; queries.len()];
        for part in parts {
            let _lock = Lock::on(lock_of(part)?);
            let found = self.extremes_of_part(engine, queries, part)?;
            whole.iter_mut().zip(found).for_each(|(whole, found)| *whole = formats::widened(*whole, found));
        }
        queries.iter().zip(&whole).try_for_each(|(query, extremes)| query.save(Tile::WHOLE, *extremes))?;
        Ok(whole)
    }
}
