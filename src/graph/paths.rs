//! The files that a graph names, kept right when the graph moves to another folder.

use std::path::{Component, Path, PathBuf};

use super::Graph;
use crate::Value;
use crate::catalog::ParamType;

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
    /// How this graph should name `file`: from its own folder if the file is within it, and else in full.
    pub(crate) fn name_for(&self, file: &Path) -> String {
        let file = absolute(file);
        let within = self.file().and_then(|_| file.strip_prefix(absolute(self.folder())).ok());
        within.unwrap_or(&file).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }

    /// Makes the graph that of `file`, or of no file, with its paths leading where they did.
    pub(crate) fn move_to(&mut self, file: Option<&Path>) {
        let old_folder = absolute(self.folder());
        let mut params = Vec::new();
        for (name, node) in &self.nodes {
            let Some(kind) = self.kind_of(node) else { continue };
            let files = kind.params.iter().filter(|param| param.param_type == ParamType::File);
            params.extend(files.map(|param| (name.clone(), param.name.clone())));
        }
        let had_file = std::mem::replace(&mut self.file, file.map(Path::to_owned)).is_some();
        self.lines.clear();
        if had_file && file.is_some() && absolute(self.folder()) == old_folder {
            return;
        }
        let before = self.clone();
        let moved = |path: &str| before.name_for(&old_folder.join(path));
        for (node, param) in params {
            let Some(written) = self.nodes.get_mut(&node).and_then(|node| node.params.get_mut(&param)) else {
                continue;
            };
            let Some(Value::Text(path)) = before.bound(written).ok().filter(|path| !path.is_auto()) else { continue };
            match written.binding().and_then(|name| self.parameters.get_mut(name)) {
                Some(parameter) => parameter.value = moved(&path).into(),
                None => *written = Value::from(moved(&path)).escaped(),
            }
        }
        for node in self.nodes.values_mut().filter(|node| node.kind.ends_with(".ron")) {
            node.kind = moved(&node.kind);
        }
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
