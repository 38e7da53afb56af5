//! Computes and writes the tiles of a build, so that all the tiles of an export share one range.

use std::collections::BTreeMap;

use super::chunks::Channels;
use super::extremes::ExtremesQuery;
use super::output::ExportOutput;
use super::pipeline::Pipeline;
use super::tile::Tile;
use super::tile_sets::TileSets;
use super::waiting::{self, WaitingRoom};
use super::{Export, SharedByTiles, encoders};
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
    /// With the extremes that it has shown.
    Waiting(Box<Export<'e>>, [f32; 2]),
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
        let folder = self.pipeline.out.path();
        let may_wait = worker.is_none() && waiting::has_space(folder, groups.iter().flatten());
        for (export, set) in self.sets.sets.iter().enumerate().filter(|_| self.pipeline.sharing != Sharing::Prepare) {
            let planned = self.jobs.iter().zip(groups.iter().flatten()).filter(|((of, _), _)| *of == export);
            let tiles: Vec<_> = planned.map(|((_, tile), plan)| (*tile, plan)).collect();
            // All tiles of an export name the same field.
            let Some(request) = tiles.first().and_then(|(_, plan)| plan.needs_extremes_of) else { continue };
            let query = ExtremesQuery { request, set };
            let room = || WaitingRoom::of(&tiles, &self.pipeline.program.world, folder);
            match (may_wait && !query.is_answered()).then(room).flatten() {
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
            Ok(Computed::Waiting(Box::new(plan), room.enter(tile, &inputs.swap_remove(0).into_rasters()[0])?))
        })?;
        for (export, (query, _)) in &rooms {
            let parts = self.jobs.iter().zip(&computed).filter_map(|((of, _), computed)| match computed {
                Computed::Waiting(_, extremes) if of == export => Some(*extremes),
                _ => None,
            });
            let extremes = parts.fold(formats::EMPTY_RANGE, formats::widened);
            query.save(Tile::WHOLE, extremes)?;
            let _ = self.shared[*export].extremes.set(extremes);
        }
        let finish = |job: usize, computed: Computed<'_>| match computed {
            Computed::Written(messages) => Ok(messages),
            Computed::Waiting(plan, _) => {
                self.pipeline.control.check()?;
                let (export, tile) = self.jobs[job];
                let plane = rooms[&export].1.leave(tile, plan.requests[0].1.size)?;
                self.encode(job, *plan, vec![Channels::InMemory(vec![plane])])
            }
        };
        encoders::run(TILES_AT_ONCE, finish, |submit| {
            computed.into_iter().enumerate().try_for_each(|(job, tile)| submit(job, tile))
        })
    }

    fn encode(&self, job: usize, plan: Export<'_>, inputs: Vec<Channels>) -> Result<Messages> {
        let bounds = plan.bounds;
        let ExportOutput { staged, notes, mut warnings, range, .. } =
            plan.encode(inputs, self.pipeline.out, self.pipeline.control)?;
        warnings.extend(self.sets.add(self.jobs[job], bounds, range, staged)?);
        Ok([notes, warnings])
    }
}
