//! Wires: drawing them, dragging them, and inserting a node into one.

use egui::{Color32, Pos2, Rect, Shape, Stroke};

use super::card::{self, Card, Pen, Side};
use super::{routing, widget};
use crate::Graph;
use crate::catalog::PortType;
use crate::editor::model::Model;
use crate::editor::theme;
use crate::graph::Edit;

/// A wire, as the indices of its cards and ports.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Link {
    pub from: usize,
    pub output: usize,
    pub to: usize,
    pub input: usize,
}

pub fn links(graph: &Graph, cards: &[Card]) -> Vec<Link> {
    let mut links = Vec::new();
    for (to, (card, node)) in cards.iter().zip(graph.nodes.values()).enumerate() {
        for (input, port) in card.inputs.iter().enumerate() {
            let source = node.inputs.get(&port.name).and_then(|source| card::find_output(cards, source));
            links.extend(source.map(|(from, output)| Link { from, output, to, input }));
        }
    }
    links
}

pub fn paint(pen: &Pen, points: Vec<Pos2>, width: f32, color: Color32) {
    let points: Vec<_> = points.into_iter().map(|point| pen.to_screen * point).collect();
    if pen.painter.clip_rect().intersects(Rect::from_points(&points).expand(width)) {
        pen.painter.add(Shape::line(points, Stroke::new((width * pen.to_screen.scaling).max(1.0), color)));
    }
}

impl Link {
    pub fn points(&self, cards: &[Card]) -> Vec<Pos2> {
        let from = cards[self.from].socket(Side::Output, self.output);
        routing::around(cards, from, cards[self.to].socket(Side::Input, self.input), self.input)
    }

    /// The node and input at which it ends.
    pub fn end(&self, cards: &[Card]) -> (String, String) {
        (cards[self.to].name.clone(), cards[self.to].inputs[self.input].name.clone())
    }

    /// The point of the wire that is nearest to `point`.
    pub fn nearest(&self, cards: &[Card], point: Pos2) -> Pos2 {
        let on_piece = |ends: &[Pos2]| {
            let along = ends[1] - ends[0];
            ends[0] + along * ((point - ends[0]).dot(along) / along.length_sq().max(1e-6)).clamp(0.0, 1.0)
        };
        let points = self.points(cards);
        points.windows(2).map(on_piece).min_by(|a, b| a.distance(point).total_cmp(&b.distance(point))).unwrap_or(point)
    }
}

/// The wire that passes nearest to the middle of `area`, if any passes through it.
pub fn link_within(cards: &[Card], links: impl Iterator<Item = Link>, area: Rect) -> Option<Link> {
    let nearest =
        links.map(|link| (link, link.nearest(cards, area.center()))).filter(|(_, point)| area.contains(*point));
    nearest.min_by(|a, b| a.1.distance(area.center()).total_cmp(&b.1.distance(area.center()))).map(|(link, _)| link)
}

/// The edit that puts the card `index` into `link`, and moves what follows aside to make room.
pub fn insertion(graph: &Graph, cards: &[Card], index: usize, link: Link) -> Edit {
    let (card, (before, input)) = (&cards[index], link.end(cards));
    let corner = card.rect.min.max(egui::pos2(cards[link.from].rect.right() + widget::GAP, f32::MIN));
    let push = (corner.x + card::WIDTH + widget::GAP - cards[link.to].rect.left()).max(0.0);
    let after = graph.downstream([before.as_str()]);
    let pushed = cards
        .iter()
        .filter(|other| after.contains(other.name.as_str()))
        .map(|other| (other, other.rect.min + egui::vec2(push, 0.0)));
    let places =
        pushed.chain([(card, corner)]).map(|(card, corner)| (card.name.clone(), card::to_file(corner))).collect();
    Edit::All(vec![Edit::Insert { node: card.name.clone(), before, input }, Edit::Move(places)])
}

/// One end of a wire.
#[derive(Debug, Clone, PartialEq)]
pub enum End {
    Output(String),
    Input(String, String),
}

impl End {
    fn at(card: &Card, side: Side, port: usize) -> Self {
        match side {
            Side::Input => Self::Input(card.name.clone(), card.inputs[port].name.clone()),
            Side::Output => Self::Output(card.source(port)),
        }
    }

    fn find(&self, cards: &[Card]) -> Option<(usize, Side, usize)> {
        match self {
            Self::Output(source) => card::find_output(cards, source).map(|(card, port)| (card, Side::Output, port)),
            Self::Input(node, input) => {
                let card = card::find(cards, node)?;
                Some((card, Side::Input, cards[card].inputs.iter().position(|port| port.name == *input)?))
            }
        }
    }

