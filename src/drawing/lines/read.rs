//! Reads lines from coloured strokes, from contours, or from an SVG's paths.

use glam::{IVec2, Vec2};
use rustc_hash::FxHashSet;

use super::{Line, Lines};
use crate::drawing::bins::Bins;
use crate::drawing::geometry::{self, Rect};
use crate::drawing::mask::Mask;
use crate::drawing::picture::{self, Corners, Picture, SIDE};
use crate::drawing::plane::quantile;
use crate::drawing::{Mode, Reading, Role, contours, frame, ink, svg, trace};

/// A picture is a texture or a photograph if it traces to more than `MAX_TRACED` pieces, or to more than `MANY_TRACED`
/// whose mean length is under `SHORT_PIECE` pixels.
const MAX_TRACED: usize = 20_000;
const MANY_TRACED: usize = 800;
const SHORT_PIECE: f32 = 32.0;
const MAX_PATHS: usize = 50_000;
/// In pixels: a shorter line is a speck.
const SHORTEST: f32 = 24.0;
/// In sheet units: a line that ends this near the edge may be meant to leave the sheet.
const NEAR_EDGE: f32 = 0.1 * SIDE as f32;
/// A broken contour is kept if it runs beside others for this many times the gap between them.
const LEAST_CLOSENESS: f32 = 4.0;
/// In sheet units: a shorter piece is where the pen overshot.
const SHORTEST_PIECE: f32 = 0.07 * SIDE as f32;

/// The pixels at which pieces meet side by side. Two contours have merged there, and their directions do not show which
/// piece continues which.
fn forks(pieces: &[Vec<Vec2>]) -> FxHashSet<IVec2> {
    let ends: Vec<_> = pieces.iter().flat_map(|piece| [trace::end(piece, false), trace::end(piece, true)]).collect();
    let mut bins = Bins::new(Rect::around(ends.iter().map(|(place, _)| *place)), 256);
    ends.iter().enumerate().for_each(|(index, (place, _))| bins.insert(Rect::around([*place]), index));
    let near = |place: Vec2| {
        let binned = bins.near(Rect::around([place]).grown(3.0)).take(64);
        binned.filter(|other| ends[*other].0.distance(place) < 3.0).collect::<Vec<_>>()
    };
    let is_fork = |index: &usize| {
        near(ends[*index].0).into_iter().any(|other| other != *index && ends[other].1.dot(ends[*index].1) > 0.7)
    };
    (0..ends.len())
        .filter(is_fork)
        .flat_map(|index| near(ends[index].0))
        .map(|index| ends[index].0.as_ivec2())
        .collect()
}

/// Joins the pieces of one role into lines. Lengths are in pixels, with `zoom` pixels to a sheet unit.
fn joined(role: Role, pieces: Vec<Vec<Vec2>>, area: Rect, zoom: f32, gap: f32) -> Vec<Vec<Vec2>> {
    // Contours that leave the sheet side by side are different lines, even if a border connects them.
    let forks = if role == Role::Outline { forks(&pieces) } else { FxHashSet::default() };
    let is_final =
        |end: Vec2| role == Role::Outline && (area.margin(end) < 4.0 * zoom || forks.contains(&end.as_ivec2()));
    trace::joined(pieces, gap * SIDE as f32 * zoom, is_final)
}

/// Whether a line looks intentional: it is not just the paper's edge and, if its role encloses an area, it nearly
/// closes.
fn is_intentional(role: Role, line: &[Vec2], area: Rect) -> bool {
    let [first, last] = geometry::ends(line);
    let hugs_edge = line.iter().all(|point| area.margin(*point) < 10.0);
    let encloses =
        first.distance(last) < 0.3 * geometry::length(line) || area.margin(first).max(area.margin(last)) < NEAR_EDGE;
    // Broken contours are judged by their neighbours, in `complete_contours`.
    !hugs_edge && (encloses || !role.encloses() || role == Role::Outline)
}

/// The pieces of a contour map, and the part of the picture that it fills.
fn contour_pieces(drawn: &Mask) -> (Vec<Vec<Vec2>>, Rect) {
    // If no line ends at the frame, the frame may really be the lowest contour.
    let framed = frame::inside(drawn).map(|inside| (trace::pieces(&frame::cropped(drawn, inside)), inside));
    let is_frame = |(pieces, inside): &(Vec<Vec<Vec2>>, Rect)| {
        let ends_at_it = |piece: &Vec<Vec2>| {
            geometry::ends(piece).iter().any(|end| inside.margin(*end) < 4.0)
                && piece.iter().any(|point| inside.margin(*point) > SHORTEST)
        };
        pieces.iter().any(ends_at_it)
    };
    framed.filter(is_frame).unwrap_or_else(|| (trace::pieces(drawn), Rect::around([Vec2::ZERO, drawn.size()])))
}

fn stroke_pieces(role: Role, drawn: &Mask, zoom: f32) -> Vec<Vec<Vec2>> {
    let pixels = |units: f32| (units * zoom) as usize;
    // A morphological closing merges hatching and doubled strokes, and fills specks of another colour.
    let drawn = drawn.grown(pixels(3.0)).shrunk(pixels(3.0));
    if !role.encloses() {
        return trace::pieces(&drawn);
    }
    // An area that is coloured in is traced along its edge.
    let core = drawn.shrunk(pixels(10.0)).grown(pixels(6.0));
    trace::pieces(&drawn.like(|at| drawn.values[at] && !core.values[at]))
}

