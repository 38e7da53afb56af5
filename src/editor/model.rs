//! The state that the panels share: the document, the selection, and the preview's results.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Instant;

use super::commands::Command;
use super::document::Document;
use super::first_project::FirstProject;
use super::preview::Results;
use super::seeds::Seeds;
use super::tasks::Chore;
use super::toolbox::Toolbox;
use super::transport::Transport;
use crate::catalog::Kind;
use crate::catalog::search::Offer;
use crate::graph::{Edit, available_kinds, node_of};
use crate::{Error, Graph, Node};

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Selection {
    #[default]
    Nothing,
    Nodes(BTreeSet<String>),
    Frame(usize),
    /// The wire into an input of a node.
    Wire(String, String),
}

pub enum Message {
    Info(String),
    /// Why the editor refused to do something.
    Refusal(String),
    Error(Error),
}

/// A message that shows for a few seconds.
pub struct Notice {
    pub message: Message,
    pub since: Instant,
}

pub struct Model {
    pub document: Document,
    pub selection: Selection,
    /// The output that was last chosen, as `"node"` or `"node.output"`.
    pub chosen: Option<String>,
    /// The output that stays in view whatever is selected.
    pub pinned: Option<String>,
    pub results: Results,
    pub toolbox: Toolbox,
    pub transport: Transport,
    pub notice: Option<Notice>,
    /// The nodes that were entered to reach this recipe, the outermost first.
    pub trail: Vec<String>,
    pub seeds: Option<Seeds>,
    /// The kind whose page of help is open.
    pub help: Option<Arc<Kind>>,
    pub first_project: Option<FirstProject>,
    /// The freeze or pack that is running.
    pub task: Option<Chore>,
    /// The commands that panels have issued in this frame.
    pub commands: Vec<Command>,
    /// Kinds by name. Users' manifests are files, which are too slow to read in every frame.
    kinds: RefCell<HashMap<String, Option<Arc<Kind>>>>,
}

impl Model {
    pub fn new(document: Document) -> Self {
        Self {
            chosen: document.graph().first_shown(&document.graph().resolve()),
            document,
            selection: Selection::Nothing,
            pinned: None,
            results: Results::default(),
            toolbox: Toolbox::default(),
            transport: Transport::default(),
            notice: None,
            trail: Vec::new(),
            seeds: None,
            help: None,
            first_project: None,
            task: None,
            commands: Vec::new(),
            kinds: RefCell::default(),
        }
    }

    pub fn graph(&self) -> Arc<Graph> {
        self.document.graph().clone()
    }

    pub fn kind(&self, node: &Node) -> Option<Arc<Kind>> {
        let mut kinds = self.kinds.borrow_mut();
        let graph = self.document.graph();
        if !kinds.contains_key(&node.kind) {
            kinds.insert(node.kind.clone(), crate::graph::find_kind(&node.kind, graph.folder()).ok());
        }
        Some(graph.shaped(kinds[&node.kind].clone()?, node))
    }

    pub fn kind_named(&self, node: &str) -> Option<Arc<Kind>> {
        self.kind(self.document.graph().nodes.get(node)?)
    }

    /// The kinds that can be added: the built-in ones, the libraries' and the graph's own.
    pub fn offers(&self) -> Vec<Offer> {
        let graph = self.document.graph();
        available_kinds(graph.folder(), graph.nodes.values().map(|node| node.kind.clone()))
    }

    pub fn forget_kinds(&mut self) {
        self.kinds.get_mut().clear();
    }

