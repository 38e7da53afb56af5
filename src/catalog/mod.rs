//! Node kinds. A manifest declares each one. Validation, help and shader bindings are all derived from the manifest.

mod data;
pub mod formula;
mod helpers;
mod layer_shader;
pub mod library;
pub mod manifest;
mod param;
pub mod reference;
pub mod search;
mod splat_layers;

use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use data::Contents;
pub use data::Data;
pub use helpers::{COORDINATE, LAYER_MERGE, SHAPES_MERGE, SHAPES_MOVE, SHIFT};
pub use param::{MAX_CURVE_POINTS, Param, ParamType, out_of_range};
pub use splat_layers::{layer_color, layer_names};

pub use crate::value::{Layer, PortType};
use crate::{Result, Value, World};

/// A kind of node, as its manifest or recipe declares it.
#[derive(Debug, Clone, serde::Serialize)]
#[non_exhaustive]
pub struct Kind {
    /// Its name, in lower case.
    pub name: String,
    /// What lists call it.
    pub title: String,
    /// The group that lists show it in.
    pub category: String,
    /// Other words that a search finds it by, the most fitting first.
    pub keywords: Vec<String>,
    /// What it does.
    pub help: String,
    /// The first is the main one.
    pub inputs: Vec<Input>,
    /// The first is the one that a node's name alone means. An export has none.
    pub outputs: Vec<Output>,
    /// Its settings.
    pub params: Vec<Param>,
    /// Sets of defaults, chosen by the parameter `preset`.
    #[serde(skip)]
    pub(crate) presets: Vec<(String, Vec<(String, Value)>)>,
    /// Whether the last input is a mask that limits how much the node changes its first input.
    #[serde(skip)]
    pub(crate) masked: bool,
    #[serde(skip)]
    pub(crate) body: Body,
    #[serde(skip)]
    pub(crate) traits: Traits,
    #[serde(skip)]
    pub(crate) built_in: bool,
    /// A hash of the manifest and its shader, for cache keys.
    #[serde(skip)]
    pub(crate) hash: blake3::Hash,
}

/// A name such as `old_hills`, written as a title.
pub fn title_of(name: &str) -> String {
    let mut letters = name.chars().map(|letter| if letter == '_' { ' ' } else { letter });
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// What does a kind's work.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Body {
    /// A WGSL function that computes one sample.
    Shader { path: PathBuf, text: String },
    /// The name of a solver in the registry of `solvers`.
    Solver(String),
    /// The name of an exporter in the registry of `build`.
    Exporter(String),
    /// The kind computes nothing, and passes a wire on.
    Relay(Relay),
    /// A graph, whose nodes replace each node of this kind.
    Recipe,
    /// The kind gives data that a program has provided.
    Data(Arc<Contents>),
}

/// Which wire a relay passes on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Relay {
    /// Its only input.
    Through,
    /// What the recipe's user wired to the port of the node's name, or else its own input.
    RecipeInput,
    /// Its only input, which becomes an output of the recipe.
    RecipeOutput,
    /// The input that its first parameter names.
    Choice,
    /// Its only input, until its first parameter names a frozen result to read instead.
    Frozen,
}

/// What generic code must know about some kinds. Their manifests declare it.
#[derive(Debug, Clone, Default)]
pub struct Traits {
    /// Whether it moves the ground of its first input sideways. Its layers then go through copies of the node.
    pub moves_ground: bool,
    /// The parameter that holds the value for ground moved in from beyond the world.
    pub outside_value: Option<String>,
    /// Whether it is refused on a planet, although its shader or recipe could run there.
    pub flat_only: bool,
    /// Whether it is a built-in recipe for one landform, which is moved as a whole.
    pub is_landform: bool,
    /// The world that its default lengths suit. The editor scales them for a new node in a world of another size.
    #[cfg_attr(not(feature = "editor"), expect(dead_code))]
    pub made_for: Option<World>,
    /// Whether its file is elevation data. It may then be a set of tiles, and may carry a georeference.
    pub reads_elevation: bool,
    /// Whether it needs the georeference or the spacing of the elevation data upstream of it.
    pub uses_elevation: bool,
    /// Whether the heights that shapes fix are put back into its first output.
    pub holds_shapes: bool,
    /// Whether its shapes only record a drawing. They fix no heights unless a curve does, or other shapes are wired in.
    pub draws_shapes: bool,
    /// The parameters that hold the range that it maps from and the range that it maps to. The ranges decide
    /// whether the result is a height.
    pub maps_from: Option<String>,
    pub maps_to: Option<String>,
    /// If its manifest names a `layer_shader`, the kind that computes each layer, in the order of [`Layer::all`].
    pub layer_kinds: Vec<Arc<Kind>>,
}

