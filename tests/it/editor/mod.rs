//! The editor, driven as a user drives it: by the pointer and the keys, and judged by what it shows and saves.

mod build;
mod canvas;
mod drawing;
pub mod driver;
mod files;
mod finding;
mod history;
mod inspector;
mod layers;
mod level;
mod outside_edits;
mod planet;
mod raw;
mod recipes;
mod settings;
mod transport;
mod view;
#[cfg(target_os = "linux")]
mod window;

/// A chain of noise, a blur and an export, and one node with no wires.
const CHAIN: &str = r#"
    "land": (kind: "noise", params: {"wavelength": 500, "height": 300}),
    "soft": (kind: "blur", inputs: {"field": "land"}),
    "out": (kind: "export", inputs: {"field": "soft"}, params: {"path": "h.r32"}),
    "spare": (kind: "clamp"),"#;
