//! The grid of seeds: the output in view, drawn with a dozen different seeds to pick from.

use std::ops::Range;

use egui::{Align2, Color32, FontId, Rect, Sense, Stroke, StrokeKind, pos2, vec2};

use super::model::Model;
use super::theme;
use crate::World;
use crate::graph::Edit;

const COLUMNS: u64 = 4;
const COUNT: u64 = 12;
const SIDE: f32 = 118.0;

#[derive(Debug, Clone, PartialEq)]
pub struct Seeds {
    /// The node and its parameter, or `None` for the world's seed.
    pub of: Option<(String, String)>,
    pub first: u64,
}

impl Seeds {
    pub fn new(of: Option<(String, String)>) -> Self {
        Self { of, first: 0 }
    }

    pub fn offered(&self) -> Range<u64> {
        self.first..self.first + COUNT
    }

    /// The edit that picks `seed`.
    pub fn pick(&self, model: &Model, seed: u64) -> Edit {
        match &self.of {
            Some((node, param)) => model.setting(node, param, (seed as f64).into()),
            None => Edit::World(World { seed, ..*model.graph().world() }),
        }
    }

    fn present(&self, model: &Model) -> Option<u64> {
        match &self.of {
            Some((node, param)) => Some(model.value(node, param)?.number()? as u64),
            None => Some(model.graph().world().seed),
        }
    }
}

/// Draws one seed's picture, and returns whether it was clicked.
fn card(ui: &mut egui::Ui, model: &Model, seed: u64, is_present: bool) -> bool {
    let (area, response) = ui.allocate_exact_size(vec2(SIDE, SIDE), Sense::click());
    let picture = model.results.seeds.get(&seed);
    let name = format!("Seed {seed}{}", if picture.is_some() { "" } else { ", not yet drawn" });
    response.widget_info(|| egui::WidgetInfo::selected(egui::WidgetType::Button, true, is_present, &name));
    let painter = ui.painter();
    painter.rect_filled(area, 0, theme::CANVAS);
    if let Some(texture) = picture {
        let fitted = Rect::from_center_size(area.center(), texture.size_vec2() / texture.size_vec2().max_elem() * SIDE);
        painter.image(texture.id(), fitted, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
    }
    let number = painter.layout_no_wrap(seed.to_string(), FontId::proportional(12.0), theme::TEXT);
    let place = Align2::LEFT_BOTTOM.anchor_size(area.left_bottom() + vec2(5.0, -3.0), number.size());
    painter.rect_filled(place.expand2(vec2(5.0, 3.0)), 0, theme::SHADE);
    painter.galley(place.min, number, theme::TEXT);
    if is_present || response.hovered() {
        painter.rect_stroke(
            area,
            0,
            Stroke::new(2.0, if is_present { theme::ACCENT } else { theme::TEXT }),
            StrokeKind::Inside,
        );
    }
    response.clicked()
}

pub fn show(context: &egui::Context, model: &mut Model, area: Rect) {
    let Some((mut seeds, present)) = model.seeds.take().and_then(|seeds| Some((seeds.clone(), seeds.present(model)?)))
    else {
        return;
    };
    let (mut is_open, whose) =
        (true, seeds.of.as_ref().map_or("the world".to_owned(), |(node, _)| format!("\"{node}\"")));
    let window =
        egui::Window::new(format!("Seeds of {whose}")).id(egui::Id::new("seeds")).collapsible(false).resizable(false);
    window.open(&mut is_open).default_pos(area.left_top() + vec2(12.0, 42.0)).show(context, |ui| {
        egui::Grid::new("seeds").spacing([4.0, 4.0]).show(ui, |ui| {
            for seed in seeds.offered() {
                if card(ui, model, seed, seed == present) {
                    model.edit(seeds.pick(model, seed));
                }
                if (seed - seeds.first + 1).is_multiple_of(COLUMNS) {
                    ui.end_row();
                }
            }
        });
        ui.horizontal(|ui| {
            seeds.first -= COUNT * u64::from(ui.add_enabled(seeds.first > 0, egui::Button::new("Earlier")).clicked());
            seeds.first += COUNT * u64::from(ui.button("More").clicked());
            theme::hint(ui, &format!("The seed is now {present}."));
        });
    });
    model.seeds = Some(seeds).filter(|_| is_open && !context.input(|input| input.key_pressed(egui::Key::Escape)));
}
