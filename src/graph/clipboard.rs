//! Copies nodes out of a graph as a graph of their own, and pastes them into another.

use std::collections::{BTreeMap, BTreeSet};

use super::{Graph, Node, Parameter, node_of};

/// Returns `wanted` if it is not `taken`, and otherwise the first free name of `wanted_2`, `wanted_3` and so on.
pub(crate) fn free_name(wanted: &str, taken: impl Fn(&str) -> bool) -> String {
    let stem = wanted.rsplit_once('_').filter(|(stem, number)| !stem.is_empty() && number.parse::<u32>().is_ok());
    let stem = stem.map_or(wanted, |(stem, _)| stem);
    let mut names = std::iter::once(wanted.to_owned()).chain((2..).map(|number| format!("{stem}_{number}")));
    names.find(|name| !taken(name)).unwrap_or_default()
}

/// The wire `source` with its node renamed to `name`.
pub(super) fn with_node(source: &str, name: &str) -> String {
    format!("{name}{}", &source[node_of(source).len()..])
}

impl Graph {
    /// An unused node name based on `wanted`.
    pub(crate) fn free_name(&self, wanted: &str) -> String {
        free_name(wanted, |name| self.nodes.contains_key(name))
    }

    /// A graph of the named nodes and the graph parameters that they bind. Wires from other nodes are kept.
    pub(crate) fn part<S: AsRef<str>>(&self, names: impl IntoIterator<Item = S>) -> Self {
        let mut part = Self { file: self.file.clone(), ..Self::new(self.world) };
        for (name, node) in names.into_iter().filter_map(|name| self.nodes.get_key_value(name.as_ref())) {
            part.layout.extend(self.layout.get(name).map(|position| (name.clone(), *position)));
            let bound = node.bindings().into_iter().filter_map(|name| self.parameters.get_key_value(&name));
            part.parameters.extend(bound.map(|(name, parameter)| (name.clone(), parameter.clone())));
            part.nodes.insert(name.clone(), node.clone());
        }
        part
    }

    /// The named nodes as the text of a graph, with their comments. Paths are absolute, so it works in any folder.
    pub(crate) fn copy(&self, names: &BTreeSet<String>) -> String {
        let mut part = self.part(names);
        for node in part.nodes.values_mut() {
            node.inputs.retain(|_, source| names.contains(node_of(source)));
        }
        part.move_to(None);
        part.to_text()
    }

    /// Adds the nodes of `part`, moved by `offset` and renamed if their names are taken.
    /// A graph parameter that this graph already has keeps its value.
    pub(super) fn paste(&mut self, mut part: Self, offset: [f64; 2]) {
        if part.file != self.file {
            part.move_to(self.file());
        }
        part.pack_strokes();
        let mut names = BTreeMap::new();
        let mut nodes: Vec<_> = part.nodes.iter().collect();
        nodes.sort_by_key(|(_, node)| node.origin.serial);
        for (name, node) in nodes {
            let reserved = |free: &str| free != name && part.nodes.contains_key(free);
            let new = free_name(name, |free| self.nodes.contains_key(free) || reserved(free));
            let position = part.layout.get(name).map(|[x, y]| [x + offset[0], y + offset[1]]);
            self.layout.extend(position.map(|position| (new.clone(), position)));
            self.nodes.insert(new.clone(), Node { origin: node.origin.copied(), ..node.clone() });
            names.insert(name.as_str(), new);
        }
        for name in names.values() {
            for source in self.nodes.get_mut(name).into_iter().flat_map(|node| node.inputs.values_mut()) {
                if let Some(new) = names.get(node_of(source)) {
                    *source = with_node(source, new);
                }
            }
            self.free_export_path(name);
        }
        let mut parameters: Vec<_> = part.parameters.into_iter().collect();
        parameters.sort_by_key(|(_, parameter)| parameter.origin.serial);
        for (name, parameter) in parameters {
            self.parameters.entry(name).or_insert(Parameter { origin: parameter.origin.copied(), ..parameter });
        }
    }

    /// Adds a number to the path of the export `name` if another export writes to the same path.
    pub(super) fn free_export_path(&mut self, name: &str) {
        let path_of = |name: &str| {
            let node = self.nodes.get(name).filter(|node| node.is_export())?;
            node.params.get("path").filter(|path| path.binding().is_none())?.text()
        };
        let Some(path) = path_of(name) else { return };
        let (stem, ending) = path.split_at(path.rfind('.').unwrap_or(path.len()));
        let taken: BTreeSet<_> =
            self.nodes.keys().filter(|other| *other != name).filter_map(|other| path_of(other)).collect();
        let path = format!("{}{ending}", free_name(stem, |stem| taken.contains(&*format!("{stem}{ending}"))));
        self.nodes.get_mut(name).map(|node| node.params.insert("path".to_owned(), path.into()));
    }
}
