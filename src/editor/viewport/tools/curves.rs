//! Drawing curves, freehand or point by point, and moving their points and handles.

use egui::{Color32, Key, Pos2, Response, Ui};
use glam::Vec2;

use super::{Gesture, Ground, REACH, frame};
use crate::catalog::ParamType;
use crate::drawing::{Curve, Knot, Role, Route, geometry};
use crate::editor::model::Model;
use crate::editor::toolbox::{Toolbox, role_color};

struct Pen<'a> {
    ground: &'a Ground<'a>,
    curves: &'a mut Vec<Curve>,
    toolbox: &'a mut Toolbox,
    /// The role of a new curve.
    role: Role,
}

pub(super) fn run(
    ground: &Ground<'_>,
    ui: &Ui,
    response: &Response,
    model: &mut Model,
    pressed: bool,
    gesture: &mut Gesture,
) {
    let Some((node, param)) = model.drawn_on(ParamType::Curves) else { return };
    let Some(before) = model.curves(&node, &param.name) else { return };
    let role = if model.draws_roles() { model.toolbox.role } else { Role::Road };
    let (mut curves, toolbox) = (before.clone(), &mut model.toolbox);
    toolbox.curve = toolbox.curve.and_then(|(curve, knot)| Some((curve, knot.min(curves.get(curve)?.knots.len() - 1))));
    let ends = response.ctx.input(|input| input.key_pressed(Key::Enter) || input.key_pressed(Key::Escape));
    toolbox.extending &= toolbox.curve.is_some() && !ends;
    let mut pen = Pen { ground, curves: &mut curves, toolbox, role };
    if let Some((pointer, place)) = response.interact_pointer_pos().and_then(|at| Some((at, ground.under(at)?))) {
        if pressed {
            *gesture = pen.press(pointer, place);
        } else if response.dragged() {
            pen.drag(gesture, place);
        } else if response.secondary_clicked() {
            pen.remove_point(pointer);
        }
    }
    if let Gesture::Freehand(line) = gesture {
        ground.line(line.iter().copied(), 2.0, role_color(role));
        if !response.ctx.input(|input| input.pointer.primary_down()) {
            pen.release(line);
        }
    }
    let chosen = pen.toolbox.curve.filter(|_| !pen.toolbox.extending).and_then(|(curve, _)| pen.curves.get_mut(curve));
    chosen.into_iter().filter(|curve| curve.knots.len() > 1).for_each(|curve| frame::run(ground, ui, curve, gesture));
    pen.paint(response.hover_pos().and_then(|at| ground.under(at)));
    if curves != before {
        model.set(&node, &param.name, Curve::list_value(&curves));
    }
}

