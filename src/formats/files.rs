//! Reading files within limits, and writing them whole or not at all.

use std::fs;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use crate::error::bytes;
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

/// Of the file's bytes, which are never all in memory.
pub fn hash_of(path: &Path) -> Result<blake3::Hash, Fault> {
    let hashed = fs::File::open(path).and_then(|file| Ok(blake3::Hasher::new().update_reader(file)?.finalize()));
    hashed.map_err(|error| unreadable(path, error))
}

pub fn unreadable(path: &Path, error: io::Error) -> Fault {
    Fault::in_file(path, format!("cannot read it: {error}"))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub fn check_folder_of(path: &Path) -> Result<(), Fault> {
    let folder = folder_of(path);
    if folder.is_dir() { Ok(()) } else { Err(Fault::in_file(path, format!("there is no folder {}", folder.display()))) }
}

pub fn make_folder_of(path: &Path) -> Result<(), Fault> {
    let folder = folder_of(path);
    fs::create_dir_all(folder).map_err(|error| Fault::in_file(folder, format!("cannot make this folder: {error}")))
}

/// What a file is written to.
pub trait Sink: Write + Seek {}

impl<T: Write + Seek> Sink for T {}

/// A finished file under a temporary name beside its destination. Dropping it removes it.
pub struct Staged {
    file: tempfile::NamedTempFile,
    path: PathBuf,
}

impl Staged {
    pub const PREFIX: &str = ".cuesta-";

    pub fn write(path: &Path, write: impl FnOnce(&mut dyn Sink) -> io::Result<()>) -> Result<Self> {
        check_folder_of(path)?;
        let attempt = || {
            // Renaming over a folder would fail late, and over a device would replace it.
            if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
                return Err(io::Error::other("something other than a regular file is in its place"));
            }

            // Opened like any new file, so that it gets the user's usual permissions.
            let create = |path: &Path| fs::File::create_new(path);
            let file = tempfile::Builder::new().prefix(Self::PREFIX).suffix(".tmp").make_in(folder_of(path), create)?;
            // The lock tells a sweep that the file is still somebody's.
            let _ = file.as_file().try_lock();
            let mut out = BufWriter::with_capacity(1 << 18, file.as_file());
            write(&mut out)?;
            out.into_inner().map_err(io::IntoInnerError::into_error)?;
            Ok(file)
        };
        Ok(Self { file: attempt().map_err(|error| cannot_write(path, &error))?, path: path.to_owned() })
    }

    /// Removes from `folder` what processes that are gone were writing `before` some time.
    pub fn sweep(folder: &Path, before: std::time::SystemTime) {
        let is_abandoned = |file: fs::File| {
            file.metadata().and_then(|data| data.modified()).is_ok_and(|time| time < before) && file.try_lock().is_ok()
        };
        for entry in Path::new(".").join(folder).read_dir().into_iter().flatten().flatten() {
            let is_staged = entry.file_name().to_string_lossy().starts_with(Self::PREFIX)
                && entry.file_type().is_ok_and(|kind| kind.is_file());
            if is_staged && fs::File::open(entry.path()).is_ok_and(is_abandoned) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }

    /// Waits until the bytes are on the disk, where some file systems first report that it is full.
    pub fn synced(self) -> Result<Self> {
        self.file.as_file().sync_all().map_err(|error| cannot_write(&self.path, &error))?;
        Ok(self)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn commit(self) -> Result<PathBuf> {
        self.file.persist(&self.path).map_err(|failure| cannot_write(&self.path, &failure.error))?;
        Ok(self.path)
    }
}

/// Keeps other processes waiting until it is dropped, or its own process ends in any way.
pub struct Lock(Option<(fs::File, PathBuf)>);

impl Lock {
    /// Where a file cannot be made or locked, it holds nobody up.
    pub fn on(path: PathBuf) -> Self {
        let _ = make_folder_of(&path);
        loop {
            let Ok(file) = fs::File::create(&path).and_then(|file| file.lock().map(|()| file)) else {
                return Self(None);
            };
            // The last holder may have removed the file that was waited on, and a third have made another.
            if same_file::Handle::from_path(&path).ok() == file.try_clone().and_then(same_file::Handle::from_file).ok()
            {
                return Self(Some((file, path)));
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = self.0.as_ref().map(|(_, path)| fs::remove_file(path));
    }
}

fn cannot_write(path: &Path, error: &io::Error) -> Fault {
    Fault::in_file(path, format!("cannot write it: {error}"))
}

pub fn write_whole(path: &Path, contents: &[u8]) -> Result<()> {
    Staged::write(path, |out| out.write_all(contents))?.synced()?.commit().map(drop)
}

/// The same for a user's own file: a link is written through, and the file keeps its permissions.
pub fn write_through(path: &Path, contents: &[u8]) -> Result<()> {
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
        return versions.iter().cycle().take(10_000).for_each(|text| write_through(file.as_ref(), text).unwrap());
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
