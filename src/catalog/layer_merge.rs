//! The kind that merges two maps of one layer. Only the resolver adds nodes of it, so no graph can name it.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use super::{Kind, manifest};
use crate::base::embedded;
use crate::syntax;

const MANIFEST: &str = r#"Kind(
    version: 1,
    name: "layer_merge",
    shader: "layer_merge.wgsl",
    inputs: [(name: "first"), (name: "second")],
    outputs: [(name: "merged")],
    params: [(name: "neutral")],
)"#;

/// Its inputs are the two maps, and its one parameter is the layer's neutral value.
pub static LAYER_MERGE: LazyLock<Arc<Kind>> = LazyLock::new(|| {
    let shader =
        |name: &str| Ok((Path::new("shaders").join(name), embedded::shader(name).unwrap_or_default().to_owned()));
    let root = syntax::parse(MANIFEST).expect("the manifest is valid RON");
    manifest::read(Path::new(file!()), MANIFEST, &root, true, shader).expect("the manifest is valid").into()
});
