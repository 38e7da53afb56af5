//! Handles for a node's positions and sources, and for the size and angle that go with a `centre`.

use egui::{Align2, CursorIcon, Rect, Sense, Ui, vec2};
use glam::Vec2;

use super::{Ground, REACH};
use crate::catalog::{Param, ParamType};
use crate::drawing::{Knot, geometry, tidy};
use crate::editor::model::Model;
use crate::editor::theme::{self, ACCENT};
use crate::editor::viewport::overlays::tag;
use crate::{Source, Value};

/// Returns the position to which the handle at `metres` is dragged.
pub(super) fn handle(ground: &Ground<'_>, ui: &Ui, name: &str, metres: Vec2) -> Option<Vec2> {
    let at = ground.on_screen(metres).filter(|at| ground.view.area.contains(*at))?;
    let response = ui.interact(
        Rect::from_center_size(at, egui::Vec2::splat(2.0 * REACH)),
        ui.id().with(("handle", name)),
        Sense::drag(),
    );
    let response = theme::named(response, &format!("Handle of {name}")).on_hover_cursor(CursorIcon::Grab);
    ground.dot(metres, 6.0, ACCENT);
    tag(&ground.painter, at + vec2(REACH, -2.0), Align2::LEFT_BOTTOM, name, 11.0);
    ground.under(response.interact_pointer_pos().filter(|_| response.drag_delta() != egui::Vec2::ZERO)?)
}

/// A handle for each point of each spring or vent. Returns the new list if one was moved.
fn sources(ground: &Ground<'_>, ui: &Ui, model: &mut Model) -> Option<()> {
    let (node, param) = model.drawn_on(ParamType::Sources)?;
    let mut sources = Source::list(&model.value(&node, &param.name)?).ok()?;
    let (half, mut moved) = (model.graph().world().size.map(|side| side / 2.0), None);
    for (source, number) in sources.iter_mut().zip(1..) {
        let places: Vec<_> = source.points.iter().map(|&place| Knot { place, ..Knot::default() }.position()).collect();
        if places.len() > 1 {
            ground.line(geometry::resampled(&places, ground.span() / 150.0), 2.0, ACCENT);
        }
        source.radius.into_iter().for_each(|radius| ground.ring(places[0], radius as f32, 1.0, ACCENT));
        for (index, place) in places.iter().enumerate() {
            let name = source.point_name(&param.name, number, index);
            if let Some(Knot { place, .. }) = handle(ground, ui, &name, *place).map(|to| Knot::at(to, ground.span())) {
                source.points[index] = [0, 1].map(|axis| place[axis].clamp(-half[axis], half[axis]));
                moved = Some(());
            }
        }
    }
    moved.map(|()| model.set(&node, &param.name, Source::list_value(&sources)))
}

pub(super) fn run(ground: &Ground<'_>, ui: &Ui, model: &mut Model) {
    let (moved, is_held) = (sources(ground, ui, model).is_some(), ui.input(|input| input.pointer.primary_down()));
    let is_watched = model.only_selected() == model.transport.watch.as_ref().map(|watch| &*watch.node);
    if let Some(watch) = &mut model.transport.watch {
        watch.steering = (watch.steering || moved) && is_held && is_watched;
    }
    let Some(node) = model.only_selected().map(str::to_owned) else { return };
    let Some(kind) = model.kind_named(&node) else { return };
    let span = ground.span();
    let set = |model: &mut Model, param: &Param, value: Value| {
        if param.check(&value).is_ok() {
            model.set(&node, &param.name, value);
        }
    };
    // A pair of metres that must be above 0 is a size.
    let is_place =
        |param: &&Param| param.param_type == ParamType::Point && param.unit == "m" && param.hard_range()[0] <= 0.0;
    for param in kind.params.iter().filter(is_place) {
        let Some(place) = model.value(&node, &param.name).and_then(|value| value.pair()) else { continue };
        let centre = Knot { place, ..Knot::default() }.position();
        if let Some([east, north]) = handle(ground, ui, &param.name, centre).map(|place| Knot::at(place, span).place) {
            set(model, param, (east, north).into());
        }
        let number = |name| {
            Some((&kind.params[kind.param(name)?], model.value(&node, name)?.number()? as f32))
                .filter(|_| param.name == "centre")
        };
        // A sketch's `scale` is relative to the world's size.
        let sized = number("size")
            .map(|(param, size)| (param, size, 1.0))
            .or(number("scale").map(|(param, scale)| (param, scale, 0.8 * span)));
        let Some(((size_param, size, unit), (angle_param, degrees))) = sized.zip(number("angle")) else { continue };
        let (radius, right) = (size * unit / 2.0, Vec2::from_angle(-degrees.to_radians()));
        ground.line(
            geometry::resampled(&[centre + right * radius, centre, centre + right.perp() * radius], radius / 16.0),
            1.0,
            ACCENT,
        );
        if let Some(place) = handle(ground, ui, &size_param.name, centre + right * radius) {
            set(model, size_param, tidy(2.0 * place.distance(centre) / unit, span / unit).into());
        }
        if let Some(way) = handle(ground, ui, "angle", centre + right.perp() * radius).map(|place| place - centre) {
            set(model, angle_param, f64::from(way.x.atan2(way.y).to_degrees().round()).into());
        }
    }
}
