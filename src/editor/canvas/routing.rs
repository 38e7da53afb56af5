//! Leads a wire around the nodes that lie between its ends.

use egui::{Pos2, Rect, pos2};

use super::card::Card;
use super::widget;

/// How far a wire stays from a node. With the lanes, this fits into the gap that the layout leaves between rows.
const CLEARANCE: f32 = 5.0;
/// Wires into neighbouring inputs pass a node in different lanes, this far apart.
const LANE_WIDTH: f32 = 3.5;
const LANES: usize = 3;
/// A wire that would need more detours than this passes behind the remaining nodes.
const MAX_DETOURS: usize = 16;

/// The points of a wire from an output to the input number `input` of another node.
pub fn around(cards: &[Card], from: Pos2, to: Pos2, input: usize) -> Vec<Pos2> {
    // A wire must not dodge a loose node, which may be on its way into that wire.
    let between = cards.iter().filter(|card| !card.is_loose && from.x < card.rect.left() && card.rect.right() < to.x);
    let obstacles: Vec<_> = between.map(|card| card.rect).collect();
    let mut route = Route { obstacles, lane: LANE_WIDTH * (input % LANES) as f32, detours: 0, points: Vec::new() };
    route.join(from, to);
    route.points
}

struct Route {
    obstacles: Vec<Rect>,
    lane: f32,
    detours: usize,
    points: Vec<Pos2>,
}

impl Route {
    fn join(&mut self, from: Pos2, to: Pos2) {
        let direct = widget::wire(from, to);
        let between = || self.obstacles.iter().filter(|rect| from.x < rect.left() && rect.right() < to.x);
        let is_hit = |rect: &&Rect| direct.windows(2).any(|ends| rect.intersects(Rect::from_two_pos(ends[0], ends[1])));
        let first_hit = between().filter(is_hit).min_by(|a, b| a.left().total_cmp(&b.left()));
        let Some(&hit) = first_hit.filter(|_| self.detours < MAX_DETOURS) else { return self.points.extend(direct) };
        let column: Vec<_> = between().filter(|rect| rect.x_range().intersects(hit.x_range())).collect();
        // A wire that passes below takes the lanes in the opposite order, so that it crosses none of its neighbours.
        let (above, below) = (CLEARANCE + LANE_WIDTH * (LANES - 1) as f32 - self.lane, CLEARANCE + self.lane);
        let levels = column.iter().flat_map(|rect| [rect.top() - above, rect.bottom() + below]);
        let free = levels.filter(|y| column.iter().all(|rect| !rect.y_range().contains(*y)));
        let climb = |y: &f32| (y - from.y).abs() + (y - to.y).abs();
        let y = free.min_by(|a, b| climb(a).total_cmp(&climb(b))).unwrap_or(hit.top() - above);
        self.detours += 1;
        self.join(from, pos2(hit.left(), y));
        self.join(pos2(hit.right(), y), to);
    }
}
