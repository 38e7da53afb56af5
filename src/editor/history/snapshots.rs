//! Named copies of a graph. Those of `land.ron` are graph files in the folder `land.snapshots` beside it, and their
//! paths stay relative to the folder of `land.ron`.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::catalog::library::SNAPSHOTS_ENDING;
use crate::editor::files;
use crate::{Error, Fault, Graph, Result, formats};

/// Leaves room for the folder and the extension in a file name of 255 bytes.
const MAX_NAME_LETTERS: usize = 48;

pub struct Snapshot {
    pub name: String,
    pub graph: Arc<Graph>,
    /// Its own file, once it has been written.
    stored: Option<PathBuf>,
}

/// The snapshots of one graph, the oldest first.
#[derive(Default)]
pub struct Snapshots {
    pub list: Vec<Snapshot>,
    /// The files in the folder that are not valid graphs. They are left alone.
    pub unreadable: Vec<PathBuf>,
}

fn folder_of(graph_file: &Path) -> PathBuf {
    graph_file.with_extension(SNAPSHOTS_ENDING)
}

fn file_of(graph_file: &Path, name: &str) -> PathBuf {
    folder_of(graph_file).join(format!("{name}.ron"))
}

/// `wanted`, or else that with the lowest number that makes it free.
fn numbered(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut names = [wanted.to_owned()].into_iter().chain((2..).map(|number| format!("{wanted} {number}")));
    names.find(|name| !is_taken(name)).unwrap_or_default()
}

impl Snapshots {
    /// Reads the snapshots that are stored beside `graph_file`.
    pub fn load(graph_file: &Path) -> Self {
        let entries = fs::read_dir(folder_of(graph_file)).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut paths: Vec<_> = entries.filter(|path| formats::ending(path) == "ron").collect();
        paths.sort_by_cached_key(|path| (path.metadata().and_then(|metadata| metadata.modified()).ok(), path.clone()));
        let mut snapshots = Self::default();
        for path in paths {
            let Ok(mut graph) = files::load(&path) else {
                snapshots.unreadable.push(path);
                continue;
            };
            graph.assume_file(Some(graph_file.to_owned()));
            let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            snapshots.list.push(Snapshot { name, graph: Arc::new(files::prepared(graph)), stored: Some(path) });
        }
        snapshots
    }

    /// Adds a snapshot under a free name that is close to `wanted` and fit for a file. [`Self::store`] writes it.
    pub fn add(&mut self, wanted: &str, graph: Arc<Graph>) {
        let plain = |letter: char| if letter.is_alphanumeric() || " -_,()".contains(letter) { letter } else { '_' };
        let wanted: String = wanted.trim().chars().take(MAX_NAME_LETTERS).map(plain).collect();
        let is_taken = |name: &str| {
            self.list.iter().any(|other| other.name.to_lowercase() == name.to_lowercase())
                || graph.file().is_some_and(|file| file_of(file, name).symlink_metadata().is_ok())
        };
        let name = numbered(if wanted.is_empty() { "Snapshot" } else { wanted.trim_end() }, is_taken);
        self.list.push(Snapshot { name, graph, stored: None });
    }

    /// Whether closing the graph would lose a snapshot.
    pub fn has_unstored(&self) -> bool {
        self.list.iter().any(|snapshot| snapshot.stored.is_none())
    }

    /// Writes the snapshots that have no file yet, unless the graph has none either. Never replaces a file.
    pub fn store(&mut self) -> Result<()> {
        let mut faults = Vec::new();
        for snapshot in self.list.iter_mut().filter(|snapshot| snapshot.stored.is_none()) {
            faults.extend(snapshot.store().err().into_iter().flat_map(Error::into_faults));
        }
        Error::unless(faults, ())
    }

    /// Joins the snapshots to any that `graph_file` has already, as copies that are still to be stored.
    pub fn move_to(&mut self, graph_file: &Path) {
        for Snapshot { name, mut graph, .. } in std::mem::replace(self, Self::load(graph_file)).list {
            Arc::make_mut(&mut graph).move_to(Some(graph_file));
            if !self.list.iter().any(|other| other.name == name && other.graph.has_same_content(&graph)) {
                self.add(&name, graph);
            }
        }
    }

    /// Deletes a snapshot and its file.
    pub fn delete(&mut self, name: &str) -> Result<()> {
        let Some(index) = self.list.iter().position(|snapshot| snapshot.name == name) else { return Ok(()) };
        if let Some(path) = self.list[index].stored.as_ref().filter(|path| path.exists()) {
            fs::remove_file(path).map_err(|error| Fault::in_file(path, error))?;
            // This removes the folder only if it is empty.
            let _ = path.parent().map(fs::remove_dir);
        }
        self.list.remove(index);
        Ok(())
    }
}

impl Snapshot {
    fn store(&mut self) -> Result<()> {
        let Some(graph_file) = self.graph.file() else { return Ok(()) };
        // Another window may have taken the name since.
        self.name = numbered(&self.name, |name| file_of(graph_file, name).symlink_metadata().is_ok());
        let path = file_of(graph_file, &self.name);
        formats::make_folder_of(&path)?;
        formats::save_user_file(&path, &self.graph.bytes_at(graph_file)?)?;
        self.stored = Some(path);
        Ok(())
    }
}
