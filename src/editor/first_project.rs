//! The guided first project: a few steps from an empty graph to a heightmap. Each ends when the user has done it.

use egui::{Rect, RichText, Ui, vec2};

use super::commands::Command;
use super::kinds::{BIOME, ERODE, EXPORT, NOISE};
use super::{Editor, theme};
use crate::{Graph, Node};

#[derive(Clone, Copy)]
enum Goal {
    /// A node of the first kind, wired after one of the second.
    Add(&'static str, Option<&'static str>),
    /// A change to a setting of a node of this kind. The setting and value are an example.
    Change(&'static str, &'static str, f64),
    Save,
    Build,
}

const STEPS: [(&str, &str, Goal); 7] = [
    (
        "Make some land",
        "Every terrain is a graph of nodes. Press Tab, type \"noise\" and press Enter.",
        Goal::Add(NOISE, None),
    ),
    (
        "Shape it",
        "The selected node's settings are on the right. Drag height up to about 2000 m. Drag in the view to look around.",
        Goal::Change(NOISE, "height", 2000.0),
    ),
    (
        "Erode it",
        "With the noise node selected, press Tab and add \"erode\". A new node is wired after the selected one.",
        Goal::Add(ERODE, Some(NOISE)),
    ),
    (
        "Colour it",
        "Try the pictures under preset, and press C to compare with the input. Then, with erode selected, add \"biome\".",
        Goal::Add(BIOME, Some(ERODE)),
    ),
    (
        "Export the heights",
        "Click the erode node to select it, and add \"export\". Each export node writes one file.",
        Goal::Add(EXPORT, Some(ERODE)),
    ),
    ("Save the graph", "Choose Save in the File menu. Builds go into a folder beside the graph.", Goal::Save),
    ("Build", "Press Build at the top right, and then Build now.", Goal::Build),
];
const END: &str = "Your heightmap is built, and the build window says where it is. Next, press N to browse all the \
                   nodes, or select a node and press F1 to read about it.";

/// The user's place in the project.
#[derive(Default)]
pub struct FirstProject {
    step: usize,
}

fn nodes_of<'a>(graph: &'a Graph, kind: &'a str) -> impl Iterator<Item = (&'a String, &'a Node)> {
    graph.nodes.iter().filter(move |(_, node)| node.kind == kind)
}

impl Editor {
    fn has_reached(&self, goal: Goal) -> bool {
        let graph = self.model.graph();
        match goal {
            Goal::Add(kind, None) => nodes_of(&graph, kind).next().is_some(),
            Goal::Add(kind, Some(_)) => nodes_of(&graph, kind).any(|(_, node)| !node.inputs.is_empty()),
            // The step must not end in the middle of a drag.
            Goal::Change(kind, ..) => {
                !self.model.document.in_gesture() && nodes_of(&graph, kind).any(|(_, node)| !node.params.is_empty())
            }
            Goal::Save => graph.file().is_some(),
            Goal::Build => self.builder.has_built(),
        }
    }

    fn reach(&mut self, goal: Goal) {
        let graph = self.model.graph();
        let named = |kind| nodes_of(&graph, kind).next().map(|(name, _)| name.clone());
        match goal {
            Goal::Add(_, Some(needed)) | Goal::Change(needed, ..) if named(needed).is_none() => {
                self.model.show_refusal(format!("This step needs a node of the kind {needed}. Add one first."))
            }
            Goal::Add(kind, after) => self.canvas.add_after(&mut self.model, Node::new(kind), after.and_then(named)),
            Goal::Change(kind, param, value) => {
                named(kind).into_iter().for_each(|node| self.model.set(&node, param, value.into()))
            }
            Goal::Save => self.model.commands.push(Command::Save),
            Goal::Build => {
                self.builder.is_open = true;
                self.model.commands.push(Command::Build);
            }
        }
    }

    /// Shows the project's window in the corner of `area`, if the project has been started.
    pub(super) fn show_first_project(&mut self, context: &egui::Context, area: Rect) {
        let Some(FirstProject { mut step }) = self.model.first_project.take() else { return };
        while STEPS.get(step).is_some_and(|(.., goal)| self.has_reached(*goal)) {
            step += 1;
        }
        let mut is_open = true;
        let window = theme::window(context, "Your first terrain", &mut is_open);
        let shown = window.default_pos(area.left_top() + vec2(12.0, 42.0)).show(context, |ui| contents(ui, step));
        match (shown.and_then(|shown| shown.inner?), STEPS.get(step)) {
            (Some(Reply::DoIt), Some((.., goal))) => self.reach(*goal),
            (Some(Reply::Next), Some(_)) => step += 1,
            (Some(_), None) => is_open = false,
            (None, _) => {}
        }
        self.model.first_project = is_open.then_some(FirstProject { step });
    }
}

enum Reply {
    DoIt,
    Next,
}

fn contents(ui: &mut Ui, step: usize) -> Option<Reply> {
    ui.set_width(315.0);
    ui.add(egui::ProgressBar::new(step as f32 / STEPS.len() as f32).desired_height(4.0).fill(theme::ACCENT));
    let Some((title, text, _)) = STEPS.get(step) else {
        ui.label(END);
        return theme::main_button(ui, "Finish").clicked().then_some(Reply::Next);
    };
    ui.label(RichText::new(format!("Step {} of {}: {title}", step + 1, STEPS.len())).color(theme::ACCENT));
    ui.label(*text);
    let buttons = |ui: &mut Ui| {
        let do_it = ui.button("Do it for me").clicked().then_some(Reply::DoIt);
        do_it.or(ui.button("Skip").clicked().then_some(Reply::Next))
    };
    ui.horizontal(buttons).inner
}
