//! The public methods that read and edit a graph by the names of its nodes, ports and parameters.

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;

use super::edit::Edit;
use super::{Graph, Node, Place, available_kinds, find_kind, node_of};
use crate::base::error::unknown;
use crate::catalog::{Kind, Param, ParamType, PortType, search};
use crate::{Result, Value};

impl Kind {
    /// The built-in kinds and the recipes in the user's libraries, each with the name that a node calls it by. With a
    /// `query` that is not empty, only those that match it, best first.
    pub fn search(query: &str) -> Vec<(String, Self)> {
        let offers = available_kinds("".as_ref(), []);
        let found = if query.is_empty() { offers.iter().collect() } else { search::find(&offers, query) };
        found.into_iter().map(|offer| (offer.called.clone(), (*offer.kind).clone())).collect()
    }

    /// A built-in kind, or the recipe or manifest at a path that ends in `.ron`.
    pub fn named(name: &str) -> Result<Self> {
        find_kind(name, "".as_ref()).map(|kind| (*kind).clone())
    }
}

impl Node {
    /// The name of its kind.
    pub fn kind(&self) -> &str {
        &self.kind
    }

    /// Each wired input, and the output that feeds it.
    pub fn inputs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.inputs.iter().map(|(input, source)| (input.as_str(), source.as_str()))
    }

    /// The parameters that are set, as the file writes them.
    pub fn params(&self) -> impl Iterator<Item = (&str, Value)> {
        self.params.iter().map(|(param, value)| (param.as_str(), value.clone().listed()))
    }

    /// Whether it passes its input on unchanged.
    pub fn is_bypassed(&self) -> bool {
        self.bypassed
    }
}

/// The declaration of a graph parameter that no node is bound to as a whole.
fn unbound(value: &Value) -> Param {
    let param_type = match value {
        Value::Bool(_) => ParamType::Bool,
        Value::Number(_) => ParamType::Number,
        _ if value.pair().is_some() => ParamType::Point,
        _ => ParamType::Text,
    };
    Param::plain("", param_type, None, "")
}

impl Graph {
    /// The nodes, in order of name.
    pub fn nodes(&self) -> impl Iterator<Item = (&str, &Node)> {
        self.nodes.iter().map(|(name, node)| (name.as_str(), node))
    }

    fn node(&self, name: &str) -> Result<&Node> {
        let missing = || self.plain_fault(unknown("node", name, self.nodes.keys()));
        Ok(self.nodes.get(name).ok_or_else(missing)?)
    }

    /// The kind of a node, with the ports that the node's parameters add to it.
    pub fn kind(&self, node: &str) -> Result<Kind> {
        let found = self.node(node)?;
        let kind = find_kind(&found.kind, self.folder());
        let kind = kind.map_err(|error| error.at(&self.fault(&Place::Kind(node.to_owned()), "")))?;
        Ok((*self.shaped(kind, found)).clone())
    }

    /// The graph's own parameters, described as the node parameters that are bound to them.
    pub fn parameters(&self) -> Vec<Param> {
        let declared = self.parameters.iter().map(|(name, parameter)| {
            let bound = self.bound_to(name).into_iter().next().unwrap_or_else(|| unbound(&parameter.value));
            Param { name: name.clone(), ..parameter.shown_as(&bound) }
        });
        declared.collect()
    }

    /// The value in use for the graph parameter `"name"`, or for `"node.param"`. A parameter that has no default has
    /// no value until it is set.
    pub fn get(&self, name: &str) -> Result<Option<Value>> {
        let Some((node, param)) = name.split_once('.') else {
            let fault = |message| self.plain_fault(message);
            return Ok(Some(self.bound(&format!("${name}").into()).map_err(fault)?.listed()));
        };
        let (found, kind) = (self.node(node)?, self.kind(node)?);
        let fault = |message| self.fault(&Place::Param(node.to_owned(), param.to_owned()), message);
        kind.param(param).ok_or_else(|| fault(unknown("parameter", param, kind.params.iter().map(|one| &one.name))))?;
        let written = found.params.get(param).map(|value| self.bound(value)).transpose().map_err(fault)?;
        Ok(written.or_else(|| kind.default_of(param, self.preset_of(found).as_deref()).cloned()).map(Value::listed))
    }

    fn edit_node(&mut self, node: &str, edit: Edit) -> Result<()> {
        self.node(node)?;
        *self = self.edited(edit).map_err(|message| self.fault(&Place::Node(node.to_owned()), message))?;
        Ok(())
    }

    /// Wires an input of `node` to the output `source`, or with `None` unwires it.
    pub fn connect(&mut self, node: &str, input: &str, source: Option<&str>) -> Result<()> {
        source.map(|source| self.node(node_of(source))).transpose()?;
        let kind = self.kind(node)?;
        if kind.input(input).is_none() && (source.is_some() || !self.node(node)?.inputs.contains_key(input)) {
            let message = unknown("input", input, kind.inputs.iter().map(|input| &input.name));
            return Err(self.fault(&Place::Node(node.to_owned()), message).into());
        }
        self.edit_node(
            node,
            Edit::Wire { node: node.to_owned(), input: input.to_owned(), source: source.map(Into::into) },
        )
    }

    /// Removes a node, and joins the wires around it as the editor does.
    pub fn remove(&mut self, node: &str) -> Result<()> {
        self.edit_node(node, Edit::Remove(BTreeSet::from([node.to_owned()])))
    }

    /// Renames a node. Its wires follow.
    pub fn rename(&mut self, node: &str, to: &str) -> Result<()> {
        self.edit_node(node, Edit::Rename { from: node.to_owned(), to: to.to_owned() })
    }

    /// Bypasses a node, or puts it back to work.
    pub fn bypass(&mut self, node: &str, bypassed: bool) -> Result<()> {
        self.edit_node(node, Edit::Bypass { node: node.to_owned(), bypassed })
    }

    /// Binds a node's parameter to a new graph parameter with the same value, and returns the name of that.
    pub fn expose(&mut self, node: &str, param: &str) -> Result<String> {
        self.get(&format!("{node}.{param}"))?;
        self.edit_node(node, Edit::Expose { node: node.to_owned(), param: param.to_owned() })?;
        Ok(self.nodes[node].params[param].binding().unwrap_or(param).to_owned())
    }

    /// Every file that the graph reads: its own, and its recipes, shaders and imports.
    pub fn files(&self) -> Vec<PathBuf> {
        BTreeSet::from_iter(self.inputs(&self.resolve())).into_iter().collect()
    }

    /// What `"node"` or `"node.output"` gives.
    pub fn port_type(&self, output: &str) -> Result<PortType> {
        let program = self.resolve().unless_faulty()?;
        Ok(program.port_type(program.wire(output).map_err(|message| self.plain_fault(message))?))
    }
}

/// The text that [`Graph::save`] writes to the graph's own file.
impl fmt::Display for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_text())
    }
}
