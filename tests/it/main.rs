//! The integration tests, in one binary because linking is slow. Those that need a GPU fail without one.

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
mod large;
mod layers;
mod library;
mod nodes;
mod planet;
mod recipes;
mod render;
mod rock;
mod saving;
mod sketch;
mod stepped;
mod sturdy;
mod support;
mod water;
