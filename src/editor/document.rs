//! The open graph, with its undo history and its snapshots.

use std::path::Path;
use std::sync::Arc;

use super::history::{self, Snapshots};
use crate::Graph;
use crate::graph::Edit;

/// Each undo step stores a whole graph, so the number of steps is limited.
const MAX_STEPS: usize = 500;

/// A change that can be undone or redone.
struct Step {
    /// The graph that undoing or redoing it brings back.
    graph: Arc<Graph>,
    label: String,
}

pub struct Document {
    graph: Arc<Graph>,
    undo: Vec<Step>,
    redo: Vec<Step>,
    pub snapshots: Snapshots,
    /// What the current gesture, such as a drag, is changing, and the graph before the gesture began.
    gesture: Option<(String, Arc<Graph>)>,
    /// The graph as it was opened or last saved; none for recovered work.
    saved: Option<Arc<Graph>>,
    /// Whether the file has been removed or changed, so that it no longer contains the saved graph.
    pub is_file_stale: bool,
}

/// What an edit changes. Consecutive edits form one gesture only while this stays the same.
fn subject(edit: &Edit) -> String {
    match edit {
        Edit::Param { node, param, .. } => format!("{node}.{param}"),
        Edit::Parameter { name, .. } => format!("${name}"),
        // A drag on the canvas may end in rewiring.
        Edit::Move(_) | Edit::All(_) => String::new(),
        other => format!("{:?}", std::mem::discriminant(other)),
    }
}

/// Whether a node has moved or a frame has changed. A frame only makes sense if the nodes in it keep their positions.
fn is_rearranged(before: &Graph, after: &Graph) -> bool {
    let has_moved = |(name, position)| after.layout.get::<String>(name).is_some_and(|now| now != position);
    before.frames != after.frames || before.layout.iter().any(has_moved)
}

impl Step {
    /// Puts its graph in the place of `present`, and becomes the step that leads back.
    fn taken(self, present: &mut Arc<Graph>) -> Self {
        Self { graph: std::mem::replace(present, self.graph), label: self.label }
    }
}

impl Document {
    pub fn new(graph: Graph, is_saved: bool) -> Self {
        let graph = Arc::new(graph);
        let saved = is_saved.then(|| graph.clone());
        let snapshots = graph.file().map(Snapshots::load).unwrap_or_default();
        Self { saved, graph, snapshots, undo: Vec::new(), redo: Vec::new(), gesture: None, is_file_stale: false }
    }

    pub fn graph(&self) -> &Arc<Graph> {
        &self.graph
    }

    /// Applies an edit as part of the current gesture. The error is the reason why it cannot be applied.
    pub fn apply(&mut self, edit: Edit) -> Result<(), String> {
        let subject = subject(&edit);
        let mut edited = self.graph.edited(edit)?;
        edited.has_automatic_layout = edited.has_automatic_layout && !is_rearranged(&self.graph, &edited);
        if self.gesture.as_ref().is_some_and(|(open, _)| *open != subject) {
            self.end_gesture();
        }
        self.gesture.get_or_insert_with(|| (subject, self.graph.clone()));
        self.graph = Arc::new(edited);
        Ok(())
    }

    pub fn in_gesture(&self) -> bool {
        self.gesture.is_some()
    }

    /// Turns the edits since the last call into one undo step, unless they changed nothing.
    pub fn end_gesture(&mut self) {
        if let Some((_, before)) = self.gesture.take() {
            self.record(before, None);
        }
    }

    /// Records the change since `before` as an undo step. Without a label, the step is named by what it changed.
    fn record(&mut self, before: Arc<Graph>, label: Option<String>) {
        if before.same_as(&self.graph) {
            // Dragging a node back to where it was must not cause the layout to be saved.
            if before.has_automatic_layout != self.graph.has_automatic_layout {
                self.graph = before;
            }
        } else {
            let label = label.unwrap_or_else(|| history::describe(&before, &self.graph));
            self.undo.push(Step { graph: before, label });
            self.undo.drain(..self.undo.len().saturating_sub(MAX_STEPS));
            self.redo.clear();
        }
    }

