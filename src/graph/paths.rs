//! The files that a graph names, kept right when the graph moves to another folder.

use std::convert::Infallible;
use std::path::{Component, Path, PathBuf};

use super::{Graph, Program};
use crate::Value;
use crate::catalog::{ParamType, library};

/// The path from the root, without the `..` that follow real folders.
fn absolute(path: &Path) -> PathBuf {
    let path = std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned());
    let mut plain = PathBuf::new();
    for component in path.components() {
        // The parent of a link is not where its name stands.
        if component != Component::ParentDir || plain.is_symlink() || !plain.pop() {
            plain.push(component);
        }
    }
    plain
}

impl Graph {
    /// Every file that running the graph reads: its own, and what `program` names, with sidecars and the like.
    pub(crate) fn inputs(&self, program: &Program) -> Vec<PathBuf> {
        self.file.iter().chain(&program.files).cloned().collect()
    }

    /// How this graph should name `file`: from its own folder if the file is within it, and else in full.
    pub(crate) fn name_for(&self, file: &Path) -> String {
        let file = absolute(file);
        let within = self.file().and_then(|_| file.strip_prefix(absolute(self.folder())).ok());
        within.unwrap_or(&file).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }

    /// Makes the graph that of `file`, or of no file, with its paths leading where they did.
    pub(crate) fn move_to(&mut self, file: Option<&Path>) {
        let (old_folder, moved) =
            (absolute(self.folder()), Self { file: file.map(Path::to_owned), ..Self::new(self.world) });
        if self.file.is_none() || file.is_none() || absolute(moved.folder()) != old_folder {
            let Ok(()) = self.rename_files(|name, is_kind| {
                let path = old_folder.join(name);
                // What a library holds is found by the same name from anywhere.
                let is_shared = is_kind && library::locate(name, &old_folder).is_ok_and(|found| found != path);
                Ok::<_, Infallible>(if is_shared { name.to_owned() } else { moved.name_for(&path) })
            });
        }
        self.file = moved.file;
        self.lines.clear();
    }

    /// Replaces the name of each file that it reads. `rename` is also told whether the file is a node's kind.
    pub(crate) fn rename_files<E>(&mut self, mut rename: impl FnMut(&str, bool) -> Result<String, E>) -> Result<(), E> {
        let before = self.clone();
        for node in self.nodes.values_mut() {
            let kind = before.kind_of(node);
            for param in kind.iter().flat_map(|kind| &kind.params).filter(|param| param.param_type == ParamType::File) {
                let Some(written) = node.params.get_mut(&param.name) else { continue };
                let Some(Value::Text(path)) = before.bound(written).ok().filter(|path| !path.is_auto()) else {
                    continue;
                };
                let renamed = Value::from(rename(&path, false)?);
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

    /// Makes a graph that was parsed from text that of `file`, with its paths as they are written.
    pub(crate) fn assume_file(&mut self, file: Option<PathBuf>) {
        self.file = file;
    }

    /// Forgets where in the file things stood, which an edit makes untrue.
    pub(crate) fn forget_lines(&mut self) {
        self.lines.clear();
    }
}
