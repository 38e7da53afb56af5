//! The integration tests, in one binary because linking is slow. Those that need a GPU fail without one.
//!
//! By default a sweep tries a fixed sample of its cases, and a kill loop runs a few rounds. With `CUESTA_TEST_ALL=1`
//! they run in full. `scripts/test` skips the tests whose names start with `slow_`, unless it is given `--all`.

mod adapters;
mod brushes;
mod cache;
mod catalogue;
mod cli;
mod color;
mod compat;
mod custom_kinds;
mod droplets_and_thermal;
#[cfg(feature = "editor")]
mod editor;
mod erode;
mod errors;
mod files;
mod formats;
mod gallery;
mod gate;
mod graph_file;
mod ground;
mod landforms;
mod large;
mod layers;
mod levels;
mod library;
mod nodes;
mod planet;
mod realism;
mod recipes;
mod refine;
mod render;
mod rock;
mod saving;
mod search;
mod sketch;
mod stepped;
mod sturdy;
mod support;
mod water;
