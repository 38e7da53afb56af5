//! Lets data from memory take the place of a node's output.

use super::program::output_of;
use super::{Graph, Node, Place, Program, Resolved, node_of};
use crate::catalog::{Data, Kind, PortType};
use crate::{Fault, Result};

impl Graph {
    /// Makes `"node"` or `"node.output"` give `data`, in place of what it computes or reads. The node's other outputs
    /// stay as they are. If there is no such node, an `input` node of that name is added.
    ///
    /// The data carries no layers, and is for flat worlds. A file cannot hold it, so it must be withdrawn before the graph
    /// is saved.
    pub fn provide(&mut self, output: &str, data: Data) -> Result<()> {
        let name = node_of(output);
        if name == output && !self.nodes.contains_key(name) {
            crate::syntax::check_name(name).map_err(Fault::new)?;
            let port_type = match data.port_type() {
                PortType::Weights | PortType::Channels => PortType::Any,
                PortType::Any => PortType::Height,
                own => own,
            };
            self.add(name, Node::new("input").param("type", port_type.name()));
        }
        let port = self.port_of(output)?;
        self.nodes.entry(name.to_owned()).and_modify(|node| _ = node.provided.insert(port, data));
        Ok(())
    }

    /// Takes back what was provided for an output, which is then computed or read again.
    pub fn withdraw(&mut self, output: &str) -> Result<()> {
        let port = self.port_of(output)?;
        self.nodes.entry(node_of(output).to_owned()).and_modify(|node| _ = node.provided.remove(&port));
        Ok(())
    }

    /// The outputs that give provided data, as `"node.output"`.
    pub fn provided(&self) -> Vec<String> {
        let ports = self.nodes.iter().flat_map(|(name, node)| node.provided.keys().map(move |port| (name, port)));
        ports.map(|(name, port)| format!("{name}.{port}")).collect()
    }

    /// The name of the port that `"node"` or `"node.output"` means.
    fn port_of(&self, output: &str) -> Result<String> {
        let (name, kind) = (node_of(output), self.kind(node_of(output))?);
        let port = output_of(output, &kind).map_err(|message| self.fault(&Place::Node(name.to_owned()), message))?;
        Ok(kind.outputs[port].name.clone())
    }
}

impl Node {
    /// Whether data takes the place of the node's first output. Its files are then read only if another output is used.
    pub(super) fn is_replaced(&self, kind: &Kind) -> bool {
        kind.outputs.first().is_some_and(|first| self.provided.contains_key(&first.name))
    }
}

impl Program {
    /// Adds a node for each piece of data that was provided to `node`, and has `resolved` pass that on.
    pub(super) fn add_provided(&mut self, node: &Node, resolved: &mut Resolved) {
        let own_kind = resolved.kind.clone();
        for (output, port) in own_kind.outputs.iter().enumerate() {
            let Some(Data(kind)) = node.provided.get(&port.name) else { continue };
            let passed = resolved.passes.get(output).copied().flatten();
            let replaced = passed.map_or_else(|| resolved.port_type(output), |wire| self.port_type(wire));
            let is_open = port.port_type == PortType::Any && resolved.written.iter().all(Option::is_none);
            let provider = Resolved {
                name: format!("{}/{}", resolved.name, port.name),
                kind: kind.clone(),
                any_type: if replaced.is_scalar() && !is_open { replaced } else { PortType::Height },
                values: Vec::new(),
                inputs: Vec::new(),
                taken_layers: Vec::new(),
                elevation_sources: Vec::new(),
                passed_types: Vec::new(),
                fixes_heights: true,
                bypassed: false,
                ..resolved.clone()
            };
            resolved.passes.resize(own_kind.outputs.len(), None);
            resolved.passes[output] = Some(self.add_helper(provider, 0));
        }
    }
}
