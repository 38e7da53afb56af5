//! Layers ride with the land.
