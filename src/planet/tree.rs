//! Level of detail: which tiles are wanted, resident and shown, and how far each has morphed in.
//!
//! A tile is drawn as four patches, except those that a child tile covers. Each corner of a patch has a morph *weight*:
//! 0 where the patch has its parent's shape, and 1 where it has its own. Two rules prevent cracks and popping, whatever
//! order the tiles arrive in. A corner's weight is 0 unless all the tiles around it are shown. And a tile is shown only
//! while the patch that it covers has full weight.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::key::{Corner, Key};
use super::land::Land;
use super::patch::{FULL, Patch};
use super::tile::Tile;
use super::viewpoint::Culler;

/// The time that a weight takes to go from 0 to 1.
const FADE_SECONDS: f64 = 0.2;
/// A shown tile stays until its parent's error falls to this fraction of the tolerance, so that it does not flicker.
const HYSTERESIS: f64 = 0.8;
/// Bounds are scaled by this for culling. Tiles just outside the picture must be loaded too, or the tiles at its edges
/// could never reach full weight.
const PADDING: f64 = 2.0;
/// The factor by which the tolerance is raised, step by step, until the wanted tiles fit the memory budget.
const COARSENING_STEP: f64 = 1.1;

struct Resident {
    tile: Arc<Tile>,
    is_shown: bool,
    /// The number of the last plan that wanted this tile.
    wanted_in: u64,
}

#[derive(Default)]
struct CornerState {
    weight: f64,
    /// How many tiles around the corner are not shown.
    missing: u8,
    /// How many shown tiles cover a patch that has this corner.
    covered: u8,
}

pub struct Tree {
    resident: FxHashMap<Key, Resident>,
    corner_states: FxHashMap<Corner, CornerState>,
    wanted: FxHashSet<Key>,
    plans: u64,
    /// The most tiles that may be resident.
    capacity: usize,
    /// The allowed error in pixels. It is multiplied by `coarseness` when `capacity` is too small for it.
    tolerance: f64,
    coarseness: f64,
}

impl Tree {
    pub fn new(capacity: usize, tolerance: f64) -> Self {
        let (resident, corner_states, wanted) = Default::default();
        Self { resident, corner_states, wanted, plans: 0, capacity, tolerance, coarseness: 1.0 }
    }

    pub fn tile(&self, key: Key) -> Option<&Arc<Tile>> {
        self.resident.get(&key).map(|resident| &resident.tile)
    }

    pub fn count(&self) -> usize {
        self.resident.len()
    }

    /// The lowest surface height in any resident tile.
    pub fn lowest(&self) -> f64 {
        self.resident
            .values()
            .flat_map(|resident| resident.tile.quarters)
            .map(|bounds| bounds.heights[0])
            .fold(f64::MAX, f64::min)
    }

    fn is_shown(&self, key: Key) -> bool {
        self.resident.get(&key).is_some_and(|resident| resident.is_shown)
    }

    /// Chooses the wanted tiles, and returns those that are not resident, coarsest first.
    pub fn plan(&mut self, land: &Land, culler: &Culler) -> Vec<Key> {
        if self.wanted.len() < self.capacity * 6 / 10 {
            self.coarseness = (self.coarseness / COARSENING_STEP).max(1.0);
        }
        self.choose(land, culler);
        while self.wanted.len() > (self.capacity * 19 / 20).max(Key::roots().len()) {
            self.coarseness *= COARSENING_STEP;
            self.choose(land, culler);
        }
        self.plans += 1;
        let mut missing = Vec::new();
        for key in &self.wanted {
            match self.resident.get_mut(key) {
                Some(resident) => resident.wanted_in = self.plans,
                None => missing.push(*key),
            }
        }
        missing.sort_by_key(|key| (key.depth, key.face, key.at.to_array()));
        missing
    }

    fn choose(&mut self, land: &Land, culler: &Culler) {
        let (mut open, last_depth) = (Key::roots().to_vec(), land.last_depth());
        self.wanted.clear();
        while let Some(key) = open.pop() {
            if !self.wanted.insert(key) {
                continue;
            }
            open.extend(key.parent_and_neighbours().filter(|coarser| !self.wanted.contains(coarser)));
            let Some(tile) = self.tile(key).filter(|_| key.depth < last_depth) else { continue };
            for (child, bounds) in key.children().into_iter().zip(&tile.quarters) {
                // Open sea is drawn flat and the sea bed only tints it, so the mesh's error does not count.
                let is_open_sea = land.sea.is_some_and(|sea| bounds.heights[1] <= sea);
                let error_m =
                    if is_open_sea { land.cell_m(key.depth) / 2.0 } else { land.cell_m(key.depth).max(bounds.error_m) };
                let allowed = self.tolerance * self.coarseness * if self.is_shown(child) { HYSTERESIS } else { 1.0 };
                open.extend(
                    (culler.pixels(bounds, error_m) > allowed && culler.is_visible(bounds, PADDING)).then_some(child),
                );
            }
        }
    }

