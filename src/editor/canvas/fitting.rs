//! Scales a new landform to the world that it is added to.

use crate::catalog::{Kind, Param, ParamType};
use crate::editor::model::Model;
use crate::{Node, World};

/// The width that a landform has to fit into.
fn room_m(world: &World) -> f64 {
    world.planet().map_or(world.size[0].min(world.size[1]), |planet| 2.0 * planet.radius)
}

/// The parameters that are lengths or heights, with their defaults.
fn lengths(kind: &Kind) -> impl Iterator<Item = (&Param, f64)> {
    let metres = kind.params.iter().filter(|param| param.param_type == ParamType::Number && param.unit == "m");
    metres.filter_map(|param| Some((param, param.default.as_ref()?.number().filter(|default| *default != 0.0)?)))
}

/// All lengths are scaled alike, so that the slopes stay the same. A landform stops growing when one of its sliders is
/// at its end, or a wide world would get a mountain 20 km high.
fn factor(kind: &Kind, world: &World) -> Option<f64> {
    let made_for = kind.traits.made_for.filter(|made_for| made_for.is_planet() == world.is_planet())?;
    let headroom = lengths(kind).filter_map(|(param, default)| Some(param.range?[1] / default.abs()));
    let factor = (room_m(world) / room_m(&made_for)).min(headroom.fold(f64::INFINITY, f64::min).max(1.0));
    (factor.is_normal() && factor > 0.0 && factor != 1.0).then_some(factor)
}

/// The number to three significant figures.
fn rounded(number: f64) -> f64 {
    format!("{number:.2e}").parse().unwrap_or(number)
}

/// The new `node`, with its lengths scaled if its kind was made for a world of another size.
pub fn fitted(model: &Model, node: Node) -> Node {
    let Some(kind) = model.kind(&node) else { return node };
    let Some(factor) = factor(&kind, model.graph().world()) else { return node };
    lengths(&kind).fold(node, |node, (param, default)| {
        let [least, most] = param.hard_range();
        node.param(&param.name, rounded(default * factor).max(least).min(most))
    })
}
