//! What the numbers on a wire mean.

/// Any field of single numbers fits any port for single numbers. Its type guides exports and the view.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum PortType {
    /// Points, lines and outlines, which are not a field.
    Shapes,
    /// Three planes of a colour that shows the splat layers, and then one plane for each of them.
    Weights,
    /// Three or four planes from 0 to 1 that are stored unchanged, such as a normal map.
    Channels,
    /// Red, green and blue in linear light, as three planes.
    Color,
    /// Metres.
    Height,
    /// From 0 to 1.
    Mask,
    /// Any other number.
    Data,
    /// An input that takes any single number, or an output whose type follows from such inputs.
    Any,
}

impl PortType {
    /// In the order of the variants.
    pub(crate) const NAMES: &[(&str, Self)] = &[
        ("shapes", Self::Shapes),
        ("weights", Self::Weights),
        ("channels", Self::Channels),
        ("color", Self::Color),
        ("height", Self::Height),
        ("mask", Self::Mask),
        ("data", Self::Data),
        ("any", Self::Any),
    ];

    /// An unknown name leaves the type open.
    pub(crate) fn named(name: &str) -> Self {
        Self::NAMES.iter().find(|(known, _)| *known == name).map_or(Self::Any, |(_, found)| *found)
    }

    pub(crate) fn name(self) -> String {
        Self::NAMES[self as usize].0.to_owned()
    }

    /// Whether its first three planes are shown as a colour.
    pub(crate) fn is_picture(self) -> bool {
        matches!(self, Self::Color | Self::Channels | Self::Weights)
    }

    /// Whether it is one number at each sample.
    pub(crate) fn is_scalar(self) -> bool {
        !self.is_picture() && self != Self::Shapes
    }

    /// The number of planes that a shader writes.
    pub(crate) fn planes(self) -> usize {
        if self.is_picture() { 3 } else { 1 }
    }

    /// How a message describes a field of this type.
    pub(crate) fn description(self) -> &'static str {
        match self {
            Self::Shapes => "shapes",
            Self::Color => "a colour",
            Self::Channels => "a picture",
            Self::Weights => "a set of weights",
            _ => "a height, a mask or other numbers",
        }
    }
}
