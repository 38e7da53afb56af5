//! The paths of exports. They must stay inside the output folder, and no two may clash.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use crate::graph::{Program, Resolved};
use crate::{Error, Fault, Graph, Result};

/// The name and seed that distinguish one build of a batch from the others.
#[derive(Debug, Clone, Default)]
pub struct Label {
    pub name: Option<String>,
    pub seed: Option<u64>,
}

impl Label {
    /// Fills in `{name}` and `{seed}` in export paths. If the batch varies one of them and a path lacks that
    /// placeholder, the file goes into a subfolder named after the value.
    pub(super) fn apply(&self, graph: &Graph, program: &mut Program) -> Result<()> {
        let own = graph.file().and_then(Path::file_stem).map_or("terrain".into(), |stem| stem.to_string_lossy());
        let (name, seed) = (self.name.as_deref().unwrap_or(&own), program.world.seed.to_string());
        for node in program.nodes.iter_mut().filter(|node| node.is_written()) {
            let mut path = destination(node)?.to_string_lossy().into_owned();
            for (varies, placeholder, folder) in
                [(self.seed.is_some(), "{seed}", "seed_{seed}"), (self.name.is_some(), "{name}", "{name}")]
            {
                if varies && !path.contains(placeholder) {
                    path = format!("{folder}/{path}");
                }
            }
            let Some(index) = node.kind.param("path") else { continue };
            node.values[index] = path.replace("{seed}", &seed).replace("{name}", name).into();
        }
        Error::unless(check(program), ())
    }
}

/// The node's `path`, normalized and relative to the output folder.
pub fn destination(node: &Resolved) -> Result<PathBuf, Fault> {
    // Only Windows treats a backslash as a separator, and a graph must mean the same on every system.
    let text = node.value("path").text().unwrap_or_default().replace('\\', "/");
    if let Some(letter) = text.chars().find(|letter| letter.is_control()) {
        let message = format!("a path cannot contain a control character, and this one has U+{:04X}", letter as u32);
        return Err(node.fault_in("path", message));
    }
    let mut path = PathBuf::new();
    for component in Path::new(&text).components() {
        match component {
            Component::Normal(name) if !name.to_string_lossy().contains(':') => path.push(name),
            Component::CurDir => {}
            Component::ParentDir if path.pop() => {}
            _ => {
                return Err(node.fault_in(
                    "path",
                    format!("\"{text}\" must be a relative path that stays inside the output folder"),
                ));
            }
        }
    }
    Ok(path)
}

/// Replaces `placeholder` with `word`. If the path has no such placeholder, appends `word` to the file's stem.
pub fn with_placeholder_filled(path: &Path, placeholder: &str, word: &str) -> PathBuf {
    match path.to_string_lossy() {
        text if text.contains(placeholder) => text.replace(placeholder, word).into(),
        text => {
            text.rsplit_once('.').map(|(stem, ending)| format!("{stem}_{word}.{ending}")).unwrap_or_default().into()
        }
    }
}

/// The faults of every export that can be found without running it.
pub fn check(program: &Program) -> Vec<Fault> {
    // Some file systems ignore letter case.
    let mut taken: BTreeMap<PathBuf, &str> = BTreeMap::new();
    let mut faults = Vec::new();
    for node in program.nodes.iter().filter(|node| node.is_written()) {
        let claim = |path: &PathBuf| {
            let lower = PathBuf::from(path.to_string_lossy().to_lowercase());
            // A folder sorts directly before the paths inside it.
            let below = taken.range::<PathBuf, _>(&lower..).next().filter(|(other, _)| other.starts_with(&lower));
            if let Some(other) =
                below.map(|(_, name)| name).or_else(|| lower.ancestors().find_map(|folder| taken.get(folder)))
            {
                return Err(node
                    .fault_in("path", format!("{} clashes with the path of the export \"{other}\"", path.display())));
            }
            taken.insert(lower, &node.name);
            Ok(())
        };
        let files = super::exporters::of(program, node).and_then(|exporter| exporter.files(program, node));
        faults.extend(files.and_then(|files| files.iter().try_for_each(claim)).err());
    }
    faults
}
