//! Every change that the editor makes to a graph, applied by one function.

use std::collections::BTreeSet;

use super::clipboard::{free_name, with_node};
use super::{Frame, Graph, Node, Parameter, Shot, node_of};
use crate::catalog::{Layer, PortType};
use crate::syntax::{MAX_NODES, check_name};
use crate::{Value, World};

#[derive(Debug, Clone)]
pub(crate) enum Edit {
    Add {
        name: String,
        node: Node,
        position: [f64; 2],
    },
    /// Replaces a node with another, under the same name.
    Replace {
        name: String,
        node: Node,
    },
    /// Removes nodes, and reconnects the wires around them.
    Remove(BTreeSet<String>),
    Paste {
        part: Box<Graph>,
        offset: [f64; 2],
    },
    Rename {
        from: String,
        to: String,
    },
    Move(Vec<(String, [f64; 2])>),
    Bypass {
        node: String,
        bypassed: bool,
    },
    /// Turns a layer off for a node, or on again.
    IgnoreLayer {
        node: String,
        layer: Layer,
        ignored: bool,
    },
    /// Locks a node to the world's current seed, or lets it follow the world's seed again.
    LockSeed {
        node: String,
        locked: bool,
    },
    /// Wires an input, or with no source unwires it.
    Wire {
        node: String,
        input: String,
        source: Option<String>,
    },
    /// Puts `node` into the wire that ends at the input `input` of `before`.
    Insert {
        node: String,
        before: String,
        input: String,
    },
    /// Sets a parameter to a value as a file would write it, or with `None` resets it to its default.
    Param {
        node: String,
        param: String,
        value: Option<Value>,
    },
    /// Chooses a preset, and drops the node's own values for the parameters that presets set.
    Preset {
        node: String,
        preset: String,
    },
    /// Turns a node's parameter into a graph parameter.
    Expose {
        node: String,
        param: String,
    },
    Parameter {
        name: String,
        value: Value,
    },
    DescribeParameter {
        name: String,
        help: String,
    },
    RenameParameter {
        from: String,
        to: String,
    },
    /// Removes a graph parameter. Nodes that bound it keep its value.
    RemoveParameter(String),
    World(World),
    Shot(Shot),
    /// Sets the help, the category and the keywords that the graph has when it is used as a recipe.
    Describe {
        help: String,
        category: String,
        keywords: Vec<String>,
    },
    /// Replaces or adds the frame at `index`, or with `None` removes it.
    Frame {
        index: usize,
        frame: Option<Frame>,
    },
    /// Several edits. If one is refused, none is applied.
    All(Vec<Edit>),
}

impl Graph {
    /// The graph after `edit`, or the reason why the edit is refused.
    pub(crate) fn edited(&self, edit: Edit) -> Result<Self, String> {
        let mut graph = self.clone();
        graph.apply(edit)?;
        if graph.nodes.len() > MAX_NODES {
            return Err(format!("a graph has at most {MAX_NODES} nodes"));
        }
        Ok(graph)
    }

    fn node_mut(&mut self, name: &str) -> Result<&mut Node, String> {
        self.nodes.get_mut(name).ok_or_else(|| format!("there is no node \"{name}\""))
    }

    fn take_parameter(&mut self, name: &str) -> Result<Parameter, String> {
        self.parameters.remove(name).ok_or_else(|| format!("there is no graph parameter \"{name}\""))
    }

    fn check_new_name(name: &str, taken: bool) -> Result<(), String> {
        check_name(name)?;
        if taken { Err(format!("the name \"{name}\" is taken")) } else { Ok(()) }
    }

