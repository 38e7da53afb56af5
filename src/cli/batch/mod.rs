//! Batches: one graph built for many seeds, files or rows of values.

mod columns;
mod sheet;
pub mod vars;

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

pub use sheet::Sheet;

use super::args::assignment;
use super::frozen_settings::{self, Targets};
use crate::build::Label;
use crate::graph::free_name;
use crate::{Error, Fault, Graph, Result};

pub const MAX_BUILDS: u128 = 100_000;

#[derive(clap::Args)]
pub struct BatchArgs {
    /// Build once for each world seed from A to B, inclusive
    #[arg(long, value_name = "A..B", value_parser = seeds, conflicts_with_all = ["seed", "watch"])]
    seeds: Option<RangeInclusive<u64>>,
    /// Build once for each matching file, with the parameter NAME or NODE.PARAM set to that file; may be repeated
    #[arg(long, value_name = "NAME=GLOB", value_parser = assignment, conflicts_with = "watch")]
    each: Vec<(String, String)>,
    /// Build once for each row of a CSV file or each object of a JSON list. The columns or keys name parameters
    #[arg(long, value_name = "FILE", conflicts_with = "watch")]
    vars: Option<PathBuf>,
}

/// One build of a batch: its label and its settings.
#[derive(Clone, Default)]
pub struct Variant {
    pub label: Label,
    /// The world's seed, if this build overrides it.
    seed: Option<u64>,
    /// Each setting's name, its value in the syntax of `--set`, and the folder that file paths are relative to.
    settings: Vec<(String, String, PathBuf)>,
}

pub fn seeds(text: &str) -> Result<RangeInclusive<u64>, String> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let ends = first.trim().parse().ok().zip(last.trim_start_matches('=').trim().parse().ok());
    let range = ends.map(|(first, last)| first..=last).filter(|range| !range.is_empty());
    range.ok_or_else(|| "expected two whole numbers with the lower first, as in 1..20".to_owned())
}

/// Makes `name` valid in a file name on every system, and different from the names that are `taken`.
fn safe_name(name: &str, taken: &mut HashSet<String>) -> String {
    let fits = |letter: char| letter.is_alphanumeric() || " -_.+".contains(letter) || letter > '\u{9f}';
    let plain: String = name.chars().take(80).map(|letter| if fits(letter) { letter } else { '_' }).collect();
    let plain = Some(plain.trim_matches(['.', ' '])).filter(|plain| !plain.is_empty()).unwrap_or("_");
    let name = free_name(plain, |candidate| taken.contains(&candidate.to_lowercase()));
    taken.insert(name.to_lowercase());
    name
}

fn files(name: &str, pattern: &str) -> Result<Vec<Variant>> {
    let fault = |message: String| Fault::new(format!("--each {name}={pattern}: {message}"));
    let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
    let found = glob::glob_with(pattern, options).map_err(|error| fault(error.msg.to_owned()))?;
    let found: Vec<_> = found.flatten().filter(|file| !file.is_dir()).take(MAX_BUILDS as usize + 1).collect();
    let companions: HashSet<_> = found
        .iter()
        .flat_map(|file| crate::formats::read::companions_of(file).filter(move |other| other != file))
        .collect();
    let variant = |file: &PathBuf| Variant {
        label: Label { name: file.file_stem().map(|stem| stem.to_string_lossy().into_owned()), seed: None },
        seed: None,
        settings: vec![(name.to_owned(), file.to_string_lossy().into_owned(), PathBuf::new())],
    };
    let variants: Vec<_> = found.iter().filter(|file| !companions.contains(*file)).map(variant).collect();
    if variants.is_empty() { Err(fault("no file matches".to_owned()).into()) } else { Ok(variants) }
}

impl Variant {
    fn with(&self, other: &Self) -> Self {
        let names: Vec<_> = [&self.label.name, &other.label.name].into_iter().flatten().map(String::as_str).collect();
        Self {
            label: Label { name: (!names.is_empty()).then(|| names.join("_")), seed: None },
            seed: other.seed.or(self.seed),
            settings: [&self.settings[..], &other.settings].concat(),
        }
    }

