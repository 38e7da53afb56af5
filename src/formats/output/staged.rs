//! Files and folders under temporary names. Each is locked while in use, so an unlocked one was left by a killed
//! process.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempDir};

use super::lock::{FolderLock, is_at, open_lock_file};
use super::moves::rename;
use super::{Gate, OutputFolder, cannot_write};
use crate::base::files::{folder_of, make_folder_of};
use crate::{Fault, Result};

const PREFIX: &str = ".cuesta-";
const SUFFIX: &str = ".tmp";
/// The file inside a temporary folder that is locked on the folder's behalf.
const IN_USE: &str = "in_use";

pub(super) fn temporary_names() -> tempfile::Builder<'static, 'static> {
    let mut names = tempfile::Builder::new();
    names.prefix(PREFIX).suffix(SUFFIX);
    names
}

pub(super) fn remove_abandoned(folder: &Path) {
    let lock = |path: &Path| File::options().write(true).open(path).ok().filter(|file| file.try_lock().is_ok());
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let (path, is_temporary) = (
            entry.path(),
            entry.file_name().to_str().is_some_and(|name| name.starts_with(PREFIX) && name.ends_with(SUFFIX)),
        );
        let Some(kind) = entry.file_type().ok().filter(|_| is_temporary) else { continue };
        if kind.is_file()
            && let Some(_locked) = lock(&path)
        {
            let _ = fs::remove_file(path);
        } else if kind.is_dir() && lock(&path.join(IN_USE)).is_some() {
            let _ = fs::remove_dir_all(path);
        }
    }
}

/// A seekable destination for an encoder.
pub trait Sink: Write + Seek {}

impl<T: Write + Seek> Sink for T {}

/// A finished file under a temporary name beside its destination. Dropping it removes it.
pub struct Staged {
    file: NamedTempFile,
    path: PathBuf,
    name: PathBuf,
}

impl Staged {
    pub(super) fn write(
        path: PathBuf,
        name: &Path,
        write: impl FnOnce(&mut dyn Sink) -> io::Result<()>,
    ) -> Result<Self> {
        let attempt = || {
            let file = loop {
                // Opened like any new file, so that it gets the user's usual permissions.
                let create = |path: &Path| File::options().read(true).write(true).create_new(true).open(path);
                let file = temporary_names().make_in(folder_of(&path), create)?;
                // Until the file is locked, another process may remove it as abandoned.
                if file.as_file().lock().is_err() || is_at(file.as_file(), file.path()) {
                    break file;
                }
            };
            let mut out = BufWriter::with_capacity(1 << 18, file.as_file());
            write(&mut out)?;
            out.into_inner().map_err(io::IntoInnerError::into_error)?;
            Ok(file)
        };
        let file = attempt().map_err(|error: io::Error| cannot_write(&path, error))?;
        Ok(Self { file, path, name: name.to_owned() })
    }

    /// Waits until the bytes are on the disk. Some file systems report a full disk only at this point.
    pub fn synced(self) -> Result<Self> {
        self.file.as_file().sync_all().map_err(|error| cannot_write(&self.path, error))?;
        Ok(self)
    }

    /// The full path of its destination.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its destination, relative to the output folder.
    pub fn name(&self) -> &Path {
        &self.name
    }

    pub(super) fn temporary_path(&self) -> &Path {
        self.file.path()
    }

    pub fn hash(&self) -> Result<blake3::Hash> {
        // Windows lets only the handle that holds the lock read the file.
        let mut file = self.file.as_file();
        let hashed = file.rewind().and_then(|()| Ok(blake3::Hasher::new().update_reader(file)?.finalize()));
        Ok(hashed.map_err(|error| cannot_write(&self.path, error))?)
    }

    /// Moves the file into place without locking its folder. Use it for a file that need not appear together with
    /// others.
    pub fn put_in_place(self) -> Result<()> {
        Ok(rename(self.file.path(), &self.path).map_err(|error| cannot_write(&self.path, error))?)
    }
}

/// A new folder under a temporary name beside its destination. Dropping it removes it.
pub struct StagedFolder {
    _in_use: File,
    _parent: TempDir,
    pub contents: OutputFolder,
    path: PathBuf,
}

impl StagedFolder {
    /// `path` must be missing or an empty folder.
    pub fn new(path: &Path) -> Result<Self> {
        let failed = |error: io::Error| Fault::in_file(path, format!("cannot make this folder: {error}"));
        let path: PathBuf = std::path::absolute(path).map_err(failed)?.components().collect();
        if path.symlink_metadata().is_ok() && !fs::read_dir(&path).is_ok_and(|mut entries| entries.next().is_none()) {
            return Err(Fault::in_file(&path, "it exists already; choose a new or empty folder").into());
        }
        make_folder_of(&path)?;
        let lock = FolderLock::on([folder_of(&path)]);
        lock.remove_abandoned_files();
        let parent = temporary_names().tempdir_in(folder_of(&path)).map_err(failed)?;
        let in_use = open_lock_file(&parent.path().join(IN_USE)).map_err(failed)?;
        let _ = in_use.lock();
        let contents = Gate::default().folder(&parent.path().join("contents"));
        Ok(Self { _in_use: in_use, _parent: parent, contents, path })
    }

    /// Moves the folder into place, and returns its full path.
    pub fn commit(self) -> Result<PathBuf> {
        let (from, to) = (self.contents.path(), &self.path);
        // An existing empty folder is filled rather than replaced, since it may be a shell's working directory.
        let moved = match to.is_dir() {
            true => fs::read_dir(from).and_then(|mut entries| {
                entries.try_for_each(|entry| entry.and_then(|entry| rename(&entry.path(), &to.join(entry.file_name()))))
            }),
            false => rename(from, to),
        };
        Ok(moved.map(|()| to.clone()).map_err(|error| cannot_write(to, error))?)
    }
}
