//! The GPU memory budget: its default for a card, and how several engines on one device share it.
//!
//! Each engine plans for its share, and frees its own cache to stay within that. The limit is on their sum. An engine
//! that finds no room under the limit frees the caches of idle engines, and waits for busy ones.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError, Weak};
use std::time::Duration;

use wgpu::DeviceType;

use super::pool::Pool;

const MIB: u64 = 1 << 20;
const GIB: u64 = 1 << 30;
/// Left for the desktop and the driver, in addition to a quarter of the card for the view and other programs.
const RESERVED_BYTES: u64 = 512 * MIB;
/// Enough to erode at 2049², which takes 363 MiB.
const LEAST_DEFAULT_BYTES: u64 = 512 * MIB;
/// Well under a frame, and long enough not to keep a core busy.
const RETRY_INTERVAL: Duration = Duration::from_millis(2);

/// The budget of an adapter with `memory_bytes`, if the user sets none.
pub fn default_bytes(device_type: DeviceType, memory_bytes: Option<u64>) -> u64 {
    let bytes = match (device_type, memory_bytes.filter(|bytes| *bytes > 0)) {
        // A software driver uses the host's memory, whatever size it claims.
        (DeviceType::Cpu, _) | (DeviceType::DiscreteGpu, None) => 2 * GIB,
        (DeviceType::DiscreteGpu, Some(bytes)) => (bytes / 4 * 3).saturating_sub(RESERVED_BYTES),
        // The host needs the same memory.
        (_, Some(bytes)) => bytes / 3,
        (_, None) => GIB,
    };
    bytes.max(LEAST_DEFAULT_BYTES)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limit {
    pub bytes: u64,
    /// Whether work that cannot fit is refused. A default is only a guess at what is free, so work may exceed it.
    pub is_strict: bool,
}

impl Limit {
    /// The user's limit, or else the default.
    pub fn new(chosen_bytes: Option<u64>, default_bytes: impl FnOnce() -> u64) -> Self {
        Self { bytes: chosen_bytes.unwrap_or_else(default_bytes), is_strict: chosen_bytes.is_some() }
    }
}

/// An engine's caches. The engine keeps them locked while it works.
pub trait Evict: Send {
    /// Evicts one entry, and returns whether there was one.
    fn evict(&mut self) -> bool;
}

/// Clones share one budget.
#[derive(Clone)]
pub struct Budget(Arc<Mutex<State>>);

struct State {
    limit: Limit,
    /// Oldest first.
    members: Vec<Weak<Member>>,
}

struct Member {
    weight: u64,
    pool: Pool,
    caches: Arc<Mutex<dyn Evict>>,
    /// The size of the allocation that it is waiting to make, or 0.
    awaited_bytes: AtomicU64,
}

/// One engine's share of a budget.
pub struct Share {
    budget: Budget,
    member: Arc<Member>,
}

/// Why an allocation does not fit under the limit.
pub(super) enum NoRoom {
    /// Another engine is busy, and may free some memory soon.
    OthersAreBusy,
    /// All the engines together would hold this many bytes.
    OverLimit(u64),
}

impl Budget {
    pub fn new(limit: Limit) -> Self {
        Self(Arc::new(Mutex::new(State { limit, members: Vec::new() })))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The new limit applies from the next allocation on.
    pub fn set_limit(&self, limit: Limit) {
        self.state().limit = limit;
    }

    /// The bytes that all the engines hold now.
    pub fn held_bytes(&self) -> u64 {
        self.state().members().map(|member| member.pool.bytes()).sum()
    }

    /// Adds an engine. The limit is divided among those that exist, in proportion to their weights.
    pub fn join(&self, weight: u64, caches: Arc<Mutex<dyn Evict>>) -> Share {
        let member = Arc::new(Member { weight, pool: Pool::default(), caches, awaited_bytes: AtomicU64::new(0) });
        let mut state = self.state();
        state.members.retain(|member| member.strong_count() > 0);
        state.members.push(Arc::downgrade(&member));
        Share { budget: self.clone(), member }
    }
}

impl State {
    fn members(&self) -> impl Iterator<Item = Arc<Member>> {
        self.members.iter().filter_map(Weak::upgrade)
    }

    fn share_of(&self, member: &Member) -> u64 {
        let total: u64 = self.members().map(|member| member.weight).sum();
        (u128::from(self.limit.bytes) * u128::from(member.weight) / u128::from(total)) as u64
    }
}

impl Member {
    /// Frees one resource and returns whether there was one, or returns `None` while the engine is busy.
    fn try_free(&self) -> Option<bool> {
        let mut caches = match self.caches.try_lock() {
            Ok(caches) => caches,
            Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
            Err(TryLockError::WouldBlock) => return None,
        };
        Some(self.pool.release_oldest() || caches.evict())
    }
}

impl Share {
    pub(super) fn pool(&self) -> Pool {
        self.member.pool.clone()
    }

    /// The bytes that this engine should plan for at present.
    pub fn bytes(&self) -> u64 {
        self.budget.state().share_of(&self.member)
    }

    /// The limit on all the engines together, if work that cannot fit it is refused.
    pub fn strict_limit(&self) -> Option<u64> {
        Some(self.budget.state().limit).filter(|limit| limit.is_strict).map(|limit| limit.bytes)
    }

    /// The bytes that the other engines hold now.
    pub fn others_bytes(&self) -> u64 {
        self.budget.held_bytes().saturating_sub(self.member.pool.bytes())
    }

    /// Calls `allocate` if `bytes` more fit under the limit, after freeing what the other engines can spare.
    pub(super) fn with_room<T>(&self, bytes: u64, allocate: impl FnOnce() -> T) -> Result<T, NoRoom> {
        // The lock is held throughout, so that two engines never count on the same room.
        let state = self.budget.state();
        let is_own = |member: &Arc<Member>| Arc::ptr_eq(member, &self.member);
        let held = || state.members().map(|member| member.pool.bytes()).sum::<u64>();
        'freeing: loop {
            if held() + bytes <= state.limit.bytes {
                return Ok(allocate());
            }
            let mut others: Vec<_> = state.members().filter(|member| !is_own(member)).collect();
            // The engine that is furthest over its share frees memory first.
            others.sort_by_cached_key(|other| i128::from(state.share_of(other)) - i128::from(other.pool.bytes()));
            let mut busy = Vec::new();
            for other in others {
                match other.try_free() {
                    Some(true) => continue 'freeing,
                    Some(false) => {}
                    None => busy.push(other),
                }
            }
            // A busy engine may have freed memory meanwhile.
            let held = held();
            if held + bytes <= state.limit.bytes {
                continue;
            }
            // If every busy engine is stuck too, the oldest gives up, so that a preview never ends a build.
            let newer: Vec<_> = state.members().skip_while(|member| !is_own(member)).collect();
            let is_newer_and_stuck = |other: &Arc<Member>| {
                let awaited = other.awaited_bytes.load(Ordering::Relaxed);
                awaited > 0 && held + awaited > state.limit.bytes && newer.iter().any(|newer| Arc::ptr_eq(newer, other))
            };
            let gives_up = busy.iter().all(is_newer_and_stuck);
            return Err(if gives_up { NoRoom::OverLimit(held + bytes) } else { NoRoom::OthersAreBusy });
        }
    }

    /// Gives the other engines a moment to free memory for an allocation of `bytes`.
    pub(super) fn wait(&self, bytes: u64) {
        self.member.awaited_bytes.store(bytes, Ordering::Relaxed);
        std::thread::sleep(RETRY_INTERVAL);
        self.member.awaited_bytes.store(0, Ordering::Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use DeviceType::*;

    use super::*;

    #[test]
    fn the_default_leaves_room_on_a_small_card_and_uses_a_large_one() {
        let discrete = |gib: u64| default_bytes(DiscreteGpu, Some(gib * GIB));
        for gib in 2..=141 {
            assert!(discrete(gib) + GIB <= gib * GIB && discrete(gib) >= gib * GIB / 2, "{gib} GiB");
            assert!(discrete(gib) > discrete(gib - 1));
            for shared in [IntegratedGpu, VirtualGpu, Other] {
                assert!(default_bytes(shared, Some(gib * GIB)) <= gib * GIB / 3);
            }
        }
        for device_type in [DiscreteGpu, IntegratedGpu, VirtualGpu, Other, Cpu] {
            for unknown in [None, Some(0)] {
                assert!((GIB..=discrete(4)).contains(&default_bytes(device_type, unknown)));
            }
            assert!(default_bytes(device_type, Some(64 * MIB)) >= 366 * MIB);
        }
        assert!(default_bytes(Cpu, Some(u64::MAX)) <= discrete(4));
    }
}
