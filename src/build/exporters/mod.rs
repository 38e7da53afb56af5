//! The exporters, and the registry that finds one by the `exporter` field of a manifest.
//!
//! To add an exporter, write its manifest in `nodes/`, implement [`Exporter`] in a module here, and add a line to
//! [`REGISTRY`].

pub mod engines;
pub mod mesh;
mod planet;
pub mod raster;
pub mod scatter;
mod shapes;

use std::path::PathBuf;

use super::{Export, SharedByTiles, Tile};
use crate::catalog::{Body, Kind};
use crate::graph::{Program, Resolved};
use crate::{Fault, Result};

const REGISTRY: &[(&str, &dyn Exporter)] = &[
    ("godot", &engines::Target(&engines::godot::Godot)),
    ("mesh", &mesh::MeshExporter),
    ("planet_faces", &planet::PlanetExporter::Faces),
    ("planet_region", &planet::PlanetExporter::Region),
    ("raster", &raster::RasterExporter),
    ("scatter", &scatter::ScatterExporter),
    ("shapes", &shapes::ShapesExporter),
    ("unity", &engines::Target(&engines::unity::Unity)),
    ("unreal", &engines::Target(&engines::unreal::Unreal)),
];

/// Turns the inputs of an export node into files. The node's manifest must declare a `path` parameter.
pub trait Exporter: Sync {
    /// The files of a build without tiles, relative to the output folder. Also validates the node's parameters, and
    /// runs before [`plan`](Self::plan).
    fn files(&self, program: &Program, node: &Resolved) -> Result<Vec<PathBuf>, Fault>;

    /// Says which fields one tile needs, and how to write them. Uses no GPU, so `check` calls it too.
    fn plan<'a>(
        &self,
        program: &'a Program,
        node: &'a Resolved,
        tile: Tile,
        shared: &'a SharedByTiles,
    ) -> Result<Export<'a>>;

    /// The exporter to use when the world is a planet, or `None` if the node is refused there.
    fn for_planets(&'static self) -> Option<&'static dyn Exporter> {
        None
    }

    /// Whether a tiled build splits this node's files. If it does not, they are written whole with the first tile.
    fn is_tiled(&self, _node: &Resolved) -> bool {
        true
    }

    /// The other exports whose inputs and settings its files depend on too.
    fn companions<'a>(&self, _program: &'a Program, _node: &Resolved) -> Vec<&'a Resolved> {
        Vec::new()
    }

    /// Whether it writes the points of a [`scatter::Scatter`].
    fn scatters_points(&self) -> bool {
        false
    }

    /// Whether the node's `path` names a folder rather than a file.
    fn writes_folder(&self) -> bool {
        false
    }

    /// The game engine that the files are for. The editor asks it which sizes are possible.
    fn target(&self) -> Option<engines::Target> {
        None
    }
}

/// The exporter that the manifest of `kind` names.
fn of_kind(kind: &Kind) -> Option<&'static dyn Exporter> {
    let Body::Exporter(name) = &kind.body else { return None };
    REGISTRY.iter().find(|(registered, _)| registered == name).map(|(_, exporter)| *exporter)
}

/// The exporter that writes `node` in the program's world.
pub fn of(program: &Program, node: &Resolved) -> Result<&'static dyn Exporter, Fault> {
    let fault = |problem: &str| node.place.with_message(format!("{} {problem}", node.kind.name));
    let exporter = of_kind(&node.kind).ok_or_else(|| fault("has neither an output nor an exporter"))?;
    if !program.world.is_planet() {
        return Ok(exporter);
    }
    let refusal = || fault("cannot work on a planet; use `export_region` to cut out a flat world, and use it there");
    exporter.for_planets().ok_or_else(refusal)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::graph::built_in_kinds;

    #[test]
    fn the_manifests_and_the_registry_agree() {
        let mut named = BTreeSet::new();
        for kind in built_in_kinds() {
            assert_eq!(of_kind(kind).is_some(), kind.is_export(), "{}", kind.name);
            if let Body::Exporter(name) = &kind.body {
                assert!(kind.param("path").is_some() && !kind.inputs.is_empty(), "{}", kind.name);
                named.insert(name.as_str());
            }
        }
        let mut registered: Vec<_> = REGISTRY.iter().map(|(name, _)| *name).collect();
        registered.sort_unstable();
        assert_eq!(registered, Vec::from_iter(named));
    }
}