    pub fn can_undo(&self) -> bool {
        !self.undo.is_empty() || self.in_gesture()
    }

    pub fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    pub fn undo(&mut self) {
        self.end_gesture();
        self.redo.extend(self.undo.pop().map(|step| step.taken(&mut self.graph)));
    }

    pub fn redo(&mut self) {
        self.end_gesture();
        self.undo.extend(self.redo.pop().map(|step| step.taken(&mut self.graph)));
    }

    /// The label of the oldest state, and then that of each step, whether it is done or undone.
    pub fn step_labels(&self) -> Vec<&str> {
        let steps = self.undo.iter().chain(self.redo.iter().rev());
        ["Start"].into_iter().chain(steps.map(|step| step.label.as_str())).collect()
    }

    pub fn steps_done(&self) -> usize {
        self.undo.len()
    }

    /// Undoes or redoes steps until this many are done.
    pub fn go_to_step(&mut self, steps_done: usize) {
        self.end_gesture();
        (steps_done..self.undo.len()).for_each(|_| self.undo());
        (self.undo.len()..steps_done).for_each(|_| self.redo());
    }

    /// Replaces the graph with a snapshot's, as a step that can be undone.
    pub fn return_to(&mut self, snapshot: &Graph, label: String) {
        let mut graph = snapshot.clone();
        // A recipe that was entered runs in its caller's world.
        graph.caller = self.graph.caller.clone();
        if graph.caller.is_some() {
            *graph.world_mut() = *self.graph.world();
        }
        self.replace(graph, label);
    }

    fn replace(&mut self, graph: Graph, label: String) {
        self.end_gesture();
        let before = std::mem::replace(&mut self.graph, Arc::new(graph));
        self.record(before, Some(label));
    }

    pub fn saved(&self) -> Option<&Graph> {
        self.saved.as_deref()
    }

    /// Whether the graph differs from how it was opened or last saved.
    pub fn has_edits(&self) -> bool {
        !self.saved.as_ref().is_some_and(|saved| Arc::ptr_eq(saved, &self.graph) || saved.same_as(&self.graph))
    }

    /// Whether closing the document would lose anything.
    pub fn has_changes(&self) -> bool {
        self.is_file_stale || self.has_edits() || self.snapshots.has_unstored()
    }

    /// Replaces the graph with the one now in its file, as a step that can be undone.
    pub fn reload(&mut self, graph: Graph) {
        self.replace(graph, "Reload the file".to_owned());
        (self.saved, self.is_file_stale) = (Some(self.graph.clone()), false);
    }

    /// Records that the graph was saved as `file`.
    pub fn saved_as(&mut self, file: &Path) {
        self.end_gesture();
        if self.graph.file() != Some(file) {
            // The history moves too, so that undoing does not restore paths relative to the old folder.
            let steps = self.undo.iter_mut().chain(&mut self.redo).map(|step| &mut step.graph);
            for graph in steps.chain([&mut self.graph]) {
                Arc::make_mut(graph).move_to(Some(file));
            }
            self.snapshots.move_to(file);
        }
        (self.saved, self.is_file_stale) = (Some(self.graph.clone()), false);
    }

