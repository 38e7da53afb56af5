//! The bytes that go into a cache key.
//!
//! Each item is a tag and then little-endian data, and lists start with their length. Two different sequences of items
//! therefore never give the same bytes, and the bytes do not depend on the compiler or the platform.

use blake3::{Hash, Hasher};

use crate::solvers::Part;
use crate::{Grid, Shape, Value, World};

#[derive(Clone, Default)]
pub struct KeyHasher(Hasher);

impl KeyHasher {
    fn tagged(&mut self, tag: u8, data: &[u8]) -> &mut Self {
        self.0.update(&[tag]).update(data);
        self
    }

    pub fn whole(&mut self, number: impl Into<u64>) -> &mut Self {
        self.tagged(b'w', &number.into().to_le_bytes())
    }

    fn number(&mut self, number: f64) -> &mut Self {
        self.tagged(b'n', &number.to_le_bytes())
    }

    pub fn hash(&mut self, hash: Hash) -> &mut Self {
        self.tagged(b'h', hash.as_bytes())
    }

    fn length(&mut self, tag: u8, length: usize) -> &mut Self {
        self.tagged(tag, &(length as u64).to_le_bytes())
    }

    pub fn text(&mut self, text: &str) -> &mut Self {
        self.length(b't', text.len()).0.update(text.as_bytes());
        self
    }

    pub fn optional<T>(&mut self, item: Option<T>, add: impl FnOnce(&mut Self, T) -> &mut Self) -> &mut Self {
        match item {
            Some(item) => add(self.length(b'o', 1), item),
            None => self.length(b'o', 0),
        }
    }

    pub fn value(&mut self, value: &Value) -> &mut Self {
        match value {
            Value::Bool(flag) => self.whole(*flag),
            Value::Number(number) => self.number(*number),
            Value::Text(text) => self.text(text),
            Value::List(items) => items.iter().fold(self.length(b'l', items.len()), Self::value),
            Value::Map(entries) => {
                let start = self.length(b'm', entries.len());
                entries.iter().fold(start, |hasher, (name, value)| hasher.text(name).value(value))
            }
            Value::Strokes(strokes) => self.hash(strokes.hash_of(strokes.count())),
        }
    }

    /// Adds all of a world except its resolution and its seed, which only some nodes depend on.
    pub fn world(&mut self, world: &World) -> &mut Self {
        let World { size: [east, north], resolution: _, seed: _, sea_level, wrap, block, block_margin, shape } = *world;
        self.number(east).number(north).optional(sea_level, Self::number);
        self.text(wrap.name()).whole(block).whole(block_margin);
        match shape {
            Shape::Flat => self.text("flat"),
            Shape::Planet { radius, flattening } => self.text("planet").number(radius).number(flattening),
        }
    }

    pub fn part(&mut self, part: Part) -> &mut Self {
        let (name, block, index) = match part {
            Part::Joined(output) => ("joined", [0; 2], output),
            Part::Output(output) => ("output", [0; 2], output),
            Part::Unheld => ("unheld", [0; 2], 0),
            Part::Extremes => ("extremes", [0; 2], 0),
            Part::Plane(plane) => ("plane", [0; 2], plane),
            Part::BlockPlane(block, plane) => ("block plane", block, plane),
            Part::Block(block) => ("block", block, 0),
            Part::State => ("state", [0; 2], 0),
        };
        self.text(name).whole(block[0]).whole(block[1]).whole(index as u64)
    }

    pub fn grid(&mut self, grid: Grid) -> &mut Self {
        let Grid { cells, origin: [column, row], size: [width, height] } = grid;
        [cells, column, row, width, height].into_iter().fold(self, Self::whole)
    }

    pub fn finish(&self) -> Hash {
        self.0.finalize()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn values_that_only_look_alike_get_different_keys() {
        let list = |items: &[Value]| Value::List(items.to_vec());
        let values = [
            1.into(),
            "1".into(),
            true.into(),
            list(&[1.into()]),
            list(&["ab".into(), "c".into()]),
            list(&["a".into(), "bc".into()]),
            list(&[list(&[]), list(&[1.into()])]),
            list(&[list(&[list(&[])]), 1.into()]),
            list(&["a".into(), 1.into()]),
            Value::Map([("a".to_owned(), 1.into())].into()),
        ];
        let keys: HashSet<_> = values.iter().map(|value| KeyHasher::default().value(value).finish()).collect();
        assert_eq!(keys.len(), values.len());
    }
}
