//! The profile of each road that a node builds, and the conflicts among its shapes.

use egui::{Align2, Color32, FontId, Pos2, Rect, RichText, Sense, Stroke, Ui, pos2, vec2};

use super::drawing::help;
use crate::drawing::{Role, geometry};
use crate::editor::theme::{self, FAINT, TEXT, figure};
use crate::shapes::{Shape, Shapes, Vertex};

const HEIGHT: f32 = 110.0;
const CUT: Color32 = Color32::from_rgb(232, 112, 88);
const FILL: Color32 = Color32::from_rgb(104, 172, 240);
/// With more roads than this, the longest are shown.
const MAX_ROADS: usize = 6;

fn chart(ui: &mut Ui, road: &[Vertex], along: &[f32]) {
    let (area, _) = ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::hover());
    let (painter, plot) = (ui.painter_at(area), area.shrink(6.0));
    painter.rect_filled(area, 5, theme::CARD);
    let heights: Vec<_> = road.iter().flat_map(|vertex| [vertex.height, vertex.height + vertex.cut]).collect();
    let ([low, high], length) = (crate::formats::extremes(&heights), along[along.len() - 1]);
    let y = |height: f32| plot.bottom() - plot.height() * (height - low) / (high - low).max(1e-6);
    // One vertex for each column of points: the one with the deepest cutting or the highest embankment.
    let columns = (0..plot.width() as usize).map(|column| {
        let [first, last] =
            [column, column + 1].map(|end| along.partition_point(|at| *at < length * end as f32 / plot.width()));
        let near = &road[first.min(road.len() - 1)..last.clamp(first + 1, road.len().max(first + 1)).min(road.len())];
        (
            plot.left() + column as f32,
            near.iter().max_by(|a, b| a.cut.abs().total_cmp(&b.cut.abs())).unwrap_or(&road[0]),
        )
    });
    let mut line: Vec<Pos2> = Vec::new();
    for (x, vertex) in columns {
        let (level, ground) = (y(vertex.height), y(vertex.height + vertex.cut));
        let column = |top: f32, bottom: f32| Rect::from_x_y_ranges(x..=x + 1.0, top.min(bottom)..=top.max(bottom));
        painter.rect_filled(column(ground, area.bottom()), 0, theme::LINE);
        if !vertex.is_aloft {
            painter.rect_filled(
                column(level, ground).expand2(vec2(0.0, (0.5 * vertex.cut.abs()).min(1.5))),
                0,
                if vertex.cut > 0.0 { CUT } else { FILL },
            );
        }
        line.push(pos2(x, level));
    }
    painter.line(line, Stroke::new(1.0, TEXT));
    for (corner, align, height) in
        [(plot.left_top(), Align2::LEFT_TOP, high), (plot.left_bottom(), Align2::LEFT_BOTTOM, low)]
    {
        painter.text(corner, align, format!("{} m", figure(height)), FontId::proportional(11.0), FAINT);
    }
}

fn profile(ui: &mut Ui, road: &Shape) {
    let (vertices, along) = (&road.vertices, geometry::distances(&road.line()));
    let grade =
        |pair: &[Vertex]| (pair[1].height - pair[0].height).abs() / pair[0].place.distance(pair[1].place).max(1e-6);
    let steepest = 100.0 * vertices.windows(2).map(grade).fold(0.0, f32::max);
    let cuts: Vec<_> =
        vertices.iter().filter(|vertex| !vertex.is_aloft).map(|vertex| vertex.cut).chain([0.0]).collect();
    let ([fill, cut], bridges) = (
        crate::formats::extremes(&cuts),
        vertices.windows(2).filter(|pair| !pair[0].is_aloft && pair[1].is_aloft).count(),
    );
    let name = if road.name.is_empty() { "Road" } else { &road.name };
    ui.label(format!("{name}: {} m long, {steepest:.1}% at its steepest", figure(along[along.len() - 1])));
    chart(ui, vertices, &along);
    ui.horizontal_wrapped(|ui| {
        ui.label(RichText::new(format!("Cut up to {cut:.1} m")).small().color(CUT));
        ui.label(RichText::new(format!("Fill up to {:.1} m", fill.abs())).small().color(FILL));
        help(ui, &format!("Bridges: {bridges}"));
    });
}

pub fn show(ui: &mut Ui, shapes: &Shapes) {
    if !shapes.conflicts.is_empty() {
        theme::section(ui, "Conflicts");
        shapes.conflicts.iter().for_each(|conflict| drop(ui.colored_label(theme::ERROR, conflict.to_string())));
    }
    let mut roads: Vec<_> =
        shapes.with_role(Role::Road).filter(|road| road.is_built() && road.vertices.len() > 1).collect();
    roads.sort_by_key(|road| std::cmp::Reverse(road.vertices.len()));
    if !roads.is_empty() {
        theme::section(ui, "Profile");
        roads.into_iter().take(MAX_ROADS).for_each(|road| profile(ui, road));
    }
}
