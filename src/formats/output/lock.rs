//! File locks, which make other processes wait. The system frees a lock when its process ends, even in a crash.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock, RwLockReadGuard};

use super::staged;
use crate::formats::make_folder_of;

const FOLDER_LOCK: &str = ".cuesta.lock";

/// Each commit holds a read lock on this while it moves files into place.
static COMMITS: RwLock<()> = RwLock::new(());

/// Waits for this process's commits to finish, and blocks new ones until the result is dropped.
pub fn wait_for_commits() -> impl Sized {
    COMMITS.write().unwrap_or_else(PoisonError::into_inner)
}

/// Opens or creates a file to lock. The file's contents are never changed, and a link is replaced rather than followed.
pub fn open_lock_file(path: &Path) -> io::Result<File> {
    if path.symlink_metadata().is_ok_and(|metadata| !metadata.is_file()) {
        fs::remove_file(path)?;
    }
    File::options().write(true).create(true).truncate(false).open(path)
}

/// Whether `path` still names `file`. The lock's last holder may have removed it, and a third process may have created
/// another.
pub(super) fn is_at(file: &File, path: &Path) -> bool {
    same_file::Handle::from_path(path).ok() == file.try_clone().and_then(same_file::Handle::from_file).ok()
}

/// A lock file that is removed on drop. If the file cannot be created or locked, the caller goes on without a lock.
pub struct Lock(Option<(File, PathBuf)>);

impl Lock {
    pub fn on(path: PathBuf) -> Self {
        Self::take(path, |file| file.lock().map(|()| true)).unwrap_or(Self(None))
    }

    /// Returns `None` at once if the lock is already taken.
    pub fn try_on(path: PathBuf) -> Option<Self> {
        Self::take(path, |file| match file.try_lock() {
            Err(fs::TryLockError::WouldBlock) => Ok(false),
            tried => Ok(tried.map(|()| true)?),
        })
    }

    fn take(path: PathBuf, lock: impl Fn(&File) -> io::Result<bool>) -> Option<Self> {
        let _ = make_folder_of(&path);
        loop {
            match open_lock_file(&path).and_then(|file| Ok((lock(&file)?, file))) {
                Err(_) => return Some(Self(None)),
                Ok((false, _)) => return None,
                Ok((true, file)) if is_at(&file, &path) => return Some(Self(Some((file, path)))),
                Ok(_) => {}
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = self.0.as_ref().map(|(_, path)| fs::remove_file(path));
    }
}

/// Exclusive permission to move files into some folders. Ctrl-C waits until it is dropped. A thread may hold only one
/// at a time.
pub struct FolderLock {
    folders: BTreeSet<PathBuf>,
    _locks: Vec<Lock>,
    _commit: RwLockReadGuard<'static, ()>,
}

impl FolderLock {
    /// Folders that do not exist are left out.
    pub fn on<'a>(folders: impl IntoIterator<Item = &'a Path>) -> Self {
        // Every process locks in the order of the canonical paths, which prevents deadlock.
        let folders: BTreeSet<_> =
            folders.into_iter().flat_map(|path| Path::new(".").join(path).canonicalize()).collect();
        let _locks = folders.iter().map(|folder| Lock::on(folder.join(FOLDER_LOCK))).collect();
        Self { folders, _locks, _commit: COMMITS.read().unwrap_or_else(PoisonError::into_inner) }
    }

    /// Removes the temporary files that killed processes left in the folders.
    pub fn remove_abandoned_files(&self) {
        self.folders.iter().for_each(|folder| staged::remove_abandoned(folder));
    }
}
