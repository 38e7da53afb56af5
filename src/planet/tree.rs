//! Which tiles are wanted, held and shown, and how far each has faded in.
//!
//! A tile is drawn as four patches, but for those that a child covers. Each corner of a patch has a *weight*: 0 where the
//! patch has its parent's shape, and 1 where it has its own. Two rules leave no crack and no jump, whenever tiles arrive:
//! a corner has no weight unless all the tiles around it are shown; and a tile is shown only while the patch that it
//! covers has full weight.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::key::{Corner, Key};
use super::land::Land;
use super::patch::{FULL, Patch};
use super::tile::Tile;
use super::viewpoint::Sight;

/// A weight takes this long from 0 to 1.
const FADE_SECONDS: f64 = 0.2;
/// A tile that is shown stays until its parent's error is this share of the tolerance, so that none flickers.
const STAYS: f64 = 0.8;
/// Tiles just outside the picture are wanted too, or those at its edges could not gain their weight.
const PADDING: f64 = 2.0;
/// The step by which the tolerance gives way to the memory budget.
const COARSER: f64 = 1.1;

struct Held {
    tile: Arc<Tile>,
    is_shown: bool,
    /// The last plan that wanted it.
    wanted_in: u64,
}

#[derive(Default)]
struct Meeting {
    weight: f64,
    /// The tiles around the corner that are not shown.
    missing: u8,
    /// The shown tiles that cover a patch with this corner.
    covered: u8,
}

pub struct Tree {
    held: FxHashMap<Key, Held>,
    meetings: FxHashMap<Corner, Meeting>,
    wanted: FxHashSet<Key>,
    plans: u64,
    /// The most tiles that are held, and the error in pixels that is allowed while they are enough.
    capacity: usize,
    tolerance: f64,
    coarseness: f64,
}

impl Tree {
    pub fn new(capacity: usize, tolerance: f64) -> Self {
        let (held, meetings, wanted) = Default::default();
        Self { held, meetings, wanted, plans: 0, capacity, tolerance, coarseness: 1.0 }
    }

    pub fn tile(&self, key: Key) -> Option<&Arc<Tile>> {
        self.held.get(&key).map(|held| &held.tile)
    }

    pub fn count(&self) -> usize {
        self.held.len()
    }

    /// The lowest surface that is held.
    pub fn lowest(&self) -> f64 {
        self.held.values().flat_map(|held| held.tile.quarters).map(|bounds| bounds.heights[0]).fold(f64::MAX, f64::min)
    }

    fn is_shown(&self, key: Key) -> bool {
        self.held.get(&key).is_some_and(|held| held.is_shown)
    }

    /// Decides what is wanted, and gives what is missing of it: coarse before fine.
    pub fn plan(&mut self, land: &Land, sight: &Sight) -> Vec<Key> {
        if self.wanted.len() < self.capacity * 6 / 10 {
            self.coarseness = (self.coarseness / COARSER).max(1.0);
        }
        self.choose(land, sight);
        while self.wanted.len() > (self.capacity * 19 / 20).max(Key::roots().len()) {
            self.coarseness *= COARSER;
            self.choose(land, sight);
        }
        self.plans += 1;
        let mut missing = Vec::new();
        for key in &self.wanted {
            match self.held.get_mut(key) {
                Some(held) => held.wanted_in = self.plans,
                None => missing.push(*key),
            }
        }
        missing.sort_by_key(|key| (key.depth, key.face, key.at.to_array()));
        missing
    }

    fn choose(&mut self, land: &Land, sight: &Sight) {
        let (mut open, last_depth) = (Key::roots().to_vec(), land.last_depth());
        self.wanted.clear();
        while let Some(key) = open.pop() {
            if !self.wanted.insert(key) {
                continue;
            }
            open.extend(key.elders().filter(|elder| !self.wanted.contains(elder)));
            let Some(tile) = self.tile(key).filter(|_| key.depth < last_depth) else { continue };
            for (child, bounds) in key.children().into_iter().zip(&tile.quarters) {
                // Under the sea the mesh is level, and the ground only tints it.
                let is_open_sea = land.sea.is_some_and(|sea| bounds.heights[1] <= sea);
                let error_m =
                    if is_open_sea { land.cell_m(key.depth) / 2.0 } else { land.cell_m(key.depth).max(bounds.error_m) };
                let allowed = self.tolerance * self.coarseness * if self.is_shown(child) { STAYS } else { 1.0 };
                open.extend((sight.pixels(bounds, error_m) > allowed && sight.sees(bounds, PADDING)).then_some(child));
            }
        }
    }

