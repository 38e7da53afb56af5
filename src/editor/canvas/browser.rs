//! The node browser: every kind as a picture, by category.

use egui::{Key, Modifiers, Rect, Ui, vec2};

use super::search::{NO_MATCH, Outcome};
use crate::catalog::search::{self, Offer};
use crate::catalog::title_of;
use crate::editor::model::Model;
use crate::editor::{pictures, theme};

const CARD_WIDTH: f32 = 160.0;
const GAP: f32 = 6.0;
const LIST_WIDTH: f32 = 96.0;
/// The width of the category list, the margins and the scroll bar together.
const BESIDE_CARDS: f32 = LIST_WIDTH + 70.0;
/// The height of the title, the search field, the help and the margins together.
const AROUND_CARDS: f32 = 190.0;

pub struct Browser {
    offers: Vec<Offer>,
    query: String,
    /// With `None`, all categories are shown.
    category: Option<String>,
    /// Whether the list of cards has changed, and so must scroll back to its start.
    has_new_cards: bool,
    wants_focus: bool,
}

impl Browser {
    pub fn new(model: &Model) -> Self {
        Self { offers: model.offers(), query: String::new(), category: None, has_new_cards: true, wants_focus: true }
    }

    fn field() -> egui::Id {
        egui::Id::new("browser field")
    }

    pub fn show(&mut self, context: &egui::Context, model: &mut Model, area: Rect) -> Outcome {
        let columns = ((area.width() - BESIDE_CARDS) / (CARD_WIDTH + GAP)).floor().clamp(2.0, 5.0);
        let size = vec2(columns * (CARD_WIDTH + GAP) + 10.0, (area.height() - AROUND_CARDS).clamp(160.0, 620.0));
        let mut is_open = true;
        let window = theme::window(context, "Nodes", &mut is_open).default_pos(area.left_top() + vec2(12.0, 12.0));
        let chosen = window.show(context, |ui| self.contents(ui, model, size)).and_then(|shown| shown.inner?);
        // Escape closes a page of help first.
        let escaped = model.help.is_none() && context.input(|input| input.key_pressed(Key::Escape));
        match chosen {
            Some(offer) => Outcome::Chosen(offer),
            None if is_open && !escaped => Outcome::Open,
            None => Outcome::Closed,
        }
    }

    fn contents(&mut self, ui: &mut Ui, model: &mut Model, size: egui::Vec2) -> Option<Offer> {
        ui.set_width(LIST_WIDTH + GAP + size.x);
        if self.wants_focus {
            ui.memory_mut(|memory| memory.request_focus(Self::field()));
            // A new window is first laid out unseen, and its field cannot keep the focus then.
            self.wants_focus = ui.is_sizing_pass();
        }
        let is_typing = ui.memory(|memory| memory.has_focus(Self::field()));
        let entered = is_typing && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter));
        let field = egui::TextEdit::singleline(&mut self.query).id(Self::field()).desired_width(f32::INFINITY);
        let field = ui.add(field.hint_text("Search by name, or by another tool's word, such as splat or bake"));
        if theme::named(field, "Search the nodes").changed() {
            (self.category, self.has_new_cards) = (None, true);
        }
        let shown = ui.horizontal_top(|ui| {
            let list =
                egui::ScrollArea::vertical().id_salt("categories").max_height(size.y).min_scrolled_height(size.y);
            list.show(ui, |ui| ui.vertical(|ui| self.categories(ui)));
            let mut cards = egui::ScrollArea::vertical().id_salt("cards").auto_shrink(false);
            if std::mem::take(&mut self.has_new_cards) {
                cards = cards.vertical_scroll_offset(0.0);
            }
            let cards = cards.max_height(size.y).min_scrolled_height(size.y);
            cards.show(ui, |ui| ui.vertical(|ui| self.cards(ui, model, entered)).inner).inner
        });
        ui.separator();
        theme::hint(ui, "Click a node to add it after the selected one. Right-click it to read its help.");
        shown.inner
    }

    fn categories(&mut self, ui: &mut Ui) {
        ui.set_width(LIST_WIDTH);
        let mut names: Vec<_> = self.offers.iter().map(|offer| Some(offer.kind.category.clone())).collect();
        names.dedup();
        for category in [None].into_iter().chain(names) {
            let title = category.as_deref().map_or("All".to_owned(), title_of);
            if ui.selectable_label(self.category == category, title).clicked() {
                (self.category, self.query, self.has_new_cards) = (category, String::new(), true);
            }
        }
    }

    /// Returns the kind that was chosen. If the user has `entered` a search, that is its best match.
    fn cards(&self, ui: &mut Ui, model: &mut Model, entered: bool) -> Option<Offer> {
        let mut found = search::find(&self.offers, &self.query);
        found.retain(|offer| self.category.as_ref().is_none_or(|category| *category == offer.kind.category));
        if found.is_empty() {
            theme::hint(ui, NO_MATCH);
        }
        let is_search = !self.query.trim().is_empty();
        let best = found.first().copied().filter(|_| is_search);
        let mut chosen = best.filter(|_| entered);
        for group in found.chunk_by(|a, b| is_search || a.kind.category == b.kind.category) {
            theme::section(ui, if is_search { "Best match first" } else { &group[0].kind.category });
            ui.horizontal_wrapped(|ui| {
                ui.spacing_mut().item_spacing = vec2(GAP, GAP);
                for &offer in group {
                    let is_best = best.is_some_and(|best| best.called == offer.called);
                    let card = pictures::kind_card(ui, CARD_WIDTH, &offer.kind, is_best);
                    let card = theme::named(card, &format!("Add {}", offer.kind.name))
                        .on_hover_text(format!("{}\n{}", offer.called, offer.kind.help));
                    chosen = chosen.or(card.clicked().then_some(offer));
                    if card.secondary_clicked() {
                        model.help = Some(offer.kind.clone());
                    }
                }
            });
        }
        chosen.cloned()
    }
}
