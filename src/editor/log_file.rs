//! The editor's log, for bug reports. It holds the versions, the adapter, warnings and any panic, and never leaves the
//! user's machine.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Instant, SystemTime};

use log::LevelFilter;

/// Each run has a file of its own, so that two windows do not mix their lines and a restart does not erase a crash.
const KEPT_FILES: usize = 10;
/// A driver may warn in every frame. Past this many lines only errors are written, and past twice as many nothing is.
const MOST_LINES: u32 = 5000;

pub fn folder(data_folder: &Path) -> PathBuf {
    data_folder.join("logs")
}

fn new_file(folder: &Path) -> std::io::Result<File> {
    fs::create_dir_all(folder)?;
    let is_log = |name: &str| name.starts_with("editor-") && name.ends_with(".log");
    let names = fs::read_dir(folder)?.flatten().filter_map(|entry| entry.file_name().into_string().ok());
    let mut names: Vec<_> = names.filter(|name| is_log(name)).collect();
    names.sort();
    names.iter().rev().skip(KEPT_FILES - 1).for_each(|name| _ = fs::remove_file(folder.join(name)));
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    File::create_new(folder.join(format!("editor-{now}-{}.log", std::process::id())))
}

/// Starts the log of this run. The editor also runs if it cannot be written.
pub fn start(data_folder: &Path) {
    let Ok(file) = new_file(&folder(data_folder)) else { return };
    let (started, lines) = (Instant::now(), AtomicU32::new(0));
    let mut builder = env_logger::Builder::new();
    builder.filter_level(LevelFilter::Warn).filter_module("cuesta", LevelFilter::Info);
    builder.target(env_logger::Target::Pipe(Box::new(file))).format(move |out, record| {
        let most = if record.level() == log::Level::Error { 2 * MOST_LINES } else { MOST_LINES };
        if lines
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, |count| (count < most).then_some(count + 1))
            .is_err()
        {
            return Ok(());
        }
        writeln!(
            out,
            "{:9.3} {:5} {}: {}",
            started.elapsed().as_secs_f64(),
            record.level(),
            record.target(),
            record.args()
        )
    });
    if builder.try_init().is_err() {
        return;
    }
    let print = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        log::error!("{panic}\n{}", std::backtrace::Backtrace::force_capture());
        print(panic);
    }));
    log::info!("Cuesta {} on {} {}", env!("CARGO_PKG_VERSION"), std::env::consts::OS, std::env::consts::ARCH);
}
