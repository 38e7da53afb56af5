//! The graph document: what a file holds, before any of it is checked against the catalogue.

mod clipboard;
mod comments;
mod edit;
mod expand;
#[cfg(feature = "editor")]
mod extract;
mod frozen;
mod kinds;
mod layers;
mod parameters;
mod paths;
mod program;
mod read;
mod recipe;
mod resolve;
mod set;
mod shot;
mod wires;
mod write;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use clipboard::free_name;
#[cfg(feature = "editor")]
pub(crate) use edit::Edit;
pub(crate) use expand::Caller;
pub(crate) use kinds::{Finder, built_in_kinds, find_kind};
pub(crate) use parameters::Parameter;
pub(crate) use program::{Program, Resolved, Seeding, Wire, node_of};
pub(crate) use recipe::MAX_DEPTH;
pub(crate) use shot::{ALTITUDES_M, Shot};

use crate::base::text;
use crate::catalog::{Kind, Layer};
use crate::{Fault, Result, Value, World};

/// A world and the named nodes that shape it.
///
/// Loading checks only the file's form. [`Graph::check`] and every evaluation check the rest.
#[derive(Debug, Clone)]
pub struct Graph {
    world: World,
    pub(crate) parameters: BTreeMap<String, Parameter>,
    pub(crate) nodes: BTreeMap<String, Node>,
    /// The top left corner of each node on the editor's canvas.
    pub(crate) layout: BTreeMap<String, [f64; 2]>,
    pub(crate) frames: Vec<Frame>,
    pub(crate) shot: Shot,
    /// What it says of itself as a recipe.
    pub(crate) help: String,
    pub(crate) category: String,
    pub(crate) caller: Option<Arc<Caller>>,
    /// The file's comments that belong to no node or parameter.
    pub(crate) comments: Vec<String>,
    file: Option<PathBuf>,
    lines: HashMap<Place, u32>,
    /// Faults in single entries of the file, kept to be listed with those that checking finds.
    read_faults: Vec<Fault>,
}

/// One step of a graph: a kind, its settings and the wires into it.
#[derive(Debug, Clone, PartialEq)]
pub struct Node {
    pub(crate) kind: String,
    pub(crate) params: BTreeMap<String, Value>,
    pub(crate) inputs: BTreeMap<String, String>,
    pub(crate) bypassed: bool,
    /// What it takes in place of the world's seed.
    pub(crate) locked_seed: Option<u64>,
    /// The layers that it leaves alone: it neither takes, makes nor moves them.
    pub(crate) ignored_layers: BTreeSet<Layer>,
    comments: Vec<String>,
}

/// A titled box on the editor's canvas. It changes no result.
#[derive(Debug, Clone, PartialEq, Default)]
pub(crate) struct Frame {
    pub title: String,
    pub note: String,
    pub position: [f64; 2],
    pub size: [f64; 2],
}

/// A part of the document that a fault can point at.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Place {
    World(&'static str),
    Parameter(String),
    Node(String),
    Kind(String),
    Param(String, String),
    Input(String, String),
}

impl Node {
    /// A node of a built-in kind, or of the recipe or manifest at a path ending in `.ron`.
    pub fn new(kind: impl Into<String>) -> Self {
        Self {
            kind: kind.into(),
            params: BTreeMap::new(),
            inputs: BTreeMap::new(),
            bypassed: false,
            locked_seed: None,
            ignored_layers: BTreeSet::new(),
            comments: Vec::new(),
        }
    }

    /// Sets a parameter.
    pub fn param(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.params.insert(name.into(), value.into());
        self
    }

    /// Wires an input to `"node"` (its first output) or `"node.output"`.
    pub fn input(mut self, name: impl Into<String>, source: impl Into<String>) -> Self {
        self.inputs.insert(name.into(), source.into());
        self
    }
}

impl Graph {
    /// An empty graph. Paths in it are relative to the working directory.
    pub fn new(world: World) -> Self {
        Self {
            world,
            parameters: BTreeMap::new(),
            nodes: BTreeMap::new(),
            layout: BTreeMap::new(),
            frames: Vec::new(),
            shot: Shot::default(),
            help: String::new(),
            category: String::new(),
            caller: None,
            comments: Vec::new(),
            file: None,
            lines: HashMap::new(),
            read_faults: Vec::new(),
        }
    }

    /// Reads a graph file. Paths in it are relative to its folder.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        read::graph(&text::read(path)?, Some(path))
    }

    /// Reads the text of a graph file. Paths in it are relative to the working directory.
    pub fn parse(text: &str) -> Result<Self> {
        read::graph(&text::normalized(text), None)
    }

    /// The world's size, resolution and seed.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// Changes the world's size, resolution or seed.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// Adds a node, replacing any of the same name.
    pub fn add(&mut self, name: impl Into<String>, node: Node) -> &mut Self {
        self.nodes.insert(name.into(), node);
        self
    }

    pub(crate) fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// Whether both would be saved as the same file.
    pub(crate) fn same_as(&self, other: &Self) -> bool {
        (self.world, &self.parameters, &self.nodes, &self.layout, &self.frames, &self.comments)
            == (other.world, &other.parameters, &other.nodes, &other.layout, &other.frames, &other.comments)
            && (&self.shot, &self.help, &self.category) == (&other.shot, &other.help, &other.category)
    }

    /// The kind of a node, unless it is unknown or its manifest is broken.
    pub(crate) fn kind_of(&self, node: &Node) -> Option<Arc<Kind>> {
        find_kind(&node.kind, self.folder()).ok().map(|kind| self.shaped(kind, node))
    }

    /// A kind with the ports that the node's parameters add to it.
    pub(crate) fn shaped(&self, kind: Arc<Kind>, node: &Node) -> Arc<Kind> {
        kind.shaped(|param| self.bound(node.params.get(param)?).ok())
    }

    /// The output that it opens on: the one that its view names, or else its main one.
    pub(crate) fn first_shown(&self, program: &Program) -> Option<String> {
        self.shot.node.clone().filter(|shown| self.nodes.contains_key(node_of(shown))).or_else(|| program.main_output())
    }

    pub(crate) fn folder(&self) -> &Path {
        self.file().and_then(Path::parent).unwrap_or(Path::new(""))
    }

    fn fault(&self, place: &Place, message: impl Into<String>) -> Fault {
        let (node, parameter) = match place {
            Place::World(_) => (None, None),
            Place::Parameter(name) => (None, Some(name)),
            Place::Node(node) | Place::Kind(node) | Place::Input(node, _) => (Some(node), None),
            Place::Param(node, name) => (Some(node), Some(name)),
        };
        let line = self.lines.get(place).or_else(|| self.lines.get(&Place::Node(node?.clone())));
        Fault {
            file: self.file.clone(),
            line: line.copied(),
            node: node.cloned(),
            parameter: parameter.cloned(),
            ..Fault::new(message)
        }
    }
}
