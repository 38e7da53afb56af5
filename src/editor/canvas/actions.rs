//! The commands that act on the graph and its selection.

use std::path::Path;

use egui::{Pos2, Rect, Vec2, vec2};

use super::browser::Browser;
use super::card::{self, Card};
use super::search::{Outcome, Search};
use super::wiring::End;
use super::{Canvas, frames, placing};
use crate::catalog::ParamType;
use crate::catalog::search::Offer;
use crate::drawing::Curve;
use crate::editor::kinds;
use crate::editor::model::{Model, Selection};
use crate::graph::{Edit, node_of};
use crate::{Graph, Node, Value, syntax};

fn cards(model: &Model) -> Vec<Card> {
    card::cards(model.document.graph(), |node| model.kind(node))
}

fn selected_bounds(model: &Model) -> Rect {
    placing::bounds(cards(model).iter().filter(|card| model.selected().contains(&card.name)))
}

/// The output of the one selected node, which a new node is wired to.
fn after_selected(model: &Model) -> Option<End> {
    let name = model.only_selected()?;
    let chosen =
        model.chosen.as_deref().filter(|chosen| node_of(chosen) == name && *chosen != kinds::first_shown(model, name));
    Some(End::Output(chosen.unwrap_or(name).to_owned()))
}

impl Canvas {
    /// Opens the search. If exactly one node is selected, the new node is wired after it.
    pub fn search(&mut self, context: &egui::Context, model: &Model) {
        let pointer = self.pointer(context);
        let place = pointer.filter(|at| !cards(model).iter().any(|card| card.rect.expand(12.0).contains(*at)));
        let anchor = pointer.map_or(self.area.center_top() - vec2(150.0, 90.0), |at| self.to_screen * at);
        self.search = Some(Search::new(model, anchor, place, after_selected(model), false));
    }

    pub fn toggle_browser(&mut self, model: &Model) {
        self.browser = self.browser.is_none().then(|| Browser::new(model));
    }

    /// Shows the node browser over `area`, if it is open.
    pub fn show_browser(&mut self, context: &egui::Context, model: &mut Model, area: Rect) {
        let Some(mut browser) = self.browser.take() else { return };
        match browser.show(context, model, area) {
            Outcome::Open => return self.browser = Some(browser),
            Outcome::Closed => {}
            Outcome::Chosen(offer) => self.add_offer(model, offer, None, after_selected(model).as_ref()),
        }
        context.request_repaint();
    }

    pub(super) fn add_offer(&mut self, model: &mut Model, offer: Offer, place: Option<Pos2>, wire: Option<&End>) {
        self.add(model, &syntax::name_from(&offer.kind.name, "node"), Node::new(offer.called), place, wire);
    }

    pub(super) fn add(&mut self, model: &mut Model, name: &str, node: Node, place: Option<Pos2>, wire: Option<&End>) {
        self.scroll_to(placing::add(model, name, node, place, wire));
    }

    fn scroll_to(&mut self, area: Rect) {
        let area = area.expand(12.0);
        let shift = (area.max - self.visible.max).max(Vec2::ZERO).min(area.min - self.visible.min);
        self.visible = self.visible.translate(shift);
    }

    /// Adds a node for `file`. A manifest becomes a node of its kind. An SVG becomes a sketch, and so does a JPEG that
    /// is not known to be a heightmap. Any other file becomes an import.
    pub fn add_file(&mut self, context: &egui::Context, model: &mut Model, file: &Path, is_heightmap: bool) {
        let path = model.graph().name_for(file);
        let node = match path.rsplit('.').next().unwrap_or_default().to_lowercase().as_str() {
            "ron" => Node::new(path),
            ending @ ("svg" | "jpg" | "jpeg") if ending == "svg" || !is_heightmap => {
                Node::new(kinds::SKETCH).param("path", Value::from(path).escaped())
            }
            _ => Node::new(kinds::IMPORT).param("path", Value::from(path).escaped()),
        };
        let stem = file.file_name().unwrap_or_default().to_string_lossy();
        let stem = stem.split('.').next().unwrap_or_default().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let name = if syntax::check_name(&stem).is_ok() { &stem } else { kinds::IMPORT };
        self.add(model, name, node, self.pointer(context), None);
    }

    /// Adds a node after the output `source`, or without one after the output in view.
    pub fn add_after(&mut self, model: &mut Model, node: Node, source: Option<String>) {
        let wire = source.or(model.shown().map(str::to_owned)).map(End::Output);
        self.add(model, &node.kind.clone(), node, None, wire.as_ref());
    }