    fn apply(&mut self, edit: Edit) -> Result<(), String> {
        match edit {
            Edit::Add { name, node, position } => {
                Self::check_new_name(&name, self.nodes.contains_key(&name))?;
                self.layout.insert(name.clone(), position);
                self.nodes.insert(name.clone(), node);
                self.free_export_path(&name);
            }
            Edit::Replace { name, node } => {
                let old = self.node_mut(&name)?;
                *old = Node { origin: std::mem::take(&mut old.origin), ..node };
            }
            Edit::Remove(names) => names.iter().for_each(|name| self.remove_node(name)),
            Edit::Paste { part, offset } => self.paste(*part, offset),
            Edit::Rename { from, to } => self.rename_node(&from, to)?,
            Edit::Move(places) => {
                self.layout.extend(places.into_iter().filter(|(name, _)| self.nodes.contains_key(name)))
            }
            Edit::Bypass { node, bypassed } => self.node_mut(&node)?.bypassed = bypassed,
            Edit::IgnoreLayer { node, layer, ignored } => {
                let layers = &mut self.node_mut(&node)?.ignored_layers;
                _ = if ignored { layers.insert(layer) } else { layers.remove(&layer) };
            }
            Edit::Wire { node, input, source: None } => drop(self.node_mut(&node)?.inputs.remove(&input)),
            Edit::Wire { node, input, source: Some(source) } => {
                self.can_wire(&source, &node, &input)?;
                self.node_mut(&node)?.inputs.insert(input, source);
            }
            Edit::Insert { node, before, input } => self.insert(node, before, input)?,
            Edit::Param { node, param, value: None } => drop(self.node_mut(&node)?.params.remove(&param)),
            Edit::Param { node, param, value: Some(value) } => drop(self.node_mut(&node)?.params.insert(param, value)),
            Edit::Preset { node, preset } => {
                let kind =
                    self.nodes.get(&node).and_then(|node| self.kind_of(node)).ok_or("the node's kind is unknown")?;
                let params = &mut self.node_mut(&node)?.params;
                params.retain(|name, value| !kind.presets_set(name) || value.binding().is_some());
                params.insert("preset".to_owned(), preset.into());
            }
            Edit::Expose { node, param } => self.expose_param(&node, param)?,
            Edit::Parameter { name, value } => {
                let parameter = self.take_parameter(&name)?;
                self.parameters.insert(name, Parameter { value, ..parameter });
            }
            Edit::DescribeParameter { name, help } => {
                let parameter = self.take_parameter(&name)?;
                self.parameters.insert(name, Parameter { help, ..parameter });
            }
            Edit::RenameParameter { from, to } => {
                let parameter = self.take_parameter(&from)?;
                Self::check_new_name(&to, self.parameters.contains_key(&to))?;
                self.replace_binding(&from, &format!("${to}").into());
                self.parameters.insert(to, parameter);
            }
            Edit::RemoveParameter(name) => {
                let parameter = self.take_parameter(&name)?;
                self.replace_binding(&name, &parameter.value.escaped());
            }
            Edit::World(world) => self.world = world,
            Edit::Shot(shot) => self.shot = shot,
            Edit::Describe { help, category, keywords } => {
                (self.help, self.category, self.keywords) = (help, category, keywords)
            }
            Edit::LockSeed { node, locked } => self.node_mut(&node)?.locked_seed = locked.then_some(self.world.seed),
            Edit::Frame { index, frame } => {
                let count = self.frames.len();
                self.frames.splice(index.min(count)..(index + 1).min(count), frame);
            }
            Edit::All(edits) => edits.into_iter().try_for_each(|edit| self.apply(edit))?,
        }
        Ok(())
    }

    fn remove_node(&mut self, name: &str) {
        let mut rewiring = Vec::new();
        for (user, node) in &self.nodes {
            for (input, source) in node.inputs.iter().filter(|(_, source)| node_of(source) == name) {
                let behind = self.behind(source).filter(|behind| ![name, user].contains(&node_of(behind)));
                rewiring.push(Edit::Wire { node: user.clone(), input: input.clone(), source: None });
                rewiring.push(Edit::Wire { node: user.clone(), input: input.clone(), source: behind });
            }
        }
        // A wire that cannot be reconnected is left off.
        rewiring.into_iter().for_each(|edit| drop(self.apply(edit)));
        self.nodes.remove(name);
        self.layout.remove(name);
    }

    fn rename_node(&mut self, from: &str, to: String) -> Result<(), String> {
        let node = self.node_mut(from)?.clone();
        self.nodes.remove(from);
        Self::check_new_name(&to, self.nodes.contains_key(&to))?;
        if let Some(position) = self.layout.remove(from) {
            self.layout.insert(to.clone(), position);
        }
        self.nodes.insert(to.clone(), node);
        let sources = self.nodes.values_mut().flat_map(|node| node.inputs.values_mut()).chain(&mut self.shot.node);
        sources.filter(|source| node_of(source) == from).for_each(|source| *source = with_node(source, &to));
        Ok(())
    }

    fn insert(&mut self, name: String, before: String, input: String) -> Result<(), String> {
        let source = self.node_mut(&before)?.inputs.get(&input).cloned().ok_or("the wire no longer exists")?;
        let node = self.node_mut(&name)?.clone();
        let kind = self.kind_of(&node);
        let first = node.main_input(kind.as_deref()).ok_or_else(|| format!("\"{name}\" has no input"))?.to_owned();
        let program = self.resolve();
        let carried = program.wire(&source).map_or(PortType::Any, |wire| program.port_type(wire));
        let output = self.source_for(&name, &node, carried);
        self.apply(Edit::Wire { node: name, input: first, source: Some(source) })?;
        self.apply(Edit::Wire { node: before, input, source: Some(output) })
    }

    fn expose_param(&mut self, name: &str, param: String) -> Result<(), String> {
        if param == "preset" {
            self.unpin_preset(name);
        }
        let node = self.node_mut(name)?.clone();
        let kind = self.kind_of(&node).ok_or("the node's kind is unknown")?;
        let value = match node.params.get(&param) {
            Some(written) => self.bound(written)?,
            None => kind
                .default_of(&param, self.preset_of(&node).as_deref())
                .ok_or("give the parameter a value first")?
                .clone(),
        };
        let taken = |name: &str| self.parameters.contains_key(name);
        let exposed = if taken(&param) { free_name(&format!("{name}_{param}"), taken) } else { param.clone() };
        let help = kind.param(&param).map_or(String::new(), |index| kind.params[index].help.clone());
        self.node_mut(name)?.params.insert(param, format!("${exposed}").into());
        self.parameters.insert(
            exposed,
            Parameter { value, range: None, slider: None, unit: String::new(), help, origin: Default::default() },
        );
        Ok(())
    }
}
