//! Makes sure that all the workers of a render farm use the same adapter and driver.

use super::Share;
use crate::engine::KeyHasher;
use crate::formats::{self, Lock};
use crate::graph::{Program, Resolved};
use crate::{Engine, Fault, FaultKind, Result};

/// Adapters round differently, so tiles from two of them would not match at the seams. The process that prepares the
/// build, or else the first worker, records its adapter in the cache folder. A worker with another one is refused.
pub fn join(engine: &Engine, program: &Program, nodes: &[&Resolved], share: Share) -> Result<()> {
    let folder = engine.cache_folder().ok_or_else(|| {
        Fault::new("workers share their coarse levels through a cache folder, and this worker has none")
    })?;
    let fingerprints = engine.fingerprints(program, nodes, false)?;
    let build = fingerprints.into_iter().fold(&mut KeyHasher::default(), KeyHasher::hash).finish();
    let (path, adapter) = (folder.join(format!("{build}.farm")), &engine.report.adapter);
    let _lock = Lock::on(path.with_extension("lock"));
    match formats::read_file(&path, 1 << 16).ok().filter(|_| share != Share::Prepare) {
        Some(recorded) if recorded == adapter.as_bytes() => Ok(()),
        Some(recorded) => {
            let message = format!(
                "this build was prepared on {}, and this worker has {adapter}, so their tiles would not match at the \
                 seams; use the same adapter and driver, or prepare the build again",
                String::from_utf8_lossy(&recorded)
            );
            Err(Fault::new(message).with_kind(FaultKind::OtherAdapter).into())
        }
        None => {
            formats::make_folder_of(&path)?;
            formats::write_whole(&path, adapter.as_bytes())
        }
    }
}