    /// Makes room for one more tile besides the `pending` ones, by evicting the least recently wanted tile if
    /// necessary. Returns whether there is room.
    pub fn make_room(&mut self, pending: usize) -> bool {
        if self.resident.len() + pending >= self.capacity {
            let spare =
                self.resident.iter().filter(|(_, resident)| !resident.is_shown && resident.wanted_in < self.plans);
            let oldest = spare
                .min_by_key(|(key, resident)| (resident.wanted_in, std::cmp::Reverse(key.depth)))
                .map(|(key, _)| *key);
            oldest.inspect(|key| drop(self.resident.remove(key)));
        }
        self.resident.len() + pending < self.capacity
    }

    /// Adds a finished tile. The camera may have moved since it was requested, so the tile is dropped if it is no
    /// longer wanted or its parent has been evicted.
    pub fn insert(&mut self, tile: Tile) {
        let is_wanted = tile.key.depth == 0 || self.wanted.contains(&tile.key);
        if is_wanted
            && tile
                .parent
                .as_ref()
                .is_none_or(|parent| self.tile(parent.key).is_some_and(|resident| resident.id == parent.id))
        {
            self.resident.insert(tile.key, Resident { tile: Arc::new(tile), is_shown: false, wanted_in: self.plans });
        }
    }

    /// Advances the morphing by `seconds`, and returns whether anything changed.
    pub fn fade(&mut self, seconds: f64) -> bool {
        let changing: Vec<_> = self
            .resident
            .iter()
            .filter(|(_, resident)| resident.is_shown != (resident.wanted_in == self.plans))
            .map(|(key, resident)| (*key, resident.is_shown))
            .collect();
        let leaving: FxHashSet<_> = changing
            .iter()
            .filter(|(_, is_shown)| *is_shown)
            .flat_map(|(key, _)| key.inner_corners())
            .map(|(corner, _)| corner)
            .collect();
        let mut has_changed = false;
        for (corner, state) in &mut self.corner_states {
            let rises = state.missing == 0 && (state.covered > 0 || !leaving.contains(corner));
            has_changed |= state.weight != f64::from(u8::from(rises));
            state.weight = (state.weight + seconds / FADE_SECONDS * if rises { 1.0 } else { -1.0 }).clamp(0.0, 1.0);
        }
        for (key, is_shown) in changing {
            let may_change = if is_shown {
                key.inner_corners().iter().all(|(corner, _)| self.corner_states[corner].weight == 0.0)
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
        self.resident.entry(key).and_modify(|resident| resident.is_shown = is_shown);
        let change = if is_shown { 1 } else { -1 };
        // The roots have no parents to fade from.
        for (corner, tiles) in key.inner_corners().into_iter().filter(|_| key.depth > 0) {
            let state =
                self.corner_states.entry(corner).or_insert(CornerState { missing: tiles, ..CornerState::default() });
            state.missing = state.missing.wrapping_add_signed(-change);
            if state.missing == tiles {
                self.corner_states.remove(&corner);
            }
        }
        for corner in key.corners() {
            self.corner_states
                .entry(corner)
                .and_modify(|state| state.covered = state.covered.wrapping_add_signed(change));
        }
    }

    /// The weights at the four corners of the patch on `square`.
    fn weights(&self, square: Key) -> [u32; 4] {
        let weight =
            |corner| self.corner_states.get(&corner).map_or(0, |state| (state.weight * f64::from(FULL)) as u32);
        if square.depth <= 1 { [FULL; 4] } else { square.corners().map(weight) }
    }

    /// The patches to draw. Once the roots are shown, they cover the planet.
    pub fn patches(&self, land: &Arc<Land>) -> Vec<Patch> {
        let shown = self.resident.values().filter(|resident| resident.is_shown);
        let squares = shown.flat_map(|resident| resident.tile.key.children().map(|square| (&resident.tile, square)));
        let patch = |(tile, square): (&Arc<Tile>, Key)| Patch {
            land: land.clone(),
            tile: tile.clone(),
            square,
            weights: self.weights(square),
        };
        squares.filter(|(_, square)| !self.is_shown(*square)).map(patch).collect()
    }
}
