//! The options that several commands share.

use std::path::{Path, PathBuf};

use clap::Args;

use super::frozen_settings::{self, Targets};
use super::tell;
use crate::{Cache, Engine, EngineOptions, Error, Graph, Result, gpu};

/// A graph file, and changes to make to it.
#[derive(Args)]
pub struct GraphArgs {
    /// The graph file
    pub graph: PathBuf,
    /// Override the graph's resolution: the samples along the world's longer side
    #[arg(long, value_name = "N")]
    resolution: Option<u32>,
    /// Override the world's seed
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Set a graph parameter, or a node's as NODE.PARAM=VALUE; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
}

#[derive(Args)]
pub struct AdapterArgs {
    /// Use the adapter whose description contains this text; see `cuesta devices`
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,
    /// Fail rather than use a software adapter
    #[arg(long)]
    require_gpu: bool,
    /// Use the card that CUDA_VISIBLE_DEVICES names, and a software adapter only if --adapter names it
    #[arg(long)]
    farm_job: bool,
}

/// Parses two values that are separated by one of the characters in `between`.
pub fn two<T>(text: &str, between: &[char], read: impl Fn(&str) -> Option<T>) -> Option<[T; 2]> {
    let (first, second) = text.split_once(between)?;
    Some([read(first)?, read(second)?])
}

pub fn assignment(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE or NODE.PARAM=VALUE")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

impl GraphArgs {
    /// These options as arguments for another command line.
    pub fn words(&self) -> Vec<String> {
        let options = [
            self.resolution.map(|samples| format!("--resolution={samples}")),
            self.seed.map(|seed| format!("--seed={seed}")),
        ];
        let settings = self.set.iter().map(|(name, value)| format!("--set={name}={value}"));
        [self.graph.to_string_lossy().into_owned()]
            .into_iter()
            .chain(options.into_iter().flatten())
            .chain(settings)
            .collect()
    }

    /// Refuses a `--set` that a frozen node stops from affecting any of the `targets`. `graph` comes from
    /// [`Self::load`].
    pub fn check_frozen_settings(&self, graph: &Graph, targets: Targets<'_>) -> Result<()> {
        if (self.set.is_empty() && self.seed.is_none()) || !graph.resolve().has_frozen_nodes() {
            return Ok(());
        }
        let stored = Graph::load(&self.graph)?;
        // The frozen result may have been made with this same seed, so this is only a warning.
        if self.seed.is_some_and(|seed| seed != stored.world().seed) {
            frozen_settings::warn_if_seed_is_blocked(graph, targets);
        }
        let settings: Vec<_> =
            self.set.iter().map(|(name, text)| (name.clone(), text.clone(), PathBuf::new())).collect();
        frozen_settings::check_settings(&stored, &settings, targets)
    }

    pub fn load(&self) -> Result<Graph> {
        let mut graph = Graph::load(&self.graph)?;
        let world = graph.world_mut();
        world.resolution = self.resolution.unwrap_or(world.resolution);
        world.seed = self.seed.unwrap_or(world.seed);
        let faults = self.set.iter().filter_map(|(name, text)| graph.set_from_text(name, text, Path::new("")).err());
        let mut faults: Vec<_> = faults.flat_map(Error::into_faults).collect();
        if !faults.is_empty() {
            faults.extend(crate::build::checked(&graph).err().into_iter().flat_map(Error::into_faults));
        }
        Error::unless(faults, graph)
    }
}

impl AdapterArgs {
    pub fn open(&self, mut options: EngineOptions) -> Result<Engine> {
        if let Some(name) = &self.adapter {
            options = options.adapter(name);
        }
        if self.farm_job {
            let assigned_cards = std::env::var_os("CUDA_VISIBLE_DEVICES");
            options = options.farm_job(assigned_cards.map(|list| list.to_string_lossy().into_owned()));
        }
        let engine = Engine::new(options.require_gpu(self.require_gpu))?;
        for failure in &engine.adapter_failures {
            tell(format!("warning: {failure}; using {} instead", gpu::describe(engine.adapter())));
        }
        if gpu::is_software(engine.adapter()) {
            tell(format!("note: using the software adapter {}, which is far slower than a GPU", engine.adapter().name));
        }
        Ok(engine)
    }
}

#[derive(Args)]
pub struct CacheArgs {
    /// Keep results in this folder instead of the user's cache folder
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// Keep no results, in GPU memory or on disk
    #[arg(long, conflicts_with = "cache")]
    no_cache: bool,
    /// The GPU memory limit, such as 512M or 6G [default: depends on the adapter; see `cuesta devices`]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    memory: Option<u64>,
}

pub fn size(text: &str) -> Result<u64, String> {
    let upper = text.trim().to_uppercase();
    let digits = upper.trim_end_matches(char::is_alphabetic);
    let unit = upper[digits.len()..].trim_end_matches('B').trim_end_matches('I');
    let power = ["", "K", "M", "G", "T"].iter().position(|known| *known == unit);
    let number = digits.trim().parse::<f64>().ok().filter(|number| *number > 0.0);
    let (number, power) = number.zip(power).ok_or("expected a size such as 512M or 6G")?;
    Ok((number * 1024f64.powi(power as i32)) as u64)
}

impl CacheArgs {
    pub fn options(&self) -> EngineOptions {
        let cache =
            if self.no_cache { Cache::Off } else { self.cache.clone().map_or_else(Cache::of_user, Cache::Disk) };
        self.memory.into_iter().fold(EngineOptions::default().cache(cache), EngineOptions::memory)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn sizes_are_binary() {
        let sizes = ["6G", "512m", "1.5 GiB", "4096", "2KB"].map(super::size);
        assert_eq!(sizes, [6 << 30, 512 << 20, 3 << 29, 4096, 2048].map(Ok));
        assert!(["", "G", "-1G", "0", "6X", "NaN"].iter().all(|text| super::size(text).is_err()));
    }
}
