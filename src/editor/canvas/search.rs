//! The list from which a node is added, narrowed by a fuzzy search over names and help.

use std::collections::BTreeMap;
use std::sync::Arc;

use egui::{Align2, Color32, FontId, Key, Modifiers, Pos2, Sense, Ui, vec2};
use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};

use super::wiring::End;
use crate::Node;
use crate::catalog::{Kind, library};
use crate::editor::model::Model;
use crate::editor::theme;

const SIZE: egui::Vec2 = vec2(300.0, 350.0);

/// The name by which a node refers to a kind, and that kind.
pub type Offer = (String, Arc<Kind>);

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

/// How well `kind` matches `query`. Any match in the name beats any match in the help.
fn score(kind: &Kind, query: &str, matcher: &mut Matcher) -> Option<u32> {
    let mut matches = |how, text: &str| {
        Pattern::new(query, CaseMatching::Ignore, Normalization::Smart, how)
            .score(Utf32Str::new(text, &mut Vec::new()), matcher)
    };
    let name = matches(AtomKind::Fuzzy, &kind.name).map(|score| 4000 + score * 4 - kind.name.len().min(100) as u32);
    // This catches a typo, or another word ending: "erosion" for "erode".
    let likeness = strsim::jaro_winkler(&query.to_lowercase(), &kind.name);
    let parts = kind.params.iter().map(|param| &param.name).chain(kind.params.iter().flat_map(|param| &param.choices));
    let parts: Vec<_> = parts.chain(kind.outputs.iter().map(|output| &output.help)).map(String::as_str).collect();
    // A fuzzy match would find almost any word scattered through a sentence.
    let help =
        matches(AtomKind::Substring, &format!("{} {}", kind.category, kind.help)).map(|score| 1000 + score.min(900));
    let shares_stem = query.get(..3).is_some_and(|stem| kind.name.starts_with(stem));
    let near = (likeness > 0.85 || (shares_stem && help.is_some())).then_some(2000 + (likeness * 100.0) as u32);
    name.or(near).or(help).or_else(|| matches(AtomKind::Substring, &parts.join(" ")).map(|score| score.min(900)))
}

impl Search {
    /// Lists the built-in kinds, the libraries' and the graph's own. If the wire is `needed`, only those that fit it.
    pub fn new(model: &Model, anchor: Pos2, place: Option<Pos2>, wire: Option<End>, needed: bool) -> Self {
        let graph = model.graph();
        let own = graph.nodes.values().filter_map(|node| Some((node.kind.clone(), model.kind(node)?)));
        let mut finder = crate::graph::Finder::default();
        let shared = library::names()
            .into_iter()
            .filter_map(|name| Some((name.clone(), finder.find(&name, graph.folder()).ok()?.kind)));
        let offers: BTreeMap<_, _> = crate::graph::built_in_kinds()
            .iter()
            .map(|kind| (kind.name.clone(), kind.clone()))
            .chain(shared)
            .chain(own)
            .collect();
        let fits = |(_, kind): &Offer| match wire.as_ref().filter(|_| needed) {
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
        let mut offers: Vec<_> = offers.into_iter().filter(fits).collect();
        offers.sort_by_key(|(_, kind)| theme::CATEGORIES.iter().position(|(name, _)| *name == kind.category));
        Self { anchor, place, wire, offers, query: String::new(), marked: 0 }
    }

    fn found(&self) -> Vec<&Offer> {
        let (query, mut matcher) = (self.query.trim(), Matcher::new(Config::DEFAULT));
        let scored = |offer: &Offer| if query.is_empty() { Some(0) } else { score(&offer.1, query, &mut matcher) };
        let mut found: Vec<_> =
            self.offers.iter().map(scored).zip(&self.offers).filter(|(score, _)| score.is_some()).collect();
        found.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
        found.into_iter().map(|(_, offer)| offer).collect()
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
        let field = egui::TextEdit::singleline(&mut self.query)
            .id(Self::field())
            .hint_text("Search for a node")
            .desired_width(f32::INFINITY);
        let field = theme::named(ui.add(field), "Search");
        field.request_focus();
        let mut marked = if field.changed() { 0 } else { (self.marked + usize::from(down)).saturating_sub(up.into()) };
        let found = self.found();
        marked = marked.min(found.len().saturating_sub(1));
        let mut chosen = found.get(marked).filter(|_| enter);
        egui::ScrollArea::vertical().max_height(SIZE.y - 100.0).auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for (index, offer) in found.iter().enumerate() {
                let response = row(ui, &offer.1, index == marked);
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
        let help = found
            .get(marked)
            .map_or("No node matches. Try a word for what it should do, such as \"river\".", |(_, kind)| &kind.help);
        ui.label(egui::RichText::new(help).small().color(theme::FAINT));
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
        &kind.name,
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
