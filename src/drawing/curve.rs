//! A spline with a role, such as ridge or river, as a graph file stores it.

use std::collections::BTreeMap;

use glam::Vec2;

use super::geometry::{self, Side};
use super::{Entries, FARTHEST_M, each, name_of, tidy};
use crate::Value;

const MAX_POINTS: usize = 4096;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Ridge,
    Valley,
    River,
    Coast,
    Plateau,
    Cliff,
    Protected,
    /// A contour line.
    Outline,
}

impl Role {
    pub const NAMES: &[(&str, Self)] = &[
        ("ridge", Self::Ridge),
        ("valley", Self::Valley),
        ("river", Self::River),
        ("coast", Self::Coast),
        ("plateau", Self::Plateau),
        ("cliff", Self::Cliff),
        ("protected", Self::Protected),
        ("outline", Self::Outline),
    ];

    pub fn name(self) -> &'static str {
        name_of(Self::NAMES, &self)
    }

    /// Whether a curve with this role bounds an area. Such a curve is closed during shaping if it was drawn open.
    pub fn encloses(self) -> bool {
        matches!(self, Self::Coast | Self::Plateau | Self::Protected | Self::Outline)
    }
}

/// A point that a curve passes through.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Knot {
    pub place: [f64; 2],
    /// The offset to the outgoing Bézier handle, which the incoming handle mirrors. With `None`, the handles are
    /// automatic.
    pub handle: Option<[f64; 2]>,
}

impl Knot {
    /// A knot at `place`, rounded to suit a world whose longer side is `span`.
    pub fn at(place: Vec2, span: f32) -> Self {
        Self { place: place.to_array().map(|metres| tidy(metres, span)), handle: None }
    }

    pub fn position(&self) -> Vec2 {
        self.place.map(|metres| metres as f32).into()
    }
}

/// A drawn curve. [`super::shaping`] chooses a value for each field that is `None`.
#[derive(Debug, Clone, PartialEq)]
pub struct Curve {
    pub role: Role,
    pub knots: Vec<Knot>,
    pub closed: bool,
    pub height: Option<f64>,
    pub width: Option<f64>,
    /// The slopes in degrees to the left and the right. For a closed curve, to the inside and the outside.
    pub slopes: Option<[f64; 2]>,
    /// The uphill side of an outline, or the land side of a coast.
    pub high_side: Option<Side>,
}

impl Curve {
    /// The most curves in one parameter.
    pub const MAX_COUNT: usize = 1000;

    pub fn new(role: Role, knots: Vec<Knot>, closed: bool) -> Self {
        Self { role, knots, closed, height: None, width: None, slopes: None, high_side: None }
    }

    /// The same curve with another role. The height, width and slopes suited the old role, so they are reset to
    /// defaults.
    #[cfg(feature = "editor")]
    pub fn with_role(&self, role: Role) -> Self {
        Self::new(role, self.knots.clone(), self.closed)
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
        each(value, "curve", |value| {
            let entries = Entries::of(value, &["role", "points", "closed", "height", "width", "slopes", "high_side"])?;
            let knot = |numbers: Vec<f64>| Knot {
                place: [numbers[0], numbers[1]],
                handle: numbers.get(2..4).map(|way| [way[0], way[1]]),
            };
            let angles =
                |value: &Value| value.pair().filter(|angles| angles.iter().all(|angle| (0.0..=89.0).contains(angle)));
            Ok(Self {
                role: entries.choice("role", Role::NAMES)?.unwrap_or(Role::Ridge),
                knots: entries.points(&[2, 4], MAX_POINTS)?.into_iter().map(knot).collect(),
                closed: entries
                    .get("closed", "true or false", |value| {
                        matches!(value, Value::Bool(_)).then(|| *value == true.into())
                    })?
                    .unwrap_or(false),
                height: entries.number("height", -1e7, 1e7)?,
                width: entries.number("width", 0.0, FARTHEST_M)?,
                slopes: entries.get("slopes", "two angles from 0 to 89", angles)?,
                high_side: entries.choice("high_side", Side::NAMES)?,
            })
        })
    }

    pub fn list_value(curves: &[Self]) -> Value {
        Value::List(curves.iter().map(Self::to_value).collect())
    }

    fn to_value(&self) -> Value {
        let knot = |knot: &Knot| {
            Value::from(knot.place.into_iter().chain(knot.handle.into_iter().flatten()).collect::<Vec<_>>())
        };
        let entries = [
            ("role", Some(self.role.name().into())),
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

    /// The offsets from a knot to its incoming and outgoing handles.
    pub fn handles(&self, index: usize) -> [Vec2; 2] {
        let (count, here) = (self.knots.len(), self.knots[index].position());
        if let Some(handle) = self.knots[index].handle.map(|way| Vec2::from(way.map(|metres| metres as f32))) {
            return [-handle, handle];
        }
        let towards = |other: usize, exists: bool| {
            if exists || self.closed { self.knots[other % count].position() - here } else { Vec2::ZERO }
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
        0..self.knots.len() - usize::from(!self.closed)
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
