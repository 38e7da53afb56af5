//! Springs and vents, as a graph file stores them and as a game adds them.

use std::collections::BTreeMap;

use super::{Entries, FARTHEST_M, each};
use crate::Value;

const MAX_SOURCES: usize = 256;
const MAX_POINTS: usize = 64;
const GREATEST_RATE: f64 = 1e24;

/// A spring of `water` or a vent of `lava`.
#[derive(Debug, Clone, PartialEq)]
pub struct Source {
    /// One point, or the points of a line.
    pub(crate) points: Vec<[f64; 2]>,
    pub(crate) radius: Option<f64>,
    /// Cubic metres a second. With `None`, a spring has a default rate, and a vent marks where eruptions break out.
    pub(crate) rate: Option<f64>,
}

impl Source {
    /// A source at `place`, in metres east and north of the world's centre, that emits `rate` cubic metres in each
    /// simulated second.
    pub fn new(place: [f64; 2], rate: f64) -> Self {
        Self { points: vec![place], radius: None, rate: Some(rate) }
    }

    /// Extends the source in a straight line to `place`, as a fissure.
    pub fn line_to(mut self, place: [f64; 2]) -> Self {
        self.points.push(place);
        self
    }

    /// Spreads the source over a radius of `metres`. By default the radius is chosen to suit the rate.
    pub fn radius(self, metres: f64) -> Self {
        Self { radius: Some(metres), ..self }
    }

    /// The editor's label for a point of source `number` in the list `param`: "vent 2", or "vent 2.1" on a line.
    #[cfg(feature = "editor")]
    pub(crate) fn point_name(&self, param: &str, number: usize, point: usize) -> String {
        let along = if self.points.len() > 1 { format!(".{}", point + 1) } else { String::new() };
        format!("{} {number}{along}", param.trim_end_matches('s'))
    }

    pub(crate) fn list(value: &Value) -> Result<Vec<Self>, String> {
        if value.list().is_some_and(|sources| sources.len() > MAX_SOURCES) {
            return Err(format!("a node has at most {MAX_SOURCES} sources"));
        }
        each(value, "source", |value| {
            let entries = Entries::of(value, &["points", "radius", "rate"])?;
            Ok(Self {
                points: entries.points(&[2], MAX_POINTS)?.into_iter().map(|point| [point[0], point[1]]).collect(),
                radius: entries.number("radius", 0.0, FARTHEST_M)?,
                rate: entries.number("rate", 0.0, GREATEST_RATE)?,
            })
        })
    }

    pub(crate) fn list_value(sources: &[Self]) -> Value {
        let value = |source: &Self| {
            let points = source.points.iter().map(|&[east, north]| (east, north)).collect::<Vec<_>>();
            let numbers = [("radius", source.radius), ("rate", source.rate)];
            let numbers = numbers.into_iter().filter_map(|(name, number)| Some((name.to_owned(), number?.into())));
            Value::Map(numbers.chain([("points".to_owned(), points.into())]).collect::<BTreeMap<_, _>>())
        };
        Value::List(sources.iter().map(value).collect())
    }
}
