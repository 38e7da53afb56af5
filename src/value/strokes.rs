//! Brush strokes. A list of thousands is copied, compared and keyed at every dab, so strokes are
//! shared, and each holds a hash of itself and all before it.

use std::collections::BTreeMap;
use std::sync::Arc;

use blake3::{Hash, Hasher};
use glam::Vec2;

use super::entries::{Entries, FARTHEST_M, each, name_of};
use crate::Value;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tool {
    Raise,
    Lower,
    Smooth,
    Flatten,
    Stamp,
    Erode,
    Paint,
    Erase,
}

impl Tool {
    pub const NAMES: &[(&str, Self)] = &[
        ("raise", Self::Raise),
        ("lower", Self::Lower),
        ("smooth", Self::Smooth),
        ("flatten", Self::Flatten),
        ("stamp", Self::Stamp),
        ("erode", Self::Erode),
        ("paint", Self::Paint),
        ("erase", Self::Erase),
    ];

    pub fn name(self) -> &'static str {
        name_of(Self::NAMES, &self)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Stroke {
    pub tool: Tool,
    pub radius: f64,
    /// From 0 to 1.
    pub strength: f64,
    /// The fraction of the radius over which the stroke fades.
    pub falloff: f64,
    /// The height that `flatten` levels to.
    pub level: f64,
    pub points: Vec<[f64; 2]>,
}

impl Stroke {
    pub const MAX_POINTS: usize = 2048;

    fn read(value: &Value) -> Result<Self, String> {
        let entries = Entries::of(value, &["tool", "radius", "strength", "falloff", "level", "points"])?;
        Ok(Self {
            tool: entries.choice("tool", Tool::NAMES)?.ok_or("`tool` is missing")?,
            radius: entries.number("radius", 1e-3, FARTHEST_M)?.ok_or("`radius` is missing")?,
            strength: entries.number("strength", 0.0, 1.0)?.unwrap_or(0.5),
            falloff: entries.number("falloff", 0.0, 1.0)?.unwrap_or(1.0),
            level: entries.number("level", -1e7, 1e7)?.unwrap_or(0.0),
            points: entries.points(&[2], Self::MAX_POINTS)?.into_iter().map(|point| [point[0], point[1]]).collect(),
        })
    }

    fn to_value(&self) -> Value {
        let points: Vec<_> = self.points.iter().map(|&[x, y]| (x, y)).collect();
        let entries = [
            ("tool", self.tool.name().into()),
            ("radius", self.radius.into()),
            ("strength", self.strength.into()),
            ("falloff", self.falloff.into()),
            ("points", points.into()),
        ];
        let entries = entries.into_iter().chain((self.level != 0.0).then(|| ("level", self.level.into())));
        Value::Map(entries.map(|(name, value)| (name.to_owned(), value)).collect::<BTreeMap<_, _>>())
    }

    pub fn line(&self) -> Vec<Vec2> {
        self.points.iter().map(|point| point.map(|metres| metres as f32).into()).collect()
    }

    /// Extends the hash of the strokes `before` this one with this stroke's first `points` points.
    pub fn hash_after(&self, before: Hash, points: usize) -> Hash {
        let settings = [f64::from(self.tool as u8), self.radius, self.strength, self.falloff, self.level];
        let mut hasher = Hasher::new();
        hasher
            .update(before.as_bytes())
            .update(bytemuck::cast_slice(&settings))
            .update(bytemuck::cast_slice(&self.points[..points]))
            .finalize()
    }
}

/// The strokes of a brush node, in the order in which they were drawn.
#[derive(Debug, Clone, Default)]
pub struct Strokes(Arc<Vec<Arc<(Stroke, Hash)>>>);

impl Strokes {
    /// Reads the strokes from a value, in either of their two forms.
    pub(crate) fn read(value: &Value) -> Result<Self, String> {
        if let Value::Strokes(strokes) = value {
            return Ok(strokes.clone());
        }
        let mut strokes = Self::default();
        each(value, "stroke", Stroke::read)?.into_iter().for_each(|stroke| strokes.push(stroke));
        Ok(strokes)
    }

    pub(crate) fn to_list(&self) -> Value {
        Value::List(self.0.iter().map(|link| link.0.to_value()).collect())
    }

    pub(crate) fn count(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn get(&self, index: usize) -> &Stroke {
        &self.0[index].0
    }

    /// The hash of the first `count` strokes.
    pub(crate) fn hash_of(&self, count: usize) -> Hash {
        count.checked_sub(1).map_or(Hash::from_bytes([0; 32]), |last| self.0[last].1)
    }

    pub(crate) fn push(&mut self, stroke: Stroke) {
        let hash = stroke.hash_after(self.hash_of(self.count()), stroke.points.len());
        Arc::make_mut(&mut self.0).push(Arc::new((stroke, hash)));
    }

    pub(crate) fn pop(&mut self) -> Option<Stroke> {
        Arc::make_mut(&mut self.0).pop().map(|link| link.0.clone())
    }
}

impl PartialEq for Strokes {
    fn eq(&self, other: &Self) -> bool {
        self.hash_of(self.count()) == other.hash_of(other.count())
    }
}

impl serde::Serialize for Strokes {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_list().serialize(serializer)
    }
}
