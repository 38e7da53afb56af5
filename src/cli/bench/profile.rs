//! `cuesta bench GRAPH`: where the GPU spends the time of a build.

use std::collections::BTreeMap;

use super::{Bench, median};
use crate::{BuildOptions, Control, Error, Graph, Result};

impl Bench {
    /// Adds the time of a build, and then each kernel's, longest first. Copying the large grid takes `copy_ms`.
    pub(super) fn profile(&mut self, graph: &Graph, copy_ms: f64) -> Result<()> {
        if !self.engine.gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            return Err(Error::Gpu("this adapter has no timestamps, which a profile needs".to_owned()));
        }
        let (folder, resolution) = (super::temporary_folder()?, graph.world().resolution);
        let options = BuildOptions::new(folder.path());
        let build = |engine: &mut crate::Engine| {
            engine.forget_results();
            Ok(engine.build(graph, &options, &Control::default())?.seconds * 1e3)
        };
        let ms = median(self.runs, || build(&mut self.engine))?;
        self.add("the build with its files, by the clock", resolution, ms, "ms", None);

        self.engine.gpu.profile = Some(Vec::new());
        build(&mut self.engine)?;
        let ms_per_byte = copy_ms / (8.0 * f64::from(self.large).powi(2));
        let mut kernels = BTreeMap::new();
        for (dispatch, ms) in self.engine.gpu.profile.take().unwrap_or_default() {
            let (count, total, bytes) = kernels.entry(dispatch.kernel).or_insert((0, 0.0, 0));
            (*count, *total, *bytes) = (*count + 1, *total + ms, *bytes + dispatch.bytes);
        }
        let mut kernels: Vec<_> = kernels.into_iter().collect();
        kernels.sort_by(|(_, a), (_, b)| f64::total_cmp(&b.1, &a.1));
        for (name, (count, ms, bytes)) in kernels {
            let floor = Some(bytes as f64 * ms_per_byte);
            self.add(&format!("{} × {count}", name.trim_end_matches(" cuesta_main")), resolution, ms, "ms", floor);
        }
        Ok(())
    }
}
