//! Parses RON into a tree that keeps what `ron::Value` loses: lines, repeated keys and bare words.
//!
//! Serde reports no positions, but `ron` passes keys and strings as slices of the source text, so their line numbers
//! follow from their addresses. Any other value gets the line of the last such slice.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::MAX_NODES;
use crate::Fault;

/// Deeper nesting than this is refused before it can exhaust the stack.
const MAX_DEPTH: usize = 64;

#[derive(Debug)]
pub struct Item {
    pub line: u32,
    /// The name before a struct's bracket, such as `Planet`. It is known only for a struct that follows a key.
    pub name: Option<Box<str>>,
    pub(super) body: Body,
}

#[derive(Debug)]
pub(super) enum Body {
    Bool(bool),
    Number(f64),
    Text(String),
    List(Vec<Item>),
    /// A map or a struct, in the order written.
    Map(Vec<(String, Item)>),
    /// Valid RON that Cuesta does not accept as a value, with the reason.
    Unsupported(String),
}

pub fn parse(text: &str) -> Result<Item, Fault> {
    let cursor = Cursor { text, offset: Cell::new(0), line: Cell::new(1) };
    let options = ron::Options::default().with_recursion_limit(MAX_DEPTH);
    options.from_str_seed(text, Seed { cursor: &cursor, is_node_map: false }).map_err(|error| {
        let message = match error.code {
            ron::Error::ExceededRecursionLimit => "the brackets nest too deeply".to_owned(),
            ron::Error::Eof if text.trim().is_empty() => "the file is empty".to_owned(),
            ron::Error::Message(message) => message,
            code => format!("this is not valid RON: {code} (column {})", error.span.end.col),
        };
        Fault { line: u32::try_from(error.span.end.line).ok(), ..Fault::new(message) }
    })
}

/// The end of the last slice of the source that the parser passed on.
struct Cursor<'a> {
    text: &'a str,
    offset: Cell<usize>,
    line: Cell<u32>,
}

impl Cursor<'_> {
    fn advance_past(&self, slice: &str) {
        let end = slice.as_ptr().addr().wrapping_sub(self.text.as_ptr().addr()).wrapping_add(slice.len());
        if let Some(passed) = self.text.get(self.offset.get()..end) {
            self.line.set(self.line.get() + passed.matches('\n').count() as u32);
            self.offset.set(end);
        }
    }

    /// The word after the last key, to quote it back to the user.
    fn next_word(&self) -> &str {
        // This runs for every value, so it looks only a short way ahead to keep parsing linear.
        let rest = &self.text[self.offset.get()..];
        let rest = rest[..rest.floor_char_boundary(120)].trim_start_matches(['"', ':', ' ', '\t', '\n']);
        rest.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default()
    }
}

#[derive(Clone, Copy)]
struct Seed<'a> {
    cursor: &'a Cursor<'a>,
    is_node_map: bool,
}

impl<'de> DeserializeSeed<'de> for Seed<'_> {
    type Value = Item;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Item, D::Error> {
        let (before, word) = (self.cursor.line.get(), self.cursor.next_word());
        let body = deserializer.deserialize_any(self)?;
        let line = match &body {
            Body::Text(_) => self.cursor.line.get(),
            Body::Map(entries) => entries.first().map_or(before, |(_, first)| first.line),
            _ => before,
        };
        let is_named = matches!(body, Body::Map(_)) && word.starts_with(char::is_alphabetic);
        Ok(Item { line, name: is_named.then(|| word.into()), body })
    }
}

impl<'de> Visitor<'de> for Seed<'_> {
    type Value = Body;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a boolean, number, string, list or map")
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Body, E> {
        Ok(Body::Bool(flag))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Body, E> {
        Ok(Body::Number(number as f64))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Body, E> {
        Ok(Body::Number(number as f64))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Body, E> {
        Ok(if number.is_finite() {
            Body::Number(number)
        } else {
            Body::Unsupported(format!("{number} is not a finite number"))
        })
    }

    fn visit_str<E>(self, text: &str) -> Result<Body, E> {
        self.cursor.advance_past(text);
        Ok(Body::Text(text.to_owned()))
    }

    fn visit_unit<E>(self) -> Result<Body, E> {
        Ok(Body::Unsupported(match self.cursor.next_word() {
            "" => "a bare word or () is not a value; write text in quotes".to_owned(),
            word => format!("the bare word {word} is not a value; write it in quotes, as \"{}\"", word.to_lowercase()),
        }))
    }

    fn visit_none<E>(self) -> Result<Body, E> {
        Ok(Body::Unsupported("None is not a value; leave it out, or write \"auto\"".to_owned()))
    }

    fn visit_some<D: Deserializer<'de>>(self, inner: D) -> Result<Body, D::Error> {
        self.deserialize(inner)?;
        Ok(Body::Unsupported("write the value itself, without Some".to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Body, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = access.next_element_seed(self)? {
            items.push(item);
        }
        Ok(Body::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Body, A::Error> {
        let mut entries = Vec::new();
        while let Some(key) = access.next_key_seed(self)? {
            let Body::Text(name) = key.body else {
                return Err(de::Error::custom("a key inside { } must be a name in quotes"));
            };
            if self.is_node_map && entries.len() == MAX_NODES {
                return Err(de::Error::custom(format!("the graph exceeds the limit of {MAX_NODES} nodes")));
            }
            let value = access.next_value_seed(Seed { is_node_map: name == "nodes", ..self })?;
            entries.push((name, Item { line: key.line, ..value }));
        }
        Ok(Body::Map(entries))
    }
}
