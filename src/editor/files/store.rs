//! What the editor keeps between runs: the recent files, and unsaved work to recover after a crash.
//!
//! Each window writes its own copy of unsaved work and holds a lock beside it. The system frees the lock
//! when the process ends, however it ends, so a copy whose lock is free has been left behind.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::{Duration, Instant, SystemTime};

use crate::syntax::{Encoding, Source};
use crate::{Fault, Graph, Result, formats};

const RECENT_FILES: usize = 8;
/// The minimum time between copies.
const INTERVAL: Duration = Duration::from_secs(1);

#[derive(serde::Serialize, serde::Deserialize)]
struct StoredCopy {
    /// The file that the work belongs to, whose folder the graph's paths are relative to.
    file: Option<PathBuf>,
    graph: String,
    #[serde(default)]
    encoding: Encoding,
}

/// Unsaved work that a closed window left behind. No other window can recover it while this value exists.
pub struct Recovery {
    pub graph: Graph,
    path: PathBuf,
    _lock: File,
}

impl Recovery {
    /// Whether the graph's file was changed after this copy was made, so that saving over it would lose that change.
    pub fn is_older_than_its_file(&self) -> bool {
        let modified = |file: &Path| file.metadata().and_then(|metadata| metadata.modified()).ok();
        self.graph.file().and_then(modified) > modified(&self.path)
    }

    pub fn discard(self) {
        let path = self.path.clone();
        drop(self);
        remove(&path);
    }
}

fn remove(copy: &Path) {
    let _ = fs::remove_file(copy);
    let _ = fs::remove_file(copy.with_extension("lock"));
}

fn lock(copy: &Path) -> Option<File> {
    formats::output::open_lock_file(&copy.with_extension("lock")).ok().filter(|file| file.try_lock().is_ok())
}

/// This window's copy.
struct OwnCopy {
    path: PathBuf,
    lock: Option<File>,
}

impl OwnCopy {
    fn keep(&mut self, graph: Option<&Graph>) -> Result<()> {
        let Some(graph) = graph else {
            self.lock.take().inspect(|_| remove(&self.path));
            return Ok(());
        };
        formats::make_folder_of(&self.path)?;
        self.lock = self.lock.take().or_else(|| lock(&self.path));
        let Source { text, encoding } = graph.to_source();
        let copy = StoredCopy { file: graph.file().map(Path::to_owned), graph: text, encoding };
        formats::write_whole(&self.path, &serde_json::to_vec(&copy).map_err(|error| Fault::in_file(&self.path, error))?)
    }
}

/// The graph to store, and any recovered copy that it replaces.
type Request = (Option<Arc<Graph>>, Option<Recovery>);

pub struct Store {
    pub folder: PathBuf,
    pub recent: Vec<PathBuf>,
    requests: Option<mpsc::Sender<Request>>,
    failures: mpsc::Receiver<crate::Error>,
    writer: Option<JoinHandle<()>>,
    kept: Option<Arc<Graph>>,
    kept_at: Option<Instant>,
    /// Newer work, which is stored once the interval has passed.
    waiting: Option<Arc<Graph>>,
}

impl Store {
    pub fn new(folder: PathBuf) -> Self {
        let now = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let mut own = OwnCopy {
            path: folder.join(format!("recovery/{}-{}.json", now.as_nanos(), std::process::id())),
            lock: None,
        };
        let ((requests, received), (failed, failures)) = (mpsc::channel::<Request>(), mpsc::channel());
        // Waiting for a disk must not delay a frame.
        let writer = std::thread::spawn(move || {
            let mut has_reported = false;
            for (graph, replaced) in received {
                match own.keep(graph.as_deref()) {
                    Ok(()) => replaced.into_iter().for_each(Recovery::discard),
                    Err(error) if !std::mem::replace(&mut has_reported, true) => drop(failed.send(error)),
                    Err(_) => {}
                }
            }
        });
        let mut store = Self {
            folder,
            recent: Vec::new(),
            requests: Some(requests),
            failures,
            writer: Some(writer),
            kept: None,
            kept_at: None,
            waiting: None,
        };
        store.read_recent();
        store
    }

    fn read_recent(&mut self) {
        let bytes = formats::read_file(&self.folder.join("recent.json"), 1 << 20).unwrap_or_default();
        self.recent = serde_json::from_slice(&bytes).unwrap_or_default();
        self.recent.retain(|file| file.is_file());
    }

    /// Puts `file` first among the recent ones. That is a convenience, so a failure is not reported.
    pub fn remember(&mut self, file: &Path) {
        // Another window may have added some.
        self.read_recent();
        self.recent.retain(|other| other != file);
        self.recent.insert(0, file.to_owned());
        self.recent.truncate(RECENT_FILES);
        let path = self.folder.join("recent.json");
        let _ = formats::make_folder_of(&path)
            .map(|()| formats::write_whole(&path, &serde_json::to_vec(&self.recent).unwrap_or_default()));
    }

    /// The newest work that was left behind. A copy that cannot be read is left alone.
    pub fn recovery(&self) -> Option<Recovery> {
        let entries = fs::read_dir(self.folder.join("recovery")).ok()?.flatten().map(|entry| entry.path());
        let mut paths: Vec<_> =
            entries.filter(|path| path.extension().is_some_and(|ending| ending == "json")).collect();
        paths.sort();
        paths.into_iter().rev().find_map(|path| {
            let _lock = lock(&path)?;
            let copy: StoredCopy = serde_json::from_slice(&fs::read(&path).ok()?).ok()?;
            let mut graph = Graph::from_source(Source { text: copy.graph, encoding: copy.encoding }).ok()?;
            graph.assume_file(copy.file);
            Some(Recovery { graph, path, _lock })
        })
    }

    /// Keeps a copy of `unsaved` now, or removes the copy if there is nothing unsaved.
    pub fn keep_now(&mut self, unsaved: Option<Arc<Graph>>, replaced: Option<Recovery>) {
        (self.kept, self.kept_at, self.waiting) = (unsaved.clone(), Some(Instant::now()), None);
        self.requests.iter().zip([(unsaved, replaced)]).for_each(|(requests, request)| drop(requests.send(request)));
    }

    /// Like [`Store::keep_now`], but at most once a second. Returns the first write error, once.
    pub fn keep(&mut self, context: &egui::Context, unsaved: Option<Arc<Graph>>) -> Option<crate::Error> {
        self.waiting = None;
        if self.kept.as_ref().map(Arc::as_ptr) != unsaved.as_ref().map(Arc::as_ptr) {
            match self.kept_at.and_then(|at| INTERVAL.checked_sub(at.elapsed())).filter(|_| unsaved.is_some()) {
                Some(left) => {
                    self.waiting = unsaved;
                    context.request_repaint_after(left);
                }
                None => self.keep_now(unsaved, None),
            }
        }
        self.failures.try_recv().ok()
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        if let Some(unsaved) = self.waiting.take() {
            self.keep_now(Some(unsaved), None);
        }
        self.requests = None;
        self.writer.take().map(JoinHandle::join);
    }
}
