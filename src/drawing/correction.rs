//! A user's corrections to a misread sketch, as a graph file stores them.

use glam::Vec2;

use super::{Entries, Role, each};
use crate::Value;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Meaning {
    /// The ground at the point is land.
    Land,
    /// The ground at the point is sea.
    Sea,
    /// The contours between two points rise towards the second.
    Uphill,
    /// The role of the line at the point. With `None`, the line is ignored.
    Line(Option<Role>),
}

impl Meaning {
    pub fn names() -> Vec<(&'static str, Self)> {
        let roles = Role::SKETCHED.iter().map(|&(name, role)| (name, Self::Line(Some(role))));
        let others = [("land", Self::Land), ("sea", Self::Sea), ("uphill", Self::Uphill)];
        others.into_iter().chain(roles).chain([("nothing", Self::Line(None))]).collect()
    }
}

/// One correction. Its points are fractions of the picture's width and height from the top left, so it stays on the
/// same ink when the sheet's corners, the placement or the tracing change.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Correction {
    pub meaning: Meaning,
    pub from: Vec2,
    /// The same as `from`, except for [`Meaning::Uphill`].
    pub to: Vec2,
}

impl Correction {
    /// The most corrections in one parameter.
    pub const MAX_COUNT: usize = 1000;

    pub fn list(value: &Value) -> Result<Vec<Self>, String> {
        if value.list().is_some_and(|corrections| corrections.len() > Self::MAX_COUNT) {
            return Err(format!("a node has at most {} corrections", Self::MAX_COUNT));
        }
        each(value, "correction", |value| {
            let entries = Entries::of(value, &["is", "at", "towards"])?;
            let point = |name: &str| {
                let read =
                    |value: &Value| value.pair().filter(|pair| pair.iter().all(|share| (-1.0..=2.0).contains(share)));
                let pair = entries.get(name, "fractions of the picture's width and height, as in (0.7, 0.25)", read)?;
                Ok::<_, String>(pair.map(|pair| Vec2::from(pair.map(|share| share as f32))))
            };
            let meaning = entries.choice("is", &Meaning::names())?.ok_or("`is` is missing")?;
            let from = point("at")?.ok_or("`at` is missing")?;
            match (meaning, point("towards")?) {
                (Meaning::Uphill, Some(to)) if to != from => Ok(Self { meaning, from, to }),
                (Meaning::Uphill, _) => Err("\"uphill\" needs `towards`, a point that is higher than `at`".to_owned()),
                (_, Some(_)) => Err("only \"uphill\" takes `towards`".to_owned()),
                (_, None) => Ok(Self { meaning, from, to: from }),
            }
        })
    }

    #[cfg(feature = "editor")]
    pub fn list_value(corrections: &[Self]) -> Value {
        let point = |point: Vec2| Value::from((super::tidy(point.x, 1.0), super::tidy(point.y, 1.0)));
        let value = |correction: &Self| {
            let entries = [("is", correction.name().into()), ("at", point(correction.from))];
            let towards = (correction.meaning == Meaning::Uphill).then(|| ("towards", point(correction.to)));
            let entries = entries.into_iter().chain(towards).map(|(name, value)| (name.to_owned(), value));
            Value::Map(entries.collect())
        };
        Value::List(corrections.iter().map(value).collect())
    }

    #[cfg(feature = "editor")]
    pub fn name(&self) -> &'static str {
        super::name_of(&Meaning::names(), &self.meaning)
    }

    /// The same correction in other coordinates.
    pub fn moved(&self, to: impl Fn(Vec2) -> Vec2) -> Self {
        Self { from: to(self.from), to: to(self.to), ..*self }
    }
}
