//! A spline with a role, such as ridge or river, as a graph file stores it.

use std::collections::BTreeMap;

use glam::{Affine2, Vec2};

use super::geometry::{self, Side};
use super::{Entries, FARTHEST_M, Role, each, name_of, tidy};
use crate::Value;

pub const MAX_POINTS: usize = 4096;
const GREATEST_HEIGHT_M: f64 = 1e7;
/// Without a `route`, a road with more points than this is followed as it is drawn.
const MAX_WAYPOINTS: usize = 5;
const ENTRIES: &[&str] =
    &["role", "name", "points", "closed", "height", "width", "heights", "widths", "slopes", "high_side", "route"];

/// How a road gets from one of its points to the next.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Route {
    Found,
    Drawn,
}

impl Route {
    pub const NAMES: &[(&str, Self)] = &[("found", Self::Found), ("drawn", Self::Drawn)];

    /// The route of a road that names none.
    pub fn usual(points: usize) -> Self {
        if points > MAX_WAYPOINTS { Self::Drawn } else { Self::Found }
    }
}

/// A point that a curve passes through.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Knot {
    pub place: [f64; 2],
    /// The offset to the outgoing Bézier handle, which the incoming handle mirrors. With `None`, the handles are
    /// automatic.
    pub handle: Option<[f64; 2]>,
    /// The curve's exact height and width at this point.
    pub height: Option<f64>,
    pub width: Option<f64>,
}

impl Knot {
    /// A knot at `place`, rounded to suit a world whose longer side is `span`.
    pub fn at(place: Vec2, span: f32) -> Self {
        Self { place: place.to_array().map(|metres| tidy(metres, span)), ..Self::default() }
    }

    pub fn position(&self) -> Vec2 {
        self.place.map(|metres| metres as f32).into()
    }
}

/// A drawn curve. [`super::shaping`] chooses a value for each field that is `None`.
#[derive(Debug, Clone, PartialEq)]
pub struct Curve {
    pub role: Role,
    pub name: String,
    pub knots: Vec<Knot>,
    pub closed: bool,
    pub height: Option<f64>,
    pub width: Option<f64>,
    /// The slopes in degrees to the left and the right. For a closed curve, to the inside and the outside.
    pub slopes: Option<[f64; 2]>,
    /// The uphill side of an outline, or the land side of a coast.
    pub high_side: Option<Side>,
    pub route: Option<Route>,
}

impl Curve {
    /// The most curves in one parameter.
    pub const MAX_COUNT: usize = 1000;

    pub fn new(role: Role, knots: Vec<Knot>, closed: bool) -> Self {
        let (name, (height, width, slopes, high_side, route)) = (String::new(), Default::default());
        Self { role, name, knots, closed, height, width, slopes, high_side, route }
    }

    /// The same curve with another role. The height, width and slopes suited the old role, so they are reset to
    /// defaults.
    #[cfg(feature = "editor")]
    pub fn with_role(&self, role: Role) -> Self {
        let knots = self.knots.iter().map(|knot| Knot { height: None, width: None, ..*knot });
        let knots = knots.take(if role.is_point() { 1 } else { MAX_POINTS }).collect();
        Self { name: self.name.clone(), ..Self::new(role, knots, self.closed) }
    }

    /// The same curve moved, turned or scaled, in a world whose longer side is `span`.
    pub fn transformed(&self, by: Affine2, span: f32) -> Self {
        let knot = |knot: &Knot| {
            let handle = knot.handle.map(|place| by.transform_vector2(Knot { place, ..*knot }.position()));
            let place = Knot::at(by.transform_point2(knot.position()), span).place;
            Knot { place, handle: handle.map(|way| Knot::at(way, span).place), ..*knot }
        };
        Self { knots: self.knots.iter().map(knot).collect(), ..self.clone() }
    }

    /// Whether later nodes must keep the terrain at some height because of it.
    pub fn fixes_heights(&self) -> bool {
        self.role.is_point() || self.role.is_level_area() || self.knots.iter().any(|knot| knot.height.is_some())
    }

    /// Whether its last point joins its first.
    pub fn is_ring(&self) -> bool {
        self.closed || self.role.is_level_area()
    }

    /// Fits a curve to `line`, to within `span` / 700.
    pub fn along(role: Role, line: &[Vec2], span: f32) -> Self {
        let mut points = geometry::simplified(line, span / 700.0);
        let closed = points.len() > 3 && points.first() == points.last();
        points.truncate((points.len() - usize::from(closed)).min(MAX_POINTS));
        Self::new(role, points.into_iter().map(|point| Knot::at(point, span)).collect(), closed)
    }

    pub fn list(value: &Value) -> Result<Vec<Self>, String> {
        if value.list().is_some_and(|curves| curves.len() > Self::MAX_COUNT) {
            return Err(format!("a node has at most {} curves", Self::MAX_COUNT));
        }
        each(value, "curve", Self::read)
    }

