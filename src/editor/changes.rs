//! Reports when watched files have changed and then stayed unchanged for a moment.

use std::path::Path;
use std::sync::mpsc;
use std::time::Instant;

use crate::formats::watcher::{QUIET, Watcher};

pub struct Changes {
    watcher: Option<Watcher>,
    times: mpsc::Receiver<Instant>,
    latest: Option<Instant>,
}

impl Changes {
    pub fn new(context: &egui::Context) -> Self {
        let ((sender, times), context) = (mpsc::channel(), context.clone());
        let watcher = Watcher::new(move |_| {
            let _ = sender.send(Instant::now());
            context.request_repaint();
        });
        Self { watcher: watcher.ok(), times, latest: None }
    }

    /// A file that cannot be watched is skipped, so callers must also read their files at other times.
    pub fn watch(&mut self, file: &Path) {
        let _ = self.watcher.as_mut().map(|watcher| watcher.watch(file));
    }

    /// True once for each burst of changes, when it is over.
    pub fn have_settled(&mut self, context: &egui::Context) -> bool {
        self.latest = self.times.try_iter().last().or(self.latest);
        let left = self.latest.and_then(|at| QUIET.checked_sub(at.elapsed()));
        left.inspect(|left| context.request_repaint_after(*left));
        self.latest.take_if(|_| left.is_none()).is_some()
    }
}
