//! Reads a node's parameters into a struct that derives `Deserialize`.
//!
//! Each field has the name of a parameter. A parameter that may be `"auto"` is an `Option`, and a choice is an enum.

use serde::de::value::{BorrowedStrDeserializer, Error, MapDeserializer, SeqDeserializer};
use serde::de::{Deserializer, Error as _, IntoDeserializer, Visitor};
use serde::{Deserialize, forward_to_deserialize_any};

use crate::Value;
use crate::graph::Resolved;

/// Fails if the struct does not match the node's manifest.
pub fn read<'a, T: Deserialize<'a>>(node: &'a Resolved) -> Result<T, Error> {
    T::deserialize(NodeReader(node))
}

/// Reads a choice as the value that `names` lists for it, for enums that do not derive `Deserialize`.
pub fn choice<'a, T: Copy, D: Deserializer<'a>>(reader: D, names: &[(&str, T)]) -> Result<T, D::Error> {
    let chosen = <&str>::deserialize(reader)?;
    let found = names.iter().find(|(name, _)| *name == chosen);
    found.map(|(_, value)| *value).ok_or_else(|| D::Error::custom(format!("unknown choice `{chosen}`")))
}

struct NodeReader<'a>(&'a Resolved);

impl<'a> Deserializer<'a> for NodeReader<'a> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'a>>(self, _: V) -> Result<V::Value, Error> {
        Err(Error::custom("parameters can only be read into a struct"))
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        // Serde would read a missing `Option` as `None`, which would hide a misspelt name.
        let entry = |name: &&'static str| {
            let index = self.0.kind.param(name).ok_or_else(|| Error::custom(format!("no parameter `{name}`")))?;
            Ok((*name, ValueReader(&self.0.values[index])))
        };
        let entries = fields.iter().map(entry).collect::<Result<Vec<_>, Error>>()?;
        MapDeserializer::new(entries.into_iter()).deserialize_any(visitor)
    }

    forward_to_deserialize_any! {
        <W: Visitor<'a>>
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}

struct ValueReader<'a>(&'a Value);

impl<'a> IntoDeserializer<'a, Error> for ValueReader<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'a> Deserializer<'a> for ValueReader<'a> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.0 {
            Value::Bool(flag) => visitor.visit_bool(*flag),
            Value::Number(number) => visitor.visit_f64(*number),
            Value::Text(text) => visitor.visit_borrowed_str(text),
            Value::List(items) => SeqDeserializer::new(items.iter().map(Self)).deserialize_any(visitor),
            Value::Map(_) | Value::Strokes(_) => {
                Err(Error::custom("curves, strokes and sources have their own readers"))
            }
        }
    }

    fn deserialize_u32<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.0 {
            Value::Number(number) => visitor.visit_u32(*number as u32),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.0.is_auto() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.0 {
            Value::Text(text) => visitor.visit_enum(BorrowedStrDeserializer::new(text)),
            _ => self.deserialize_any(visitor),
        }
    }

    forward_to_deserialize_any! {
        <W: Visitor<'a>>
        bool i8 i16 i32 i64 u8 u16 u64 f32 f64 char str string bytes byte_buf unit unit_struct newtype_struct seq
        tuple tuple_struct map struct identifier ignored_any
    }
}
