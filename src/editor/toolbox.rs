//! The state of the drawing tools, which the inspector and the view share. None of it is saved.

use std::sync::Arc;

use glam::{Affine2, Vec2};

use super::model::Model;
use super::preview::Guide;
use super::theme;
use crate::Value;
use crate::catalog::{Layer, Param, ParamType};
use crate::drawing::{Curve, Meaning, Role, Strokes, Tool, tidy};
use crate::graph::Edit;

/// Where a copy of a curve lies from the curve, in fractions of the world's longer side.
const COPY_OFFSET: Vec2 = Vec2::new(0.05, -0.05);

/// What the pointer does in the view while a sketch is selected.
#[derive(Clone, Copy, PartialEq)]
pub enum SketchTool {
    Corners,
    Correct(Meaning),
}

pub struct Toolbox {
    pub tool: Tool,
    /// As a fraction of the world's longer side.
    pub radius: f64,
    pub strength: f64,
    pub falloff: f64,
    /// The role of the next curve.
    pub role: Role,
    /// The curve being edited, and its chosen point.
    pub curve: Option<(usize, usize)>,
    /// Whether a click adds a point to the end of that curve.
    pub extending: bool,
    pub picture_opacity: f32,
    pub sketch_tool: Option<SketchTool>,
}

impl Default for Toolbox {
    fn default() -> Self {
        Self {
            tool: Tool::Raise,
            radius: 0.05,
            strength: 0.5,
            falloff: 1.0,
            role: Role::Ridge,
            curve: None,
            extending: false,
            picture_opacity: 0.35,
            sketch_tool: None,
        }
    }
}

impl Toolbox {
    /// The tools that a strokes parameter offers. Switches to the first of them if the current tool is not offered.
    pub fn tools_of(&mut self, param: &Param) -> Vec<Tool> {
        let tools: Vec<_> = param
            .choices
            .iter()
            .filter_map(|choice| Tool::NAMES.iter().find(|(name, _)| name == choice))
            .map(|(_, tool)| *tool)
            .collect();
        if !tools.contains(&self.tool) {
            self.tool = tools.first().copied().unwrap_or(self.tool);
        }
        tools
    }
}

pub fn role_color(role: Role) -> egui::Color32 {
    theme::srgb(role.color())
}

/// A corner of a sketch's paper, as a parameter value.
pub fn corner_value(corner: glam::Vec2) -> Value {
    (tidy(corner.x, 10.0), tidy(corner.y, 10.0)).into()
}

impl Model {
    /// The picture and lines of the one selected node, once they are known.
    pub fn selected_guide(&self) -> Option<Arc<Guide>> {
        self.results.guide.clone().filter(|guide| Some(&*guide.node) == self.only_selected())
    }

    /// A node's value for a parameter: its own, a graph parameter's, or the default.
    pub fn value(&self, node: &str, param: &str) -> Option<Value> {
        let graph = self.document.graph();
        let node = graph.nodes.get(node)?;
        match node.params.get(param) {
            Some(written) => graph.bound(written).ok(),
            None => self.kind(node)?.default_of(param, graph.preset_of(node).as_deref()).cloned(),
        }
    }

    /// Sets a node's parameter, or the graph parameter that it is bound to.
    pub fn set(&mut self, node: &str, param: &str, value: Value) {
        self.edit(self.setting(node, param, value));
    }

    /// The same for several parameters, as one undo step.
    pub fn set_all<'a>(&mut self, node: &str, values: impl Iterator<Item = (&'a str, Value)>) {
        self.edit(Edit::All(values.map(|(param, value)| self.setting(node, param, value)).collect()));
    }

    pub fn setting(&self, node: &str, param: &str, value: Value) -> Edit {
        match self.document.graph().nodes.get(node).and_then(|node| node.params.get(param)?.binding()) {
            Some(name) => Edit::Parameter { name: name.to_owned(), value },
            None => Edit::Param { node: node.to_owned(), param: param.to_owned(), value: Some(value.escaped()) },
        }
    }

    /// The one selected node and its parameter of this type, if it has one.
    pub fn drawn_on(&self, param_type: ParamType) -> Option<(String, Param)> {
        let node = self.only_selected()?;
        let param = self.kind_named(node)?.params.iter().find(|param| param.param_type == param_type)?.clone();
        Some((node.to_owned(), param))
    }

    pub fn strokes(&self, node: &str, param: &str) -> Option<Strokes> {
        Strokes::read(&self.value(node, param)?).ok()
    }

    /// Whether the curves of the selected node have roles, such as ridge and river. Those are what a guide layer is made
    /// from. Without one, curves are only routes.
    pub fn draws_roles(&self) -> bool {
        let kind = self.only_selected().and_then(|node| self.kind_named(node));
        kind.is_some_and(|kind| kind.outputs.iter().any(|output| output.layer == Some(Layer::Guide)))
    }

    /// Adds a copy of the chosen curve beside it, and chooses that. Returns `None` if no curve is chosen.
    pub fn duplicate_curve(&mut self) -> Option<()> {
        let ((node, param), (index, _)) = (self.drawn_on(ParamType::Curves)?, self.toolbox.curve?);
        let (mut curves, span) = (self.curves(&node, &param.name)?, self.graph().world().longer_m() as f32);
        curves.push(curves.get(index)?.transformed(Affine2::from_translation(COPY_OFFSET * span), span));
        (self.toolbox.curve, self.toolbox.extending) = (Some((curves.len() - 1, 0)), false);
        self.set(&node, &param.name, Curve::list_value(&curves));
        Some(())
    }

    pub fn curves(&self, node: &str, param: &str) -> Option<Vec<Curve>> {
        Curve::list(&self.value(node, param)?).ok()
    }
}
