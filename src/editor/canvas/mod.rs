//! The graph's panel. It draws the document, and turns gestures into edits of it.

mod actions;
mod browser;
mod card;
mod fitting;
mod following;
mod frames;
mod placing;
mod routing;
mod search;
mod widget;
mod wiring;

use egui::emath::TSTransform;
use egui::{Align2, FontId, PointerButton, Pos2, Rect, Response, Shape, Ui, Vec2, vec2};

pub use following::{is_land, wires_upstream};
pub use placing::place_all;

use self::browser::Browser;
use self::card::{Card, Pen, Side};
use self::search::{Outcome, Search};
use self::wiring::{Drag, DropResult, Link};
use super::commands::{self, Command};
use super::model::{Model, Selection};
use super::{faults, theme};
use crate::graph::Edit;

pub struct Canvas {
    /// The visible part of the canvas.
    visible: Rect,
    /// The panel, and the transform from the canvas to the screen, as of the last frame.
    area: Rect,
    to_screen: TSTransform,
    /// Whether to fit the whole graph into the panel, once the panel's size is known.
    framing: bool,
    /// Whether the user has not touched the canvas since it was fitted, so that a resize fits it again.
    untouched: bool,
    drag: Option<Drag>,
    grip: Option<frames::Grip>,
    search: Option<Search>,
    browser: Option<Browser>,
}

impl Default for Canvas {
    fn default() -> Self {
        let area = Rect::from_min_size(Pos2::ZERO, vec2(800.0, 300.0));
        Self {
            visible: area,
            area,
            to_screen: TSTransform::IDENTITY,
            framing: true,
            untouched: true,
            drag: None,
            grip: None,
            search: None,
            browser: None,
        }
    }
}

/// Names a widget for screen readers, at its place on the screen.
fn announce(response: &Response, on_screen: Rect, label: impl FnOnce() -> String) {
    response.ctx.accesskit_node_builder(response.id, |node| {
        let [x0, y0, x1, y1] =
            [on_screen.left(), on_screen.top(), on_screen.right(), on_screen.bottom()].map(f64::from);
        node.set_role(egui::accesskit::Role::Button);
        node.set_label(label());
        node.set_bounds(egui::accesskit::Rect { x0, y0, x1, y1 });
    });
}

impl Canvas {
    /// An empty canvas in the same panel, for another document.
    pub fn blank(&self) -> Self {
        Self { area: self.area, ..Self::default() }
    }

    pub fn is_searching(&self) -> bool {
        self.search.is_some()
    }

    /// The pointer's position on the canvas, if it is over the canvas.
    pub fn pointer(&self, context: &egui::Context) -> Option<Pos2> {
        let uncovered = |at: &Pos2| context.layer_id_at(*at).is_none_or(|layer| layer.order == egui::Order::Background);
        context
            .pointer_hover_pos()
            .filter(|at| self.area.contains(*at) && uncovered(at))
            .map(|at| self.to_screen.inverse() * at)
    }

    pub fn show(&mut self, ui: &mut Ui, model: &mut Model) {
        let graph = model.graph();
        let mut cards = card::cards(&graph, |node| model.kind(node));
        let links = wiring::links(&graph, &cards);
        self.fit_and_zoom(ui, graph.frames.iter().map(frames::rect).fold(placing::bounds(&cards), Rect::union));
        let painter = ui.painter_at(self.area);
        let (places, corners) =
            (frames::places(&graph.frames, &cards), cards.iter().map(|card| card.rect.min).collect::<Vec<_>>());
        let shown = widget::show(ui, &mut self.visible, &mut cards, model.selected(), |ui| {
            frames::interact(ui, &graph.frames, &places, &mut self.grip)
        });
        self.to_screen = shown.to_screen;

        if let Some(names) = shown.selection.clone() {
            model.select(names);
        }
        let moved = cards.iter().zip(corners).filter(|(card, corner)| card.rect.min.round() != corner.round());
        let moved: Vec<_> = moved.map(|(card, _)| (card.name.clone(), card::to_file(card.rect.min))).collect();
        let (frame, frame_edit) = shown.beneath.clone();
        model.selection = frame.map_or(std::mem::take(&mut model.selection), Selection::Frame);
        for edit in (!moved.is_empty()).then_some(Edit::Move(moved)).into_iter().chain(frame_edit) {
            model.edit(edit);
        }
        let carried =
            shown.dropped || (model.document.in_gesture() && shown.nodes.iter().any(|(_, node)| node.dragged()));
        let inserting = carried.then(|| insertion(model, &cards, &links)).flatten();

        let pen = Pen { painter, to_screen: self.to_screen };
        self.paint(&pen, model, &cards, &links, inserting.as_ref().map(|(link, _)| *link));
        if let Some((_, edit)) = inserting.filter(|_| shown.dropped) {
            model.edit(edit);
        }
        self.on_background(&shown.background, model, &cards, &links);
        shown.nodes.iter().for_each(|(index, response)| self.on_node(response, model, &cards[*index]));
        for (index, side, port, response) in &shown.ports {
            if response.drag_started_by(PointerButton::Primary) {
                self.drag = Some(Drag::from_port(&cards, &links, *index, *side, *port));
            }
            self.on_port(response, model, &cards[*index], *side, *port);
        }
        self.drag_wire(&pen, model, &cards);
        self.run_search(ui.ctx(), model);
    }

