//! Settings of the whole graph, which nodes bind as `"$name"`.

use std::collections::BTreeSet;

use super::{Graph, Node, Origin};
use crate::Value;
use crate::base::error::unknown;
use crate::catalog::{Param, ParamType};
use crate::drawing::Strokes;

#[derive(Debug, Clone, PartialEq)]
pub struct Parameter {
    pub value: Value,
    /// Values outside this range are errors.
    pub range: Option<[f64; 2]>,
    /// The ends of the slider, if they differ from `range`.
    pub slider: Option<[f64; 2]>,
    pub unit: String,
    pub help: String,
    pub(super) origin: Origin,
}

impl Parameter {
    /// The declaration of a node parameter bound to this one, overridden by this one's range, slider, unit and help.
    pub fn shown_as(&self, bound: &Param) -> Param {
        let [low, high] = bound.hard_range();
        let range = self.range.map(|range| range.map(|end| end.max(low).min(high)));
        let or = |own: &String, other: &String| if own.is_empty() { other.clone() } else { own.clone() };
        Param {
            range: self.slider.or(range).or(bound.range),
            limits: range.or(bound.limits),
            unit: or(&self.unit, &bound.unit),
            help: or(&self.help, &bound.help),
            ..bound.clone()
        }
    }
}

impl Node {
    /// The graph parameters that the node binds.
    pub(super) fn bindings(&self) -> BTreeSet<String> {
        let mut names = BTreeSet::new();
        for value in self.params.values() {
            value.clone().for_each_leaf(&mut |leaf| names.extend(leaf.binding().map(str::to_owned)));
        }
        names
    }
}

impl Graph {
    /// The value with each `"$name"` replaced by that graph parameter, and `$$` by a dollar.
    pub(crate) fn bound(&self, value: &Value) -> Result<Value, String> {
        if let Some(name) = value.binding() {
            let found = self.parameters.get(name).map(|parameter| parameter.value.clone());
            return found.ok_or_else(|| unknown("graph parameter", name, self.parameters.keys()));
        }
        Ok(match value {
            Value::Text(text) => Value::Text(text.replace("$$", "$")),
            Value::List(items) => Value::List(items.iter().map(|item| self.bound(item)).collect::<Result<_, _>>()?),
            other => other.clone(),
        })
    }

    /// Converts each valid list of strokes to [`Value::Strokes`], which is quick to copy and compare.
    pub(crate) fn pack_strokes(&mut self) {
        for node in self.nodes.values_mut() {
            let mut params = node.built_in_kind().into_iter().flat_map(|kind| &kind.params);
            let strokes = params.find(|param| param.param_type == ParamType::Strokes);
            let Some(written) = strokes.and_then(|param| node.params.get_mut(&param.name)) else { continue };
            let bound = written.binding().and_then(|name| self.parameters.get_mut(name));
            let value = bound.map_or(written, |parameter| &mut parameter.value);
            if let Ok(strokes) = Strokes::read(value) {
                *value = Value::Strokes(strokes);
            }
        }
    }

    /// The name of the node's preset, if it sets one.
    pub(crate) fn preset_of(&self, node: &Node) -> Option<String> {
        Some(self.bound(node.params.get("preset")?).ok()?.text()?.to_owned())
    }

    /// The declaration of a node's parameter in its kind's manifest.
    pub(super) fn declaration(&self, node: &str, param: &str) -> Option<Param> {
        let kind = self.kind_of(self.nodes.get(node)?)?;
        Some(kind.params[kind.param(param)?].clone())
    }

    /// The node and parameter names of each value that is exactly `"$name"`.
    pub(crate) fn users_of<'a>(&'a self, name: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.nodes.iter().flat_map(move |(node_name, node)| {
            let bound = node.params.iter().filter(move |(_, value)| value.binding() == Some(name));
            bound.map(move |(param, _)| (node_name.as_str(), param.as_str()))
        })
    }

    pub(super) fn bound_to(&self, name: &str) -> Vec<Param> {
        self.users_of(name).filter_map(|(node, param)| self.declaration(node, param)).collect()
    }

    /// Puts `value` wherever a node binds `name`.
    pub(super) fn replace_binding(&mut self, name: &str, value: &Value) {
        for written in self.nodes.values_mut().flat_map(|node| node.params.values_mut()) {
            written.for_each_leaf(&mut |leaf| {
                if leaf.binding() == Some(name) {
                    *leaf = value.clone();
                }
            });
        }
    }
}
