//! Frames: titled boxes that hold a note, and carry the nodes within them.

use egui::{Align2, Color32, CursorIcon, Id, Rect, Sense, Stroke, StrokeKind, Ui, Vec2, vec2};

use super::card::{self, Card, Pen};
use crate::editor::model::{Model, Selection};
use crate::editor::theme;
use crate::graph::{Edit, Frame};

const TITLE: f32 = 26.0;
/// The space under the title of a new frame, enough for a note of two lines.
const NOTE: f32 = 36.0;
const MARGIN: f32 = 16.0;
const SMALLEST: Vec2 = vec2(120.0, 60.0);

pub fn rect(frame: &Frame) -> Rect {
    Rect::from_min_size(card::to_canvas(frame.position), card::to_canvas(frame.size).to_vec2().max(SMALLEST))
}

fn placed(frame: &Frame, rect: Rect) -> Option<Frame> {
    Some(Frame { position: card::to_file(rect.min), size: card::to_file(rect.size().to_pos2()), ..frame.clone() })
}

/// A new frame around `contents`.
pub fn around(contents: Rect) -> Option<Frame> {
    placed(
        &Frame { title: "Frame".to_owned(), ..Frame::default() },
        contents.expand(MARGIN).with_min_y(contents.top() - TITLE - NOTE),
    )
}

/// A frame that is being dragged: the distance so far, and where the frame and its nodes started.
pub struct Grip {
    travel: Vec2,
    start: Rect,
    carried: Vec<(String, egui::Pos2)>,
}

/// Adds each frame's title bar and resize corner. Returns the frame that was pressed, and the edit that a drag makes.
pub fn interact(
    ui: &Ui,
    frames: &[Frame],
    cards: &[(String, Rect)],
    grip: &mut Option<Grip>,
) -> (Option<usize>, Option<Edit>) {
    let (mut pressed, mut edit) = (None, None);
    for (index, frame) in frames.iter().enumerate() {
        let area = rect(frame);
        let title = ui.interact(area.with_max_y(area.top() + TITLE), Id::new(("frame", index)), Sense::drag());
        let corner = ui.interact(
            Rect::from_min_max(area.max - Vec2::splat(18.0), area.max),
            Id::new(("corner", index)),
            Sense::drag(),
        );
        let (title, corner) = (title.on_hover_cursor(CursorIcon::Grab), corner.on_hover_cursor(CursorIcon::ResizeNwSe));
        let on_screen = ui.ctx().layer_transform_to_global(ui.layer_id()).unwrap_or_default() * title.rect;
        super::announce(&title, on_screen, || format!("Frame {}", frame.title));
        let response = title.union(corner.clone());
        if response.drag_started_by(egui::PointerButton::Primary) {
            let within = cards.iter().filter(|(_, card)| area.contains(card.center()));
            *grip = Some(Grip {
                travel: Vec2::ZERO,
                start: area,
                carried: within.map(|(name, card)| (name.clone(), card.min)).collect(),
            });
            pressed = Some(index);
        } else if let Some(grip) = grip.as_mut().filter(|_| response.dragged_by(egui::PointerButton::Primary)) {
            grip.travel += response.drag_delta();
            let (area, carried) = if corner.dragged() {
                (Rect::from_min_size(grip.start.min, (grip.start.size() + grip.travel).max(SMALLEST)), &[][..])
            } else {
                (grip.start.translate(grip.travel.round()), &grip.carried[..])
            };
            let places = carried
                .iter()
                .map(|(name, corner)| (name.clone(), card::to_file(*corner + grip.travel.round())))
                .collect();
            edit = Some(Edit::All(vec![Edit::Frame { index, frame: placed(frame, area) }, Edit::Move(places)]));
        }
    }
    (pressed, edit)
}

pub fn paint(pen: &Pen, model: &Model) {
    for (index, frame) in model.graph().frames.iter().enumerate() {
        let (area, zoom, painter) = (rect(frame), pen.to_screen.scaling, &pen.painter);
        let (shown, radius) = (pen.to_screen * area, pen.radius(8.0));
        let edge = if model.selection == Selection::Frame(index) { theme::ACCENT } else { theme::LINE };
        painter.rect(
            shown,
            radius,
            Color32::from_rgba_unmultiplied(110, 130, 170, 14),
            Stroke::new(1.0, edge),
            StrokeKind::Inside,
        );
        painter.rect_filled(
            shown.with_max_y(shown.top() + TITLE * zoom),
            egui::CornerRadius { sw: 0, se: 0, ..radius },
            Color32::from_white_alpha(10),
        );
        pen.text(
            area.min + vec2(12.0, TITLE / 2.0),
            Align2::LEFT_CENTER,
            &frame.title,
            (11.0 / zoom).clamp(15.0, 24.0),
            area.width() - 24.0,
            theme::TEXT,
        );
        if let Some(font) = pen.font(12.5) {
            let note = painter.layout(frame.note.clone(), font, theme::FAINT, ((area.width() - 24.0) * zoom).round());
            painter.with_clip_rect(shown).galley(
                pen.to_screen * (area.min + vec2(12.0, TITLE + 3.0)),
                note,
                theme::FAINT,
            );
        }
        for reach in [7.0, 12.0] {
            let ends = [vec2(reach + 3.0, 3.0), vec2(3.0, reach + 3.0)].map(|inset| pen.to_screen * (area.max - inset));
            painter.line_segment(ends, Stroke::new(1.0, theme::FAINT));
        }
    }
}

/// The name and area of each card, for [`interact`].
pub fn places(frames: &[Frame], cards: &[Card]) -> Vec<(String, Rect)> {
    cards.iter().filter(|_| !frames.is_empty()).map(|card| (card.name.clone(), card.rect)).collect()
}