    pub fn show_notice(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice { message: Message::Info(text.into()), since: Instant::now() });
    }

    pub fn show_refusal(&mut self, text: impl Into<String>) {
        let text = text.into();
        log::info!("{text}");
        self.notice = Some(Notice { message: Message::Refusal(text), since: Instant::now() });
    }

    pub fn show_error(&mut self, error: impl Into<Error>) {
        let error = error.into();
        log::warn!("{error}");
        self.notice = Some(Notice { message: Message::Error(error), since: Instant::now() });
    }

    /// Applies an edit, or shows why it is refused. New nodes become the selection, and a renamed node stays selected.
    pub fn edit(&mut self, edit: Edit) {
        let (before, renames) = (self.graph(), matches!(edit, Edit::Rename { .. }));
        match self.document.apply(edit) {
            Ok(()) => {
                self.notice.take_if(|notice| !matches!(notice.message, Message::Info(_)));
                self.follow(&before, renames);
            }
            Err(reason) => self.show_refusal(reason),
        }
    }

    /// Undoes or redoes a step.
    pub fn step_history(&mut self, step: fn(&mut Document)) {
        let before = self.graph();
        step(&mut self.document);
        self.follow(&before, before.nodes.len() == self.graph().nodes.len());
    }

    /// Lets `replace` switch to another version of the graph. The selection and the view are kept if their nodes still
    /// exist.
    pub fn replace_graph(&mut self, replace: impl FnOnce(&mut Document)) {
        let before = self.graph();
        replace(&mut self.document);
        self.forget_kinds();
        self.follow_added(&before, BTreeSet::new(), false);
    }

    /// Updates the selection, the pin and the chosen output after the graph `before` has been replaced.
    fn follow(&mut self, before: &Graph, renames: bool) {
        let added = self.graph().nodes.keys().filter(|name| !before.nodes.contains_key(*name)).cloned().collect();
        self.follow_added(before, added, renames);
    }

    /// The same. The nodes in `added` become the selection, unless the edit `renames`: then `added` is the new name.
    fn follow_added(&mut self, before: &Graph, added: BTreeSet<String>, renames: bool) {
        let graph = self.graph();
        let renamed = added.first().filter(|_| renames);
        let kept = |source: String| match renamed {
            _ if graph.nodes.contains_key(node_of(&source)) => Some(source),
            Some(name) => Some(format!("{name}{}", &source[node_of(&source).len()..])),
            None => None,
        };
        self.pinned = self.pinned.take().and_then(kept);
        // In place of a removed node, the view shows what fed it.
        let behind = |source: String| before.behind(&source).and_then(kept);
        self.chosen = self.chosen.take().and_then(|source| kept(source.clone()).or_else(|| behind(source)));
        self.chosen = self.chosen.take().or_else(|| graph.resolve().main_output());
        match self.selection.clone() {
            _ if !added.is_empty() && !renames => self.select(added),
            Selection::Nodes(names) => self.select(names.into_iter().filter_map(kept).collect()),
            Selection::Frame(index) if index < graph.frames.len() => {}
            _ => self.selection = Selection::Nothing,
        }
    }

    pub fn select(&mut self, names: BTreeSet<String>) {
        if self.selection != Selection::Nodes(names.clone()) {
            (self.toolbox.curve, self.toolbox.sketch_tool) = (None, None);
        }
        if let Some(only) =
            names.first().filter(|name| names.len() == 1 && self.chosen.as_deref().map(node_of) != Some(name))
        {
            self.chosen = Some(super::kinds::first_shown(self, only));
        }
        self.selection = if names.is_empty() { Selection::Nothing } else { Selection::Nodes(names) };
    }

    pub fn selected(&self) -> &BTreeSet<String> {
        static NONE: BTreeSet<String> = BTreeSet::new();
        if let Selection::Nodes(names) = &self.selection { names } else { &NONE }
    }

    pub fn only_selected(&self) -> Option<&str> {
        self.selected().first().filter(|_| self.selected().len() == 1).map(String::as_str)
    }

    /// The output in the view.
    pub fn shown(&self) -> Option<&str> {
        self.pinned.as_deref().or(self.chosen.as_deref())
    }

    /// Shows an output in the view. If the view is pinned, the pin moves to it.
    pub fn show(&mut self, source: String) {
        *if self.pinned.is_some() { &mut self.pinned } else { &mut self.chosen } = Some(source);
    }
}
