//! What users draw: curves, brush strokes, springs and vents, and sketches read from pictures. All of it is on the host,
//! and in metres east and north of the world's centre unless it says otherwise.

mod bins;
mod contours;
mod correction;
mod curve;
mod frame;
pub mod geometry;
mod ink;
mod lines;
mod map;
mod mask;
mod palette;
mod paper;
pub mod picture;
mod plane;
mod resolution;
pub mod shaping;
mod sketch;
mod source;
mod strokes;
mod svg;
mod trace;

use std::collections::BTreeMap;

pub use correction::{Correction, Meaning};
pub use curve::{Curve, Knot, Role};
pub use picture::Scan;
pub use plane::Plane;
pub use sketch::{Mode, Placement, Reading, Sheet};
pub use source::Source;
pub use strokes::{Stroke, Strokes, Tool};

use crate::Value;
use crate::error::unknown;

/// No drawn position or length is greater than this.
const FARTHEST_M: f64 = 1e9;

/// The entries of one curve or stroke in a file.
struct Entries<'a>(&'a BTreeMap<String, Value>);

impl<'a> Entries<'a> {
    fn of(value: &'a Value, known: &[&str]) -> Result<Self, String> {
        let Value::Map(entries) = value else {
            return Err(format!("expected named entries in {{ }}, found {}", value.brief()));
        };
        match entries.keys().find(|name| !known.contains(&name.as_str())) {
            Some(name) => Err(unknown("entry", name, known)),
            None => Ok(Self(entries)),
        }
    }

    /// An entry as `read` takes it; nothing if it is left out or `"auto"`.
    fn get<T>(&self, name: &str, expected: &str, read: impl Fn(&Value) -> Option<T>) -> Result<Option<T>, String> {
        let given = self.0.get(name).filter(|value| !value.is_auto());
        given
            .map(|value| read(value).ok_or_else(|| format!("`{name}` must be {expected}, not {}", value.brief())))
            .transpose()
    }

    fn number(&self, name: &str, low: f64, high: f64) -> Result<Option<f64>, String> {
        self.get(name, &format!("a number from {low} to {high}"), |value| {
            value.number().filter(|number| (low..=high).contains(number))
        })
    }

    fn choice<T: Copy>(&self, name: &str, options: &[(&str, T)]) -> Result<Option<T>, String> {
        let Some(text) = self.get(name, "text in quotes", |value| value.text().map(str::to_owned))? else {
            return Ok(None);
        };
        let found = options.iter().find(|(option, _)| *option == text).map(|(_, option)| Some(*option));
        found.ok_or_else(|| unknown(name, &text, options.iter().map(|(option, _)| option)))
    }

    /// The numbers of each point, which has one of the `lengths`.
    fn points(&self, lengths: &[usize], most: usize) -> Result<Vec<Vec<f64>>, String> {
        let number = |value: &Value| value.number().filter(|number| number.abs() <= FARTHEST_M);
        let point = |point: &Value| {
            point.list().filter(|numbers| lengths.contains(&numbers.len()))?.iter().map(number).collect()
        };
        let read = |value: &Value| {
            value.list().filter(|points| (1..=most).contains(&points.len()))?.iter().map(point).collect()
        };
        self.get("points", &format!("1 to {most} points, as in [(0, 0), (250, -80)]"), read)?
            .ok_or_else(|| "`points` is missing".to_owned())
    }
}

/// Each item of a list as `read` takes it. An error says which one is wrong.
fn each<T>(value: &Value, what: &str, read: impl Fn(&Value) -> Result<T, String>) -> Result<Vec<T>, String> {
    let items = value.list().ok_or_else(|| format!("expected a list of {what}s in [ ], found {}", value.brief()))?;
    items
        .iter()
        .zip(1..)
        .map(|(item, number)| read(item).map_err(|reason| format!("{what} {number}: {reason}")))
        .collect()
}

fn name_of<T: PartialEq>(options: &[(&'static str, T)], option: &T) -> &'static str {
    options.iter().find(|(_, known)| known == option).map_or("", |(name, _)| name)
}

/// A length rounded to about a 50,000th of `span`, which no pointer can place more finely.
pub fn tidy(metres: f32, span: f32) -> f64 {
    let scale = 10f64.powf(-(f64::from(span) / 5e4).log10().floor());
    (f64::from(metres) * scale).round() / scale
}
