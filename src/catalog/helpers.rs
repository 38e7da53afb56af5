//! The kinds that only the resolver adds nodes of, so that no graph can name them.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use super::{Kind, manifest};
use crate::base::embedded;
use crate::syntax;

fn kind(fields: &str) -> Arc<Kind> {
    let text = format!("Kind(version: 1, {fields})");
    let shader =
        |name: &str| Ok((Path::new("shaders").join(name), embedded::shader(name).unwrap_or_default().to_owned()));
    let root = syntax::parse(&text).expect("the manifest is valid RON");
    manifest::read(Path::new(file!()), &text, &root, true, shader).expect("the manifest is valid").into()
}

/// Merges two maps of one layer. Its parameter is the layer's neutral value.
pub static LAYER_MERGE: LazyLock<Arc<Kind>> = LazyLock::new(|| {
    kind(
        r#"name: "layer_merge", shader: "layer_merge.wgsl", inputs: [(name: "first"), (name: "second")],
        outputs: [(name: "merged")], params: [(name: "neutral")]"#,
    )
});

pub static SHAPES_MERGE: LazyLock<Arc<Kind>> = LazyLock::new(|| {
    kind(
        r#"name: "shapes_merge", solver: "merge_shapes", outputs: [(name: "merged", type: "shapes")],
        inputs: [(name: "first", type: "shapes"), (name: "second", type: "shapes")]"#,
    )
});

/// Moves shapes. `east` and `north` are maps of [`COORDINATE`] that have been moved with the ground.
pub static SHAPES_MOVE: LazyLock<Arc<Kind>> = LazyLock::new(|| {
    kind(
        r#"name: "shapes_move", solver: "move_shapes", outputs: [(name: "moved", type: "shapes")],
        inputs: [(name: "shapes", type: "shapes"), (name: "east"), (name: "north")]"#,
    )
});

pub static COORDINATE: LazyLock<Arc<Kind>> = LazyLock::new(|| {
    kind(
        r#"name: "coordinate", shader: "shapes/coordinate.wgsl", outputs: [(name: "metres", type: "data")],
        params: [(name: "north", type: "bool")]"#,
    )
});

/// Moves a map by its first parameter. `rest` shows where the moved map does not reach.
pub static SHIFT: LazyLock<Arc<Kind>> = LazyLock::new(|| {
    kind(
        r#"name: "shift", solver: "transform", inputs: [(name: "field"), (name: "rest", default: 0)],
        outputs: [(name: "field")], params: [(name: "offset", type: "point"), (name: "angle", default: 0),
        (name: "scale", default: 1), (name: "centre", type: "point", default: (0, 0)),
        (name: "outside", default: "auto")]"#,
    )
});
