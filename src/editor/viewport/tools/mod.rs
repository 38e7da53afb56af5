//! Drawing on the land, in 2D and 3D. The selected node decides the tool.

mod brush;
mod curves;
mod frame;
mod handles;
mod shapes;
mod sketch;

use egui::{Color32, Painter, Pos2, Response, Shape, Stroke, Ui};
use glam::Vec2;

pub use self::shapes::outlined;
use super::Viewport;
use crate::catalog::ParamType;
use crate::editor::model::Model;
use crate::editor::toolbox::SketchTool;
use crate::view::Subject;

/// How near, in screen points, a press must be to grab something.
const REACH: f32 = 9.0;

/// What a press on the land has started.
#[derive(Default)]
pub enum Gesture {
    #[default]
    None,
    /// A stroke, with the land as it was at the start. Aiming at the land as it rises would make the brush creep.
    Stroke(std::sync::Arc<Subject>),
    Freehand(Vec<Vec2>),
    Knot,
    /// The handle before (0) or after (1) the chosen point.
    Handle(usize),
    /// A corner of the chosen curve's frame, with the curve as it was at the start.
    Frame(crate::drawing::Curve),
    /// A correction to a sketch, and where it began.
    Correction(Vec2),
}

/// Converts between screen positions and metres on the terrain.
struct Ground<'a> {
    view: &'a Viewport,
    subject: &'a Subject,
    painter: Painter,
}

impl Ground<'_> {
    fn span(&self) -> f32 {
        self.subject.span_m()
    }

    /// The place under a screen position. Outside the terrain, it lies on the plane of the terrain's base.
    fn under(&self, at: Pos2) -> Option<Vec2> {
        let (look, point) = (&self.view.look, self.view.in_picture(at));
        let (eye, ray) = (look.camera.eye(), look.camera.ray(point));
        let beyond = || match look.flat {
            true => Some(look.map.centre + point * look.map.height),
            false => Some((self.subject.bounds()[0].z - eye.z) / ray.z)
                .filter(|far| *far > 0.0)
                .map(|far| (eye + ray * far).truncate()),
        };
        self.view
            .place_at(self.subject, at)
            .or_else(beyond)
            .map(|place| place.clamp(Vec2::splat(-1.0), Vec2::ONE) * self.span())
    }

    fn on_screen(&self, metres: Vec2) -> Option<Pos2> {
        self.view.on_screen(self.subject, metres / self.span())
    }

    fn is_near(&self, metres: Vec2, pointer: Pos2) -> bool {
        self.on_screen(metres).is_some_and(|at| at.distance(pointer) < REACH)
    }

    /// A line on the terrain, with a dark outline so that it shows on any ground.
    fn line(&self, points: impl IntoIterator<Item = Vec2>, width: f32, color: Color32) {
        let points: Vec<_> = points.into_iter().filter_map(|point| self.on_screen(point)).collect();
        self.painter.add(Shape::line(points.clone(), Stroke::new(width + 1.5, Color32::from_black_alpha(110))));
        self.painter.add(Shape::line(points, Stroke::new(width, color)));
    }

    fn ring(&self, centre: Vec2, radius: f32, width: f32, color: Color32) {
        self.line(
            (0..=64).map(|step| centre + Vec2::from_angle(step as f32 / 64.0 * std::f32::consts::TAU) * radius),
            width,
            color,
        );
    }

    fn dot(&self, metres: Vec2, radius: f32, color: Color32) {
        self.painter.extend(self.on_screen(metres).map(|at| {
            Shape::Circle(egui::epaint::CircleShape {
                center: at,
                radius,
                fill: color,
                stroke: Stroke::new(1.2, Color32::BLACK),
            })
        }));
    }
}

impl Viewport {
    /// Whether the left button draws instead of moving the camera.
    pub(super) fn draws(&self, context: &egui::Context, model: &Model) -> bool {
        let has_tool = [ParamType::Strokes, ParamType::Curves].into_iter().any(|drawn| model.drawn_on(drawn).is_some());
        let has_tool = has_tool
            || (model.only_selected().is_some() && matches!(model.toolbox.sketch_tool, Some(SketchTool::Correct(_))));
        let is_free = context.input(|input| !input.modifiers.alt && !input.modifiers.shift);
        !matches!(self.gesture, Gesture::None) || (has_tool && is_free && !self.cutting)
    }

    pub(super) fn tools(&mut self, ui: &Ui, response: &Response, subject: &std::sync::Arc<Subject>, model: &mut Model) {
        let (draws, mut gesture) = (self.draws(ui.ctx(), model), std::mem::take(&mut self.gesture));
        let ground = Ground { view: self, subject, painter: ui.painter_at(self.area) };
        // A quick tap is pressed and released within one frame.
        let pressed = draws
            && ui.input(|input| input.pointer.primary_pressed())
            && (response.is_pointer_button_down_on() || response.clicked());
        shapes::show(&ground, ui, model);
        sketch::run(&ground, response, model, pressed, &mut gesture);
        if draws {
            brush::run(&ground, response, model, pressed.then(|| subject.clone()), &mut gesture);
        }
        curves::run(&ground, ui, response, model, pressed, &mut gesture);
        // A handle would take the click that is meant for a line under it.
        if model.toolbox.sketch_tool.is_none() {
            handles::run(&ground, ui, model);
        }
        self.gesture = if ui.input(|input| input.pointer.primary_down()) { gesture } else { Gesture::None };
    }
}
