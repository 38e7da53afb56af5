//! Graphs, and the data that they are given.

use std::collections::BTreeMap;
use std::path::PathBuf;

use cuesta::{Node, Shape, World, Wrap};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::errors::Raise;
use crate::values::{Plain, from_json, json, numbers};

const WRAPS: [(&str, Wrap); 3] = [("off", Wrap::Off), ("east_west", Wrap::EastWest), ("both", Wrap::Both)];

/// The fields of `cuesta.World`, by name.
#[derive(FromPyObject, IntoPyObject)]
struct WorldFields {
    size: [f64; 2],
    resolution: u32,
    seed: u64,
    sea_level: Option<f64>,
    wrap: String,
    radius: Option<f64>,
    flattening: f64,
    block: u32,
    block_margin: u32,
}

impl WorldFields {
    fn world(self) -> PyResult<World> {
        let unknown =
            || PyValueError::new_err(format!("wrap must be 'off', 'east_west' or 'both', not {:?}", self.wrap));
        let mut world = World::new(self.size, self.resolution);
        world.wrap = WRAPS.iter().find(|(name, _)| *name == self.wrap).ok_or_else(unknown)?.1;
        world.shape = self.radius.map_or(Shape::Flat, |radius| Shape::Planet { radius, flattening: self.flattening });
        (world.seed, world.sea_level) = (self.seed, self.sea_level);
        (world.block, world.block_margin) = (self.block, self.block_margin);
        Ok(world)
    }
}

#[pyclass(module = "cuesta._native")]
pub struct Graph(pub cuesta::Graph);

#[pymethods]
impl Graph {
    #[new]
    fn new(world: WorldFields) -> PyResult<Self> {
        Ok(Self(cuesta::Graph::new(world.world()?)))
    }

    #[staticmethod]
    fn load(path: PathBuf) -> PyResult<Self> {
        cuesta::Graph::load(path).raise().map(Self)
    }

    #[staticmethod]
    fn parse(text: &str) -> PyResult<Self> {
        cuesta::Graph::parse(text).raise().map(Self)
    }

    fn copy(&self) -> Self {
        Self(self.0.clone())
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        self.0.save(path).raise()
    }

    fn text(&self) -> String {
        self.0.to_string()
    }

    fn check(&self, py: Python<'_>) -> PyResult<()> {
        py.detach(|| self.0.check()).raise()
    }

    fn world(&self) -> WorldFields {
        let World { size, resolution, seed, sea_level, wrap, block, block_margin, shape, .. } = *self.0.world();
        let (radius, flattening) = match shape {
            Shape::Planet { radius, flattening } => (Some(radius), flattening),
            _ => (None, 0.0),
        };
        let wrap = WRAPS.iter().find(|(_, known)| *known == wrap).map_or("off", |(name, _)| name).to_owned();
        WorldFields { size, resolution, seed, sea_level, wrap, radius, flattening, block, block_margin }
    }

    fn set_world(&mut self, world: WorldFields) -> PyResult<()> {
        *self.0.world_mut() = world.world()?;
        Ok(())
    }

    /// Each node's kind, wires and parameters, and whether it is bypassed.
    fn nodes(&self) -> PyResult<String> {
        let nodes = self.0.nodes().map(|(name, node)| {
            (
                name,
                (
                    node.kind(),
                    BTreeMap::from_iter(node.inputs()),
                    BTreeMap::from_iter(node.params()),
                    node.is_bypassed(),
                ),
            )
        });
        json(&BTreeMap::from_iter(nodes))
    }

    fn has(&self, node: &str) -> bool {
        self.0.nodes().any(|(name, _)| name == node)
    }

    fn add(&mut self, name: &str, kind: &str, inputs: BTreeMap<String, String>, params: BTreeMap<String, Plain>) {
        let node = inputs.into_iter().fold(Node::new(kind), |node, (input, source)| node.input(input, source));
        self.0.add(name, params.into_iter().fold(node, |node, (param, value)| node.param(param, value)));
    }

    fn remove(&mut self, node: &str) -> PyResult<()> {
        self.0.remove(node).raise()
    }

    fn rename(&mut self, node: &str, to: &str) -> PyResult<()> {
        self.0.rename(node, to).raise()
    }

    fn bypass(&mut self, node: &str, bypassed: bool) -> PyResult<()> {
        self.0.bypass(node, bypassed).raise()
    }

    fn connect(&mut self, node: &str, input: &str, source: Option<&str>) -> PyResult<()> {
        self.0.connect(node, input, source).raise()
    }

    fn expose(&mut self, node: &str, param: &str) -> PyResult<String> {
        self.0.expose(node, param).raise()
    }

    fn get(&self, name: &str) -> PyResult<String> {
        json(&self.0.get(name).raise()?)
    }

    fn set(&mut self, name: &str, value: Plain) -> PyResult<()> {
        self.0.set(name, value).raise()
    }

    fn parameters(&self) -> PyResult<String> {
        json(&self.0.parameters())
    }

    fn kind(&self, node: &str) -> PyResult<String> {
        let called = self.0.nodes().find(|(name, _)| *name == node).map(|(_, node)| node.kind());
        json(&(called, self.0.kind(node).raise()?))
    }

    fn files(&self) -> Vec<PathBuf> {
        self.0.files()
    }

    fn provide(&mut self, output: &str, data: &Data) -> PyResult<()> {
        self.0.provide(output, data.0.clone()).raise()
    }

    fn provided(&self) -> Vec<String> {
        self.0.provided()
    }

    fn withdraw(&mut self, output: &str) -> PyResult<()> {
        self.0.withdraw(output).raise()
    }
}

#[pyclass(frozen, module = "cuesta._native")]
pub struct Data(cuesta::Data);

fn planes(arrays: &[Bound<'_, PyAny>]) -> PyResult<Vec<Vec<f32>>> {
    arrays.iter().map(numbers).collect()
}

#[pymethods]
impl Data {
    #[staticmethod]
    fn map(py: Python<'_>, port_type: &str, size: [u32; 2], arrays: Vec<Bound<'_, PyAny>>) -> PyResult<Self> {
        let (port_type, planes) = (from_json(&json(&port_type)?)?, planes(&arrays)?);
        py.detach(|| cuesta::Data::map(port_type, size, planes)).raise().map(Self)
    }

    #[staticmethod]
    fn weights(py: Python<'_>, names: Vec<String>, size: [u32; 2], arrays: Vec<Bound<'_, PyAny>>) -> PyResult<Self> {
        let layers = names.into_iter().zip(planes(&arrays)?).collect();
        py.detach(|| cuesta::Data::weights(size, layers)).raise().map(Self)
    }

    #[staticmethod]
    fn mesh(graph: &Graph, positions: &Bound<'_, PyAny>, triangles: &Bound<'_, PyAny>) -> PyResult<Self> {
        let (py, world) = (positions.py(), *graph.0.world());
        let (positions, triangles) = (numbers::<f32>(positions)?, numbers::<u32>(triangles)?);
        py.detach(|| cuesta::Data::mesh(&world, positions.as_chunks().0, triangles.as_chunks().0)).raise().map(Self)
    }

    #[staticmethod]
    fn shapes(geojson: &str, role: Option<&str>) -> PyResult<Self> {
        cuesta::Data::shapes(geojson, role).raise().map(Self)
    }
}
