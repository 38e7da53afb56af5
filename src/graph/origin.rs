//! Where a node or graph parameter was read from, so that saving finds its text after a rename or a copy.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::syntax::Source;

#[derive(Debug, Clone)]
pub(super) struct Origin {
    /// Increases with each node or parameter that is read or made. New entries are written in this order, so that
    /// renaming one does not move it.
    pub serial: u64,
    /// The text that it was read from, and its name there.
    pub entry: Option<(Arc<Source>, Arc<str>)>,
    is_copy: bool,
}

/// The origin of something that was not read from a text.
impl Default for Origin {
    fn default() -> Self {
        static NEXT_SERIAL: AtomicU64 = AtomicU64::new(0);
        Self { serial: NEXT_SERIAL.fetch_add(1, Ordering::Relaxed), entry: None, is_copy: false }
    }
}

/// Nodes with equal settings are equal, wherever they came from.
impl PartialEq for Origin {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Origin {
    pub fn read_from(source: &Arc<Source>, name: &str) -> Self {
        Self { entry: Some((source.clone(), name.into())), ..Self::default() }
    }

    /// The origin of a pasted copy, which reuses the original's text but is a new entry.
    pub fn copied(&self) -> Self {
        Self { entry: self.entry.clone(), is_copy: true, ..Self::default() }
    }

    /// The name of its own entry in `source`, if it has one there.
    pub fn name_in(&self, source: Option<&Arc<Source>>) -> Option<&str> {
        let (own, name) = self.entry.as_ref().filter(|_| !self.is_copy)?;
        Arc::ptr_eq(own, source?).then_some(name)
    }
}
