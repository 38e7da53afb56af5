//! All that the editor knows about particular kinds of node: the ones that it creates itself, and the wires and
//! settings that a few kinds start with. The rest of the editor goes by what manifests declare.

use std::path::Path;

use super::canvas::{is_land, wires_upstream};
use super::model::Model;
use super::preview::Guide;
use crate::catalog::Layer;
use crate::drawing::picture::WHOLE;
use crate::drawing::{Curve, Role};
use crate::graph::{Edit, node_of};
use crate::view::round_step;
use crate::{Node, Value};

pub const IMPORT: &str = "import";
pub const SKETCH: &str = "sketch";
pub const REFINE: &str = "refine";
pub const NOISE: &str = "noise";
pub const ERODE: &str = "erode";
pub const BIOME: &str = "biome";
pub const EXPORT: &str = "export";
pub const EXPORT_REGION: &str = "export_region";
/// The kind whose output stands in for a layer that the terrain does not carry. It needs a flat world.
pub const LAYER_STAND_INS: [(Layer, &str); 1] = [(Layer::Flow, "wetness")];

/// For each role that is only a plan until a later node builds it: the kinds that can, and the button that adds the first.
const BUILDERS: [(Role, &[&str], &str); 3] = [
    (Role::Road, &["roads"], "Build the roads"),
    (Role::River, &["rivers"], "Add the water"),
    (Role::Lake, &["rivers", "lakes"], "Add the water"),
];

/// From the top down. The last one takes what a `biome`'s masks leave.
const BIOME_LAYERS: [&str; 7] = ["water", "snow", "sand", "rock", "soil", "forest", "grass"];

/// Takes a new node and the output that it follows. Returns the changed node if the rule applies.
type Rule = fn(&Model, Node, &str) -> Option<Node>;

/// When a rule runs. A rule that applies replaces the usual choice at its stage.
#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    /// The terrain input is wired, and the output that the node follows is not.
    Wiring,
    /// All inputs are wired.
    Settings,
}

const RULES: [(&str, Stage, Rule); 7] = [
    ("scatter", Stage::Wiring, plant_biome_trees),
    ("weights", Stage::Wiring, wire_biome_masks),
    (BIOME, Stage::Wiring, wire_water),
    ("colorize", Stage::Settings, fit_range),
    ("curve", Stage::Settings, fit_range),
    (ERODE, Stage::Settings, keep_real_valleys),
    (EXPORT, Stage::Settings, export_like_import),
];

/// The new `node` after the rule for its kind, if there is one that applies after the output `source`.
pub fn apply_rule(model: &Model, stage: Stage, node: &Node, source: &str) -> Option<Node> {
    let (.., rule) = RULES.iter().find(|(kind, when, _)| *kind == node.kind && *when == stage)?;
    rule(model, node.clone(), source)
}

fn is_output_of(model: &Model, source: &str, kinds: &[&str]) -> bool {
    model.graph().nodes.get(node_of(source)).is_some_and(|node| kinds.contains(&node.kind.as_str()))
}

/// The output that the view shows when the node `name` is selected. A map of depths would not look like lakes.
pub fn first_shown(model: &Model, name: &str) -> String {
    if is_output_of(model, name, &["lakes"]) { format!("{name}.surface") } else { name.to_owned() }
}

/// The kinds that the curves of the node `name` still need after it, each with its button.
pub fn missing_builders(model: &Model, name: &str, curves: &[Curve]) -> Vec<(&'static str, &'static str)> {
    let graph = model.graph();
    let after = graph.downstream([name]);
    let is_built = |kinds: &[&str]| after.iter().any(|node| is_output_of(model, node, kinds));
    let missing =
        BUILDERS.iter().filter(|(role, kinds, _)| curves.iter().any(|curve| curve.role == *role) && !is_built(kinds));
    let mut missing: Vec<_> = missing.map(|(_, kinds, button)| (kinds[0], *button)).collect();
    missing.dedup();
    missing
}