    /// Fits the graph into the panel if that was requested, and zooms with the mouse wheel.
    fn fit_and_zoom(&mut self, ui: &Ui, contents: Rect) {
        let area = ui.available_rect_before_wrap();
        // The widget keeps the zoom when its size changes, which would undo a framing in the same frame.
        let settled = std::mem::replace(&mut self.area, area) == area;
        self.framing |= self.untouched && !settled;
        if self.framing && !settled {
            ui.ctx().request_repaint();
        } else if std::mem::take(&mut self.framing) && contents.is_positive() {
            let zoom = (area.size() / (contents.size() + Vec2::splat(36.0))).min_elem().clamp(widget::ZOOMS.min, 1.0);
            (self.visible, self.untouched) = (Rect::from_center_size(contents.center(), area.size() / zoom), true);
        }
        if let Some(pointer) = self.pointer(ui.ctx()) {
            self.untouched &= !ui.input(|input| input.pointer.any_pressed() || input.is_scrolling());
            let factor = ui.input_mut(|input| (std::mem::take(&mut input.smooth_scroll_delta.y) / 300.0).exp());
            let factor = widget::ZOOMS.clamp(self.to_screen.scaling * factor) / self.to_screen.scaling;
            self.visible =
                Rect::from_min_size(pointer + (self.visible.min - pointer) / factor, self.visible.size() / factor);
        }
    }

    fn paint(&self, pen: &Pen, model: &Model, cards: &[Card], links: &[Link], marked: Option<Link>) {
        // The grid's lines are kept from 32 to 64 points apart.
        let (zoom, origin) = (self.to_screen.scaling, self.to_screen.translation);
        let step = 32.0 * 2f32.powf(zoom.log2().rem_euclid(1.0));
        let lines = |origin: f32, span: egui::Rangef| {
            (0..=(span.span() / step) as u32)
                .map(move |line| span.min + (origin - span.min).rem_euclid(step) + line as f32 * step)
        };
        let stroke = egui::Stroke::new(1.0, egui::Color32::from_white_alpha(5));
        pen.painter.extend(lines(origin.x, self.area.x_range()).map(|x| Shape::vline(x, self.area.y_range(), stroke)));
        pen.painter.extend(lines(origin.y, self.area.y_range()).map(|y| Shape::hline(self.area.x_range(), y, stroke)));
        frames::paint(pen, model);
        for link in links {
            let (node, input) = link.end(cards);
            if self
                .drag
                .as_ref()
                .and_then(|drag| drag.lifted.as_ref())
                .is_some_and(|lifted| (&lifted.0, &lifted.1) == (&node, &input))
            {
                continue;
            }
            let color =
                theme::port_color(cards[link.from].port_type(model, Side::Output, link.output)).gamma_multiply(0.8);
            let (width, color) = if marked == Some(*link) || model.selection == Selection::Wire(node, input) {
                (4.0, theme::ACCENT)
            } else {
                (2.0, color)
            };
            wiring::paint(pen, link.points(cards), width, color);
        }
        let graph = model.graph();
        for on_top in [false, true] {
            let nodes = cards
                .iter()
                .zip(graph.nodes.values())
                .filter(|(card, _)| model.selected().contains(&card.name) == on_top);
            nodes.for_each(|(card, node)| card.paint(pen, model, node));
        }
        if cards.len() < 3 {
            let hint = "Tab or right-click adds a node. Drag from a port to wire it.";
            pen.painter.text(
                self.area.center_bottom() - vec2(0.0, 12.0),
                Align2::CENTER_BOTTOM,
                hint,
                FontId::proportional(13.0),
                theme::FAINT,
            );
        }
    }

    fn on_background(&mut self, response: &Response, model: &mut Model, cards: &[Card], links: &[Link]) {
        announce(response, self.area, || "Graph canvas".to_owned());
        if response.dragged_by(PointerButton::Secondary) {
            self.visible = self.visible.translate(-response.drag_delta());
        }
        let Some(pointer) = self.pointer(&response.ctx) else { return };
        if response.secondary_clicked() {
            self.search = Some(Search::new(model, self.to_screen * pointer, Some(pointer), None, false));
        } else if response.clicked() {
            let near = Rect::from_center_size(pointer, Vec2::splat(14.0 / self.to_screen.scaling));
            let wire = wiring::link_within(cards, links.iter().copied(), near).map(|link| link.end(cards));
            model.selection = wire.map_or(Selection::Nothing, |(node, input)| Selection::Wire(node, input));
        }
    }

