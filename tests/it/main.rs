//! The integration tests, in one binary because linking is slow. Those that need a GPU fail without one.

mod brushes;
mod cache;
mod catalogue;
mod cli;
mod custom_kinds;
mod droplets_and_thermal;
#[cfg(feature = "editor")]
mod editor;
mod erode;
mod files;
mod formats;
mod graph_file;
mod library;
mod nodes;
mod render;
mod sketch;
mod stepped;
mod support;
mod water;
