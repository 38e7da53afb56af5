//! The gate that every written file goes through.
//!
//! A [`Gate`] knows which files a command reads, and opens the [`OutputFolder`]s that it writes in. Nothing else can
//! stage a file, so these rules hold for every command:
//!
//! - A file that the command reads is replaced only if the user asked for that.
//! - No write follows a link out of its folder. If the destination is itself a link, the link is replaced.
//! - A file appears whole or not at all, and files that are committed together appear together.

mod lock;
mod moves;
mod staged;

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fs, io};

pub use self::lock::{FolderLock, Lock, open_lock_file, wait_for_commits};
pub use self::moves::Moves;
pub use self::staged::{Sink, Staged, StagedFolder};
use crate::base::files::{folder_of, make_folder, make_folder_of};
use crate::{Fault, FaultKind, Result};

/// Canonical paths, with every link resolved.
#[derive(Debug, Default)]
struct Protected {
    read: HashSet<PathBuf>,
    written: HashSet<PathBuf>,
}

/// The files that one command must not replace. Clones share the same list.
#[derive(Debug, Clone, Default)]
pub struct Gate {
    protected: Arc<Mutex<Protected>>,
    /// Whether the user allows inputs to be replaced. `None` for files that offer no such choice.
    overwrite_inputs: Option<bool>,
}

fn real_paths<P: AsRef<Path>>(files: impl IntoIterator<Item = P>) -> impl Iterator<Item = PathBuf> {
    files.into_iter().filter_map(|file| file.as_ref().canonicalize().ok())
}

fn cannot_write(path: &Path, cause: impl std::fmt::Display) -> Fault {
    Fault::in_file(path, format!("cannot write it: {cause}"))
}

impl Gate {
    /// The gate of a command that reads `inputs`.
    pub fn reading<P: AsRef<Path>>(inputs: impl IntoIterator<Item = P>) -> Self {
        let gate = Self::default();
        gate.protect_inputs(inputs);
        gate
    }

    fn protected(&self) -> MutexGuard<'_, Protected> {
        self.protected.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn protect_inputs<P: AsRef<Path>>(&self, files: impl IntoIterator<Item = P>) {
        self.protected().read.extend(real_paths(files));
    }

    /// Keeps the rest of the command, such as a batch's later builds, from replacing `files`.
    pub fn protect_results(&self, files: &[PathBuf]) {
        self.protected().written.extend(real_paths(files));
    }

    /// The same gate, for files that may replace an input if the user allows it.
    pub fn overwrite_inputs(&self, allowed: bool) -> Self {
        Self { overwrite_inputs: Some(allowed), ..self.clone() }
    }

    /// Opens a folder that the user named, which may therefore be a link. It is created when the first file needs it.
    pub fn folder(&self, path: &Path) -> OutputFolder {
        OutputFolder { path: path.to_owned(), gate: self.clone() }
    }

    /// The folder of a file that the user named, and the file's name in it.
    pub fn beside<'a>(&self, file: &'a Path) -> Result<(OutputFolder, &'a Path), Fault> {
        let name = file.file_name().ok_or_else(|| cannot_write(file, "this names a folder"))?;
        Ok((self.folder(file.parent().unwrap_or(Path::new(""))), Path::new(name)))
    }

    /// Fails if `file` is protected from being replaced or removed.
    fn check_free(&self, file: &Path) -> Result<(), Fault> {
        let (Ok(real), protected) = (file.canonicalize(), self.protected()) else { return Ok(()) };
        let (reason, kind) = match self.overwrite_inputs {
            _ if protected.written.contains(&real) => {
                ("was written by an earlier build of this command; choose another name", FaultKind::Invalid)
            }
            Some(false) if protected.read.contains(&real) => ("is an input of this build", FaultKind::OverwritesInput),
            None if protected.read.contains(&real) => {
                ("is an input of this command; choose another name", FaultKind::Invalid)
            }
            _ => return Ok(()),
        };
        Err(Fault::new(format!("{} {reason}", file.display())).with_kind(kind))
    }
}

/// A folder to write in. Its methods take names relative to it.
#[derive(Debug, Clone)]
pub struct OutputFolder {
    path: PathBuf,
    gate: Gate,
}

impl OutputFolder {
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The full path of the subfolder `name`. Fails if that is outside the output folder.
    pub fn check_folder(&self, name: &Path) -> Result<PathBuf, Fault> {
        let path = self.path.join(name);
        if !name.components().all(|part| matches!(part, Component::Normal(_))) {
            return Err(cannot_write(&path, "it lies outside the output folder"));
        }
        let Ok(real) = Path::new(".").join(&self.path).canonicalize() else { return Ok(path) };
        let mut folders = path.ancestors().take(name.components().count());
        match folders.find(|link| link.is_symlink() && !link.canonicalize().is_ok_and(|to| to.starts_with(&real))) {
            Some(link) => Err(Fault::in_file(link, "this is a link that leads out of the output folder")),
            None => Ok(path),
        }
    }

