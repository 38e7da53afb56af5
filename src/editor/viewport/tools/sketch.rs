//! Shows a sketch's picture and lines on the land, and corrects them by clicks.

use egui::{Align2, Color32, CursorIcon, Mesh, Pos2, Response};
use glam::Vec2;

use super::{Gesture, Ground, REACH};
use crate::catalog::ParamType;
use crate::drawing::picture::project;
use crate::drawing::{Correction, Meaning, Role, geometry};
use crate::editor::model::Model;
use crate::editor::preview::{FoundLine, Guide};
use crate::editor::theme::ACCENT;
use crate::editor::toolbox::{SketchTool, role_color};
use crate::editor::viewport::overlays::tag;

/// The cells along each side of the mesh that drapes the picture over the terrain.
const STEPS: u32 = 48;
/// As fractions of the world's longer side: the length of a contour's downhill ticks, and half the length of the arrow
/// that a click stores.
const TICK: f32 = 0.008;
const HALF_ARROW: f32 = 0.001;
/// The number of a contour's points from one tick to the next.
const TICK_SPACING: usize = 12;
const IGNORED: Color32 = Color32::from_gray(150);

fn picture(ground: &Ground<'_>, model: &Model, guide: &Guide) {
    let Some(((image, to_world), texture)) = guide.picture.as_ref().zip(model.results.guide_texture.as_ref()) else {
        return;
    };
    let (mut mesh, size) = (Mesh::with_texture(texture.id()), Vec2::from(image.size.map(|side| side as f32)));
    for index in 0..(STEPS + 1).pow(2) {
        let share = Vec2::new((index % (STEPS + 1)) as f32, (index / (STEPS + 1)) as f32) / STEPS as f32;
        let pos = ground.on_screen(to_world.transform_point2(share * size)).unwrap_or(Pos2::new(f32::NAN, 0.0));
        let color = Color32::WHITE.gamma_multiply(model.toolbox.picture_opacity);
        mesh.vertices.push(egui::epaint::Vertex { pos, uv: share.to_array().into(), color });
    }
    let cells = (0..STEPS * (STEPS + 1)).filter(|first| first % (STEPS + 1) < STEPS);
    let triangles = cells.flat_map(|first| {
        [[0, 1, STEPS + 1], [1, STEPS + 2, STEPS + 1]].map(|corners| corners.map(|corner| first + corner))
    });
    mesh.indices = triangles
        .filter(|corners| corners.iter().all(|corner| mesh.vertices[*corner as usize].pos.is_finite()))
        .flatten()
        .collect();
    ground.painter.add(mesh);
}

/// The middle of one segment of a line, and the uphill direction there if the line is a contour.
fn uphill(line: &FoundLine, piece: usize) -> (Vec2, Vec2) {
    let (from, to) = (line.points[piece], line.points[piece + 1]);
    (from.midpoint(to), (to - from).normalize_or_zero().perp() * line.high_side.map_or(0.0, |side| side.sign()))
}

fn lines(ground: &Ground<'_>, guide: &Guide, tool: Option<Meaning>) {
    for line in guide.lines.iter().filter(|line| line.role.is_some() || matches!(tool, Some(Meaning::Line(_)))) {
        let color = line.role.map_or(IGNORED, role_color);
        ground.line(line.points.iter().copied(), if line.role.is_some() { 1.6 } else { 1.0 }, color);
        if line.role == Some(Role::Outline) {
            for (foot, up) in (0..line.points.len() - 1).step_by(TICK_SPACING).map(|piece| uphill(line, piece)) {
                ground.line([foot, foot - up * TICK * ground.span()], 1.2, color);
            }
        }
    }
}

