//! The folders of recipes and manifests that every graph can use: the user's own, and a team's.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::Fault;
use crate::base::files::user_folder;

/// The environment variable that lists a team's folders, in the format of `PATH`.
const TEAM_VARIABLE: &str = "CUESTA_PATH";

/// The ending of the folder in which the editor keeps a graph's snapshots.
pub const SNAPSHOTS_ENDING: &str = "snapshots";

/// The libraries of editors that were started with their own data folder.
static ADDED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub fn data_folder() -> Option<PathBuf> {
    user_folder("XDG_DATA_HOME", directories::ProjectDirs::data_local_dir)
}

/// The user's library within a data folder.
pub fn within(data_folder: &Path) -> PathBuf {
    data_folder.join("recipes")
}

pub fn add(data_folder: &Path) {
    ADDED.lock().unwrap_or_else(PoisonError::into_inner).push(within(data_folder));
}

/// The library folders, in the order in which they are searched.
pub fn folders() -> Vec<PathBuf> {
    let mut folders = ADDED.lock().unwrap_or_else(PoisonError::into_inner).clone();
    folders.extend(data_folder().as_deref().map(within));
    let team = std::env::var_os(TEAM_VARIABLE).unwrap_or_default();
    folders.extend(std::env::split_paths(&team).filter(|folder| !folder.as_os_str().is_empty()));
    folders
}

/// The file that a kind's `name` means: the one in `folder`, or else the first one found in a library.
pub fn locate(name: &str, folder: &Path) -> Result<PathBuf, Fault> {
    let own = folder.join(name);
    if own.exists() {
        return Ok(own);
    }
    folders().iter().map(|folder| folder.join(name)).find(|file| file.exists()).ok_or_else(|| {
        Fault::in_file(&own, format!("there is no such file, here or in your library or on {TEAM_VARIABLE}"))
    })
}

/// The kind name of each RON file in the libraries and their direct subfolders, apart from snapshots.
pub fn names() -> Vec<String> {
    let entries = |folder: &Path| std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut names = Vec::new();
    for folder in folders() {
        let listed = entries(&folder).filter(|entry| entry.extension().is_none_or(|ending| ending != SNAPSHOTS_ENDING));
        let files = listed.flat_map(|entry| entries(&entry).chain([entry.clone()]));
        let named = files.filter_map(|file| Some(file.strip_prefix(&folder).ok()?.to_str()?.replace('\\', "/")));
        names.extend(named.filter(|name| name.ends_with(".ron")));
    }
    names.sort();
    names.dedup();
    names
}
