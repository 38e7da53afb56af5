//! Reads typed values from a parsed tree. Each fault is recorded with its place, and reading continues after it.

use std::collections::HashSet;
use std::path::Path;

use super::tree::{Body, Item};
use crate::base::error::unknown;
use crate::{Fault, Value};

pub struct Reader {
    /// The file, node and parameter being read, which are attached to each new fault.
    pub place: Fault,
    pub faults: Vec<Fault>,
}

/// The fields of a struct, after unknown and repeated names have been reported.
pub struct Record<'a> {
    item: &'a Item,
    fields: Vec<(&'a str, &'a Item)>,
}

impl<'a> Record<'a> {
    pub fn get(&self, name: &str) -> Option<&'a Item> {
        self.fields.iter().find(|(field, _)| *field == name).map(|(_, item)| *item)
    }
}

impl Item {
    pub fn is_text(&self, text: &str) -> bool {
        matches!(&self.body, Body::Text(own) if own == text)
    }

    pub fn has_entries(&self) -> bool {
        matches!(self.body, Body::Map(_))
    }

    /// Looks up a field of a struct without checking the other fields.
    pub fn peek(&self, name: &str) -> Option<&Item> {
        let Body::Map(entries) = &self.body else { return None };
        entries.iter().find(|(key, _)| key == name).map(|(_, item)| item)
    }
}

impl Reader {
    pub fn new(file: Option<&Path>) -> Self {
        Self { place: Fault { file: file.map(Path::to_owned), ..Fault::default() }, faults: Vec::new() }
    }

    pub fn fault(&mut self, item: &Item, message: impl Into<String>) {
        self.faults.push(Fault { line: Some(item.line), ..self.place.with_message(message) });
    }

    /// Whether the file's `version` is one that this release reads. Nothing else is worth
    /// reporting about a file from a later release.
    pub fn version(&mut self, root: &Item, newest: u32) -> bool {
        let Some(item) = root.peek("version") else {
            self.fault(
                root,
                format!("the field `version` is missing; the file should start with `version: {newest},`"),
            );
            return false;
        };
        let version = self.whole(item, "version");
        match version {
            Some(0) => self.fault(item, "there is no version 0; versions start at 1"),
            Some(found) if found > newest.into() => self.fault(
                item,
                format!("version {found} needs a newer release of Cuesta; this one reads up to version {newest}"),
            ),
            _ => return version.is_some(),
        }
        false
    }

    /// The entries of a map. A repeated name is reported and skipped.
    pub fn entries<'a>(&mut self, item: impl Into<Option<&'a Item>>) -> Vec<(&'a str, &'a Item)> {
        let Some(item) = item.into() else { return Vec::new() };
        let Body::Map(entries) = &item.body else {
            self.wrong_type(item, "named entries, as in (name: …) or {\"name\": …}");
            return Vec::new();
        };
        let mut seen = HashSet::new();
        let mut kept = Vec::new();
        for (name, value) in entries {
            if seen.insert(name) {
                kept.push((name.as_str(), value));
            } else {
                self.fault(value, format!("duplicate name: \"{name}\" is given twice"));
            }
        }
        kept
    }

    pub fn record<'a>(&mut self, item: &'a Item, known: &[&str]) -> Record<'a> {
        let fields = self.entries(item);
        for (name, value) in fields.iter().filter(|(name, _)| !known.contains(name)) {
            self.fault(value, unknown("field", name, known));
        }
        Record { item, fields }
    }

    pub fn required<'a>(&mut self, record: &Record<'a>, name: &str) -> Option<&'a Item> {
        let found = record.get(name);
        if found.is_none() && matches!(record.item.body, Body::Map(_)) {
            self.fault(record.item, format!("the field `{name}` is missing"));
        }
        found
    }

    pub fn items<'a>(&mut self, item: Option<&'a Item>) -> &'a [Item] {
        match item {
            Some(Item { body: Body::List(items), .. }) => return items,
            Some(other) => self.wrong_type(other, "a list in [ ]"),
            None => {}
        }
        &[]
    }

    pub fn value(&mut self, item: &Item) -> Option<Value> {
        match &item.body {
            Body::Bool(flag) => Some(Value::Bool(*flag)),
            Body::Number(number) => Some(Value::Number(*number)),
            Body::Text(text) => Some(Value::Text(text.clone())),
            Body::List(items) => items.iter().map(|item| self.value(item)).collect::<Option<_>>().map(Value::List),
            Body::Map(_) => {
                let entries = self.entries(item).into_iter();
                entries
                    .map(|(name, item)| Some((name.to_owned(), self.value(item)?)))
                    .collect::<Option<_>>()
                    .map(Value::Map)
            }
            Body::Unsupported(reason) => {
                self.fault(item, reason);
                None
            }
        }
    }

    fn wrong_type(&mut self, item: &Item, expected: &str) {
        if let Some(value) = self.value(item) {
            self.fault(item, format!("expected {expected}, found {}", value.brief()));
        }
    }

    /// Converts the item. If that fails, records a fault that says what was `expected` for `name`.
    fn typed<T>(
        &mut self,
        item: Option<&Item>,
        name: &str,
        expected: &str,
        convert: impl Fn(&Value) -> Option<T>,
    ) -> Option<T> {
        let item = item?;
        let converted = convert(&self.value(item)?);
        if converted.is_none() {
            self.wrong_type(item, &format!("{expected} for `{name}`"));
        }
        converted
    }

    pub fn text<'a>(&mut self, item: impl Into<Option<&'a Item>>, name: &str) -> Option<String> {
        self.typed(item.into(), name, "text in quotes", |value| value.text().map(str::to_owned))
    }

    pub fn flag(&mut self, item: Option<&Item>, name: &str) -> bool {
        let flag = |value: &Value| if let Value::Bool(flag) = value { Some(*flag) } else { None };
        self.typed(item, name, "true or false", flag).unwrap_or(false)
    }

    pub fn number<'a>(&mut self, item: impl Into<Option<&'a Item>>, name: &str) -> Option<f64> {
        self.typed(item.into(), name, "a number", Value::number)
    }

    pub fn whole<'a>(&mut self, item: impl Into<Option<&'a Item>>, name: &str) -> Option<u64> {
        // Above 2^53 a number may have lost digits when it was parsed as an f64.
        let exact = |number: &f64| number.fract() == 0.0 && (0.0..2f64.powi(53)).contains(number);
        self.typed(item.into(), name, "a whole number from 0 to 2^53 - 1", |value| {
            value.number().filter(exact).map(|n| n as u64)
        })
    }

    pub fn pair<'a>(&mut self, item: impl Into<Option<&'a Item>>, name: &str) -> Option<[f64; 2]> {
        self.typed(item.into(), name, "two numbers in ( )", Value::pair)
    }

    pub fn range(&mut self, item: Option<&Item>, name: &str) -> Option<[f64; 2]> {
        self.typed(item, name, "(low, high)", |value| value.pair().filter(|[low, high]| low <= high))
    }

    /// The value in `options` whose name the field contains.
    pub fn choice<T: Copy>(&mut self, item: Option<&Item>, name: &str, options: &[(&str, T)]) -> Option<T> {
        let text = self.text(item, name)?;
        let found = options.iter().find(|(option, _)| *option == text);
        if found.is_none() {
            self.fault(item?, unknown(name, &text, options.iter().map(|(option, _)| option)));
        }
        found.map(|(_, value)| *value)
    }
}