/// An input port of a [`Kind`].
#[derive(Debug, Clone, serde::Serialize)]
#[non_exhaustive]
pub struct Input {
    /// The name that wires use.
    pub name: String,
    /// What it takes.
    #[serde(rename = "type")]
    pub port_type: PortType,
    /// What it is for.
    pub help: String,
    /// The value of the input while it is unwired. If there is none, the input must be wired.
    pub default: Option<f64>,
    #[serde(skip)]
    pub(crate) reach: Reach,
    /// The layer that it takes from the first input while it is unwired.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) layer: Option<Layer>,
    /// Whether the shader is also given the input's minimum and maximum over the whole world.
    #[serde(skip)]
    pub(crate) extremes: bool,
}

impl Input {
    /// An input that the shader reads only at its own sample.
    pub(crate) fn plain(name: &str, port_type: PortType, help: &str, default: Option<f64>) -> Self {
        let (name, help, reach) = (name.to_owned(), help.to_owned(), Reach::Near { cells: 0, metres: None });
        Self { name, port_type, help, default, reach, layer: None, extremes: false }
    }
}

/// How much of an input a shader reads to make one sample.
#[derive(Debug, Clone)]
pub enum Reach {
    /// A margin of `cells`, plus the value in metres of the parameter named by `metres`.
    Near { cells: u32, metres: Option<String> },
    /// The whole world, on level 257 or the build's own grid if that is coarser.
    Overview,
}

/// An output port of a [`Kind`].
#[derive(Debug, Clone, serde::Serialize)]
#[non_exhaustive]
pub struct Output {
    /// The name that wires use.
    pub name: String,
    /// What it gives.
    #[serde(rename = "type")]
    pub port_type: PortType,
    /// The unit of its numbers, or empty.
    pub unit: String,
    /// What it holds.
    pub help: String,
    /// The layer that it becomes, on the node's height outputs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) layer: Option<Layer>,
    /// The inputs that it is a changed form of, if the manifest names them. See [`Kind::inputs_continued`].
    #[serde(skip)]
    pub(crate) continues: Option<Vec<String>>,
}

impl Output {
    pub(crate) fn plain(name: &str, port_type: PortType, help: &str) -> Self {
        let (name, help) = (name.to_owned(), help.to_owned());
        Self { name, port_type, unit: String::new(), help, layer: None, continues: None }
    }
}

impl Kind {
    /// The kind adapted to one node's parameters, which can add ports, set the output's type or supply a formula.
    pub(crate) fn shaped(self: Arc<Self>, value_of: impl Fn(&str) -> Option<Value>) -> Arc<Self> {
        if !self.built_in || self.is_recipe() {
            return self;
        }
        let value = |param: &Param| value_of(&param.name).or_else(|| param.default.clone());
        let mut kind = self.clone();
        for param in &self.params {
            match (param.param_type, param.name.as_str()) {
                (ParamType::Layers, _) => Arc::make_mut(&mut kind).add_splat_layers(value(param)),
                (ParamType::Choice, "type") => {
                    let named = value(param).as_ref().and_then(Value::text).map(PortType::named);
                    Arc::make_mut(&mut kind).outputs[0].port_type = named.unwrap_or(PortType::Any);
                }
                _ => {}
            }
        }
        let formula = self.params.iter().find(|param| param.param_type == ParamType::Formula);
        if let Some(Value::Text(expression)) = formula.and_then(value) {
            Arc::make_mut(&mut kind).with_expression(&expression);
        }
        kind
    }

    /// The first sentence of its help.
    pub(crate) fn summary(&self) -> &str {
        self.help.split_inclusive(". ").next().unwrap_or_default().trim_end()
    }

    /// Whether its title says more than its name.
    pub(crate) fn has_own_title(&self) -> bool {
        self.title != title_of(&self.name)
    }

    pub(crate) fn is_recipe(&self) -> bool {
        self.body == Body::Recipe
    }

    pub(crate) fn contents(&self) -> Option<&Contents> {
        if let Body::Data(contents) = &self.body { Some(contents) } else { None }
    }

