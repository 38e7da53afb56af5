//! The list of a node's springs or vents.

use egui::Ui;
use glam::DVec2;

use super::drawing::{field, help};
use super::world::setting;
use crate::catalog::{Param, ParamType};
use crate::editor::theme;
use crate::{Source, Value, World};

/// Returns the list if it has changed.
pub fn show(ui: &mut Ui, param: &Param, before: Vec<Source>, world: &World) -> Option<Value> {
    let frame = egui::Frame::NONE.fill(theme::CARD).corner_radius(6).inner_margin(6);
    let (mut sources, mut number) = (before.clone(), 0);
    sources.retain_mut(|source| {
        number += 1;
        !ui.push_id(number, |ui| frame.show(ui, |ui| one(ui, &param.name, number, source, world)).inner).inner
    });
    ui.horizontal(|ui| {
        if ui.button(format!("Add a {}", param.name.trim_end_matches('s'))).clicked() {
            let place = sources.last().map_or([0.0; 2], |last| beside(last, world));
            sources.push(Source { points: vec![place], radius: None, rate: None });
        }
        help(ui, if before.is_empty() { "" } else { "Drag them in the view." });
    });
    Some(Source::list_value(&sources)).filter(|value| sources != before && param.check(value).is_ok())
}

/// A position near the end of `source`, towards the world's centre.
fn beside(source: &Source, world: &World) -> [f64; 2] {
    let (end, size) = (DVec2::from(source.points[source.points.len() - 1]), DVec2::from(world.size));
    let inward = DVec2::select(end.cmpgt(0.3 * size), DVec2::NEG_ONE, DVec2::ONE);
    (end + inward * size * DVec2::new(0.1, 0.05)).into()
}

/// Shows one source, and returns whether the user removed it.
fn one(ui: &mut Ui, list: &str, number: usize, source: &mut Source, world: &World) -> bool {
    let span_m = world.longer_m();
    for index in 0..source.points.len() {
        let (name, reach) = (source.point_name(list, number, index), [-span_m / 2.0, span_m / 2.0]);
        let place = setting(&name, ParamType::Point, "m", reach, reach, "East and north of the world's centre.");
        let [east, north] = source.points[index];
        let moved = field(ui, place, Some((east, north).into()), false).and_then(|value| value.pair());
        source.points[index] = moved.unwrap_or([east, north]);
    }
    let mut optional = |name, unit, range, limits, help, present: Option<f64>| {
        let param = setting(name, ParamType::Number, unit, range, limits, help);
        field(ui, param, present.map(Value::from), true).and_then(|value| value.number())
    };
    let help = "The radius of the source. Auto makes it wide enough for its rate.";
    source.radius = optional("radius", "m", [0.001 * span_m, 0.1 * span_m], [0.0, 1e9], help, source.radius);
    let usual = (span_m / 10_000.0).powf(2.5);
    let help = "A steady flow. On auto, a spring makes a small river, and a vent is where eruptions break out.";
    source.rate = optional("rate", "m³/s", [10.0 * usual, 20_000.0 * usual], [0.0, 1e24], help, source.rate);
    let buttons = |ui: &mut Ui| {
        if ui.button("Lengthen").on_hover_text("Adds a point, which makes it a line.").clicked() {
            source.points.push(beside(source, world));
        }
        if ui.add_enabled(source.points.len() > 1, egui::Button::new("Shorten")).clicked() {
            source.points.pop();
        }
        theme::named(ui.button("Remove"), &format!("Remove {} {number}", list.trim_end_matches('s'))).clicked()
    };
    ui.horizontal(buttons).inner
}
