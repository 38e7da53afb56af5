//! Changes one setting of a graph by name, from a value or from command-line text.

use std::path::Path;

use super::{Graph, Place};
use crate::catalog::{self, ParamType};
use crate::error::unknown;
use crate::syntax::{self, Reader};
use crate::{Fault, Result, Value};

impl Graph {
    /// Sets the graph parameter `"name"`, or a node's as `"node.param"`.
    ///
    /// Fails if there is no such graph parameter or node. The value is checked with the graph.
    pub fn set(&mut self, name: &str, value: impl Into<Value>) -> Result<()> {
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

    /// Like [`Graph::set`], reading `text` by the parameter's type, so that text needs no quotes
    /// and a pair no brackets. A file to read is taken relative to the working directory.
    pub(crate) fn set_from_text(&mut self, name: &str, text: &str) -> Result<()> {
        let types = self.types_behind(name);
        let holds_text = || self.parameters.get(name).is_some_and(|known| known.value.text().is_some());
        let value = if types.contains(&ParamType::File) {
            let path = std::path::absolute(text).map_err(|error| Fault::in_file(Path::new(text), error))?;
            Value::from(path.to_string_lossy().into_owned())
        } else if types.first().map_or_else(holds_text, |first| first.is_text()) {
            Value::from(text)
        } else {
            let read = |text: &str| Reader::new(None).value(&syntax::parse(text).ok()?);
            let listed = || read(&format!("[{text}]")).filter(|_| text.contains(','));
            // Text that is no value is passed on, for the check to name the type that it lacks.
            read(text).or_else(listed).unwrap_or_else(|| text.into())
        };
        let value = match (name.split_once('.'), value) {
            (Some(_), Value::Text(text)) => Value::Text(text.replace('$', "$$")),
            (_, value) => value,
        };
        if let Some((node, param)) = name.split_once('.') {
            self.lines.remove(&Place::Param(node.to_owned(), param.to_owned()));
        }
        self.set(name, value)
    }

    /// The type of `"node.param"`, or of each node parameter bound to the graph parameter `name`.
    fn types_behind(&self, name: &str) -> Vec<ParamType> {
        let type_of = |node: &str, param: &str| {
            let kind = catalog::find(&self.nodes.get(node)?.kind, self.folder(), &mut Vec::new()).ok()?;
            Some(kind.params[kind.param(param)?].param_type)
        };
        if let Some((node, param)) = name.split_once('.') {
            return type_of(node, param).into_iter().collect();
        }
        let binding = Value::Text(format!("${name}"));
        let params = self.nodes.iter().flat_map(|(name, node)| node.params.iter().map(move |param| (name, param)));
        params
            .filter(|(_, (_, value))| **value == binding)
            .filter_map(|(node, (param, _))| type_of(node, param))
            .collect()
    }
}