impl Lines {
    pub fn traced(picture: &Picture, reading: &Reading) -> Result<Self, String> {
        let zoom = picture.zoom();
        let (mut pieces, mut area) = (Vec::new(), Rect::around([Vec2::ZERO, picture.size()]));
        if reading.mode == Mode::Contours {
            let (outlines, inside) = contour_pieces(&ink::any_color(picture, reading.sensitivity)?);
            (pieces, area) = (vec![(Role::Outline, outlines)], inside);
        } else {
            let roles = ink::roles(picture, &reading.legend, reading.sensitivity);
            for &(_, role) in Role::SKETCHED.iter().filter(|(_, role)| roles.values.contains(&Some(*role))) {
                pieces.push((role, stroke_pieces(role, &roles.like(|at| roles.values[at] == Some(role)), zoom)));
            }
        }
        let lengths: Vec<_> = pieces.iter().flat_map(|(_, own)| own).map(|piece| geometry::length(piece)).collect();
        if lengths.len() > MAX_TRACED
            || (lengths.len() > MANY_TRACED && lengths.iter().sum::<f32>() < SHORT_PIECE * lengths.len() as f32)
        {
            return Err(ink::TOO_MANY_LINES.to_owned());
        }
        let mut lines = Self {
            all: Vec::new(),
            area: Rect::around([area.min / zoom, area.max / zoom]),
            sheet: Rect::around([Vec2::ZERO, picture.size() / zoom]),
        };
        for (role, own) in pieces {
            for line in joined(role, own, area, zoom, reading.gap) {
                if geometry::length(&line) > SHORTEST {
                    lines.add(role, trace::smoothed(&line, 2.0).into_iter().map(|point| point / zoom).collect());
                }
            }
        }
        lines.complete_contours();
        Ok(lines)
    }

    /// The paths of an SVG, and the size of its sheet.
    pub fn of_svg(bytes: &[u8], corners: Corners, reading: &Reading) -> Result<(Self, Vec2), String> {
        let (tree, straighten) = (svg::parse(bytes)?, picture::projection(corners)?.inverse());
        let size = picture::straightened_size(corners, svg::size(&tree));
        let (size, paths) = (size / size.max_element() * SIDE as f32, svg::paths(&tree));
        if paths.len() > MAX_PATHS {
            return Err(format!("the SVG has {} paths, and at most {MAX_PATHS} can be read", paths.len()));
        }
        let mut pieces = vec![Vec::new(); Role::SKETCHED.len()];
        for (color, points) in paths {
            let role = match reading.mode {
                Mode::Contours => Role::Outline,
                _ => ink::role_of(color.map(|channel| 1.0 - f32::from(channel) / 255.0), &reading.legend),
            };
            let place = |point: Vec2| (picture::project(straighten, point) * size).max(-size).min(2.0 * size);
            pieces[role as usize].push(points.into_iter().map(place).collect::<Vec<_>>());
        }
        for own in &mut pieces {
            *own = trace::chained(own).iter().map(|line| geometry::resampled(line, 1.0)).collect();
        }
        // In a drawing made of many short paths, short paths are not specks.
        let usual = quantile(pieces.iter().flatten().map(|piece| geometry::length(piece)), 0.5).unwrap_or_default();
        let sheet = Rect::around([Vec2::ZERO, size]);
        let mut lines = Self { all: Vec::new(), area: sheet, sheet };
        for (&(_, role), own) in Role::SKETCHED.iter().zip(pieces) {
            for line in joined(role, own, lines.area, 1.0, reading.gap) {
                if geometry::length(&line) > SHORTEST.min(0.25 * usual) {
                    lines.add(role, line);
                }
            }
        }
        lines.complete_contours();
        Ok((lines, size))
    }

    fn add(&mut self, role: Role, points: Vec<Vec2>) {
        self.all.push(Line::new(is_intentional(role, &points, self.area).then_some(role), points));
    }

    /// Closes contours or extends them to the edge. A contour that stays broken is ignored, unless it runs beside
    /// others.
    fn complete_contours(&mut self) {
        let outlines: Vec<_> = self.all.iter_mut().filter(|line| line.role == Some(Role::Outline)).collect();
        let traced: Vec<_> = outlines.iter().map(|line| &line.points[..]).collect();
        let completed = contours::completed(&traced, self.sheet, |end| self.area.margin(end) < NEAR_EDGE);
        let neighbours = contours::neighbours(&traced);
        for ((line, points), neighbours) in outlines.into_iter().zip(completed).zip(neighbours) {
            let is_whole =
                geometry::is_ring(&points) || geometry::ends(&points).iter().all(|end| self.sheet.margin(*end) < 1.0);
            let closeness: f32 = neighbours.iter().map(|other| other.closeness).sum();
            let is_piece = closeness > LEAST_CLOSENESS && geometry::length(&points) > SHORTEST_PIECE;
            *line = Line::new(line.role.filter(|_| is_whole || is_piece), points);
        }
    }
}
