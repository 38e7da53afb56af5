//! Cache keys. A node's key is a hash of everything that its results depend on. It does not depend on the node's
//! name, its place in the file, or the window that is asked for.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use blake3::Hash;

use super::key_hasher::KeyHasher;
use super::plan::Step;
use crate::Result;
use crate::base::embedded;
use crate::catalog::ParamType;
use crate::drawing::Strokes;
use crate::formats::read::SourceFile;
use crate::graph::Program;
use crate::solvers::{self, Imported, NodeContext, Part};

/// A node's files, by parameter.
pub type Files = Arc<HashMap<String, Imported>>;

/// The keys of one node.
pub struct Keyed {
    pub key: Hash,
    /// The key of its hidden state, which is the same for a draft and for the full result.
    pub state: Hash,
    /// The key that it would have without its brush strokes.
    pub stem: Hash,
    pub files: Files,
}

/// The keys of the nodes that an evaluation uses, by position in the program.
pub struct Keys(Vec<Option<Keyed>>);

/// One part of a node on one lattice. Windows agree to the bit, so any cached window that is large enough will do.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ResultKey {
    pub node: Hash,
    pub part: Part,
    pub cells: u32,
}

/// The key of a node with some strokes, from its stem and the hash of those strokes.
pub fn with_strokes(stem: Hash, strokes: Hash) -> Hash {
    KeyHasher::default().hash(stem).hash(strokes).finish()
}

impl Keys {
    /// The keys of the nodes that are `used`. Files that were decoded `earlier` under the same key are reused.
    pub fn new(program: &Program, used: &[bool], adapter: &str, earlier: &HashMap<Hash, Files>) -> Result<Self> {
        let mut common = KeyHasher::default();
        common.hash(*embedded::SOURCE_HASH).text(adapter).world(&program.world);
        let mut keys = Self(Vec::new());
        for (node, &is_used) in program.nodes.iter().zip(used) {
            let context = NodeContext::new(&program.world, node);
            let keyed = is_used.then(|| keys.for_node(context, common.clone(), earlier)).transpose()?;
            keys.0.push(keyed);
        }
        Ok(keys)
    }

    fn for_node(
        &self,
        context: NodeContext<'_>,
        mut hasher: KeyHasher,
        earlier: &HashMap<Hash, Files>,
    ) -> Result<Keyed> {
        let node = context.node;
        let (mut files, mut strokes) = (HashMap::new(), Vec::new());
        let lattice = solvers::for_node(node).own_lattice(context);
        hasher.hash(node.kind.hash).whole(node.bypassed).text(&node.any_type.name());
        hasher.optional(lattice, KeyHasher::whole).optional(context.hold_level(), KeyHasher::whole);
        for (param, value) in node.kind.params.iter().zip(&node.values) {
            match (param.param_type, param.file(value)) {
                (ParamType::Strokes, _) => strokes.extend(Strokes::read(value).map(|list| list.hash_of(list.count()))),
                (_, Some(_)) if node.bypassed => {}
                (_, Some(path)) => {
                    let file = SourceFile::read(Path::new(path));
                    let file = file.map_err(|error| error.at(&node.fault_in(&param.name, "")))?;
                    hasher.hash(file.hash);
                    files.insert(param.name.clone(), Imported::new(file));
                }
                (ParamType::Seed, _) => _ = hasher.whole(context.mixed_seed(value)),
                _ => _ = hasher.value(value),
            }
        }
        // A user's shader may call the noise library without a seed of its own.
        if !node.kind.built_in {
            hasher.whole(context.mixed_seed(&0.into()));
        }
        for wire in &node.inputs {
            let source = wire.and_then(|wire| Some((self.get(wire.node)?.key, wire.output as u64)));
            hasher.optional(source, |hasher, (key, output)| hasher.hash(key).whole(output));
        }
        let stem = hasher.finish();
        let state = strokes.into_iter().fold(stem, with_strokes);
        let is_draft = node.draft && lattice.is_some();
        let key = if is_draft { KeyHasher::default().hash(state).text("draft").finish() } else { state };
        Ok(Keyed { key, state, stem, files: earlier.get(&key).cloned().unwrap_or_else(|| Arc::new(files)) })
    }

    pub fn get(&self, node: usize) -> Option<&Keyed> {
        self.0[node].as_ref()
    }

    pub fn of_node(&self, node: usize) -> &Keyed {
        self.get(node).expect("every node upstream of a target has a key")
    }

    pub fn of_step(&self, step: &Step) -> ResultKey {
        let keyed = self.of_node(step.node);
        let node = if step.part.is_output() { keyed.key } else { keyed.state };
        ResultKey { node, part: step.part, cells: step.grid.cells }
    }

    /// The files of the nodes that have any, by key.
    pub fn files(&self) -> HashMap<Hash, Files> {
        let with_files = self.0.iter().flatten().filter(|keyed| !keyed.files.is_empty());
        with_files.map(|keyed| (keyed.key, keyed.files.clone())).collect()
    }
}
