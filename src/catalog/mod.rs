//! Node kinds. A manifest declares each one; validation, help and shader bindings derive from it.

mod manifest;
mod param;
pub mod reference;

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

pub use param::{MAX_CURVE_POINTS, Param, ParamType, out_of_range};

use crate::error::unknown;
use crate::{Result, Value, embedded, syntax};

#[derive(Debug, serde::Serialize)]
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

#[derive(Debug)]
pub enum Body {
    /// A WGSL function that gives one sample.
    Shader { path: PathBuf, text: String },
    /// A solver written in Rust, by name.
    Solver(String),
}

/// What a field's numbers mean. Any of these fits any port; the meaning guides exports.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PortType {
    Height,
    Mask,
    Data,
    /// An input that takes anything, or an output that means what such inputs mean.
    Any,
}

#[derive(Debug, serde::Serialize)]
pub struct Input {
    pub name: String,
    #[serde(rename = "type")]
    pub port_type: PortType,
    pub help: String,
    /// What an unwired input reads as. Without one, the input must be wired.
    pub default: Option<f64>,
    #[serde(skip)]
    pub reach: Reach,
}

/// How much of an input a shader reads to make one sample.
#[derive(Debug)]
pub enum Reach {
    /// The samples within some cells, plus the metres that a parameter gives.
    Near { cells: u32, metres: Option<String> },
    /// The whole world, on level 257 or the build's own grid if that is coarser.
    Overview,
}

#[derive(Debug, serde::Serialize)]
pub struct Output {
    pub name: String,
    #[serde(rename = "type")]
    pub port_type: PortType,
    pub unit: String,
    pub help: String,
}

static BUILT_IN: LazyLock<Vec<Arc<Kind>>> = LazyLock::new(|| {
    let shader =
        |name: &str| Ok((Path::new("shaders").join(name), embedded::shader(name).unwrap_or_default().to_owned()));
    embedded::below("nodes/")
        .map(|(path, text)| match manifest::read(Path::new(path), text, true, shader) {
            Ok(kind) => Arc::new(kind),
            Err(error) => panic!("a built-in manifest is broken: {error}"),
        })
        .collect()
});

/// The built-in kinds, by name.
pub fn built_in() -> &'static [Arc<Kind>] {
    &BUILT_IN
}

/// The kind that `name` means: a built-in one, or a manifest file relative to `folder`.
/// Adds the files that it tries to `files`.
pub fn find(name: &str, folder: &Path, files: &mut Vec<PathBuf>) -> Result<Arc<Kind>> {
    if !name.ends_with(".ron") {
        let found = built_in().iter().find(|kind| kind.name == name).cloned();
        return Ok(
            found.ok_or_else(|| crate::Fault::new(unknown("kind", name, built_in().iter().map(|kind| &kind.name))))?
        );
    }
    let path = folder.join(name);
    files.push(path.clone());
    let shader = |name: &str| {
        let shader = path.parent().unwrap_or(folder).join(name);
        files.push(shader.clone());
        Ok((shader.clone(), syntax::read_text(&shader)?))
    };
    manifest::read(&path, &syntax::read_text(&path)?, false, shader).map(Arc::new)
}

impl Kind {
    pub fn input(&self, name: &str) -> Option<usize> {
        self.inputs.iter().position(|input| input.name == name)
    }

    pub fn param(&self, name: &str) -> Option<usize> {
        self.params.iter().position(|param| param.name == name)
    }

    pub fn is_export(&self) -> bool {
        self.outputs.is_empty()
    }
}
