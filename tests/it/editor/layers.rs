//! How the editor shows layers.
