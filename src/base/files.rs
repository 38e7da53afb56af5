//! Reading files within limits.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use directories::ProjectDirs;

use crate::base::error::bytes;
use crate::{Fault, Result};

/// The length of the file at `path`. Anything else is refused: reading a pipe may never end.
pub fn regular_file(path: &Path) -> Result<u64, Fault> {
    check_folder_of(path)?;
    match fs::metadata(path) {
        Ok(metadata) if metadata.is_file() => Ok(metadata.len()),
        Ok(_) => Err(Fault::in_file(path, "this is not a regular file")),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Err(Fault::in_file(path, "there is no such file")),
        Err(error) => Err(unreadable(path, error)),
    }
}

pub fn read_file(path: &Path, limit: u64) -> Result<Vec<u8>, Fault> {
    let length = regular_file(path)?;
    if length > limit {
        let message = format!("the file is {}, past the limit of {} MiB", bytes(length), limit >> 20);
        return Err(Fault::in_file(path, message));
    }
    fs::read(path).map_err(|error| unreadable(path, error))
}

/// Hashes a file without reading it all into memory.
pub fn hash_of(path: &Path) -> Result<blake3::Hash, Fault> {
    let hashed = fs::File::open(path).and_then(|file| Ok(blake3::Hasher::new().update_reader(file)?.finalize()));
    hashed.map_err(|error| unreadable(path, error))
}

pub fn unreadable(path: &Path, error: io::Error) -> Fault {
    Fault::in_file(path, format!("cannot read it: {error}"))
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub fn check_folder_of(path: &Path) -> Result<(), Fault> {
    let folder = folder_of(path);
    if folder.is_dir() { Ok(()) } else { Err(Fault::in_file(path, format!("there is no folder {}", folder.display()))) }
}

pub fn make_folder(folder: &Path) -> Result<(), Fault> {
    fs::create_dir_all(folder).map_err(|error| Fault::in_file(folder, format!("cannot make this folder: {error}")))
}

pub fn make_folder_of(path: &Path) -> Result<(), Fault> {
    make_folder(folder_of(path))
}

/// Cuesta's folder within the one that the XDG `variable` names, on any system, and otherwise the system's `usual` one.
pub fn user_folder(variable: &str, usual: fn(&ProjectDirs) -> &Path) -> Option<PathBuf> {
    let named = std::env::var_os(variable).map(PathBuf::from).filter(|folder| folder.is_absolute());
    named.map(|folder| folder.join("cuesta")).or_else(|| Some(usual(&ProjectDirs::from("", "", "cuesta")?).to_owned()))
}
