//! Chooses where each file goes in a pack.
//!
//! A file in the graph's folder keeps its relative path, so that the paths in the graph need not change. Every other
//! file goes into a new folder, such as `files` or `nodes`.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::graph::free_name;

pub struct Names {
    /// The canonical path of the graph's folder.
    graph_folder: PathBuf,
    /// The paths that were kept, by their lower-case form, because some file systems ignore case.
    kept: HashMap<String, String>,
    /// The names in use in new folders, in lower case and without their extensions.
    taken: HashSet<String>,
}

pub fn name_of(file: &Path) -> String {
    file.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The path to write in the file `from` for the file `name`. Both are names in the pack. The path that is `written`
/// there now keeps its spelling if it leads to that file in the pack too.
pub fn respelled(written: &str, from: &str, name: &str) -> String {
    if leads_to(written, from, name) { written.to_owned() } else { relative(from, name) }
}

/// A path can pass only through folders that exist, and the pack is sure to have only those of `from` and `name`.
fn leads_to(path: &str, from: &str, name: &str) -> bool {
    let [from, name] = [from, name].map(|name| name.split('/').collect::<Vec<_>>());
    let mut at = from[..from.len() - 1].to_vec();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." if at.pop().is_none() => return false,
            ".." => {}
            _ => at.push(part),
        }
        if !from.starts_with(&at) && !name.starts_with(&at) {
            return false;
        }
    }
    at == name && !path.starts_with('/')
}

/// The path that leads to `name` from the folder of `from`. Both are names in the pack.
fn relative(from: &str, name: &str) -> String {
    let [from, name] = [from, name].map(|name| name.split('/').collect::<Vec<_>>());
    let folders = &from[..from.len() - 1];
    let shared = folders.iter().zip(&name[..name.len() - 1]).take_while(|(a, b)| a == b).count();
    "../".repeat(folders.len() - shared) + &name[shared..].join("/")
}

fn canonical(folder: &Path) -> Option<PathBuf> {
    Path::new(".").join(folder).canonicalize().ok()
}

impl Names {
    /// `graph_name` is the name of the graph's own file in the pack.
    pub fn new(graph_folder: &Path, graph_name: &str) -> Self {
        Self {
            graph_folder: canonical(graph_folder).unwrap_or_else(|| graph_folder.to_owned()),
            // No file has the empty name, so no other file can keep the graph's.
            kept: HashMap::from([(graph_name.to_lowercase(), String::new())]),
            taken: HashSet::new(),
        }
    }

    /// The folder, empty or ending in a slash, in which `files` keep their paths, if they can. They share one folder.
    pub fn own_folder(&mut self, files: &[PathBuf]) -> Option<String> {
        let folder = canonical(files.first()?.parent()?)?;
        let parts = folder.strip_prefix(&self.graph_folder).ok()?.iter();
        let folder = parts.map(|part| Some(format!("{}/", part.to_str()?))).collect::<Option<String>>()?;
        let names: Vec<_> = files.iter().map(|file| format!("{folder}{}", name_of(file))).collect();
        // Hidden folders, such as `.git`, have a meaning to other programs, so a pack never creates one.
        let is_hidden = folder.split('/').any(|part| part.starts_with('.'));
        let clashes = |name: &String| self.kept.get(&name.to_lowercase()).is_some_and(|other| other != name);
        if is_hidden || names.iter().any(clashes) {
            return None;
        }
        self.kept.extend(names.into_iter().map(|name| (name.to_lowercase(), name)));
        Some(folder)
    }

    /// The folder of the packed file `neighbour`, if that is a new folder and `file` can keep its name there. It can
    /// if the two names differ only in their extensions, because [`Names::new_folder`] has reserved those names.
    pub fn beside(&self, neighbour: &str, file: &Path) -> Option<String> {
        let (folder, name) = neighbour.rsplit_once('/')?;
        let is_kept = self.kept.contains_key(&neighbour.to_lowercase());
        (!is_kept && Path::new(name).with_extension("wgsl") == Path::new(&name_of(file))).then(|| format!("{folder}/"))
    }

    /// A new folder named like `wanted`, ending in a slash, in which all of `files` can keep their file names. Files
    /// are never renamed, because a name may state a file's size or format.
    pub fn new_folder(&mut self, wanted: &str, files: &[PathBuf]) -> String {
        // A file's sidecars share its name up to the first dot, so that part must be unique in the folder.
        let claims = |folder: &str| -> Vec<_> {
            let start = |file: &PathBuf| name_of(file).split('.').next().unwrap_or_default().to_lowercase();
            files.iter().map(|file| format!("{folder}/{}", start(file))).collect()
        };
        let entries = std::fs::read_dir(&self.graph_folder).into_iter().flatten().flatten();
        let existing: HashSet<_> = entries.map(|entry| entry.file_name().to_string_lossy().to_lowercase()).collect();
        let folder = free_name(wanted, |folder| {
            existing.contains(folder) || claims(folder).iter().any(|claim| self.taken.contains(claim))
        });
        self.taken.extend(claims(&folder));
        folder + "/"
    }
}