    fn read(value: &Value) -> Result<Self, String> {
        let entries = Entries::of(value, ENTRIES)?;
        let (role, points) =
            (entries.choice("role", Role::DRAWN)?.unwrap_or(Role::Ridge), entries.points(&[2, 4], MAX_POINTS)?);
        if role.is_point() && points.len() > 1 {
            return Err(format!("a {} is one point, and this has {}", role.name(), points.len()));
        }
        let heights = entries.by_point("heights", points.len(), -GREATEST_HEIGHT_M, GREATEST_HEIGHT_M)?;
        let widths = entries.by_point("widths", points.len(), 0.0, FARTHEST_M)?;
        let knot = |((numbers, height), width): ((Vec<f64>, _), _)| Knot {
            place: [numbers[0], numbers[1]],
            handle: numbers.get(2..4).map(|way| [way[0], way[1]]),
            height,
            width,
        };
        let angles =
            |value: &Value| value.pair().filter(|angles| angles.iter().all(|angle| (0.0..=89.0).contains(angle)));
        let flag = |value: &Value| matches!(value, Value::Bool(_)).then(|| *value == true.into());
        Ok(Self {
            role,
            name: entries.get("name", "text in quotes", |value| value.text().map(str::to_owned))?.unwrap_or_default(),
            knots: points.into_iter().zip(heights).zip(widths).map(knot).collect(),
            closed: entries.get("closed", "true or false", flag)?.unwrap_or(false),
            height: entries.number("height", -GREATEST_HEIGHT_M, GREATEST_HEIGHT_M)?,
            width: entries.number("width", 0.0, FARTHEST_M)?,
            slopes: entries.get("slopes", "two angles from 0 to 89", angles)?,
            high_side: entries.choice("high_side", Side::NAMES)?,
            route: entries.choice("route", Route::NAMES)?,
        })
    }

    pub fn list_value(curves: &[Self]) -> Value {
        Value::List(curves.iter().map(Self::to_value).collect())
    }

    fn to_value(&self) -> Value {
        let knot = |knot: &Knot| {
            Value::from(knot.place.into_iter().chain(knot.handle.into_iter().flatten()).collect::<Vec<_>>())
        };
        let by_point = |number: fn(&Knot) -> Option<f64>| {
            let values = self.knots.iter().map(|knot| number(knot).map_or("auto".into(), Value::from));
            self.knots.iter().find_map(number).map(|_| Value::List(values.collect()))
        };
        let entries = [
            ("role", Some(self.role.name().into())),
            ("name", (!self.name.is_empty()).then(|| self.name.as_str().into())),
            ("heights", by_point(|knot| knot.height)),
            ("widths", by_point(|knot| knot.width)),
            ("route", self.route.map(|route| name_of(Route::NAMES, &route).into())),
            ("points", Some(self.knots.iter().map(knot).collect::<Vec<_>>().into())),
            ("closed", self.closed.then_some(true.into())),
            ("height", self.height.map(Value::from)),
            ("width", self.width.map(Value::from)),
            ("slopes", self.slopes.map(|[left, right]| (left, right).into())),
            ("high_side", self.high_side.map(|side| name_of(Side::NAMES, &side).into())),
        ];
        Value::Map(
            entries.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect::<BTreeMap<_, _>>(),
        )
    }

    /// The offsets from a knot to its incoming and outgoing handles. A site's edges are straight unless it has its own.
    pub fn handles(&self, index: usize) -> [Vec2; 2] {
        let (count, here) = (self.knots.len(), self.knots[index].position());
        if let Some(handle) = self.knots[index].handle.map(|way| Vec2::from(way.map(|metres| metres as f32))) {
            return [-handle, handle];
        }
        if self.role == Role::Site {
            return [Vec2::ZERO; 2];
        }
        let towards = |other: usize, exists: bool| {
            if exists || self.is_ring() { self.knots[other % count].position() - here } else { Vec2::ZERO }
        };
        let (back, on) = (towards(index + count - 1, index > 0), towards(index + 1, index + 1 < count));
        // The tangent is weighted by length, so that a short turn does not bend the long straight segment beside it.
        let way = (on - back).normalize_or_zero();
        [-way * back.length() / 3.0, way * on.length() / 3.0]
    }

    /// Points along the Bézier segment from the knot `index` up to, but not including, the next knot.
    pub fn reach(&self, index: usize) -> impl Iterator<Item = Vec2> + use<> {
        let next = (index + 1) % self.knots.len();
        let (from, to) = (self.knots[index].position(), self.knots[next].position());
        let (leaving, arriving) = (from + self.handles(index)[1], to + self.handles(next)[0]);
        (0..16).map(|step| step as f32 / 16.0).map(move |t| {
            let middle = leaving.lerp(arriving, t);
            from.lerp(leaving, t).lerp(middle, t).lerp(middle.lerp(arriving.lerp(to, t), t), t)
        })
    }

    /// The indices of the curve's Bézier segments.
    pub fn reaches(&self) -> std::ops::Range<usize> {
        0..self.knots.len() - usize::from(!self.is_ring())
    }

    /// The curve as a polyline, with points about `spacing` apart.
    pub fn line(&self, spacing: f32) -> Vec<Vec2> {
        let end = self.knots[self.reaches().end % self.knots.len()].position();
        geometry::resampled(
            &self.reaches().flat_map(|index| self.reach(index)).chain([end]).collect::<Vec<_>>(),
            spacing,
        )
    }
}
