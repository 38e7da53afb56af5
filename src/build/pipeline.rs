//! Runs the exports: the GPU computes their chunks in turn, and a thread encodes each export as soon as all its chunks
//! have arrived.

use std::borrow::Cow;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::Export;
use super::chunks::{self, Batches, Channels};
use super::encoders::{self, Submit};
use crate::base::error::bytes;
use crate::catalog::PortType;
use crate::engine::{Evaluation, Policy, Sharing, forecast};
use crate::formats::{self, OutputFolder, Raster};
use crate::graph::{Program, Wire};
use crate::{Control, Engine, FaultKind, Grid, Result, World};

/// A channel with more samples than this many blocks is streamed through a temporary file, if its export supports that.
const MAX_BLOCKS_IN_MEMORY: u64 = 20;
/// The limit for a channel of an export that cannot be streamed.
const MAX_SAMPLES_IN_MEMORY: u64 = 300_000_000;
/// Tiles are small, so with several encoder threads one can work while another waits for the disk.
const TILE_ENCODERS: usize = 4;
/// Likewise for whole exports, each of which holds much more memory.
const WHOLE_ENCODERS: usize = 2;

/// Encodes one export. Takes its index, the export, and the channels of each output that it requested.
pub type Encode<'a, 'e, T> = dyn Fn(usize, Export<'e>, Vec<Channels>) -> Result<T> + Sync + 'a;

#[derive(Clone, Copy)]
pub struct Pipeline<'a> {
    pub program: &'a Program,
    pub sharing: Sharing,
    pub control: &'a Control,
    /// The output folder. The temporary files of streamed exports go there too.
    pub out: &'a OutputFolder,
}

/// An export whose chunks have not all arrived.
struct PendingExport<'e> {
    export: Export<'e>,
    inputs: Vec<Channels>,
    missing_samples: u64,
}

impl Export<'_> {
    /// Whether the export is streamed through temporary files. Fails if it cannot be and is too large for memory.
    pub fn is_streamed(&self, world: &World) -> Result<bool> {
        let largest = self.requests.iter().map(|(_, grid)| grid.samples()).max().unwrap_or(0);
        let is_streamed = self.convert.is_some() && largest > MAX_BLOCKS_IN_MEMORY * u64::from(world.block).pow(2);
        if !is_streamed && largest > MAX_SAMPLES_IN_MEMORY {
            let message = format!(
                "this export needs {largest} samples in memory at once, past the limit of {MAX_SAMPLES_IN_MEMORY}; \
                 build it in more tiles"
            );
            return Err(self.node.place.with_message(message).into());
        }
        Ok(is_streamed)
    }
}