/// Points that follow a biome stand in its forest, about as densely as the view drew it, unless that would be millions.
fn plant_biome_trees(model: &Model, node: Node, source: &str) -> Option<Node> {
    let (biome, size) = (node_of(source), model.graph().world().size);
    let spacing = ((size[0] * size[1]).sqrt() / 1500.0).ceil().max(6.0);
    let is_color = model.graph().type_given(source).ok()?.is_picture();
    (is_color && is_output_of(model, source, &[BIOME]))
        .then(|| node.input("density", format!("{biome}.trees")).param("spacing", spacing))
}

fn wire_biome_masks(model: &Model, mut node: Node, source: &str) -> Option<Node> {
    let fits_an_input = model.kind(&node)?.input_for(model.graph().type_given(source).ok()?).is_some();
    (is_output_of(model, source, &[BIOME]) && !fits_an_input).then(|| {
        let masked = &BIOME_LAYERS[..BIOME_LAYERS.len() - 1];
        node.inputs.extend(masked.iter().map(|&layer| (layer.to_owned(), format!("{}.{layer}", node_of(source)))));
        node.param("layers", BIOME_LAYERS.to_vec())
    })
}

/// The water of `rivers` reaches a biome as a layer. `lakes` outputs no terrain to carry one.
fn wire_water(model: &Model, node: Node, source: &str) -> Option<Node> {
    let wires = [("rivers", "sand", "bars"), ("lakes", "water", "mask")];
    let (_, input, output) = wires.into_iter().find(|(kind, ..)| is_output_of(model, source, &[kind]))?;
    Some(node.input(input, format!("{}.{output}", node_of(source))))
}

/// These kinds do little until their range matches their input.
fn fit_range(model: &Model, node: Node, source: &str) -> Option<Node> {
    let &[low, high] = model.results.extremes.get(source).filter(|[low, high]| low < high)?;
    let step = f64::from(round_step((high - low) / 10.0)).max(1.0);
    Some(node.param("range", ((f64::from(low) / step).floor() * step, (f64::from(high) / step).ceil() * step)))
}

/// Georeferenced terrain is real, and has its valleys already.
fn keep_real_valleys(model: &Model, node: Node, source: &str) -> Option<Node> {
    let (survey, _) = model.results.survey.as_ref()?;
    (survey.node == node_of(source) && survey.georef.is_some()).then(|| node.param("preset", "detail_only"))
}

/// Terrain that was imported from a game engine goes back on the same grid, under the same file name.
fn export_like_import(model: &Model, node: Node, source: &str) -> Option<Node> {
    let graph = model.graph();
    let is_from_engine = |name: &&str| {
        let import = graph.nodes.get(*name).filter(|node| node.kind == IMPORT);
        import.and_then(|import| graph.preset_of(import)).is_some_and(|preset| preset != "plain")
    };
    let import = wires_upstream(&graph, source).map(node_of).find(is_from_engine)?;
    let path = model.value(import, "path").filter(|_| is_land(&graph.resolve(), source))?;
    let file = Path::new(path.text()?).file_name()?.to_str().filter(|file| !file.contains('*'))?;
    Some(node.input("source", import).param("path", Value::from(file).escaped()))
}

impl Model {
    /// Replaces a sketch with a `curves` node that has the lines found in the sketch.
    pub fn turn_into_curves(&mut self, guide: &Guide) {
        let (name, curves) = (&*guide.node, &guide.curves);
        let (graph, mut new) = (self.graph(), Node::new("curves"));
        let (Some(old), Some(kind)) = (graph.nodes.get(name), self.kind(&new)) else { return };
        new.inputs = old.inputs.clone();
        new.params = old
            .params
            .iter()
            .filter(|(param, _)| kind.param(param).is_some())
            .map(|(param, value)| (param.clone(), value.clone()))
            .collect();
        // A reference image is not moved or straightened, so it would mislead if the sketch was.
        let placing = ["fit", "centre", "scale", "angle"];
        let is_plain = guide.corners == WHOLE
            && placing.iter().all(|param| {
                self.value(name, param).as_ref()
                    == self.kind(old).as_ref().and_then(|kind| kind.default_of(param, None))
            });
        new.params
            .extend(old.params.get("path").filter(|_| is_plain).map(|path| ("reference".to_owned(), path.clone())));
        self.edit(Edit::Replace { name: name.to_owned(), node: new.param("curves", Curve::list_value(curves)) });
    }
}
