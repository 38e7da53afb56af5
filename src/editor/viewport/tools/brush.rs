//! The brush: a ring on the ground, and a stroke that grows as it is dragged.

use std::sync::Arc;

use egui::{Color32, Key, Response};
use glam::Vec2;

use super::{Gesture, Ground};
use crate::Value;
use crate::catalog::ParamType;
use crate::drawing::{Knot, Stroke, Tool, tidy};
use crate::editor::model::Model;
use crate::view::Subject;

/// The distance between a stroke's points, in radii.
fn spacing(tool: Tool) -> f32 {
    match tool {
        Tool::Stamp => 1.2,
        Tool::Erode => 0.3,
        _ => 0.12,
    }
}

fn opposite(tool: Tool) -> Tool {
    let pairs = [
        (Tool::Raise, Tool::Lower),
        (Tool::Lower, Tool::Raise),
        (Tool::Paint, Tool::Erase),
        (Tool::Erase, Tool::Paint),
    ];
    pairs.into_iter().find(|(one, _)| *one == tool).map_or(tool, |(_, other)| other)
}

/// If a stroke starts in this frame, `pressed_on` is the terrain in view.
pub(super) fn run(
    ground: &Ground<'_>,
    response: &Response,
    model: &mut Model,
    pressed_on: Option<Arc<Subject>>,
    gesture: &mut Gesture,
) {
    let Some((node, param)) = model.drawn_on(ParamType::Strokes) else { return };
    let (context, span) = (&response.ctx, ground.span());
    let toolbox = &mut model.toolbox;
    toolbox.tools_of(&param);
    let steps =
        context.input(|input| input.num_presses(Key::CloseBracket) as i32 - input.num_presses(Key::OpenBracket) as i32);
    toolbox.radius = (toolbox.radius * 1.2f64.powi(steps)).clamp(1e-4, 1.0);
    let aimed_at = if let Gesture::Stroke(subject) = gesture { &**subject } else { ground.subject };
    let pointer = response.interact_pointer_pos().or(response.hover_pos());
    let Some(place) = pointer
        .and_then(|at| Ground { subject: aimed_at, view: ground.view, painter: ground.painter.clone() }.under(at))
    else {
        return;
    };
    let radius = toolbox.radius as f32 * span;
    ground.ring(place, radius, 1.6, Color32::WHITE);
    ground.ring(place, radius * (1.0 - toolbox.falloff as f32).max(0.03), 1.0, Color32::from_white_alpha(140));

    let (tool, strength, falloff) = (toolbox.tool, toolbox.strength, toolbox.falloff);
    let Some(mut strokes) = model.strokes(&node, &param.name) else { return };
    let stroke = if let Some(subject) = pressed_on {
        let tool = if context.input(|input| input.modifiers.command) { opposite(tool) } else { tool };
        let level =
            if tool == Tool::Flatten { tidy(subject.height(place / span) * span, span).clamp(-1e7, 1e7) } else { 0.0 };
        *gesture = Gesture::Stroke(subject);
        Stroke {
            tool,
            radius: tidy(radius, span).max(1e-3),
            strength,
            falloff,
            level,
            points: vec![Knot::at(place, span).place],
        }
    } else {
        let Some(mut stroke) = strokes.pop().filter(|_| matches!(gesture, Gesture::Stroke(_))) else { return };
        let (last, step) = (stroke.line().pop().unwrap_or(place), spacing(stroke.tool) * stroke.radius as f32);
        let count = ((last.distance(place) / step) as usize).min(Stroke::MAX_POINTS - stroke.points.len());
        if count == 0 {
            return;
        }
        let way: Vec2 = (place - last).normalize_or_zero() * step;
        stroke.points.extend((1..=count).map(|index| Knot::at(last + way * index as f32, span).place));
        stroke
    };
    strokes.push(stroke);
    model.set(&node, &param.name, Value::Strokes(strokes));
}
