//! Changes one setting of a graph by name, from a value or from command-line text.

use std::path::Path;

use super::{Graph, Node, Place};
use crate::base::error::unknown;
use crate::catalog::{Kind, Param, ParamType};
use crate::syntax;
use crate::{Fault, Result, Value};

impl Node {
    /// Whether the node lists all the parameters of its kind, as a node that the editor added and saved does. A node
    /// saved by an earlier release also counts, though it lacks the few parameters that have been added since.
    pub(super) fn lists_all_params(&self, kind: &Kind) -> bool {
        let missing: Vec<_> = kind.params.iter().filter(|param| !self.params.contains_key(&param.name)).collect();
        3 * missing.len() < kind.params.len() && !missing.iter().any(|param| kind.presets_set(&param.name))
    }
}

impl Graph {
    /// Sets the graph parameter `"name"`, or a node's as `"node.param"`.
    ///
    /// Fails if there is no such graph parameter or node. The value is checked with the graph.
    pub fn set(&mut self, name: &str, value: impl Into<Value>) -> Result<()> {
        if let Some(node) = name.strip_suffix(".preset") {
            self.unpin_preset(node);
        }
        let missing = |message| Fault { file: self.file.clone(), ..Fault::new(message) };
        if let Some((node, param)) = name.split_once('.') {
            let Some(found) = self.nodes.get_mut(node) else {
                return Err(missing(unknown("node", node, self.nodes.keys())).into());
            };
            found.params.insert(param.to_owned(), value.into());
        } else {
            let Some(found) = self.parameters.get_mut(name) else {
                let message = unknown("graph parameter", name, self.parameters.keys());
                return Err(missing(message + " (a node's parameter is named NODE.PARAM)").into());
            };
            found.value = value.into();
        }
        Ok(())
    }

    /// A node that lists every parameter would override any new preset. This removes those of its values that only
    /// repeat its current preset.
    pub(super) fn unpin_preset(&mut self, name: &str) {
        let Some(kind) = self.nodes.get(name).and_then(|node| self.kind_of(node)) else { return };
        let Some(node) = self.nodes.get_mut(name) else { return };
        if node.lists_all_params(&kind) {
            let preset = node.params.get("preset").and_then(Value::text).map(str::to_owned);
            node.params.retain(|name, value| {
                !kind.presets_set(name) || kind.default_of(name, preset.as_deref()) != Some(value)
            });
        }
    }

    /// Like [`Graph::set`], but parses `text` according to the parameter's type, so that a string needs no quotes
    /// and a pair needs no brackets. The path of an input file is relative to `folder`.
    pub(crate) fn set_from_text(&mut self, name: &str, text: &str, folder: &Path) -> Result<()> {
        let types = self.param_types(name);
        let is_text_now = || self.parameters.get(name).is_some_and(|known| known.value.text().is_some());
        let value = if types.contains(&ParamType::File) && text != "auto" {
            let path =
                std::path::absolute(folder.join(text)).map_err(|error| Fault::in_file(Path::new(text), error))?;
            Value::from(path.to_string_lossy().into_owned())
        } else if types.first().map_or_else(is_text_now, |first| first.is_text()) {
            Value::from(text)
        } else {
            let read = syntax::parse_value;
            let listed = || read(&format!("[{text}]")).filter(|_| text.contains(','));
            // Text that does not parse is stored as text, so that checking reports the expected type.
            read(text).or_else(listed).unwrap_or_else(|| text.into())
        };
        let value = match (name.split_once('.'), value) {
            (Some(_), text @ Value::Text(_)) => text.escaped(),
            (_, value) => value,
        };
        if let Some((node, param)) = name.split_once('.') {
            self.lines.remove(&Place::Param(node.to_owned(), param.to_owned()));
        }
        self.set(name, value)
    }

    pub(crate) fn takes_number(&self, name: &str) -> bool {
        self.param_types(name).first() == Some(&ParamType::Number)
    }

    /// The type of `"node.param"`, or of each node parameter bound to the graph parameter `name`.
    fn param_types(&self, name: &str) -> Vec<ParamType> {
        let params = match name.split_once('.') {
            Some((node, param)) => self.declaration(node, param).into_iter().collect(),
            None => self.bound_to(name),
        };
        params.iter().map(|param: &Param| param.param_type).collect()
    }
}
