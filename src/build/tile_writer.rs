//! Computes and writes the tiles of a build, so that all the tiles of an export share one range.

use std::collections::BTreeMap;
use std::panic::resume_unwind;
use std::sync::{Mutex, PoisonError};

use super::chunks::Channels;
use super::extremes::ExtremesQuery;
use super::output::ExportOutput;
use super::pipeline::Pipeline;
use super::tile::Tile;
use super::tile_sets::TileSets;
use super::waiting::{Waiting, WaitingRoom};
use super::{Export, SharedByTiles};
use crate::engine::Sharing;
use crate::{Engine, Result, formats};

/// The tiles that have waited are encoded this many at a time, which bounds their memory.
const TILES_AT_ONCE: usize = 8;

/// An index into the build's exports, and one tile of that export.
pub type Job = (usize, Tile);
/// A tile's notes and warnings.
type Messages = [Vec<String>; 2];

pub struct TileWriter<'a> {
    pub pipeline: Pipeline<'a>,
    pub sets: &'a TileSets<'a>,
    /// One for each export.
    pub shared: &'a [SharedByTiles],
    pub jobs: &'a [Job],
}

/// What became of a tile once it was computed.
enum Computed<'e> {
    Written(Messages),
    Waiting(Box<Export<'e>>, Waiting, [f32; 2]),
}

impl TileWriter<'_> {
    /// `groups` has the plan of each job, grouped by tile. A farm worker passes its own tile as `worker`.
    pub fn write(
        &self,
        engine: &mut Engine,
        groups: Vec<Vec<Export<'_>>>,
        worker: Option<Tile>,
    ) -> Result<Vec<Messages>> {
        let (mut asked_first, mut rooms) = (Vec::new(), BTreeMap::new());
        for (export, set) in self.sets.sets.iter().enumerate().filter(|_| self.pipeline.sharing != Sharing::Prepare) {
            let planned = self.jobs.iter().zip(groups.iter().flatten()).filter(|((of, _), _)| *of == export);
            let tiles: Vec<_> = planned.map(|((_, tile), plan)| (*tile, plan)).collect();
            // All tiles of an export name the same field.
            let Some(request) = tiles.first().and_then(|(_, plan)| plan.needs_extremes_of) else { continue };
            let query = ExtremesQuery { request, set };
            let may_wait = worker.is_none() && !query.is_answered();
            match may_wait.then(|| WaitingRoom::of(&tiles, self.pipeline.out.path())).flatten() {
                Some(room) => _ = rooms.insert(export, (query, room)),
                None => asked_first.push((export, query)),
            }
        }
        let (exports, queries): (Vec<_>, Vec<_>) = asked_first.into_iter().unzip();
        let found = self.pipeline.whole_extremes(engine, &queries, worker)?;
        exports.iter().zip(found).for_each(|(export, extremes)| _ = self.shared[*export].extremes.set(extremes));

        let computed = self.pipeline.write(engine, groups, &|job, plan, mut inputs| {
            let (export, tile) = self.jobs[job];
            let Some((_, room)) = rooms.get(&export) else {
                return self.encode(job, plan, inputs).map(Computed::Written);
            };
            let (waiting, extremes) = room.enter(tile, inputs.swap_remove(0))?;
            Ok(Computed::Waiting(Box::new(plan), waiting, extremes))
        })?;
        for (export, (query, _)) in &rooms {
            let parts = self.jobs.iter().zip(&computed).filter_map(|((of, _), computed)| match computed {
                Computed::Waiting(.., extremes) if of == export => Some(*extremes),
                _ => None,
            });
            let extremes = parts.fold(formats::EMPTY_RANGE, formats::widened);
            query.save(Tile::WHOLE, extremes)?;
            let _ = self.shared[*export].extremes.set(extremes);
        }
        let finish = |job: usize, computed: Computed<'_>| match computed {
            Computed::Written(messages) => Ok(messages),
            Computed::Waiting(plan, waiting, _) => {
                self.pipeline.control.check()?;
                self.encode(job, *plan, vec![rooms[&self.jobs[job].0].1.leave(waiting)?])
            }
        };
        // Rayon's threads would not do, since one that waits for its bands could start a tile that needs its own lock.
        let queue = Mutex::new(computed.into_iter().enumerate());
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        let encoder =
            || std::iter::from_fn(next).map(|(job, tile)| Ok((job, finish(job, tile)?))).collect::<Result<Vec<_>>>();
        let written: Result<Vec<_>> = std::thread::scope(|scope| {
            let encoders: Vec<_> = (0..TILES_AT_ONCE).map(|_| scope.spawn(encoder)).collect();
            encoders.into_iter().map(|encoder| encoder.join().unwrap_or_else(|panic| resume_unwind(panic))).collect()
        });
        Ok(written?.into_iter().flatten().collect::<BTreeMap<_, _>>().into_values().collect())
    }

    fn encode(&self, job: usize, plan: Export<'_>, inputs: Vec<Channels>) -> Result<Messages> {
        let bounds = plan.bounds;
        let ExportOutput { staged, notes, mut warnings, range, .. } =
            plan.encode(inputs, self.pipeline.out, self.pipeline.control)?;
        warnings.extend(self.sets.add(self.jobs[job], bounds, range, staged)?);
        Ok([notes, warnings])
    }
}