    fn on_node(&self, response: &Response, model: &mut Model, card: &Card) {
        announce(response, self.to_screen * card.rect, || format!("Node {}", card.name));
        if response.secondary_clicked() && !model.selected().contains(&card.name) {
            model.select([card.name.clone()].into());
        }
        // The widget misses a tap that begins and ends within one frame.
        let (is_tap, adds) = response.ctx.input(|input| (input.pointer.primary_pressed(), input.modifiers.command));
        if response.clicked() && is_tap {
            let own = [card.name.clone()].into();
            model.select(if adds { model.selected() ^ &own } else { own });
            response.ctx.request_repaint();
        }
        if response.double_clicked() {
            model.commands.push(if model.selected_recipe().is_some() { Command::Enter } else { Command::Rename });
        }
        response.context_menu(|ui| commands::items(ui, model, commands::NODE_MENU));
        if let Some(fault) =
            response.hovered().then(|| model.results.health.cause(model.document.graph(), &card.name)).flatten()
        {
            response.clone().on_hover_text(faults::describe_with_place(&fault));
        }
    }

    fn on_port(&self, response: &Response, model: &mut Model, card: &Card, side: Side, port: usize) {
        let name = &card.ports(side)[port].name;
        announce(response, self.to_screen * card.grip(side, port), || format!("{side:?} {}.{name}", card.name));
        if response.hovered() && self.drag.is_none() {
            response
                .clone()
                .on_hover_cursor(egui::CursorIcon::Crosshair)
                .on_hover_text(card.port_help(model, side, port));
        }
        match side {
            Side::Output if response.clicked() => model.show(card.source(port)),
            Side::Input if response.secondary_clicked() => {
                model.edit(Edit::Wire { node: card.name.clone(), input: name.clone(), source: None })
            }
            _ => {}
        }
    }

    fn drag_wire(&mut self, pen: &Pen, model: &mut Model, cards: &[Card]) {
        let context = pen.painter.ctx();
        let escaped = context.input(|input| input.key_pressed(egui::Key::Escape));
        let (Some(drag), Some(at), false) = (self.drag.take(), context.pointer_latest_pos(), escaped) else { return };
        let pointer = self.to_screen.inverse() * at;
        let drop_result = drag.follow(pen, model, cards, pointer);
        if context.input(|input| input.pointer.primary_down()) {
            if let DropResult::Refused(reason) = drop_result {
                let tip = egui::Tooltip::always_open(
                    context.clone(),
                    pen.painter.layer_id(),
                    egui::Id::new("refusal"),
                    egui::PopupAnchor::Pointer,
                );
                tip.gap(16.0).show(|ui| ui.colored_label(theme::ERROR, reason));
            }
            // When the wire is dragged past the panel's edge, the canvas scrolls.
            let beyond = at - self.area.shrink(8.0).clamp(at);
            if beyond != Vec2::ZERO {
                self.visible = self
                    .visible
                    .translate(beyond.clamp(Vec2::splat(-40.0), Vec2::splat(40.0)) * 0.3 / self.to_screen.scaling);
                context.request_repaint();
            }
            self.drag = Some(drag);
            return;
        }
        match (drop_result, drag.unwire()) {
            (DropResult::Joins(edit), _) | (DropResult::Nowhere, Some(edit)) => model.edit(edit),
            (DropResult::Refused(reason), _) => model.show_refusal(format!("Not wired: {reason}")),
            (DropResult::Nowhere, None) if self.area.contains(at) => {
                self.search = Some(Search::new(model, at, Some(pointer), Some(drag.fixed), true))
            }
            (DropResult::Nowhere, None) => {}
        }
    }

    fn run_search(&mut self, context: &egui::Context, model: &mut Model) {
        let Some(mut search) = self.search.take() else { return };
        match search.show(context) {
            Outcome::Open => return self.search = Some(search),
            Outcome::Closed => {}
            Outcome::Chosen(offer) => self.add_offer(model, offer, search.place, search.wire.as_ref()),
        }
        context.memory_mut(|memory| memory.surrender_focus(Search::field()));
        context.request_repaint();
    }
}

/// The wire into which the dragged node would be inserted if it were dropped now, and the edit that does so.
fn insertion(model: &Model, cards: &[Card], links: &[Link]) -> Option<(Link, Edit)> {
    let index = card::find(cards, model.only_selected()?)?;
    let others = links.iter().copied().filter(|link| cards[index].is_loose && link.to != index);
    let link = wiring::link_within(cards, others, cards[index].rect)?;
    let edit = wiring::insertion(model.document.graph(), cards, index, link);
    model.graph().edited(edit.clone()).is_ok().then_some((link, edit))
}
