//! Results kept in GPU memory. The least recently used goes first.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};

use super::keys::{self, ResultKey};
use crate::gpu::{Field, Gpu, Recorder, guarded};
use crate::solvers::journal::Ledgers;
use crate::solvers::{Memo, Part};
use crate::{Control, Grid, Result};

/// The fields of one step. They share a grid.
#[derive(Clone)]
pub struct Product {
    pub fields: Vec<Field>,
    pub ledgers: Ledgers,
}

impl Product {
    /// Whether it is fields and not shapes. Shapes are quick to make again, and are not written to disk.
    pub fn has_samples(&self) -> bool {
        self.fields.iter().all(|field| field.shapes().is_none())
    }

    fn grid(&self) -> Grid {
        self.fields[0].grid()
    }

    pub fn bytes(&self) -> u64 {
        self.fields.iter().map(Field::bytes).sum()
    }
}

#[derive(Default)]
pub struct MemoryCache {
    /// Each window of a result, with the time of its last use.
    entries: HashMap<ResultKey, Vec<(u64, Product)>>,
    by_age: BTreeMap<u64, ResultKey>,
    clock: u64,
    bytes: u64,
    pub capacity: u64,
}

impl MemoryCache {
    pub fn unlimited() -> Self {
        Self { capacity: u64::MAX, ..Self::default() }
    }

    /// A cached window that covers `grid`.
    pub fn get(&mut self, key: ResultKey, grid: Grid) -> Option<&mut Product> {
        let (used, product) =
            self.entries.get_mut(&key)?.iter_mut().find(|(_, product)| product.grid().contains(&grid))?;
        self.by_age.remove(used);
        self.clock += 1;
        *used = self.clock;
        self.by_age.insert(self.clock, key);
        Some(product)
    }

    pub fn insert(&mut self, key: ResultKey, product: Product) {
        if self.get(key, product.grid()).is_some() {
            return;
        }
        self.clock += 1;
        self.bytes += product.bytes();
        self.by_age.insert(self.clock, key);
        self.entries.entry(key).or_default().push((self.clock, product));
        while self.bytes > self.capacity && self.evict() {}
    }

    /// Drops the oldest entry, and says whether there was one.
    pub fn evict(&mut self) -> bool {
        let Some((&age, &key)) = self.by_age.first_key_value() else { return false };
        self.remove_where(key, |used| used == age);
        true
    }

    /// Drops every window of a result.
    pub fn remove(&mut self, key: ResultKey) {
        self.remove_where(key, |_| true);
    }

    fn remove_where(&mut self, key: ResultKey, goes: impl Fn(u64) -> bool) {
        let Some(windows) = self.entries.get_mut(&key) else { return };
        for (used, product) in windows.extract_if(.., |(used, _)| goes(*used)) {
            self.by_age.remove(&used);
            self.bytes -= product.bytes();
        }
        if windows.is_empty() {
            self.entries.remove(&key);
        }
    }
}

/// Records `work`, evicting cached results when it needs memory. Any error that the device reports meanwhile is returned.
pub fn record<T>(
    gpu: &mut Gpu,
    memory: &RefCell<MemoryCache>,
    control: &Control,
    work: impl FnOnce(&mut Recorder<'_>) -> Result<T>,
) -> Result<T> {
    let (evict, device) = (|| memory.borrow_mut().evict(), gpu.device.clone());
    guarded(&device, || work(&mut Recorder::new(gpu, control, &evict)))
}

/// A brush node's canvases, each cached under the key that the node would have with only the strokes so far.
pub struct Canvases<'a> {
    pub memory: &'a RefCell<MemoryCache>,
    pub stem: blake3::Hash,
    pub part: Part,
    pub grid: Grid,
}

impl Canvases<'_> {
    fn key(&self, strokes: blake3::Hash) -> ResultKey {
        ResultKey { node: keys::with_strokes(self.stem, strokes), part: self.part, cells: self.grid.cells }
    }
}

impl Memo for Canvases<'_> {
    fn recall(&self, strokes: blake3::Hash) -> Option<Field> {
        self.memory.borrow_mut().get(self.key(strokes), self.grid).map(|product| product.fields[0].clone())
    }

    fn keep(&self, strokes: blake3::Hash, canvas: Field) {
        self.memory
            .borrow_mut()
            .insert(self.key(strokes), Product { fields: vec![canvas], ledgers: Ledgers::default() });
    }
}
