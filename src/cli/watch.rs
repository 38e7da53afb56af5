//! `cuesta build --watch`: builds again when a file that the graph depends on changes.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use notify::{RecursiveMode, Watcher};

use super::{GraphArgs, tell, tell_error};
use crate::formats::Sidecar;
use crate::{Control, Error, Fault, Graph, Result};

/// Editors save in several steps; a change is over once files have been quiet this long.
const QUIET: Duration = Duration::from_millis(100);

/// The paths by which a watcher may name `file`, which need not exist: its own, and a link's target.
/// If its folder is missing, that folder's path stands for it.
fn real_paths(file: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let own = || {
        std::path::absolute(file)
            .ok()?
            .ancestors()
            .find_map(|path| Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?)))
    };
    [own(), file.canonicalize().ok()].into_iter().flatten()
}

/// Runs until cancelled. A failed build is reported, and the watch goes on.
pub fn run(args: &GraphArgs, control: &Control, mut build: impl FnMut(&Graph) -> Result<Vec<PathBuf>>) -> Result<()> {
    let (sender, events) = mpsc::channel();
    let cannot_watch = |error: notify::Error| Fault::in_file(&args.graph, format!("cannot watch for changes: {error}"));
    let mut watcher = notify::recommended_watcher(sender).map_err(cannot_watch)?;
    let mut files = HashSet::new();
    // Folders are watched, because many editors save by replacing the file.
    let mut watch = |files: &mut HashSet<PathBuf>, file: &Path| {
        real_paths(file).try_for_each(|path| {
            watcher.watch(path.parent().unwrap_or(&path), RecursiveMode::NonRecursive).map_err(cannot_watch)?;
            files.insert(path);
            Ok::<_, Error>(())
        })
    };
    crate::formats::regular_file(&args.graph)?;
    loop {
        watch(&mut files, &args.graph)?;
        let built = args.load().and_then(|graph| {
            for file in graph.resolve().files {
                watch(&mut files, &Sidecar::path_for(&file))?;
                watch(&mut files, &file)?;
            }
            build(&graph)
        });
        match built {
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            Err(error) => tell_error(error),
            // A graph that imports its own export must not set itself off.
            Ok(written) => files = &files - &written.iter().flat_map(|file| real_paths(file)).collect(),
        }
        tell("watching for changes; Ctrl-C stops");
        let mut changed = false;
        loop {
            control.check()?;
            match events.recv_timeout(QUIET) {
                Ok(Ok(event)) => {
                    changed |= !event.kind.is_access() && event.paths.iter().any(|path| files.contains(path))
                }
                Err(_) if changed => break,
                _ => {}
            }
        }
    }
}
