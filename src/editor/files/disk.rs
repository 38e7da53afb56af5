//! Notices when another program changes the open graph's file.

use std::path::{Path, PathBuf};

use super::{load, prepared};
use crate::base::text;
use crate::editor::changes::Changes;
use crate::editor::document::Document;
use crate::{Graph, formats};

/// The file's contents, compared with the graph as it was opened or last saved.
pub enum Contents {
    Same,
    Missing,
    /// The file is half written or is not a graph. The string is the reason.
    Unreadable(String),
    Changed(Box<Graph>),
}

/// The state of one document's file.
#[derive(Default)]
pub struct Disk {
    changes: Option<Changes>,
    /// The hash of the bytes that the saved graph is known to match.
    matching: Option<blake3::Hash>,
    /// The hash at the last comparison, so that each change is reported once.
    seen: Option<blake3::Hash>,
    has_compared: bool,
}

fn hash_of(file: &Path) -> Option<blake3::Hash> {
    formats::read_file(file, text::MAX_FILE_BYTES).ok().map(|bytes| blake3::hash(&bytes))
}

impl Disk {
    /// The state of a file to which `bytes` have just been written.
    pub fn written(bytes: &[u8]) -> Self {
        Self { matching: Some(blake3::hash(bytes)), ..Self::default() }
    }

    /// Whether the file's bytes differ from those last compared. The first call starts watching the file.
    pub fn has_changed(&mut self, context: &egui::Context, file: &Path) -> bool {
        let is_first = self.changes.is_none();
        let changes = self.changes.get_or_insert_with(|| {
            let mut changes = Changes::new(context);
            changes.watch(file);
            changes
        });
        // A network drive may report no changes, so the file is also read when the user comes back to the window.
        let is_back = context.input(|input| input.events.contains(&egui::Event::WindowFocused(true)));
        is_first || ((changes.have_settled(context) || is_back) && hash_of(file) != self.seen)
    }

    /// The next call of [`Self::has_changed`] starts watching again.
    pub fn stop_watching(&mut self) {
        self.changes = None;
    }

    pub fn compare(&mut self, file: &Path, document: &Document) -> Contents {
        let is_first = !std::mem::replace(&mut self.has_compared, true);
        self.seen = hash_of(file);
        // Recovered work has no saved graph to compare with, so the file as first seen is the reference.
        if is_first && document.saved().is_none() {
            self.matching = self.seen;
        }
        if !file.exists() {
            return Contents::Missing;
        }
        if self.seen.is_some() && self.seen == self.matching {
            return Contents::Same;
        }
        let mut graph = match load(file) {
            Ok(graph) => graph,
            Err(error) => return Contents::Unreadable(error.to_string()),
        };
        // A recipe that was entered runs in its caller's world.
        if let Some(caller) = &document.graph().caller {
            *graph.world_mut() = *caller.graph.world();
            graph.caller = Some(caller.clone());
        }
        let graph = prepared(graph);
        if document.saved().is_some_and(|saved| saved.same_as(&graph)) {
            self.matching = self.seen;
            return Contents::Same;
        }
        Contents::Changed(Box::new(graph))
    }

    /// Records that the document has loaded the graph from the last comparison.
    pub fn accept(&mut self) {
        self.matching = self.seen;
    }
}

/// An unused name in the folder of `file`, such as `land_2.ron`.
pub fn name_for_copy(file: &Path) -> PathBuf {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    let beside = |name: &str| file.with_file_name(format!("{name}.ron"));
    beside(&crate::graph::free_name(&stem, |name| beside(name) == file || beside(name).symlink_metadata().is_ok()))
}