impl Pen<'_> {
    fn knot_at(&self, pointer: Pos2) -> Option<(usize, usize)> {
        // The selected curve takes priority.
        let order = self.toolbox.curve.map(|(curve, _)| curve).into_iter().chain(0..self.curves.len());
        let mut knots = order.flat_map(|curve| (0..self.curves[curve].knots.len()).map(move |knot| (curve, knot)));
        knots.find(|&(curve, knot)| self.ground.is_near(self.curves[curve].knots[knot].position(), pointer))
    }

    /// The curve under the pointer, and the knot at the start of the segment there.
    fn reach_at(&self, pointer: Pos2) -> Option<(usize, usize)> {
        let mut reaches =
            self.curves.iter().enumerate().flat_map(|(index, curve)| curve.reaches().map(move |reach| (index, reach)));
        reaches.find(|&(curve, reach)| {
            let shown = self.curves[curve]
                .reach(reach)
                .filter_map(|point| self.ground.on_screen(point))
                .map(|at| Vec2::new(at.x, at.y));
            geometry::nearest(&shown.collect::<Vec<_>>(), Vec2::new(pointer.x, pointer.y)).1 < 0.7 * REACH
        })
    }

    fn press(&mut self, pointer: Pos2, place: Vec2) -> Gesture {
        if let Some((curve, knot)) =
            self.toolbox.curve.filter(|_| !self.toolbox.extending && self.knot_at(pointer).is_none())
        {
            let (from, handles) = (self.curves[curve].knots[knot].position(), self.curves[curve].handles(knot));
            if let Some(side) = handles.iter().position(|handle| self.ground.is_near(from + *handle, pointer)) {
                return Gesture::Handle(side);
            }
        }
        let (found, open) = (self.knot_at(pointer), self.toolbox.curve.filter(|_| self.toolbox.extending));
        match (found, open) {
            // A click on a point of the curve being drawn ends it, and one on its first point closes it.
            (Some((curve, knot)), Some((open, _))) if curve == open => {
                self.curves[curve].closed = knot == 0 && self.curves[curve].knots.len() > 2;
                self.toolbox.extending = false;
                Gesture::None
            }
            (Some(found), None) => {
                self.toolbox.curve = Some(found);
                Gesture::Knot
            }
            (None, None) if let Some((curve, reach)) = self.reach_at(pointer) => {
                // The first click chooses a curve, and the next adds a point to it.
                if self.toolbox.curve.replace((curve, reach)).is_none_or(|(chosen, _)| chosen != curve) {
                    return Gesture::None;
                }
                self.curves[curve].knots.insert(reach + 1, Knot::at(place, self.ground.span()));
                self.toolbox.curve = Some((curve, reach + 1));
                Gesture::Knot
            }
            _ => Gesture::Freehand(vec![place]),
        }
    }

    fn drag(&mut self, gesture: &mut Gesture, place: Vec2) {
        let span = self.ground.span();
        match (gesture, self.toolbox.curve.map(|(curve, knot)| &mut self.curves[curve].knots[knot])) {
            (Gesture::Freehand(line), _) if line.last() != Some(&place) => line.push(place),
            (Gesture::Knot, Some(knot)) => knot.place = Knot::at(place, span).place,
            (Gesture::Handle(side), Some(knot)) => {
                knot.handle =
                    Some(Knot::at((place - knot.position()) * if *side == 0 { -1.0 } else { 1.0 }, span).place);
            }
            _ => {}
        }
    }

    /// Turns a dragged line into a curve, or a click into a single point.
    fn release(&mut self, line: &[Vec2]) {
        let (span, length) = (self.ground.span(), geometry::length(line));
        // A line drawn with the mouse is shakier than a scanned one, so the curve follows it less closely.
        let mut points = geometry::simplified(line, (length / 40.0).min(span / 250.0));
        let closes = points.len() > 3 && line[0].distance(line[line.len() - 1]) < 0.08 * length;
        points.truncate(points.len() - usize::from(closes));
        points.dedup();
        points.truncate(if self.role.is_point() && !self.toolbox.extending { 1 } else { usize::MAX });
        let knots = points.into_iter().map(|point| Knot::at(point, span));
        let index = match self.toolbox.curve.filter(|_| self.toolbox.extending) {
            Some((curve, _)) => curve,
            None => {
                // A road that is drawn freehand is followed, and one that is clicked out is routed.
                let route =
                    (self.role == Role::Road).then_some(if line.len() > 1 { Route::Drawn } else { Route::Found });
                self.curves.push(Curve { route, ..Curve::new(self.role, Vec::new(), closes && !self.role.is_point()) });
                self.curves.len() - 1
            }
        };
        self.curves[index].knots.extend(knots);
        (self.toolbox.curve, self.toolbox.extending) =
            (Some((index, self.curves[index].knots.len() - 1)), line.len() == 1 && !self.curves[index].role.is_point());
    }

    fn remove_point(&mut self, pointer: Pos2) {
        let Some((curve, knot)) = self.knot_at(pointer) else { return self.toolbox.extending = false };
        self.curves[curve].knots.remove(knot);
        self.toolbox.curve = (!self.curves[curve].knots.is_empty()).then_some((curve, knot.saturating_sub(1)));
        self.curves.retain(|curve| !curve.knots.is_empty());
    }

    fn paint(&self, pointed: Option<Vec2>) {
        let ground = self.ground;
        for (index, curve) in self.curves.iter().enumerate() {
            let (chosen, color) = (self.toolbox.curve.filter(|(chosen, _)| *chosen == index), role_color(curve.role));
            let line = curve.line(ground.span() / 200.0);
            if curve.role == Role::Road && curve.route.unwrap_or(Route::usual(curve.knots.len())) == Route::Found {
                // The road will not follow this line, so it is dashed.
                line.chunks(4).for_each(|dash| ground.line(dash.iter().copied().take(3), 1.2, color));
            } else {
                ground.line(line, if chosen.is_some() { 2.6 } else { 1.6 }, color);
            }
            curve
                .knots
                .iter()
                .for_each(|knot| ground.dot(knot.position(), if chosen.is_some() { 4.0 } else { 2.5 }, color));
            let Some((_, knot)) = chosen else { continue };
            let from = curve.knots[knot].position();
            let ends = if self.toolbox.extending {
                Vec::from_iter(pointed)
            } else {
                curve.handles(knot).map(|handle| from + handle).to_vec()
            };
            for end in ends {
                ground.line([from, end], 1.0, Color32::WHITE);
                ground.dot(end, 3.0, Color32::WHITE);
            }
            ground.dot(from, 5.0, Color32::WHITE);
        }
    }
}