    /// Adds a node after the terrain of the node `name`, and gives its result to all that took that terrain.
    pub fn insert_after(&mut self, model: &mut Model, node: Node, name: &str) {
        let (graph, new) = (model.graph(), model.graph().free_name(&node.kind));
        let program = graph.resolve();
        self.add_after(model, node, Some(name.to_owned()));
        let wires = graph.nodes.iter().flat_map(|(taker, node)| node.inputs.iter().map(move |wire| (taker, wire)));
        let moved = wires.filter(|(_, (_, source))| program.wire(source) == program.wire(name));
        let edit = |(taker, (input, _)): (&String, (&String, _))| Edit::Wire {
            node: taker.clone(),
            input: input.clone(),
            source: Some(new.clone()),
        };
        model.edit(Edit::All(moved.map(edit).collect()));
    }

    pub fn paste(&mut self, context: &egui::Context, model: &mut Model, text: &str) {
        let mut part = match Graph::parse(text) {
            Ok(part) => part,
            Err(error) => {
                return model.show_refusal(format!("The clipboard holds no nodes: {}", error.into_faults()[0]));
            }
        };
        placing::place_all(&mut part);
        let area = placing::bounds(&card::cards(&part, |node| part.kind_of(node)));
        if area.is_positive() {
            let wanted = Rect::from_center_size(self.pointer(context).unwrap_or(self.visible.center()), area.size());
            let offset =
                placing::clear_of(&cards(model).iter().map(|card| card.rect).collect::<Vec<_>>(), wanted) - area.min;
            model.edit(Edit::Paste { part: Box::new(part), offset: card::to_file(offset.to_pos2()) });
            self.scroll_to(area.translate(offset));
        }
    }

    /// Duplicates the selection. The copies go below it, and keep their wires from other nodes.
    pub fn duplicate(&mut self, model: &mut Model) {
        if model.duplicate_curve().is_some() {
            return;
        }
        let (part, height) = (model.graph().part(model.selected()), selected_bounds(model).height());
        model.edit(Edit::Paste { part: Box::new(part), offset: [24.0, f64::from(height) + 18.0] });
        self.scroll_to(selected_bounds(model));
    }

    /// Deletes the selection. If a curve is selected, deletes that curve and not its node.
    pub fn delete(model: &mut Model) {
        if let Some(((node, param), (index, _))) = model.drawn_on(ParamType::Curves).zip(model.toolbox.curve.take()) {
            let kept =
                model.curves(&node, &param.name).into_iter().flatten().enumerate().filter(|(other, _)| *other != index);
            return model.set(&node, &param.name, Curve::list_value(&kept.map(|(_, curve)| curve).collect::<Vec<_>>()));
        }
        match std::mem::take(&mut model.selection) {
            Selection::Nothing => {}
            Selection::Nodes(names) => model.edit(Edit::Remove(names)),
            Selection::Frame(index) => model.edit(Edit::Frame { index, frame: None }),
            Selection::Wire(node, input) => model.edit(Edit::Wire { node, input, source: None }),
        }
    }

    /// Bypasses the selected nodes, or restores them if all are bypassed.
    pub fn bypass(model: &mut Model) {
        let graph = model.graph();
        let bypassed = model.selected().iter().filter_map(|name| graph.nodes.get(name)).any(|node| !node.bypassed);
        model.edit(Edit::All(
            model.selected().iter().map(|node| Edit::Bypass { node: node.clone(), bypassed }).collect(),
        ));
    }

    pub fn add_frame(&mut self, context: &egui::Context, model: &mut Model) {
        let empty =
            || Rect::from_center_size(self.pointer(context).unwrap_or(self.visible.center()), vec2(240.0, 80.0));
        let contents = Some(selected_bounds(model)).filter(Rect::is_positive).unwrap_or_else(empty);
        let (index, frame) = (model.graph().frames.len(), frames::around(contents));
        frame.iter().for_each(|frame| self.scroll_to(frames::rect(frame)));
        model.edit(Edit::Frame { index, frame });
        model.selection = Selection::Frame(index);
    }

    pub fn arrange(&mut self, model: &mut Model) {
        model.edit(placing::arrangement(model.document.graph()));
        self.frame_all();
    }

    pub fn frame_all(&mut self) {
        self.framing = true;
    }
}
