//! The graph document: the contents of a graph file, before they are checked against the catalogue.

mod by_name;
mod clipboard;
mod edit;
mod expand;
#[cfg(feature = "editor")]
mod extract;
mod frozen;
mod kinds;
mod layers;
mod origin;
mod parameters;
mod paths;
mod placing;
mod program;
mod provide;
mod read;
mod recipe;
mod resolve;
mod save;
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
pub(crate) use kinds::{Finder, available_kinds, built_in_kinds, find_kind};
pub(crate) use parameters::Parameter;
pub(crate) use program::{Program, Resolved, Seeding, Wire, node_of};
pub(crate) use recipe::MAX_DEPTH;
pub(crate) use shot::{ALTITUDES_M, Shot};

use self::origin::Origin;
use crate::catalog::{Data, Kind, Layer};
use crate::syntax::Source;
use crate::{Fault, Result, Value, World};

/// A world and the named nodes that shape it.
///
/// Loading checks only the file's structure. [`Graph::check`] and every evaluation check the rest.
#[derive(Debug, Clone)]
pub struct Graph {
    world: World,
    pub(crate) parameters: BTreeMap<String, Parameter>,
    pub(crate) nodes: BTreeMap<String, Node>,
    /// The top left corner of each node on the editor's canvas.
    pub(crate) layout: BTreeMap<String, [f64; 2]>,
    /// Whether the editor has filled in `layout` and the user has moved nothing since. While this is set, saving
    /// writes no position for a node that the file gave none.
    pub(crate) has_automatic_layout: bool,
    pub(crate) frames: Vec<Frame>,
    pub(crate) shot: Shot,
    /// The help text, category and keywords that the graph has when it is used as a recipe.
    pub(crate) help: String,
    pub(crate) category: String,
    pub(crate) keywords: Vec<String>,
    pub(crate) caller: Option<Arc<Caller>>,
    /// The text that the graph was read from. Saving patches it.
    source: Option<Arc<Source>>,
    file: Option<PathBuf>,
    lines: HashMap<Place, u32>,
    /// Faults in single entries of the file, kept so that they are listed together with the faults from checking.
    read_faults: Vec<Fault>,
}

/// One step of a graph: a kind, its settings and the wires into it.
#[derive(Debug, Clone, PartialEq)]
pub struct Node {
    pub(crate) kind: String,
    pub(crate) params: BTreeMap<String, Value>,
    pub(crate) inputs: BTreeMap<String, String>,
    pub(crate) bypassed: bool,
    /// The seed that the node uses instead of the world's.
    pub(crate) locked_seed: Option<u64>,
    /// The layers that the node does not read, create or move.
    pub(crate) ignored_layers: BTreeSet<Layer>,
    /// The data that takes the place of its outputs, by their names.
    provided: BTreeMap<String, Data>,
    origin: Origin,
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
            provided: BTreeMap::new(),
            origin: Origin::default(),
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
            has_automatic_layout: false,
            frames: Vec::new(),
            shot: Shot::default(),
            help: String::new(),
            category: String::new(),
            keywords: Vec::new(),
            caller: None,
            source: None,
            file: None,
            lines: HashMap::new(),
            read_faults: Vec::new(),
        }
    }

    /// Reads a graph file. Paths in it are relative to its folder.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        read::graph(Source::read(path)?, Some(path))
    }

    /// Reads the text of a graph file. Paths in it are relative to the working directory.
    pub fn parse(text: &str) -> Result<Self> {
        Self::from_source(Source::new(text))
    }

    pub(crate) fn from_source(source: Source) -> Result<Self> {
        read::graph(source, None)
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
        let name = name.into();
        // A replacement takes over the old node's place and comments in the file.
        let origin = self.nodes.remove(&name).map_or(node.origin, |old| old.origin);
        self.nodes.insert(name, Node { origin, ..node });
        self
    }

    pub(crate) fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// Whether both graphs have the same content and were read from the same text, so that they save alike.
    pub(crate) fn same_as(&self, other: &Self) -> bool {
        self.source == other.source && self.has_same_content(other)
    }

    /// Whether both graphs are equal apart from comments and formatting.
    pub(crate) fn has_same_content(&self, other: &Self) -> bool {
        (self.world, &self.parameters, &self.nodes, &self.layout, &self.frames)
            == (other.world, &other.parameters, &other.nodes, &other.layout, &other.frames)
            && (&self.shot, &self.help, &self.category, &self.keywords)
                == (&other.shot, &other.help, &other.category, &other.keywords)
    }

    /// Whether the graph was read from a text, rather than built node by node.
    #[cfg(feature = "editor")]
    pub(crate) fn has_source(&self) -> bool {
        self.source.is_some()
    }

    /// The kind of a node, unless it is unknown or its manifest is broken.
    pub(crate) fn kind_of(&self, node: &Node) -> Option<Arc<Kind>> {
        find_kind(&node.kind, self.folder()).ok().map(|kind| self.shaped(kind, node))
    }

    /// A kind with the ports that the node's parameters add to it.
    pub(crate) fn shaped(&self, kind: Arc<Kind>, node: &Node) -> Arc<Kind> {
        kind.shaped(|param| self.bound(node.params.get(param)?).ok())
    }

    /// The output to show when the graph is opened: the one that its `view` names, or else its main output.
    pub(crate) fn first_shown(&self, program: &Program) -> Option<String> {
        self.shot.node.clone().filter(|shown| self.nodes.contains_key(node_of(shown))).or_else(|| program.main_output())
    }

    pub(crate) fn folder(&self) -> &Path {
        self.file().and_then(Path::parent).unwrap_or(Path::new(""))
    }

    /// A fault in the graph as a whole.
    pub(crate) fn plain_fault(&self, message: impl Into<String>) -> Fault {
        Fault { file: self.file.clone(), ..Fault::new(message) }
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