    pub fn name(&self) -> String {
        self.graph
            .file()
            .and_then(Path::file_name)
            .map_or("Untitled".into(), |name| name.to_string_lossy().into_owned())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::base::embedded;
    use crate::graph::{Frame, node_of};
    use crate::{Node, Value, World};

    /// An edit of `graph`, possible or not, chosen by four random numbers.
    fn edit(graph: &Graph, [which, a, b, c]: [usize; 4]) -> Edit {
        let pick = |names: Vec<&String>, choice: usize| {
            names.get(choice % names.len().max(1)).map_or("gone".to_owned(), |name| (*name).clone())
        };
        let (node, other) = (pick(graph.nodes.keys().collect(), a), pick(graph.nodes.keys().collect(), b));
        let kind = graph.nodes.get(&node).and_then(|node| graph.kind_of(node));
        let input = pick(kind.iter().flat_map(|kind| &kind.inputs).map(|input| &input.name).collect(), c);
        let param = pick(kind.iter().flat_map(|kind| &kind.params).map(|param| &param.name).collect(), c);
        let (parameter, position) = (pick(graph.parameters.keys().collect(), a), [b as f64 - 7.5, c as f64]);
        let text = ["plain", "a \"quote\" // and\n\\ a line", "$$5 ⛰\u{7}", "n_2"][c % 4].to_owned();
        let new = &crate::graph::built_in_kinds()[a % crate::graph::built_in_kinds().len()].name;
        match which {
            0 | 1 => Edit::Add { name: graph.free_name(new), node: Node::new(new), position },
            2 => Edit::Remove([node, other].into()),
            3 => Edit::Paste {
                part: Box::new(Graph::parse(&graph.copy(&[node, other].into())).unwrap()),
                offset: position,
            },
            4 => Edit::Rename { from: node, to: text },
            5 => Edit::Move(vec![(node, position)]),
            6 => Edit::Bypass { node, bypassed: b % 2 == 0 },
            7 | 8 => Edit::Wire { node, input, source: (b % 5 > 0).then_some(other) },
            9 => Edit::Insert { node: other, before: node, input },
            10 => Edit::Param {
                node,
                param,
                value: [None, Some(Value::from(b as f64 / 7.0)), Some(text.into())][b % 3].clone(),
            },
            11 => Edit::Preset { node, preset: "alpine".to_owned() },
            12 => Edit::Expose { node, param },
            13 => Edit::Parameter { name: parameter, value: (b as f64).into() },
            14 => Edit::RenameParameter { from: parameter, to: text },
            15 => Edit::RemoveParameter(parameter),
            16 => Edit::World(World { seed: a as u64, sea_level: (b % 2 == 0).then_some(0.25), ..*graph.world() }),
            17 => Edit::Frame {
                index: a % 3,
                frame: (b % 3 > 0).then(|| Frame { note: text, position, ..Frame::default() }),
            },
            _ => Edit::All(vec![edit(graph, [a % 18, b, c, a]), edit(graph, [b % 18, c, a, b])]),
        }
    }

    proptest! {
        #![proptest_config(Config { cases: 96, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

        #[test]
        fn any_run_of_edits_undone_restores_the_document(
            steps in prop::collection::vec(([0..19usize, 0..99usize, 0..99usize, 0..99usize], any::<bool>()), 1..40),
        ) {
            let island = embedded::examples().find(|(name, _)| *name == "island").unwrap().1;
            let mut document = Document::new(Graph::parse(island).unwrap(), true);
            let first = document.graph().to_text();
            for (choices, ends) in steps {
                let before = document.graph().clone();
                if document.apply(edit(&before, choices)).is_err() {
                    prop_assert!(Arc::ptr_eq(&before, document.graph()));
                }
                if ends {
                    document.end_gesture();
                }
                // No edit leaves a dangling wire, a cycle or a binding to a missing parameter.
                let graph = document.graph();
                for (name, node) in &graph.nodes {
                    let sources = || node.inputs.values().map(|source| node_of(source));
                    prop_assert!(sources().all(|source| graph.nodes.contains_key(source)));
                    prop_assert!(!graph.upstream(sources()).contains(name.as_str()));
                    prop_assert!(node.params.values().all(|value| graph.bound(value).is_ok()));
                }
            }
            let last = document.graph().to_text();
            prop_assert_eq!(&Graph::parse(&last).unwrap().to_text(), &last);
            while document.can_undo() {
                document.undo();
            }
            prop_assert_eq!(document.graph().to_text(), first);
            prop_assert!(!document.has_changes());
            while document.can_redo() {
                document.redo();
            }
            prop_assert_eq!(document.graph().to_text(), last);
        }
    }
}