    /// Drops the tile that was wanted longest ago if there is no room for one more than those `ordered`, and says whether
    /// there is room now.
    pub fn make_room(&mut self, ordered: usize) -> bool {
        if self.held.len() + ordered >= self.capacity {
            let spare = self.held.iter().filter(|(_, held)| !held.is_shown && held.wanted_in < self.plans);
            let oldest =
                spare.min_by_key(|(key, held)| (held.wanted_in, std::cmp::Reverse(key.depth))).map(|(key, _)| *key);
            oldest.inspect(|key| drop(self.held.remove(key)));
        }
        self.held.len() + ordered < self.capacity
    }

    /// The camera may have moved on since it was ordered, and its parent have gone. It is then dropped.
    pub fn hold(&mut self, tile: Tile) {
        let is_wanted = tile.key.depth == 0 || self.wanted.contains(&tile.key);
        if is_wanted
            && tile.parent.as_ref().is_none_or(|parent| self.tile(parent.key).is_some_and(|held| held.id == parent.id))
        {
            self.held.insert(tile.key, Held { tile: Arc::new(tile), is_shown: false, wanted_in: self.plans });
        }
    }

    /// Lets `seconds` pass, and says whether there was anything to change.
    pub fn fade(&mut self, seconds: f64) -> bool {
        let changing: Vec<_> = self
            .held
            .iter()
            .filter(|(_, held)| held.is_shown != (held.wanted_in == self.plans))
            .map(|(key, held)| (*key, held.is_shown))
            .collect();
        let leaving: FxHashSet<_> = changing
            .iter()
            .filter(|(_, is_shown)| *is_shown)
            .flat_map(|(key, _)| key.inner_corners())
            .map(|(corner, _)| corner)
            .collect();
        let mut has_changed = false;
        for (corner, meeting) in &mut self.meetings {
            let rises = meeting.missing == 0 && (meeting.covered > 0 || !leaving.contains(corner));
            has_changed |= meeting.weight != f64::from(u8::from(rises));
            meeting.weight = (meeting.weight + seconds / FADE_SECONDS * if rises { 1.0 } else { -1.0 }).clamp(0.0, 1.0);
        }
        for (key, is_shown) in changing {
            let may_change = if is_shown {
                key.inner_corners().iter().all(|(corner, _)| self.meetings[corner].weight == 0.0)
            } else {
                key.parent().is_none_or(|parent| self.is_shown(parent) && self.weights(key) == [FULL; 4])
            };
            if may_change {
                self.show(key, !is_shown);
                has_changed = true;
            }
        }
        has_changed
    }

    fn show(&mut self, key: Key, is_shown: bool) {
        self.held.entry(key).and_modify(|held| held.is_shown = is_shown);
        let change = if is_shown { 1 } else { -1 };
        // The roots have no parents to fade from.
        for (corner, tiles) in key.inner_corners().into_iter().filter(|_| key.depth > 0) {
            let meeting = self.meetings.entry(corner).or_insert(Meeting { missing: tiles, ..Meeting::default() });
            meeting.missing = meeting.missing.wrapping_add_signed(-change);
            if meeting.missing == tiles {
                self.meetings.remove(&corner);
            }
        }
        for corner in key.corners() {
            self.meetings
                .entry(corner)
                .and_modify(|meeting| meeting.covered = meeting.covered.wrapping_add_signed(change));
        }
    }

    /// Those of the corners of the patch on `square`.
    fn weights(&self, square: Key) -> [u32; 4] {
        let weight = |corner| self.meetings.get(&corner).map_or(0, |meeting| (meeting.weight * f64::from(FULL)) as u32);
        if square.depth <= 1 { [FULL; 4] } else { square.corners().map(weight) }
    }

    /// Once the roots are shown, these cover the planet.
    pub fn patches(&self, land: &Arc<Land>) -> Vec<Patch> {
        let shown = self.held.values().filter(|held| held.is_shown);
        let squares = shown.flat_map(|held| held.tile.key.children().map(|square| (&held.tile, square)));
        let patch = |(tile, square): (&Arc<Tile>, Key)| Patch {
            land: land.clone(),
            tile: tile.clone(),
            square,
            weights: self.weights(square),
        };
        squares.filter(|(_, square)| !self.is_shown(*square)).map(patch).collect()
    }
}
