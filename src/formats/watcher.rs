//! Notices when any of a set of files changes.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use notify::{RecursiveMode, Watcher as _};

use crate::formats::Sidecar;

/// Editors save in several steps; a change is over once files have been quiet this long.
pub const QUIET: Duration = Duration::from_millis(100);

/// The paths under which events for `file` may be reported: its own, and its target if it is a link. The file need not
/// exist. If its folder is missing, the folder's path is used instead.
fn real_paths(file: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let own = || {
        std::path::absolute(file)
            .ok()?
            .ancestors()
            .find_map(|path| Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?)))
    };
    [own(), file.canonicalize().ok()].into_iter().flatten()
}

pub struct Watcher {
    folders: notify::RecommendedWatcher,
    files: Arc<Mutex<HashSet<PathBuf>>>,
}

fn lock(files: &Mutex<HashSet<PathBuf>>) -> MutexGuard<'_, HashSet<PathBuf>> {
    files.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Watcher {
    /// `changed` is called on another thread.
    pub fn new(changed: impl Fn(&Path) + Send + 'static) -> notify::Result<Self> {
        let files = Arc::new(Mutex::default());
        let watched = files.clone();
        let folders = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let paths = event.ok().filter(|event| !event.kind.is_access()).map(|event| event.paths);
            paths.iter().flatten().filter(|path| lock(&watched).contains(*path)).for_each(|path| changed(path));
        })?;
        Ok(Self { folders, files })
    }

    /// Watches a file and its sidecar.
    pub fn watch(&mut self, file: &Path) -> notify::Result<()> {
        // Folders are watched, because many editors save by replacing the file.
        real_paths(file).chain(real_paths(&Sidecar::path_for(file))).try_for_each(|path| {
            lock(&self.files).insert(path.clone());
            self.folders.watch(path.parent().unwrap_or(&path), RecursiveMode::NonRecursive)
        })
    }

    /// Whether a path that was passed to `changed` is still watched.
    pub fn is_watching(&self, path: &Path) -> bool {
        lock(&self.files).contains(path)
    }

    pub fn ignore(&mut self, file: &Path) {
        for path in real_paths(file) {
            lock(&self.files).remove(&path);
        }
    }
}
