//! The list from which a node is added, narrowed by a search.

use egui::{Align2, Color32, FontId, Key, Modifiers, Pos2, Sense, Ui, vec2};

use super::wiring::End;
use crate::Node;
use crate::catalog::Kind;
use crate::catalog::search::{self, Offer};
use crate::editor::model::Model;
use crate::editor::pictures::Picture;
use crate::editor::theme;

const SIZE: egui::Vec2 = vec2(380.0, 380.0);
/// The height below the list, for the marked kind's picture and help.
const FOOTER: f32 = 96.0;
const PICTURE_WIDTH: f32 = 160.0;
pub const NO_MATCH: &str = "No node matches. Try a word for what it should do, such as \"river\".";

pub struct Search {
    /// Where on the screen it opened.
    anchor: Pos2,
    /// Where on the canvas the node goes. With `None`, it goes beside the node that it is wired to.
    pub place: Option<Pos2>,
    /// The wire that the new node connects to.
    pub wire: Option<End>,
    offers: Vec<Offer>,
    query: String,
    marked: usize,
}

pub enum Outcome {
    Open,
    Closed,
    Chosen(Offer),
}

impl Search {
    /// Lists the built-in kinds, the libraries' and the graph's own. If the wire is `needed`, only those that fit it.
    pub fn new(model: &Model, anchor: Pos2, place: Option<Pos2>, wire: Option<End>, needed: bool) -> Self {
        let graph = model.graph();
        let fits = |Offer { kind, .. }: &Offer| match wire.as_ref().filter(|_| needed) {
            Some(End::Output(source)) => graph
                .type_given(source)
                .is_ok_and(|given| graph.shaped(kind.clone(), &Node::new("")).input_for(given).is_some()),
            Some(End::Input(node, input)) => kind.outputs.first().is_some_and(|output| {
                let taker = model.kind_named(node);
                taker
                    .and_then(|taker| Some(taker.accepts(taker.input(input)?, output.port_type)))
                    .is_none_or(|fits| fits.is_ok())
            }),
            None => true,
        };
        let offers = model.offers().into_iter().filter(fits).collect();
        Self { anchor, place, wire, offers, query: String::new(), marked: 0 }
    }

    pub fn show(&mut self, context: &egui::Context) -> Outcome {
        let pressed = |key| context.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let keys = [Key::ArrowUp, Key::ArrowDown, Key::Enter, Key::Escape].map(pressed);
        let corner = self.anchor.min(context.content_rect().max - SIZE - vec2(24.0, 24.0));
        let area =
            egui::Area::new(egui::Id::new("search")).order(egui::Order::Foreground).fixed_pos(corner).fade_in(false);
        let shown = area.show(context, |ui| {
            egui::Frame::popup(ui.style()).inner_margin(8).show(ui, |ui| self.contents(ui, keys)).inner
        });
        let pressed_outside = context.input(|input| {
            input.pointer.any_pressed()
                && input.pointer.interact_pos().is_some_and(|at| !shown.response.rect.contains(at))
        });
        match shown.inner {
            Some(offer) => Outcome::Chosen(offer),
            None if keys[3] || pressed_outside => Outcome::Closed,
            None => Outcome::Open,
        }
    }

    fn contents(&mut self, ui: &mut Ui, [up, down, enter, _]: [bool; 4]) -> Option<Offer> {
        ui.set_min_size(SIZE);
        ui.set_max_size(SIZE);
        // Asking any earlier could leave a frame whose focus is on no widget, which AccessKit answers with a panic.
        ui.memory_mut(|memory| memory.request_focus(Self::field()));
        let field = egui::TextEdit::singleline(&mut self.query)
            .id(Self::field())
            .hint_text("Search for a node")
            .desired_width(f32::INFINITY);
        let field = theme::named(ui.add(field), "Search");
        // A click in the list takes the focus away.
        field.request_focus();
        let mut marked = if field.changed() { 0 } else { (self.marked + usize::from(down)).saturating_sub(up.into()) };
        let found = search::find(&self.offers, &self.query);
        marked = marked.min(found.len().saturating_sub(1));
        let mut chosen = found.get(marked).filter(|_| enter);
        egui::ScrollArea::vertical().max_height(SIZE.y - FOOTER - 40.0).auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for (index, offer) in found.iter().enumerate() {
                let response = row(ui, &offer.kind, index == marked);
                if index == marked && (up || down || field.changed()) {
                    response.scroll_to_me(None);
                }
                if response.hovered() && ui.input(|input| input.pointer.is_moving()) {
                    marked = index;
                }
                chosen = chosen.or(response.clicked().then_some(offer));
            }
        });
        ui.separator();
        ui.horizontal_top(|ui| {
            let kind = found.get(marked).map(|offer| &offer.kind);
            if let Some((picture, kind)) = kind.and_then(|kind| Picture::of_kind(kind)).zip(kind) {
                picture.show(ui, PICTURE_WIDTH, &kind.name);
            }
            let help = kind.map_or(NO_MATCH, |kind| &kind.help).to_owned();
            let mut job =
                egui::text::LayoutJob::simple(help, FontId::proportional(11.5), theme::FAINT, ui.available_width());
            job.wrap.max_rows = 6;
            ui.label(ui.painter().layout_job(job));
        });
        let chosen = chosen.map(|offer| (*offer).clone());
        self.marked = marked;
        chosen
    }

    pub fn field() -> egui::Id {
        egui::Id::new("search field")
    }
}

fn row(ui: &mut Ui, kind: &Kind, marked: bool) -> egui::Response {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 24.0), Sense::CLICK);
    response.widget_info(|| {
        egui::WidgetInfo::selected(egui::WidgetType::Button, true, marked, format!("Add {}", kind.name))
    });
    let painter = ui.painter();
    painter.rect_filled(rect, 4, if marked { ui.visuals().selection.bg_fill } else { Color32::TRANSPARENT });
    painter.circle_filled(
        rect.left_center() + vec2(12.0, 0.0),
        4.5,
        theme::category_color(&kind.category).lerp_to_gamma(Color32::WHITE, 0.25),
    );
    painter.text(
        rect.left_center() + vec2(25.0, 0.0),
        Align2::LEFT_CENTER,
        if kind.has_own_title() { format!("{}: {}", kind.name, kind.title) } else { kind.name.clone() },
        FontId::proportional(14.0),
        theme::TEXT,
    );
    let color = if marked { theme::TEXT } else { theme::FAINT };
    painter.text(
        rect.right_center() - vec2(14.0, 0.0),
        Align2::RIGHT_CENTER,
        &kind.category,
        FontId::proportional(11.5),
        color,
    );
    response
}
