//! Reads and writes RON files.
//!
//! Reading is strict: `tree` parses a text and keeps line numbers, and `reader` takes the tree apart while collecting
//! every fault. Writing keeps the existing text: a [`Form`] describes what a file should contain, and
//! [`Source::patched`] changes the text only where two forms differ.

mod excerpt;
mod form;
mod matching;
mod patch;
mod reader;
mod source;
mod spans;
mod tokens;
mod tree;

pub use excerpt::Excerpt;
pub use form::{Breaks, Entry, Form, Group, Identity};
pub use reader::{Reader, Record};
#[cfg(feature = "editor")]
pub use source::Encoding;
pub use source::Source;
pub use tree::{Item, parse};

use crate::{Result, Value};

pub const MAX_NODES: usize = 10_000;

/// Parses `text` as a single value. Returns `None` if it is not one.
pub fn parse_value(text: &str) -> Option<Value> {
    Reader::new(None).value(&parse(text).ok()?)
}

/// Turns `text` into a node name, or returns `fallback` if the result is not a valid name.
#[cfg(feature = "editor")]
pub fn name_from(text: &str, fallback: &str) -> String {
    let name = text.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    if check_name(&name).is_ok() { name } else { fallback.to_owned() }
}

/// Checks the name of a node or graph parameter.
pub fn check_name(name: &str) -> Result<(), String> {
    let has_valid_start = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
    if has_valid_start && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-') {
        Ok(())
    } else {
        Err("a name starts with a letter or _ and continues with letters, digits, _ and -".to_owned())
    }
}