    /// The full path of the file `name`. Fails if that file may not be written, moved or removed.
    pub fn check(&self, name: &Path) -> Result<PathBuf, Fault> {
        self.check_folder(name.parent().unwrap_or(name))?;
        let path = self.path.join(name);
        // Renaming over a folder would fail only after the work is done, and renaming over a device would replace it.
        if fs::metadata(&path).is_ok_and(|metadata| !metadata.is_file()) {
            return Err(cannot_write(&path, "something other than a regular file is in its place"));
        }
        self.gate.check_free(&path).map(|()| path)
    }

    /// Checks the file `name` and makes its folder.
    pub fn prepare(&self, name: &Path) -> Result<PathBuf, Fault> {
        let path = self.check(name)?;
        make_folder_of(&path).map(|()| path)
    }

    pub fn make_folder(&self, name: &Path) -> Result<PathBuf, Fault> {
        let path = self.check_folder(name)?;
        make_folder(&path).map(|()| path)
    }

    /// Writes the file `name` under a temporary name.
    pub fn stage(&self, name: &Path, write: impl FnOnce(&mut dyn Sink) -> io::Result<()>) -> Result<Staged> {
        Staged::write(self.prepare(name)?, name, write)
    }

    pub fn stage_bytes(&self, name: &Path, contents: &[u8]) -> Result<Staged> {
        self.stage(name, |out| out.write_all(contents))?.synced()
    }

    /// Writes one file, moves it into place, and returns its full path.
    pub fn write(&self, name: &Path, write: impl FnOnce(&mut dyn Sink) -> io::Result<()>) -> Result<PathBuf> {
        Ok(self.commit(vec![self.stage(name, write)?.synced()?])?.remove(0))
    }

    /// Moves all the files into place, or none of them, while other processes wait. Returns their full paths.
    pub fn commit(&self, files: Vec<Staged>) -> Result<Vec<PathBuf>> {
        let paths: Vec<_> = files.iter().map(|file| file.path().to_owned()).collect();
        let lock = FolderLock::on(paths.iter().map(|path| folder_of(path)));
        let mut moves = Moves::within(self);
        files.into_iter().for_each(|file| moves.put(file));
        moves.apply(&lock)?;
        lock.remove_abandoned_files();
        Ok(paths)
    }

    /// Removes the temporary files that killed processes left in the subfolders `names`.
    pub fn tidy<'a>(&self, names: impl IntoIterator<Item = &'a Path>) {
        let folders: HashSet<_> = names.into_iter().flat_map(|name| self.check_folder(name)).collect();
        FolderLock::on(folders.iter().map(PathBuf::as_path)).remove_abandoned_files();
    }
}

/// Writes one of the program's own files, such as a list of recent graphs.
pub fn write_whole(path: &Path, contents: &[u8]) -> Result<()> {
    let (folder, name) = Gate::default().beside(path)?;
    super::check_folder_of(path)?;
    folder.write(name, |out| out.write_all(contents)).map(drop)
}

/// Saves a file that the user opened or chose, keeping its permissions. If it is a link, the link's target is saved.
pub fn save_user_file(path: &Path, contents: &[u8]) -> Result<()> {
    let (real, before) = (path.canonicalize().unwrap_or_else(|_| path.to_owned()), path.metadata());
    write_whole(&real, contents)?;
    let _ = before.and_then(|before| fs::set_permissions(&real, before.permissions()));
    Ok(())
}

/// The test runs itself again, as a process that saves until it is killed.
#[test]
fn a_hundred_kills_in_mid_save_leave_one_version_or_the_other() {
    use std::process::{Command, Stdio};
    let versions = [vec![b'a'; 300_000], vec![b'b'; 500_000]];
    if let Some(file) = std::env::var_os("CUESTA_TEST_SAVES") {
        return versions.iter().cycle().take(10_000).for_each(|text| save_user_file(file.as_ref(), text).unwrap());
    }
    let (folder, mut seen) = (tempfile::tempdir().unwrap(), [false; 2]);
    for turn in 0..100 {
        let file = folder.path().join(format!("{turn}.ron"));
        let mut saver = Command::new(std::env::current_exe().unwrap());
        let mut saver = saver.arg("in_mid_save").env("CUESTA_TEST_SAVES", &file).stdout(Stdio::null()).spawn().unwrap();
        while !file.exists() && saver.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        std::thread::sleep(std::time::Duration::from_micros(turn * 6181 % 10_000));
        saver.kill().and_then(|()| saver.wait()).unwrap();
        let saved = fs::read(&file).unwrap();
        seen[versions.iter().position(|version| *version == saved).expect("it is whole")] = true;
    }
    assert_eq!(seen, [true; 2]);
}
