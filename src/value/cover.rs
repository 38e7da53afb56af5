//! The materials that simulations spread over the land.

/// What the view draws on a simulation's land.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cover {
    Water,
    Lava,
    Sand,
    Snow,
}
