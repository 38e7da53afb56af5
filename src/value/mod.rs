//! The values that parameters take, and what a wire carries.

pub(crate) mod color;
mod cover;
pub(crate) mod entries;
mod layer;
mod port_type;
mod strokes;

use std::collections::BTreeMap;
use std::fmt;

pub use cover::Cover;
pub use layer::Layer;
pub use port_type::PortType;
pub use strokes::{Stroke, Strokes, Tool};

/// The value of a parameter, as a graph file writes it.
///
/// A choice is text, and so is `"auto"`. The text `"$name"` stands for a graph parameter.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Value {
    /// `true` or `false`.
    Bool(bool),
    /// A finite number, whole or not.
    Number(f64),
    /// Text, a choice or a path.
    Text(String),
    /// A list or tuple.
    List(Vec<Value>),
    /// Values by name.
    Map(BTreeMap<String, Value>),
    /// A list of brush strokes, in the form that is quick to copy; not part of the library's interface.
    #[doc(hidden)]
    Strokes(Strokes),
}

impl Value {
    pub(crate) fn number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    pub(crate) fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub(crate) fn list(&self) -> Option<&[Value]> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    pub(crate) fn pair(&self) -> Option<[f64; 2]> {
        match self.list()? {
            [first, second] => Some([first.number()?, second.number()?]),
            _ => None,
        }
    }

    /// The name of the graph parameter that this value refers to, if it is `"$name"`.
    pub(crate) fn binding(&self) -> Option<&str> {
        self.text()?.strip_prefix('$').filter(|name| !name.starts_with('$'))
    }

    /// The value with each `$` doubled, so that no text in it is mistaken for a binding.
    pub(crate) fn escaped(&self) -> Self {
        match self {
            Self::Text(text) => Self::Text(text.replace('$', "$$")),
            Self::List(items) => Self::List(items.iter().map(Self::escaped).collect()),
            other => other.clone(),
        }
    }

    /// Calls `visit` on the value, or on each value within its lists.
    pub(crate) fn for_each_leaf(&mut self, visit: &mut impl FnMut(&mut Self)) {
        match self {
            Self::List(items) => items.iter_mut().for_each(|item| item.for_each_leaf(visit)),
            leaf => visit(leaf),
        }
    }

    /// The value with any packed strokes as a plain list.
    pub(crate) fn listed(self) -> Self {
        if let Self::Strokes(strokes) = self { strokes.to_list() } else { self }
    }

    pub(crate) fn is_auto(&self) -> bool {
        self.text() == Some("auto")
    }

    /// The value as a message shows it: cut short if it is long.
    pub(crate) fn brief(&self) -> String {
        let text = self.to_string();
        match text.char_indices().nth(60) {
            Some((end, _)) => format!("{}…", &text[..end]),
            None => text,
        }
    }
}

/// Writes the value as RON.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(flag) => write!(f, "{flag}"),
            Self::Number(number) if number.abs() >= 1e15 => write!(f, "{number:e}"),
            Self::Number(number) => write!(f, "{number}"),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::List(items) => {
                let items = items.iter().map(Self::to_string).collect::<Vec<_>>().join(", ");
                if matches!(self.list(), Some([Self::Number(_), Self::Number(_) | Self::Text(_)])) {
                    write!(f, "({items})")
                } else {
                    write!(f, "[{items}]")
                }
            }
            Self::Strokes(strokes) => strokes.to_list().fmt(f),
            Self::Map(entries) => {
                let entries: Vec<_> = entries.iter().map(|(key, value)| format!("{key:?}: {value}")).collect();
                write!(f, "{{{}}}", entries.join(", "))
            }
        }
    }
}

macro_rules! value_from {
    ($variant:ident: $($from:ty),+) => {$(
        impl From<$from> for Value {
            fn from(value: $from) -> Self {
                Self::$variant(value.into())
            }
        }
    )+};
}
value_from!(Bool: bool);
value_from!(Number: f64, f32, i32, u32);
value_from!(Text: &str, String);

impl<A: Into<Value>, B: Into<Value>> From<(A, B)> for Value {
    fn from((first, second): (A, B)) -> Self {
        Self::List(vec![first.into(), second.into()])
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}
