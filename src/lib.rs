//! Terrain from a graph of nodes, computed on the GPU.
//!
//! Load a [`Graph`] or make one in code, hand it to an [`Engine`], and read the heights:
//!
//! ```
//! use cuesta::{Engine, EngineOptions, Graph, Node, World};
//!
//! let mut graph = Graph::new(World::new([4000.0, 2000.0], 65));
//! graph.add("land", Node::new("noise").param("height", 900.0).param("wavelength", 1500.0));
//! graph.add("scree", Node::new("thermal").input("height", "land").param("angle", 30.0));
//!
//! let mut engine = Engine::new(EngineOptions::default())?;
//! let field = engine.evaluate(&graph, "scree")?;
//! let heights = engine.read(&field)?;
//!
//! assert_eq!(field.grid().size(), [65, 33]);
//! assert!(heights.iter().all(|metres| (0.0..=900.0).contains(metres)));
//! # Ok::<(), cuesta::Error>(())
//! ```
//!
//! [`Engine::evaluate_on`] gives any window at any resolution, [`Engine::build`] writes a graph's
//! exports, and [`Engine::with_device`] works on a game's own device, where a [`Field`] is a
//! texture to draw from. [`Engine::simulate`] runs water, lava, wind or snow a step at a time.
//! A [`Planet`] gives a camera its patches, from orbit to the ground.
//! [`Graph::provide`] hands a graph maps and shapes from memory. [`Engine::evaluate_planes`], [`Engine::shapes`] and
//! [`Engine::points`] give colours, shapes and scattered points, and a [`Scene`] or a [`PictureRenderer`] the whole
//! landscape. The node kinds are listed by [`Kind::search`], and in `docs/nodes.md`.

#![warn(missing_docs)]
#![deny(unsafe_code)]
// What only the editor calls is checked for use in the build that has it.
#![cfg_attr(not(feature = "editor"), allow(dead_code, unused_imports))]

mod base;
mod build;
mod capture;
mod catalog;
#[cfg(any(test, fuzzing))]
mod checks;
mod cli;
mod drawing;
#[cfg(feature = "editor")]
mod editor;
mod engine;
mod formats;
mod gpu;
mod graph;
mod landforms;
mod planet;
mod shapes;
mod solvers;
mod still;
mod syntax;
mod value;
mod view;
mod world;

pub use base::control::{Control, Progress};
pub use base::error::{Error, Fault, FaultKind, Result};
pub use build::BuildOptions;
pub use build::scatter::Point;
pub use capture::{Scatter, Scene};
pub use catalog::{Data, Input, Kind, Output, Param, ParamType};
#[cfg(fuzzing)]
#[doc(hidden)]
pub use checks::fuzz;
/// The program's entry point; not part of the library's interface.
#[doc(hidden)]
pub use cli::main as __main;
pub use drawing::Source;
/// The editor, for its program and for the tests that drive it; not part of the library's interface.
#[cfg(feature = "editor")]
#[doc(hidden)]
pub use editor::{for_tests as __editor, main as __editor_main, wgpu_setup as __editor_setup};
pub use engine::{Cache, Engine, EngineOptions, NodeReport, Report, Simulation, Status};
pub use gpu::{Field, Readback};
pub use graph::{Graph, Node};
pub use planet::{Patch, PatchMesh, Planet, PlanetFrame, PlanetOptions, Sky};
pub use solvers::journal::Ledger;
pub use still::{Picture, PictureOptions, PictureRenderer};
pub use value::{PortType, Value};
pub use view::Viewpoint;
/// The version of wgpu that [`Engine::with_device`] and [`Field::texture`] speak.
pub use wgpu;
pub use world::{Grid, Shape, World, Wrap};
