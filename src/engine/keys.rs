//! Content keys. A node's key stands for everything that its results depend on, and for nothing
//! else: not its name, its place in the file, or the window that is asked for.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use blake3::{Hash, Hasher};

use super::plan::Step;
use crate::catalog::ParamType;
use crate::drawing::Strokes;
use crate::formats::read::SourceFile;
use crate::graph::Program;
use crate::solvers::{self, Imported, Part, Site};
use crate::{Result, World, embedded};

/// A node's files, by parameter.
pub type Files = Arc<HashMap<String, Imported>>;

pub struct Keyed {
    pub key: Hash,
    /// The key of its hidden state, which a draft shares with the real thing.
    pub state: Hash,
    /// The key without the node's strokes.
    pub stem: Hash,
    pub files: Files,
}

/// One part of a node on one lattice. All windows agree, so any that is large enough will do.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ResultKey {
    pub node: Hash,
    pub part: Part,
    pub cells: u32,
}

pub fn of_node(keys: &[Option<Keyed>], node: usize) -> &Keyed {
    keys[node].as_ref().expect("every node upstream of a target has a key")
}

pub fn of_step(keys: &[Option<Keyed>], step: &Step) -> ResultKey {
    let keyed = of_node(keys, step.node);
    let node = if step.part.is_output() { keyed.key } else { keyed.state };
    ResultKey { node, part: step.part, cells: step.grid.cells }
}

pub fn joined(first: Hash, second: Hash) -> Hash {
    Hasher::new().update(first.as_bytes()).update(second.as_bytes()).finalize()
}

/// The key of each node that is `used`. Files decoded `earlier` under the same key are kept.
pub fn of(
    program: &Program,
    used: &[bool],
    adapter: &str,
    earlier: &HashMap<Hash, Files>,
) -> Result<Vec<Option<Keyed>>> {
    let world = &program.world;
    let mut common = Hasher::new();
    common.update(embedded::SOURCE_HASH.as_bytes());
    common.update(format!("{adapter:?} {:?}", World { resolution: 0, seed: 0, ..*world }).as_bytes());
    let mut keys: Vec<Option<Keyed>> = Vec::new();
    for (node, &used) in program.nodes.iter().zip(used) {
        if !used {
            keys.push(None);
            continue;
        }
        let site = Site { world, node };
        let (mut files, mut strokes) = (HashMap::new(), Vec::new());
        let lattice = solvers::for_node(node).own_lattice(site);
        let mut facts = vec![format!("{} {lattice:?} {}", node.kind.hash, node.bypassed)];
        for (param, value) in node.kind.params.iter().zip(&node.values) {
            facts.push(match (param.param_type, param.file(value)) {
                (ParamType::Strokes, _) => {
                    strokes.extend(Strokes::read(value).map(|list| list.hash_of(list.count())));
                    continue;
                }
                (_, Some(_)) if node.bypassed => continue,
                (_, Some(path)) => {
                    let file =
                        SourceFile::read(Path::new(path)).map_err(|error| error.at(&node.fault_in(&param.name, "")))?;
                    files.entry(param.name.clone()).or_insert(Imported::new(file)).file.hash.to_string()
                }
                (ParamType::Seed, _) => site.mixed_seed(value).to_string(),
                _ => value.to_string(),
            });
        }
        // A user's shader may call the noise library without a seed of its own.
        if !node.kind.built_in {
            facts.push(site.mixed_seed(&0.into()).to_string());
        }
        facts.push(node.any_means.name());
        for wire in &node.inputs {
            facts.push(format!("{:?}", wire.and_then(|wire| Some((keys[wire.node].as_ref()?.key, wire.output)))));
        }
        let stem = common.clone().update(facts.join("\n").as_bytes()).finalize();
        let state = strokes.into_iter().fold(stem, joined);
        let key = if node.draft && lattice.is_some() { blake3::hash(state.as_bytes()) } else { state };
        keys.push(Some(Keyed {
            key,
            state,
            stem,
            files: earlier.get(&key).cloned().unwrap_or_else(|| Arc::new(files)),
        }));
    }
    Ok(keys)
}
