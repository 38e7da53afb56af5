//! Questions about a graph's wires, which hold whether or not the graph is sound.

use std::collections::{BTreeSet, HashMap};

use super::program::output_of;
use super::{Graph, Node, node_of};
use crate::catalog::{Kind, PortType, Relay};

/// `start` and all that `next` leads to from there.
fn reachable<'a, N>(start: impl IntoIterator<Item = &'a str>, next: impl Fn(&str) -> N) -> BTreeSet<&'a str>
where
    N: Iterator<Item = &'a str>,
{
    let (mut found, mut open) = (BTreeSet::new(), Vec::from_iter(start));
    while let Some(name) = open.pop() {
        if found.insert(name) {
            open.extend(next(name));
        }
    }
    found
}

impl Node {
    /// The node's kind if it is built in. Finding that reads no file.
    pub(crate) fn built_in_kind(&self) -> Option<&'static Kind> {
        super::built_in_kinds().iter().find(|kind| kind.name == self.kind).map(|kind| &**kind)
    }

    /// Only built-in kinds write files.
    pub(crate) fn is_export(&self) -> bool {
        self.built_in_kind().is_some_and(Kind::is_export)
    }

    pub(crate) fn is_relay(&self, relay: Relay) -> bool {
        self.built_in_kind().is_some_and(|kind| kind.is_relay(relay))
    }

    /// The input that carries the land through the node: its kind's first, or without a kind any.
    pub(crate) fn main_input<'a>(&'a self, kind: Option<&'a Kind>) -> Option<&'a str> {
        match kind {
            Some(kind) => kind.inputs.first().map(|input| input.name.as_str()),
            None => self.inputs.keys().next().map(String::as_str),
        }
    }
}

impl Graph {
    /// The nodes named, and all that feed them.
    pub(crate) fn upstream<'a>(&'a self, names: impl IntoIterator<Item = &'a str>) -> BTreeSet<&'a str> {
        let sources = |name: &str| self.nodes.get(name).into_iter().flat_map(|node| node.inputs.values());
        reachable(names, |name| sources(name).map(|source| node_of(source)))
    }

    /// The nodes named, and all that they feed.
    pub(crate) fn downstream<'a>(&'a self, names: impl IntoIterator<Item = &'a str>) -> BTreeSet<&'a str> {
        let mut users: HashMap<&str, Vec<&str>> = HashMap::new();
        for (name, node) in &self.nodes {
            node.inputs.values().for_each(|source| users.entry(node_of(source)).or_default().push(name));
        }
        reachable(names, |name| users.get(name).into_iter().flatten().copied())
    }

    /// The type that the output `source` is declared with, or that it passes on.
    pub(crate) fn type_given(&self, source: &str) -> Result<PortType, String> {
        let giver = self.nodes.get(node_of(source)).ok_or("the node is gone")?;
        let Some(kind) = self.kind_of(giver) else { return Ok(PortType::Any) };
        let declared = kind.outputs[output_of(source, &kind)?].port_type;
        if declared != PortType::Any || !kind.passes_on() {
            return Ok(declared);
        }
        let program = self.resolve();
        Ok(program.wire(source).map_or(declared, |wire| program.port_type(wire)))
    }

    /// The output of `node`, which is called `name`, to wire to a port of type `wanted`.
    pub(crate) fn source_for(&self, name: &str, node: &Node, wanted: PortType) -> String {
        match self.kind_of(node).map(|kind| (kind.output_for(wanted), kind)) {
            Some((output @ 1.., kind)) => format!("{name}.{}", kind.outputs[output].name),
            _ => name.to_owned(),
        }
    }

    /// A name for a file that holds the output `source`.
    pub(crate) fn export_name(&self, source: &str) -> String {
        let program = self.resolve();
        match program.wire(source) {
            Ok(wire) if program.port_type(wire) == PortType::Height => "height".to_owned(),
            _ => source.replace('.', "_"),
        }
    }

    /// Says why `source` cannot be wired to an input of `node`, if it cannot.
    pub(crate) fn can_wire(&self, source: &str, node: &str, input: &str) -> Result<(), String> {
        let from = node_of(source);
        let (given, taker) = (self.type_given(source)?, self.nodes.get(node).ok_or("the node is gone")?);
        if from == node {
            return Err("a node cannot feed itself".to_owned());
        }
        if self.upstream([from]).contains(node) {
            return Err(format!("this would make a loop: \"{from}\" already depends on \"{node}\""));
        }
        self.kind_of(taker).and_then(|kind| Some(kind.accepts(kind.input(input)?, given))).unwrap_or(Ok(()))
    }

    /// What takes the place of the output `source` if its node is removed: the wire into the input
    /// that it is a changed form of.
    pub(crate) fn behind(&self, source: &str) -> Option<String> {
        let node = self.nodes.get(node_of(source))?;
        let kind = self.kind_of(node);
        let input = match &kind {
            Some(kind) => &kind.inputs[kind.input_behind(output_of(source, kind).ok()?)?].name,
            None => node.main_input(None).filter(|_| !source.contains('.'))?,
        };
        node.inputs.get(input).cloned()
    }
}
