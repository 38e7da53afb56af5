//! Questions about a graph's wires, which can be answered even if the graph has faults.

use std::collections::{BTreeSet, HashMap};

use super::program::output_of;
use super::{Graph, Node, node_of};
use crate::catalog::{Kind, PortType, Relay};

/// The names in `start`, and every name that can be reached from them by following `next`.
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
    /// The node's kind if it is built in. This reads no file.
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

    /// The input that carries the terrain through the node: its kind's first, or any wired one if the kind is unknown.
    pub(crate) fn main_input<'a>(&'a self, kind: Option<&'a Kind>) -> Option<&'a str> {
        match kind {
            Some(kind) => kind.inputs.first().map(|input| input.name.as_str()),
            None => self.inputs.keys().next().map(String::as_str),
        }
    }
}

impl Graph {
    /// The named nodes and every node that they depend on.
    pub(crate) fn upstream<'a>(&'a self, names: impl IntoIterator<Item = &'a str>) -> BTreeSet<&'a str> {
        let sources = |name: &str| self.nodes.get(name).into_iter().flat_map(|node| node.inputs.values());
        reachable(names, |name| sources(name).map(|source| node_of(source)))
    }

    /// The named nodes and every node that depends on them.
    pub(crate) fn downstream<'a>(&'a self, names: impl IntoIterator<Item = &'a str>) -> BTreeSet<&'a str> {
        let mut users: HashMap<&str, Vec<&str>> = HashMap::new();
        for (name, node) in &self.nodes {
            node.inputs.values().for_each(|source| users.entry(node_of(source)).or_default().push(name));
        }
        reachable(names, |name| users.get(name).into_iter().flatten().copied())
    }

    /// The declared type of the output `source`, or the type of its input if the node passes any type through.
    pub(crate) fn type_given(&self, source: &str) -> Result<PortType, String> {
        let producer = self.nodes.get(node_of(source)).ok_or("the node no longer exists")?;
        let Some(kind) = self.kind_of(producer) else { return Ok(PortType::Any) };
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

    /// A name for the exported file of the output `source`.
    pub(crate) fn export_name(&self, source: &str) -> String {
        let program = self.resolve();
        match program.wire(source) {
            Ok(wire) if program.port_type(wire) == PortType::Height => "height".to_owned(),
            _ => source.replace('.', "_"),
        }
    }

    /// Checks that `source` can be wired to an input of `node`. The error is the reason why it cannot.
    pub(crate) fn can_wire(&self, source: &str, node: &str, input: &str) -> Result<(), String> {
        let from = node_of(source);
        let (source_type, consumer) =
            (self.type_given(source)?, self.nodes.get(node).ok_or("the node no longer exists")?);
        if from == node {
            return Err("a node cannot feed itself".to_owned());
        }
        if self.upstream([from]).contains(node) {
            return Err(format!("this would make a loop: \"{from}\" already depends on \"{node}\""));
        }
        self.kind_of(consumer).and_then(|kind| Some(kind.accepts(kind.input(input)?, source_type))).unwrap_or(Ok(()))
    }

    /// The wire that replaces the output `source` if its node is removed: the wire into the input that this output is
    /// a modified version of.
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
