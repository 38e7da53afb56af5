//! Moves some nodes into a new recipe, and replaces them with one node that uses the recipe.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::program::output_of;
use super::{Edit, Graph, Node, Program, free_name, node_of};
use crate::catalog::{PortType, Relay};
use crate::syntax::name_from;

impl Graph {
    pub(crate) fn is_recipe(&self) -> bool {
        self.nodes.values().any(|node| node.is_relay(Relay::RecipeOutput))
    }

    /// A name for a port that carries `source`, and its type.
    fn port_for(&self, source: &str, program: &Program) -> (String, PortType) {
        let kind = self.nodes.get(node_of(source)).and_then(|node| self.kind_of(node));
        let named = kind.and_then(|kind| Some(kind.outputs[output_of(source, &kind).ok()?].name.clone()));
        let port_type = program.wire(source).map_or(PortType::Any, |wire| program.port_type(wire));
        (named.filter(|name| name != "field").unwrap_or_else(|| port_type.name().replace("any", "field")), port_type)
    }

    /// Returns the recipe to save as `file`, and the edit that replaces the nodes with it. No result changes.
    pub(crate) fn extract(&self, names: &BTreeSet<String>, file: &Path) -> Result<(Self, Edit), String> {
        // Exports and ports only have a meaning in their own graph.
        let can_move = |name: &&String| {
            let is_port = |node: &Node| node.is_relay(Relay::RecipeInput) || node.is_relay(Relay::RecipeOutput);
            self.nodes.get(*name).is_some_and(|node| !node.is_export() && !is_port(node))
        };
        let names: BTreeSet<&str> = names.iter().filter(can_move).map(String::as_str).collect();
        if names.is_empty() {
            return Err("select the nodes to put in the recipe; exports stay outside it".to_owned());
        }
        let (before, after) = (self.upstream(names.iter().copied()), self.downstream(names.iter().copied()));
        if let Some(between) = before.intersection(&after).find(|name| !names.contains(*name)) {
            return Err(format!("\"{between}\" lies between the selected nodes, so it must be selected too"));
        }
        let stem = name_from(&file.file_stem().unwrap_or_default().to_string_lossy(), "recipe");
        let name = free_name(&stem, |name| self.nodes.contains_key(name) && !names.contains(name));
        let (mut recipe, mut node, program) = (self.part(&names), Node::new(self.name_for(file)), self.resolve());
        node.params = recipe.parameters.keys().map(|name| (name.clone(), format!("${name}").into())).collect();
        let type_name = |port_type: PortType| {
            if port_type.is_picture() && port_type != PortType::Color { "any".to_owned() } else { port_type.name() }
        };

        // Heights come first, so that the new node fits into a chain as the old nodes did.
        let rank = |source: &&String| (self.port_for(source, &program).1 != PortType::Height, (*source).clone());
        let mut entering: Vec<_> = names
            .iter()
            .flat_map(|name| self.nodes[*name].inputs.values())
            .filter(|source| !names.contains(node_of(source)))
            .collect();
        entering.sort_by_key(rank);
        entering.dedup();
        let mut ports = BTreeMap::new();
        for (source, order) in entering.into_iter().zip(0..) {
            let (wanted, port_type) = self.port_for(source, &program);
            let port = recipe.free_name(&wanted);
            recipe.add(&port, Node::new("input").param("type", type_name(port_type)).param("order", order));
            node.inputs.insert(port.clone(), source.clone());
            ports.insert(source, port);
        }
        for source in recipe.nodes.values_mut().flat_map(|node| node.inputs.values_mut()) {
            *source = ports.get(&*source).unwrap_or(source).clone();
        }

        let outside = self.nodes.iter().filter(|(name, _)| !names.contains(name.as_str()));
        let wires =
            outside.flat_map(|(user, node)| node.inputs.iter().map(move |(input, source)| (user, input, source)));
        let wires: Vec<_> = wires.filter(|(.., source)| names.contains(node_of(source))).collect();
        let feeds_nothing =
            |name: &&String| names.contains(name.as_str()) && self.downstream([name.as_str()]).len() == 1;
        let mut leaving: Vec<_> =
            wires.iter().map(|(.., source)| *source).chain(self.nodes.keys().filter(feeds_nothing)).collect();
        leaving.sort_by_key(rank);
        leaving.dedup();
        let mut ports: BTreeMap<&String, String> = BTreeMap::new();
        for (source, order) in leaving.into_iter().zip(0..) {
            let port = free_name(&self.port_for(source, &program).0, |name| ports.values().any(|port| port == name));
            let own = recipe.free_name(&port);
            let output = Node::new("output").input("field", source).param("order", order);
            recipe.add(&own, if own == port { output } else { output.param("name", port.as_str()) });
            ports.insert(source, port);
        }

        let corners = || names.iter().filter_map(|name| self.layout.get(*name));
        let position = [0, 1]
            .map(|axis| (corners().map(|corner| corner[axis]).sum::<f64>() / corners().count().max(1) as f64).round());
        let wire = |(user, input, _): &(&String, &String, &String), source| Edit::Wire {
            node: (*user).clone(),
            input: (*input).clone(),
            source,
        };
        let mut edits: Vec<_> = wires.iter().map(|old| wire(old, None)).collect();
        edits.extend([
            Edit::Remove(names.iter().map(|name| (*name).to_owned()).collect()),
            Edit::Add { name: name.clone(), node, position },
        ]);
        edits.extend(wires.iter().map(|old| wire(old, Some(format!("{name}.{}", ports[old.2])))));
        recipe.layout.clear();
        recipe.move_to(Some(file));
        Ok((recipe, Edit::All(edits)))
    }
}
