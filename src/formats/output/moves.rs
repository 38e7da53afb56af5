//! Renames that succeed or fail together. If one fails, as on Windows when another program has the file open, the
//! earlier ones are undone.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use tempfile::TempPath;

use super::staged::temporary_names;
use super::{FolderLock, OutputFolder, Staged, cannot_write};
use crate::Result;
use crate::base::files::folder_of;

/// On Windows a rename fails while another program has either file open, and a virus scanner, an indexer or a watcher
/// opens each new file for a moment. There, a refused rename is tried again for about two seconds.
pub(super) fn rename(from: &Path, to: &Path) -> io::Result<()> {
    const SHARING_VIOLATION: i32 = 32;
    let is_in_use = |error: &io::Error| {
        error.kind() == io::ErrorKind::PermissionDenied || error.raw_os_error() == Some(SHARING_VIOLATION)
    };
    for pause_ms in (0..=10).map(|power| 1 << power) {
        match fs::rename(from, to) {
            Err(error) if cfg!(windows) && is_in_use(&error) => std::thread::sleep(Duration::from_millis(pause_ms)),
            ended => return ended,
        }
    }
    fs::rename(from, to)
}

enum Source {
    Staged(Staged),
    Existing(PathBuf),
}

/// A list of renames within one output folder, in the order in which they are to happen.
pub struct Moves<'a> {
    folder: &'a OutputFolder,
    list: Vec<(Source, PathBuf)>,
}

/// A hard link to the file at `path`, from which it can be restored. `None` if the file system has no hard links.
fn backup_of(path: &Path) -> Option<TempPath> {
    let link = temporary_names().make_in(folder_of(path), |backup| fs::hard_link(path, backup));
    link.ok().map(tempfile::NamedTempFile::into_temp_path)
}

impl<'a> Moves<'a> {
    pub fn within(folder: &'a OutputFolder) -> Self {
        Self { folder, list: Vec::new() }
    }

    /// Adds the move of a staged file to its destination.
    pub fn put(&mut self, file: Staged) {
        let name = file.name().to_owned();
        self.put_as(file, name);
    }

    pub fn put_as(&mut self, file: Staged, name: PathBuf) {
        self.list.push((Source::Staged(file), name));
    }

    pub fn rename(&mut self, from: PathBuf, to: PathBuf) {
        self.list.push((Source::Existing(from), to));
    }

    /// Performs the renames. All slow or fallible preparation comes first, so that the renames follow each other
    /// closely.
    pub fn apply(self, _: &FolderLock) -> Result<()> {
        let mut steps = Vec::new();
        for (source, name) in &self.list {
            let from = match source {
                Source::Staged(file) => file.temporary_path().to_owned(),
                Source::Existing(name) => self.folder.check(name)?,
            };
            let to = self.folder.prepare(name)?;
            steps.push((from, backup_of(&to), to));
        }
        let failure = steps
            .iter()
            .enumerate()
            .find_map(|(done, (from, _, to))| rename(from, to).err().map(|error| (done, cannot_write(to, error))));
        let Some((done, fault)) = failure else { return Ok(()) };
        for (from, backup, to) in steps[..done].iter().rev() {
            let _ = rename(to, from);
            let _ = backup.as_ref().map(|backup| rename(backup, to));
        }
        Err(fault.into())
    }
}

#[test]
fn a_rename_that_fails_undoes_those_before_it() {
    let temporary = tempfile::tempdir().unwrap();
    let folder = super::Gate::default().folder(temporary.path());
    fs::write(temporary.path().join("old"), "before").unwrap();
    let mut moves = Moves::within(&folder);
    ["old", "new"].iter().for_each(|name| moves.put(folder.stage_bytes(name.as_ref(), b"after").unwrap()));
    moves.rename("missing".into(), "anywhere".into());
    assert!(moves.apply(&FolderLock::on([temporary.path()])).is_err());
    assert_eq!(fs::read(temporary.path().join("old")).unwrap(), b"before");
    assert_eq!(fs::read_dir(temporary.path()).unwrap().count(), 1);
}

#[test]
fn a_file_that_is_open_for_a_moment_is_replaced() {
    let temporary = tempfile::tempdir().unwrap();
    let path = temporary.path().join("graph.ron");
    fs::write(&path, "before").unwrap();
    let mut options = fs::File::options();
    // As most programs open a file: others may read and write it, but not replace it.
    #[cfg(windows)]
    std::os::windows::fs::OpenOptionsExt::share_mode(&mut options, 3);
    let open = options.read(true).open(&path).unwrap();
    std::thread::spawn(move || {
        std::thread::sleep(Duration::from_millis(200));
        drop(open);
    });
    super::save_user_file(&path, b"after").unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"after");
}
