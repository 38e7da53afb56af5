//! Reads and writes files of shapes. `docs/levels.md` describes each format.

pub mod geojson;
pub mod lines;
pub mod svg;
pub mod table;
pub mod water;

use glam::{DVec2, Vec2};

use super::{MAX_VERTICES, Shape, Shapes, State, Vertex, spread_typed_widths};
use crate::base::error::unknown;
use crate::drawing::{Curve, Role, Route, geometry};
use crate::value::entries::FARTHEST_M;

/// One point, line or outline as a file has it, in the file's own coordinates.
#[derive(Clone, Default)]
pub struct Feature {
    /// The word by which the file says what it is.
    pub role: Option<String>,
    pub name: String,
    /// Its line, and then the rings of any holes.
    pub lines: Vec<Vec<DVec2>>,
    /// One for the whole feature, one for each point, or none.
    pub heights: Vec<f64>,
    pub widths: Vec<f64>,
    pub route: Option<Route>,
}

/// A number of metres as people type it, such as `2.5`, `2,5` or `900 m`.
fn metres(word: &str) -> Option<f64> {
    let word = word.trim().trim_end_matches('m').trim_end();
    // A comma before three digits may be a separator of thousands.
    let has_decimal_comma = word.split_once(',').is_some_and(|(_, decimals)| decimals.len() < 3);
    if has_decimal_comma { word.replace(',', ".").parse().ok() } else { word.parse().ok() }
}

/// Rounds metres to millimetres, which is as many digits as a file needs.
pub fn rounded(number: impl Into<f64>) -> f64 {
    (number.into() * 1e3).round() / 1e3 + 0.0
}

impl Feature {
    /// `usual` is the role of a feature that names none that is known.
    fn role(&self, usual: Option<Role>) -> Result<Role, String> {
        let word = self.role.as_deref().map(|word| word.trim().to_lowercase());
        let named = Role::NAMES.iter().find(|(name, _)| Some(*name) == word.as_deref()).map(|(_, role)| *role);
        let by_form = (word.is_none() && self.lines[0].len() == 1 && !self.heights.is_empty()).then_some(Role::Summit);
        named.or(usual).or(by_form).ok_or_else(|| match word {
            Some(word) => unknown("role", &word, Role::DRAWN.iter().map(|(name, _)| name)),
            None => "it does not say what it is; give it a role of its own, or set `role` for all".to_owned(),
        })
    }

    fn shape(&self, usual: Option<Role>, placed: &dyn Fn(DVec2) -> DVec2) -> Result<Shape, String> {
        let role = self.role(usual)?;
        let place = |point: &DVec2| {
            let place = Some(placed(*point)).filter(|place| place.abs().cmple(DVec2::splat(FARTHEST_M)).all());
            place.map(|place| place.as_vec2()).ok_or_else(|| format!("the point {point} cannot be placed in the world"))
        };
        let mut lines =
            self.lines.iter().map(|line| line.iter().map(place).collect()).collect::<Result<Vec<Vec<Vec2>>, _>>()?;
        if self.heights.iter().chain(&self.widths).any(|number| number.is_nan() || number.abs() > 1e7) {
            return Err(
                "its height and its width must each be one number of metres, or one for each point, up to 10,000 km"
                    .to_owned(),
            );
        }
        let mut line = lines.remove(0);
        if role.is_point() {
            line = vec![geometry::Rect::around(line).centre()];
        } else if role.is_level_area() && !geometry::is_ring(&line) {
            line.push(line[0]);
        }
        let at = |numbers: &[f64], index: usize| match numbers {
            [] => None,
            [only] if role == Role::River => Some(*only as f32).filter(|_| index == 0),
            [only] if role == Role::Ridge => Some(*only as f32).filter(|_| index == line.len() / 2),
            _ => Some(numbers[index.min(numbers.len() - 1)] as f32),
        };
        let vertex = |(index, place): (usize, &Vec2)| {
            let (height, width) = (at(&self.heights, index), at(&self.widths, index).filter(|width| *width > 0.0));
            let typed =
                Vertex { is_height_typed: height.is_some(), is_width_typed: width.is_some(), ..Vertex::default() };
            Vertex { place: *place, height: height.unwrap_or(0.0), width: width.unwrap_or(0.0), ..typed }
        };
        let mut vertices: Vec<_> = line.iter().enumerate().map(vertex).collect();
        spread_typed_widths(&mut vertices);
        let is_routed = role == Role::Road && self.route.unwrap_or(Route::usual(line.len())) == Route::Found;
        let shape = Shape::new(role, vertices, if is_routed { State::Waypoints } else { State::Drawn });
        Ok(Shape { name: self.name.clone(), holes: lines, ..shape })
    }
}

/// The `features` as shapes, with their points `placed` in the world. If some have roles and there is no `usual` one, the
/// others are left out, and a conflict says so.
pub fn shapes_of(features: &[Feature], usual: Option<Role>, placed: &dyn Fn(DVec2) -> DVec2) -> Result<Shapes, String> {
    const MAX_FEATURES: usize = 10 * Curve::MAX_COUNT;
    let points: usize = features.iter().flat_map(|feature| &feature.lines).map(Vec::len).sum();
    if features.is_empty() {
        return Err("it has no points, lines or outlines".to_owned());
    }
    if features.len() > MAX_FEATURES || points > MAX_VERTICES {
        return Err(format!("it is past the limit of {MAX_FEATURES} shapes and {MAX_VERTICES} points; simplify it"));
    }
    let shape = |(feature, number): (&Feature, u32)| {
        let name = if feature.name.is_empty() { String::new() } else { format!(" (\"{}\")", feature.name) };
        feature.shape(usual, placed).map_err(|reason| format!("shape {number}{name}: {reason}"))
    };
    let has_roles = usual.is_none() && features.iter().any(|feature| feature.role.is_some());
    let (left, kept): (Vec<_>, Vec<_>) = features.iter().zip(1..).partition(|(one, _)| has_roles && one.role.is_none());
    let mut shapes = Shapes { list: kept.into_iter().map(shape).collect::<Result<_, _>>()?, conflicts: Vec::new() };
    if let Some(place) = left.first().map(|(first, _)| placed(first.lines[0][0]).as_vec2()) {
        let message = format!("shapes that have no role are left out: {} in all", left.len());
        shapes.conflict(if place.is_finite() { place } else { Vec2::ZERO }, message);
    }
    Ok(shapes)
}
