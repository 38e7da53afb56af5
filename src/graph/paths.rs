//! The file paths in a graph, and how they change when the graph moves to another folder.

use std::convert::Infallible;
use std::path::{Component, Path, PathBuf};

use super::{Graph, Program};
use crate::Value;
use crate::catalog::{ParamType, library};

/// The absolute path, with each `..` resolved unless it follows a symbolic link.
fn absolute(path: &Path) -> PathBuf {
    let path = std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned());
    let mut plain = PathBuf::new();
    for component in path.components() {
        // After a link, `..` leads to the parent of the link's target.
        if component != Component::ParentDir || plain.is_symlink() || !plain.pop() {
            plain.push(component);
        }
    }
    plain
}

impl Graph {
    /// Every file that running the graph reads: the graph file, and the files and sidecars that `program` lists.
    pub(crate) fn inputs(&self, program: &Program) -> Vec<PathBuf> {
        self.file.iter().chain(&program.files).cloned().collect()
    }

    /// The path to write for `file`: relative if the file is inside the graph's folder, and absolute otherwise.
    pub(crate) fn name_for(&self, file: &Path) -> String {
        let file = absolute(file);
        let within = self.file().and_then(|_| file.strip_prefix(absolute(self.folder())).ok());
        within.unwrap_or(&file).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }

    /// Sets or clears the graph's file, and rewrites the paths in the graph so that they name the same files.
    pub(crate) fn move_to(&mut self, file: Option<&Path>) {
        let (old_folder, moved) =
            (absolute(self.folder()), Self { file: file.map(Path::to_owned), ..Self::new(self.world) });
        if self.file.is_none() || file.is_none() || absolute(moved.folder()) != old_folder {
            let Ok(()) = self.rename_files(|name, is_kind| {
                let path = old_folder.join(name);
                // A kind in a library is found by the same name from any folder.
                let is_shared = is_kind && library::locate(name, &old_folder).is_ok_and(|found| found != path);
                Ok::<_, Infallible>(if is_shared { name.to_owned() } else { moved.name_for(&path) })
            });
        }
        self.file = moved.file;
        self.lines.clear();
    }

    /// Replaces the path of each file that the graph reads. `rename` is also told whether the file is a node's kind.
    pub(crate) fn rename_files<E>(&mut self, mut rename: impl FnMut(&str, bool) -> Result<String, E>) -> Result<(), E> {
        let before = self.clone();
        for node in self.nodes.values_mut() {
            let kind = before.kind_of(node);
            for param in kind.iter().flat_map(|kind| &kind.params).filter(|param| param.param_type == ParamType::File) {
                let Some(written) = node.params.get_mut(&param.name) else { continue };
                let Some(Value::Text(path)) = before.bound(written).ok().filter(|path| !path.is_auto()) else {
                    continue;
                };
                let renamed = rename(&path, false)?;
                // The same path can be written with `$` or `$$`, and keeps the spelling that it has.
                if renamed == path {
                    continue;
                }
                let renamed = Value::from(renamed);
                match written.binding().and_then(|name| self.parameters.get_mut(name)) {
                    Some(parameter) => parameter.value = renamed,
                    None => *written = renamed.escaped(),
                }
            }
            if node.kind.ends_with(".ron") {
                node.kind = rename(&node.kind, true)?;
            }
        }
        Ok(())
    }

    /// Sets or clears the graph's file without rewriting the paths in the graph.
    pub(crate) fn assume_file(&mut self, file: Option<PathBuf>) {
        self.file = file;
    }

    /// Drops the line numbers that faults quote, because editing makes them wrong.
    pub(crate) fn forget_lines(&mut self) {
        self.lines.clear();
    }
}
