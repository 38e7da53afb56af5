//! `cuesta build --watch`: builds again when a file that the graph depends on changes.

use std::path::PathBuf;
use std::sync::mpsc;

use super::{GraphArgs, Reporter, tell};
use crate::formats::watcher::{QUIET, Watcher};
use crate::{Control, Error, Fault, Graph, Result};

/// Runs until cancelled. A failed build is reported, and watching continues.
pub fn run(
    args: &GraphArgs,
    control: &Control,
    reporter: &Reporter,
    mut build: impl FnMut(&Graph) -> Result<Vec<PathBuf>>,
) -> Result<()> {
    let (sender, changes) = mpsc::channel();
    let cannot_watch = |error: notify::Error| Fault::in_file(&args.graph, format!("cannot watch for changes: {error}"));
    let mut watcher = Watcher::new(move |file| drop(sender.send(file.to_owned()))).map_err(cannot_watch)?;
    crate::formats::regular_file(&args.graph)?;
    loop {
        watcher.watch(&args.graph).map_err(cannot_watch)?;
        let reporter = reporter.restarted();
        let built = args.load().and_then(|graph| {
            graph.resolve().files.iter().try_for_each(|file| watcher.watch(file)).map_err(cannot_watch)?;
            build(&graph)
        });
        match built {
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            Err(error) => reporter.report(error),
            // A graph that imports its own export must not trigger another build.
            Ok(written) => written.iter().for_each(|file| watcher.ignore(file)),
        }
        tell("watching for changes; Ctrl-C stops");
        let mut changed = false;
        loop {
            control.check()?;
            match changes.recv_timeout(QUIET) {
                Ok(file) => changed |= watcher.is_watching(&file),
                Err(_) if changed => break,
                Err(_) => {}
            }
        }
    }
}
