//! Saves a graph by patching the text that it was read from, so that a diff of the file shows only the edits.
//!
//! A graph keeps that text through any number of edits and saves. Each save reads the text again, compares the
//! result with the graph, and changes the text where they differ. Undoing an edit therefore restores the original
//! bytes. The new text is read back and compared with the graph before it is used.

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::Path;

use super::write::Excerpts;
use super::{Graph, Node, Origin, read};
use crate::syntax::Source;
use crate::{Fault, FaultKind, Result, Value, formats};

impl Graph {
    /// Writes the graph to a file. In another folder, the graph's paths are changed to name the same files.
    ///
    /// A graph that was loaded or parsed keeps its text, with its order, comments, formatting and encoding, and only
    /// what was changed is rewritten. A node that was added is written with all its parameters, so that the file keeps
    /// its meaning if a default changes in a later release.
    ///
    /// Fails, and leaves the file as it was, if the graph contains something that a file cannot, such as a NaN or
    /// provided data.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        formats::save_user_file(path.as_ref(), &self.bytes_at(path.as_ref())?)
    }

    /// The bytes that [`Graph::save`] would write to `file`.
    pub(crate) fn bytes_at(&self, file: &Path) -> Result<Vec<u8>> {
        if let Some(output) = self.provided().first() {
            let message =
                format!("\"{output}\" gives data from memory, which a graph file cannot hold; withdraw it first");
            return Err(Fault::in_file(file, message).with_kind(FaultKind::HasProvidedData).into());
        }
        let mut moved = self.clone();
        moved.move_to(Some(file));
        let (source, read_back) = moved.write();
        let unreadable = |reason| Fault::in_file(file, format!("the saved graph could not be opened again: {reason}"));
        read_back.map_err(unreadable)?;
        Ok(source.to_bytes())
    }

    /// The graph's text, even if that cannot be read back.
    pub(crate) fn to_source(&self) -> Source {
        self.write().0
    }

    pub(crate) fn to_text(&self) -> String {
        self.to_source().text
    }

    /// A new text with only the parameters that are set, for a generated graph that people are meant to read.
    pub(crate) fn to_brief_text(&self) -> String {
        Source::printed(&self.to_form()).text
    }

    /// The graph's text, and whether it reads back as the graph.
    fn write(&self) -> (Source, Result<(), String>) {
        let original = self.original();
        let wanted = self.as_written(original.as_ref());
        let source = match self.source.as_deref().zip(original) {
            Some((source, original)) => source.patched(&original.to_form(), &wanted.to_form()),
            None => Source::printed(&wanted.to_form()),
        };
        if wanted.check_text(&source).is_ok() {
            return (source, Ok(()));
        }
        let source = wanted.rewritten();
        let read_back = wanted.check_text(&source);
        (source, read_back)
    }

    /// The graph as its text describes it, before any edit.
    fn original(&self) -> Option<Self> {
        let mut original = read::without_checking(self.source.clone()?, None).ok()?;
        original.pack_strokes();
        Some(original)
    }

    /// The graph that the saved file should read back as.
    fn as_written(&self, original: Option<&Self>) -> Self {
        let mut wanted = self.clone();
        for node in wanted.nodes.values_mut() {
            let written = original.zip(node.origin.name_in(self.source.as_ref()));
            let defaults = self.defaults_to_write(node, written.and_then(|(original, name)| original.nodes.get(name)));
            node.params.extend(defaults);
            node.provided.clear();
        }
        wanted.pack_strokes();
        let Some(original) = original else { return wanted };
        // A recipe that was opened from a node is shown in that node's world, which is not an edit of the recipe.
        if self.caller.as_ref().is_some_and(|caller| caller.graph.world == self.world) {
            wanted.world = original.world;
        }
        if self.has_automatic_layout {
            wanted.layout.retain(|name, _| {
                match self.nodes.get(name).and_then(|node| node.origin.name_in(self.source.as_ref())) {
                    Some(written) => original.layout.contains_key(written),
                    None => !original.layout.is_empty(),
                }
            });
        }
        // The editor drops positions that name no node. The file keeps them.
        let is_unused = |name: &String| !original.nodes.contains_key(name) && !self.nodes.contains_key(name);
        let unused = original.layout.iter().filter(|(name, _)| is_unused(name));
        wanted.layout.extend(unused.map(|(name, position)| (name.clone(), *position)));
        wanted
    }

    /// The defaults that are written for parameters that `node` does not set. `written` is the node in the text.
    ///
    /// A new node gets all of them, so that the file keeps its meaning if a default ever changes. A node that the text
    /// lists in full stays so when a parameter is reset. Any other node gets none, and neither does a user's recipe,
    /// so that editing the recipe updates its uses.
    fn defaults_to_write(&self, node: &Node, written: Option<&Node>) -> BTreeMap<String, Value> {
        // A node that has become another built-in kind counts as new.
        let written = written.filter(|written| written.kind == node.kind || node.built_in_kind().is_none());
        if written.is_some_and(|written| written.params.keys().all(|name| node.params.contains_key(name))) {
            return BTreeMap::new();
        }
        let kind = self.kind_of(node).filter(|kind| kind.built_in || !kind.is_recipe());
        let Some(kind) = kind.filter(|kind| written.is_none_or(|written| written.lists_all_params(kind))) else {
            return BTreeMap::new();
        };
        // While the preset is a graph parameter, the parameters that presets set have no single value to write.
        let preset_varies = node.params.get("preset").is_some_and(|preset| preset.binding().is_some());
        let preset = self.preset_of(node);
        let is_wanted = |name: &&String| {
            !(node.params.contains_key(*name) || preset_varies && kind.presets_set(name))
                && written.is_none_or(|written| written.params.contains_key(*name))
        };
        let names = kind.params.iter().map(|param| &param.name).filter(is_wanted);
        names.filter_map(|name| Some((name.clone(), kind.default_of(name, preset.as_deref())?.escaped()))).collect()
    }

    /// Checks that `source` reads back as this graph.
    fn check_text(&self, source: &Source) -> Result<(), String> {
        let mut found = read::without_checking(source.clone().into(), None).map_err(|error| error.to_string())?;
        if let Some(fault) = found.read_faults.first() {
            return Err(Fault { line: None, ..fault.clone() }.to_string());
        }
        found.pack_strokes();
        // The editor also packs strokes that reading does not, such as those given to a recipe.
        if found.has_same_content(self) || found.with_strokes_listed().has_same_content(&self.with_strokes_listed()) {
            Ok(())
        } else {
            Err("one of its values cannot be written in a graph file".to_owned())
        }
    }

    fn with_strokes_listed(&self) -> Self {
        let mut graph = self.clone();
        let of_nodes = graph.nodes.values_mut().flat_map(|node| node.params.values_mut());
        for value in of_nodes.chain(graph.parameters.values_mut().map(|parameter| &mut parameter.value)) {
            if let Value::Strokes(strokes) = value {
                *value = strokes.to_list();
            }
        }
        graph
    }

    /// The last resort for a text that cannot be patched: a new text, with all the comments at its top.
    fn rewritten(&self) -> Source {
        let mut comments = self.source.as_deref().map(Source::comments).unwrap_or_default();
        let mut graph = Self { source: None, ..self.clone() };
        let mut detach = |field, origins: &mut dyn Iterator<Item = &mut Origin>| {
            let mut excerpts = Excerpts::of_field(field);
            for origin in origins {
                if origin.name_in(self.source.as_ref()).is_none() {
                    comments.extend(excerpts.get(origin).into_iter().flat_map(|own| own.comments()).map(str::to_owned));
                }
                origin.entry = None;
            }
        };
        detach("parameters", &mut graph.parameters.values_mut().map(|parameter| &mut parameter.origin));
        detach("nodes", &mut graph.nodes.values_mut().map(|node| &mut node.origin));
        let heading: String = comments.into_iter().map(|comment| comment + "\n").collect();
        let text = heading + &graph.to_brief_text();
        match &self.source {
            Some(source) => source.replaced(text),
            None => Source::new(text),
        }
    }
}
