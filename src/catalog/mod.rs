//! Node kinds. A manifest declares each one; validation, help and shader bindings derive from it.

mod find;
pub mod formula;
mod layers;
pub mod library;
mod manifest;
mod param;
pub mod reference;

use std::path::PathBuf;
use std::sync::Arc;

pub use find::{Finder, built_in, find};
pub use layers::{layer_color, layer_names};
pub use param::{MAX_CURVE_POINTS, Param, ParamType, out_of_range};

use crate::graph::Recipe;
use crate::{Result, Value};

#[derive(Debug, Clone, serde::Serialize)]
pub struct Kind {
    pub name: String,
    pub category: String,
    pub help: String,
    pub inputs: Vec<Input>,
    pub outputs: Vec<Output>,
    pub params: Vec<Param>,
    /// Sets of defaults, chosen by the parameter `preset`.
    #[serde(skip)]
    pub presets: Vec<(String, Vec<(String, Value)>)>,
    /// Whether the last input is a mask that limits the change to the first.
    #[serde(skip)]
    pub masked: bool,
    #[serde(skip)]
    pub body: Body,
    #[serde(skip)]
    pub built_in: bool,
    /// Stands for the manifest and its shader in cache keys.
    #[serde(skip)]
    pub hash: blake3::Hash,
}

#[derive(Debug, Clone)]
pub enum Body {
    /// A WGSL function that gives one sample.
    Shader { path: PathBuf, text: String },
    /// A solver written in Rust, by name.
    Solver(String),
    /// A graph, whose nodes take the place of each node of this kind.
    Recipe(Arc<Recipe>),
}

/// What a field's numbers mean. Any single number fits any port for one; the meaning guides exports and the view.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PortType {
    Height,
    Mask,
    Data,
    /// Red, green and blue in linear light, as three planes.
    Color,
    /// Three or four planes from 0 to 1 that are stored as they are, such as a normal map.
    Channels,
    /// Three planes of a colour that shows the layers, and then one for each layer.
    Weights,
    /// An input that takes any number, or an output that means what such inputs mean.
    Any,
}

impl PortType {
    /// What a node's parameter `type` can say. Anything else leaves the type open.
    pub fn named(name: &str) -> Self {
        manifest::PORT_TYPES.iter().find(|(known, _)| *known == name).map_or(Self::Any, |(_, found)| *found)
    }

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Whether its first three planes are shown as a colour.
    pub fn is_picture(self) -> bool {
        matches!(self, Self::Color | Self::Channels | Self::Weights)
    }

    /// The planes that a shader gives.
    pub fn planes(self) -> usize {
        if self.is_picture() { 3 } else { 1 }
    }

    fn called(self) -> &'static str {
        match self {
            Self::Color => "a colour",
            Self::Channels => "a picture",
            Self::Weights => "a set of weights",
            _ => "a height, a mask or other numbers",
        }
    }
}

#[derive(Debug, Clone, serde::Serialize)]
pub struct Input {
    pub name: String,
    #[serde(rename = "type")]
    pub port_type: PortType,
    pub help: String,
    /// What an unwired input reads as. Without one, the input must be wired.
    pub default: Option<f64>,
    #[serde(skip)]
    pub reach: Reach,
    /// The built-in kind that makes it from the first input while it is unwired.
    #[serde(skip)]
    pub made_by: Option<String>,
    /// Whether the shader is also told its least and greatest value in the whole world.
    #[serde(skip)]
    pub extremes: bool,
}

impl Input {
    /// One that is read at the sample alone.
    pub fn plain(name: &str, port_type: PortType, help: &str, default: Option<f64>) -> Self {
        let (name, help, reach) = (name.to_owned(), help.to_owned(), Reach::Near { cells: 0, metres: None });
        Self { name, port_type, help, default, reach, made_by: None, extremes: false }
    }
}

/// How much of an input a shader reads to make one sample.
#[derive(Debug, Clone)]
pub enum Reach {
    /// The samples within some cells, plus the metres that a parameter gives.
    Near { cells: u32, metres: Option<String> },
    /// The whole world, on level 257 or the build's own grid if that is coarser.
    Overview,
}

#[derive(Debug, Clone, serde::Serialize)]
pub struct Output {
    pub name: String,
    #[serde(rename = "type")]
    pub port_type: PortType,
    pub unit: String,
    pub help: String,
}