    /// The name and seed, for display. Empty for a build that is not part of a batch.
    pub fn title(&self) -> String {
        let parts = self.label.name.clone().into_iter().chain(self.label.seed.map(|seed| format!("seed {seed}")));
        parts.collect::<Vec<_>>().join(", ")
    }

    /// Each name that it sets, with the value as text.
    pub fn settings(&self) -> impl Iterator<Item = (&str, &str)> {
        self.settings.iter().map(|(name, value, _)| (name.as_str(), value.as_str()))
    }

    /// A copy of `graph` with this variant's seed and settings.
    pub fn of(&self, graph: &Graph) -> Result<Graph> {
        let mut graph = graph.clone();
        graph.world_mut().seed = self.seed.unwrap_or(graph.world().seed);
        let faults =
            self.settings.iter().filter_map(|(name, text, folder)| graph.set_from_text(name, text, folder).err());
        let faults = faults.flat_map(Error::into_faults).collect();
        Error::unless(faults, graph)
    }
}

/// Refuses a setting or seed of the `variants` that a frozen node stops from affecting any of the `targets`.
pub fn check_frozen_settings(variants: &[Variant], graph: &Graph, targets: Targets<'_>) -> Result<()> {
    // Variants that differ only in their seeds follow each other.
    let is_alike = |a: &Variant, b: &Variant| a.settings == b.settings && a.seed.is_some() == b.seed.is_some();
    variants.chunk_by(is_alike).map(|alike| &alike[0]).try_for_each(|variant| {
        frozen_settings::check_settings(graph, &variant.settings, targets)?;
        let seeded = variant.seed.and_then(|_| variant.of(graph).ok());
        seeded.map_or(Ok(()), |seeded| frozen_settings::check_seeds(&seeded, targets))
    })
}

impl BatchArgs {
    /// The table, and every file that a setting of the `variants` names.
    pub fn inputs(&self, variants: &[Variant]) -> Vec<PathBuf> {
        let settings = variants.iter().flat_map(|variant| &variant.settings);
        let named: HashSet<_> = settings.map(|(_, text, folder)| folder.join(text)).collect();
        named.iter().flat_map(|path| crate::formats::read::files_read_for(path)).chain(self.vars.clone()).collect()
    }

    /// Every combination of rows, files and seeds. Without any of those, one variant that changes nothing.
    pub fn variants(&self, graph: &Graph) -> Result<Vec<Variant>> {
        let rows = self.vars.as_deref().map(|file| vars::read(file, graph));
        let lists = rows
            .into_iter()
            .chain(self.each.iter().map(|(name, pattern)| files(name, pattern)))
            .collect::<Result<Vec<_>>>()?;
        let seeds = self.seeds.as_ref().map_or(1, |seeds| u128::from(seeds.end() - seeds.start()) + 1);
        if lists.iter().fold(seeds, |count, list| count.saturating_mul(list.len() as u128)) > MAX_BUILDS {
            return Err(Fault::new(format!("this batch is past the limit of {MAX_BUILDS} builds")).into());
        }
        let cross = |so_far: Vec<Variant>, list: &Vec<Variant>| {
            so_far.iter().flat_map(|one| list.iter().map(|other| one.with(other))).collect()
        };
        let (mut variants, mut taken) = (lists.iter().fold(vec![Variant::default()], cross), HashSet::new());
        variants
            .iter_mut()
            .flat_map(|variant| &mut variant.label.name)
            .for_each(|name| *name = safe_name(name, &mut taken));
        let Some(seeds) = &self.seeds else { return Ok(variants) };
        let seeded = |variant: Variant| {
            seeds.clone().map(move |seed| Variant {
                label: Label { seed: Some(seed), ..variant.label.clone() },
                seed: Some(seed),
                ..variant.clone()
            })
        };
        Ok(variants.into_iter().flat_map(seeded).collect())
    }
}

fn folder_of(file: &Path) -> PathBuf {
    file.parent().unwrap_or(Path::new("")).to_owned()
}