    /// The edit that joins the two ends, or why they cannot be joined.
    fn join(&self, other: &Self, graph: &Graph) -> Result<Edit, String> {
        match (self, other) {
            (Self::Output(source), Self::Input(node, input)) | (Self::Input(node, input), Self::Output(source)) => {
                graph.can_wire(source, node, input)?;
                Ok(Edit::Wire { node: node.clone(), input: input.clone(), source: Some(source.clone()) })
            }
            (Self::Output(_), _) => Err("both ends are outputs; inputs are on the left of a node".to_owned()),
            (Self::Input(..), _) => Err("both ends are inputs; outputs are on the right of a node".to_owned()),
        }
    }
}

/// A wire that is being dragged.
pub struct Drag {
    pub fixed: End,
    /// The input that the wire was pulled off.
    pub lifted: Option<(String, String)>,
}

/// A port of a card, or the reason why the card has no suitable port.
type Found = Result<(Side, usize), String>;

/// What would happen if the dragged wire were dropped.
pub enum DropResult {
    Nowhere,
    Refused(String),
    Joins(Edit),
}

impl Drag {
    pub fn from_port(cards: &[Card], links: &[Link], card: usize, side: Side, port: usize) -> Self {
        match links.iter().find(|link| (link.to, Side::Input, link.input) == (card, side, port)) {
            Some(link) => {
                Self { fixed: End::at(&cards[link.from], Side::Output, link.output), lifted: Some(link.end(cards)) }
            }
            None => Self { fixed: End::at(&cards[card], side, port), lifted: None },
        }
    }

    /// The edit that takes a lifted wire off its input.
    pub fn unwire(&self) -> Option<Edit> {
        self.lifted.clone().map(|(node, input)| Edit::Wire { node, input, source: None })
    }

    /// The port that the wire would join: the nearest within `reach`, or else the best on the card under the pointer.
    /// `wanted` is that port's side, and the type of the wire's fixed end.
    fn target(
        cards: &[Card],
        graph: &Graph,
        (wanted, carried): (Side, PortType),
        pointer: Pos2,
        reach: f32,
    ) -> Option<(usize, Found)> {
        let ports = cards
            .iter()
            .enumerate()
            .flat_map(|(index, card)| card.all_ports().map(move |(side, port)| (index, side, port)));
        let distance = |&(index, side, port): &(usize, Side, usize)| cards[index].socket(side, port).distance(pointer);
        if let Some((index, side, port)) =
            ports.filter(|port| distance(port) < reach).min_by(|a, b| distance(a).total_cmp(&distance(b)))
        {
            return Some((index, Ok((side, port))));
        }
        let index = cards.iter().rposition(|card| card.rect.contains(pointer))?;
        let (card, inputs) = (&cards[index], &graph.nodes.get(&cards[index].name)?.inputs);
        // Dropping on a port's name counts as dropping on the port.
        let beside = |port: &usize| card.grip(wanted, *port).expand2(egui::vec2(40.0, 0.0)).contains(pointer);
        let suits = |port: &usize| match wanted {
            Side::Input => !inputs.contains_key(&card.inputs[*port].name),
            Side::Output => card.kind.as_ref().is_some_and(|kind| kind.output_for(carried) == *port),
        };
        let ports = || 0..card.ports(wanted).len();
        let port = ports().find(beside).or_else(|| ports().find(suits)).or_else(|| ports().next());
        let missing = || format!("\"{}\" has no {}", card.name, if wanted == Side::Input { "input" } else { "output" });
        Some((index, port.map(|port| (wanted, port)).ok_or_else(missing)))
    }

    /// Paints the wire up to the pointer, or to the port that it would join.
    pub fn follow(&self, pen: &Pen, model: &Model, cards: &[Card], pointer: Pos2) -> DropResult {
        let Some((card, side, port)) = self.fixed.find(cards) else { return DropResult::Nowhere };
        let (graph, wanted) = (model.graph(), if side == Side::Input { Side::Output } else { Side::Input });
        let (mut loose, carried) = (pointer, cards[card].port_type(model, side, port));
        let drop_result =
            match Self::target(cards, &graph, (wanted, carried), pointer, (12.0 / pen.to_screen.scaling).max(14.0)) {
                None => DropResult::Nowhere,
                Some((index, Ok(found))) if (index, found) == (card, (side, port)) => {
                    DropResult::Joins(Edit::All(Vec::new()))
                }
                Some((index, found)) => {
                    let joined = found.and_then(|(side, port)| {
                        loose = cards[index].socket(side, port);
                        self.fixed.join(&End::at(&cards[index], side, port), &graph)
                    });
                    joined.map_or_else(DropResult::Refused, |edit| {
                        DropResult::Joins(Edit::All(self.unwire().into_iter().chain([edit]).collect()))
                    })
                }
            };
        let refused = matches!(drop_result, DropResult::Refused(_));
        let color = if refused { theme::ERROR } else { theme::port_color(carried) };
        let fixed = cards[card].socket(side, port);
        paint(
            pen,
            if side == Side::Output { widget::wire(fixed, loose) } else { widget::wire(loose, fixed) },
            2.4,
            color,
        );
        pen.painter.circle_filled(pen.to_screen * loose, 5.0, color);
        drop_result
    }
}
