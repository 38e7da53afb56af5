//! The histogram with its legend, and the cross-section.

use egui::{Align2, FontId, Painter, Pos2, Rect, Stroke, Ui, pos2, vec2};
use glam::Vec2;

use crate::catalog::PortType;
use crate::editor::inspector::paint_gradient;
use crate::editor::theme::{self, ACCENT, FAINT, SHADE, TEXT, figure};
use crate::view::{Look, Plane, Scale, Subject, Surface, ramps};

const BINS: usize = 56;

/// The plane that the histogram counts, its scale, and the unit.
fn counted(subject: &Subject) -> Option<(&Plane, Scale, &str)> {
    match &subject.drape {
        Some(drape) if drape.port_type != PortType::Color => Some((&drape.planes[0], drape.scale, &drape.unit)),
        _ => subject.land.as_ref().map(|land| (land, Scale::linear(land.extremes), "m")),
    }
}

/// The height of each bar, from 0 to 1.
pub fn histogram(subject: &Subject) -> Vec<f32> {
    let Some((plane, scale, _)) = counted(subject) else { return Vec::new() };
    let mut counts = vec![0.0; BINS];
    plane.sampled().for_each(|value| counts[((scale.share(value) * BINS as f32) as usize).min(BINS - 1)] += 1.0);
    // A sea floor or a mask's zeros would flatten all the other bars, so the tallest may be cut off.
    let mut sorted = counts.clone();
    sorted.sort_by(f32::total_cmp);
    let top = sorted[BINS - 1].min(sorted[BINS - 3] * 1.5).max(1.0);
    counts.into_iter().map(|count| (count / top).min(1.0)).collect()
}

/// Draws the histogram above the current colour scale, with its bottom right corner at `corner`.
pub fn legend(ui: &Ui, painter: &Painter, corner: Pos2, subject: &Subject, look: &Look, bars: &[f32]) {
    let Some((_, scale, unit)) = counted(subject) else { return };
    let [low, high] = scale.range;
    let area = Align2::RIGHT_BOTTOM.anchor_size(corner, vec2(BINS as f32 * 3.0 + 16.0, 68.0));
    ui.interact(area, ui.id().with("legend"), egui::Sense::hover()).widget_info(|| {
        let summary = format!("Legend from {} to {} {unit}", figure(low), figure(high));
        egui::WidgetInfo::labeled(egui::WidgetType::Label, true, summary.trim_end())
    });
    let plot = area.shrink(8.0).with_max_y(area.bottom() - 29.0);
    painter.rect_filled(area, 5, SHADE);
    for (index, bar) in bars.iter().enumerate() {
        let left = plot.left() + index as f32 * 3.0;
        painter.rect_filled(
            Rect::from_x_y_ranges(left..=left + 2.0, plot.bottom() - bar * plot.height()..=plot.bottom()),
            0,
            FAINT,
        );
    }
    let strip = Rect::from_x_y_ranges(plot.x_range(), plot.bottom() + 2.0..=plot.bottom() + 9.0);
    match &subject.drape {
        Some(drape) if drape.port_type != PortType::Color => paint_gradient(painter, strip, ramps::of(drape.port_type)),
        None if look.flat || look.surface == Surface::Heights => {
            let shore =
                strip.left() + strip.width() * ((look.land_m(subject)[0] - low) / (high - low).max(1e-9)).min(1.0);
            painter.rect_filled(strip, 0, theme::srgb(ramps::SEA));
            paint_gradient(painter, strip.with_min_x(shore), &ramps::HEIGHTS);
        }
        _ => {
            painter.hline(plot.x_range(), strip.center().y, Stroke::new(1.0, theme::LINE));
        }
    }
    for (at, align, text) in [
        (strip.left_bottom(), Align2::LEFT_TOP, figure(low)),
        (strip.center_bottom(), Align2::CENTER_TOP, figure(scale.value(0.5))),
        (strip.right_bottom(), Align2::RIGHT_TOP, format!("{} {unit}", figure(high))),
    ] {
        painter.text(at + vec2(0.0, 2.0), align, text.trim_end(), FontId::proportional(11.5), TEXT);
    }
}

/// Plots the terrain along `line`, with that of `before` behind it. Returns the plot's title.
pub fn section(
    painter: &Painter,
    area: Rect,
    subject: &Subject,
    before: Option<&Subject>,
    [start, end]: [Vec2; 2],
) -> String {
    let plot = Rect::from_min_max(area.min + vec2(10.0, 26.0), area.max - vec2(10.0, 8.0));
    let steps = plot.width() as u32;
    let profile = |subject: &Subject| -> Vec<f32> {
        let plane = subject.land.as_ref().unwrap_or(subject.shown());
        (0..=steps).map(|step| plane.at(subject.sample(start.lerp(end, step as f32 / steps as f32)))).collect()
    };
    let (heights, earlier) = (profile(subject), before.map(profile).unwrap_or_default());
    let [low, high] = crate::formats::extremes(&[&heights[..], &earlier].concat());
    let y_of = |height: f32| plot.bottom() - plot.height() * (height - low) / (high - low).max(1e-6);
    let points = |heights: &[f32]| {
        heights
            .iter()
            .enumerate()
            .map(|(step, height)| pos2(plot.left() + step as f32, y_of(*height)))
            .collect::<Vec<_>>()
    };
    painter.rect_filled(area, 5, SHADE);
    for point in points(&heights) {
        painter.vline(point.x, point.y..=plot.bottom(), Stroke::new(1.0, ACCENT.gamma_multiply(0.2)));
    }
    if let Some(sea) = subject.sea().map(|sea| sea * subject.span_m()).filter(|sea| (low..high).contains(sea)) {
        painter.hline(plot.x_range(), y_of(sea), Stroke::new(1.0, theme::srgb(ramps::SEA)));
    }
    painter.line(points(&earlier), Stroke::new(1.0, FAINT));
    painter.line(points(&heights), Stroke::new(1.5, ACCENT));
    let (unit, [least, most]) =
        (if subject.land.is_some() { " m" } else { "" }, crate::formats::extremes(&heights).map(figure));
    let title =
        format!("A to B: {}, from {least} to {most}{unit}", theme::length(start.distance(end) * subject.span_m()));
    painter.text(area.min + vec2(10.0, 6.0), Align2::LEFT_TOP, &title, FontId::proportional(12.0), TEXT);
    title
}