    pub(crate) fn is_relay(&self, relay: Relay) -> bool {
        self.body == Body::Relay(relay)
    }

    /// Whether its outputs are, or may be, those of other nodes under another name.
    pub(crate) fn passes_on(&self) -> bool {
        matches!(self.body, Body::Relay(_) | Body::Recipe)
    }

    pub(crate) fn input(&self, name: &str) -> Option<usize> {
        self.inputs.iter().position(|input| input.name == name)
    }

    pub(crate) fn param(&self, name: &str) -> Option<usize> {
        self.params.iter().position(|param| param.name == name)
    }

    /// The inputs that an output is a changed form of, and whose layers it carries on.
    pub(crate) fn inputs_continued(&self, output: usize) -> Vec<usize> {
        match &self.outputs[output].continues {
            Some(names) => names.iter().filter_map(|name| self.input(name)).collect(),
            None => self.usual_input_continued(output).into_iter().collect(),
        }
    }

    /// The input that replaces an output while the node is bypassed.
    pub(crate) fn input_behind(&self, output: usize) -> Option<usize> {
        self.inputs_continued(output).first().copied()
    }

    /// The input with the output's name, or else with its layer. Without one, the first output and the first height
    /// continue the first input.
    fn usual_input_continued(&self, output: usize) -> Option<usize> {
        let limits = |input: usize| self.masked && input + 1 == self.inputs.len();
        let Output { name, layer, .. } = &self.outputs[output];
        let of_its_layer = || self.inputs.iter().position(|input| layer.is_some() && input.layer == *layer);
        let named = self.input(name).or_else(of_its_layer).filter(|&input| !limits(input));
        let continues = |first: &Input| {
            output == 0 || (first.port_type == PortType::Height && output == self.output_for(first.port_type))
        };
        named.or(self.inputs.first().is_some_and(continues).then_some(0))
    }

    /// The output to wire to a port of type `wanted`: the first output, or for a height or shapes the first that can be
    /// that.
    pub(crate) fn output_for(&self, wanted: PortType) -> usize {
        let fits = |output: &Output| output.port_type == wanted || output.port_type == PortType::Any;
        self.outputs
            .iter()
            .position(fits)
            .filter(|_| matches!(wanted, PortType::Height | PortType::Shapes))
            .unwrap_or(0)
    }

    /// Checks that an input can take a field of type `given`. The error gives the reason.
    pub(crate) fn accepts(&self, input: usize, given: PortType) -> Result<(), String> {
        let (name, wanted) = (&self.name, self.inputs[input].port_type);
        let is_shapes = [wanted, given].map(|port_type| port_type == PortType::Shapes);
        if is_shapes[0] != is_shapes[1] && !(wanted == PortType::Any && self.passes_on()) {
            return Err(format!("{name} takes {} there, and this is {}", wanted.description(), given.description()));
        }
        match (wanted, given.is_picture()) {
            (PortType::Any, _) if self.is_export() || self.passes_on() => Ok(()),
            (PortType::Color, true) => Ok(()),
            _ if wanted.is_picture() && wanted != given => {
                Err(format!("{name} takes {} there, and this is {}", wanted.description(), given.description()))
            }
            (_, true) if wanted != given => Err(format!(
                "{name} works on numbers, such as a height or a mask, and this is {}; `split` gives its channels",
                given.description()
            )),
            _ => Ok(()),
        }
    }

    /// The first input that can take a field of type `given`.
    pub(crate) fn input_for(&self, given: PortType) -> Option<&Input> {
        (0..self.inputs.len()).find(|input| self.accepts(*input, given).is_ok()).map(|input| &self.inputs[input])
    }

    /// The default of the parameter `name` under `preset`, or under the first preset if none is given.
    pub(crate) fn default_of(&self, name: &str, preset: Option<&str>) -> Option<&Value> {
        let preset = self.presets.iter().find(|(known, _)| preset.is_none_or(|chosen| chosen == known));
        let from_preset = preset.and_then(|(_, values)| values.iter().find(|(known, _)| known == name));
        from_preset.map(|(_, value)| value).or_else(|| self.params[self.param(name)?].default.as_ref())
    }

    /// Whether some preset gives the parameter `name` a value.
    pub(crate) fn presets_set(&self, name: &str) -> bool {
        self.presets.iter().flat_map(|(_, values)| values).any(|(known, _)| known == name)
    }

    pub(crate) fn is_export(&self) -> bool {
        self.outputs.is_empty()
    }
}
