//! Strict reading of RON files: a tree that remembers lines, and helpers that take it apart
//! while collecting every fault.

mod reader;
mod tree;

pub use reader::{Reader, Record};
pub use tree::{Item, parse};

use crate::{Result, Value};

pub const MAX_NODES: usize = 10_000;

/// The one value that `text` writes, if it does.
pub fn parse_value(text: &str) -> Option<Value> {
    Reader::new(None).value(&parse(text).ok()?)
}

/// A node's name made of `text`, or the `fallback` if that would not be one.
#[cfg(feature = "editor")]
pub fn name_from(text: &str, fallback: &str) -> String {
    let name = text.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    if check_name(&name).is_ok() { name } else { fallback.to_owned() }
}

/// Checks the name of a node or graph parameter.
pub fn check_name(name: &str) -> Result<(), String> {
    let starts_well = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
    if starts_well && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-') {
        Ok(())
    } else {
        Err("a name starts with a letter or _ and goes on with letters, digits, _ and -".to_owned())
    }
}