impl Pipeline<'_> {
    /// Splits the requests into the widest chunks that fit, or into the smallest possible if `use_smallest` is set. The
    /// requests of one group are computed together.
    fn batches(&self, engine: &Engine, groups: &[Vec<(Wire, Grid)>], use_smallest: bool) -> Batches {
        let (mut batches, mut first) = (Batches::new(), 0);
        for requests in groups {
            let side = if use_smallest {
                chunks::min_side(requests)
            } else {
                chunks::chunk_side(engine, self.program, requests)
            };
            batches.extend(chunks::batches(requests, first, side));
            first += requests.len();
        }
        batches
    }

    /// Passes each chunk to `take`, with the index of its request, counted across all groups. That runs on another
    /// thread, while the next chunk is computed.
    fn run(
        &self,
        engine: &mut Engine,
        groups: &[Vec<(Wire, Grid)>],
        take: impl FnMut(usize, Grid, Channels) -> Result<()> + Send,
    ) -> Result<()> {
        let take = Mutex::new(take);
        let take =
            |request, (chunk, channels)| take.lock().unwrap_or_else(PoisonError::into_inner)(request, chunk, channels);
        encoders::run(1, take, |submit| self.evaluate(engine, groups, submit)).map(drop)
    }

    fn evaluate(
        &self,
        engine: &mut Engine,
        groups: &[Vec<(Wire, Grid)>],
        submit: &Submit<'_, (Grid, Channels)>,
    ) -> Result<()> {
        let batches = self.batches(engine, groups, false);
        let (targets, policy) = (batches.concat(), Policy { sharing: self.sharing, ..Policy::COMPLETE });
        let wires = targets.iter().map(|(_, wire, _)| *wire);
        let mut evaluation = Evaluation::new(engine, Cow::Borrowed(self.program), wires, policy)?;
        let outcome =
            evaluation.ask(&chunks::targets(&batches)).resume(engine, self.control, &mut |recorder, target, fields| {
                let (request, wire, grid) = targets[target];
                if self.program.port_type(wire) == PortType::Shapes {
                    return submit(request, (grid, Channels::Shapes(fields[0].shapes().unwrap_or_default())));
                }
                let plane = |field| Ok(Raster { size: grid.size, samples: recorder.download(field, grid)? });
                submit(request, (grid, Channels::InMemory(fields.iter().map(plane).collect::<Result<_>>()?)))
            });
        match (outcome, engine.gpu.share.strict_limit()) {
            (Err(error), Some(budget)) if matches!(error.kind(), Some(FaultKind::OverBudget { .. })) => {
                let needed = forecast::peak_bytes(self.program, &chunks::targets(&self.batches(engine, groups, true)));
                let needed = needed + engine.gpu.share.others_bytes();
                let needed_bytes = if needed > budget { needed } else { 2 * budget };
                let message = format!(
                    "a budget of {} is too small for one block; this build needs {}",
                    bytes(budget),
                    bytes(needed_bytes)
                );
                Err(error.into_faults()[0]
                    .with_message(message)
                    .with_kind(FaultKind::OverBudget { needed_bytes })
                    .into())
            }
            (outcome, _) => outcome,
        }
    }

    /// The minimum and maximum of each requested field.
    pub fn extremes(&self, engine: &mut Engine, requests: Vec<(Wire, Grid)>) -> Result<Vec<[f32; 2]>> {
        let mut extremes = vec![formats::EMPTY_RANGE; requests.len()];
        self.run(engine, &[requests], |request, _, channels| {
            let found = formats::extremes(&channels.into_rasters()[0].samples);
            extremes[request] = formats::widened(extremes[request], found);
            Ok(())
        })?;
        Ok(extremes)
    }

    fn pending<'e>(&self, export: Export<'e>) -> Result<PendingExport<'e>> {
        let is_streamed = export.is_streamed(&self.program.world)?;
        let channels = |_| if is_streamed { Channels::OnDisk(Vec::new()) } else { Channels::InMemory(Vec::new()) };
        let (inputs, missing_samples) = (
            export.requests.iter().map(channels).collect(),
            export.requests.iter().map(|(_, grid)| grid.samples()).sum(),
        );
        Ok(PendingExport { export, inputs, missing_samples })
    }

    /// Evaluates and encodes the exports, and returns the results of `encode` in their order. Each group has the
    /// exports of one tile.
    pub fn write<'e, T: Send>(
        &self,
        engine: &mut Engine,
        groups: Vec<Vec<Export<'e>>>,
        encode: &Encode<'_, 'e, T>,
    ) -> Result<Vec<T>> {
        let requests: Vec<Vec<_>> =
            groups.iter().map(|group| group.iter().flat_map(|export| export.requests.clone()).collect()).collect();
        let exports = groups.into_iter().flatten().map(|export| self.pending(export).map(Some));
        let mut pending: Vec<_> = exports.collect::<Result<_>>()?;
        let counts = pending.iter().flatten().map(|entry| entry.inputs.len()).zip(0..);
        let slots: Vec<(usize, _)> =
            counts.flat_map(|(count, index)| (0..count).map(move |slot| (index, slot))).collect();
        let threads = if requests.len() > 1 { TILE_ENCODERS } else { WHOLE_ENCODERS };
        let encode = |index, PendingExport { export, inputs, .. }| encode(index, export, inputs);
        let written = encoders::run(threads, encode, |submit| {
            self.run(engine, &requests, |request, chunk, channels| {
                let (index, slot) = slots[request];
                let (mut planes, shapes) = match channels {
                    Channels::InMemory(planes) => (planes, None),
                    shapes => (Vec::new(), Some(shapes)),
                };
                // Skip NaN and infinity here. The evaluation reports them at its end, on the node that produced them.
                let is_finite = planes.iter().all(|plane| plane.samples.par_iter().all(|sample| sample.is_finite()));
                let Some(entry) = pending[index].as_mut().filter(|_| is_finite) else { return Ok(()) };
                if let Some(shapes) = shapes {
                    entry.inputs[slot] = shapes;
                }
                if let (Channels::OnDisk(_), Some(convert)) = (&entry.inputs[slot], &entry.export.convert) {
                    planes = convert(planes);
                }
                entry.inputs[slot].paste(entry.export.requests[slot].1, chunk, planes, self.out.path())?;
                entry.missing_samples -= chunk.samples();
                let complete = pending[index].take_if(|entry| entry.missing_samples == 0);
                complete.map_or(Ok(()), |complete| submit(index, complete))
            })
        })?;
        if let Some(entry) = pending.iter().flatten().next().filter(|_| self.sharing != Sharing::Prepare) {
            let place = &entry.export.node.place;
            return Err(place.with_message("its input is not finite: it contains NaN or infinity").into());
        }
        Ok(written)
    }
}
