//! Which files a pack may take. A graph from someone else must not be able to gather its user's private files.
//!
//! Files in the graph's folder and in the libraries are taken. One from elsewhere is taken only if the graph uses it, and
//! it reads as what its node needs: a heightmap, a picture, a recipe or a shader.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use crate::catalog::{Kind, library};
use crate::formats::{ending, read};
use crate::graph::{Program, Resolved, node_of};
use crate::solvers::{self, NodeContext};
use crate::{Graph, Result};

/// Real paths, with every link resolved.
pub struct Rights {
    /// The graph's folder and the libraries.
    homes: Vec<PathBuf>,
    used_files: HashSet<PathBuf>,
    used_kinds: HashSet<blake3::Hash>,
    /// Nodes of the graph that lead to no result, and name a file that may not be taken.
    pub stranded: BTreeSet<String>,
}

fn real(path: &Path) -> PathBuf {
    Path::new(".").join(path).canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// The node of the graph itself that is `node`, or that holds it in a recipe.
fn outermost(node: &Resolved) -> &str {
    node.name.split('/').next().unwrap_or_default()
}

/// The paths that the node itself reads.
fn paths_of(node: &Resolved) -> impl Iterator<Item = &Path> {
    let values = node.kind.params.iter().zip(&node.values).filter(|_| !node.kind.is_recipe());
    values.filter_map(|(param, value)| param.file(value)).map(Path::new)
}

/// The nodes that lead to an export, a recipe's output or the stored view. In a graph with no export or output, all.
fn leading_to_results<'a>(graph: &'a Graph, program: &'a Program) -> BTreeSet<&'a str> {
    let is_result = |node: &&Resolved| {
        node.is_outermost() && (node.is_written() || node.kind.is_relay(crate::catalog::Relay::RecipeOutput))
    };
    let results: Vec<_> = program.nodes.iter().filter(is_result).map(|node| node.name.as_str()).collect();
    match results.is_empty() {
        true => graph.nodes.keys().map(String::as_str).collect(),
        false => graph.upstream(results.into_iter().chain(graph.shot.node.as_deref().map(node_of))),
    }
}

/// The files that `path` names, and with each the companions that really are what their names say.
fn files_behind(path: &Path) -> impl Iterator<Item = PathBuf> {
    // Any bytes pass for a raw heightmap or a `.prj`, so a link to a file of another ending proves nothing.
    let is_honest = |file: &PathBuf| ending(file) == ending(&real(file)) || read::is_self_describing(file);
    read::files_read_for(path).into_iter().filter(is_honest).map(|file| real(&file))
}

impl Rights {
    /// Fails if a file that the graph uses cannot be read.
    pub fn of(graph: &Graph, program: &Program) -> Result<Self> {
        let homes = library::folders().iter().map(PathBuf::as_path).chain([graph.folder()]).map(real).collect();
        let mut rights =
            Self { homes, used_files: HashSet::new(), used_kinds: HashSet::new(), stranded: BTreeSet::new() };
        let leading = leading_to_results(graph, program);
        let (used, unused): (Vec<_>, Vec<_>) =
            program.nodes.iter().filter(|node| !node.bypassed).partition(|node| leading.contains(outermost(node)));
        for node in used {
            solvers::check_files(NodeContext::new(&program.world, node))?;
            rights.used_kinds.insert(node.kind.hash);
            // Nothing decodes the file of a user's own kind.
            rights.used_files.extend(paths_of(node).filter(|_| node.kind.built_in).flat_map(files_behind));
        }
        let stranded = unused.into_iter().filter(|node| !paths_of(node).all(|path| rights.may_take_all(path)));
        rights.stranded = stranded.map(|node| outermost(node).to_owned()).collect();
        Ok(rights)
    }

    fn is_at_home(&self, file: &Path) -> bool {
        self.homes.iter().any(|home| real(file).starts_with(home))
    }

    pub fn may_take(&self, file: &Path) -> bool {
        self.is_at_home(file) || self.used_files.contains(&real(file))
    }

    /// Whether the file at `path`, or every tile that it names, exists and may be taken.
    pub fn may_take_all(&self, path: &Path) -> bool {
        read::files_named(path).is_ok_and(|files| files.iter().all(|file| self.may_take(file)))
    }

    /// For the recipe, manifest or shader `file` of a kind.
    pub fn may_take_kind(&self, kind: &Kind, file: &Path) -> bool {
        self.is_at_home(file) || self.used_kinds.contains(&kind.hash)
    }
}
