//! The shelf: blocks and whole states that later plans take windows of.
//!
//! They lie on the GPU while there is room. Then those that are still wanted move to temporary files, so
//! that a small budget costs time but repeats no work.

use std::collections::HashMap;
use std::path::PathBuf;

use super::keys::ResultKey;
use crate::formats::Spool;
use crate::gpu::{Field, Recorder};
use crate::{Grid, Result};

enum Plane {
    OnGpu(Field),
    Spooled(Spool),
    /// No plan of this build reads it.
    Dropped,
}

struct Piece {
    grid: Grid,
    planes: Vec<Plane>,
    used: u64,
    /// The plans that are waiting with it for their other pieces.
    pins: u32,
}

/// What a build of several batches will ask of a piece.
#[derive(Default, Clone, Copy)]
pub struct Future {
    pub last_batch: usize,
    /// A bit for each.
    pub planes: u32,
}

#[derive(Default)]
pub struct Shelf {
    pieces: HashMap<ResultKey, Piece>,
    pub futures: HashMap<ResultKey, Future>,
    /// Where the temporary files go.
    pub folder: Option<PathBuf>,
    clock: u64,
}

impl Piece {
    fn gpu_bytes(&self) -> u64 {
        self.planes.iter().map(|plane| if let Plane::OnGpu(field) = plane { field.bytes() } else { 0 }).sum()
    }
}

impl Shelf {
    pub fn holds(&self, key: ResultKey) -> bool {
        self.pieces.contains_key(&key)
    }

    pub fn put(&mut self, key: ResultKey, fields: Vec<Field>) {
        let (grid, wanted) = (fields[0].grid(), self.futures.get(&key).map_or(u32::MAX, |future| future.planes));
        let plane = |(field, index)| if wanted >> index & 1 == 1u32 { Plane::OnGpu(field) } else { Plane::Dropped };
        self.clock += 1;
        let planes = fields.into_iter().zip(0u32..).map(plane).collect();
        self.pieces.insert(key, Piece { grid, planes, used: self.clock, pins: 0 });
    }

    pub fn pin(&mut self, key: ResultKey, change: i32) {
        self.pieces.entry(key).and_modify(|piece| piece.pins = piece.pins.saturating_add_signed(change));
    }

    /// Fields that hold `window` of one plane of a pinned piece, or of them all.
    pub fn take(
        &mut self,
        recorder: &mut Recorder<'_>,
        key: ResultKey,
        plane: Option<usize>,
        window: Grid,
    ) -> Result<Vec<Field>> {
        let piece = self.pieces.get_mut(&key).expect("a plan runs only once its pieces are pinned");
        self.clock += 1;
        piece.used = self.clock;
        let origin = [0, 1].map(|axis| window.origin[axis] - piece.grid.origin[axis]);
        let field = |plane: &Plane| match plane {
            Plane::OnGpu(field) => Ok(field.clone()),
            Plane::Spooled(spool) => recorder.upload(window, &spool.window(origin, window.size)?.samples),
            Plane::Dropped => unreachable!("a build's plans are all known before its first piece is made"),
        };
        piece.planes[plane.map_or(0..piece.planes.len(), |plane| plane..plane + 1)].iter().map(field).collect()
    }

    /// Leaves at most `bytes` on the GPU, and there those that were used last.
    pub fn make_room(&mut self, recorder: &mut Recorder<'_>, bytes: u64) -> Result<()> {
        let mut held: u64 = self.pieces.values().map(Piece::gpu_bytes).sum();
        while held > bytes {
            let on_gpu = self.pieces.iter_mut().filter(|(_, piece)| piece.gpu_bytes() > 0);
            let is_wanted = |key: &ResultKey, piece: &Piece| piece.pins > 0 || self.futures.contains_key(key);
            let Some((&key, piece)) = on_gpu.min_by_key(|(key, piece)| (is_wanted(key, piece), piece.used)) else {
                break;
            };
            held -= piece.gpu_bytes();
            if !is_wanted(&key, piece) {
                self.pieces.remove(&key);
                continue;
            }
            for plane in &mut piece.planes {
                let Plane::OnGpu(field) = plane else { continue };
                let mut spool = Spool::new(self.folder.as_deref(), piece.grid.size)?;
                spool.paste([0, 0], piece.grid.size[0], &recorder.download(field, piece.grid)?)?;
                *plane = Plane::Spooled(spool);
            }
        }
        Ok(())
    }

    /// Drops what no batch after this one wants.
    pub fn finish_batch(&mut self, batch: usize) {
        for (key, _) in self.futures.extract_if(|_, future| future.last_batch <= batch) {
            self.pieces.remove(&key);
        }
    }

    /// Drops every piece, and says whether there was one.
    pub fn clear(&mut self) -> bool {
        !std::mem::take(&mut self.pieces).is_empty()
    }

    /// Keeps only whole pieces on the GPU, and of those the last used that fit `bytes`.
    pub fn tidy(&mut self, bytes: u64) {
        self.futures.clear();
        self.pieces.retain(|_, piece| piece.planes.iter().all(|plane| matches!(plane, Plane::OnGpu(_))));
        let mut pieces: Vec<_> = self.pieces.drain().collect();
        pieces.sort_by_key(|(_, piece)| std::cmp::Reverse(piece.used));
        let mut held = 0;
        let fitting = pieces.into_iter().take_while(|(_, piece)| {
            held += piece.gpu_bytes();
            held <= bytes
        });
        self.pieces = fitting.map(|(key, piece)| (key, Piece { pins: 0, ..piece })).collect();
    }
}