/// The line under the pointer that a tool applies to, and its nearest segment.
fn aimed<'a>(ground: &Ground<'_>, guide: &'a Guide, tool: Meaning, pointer: Pos2) -> Option<(&'a FoundLine, usize)> {
    let place = ground.under(pointer)?;
    let eligible = guide.lines.iter().filter(|line| match tool {
        Meaning::Land | Meaning::Sea => false,
        Meaning::Uphill => line.role == Some(Role::Outline),
        Meaning::Line(_) => true,
    });
    let nearest = eligible.map(|line| (line, geometry::nearest(&line.points, place)));
    let (line, (piece, _)) = nearest.min_by(|a, b| a.1.1.total_cmp(&b.1.1))?;
    let shown = [piece, piece + 1].map(|index| ground.on_screen(line.points[index]).map(|at| Vec2::new(at.x, at.y)));
    let far = geometry::distance_to_segment((shown[0]?, shown[1]?), Vec2::new(pointer.x, pointer.y));
    (far < 1.5 * REACH).then_some((line, piece))
}

/// The correction that a click or a finished drag makes, in metres.
fn made(
    ground: &Ground<'_>,
    guide: &Guide,
    response: &Response,
    meaning: Meaning,
    gesture: &Gesture,
) -> Option<Correction> {
    let pointer = response.interact_pointer_pos()?;
    let (&Gesture::Correction(start), place) = (gesture, ground.under(pointer)?) else { return None };
    if meaning == Meaning::Uphill && response.dragged() {
        ground.line([start, place], 2.0, ACCENT);
    }
    let (from, to) = match meaning {
        Meaning::Uphill if response.drag_stopped() && !ground.is_near(start, pointer) => (start, place),
        _ if !response.clicked() => return None,
        Meaning::Land | Meaning::Sea => (place, place),
        Meaning::Uphill | Meaning::Line(_) => {
            let (line, piece) = aimed(ground, guide, meaning, pointer)?;
            let (middle, up) = uphill(line, piece);
            let half = if meaning == Meaning::Uphill { up * HALF_ARROW * ground.span() } else { Vec2::ZERO };
            (middle + half, middle - half)
        }
    };
    Some(Correction { meaning, from, to })
}

pub(super) fn run(ground: &Ground<'_>, response: &Response, model: &mut Model, pressed: bool, gesture: &mut Gesture) {
    let Some(guide) = model.selected_guide() else { return };
    let tool = if let Some(SketchTool::Correct(meaning)) = model.toolbox.sketch_tool { Some(meaning) } else { None };
    picture(ground, model, &guide);
    lines(ground, &guide, tool);
    let Some(((node, param), from_file)) = model.drawn_on(ParamType::Corrections).zip(guide.from_file) else { return };
    let Some(mut all) = model.value(&node, &param.name).and_then(|value| Correction::list(&value).ok()) else { return };
    let Some(meaning) = tool else { return };
    let in_metres = |share: Vec2| project(from_file, share);
    for (correction, number) in all.iter().zip(1..) {
        ground.dot(in_metres(correction.from), 3.5, ACCENT);
        if let Some(at) = ground.on_screen(in_metres(correction.from)) {
            let label = format!("{number} {}", correction.name());
            tag(&ground.painter, at + egui::vec2(6.0, -2.0), Align2::LEFT_BOTTOM, &label, 11.0);
        }
    }
    if let Some(pointer) = response.hover_pos() {
        response.ctx.set_cursor_icon(CursorIcon::Crosshair);
        aimed(ground, &guide, meaning, pointer)
            .inspect(|(line, _)| ground.line(line.points.iter().copied(), 3.0, ACCENT));
    }
    if let Some(start) = response.interact_pointer_pos().filter(|_| pressed).and_then(|at| ground.under(at)) {
        *gesture = Gesture::Correction(start);
    }
    if let Some(correction) = made(ground, &guide, response, meaning, gesture) {
        let has_coast = guide.lines.iter().any(|line| line.role == Some(Role::Coast));
        if matches!(meaning, Meaning::Land | Meaning::Sea)
            && !has_coast
            && model.value(&node, "mode") != Some("map".into())
        {
            return model.show_refusal("There is no coast yet. Choose Coast, and click its line.");
        }
        all.push(correction.moved(|metres| project(from_file.inverse(), metres)));
        let value = Correction::list_value(&all);
        match param.check(&value) {
            Ok(()) => model.set(&node, &param.name, value),
            Err(_) if all.len() > Correction::MAX_COUNT => {
                model.show_refusal("This node has reached its limit of corrections.")
            }
            Err(_) => model.show_refusal("Click on the picture."),
        }
    }
}
