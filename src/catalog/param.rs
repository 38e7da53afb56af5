//! A parameter of a kind, and which values it accepts.

use crate::Value;
use crate::base::error::unknown;
use crate::drawing::{Correction, Curve, Source, Strokes};
use crate::value::color::{self, Gradient};

/// A curve or a gradient is sent to the GPU in an array of this length.
pub const MAX_CURVE_POINTS: usize = 64;
/// The limit of any number whose manifest sets none. Its square still fits the GPU's floats.
const LARGEST: f64 = 1e12;

/// What sort of value a parameter takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ParamType {
    /// Any number.
    Number,
    /// A whole number.
    Integer,
    /// A whole number that is mixed with the world's seed.
    Seed,
    /// `true` or `false`.
    Bool,
    /// One of the parameter's choices.
    Choice,
    /// `(east, north)`, or another pair with no order.
    Point,
    /// `(low, high)`.
    Range,
    /// `(x, y)` points with rising x.
    Curve,
    /// `(position, "#rrggbb")` stops with positions from 0 to 1, in order.
    Gradient,
    /// `"#rrggbb"`.
    Color,
    /// Curves drawn on the land.
    Curves,
    /// Brush strokes, whose tools are the parameter's choices.
    Strokes,
    /// Springs or vents.
    Sources,
    /// The user's corrections to a sketch that was misread.
    Corrections,
    /// The names of splat layers. Each adds an input and an output to the node.
    Layers,
    /// A file to read, relative to the graph.
    File,
    /// A file to write, relative to the output folder.
    OutputFile,
    /// Free text, such as help.
    Text,
    /// WGSL.
    Formula,
}

/// A parameter of a kind or of a graph.
#[derive(Debug, Clone, serde::Serialize)]
#[non_exhaustive]
pub struct Param {
    /// The name that it is set by.
    pub name: String,
    /// What sort of value it takes.
    #[serde(rename = "type")]
    pub param_type: ParamType,
    /// The unit of its numbers, or empty.
    pub unit: String,
    /// If there is no default, the graph must give a value. A default of `"auto"` also allows that value.
    pub default: Option<Value>,
    /// The ends of its slider.
    pub range: Option<[f64; 2]>,
    /// Values outside these are refused.
    pub limits: Option<[f64; 2]>,
    /// The allowed values, if they are few.
    pub choices: Vec<String>,
    /// What it does.
    pub help: String,
}

impl ParamType {
    pub(crate) const NAMES: &[(&str, Self)] = &[
        ("number", Self::Number),
        ("integer", Self::Integer),
        ("seed", Self::Seed),
        ("bool", Self::Bool),
        ("choice", Self::Choice),
        ("point", Self::Point),
        ("range", Self::Range),
        ("curve", Self::Curve),
        ("gradient", Self::Gradient),
        ("color", Self::Color),
        ("curves", Self::Curves),
        ("strokes", Self::Strokes),
        ("sources", Self::Sources),
        ("corrections", Self::Corrections),
        ("layers", Self::Layers),
        ("file", Self::File),
        ("output_file", Self::OutputFile),
        ("text", Self::Text),
        ("formula", Self::Formula),
    ];

    pub(crate) fn is_text(self) -> bool {
        matches!(self, Self::Choice | Self::Color | Self::File | Self::OutputFile | Self::Text | Self::Formula)
    }

    fn expected(self) -> &'static str {
        match self {
            Self::Number => "a number",
            Self::Integer | Self::Seed => "a whole number",
            Self::Bool => "true or false",
            Self::Choice => "a choice in quotes",
            Self::Point => "two numbers, as in (100, -250)",
            Self::Range => "(low, high), with low below high",
            Self::Curve => "a list of points, as in [(0, 0), (1, 1)]",
            Self::Gradient => "a list of stops, as in [(0, \"#203018\"), (1, \"#ffffff\")]",
            Self::Color => "a colour, as in \"#d02020\"",
            Self::Curves | Self::Strokes | Self::Sources | Self::Corrections | Self::Layers => "a list in [ ]",
            Self::File | Self::OutputFile => "a path in quotes",
            Self::Text | Self::Formula => "text in quotes",
        }
    }
}

impl Param {
    /// A parameter with no unit, ranges or choices.
    pub(crate) fn plain(name: &str, param_type: ParamType, default: Option<Value>, help: &str) -> Self {
        let (name, help) = (name.to_owned(), help.to_owned());
        Self { name, param_type, unit: String::new(), default, range: None, limits: None, choices: Vec::new(), help }
    }

    pub(crate) fn allows_auto(&self) -> bool {
        self.param_type != ParamType::Choice && self.default.as_ref().is_some_and(Value::is_auto)
    }

