//! Describes what a RON file should contain, and prints the parts that have no text yet.

use std::borrow::Cow;

use super::excerpt::Excerpt;
use crate::Value;

#[derive(Debug, Clone, PartialEq)]
pub enum Form {
    Value(Value),
    /// An integer that is printed with all its digits, such as a seed.
    Whole(u64),
    Group(Group),
}

/// A struct, map, list or tuple.
#[derive(Debug, Clone, PartialEq)]
pub struct Group {
    /// The word before a struct's bracket, if any.
    pub name: &'static str,
    pub(super) bracket: char,
    pub(super) has_keys: bool,
    pub(super) breaks: Breaks,
    pub(super) entries: Vec<Entry>,
}

/// When the entries of a group are printed on a line each.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Breaks {
    Never,
    /// Unless the text around the group keeps such groups on one line.
    Usually,
    /// For groups that can grow without limit, such as nodes and strokes.
    Always,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    /// Empty in a list.
    pub key: String,
    pub value: Form,
    pub identity: Identity,
}

/// Which entry of the old text an entry of a struct or map corresponds to.
#[derive(Debug, Clone, PartialEq)]
pub enum Identity {
    /// The entry with the same key, if there is one.
    SameKey,
    RenamedFrom(String),
    /// None, even if an old entry has the same key.
    New,
    /// None, but the entry was copied from this text, and keeps its formatting and comments.
    Copied(Box<Excerpt>),
}

impl Entry {
    pub fn new(key: impl Into<String>, value: Form) -> Self {
        Self { key: key.into(), value, identity: Identity::SameKey }
    }
}

impl Group {
    /// A struct of those fields that have a value.
    pub fn record<'a>(breaks: Breaks, fields: impl IntoIterator<Item = (&'a str, Option<Form>)>) -> Self {
        let entries = fields.into_iter().filter_map(|(key, value)| Some(Entry::new(key, value?)));
        Self { bracket: '(', ..Self::map(breaks, entries) }
    }

    pub fn map(breaks: Breaks, entries: impl IntoIterator<Item = Entry>) -> Self {
        Self { name: "", bracket: '{', has_keys: true, breaks, entries: entries.into_iter().collect() }
    }

    pub fn list(breaks: Breaks, items: impl IntoIterator<Item = Form>) -> Self {
        Self { bracket: '[', has_keys: false, ..Self::map(breaks, items.into_iter().map(|item| Entry::new("", item))) }
    }

    /// The group as the value of an optional field, which is left out when it is empty.
    pub fn unless_empty(self) -> Option<Form> {
        (!self.entries.is_empty()).then_some(Form::Group(self))
    }

    pub(super) fn is_struct(&self) -> bool {
        self.has_keys && self.bracket == '('
    }

    /// The outermost level of a value that has brackets.
    fn of(value: Value) -> Option<Self> {
        match value {
            Value::Strokes(strokes) => Self::of(strokes.to_list()),
            Value::List(items) => {
                let breaks = if is_list_of_maps(&items) { Breaks::Always } else { Breaks::Never };
                Some(Self::list(breaks, items.into_iter().map(Form::Value)))
            }
            Value::Map(entries) => {
                let entries = entries.into_iter().map(|(key, value)| Entry::new(key, Form::Value(value)));
                Some(Self::map(Breaks::Never, entries))
            }
            _ => None,
        }
    }
}

fn is_list_of_maps(items: &[Value]) -> bool {
    matches!(items.first(), Some(Value::Map(_)))
}

impl Form {
    pub fn value(value: impl Into<Value>) -> Self {
        Self::Value(value.into())
    }

    pub fn pair([first, second]: [f64; 2]) -> Self {
        Self::value((first, second))
    }

    pub(super) fn group(&self) -> Option<Cow<'_, Group>> {
        match self {
            Self::Group(group) => Some(Cow::Borrowed(group)),
            Self::Value(value) => Group::of(value.clone()).map(Cow::Owned),
            Self::Whole(_) => None,
        }
    }

    /// Whether this is a boolean, a number or a string.
    pub(super) fn is_scalar(&self) -> bool {
        matches!(self, Self::Whole(_) | Self::Value(Value::Bool(_) | Value::Number(_) | Value::Text(_)))
    }
}

/// A key as it is written between the given brackets: bare in a struct, and quoted in a map.
pub fn key_text(key: &str, bracket: char) -> String {
    match bracket {
        '(' if key.contains(['-', '.', '+']) => format!("r#{key}"),
        '(' => key.to_owned(),
        _ => format!("{key:?}"),
    }
}

#[derive(Clone, Copy)]
pub struct Printer<'a> {
    /// One level of indentation.
    pub step: &'a str,
    /// Whether groups with [`Breaks::Usually`] stay on one line.
    pub is_compact: bool,
}

impl Default for Printer<'_> {
    fn default() -> Self {
        Self { step: "    ", is_compact: false }
    }
}

impl Printer<'_> {
    /// Prints a value that starts on a line indented by `indent`.
    pub fn print(self, form: &Form, indent: &str) -> String {
        match form {
            Form::Whole(number) => number.to_string(),
            Form::Group(group) => self.print_group(group, indent),
            Form::Value(value) if matches!(value, Value::Strokes(_)) || value.list().is_some_and(is_list_of_maps) => {
                form.group().map(|group| self.print_group(&group, indent)).unwrap_or_default()
            }
            Form::Value(value) => value.to_string(),
        }
    }

    pub fn print_group(self, group: &Group, indent: &str) -> String {
        let (name, open) = (group.name, group.bracket);
        let close = match open {
            '(' => ')',
            '[' => ']',
            _ => '}',
        };
        let breaks = group.breaks == Breaks::Always || (group.breaks == Breaks::Usually && !self.is_compact);
        if breaks && !group.entries.is_empty() {
            let inner = format!("{indent}{}", self.step);
            let line = |entry| format!("{inner}{}\n", self.print_entry(entry, open, &inner, ","));
            format!("{name}{open}\n{}{indent}{close}", group.entries.iter().map(line).collect::<String>())
        } else {
            let entries: Vec<_> = group.entries.iter().map(|entry| self.print_entry(entry, open, indent, "")).collect();
            format!("{name}{open}{}{close}", entries.join(", "))
        }
    }

    /// Prints an entry of a group that opens with `bracket`. A copied entry may end in a line comment.
    pub fn print_entry(self, entry: &Entry, bracket: char, indent: &str, comma: &str) -> String {
        let is_item = bracket == '[' || (bracket == '(' && entry.key.is_empty());
        let key = if is_item { String::new() } else { key_text(&entry.key, bracket) + ": " };
        let Identity::Copied(excerpt) = &entry.identity else {
            return format!("{key}{}{comma}", self.print(&entry.value, indent));
        };
        let newline = format!("\n{indent}");
        let before: String = excerpt.comments_before.iter().map(|comment| format!("{comment}{newline}")).collect();
        let value = super::excerpt::reindented(&super::patch::value(&excerpt.value, &entry.value, self), "", indent);
        let space = if excerpt.comments_after.is_empty() { "" } else { " " };
        format!("{before}{key}{value}{comma}{space}{}", excerpt.comments_after.join(&newline))
    }
}