impl Kind {
    /// The kind as it is on a node whose parameters have the values that `value_of` gives.
    pub fn shaped(self: Arc<Self>, value_of: impl Fn(&str) -> Option<Value>) -> Arc<Self> {
        if !self.built_in || self.recipe().is_some() {
            return self;
        }
        let value = |param: &Param| value_of(&param.name).or_else(|| param.default.clone());
        let mut kind = self.clone();
        for param in &self.params {
            match (param.param_type, param.name.as_str()) {
                (ParamType::Layers, _) => Arc::make_mut(&mut kind).add_layers(value(param)),
                (ParamType::Choice, "type") => {
                    let named = value(param).as_ref().and_then(Value::text).map(PortType::named);
                    Arc::make_mut(&mut kind).outputs[0].port_type = named.unwrap_or(PortType::Any);
                }
                _ => {}
            }
        }
        if let Some(Value::Text(expression)) = self.param("expression").and_then(|index| value(&self.params[index])) {
            Arc::make_mut(&mut kind).with_expression(&expression);
        }
        kind
    }

    pub fn recipe(&self) -> Option<&Arc<Recipe>> {
        if let Body::Recipe(recipe) = &self.body { Some(recipe) } else { None }
    }

    /// Whether its outputs are, or may be, those of other nodes under another name.
    pub fn passes_on(&self) -> bool {
        self.is_solved_by("relay") || self.is_solved_by("freeze") || self.recipe().is_some()
    }

    pub fn input(&self, name: &str) -> Option<usize> {
        self.inputs.iter().position(|input| input.name == name)
    }

    pub fn param(&self, name: &str) -> Option<usize> {
        self.params.iter().position(|param| param.name == name)
    }

    /// The input that an output is a changed form of: the one of its name, or else the first input
    /// for the first output and for the land.
    pub fn input_behind(&self, output: usize) -> Option<usize> {
        let limits = |input: usize| self.masked && input + 1 == self.inputs.len();
        let named = self.input(&self.outputs[output].name).filter(|&input| !limits(input));
        let continues = |first: &Input| {
            output == 0 || (first.port_type == PortType::Height && output == self.output_for(first.port_type))
        };
        named.or(self.inputs.first().is_some_and(continues).then_some(0))
    }

    /// The output to wire to a port of type `wanted`: the first, or for land the first that can be land.
    pub fn output_for(&self, wanted: PortType) -> usize {
        let can_be_land = |output: &Output| matches!(output.port_type, PortType::Height | PortType::Any);
        self.outputs.iter().position(can_be_land).filter(|_| wanted == PortType::Height).unwrap_or(0)
    }

    /// Says why an input cannot take a field of type `given`, if it cannot.
    pub fn accepts(&self, input: usize, given: PortType) -> Result<(), String> {
        let (name, wanted) = (&self.name, self.inputs[input].port_type);
        match (wanted, given.is_picture()) {
            (PortType::Any, _) if self.is_export() || self.passes_on() => Ok(()),
            (PortType::Color, true) => Ok(()),
            _ if wanted.is_picture() && wanted != given => {
                Err(format!("{name} takes {} there, and this is {}", wanted.called(), given.called()))
            }
            (_, true) if wanted != given => Err(format!(
                "{name} works on numbers, such as a height or a mask, and this is {}; `split` gives its channels",
                given.called()
            )),
            _ => Ok(()),
        }
    }

    /// The first input that can take a field of type `given`.
    pub fn input_for(&self, given: PortType) -> Option<&Input> {
        (0..self.inputs.len()).find(|input| self.accepts(*input, given).is_ok()).map(|input| &self.inputs[input])
    }

    pub fn is_solved_by(&self, solver: &str) -> bool {
        matches!(&self.body, Body::Solver(name) if name == solver)
    }

    /// What the parameter `name` is if the graph does not set it, under `preset` or else the first.
    pub fn default_of(&self, name: &str, preset: Option<&str>) -> Option<&Value> {
        let preset = self.presets.iter().find(|(known, _)| preset.is_none_or(|chosen| chosen == known));
        let from_preset = preset.and_then(|(_, values)| values.iter().find(|(known, _)| known == name));
        from_preset.map(|(_, value)| value).or_else(|| self.params[self.param(name)?].default.as_ref())
    }

    /// Whether some preset gives the parameter `name` a value.
    pub fn presets_set(&self, name: &str) -> bool {
        self.presets.iter().flat_map(|(_, values)| values).any(|(known, _)| known == name)
    }

    pub fn is_export(&self) -> bool {
        self.outputs.is_empty()
    }
}
