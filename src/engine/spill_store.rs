//! Holds the solved blocks that later plans read windows of. A state that is solved whole counts as one block.
//!
//! Blocks stay on the GPU while there is room. Then those that are still needed spill to temporary files, so
//! a small budget costs time but repeats no work.

use std::collections::HashMap;
use std::path::PathBuf;

use super::keys::ResultKey;
use crate::formats::Spool;
use crate::gpu::{Field, Recorder};
use crate::{Grid, Result};

enum Plane {
    OnGpu(Field),
    InFile(Spool),
    /// No plan of this build reads it.
    Dropped,
}

struct Block {
    grid: Grid,
    planes: Vec<Plane>,
    used: u64,
    /// How many plans need it to stay while their other blocks are computed.
    pins: u32,
}

/// What a build of several batches will ask of a block.
#[derive(Default, Clone, Copy)]
pub struct Demand {
    pub last_batch: usize,
    /// A bit for each plane that is read.
    pub planes: u32,
}

#[derive(Default)]
pub struct SpillStore {
    blocks: HashMap<ResultKey, Block>,
    demands: HashMap<ResultKey, Demand>,
    /// Where the temporary files go.
    pub folder: Option<PathBuf>,
    clock: u64,
}

impl Block {
    fn gpu_bytes(&self) -> u64 {
        self.planes.iter().map(|plane| if let Plane::OnGpu(field) = plane { field.bytes() } else { 0 }).sum()
    }
}

impl SpillStore {
    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty()
    }

    /// Notes what the coming batches will ask of a block. Two identical nodes share their blocks.
    pub fn expect(&mut self, key: ResultKey, demand: Demand) {
        let known = self.demands.entry(key).or_default();
        known.last_batch = known.last_batch.max(demand.last_batch);
        known.planes |= demand.planes;
    }

    pub fn contains(&self, key: ResultKey) -> bool {
        self.blocks.contains_key(&key)
    }

    pub fn put(&mut self, key: ResultKey, fields: Vec<Field>) {
        let (grid, wanted) = (fields[0].grid(), self.demands.get(&key).map_or(u32::MAX, |demand| demand.planes));
        let plane = |(field, index)| if wanted >> index & 1 == 1u32 { Plane::OnGpu(field) } else { Plane::Dropped };
        self.clock += 1;
        let planes = fields.into_iter().zip(0u32..).map(plane).collect();
        self.blocks.insert(key, Block { grid, planes, used: self.clock, pins: 0 });
    }

    pub fn pin(&mut self, key: ResultKey, change: i32) {
        self.blocks.entry(key).and_modify(|block| block.pins = block.pins.saturating_add_signed(change));
    }

    /// Fields that cover `window` of a pinned block: one `plane`, or all of them.
    pub fn take(
        &mut self,
        recorder: &mut Recorder<'_>,
        key: ResultKey,
        plane: Option<usize>,
        window: Grid,
    ) -> Result<Vec<Field>> {
        let block = self.blocks.get_mut(&key).expect("a plan runs only once its blocks are pinned");
        self.clock += 1;
        block.used = self.clock;
        let origin = [0, 1].map(|axis| window.origin[axis] - block.grid.origin[axis]);
        let field = |plane: &Plane| match plane {
            Plane::OnGpu(field) => Ok(field.clone()),
            Plane::InFile(spool) => recorder.upload(window, &spool.window(origin, window.size)?.samples),
            Plane::Dropped => unreachable!("a build's plans are all known before its first block is made"),
        };
        block.planes[plane.map_or(0..block.planes.len(), |plane| plane..plane + 1)].iter().map(field).collect()
    }

    /// Drops or spills the least recently used blocks until at most `bytes` remain on the GPU.
    pub fn make_room(&mut self, recorder: &mut Recorder<'_>, bytes: u64) -> Result<()> {
        let mut held: u64 = self.blocks.values().map(Block::gpu_bytes).sum();
        while held > bytes {
            let on_gpu = self.blocks.iter_mut().filter(|(_, block)| block.gpu_bytes() > 0);
            let is_wanted = |key: &ResultKey, block: &Block| block.pins > 0 || self.demands.contains_key(key);
            let Some((&key, block)) = on_gpu.min_by_key(|(key, block)| (is_wanted(key, block), block.used)) else {
                break;
            };
            held -= block.gpu_bytes();
            if !is_wanted(&key, block) {
                self.blocks.remove(&key);
                continue;
            }
            for plane in &mut block.planes {
                let Plane::OnGpu(field) = plane else { continue };
                let mut spool = Spool::new(self.folder.as_deref(), block.grid.size)?;
                spool.paste([0, 0], block.grid.size[0], &recorder.download(field, block.grid)?)?;
                *plane = Plane::InFile(spool);
            }
        }
        Ok(())
    }

    /// Drops the blocks that no later batch needs.
    pub fn finish_batch(&mut self, batch: usize) {
        for (key, _) in self.demands.extract_if(|_, demand| demand.last_batch <= batch) {
            self.blocks.remove(&key);
        }
    }

    /// Drops every block, and says whether there was one.
    pub fn clear(&mut self) -> bool {
        !std::mem::take(&mut self.blocks).is_empty()
    }

    /// Ends an evaluation. Keeps only the most recently used blocks that are wholly on the GPU, up to `bytes`.
    pub fn tidy(&mut self, bytes: u64) {
        self.demands.clear();
        self.blocks.retain(|_, block| block.planes.iter().all(|plane| matches!(plane, Plane::OnGpu(_))));
        let mut blocks: Vec<_> = self.blocks.drain().collect();
        blocks.sort_by_key(|(_, block)| std::cmp::Reverse(block.used));
        let mut held = 0;
        let fitting = blocks.into_iter().take_while(|(_, block)| {
            held += block.gpu_bytes();
            held <= bytes
        });
        self.blocks = fitting.map(|(key, block)| (key, Block { pins: 0, ..block })).collect();
    }
}