    /// The path in `value`, if this is a file parameter. Where `"auto"` is allowed, it means no file.
    pub(crate) fn file<'a>(&self, value: &'a Value) -> Option<&'a str> {
        value.text().filter(|_| self.param_type == ParamType::File && !(self.allows_auto() && value.is_auto()))
    }

    /// Checks that `value` is valid for this parameter. The error gives the reason.
    pub(crate) fn check(&self, value: &Value) -> Result<(), String> {
        if self.allows_auto() && value.is_auto() {
            return Ok(());
        }
        let wrong_type = || {
            let auto = if self.allows_auto() { " or \"auto\"" } else { "" };
            format!("expected {}{auto}, found {}", self.param_type.expected(), value.brief())
        };
        let numbers = match (self.param_type, value) {
            (ParamType::Number, Value::Number(number)) => vec![*number],
            (ParamType::Integer | ParamType::Seed, Value::Number(number)) if number.fract() == 0.0 => vec![*number],
            (ParamType::Bool, Value::Bool(_)) | (ParamType::Text, Value::Text(_)) => vec![],
            (ParamType::Formula, Value::Text(expression)) => return super::formula::check(expression),
            (ParamType::Choice, Value::Text(text)) if self.choices.contains(text) => vec![],
            (ParamType::Choice, Value::Text(text)) => return Err(unknown("choice", text, &self.choices)),
            (ParamType::File | ParamType::OutputFile, Value::Text(text)) if !text.is_empty() => vec![],
            (ParamType::Point, _) => value.pair().ok_or_else(wrong_type)?.to_vec(),
            (ParamType::Range, _) => value.pair().filter(|[low, high]| low < high).ok_or_else(wrong_type)?.to_vec(),
            (ParamType::Curve, Value::List(points)) => {
                let points: Vec<_> = points.iter().map(Value::pair).collect::<Option<_>>().ok_or_else(wrong_type)?;
                if !(2..=MAX_CURVE_POINTS).contains(&points.len()) {
                    return Err(format!("a curve has 2 to {MAX_CURVE_POINTS} points, not {}", points.len()));
                }
                if !points.is_sorted_by(|a, b| (a[0] as f32) < b[0] as f32) {
                    return Err("each point of a curve must have a greater x than the one before".to_owned());
                }
                points.concat()
            }
            (ParamType::Color, Value::Text(text)) if color::parse(text).is_some() => vec![],
            (ParamType::Curves, _) => return Curve::list(value).map(drop),
            (ParamType::Sources, _) => return Source::list(value).map(drop),
            (ParamType::Corrections, _) => return Correction::list(value).map(drop),
            (ParamType::Layers, _) => return super::layer_names(value).map(drop),
            (ParamType::Strokes, _) => {
                let strokes = Strokes::read(value)?;
                let tools = (0..strokes.count()).map(|index| strokes.get(index).tool.name());
                let stray = tools.zip(1..).find(|(tool, _)| !self.choices.iter().any(|known| known == tool));
                return stray.map_or(Ok(()), |(tool, number)| {
                    Err(format!("stroke {number}: {}", unknown("tool", tool, &self.choices)))
                });
            }
            (ParamType::Gradient, _) => {
                let Gradient(stops) = Gradient::from_value(value).ok_or_else(wrong_type)?;
                if !(2..=MAX_CURVE_POINTS).contains(&stops.len()) {
                    return Err(format!("a gradient has 2 to {MAX_CURVE_POINTS} stops, not {}", stops.len()));
                }
                if !stops.is_sorted_by_key(|(position, _)| *position) {
                    return Err("the stops of a gradient must be in order of position".to_owned());
                }
                stops.iter().map(|(position, _)| *position).collect()
            }
            _ => return Err(wrong_type()),
        };
        let ([low, high], allowed) = (self.hard_range(), self.whole_choices());
        if numbers.first().is_some_and(|number| !allowed.is_empty() && !allowed.contains(number)) {
            return Err(format!("{value} is not offered; it must be one of {}", self.choices.join(", ")));
        }
        match numbers.iter().find(|number| !(low..=high).contains(number)) {
            Some(&number) => Err(out_of_range(number, [low, high], &self.unit)),
            None => Ok(()),
        }
    }

    /// The allowed values of an integer parameter that has `choices`.
    pub(crate) fn whole_choices(&self) -> Vec<f64> {
        self.choices.iter().filter_map(|choice| choice.parse::<u32>().ok()).map(f64::from).collect()
    }

    pub(crate) fn hard_range(&self) -> [f64; 2] {
        let widest = match self.param_type {
            ParamType::Seed => [0.0, u32::MAX.into()],
            ParamType::Integer => [i32::MIN.into(), i32::MAX.into()],
            ParamType::Gradient => [0.0, 1.0],
            _ => [-LARGEST, LARGEST],
        };
        self.limits.map_or(widest, |[low, high]| [low.max(widest[0]), high.min(widest[1])])
    }
}

pub fn out_of_range(number: f64, [low, high]: [f64; 2], unit: &str) -> String {
    format!("{} is out of range; it must be from {low} to {high} {unit}", Value::Number(number)).trim_end().to_owned()
}
