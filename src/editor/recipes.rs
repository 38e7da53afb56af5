//! Recipes in the editor: making one, entering and leaving it, and saving it to the library.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Editor;
use super::canvas::{Canvas, place_all};
use super::files::{self, Files};
use super::model::Model;
use crate::catalog::library;
use crate::graph::{Caller, Edit, MAX_DEPTH};
use crate::{Fault, Graph, Node, Result};

/// A graph that is set aside, with its history and unsaved changes, while one of its recipes is open.
pub struct Outer {
    model: Model,
    canvas: Canvas,
    files: Files,
    node: String,
    /// The recipe's file, unless it is built in.
    file: Option<PathBuf>,
}

impl Outer {
    pub fn parts(&mut self) -> (&mut Model, &mut Files) {
        (&mut self.model, &mut self.files)
    }
}

impl Model {
    /// The one selected node, if it is a recipe.
    pub fn selected_recipe(&self) -> Option<&str> {
        self.only_selected().filter(|name| self.kind_named(name).is_some_and(|kind| kind.is_recipe()))
    }

    /// Loads the recipe that a node uses. The graph of a built-in recipe has no file.
    fn recipe_of(&self, node: &str) -> Result<Graph> {
        let outer = self.graph();
        let name = &outer.nodes.get(node).ok_or_else(|| Fault::new("the node no longer exists"))?.kind;
        let found = crate::graph::Finder::default().find(name, outer.folder())?;
        let (kind, mut graph) =
            (found.kind, found.recipe.ok_or_else(|| Fault::new("the node is not a recipe"))?.graph.clone());
        if let Some(file) = graph.file().filter(|_| !kind.built_in) {
            return files::load(file);
        }
        graph.assume_file(None);
        graph.forget_lines();
        Ok(graph)
    }
}

impl Editor {
    pub(super) fn make_recipe(&mut self, path: &Path) {
        let file = if path.extension().is_some_and(|ending| ending == "ron") {
            path.to_owned()
        } else {
            path.with_added_extension("ron")
        };
        let (graph, real) = (self.model.graph(), file.canonicalize().ok());
        let open = self.outer.iter().filter_map(|outer| outer.model.graph().file().map(Path::to_owned));
        let mut used =
            open.chain(graph.file().map(Path::to_owned)).chain(self.model.results.health.files.iter().cloned());
        if real.is_some() && used.any(|used| used.canonicalize().ok() == real) {
            return self.model.show_refusal("No recipe was made: that file is open, or in use by this graph");
        }
        match graph.extract(self.model.selected(), &file) {
            Ok((mut recipe, edit)) => {
                place_all(&mut recipe);
                self.files.put(&mut self.model, file, recipe.to_text(), Some(edit));
            }
            Err(reason) => self.model.show_refusal(format!("No recipe was made: {reason}")),
        }
    }

    pub(super) fn enter_recipe(&mut self) {
        let Some(node) = self.model.selected_recipe().map(str::to_owned).filter(|_| self.outer.len() < MAX_DEPTH)
        else {
            return;
        };
        let mut graph = match self.model.recipe_of(&node) {
            Ok(graph) => graph,
            Err(error) => return self.model.show_error(error),
        };
        *graph.world_mut() = *self.model.graph().world();
        graph.caller = Some(Arc::new(Caller { graph: self.model.graph(), node: node.clone() }));
        let file = graph.file().map(Path::to_owned);
        let (files, mut model) =
            (self.files.nested(&self.model, file.as_deref()), Model::new(files::document(graph, true)));
        model.trail = [&self.model.trail[..], std::slice::from_ref(&node)].concat();
        let canvas = self.canvas.blank();
        let (model, canvas, files) = (
            std::mem::replace(&mut self.model, model),
            std::mem::replace(&mut self.canvas, canvas),
            std::mem::replace(&mut self.files, files),
        );
        self.outer.push(Outer { model, canvas, files, node, file });
        self.history.stop_comparing();
        self.preview.restart();
    }

    /// Returns to the outer graph. If the recipe was saved under another name, the entered node switches to that file.
    pub(super) fn leave_recipe(&mut self) {
        let Some(Outer { model, canvas, files, node, file }) = self.outer.pop() else { return };
        let saved = self.model.graph().file().map(Path::to_owned).filter(|saved| Some(saved) != file.as_ref());
        (self.model, self.canvas, self.files) = (model, canvas, files);
        self.model.forget_kinds();
        let graph = self.model.graph();
        if let Some((saved, old)) = saved.zip(graph.nodes.get(&node)) {
            let mut new: Node = old.clone();
            new.kind = graph.name_for(&saved);
            self.model.edit(Edit::Replace { name: node.clone(), node: new });
            self.model.show_notice(format!("\"{node}\" now uses {}", saved.display()));
        }
        self.history.stop_comparing();
        self.preview.restart();
    }

    /// Copies the selected recipe, or else the open one, to the user's library.
    pub(super) fn keep_in_library(&mut self) {
        let (graph, kind) = match self.model.selected_recipe() {
            Some(node) => (self.model.recipe_of(node), self.model.kind_named(node).map(|kind| kind.name.clone())),
            None => (Ok(Graph::clone(&self.model.graph())), self.model.trail.last().cloned()),
        };
        let mut graph = match graph {
            Ok(graph) => graph,
            Err(error) => return self.model.show_error(error),
        };
        let own = graph.file().and_then(Path::file_stem).map(|stem| stem.to_string_lossy().into_owned());
        let Some(name) = own.or(kind.map(|kind| format!("my_{kind}"))) else {
            return self.model.show_refusal("Save the recipe first, so that it has a name");
        };
        let file = library::within(self.files.data_folder()).join(format!("{name}.ron"));
        graph.move_to(Some(&file));
        self.files.put(&mut self.model, file, graph.to_text(), None);
    }
}
