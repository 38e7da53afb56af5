//! Decides which files a pack may copy. Someone else's graph must not be able to collect the user's private files.
//!
//! Files in the graph's folder and in the libraries are always copied. Any other file is copied only if the graph uses
//! it and it decodes as what its node needs: a heightmap, a picture, a recipe or a shader.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use crate::catalog::{Kind, Relay, library};
use crate::formats::{ending, read};
use crate::graph::{Program, Resolved, node_of};
use crate::solvers::{self, NodeContext};
use crate::{Graph, Result};

/// All paths here are canonical, with every symbolic link resolved.
pub struct Rights {
    /// The graph's folder and the libraries.
    trusted_folders: Vec<PathBuf>,
    used_files: HashSet<PathBuf>,
    used_kinds: HashSet<blake3::Hash>,
    /// Nodes of the graph that lead to no result, and name a file that may not be copied.
    pub nodes_to_bypass: BTreeSet<String>,
}

fn real(path: &Path) -> PathBuf {
    Path::new(".").join(path).canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// The name of `node` if it is in the graph itself, or else of the recipe node that contains it.
fn outermost(node: &Resolved) -> &str {
    node.name.split('/').next().unwrap_or_default()
}

/// The paths that the node itself reads.
fn paths_of(node: &Resolved) -> impl Iterator<Item = &Path> {
    let values = node.kind.params.iter().zip(&node.values).filter(|_| !node.kind.is_recipe());
    values.filter_map(|(param, value)| param.file(value)).map(Path::new)
}

/// The nodes that lead to an export, a recipe's output or the stored view. If the graph has no export or output,
/// these are all its nodes.
fn leading_to_results<'a>(graph: &'a Graph, program: &'a Program) -> BTreeSet<&'a str> {
    let is_result =
        |node: &&Resolved| node.is_outermost() && (node.is_written() || node.kind.is_relay(Relay::RecipeOutput));
    let results: Vec<_> = program.nodes.iter().filter(is_result).map(|node| node.name.as_str()).collect();
    match results.is_empty() {
        true => graph.nodes.keys().map(String::as_str).collect(),
        false => graph.upstream(results.into_iter().chain(graph.shot.node.as_deref().map(node_of))),
    }
}

/// The files that `path` names and their sidecars, except for links that disguise another type of file.
fn genuine_files(path: &Path) -> impl Iterator<Item = PathBuf> {
    // Any bytes decode as a raw heightmap or a `.prj`, so decoding proves nothing about a link with another extension.
    let is_genuine = |file: &PathBuf| ending(file) == ending(&real(file)) || read::is_self_describing(file);
    read::files_read_for(path).into_iter().filter(is_genuine).map(|file| real(&file))
}

impl Rights {
    /// Fails if a file that the graph uses cannot be read.
    pub fn of(graph: &Graph, program: &Program) -> Result<Self> {
        let trusted_folders =
            library::folders().iter().map(PathBuf::as_path).chain([graph.folder()]).map(real).collect();
        let mut rights = Self {
            trusted_folders,
            used_files: HashSet::new(),
            used_kinds: HashSet::new(),
            nodes_to_bypass: BTreeSet::new(),
        };
        let leading = leading_to_results(graph, program);
        let (used, unused): (Vec<_>, Vec<_>) =
            program.nodes.iter().filter(|node| !node.bypassed).partition(|node| leading.contains(outermost(node)));
        for node in used {
            solvers::check_files(NodeContext::new(&program.world, node))?;
            rights.used_kinds.insert(node.kind.hash);
            // A file named by a user's own kind is never decoded, so it does not count as used.
            rights.used_files.extend(paths_of(node).filter(|_| node.kind.built_in).flat_map(genuine_files));
        }
        let without_files = unused.into_iter().filter(|node| !paths_of(node).all(|path| rights.may_copy_all(path)));
        rights.nodes_to_bypass = without_files.map(|node| outermost(node).to_owned()).collect();
        Ok(rights)
    }

    fn is_in_trusted_folder(&self, file: &Path) -> bool {
        self.trusted_folders.iter().any(|folder| real(file).starts_with(folder))
    }

    pub fn may_copy(&self, file: &Path) -> bool {
        self.is_in_trusted_folder(file) || self.used_files.contains(&real(file))
    }

    /// Whether the file at `path`, or every tile that it names, exists and may be copied.
    pub fn may_copy_all(&self, path: &Path) -> bool {
        read::files_named(path).is_ok_and(|files| files.iter().all(|file| self.may_copy(file)))
    }

    /// Whether `file`, the recipe, manifest or shader of `kind`, may be copied.
    pub fn may_copy_kind(&self, kind: &Kind, file: &Path) -> bool {
        self.is_in_trusted_folder(file) || self.used_kinds.contains(&kind.hash)
    }
}
