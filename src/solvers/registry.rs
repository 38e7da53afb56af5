//! Every solver, under the name by which manifests refer to it.

use super::{
    Solver, blur, brush, bypass, channels, erode, frozen, import, lock, measure, placed, pointwise, provided, refine,
    shapes, sketch, stepped, surveyed, thermal, transform, water, weights,
};
use crate::catalog::Body;
use crate::graph::Resolved;

pub static SOLVERS: &[(&str, &dyn Solver)] = &[
    ("blur", &blur::Blur),
    ("brush", &brush::Brush),
    ("carve", &placed::Carve),
    ("coast", &surveyed::COAST),
    ("distance", &measure::DISTANCE),
    ("drain", &water::DRAIN),
    ("droplets", &stepped::droplets::DROPLETS),
    ("erode", &erode::Erode),
    ("flatten", &placed::Flatten),
    ("flow", &water::FLOW),
    ("glacier", &surveyed::GLACIER),
    ("grow_shrink", &measure::GROW_SHRINK),
    ("hold", &shapes::hold::Hold),
    ("import", &import::Import),
    ("import_shapes", &shapes::import::ImportShapes),
    ("lakes", &water::LAKES),
    ("lava", &stepped::lava::LAVA),
    ("lock", &lock::Lock),
    ("merge_shapes", &shapes::layers::Merge),
    ("move_shapes", &shapes::layers::Move),
    ("pack_channels", &channels::Pack),
    ("refine", &refine::Refine),
    ("rivers", &shapes::rivers::Rivers),
    ("roads", &shapes::roads::Roads),
    ("sea", &water::SEA),
    ("sketch", &sketch::Sketch),
    ("snow", &stepped::snow::SNOW),
    ("split", &channels::Split),
    ("stamp", &placed::Stamp),
    ("thermal", &thermal::Thermal),
    ("transform", &transform::Transform),
    ("water", &stepped::water::WATER),
    ("weights", &weights::Weights),
    ("wetness", &water::WETNESS),
    ("wind", &stepped::wind::WIND),
];

pub fn for_node(node: &Resolved) -> &'static dyn Solver {
    if node.frozen_file().is_some() {
        return &frozen::Frozen;
    }
    // A node that passes wires on is asked for an output only if it has no wire to pass.
    if node.bypassed || node.kind.passes_on() {
        return &bypass::Bypass;
    }
    if node.kind.contents().is_some() {
        return &provided::Provided;
    }
    let Body::Solver(name) = &node.kind.body else { return &pointwise::Pointwise };
    let registered = SOLVERS.iter().find(|(known, _)| known == name);
    registered.expect("only built-in manifests name a solver, and a test checks that each is registered").1
}
