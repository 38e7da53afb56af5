//! The curve editor.

use egui::emath::RectTransform;
use egui::{Pos2, Rect, Sense, Shape, Stroke, Ui, pos2, vec2};

use crate::Value;
use crate::catalog::Param;
use crate::editor::theme;

/// How near, in screen points, a press must be to grab a point of the curve.
pub const REACH: f32 = 10.0;
const LEAST_GAP: f64 = 0.005;

/// Three decimals are finer than a pointer can place, and keep the file readable.
pub fn tidy(value: f32) -> f64 {
    (f64::from(value) * 1000.0).round() / 1000.0
}

/// Evaluates the curve in the same way as `shaders/curve.wgsl`.
fn height_at(points: &[[f64; 2]], x: f64) -> f64 {
    let chord = |piece: usize| {
        let ([x0, y0], [x1, y1]) = (points[piece.min(points.len() - 2)], points[piece.min(points.len() - 2) + 1]);
        (y1 - y0) / (x1 - x0)
    };
    let tangent = |point: usize| {
        let (before, after) = (chord(point.saturating_sub(1)), chord(point));
        if before * after > 0.0 { 2.0 * before * after / (before + after) } else { 0.0 }
    };
    let piece = points.partition_point(|point| point[0] < x).clamp(1, points.len() - 1) - 1;
    let ([start, base], width) = (points[piece], points[piece + 1][0] - points[piece][0]);
    let (t, slope) = (((x - start) / width).clamp(0.0, 1.0), chord(piece));
    base + slope * (x - start)
        + width * t * (1.0 - t) * ((1.0 - t) * (tangent(piece) - slope) - t * (tangent(piece + 1) - slope))
}

/// Returns the new curve if it has changed. Without `smooth`, it is drawn with straight segments.
pub fn show(ui: &mut Ui, param: &Param, mut points: Vec<[f64; 2]>, smooth: bool) -> Option<Value> {
    let (area, response) = ui.allocate_exact_size(vec2(ui.available_width(), 170.0), Sense::click_and_drag());
    let response = theme::named(response, &format!("{} curve", param.name));
    let place = |[x, y]: [f64; 2]| pos2(x as f32, y as f32);
    // The scale is fixed during a drag. Otherwise the point would move away from the pointer.
    let mut held =
        ui.data(|data| data.get_temp::<(usize, Rect)>(response.id)).filter(|_| response.is_pointer_button_down_on());
    let whole = points
        .iter()
        .fold(Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), |whole, point| whole | Rect::from_pos(place(*point)));
    let (shown, plot) = (held.map_or(whole, |(_, shown)| shown), area.shrink(9.0));
    let to_screen = RectTransform::from_to(shown, Rect::from_min_max(plot.left_bottom(), plot.right_top()));
    let before = points.clone();
    if let Some(pointer) = response.interact_pointer_pos() {
        let distance = |index: &usize| (to_screen * place(points[*index])).distance(pointer);
        let near = (0..points.len())
            .filter(|index| distance(index) < REACH)
            .min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let at = to_screen.inverse() * plot.clamp(pointer);
        let (x, y) = (tidy(at.x), tidy(at.y));
        if ui.input(|input| input.pointer.primary_pressed()) {
            let index = near.unwrap_or_else(|| {
                let index = points.partition_point(|point| point[0] < x);
                points.insert(index, [x, y]);
                index
            });
            held = Some((index, shown));
        } else if let Some((index, _)) =
            held.filter(|(index, _)| *index < points.len() && response.dragged_by(egui::PointerButton::Primary))
        {
            let least = index.checked_sub(1).map_or(x, |before| points[before][0] + LEAST_GAP);
            let most = points.get(index + 1).map_or(x.max(least), |after| after[0] - LEAST_GAP);
            points[index] = [tidy(x.max(least).min(most) as f32), y];
        } else if let Some(index) = near.filter(|_| response.secondary_clicked() && points.len() > 2) {
            points.remove(index);
        }
    }
    let new = Value::from(points.iter().map(|&[x, y]| (x, y)).collect::<Vec<_>>());
    if param.check(&new).is_err() {
        (points, held) = (before, None);
    }
    ui.data_mut(|data| data.insert_temp(response.id, held.unwrap_or((usize::MAX, whole))));

    let painter = ui.painter_at(area);
    painter.rect_filled(area, 4, theme::CANVAS);
    for share in [0.0, 0.25, 0.5, 0.75, 1.0] {
        let (at, stroke) = (to_screen * pos2(share, share), ui.visuals().widgets.noninteractive.bg_stroke);
        painter.vline(at.x, plot.y_range(), stroke);
        painter.hline(plot.x_range(), at.y, stroke);
    }
    let along = (0..=100).map(|step| f64::from(shown.left() + shown.width() * step as f32 / 100.0));
    let line = if smooth { along.map(|x| [x, height_at(&points, x)]).collect() } else { points.clone() };
    painter.add(Shape::line(
        line.into_iter().map(|point| to_screen * place(point)).collect(),
        Stroke::new(2.0, theme::ACCENT),
    ));
    for point in &points {
        painter.circle(to_screen * place(*point), 4.5, theme::TEXT, Stroke::new(1.5, theme::CANVAS));
    }
    ui.label(
        egui::RichText::new("Click to add a point, drag to move one, right-click to remove it.")
            .small()
            .color(theme::FAINT),
    );
    Some(new)
}
