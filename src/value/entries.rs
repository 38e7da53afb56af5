//! Reads the lists of named entries in which a graph file holds curves, strokes and sources.

use std::collections::BTreeMap;

use super::Value;
use crate::base::error::unknown;

/// No drawn position or length is greater than this.
pub const FARTHEST_M: f64 = 1e9;

/// The entries of one curve or stroke in a file.
pub struct Entries<'a>(&'a BTreeMap<String, Value>);

impl<'a> Entries<'a> {
    pub fn of(value: &'a Value, known: &[&str]) -> Result<Self, String> {
        let Value::Map(entries) = value else {
            return Err(format!("expected named entries in {{ }}, found {}", value.brief()));
        };
        match entries.keys().find(|name| !known.contains(&name.as_str())) {
            Some(name) => Err(unknown("entry", name, known)),
            None => Ok(Self(entries)),
        }
    }

    /// Parses an entry with `read`. Returns `None` if it is left out or `"auto"`.
    pub fn get<T>(&self, name: &str, expected: &str, read: impl Fn(&Value) -> Option<T>) -> Result<Option<T>, String> {
        let given = self.0.get(name).filter(|value| !value.is_auto());
        given
            .map(|value| read(value).ok_or_else(|| format!("`{name}` must be {expected}, not {}", value.brief())))
            .transpose()
    }

    pub fn number(&self, name: &str, low: f64, high: f64) -> Result<Option<f64>, String> {
        self.get(name, &format!("a number from {low} to {high}"), |value| {
            value.number().filter(|number| (low..=high).contains(number))
        })
    }

    pub fn choice<T: Copy>(&self, name: &str, options: &[(&str, T)]) -> Result<Option<T>, String> {
        let Some(text) = self.get(name, "text in quotes", |value| value.text().map(str::to_owned))? else {
            return Ok(None);
        };
        let found = options.iter().find(|(option, _)| *option == text).map(|(_, option)| Some(*option));
        found.ok_or_else(|| unknown(name, &text, options.iter().map(|(option, _)| option)))
    }

    /// A number or `"auto"` for each of `count` points. If the entry is left out, all are `None`.
    pub fn by_point(&self, name: &str, count: usize, low: f64, high: f64) -> Result<Vec<Option<f64>>, String> {
        let item = |value: &Value| match value.is_auto() {
            true => Some(None),
            false => value.number().filter(|number| (low..=high).contains(number)).map(Some),
        };
        let read = |value: &Value| value.list().filter(|items| items.len() == count)?.iter().map(item).collect();
        let expected = format!("a list with \"auto\" or a number from {low} to {high} for each of the {count} points");
        Ok(self.get(name, &expected, read)?.unwrap_or_else(|| vec![None; count]))
    }

    /// The numbers of each point, which has one of the `lengths`.
    pub fn points(&self, lengths: &[usize], most: usize) -> Result<Vec<Vec<f64>>, String> {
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

/// Parses each item of a list with `read`. An error says which item is wrong.
pub fn each<T>(value: &Value, what: &str, read: impl Fn(&Value) -> Result<T, String>) -> Result<Vec<T>, String> {
    let items = value.list().ok_or_else(|| format!("expected a list of {what}s in [ ], found {}", value.brief()))?;
    items
        .iter()
        .zip(1..)
        .map(|(item, number)| read(item).map_err(|reason| format!("{what} {number}: {reason}")))
        .collect()
}

pub fn name_of<T: PartialEq>(options: &[(&'static str, T)], option: &T) -> &'static str {
    options.iter().find(|(_, known)| known == option).map_or("", |(name, _)| name)
}
